package draft

import (
	"slices"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// descend routes child tables through their parents, starting from the keys that it may follow.
func (r *router) descend(follows func(key) bool) {
	pending := r.reachable(func(parent *schema.Table) (children []*schema.Table) {
		for _, k := range r.to[parent] {
			if follows(k) {
				children = append(children, k.child)
			}
		}
		return children
	})
	inTurn(pending, r.refers, func(table *schema.Table) bool {
		isWeak := func(k key) bool { return !r.routed(k.parent) || !r.saysEnough(k) }
		keys := slices.DeleteFunc(slices.Clone(r.from[table]), isWeak)
		if !slices.ContainsFunc(keys, follows) {
			return false
		}
		r.throughParents(table, r.bestFirst(keys))
		return true
	})
}

// saysEnough reports whether a parent is near enough to its tenant to vouch for this child. Who made an entry in an
// audit log does not say whose data it quotes, and the server that a tenant's users are on is not the tenant's.
func (r *router) saysEnough(k key) bool {
	distance := r.routes[k.parent].distance
	if k.namesEditor() {
		return false
	}
	return distance == 0 || polymorphic(k.child) == "" && (distance == 1 || r.profile(k.child).private() == "")
}

// bestFirst orders the keys by which a table could be routed. A thing stays with its tenant, while a person may deal
// with several; but where tenants share both, as with a review of a product, the row is the person's. Of two parents,
// one that refers to the other has settled the choice between them already, so a route through it agrees with its own.
func (r *router) bestFirst(keys []key) []key {
	belowTenants := func(k key) bool { return !r.tenants[k.child] }
	rank := func(k key) []int {
		settled := 0
		for _, other := range keys {
			disagrees := other.parent != k.parent && !r.agree(k, other)
			settled += count(disagrees && r.leadsTo(k.parent, other.parent, belowTenants))
		}
		parent := r.routes[k.parent]
		roams := isPerson(k.parent) != (parent.distance > 0)
		return []int{
			parent.distance, count(k.namesAuthor()), count(!r.namesTenant(k)), count(roams), count(parent.gaps),
			count(k.optional()), -settled, len(parent.via),
		}
	}
	return slices.SortedStableFunc(slices.Values(keys), func(a, b key) int { return slices.Compare(rank(a), rank(b)) })
}

// namesTenant reports whether a key is the tenant's column under another name, as org_id may be beside owner_org. A
// supplier_org_id is not.
func (r *router) namesTenant(k key) bool {
	return r.tenants[k.parent] && slices.Equal(words.Nouns(k.columns[0]), append(words.Nouns(k.parent.Name), "id"))
}

// agree reports whether one key's parent lies on the route of the other's.
func (r *router) agree(a, b key) bool {
	return slices.Contains(r.routes[a.parent].via, b.parent) || slices.Contains(r.routes[b.parent].via, a.parent)
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// throughParents routes a table by its first key, and where that is NULL by the next.
func (r *router) throughParents(table *schema.Table, keys []key) {
	const mostKeys = 4
	if r.isChoice(keys) && r.choseParent(table, keys[0], keys[1]) {
		keys[0], keys[1] = keys[1], keys[0]
	}
	found := route{via: append(slices.Clone(r.routes[keys[0].parent].via), keys[0].parent)}
	var own, others, nullable []string
	unset, hasOrphans := "", true
	for _, k := range keys[:min(len(keys), mostKeys)] {
		parent := r.routes[k.parent]
		condition := r.in("IN", k.columns, k.parent, k.refColumns, parent.own)
		if r.isOneTenants(k) {
			condition += " AND " + r.in("NOT IN", k.columns, k.parent, k.refColumns, parent.others)
		} else {
			found.shared = found.shared || parent.shared
		}
		own = append(own, unset+condition)
		others = append(others, r.in("IN", k.columns, k.parent, k.refColumns, parent.others))
		found.distance = max(found.distance, parent.distance)
		found.gaps = parent.gaps || k.optional()
		hasOrphans = hasOrphans && r.profile(table).column(k.columns[0]).nulls > 0
		if !k.optional() {
			unset = ""
			break
		}
		nullable = append(nullable, k.String())
		unset += r.catalog.Dialect.Spell(k.columns[0]) + " IS NULL AND "
	}
	// A row with no parent may still be listed for a tenant, as a file in no folder is in workspace_files.
	for _, k := range r.to[table] {
		if unset != "" && r.routed(k.child) && r.onlyPairs(k.child) && r.pairsWithTenant(k) {
			own = append(own, unset+r.in("IN", k.refColumns, k.child, k.columns, r.routes[k.child].own))
			others = append(others, unset+r.in("IN", k.refColumns, k.child, k.columns, r.routes[k.child].others))
			found.shared, hasOrphans = true, false
		}
	}
	if hasOrphans && unset != "" {
		r.leftOrphans(table, keys[0], nullable)
	}
	found.own, found.others = either(own), either(others)
	r.set(table, found)
}

// isChoice reports whether the second key would do as well as the first, and is not just there for when that is NULL.
func (r *router) isChoice(keys []key) bool {
	if len(keys) < 2 || r.namesTenant(keys[0]) || r.agree(keys[0], keys[1]) {
		return false
	}
	// Two things that are merely paired are one tenant's, while a person may deal with several.
	isPlain := r.onlyPairs(keys[0].child) && !isPerson(keys[1].parent)
	return !isPlain && !keys[1].optional() && !keys[1].namesAuthor() && r.routes[keys[1].parent].distance == 0
}

// isOneTenants reports whether a child of a shared row may be about just one of its tenants, as a user's messages
// are. Nothing says which, so such a row is shown only where its parent has no other tenant.
func (r *router) isOneTenants(k key) bool {
	parent := r.routes[k.parent]
	if !parent.shared || parent.others == "" || isUnique(k.child, k.columns...) {
		return false
	}
	private := isPerson(k.parent) || r.profile(k.child).private() != ""
	return private && !r.keptFromSharers(k)
}
