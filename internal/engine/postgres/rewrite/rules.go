// Package rewrite turns untrusted SQL into a statement that can reach only what its rules show. It does no I/O.
//
// A statement goes through four steps. The screen admits known constructs, functions, operators and types. The binder
// finds what each name stands for, and which tables need a barrier. The text is then edited so that every table is a
// generated name. Last, the result is parsed again, and must be the tree that was checked.
package rewrite

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
)

// Rules are all that a statement may name.
type Rules struct {
	// Major is the server's major version.
	Major              int
	Database, Encoding string
	// Path lists the schemas in which a name without one is sought.
	Path []string
	// Tables is keyed by schema and name.
	Tables map[[2]string]*Table

	// Functions, Types and Operators are keyed by every spelling that is allowed: "name" and "schema.name".
	Functions map[string]Function
	// Types gives the schema to write before the name, if any.
	Types     map[string]string
	Operators map[string]bool
	// Callable holds the names, in lower case, that would call a function or cast to a type which is not allowed, if
	// they were written after a dot and were no column.
	Callable map[string]bool
	// OddComparisons means that a comparison of built-in types may not be the built-in one, so none counts as harmless.
	OddComparisons bool
}

// Function is an allowed function.
type Function struct {
	// Schema is written before the name. Without one, every function of that name on the path is allowed.
	Schema string
}

// Table is the visible part of a table or view.
type Table struct {
	// ID is the name for messages.
	ID           string
	Schema, Name string
	Columns      []Column
	PrimaryKey   []string
	// Key tells its visible rows apart, if any visible columns do.
	Key   []string
	Guard Guard
	// Computed means that reading it evaluates expressions, which may fail.
	Computed bool
	// Bare means that it is one stored table with nothing hidden, so that a plan may say how it is read.
	Bare bool
	// Definition is set for a view that is expanded, and Ordered if that gives its rows in an order of visible values.
	Definition string
	Ordered    bool
	// ConvertsUTC means that the definition is to get times as they are stored.
	ConvertsUTC bool
	// Select returns the query for the visible columns and rows: of the table, or else of these rows. With asStored,
	// times in UTC are not moved to the session's zone.
	Select func(bind Binder, rows string, asStored bool) string
}

// Column is a visible column.
type Column struct {
	Name  string
	Class Class
	// Sized means that its type gives every value one scale or length, as numeric(8,2) does.
	Sized bool
	// Indexed means that an index can find the visible rows that have one value.
	Indexed bool
	// Ungroupable is its type, in SQL, if that has no equality.
	Ungroupable string
	// Vector is set for vectors of a fixed length, in a table with an index of vectors.
	Vector *Vector
}

// Guard says what keeps a statement away from what is hidden of a table.
type Guard int

// The guards, from weakest to strongest.
const (
	// Open tables have nothing hidden.
	Open Guard = iota
	// Barrier tables get one unless the statement is settled. Harmless comparisons are copied inside it, to reach the indexes.
	Barrier
	// Sealed tables always get one, with nothing copied, since even a comparison could pick a hidden row that fails.
	Sealed
)

// Class is a family of types whose comparisons with each other cannot fail. The empty class is none of them.
// Text and enum classes end in a slash and the collation or type.
type Class string

// The classes.
const (
	Integer  Class = "integer"
	Float    Class = "float"
	Numeric  Class = "numeric"
	Boolean  Class = "boolean"
	Datetime Class = "datetime"
	Time     Class = "time"
	UUID     Class = "uuid"
	Bytes    Class = "bytes"
	Text     Class = "text/"
	Padded   Class = "padded/"
	Enum     Class = "enum/"

	// Only constants have these.
	quotedLiteral Class = "literal"
	interval      Class = "interval"
)

// ClassOf returns the class of the built-in type with this name in pg_type.
func ClassOf(typeName string) Class {
	switch typeName {
	case "int2", "int4", "int8":
		return Integer
	case "float4", "float8":
		return Float
	case "numeric":
		return Numeric
	case "bool":
		return Boolean
	case "date", "timestamp", "timestamptz":
		return Datetime
	case "time":
		return Time
	case "uuid":
		return UUID
	case "bytea":
		return Bytes
	case "text", "varchar":
		return Text
	case "bpchar":
		return Padded
	default:
		return ""
	}
}

func (c Class) in(family Class) bool { return strings.HasPrefix(string(c), string(family)) }

// table finds a table as the server would if nothing else existed.
func (r *Rules) table(database, schema, name string) (*Table, error) {
	schemas := r.Path
	if schema != "" {
		schemas = []string{schema}
	}
	for _, candidate := range schemas {
		if table := r.Tables[[2]string{candidate, name}]; table != nil && (database == "" || database == r.Database) {
			return table, nil
		}
	}
	written := strings.TrimLeft(database+"."+schema+"."+name, ".")
	var known []string
	for _, table := range r.Tables {
		if strings.EqualFold(table.Name, name) {
			known = append(known, quote(table.Schema)+"."+quote(table.Name))
		}
	}
	if len(known) > 0 {
		return nil, fault.New(fault.NotFound, "table %q does not exist; did you mean %s?", written, slices.Min(known))
	}
	for _, table := range r.Tables {
		known = append(known, table.ID)
	}
	return nil, fault.New(fault.NotFound, "table %q does not exist%s", written, suggestion(written, known))
}

func suggestion(name string, known []string) string {
	slices.Sort(known)
	return "; " + words.Suggest(name, known, "see the schema for what there is")
}
