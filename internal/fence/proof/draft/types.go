package draft

import (
	"path"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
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
		values := slices.Sorted(slices.Values(r.profile(table).column(typeColumn).distinct))
		for _, value := range values {
			k := r.keyForType(table, id, value)
			isRival := func(other string) bool { return other != value && r.keyForType(table, id, other).parent == k.parent }
			if !r.routed(k.parent) || r.routes[k.parent].distance > 1 || slices.ContainsFunc(values, isRival) {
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
// nil if no table has that name, or if another may be meant, as purchase_orders may by App\Models\Purchasing\Order.
func (g *graph) keyForType(table *schema.Table, id, value string) key {
	namespace, class := path.Split(strings.ReplaceAll(value, `\`, "/"))
	parent, ref := g.names.Parent(table, schema.Column{Name: class + "_id", Type: table.Column(id).Type})
	isNamesake := func(other *schema.Table) bool {
		return other != parent && strings.HasSuffix(" "+strings.Join(words.Nouns(other.Name), " "), " "+strings.Join(words.Nouns(class), " "))
	}
	if !usualNamespace().MatchString(namespace) && slices.ContainsFunc(g.tables, isNamesake) {
		parent = nil
	}
	return key{table, parent, []string{id}, []string{ref}}
}

var usualNamespace = words.Pattern(`^/?(?:\w+/(?:(?:Models?|Entity|Entities)/)?)?$`)
