package ledger

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/attribute"
)

// Entry is one recorded piece of work.
type Entry struct {
	ID   int64     `json:"id"`
	Time time.Time `json:"time"`
	Heading
	// Outcome is "unfinished" while the work runs, and for good if the process was killed.
	Outcome      string `json:"outcome"`
	Error        string `json:"error,omitempty"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
	CachedTokens int    `json:"cached_tokens"`
	ElapsedMS    int64  `json:"elapsed_ms"`
}

// Statement is SQL that was handed to the fence.
type Statement struct {
	Time      time.Time `json:"time"`
	Action    string    `json:"action"`
	SQL       string    `json:"sql"`
	Outcome   string    `json:"outcome"`
	Error     string    `json:"error,omitempty"`
	Rows      int       `json:"rows"`
	Truncated bool      `json:"truncated"`
	ElapsedMS int64     `json:"elapsed_ms"`
}

// Request is one body that was sent to a model.
type Request struct {
	Time        time.Time `json:"time"`
	Destination string    `json:"destination"`
	Size        int       `json:"size"`
	SHA256      string    `json:"sha256"`
	// Body is nil when only the hash was kept.
	Body *string `json:"body,omitempty"`
}

// Filter selects entries. Its zero value selects all.
type Filter struct {
	ID int64
	// Owner selects exactly one caller's entries. Use it wherever a caller reads the ledger.
	Owner *Caller
	// User and Attributes select every viewer that has them, whatever else it has.
	User       string
	Attributes attribute.Set

	Door         string
	Connection   string
	Conversation string
	Outcome      string
	Since        time.Time
	// Text is looked for in the question and in each statement.
	Text string
	// Limit, if positive, selects only the newest entries.
	Limit int
}

// conditions gathers a WHERE clause with its arguments.
type conditions struct {
	terms []string
	args  []any
}

func (c *conditions) add(applies bool, term string, values ...any) {
	if applies {
		c.terms = append(c.terms, term)
		c.args = append(c.args, values...)
	}
}

func (c *conditions) sql() string { return cmp.Or(strings.Join(c.terms, " AND "), "true") }

// limitOf returns the argument of a LIMIT, where zero stands for none.
func limitOf(rows int) int { return cmp.Or(rows, math.MaxInt32) }

func (l *Ledger) selection(f Filter) (c conditions) {
	c.add(f.ID != 0, "id = ?", f.ID)
	if f.Owner != nil {
		c.add(true, owned, l.as(*f.Owner)...)
	}
	c.add(f.User != "", `"user" = ?`, f.User)
	for name, values := range f.Attributes {
		for _, value := range values {
			c.add(true, l.store.hasAttribute(), name, value)
		}
	}
	c.add(f.Door != "", "door = ?", f.Door)
	c.add(f.Connection != "", "connection = ?", f.Connection)
	c.add(f.Conversation != "", "conversation = ?", f.Conversation)
	c.add(f.Outcome != "", "outcome = ?", f.Outcome)
	c.add(!f.Since.IsZero(), "started >= ?", f.Since.UnixMilli())
	c.add(f.Text != "", `(lower(input) <> replace(lower(input), lower(?), '') OR EXISTS (
		SELECT 1 FROM statements WHERE entry = entries.id AND lower(sql) <> replace(lower(sql), lower(?), '')))`, f.Text, f.Text)
	return c
}

// Entries returns the selected entries, newest first.
func (l *Ledger) Entries(ctx context.Context, filter Filter) ([]Entry, error) {
	fields := func(e *Entry) []any {
		return []any{&e.ID, millis{&e.Time}, &e.Kind, &e.User, fromJSON{&e.Attributes}, &e.Door, &e.Connection, &e.Role,
			&e.Action, &e.Input, &e.Conversation, &e.Provider, &e.Model, &e.SendRows, &e.Outcome, &e.Error,
			&e.InputTokens, &e.OutputTokens, &e.CachedTokens, &e.ElapsedMS}
	}
	selected := l.selection(filter)
	return collect(ctx, l, fields, `
		SELECT id, started, kind, "user", attributes, door, connection, role, action,
			input, conversation, provider, model, send_rows, outcome, error,
			input_tokens, output_tokens, cached_tokens, elapsed_ms
		FROM entries WHERE `+selected.sql()+` ORDER BY id DESC LIMIT ?`, append(selected.args, limitOf(filter.Limit))...)
}

// Statements returns an entry's statements in order.
func (l *Ledger) Statements(ctx context.Context, entry int64) ([]Statement, error) {
	return collect(ctx, l, func(s *Statement) []any {
		return []any{millis{&s.Time}, &s.Action, &s.SQL, &s.Outcome, &s.Error, &s.Rows, &s.Truncated, &s.ElapsedMS}
	}, `SELECT started, action, sql, outcome, error, rows, truncated, elapsed_ms FROM statements WHERE entry = ? ORDER BY id`, entry)
}

// Requests returns what was sent for an entry in order, with the bodies only if asked.
func (l *Ledger) Requests(ctx context.Context, entry int64, withBodies bool) ([]Request, error) {
	return collect(ctx, l, func(r *Request) []any {
		return []any{millis{&r.Time}, &r.Destination, &r.Size, &r.SHA256, &r.Body}
	}, `SELECT sent, destination, size, sha256, CASE WHEN ? = 1 THEN body END
		FROM requests WHERE entry = ? ORDER BY id`, withBodies, entry)
}
