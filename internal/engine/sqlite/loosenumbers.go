package sqlite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/lex"
)

// SQLite converts a number to text where it meets a text column, but not where it meets a function's result or an
// alias: max(zip) > 5 holds for any text. These rewrite the numbers that are compared with such a result.

const numberPattern = `(-?\s*(?:0x[0-9a-f_]+|(?:[0-9][0-9_]*\.?[0-9_]*|\.[0-9][0-9_]*)(?:e[+-]?[0-9]+)?))`

// codeOf returns the SQL with all but numbers, words and operators blanked out.
func codeOf(sql string) string {
	var code strings.Builder
	for token := range lex.Tokens(Dialect, sql) {
		switch token.Kind {
		case lex.String, lex.QuotedName, lex.Parameter:
			token.Text = strings.Repeat("_", len(token.Text))
		case lex.Comment:
			token.Text = strings.Repeat(" ", len(token.Text))
		}
		code.WriteString(token.Text)
	}
	return code.String()
}

// replaceGroups changes whatever the pattern's groups match in the SQL's code.
func replaceGroups(sql string, pattern *regexp.Regexp, change func(string) string) string {
	var changed strings.Builder
	done := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(codeOf(sql), -1) {
		for at := range slices.Chunk(match[2:], 2) {
			if at[0] >= done {
				changed.WriteString(sql[done:at[0]] + change(sql[at[0]:at[1]]))
				done = at[1]
			}
		}
	}
	return changed.String() + sql[done:]
}

func asNumber(number string) string { return " CAST(" + number + " AS NUMERIC)" }

var (
	resultInList = words.Pattern(`(?i)\)\s*(?:not\s+)?in\s*\((\s*(?:select|with|values)\b)?`)
	plainNumber  = words.Pattern(`^-?[\d.]*\d[\d.]*$`)
)

// listAsTextToo adds to a list the texts of its numbers, as a cast has no effect there.
func listAsTextToo(sql string) string {
	code := codeOf(sql)
	for _, at := range slices.Backward(resultInList().FindAllStringSubmatchIndex(code, -1)) {
		texts, start, isQuery := "", at[1], at[2] >= 0
		for i, depth := start, 0; i < len(code) && depth >= 0 && !isQuery; i++ {
			depth += strings.Count(code[i:i+1], "(") - strings.Count(code[i:i+1], ")")
			if depth < 0 || depth == 0 && code[i] == ',' {
				if member := strings.Join(strings.Fields(code[start:i]), ""); plainNumber().MatchString(member) {
					texts += "'" + member + "', "
				}
				start = i + 1
			}
		}
		sql = sql[:at[1]] + texts + sql[at[1]:]
	}
	return sql
}

// compareResultsAsNumbers is for a query in which a loose column is text. The column itself still equals only its
// own spelling, so that 501 is not 00501.
func compareResultsAsNumbers(sql string) string {
	aliases := ""
	tokens := tokensOf(sql)
	for i := 1; i < len(tokens); i++ {
		if tokens[i].Kind == lex.Word && fold(tokens[i-1].Text) == "as" {
			aliases += `|\b` + regexp.QuoteMeta(tokens[i].Text) + `\b`
		}
	}
	const comparison = `\s*[<=>!]+\s*`
	result := `(?:\)` + aliases + `)`
	pattern, err := regexp.Compile(`(?i)` + result + comparison + numberPattern +
		`|` + result + `\s*(?:not\s+)?between\s+` + numberPattern + `\s+and\s+` + numberPattern +
		`|\b(?:having|where|when|and|or)\s+` + numberPattern + comparison + `(?:\w+\(` + aliases + `)`)
	if err != nil { // a name that is not UTF-8
		return sql
	}
	return listAsTextToo(replaceGroups(sql, pattern, asNumber))
}
