package vet

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/chart"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

// Outline returns what a query and its question say about the result, for its chart and its sentence.
func Outline(subject Subject, result *table.Result) (outline chart.Outline) {
	asked := words.Stems(subject.Question)
	for i, column := range result.Columns {
		if slices.ContainsFunc(words.Stems(column.Name),
			func(stem string) bool { return slices.Contains(asked, stem) }) {
			outline.Asked = append(outline.Asked, i)
		}
	}
	query, err := read.Parse(subject.Catalog, subject.SQL)
	if err != nil {
		return outline
	}
	s := query.Last()
	outline.Known, outline.Subtotals, outline.Limited = true, review.HasSubtotals(s), s.Limit != nil || s.Having != nil
	if len(s.OrderBy) > 0 && s.Position(s.OrderBy[0].Expr) >= 0 {
		outline.Ranked = []int{s.Position(s.OrderBy[0].Expr)}
		outline.Ascending = s.OrderBy[0].Order != ast.SortDesc && s.Limit != nil
	}
	if len(query.Arms) > 1 || len(s.Columns) != len(result.Columns) {
		return outline
	}
	for _, term := range review.Groups(s) {
		if position := s.Position(term); position >= 0 && len(s.Aggregates()) > 0 {
			outline.Groups = append(outline.Groups, position)
		}
	}
	for i, entry := range s.Columns {
		call := summed(entry.Expr)
		// A row that is in several groups, as an account is under each of its tags, would be added once for each.
		if call == nil || slices.ContainsFunc(s.Sources, (*read.Source).IsFunction) || !inOneGroup(s, call) {
			continue
		}
		outline.Sums = append(outline.Sums, i)
		if call.Filter != nil || read.Has(call, func(*ast.CaseExpr) bool { return true }) {
			outline.Pivots = append(outline.Pivots, i)
		}
	}
	return outline
}

// summed returns the sum or count that an expression is, but for rounding and a constant divisor.
func summed(expr ast.Expr) *ast.FuncCall {
	switch e := read.Uncast(expr).(type) {
	case *ast.FuncCall:
		if read.IsAggregate(e) && !e.Distinct && words.Among(read.Function(e), "sum total count") {
			return e
		}
	case *ast.BinaryExpr:
		if _, isConstant := e.Y.(*ast.Literal); isConstant && (e.Op == ast.OpDiv || e.Op == ast.OpMul) {
			return summed(e.X)
		}
	}
	return nil
}

// inOneGroup reports whether the keys prove that each row behind an aggregate is in the result once.
func inOneGroup(s *read.Select, call *ast.FuncCall) bool {
	if values := review.ValuesOf(s, call); len(values) > 0 {
		return review.CannotRepeat(s, values, nil)
	}
	return slices.ContainsFunc(s.Sources,
		func(source *read.Source) bool { return review.CannotRepeat(s, []thing{{Source: source}}, nil) })
}
