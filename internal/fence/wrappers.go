package fence

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/sql/lex"
)

// unwrapped puts an attribute in the place of the parentheses, the CASE or the call whose value it may be. It is nil if none is.
func (t tokens) unwrapped(at int) (bare tokens, place int) {
	first, last := t.enclosing(at, -1), t.enclosing(at, 1)
	switch {
	case first < 0 || last >= len(t),
		!t.is(at-1, "(", ",", "THEN", "ELSE", "SELECT") || !t.is(at+1, ")", ",", "WHEN", "ELSE", "END"):
		return nil, 0
	case t.is(first, "CASE"), last-first <= 3 && !t.is(first-1, "IN") && (!t.isName(first-1) || t.isKeyword(first-1)):
	case t.is(first-1, "NULLIF") && t.is(at-1, ","):
		return slices.Concat(t[first+1:at-1], tokens{{Kind: lex.Symbol, Text: "="}, t[at]}), at - first - 1
	case t.is(first-1, "NULLIF") && t[last-1].Kind == lex.String && strings.ContainsAny(t[last-1].Text, "0123456789"):
		return nil, 0 // it must stay text to equal that
	case t.is(first-1, "COALESCE", "IFNULL", "NULLIF", "MIN", "MAX", "IIF", "IF"):
		first--
	default:
		return nil, 0
	}
	return slices.Concat(t[:first], t[at:at+1], t[last+1:]), first
}

// withoutDefaults makes `(:n)` of `coalesce(:n, 0)`. An attribute is never NULL, but one that is unfit for its comparison is
// made so, to select nothing, and the default would undo that.
func withoutDefaults(all tokens) tokens {
	var places []int
	var code tokens
	for i, token := range all {
		if !token.IsBlank() {
			places, code = append(places, i), append(code, token)
		}
	}
	for i := range code {
		if code.is(i, "COALESCE", "IFNULL") && code.is(i+1, "(") && code.is(i+3, ",") && code.is(i+5, ")") &&
			code[i+2].Kind == lex.Parameter && code[i+4].Kind != lex.Parameter && !code.is(i+4, "(", ")") {
			for _, dropped := range []int{i, i + 3, i + 4} {
				all[places[dropped]] = lex.Token{Kind: lex.Comment, Text: " "}
			}
		}
	}
	return all
}

// quoteLooseEnds makes a name of each END that closes no CASE, and of each CASE that stays open, so that the others nest.
func (t tokens) quoteLooseEnds() {
	quote := func(i int) { t[i] = lex.Token{Kind: lex.QuotedName, Text: `"` + strings.ToLower(t[i].Text) + `"`} }
	var open []int
	for i := range t {
		inCase := len(open) > 0 && t.is(open[len(open)-1], "CASE")
		followsValue := i > 0 && (t.is(i-1, ")", "]", "END", "NULL") || t[i-1].Kind != lex.Symbol && !t.isKeyword(i-1))
		switch {
		case t.is(i, "(", "CASE"):
			open = append(open, i)
		case t.is(i, "END") && (!inCase || !followsValue):
			quote(i)
		case t.is(i, "END", ")"):
			for ; t.is(i, ")") && t.is(open[len(open)-1], "CASE"); open = open[:len(open)-1] {
				quote(open[len(open)-1])
			}
			open = open[:len(open)-1]
		}
	}
	for _, i := range open {
		quote(i)
	}
}

// enclosing returns the nearest parenthesis, CASE or END, going one way, that a token stands within.
func (t tokens) enclosing(at, step int) int {
	for depth := 0; at >= 0 && at < len(t); at += step {
		if depth += t.bracketing(at) * step; depth < 0 {
			break
		}
	}
	return at
}

// bracketing is nesting that counts CASE and END too.
func (t tokens) bracketing(i int) int {
	switch {
	case t.is(i, "CASE"):
		return 1
	case t.is(i, "END"):
		return -1
	}
	return t.nesting(i)
}

// looksAmongAttributes reports whether a token starts a test such as `IN (SELECT org FROM members UNION SELECT :org)`.
func (t tokens) looksAmongAttributes(at int) bool {
	opening := at + 1
	switch {
	case t.is(at-1, ")") || t.is(at-2, "COLLATE"): // a row can have no collation, and a written one stands
		return false
	case t.is(at, "NOT") && t.is(at+1, "IN"):
		opening++
	case !t.is(at, "IN") || t.is(at-1, "NOT"):
		return false
	}
	for i := opening; i < len(t); i++ {
		if t[i].Kind == lex.Parameter && t.is(i-1, "SELECT") && t.enclosing(i, -1) == opening {
			return true
		}
	}
	return false
}
