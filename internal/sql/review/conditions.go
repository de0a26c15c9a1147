package review

import (
	"fmt"
	"slices"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/schema"
)

// falseConditions finds x = NULL, a part of a date as text that is compared with a number, and a date that is
// compared with a year.
func falseConditions(s *read.Select) (rivals []Rival) {
	q := s.Query
	note := func(node ast.Expr, text, fault, repair string) {
		rivals = append(rivals, Rival{
			Kind: FalseCondition, Certain: true, Edits: []read.Edit{{Node: node, Text: text}},
			Advice: q.Text(node) + " does not compare as it seems to. Write " + text + ".",
			Fault:  fault, Repair: repair,
		})
	}
	for _, expr := range slices.Concat(s.Filters, s.Outputs()) {
		read.Each(expr, func(e *ast.BinaryExpr) {
			call, isCall := e.X.(*ast.FuncCall)
			column, isColumn := s.Column(e.X)
			number, isNumber := read.Integer(e.Y)
			isDate := isColumn && schema.IsTimeType(column.Type())
			switch {
			case IsNull(e.Y) && (e.Op == ast.OpEq || e.Op == ast.OpNe):
				test := map[ast.Operator]string{ast.OpEq: " IS NULL", ast.OpNe: " IS NOT NULL"}[e.Op]
				note(e, q.Text(e.X)+test, "The test for a missing value could never be met", "it is now made properly")
			case isNumber && isCall && calls(call, "strftime") && isComparison(e):
				cast := "CAST(" + q.Text(e.X) + " AS INTEGER)"
				note(e.X, cast, "Part of a date was compared as text", "it is now a number")
			case isNumber && isDate && e.Op == ast.OpEq && 1900 < number && number < 2200:
				year := fmt.Sprintf("(%s >= '%d-01-01' AND %[1]s < '%[3]d-01-01')", q.Text(e.X), number, number+1)
				note(e, year, "A date was compared with a year", "the query now takes in the whole year")
			}
		})
	}
	return rivals
}

// contradictions finds x = 'a' AND x = 'b', which is meant as either of them, or as one row of each.
func contradictions(s *read.Select) []Rival {
	first := map[read.Column]*ast.BinaryExpr{}
	for _, filter := range s.Filters {
		equal, ok := filter.(*ast.BinaryExpr)
		if !ok || equal.Op != ast.OpEq {
			continue
		}
		column, isColumn := s.Column(equal.X)
		if _, isLiteral := equal.Y.(*ast.Literal); !isColumn || !isLiteral {
			continue
		}
		if earlier := first[column]; earlier != nil {
			either := "(" + s.Query.Text(earlier) + " OR " + s.Query.Text(equal) + ")"
			return []Rival{{
				Kind: FalseCondition, Edits: []read.Edit{{Node: earlier, Text: either}, {Node: equal, Text: either}},
				Advice: "No row has both values of " + column.Text() +
					". Use IN for either, or INTERSECT for a row of each.",
				Fault: "This probably misses rows: it asks for one row to have two values of " +
					words.Spaced(column.Name),
			}}
		}
		first[column] = equal
	}
	return nil
}

// lastDays finds a date that is compared with times of day, and so stands for only its first instant.
func lastDays(s *read.Select) (rivals []Rival) {
	q := s.Query
	note := func(condition, subject, bound ast.Expr, from string) {
		column, isColumn := s.Column(subject)
		literal, day := DayIn(bound)
		if !isColumn || literal == nil || column.Type() == "date" && !q.Catalog.Dialect.LooseTypes {
			return
		}
		// "Up to the first of a month" may well mean the month before.
		if _, isEqual := condition.(*ast.BinaryExpr); day.Day() == 1 && (!isEqual || from == "") {
			return
		}
		next := q.Edited(bound, read.Edit{Node: literal, Text: day.AddDate(0, 0, 1).Format("'2006-01-02'")})
		text := q.Text(subject) + " < " + next
		if from != "" {
			text = "(" + q.Text(subject) + " >= " + from + " AND " + text + ")"
		}
		rivals = append(rivals, Rival{
			Kind: PeriodBounds, Certain: true, Edits: []read.Edit{{Node: condition, Text: text}},
			Advice: q.Text(condition) + " leaves out any time after midnight on that day. Write " + text + ".",
			Fault:  "The query left out " + day.Format("2 Jan 2006") + " after midnight",
			Repair: "it now takes in the whole day",
		})
	}
	for _, expr := range slices.Concat(s.Filters, s.Outputs()) {
		read.Each(expr, func(e *ast.BetweenExpr) {
			if !e.Not {
				note(e, e.X, e.Hi, q.Text(e.Lo))
			}
		})
		read.Each(expr, func(e *ast.BinaryExpr) {
			switch e.Op {
			case ast.OpLe:
				note(e, e.X, e.Y, "")
			case ast.OpEq:
				note(e, e.X, e.Y, q.Text(e.Y))
			}
		})
	}
	return rivals
}

// DayIn returns the text of a date that is written out, as in '2026-01-31' or DATE '2026-01-31', or nil.
func DayIn(expr ast.Expr) (*ast.Literal, time.Time) {
	switch e := read.Bare(expr).(type) {
	case *ast.UnaryExpr:
		return DayIn(e.X)
	case *ast.CollateExpr:
		return DayIn(e.X)
	case *ast.CastExpr:
		return DayIn(e.X)
	case *ast.Literal:
		if day, err := time.Parse(time.DateOnly, e.Value); err == nil {
			return e, day
		}
	}
	return nil, time.Time{}
}

// looseOrs finds a AND x = 1 OR x = 2, and its mirror image, where a holds for only one of the alternatives.
func looseOrs(s *read.Select) []Rival {
	either, ok := s.Where.(*ast.BinaryExpr)
	if !ok || either.Op != ast.OpOr {
		return nil
	}
	for _, sides := range [][2]ast.Expr{{either.X, either.Y}, {either.Y, either.X}} {
		both, ok := sides[0].(*ast.BinaryExpr)
		if !ok || both.Op != ast.OpAnd || len(read.Conjuncts(sides[1])) > 1 {
			continue
		}
		terms := read.Conjuncts(both)
		twin := terms[len(terms)-1]
		if both == either.Y {
			twin = terms[0]
		}
		if !slices.Equal(s.Reads(twin), s.Reads(sides[1])) {
			continue
		}
		q := s.Query
		text := q.Edited(both, read.Edit{Node: twin, Text: "(" + q.Text(twin) + " OR " + q.Text(sides[1]) + ")"})
		return []Rival{{
			Kind: LooseOr, Edits: []read.Edit{{Node: either, Text: text}},
			Advice: "AND binds before OR, so the other conditions do not apply to " + q.Text(sides[1]) +
				". If they should: " + text,
			Fault: "This probably takes in too much: of two alternatives, only one has to meet the other conditions",
		}}
	}
	return nil
}
