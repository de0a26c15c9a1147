package rewrite

import (
	"cmp"
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	"github.com/pingcap/tidb/pkg/parser/opcode"
)

// classBeside returns the class of what an attribute is compared with, or anyClass if that is not known.
func (p *printer) classBeside(name *ast.ColumnName) class {
	if p.besides == nil {
		p.besides, p.handedOn = map[*ast.ColumnName]class{}, map[*ast.ColumnName]bool{}
		for _, operands := range p.comparisons {
			byPlace := map[int][]ast.ExprNode{}
			for _, operand := range operands {
				for place, part := range partsOf(operand) {
					byPlace[place] = append(byPlace[place], part)
				}
			}
			for _, parts := range byPlace {
				p.noteBesides(parts)
				p.noteHandedOn(parts)
			}
		}
	}
	return cmp.Or(p.besides[name], anyClass)
}

// partsOf returns the values of a row or of a subquery's rows, or else the expression itself.
func partsOf(node ast.ExprNode) (parts []ast.ExprNode) {
	switch n := unwrap(node).(type) {
	case *ast.RowExpr:
		return n.Values
	case *ast.SubqueryExpr:
		query, ok := n.Query.(*ast.SelectStmt)
		if ok && query.Fields != nil && query.Fields.Fields[0].Expr != nil {
			for _, field := range query.Fields.Fields {
				parts = append(parts, field.Expr)
			}
			return parts
		}
	}
	return []ast.ExprNode{node}
}

func (p *printer) noteBesides(operands []ast.ExprNode) {
	for _, kind := range []class{textual, binary, temporal, numeric} {
		isOfKind := func(operand ast.ExprNode) bool {
			return p.class(operand)&anyClass == kind || kind == numeric && p.givesNumber(operand)
		}
		if !slices.ContainsFunc(operands, isOfKind) {
			continue
		}
		for _, operand := range operands {
			if column, ok := unwrap(operand).(*ast.ColumnNameExpr); ok {
				p.besides[column.Name] = kind
			}
		}
	}
}

// givesNumber also knows expressions that may fail, and so have no class.
func (p *printer) givesNumber(node ast.ExprNode) bool {
	if choices := choicesOf(node); choices != nil {
		return !slices.ContainsFunc(choices, func(choice ast.ExprNode) bool { return !p.givesNumber(choice) })
	}
	switch n := unwrap(node).(type) {
	case *ast.BinaryOperationExpr:
		return slices.Contains(arithmetic, n.Op)
	case *ast.FuncCastExpr:
		return slices.Contains([]byte{mysql.TypeLonglong, mysql.TypeNewDecimal, mysql.TypeDouble}, n.Tp.GetType())
	case *ast.FuncCallExpr:
		if slices.Contains([]string{"abs", "ceil", "ceiling", "floor", "mod", "round", "sign", "truncate"}, n.FnName.L) {
			return true
		}
	}
	return p.class(node)&anyClass == numeric
}

// choicesOf returns the expressions of which a CASE, a UNION or a call such as COALESCE gives one, or else nil.
func choicesOf(node ast.ExprNode) (choices []ast.ExprNode) {
	switch n := unwrap(node).(type) {
	case *ast.CaseExpr:
		for _, when := range n.WhenClauses {
			choices = append(choices, when.Result)
		}
		if n.ElseClause != nil {
			choices = append(choices, n.ElseClause)
		}
	case *ast.SubqueryExpr:
		if union, ok := n.Query.(*ast.SetOprStmt); ok {
			for _, part := range union.SelectList.Selects {
				query, ok := part.(*ast.SelectStmt)
				if !ok || query.Fields == nil || len(query.Fields.Fields) != 1 || query.Fields.Fields[0].Expr == nil {
					return nil
				}
				choices = append(choices, query.Fields.Fields[0].Expr)
			}
		}
	case *ast.FuncCallExpr:
		switch n.FnName.L {
		case "coalesce", "ifnull", "greatest", "least":
			return n.Args
		case "nullif":
			return n.Args[:min(1, len(n.Args))]
		case "if":
			return n.Args[min(1, len(n.Args)):]
		}
	}
	return choices
}

// noteHandedOn finds the attributes that meet only numbers, by way of a CASE or the like. As text they would make the
// comparison one of doubles, which confuses large keys.
func (p *printer) noteHandedOn(operands []ast.ExprNode) {
	var attributes []*ast.ColumnName
	numbers := 0
	for pending := slices.Clone(operands); len(pending) > 0; pending = pending[1:] {
		switch choices := choicesOf(pending[0]); {
		case len(choices) > 0:
			pending = append(pending, choices...)
		case attributeIn(pending[0]) != nil:
			attributes = append(attributes, attributeIn(pending[0]))
		case p.givesNumber(pending[0]):
			numbers++
		case p.class(pending[0])&anyClass != anyClass: // which NULL has
			return
		}
	}
	for _, name := range attributes {
		if numbers > 0 && p.besides[name] == 0 {
			p.besides[name], p.handedOn[name] = numeric, true
		}
	}
}

// attributeIn returns the attribute that an expression is, or nil.
func attributeIn(node ast.ExprNode) *ast.ColumnName {
	if column, ok := unwrap(node).(*ast.ColumnNameExpr); ok && column.Name.Table.O == attributeMarker {
		return column.Name
	}
	return nil
}

var arithmetic = []opcode.Op{opcode.Plus, opcode.Minus, opcode.Mul, opcode.Div, opcode.IntDiv}

// cutsAttribute reports whether a call makes other text of an attribute's, as in SUBSTRING_INDEX(:subject, '|', -1).
func cutsAttribute(node ast.ExprNode) bool {
	call, ok := unwrap(node).(*ast.FuncCallExpr)
	cuts := []string{"trim", "ltrim", "rtrim", "lower", "upper", "left", "right", "mid", "substr", "substring", "substring_index",
		"replace", "regexp_replace", "regexp_substr", "concat"}
	return ok && slices.Contains(cuts, call.FnName.L) &&
		slices.ContainsFunc(call.Args, func(argument ast.ExprNode) bool { return attributeIn(argument) != nil || cutsAttribute(argument) })
}

// meetsNumber reports whether an expression is compared with a number.
func (p *printer) meetsNumber(node ast.ExprNode) bool {
	return slices.ContainsFunc(p.comparisons, func(operands []ast.ExprNode) bool {
		return slices.ContainsFunc(operands, func(operand ast.ExprNode) bool { return unwrap(operand) == node }) &&
			slices.ContainsFunc(operands, p.givesNumber)
	})
}
