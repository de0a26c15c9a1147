package sqlitefence

import (
	"bytes"
	"cmp"
	"errors"
	"hash/maphash"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
)

// LooseType is the type of a fed column whose store knows only bytes. Each value is typed by itself, so that no other
// row, which may be hidden, has a say.
const LooseType = "ANY"

// Exact returns an integer if raw is how one is always written, or else text, or else the bytes. No two inputs give
// the same value.
func Exact(raw string) any {
	if isWhole(raw) && raw != "-0" {
		if integer, err := strconv.ParseInt(raw, 10, 64); err == nil {
			return integer
		}
	}
	if !utf8.ValidString(raw) {
		return []byte(raw)
	}
	return raw
}

// Loose is Exact, but it also reads a fraction that a float can hold, such as 19.90 or 1e-07.
func Loose(raw string) any {
	if isFraction(raw) {
		if number, err := strconv.ParseFloat(raw, 64); err == nil {
			return number
		}
	}
	return Exact(raw)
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
	return (pointed || scaled) && isWhole(whole) && (!pointed || isDigits(fraction)) &&
		(!scaled || strings.IndexAny(exponent, "+-") == 0 && isDigits(exponent[1:])) &&
		len(strings.Trim(whole+fraction, "-0")) <= floatDigits
}

// Numeric returns the number that SQLite takes text for when it is compared with one.
func Numeric(text string) (number float64, ok bool) {
	text = strings.Trim(text, " \t\n\v\f\r")
	if text == "" || text[0] > '9' || strings.Trim(text, "0123456789+-.eE") != "" || strings.ContainsAny(text, "xX_") {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil || errors.Is(err, strconv.ErrRange)
}

// looseCollation is how a row filter compares a loose column.
const looseCollation = "loose"

// compareLoosely puts numbers first, by size. Two texts are equal only if Loose makes the same number of both.
func compareLoosely(a, b []byte) int {
	if bytes.Equal(a, b) {
		return 0
	}
	first, second := rankLoosely(string(a)), rankLoosely(string(b))
	return cmp.Or(cmp.Compare(first.class, second.class), first.number.compare(second.number), cmp.Compare(first.text, second.text))
}

type looseRank struct {
	class  int
	number value
	text   string
}

func rankLoosely(text string) looseRank {
	number, numeric := Numeric(text)
	if !numeric {
		return looseRank{class: 1, text: text}
	}
	rank := looseRank{number: valueOf(Loose(text))}
	if !rank.number.isNumber() {
		rank = looseRank{number: valueOf(number), text: text}
	}
	if f := rank.number.float(); rank.number.kind == sqlite3.FLOAT && f == math.Trunc(f) && math.Abs(f) < math.MaxInt64 {
		rank.number = valueOf(int64(f)) // so that 5.0 ties with 5
	}
	return rank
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
