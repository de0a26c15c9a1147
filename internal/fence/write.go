package fence

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Writer is what a Driver also implements if its engine can be written to.
type Writer interface {
	// Caveat says what of the statement could not be rolled back, if anything. It runs nothing of it.
	Caveat(ctx context.Context, sql string) (string, error)
	// Write runs exactly one statement, alone in a transaction, on a connection that it opens for this and then closes:
	// no reading statement ever meets a connection that can write. Any rows go to the sink. It returns the number of rows
	// changed, or -1. With an error it has rolled back, as far as its caveat allows, unless the error wraps ErrInDoubt.
	Write(ctx context.Context, write Write, sink table.Sink) (changed int64, err error)
}

// ErrInDoubt is wrapped by a Writer that lost the server while it may have been committing.
var ErrInDoubt = errors.New("the server did not answer, so it is not known whether the statement was committed; check before repeating it")

// CommitTimeout is how long a Writer waits for a commit. That is not cancelled, as its outcome would then be unknown.
const CommitTimeout = time.Minute

// ErrDeclined is wrapped by Execute when the person says no.
var ErrDeclined = errors.New("the statement was declined, so it was not run")

// Write is a statement that a person has confirmed. Only Execute can make one, and no reading method takes one.
type Write struct {
	sql  string
	zone *time.Location
}

// SQL returns the text that was confirmed.
func (w Write) SQL() string { return w.sql }

// Zone is the one in which times are stored, or nil for the database's own.
func (w Write) Zone() *time.Location { return w.zone }

// Proposal is what a person is shown before a write.
type Proposal struct {
	SQL string
	// Caveat, if set, says that a failure or a cancellation may leave changes behind.
	Caveat string
}

// Written is a committed statement.
type Written struct {
	// Changed is the number of rows, where Counted says that the statement is of a kind that counts them.
	Changed int64
	Counted bool
	// Result is nil unless the statement returns rows.
	Result *table.Result
}

// CheckWritable says why Execute would refuse every statement. This is a guarantee: a write is not fenced, and could
// copy a hidden value into view, so there is none where anything is hidden.
func (f *Fence) CheckWritable() error {
	hides := !f.policy.ShowUnlisted || f.policy.HideCredentials || len(f.policy.Hide) > 0 || len(f.HiddenCredentials()) > 0
	for _, rule := range f.policy.Tables {
		hides = hides || rule.Columns != nil || len(rule.Hide) > 0 || rule.Rows != ""
	}
	if hides {
		return fault.New(fault.Refused, "writes are refused behind a fence that hides anything, because a write could copy a hidden "+
			"value into view; use a connection with `fence: {unlisted: show}`")
	}
	if _, ok := f.driver.(Writer); !ok {
		return fault.New(fault.Refused, "this kind of connection can only be read; writes need SQLite, PostgreSQL or MySQL")
	}
	return nil
}

// Execute runs one statement that writes, once confirm has agreed to it. The time limit starts then.
func (f *Fence) Execute(ctx context.Context, sql string, limits Limits, confirm func(context.Context, Proposal) bool) (*Written, error) {
	if err := f.CheckWritable(); err != nil {
		return nil, err
	}
	if err := screenWrite(f.Dialect(), sql); err != nil {
		return nil, err
	}
	writer := f.driver.(Writer)
	caveat, err := writer.Caveat(ctx, sql)
	if err != nil {
		return nil, fault.From(err)
	}
	if !confirm(ctx, Proposal{SQL: sql, Caveat: caveat}) || ctx.Err() != nil {
		return nil, fault.New(fault.Refused, "%w", ErrDeclined)
	}

	limits = limits.OrDefaults()
	bounded, cancel := context.WithTimeout(ctx, limits.Timeout)
	defer cancel()
	rows := &draining{collector{maxRows: limits.MaxRows}}
	write := Write{sql: sql, zone: f.policy.Zone}
	if write.zone != nil && f.policy.Times == TimesUTC {
		write.zone = time.UTC // or now() would store a time that is not in UTC
	}
	changed, err := writer.Write(bounded, write, rows)
	switch {
	case err == nil:
	case errors.Is(err, ErrInDoubt):
		return nil, fault.New(fault.Failed, "%w", ErrInDoubt)
	case ctx.Err() != nil:
		return nil, fault.From(ctx.Err())
	case bounded.Err() != nil:
		return nil, fault.New(fault.Limit, "the statement was stopped at its time limit of %s; "+
			"narrow it, or raise the timeout", limits.Timeout)
	default:
		return nil, fault.From(err)
	}
	written := &Written{Changed: changed, Counted: changed >= 0 && ChangesOnlyRows(f.Dialect(), sql)}
	if len(rows.result.Columns) > 0 {
		rows.result.InferTypes()
		written.Result = &rows.result
	}
	return written, nil
}

// draining keeps rows up to the caps and drops the rest, since a write has to run to its end.
type draining struct{ collector }

func (d *draining) Row(values []any) error {
	if err := d.collector.Row(values); !errors.Is(err, errEnough) {
		return err
	}
	return nil
}

var (
	rowVerbs    = []string{"INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE"}
	schemaVerbs = []string{"CREATE", "ALTER", "DROP", "TRUNCATE", "RENAME", "COMMENT", "REFRESH"}
)

// wordsOf returns a statement's tokens in upper case, without spaces and comments.
func wordsOf(dialect schema.Dialect, sql string) (words []string) {
	for token := range lex.Tokens(dialect, sql) {
		if !token.IsBlank() {
			words = append(words, strings.ToUpper(token.Text))
		}
	}
	return words
}

// ChangesOnlyRows reports whether sql reads as a statement that changes rows, and not the schema.
func ChangesOnlyRows(dialect schema.Dialect, sql string) bool {
	words := wordsOf(dialect, sql)
	if len(words) == 0 || words[0] != "WITH" {
		return len(words) > 0 && slices.Contains(rowVerbs, words[0])
	}
	for i := 1; i+1 < len(words); i++ {
		// The verb opens or follows a common table expression. FOR UPDATE and replace(…) do neither.
		if (words[i-1] == "(" || words[i-1] == ")") && slices.Contains(rowVerbs, words[i]) && words[i+1] != "(" {
			return true
		}
	}
	return false
}

// IsWrite reports whether sql reads as a statement for Execute. It only chooses a route: each route has its own guards.
func IsWrite(dialect schema.Dialect, sql string) bool {
	words := wordsOf(dialect, sql)
	return len(words) > 0 && slices.Contains(schemaVerbs, words[0]) || ChangesOnlyRows(dialect, sql)
}

// screenWrite spares a person from being asked about what could not run alone in a transaction, or does not read as it
// runs. It is a courtesy: the guarantees are the confirmation, and each engine's refusal of a second statement.
func screenWrite(dialect schema.Dialect, sql string) error {
	switch {
	case len(sql) > MaxSQLBytes || !isText(sql):
		return fault.New(fault.Refused, "a statement must be UTF-8 text of at most %d KiB; "+
			"shorten it, or save it as UTF-8", MaxSQLBytes>>10)
	case !IsWrite(dialect, sql):
		verbs := strings.Join(slices.Concat(rowVerbs, schemaVerbs), ", ")
		return fault.New(fault.Refused, "a write must start with one of %s", verbs)
	}
	for token := range lex.Tokens(dialect, sql) {
		if dialect.Executes(token.Text) {
			return fault.New(fault.Refused, "the server would run the text of a /*! comment; write it out, or leave it out")
		}
	}
	words := wordsOf(dialect, sql)
	end := slices.Index(words, ";")
	hasBody := end > 0 && words[0] == "CREATE" && slices.Contains(words[:end], "BEGIN")
	if end >= 0 && !hasBody && slices.ContainsFunc(words[end:], func(word string) bool { return word != ";" }) {
		return SeveralStatements()
	}
	return nil
}

// SeveralStatements is the refusal of a write that is more than one statement.
func SeveralStatements() error {
	return fault.New(fault.Refused, "a write is one statement, which is confirmed and run alone; send each by itself")
}
