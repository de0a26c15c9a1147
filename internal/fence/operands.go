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
	use.List = t.is(at-1, "IN") || t.is(at-2, "IN") && t.is(at-1, "(") && t.is(at+1, ")")
	bySize := func(operator string) bool { return slices.Contains([]string{"<", ">", "<=", ">="}, operator) }
	isBound := t.is(at-1, "BETWEEN") || t.is(at+1, "BETWEEN") || t.is(at-3, "BETWEEN")
	use.Exact = !isBound && !bySize(t.operatorBefore(at)) && !bySize(t.operatorAfter(at))
	if last := t.operandOf(at); t.isName(last) && !t.is(last+1, "(") && !t.is(last-1, ":") && !t.is(last, "END") {
		use.Column, use.Operand = t.name(last), t[last].Text
		if t.is(last-1, ".") && t.isName(last-2) {
			use.Operand = t[last-2].Text + "." + use.Operand
		}
		arithmetic := []string{"+", "-", "*", "/", "%", "|", "&"}
		use.Computed = t.is(last+1, arithmetic...) || t.is(last-1, arithmetic...) ||
			t.is(last-1, ".") && t.is(last-3, arithmetic...)
	}
	return use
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
	case t.is(at+1, comparing...), t.is(at+1, "IS") && !t.is(at+2, "NULL", "NOT", "DISTINCT", "TRUE", "FALSE"):
		for i = at + 2; t.is(i, comparing...); {
			i++
		}
		if t.is(i+1, ".") {
			return i + 2
		}
		return i
	case t.is(at+1, "|"):
		return -1
	case t.is(i, "AND") && t.is(i-2, "BETWEEN"), t.is(i, "FROM") && t.is(i-1, "DISTINCT"):
		i -= 2
	case t.is(i, ",", "("):
		for i >= 0 && !t.is(i, "(") {
			i--
		}
		i--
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
		switch {
		case t.is(i, "("):
			depth++
		case t.is(i, ")"):
			depth--
		case depth > 0:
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
