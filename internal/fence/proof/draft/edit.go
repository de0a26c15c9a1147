package draft

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// unsure is the reason for hiding something that may be new, or may be what the operator meant to keep hidden.
const unsure = "not reviewed yet; list it to show it"

// edit adds to one connection's fence. It first decides on a policy, and then writes the part that is new.
type edit struct {
	*drafter
	node   *yaml.Node
	policy fence.Policy
	// written has the name under which the policy lists or hides each table.
	written map[*schema.Table]string
	// distrustsTables is set when a table that looks new may not be: the file has no record of what it has seen, or a
	// hidden table has gone and may have been renamed. distrustsColumns is the same for a table's columns.
	distrustsTables  bool
	distrustsColumns map[*schema.Table]bool
	noRecord         bool
	review           review
}

// addition is what is new in one table.
type addition struct {
	table *schema.Table
	// whole means that the table itself is new. A reason hides it, even if it has been listed so far.
	whole   bool
	reason  string
	columns []string
	reasons map[string]string
	// harmless are the columns that the person chose to show, though they look like credentials.
	harmless []string
	filter   string
}

func (d *drafter) newEdit() (*edit, error) {
	policy, err := d.policyIn(d.Request.Content)
	if err != nil {
		return nil, err
	}
	d.graph = newGraph(d.catalog, policy)
	e := &edit{
		drafter: d, node: d.document.root.Content[0], policy: policy,
		written: map[*schema.Table]string{}, distrustsColumns: map[*schema.Table]bool{},
		review: review{overruled: map[ruling]bool{}},
	}
	for _, key := range []string{"connections", d.Connection, "fence"} {
		if e.node, err = child(e.node, key); err != nil {
			return nil, err
		}
	}
	e.noRecord = len(e.node.Content) > 0 && !d.document.seen[seenKey(d.Connection)]
	e.distrustsTables = e.noRecord
	return e, nil
}

func (e *edit) run(ctx context.Context) error {
	isFirst := len(e.node.Content) == 0
	if err := e.dropWhatIsGone(); err != nil {
		return err
	}
	additions, err := e.settle(ctx)
	if err != nil {
		return err
	}
	exposures, err := e.try(ctx, additions)
	if err != nil {
		return err
	}
	for _, a := range additions {
		if err := e.write(a, exposures[a.table]); err != nil {
			return err
		}
	}
	if isFirst && len(e.Decisions) > 0 && len(e.node.Content) > 0 {
		e.node.Content[0].HeadComment = reviewComment(e.Decisions)
	}
	e.document.seen[seenKey(e.Connection)] = true
	for _, table := range e.catalog.Tables {
		for _, column := range append(table.ColumnNames(), "") {
			if !table.OnlyByName() || e.written[table] != "" {
				e.document.seen[seenKey(e.Connection, table.ID(), column)] = true
			}
		}
	}
	return nil
}

// settle decides what to add, puts the foremost decisions to the person, and decides again if one is overruled.
func (e *edit) settle(ctx context.Context) ([]*addition, error) {
	additions, err := e.decideAll(ctx)
	if err != nil || e.Overrule == nil {
		return additions, err
	}
	for _, d := range e.Overrule(e.Decisions) {
		e.review.overruled[ruling{d.Name, d.kind}] = true
	}
	return e.decideAll(ctx)
}

func (e *edit) decideAll(ctx context.Context) (additions []*addition, err error) {
	routes, err := e.route(ctx)
	if err != nil {
		return nil, err
	}
	for _, table := range e.catalog.Tables {
		if a := e.decide(ctx, table, routes); a != nil {
			additions = append(additions, a)
		}
	}
	// Only what this draft changes needs a look, and not what is hidden for another reason.
	e.review.decisions = slices.DeleteFunc(e.review.decisions, func(d Decision) bool {
		return !slices.ContainsFunc(additions, func(a *addition) bool {
			isNew := a.whole || a.filter != "" || a.reason != "" || d.kind == byValues
			return a.table == d.table && isNew && (a.reason == "" || d.kind == unrouted)
		})
	})
	e.Decisions = foremost(e.review.decisions, func(table *schema.Table) int {
		const rowsPerKey = 100
		return e.profile(ctx, table).rows + rowsPerKey*len(e.graph.to[table])
	})
	return additions, ctx.Err()
}

// route traces tables to their tenants, by the column asked for or the filters so far.
func (e *edit) route(ctx context.Context) (*router, error) {
	e.review.decisions = nil
	plan, err := e.survey.Preview(e.policy)
	if err != nil {
		return nil, err
	}
	columns := TenantColumns(plan)
	if e.Tenant != "" {
		if err := e.tenantColumn(); err != nil {
			return nil, err
		}
		columns[strings.ToLower(e.Tenant)] = cmp.Or(columns[strings.ToLower(e.Tenant)], "tenant")
	}
	fresh := e.newRouter(ctx)
	fresh.run(columns)
	// A filter that is there already stands, but it does not say whether tenants can share a row.
	e.review.decisions = nil
	r := e.newRouter(ctx)
	for _, exposure := range plan.Tables {
		found := fresh.routes[exposure.Source]
		if exposure.Filter.SelectsAll() {
			r.routes[exposure.Source] = route{own: everyRow}
		} else if exposure.Filter != nil {
			found.own = exposure.Filter.String()
			r.routes[exposure.Source] = found
		}
	}
	r.run(columns)
	r.required = len(plan.Attributes) > 0 || e.Tenant != ""
	return r, nil
}

func (e *edit) newRouter(ctx context.Context) *router {
	return &router{
		graph: e.graph, review: &e.review, routes: map[*schema.Table]route{}, tenants: map[*schema.Table]bool{},
		profile: func(table *schema.Table) *Profile { return e.profile(ctx, table) },
	}
}

func names(list []string, name string) bool {
	return slices.ContainsFunc(list, func(other string) bool { return strings.EqualFold(other, name) })
}

// mentions reports whether a rule shows, hides or masks a column by name.
func mentions(rule fence.TableRule, column string) bool {
	hidden, masked := slices.Collect(maps.Keys(rule.Hide)), slices.Collect(maps.Keys(rule.Mask))
	return names(slices.Concat(rule.Columns, hidden, masked), column)
}

// decide returns what to add for a table, or nil.
func (e *edit) decide(ctx context.Context, table *schema.Table, routes *router) *addition {
	name, mentioned := e.written[table]
	rule, listed := e.policy.Tables[name]
	isNew := func(column string) bool { return !e.document.seen[seenKey(e.Connection, table.ID(), column)] }
	a := &addition{table: table, whole: !mentioned, reasons: map[string]string{}}
	switch {
	case mentioned && !listed, !mentioned && (!isNew("") || table.OnlyByName()):
		return nil
	case !mentioned && e.distrustsTables && !e.policy.ShowUnlisted:
		a.reason = unsure
	case !mentioned && tableReason(table) != "":
		a.reason = tableReason(table)
	case !mentioned, e.Tenant != "" && rule.Rows == "":
		a.filter, a.reason = routes.verdict(table)
	}
	for _, column := range table.ColumnNames() {
		if a.whole ||
			isNew(column) && !mentions(rule, column) {
			a.columns = append(a.columns, column)
		}
	}
	if a.reason != "" {
		return a
	}
	for _, column := range a.columns {
		e.judge(ctx, a, column)
		if rule.Columns != nil && (e.noRecord || e.distrustsColumns[table]) {
			a.reasons[column] = cmp.Or(a.reasons[column], unsure)
		}
	}
	if a.whole && len(a.reasons) == len(a.columns) {
		a.reason = a.reasons[a.columns[0]]
	}
	return a
}

// judge records why a column should be hidden, if it should.
func (e *edit) judge(ctx context.Context, a *addition, name string) {
	profile, reason := e.profile(ctx, a.table), ReasonByName(e.graph.origin(a.table, name))
	if profile.unread {
		reason = "its values could not be looked at"
	}
	byValues := cmp.Or(profile.reason(name), e.graph.credential(profile, name))
	if reason == "" && byValues != "" {
		if e.review.shownInstead(a.table, name, byValues) {
			a.harmless = append(a.harmless, name)
		} else {
			reason = byValues
		}
	}
	if reason != "" {
		a.reasons[name] = reason
	}
}
