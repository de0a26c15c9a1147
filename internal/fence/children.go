package fence

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// A table that refers to a filtered one, and has no filter itself, may hold the details of hidden rows, as an order's
// lines do. It may as well be for everyone, as articles are, whoever wrote them. Only the operator can say which, so
// until then the table is held back.

// heldBack is a table that waits for a row filter, or a view of one.
type heldBack struct {
	table *schema.Table
	// child lacks the filter, and refers to parent. Both are IDs.
	child, parent string
}

func (r *resolution) holdBackChildren() {
	if !slices.ContainsFunc(slices.Collect(maps.Values(r.rules)), func(rule TableRule) bool { return rule.Rows != "" }) {
		return
	}
	// A table is held back on less evidence than init needs for a route, so billing_accounts has bill_account_id too.
	names, parents := []*Names{NewNames(r.source), namesBy(words.Stems, r.source)}, map[string][]string{}
	for _, table := range r.source.Tables {
		parents[table.ID()] = r.parentsOf(table, names)
	}
	var found []heldBack
	for _, table := range r.source.Tables {
		if shown := r.shown[table.ID()]; shown != nil && shown.filter == nil {
			found = append(found, heldBack{table, table.ID(), r.filteredParent(table, parents)})
		}
	}
	for _, held := range found {
		if held.parent != "" {
			r.holdBack(held)
		}
	}
}

// parentsOf returns the IDs of the tables that a table refers to, by a key or by a column's name.
func (r *resolution) parentsOf(table *schema.Table, names []*Names) (parents []string) {
	for _, key := range table.ForeignKeys {
		parents = append(parents, key.RefTable)
	}
	if IsDerived(table) {
		return parents
	}
	for _, column := range table.Columns {
		// What shows must not depend on the data of a hidden table.
		unseen := column.FromData && (r.dataless || r.shown[table.ID()] == nil)
		if unseen && !slices.Contains(r.rules[table].Columns, column.Name) {
			continue
		}
		for _, reading := range names {
			if parent, _ := reading.Parent(table, column); parent != nil {
				parents = append(parents, parent.ID())
				break
			}
		}
	}
	return parents
}

func (r *resolution) holdBack(held heldBack) {
	if id := held.table.ID(); r.shown[id].listed || r.showsUnasked(held.table) {
		r.heldBack = append(r.heldBack, held)
	}
	delete(r.shown, held.table.ID())
	r.changed = true
}

// filteredParent returns the ID of a table with hidden rows that keys lead to, by way of tables with no filter, or "".
func (r *resolution) filteredParent(child *schema.Table, parents map[string][]string) string {
	reached := []string{child.ID()}
	if child.Lineage != nil {
		reached = append(reached, child.Lineage.Includes...) // only its partitions may declare the keys
	}
	for i := 0; i < len(reached); i++ {
		for _, id := range parents[reached[i]] {
			switch parent := r.shown[id]; {
			case slices.Contains(reached, id):
			case parent == nil || parent.filter == nil:
				reached = append(reached, id)
			case !parent.filter.SelectsAll():
				return id
			}
		}
	}
	return ""
}

// holdsBackView holds a view back with a table that it reads, and reports whether there is one.
func (r *resolution) holdsBackView(view *schema.Table) bool {
	for _, held := range r.heldBack {
		isHeld := func(ref schema.Ref) bool { return ref.Table == held.table.ID() }
		if view.Lineage != nil && slices.ContainsFunc(view.Lineage.Reads, isHeld) {
			r.holdBack(heldBack{view, held.child, held.parent})
			return true
		}
	}
	return false
}

// explainHeldBack returns the error for SQL that names a table which is held back, or nil.
func (p *Plan) explainHeldBack(sql string) error {
	for token := range lex.Tokens(p.Source.Dialect, sql) {
		name := strings.Trim(token.Text, "\"`[]")
		for _, held := range p.heldBack {
			if strings.EqualFold(name, held.table.Name) {
				return held.reason()
			}
		}
	}
	return nil
}

// WhyHeldBack returns the reason for a held-back table that a text names, or nil. It is for what the operator wrote.
func (f *Fence) WhyHeldBack(text string) error {
	const edge = `[^\pL\pN_]`
	for _, held := range f.plan.Load().heldBack {
		name := regexp.QuoteMeta(strings.ToValidUTF8(held.table.Name, "?"))
		if regexp.MustCompile(`(?i)` + edge + name + edge).MatchString(" " + text + " ") {
			return held.reason()
		}
	}
	return nil
}

func (h heldBack) reason() error {
	return fault.New(fault.Refused, "%s refers to %s, which has a row filter, but has none itself, so it is held back; "+
		"give it `rows` in the fence, or `rows: 1 = 1` if every viewer may read all of it", h.child, h.parent)
}
