package fence

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// tokens are a row filter without its blanks. They are read for names alone: the engine says what they mean.
type tokens []lex.Token

var comparing = []string{"=", "<", ">", "!"}

func (t tokens) is(i int, words ...string) bool {
	return 0 <= i && i < len(t) && slices.Contains(words, strings.ToUpper(t[i].Text))
}

func (t tokens) isName(i int) bool {
	if i < 0 || i >= len(t) {
		return false
	}
	return t[i].Kind == lex.QuotedName || t[i].Kind == lex.Word && !strings.ContainsAny(t[i].Text[:1], "0123456789")
}

// name returns the token without its quotes.
func (t tokens) name(i int) string {
	text := t[i].Text
	if t[i].Kind != lex.QuotedName {
		return text
	}
	closing := text[len(text)-1:]
	return strings.ReplaceAll(text[1:len(text)-1], closing+closing, closing)
}

func (t tokens) useAt(at int) Use {
	use := Use{Attribute: t[at].Text[1:]}
	if t.wantsTruth(at) {
		use.Truth, use.Exact = true, true
		return use
	}
	use.List = t.is(at-1, "IN") || t.is(at-2, "IN") && t.is(at-1, "(") && t.is(at+1, ")")
	bySize := func(operator string) bool { return slices.Contains([]string{"<", ">", "<=", ">="}, operator) }
	isBound := t.is(at-1, "BETWEEN") || t.startsRange(at) || t.opensRange(at) >= 0
	use.Exact = !isBound && !bySize(t.operatorBefore(at)) && !bySize(t.operatorAfter(at))
	if bare, place := t.unwrapped(at); bare != nil {
		outer := bare.useAt(place)
		outer.List, outer.Wrapped = false, !outer.Truth
		if t.is(at-2, "NULLIF") && t.is(at+1, ",") {
			outer.Sentinel = t[at+2].Text
		}
		return outer
	}
	operand := t.operandOf(at)
	first, last := t.termAt(operand)
	if first < 0 {
		return use
	}
	side := t[first : t.edgeOf(first, 1)+1]
	if operand < at {
		side = t[t.edgeOf(last, -1) : last+1]
	}
	use.Side = side.withoutAttributes().String()
	arithmetic := []string{"+", "-", "*", "/", "%"}
	use.Arithmetic = t.is(first-1, arithmetic...) || t.is(last+1, arithmetic...) && !t.is(last+2, ">")
	switch term := t[first : last+1]; {
	case !t.isName(first) || t.isKeyword(first) || t.is(first-1, ":"):
	case slices.ContainsFunc(term, func(token lex.Token) bool { return token.Kind == lex.Parameter }):
	case t.is(last, ")"):
		use.Operand, use.Function = term.String(), strings.ToLower(t.name(first))
	default:
		use.Operand, use.Column = term.String(), t.name(last)
	}
	return use
}

// termAt returns where the name or the call that starts or ends here does both, or -1.
func (t tokens) termAt(at int) (first, last int) {
	first, last = at, at
	switch {
	case at < 0 || at >= len(t):
		return -1, -1
	case t.is(at, ")"):
		first = max(t.partnerOf(at, -1)-1, 0)
	case t.is(at+1, "("):
		last = t.partnerOf(at+1, 1)
	case t.is(at-1, ".") && at >= 2:
		first = at - 2
	}
	return first, last
}

func (t tokens) withoutAttributes() tokens {
	t = slices.Clone(t)
	for i := range t {
		if t[i].Kind == lex.Parameter {
			t[i] = lex.Token{Kind: lex.String, Text: "''"}
		}
	}
	return t
}

// edgeOf returns the last token, going one way, of the expression that this one begins or ends.
func (t tokens) edgeOf(at, step int) int {
	for depth := 0; at >= 0 && at < len(t); at += step {
		change := t.bracketing(at)
		depth += change * step
		ends := change == 0 && (t.is(at, ",") || t.isKeyword(at) && !t.is(at, "NULL", "FILTER", "OVER"))
		if depth < 0 || depth == 0 && ends {
			break
		}
	}
	return at - step
}

func (t tokens) startsRange(at int) bool {
	return t.is(at+1, "BETWEEN") || t.is(at+1, "NOT") && t.is(at+2, "BETWEEN")
}

// opensRange returns the BETWEEN of which an attribute is the upper bound, or -1.
func (t tokens) opensRange(at int) int {
	if between := t.edgeOf(at-2, -1) - 1; t.is(at-1, "AND") && t.is(between, "BETWEEN") {
		return between
	}
	return -1
}

// nesting returns what a token adds to the depth of parentheses.
func (t tokens) nesting(i int) int {
	switch t[i].Text {
	case "(":
		return 1
	case ")":
		return -1
	}
	return 0
}

// partnerOf finds the other half of a pair of parentheses, which a filter is known to balance.
func (t tokens) partnerOf(at, step int) int {
	for depth := 0; ; at += step {
		depth += t.nesting(at)
		if depth == 0 {
			return at
		}
	}
}

var keywords = strings.Fields(`SELECT DISTINCT ALL FROM JOIN LEFT ON USING WHERE GROUP HAVING ORDER BY ASC DESC LIMIT UNION
	INTERSECT EXCEPT INNER CROSS RIGHT FULL NATURAL AS
	AND OR NOT IN IS NULL LIKE BETWEEN EXISTS CASE WHEN THEN ELSE END FILTER OVER`)

func (t tokens) isKeyword(i int) bool {
	return t.is(i, keywords...) && (!t.is(i, "LEFT", "RIGHT") || !t.is(i+1, "("))
}

// String puts back the spaces that tokens cannot do without.
func (t tokens) String() string {
	var sql strings.Builder
	for i, token := range t {
		if i > 0 && (token.Kind != lex.Symbol && token.Kind == t[i-1].Kind || token.Text == "-" && t.is(i-1, "-")) {
			sql.WriteByte(' ')
		}
		sql.WriteString(token.Text)
	}
	return sql.String()
}

func (t tokens) operatorBefore(at int) (operator string) {
	for i := at - 1; t.is(i, comparing...); i-- {
		operator = t[i].Text + operator
	}
	return operator
}

func (t tokens) operatorAfter(at int) (operator string) {
	for i := at + 1; t.is(i, comparing...); i++ {
		operator += t[i].Text
	}
	return operator
}

// operandOf finds x in `x = @`, `@ = t.x`, `x IN (1, @)` and `x BETWEEN 1 AND @`, or else returns -1.
func (t tokens) operandOf(at int) int {
	i := at - 1
	switch {
	case t.is(at+1, comparing...), t.startsRange(at),
		t.is(at+1, "IS") && !t.is(at+2, "NULL", "NOT", "DISTINCT", "TRUE", "FALSE"):
		for i = at + 2; t.is(i, comparing...) || t.is(i, "BETWEEN"); {
			i++
		}
		if t.is(i+1, ".") {
			return i + 2
		}
		return i
	case t.is(at+1, "|"):
		return -1
	case t.opensRange(at) >= 0:
		i = t.opensRange(at)
	case t.is(i, "FROM") && t.is(i-1, "DISTINCT"):
		i -= 2
	case t.is(i, ",", "("):
		if i = t.enclosing(at, -1) - 1; !t.is(i, "IN") {
			return -1
		}
	case t.is(i, "NOT") && !t.is(i-1, "IS"):
		return -1
	}
	operator := append([]string{"BETWEEN", "IN", "IS", "NOT"}, comparing...)
	if !t.is(i, operator...) {
		return -1
	}
	for t.is(i, operator...) {
		i--
	}
	return i
}

// pinned returns each x of a condition such as `x = :a AND …`.
func (t tokens) pinned() (columns []string) {
	depth := 0
	for i, token := range t {
		depth += t.nesting(i)
		switch {
		case depth != 0:
		case t.is(i, "OR", "XOR", "|", "BETWEEN", "CASE"):
			return nil
		case token.Kind == lex.Parameter && t.is(i-1, "=") && t.isName(i-2) &&
			(i == 2 || t.is(i-3, "AND")) && (i+1 == len(t) || t.is(i+1, "AND")):
			columns = append(columns, t.name(i-2))
		}
	}
	return columns
}

// Condition returns the row filter with each attribute replaced by an SQL expression of type text. Where the
// dialect will not compare text with a number or a date, it is cast to the type of the column that it meets.
func (e *Exposure) Condition(dialect schema.Dialect, text func(attribute string) string) string {
	return e.Filter.Render(func(use Use) string {
		if kind := e.OperandType(use); kind != "" && dialect.StrictTypes {
			return "CAST(" + text(use.Attribute) + " AS " + kind + ")"
		}
		return text(use.Attribute)
	})
}

// OperandType returns the type of the table's column that an attribute is directly compared with. That is "" for no
// column, and for text, since a cast to varchar(n) would cut the value short.
func (e *Exposure) OperandType(use Use) string {
	if column := e.Source.Column(strings.ToLower(use.Column)); column != nil && !strings.Contains(column.Type, "char") {
		return column.Type
	}
	return ""
}
