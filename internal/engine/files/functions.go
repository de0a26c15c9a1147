package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/engine/files/tabular"
	"github.com/paddock/paddock/internal/engine/sqlite"
)

// addFunctions adds what a guarded statement calls, and has lower and upper know every script.
func addFunctions(conn *sqlite3.Conn) error {
	const pure = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS
	return errors.Join(
		conn.CreateFunction("lower", 1, pure, mapping(unicode.ToLower)),
		conn.CreateFunction("upper", 1, pure, mapping(unicode.ToUpper)),
		conn.CreateFunction("paddock_fold", 1, pure, mapping(foldBeyondASCII)),
		conn.CreateFunction("paddock_number", 3, pure, number),
		conn.CreateFunction("paddock_date", 1, pure, date),
		conn.CreateCollation("paddock_rank", compareRanks),
		sqlite.AddLooseOrder(conn))
}

// compareRanks has Mar equal March, so that either can bound a range.
func compareRanks(a, b []byte) int {
	scale, first := tabular.Rank(string(a))
	if _, second := tabular.Rank(string(b)); scale != "" || first != second {
		return cmp.Compare(first, second)
	}
	return bytes.Compare(a, b)
}

func mapping(change func(rune) rune) sqlite3.ScalarFunction {
	return func(ctx sqlite3.Context, arg ...sqlite3.Value) {
		if arg[0].Type() != sqlite3.NULL {
			ctx.ResultText(strings.Map(change, arg[0].Text()))
		}
	}
}

// foldBeyondASCII leaves ASCII to SQLite, so that the letter of an ESCAPE stays as it is.
func foldBeyondASCII(r rune) rune {
	if r <= unicode.MaxASCII {
		return r
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// date returns its argument if that starts with a date, or is a year, and else NULL.
func date(ctx sqlite3.Context, arg ...sqlite3.Value) {
	text := arg[0].Text()
	size := min(len(text), len(time.DateOnly))
	if _, err := time.Parse(time.DateOnly[:max(size, len("2006"))], text[:size]); err == nil {
		ctx.ResultText(text)
	}
}

// The letters of number's mode.
const (
	refuseWords = ""
	skipWords   = "w" // text with no digit is NULL
	keepDigits  = "d" // a number stays text, for exact arithmetic
)

// number returns its first argument as a number, and fails for text that is not one in full. The second argument says
// where that came from, and the third is the mode.
func number(ctx sqlite3.Context, arg ...sqlite3.Value) {
	if kind := arg[0].Type(); kind != sqlite3.TEXT && kind != sqlite3.BLOB {
		ctx.ResultValue(arg[0])
		return
	}
	text, mode := strings.TrimSpace(arg[0].Text()), arg[2].Text()
	whole, inexact := strconv.ParseInt(text, 10, 64)
	switch value, isNumber := sqlite.Numeric(text); {
	case text == "", strings.Contains(mode, skipWords) && !strings.ContainsFunc(text, unicode.IsDigit):
	case !isNumber:
		ctx.ResultError(fmt.Errorf("%s has text that is not a plain number, so it cannot be computed with or "+
			"ordered by size; first make numbers of it, as with replace(), substr() or unixepoch(), or give its type "+
			"under the setting `types`. To order it as text, add || ''", arg[1].Text()))
	case strings.Contains(mode, keepDigits):
		ctx.ResultText(text)
	case inexact == nil:
		ctx.ResultInt64(whole)
	default:
		ctx.ResultFloat(value)
	}
}
