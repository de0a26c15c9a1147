package rewrite

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/format"
)

func (p *printer) plainCall(name string, arguments []ast.ExprNode) {
	p.write(name, "(")
	p.expressions(arguments)
	p.write(")")
}

func (p *printer) call(n *ast.FuncCallExpr) {
	p.result.Computes = true
	if p.trusted() && cutsAttribute(n) { // text and a number compare as doubles, which confuses large keys
		p.later(func() { p.writeIf(p.meetsNumber(n), "CAST(") })
		defer p.later(func() { p.writeIf(p.meetsNumber(n), " AS DECIMAL(65, 20))") })
	}
	if n.FnName.L == "nullif" && len(n.Args) == 2 && attributeIn(n.Args[1]) != nil {
		p.compare(n.Args...)
	}
	if call, arguments, ok := p.respelled(n); ok && call.name == "JSON_VALUE" {
		p.callWithClause(call, arguments)
		return
	}
	if p.zonedCall(n) || n.Schema.O == "" && p.specialCall(n) {
		return
	}
	p.plainCall(p.functionName(n), n.Args)
}

// specialCall prints the built-in functions that have a syntax of their own, and reports whether n was one.
func (p *printer) specialCall(n *ast.FuncCallExpr) bool {
	name, args := n.FnName.L, n.Args
	if len(args) == 0 {
		return false
	}
	last := args[len(args)-1]
	switch {
	case name == ast.DateLiteral || name == ast.TimeLiteral || name == ast.TimestampLiteral:
		value, ok := stringValue(last)
		if ok {
			p.write(map[string]string{ast.DateLiteral: "DATE", ast.TimeLiteral: "TIME", ast.TimestampLiteral: "TIMESTAMP"}[name], " ")
			p.literalText(value)
		}
		return ok
	case name == ast.IsNull && len(args) == 1:
		p.write("ISNULL(")
		p.nullTested(last)
		p.write(")")
	case name == ast.InsertFunc:
		p.plainCall("INSERT", args)
	case name == ast.CharFunc || name == ast.Convert:
		p.callUsing(strings.ToUpper(strings.TrimSuffix(name, "_func")), args[:len(args)-1], last)
	case name == ast.JSONMemberOf && len(args) == 2:
		p.expression(args[0])
		p.plainCall(" MEMBER OF ", args[1:])
	case name == ast.Position && len(args) == 2:
		p.write("POSITION(")
		p.infix(args[0], false, " IN ", last)
		p.write(")")
	case name == ast.Trim && len(args) > 1:
		p.trim(args)
	default:
		return p.callWithKeyword(strings.ToUpper(name), args)
	}
	return true
}

func (p *printer) callUsing(name string, arguments []ast.ExprNode, charset ast.ExprNode) {
	p.write(name, "(")
	p.expressions(arguments)
	if value, ok := stringValue(charset); ok {
		p.write(" USING ", quote(value))
	}
	p.write(")")
}

func (p *printer) trim(args []ast.ExprNode) {
	p.write("TRIM(")
	if direction, ok := args[len(args)-1].(*ast.TrimDirectionExpr); ok {
		p.write(direction.Direction.String(), " ")
	}
	p.infix(args[1], false, " FROM ", args[0])
	p.write(")")
}

// callWithKeyword prints the date functions, which take a unit or a type among their arguments. Only the grammar of
// those functions makes such an argument, so the name is one of theirs.
func (p *printer) callWithKeyword(name string, args []ast.ExprNode) bool {
	if unit, ok := args[len(args)-1].(*ast.TimeUnitExpr); ok && len(args) == 3 {
		p.write(name, "(")
		p.infix(args[0], false, ", INTERVAL ", args[1])
		p.write(" ", unit.Unit.String(), ")")
		return true
	}
	separator := ", "
	if name == "EXTRACT" {
		separator = " FROM "
	}
	switch first := args[0].(type) {
	case *ast.TimeUnitExpr:
		p.write(name, "(", first.Unit.String(), separator)
	case *ast.GetFormatSelectorExpr:
		p.write(name, "(", first.Selector.String(), separator)
	default:
		if name == "WEIGHT_STRING" && len(args) > 1 {
			p.refuse("WEIGHT_STRING(... AS ...) is refused; CAST the argument instead")
		}
		return false
	}
	p.expressions(args[1:])
	p.write(")")
	return true
}

func (p *printer) cast(n *ast.FuncCastExpr) {
	p.result.Computes = true
	if n.FunctionType == ast.CastBinaryOperator {
		p.write("BINARY ")
		p.expression(n.Expr)
		return
	}
	p.write("CAST(")
	p.expression(n.Expr)
	p.write(" AS ")
	// The type is keywords, numbers and one of the parser's fixed few character sets.
	n.Tp.RestoreAsCastType(format.NewRestoreCtx(format.DefaultRestoreFlags, &p.out), n.ExplicitCharSet)
	p.write(")")
	p.writeIf(p.trusted() && castsAttributeToText(n), p.exactCollation())
}

func (p *printer) aggregate(n *ast.AggregateFuncExpr) {
	b := p.scope.block
	b.aggregates = append(b.aggregates, n)
	outer := b.inAggregate
	b.inAggregate = true
	p.aggregateCall(n.F, n.Distinct, n.Args, n.Order)
	b.inAggregate = outer
}

func (p *printer) aggregateCall(name string, distinct bool, args []ast.ExprNode, order *ast.OrderByClause) {
	name = strings.ToLower(name)
	if !aggregateFunctions()[name] {
		p.refuse("this server has no function %s(); for an exact count, write COUNT(DISTINCT ...)", strings.ToUpper(name))
	}
	p.result.Computes = p.result.Computes || name == ast.AggFuncGroupConcat || strings.HasPrefix(name, "json")
	if name != ast.AggFuncGroupConcat {
		p.write(strings.ToUpper(name), "(")
		p.writeIf(distinct, "DISTINCT ")
		p.expressions(args)
		p.write(")")
		return
	}
	call, separator := respelledCall{name: "GROUP_CONCAT"}, args[len(args)-1]
	if respelled, _, _ := p.respelled(args[0]); respelled.name == "GROUP_CONCAT" || respelled.name == "JSON_ARRAYAGG" {
		call, args = respelled, args[1:]
	}
	p.write(call.name, "(")
	p.writeIf(distinct, "DISTINCT ")
	p.expressions(args[:len(args)-1])
	p.orderBy(order)
	if call.name == "GROUP_CONCAT" {
		p.write(" SEPARATOR ")
		p.expression(separator)
	}
	p.clause(call.clause)
	p.write(")")
}

func (p *printer) windowCall(n *ast.WindowFuncExpr) {
	p.scope.block.windowed, p.result.Windowed = true, true
	var call respelledCall
	var arguments []ast.ExprNode
	if len(n.Args) == 1 {
		call, arguments, _ = p.respelled(n.Args[0])
	}
	if call.name == "MEDIAN" || strings.HasPrefix(call.name, "PERCENTILE") {
		p.percentile(call, arguments)
	} else {
		p.aggregateCall(n.Name, n.Distinct, n.Args, nil)
	}
	p.writeIf(n.FromLast, " FROM LAST")
	p.writeIf(n.IgnoreNull, " IGNORE NULLS")
	p.write(" OVER ")
	p.window(&n.Spec)
}

func (p *printer) window(spec *ast.WindowSpec) {
	if spec.OnlyAlias {
		p.name(spec.Name.O)
		return
	}
	p.write("(")
	p.writeIf(spec.Ref.O != "", quote(spec.Ref.O))
	if spec.PartitionBy != nil {
		p.items(" PARTITION BY ", spec.PartitionBy.Items)
	}
	p.orderBy(spec.OrderBy)
	if frame := spec.Frame; frame != nil {
		p.writeIf(frame.Type == ast.Rows, " ROWS")
		p.writeIf(frame.Type == ast.Ranges, " RANGE")
		p.writeIf(frame.Type == ast.Groups, " GROUPS")
		p.write(" BETWEEN ")
		p.frameBound(&frame.Extent.Start)
		p.write(" AND ")
		p.frameBound(&frame.Extent.End)
	}
	p.write(")")
}

func (p *printer) frameBound(bound *ast.FrameBound) {
	switch {
	case bound.Type == ast.CurrentRow:
		p.write("CURRENT ROW")
	case bound.UnBounded:
		p.write("UNBOUNDED")
	case bound.Unit != ast.TimeUnitInvalid:
		p.write("INTERVAL ")
		p.expression(bound.Expr)
		p.write(" ", bound.Unit.String())
	default:
		p.expression(bound.Expr)
	}
	p.writeIf(bound.Type == ast.Preceding, " PRECEDING")
	p.writeIf(bound.Type == ast.Following, " FOLLOWING")
}
