package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Decision is a guess that a person should look at.
type Decision struct {
	// Name is a table or table.column.
	Name string `json:"name"`
	// Choice says what was done and why, as a phrase that follows the name.
	Choice string `json:"choice"`
	// Otherwise asks whether to do the other thing. It is empty if there is none to offer.
	Otherwise string `json:"-"`

	kind  decisionKind
	table *schema.Table
}

// decisionKind is in the order of what a wrong guess costs: a leak, a wrong figure, and then something missing.
type decisionKind int

const (
	sharedList decisionKind = iota
	membership
	parentChosen
	referred
	orphans
	sharersKept
	unrouted
	byValues
	kinds
)

const mostDecisions = 12

// review collects the decisions of one draft.
type review struct {
	decisions []Decision
	// overruled has the decisions for which a person chose the other thing.
	overruled map[ruling]bool
}

type ruling struct {
	name string
	kind decisionKind
}

// decide records a decision, unless it has been overruled, which it reports.
func (r *review) decide(d Decision) (overruled bool) {
	d.Name = cmp.Or(d.Name, d.table.ID())
	same := func(other Decision) bool { return other.Name == d.Name && other.kind == d.kind }
	if !r.overruled[ruling{d.Name, d.kind}] && !slices.ContainsFunc(r.decisions, same) {
		r.decisions = append(r.decisions, d)
	}
	return r.overruled[ruling{d.Name, d.kind}]
}

const shareInstead = "Show all of it to every tenant?"

func (r *review) choseParent(table *schema.Table, chosen, next key) bool {
	return r.decide(Decision{kind: parentChosen, table: table,
		Choice: fmt.Sprintf("belongs to the tenant of its %s (%s), even where its %s (%s) is another tenant's",
			chosen.parent.ID(), chosen, next.parent.ID(), next),
		Otherwise: fmt.Sprintf("Go by %s instead?", next)})
}

func (r *review) leftOrphans(table *schema.Table, first key, columns []string) {
	r.decide(Decision{kind: orphans, table: table,
		Choice: fmt.Sprintf("is filtered through %s, so its rows with no %s are shown to nobody", first.parent.ID(),
			strings.Join(columns, " or "))})
}

func (r *review) followedTypes(table *schema.Table, column string, parents []string) {
	r.decide(Decision{kind: orphans, table: table,
		Choice: fmt.Sprintf("is filtered through %s, going by %s, so its rows of any other type are shown to nobody",
			words.List(slices.Compact(parents)), column)})
}

func (r *review) keptFromSharers(k key) bool {
	return r.decide(Decision{
		kind:  sharersKept,
		table: k.child,
		Choice: fmt.Sprintf("leaves out rows whose %s is shared by tenants, "+
			"as nothing says which one they are about", k),
		Otherwise: "Show those rows to each of the tenants?",
	})
}

func (r *review) sharedInstead(table *schema.Table, keys []key, kind decisionKind) bool {
	var referrers []string
	for _, k := range keys {
		referrers = append(referrers, k.child.ID())
	}
	choice := "shows only the rows that the tenant refers to, in "
	if kind == membership {
		choice = "shows only the tenant's members, going by "
	}
	return r.decide(Decision{
		kind:      kind,
		table:     table,
		Choice:    choice + words.List(slices.Compact(referrers)),
		Otherwise: shareInstead,
	})
}

func (r *review) hiddenInstead(list *schema.Table) bool {
	return r.decide(Decision{
		kind:      sharedList,
		table:     list,
		Choice:    "is shown whole to every tenant, as it looks like a look-up list",
		Otherwise: "Treat it as tenants' data?",
	})
}

func (r *review) sharedThoughUnrouted(table *schema.Table, reason string) bool {
	return r.decide(Decision{kind: unrouted, table: table, Choice: "is hidden: " + reason, Otherwise: shareInstead})
}

func (r *review) shownInstead(table *schema.Table, column, reason string) bool {
	return r.decide(Decision{kind: byValues, table: table, Name: table.ID() + "." + column,
		Choice: "is hidden: " + reason, Otherwise: "Show it?"})
}

// foremost returns the decisions that matter most: of each kind in turn, the one about the weightiest table.
func foremost(decisions []Decision, weight func(*schema.Table) int) []Decision {
	heaviestFirst := func(a, b Decision) int { return weight(b.table) - weight(a.table) }
	rest := slices.SortedStableFunc(slices.Values(decisions), heaviestFirst)
	var chosen []Decision
	for kind := sharedList; len(rest) > 0 && len(chosen) < mostDecisions; kind = (kind + 1) % kinds {
		if i := slices.IndexFunc(rest, func(d Decision) bool { return d.kind == kind }); i >= 0 {
			chosen = append(chosen, rest[i])
			rest = slices.Delete(rest, i, i+1)
		}
	}
	slices.SortStableFunc(chosen, func(a, b Decision) int { return cmp.Compare(a.kind, b.kind) })
	return chosen
}
