package redisfeed

import (
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/schema"
	"github.com/paddock/paddock/internal/sqltext"
)

// guide is what a policy says about names. It shapes the catalogue; the fence alone decides what of that is visible.
type guide struct {
	fence.Policy
	tables nameSet
	// filterWords could each be a column that some row filter reads.
	filterWords []string
}

func newGuide(policy fence.Policy) *guide {
	g := &guide{Policy: policy}
	g.tables.add(slices.Collect(maps.Keys(policy.Tables))...)
	g.tables.add(slices.Collect(maps.Keys(policy.Hide))...)
	for _, rule := range policy.Tables {
		for token := range sqltext.Tokens(schema.SQLite, rule.Rows) {
			switch word := token.Text; {
			case token.Kind == sqltext.QuotedName:
				g.filterWords = append(g.filterWords, strings.ReplaceAll(word[1:len(word)-1], word[:1]+word[:1], word[:1]))
			case token.Kind == sqltext.Word && fold(word) != "true" && fold(word) != "false":
				g.filterWords = append(g.filterWords, word)
			}
		}
	}
	slices.Sort(g.filterWords)
	return g
}

// rule returns the policy's rule for the table with this name.
func (g *guide) rule(table string) fence.TableRule {
	if rule, listed := g.Tables[table]; listed {
		return rule
	}
	for name, rule := range g.Tables {
		if strings.EqualFold(name, table) {
			return rule
		}
	}
	return fence.TableRule{}
}

// fields returns the names that the policy may use for a prefix's fields, whichever table that becomes.
func (g *guide) fields(prefix string) (names nameSet) {
	for _, rule := range []fence.TableRule{g.rule(prefix), g.rule(variantName(prefix))} {
		names.add(namedBy(rule)...)
	}
	names.add(g.filterWords...)
	return names
}

func namedBy(rule fence.TableRule) []string {
	return slices.Concat(rule.Columns, slices.Sorted(maps.Keys(rule.Hide)))
}

// mayBeAbsent returns the tables that the policy names, and that would expose nothing if their names were mistakes.
func (g *guide) mayBeAbsent() (names []string) {
	for name, rule := range g.Tables {
		if rule.Columns != nil {
			names = append(names, name)
		}
	}
	if !g.ShowUnlisted {
		names = slices.AppendSeq(names, maps.Keys(g.Hide))
	}
	slices.Sort(names)
	return names
}
