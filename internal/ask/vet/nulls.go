package vet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

// test is what a comparison asks of a value.
type test int

const (
	// picks is =, IN or LIKE.
	picks test = iota
	excludes
	bounds
)

// comparison is a condition taken apart. Its subject is nil for any other expression.
type comparison struct {
	test    test
	subject ast.Expr
	against []ast.Expr
	pattern bool
}

func comparisonOf(expr ast.Expr) comparison {
	negatedBy := func(not bool) test {
		if not {
			return excludes
		}
		return picks
	}
	switch e := expr.(type) {
	case *ast.BinaryExpr:
		subject, other := e.X, e.Y
		if _, isLiteral := subject.(*ast.Literal); isLiteral {
			subject, other = other, subject
		}
		switch e.Op {
		case ast.OpEq, ast.OpNe:
			return comparison{test: negatedBy(e.Op == ast.OpNe), subject: subject, against: []ast.Expr{other}}
		case ast.OpLt, ast.OpLe, ast.OpGt, ast.OpGe:
			return comparison{test: bounds, subject: subject, against: []ast.Expr{other}}
		}
	case *ast.InExpr:
		return comparison{test: negatedBy(e.Not), subject: e.X, against: e.List}
	case *ast.LikeExpr:
		return comparison{test: negatedBy(e.Not), subject: e.X, against: []ast.Expr{e.Y}, pattern: true}
	case *ast.BetweenExpr:
		return comparison{test: bounds, subject: e.X, against: []ast.Expr{e.Lo, e.Hi}}
	}
	return comparison{}
}

// testsOf returns, for each column that a condition compares, the most that it asks of it.
func testsOf(s *read.Select, condition ast.Expr, negated bool, into map[read.Column]test) {
	switch e := read.Bare(condition).(type) {
	case *ast.UnaryExpr:
		if e.Op == ast.OpNot {
			testsOf(s, e.X, !negated, into)
		}
	case *ast.BinaryExpr:
		if e.Op == ast.OpAnd || e.Op == ast.OpOr {
			testsOf(s, e.X, negated, into)
			testsOf(s, e.Y, negated, into)
		}
	}
	compared := comparisonOf(read.Bare(condition))
	if compared.subject == nil {
		return
	}
	if negated && compared.test != bounds {
		compared.test = picks + excludes - compared.test
	}
	for _, side := range append(slices.Clone(compared.against), compared.subject) {
		for _, column := range s.Reads(side) {
			into[column] = max(into[column], compared.test)
		}
	}
}

func (c *checker) checkNulls(s *read.Select) {
	tests := map[read.Column]test{}
	for _, filter := range s.Filters {
		testsOf(s, filter, false, tests)
		c.checkNotIn(s, filter)
	}
	for _, filter := range s.Filters {
		for _, column := range s.Reads(filter) {
			switch asked, compared := tests[column]; {
			case asked != excludes && isTime(column), column.Source.Optional && asked != excludes:
				// What has no date has not happened, and what an outer join fills with NULL is no row at all.
			case asked != picks && (review.MayBeNull(column) || column.Source.Optional):
				c.checkComparison(s, column, filter, asked)
			case compared && review.MayBeNull(column):
				c.later = append(c.later, func() { c.checkPick(s, column, filter) })
			}
			delete(tests, column)
		}
	}
	for _, call := range s.Aggregates() {
		if read.Function(call) == "avg" && len(call.Args) == 1 {
			c.checkAverage(s, call)
		}
	}
	for _, link := range s.Links {
		if !link.Outer {
			c.checkJoin(s, link.Left, link.Right)
			c.checkJoin(s, link.Right, link.Left)
		}
	}
}

// rowsBut returns FROM and WHERE with the chosen filters lifted, and those filters as one condition.
func rowsBut(s *read.Select, chosen func(ast.Expr) bool, more ...string) (rows, lifted string) {
	var edits []read.Edit
	var texts []string
	for _, filter := range s.Filters {
		if chosen(filter) {
			edits, texts = append(edits, read.Edit{Node: filter, Text: "1 = 1"}), append(texts, "("+s.Spell(filter)+")")
		}
	}
	kept := slices.DeleteFunc(read.Conjuncts(s.Where), chosen)
	conditions := append(spellAll(s, kept...), more...)
	return " FROM " + s.FromText(edits...) + where(conditions...), "(" + strings.Join(texts, " AND ") + ")"
}

func countWhere(condition string) string { return "count(CASE WHEN " + condition + " THEN 1 END)" }

func using(s *read.Select, column read.Column) func(ast.Expr) bool {
	return func(filter ast.Expr) bool { return slices.Contains(s.Reads(filter), column) }
}

// failingOnNull counts the rows that fail only because the column is NULL. An index can serve this probe, and it is
// usually the only one.
func (c *checker) failingOnNull(s *read.Select, column read.Column) (dropped int) {
	rows, condition := rowsBut(s, using(s, column), column.Text()+" IS NULL")
	c.count(s.With()+"SELECT "+countWhere(condition+" IS NULL")+rows, &dropped)
	return dropped
}

func (c *checker) checkComparison(s *read.Select, column read.Column, filter ast.Expr, asked test) {
	dropped, all := c.failingOnNull(s, column), 0
	if dropped > 0 && asked == bounds {
		rows, _ := rowsBut(s, using(s, column))
		c.count(s.With()+"SELECT count(*)"+rows, &all)
	}
	// Where most rows have no value, as in cancelled_on, NULL means "does not apply", and a range is meant to skip it.
	if dropped > 0 && (asked == excludes || 2*dropped <= all) {
		c.leftOut(column, dropped, "the condition that "+inWords(s, filter))
	}
}

func (c *checker) leftOut(column read.Column, rows int, by string) {
	c.fault(table.Note, NullsDropped, nullSubject(column), rowsLeftOut(column, rows)+" by "+by+".")
}

func nullSubject(column read.Column) string { return column.Source.Title() + "." + column.Name }

func rowsLeftOut(column read.Column, rows int) string {
	return fmt.Sprintf("%s with no %s in %s %s left out", words.Count(rows, "row"), spaced(column.Name),
		cmp.Or(spaced(column.Source.Title()), "a subquery"), wasOrWere(rows))
}

func wasOrWere(count int) string {
	if count == 1 {
		return "was"
	}
	return "were"
}

func (c *checker) checkNotIn(s *read.Select, filter ast.Expr) {
	for _, in := range review.RiskyNotIn(s, filter) {
		if _, isVector := in.X.(*ast.VectorExpr); isVector {
			continue
		}
		rows, condition := rowsBut(s, func(other ast.Expr) bool { return other == filter },
			"("+s.Spell(in.X)+") IS NOT NULL", "("+s.Spell(in)+") IS NULL")
		var dropped int
		c.count(s.With()+"SELECT "+countWhere(condition+" IS NULL")+rows, &dropped)
		if dropped > 0 {
			message := fmt.Sprintf("This probably leaves out too much: the list of values that %s must not be among "+
				"has a missing value (NULL), which lets no row pass, so %s %s left out.",
				inWords(s, in.X), words.Count(dropped, "row"), wasOrWere(dropped))
			c.fault(table.Wrong, NullsDropped, s.Spell(in), message)
		}
	}
}

func (c *checker) checkAverage(s *read.Select, call *ast.FuncCall) {
	chooses := func(inner *ast.FuncCall) bool { return words.Among(read.Function(inner), "nullif if iif") }
	deliberate := read.Has(call.Args[0], chooses) || read.Has(call.Args[0], func(*ast.CaseExpr) bool { return true })
	for _, column := range s.Reads(call.Args[0]) {
		// What an outer join fills with NULL is no row at all.
		if deliberate || !review.MayBeNull(column) || column.Source.Optional {
			continue
		}
		var dropped, all int
		isDropped := column.Text() + " IS NULL AND (" + s.Spell(call.Args[0]) + ") IS NULL"
		from := s.FromText() + where(spellAll(s, s.Where, call.Filter)...)
		c.count(s.With()+"SELECT "+countWhere(isDropped)+", count(*) FROM "+from, &dropped, &all)
		if dropped > 0 {
			c.leftOut(column, dropped,
				fmt.Sprintf("%s, which covers only the other %s", inWords(s, call), number(all-dropped)))
		}
	}
}

func onlyPicks(s *read.Select, filter ast.Expr) bool {
	tests := map[read.Column]test{}
	testsOf(s, filter, false, tests)
	return !slices.ContainsFunc(s.Reads(filter), func(column read.Column) bool { return tests[column] != picks })
}

// checkJoin counts the rows that an inner join drops because near is NULL.
func (c *checker) checkJoin(s *read.Select, near, far read.Column) {
	if !review.MayBeNull(near) || review.IsUnique(near) && !review.IsUnique(far) || near.Source.Optional {
		return
	}
	side := sideOf(s, near.Source, far.Source)
	conditions := []string{near.Text() + " IS NULL"}
	var picked ast.Expr
	for _, filter := range s.Filters {
		if !slices.ContainsFunc(s.SourcesOf(filter),
			func(source *read.Source) bool { return !slices.Contains(side, source) }) {
			conditions = append(conditions, s.Spell(filter))
		} else if onlyPicks(s, filter) {
			picked = filter
		}
	}
	for _, link := range s.Links {
		if slices.Contains(side, link.Left.Source) && slices.Contains(side, link.Right.Source) {
			conditions = append(conditions, link.Left.Text()+" = "+link.Right.Text())
		}
	}
	var sources []string
	for _, source := range side {
		if source.IsFunction() || source.Inner != nil && source.Inner.Dependent {
			return
		}
		sources = append(sources, source.Text())
	}
	count := func() (dropped int) {
		c.count(s.With()+"SELECT count(*) FROM "+strings.Join(sources, ", ")+where(conditions...), &dropped)
		return dropped
	}
	if picked != nil {
		c.later = append(c.later, func() { c.undecided(s, near, picked, count()) })
	} else if dropped := count(); dropped > 0 {
		c.leftOut(near, dropped, "the join to "+cmp.Or(spaced(far.Source.Title()), "a subquery"))
	}
}

// sideOf returns the sources that inner joins tie to near, other than through far.
func sideOf(s *read.Select, near, far *read.Source) []*read.Source {
	side := []*read.Source{near}
	for i := 0; i < len(side); i++ {
		for _, next := range neighbours(s, side[i]) {
			if next != far && !next.Optional && !next.IsFunction() && !slices.Contains(side, next) {
				side = append(side, next)
			}
		}
	}
	return side
}
