package sqlite

import (
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// layout is a plan in SQLite's terms. Sessions share it, and never change it.
type layout struct {
	plan      *fence.Plan
	relations []*relation
	byName    map[string]*relation // folded
	functions functionList
	// trees holds, by root page, the trees that a viewer's text may open on the source.
	trees map[int]tree
	// impostors are names that mean another thing on the source than on the mirror: expanded views, and hidden tables
	// that are named like a built-in table function.
	impostors []string
	// viewsMayNameRowid concerns the views that are expanded.
	viewsMayNameRowid bool
	// stampsUTC and stampsLocally are whether a visible column's default is the present on that clock, which suggests
	// that the application keeps it.
	stampsUTC, stampsLocally bool
}

// tree says on what terms a viewer's text may open a table or an index.
type tree struct {
	// noAutomaticIndex is set on a wide WITHOUT ROWID table, where SQLite 3.54 can leave the primary key out of such an
	// index, and so lose rows.
	noAutomaticIndex bool
	// filtering trees are read together with a row filter.
	filtering bool
}

// relation is a visible table or view.
type relation struct {
	*fence.Exposure
	*storage
	// filterNames holds every name that the row filter could mention, folded.
	filterNames map[string]bool
	// operands has one entry for each attribute in the filter.
	operands []operand
	// pinned holds the filter's columns, if all that it does is equate each with an attribute.
	pinned []string
	// mayFail is whether the filter can raise an error on some row.
	mayFail bool
	// direct is whether a viewer's text may read it on the source, through a view.
	direct bool
}

// maskBits is how many columns SQLite tells apart when it tracks which are used. The rest share one bit.
const maskBits = 63

func newLayout(plan *fence.Plan) *layout {
	l := &layout{plan: plan, byName: map[string]*relation{}, functions: newFunctionList(plan.Functions), trees: map[int]tree{}}
	inFilters := map[string]bool{}
	for _, exposure := range plan.Tables {
		r := &relation{Exposure: exposure, storage: storageOf(exposure.Source)}
		if r.Filter != nil {
			r.readFilter(plan.Source)
			maps.Copy(inFilters, r.filterNames)
		}
		l.stampsUTC = l.stampsUTC || slices.ContainsFunc(r.stamped, r.Shows)
		l.stampsLocally = l.stampsLocally || slices.ContainsFunc(r.stampedLocally, r.Shows)
		l.relations = append(l.relations, r)
		l.byName[fold(r.Source.Name)] = r
	}
	for _, r := range l.relations {
		r.direct = l.allowsDirect(r)
		l.addTrees(r.Source, r.Filter != nil)
		if r.Definition != "" {
			l.impostors = append(l.impostors, r.Source.Name)
			l.viewsMayNameRowid = l.viewsMayNameRowid || mayNameRowid(r.Definition)
		}
	}
	for _, table := range plan.Source.Tables {
		name := fold(table.Name)
		if l.byName[name] != nil {
			continue
		}
		if inFilters[name] {
			l.addTrees(table, true)
		}
		if isSystemName(name) || strings.HasPrefix(name, "json") || name == "generate_series" {
			l.impostors = append(l.impostors, table.Name)
		}
	}
	return l
}

func (l *layout) addTrees(table *schema.Table, filtering bool) {
	stored := storageOf(table)
	// SQLite loses track of the columns that a statement uses past its mask, and once a generated one is named.
	untracked := len(table.Columns) >= maskBits || slices.ContainsFunc(table.Columns, isGenerated)
	terms := tree{filtering: filtering, noAutomaticIndex: stored.clustered != nil && untracked}
	if stored.root != 0 {
		l.trees[stored.root] = terms
	}
	for _, x := range stored.indexes {
		l.trees[x.root] = terms
	}
}

func isGenerated(c schema.Column) bool { return c.Lineage != nil }

// admits reports whether a program keeps to trees that may be read.
func (l *layout) admits(p *program) bool {
	return !slices.ContainsFunc(p.trees, func(opened openedTree) bool {
		terms, allowed := l.trees[opened.root]
		return !allowed || opened.database != attachedDatabase || terms.noAutomaticIndex && p.buildsIndex
	})
}

// allowsDirect refuses whatever could raise an error that quotes something hidden, or has no order that is both safe
// and cheap.
func (l *layout) allowsDirect(r *relation) bool {
	readsVirtual := func(ref schema.Ref) bool {
		read := l.byName[fold(ref.Table)]
		return read == nil || read.virtual
	}
	switch lineage := r.Source.Lineage; {
	case r.virtual, r.mayFail:
		return false
	case r.Source.View:
		return !r.Fenced && !lineage.Unknown && !slices.ContainsFunc(lineage.Reads, readsVirtual)
	case r.Fenced && r.keyOrder() == nil:
		return false
	}
	return !slices.ContainsFunc(r.Source.Columns, func(c schema.Column) bool {
		return r.Visible.Column(c.Name) != nil && !r.computedFromVisible(c)
	})
}

func (r *relation) computedFromVisible(c schema.Column) bool {
	return c.Lineage == nil || !c.Lineage.Unknown &&
		!slices.ContainsFunc(c.Lineage.Reads, func(ref schema.Ref) bool { return ref.Column != "" && !r.Shows(ref.Column) })
}

// rowKey returns the expressions that identify a stored row, and by which the table is sorted. Views have none.
func (r *relation) rowKey() []string {
	switch {
	case r.root == 0:
		return nil
	case r.rowidAlias != "":
		return []string{quote(r.rowidAlias)}
	case r.clustered != nil:
		var key []string
		for _, name := range r.Source.PrimaryKey {
			key = append(key, quote(name))
		}
		return key
	}
	for _, name := range []string{"_rowid_", "rowid", "oid"} {
		if len(columnsNamed(r.Source, map[string]bool{name: true})) == 0 {
			return []string{name}
		}
	}
	return nil
}
