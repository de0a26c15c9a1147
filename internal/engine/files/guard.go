package files

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/engine/files/tabular"
	"github.com/paddock/paddock/internal/engine/sqlite"
	"github.com/paddock/paddock/internal/sql/read"
)

// guard rewrites a statement so that no text is taken for its first digits, as SQLite takes 1,200 for 1 and 2:30 for
// 2. Each operand that must be a number, and is not known to be one, goes through a function that fails for such text.
// It also has LIKE and NOCASE fold case in every script. The fence treats the result as it would any other SQL.
type guard struct {
	*usage
	sql string
	// known has the visible columns that the statement uses, by their names in lower case.
	known map[string][]tabular.Column
	// mode is what paddock_number is to do about words.
	mode string
	// ordinals has the expression that each number in an ORDER BY stands for.
	ordinals map[ast.Node]ast.Expr
	// wraps has what goes before and after a node.
	wraps map[ast.Node][2]string
}

var (
	// computing functions take only numbers, and counting ones take anything. Both give a number.
	computing = strings.Fields(`sum total avg abs round sign ceil ceiling floor trunc mod pow power sqrt cbrt exp
		ln log log2 log10 sin cos tan cot asin acos atan atan2 sinh cosh tanh asinh acosh atanh degrees radians
		bit_and bit_or bit_xor median percentile percentile_cont percentile_disc corr covar_pop covar_samp
		stddev_pop stddev_samp var_pop var_samp kurtosis_pop kurtosis_samp skewness_pop skewness_samp regr_avgx
		regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy`)
	counting   = strings.Fields(`count length instr julianday unixepoch row_number rank dense_rank ntile`)
	arithmetic = []ast.Operator{
		ast.OpAdd, ast.OpSub, ast.OpMul, ast.OpDiv, ast.OpMod, ast.OpBitAnd, ast.OpBitOr, ast.OpLShift, ast.OpRShift,
		ast.OpMinus, ast.OpBitNot,
	}
)

func guarded(sql string, statement ast.Node, used *usage, known map[string][]tabular.Column) string {
	g := &guard{usage: used, sql: sql, known: known, mode: refuseWords}
	g.ordinals, g.wraps = map[ast.Node]ast.Expr{}, map[ast.Node][2]string{}
	for _, columns := range known {
		if slices.ContainsFunc(columns, func(c tabular.Column) bool { return c.Worded && !c.Type.IsDated() }) {
			g.mode = skipWords
		}
	}
	ast.Walk(statement, func(node ast.Node) bool {
		g.visit(node)
		return true
	})
	return g.render(statement)
}

func (g *guard) visit(node ast.Node) {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		if slices.Contains(arithmetic, n.Op) {
			g.compute(n.X, n.Y)
		} else if n.Op >= ast.OpLt && n.Op <= ast.OpGe {
			g.compare(n.X, n.Y)
		}
	case *ast.UnaryExpr:
		if slices.Contains(arithmetic, n.Op) {
			g.compute(n.X)
		}
	case *ast.BetweenExpr:
		g.compare(n.X, n.Lo, n.Hi)
	case *ast.CastExpr:
		if castsToNumber(n) {
			g.compute(n.X)
		}
	case *ast.FuncCall:
		g.visitCall(n)
	case *ast.SelectStmt:
		if last, ok := n.Cores[len(n.Cores)-1].(*ast.SelectQuery); ok {
			g.visitOrder(last, len(n.Cores) > 1)
		}
	case *ast.OrderingTerm:
		if _, visited := g.wraps[n.Expr]; !visited {
			g.compare(n.Expr)
		}
	case *ast.LikeExpr:
		if strings.EqualFold(n.Op.Name, "like") {
			g.foldLike(n.Y, n.X)
		}
	case *ast.InExpr:
		if len(n.List) > 0 {
			g.foldCollated(append([]ast.Expr{n.X}, n.List...)...)
		}
	}
	if equal, ok := node.(*ast.BinaryExpr); ok && (equal.Op == ast.OpEq || equal.Op == ast.OpNe) {
		g.foldCollated(equal.X, equal.Y)
	}
}

// visitOrder guards what an ORDER BY names by its number. That of a UNION can only name a column, so it is left alone.
func (g *guard) visitOrder(query *ast.SelectQuery, ofUnion bool) {
	outputs := g.outputsOf(query)
	for _, term := range query.OrderBy {
		at, isOrdinal := read.Integer(term.Expr)
		isOrdinal = isOrdinal && at >= 1 && at <= len(outputs)
		switch {
		case isOrdinal && g.orders(outputs[at-1]), !isOrdinal && g.orders(term.Expr):
			g.wraps[term.Expr] = byRank
		case ofUnion:
			g.wraps[term.Expr] = [2]string{}
		case !isOrdinal:
		case g.isColumn(outputs[at-1], 0, hasWordsAmongDates):
			g.ordinals[term.Expr], g.wraps[term.Expr] = outputs[at-1], onlyDates
		case g.isColumn(outputs[at-1], 0, isUnordered):
			g.ordinals[term.Expr], g.wraps[term.Expr] = outputs[at-1], g.check(outputs[at-1], g.mode)
		}
	}
}

// outputsOf returns a query's result columns, up to a star that stands for anything but the columns of one stored table.
func (g *guard) outputsOf(query *ast.SelectQuery) (outputs []ast.Expr) {
	for _, column := range query.Columns {
		if _, isStar := column.Expr.(*ast.Star); !isStar {
			outputs = append(outputs, column.Expr)
			continue
		}
		if len(query.From) != 1 || query.From[0].Name == nil {
			break
		}
		names := g.stored[strings.ToLower(query.From[0].Name.Name.Name)]
		if names == nil {
			break
		}
		for _, name := range names {
			outputs = append(outputs, &ast.Ident{Name: name})
		}
	}
	return outputs
}

// orders records that an expression is ordered by, and reports whether it is a column that sorts by rank.
func (g *guard) orders(expr ast.Expr) bool {
	return g.isColumn(expr, 0, func(c tabular.Column) bool {
		g.ordered[c.Name] = true
		return c.Ranked
	})
}

var (
	byRank = [2]string{" (", ") COLLATE paddock_rank "}
	folded = [2]string{" paddock_fold(", ")"}
	// The cast has a date still compare as text, as in day >= 2024.
	onlyDates = [2]string{" CAST(paddock_date(", ") AS TEXT)"}
)

// foldCollated folds both sides of a comparison that says COLLATE NOCASE.
func (g *guard) foldCollated(sides ...ast.Expr) {
	ignoresCase := func(side ast.Expr) bool {
		collated, ok := side.(*ast.CollateExpr)
		return ok && strings.EqualFold(collated.Name.Name, "nocase")
	}
	if slices.ContainsFunc(sides, ignoresCase) && !slices.ContainsFunc(sides, g.isNumber) {
		for _, side := range sides {
			g.wraps[side] = folded
		}
	}
}

func (g *guard) foldLike(pattern, text ast.Expr) {
	if literal, ok := pattern.(*ast.Literal); !ok || len(literal.Value) > utf8.RuneCountInString(literal.Value) {
		g.wraps[pattern], g.wraps[text] = folded, folded
	}
}

func (g *guard) visitCall(call *ast.FuncCall) {
	switch name := read.Function(call); {
	case slices.Contains(computing, name):
		g.compute(call.Args...)
	case name == "like" && len(call.Args) > 1:
		g.foldLike(call.Args[0], call.Args[1])
	case name == "min", name == "max":
		g.compare(call.Args...)
	case strings.HasPrefix(name, "decimal"):
		for _, argument := range call.Args {
			g.require(argument, g.mode+keepDigits)
		}
	case (name == "printf" || name == "format") && len(call.Args) > 1:
		format := strings.ReplaceAll(g.text(call.Args[0]), "%%", "")
		for i, verb := range formatVerb.FindAllString(format, len(call.Args)-1) {
			if !strings.ContainsAny(verb, "sqQwzc") {
				g.compute(call.Args[i+1])
			}
		}
	}
}

var formatVerb = regexp.MustCompile(`%[^a-zA-Z]*l*[a-zA-Z]`)

func (g *guard) compute(operands ...ast.Expr) {
	for _, operand := range operands {
		g.require(operand, g.mode)
	}
}

// compare makes numbers of operands that are ordered, if one is a number or is text that stands for a size. Dates
// compare as text, so that day >= 2024 holds from that year on.
func (g *guard) compare(operands ...ast.Expr) {
	bySize, byDate := false, false
	for _, operand := range operands {
		switch read.Bare(operand).(type) {
		case *ast.VectorExpr, *ast.Star:
			return
		}
		columns := g.known[strings.ToLower(nameOf(operand))]
		byDate = byDate || slices.ContainsFunc(columns, func(c tabular.Column) bool { return c.Type.IsDated() })
		bySize = bySize || g.isNumber(operand) || g.isColumn(operand, 0, isUnordered)
		if g.orders(operand) {
			g.wraps[operand] = byRank
		}
		if g.isColumn(operand, 0, hasWordsAmongDates) {
			g.wraps[operand], byDate = onlyDates, true
		}
	}
	if bySize && !byDate {
		g.compute(operands...)
	}
}

// require has an operand checked, unless it is known to be a number or the statement itself spells it out.
func (g *guard) require(operand ast.Expr, mode string) {
	if _, isLiteral := read.Bare(operand).(*ast.Literal); !isLiteral && !g.isNumber(operand) {
		g.wraps[operand] = g.check(operand, mode)
	}
}

func (g *guard) check(operand ast.Expr, mode string) [2]string {
	origin := fmt.Sprintf("%.100s", g.text(operand))
	if name := nameOf(operand); name != "" {
		origin = fmt.Sprintf("the column %.100q", name)
	}
	return [2]string{" paddock_number(", ", " + sqlite.Dialect.QuoteText(origin) + ", '" + mode + "')"}
}

// isNumber reports whether an expression is sure to be a number, or NULL.
func (g *guard) isNumber(expr ast.Expr) bool {
	switch e := read.Bare(expr).(type) {
	case *ast.Literal:
		return e.Kind == ast.LitInteger || e.Kind == ast.LitFloat
	case *ast.BinaryExpr:
		return slices.Contains(arithmetic, e.Op)
	case *ast.UnaryExpr:
		return slices.Contains(arithmetic, e.Op)
	case *ast.CastExpr:
		return castsToNumber(e)
	case *ast.FuncCall:
		return slices.Contains(computing, read.Function(e)) || slices.Contains(counting, read.Function(e))
	}
	name := strings.ToLower(nameOf(expr))
	mayBeText := func(aliased ast.Expr) bool { return nameOf(aliased) != "" || !g.isNumber(aliased) }
	return g.known[name] != nil && !g.renames &&
		!slices.ContainsFunc(g.known[name], func(c tabular.Column) bool { return !c.Type.IsNumeric() || c.Worded }) &&
		!slices.ContainsFunc(g.aliases[name], mayBeText)
}

// isUnordered reports whether a column's text does not sort by its size.
func isUnordered(c tabular.Column) bool { return c.Unordered || c.Worded && !c.Type.IsDated() }

func hasWordsAmongDates(c tabular.Column) bool { return c.Worded && c.Type.IsDated() }

// isColumn reports whether an expression is a column of some kind, or an alias of one.
func (g *guard) isColumn(expr ast.Expr, depth int, isOfKind func(tabular.Column) bool) bool {
	const deepest = 2
	call, isCall := read.Bare(expr).(*ast.FuncCall)
	if isCall && len(call.Args) > 0 && slices.Contains([]string{"coalesce", "ifnull", "nullif"}, read.Function(call)) {
		return g.isColumn(call.Args[0], depth, isOfKind)
	}
	name := strings.ToLower(nameOf(expr))
	isAlias := func(aliased ast.Expr) bool { return g.isColumn(aliased, depth+1, isOfKind) }
	return slices.ContainsFunc(g.known[name], isOfKind) ||
		name != "" && depth < deepest && len(g.aliases[name]) < 10 && slices.ContainsFunc(g.aliases[name], isAlias)
}

func castsToNumber(cast *ast.CastExpr) bool {
	return cast.Type == nil || !textType.MatchString(cast.Type.Name)
}

var textType = regexp.MustCompile(`(?i)char|clob|text|blob`)

func (g *guard) text(node ast.Node) string { return g.sql[node.Pos():node.End()] }

// render returns a node as it was written, but for the wraps. A result column keeps the name that it would have had.
func (g *guard) render(node ast.Node) string {
	if named := g.ordinals[node]; named != nil {
		return g.wraps[node][0] + g.render(named) + g.wraps[node][1]
	}
	if starred, ok := node.(*ast.Ident); ok && starred.End() == 0 { // it is not in the text
		return sqlite.Dialect.Quote(starred.Name)
	}
	var text strings.Builder
	at := node.Pos()
	byPlace := func(a, b ast.Node) int { return cmp.Compare(a.Pos(), b.Pos()) }
	for _, child := range slices.SortedFunc(slices.Values(node.Children()), byPlace) {
		if child.Pos() >= at && child.End() <= node.End() {
			text.WriteString(g.sql[at:child.Pos()] + g.render(child))
			at = child.End()
		}
	}
	rendered := text.String() + g.sql[at:node.End()]
	if column, ok := node.(*ast.ResultColumn); ok && column.Alias == nil && rendered != g.text(node) {
		return rendered + " AS " + sqlite.Dialect.Quote(cmp.Or(nameOf(column.Expr), g.text(node))) + " "
	}
	return g.wraps[node][0] + rendered + g.wraps[node][1]
}
