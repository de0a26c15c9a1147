package proof

import (
	"context"
	"slices"

	"github.com/paddock/paddock/internal/fence/proof/draft"
	"github.com/paddock/paddock/internal/sql/schema"
)

// profile returns what the search learned of a table's values, which is nothing if it is hidden.
func (c *checker) profile(t *schema.Table) *draft.Profile {
	if c.profiles[t.ID()] == nil {
		c.profiles[t.ID()] = draft.NewProfile(t)
	}
	return c.profiles[t.ID()]
}

// credentials faults each visible column that holds them, going by its name and by all of its values.
func (c *checker) credentials(context.Context) {
	judge := draft.NewJudge(c.plan, c.Policy, c.profile)
	for _, exposure := range c.plan.Tables {
		t := exposure.Source
		for _, name := range exposure.Visible.ColumnNames() {
			reason := judge.Credential(t, name)
			if reason == "" || !exposure.Shows(name) || slices.Contains(c.intent.rules[t].Harmless, name) {
				continue
			}
			location := t.ID() + "." + name
			c.add(Finding{
				Check:    Credentials,
				Fault:    true,
				Location: location,
				Message:  location + " is visible, but " + reason + ". Hide it, or list it under `harmless` if it holds none.",
			})
		}
	}
}
