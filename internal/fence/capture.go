package fence

import (
	"iter"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/sql/schema"
)

// In SQL, a subquery's own table has the first claim on a bare name, and an outer table gets any that it lacks. So a
// slip, a migration or a hidden row with a new field can change what a row filter means, with no error.

// scope is what one query of a row filter reads.
type scope struct {
	tables []*schema.Table
	// selected are the places of the bare names that a query after IN gives, if all that it reads is known.
	selected []int
}

// checkCapture fails if a bare name of the table's row filter may not mean the column that its author meant.
func (r *resolution) checkCapture(table *schema.Table, filter *Filter) error {
	if filter == nil {
		return nil
	}
	code, formerOwners := filter.code, map[int]*schema.Table{}
	if r.opened != nil && r.opened.Find(table.ID()) != nil {
		for i, scopes := range code.bareNames(r.opened.Find(table.ID()), r.opened) {
			formerOwners[i], _ = rivalFor(code.name(i), scopes)
		}
	}
	for i, scopes := range code.bareNames(table, r.source) {
		owner, rival := rivalFor(code.name(i), scopes)
		switch own := scopes[len(scopes)-1]; {
		case owner == nil:
		case rival != nil:
			return fault.New(fault.Config, "the row filter of table %q has %s in a subquery of %s, whose data could come to "+
				"have a field of that name; write %s.%[2]s", table.ID(), code[i].Text, rival.ID(), owner.Name)
		case slices.Contains(own.selected, i) && len(own.tables) > 0 && !slices.Contains(own.tables, owner):
			return fault.New(fault.Config, "the row filter of table %q selects %s from %s, which has no such column, "+
				"so it would compare %s with itself; correct the name", table.ID(), code[i].Text, own.tables[0].ID(), owner.ID())
		case formerOwners[i] != nil && formerOwners[i].ID() != owner.ID():
			return errOutgrown
		}
	}
	return nil
}

// bareNames yields the place of each name that has no table before it, with the scopes around it, outermost first.
func (t tokens) bareNames(table *schema.Table, catalog *schema.Catalog) iter.Seq2[int, []scope] {
	return func(yield func(int, []scope) bool) {
		scopes := []scope{{tables: []*schema.Table{table}}}
		var outside []int // how many scopes there were before each open parenthesis
		for i := range t {
			switch {
			case t.is(i, "("):
				outside = append(outside, len(scopes))
				if t.is(i+1, "SELECT") {
					scopes = append(scopes, t.scopeAt(i+1, catalog))
				}
			case t.is(i, ")"):
				scopes, outside = scopes[:outside[len(outside)-1]], outside[:len(outside)-1]
			case !t.isName(i) || t.isKeyword(i) || t.is(i-1, ".", "AS", "FROM", "JOIN") || t.is(i+1, ".", "("):
			case !yield(i, scopes):
				return
			}
		}
	}
}

// rivalFor returns the table that has the column, and one further in whose data could bring it too, if there are both.
func rivalFor(name string, scopes []scope) (owner, rival *schema.Table) {
	for _, scope := range slices.Backward(scopes) {
		for _, table := range scope.tables {
			if _, err := findColumn(table, name); err == nil {
				return table, rival
			}
		}
		for _, table := range scope.tables {
			if slices.ContainsFunc(table.Columns, func(c schema.Column) bool { return c.FromData }) || table.FromData {
				rival = table
			}
		}
	}
	return nil, nil
}

// scopeAt describes the query that starts here, outside its own subqueries.
func (t tokens) scopeAt(start int, catalog *schema.Catalog) (s scope) {
	depth, clause, known := 0, "", true
	for i := start; i < len(t) && depth >= 0; i++ {
		if depth == 0 && clause == "FROM" && t.is(i-1, "FROM", "JOIN", ",") {
			table := t.tableAt(i, catalog)
			known = known && table != nil
			if table != nil {
				s.tables = append(s.tables, table)
			}
		}
		depth += t.nesting(i)
		switch {
		case depth != 0:
		case t.is(i, "SELECT", "FROM", "WHERE"):
			clause = strings.ToUpper(t[i].Text)
		case clause == "SELECT" && t.is(i-1, "SELECT", "DISTINCT", ",") && t.is(i+1, ",", "AS", "FROM"):
			s.selected = append(s.selected, i)
		}
	}
	if !known || !t.is(start-2, "IN", "ANY") {
		s.selected = nil
	}
	return s
}

// tableAt returns the table whose name starts here, or nil.
func (t tokens) tableAt(i int, catalog *schema.Catalog) *schema.Table {
	switch {
	case t.is(i+1, ".") && t.isName(i+2):
		return catalog.Find(t.name(i) + "." + t.name(i+2))
	case t.isName(i):
		return catalog.Find(t.name(i))
	}
	return nil
}
