package sqlite

import (
	"bytes"
	"cmp"
	"errors"
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// LooseType is the type of a fed column whose store knows only bytes. To a row filter it is text. To a query it is
// NUMERIC, unless the query meets a visible value that this would change, such as 007: then it is text there too. So no
// hidden row has a say in it.
const LooseType = "ANY"

// Exact returns the integer of which text is the only spelling that is ever written.
func Exact(text string) (integer int64, ok bool) {
	if !isWhole(text) || text == "-0" {
		return 0, false
	}
	integer, err := strconv.ParseInt(text, 10, 64)
	return integer, err == nil
}

// Loose returns an int64, or a float64 for a fraction that one can hold, such as 19.90 or 1e-07, or else the text.
func Loose(text string) any { return looseValue(text).plain() }

// exactValue types part of a key, where no two texts may become one value.
func exactValue(text string) value {
	if integer, ok := Exact(text); ok {
		return value{kind: sqlite3.INTEGER, number: integer}
	}
	return value{kind: sqlite3.TEXT, bytes: text}
}

func looseValue(text string) value {
	if isFraction(text) {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return value{kind: sqlite3.FLOAT, number: int64(math.Float64bits(number))}
		}
	}
	return exactValue(text)
}

// textFound stops a statement that takes a loose column for numeric, and has met a value that is not.
type textFound struct{ schema.Ref }

func (textFound) Error() string { return "the data changed while it was being read; try again" }

// typedColumn never lets a numeric column hold text that looks like a number. SQLite counts on there being none: it
// would miss such a value in an IN or an automatic index.
func (c *cursor) typedColumn(ctx sqlite3.Context, column *column, slot int) (err error) {
	var v value
	if c.held == nil {
		v = copyValue(c.scan.ColumnValue(slot))
	} else if v, err = c.held.valueAt(c.row, slot); err != nil {
		return c.query.fail(err)
	}
	text := v.bytes
	if v.kind == sqlite3.TEXT {
		v = column.typed(text)
	}
	fed, ref := c.query.source.fed, schema.Ref{Table: c.access.relation.Source.Name, Column: column.name}
	_, numeric := Numeric(v.bytes)
	if numeric && v.kind == sqlite3.TEXT || v.kind == sqlite3.FLOAT && fed.isCode(ref, text, v.float()) {
		return fed.fail(textFound{ref})
	}
	v.result(ctx)
	return nil
}

// mayListOddText reports whether the members of an IN may include text such as 007, which SQLite would hand over as
// the number 7. A feed could not then tell which key is meant.
func (q *query) mayListOddText() bool {
	fed := q.source.fed
	if fed.quotesOddText == nil {
		fed.quotesOddText = new(slices.ContainsFunc(tokensOf(q.sql), func(token lex.Token) bool {
			text, _ := spellingOf(token)
			return token.Kind == lex.String && isOdd(text)
		}))
	}
	return fed.asText != nil || *fed.quotesOddText
}

// isOdd reports whether text equals a number without being how an integer is written, as 007 and 1.5 do.
func isOdd(text string) bool {
	if _, isInteger := Exact(text); isInteger {
		return false
	}
	_, isNumber := Numeric(text)
	return isNumber
}

// fractions is what a statement has met in a loose column.
type fractions struct {
	areCodes, areAmounts bool
	// lengths has that of the first spelling of each number.
	lengths map[float64]int
}

// isCode reports whether a fraction is a code, of which 1.1 and 1.10 are two: by its column's name, or because that
// number has been met in another spelling. The name of a column such as value says nothing, so its table's stands in.
func (f *feeding) isCode(column schema.Ref, text string, number float64) bool {
	const mostKept, longestCode = 100_000, 14
	met := f.fractions[column]
	if met == nil {
		name := column.Column
		if name == "value" || name == "member" {
			name = column.Table
		}
		met = &fractions{areAmounts: words.NamesAmounts(name), lengths: map[float64]int{}}
		met.areCodes = words.NamesCodes(name) && !met.areAmounts
		f.fractions[column] = met
	}
	if met.areCodes || met.areAmounts || len(text) > longestCode {
		return met.areCodes
	}
	length, seen := met.lengths[number]
	if !seen && len(met.lengths) < mostKept {
		met.lengths[number] = len(text)
	}
	return seen && length != len(text)
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func isWhole(text string) bool {
	text = strings.TrimPrefix(text, "-")
	return isDigits(text) && (text[0] != '0' || text == "0")
}

// isFraction wants a sign in an exponent, since 1e5 is as likely to be hexadecimal.
func isFraction(text string) bool {
	const floatDigits = 17
	if text == "" || text[0] > '9' {
		return false
	}
	mantissa, exponent, scaled := strings.Cut(strings.Replace(text, "E", "e", 1), "e")
	whole, fraction, pointed := strings.Cut(mantissa, ".")
	return (pointed || scaled) && (isWhole(whole) || pointed && strings.TrimPrefix(whole, "-") == "") && (!pointed || isDigits(fraction)) &&
		(!scaled || strings.IndexAny(exponent, "+-") == 0 && isDigits(exponent[1:])) &&
		len(strings.Trim(whole+fraction, "-0")) <= floatDigits
}

// Numeric returns the number that SQLite takes text for when it is compared with one.
func Numeric(text string) (number float64, ok bool) {
	text, _, _ = strings.Cut(text, "\x00") // SQLite may look no further
	text = strings.Trim(text, " \t\n\v\f\r")
	if text == "" || text[0] > '9' || strings.Trim(text, "0123456789+-.eE") != "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil || errors.Is(err, strconv.ErrRange)
}

// looseCollation is how a loose column compares as text.
const looseCollation = "paddock_loose"

// compareLoosely puts numbers first, by size, so that 9 is less than 18. Only the same bytes are equal.
func compareLoosely(a, b []byte) int {
	if bytes.Equal(a, b) {
		return 0
	}
	first, firstIsNumber := Numeric(string(a))
	second, secondIsNumber := Numeric(string(b))
	switch {
	case firstIsNumber && secondIsNumber:
		return cmp.Or(cmp.Compare(first, second), bytes.Compare(a, b))
	case firstIsNumber:
		return -1
	case secondIsNumber:
		return 1
	default:
		return bytes.Compare(a, b)
	}
}

// hashLoosely is the same for any two values that some affinity or collation of the source makes equal.
func hashLoosely(v value) uint64 {
	if v.isNumber() {
		return hashFloat(v.float())
	}
	text, _, _ := strings.Cut(v.bytes, "\x00") // NOCASE looks no further
	if number, numeric := Numeric(text); numeric {
		return hashFloat(number)
	}
	return maphash.String(hashSeed, fold(strings.TrimRight(text, " ")))
}

// LooseOrder is a column's declaration for text that sorts as numbers do, on a connection that has AddLooseOrder.
const LooseOrder = "TEXT COLLATE " + looseCollation

// AddLooseOrder adds the collation of LooseOrder.
func AddLooseOrder(conn *sqlite3.Conn) error {
	return conn.CreateCollation(looseCollation, compareLoosely)
}
