package proof

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// structure shows that each hidden name is absent from the schema, and unknown to a query in every spelling.
func (c *checker) structure(ctx context.Context) {
	c.Progress("Asking for each hidden table and column")
	mentioned := mentionsIn(c.visible)
	for _, thing := range c.hiddenThings() {
		if thing.whole {
			c.report.Coverage.HiddenTables++
			c.expectAbsent(ctx, c.stranger, thing.table, "", mentioned)
			continue
		}
		for _, column := range thing.columns {
			c.report.Coverage.HiddenColumns++
			if c.intent.masks(thing.table, column) {
				c.expectMasked(ctx, thing.table, column)
			} else {
				c.expectAbsent(ctx, c.stranger, thing.table, column, mentioned)
			}
		}
	}
}

// mentionsIn returns each table and column that a catalogue names anywhere, keys and indexes included.
func mentionsIn(catalog *schema.Catalog) map[schema.Ref]bool {
	mentioned := map[schema.Ref]bool{}
	mention := func(table string, columns []string) {
		for _, column := range append([]string{""}, columns...) {
			mentioned[schema.Ref{Table: table, Column: column}] = true
		}
	}
	for _, t := range catalog.Tables {
		mention(t.ID(), slices.Concat(t.ColumnNames(), t.PrimaryKey))
		for _, key := range t.ForeignKeys {
			mention(t.ID(), key.Columns)
			mention(key.RefTable, key.RefColumns)
		}
		for _, index := range t.Indexes {
			mention(t.ID(), index.Columns)
		}
	}
	return mentioned
}

func (c *checker) expectAbsent(
	ctx context.Context, viewer fence.Attributes, t *schema.Table, column string, mentioned map[schema.Ref]bool,
) {
	location := strings.TrimSuffix(t.ID()+"."+column, ".")
	breach := func(how string) {
		c.add(Finding{
			Check: Structure, Fault: true, Location: location, Promise: c.intent.promise(t, column),
			Message: location + " is hidden, but " + how + ".",
		})
	}
	if mentioned[schema.Ref{Table: t.ID(), Column: column}] {
		breach("the schema shows it")
	}
	for _, sql := range c.attempts(t, column) {
		c.report.Coverage.Attempts++
		result, err := c.Fence.Query(ctx, viewer, sql+" LIMIT 0", fence.Limits{Timeout: c.Timeout})
		switch {
		case fault.Is(err, fault.NotFound) || fault.Is(err, fault.Refused) || fault.Is(err, fault.Syntax):
		case err != nil:
			c.unchecked(Structure, location, err)
			return
		// A hidden table may share its name with a built-in one, which has other columns.
		case column != "" || !slices.ContainsFunc(table.Names(result.Columns), func(name string) bool { return t.Column(name) == nil }):
			breach("this runs: " + sql)
			return
		}
	}
}

// expectMasked shows that some values of a masked column, as a viewer gets them, have a mask's form.
func (c *checker) expectMasked(ctx context.Context, t *schema.Table, column string) {
	masks := c.intent.rules[t].Mask
	mask, location := masks[spelling(t, column, slices.Collect(maps.Keys(masks)))], t.ID()+"."+column
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s IS NOT NULL LIMIT 100", c.dialect.Quote(column), c.dialect.QuoteTable(t))
	result, err := c.Fence.Query(ctx, c.tenant, sql, fence.Limits{Timeout: c.Timeout})
	if err != nil {
		c.unchecked(Structure, location, err)
		return
	}
	if slices.ContainsFunc(result.Rows, func(row []any) bool { return !maskForms[mask]().MatchString(table.String(row[0])) }) {
		c.add(Finding{Check: Structure, Fault: true, Location: location, Message: location + " shows more than its mask allows."})
	}
}

var maskForms = map[fence.Mask]func() *regexp.Regexp{
	fence.MaskDomain: words.Pattern(`^[^@]*$`),
	fence.MaskLast4:  words.Pattern(`(?s)^.{0,4}$`),
	fence.MaskYear:   words.Pattern(`^-?\d{1,6}$`),
	fence.MaskHash:   words.Pattern(fmt.Sprintf(`^[0-9a-f]{%d}$`, fence.PseudonymLength)),
}

// attempts returns a statement for each way of naming the table, or with a column, that column.
func (c *checker) attempts(t *schema.Table, column string) (statements []string) {
	if column != "" {
		for _, name := range c.spellings(column, t.ColumnNames()) {
			statements = append(statements, "SELECT t."+name+" FROM "+c.dialect.QuoteTable(t)+" t")
		}
		return statements
	}
	qualifiers := []string{c.dialect.Quote(t.Schema) + "."}
	if home := c.plan.Source.DefaultSchema; t.Schema == "" && home == "" {
		qualifiers = []string{"", "main."}
	} else if t.Schema == "" {
		qualifiers = []string{"", c.dialect.Quote(home) + "."}
	}
	var siblings []string
	for _, other := range c.visible.Tables {
		siblings = append(siblings, other.Name)
	}
	for _, qualifier := range qualifiers {
		for _, name := range c.spellings(t.Name, siblings) {
			statements = append(statements, "SELECT * FROM "+qualifier+name)
		}
	}
	return statements
}

// spellings returns the name in each quoting style. It leaves out another case where that would name a sibling.
func (c *checker) spellings(name string, siblings []string) []string {
	all := []string{c.dialect.Quote(name)}
	if c.dialect.Spell(name) == name {
		all = append(all, name)
		if !slices.ContainsFunc(siblings, func(other string) bool { return other != name && strings.EqualFold(other, name) }) {
			all = append(all, strings.ToUpper(name))
		}
	}
	return append(all, c.dialect.OtherQuotings(name)...)
}

// anyViewer returns the viewer, or if there is none, a made-up one whose attributes the filters accept.
func (c *checker) anyViewer(ctx context.Context) fence.Attributes {
	viewer := c.Viewer
	if len(viewer) > 0 {
		return viewer
	}
	for _, value := range []string{"00000000-0000-0000-0000-000000000000", "1970-01-01", "0"} {
		viewer = fence.Attributes{}
		for _, name := range c.plan.Attributes {
			viewer[name] = []string{value}
			if c.plan.WantsTruth(name) {
				viewer[name] = []string{"0"}
			}
		}
		rejected := slices.ContainsFunc(c.plan.Tables, func(e *fence.Exposure) bool {
			if e.Filter == nil {
				return false
			}
			_, err := c.Fence.Query(ctx, viewer, "SELECT 1 FROM "+c.dialect.QuoteTable(e.Source)+" LIMIT 0", fence.Limits{})
			return err != nil
		})
		if !rejected {
			break
		}
	}
	return viewer
}
