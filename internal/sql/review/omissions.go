package review

import (
	"slices"
	"strings"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/dataless"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/describe"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/schema"
)

var (
	asksHowMany = words.Pattern(
		`^(how many|count|((what|find|show|give|return|tell) (\w+ ){0,3})?(the )?(total )?number of) `)
	// namedValue finds a year or a name with a capital, where a value stands.
	namedValue = words.Pattern(
		`\b(?:in|from|for|to|at|named|called|has|did|does|many) +["']?(\p{Lu}\p{Ll}{2,}|(?:19|20)\d\d)\b`)
	negation      = words.Pattern(`(?i)\b(not|except|null|false|case|filter|left|in)\b|<|!=|= *(0|')`)
	asksForSeries = words.Pattern(`\b(month|year|week|dai)ly (revenue|sales|totals|orders)\b`)
	holdsADay     = words.Pattern(`\d\d-\d\d|dow|day|%w`)
	denies        = words.Pattern(`\b(never|without|(has|have|with) no|not \w+)\b`)
	textValue     = words.Pattern(`'[^'%]*\pL[^']*'`)
)

// Omissions returns what the English of a question plainly asks for, and its query has nothing of. Each goes on from
// "the question asks".
func Omissions(query *read.Query, question string) (omitted []string) {
	// What follows the first sentence is mostly about how to answer it.
	question, _, _ = strings.Cut(strings.NewReplacer("? ", "\n", ". ", "\n").Replace(question), "\n")
	asked, sql := words.Split(question), query.Rewritten()
	if !words.HasAny(asked, "the what which who how of by for is are did do we our show list") {
		return nil
	}
	written, last := words.Split(sql), query.Last()
	lacks := func(list string) bool { return !words.HasAny(written, list) }
	omit := func(isOmitted bool, what string) {
		if isOmitted {
			omitted = append(omitted, what)
		}
	}
	omit(asksHowMany().MatchString(strings.Join(asked, " ")) && lacks("count sum total") && !showsAnAmount(last),
		"how many, and nothing is counted")
	omit(words.HasAny(asked, "average") && lacks("avg average mean") && !strings.Contains(sql, "/"),
		"for an average, and none is taken")
	omit(words.HasAny(asked, "highest lowest largest smallest fewest oldest youngest newest") &&
		lacks("order limit max min highest lowest") ||
		words.HasAny(asked, "latest earliest recent") && words.HasAny(asked, "most latest earliest") && !readsATime(query),
		"for the first in some order, and the query does not find that")
	omit(denies().MatchString(strings.Join(asked, " ")) && !negation().MatchString(sql),
		"to leave something out, and nothing is")
	omit(asksForSeries().MatchString(strings.Join(asked, " ")) && !lacks("sum count") && lacks("group avg"),
		"for a figure for each period, and there is only one")
	omit(len(query.Tables()) == 0 && describe.Touches(query.Catalog, question), "about the data, and no table is read")
	if value := missingValue(query, question); value != "" {
		omitted = append(omitted, "about "+value+", which is not in the query")
	}
	if column := missingColumn(query, asked); column != "" {
		omitted = append(omitted, "about "+column+", which is not in the query")
	}
	return append(omitted, departures(query, strings.Join(asked, " "))...)
}

// showsAnAmount reports whether a SELECT may have a count that is stored, as for "how many people live there".
func showsAnAmount(s *read.Select) bool {
	const mostColumns = 3
	return len(s.Columns) <= mostColumns && slices.ContainsFunc(s.Columns, func(entry *ast.ResultColumn) bool {
		column, isColumn := s.Column(entry.Expr)
		return !isColumn || !IsUnique(column) && ReferredTable(column) == "" && !IsName(column)
	})
}

func readsATime(query *read.Query) bool {
	isTime := func(word string) bool {
		return strings.Contains(word, "date") || strings.Contains(word, "time") ||
			words.Among(word, "year at on id ts")
	}
	return slices.ContainsFunc(words.Split(query.Rewritten()), isTime)
}

// missingValue returns a name or year of the question that the query lacks. A text that the question lacks may be how
// the data spells that name, as 'FR' is for France.
func missingValue(query *read.Query, question string) string {
	sql := strings.ToLower(query.Rewritten())
	spellsOtherwise := slices.ContainsFunc(textValue().FindAllString(sql, -1), func(text string) bool {
		return len(text) <= len("'USA'") || !words.HasAny(words.Split(question), words.Spaced(text))
	})
	for _, match := range namedValue().FindAllStringSubmatch(question, -1) {
		value := strings.ToLower(match[1])
		_, isYear := words.Number(value)
		_, notMonth := time.Parse("Jan", value[:min(len(value), 3)])
		isWritten := strings.Contains(sql, value[:len(value)-1]) || describe.Touches(query.Catalog, value)
		if notMonth != nil && !isWritten && (isYear || !spellsOtherwise && !holdsADay().MatchString(sql)) {
			return match[1]
		}
	}
	return ""
}

// missingColumn returns the column of "which rating" or "each country", where the query has nothing of that name.
func missingColumn(query *read.Query, asked []string) string {
	sql := strings.ReplaceAll(strings.ToLower(query.Rewritten()), "(*)", "")
	for i := 1; i < len(asked) && !strings.Contains(sql, "*"); i++ {
		stems := words.Stems(asked[i])
		if !words.HasAny(asked[i-1:i], "which each") || len(stems) == 0 || strings.Contains(sql, stems[0]) ||
			words.HasAny(asked[i:i+1], "name type year month day") {
			continue
		}
		for _, table := range query.Catalog.Tables {
			for _, name := range table.ColumnNames() {
				if !table.View && slices.Equal(words.Stems(name), stems) {
					return table.Name + "." + name
				}
			}
		}
	}
	return ""
}

// Omitted is Omissions as advice.
func Omitted(catalog *schema.Catalog, sql, question string) dataless.Advice {
	query, err := read.Parse(catalog, sql)
	if err != nil {
		return dataless.Advice{}
	}
	var sentences []string
	for _, what := range Omissions(query, question) {
		sentences = append(sentences, "The question asks "+what+".")
	}
	return dataless.Advise(sentences...)
}
