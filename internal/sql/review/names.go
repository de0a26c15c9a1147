package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/dataless"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/describe"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/schema"
)

// mostAdvice bounds the sentences about one query.
const mostAdvice = 3

// Names returns advice on the wrong names in a query that did not compile.
func Names(catalog *schema.Catalog, sql string) dataless.Advice {
	query, err := read.Parse(catalog, sql)
	if err != nil {
		return dataless.Advice{}
	}
	var advice []string
	advise := func(sentence string) {
		if !slices.Contains(advice, sentence) && len(advice) < mostAdvice {
			advice = append(advice, sentence)
		}
	}
	for _, s := range query.Selects {
		if unknown := unknownSource(s); unknown != nil {
			if !unknown.IsFunction() && !s.Dependent && unknown.Title() != "" {
				advise(noSuchTable(catalog, unknown.Title()))
			}
			continue
		}
		for _, mention := range s.Mentions() {
			if !isSound(s, mention) {
				advise(adviceOn(s, mention, holdersOf(s, mention.Name)))
			}
		}
	}
	return dataless.Advise(advice...)
}

// Invents reports whether a query takes a word of the question for a table or column that the schema has nowhere.
func Invents(catalog *schema.Catalog, sql, question string) bool {
	query, err := read.Parse(catalog, sql)
	if err != nil {
		return false
	}
	var names []string
	for _, s := range query.Selects {
		if unknown := unknownSource(s); unknown != nil {
			names = append(names, unknown.Title())
		}
		for _, mention := range s.Mentions() {
			if !isSound(s, mention) {
				names = append(names, mention.Name)
			}
		}
	}
	return slices.ContainsFunc(words.Split(strings.Join(names, " ")), func(word string) bool {
		stems := words.Stems(word)
		return len(stems) == 1 && slices.Contains(words.Stems(question), stems[0]) && !describe.Touches(catalog, word)
	})
}

func unknownSource(s *read.Select) *read.Source {
	for _, source := range s.Sources {
		if len(source.ColumnNames()) == 0 {
			return source
		}
	}
	return nil
}

// TablesOf returns the tables that a query reads, as far as it can be read.
func TablesOf(catalog *schema.Catalog, sql string) (tables []*schema.Table) {
	query, err := read.Parse(catalog, sql)
	if err != nil {
		return nil
	}
	for _, id := range query.Tables() {
		if table := catalog.Find(id); table != nil && !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	return tables
}

// FindTable finds a visible table. A hidden one gives the same error as one that never existed.
func FindTable(catalog *schema.Catalog, name string) (*schema.Table, error) {
	if found := catalog.Find(name); found != nil {
		return found, nil
	}
	advice := words.Suggest(name, tableNames(catalog), "see the schema for what there is")
	return nil, dataless.Mark(fault.New(fault.NotFound, "no such table: %q; %s", name, advice))
}

func noSuchTable(catalog *schema.Catalog, name string) string {
	if nearest, ok := words.Nearest(name, tableNames(catalog)); ok {
		return "There is no table " + name + ", but there is " + nearest + "."
	}
	return "There is no table " + name + "."
}

func tableNames(catalog *schema.Catalog) (names []string) {
	for _, table := range catalog.Tables {
		names = append(names, table.ID())
	}
	return names
}

func holdersOf(s *read.Select, name string) (holders []read.Column) {
	for _, source := range s.Sources {
		if column, ok := source.Find(name); ok {
			holders = append(holders, column)
		}
	}
	return holders
}

func isSound(s *read.Select, mention read.Mention) bool {
	if mention.Source == nil {
		return false
	}
	_, exists := mention.Source.Find(mention.Name)
	return exists && (mention.Qualifier != "" || len(holdersOf(s, mention.Name)) <= 1)
}

// alike returns the columns that hold the name, or are part of it.
func alike(columns []string, name string) []string {
	squeezed := func(text string) string { return strings.Join(words.Split(text), "") }
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
		return !strings.Contains(squeezed(column), squeezed(name)) &&
			(len(column) <= 2 || !strings.Contains(squeezed(name), squeezed(column)))
	})
}

func adviceOn(s *read.Select, mention read.Mention, holders []read.Column) string {
	if mention.Qualifier == "" && len(holders) > 1 {
		return fmt.Sprintf("%s is ambiguous: write %s or %s.", mention.Name, holders[0].Text(), holders[1].Text())
	}
	source, text := mention.Source, "No table after FROM has the column "+mention.Name+"."
	if source == nil && len(s.Sources) == 1 && mention.Qualifier == "" {
		source = s.Sources[0]
	}
	meant := func(table *schema.Table) bool { return table.Find(mention.Name) != nil }
	switch named := s.Query.Catalog.Find(mention.Qualifier); {
	case source != nil:
		text = fmt.Sprintf("%s has no column %s.", source.Title(), mention.Name)
		if near := alike(source.ColumnNames(), mention.Name); len(near) > 0 && !mention.InJoin {
			text = fmt.Sprintf("%s has no column %s, but has %s.", source.Title(), mention.Name, words.List(near))
		}
	case mention.Qualifier != "":
		text, holders = mention.Qualifier+" is not after FROM.", nil
		if named != nil && meant(named) {
			meant = func(table *schema.Table) bool { return table == named }
		}
	}
	if ways := routesTo(s.Query.Catalog, routesOf(s), meant); len(ways) > 0 && len(holders) == 0 {
		return text + " To reach " + mention.Name + ", add" + ways[0].joins + "."
	}
	if mention.InJoin {
		if keys := keysAmong(s); keys != "" {
			return text + " These tables join on " + keys + "."
		}
	}
	const mostListed = 24
	if source != nil && len(source.ColumnNames()) <= mostListed {
		text += " It has " + strings.Join(source.ColumnNames(), ", ") + "."
	}
	return text
}

// Leads returns advice for a model that has declined a question for want of a column that no schema would have.
func Leads(catalog *schema.Catalog, question string) dataless.Advice {
	leads := describe.Leads(catalog, question)
	if len(leads) == 0 {
		return dataless.Advice{}
	}
	return dataless.Advise("It may be worked out from " + strings.Join(leads, ", ") + ".")
}
