// Package table holds a query's result with exact values, and writes it in each output format.
package table

import (
	"encoding/hex"
	"math"
	"strconv"
)

// Type is a column's type, the same on every engine. The values appear in JSON output.
type Type string

// The column types. Every type from Date on has string values, in ISO 8601 where that applies.
const (
	Unknown     Type = "unknown"
	Integer     Type = "integer"
	Real        Type = "real"
	Decimal     Type = "decimal"
	Boolean     Type = "boolean"
	Bytes       Type = "bytes"
	Text        Type = "text"
	Date        Type = "date"
	Time        Type = "time"
	Timestamp   Type = "timestamp"
	TimestampTZ Type = "timestamptz"
	Interval    Type = "interval"
	JSON        Type = "json"
	Array       Type = "array"
)

// IsNumeric reports whether the type holds numbers.
func (t Type) IsNumeric() bool { return t == Integer || t == Real || t == Decimal }

// Column is a column of a result. Two may have one name.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	// Format is percent, duration or integer where a metric's definition says how a person reads the numbers.
	Format string `json:"format,omitempty"`
}

// Number is a number kept as its digits: a decimal, or an integer too big for int64.
type Number string

// Result is what a query returned. Each value is nil, bool, int64, float64, Number, string or []byte.
type Result struct {
	Columns []Column
	Rows    [][]any
	// Truncated is true exactly when the query had more rows than Rows holds.
	Truncated bool
	// SourceNotes say what was left out or assumed in reading the data behind this result. They may quote data.
	SourceNotes []string
}

// OfText returns a result with columns of text, and no rows yet.
func OfText(names ...string) *Result {
	result := &Result{}
	for _, name := range names {
		result.Columns = append(result.Columns, Column{Name: name, Type: Text})
	}
	return result
}

// Begin, with Row, makes a Result a Sink that keeps every row. It has no bound, so it is only for small results.
func (r *Result) Begin(columns []Column) error {
	r.Columns = columns
	return nil
}

// Row implements Sink.
func (r *Result) Row(values []any) error {
	r.Rows = append(r.Rows, values)
	return nil
}

// Values returns a column's values.
func (r *Result) Values(column int) []any {
	values := make([]any, len(r.Rows))
	for i, row := range r.Rows {
		values[i] = row[column]
	}
	return values
}

// Warning is one plain sentence about a result or an answer. It may quote data.
type Warning struct {
	Kind    string `json:"kind"`
	Level   string `json:"level"`
	Message string `json:"message"`
}

// The levels of warning: the figure is probably wrong, or something about it is worth knowing.
const (
	Wrong = "wrong"
	Note  = "note"
)

// Warnings returns the source notes as warnings.
func (r *Result) Warnings() (warnings []Warning) {
	for _, note := range r.SourceNotes {
		warnings = append(warnings, Warning{Kind: "source_data", Level: Note, Message: note})
	}
	return warnings
}

// Sink receives a result as it is read: Begin once, even for no rows, then Row for each. It keeps what it is given.
// An error from either stops the query.
type Sink interface {
	Begin(columns []Column) error
	Row(values []any) error
}

// NoteSink is a Sink that also keeps a result's source notes, which it is given after Begin.
type NoteSink interface {
	Sink
	SourceNote(sentence string)
}

// Noting returns a sink that passes on these source notes once it has begun, if the given one keeps any.
func Noting(sink Sink, sentences ...string) Sink {
	if noted, ok := sink.(NoteSink); ok {
		return noting{noted, sentences}
	}
	return sink
}

type noting struct {
	NoteSink
	sentences []string
}

func (n noting) Begin(columns []Column) error {
	err := n.NoteSink.Begin(columns)
	for _, text := range n.sentences {
		n.SourceNote(text)
	}
	return err
}

// Names returns the columns' names in order.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// String returns a value's exact text. NULL is "NULL".
func String(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case Number:
		return string(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return floatString(v)
	case bool:
		return strconv.FormatBool(v)
	case []byte:
		return `\x` + hex.EncodeToString(v)
	default:
		return "NULL"
	}
}

func floatString(v float64) string {
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		return "Infinity"
	case math.IsInf(v, -1):
		return "-Infinity"
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.FormatFloat(v, 'e', -1, 64)
	default:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
}

// Float returns a finite number's nearest float64, for drawing and comparing; ok is false for any other value.
func Float(value any) (number float64, ok bool) {
	switch v := value.(type) {
	case int64:
		number = float64(v)
	case float64:
		number = v
	case Number:
		var err error
		if number, err = strconv.ParseFloat(string(v), 64); err != nil {
			return 0, false
		}
	default:
		return 0, false
	}
	return number, !math.IsNaN(number) && !math.IsInf(number, 0)
}

// InferTypes gives each column of Unknown type the type that its values share. SQLite declares none for an expression.
func (r *Result) InferTypes() {
	for i := range r.Columns {
		if r.Columns[i].Type != Unknown {
			continue
		}
		for _, row := range r.Rows {
			r.Columns[i].Type = widen(r.Columns[i].Type, typeOf(row[i]))
		}
	}
}

func typeOf(value any) Type {
	switch value.(type) {
	case int64:
		return Integer
	case float64:
		return Real
	case Number:
		return Decimal
	case bool:
		return Boolean
	case []byte:
		return Bytes
	case string:
		return Text
	default:
		return Unknown
	}
}

func widen(a, b Type) Type {
	switch {
	case a == b || b == Unknown:
		return a
	case a == Unknown:
		return b
	case a.IsNumeric() && b.IsNumeric():
		return Real
	default:
		return Text
	}
}
