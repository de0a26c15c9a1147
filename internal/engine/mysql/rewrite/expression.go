package rewrite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"
)

func (p *printer) expressions(list []ast.ExprNode) {
	for i, expression := range list {
		p.writeIf(i > 0, ", ")
		p.expression(expression)
	}
}

// expression keeps the order of operators and the parentheses as they were written, so precedence is the server's own.
func (p *printer) expression(node ast.ExprNode) {
	if !p.descend() {
		return
	}
	defer p.ascend()
	switch n := node.(type) {
	case *driver.ValueExpr:
		p.literal(n)
	case *ast.ColumnNameExpr:
		p.column(n.Name)
	case *ast.PositionExpr:
		p.write(strconv.Itoa(n.N))
	case *ast.ParenthesesExpr:
		p.plainCall("", []ast.ExprNode{n.Expr})
	case *ast.RowExpr:
		p.plainCall("ROW", n.Values)
	case *ast.UnaryOperationExpr:
		p.write(operator(n.Op), " ")
		p.expression(n.V)
	case *ast.BinaryOperationExpr:
		p.binary(n)
	case *ast.CaseExpr:
		p.caseExpression(n)
	case *ast.SetCollationExpr:
		p.expression(n.Expr)
		p.write(" COLLATE ", quote(n.Collate))
	case *ast.SubqueryExpr:
		p.subquery(n.Query, position{})
	case *ast.FuncCallExpr:
		p.call(n)
	case *ast.FuncCastExpr:
		p.cast(n)
	case *ast.AggregateFuncExpr:
		p.aggregate(n)
	case *ast.WindowFuncExpr:
		p.windowCall(n)
	default:
		p.predicate(node)
	}
}

func (p *printer) predicate(node ast.ExprNode) {
	switch n := node.(type) {
	case *ast.IsNullExpr:
		p.nullTested(n.Expr)
		p.is(n.Not, "NULL")
	case *ast.IsTruthExpr:
		p.expression(n.Expr)
		p.is(n.Not, strings.ToUpper(strconv.FormatBool(n.True != 0)))
	case *ast.BetweenExpr:
		p.compare(n.Expr, n.Left, n.Right)
		p.infix(n.Expr, n.Not, " BETWEEN ", n.Left)
		p.write(" AND ")
		p.upperBound(n)
	case *ast.PatternLikeOrIlikeExpr:
		p.like(n)
	case *ast.PatternRegexpExpr:
		p.result.Computes = true
		p.infix(n.Expr, n.Not, " REGEXP ", n.Pattern)
	case *ast.PatternInExpr:
		p.in(n)
	case *ast.CompareSubqueryExpr:
		quantifier := " ANY "
		if n.All {
			quantifier = " ALL "
		}
		p.membership(n, n.L, " "+operator(n.Op)+quantifier, n.R)
	case *ast.ExistsSubqueryExpr:
		p.writeIf(n.Not, "NOT ")
		p.write("EXISTS ")
		p.subqueryTest(n, func() { p.expression(n.Sel) })
	case *ast.MatchAgainst:
		p.search(n)
	default:
		p.refuseExpression(node)
	}
}

func (p *printer) refuseExpression(node ast.ExprNode) {
	switch node.(type) {
	case *ast.VariableExpr:
		p.refuse("variables (@name and @@name) are refused, because they belong to the connection; " +
			"use a literal, WITH or a window function")
	case ast.ParamMarkerExpr:
		p.refuse("the placeholder ? is refused, because nothing is bound to it; write the value itself")
	case *ast.DefaultExpr, *ast.ValuesExpr:
		p.refuse("DEFAULT() and VALUES() are refused, because they serve writes; write the value itself")
	default:
		p.refuse("this kind of expression is refused; write it with ordinary operators and functions")
	}
}

func operator(op opcode.Op) string {
	var text strings.Builder
	op.Format(&text)
	return strings.ToUpper(strings.TrimSpace(text.String()))
}

func (p *printer) binary(n *ast.BinaryOperationExpr) {
	switch n.Op {
	case opcode.Mod:
		// The parser gives MOD(a, b) and a % b the same tree, and only the call keeps its meaning everywhere.
		p.plainCall("MOD", []ast.ExprNode{n.L, n.R})
	case opcode.LogicAnd, opcode.LogicOr:
		for i, term := range chain(n) {
			p.writeIf(i > 0, " "+operator(n.Op)+" ")
			p.expression(term)
		}
	case opcode.NullEQ:
		p.compare(n.L, n.R)
		p.nullTested(n.L)
		p.write(" <=> ")
		p.nullTested(n.R)
	case opcode.EQ:
		p.compare(n.L, n.R)
		p.equality(func() { p.infix(n.L, false, " = ", n.R) }, n.L, n.R)
	default:
		if isComparison(n.Op) {
			p.compare(n.L, n.R)
		} else if p.trusted() && slices.Contains(arithmetic, n.Op) {
			p.compare(n.L, n.R, n) // whose result makes numbers of the attributes
		}
		p.infix(n.L, false, " "+operator(n.Op)+" ", n.R)
	}
}

func (p *printer) compare(operands ...ast.ExprNode) {
	if p.trusted() {
		p.comparisons = append(p.comparisons, operands)
	}
}

func (p *printer) infix(left ast.ExprNode, not bool, keyword string, right ast.ExprNode) {
	p.expression(left)
	p.writeIf(not, " NOT")
	p.write(keyword)
	p.expression(right)
}

func (p *printer) is(not bool, keyword string) {
	p.write(" IS ")
	p.writeIf(not, "NOT ")
	p.write(keyword)
}

func (p *printer) like(n *ast.PatternLikeOrIlikeExpr) {
	if !n.IsLike {
		p.refuse("this server has no ILIKE; write LIKE, which ignores case in most collations")
	}
	p.infix(n.Expr, n.Not, " LIKE ", n.Pattern)
	if n.EscapeExplicit {
		p.write(" ESCAPE ")
		p.literalText(strings.Trim(string([]byte{n.Escape}), "\x00"))
	}
}

func (p *printer) in(n *ast.PatternInExpr) {
	keyword := " IN "
	if n.Not {
		keyword = " NOT IN "
	}
	if n.Sel != nil {
		p.membership(n, n.Expr, keyword, n.Sel)
		return
	}
	operands := append([]ast.ExprNode{n.Expr}, n.List...)
	p.compare(operands...)
	if _, isRow := n.Expr.(*ast.RowExpr); isRow && p.trusted() { // a list of rows would go by the columns' collations alone
		p.writeIf(n.Not, "NOT ")
		p.write("(FALSE")
		for _, row := range n.List {
			p.write(" OR ")
			p.infix(n.Expr, false, " = ", row)
		}
		p.write(")")
		return
	}
	if n.Not {
		operands = nil // the column's own collation would leave out more
	}
	p.equality(func() {
		p.expression(n.Expr)
		p.plainCall(keyword, n.List)
	}, operands...)
}

func (p *printer) membership(test, operand ast.ExprNode, keyword string, subquery ast.ExprNode) {
	p.compare(operand, subquery)
	p.subqueryTest(test, func() {
		p.member(operand, subquery)
		p.write(keyword)
		p.subquery(subquery.(*ast.SubqueryExpr).Query, position{member: true})
	})
}

func (p *printer) subqueryTest(test ast.ExprNode, print func()) {
	p.subqueryTests = append(p.subqueryTests, test)
	before := len(p.subqueryTests)
	print()
	p.testsNest = p.testsNest || len(p.subqueryTests) > before
}

func (p *printer) caseExpression(n *ast.CaseExpr) {
	p.write("CASE ")
	if n.Value != nil {
		p.expression(n.Value)
	}
	for _, when := range n.WhenClauses {
		if n.Value != nil {
			p.compare(n.Value, when.Expr)
		}
		p.write(" WHEN ")
		p.infix(when.Expr, false, " THEN ", when.Result)
	}
	if n.ElseClause != nil {
		p.write(" ELSE ")
		p.expression(n.ElseClause)
	}
	p.write(" END")
}
