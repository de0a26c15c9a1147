package sqlite

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// An attribute is text, and SQLite turns text into a number only beside a column with a numeric type. Elsewhere it equals
// no number and is greater than all, so that coalesce(level, 0) <= :level would show every row. So each is written to suit
// its operand: the other side of its comparison.

type operand int

const (
	// computed is any expression. It is made text, and a comparison by size still orders numbers as numbers.
	computed operand = iota
	// untyped is a column that converts nothing, so the attribute takes the type of each of its values.
	untyped
	typed
	// numbers is a typed column that is meant to hold nothing else.
	numbers
	// pinnedNumber is one that the whole filter equates with the attribute.
	pinnedNumber
)

// operandOf looks for the column in each table that the filter names. If one has no type, that suits the others too.
func (r *relation) operandOf(use fence.Use, tables []*schema.Table) operand {
	if use.Column == "" || use.Computed {
		return computed
	}
	var kinds []affinity
	for _, t := range tables {
		for _, c := range t.Columns {
			switch kind := affinityOf(c.Type); {
			case fold(c.Name) != fold(use.Column):
			case kind == blobAffinity || fold(c.Type) == "any":
				return untyped
			case kind.isNumeric() && len(tables) == 1 && slices.Contains(r.pinned, c.Name) && r.root != 0:
				return pinnedNumber
			default:
				kinds = append(kinds, kind)
			}
		}
	}
	switch {
	case kinds == nil && fold(use.Column) == "value": // of json_each
		return untyped
	case kinds == nil: // an alias, or a keyword
		return computed
	case slices.Contains(kinds, textAffinity), slices.Contains(kinds, numericAffinity): // which dates have
		return typed
	default:
		return numbers
	}
}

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
		number := "CAST(" + text + " AS NUMERIC)"
		switch operand {
		case pinnedNumber: // the same conversion as the comparison's own, but done once and not for every row
			text = "CASE WHEN " + number + " = " + text + " THEN " + number + " ELSE " + text + " END"
		case untyped:
			text = "CASE WHEN typeof(" + use.Operand + ") <> 'text' AND " + number + " = " + text +
				" THEN " + number + " WHEN typeof(" + use.Operand + ") = 'text' THEN " + text + " END"
		case computed:
			text = "CAST(" + text + " AS TEXT)"
		}
		switch {
		case use.Exact:
			text += " COLLATE BINARY"
		case operand == computed:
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

// checkBounds fails if an attribute that bounds a number is none, as `undefined` would be above every number.
func (l *layout) checkBounds(attributes func(string) []string) error {
	for _, r := range l.relations {
		for i, operand := range r.operands {
			use := r.Filter.Uses[i]
			if operand != numbers || use.Exact || use.List {
				continue
			}
			if _, isNumber := Numeric(attributes(use.Attribute)[0]); !isNumber {
				return fault.New(fault.Config, "the viewer attribute %q is compared with a number, but is not one; "+
					"pass a number", use.Attribute)
			}
		}
	}
	return nil
}
