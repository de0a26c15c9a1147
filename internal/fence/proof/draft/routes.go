package draft

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// route is how a table's rows are traced to a tenant.
type route struct {
	// own selects the viewer's rows, and others those of any other tenant. The second is empty if it is not known.
	own, others string
	// shared means that a row can be several tenants', as a user can.
	shared bool
	// via are the parents that it goes through.
	via []*schema.Table
	// distance counts the shared rows on the way. Each one says less about whose a row is.
	distance int
	// gaps means that a row can be nobody's, since a key on the way may be NULL.
	gaps bool
}

// everyRow is the filter that shares a table on purpose.
const everyRow = "1 = 1"

// longestFilter keeps a filter to what a person can read and a planner can plan.
const longestFilter = 4000

// router finds the routes. It goes down from the tenant's column to child tables, then up to the parents that tenants'
// rows refer to, and from those down again.
type router struct {
	*graph
	*review
	profile func(*schema.Table) *Profile
	routes  map[*schema.Table]route
	// common are the tables that need no route, since every tenant may read them.
	common map[*schema.Table]bool
	// tenants are the tables that list the tenants themselves.
	tenants map[*schema.Table]bool
	// required means that there are tenants, so a table needs a route to be shown.
	required bool
}

// run routes every table that it can. The columns are in lower case, each with its attribute.
func (r *router) run(columns map[string]string) {
	for _, column := range slices.Sorted(maps.Keys(columns)) {
		r.start(column, columns[column])
	}
	if len(r.routes) == 0 {
		return
	}
	r.common = r.lists(func(table *schema.Table) bool {
		return !r.routed(table) && r.profile(table).private() == "" && !r.hiddenInstead(table)
	})
	// A table that refers to a tenant's is no list, whatever it looked like.
	r.decisions = slices.DeleteFunc(r.decisions, func(d Decision) bool {
		return d.kind == sharedList && !r.common[d.table]
	})
	owns := func(k key) bool {
		return r.routes[k.parent].distance == 0 && !k.namesAuthor() && (!k.optional() || !r.isClaimed(k.child))
	}
	r.addMembers()
	// A user's current_team_id says less than a membership, which may itself be a child table.
	r.descend(func(k key) bool { return owns(k) && len(r.memberships(k.child)) == 0 })
	r.addMembers()
	r.descend(owns)
	for before := -1; before != len(r.routes); {
		before = len(r.routes)
		r.ascend()
		r.descend(r.saysEnough)
		if before == len(r.routes) {
			r.followTypes()
		}
	}
}

// verdict returns a table's row filter, or why it must be hidden, or neither if every tenant may read it.
func (r *router) verdict(table *schema.Table) (filter, reason string) {
	if r.routes[table].own != "" || !r.required || r.common[table] || fence.IsDerived(table) {
		return r.routes[table].own, ""
	}
	if isBookkeeping(table) {
		return "", "a framework's bookkeeping answers no question"
	}
	reason = "no key leads from it to a tenant, and it " + r.profile(table).nature()
	if !r.needsRoute(table) {
		reason = "its route to a tenant is too long for a row filter"
	}
	if r.sharedThoughUnrouted(table, reason) {
		return everyRow, ""
	}
	return "", reason
}

func (r *router) routed(table *schema.Table) bool {
	return !slices.Contains([]string{"", everyRow}, r.routes[table].own)
}

func (r *router) needsRoute(table *schema.Table) bool {
	_, tried := r.routes[table]
	return !tried && !r.common[table]
}

func (r *router) set(table *schema.Table, found route) {
	if len(found.own) > longestFilter {
		found = route{}
	}
	r.routes[table] = found
}

// start routes the tables that have the tenant's column, and the table that it refers to.
func (r *router) start(column, attribute string) {
	compare := func(table *schema.Table, name string) {
		if _, tried := r.routes[table]; !tried {
			spelled := r.catalog.Dialect.Spell(name)
			r.set(table, route{own: spelled + " = :" + attribute, others: spelled + " <> :" + attribute})
		}
	}
	var tenants key
	references := map[*schema.Table]int{}
	isIt := func(name string) bool { return strings.EqualFold(name, column) }
	byColumn := func(k key) bool { return len(k.columns) == 1 && isIt(k.columns[0]) }
	for _, table := range r.tables {
		for _, k := range r.from[table] {
			if byColumn(k) {
				references[k.parent]++
			}
			if references[k.parent] > references[tenants.parent] {
				tenants = k
			}
		}
	}
	if tenants.parent != nil {
		r.tenants[tenants.parent] = true
		compare(tenants.parent, tenants.refColumns[0])
	}
	for _, table := range r.tables {
		// An account_id that refers to another kind of account would match the wrong tenant's number.
		namesake := slices.ContainsFunc(r.from[table], func(k key) bool {
			return byColumn(k) && k.parent != tenants.parent && !isIt(k.refColumns[0])
		})
		if i := slices.IndexFunc(table.ColumnNames(), isIt); i >= 0 && !namesake {
			compare(table, table.Columns[i].Name)
		}
	}
}

// in returns the condition that some columns are among those of another table's rows that meet a condition.
func (r *router) in(operator string, columns []string, table *schema.Table, theirs []string, condition string) string {
	if condition == "" {
		return ""
	}
	list := func(names []string) string {
		spelled := make([]string, len(names))
		for i, name := range names {
			spelled[i] = r.catalog.Dialect.Spell(name)
		}
		return strings.Join(spelled, ", ")
	}
	own := list(columns)
	if len(columns) > 1 {
		own = "(" + own + ")"
	}
	from := r.catalog.Dialect.SpellTable(table)
	return fmt.Sprintf("%s %s (SELECT %s FROM %s WHERE %s)", own, operator, list(theirs), from, condition)
}

// either joins conditions of which any may hold. If one is not known, neither is the whole.
func either(conditions []string) string {
	if slices.Contains(conditions, "") {
		return ""
	}
	return strings.Join(conditions, " OR ")
}

// inTurn routes the pending tables, each after those that it waits for. Where they wait for each other, it takes the
// first that can go.
func inTurn(pending []*schema.Table, waitsFor func(a, b *schema.Table) bool, try func(*schema.Table) bool) {
	for len(pending) > 0 {
		next := slices.IndexFunc(pending, func(table *schema.Table) bool {
			waits := slices.ContainsFunc(pending, func(other *schema.Table) bool {
				return other != table && waitsFor(table, other)
			})
			return !waits && try(table)
		})
		if next < 0 {
			next = slices.IndexFunc(pending, try)
		}
		if next < 0 {
			return
		}
		pending = slices.Delete(pending, next, next+1)
	}
}

// reachable returns the tables without a route that some steps lead to from those with one.
func (r *router) reachable(steps func(*schema.Table) []*schema.Table) []*schema.Table {
	reached := slices.DeleteFunc(slices.Clone(r.tables), func(table *schema.Table) bool { return !r.routed(table) })
	routed := len(reached)
	for i := 0; i < len(reached); i++ {
		for _, next := range steps(reached[i]) {
			if r.needsRoute(next) && !slices.Contains(reached[routed:], next) {
				reached = append(reached, next)
			}
		}
	}
	return reached[routed:]
}

func (r *router) refers(child, parent *schema.Table) bool {
	return slices.ContainsFunc(r.from[child], func(k key) bool { return k.parent == parent })
}
