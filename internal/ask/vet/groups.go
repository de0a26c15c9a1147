package vet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

// checkGroups compares the groups of the outermost SELECT with the labels that the person sees.
func (c *checker) checkGroups() {
	s := c.query.Last()
	groups := review.Groups(s)
	if len(c.query.Arms) > 1 || !s.Summarises() || review.HasSubtotals(s) || len(s.Sources) == 0 {
		return
	}
	var labels, shown, hidden []ast.Expr
	for _, entry := range s.Columns {
		if _, isStar := entry.Expr.(*ast.Star); isStar {
			return
		}
		if !read.Has(entry.Expr, read.IsAggregate) && !read.HasWindow(entry.Expr) && len(s.Reads(entry.Expr)) > 0 {
			labels = append(labels, entry.Expr)
		}
	}
	for _, term := range groups {
		if s.Position(term) < 0 {
			hidden = append(hidden, term)
		} else {
			shown = append(shown, term)
		}
	}
	c.checkUngrouped(s, groups, labels)
	if len(s.Aggregates()) == 0 {
		return
	}
	c.checkSharedNames(s, groups)
	if len(hidden) > 0 && len(labels) > 0 {
		c.checkHiddenGroups(s, labels, shown, hidden)
	} else if len(shown) > 1 {
		c.checkUnaskedGroups(s, shown)
	}
}

// countGroups returns how many groups the terms make of a SELECT's rows.
func (c *checker) countGroups(s *read.Select, terms []ast.Expr) (groups int) {
	c.count(s.With()+"SELECT count(*) FROM (SELECT 1 AS one"+fromWhere(s)+groupBy(s, terms)+") AS each_group", &groups)
	return groups
}

func groupBy(s *read.Select, terms []ast.Expr) string {
	return " GROUP BY " + strings.Join(spellAll(s, terms...), ", ")
}

func readsAny(s *read.Select, exprs []ast.Expr, test func(read.Column) bool) bool {
	return slices.ContainsFunc(exprs, func(expr ast.Expr) bool { return slices.ContainsFunc(s.Reads(expr), test) })
}

func sayAll(s *read.Select, exprs []ast.Expr) string {
	var said []string
	for _, expr := range exprs {
		said = append(said, strings.TrimPrefix(inWords(s, expr), "the "))
	}
	return words.List(said)
}

// checkUngrouped finds a column that is neither grouped by nor totalled, which some engines take from any one row.
// Beside min or max, SQLite takes it from the row that has that.
func (c *checker) checkUngrouped(s *read.Select, groups, labels []ast.Expr) {
	if slices.ContainsFunc(s.Aggregates(),
		func(call *ast.FuncCall) bool { return words.Among(read.Function(call), "min max") }) {
		return
	}
	loose := slices.DeleteFunc(slices.Clone(labels), func(label ast.Expr) bool {
		return !slices.ContainsFunc(s.Reads(label), func(column read.Column) bool {
			return !readsAny(s, groups, func(grouped read.Column) bool { return grouped == column }) &&
				!review.Determines(s, groups, column.Source)
		})
	})
	if len(loose) == 0 {
		return
	}
	rows := 1
	if len(groups) > 0 {
		rows = c.countGroups(s, groups)
	}
	if rows > 0 && c.countGroups(s, slices.Concat(groups, loose)) > rows {
		message := "This is probably wrong: the " + sayAll(s, loose) +
			" shown is that of just one of several rows that were put together."
		advice := strings.Join(spellAll(s, loose...), ", ") + " must be in GROUP BY, or inside an aggregate."
		c.say(table.Wrong, ArbitraryRow, message, advice)
	}
}

const splitTooFar = "The figures are probably too low: each %s is split by %s, and a row has only one part."

// checkHiddenGroups finds a label that stands on several rows, split by something that is not shown. An id that tells
// apart two things of one name is right to.
func (c *checker) checkHiddenGroups(s *read.Select, labels, shown, hidden []ast.Expr) {
	byID := readsAny(s, hidden, identifies)
	namesThings := readsAny(s, labels,
		func(column read.Column) bool { return review.IsName(column) || identifies(column) })
	if byID && namesThings && !readsAny(s, hidden, func(id read.Column) bool { return !belongsTo(s, id, labels) }) {
		return
	}
	all, different := c.countGroups(s, slices.Concat(labels, hidden)), c.countGroups(s, labels)
	if different == 0 || all == different || byID && all < 2*different {
		return
	}
	what, by := sayAll(s, labels), sayAll(s, hidden)
	advice := fmt.Sprintf("GROUP BY %s splits each %s into several rows. Group only by what is selected.",
		strings.Join(spellAll(s, hidden...), ", "), what)
	// "The plan of the account with the most invoices" is rightly grouped by account.
	isAsked := readsAny(s, hidden, func(column read.Column) bool {
		isTotalled := slices.ContainsFunc(s.Aggregates(), func(call *ast.FuncCall) bool {
			return read.Function(call) != "count" && using(s, column)(call)
		})
		return c.question.names(column) && !isTotalled ||
			identifies(column) && c.question.mentions(column.Source, nil) && !belongsTo(s, column, labels)
	})
	edits := []read.Edit{
		{Node: s.GroupBy[0], Through: s.GroupBy[len(s.GroupBy)-1], Text: strings.Join(spellAll(s, labels...), ", ")},
	}
	switch {
	case isAsked || len(shown) == 0 && byID:
		message := fmt.Sprintf("Each row is for one %s, which is not shown, so a %s can have several rows.", by, what)
		c.say(table.Note, SplitGroups, message, advice)
	case (len(shown) == len(labels) || len(shown) == 0) && c.changes(edits...):
		c.mend(SplitGroups, "Each "+what+" was split by "+by, "its parts are now put together", advice, edits...)
	default:
		c.say(table.Wrong, SplitGroups, fmt.Sprintf(splitTooFar, what, by), advice)
	}
}

// belongsTo reports whether an id is of a source that the labels come from, or is joined to a column of one.
func belongsTo(s *read.Select, id read.Column, labels []ast.Expr) bool {
	return readsAny(s, labels, func(label read.Column) bool {
		return label.Source == id.Source || slices.ContainsFunc(s.Links, func(link read.Link) bool {
			return link.Left == id && link.Right.Source == label.Source ||
				link.Right == id && link.Left.Source == label.Source
		})
	})
}

var splitWord = words.Pattern(` (by|per|each)\b`)

// checkUnaskedGroups finds a ranking or a split of what the question names that is split by something else, as
// when the top country is sought among pairs of country and customer.
func (c *checker) checkUnaskedGroups(s *read.Select, shown []ast.Expr) {
	splits := len(splitWord().FindAllString(c.question.text, -1))
	if c.question.has("who whose whom their its with and daily weekly monthly quarterly yearly annual trend time") ||
		splits > 1 || (splits == 1) == (s.Limit != nil) {
		return // it may well ask for more than one thing
	}
	var asked, others []ast.Expr
	for _, term := range shown {
		column, isColumn := s.Column(term)
		switch {
		case !isColumn:
			return
		case c.question.names(column) || c.question.mentions(column.Source, nil):
			asked = append(asked, term)
		default:
			others = append(others, term)
		}
	}
	if len(asked) == 0 || len(others) == 0 {
		return
	}
	if different := c.countGroups(s, asked); different > 0 && c.countGroups(s, shown) >= 2*different {
		c.fault(table.Wrong, SplitGroups, "", fmt.Sprintf(splitTooFar, sayAll(s, asked), sayAll(s, others)))
	}
}

// checkSharedNames finds a row of the result that adds up several things because they have one name.
func (c *checker) checkSharedNames(s *read.Select, groups []ast.Expr) {
	for _, term := range groups {
		name, ok := s.Column(term)
		position := s.Position(term)
		if !ok || position < 0 || position >= len(c.result.Columns) || !review.IsName(name) || len(s.Sources) == 1 ||
			name.Source.Table == nil || len(name.Source.Table.PrimaryKey) != 1 ||
			review.Determines(s, groups, name.Source) {
			continue
		}
		key := read.Column{Source: name.Source, Name: name.Source.Table.PrimaryKey[0]}
		sql := s.With() + "SELECT " + name.Text() + fromWhere(s) + groupBy(s, groups) +
			" HAVING count(DISTINCT " + key.Text() + ") > 1"
		shared := c.ask(sql, mostValues)
		if shared == nil {
			return
		}
		for _, value := range shared.Values(0) {
			if text, ok := value.(string); ok &&
				slices.ContainsFunc(c.result.Rows, func(row []any) bool { return row[position] == text }) {
				message := fmt.Sprintf("The figure for %s is probably too high: "+
					"more than one %s has that name, and they are put together.",
					quoteValue(table.Fit(text, longestValue)), nounOf(name.Source))
				c.fault(table.Wrong, MergedGroups, "", message)
				return
			}
		}
	}
}
