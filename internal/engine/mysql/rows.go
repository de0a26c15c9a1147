package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/engine/mysql/rewrite"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
)

// request is a rewritten statement with its values.
type request struct {
	rewrite.Query
	written   string
	arguments []driver.NamedValue
	rowLimit  int
}

func newRequest(statement fence.Statement, query *rewrite.Query) (request, error) {
	r := request{Query: *query, written: statement.SQL(), rowLimit: statement.RowLimit()}
	for i, parameter := range query.Parameters {
		text := statement.Plan().MaskKey
		if !parameter.MaskKey {
			text = statement.Attribute(parameter.Attribute)[parameter.Index]
		}
		value, ok := bind(text, parameter.Numeric)
		// A word such as all may be meant for another part of the filter. Here it then selects nothing.
		isWordElsewhere := slices.ContainsFunc(query.Parameters, func(other rewrite.Parameter) bool {
			return other.Attribute == parameter.Attribute && !other.Numeric && !other.Temporal
		})
		switch isDate := !parameter.Temporal || dateText().MatchString(text); {
		case !ok && parameter.Sentinel == "'"+text+"'":
		case !ok && parameter.HandedOn && parameter.Sentinel == "" && isWordElsewhere:
			value = nil
		case !ok:
			return r, fault.New(fault.Config, "the viewer attribute %q is compared with a number, but is not one; "+
				"pass a number", parameter.Attribute)
		case !isDate && isWordElsewhere:
			value = nil
		case !isDate:
			return r, fault.New(fault.Config, "the viewer attribute %q is compared with a date, but is not one; "+
				"write it as 2024-12-31", parameter.Attribute)
		}
		r.arguments = append(r.arguments, driver.NamedValue{Ordinal: i + 1, Value: value})
	}
	return r, nil
}

// dateText matches a day, with or without a time. MariaDB takes other text for the year 0, which every date is after.
var dateText = words.Pattern(`^\d{4}[-/]?(0?[1-9]|1[0-2])[-/]?(0?[1-9]|[12]\d|3[01])(\d{6}|[ T][\d:.]+(Z|[-+][\d:]+)?)?$`)

// bind fails for text that is compared with a number and is not one: the servers would take "1abc" for tenant 1, and
// "abc" for tenant 0. A whole number goes as such, as they may compare text as a double, which confuses large keys.
func bind(attribute string, numeric bool) (driver.Value, bool) {
	if !numeric {
		return attribute, true
	}
	if n, err := strconv.ParseInt(attribute, 10, 64); err == nil {
		return n, true
	}
	if n, err := strconv.ParseUint(attribute, 10, 64); err == nil {
		return n, true
	}
	return attribute, rewrite.IsNumber(attribute)
}

// stream runs the request, and gives its rows to the sink.
func (s *session) stream(ctx context.Context, r request, sink table.Sink) error {
	statement, err := s.PrepareContext(ctx, r.SQL)
	if err != nil {
		return compileError(err, r.written)
	}
	defer statement.Close()
	rows, err := statement.(driver.StmtQueryContext).QueryContext(ctx, r.arguments)
	if err != nil {
		return r.failure(err)
	}
	declined, err := s.deliver(rows, r.rowLimit, sink)
	if s.busy {
		s.wire.Close() // or closing the rows would read them all
	}
	rows.Close()
	if err == nil && !s.busy && (r.Computes || r.Recursive) {
		err = s.checkWarnings(ctx, r)
	}
	if err != nil {
		return r.failure(err)
	}
	if declined != nil {
		return sinkError{declined}
	}
	return nil
}

// tryShortcut reports whether the shortcut found enough rows. If not, the sink is to be begun again.
func (s *session) tryShortcut(ctx context.Context, statement fence.Statement, query *rewrite.Query, sink table.Sink) (bool, error) {
	r, err := newRequest(statement, query)
	if err != nil {
		return false, err
	}
	counted := &counting{Sink: sink}
	err = s.stream(ctx, r, counted)
	return counted.rows == query.Wanted, err
}

type counting struct {
	table.Sink
	rows int
}

func (c *counting) Row(values []any) error {
	c.rows++
	return c.Sink.Row(values)
}

// sinkError keeps a sink's error, which may be about a connection too, from being taken for one of the database's.
type sinkError struct{ error }

func (r request) failure(err error) error {
	if r.FailsOnHidden {
		return withheld(err)
	}
	return err
}

// packetSlack allows for a row's framing, and for what the client library has read ahead.
const packetSlack = 1 << 20

// deliver returns the sink's error as declined. It leaves the session busy if the server may have more to send.
func (s *session) deliver(rows driver.Rows, rowLimit int, sink table.Sink) (declined, err error) {
	defer func() { s.wire.metered = false }()
	columns, types := columnsOf(rows)
	values := make([]driver.Value, len(columns))
	declined = sink.Begin(columns)
	// After the last row that was asked for, the end of the result is all that is left to read.
	for read := 0; declined == nil || read == rowLimit && read > 0; read++ {
		s.wire.allow(min(len(columns)*fence.MaxValueBytes, fence.MaxResultBytes) + packetSlack)
		switch err := rows.Next(values); {
		case errors.Is(err, io.EOF):
			return declined, nil
		case s.wire.exceeded:
			s.busy = true
			return fence.ErrTooLarge, nil
		case err != nil:
			return nil, err
		case declined == nil:
			declined = sendRow(sink, types, values)
		}
	}
	s.busy = true
	return declined, nil
}

func sendRow(sink table.Sink, types []serverType, values []driver.Value) error {
	row := make([]any, len(values))
	for i, value := range values {
		if bytes, ok := value.([]byte); ok && len(bytes) > fence.MaxValueBytes {
			return fence.ErrTooLarge
		}
		row[i] = convert(value, types[i])
	}
	return sink.Row(row)
}

// checkWarnings fails if the server gave a wrong answer with only a warning. Their texts are never passed on.
func (s *session) checkWarnings(ctx context.Context, r request) error {
	warnings, err := s.texts(ctx, "SHOW WARNINGS")
	if err != nil {
		return err
	}
	tooDeep := func() error {
		return fault.New(fault.Limit, "the recursion did not end within %d rounds; give it a condition that stops it sooner", maxRecursion)
	}
	for _, warning := range warnings {
		switch code := warning[1]; {
		case code == "1260", code == "1301":
			return fault.New(fault.Limit, "a computed text is longer than the server allows, "+
				"and would have been cut short; compute a shorter one")
		case code == "1931" && s.server.MariaDB:
			return tooDeep()
		case code == "1139" && s.server.MariaDB:
			return fault.New(fault.Failed, "a regular expression is not valid, or too costly to match; correct or simplify it")
		}
	}
	if s.server.MariaDB && r.Recursive && len(warnings) >= maxWarnings {
		return fault.New(fault.Limit, "the query caused so many warnings "+
			"that a recursion cut short would go unnoticed; CAST values instead of mixing types")
	}
	return nil
}
