package rewrite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"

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
		p.result.Parameters = append(p.result.Parameters, Parameter{
			Attribute: m.Attribute, Index: m.index, Numeric: meets == numeric, Temporal: meets == temporal,
			HandedOn: p.handedOn[name], Sentinel: m.Sentinel,
		})
		if loosely || !m.Exact && !m.Wrapped || meets != anyClass && meets != textual {
			p.write("?")
		} else {
			p.write("(CONVERT(? USING utf8mb4)", p.exactCollation(), ")")
		}
	})
}

// member prints what is looked for in a subquery. If an attribute is among its values, text gets the exact collation here,
// since a subquery need not keep that of its own.
func (p *printer) member(operand, subquery ast.ExprNode) {
	values := append(choicesOf(subquery), partsOf(subquery)...)
	if !p.trusted() || !slices.ContainsFunc(values, func(value ast.ExprNode) bool { return attributeIn(value) != nil }) {
		p.expression(operand)
		return
	}
	isText := func() bool { return p.class(operand)&anyClass == textual }
	p.later(func() { p.writeIf(isText(), "CONVERT(") })
	p.expression(operand)
	p.later(func() { p.writeIf(isText(), " USING utf8mb4)"+p.exactCollation()) })
}

func (p *printer) exactCollation() string {
	if p.server.MariaDB {
		return " COLLATE utf8mb4_nopad_bin"
	}
	return " COLLATE utf8mb4_0900_bin"
}

// castsAttributeToText reports whether a cast would take an attribute's own collation away.
func castsAttributeToText(n *ast.FuncCastExpr) bool {
	return attributeIn(n.Expr) != nil && n.Tp.GetType() == mysql.TypeVarString &&
		!n.ExplicitCharSet && n.Tp.GetCharset() != "binary"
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
