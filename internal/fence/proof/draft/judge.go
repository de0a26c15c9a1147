package draft

import (
	"iter"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Judge gives the draft's own verdicts on a fence that someone else wrote, so that init and check cannot disagree.
type Judge struct {
	*graph
	profile func(*schema.Table) *Profile
	// tenancy has the columns that row filters compare with the viewer, in lower case.
	tenancy map[string]string
	common  map[*schema.Table]bool
}

// NewJudge takes what each table of a plan was seen to hold.
func NewJudge(plan *fence.Plan, policy fence.Policy, profile func(*schema.Table) *Profile) *Judge {
	j := &Judge{graph: newGraph(plan.Source, policy), profile: profile, tenancy: TenantColumns(plan)}
	j.common = j.lists(func(table *schema.Table) bool { return profile(table).private() == "" })
	return j
}

// Credential returns why a column seems to hold credentials, or "".
func (j *Judge) Credential(table *schema.Table, column string) string {
	if fence.HoldsCredential(j.origin(table, column)) {
		return "it is named like a credential, or refers to one"
	}
	return j.credential(j.profile(table), column)
}

// Parents returns the tables that a table refers to.
func (j *Judge) Parents(table *schema.Table) (parents []*schema.Table) {
	for _, k := range j.from[table] {
		parents = append(parents, k.parent)
	}
	return parents
}

// TenantColumn returns the table's column by which other tables are filtered, or "".
func (j *Judge) TenantColumn(table *schema.Table) string {
	for _, name := range table.ColumnNames() {
		if j.tenancy[strings.ToLower(name)] != "" {
			return name
		}
	}
	return ""
}

// NotShared says why tenants may not all read a table, as a phrase that follows its name, or returns "". It is not sure
// of a table that has nothing private, which may be a catalogue of products.
func (j *Judge) NotShared(table *schema.Table) (reason string, sure bool) {
	switch {
	case slices.ContainsFunc(j.to[table], func(k key) bool { return j.tenancy[strings.ToLower(k.columns[0])] != "" }):
		return "lists the tenants themselves", true
	case j.numbered[table]:
		return "is one of several numbered copies, as if each tenant had its own", true
	case j.common[table], isBookkeeping(table):
		return "", true
	case tableReason(table) != "" && hasCredential(table):
		return "holds credentials", true
	default:
		return j.profile(table).nature(), j.profile(table).private() != ""
	}
}

// Referrers yields each table that refers to this one, with the first column of its key.
func (j *Judge) Referrers(table *schema.Table) iter.Seq2[*schema.Table, string] {
	return func(yield func(*schema.Table, string) bool) {
		for _, k := range j.to[table] {
			if !yield(k.child, k.columns[0]) {
				return
			}
		}
	}
}
