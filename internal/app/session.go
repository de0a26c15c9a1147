package app

import (
	"cmp"
	"context"
	"time"

	"github.com/paddock/paddock/internal/ask/glossary"
	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/base/attribute"
	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/ledger"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Caller is who is asking, by which door, and of which connection. The connection may be left out when there is one.
type Caller = ledger.Caller

// The kinds of caller.
const (
	AppUser  = ledger.AppUser
	Operator = ledger.Operator
	Person   = ledger.Person
)

// Session is one caller's use of one connection. It is cheap, holds nothing that needs closing, and is safe for
// concurrent use. Besides asking and querying, it leads to History, Verified, Writer and Inspection.
type Session struct {
	app        *App
	caller     Caller
	connection *connection
	fence      *fence.Fence
	masker     secret.Masker
}

// Session opens the caller's connection if it is not open yet. An error from that may name hidden things, so it is for
// the operator.
func (a *App) Session(ctx context.Context, caller Caller) (*Session, error) {
	found, err := a.find(caller.Connection)
	if err != nil {
		return nil, err
	}
	open, err := found.open(ctx)
	if err != nil {
		return nil, err
	}
	caller.Connection, caller.Attributes = found.name, attribute.New(nil, caller.Attributes)
	return &Session{app: a, caller: caller, connection: found, fence: open, masker: a.masker.With(open.Secrets()...)}, nil
}

// Connection returns the connection's name.
func (s *Session) Connection() string { return s.caller.Connection }

// SendRows returns the sharing mode that the operator set for this connection.
func (s *Session) SendRows() egress.Mode { return s.connection.SendRows }

// Knowledge returns the operator's definitions for this connection.
func (s *Session) Knowledge() glossary.Knowledge { return s.connection.Knowledge }

// Admit fails unless the caller has every attribute that the row filters use.
func (s *Session) Admit() error { return s.fence.Admit(s.caller.Attributes) }

// Schema returns what is visible, with the glossary's notes. Callers must not change it.
func (s *Session) Schema(ctx context.Context) (*schema.Catalog, error) {
	return s.database(nil).Schema(ctx)
}

// Query runs a person's own SQL through the fence, with no model.
func (s *Session) Query(ctx context.Context, sql string) (result *table.Result, err error) {
	err = s.record(ctx, ledger.Heading{Action: "query", Input: sql, Brief: true}, func(database *tools.Database) error {
		result, err = database.Query(ctx, sql)
		return err
	})
	return result, err
}

// Export runs SQL through the fence with no row cap, and holds none of its rows. A zero timeout means the usual one.
func (s *Session) Export(ctx context.Context, sql string, timeout time.Duration, sink table.Sink) error {
	return s.record(ctx, ledger.Heading{Action: "export", Input: sql}, func(database *tools.Database) error {
		return database.Stream(ctx, sql, cmp.Or(timeout, database.Limits.Timeout), sink)
	})
}

// Compiles reports whether sql compiles, which does not depend on any row.
func (s *Session) Compiles(ctx context.Context, sql string) bool {
	_, err := s.fence.Compile(ctx, s.caller.Attributes, sql)
	return err == nil
}

// record does some work as one entry of the ledger.
func (s *Session) record(ctx context.Context, heading ledger.Heading, work func(*tools.Database) error) error {
	database, err := s.begin(ctx, heading)
	if err != nil {
		return err
	}
	return database.Recording.Finish(ctx, ledger.Ending{Outcome: ledger.OK, Err: work(database)})
}

// begin starts an entry of the ledger, and returns the database that records into it.
func (s *Session) begin(ctx context.Context, heading ledger.Heading) (*tools.Database, error) {
	heading.Caller = s.caller
	recording, err := s.app.ledger.Begin(ctx, heading, s.masker.MaskSecrets)
	if err != nil {
		return nil, err
	}
	return s.database(recording), nil
}

func (s *Session) database(recording *ledger.Recording) *tools.Database {
	return &tools.Database{
		Name:      s.caller.Connection,
		Fence:     s.fence,
		Viewer:    s.caller.Attributes,
		Limits:    s.app.options.Limits.OrDefaults(),
		Recording: recording,
		Knowledge: s.connection.Knowledge,
		Now:       s.fence.Now(),
	}
}
