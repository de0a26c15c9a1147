package read

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
)

// Bare returns an expression without the brackets around it.
func Bare(expr ast.Expr) ast.Expr {
	for {
		bracketed, ok := expr.(*ast.ParenExpr)
		if !ok {
			return expr
		}
		expr = bracketed.X
	}
}

// Uncast returns an expression without the brackets, casts and rounding around it.
func Uncast(expr ast.Expr) ast.Expr {
	switch e := Bare(expr).(type) {
	case *ast.CastExpr:
		return Uncast(e.X)
	case *ast.CollateExpr:
		return Uncast(e.X)
	case *ast.FuncCall:
		if words.Among(Function(e), "round coalesce ifnull") && len(e.Args) > 0 {
			return Uncast(e.Args[0])
		}
	}
	return Bare(expr)
}

// Conjuncts returns the terms that AND joins.
func Conjuncts(condition ast.Expr) []ast.Expr {
	if condition == nil {
		return nil
	}
	if both, ok := Bare(condition).(*ast.BinaryExpr); ok && both.Op == ast.OpAnd {
		return append(Conjuncts(both.X), Conjuncts(both.Y)...)
	}
	return []ast.Expr{Bare(condition)}
}

// Unaliased returns what an alias of the select list stands for, and any other expression as it is.
func (s *Select) Unaliased(expr ast.Expr) ast.Expr {
	if aliased := s.Query.aliases[Bare(expr)]; aliased != nil {
		return Bare(aliased)
	}
	return Bare(expr)
}

// Term is Unaliased for a term of GROUP BY or ORDER BY, which may also be a position in the select list.
func (s *Select) Term(expr ast.Expr) ast.Expr {
	if position, ok := Integer(expr); ok && 1 <= position && position <= len(s.Columns) {
		return Bare(s.Columns[position-1].Expr)
	}
	return s.Unaliased(expr)
}

// Integer returns the value of a whole number that is written out.
func Integer(expr ast.Expr) (int, bool) {
	literal, ok := expr.(*ast.Literal)
	if !ok || literal.Kind != ast.LitInteger {
		return 0, false
	}
	number, err := strconv.Atoi(literal.Value)
	return number, err == nil
}

// Column returns the column that an expression is, if it is just a column of one of this SELECT's sources.
func (s *Select) Column(expr ast.Expr) (Column, bool) {
	column, found := s.Query.columns[s.Unaliased(expr)]
	return column, found && column.Source.owner == s
}

// Reads returns the columns of this SELECT's sources that an expression uses, also from within subqueries.
func (s *Select) Reads(expr ast.Node) []Column {
	var columns []Column
	ast.Walk(expr, func(node ast.Node) bool {
		if column, found := s.Query.columns[node]; found && column.Source.owner == s && !slices.Contains(columns, column) {
			columns = append(columns, column)
		} else if aliased := s.Query.aliases[node]; aliased != nil {
			columns = append(columns, s.Reads(aliased)...)
		}
		return true
	})
	return columns
}

// SourcesOf returns the sources that an expression reads.
func (s *Select) SourcesOf(expr ast.Node) []*Source {
	columns := s.Reads(expr)
	return slices.DeleteFunc(slices.Clone(s.Sources), func(source *Source) bool {
		return !slices.ContainsFunc(columns, func(column Column) bool { return column.Source == source })
	})
}

// Function returns the name of the function that is called, in lower case.
func Function(call *ast.FuncCall) string { return strings.ToLower(call.Name.Name) }

// IsAggregate reports whether a call folds the rows of a group into one value.
func IsAggregate(call *ast.FuncCall) bool {
	name := Function(call)
	const aggregates = "count sum total avg median mode group_concat string_agg " +
		"array_agg json_agg jsonb_agg json_arrayagg json_group_array bool_and bool_or every " +
		"stddev stddev_samp stddev_pop variance var_samp var_pop corr percentile_cont percentile_disc"
	return call.Over == nil && (words.Among(name, "min max") && len(call.Args) == 1 || words.Among(name, aggregates))
}

// Aggregates returns the aggregate calls of the select list, HAVING and ORDER BY.
func (s *Select) Aggregates() []*ast.FuncCall {
	var calls []*ast.FuncCall
	for _, expr := range s.Outputs() {
		Each(expr, func(call *ast.FuncCall) {
			if IsAggregate(call) {
				calls = append(calls, call)
			}
		})
	}
	return calls
}

// Summarises reports whether the SELECT returns groups, rather than rows of its sources.
func (s *Select) Summarises() bool { return len(s.GroupBy) > 0 || len(s.Aggregates()) > 0 }

// Position returns the index in the select list of a term of ORDER BY, or -1.
func (s *Select) Position(term ast.Expr) int {
	term = s.Term(term)
	column, isColumn := s.Column(term)
	for i, entry := range s.Columns {
		if _, isStar := entry.Expr.(*ast.Star); isStar {
			break
		}
		other, ok := s.Column(entry.Expr)
		isSameColumn := ok && isColumn && other == column
		if isSameColumn || strings.EqualFold(s.Query.Text(Bare(entry.Expr)), s.Query.Text(term)) {
			return i
		}
	}
	return -1
}

// Last returns the outermost SELECT that holds the query's ORDER BY and LIMIT.
func (q *Query) Last() *Select { return q.Arms[len(q.Arms)-1] }

// Tables returns the names of the tables and views that the query reads, sorted.
func (q *Query) Tables() []string {
	var names []string
	for _, s := range q.Selects {
		for _, source := range s.Sources {
			if source.Table != nil {
				names = append(names, source.Table.ID())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
