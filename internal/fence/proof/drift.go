package proof

import (
	"context"
	"slices"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/fence/proof/draft"
	"github.com/paddock/paddock/internal/sql/schema"
)

// drift reports where the schema has outgrown the policy. What stays hidden by default is only a note.
func (c *checker) drift(context.Context) {
	exposures := c.exposures()
	note := func(location, message string) {
		c.add(Finding{Check: Drift, Location: location, Message: location + " " + message})
	}
	for _, t := range c.plan.Source.Tables {
		exposure := exposures[t.ID()]
		switch derived := t.Lineage != nil && !c.readsOnlyVisible(t.Lineage, nil, exposures); {
		case exposure == nil && (c.intent.mentions(t) || t.OnlyByName()):
		// As init leaves it, and an update would not add it.
		case exposure == nil && derived && c.intent.hidesTable(t):
		case exposure == nil && derived:
			note(t.ID(), "is computed from something hidden, so it is hidden too.")
		case exposure == nil && c.intent.hidesTable(t):
			note(t.ID(), "is not in the fence, so it is hidden. `paddock init --update` adds it.")
		case exposure == nil:
		case t.View && c.visible.Find(t.ID()) == nil:
			note(t.ID(), "cannot be run behind the fence, so it is hidden.")
			continue
		case derived && c.intent.rules[t].ShowDerived:
			note(t.ID(), "is computed from something hidden, and `derived: show` lets it be read.")
		case !c.intent.mentions(t) && len(c.Policy.Tables) > 0:
			note(t.ID(), "is not in the fence, and `unlisted: show` lets all of it be read.")
		}
		if exposure == nil {
			continue
		}
		for _, column := range t.Columns {
			if message := c.columnDrift(exposure, column, exposures); message != "" {
				note(t.ID()+"."+column.Name, message)
			}
		}
	}
}

func (c *checker) columnDrift(exposure *fence.Exposure, column schema.Column, exposures map[string]*fence.Exposure) string {
	t, shown := exposure.Source, exposure.Shows(column.Name)
	switch derived := column.Lineage != nil && !c.readsOnlyVisible(column.Lineage, t, exposures); {
	case c.intent.namesAsHidden(t, column.Name) || c.intent.masks(t, column.Name):
		return ""
	case derived && c.intent.leavesOut(t, column.Name):
		return ""
	case derived && shown:
		return "is computed from something hidden, and `derived: show` lets it be read."
	case derived:
		return "is computed from something hidden, so it is hidden too."
	case c.intent.leavesOut(t, column.Name):
		return "is not in the fence, so it is hidden."
	case fence.NamedLikeCopy(c.intent.rules[t], column.Name):
		return "is named like a copy of a hidden column, so it is hidden too. To show it, list the table's `columns`."
	case !shown && !c.Policy.HideCredentials && fence.HoldsCredential(t, &column):
		return "is named like a credential, so it is hidden."
	case shown && c.intent.rules[t].Columns == nil && !fence.HoldsCredential(t, &column):
		// Nobody has had to list it, so it may have come with a migration.
		if reason := draft.ReasonByName(t, &column); reason != "" {
			return "is visible without being listed, and may need hiding: " + reason + "."
		}
	}
	return ""
}

func (c *checker) readsOnlyVisible(lineage *schema.Lineage, own *schema.Table, exposures map[string]*fence.Exposure) bool {
	if lineage.Unknown {
		return c.plan.Whole()
	}
	return !slices.ContainsFunc(lineage.Reads, func(ref schema.Ref) bool {
		read := exposures[ref.Table]
		return read == nil || ref.Column != "" && !read.Shows(ref.Column) || read.Filter != nil && read.Source != own
	})
}
