package sqlite

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// An attribute is text, and SQLite turns text into a number only beside a column with a numeric type. Elsewhere it equals
// no number and is greater than all, so that coalesce(level, 0) <= :level would show every row. So each is written to suit
// its operand: the other side of its comparison.

type operand int

const (
	// unknown is any other expression. It is made text, and a comparison by size still orders numbers as numbers.
	unknown operand = iota
	// untyped is a column or a call that converts nothing, so the attribute takes the type of each of its values.
	untyped
	// typed is text, or converts the attribute by itself.
	typed
	// numbers is meant to hold nothing else.
	numbers
	// times is a column or a call that gives dates or times, which may be text or numbers.
	times
)

var typedFunctions = strings.Fields(`cast lower upper trim ltrim rtrim substr substring replace hex printf format concat concat_ws`)

// operandOf looks for a column in each table that the filter names. If one has no type, that suits the others too.
func operandOf(use fence.Use, tables []*schema.Table) operand {
	var kinds []affinity
	declared := ""
	for _, t := range tables {
		for _, c := range t.Columns {
			if fold(c.Name) == fold(use.Column) {
				kinds = append(kinds, affinityOf(strings.TrimSuffix(fold(c.Type), "any")))
				declared += " " + fold(c.Type)
			}
		}
	}
	switch {
	case use.Arithmetic:
		return numbers
	case slices.Contains(typedFunctions, use.Function):
		return typed
	case slices.Contains([]string{"date", "time", "datetime", "strftime"}, use.Function):
		return times
	case use.Function != "", slices.Contains(kinds, blobAffinity):
		return untyped
	case kinds == nil && fold(use.Column) == "value": // of json_each
		return untyped
	case kinds == nil:
		return unknown
	case slices.Contains(kinds, textAffinity):
		return typed
	case strings.Contains(declared, "date"), strings.Contains(declared, "time"):
		return times
	case slices.Contains(kinds, numericAffinity) && !declaresNumbers().MatchString(declared): // as any unknown type has
		return typed
	default:
		return numbers
	}
}

var declaresNumbers = words.Pattern(`\b(?:dec|num|money|bool)`)

// jsonMembers finds a list of json_each's values, which a plus sign lets SQLite convert.
var jsonMembers = words.Pattern(`(?i)(AS TEXT\) COLLATE BINARY\s+(?:NOT\s+)?IN\s*\(\s*SELECT\s+)(value\s+FROM\s+json_)`)

func (r *relation) typedCondition(attribute func(fence.Use) string) string {
	operands := r.operands
	sql := r.Filter.Render(func(use fence.Use) string {
		text, operand := attribute(use), operands[0]
		operands = operands[1:]
		if use.List {
			return members + "(" + text + ")"
		}
		switch {
		case use.Exact:
		case operand == times:
			text = "CASE WHEN " + text + hasDigit + " THEN " + text + " END" // the same for all rows, so that an index serves
		case operand == untyped, operand == unknown, use.Function == "cast":
			text = asBound(text, use.Side)
		}
		number := "CAST(" + text + " AS NUMERIC)"
		isNumber, otherwise := number+" = "+text, " END"
		if use.Exact {
			otherwise = " ELSE " + text + " END" // and is not NULL, for IS
		}
		switch isText := "typeof(" + use.Operand + ") = 'text'"; operand {
		case numbers:
			text = "CASE WHEN " + isNumber + " THEN " + number + otherwise
		case untyped:
			if use.Exact { // beside the tenant 7 there may be a 07
				isNumber = "CAST(" + number + " AS TEXT) = " + text
			}
			text = "CASE WHEN " + isText + " THEN " + text + " WHEN " + isNumber + " THEN " + number + otherwise
		case unknown:
			text = "CAST(" + text + " AS TEXT)"
		}
		switch {
		case use.Exact:
			text += " COLLATE BINARY"
		case operand == unknown:
			text += " COLLATE " + sizeCollation
		}
		return " " + text + " "
	})
	return jsonMembers().ReplaceAllString(sql, "$1+$2")
}

// sizeCollation only ever compares two values, so it need not be an order of all.
const sizeCollation = "paddock_size"

func compareBySize(a, b []byte) int {
	first, firstIsNumber := Numeric(string(a))
	second, secondIsNumber := Numeric(string(b))
	if firstIsNumber && secondIsNumber {
		return cmp.Compare(first, second)
	}
	return bytes.Compare(a, b)
}

const hasDigit = " GLOB '*[0-9]*'"

// asBound makes an attribute NULL where it is a word and the other side is a number or a date. Every word sorts above those,
// so an attribute such as `undefined` would let every row through.
func asBound(attribute, side string) string {
	if side == "" {
		return attribute
	}
	isFigure := "ltrim(" + side + ", '-') GLOB '[0-9]*'"
	return "CASE WHEN " + attribute + hasDigit + " OR (" + isFigure + ") IS NOT 1 THEN " + attribute + " END"
}
