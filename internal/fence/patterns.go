package fence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// escapePatterns makes an attribute stand for itself where a filter builds a pattern around it, as in
// `path LIKE :org || '/%'`. The tenant a_b would otherwise get the rows of axb, and acme those of ACME.
func escapePatterns(dialect schema.Dialect, all []lex.Token) []lex.Token {
	code := tokens(slices.DeleteFunc(slices.Clone(all), lex.Token.IsBlank))
	edits := map[int]string{}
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
			edits[i] = patternPart(dialect, code[i])
		}
		if dialect.Globs {
			edits[like] = "GLOB"
			continue
		}
		edits[end-1] += " ESCAPE " + dialect.QuoteText(`\`) + " "
		subject := like - 1
		if code.is(subject, "NOT") {
			subject--
		}
		if subject >= 0 && !code.is(subject-1, "COLLATE") {
			edits[subject] = cmp.Or(edits[subject], code[subject].Text) + dialect.AsText
		}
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

var asGlob = strings.NewReplacer("%", "*", "_", "?", "[", "[[]", "*", "[*]", "?", "[?]")

func patternPart(dialect schema.Dialect, token lex.Token) string {
	sql, escapes := token.Text, []string{`\`, `\\`, "%", `\%`, "_", `\_`}
	if dialect.Globs {
		escapes = []string{"[", "[[]", "*", "[*]", "?", "[?]"}
	}
	switch {
	case token.Kind == lex.String && dialect.Globs:
		return asGlob.Replace(sql)
	case token.Kind == lex.Parameter:
		for pair := range slices.Chunk(escapes, 2) {
			sql = " replace(" + sql + ", " + dialect.QuoteText(pair[0]) + ", " + dialect.QuoteText(pair[1]) + ")"
		}
	}
	return sql
}

// endOfPattern returns the place after the values and calls, joined by ||, that start here.
func (t tokens) endOfPattern(start int) int {
	i, depth := start, 0
	for ; i < len(t); i++ {
		goesOn := i == start || t.is(i, "(", "|", ":", "::", ".") || t.is(i-1, "|", ":", "::", ".")
		if depth == 0 && !goesOn {
			break
		}
		depth += t.nesting(i)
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
