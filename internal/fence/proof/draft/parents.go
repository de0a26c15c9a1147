package draft

import (
	"regexp"
	"slices"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

var (
	membershipNames = []func() *regexp.Regexp{
		words.Pattern(`member(?:ship)?s?$`),
		words.Pattern(`(?:user|person|people|profile|role|access|seat|staff|employee|collaborator)(?:e?s)?$`),
	}
	notYetMember = words.Pattern(`invit|request|block|ban|pending`)
)

// memberships returns the keys of the tables that say which tenants a person belongs to.
func (r *router) memberships(people *schema.Table) []key {
	if !isPerson(people) {
		return nil
	}
	keys := slices.DeleteFunc(slices.Clone(r.to[people]), func(k key) bool {
		return k.child == people || k.namesAuthor() || notYetMember().MatchString(spaced(k.child.Name)) ||
			tableReason(k.child) != ""
	})
	isDirect := func(k key) bool {
		return slices.ContainsFunc(r.from[k.child], func(other key) bool { return r.tenants[other.parent] })
	}
	var found []key
	for _, name := range membershipNames {
		named := slices.DeleteFunc(slices.Clone(keys), func(k key) bool {
			return !name().MatchString(spaced(k.child.Name)) || !r.routed(k.child) && !r.leadsToTenant(k.child, people)
		})
		// A tenant's users need not all be members of its groups.
		if len(found) == 0 || slices.ContainsFunc(named, isDirect) && !slices.ContainsFunc(found, isDirect) {
			found = append(found, named...)
		}
	}
	found = append(found, slices.DeleteFunc(slices.Clone(keys), func(k key) bool {
		return !r.namedForPair(k) || slices.ContainsFunc(found, func(other key) bool { return other.child == k.child })
	})...)
	if len(found) > 0 {
		return found
	}
	return slices.DeleteFunc(keys, func(k key) bool { return !r.pairsWithTenant(k) })
}

// namedForPair reports whether a key's table is named for just its parent and the tenants, as user_organizations is.
func (r *router) namedForPair(k key) bool {
	return slices.ContainsFunc(r.from[k.child], func(other key) bool {
		both := slices.Concat(words.Nouns(k.parent.Name), words.Nouns(other.parent.Name))
		isExtra := func(noun string) bool { return !slices.Contains(both, noun) }
		return r.tenants[other.parent] && !slices.ContainsFunc(words.Nouns(k.child.Name), isExtra)
	})
}

// pairsWithTenant reports whether a key's table lists its parent's rows once for each tenant.
func (r *router) pairsWithTenant(k key) bool {
	return slices.ContainsFunc(r.from[k.child], func(other key) bool {
		return r.tenants[other.parent] && isUnique(k.child, slices.Concat(k.columns, other.columns)...)
	})
}

func (r *router) leadsToTenant(table, avoiding *schema.Table) bool {
	for tenants := range r.tenants {
		if r.leadsTo(table, tenants, func(k key) bool { return k.child != avoiding }) {
			return true
		}
	}
	return false
}

// addMembers routes people through their memberships alone, since a tenant's other rows may name outsiders.
func (r *router) addMembers() {
	pending := slices.DeleteFunc(slices.Clone(r.tables), func(t *schema.Table) bool { return !isPerson(t) || !r.needsRoute(t) })
	// Logins wait for the profiles that refer to them, which may be the ones to have the memberships.
	waitsFor := func(logins, profiles *schema.Table) bool { return r.refers(profiles, logins) }
	inTurn(pending, waitsFor, func(people *schema.Table) bool {
		keys := slices.DeleteFunc(r.memberships(people), func(k key) bool { return !r.routed(k.child) })
		if len(keys) == 0 {
			return false
		}
		// A tenant's owner need not be listed as its member.
		for _, k := range r.to[people] {
			if r.tenants[k.child] && !k.namesAuthor() {
				keys = append(keys, k)
			}
		}
		r.throughReferrers(people, keys, membership)
		return true
	})
}

// isClaimed reports whether other rows say whose a table's are, better than a key of its own that may be NULL: each
// completes a tenant's row, as its settings do, or stands above the tenants, as the account that pays for them does.
func (r *router) isClaimed(table *schema.Table) bool {
	return slices.ContainsFunc(r.to[table], func(k key) bool {
		isPart := isUnique(k.child, k.columns...) && (r.routed(k.child) || r.leadsToTenant(k.child, table))
		return !k.optional() && (isPart || r.tenants[k.child] && !isPerson(table))
	})
}

// ascend routes the parents that tenants' rows refer to.
func (r *router) ascend() {
	speaks := func(child *schema.Table) bool { return tableReason(child) == "" }
	pending := r.reachable(func(child *schema.Table) (parents []*schema.Table) {
		for _, k := range r.from[child] {
			if speaks(child) {
				parents = append(parents, k.parent)
			}
		}
		return parents
	})
	waitsFor := func(parent, child *schema.Table) bool { return r.refers(child, parent) }
	isSilent := func(k key) bool { return !r.routed(k.child) || !speaks(k.child) }
	inTurn(pending, waitsFor, func(table *schema.Table) bool {
		keys := slices.DeleteFunc(slices.Clone(r.to[table]), isSilent)
		claims := slices.ContainsFunc(keys, func(k key) bool { return !r.picksOwnChild(k) })
		if claims {
			r.throughReferrers(table, keys, referred)
		}
		return claims
	})
}

// picksOwnChild reports whether a key only singles out one of a row's own children, as a user's default_card_id does.
func (r *router) picksOwnChild(k key) bool {
	owns := func(back key) bool { return !back.optional() && !back.namesAuthor() }
	return k.optional() && r.routes[k.child].distance <= 1 && r.leadsTo(k.parent, k.child, owns)
}

func (r *router) throughReferrers(table *schema.Table, keys []key, kind decisionKind) {
	var own, others []string
	distance := r.routes[keys[0].child].distance
	for _, k := range keys {
		child := r.routes[k.child]
		distance = min(distance, child.distance)
		own = append(own, r.in("IN", k.refColumns, k.child, k.columns, child.own))
		others = append(others, r.in("IN", k.refColumns, k.child, k.columns, child.others))
	}
	only := keys[0]
	isPart := len(keys) == 1 && isUnique(only.child, only.columns...)
	shared := !isPart || r.routes[only.child].shared
	// Leaving out the longest ways to a row shows fewer rows, which is better than none.
	for len(own) > 1 && len(either(own)) > longestFilter {
		i := slices.Index(own, slices.MaxFunc(own, func(a, b string) int { return len(a) - len(b) }))
		own, keys = slices.Delete(own, i, i+1), slices.Delete(keys, i, i+1)
	}
	if r.sharedInstead(table, keys, kind) {
		r.set(table, route{own: everyRow})
		return
	}
	r.set(table, route{own: either(own), others: either(others), shared: shared, distance: distance + count(!isPart)})
}
