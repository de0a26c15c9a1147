package vet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/describe"
	"github.com/paddock/paddock/internal/sql/schema"
)

// A look-up may come with every question, so it reads a bounded part of any database. A value that it misses is still
// found afterwards, if the query spells it wrongly.
const (
	lookupTables = 16
	lookupRows   = 5000
	lookupWords  = 200
	lookupBudget = 2 * time.Second
	mostMatches  = 5
	// manyNames is how many a table must have for some to be a question's words by chance.
	manyNames = 100
)

// match is a stored value, and where the question has its words. isPart means that it has only some of them.
type match struct {
	metric.Stored
	start, end int
	isPart     bool
}

func qualified(dialect schema.Dialect, s metric.Stored) string {
	return dialect.SpellTable(s.Table) + "." + dialect.Spell(s.Column)
}

func condition(dialect schema.Dialect, s metric.Stored) string {
	return qualified(dialect, s) + " = " + dialect.QuoteText(s.Value)
}

// Conditions writes the first few values as a model is told of them: city.name = 'New York'.
func Conditions(dialect schema.Dialect, stored []metric.Stored) (conditions []string) {
	for _, s := range stored[:min(len(stored), mostMatches)] {
		conditions = append(conditions, condition(dialect, s))
	}
	return conditions
}

// Lookup returns the stored values that a question mentions, the longest first. The tables come with the likeliest
// first. What it returns counts as rows.
func Lookup(ctx context.Context, subject Subject, tables []*schema.Table, probe Probe) (stored []metric.Stored) {
	ctx, cancel := context.WithTimeout(ctx, lookupBudget)
	defer cancel()
	p := prober{ctx: ctx, probe: probe}
	matches := p.matchesIn(subject, tables)
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(len(b.Words), len(a.Words)) })
	for _, m := range matches {
		isOutdone := slices.ContainsFunc(matches, func(other match) bool {
			return other.start <= m.start && m.end <= other.end && (len(other.Words) > len(m.Words) || m.isPart && !other.isPart)
		})
		if !isOutdone {
			stored = append(stored, m.Stored)
		}
	}
	return stored
}

func (p *prober) matchesIn(subject Subject, tables []*schema.Table) (matches []match) {
	dialect := subject.Catalog.Dialect
	// A view mostly repeats what its tables hold.
	isView := func(table *schema.Table) bool { return table.View }
	if others := slices.DeleteFunc(slices.Clone(tables), isView); len(others) > 0 && len(tables) > lookupTables {
		tables = others
	}
	for _, table := range tables[:min(len(tables), lookupTables)] {
		var names, quoted []string
		for _, column := range table.Columns {
			if holdsText(&column) && !fence.HoldsCredential(table, &column) {
				names, quoted = append(names, column.Name), append(quoted, dialect.Quote(column.Name))
			}
		}
		if len(names) == 0 {
			continue
		}
		sql := fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(quoted, ", "), dialect.QuoteTable(table), lookupRows)
		result := p.ask(sql, lookupRows)
		for i := 0; result != nil && i < len(names) && p.ctx.Err() == nil; i++ {
			values := map[string]bool{}
			for _, value := range result.Values(i) {
				if text, isText := value.(string); isText && len(text) <= longestValue {
					values[text] = true
				}
			}
			column, isComplete := metric.Stored{Table: table, Column: names[i]}, len(result.Rows) < lookupRows
			matches = append(matches, matchesAmong(subject, column, slices.Sorted(maps.Keys(values)), isComplete)...)
		}
	}
	return matches
}

// matchesAmong finds a column's values in the question. Part of a name will do, as "Thea" does for Thea Santos, if the
// values are complete and no other has it.
func matchesAmong(subject Subject, column metric.Stored, values []string, isComplete bool) (matches []match) {
	asked := metric.Words(subject.Question)
	asked = asked[:min(len(asked), lookupWords)]
	isName := slices.Contains(describe.Labels(column.Table), column.Column)
	isCountry := slices.Contains(words.Stems(column.Column), "countr") || slices.Equal(words.Stems(column.Table.Name), []string{"countr"})
	holders := map[[2]int]int{}
	for _, column.Value = range values {
		spellings := []string{column.Value}
		if isCountry {
			spellings = append(spellings, words.CountryNames(column.Value)...)
		}
		best := match{Stored: column}
		for _, spelling := range spellings {
			spelled := metric.Words(spelling)
			start, end := longestRun(asked, spelled)
			isPart := end-start < len(spelled)
			if end-start > len(best.Words) && (!isPart || isName && isComplete && !isCountry) {
				best.start, best.end, best.isPart, best.Words = start, end, isPart, asked[start:end]
			}
		}
		if len(best.Words) == 0 {
			continue
		}
		holders[[2]int{best.start, best.end}]++
		isChance := isName && len(values) > manyNames && !isCountry && (best.isPart || len(best.Words) == 1) &&
			!hasCapital(subject.Question, best.Words[0])
		if !isChance && isTelling(subject, best, isCountry) {
			matches = append(matches, best)
		}
	}
	return slices.DeleteFunc(matches, func(m match) bool { return m.isPart && holders[[2]int{m.start, m.end}] > 1 })
}

// longestRun finds the most words of a value that follow each other in a question. Either may be a plural.
func longestRun(asked, value []string) (start, end int) {
	isSame := func(one, other string) bool {
		return one == other || one == other+"s" || one+"s" == other || one == strings.TrimSuffix(other, "y")+"ies"
	}
	for i := range asked {
		for j := range value {
			length := 0
			for i+length < len(asked) && j+length < len(value) && isSame(asked[i+length], value[j+length]) {
				length++
			}
			if length > end-start {
				start, end = i, i+length
			}
		}
	}
	return start, end
}

// hasCapital reports whether a word is written as a name, other than at the start of the question.
func hasCapital(question, word string) bool {
	for i, field := range strings.Fields(question) {
		if i > 0 && field != strings.ToLower(field) && slices.Contains(metric.Words(field), word) {
			return true
		}
	}
	return false
}

// isTelling leaves out values that a question holds by chance: numbers, small words, a code such as AIR unless it is
// written as one, and words that name the schema's own parts.
func isTelling(subject Subject, m match, isCountry bool) bool {
	said, trimmed := strings.Join(m.Words, " "), strings.TrimSpace(m.Value)
	stems := words.Stems(said)
	const longestCode = 3
	isCode := len(trimmed) <= longestCode && trimmed == strings.ToUpper(trimmed) || len(trimmed) < longestCode
	isSpelledOut := isCountry && (len(said) > longestCode || words.Among(said, "usa uk"))
	if len(stems) == 0 || !strings.ContainsFunc(said, unicode.IsLetter) || m.isPart && len(said) < longestCode ||
		isCode && !isSpelledOut && (len(trimmed) == 1 || !strings.Contains(subject.Question, trimmed)) {
		return false
	}
	return !slices.ContainsFunc(subject.Catalog.Tables, func(table *schema.Table) bool {
		return slices.ContainsFunc(append(table.ColumnNames(), table.Name),
			func(name string) bool { return slices.Equal(words.Stems(name), stems) })
	})
}
