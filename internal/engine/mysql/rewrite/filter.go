package rewrite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
)

// filter is a row filter, printed with every table qualified, so that nothing in a statement can capture its names.
type filter struct {
	sql        string
	parameters []Parameter
	joins      bool
}

// attributeMarker is the qualifier under which a filter's attributes pass through the parser, as if they were columns.
// Each is named by its place among the printer's members.
const attributeMarker = "#attribute"

// member is one value of an attribute, at one place in a filter.
type member struct {
	fence.Use
	index int
}

// Values returns a viewer's values for an attribute.
type Values func(attribute string) []string

// compileFilter prints a row filter for a viewer's lists. It also returns the printer, which knows what it read.
func (r *Rewriter) compileFilter(e *exposure, values Values) (*filter, *printer, error) {
	p := &printer{catalogue: r.catalogue}
	condition := e.Filter.Render(func(use fence.Use) string {
		var names []string
		for i := range values(use.Attribute) {
			names = append(names, " "+quote(attributeMarker)+"."+quote(strconv.Itoa(len(p.members))))
			p.members = append(p.members, member{use, i})
		}
		return cmp.Or(strings.Join(names, ","), "NULL")
	})
	node, text, err := parse(r.server, "SELECT ("+condition+")")
	if err != nil {
		return nil, nil, err
	}
	statement, ok := node.(*ast.SelectStmt)
	if !ok {
		return nil, nil, fault.New(fault.Config, "write one SQL condition")
	}
	p.text = text
	p.enter(statement).clause = inCondition
	p.addSource(&source{table: e.Source, alias: e.Source.Name})
	p.condition(statement.Fields.Fields[0].Expr, nil)
	p.resolve()
	printed, err := p.finish()
	if err != nil {
		return nil, nil, err
	}
	return &filter{sql: printed.SQL, parameters: printed.Parameters, joins: len(p.blocks) > 1}, p, nil
}

// filterOf returns the table's filter for this viewer, or nil. Only one with a list has to be printed again.
func (p *printer) filterOf(e *exposure) *filter {
	if e.Filter == nil || !slices.ContainsFunc(e.Filter.Uses, func(use fence.Use) bool { return use.List }) {
		return e.filter
	}
	compiled, _, err := p.rewriter.compileFilter(e, p.viewer)
	p.fail(err)
	return compiled
}

// attribute prints a placeholder. Beside text it gets a collation of its own, as the usual ones take `acme`, `ACME` and
// `ácme ` for one tenant.
func (p *printer) attribute(name *ast.ColumnName) {
	place, err := strconv.Atoi(name.Name.O)
	if err != nil || place < 0 || place >= len(p.members) {
		p.refuse("the name %s is reserved", attributeMarker)
		return
	}
	m, loosely := p.members[place], p.loosely
	p.later(func() {
		meets := p.classBeside(name)
		p.result.Parameters = append(p.result.Parameters,
			Parameter{Attribute: m.Attribute, Index: m.index, Numeric: meets == numeric, Temporal: meets == temporal})
		if loosely || !m.Exact || meets != anyClass && meets != textual {
			p.write("?")
		} else {
			p.write("(CONVERT(? USING utf8mb4)", p.exactCollation(), ")")
		}
	})
}

func (p *printer) exactCollation() string {
	if p.server.MariaDB {
		return " COLLATE utf8mb4_nopad_bin"
	}
	return " COLLATE utf8mb4_0900_bin"
}

// castsAttributeToText reports whether a cast would take an attribute's own collation away.
func castsAttributeToText(n *ast.FuncCastExpr) bool {
	column, ok := unwrap(n.Expr).(*ast.ColumnNameExpr)
	return ok && column.Name.Table.O == attributeMarker && n.Tp.GetType() == mysql.TypeVarString &&
		!n.ExplicitCharSet && n.Tp.GetCharset() != "binary"
}

// classBeside returns the class of what an attribute is compared with, or anyClass if that is not known.
func (p *printer) classBeside(name *ast.ColumnName) class {
	if p.besides == nil {
		p.besides = map[*ast.ColumnName]class{}
		for _, operands := range p.comparisons {
			byPlace := map[int][]ast.ExprNode{}
			for _, operand := range operands {
				for place, part := range partsOf(operand) {
					byPlace[place] = append(byPlace[place], part)
				}
			}
			for _, parts := range byPlace {
				p.noteBesides(parts)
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

// equality prints a test for equality. One of a column against an attribute goes twice, first in the column's own
// collation, which is what its indexes serve.
func (p *printer) equality(printOnce func(), operands ...ast.ExprNode) {
	attributes := 0
	for _, operand := range operands {
		column, ok := unwrap(operand).(*ast.ColumnNameExpr)
		if !ok || !p.trusted() {
			attributes = 0
			break
		}
		if column.Name.Table.O == attributeMarker {
			attributes++
		}
	}
	if attributes == 0 {
		printOnce()
		return
	}
	p.write("(")
	p.loosely = true
	printOnce()
	p.loosely = false
	p.write(" AND ")
	printOnce()
	p.write(")")
}

// givesNumber also knows expressions that may fail, and so have no class.
func (p *printer) givesNumber(node ast.ExprNode) bool {
	allDo := func(results ...ast.ExprNode) bool {
		isOther := func(result ast.ExprNode) bool { return result != nil && !p.givesNumber(result) }
		return !slices.ContainsFunc(results, isOther)
	}
	switch n := unwrap(node).(type) {
	case *ast.BinaryOperationExpr:
		return slices.Contains([]opcode.Op{opcode.Plus, opcode.Minus, opcode.Mul, opcode.Div, opcode.IntDiv}, n.Op)
	case *ast.FuncCastExpr:
		return slices.Contains([]byte{mysql.TypeLonglong, mysql.TypeNewDecimal, mysql.TypeDouble}, n.Tp.GetType())
	case *ast.CaseExpr:
		results := []ast.ExprNode{n.ElseClause}
		for _, when := range n.WhenClauses {
			results = append(results, when.Result)
		}
		return allDo(results...)
	case *ast.FuncCallExpr:
		switch n.FnName.L {
		case "abs", "ceil", "ceiling", "floor", "mod", "round", "sign", "truncate":
			return true
		case "coalesce", "ifnull", "nullif", "greatest", "least":
			return allDo(n.Args...)
		case "if":
			return allDo(n.Args[min(1, len(n.Args)):]...)
		}
	}
	return p.class(node)&anyClass == numeric
}
