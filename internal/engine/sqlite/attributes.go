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
	// truths is a column that is declared boolean, which may hold numbers or text.
	truths
	// times is a column or a call that gives dates or times, which may be text or numbers.
	times
)

var typedFunctions = strings.Fields(`cast strftime lower upper trim ltrim rtrim substr substring replace hex printf format concat concat_ws`)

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
	case slices.Contains([]string{"date", "time", "datetime"}, use.Function):
		return times
	case use.Function != "", slices.Contains(kinds, blobAffinity):
		return untyped
	case kinds == nil && fold(use.Column) == "value": // of json_each
		return untyped
	case kinds == nil:
		return unknown
	case strings.Contains(declared, "bool"):
		return truths
	case strings.Contains(declared, "date"), strings.Contains(declared, "time"):
		return times
	case slices.Contains(kinds, textAffinity),
		slices.Contains(kinds, numericAffinity) && !declaresNumbers().MatchString(declared): // as any unknown type has
		return typed
	default:
		return numbers
	}
}

var declaresNumbers = words.Pattern(`\b(?:dec|num|money)`)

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
		case use.Exact && use.Wrapped && operand == unknown && use.Side != "": // a cast would convert nothing from within
			operand, use.Operand = untyped, use.Side
		case use.Exact:
		case operand == times:
			text = "CASE WHEN " + isFigure(text) + " THEN " + text + " END" // the same for all rows, so that an index serves
		case operand == untyped, operand == unknown:
			return " " + asBound(text, use.Side) + " COLLATE " + sizeCollation + " "
		case use.Function == "cast", use.Function == "strftime":
			text = asBound(text, use.Side)
		}
		switch operand {
		case numbers:
			text = asNumberIfOne(text, use.Exact)
		case truths:
			text = "CASE WHEN typeof(" + use.Operand + ") = 'text' THEN " + text + " ELSE CASE lower(" + text + ")" +
				" WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE " + asNumberIfOne(text, use.Exact) + " END END"
		case untyped: // beside the tenant 7 there may be a 07
			number := "CAST(" + text + " AS NUMERIC)"
			text = "CASE WHEN typeof(" + use.Operand + ") <> 'text' AND CAST(" + number + " AS TEXT) = " + text +
				" THEN " + number + " ELSE " + text + " END"
		case unknown:
			text = "CAST(" + text + " AS TEXT)"
		}
		if use.Exact {
			text += " COLLATE BINARY"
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
		firstKey, firstIsWhole := Exact(string(a))
		if secondKey, isWhole := Exact(string(b)); firstIsWhole && isWhole { // as floats, large ones would be equal
			return cmp.Compare(firstKey, secondKey)
		}
		return cmp.Compare(first, second)
	}
	return bytes.Compare(a, b)
}

// asNumberIfOne makes a word NULL, unless it is kept, as IS needs.
func asNumberIfOne(attribute string, keepsWord bool) string {
	number := "CAST(" + attribute + " AS NUMERIC)"
	sql := "CASE WHEN " + number + " = " + attribute + " THEN " + number
	if keepsWord {
		sql += " ELSE " + attribute
	}
	return sql + " END"
}

func isFigure(sql string) string { return "ltrim(" + sql + ", '-') GLOB '[0-9]*'" }

// asBound makes an attribute a number where the other side is one, and NULL where it is a word and that side is a number or a
// date. Every word sorts above those, so an attribute such as `undefined` would let every row through.
func asBound(attribute, side string) string {
	if side == "" {
		return "CAST(" + attribute + " AS TEXT)"
	}
	return "CASE WHEN typeof(" + side + ") IN ('integer', 'real') THEN " + asNumberIfOne(attribute, false) +
		" WHEN " + attribute + " GLOB '*[0-9]*' OR (" + isFigure(side) + ") IS NOT 1 THEN " + attribute + " END"
}
