package rewrite

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/paddock/paddock/internal/base/fault"
)

// Bounds on a statement, far above what people write. They protect this process and the server's stack.
const (
	maxDepth  = 1000
	maxTables = 1000
	// maxJoined is the servers' own bound.
	maxJoined = 61
)

// printer prints one statement, and notes what it reads. After a failure it carries on, and its output is dropped.
type printer struct {
	*catalogue
	// rewriter is nil for the operator's own SQL, a row filter or a view, which may use all that the login can.
	rewriter *Rewriter
	text     *text
	form     Form
	viewer   Values
	// shortcut is set while it prints a Query.Shortcut.
	shortcut bool
	// asStored is set for a statement that converts from UTC by itself.
	asStored bool
	// statement is the outermost query, and views counts the views that this one is within.
	statement ast.Node
	views     int

	out    strings.Builder
	holes  []hole
	result Query
	err    error
	depth  int

	scope    *scope
	ctes     []cte
	cteCount int

	blocks       []*block
	blockOf      map[*ast.SelectStmt]*block
	sources      []*source
	references   []*reference
	bound        map[*ast.ColumnName]*reference
	fieldClasses map[ast.ExprNode]class
	// subqueryTests are the IN, ANY and EXISTS tests, which an optimiser turns into joins.
	subqueryTests []ast.ExprNode
	// testsNest is set when one of those is inside another.
	testsNest bool
	// comparisons are the operands of each comparison in the operator's SQL.
	comparisons [][]ast.ExprNode
	besides     map[*ast.ColumnName]class
	handedOn    map[*ast.ColumnName]bool
	// members are the attributes in it. They are printed loosely where a collation may match more than they say.
	members  []member
	loosely  bool
	searches []*ast.MatchAgainst
	// intricate is set by a construct that the analysis of harmless statements does not follow.
	intricate bool
	// inPlace is set for a settled statement. ties are sort keys to add, which leave one order for the rows.
	inPlace           bool
	ties              []string
	outerJoins, sorts bool
	// added is what views and lookups bring into the statement.
	added semijoinRisk
	// copying is the table inside which a condition is being printed again.
	copying    *source
	zonedDepth int
}

// hole is a place in the output that can be filled only once the whole statement has been read.
type hole struct {
	at   int
	fill func()
}

func (p *printer) trusted() bool { return p.rewriter == nil }

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.out.WriteString(part)
	}
}

func (p *printer) writeIf(condition bool, text string) {
	if condition {
		p.write(text)
	}
}

func (p *printer) name(name string) { p.write(quote(name)) }

func (p *printer) names(names []ast.CIStr) {
	p.write(" (")
	for i, name := range names {
		p.writeIf(i > 0, ", ")
		p.name(name.O)
	}
	p.write(")")
}

func (p *printer) later(fill func()) { p.holes = append(p.holes, hole{at: p.out.Len(), fill: fill}) }

func (p *printer) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *printer) refuse(format string, args ...any) {
	if p.err == nil {
		p.err = fault.New(fault.Refused, format, args...)
	}
}

// descend reports whether there is room for one more level. If so, the caller must ascend afterwards.
func (p *printer) descend() bool {
	if p.depth >= maxDepth {
		p.fail(fault.New(fault.Limit, "the SQL is nested more than %d levels deep; simplify it", maxDepth))
	}
	if p.err != nil {
		return false
	}
	p.depth++
	return true
}

func (p *printer) ascend() { p.depth-- }

// finish fills the holes.
func (p *printer) finish() (*Query, error) {
	if p.err != nil {
		return nil, p.err
	}
	printed, done := p.out.String(), 0
	p.out.Reset()
	for _, h := range p.holes {
		p.write(printed[done:h.at])
		h.fill()
		done = h.at
	}
	p.write(printed[done:])
	if strings.ContainsRune(p.out.String(), 0) {
		p.refuse("a name with a NUL character is refused; remove the \\0")
	}
	if p.err != nil {
		return nil, p.err
	}
	mayTie := p.sorts && p.ties == nil || p.result.Windowed
	p.result.SortsCopies = mayTie && slices.ContainsFunc(p.sources, p.isCopied) || p.result.SortsCopies
	query := p.result
	query.SQL, query.NoSemijoins = p.out.String(), p.semijoinRisk().present()
	return &query, nil
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
