package proof

import (
	"context"
	"fmt"
	"slices"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/fence/proof/draft"
	"github.com/paddock/paddock/internal/sql/schema"
)

// sharing is the state of looking at the tables of which every viewer sees the same rows.
type sharing struct {
	*checker
	exposed map[string]*fence.Exposure
	*draft.Judge
}

// shared reports the tables that every viewer sees alike, though they seem to hold tenants' rows. It judges as init
// does.
func (c *checker) shared(ctx context.Context) {
	s := &sharing{c, c.exposures(), draft.NewJudge(c.plan, c.Policy, c.profile)}
	for _, exposure := range c.plan.Tables {
		t, filter := exposure.Source, exposure.Filter
		switch {
		case draft.DependsOnViewer(filter) || filter.SelectsAll():
		case filter != nil && len(c.plan.Attributes) == 0:
		case !fence.IsDerived(t):
			s.judge(ctx, t)
		case c.intent.rules[t].ShowDerived && s.readsTenantsRows(t):
			c.add(Finding{
				Check:    Sharing,
				Fault:    true,
				Location: t.ID(),
				Message: t.ID() + " is computed from tables with row " +
					"filters, and `derived: show` lets every viewer read what it makes of all their rows. " +
					"Remove that, or give it `rows` of its own.",
			})
		}
	}
}

// judge reports a table that init would not have shown whole. That is a fault, unless the tenants plainly share it.
func (s *sharing) judge(ctx context.Context, t *schema.Table) {
	check, what, isSure := Drift, s.tenantLink(t), true
	if what == "" && len(s.plan.Attributes) > 0 {
		check = Sharing
		what, isSure = s.NotShared(t)
	}
	if what == "" {
		return
	}
	s.add(Finding{
		Check:    check,
		Fault:    isSure || !s.isCatalogue(ctx, t),
		Location: t.ID(),
		Message: t.ID() + " " + what + ", but no filter says which viewer " +
			"may see which rows of it. Give it a row filter, hide it, or write `rows: 1 = 1` if that is meant.",
	})
}

func narrows(exposure *fence.Exposure) bool {
	return exposure != nil && exposure.Filter != nil && !exposure.Filter.SelectsAll()
}

// tenantLink says how a table belongs with those that have row filters, if it does. A hidden table passes the link on.
func (s *sharing) tenantLink(t *schema.Table) string {
	reached := []*schema.Table{t}
	for i := 0; i < len(reached); i++ {
		for _, parent := range s.Parents(reached[i]) {
			if narrows(s.exposed[parent.ID()]) && parent != t {
				return "refers to " + parent.ID() + ", which has a row filter"
			}
			if s.exposed[parent.ID()] == nil && !slices.Contains(reached, parent) {
				reached = append(reached, parent)
			}
		}
	}
	if column := s.TenantColumn(t); column != "" {
		return "has the column " + column + ", by which other tables are filtered"
	}
	return ""
}

// readsTenantsRows reports whether a view reads, at any depth, a table of which not all rows are for every viewer.
func (s *sharing) readsTenantsRows(view *schema.Table) bool {
	read := []*schema.Table{view}
	for i := 0; i < len(read); i++ {
		t, exposure := read[i], s.exposed[read[i].ID()]
		// A hidden table, or one that cannot be traced, may hold any tenant's rows.
		unseen := exposure == nil && !fence.IsDerived(t) || t.Lineage != nil && t.Lineage.Unknown
		if i > 0 && narrows(exposure) || unseen && len(s.plan.Attributes) > 0 {
			return true
		}
		if t.Lineage == nil {
			continue
		}
		for _, ref := range t.Lineage.Reads {
			if next := s.plan.Source.Find(ref.Table); next != nil && !slices.Contains(read, next) {
				read = append(read, next)
			}
		}
	}
	return false
}

// marksRecord matches the name and type of a column that says when something happened, or to what.
var marksRecord = words.Pattern(`(?i)\w (?:id|uuid):|:.*(?:date|time)`)

// recordsActivity matches the name of a table that fills up with what tenants do.
var recordsActivity = words.Pattern(`\b(?:cache|queue|log|counter|ttl)s?\b`)

// isCatalogue reports whether nothing shows a table's rows to be divided among the tenants. One that none of their rows
// refers to is taken for theirs if it holds records of events.
func (s *sharing) isCatalogue(ctx context.Context, parent *schema.Table) bool {
	isUsed := false
	for child, key := range s.Referrers(parent) {
		exposure := s.exposed[child.ID()]
		if exposure == nil || !draft.DependsOnViewer(exposure.Filter) {
			continue
		}
		table, column, own := s.dialect.QuoteTable(child), s.dialect.Quote(key), s.widestCondition(exposure, s.tenant)
		others := fmt.Sprintf("%s WHERE %s IS NOT NULL AND CASE WHEN (%s) THEN 0 ELSE 1 END = 1", table, column, own)
		alsoOwn := fmt.Sprintf(" AND %s IN (SELECT %[1]s FROM %s WHERE (%s))", column, table, own)
		// A filter that cannot be run has been reported already.
		theirs, _ := s.count(ctx, s.survey.Fence, nil, others)
		both, err := s.count(ctx, s.survey.Fence, nil, others+alsoOwn)
		mine, _ := s.count(ctx, s.survey.Fence, nil, table+" WHERE ("+own+")")
		if err == nil && mine > 0 && theirs > 0 && both == 0 {
			return false
		}
		isUsed = true
	}
	hasRecords := slices.ContainsFunc(parent.Columns, func(c schema.Column) bool {
		return !slices.Contains(parent.PrimaryKey, c.Name) && marksRecord().MatchString(words.Spaced(c.Name)+":"+c.Type)
	})
	return isUsed || !hasRecords && !recordsActivity().MatchString(words.Spaced(parent.Name))
}
