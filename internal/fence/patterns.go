package fence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// escapePatterns makes an attribute stand for itself where a filter builds a pattern around it, as in
// `path LIKE :org || '/%'`. The tenant a_b would otherwise get the rows of axb.
func escapePatterns(dialect schema.Dialect, all []lex.Token) []lex.Token {
	code := tokens(slices.DeleteFunc(slices.Clone(all), lex.Token.IsBlank))
	quote, edits := dialect.QuoteText, map[int]string{}
	for like := range code {
		isCall := like == 0 || code.is(like-1, "(", "AND", "OR") // SQLite has like() too
		if !code.is(like, "LIKE", "ILIKE") || isCall {
			continue
		}
		end := code.endOfPattern(like + 1)
		if code.is(end, "ESCAPE", "COLLATE") || !code[like+1:end].isBuiltPattern() {
			continue
		}
		for i := like + 1; i < end; i++ {
			edits[i] = code[i].Text
			if code[i].Kind != lex.Parameter {
				continue
			}
			for _, special := range []string{`\`, "%", "_"} {
				edits[i] = " replace(" + edits[i] + ", " + quote(special) + ", " + quote(`\`+special) + ")"
			}
		}
		edits[end-1] += " ESCAPE " + quote(`\`) + " "
	}
	var sql strings.Builder
	at := 0 // in code
	for _, token := range all {
		if token.IsBlank() {
			sql.WriteString(token.Text)
			continue
		}
		sql.WriteString(cmp.Or(edits[at], token.Text))
		at++
	}
	return slices.Collect(lex.Tokens(dialect, sql.String()))
}

// endOfPattern returns the place after the values and calls, joined by ||, that start here.
func (t tokens) endOfPattern(start int) int {
	i, depth := start, 0
	for ; i < len(t); i++ {
		goesOn := i == start || t.is(i, "(", "|", ":", "::", ".") || t.is(i-1, "|", ":", "::", ".")
		if depth == 0 && !goesOn {
			break
		}
		if t.is(i, "(") {
			depth++
		} else if t.is(i, ")") {
			depth--
		}
	}
	return i
}

// isBuiltPattern reports whether these join an attribute to wildcards, and escape nothing by themselves.
func (t tokens) isBuiltPattern() bool {
	hasAttribute, hasWildcard := false, false
	for i, token := range t {
		if t.is(i, "SELECT", "CASE", "ANY", "ALL") || strings.Contains(token.Text, `\`) {
			return false
		}
		hasAttribute = hasAttribute || token.Kind == lex.Parameter
		hasWildcard = hasWildcard || token.Kind == lex.String && strings.ContainsAny(token.Text, "%_")
	}
	return hasAttribute && hasWildcard
}
