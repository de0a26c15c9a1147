package assistant

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// SQL outside a code block has no marked end. Cutting it too early gives a query that runs and is wrong, so it is cut
// only before what reads as prose, as late as the engine's own parser allows.

const (
	queryStart = `(?:select\s|with\s+(?:recursive\s+)?\S+\s*(?:\([^)]*\)\s*)?as\b)`
	writeStart = `(?:delete\s+from|insert\s+into|update\s+\S+\s+set|drop\s+table|commit\s*;)`
	// mostReadings bounds the statements that are compiled for one reply.
	mostReadings = 12
)

var (
	// A statement's start has three parts: what leads up to it on its line, a quote or tag, and its first word.
	statementStart = words.Pattern(`(?is)((?:^|[\n:])[\s*>#+-]*?(?:\d+[.)]\s+)?|\s)` +
		`("""\s*|` + "``?" + `|["'“‘«]|\*\*|<\w+>\s*|\[\w+\]\s*)?` +
		`((?:/\*.*?\*/\s*|--[^\n]*\n\s*)*(?:` + queryStart + `|` + writeStart + `))`)
	startsAsQuery = words.Pattern(`(?i)^` + queryStart)
	looksLikeSQL  = words.Pattern(`(?s)(?:^|[^\pL ]) *SELECT\s.*\sFROM\s`)
	// clause matches a line that could go on from a statement.
	clause = words.Pattern("(?m)^[ \t*`]*" + `((?:WHERE|AND|OR|GROUP BY|HAVING|ORDER BY|LIMIT|(?:[A-Z]+ )*JOIN) .*?)` +
		"[ \t\r*`;]*$")
	boldKeyword = words.Pattern(`\*\*([A-Z][A-Z ]*[A-Z])\*\*`)
	quotedLine  = words.Pattern(`\n>[ \t]?`)
)

// closerOf turns a quote or tag into the one that ends it.
var closerOf = strings.NewReplacer("“", "”", "‘", "’", "«", "»", "<", "</", "[", "[/").Replace

// opening is a place in a text where a statement may start.
type opening struct {
	// lead is what comes before it on its line, opener its quote or tag, and rest the text from its first word on.
	lead, opener, rest string
	isFirst            bool
}

func openings(text string) (found []opening) {
	text = boldKeyword().ReplaceAllString(text, "$1")
	for _, at := range statementStart().FindAllStringSubmatchIndex(text, mostReadings) {
		o := opening{lead: text[at[2]:at[3]], rest: text[at[6]:], isFirst: at[0] == 0}
		if at[4] >= 0 {
			o.opener = strings.TrimSpace(text[at[4]:at[5]])
		}
		if strings.Contains(o.lead, ">") {
			o.rest = quotedLine().ReplaceAllString(o.rest, "\n")
		}
		found = append(found, o)
	}
	return found
}

func (o opening) readings(dialect schema.Dialect) []string {
	if readings := unquoted(o.opener, o.rest); len(readings) > 0 {
		return readings
	}
	return cutBeforeProse(dialect, o.rest)
}

// unfencedSQL finds the first statement in a text. alone reports whether the text holds no words besides.
func (d *Draft) unfencedSQL(ctx context.Context, text string) (sql string, alone bool) {
	for _, o := range openings(text) {
		sql, err := d.longestThatParses(ctx, o.readings(d.job.Brief.Catalog.Dialect))
		// In the middle of a sentence, or with a capital, "select" is English unless it compiles.
		midSentence := !o.isFirst && !strings.ContainsAny(o.lead, "\n:") && o.opener != "`"
		mayBeEnglish := midSentence || strings.HasPrefix(o.rest, "Select ") && !strings.Contains(sql, ";")
		if err == nil || !mayBeEnglish {
			return sql, o.isFirst && len(o.rest)-len(sql) <= len("</answer>")
		}
	}
	return "", false
}

// hasMoreSQL reports whether a text has SQL that is no part of the statement found in it: another query that compiles,
// as a draft and its correction are, or a clause that would go on from it.
func (d *Draft) hasMoreSQL(ctx context.Context, text, sql string) bool {
	if sql == "" {
		return looksLikeSQL().MatchString(text)
	}
	squeezed := func(sql string) string {
		return strings.ToLower(strings.Join(strings.Fields(normalized(tools.PlainSQL(sql))), ""))
	}
	isPart := func(other string) bool { return strings.Contains(squeezed(sql), squeezed(other)) }
	var others [][]string
	for _, o := range openings(text) {
		if readings := o.readings(d.job.Brief.Catalog.Dialect); !slices.ContainsFunc(readings, isPart) {
			others = append(others, readings)
		}
	}
	for _, line := range clause().FindAllStringSubmatch(text, mostReadings) {
		if !isPart(line[1]) {
			others = append(others, []string{normalized(sql) + "\n" + line[1]})
		}
	}
	return slices.ContainsFunc(others, func(readings []string) bool {
		_, err := d.longestThatParses(ctx, readings)
		return err == nil
	})
}

// longestThatParses returns the first of the readings that has no syntax error, or else the first, with what compiling
// it gave.
func (d *Draft) longestThatParses(ctx context.Context, readings []string) (sql string, failure error) {
	database := d.job.Tools.Database
	for i, reading := range readings[:min(len(readings), mostReadings)] {
		reading = tools.PlainSQL(reading)
		_, err := database.Fence.Compile(ctx, database.Viewer, reading)
		// The fence refuses prose after a semicolon as a second statement.
		if !fault.Is(err, fault.Syntax) && (!fault.Is(err, fault.Refused) || i == len(readings)-1) {
			return reading, err
		}
		if i == 0 {
			sql, failure = reading, err
		}
	}
	return sql, failure
}

// unquoted returns the ways to read what a quote or tag has opened, longest first.
func unquoted(opener, text string) (readings []string) {
	if opener == "" {
		return nil
	}
	var decoded string
	if opener == `"` && json.Unmarshal([]byte(opener+text), &decoded) == nil {
		return []string{decoded}
	}
	// The closing mark may also stand inside the SQL, or in prose after it.
	pieces := strings.Split(text, closerOf(opener))
	for n := len(pieces) - 1; n > 0; n-- {
		restOfLine, _, _ := strings.Cut(pieces[n], "\n")
		endsLine := strings.Trim(restOfLine, " \r.;") == "" && restOfLine != pieces[n]
		if n == len(pieces)-1 || endsLine || opener == "`" && n == 1 {
			readings = append(readings, strings.Join(pieces[:n], closerOf(opener)))
		}
	}
	return readings
}

// cutBeforeProse returns the text, and then each start of it that prose follows, longest first.
func cutBeforeProse(dialect schema.Dialect, text string) []string {
	var readings []string
	at := 0
	for token := range lex.Tokens(dialect, text) {
		at += len(token.Text)
		ended := token.Text == ";"
		if (ended || token.Kind == lex.Space && strings.HasSuffix(token.Text, "\n")) && isProse(dialect, text[at:], ended) {
			readings = append(readings, text[:at])
			if ended {
				slices.Reverse(readings)
				return readings
			}
		}
	}
	readings = append(readings, text)
	slices.Reverse(readings)
	return readings
}

// isProse reports whether a text starts as a sentence does, and not as more of a statement could.
func isProse(dialect schema.Dialect, text string, afterSemicolon bool) bool {
	line, _, _ := strings.Cut(strings.TrimLeft(text, " \t\r\n*#>-"), "\n")
	word := []rune(line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsLetter))])
	if len(word) == 0 {
		return afterSemicolon
	}
	capitalised := !unicode.IsLower(word[0]) && !slices.ContainsFunc(word[1:], unicode.IsUpper)
	if lower := strings.ToLower(string(word)); word[0] < unicode.MaxASCII && dialect.Spell(lower) != lower {
		return capitalised && strings.TrimRight(line, ".:!? \r") != strings.TrimSpace(line) // it is a keyword
	}
	return capitalised || afterSemicolon
}
