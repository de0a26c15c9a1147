package tools

import (
	"html"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/base/words"
)

var (
	codeFence = words.Pattern("(?is)^(?:```|~~~)(?:[a-z]*sql(?:ite)?\\b|(?:postgres|mariadb|trino)\\b)?(.*?)(?:```|~~~)?$")
	// markup matches what Markdown or a word processor does to SQL, and before that the quoted text that is to be kept.
	markup = words.Pattern(`'(?:[^']|'')*'|"[^"]*"|` + "`[^`]*`" +
		`|‘[^’]*’|“[^”]*”|\\[_*]|&[lg]t;|[\x{a0}\x{200b}\x{202f}]`)
)

// PlainSQL undoes a model's habits of Markdown: a fence or quotes around a statement, escaped underscores and stars,
// HTML's escapes, odd spaces and curly quotes. It changes nothing inside straight quotes.
func PlainSQL(sql string) string {
	sql = strings.TrimSpace(codeFence().ReplaceAllString(strings.TrimSpace(sql), "$1"))
	// No statement starts with a quote.
	if end := len(sql) - 1; end > 0 && sql[0] == sql[end] && strings.ContainsAny(sql[:1], "\"'`") {
		sql = strings.TrimSpace(sql[1:end])
	}
	return markup().ReplaceAllStringFunc(sql, func(found string) string {
		switch first, size := utf8.DecodeRuneInString(found); first {
		case '‘':
			return "'" + strings.ReplaceAll(found[size:len(found)-size], "'", "''") + "'"
		case '“':
			return `"` + found[size:len(found)-size] + `"`
		case '\\':
			return found[size:]
		case '&':
			return html.UnescapeString(found)
		case '\u00a0', '\u200b', '\u202f':
			return " "
		default:
			return found
		}
	})
}
