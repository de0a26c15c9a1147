package vet

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/result/format"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

const superlatives = "top most best worst highest lowest largest smallest biggest longest shortest latest earliest"

// checkRanking looks at the order of the outermost SELECT, and at what its LIMIT hides.
func (c *checker) checkRanking() {
	s := c.query.Last()
	isCut := s.Limit != nil && (!s.Summarises() || len(s.GroupBy) > 0) && s.Having == nil
	if isCut && len(c.query.Selects) == 1 && len(s.OrderBy) == 0 && c.question.has(superlatives) &&
		c.changes(read.Edit{Node: s.Limit}) {
		c.fault(table.Wrong, ArbitraryRow, "",
			"This is probably wrong: the rows were not ranked, and these just happen to come first.")
	}
	if len(c.query.Arms) > 1 || len(s.OrderBy) == 0 || len(c.result.Rows) == 0 ||
		s.Limit != nil && s.Limit.Offset != nil {
		return
	}
	if s.Limit != nil {
		c.checkNullsFirst(s)
		c.showRank(s)
	}
	c.checkTie(s)
}

// checkNullsFirst finds a ranking that is led by rows with nothing to rank.
func (c *checker) checkNullsFirst(s *read.Select) {
	first := s.OrderBy[0]
	term, position := s.Term(first.Expr), s.Position(first.Expr)
	mayBeNull := readsAny(s, []ast.Expr{term},
		func(column read.Column) bool { return review.MayBeNull(column) || column.Source.Optional })
	if call, ok := term.(*ast.FuncCall); ok && read.Function(call) == "count" || !mayBeNull ||
		first.Nulls != ast.NullsDefault ||
		position >= 0 && (position >= len(c.result.Columns) || c.result.Rows[0][position] != nil) {
		return
	}
	text := "CASE WHEN " + s.Spell(term) + " IS NULL THEN 1 ELSE 0 END, " + c.query.Text(first.Expr)
	if edit := (read.Edit{Node: first.Expr, Text: text}); c.changes(edit) {
		c.mend(NullsFirst, "Rows with no "+strings.TrimPrefix(inWords(s, term), "the ")+" came first",
			"they now come last", "Rows where "+s.Spell(term)+" is NULL are sorted first. Leave them out.", edit)
	}
}

// showRank adds the figure that a ranking goes by, if the query leaves it out.
func (c *checker) showRank(s *read.Select) {
	term := s.Term(s.OrderBy[0].Expr)
	call, ok := term.(*ast.FuncCall)
	isShown := func(entry *ast.ResultColumn) bool { return read.Has(entry.Expr, read.IsAggregate) }
	if !ok || !read.IsAggregate(call) || slices.ContainsFunc(s.Columns, isShown) || s.Distinct == ast.DistinctDistinct {
		return
	}
	name := strings.ReplaceAll(strings.TrimPrefix(inWords(s, term), "the "), " ", "_")
	c.report.Mends = append(c.report.Mends, Mend{
		Fault: "The query left out the figure that it ranks by", Repair: "that is now shown",
		SQL: c.query.Rewritten(s.Appended(s.Spell(term) + " AS " + c.query.Catalog.Dialect.Spell(name))),
	})
}

// checkTie finds out whether the first row shares its rank with the next, and the last with one that LIMIT hides.
func (c *checker) checkTie(s *read.Select) {
	rows := c.result.Rows
	if column, ok := s.Column(s.Term(s.OrderBy[0].Expr)); ok && review.IsUnique(column) {
		return
	}
	width := len(c.result.Columns)
	if len(s.Columns) > width {
		return // the engine has read the query otherwise
	}
	var ranks []int
	var unselected []string
	for i, term := range s.OrderBy {
		column, isColumn := s.Column(s.Term(term.Expr))
		if i > 0 && isColumn && (identifies(column) || column.Declared() != nil && holdsText(column.Declared())) {
			break // a name or an id only makes the order repeatable
		}
		position := s.Position(term.Expr)
		if position < 0 {
			position, unselected = width+len(unselected), append(unselected, s.Spell(s.Term(term.Expr)))
		}
		ranks = append(ranks, position)
	}
	limit := 0
	if s.Limit != nil {
		limit, _ = read.Integer(s.Limit.Count)
	}
	// A list in order of name or date ranks nothing.
	ranksFigure := ranks[0] >= width || c.result.Columns[ranks[0]].Type.IsNumeric()
	hidesNext := limit == len(rows) && (limit == 1 || ranksFigure)
	if hidesNext {
		rows = c.oneMore(s, limit, unselected)
	} else if len(unselected) > 0 || !ranksFigure {
		return
	}
	tied := func(i int) bool {
		if i+1 >= len(rows) {
			return false
		}
		differ := func(column int) bool { return table.String(rows[i][column]) != table.String(rows[i+1][column]) }
		return !slices.ContainsFunc(ranks, differ) &&
			!bytes.Equal(table.AppendRow(nil, rows[i][:width]), table.AppendRow(nil, rows[i+1][:width]))
	}
	c.report.TiedForFirst = tied(0)
	if hidesNext && tied(limit-1) {
		place, at := "the last place", table.Fit(table.OneLine(format.Value("", rows[limit][ranks[0]])), maxQuoted)
		if limit == 1 {
			place = "first place"
		}
		c.note(Tie, "At least one more ties for "+place+", at "+at+", and is not shown.")
	}
}

func (c *checker) oneMore(s *read.Select, limit int, moreColumns []string) [][]any {
	edits := []read.Edit{{Node: s.Limit, Text: "LIMIT " + strconv.Itoa(limit+1)}}
	if len(moreColumns) > 0 {
		edits = append(edits, s.Appended(moreColumns...))
	}
	result := c.ask(s.With()+c.query.Edited(s.SelectQuery, edits...), limit+1)
	if result == nil || len(result.Columns) != len(c.result.Columns)+len(moreColumns) {
		return nil
	}
	return result.Rows
}
