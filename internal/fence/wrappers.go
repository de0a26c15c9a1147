package fence

import (
	"slices"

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
	case t.is(first-1, "COALESCE", "IFNULL", "NULLIF", "MIN", "MAX", "IIF", "IF"):
		first--
	default:
		return nil, 0
	}
	return slices.Concat(t[:first], t[at:at+1], t[last+1:]), first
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
	case t.is(at, "NOT") && t.is(at+1, "IN"):
		opening++
	case !t.is(at, "IN") || t.is(at-1, "NOT"):
		return false
	}
	for i := opening; i < len(t); i++ {
		if t[i].Kind == lex.Parameter && t.is(i-1, "SELECT") && !t.is(i+1, ",") && t.enclosing(i, -1) == opening {
			return true
		}
	}
	return false
}
