package metric

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/describe"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Implied returns the figures that a schema suggests where nobody has defined any: how many rows each table has, and
// what was sold. They are guesses, so their SQL is shown and vetted as a model's would be.
func Implied(catalog *schema.Catalog, now time.Time) *Model {
	m := New(catalog, map[string]Definition{}, nil, now)
	m.isImplied = true
	for _, table := range catalog.Tables {
		if len(table.PrimaryKey) == 1 {
			key := m.spell(column{route{start: table}, table.PrimaryKey[0]})
			m.definitions[nameOf(table)+"_count"] = Definition{Measure: "count(" + key + ")", Time: m.datingOf(table)}
		}
	}
	// Lines come first, and then their invoices: so "revenue" is the invoices' own total wherever that can be split.
	const revenue = "revenue"
	name := revenue + "_"
	for _, sales := range describe.SalesIn(catalog) {
		whole := sales.Table
		for _, j := range m.joins[sales.Table] {
			if sales.Quantity != "" && isUnique(j.to, j.referred) && describe.HoldsSales(j.to) {
				whole = j.to
			}
		}
		kept, isKnown := m.keptOf(whole)
		if !isKnown {
			continue
		}
		define := func(name, measure string) {
			m.definitions[name] = Definition{Measure: measure, Where: kept, Time: cmp.Or(m.datingOf(sales.Table), m.datingOf(whole))}
		}
		if sales.Quantity != "" {
			define("units_sold", "sum("+sales.Quantity+")")
		} else {
			name = revenue
			define("average_"+nameOf(sales.Table), "avg("+sales.Amount+")")
		}
		define(name, "sum("+sales.Amount+")")
	}
	return m
}

// keptOf returns the condition that a sale was not undone. There is none to give if a code or a flag says so.
func (m *Model) keptOf(sales *schema.Table) (condition string, isKnown bool) {
	const undone = "'cancelled', 'canceled', 'void', 'voided', 'refunded', 'failed', 'draft'"
	for _, declared := range sales.Columns {
		c, parts := column{route{start: sales}, declared.Name}, words.Split(declared.Name)
		isStatus := words.HasAny(parts, "status") || slices.Equal(parts, []string{"state"})
		switch isText := strings.Contains(c.kind(), "char") || strings.Contains(c.kind(), "text"); {
		case isStatus && isText && condition == "":
			condition = "lower(coalesce(" + m.spell(c) + ", '')) NOT IN (" + undone + ")"
		case isStatus || slices.ContainsFunc(parts, among("cancel cancellation void refund delete")):
			return "", false
		}
	}
	return condition, true
}

func nameOf(table *schema.Table) string { return strings.Join(words.Split(table.Name), "_") }

// datingOf returns the column that says when a table's rows came about, if its name leaves no doubt.
func (m *Model) datingOf(table *schema.Table) string {
	isTelling := func(word string) bool { return !among(table.Name + " created date time at on")(word) }
	for _, declared := range table.Columns {
		c := column{route{start: table}, declared.Name}
		if schema.IsTimeType(declared.Type) && !slices.ContainsFunc(words.Split(c.name), isTelling) {
			return m.spell(c)
		}
	}
	return ""
}
