package draft

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// This file routes the tables whose rows refer to rows of any table, by a pair such as item_type and item_id.

const mostTypes = 40

var (
	// A log quotes the rows that it is about, with their hidden columns.
	logName   = anywhere(`audit|version|revision|log|history|histories|activity|activities|event|notification|search`)
	logColumn = anywhere(`change|object$|payload|snapshot|(?:old|new|previous) (?:value|data)|^before$`)
)

// followTypes routes each such table through the tables that its values name. Rows of other types are nobody's.
func (r *router) followTypes() {
	for _, table := range r.tables {
		id := polymorphic(table)
		typeColumn := fence.TypeColumn(table, id)
		isLog := logName().MatchString(spaced(table.Name)) || hasColumn(table, logColumn)
		if typeColumn == "" || isLog || !r.needsRoute(table) {
			continue
		}
		var found route
		var own, others, parents []string
		for _, value := range slices.Sorted(slices.Values(r.profile(table).column(typeColumn).distinct)) {
			k := r.keyForType(table, id, value)
			if !r.routed(k.parent) || r.routes[k.parent].distance > 1 {
				continue
			}
			parent := r.routes[k.parent]
			isOfType := r.catalog.Dialect.Spell(typeColumn) + " = " + r.catalog.Dialect.QuoteText(value) + " AND "
			condition := isOfType + r.in("IN", k.columns, k.parent, k.refColumns, parent.own)
			if parent.shared {
				condition += " AND " + r.in("NOT IN", k.columns, k.parent, k.refColumns, parent.others)
			}
			if parent.others == "" || len(either(own))+len(condition) > longestFilter {
				continue
			}
			own, parents = append(own, condition), append(parents, k.parent.ID())
			others = append(others, isOfType+r.in("IN", k.columns, k.parent, k.refColumns, parent.others))
			found.distance = max(found.distance, parent.distance)
		}
		if len(own) > 0 {
			found.own, found.others, found.gaps = either(own), either(others), true
			r.followedTypes(table, typeColumn, parents)
			r.set(table, found)
		}
	}
}

// keyForType returns the key that an id is in the rows of one type, such as Order or App\Models\Order. Its parent is
// nil if no table has that name.
func (g *graph) keyForType(table *schema.Table, id, value string) key {
	class := value[strings.LastIndex(value, `\`)+1:]
	parent, ref := g.names.Parent(table, schema.Column{Name: class + "_id", Type: table.Column(id).Type})
	return key{table, parent, []string{id}, []string{ref}}
}
