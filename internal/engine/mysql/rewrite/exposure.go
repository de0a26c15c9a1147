package rewrite

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// exposure is what the rewriter works out once for a visible table.
type exposure struct {
	*fence.Exposure
	filter *filter
	// guarded is set when reading it passes over hidden rows.
	guarded bool
	// counted is set when the planner may know exactly how many rows those are. See copiedRows.
	counted bool
	// mayFail is set when the operator's own SQL might fail on such a row.
	mayFail  bool
	runsCode bool
	// semijoins is what reading it adds to a statement.
	semijoins semijoinRisk
	// relies are the tables whose definitions decide what it shows.
	relies []*schema.Table
}

func (r *Rewriter) expose(shown *fence.Exposure) (*exposure, error) {
	e := &exposure{Exposure: shown, relies: []*schema.Table{shown.Source}}
	if shown.Filter == nil {
		return e, nil
	}
	compiled, p, err := r.compileFilter(e, func(string) []string { return []string{""} })
	if err != nil {
		return nil, fence.RuleError(shown.Source.ID(), "the row filter of table %q is not valid: %v", shown.Source.ID(), err)
	}
	e.filter, e.guarded, e.runsCode, e.semijoins = compiled, true, p.result.RunsCode, p.semijoinRisk()
	for _, s := range p.sources[1:] {
		if s.table != nil {
			e.relies = append(e.relies, s.table)
		}
	}
	e.mayFail = !p.harmless()
	return e, nil
}

// columnOf returns the column that the expression is, if that is certain.
func (p *printer) columnOf(node ast.ExprNode) (match, bool) {
	if column, ok := unwrap(node).(*ast.ColumnNameExpr); ok {
		if r := p.bound[column.Name]; r != nil && len(r.matches) == 1 {
			return r.matches[0], true
		}
	}
	return match{}, false
}

// guardViews gives each view the care that the tables under it need. A view that `derived: show` lets through may be
// all that stands between a viewer and hidden rows.
func (r *Rewriter) guardViews() {
	hidesRows := func(table *schema.Table) bool { return r.exposures[table] == nil || r.exposures[table].filter != nil }
	for _, e := range r.exposures {
		if e.Definition != "" {
			continue // its tables are guarded as it is expanded
		}
		under, untraced := r.under(e.Source)
		e.guarded = e.guarded || slices.ContainsFunc(under, hidesRows) || untraced && e.Fenced
		e.mayFail = e.mayFail || e.Source.View && e.Fenced
		e.runsCode = e.runsCode || untraced
		for _, table := range e.relies {
			more, _ := r.under(table)
			e.relies = append(e.relies, more...)
		}
		e.counted = e.Fenced && (untraced || slices.ContainsFunc(e.relies, func(t *schema.Table) bool { return factsOf(t).Counted }))
		e.semijoins.add(semijoinRisk{outerJoins: e.counted})
		for _, table := range e.relies {
			unknown := table.Lineage != nil && table.Lineage.Unknown
			e.semijoins.add(factsOf(table).semijoins, semijoinRisk{tests: unknown, outerJoins: unknown})
		}
	}
}

// under returns the tables that a view reads, at any depth, and whether there may be more.
func (c *catalogue) under(view *schema.Table) (tables []*schema.Table, untraced bool) {
	tables = []*schema.Table{view}
	for i := 0; i < len(tables); i++ {
		lineage := tables[i].Lineage
		if lineage == nil {
			continue
		}
		untraced = untraced || lineage.Unknown
		for _, ref := range lineage.Reads {
			if table := c.byID[ref.Table]; table != nil && !slices.Contains(tables, table) {
				tables = append(tables, table)
			}
		}
	}
	return tables[1:], untraced
}

// expanded names a view's definition, inside the query for that view.
const expanded = "`#view`"

// maxViewDepth is far above what people write.
const maxViewDepth = 16

// expands spares a view with nothing hidden the copy, where the server tells the time rightly by itself.
func (p *printer) expands(e *exposure) bool {
	needsClock := p.rewriter.movesTimes || p.rewriter.clock != nil && len(p.searches) == 0 // MATCH needs the table itself
	return e.Definition != "" && (e.Fenced || needsClock)
}

// expand prints a WITH that holds a view's definition, confined like any query.
func (p *printer) expand(e *exposure) {
	c := p.rewriter.of(e.Source)
	node, text, err := parse(c.server, e.Definition)
	if p.views == maxViewDepth {
		err = fault.New(fault.Limit, "views are nested more than %d deep", maxViewDepth)
	}
	if err != nil {
		p.fail(err)
		return
	}
	nested := &printer{catalogue: c, rewriter: p.rewriter, text: text, form: p.form, viewer: p.viewer, views: p.views + 1}
	nested.asStored = p.asStored || fence.ConvertsUTC(e.Definition)
	nested.query(node, position{rowLimit: new(barrierRows)})
	nested.resolve()
	query, err := nested.finish()
	if err != nil {
		p.fail(err)
		return
	}
	p.write("WITH ", expanded, " (", quoteAll(e.Source.ColumnNames()), ") AS (", query.SQL, ") ")
	r := &p.result
	r.Parameters, r.Tables = append(r.Parameters, query.Parameters...), append(r.Tables, query.Tables...)
	r.Recursive, r.Windowed = r.Recursive || query.Recursive, r.Windowed || query.Windowed
	r.RunsCode, r.FailsOnHidden = r.RunsCode || query.RunsCode, r.FailsOnHidden || query.FailsOnHidden
	r.SortsCopies = r.SortsCopies || query.SortsCopies
	p.added.add(nested.semijoinRisk())
}
