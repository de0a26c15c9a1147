package sqlite

import (
	"cmp"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
)

// query is one statement's life on a session.
type query struct {
	source    *source
	mirror    *mirror
	statement fence.Statement
	sql       string
	compiled  *sqlite3.Stmt // on the mirror
	// accesses are all that the mirror's planner was offered. Its bytecode names them by their place.
	accesses []*access
	// tried are the relations whose row filter has been run in full.
	tried []*relation
	// failure is the source's error behind an error of the mirror.
	failure error
	// withheld is set when the mirror had to do without a search that it could have used.
	withheld bool
	// hasRowValueIn reports whether the text has something like (a, b) IN (…).
	hasRowValueIn func() bool
	scratch       [maxTerms]push
}

// withQuery compiles the statement on the mirror, and calls do if that accepts it.
func (s *session) withQuery(statement fence.Statement, sql string, do func(*query) error) (err error) {
	q := &query{source: s.source, mirror: s.mirror, statement: statement, sql: sql}
	q.hasRowValueIn = sync.OnceValue(func() bool { return hasRowValueIn(sql) })
	s.query, s.source.attributes = q, statement.Attribute
	s.source.zone = cmp.Or(statement.Zone(), time.UTC)
	if err := s.setClock(statement.Zone()); err != nil {
		return err
	}
	q.compiled, err = s.mirror.compile(sql)
	if err == nil {
		if err = s.refuseRowids(sql); err == nil {
			err = do(q)
		}
		_ = q.compiled.Close() // it can only repeat err
	}
	s.query, s.source.attributes = nil, nil
	if q.failure != nil {
		return q.failure
	}
	return err
}

// fail keeps an error of the source for the caller, and returns one with no text for the mirror.
func (q *query) fail(err error) error {
	if err == nil {
		return nil
	}
	q.failure = q.source.file.explain(err)
	return sqlite3.ERROR
}

func (q *query) run(sink table.Sink) error {
	if err := q.source.assertQueryOnly(); err != nil {
		return err
	}
	sink = table.Noting(sink, q.assumptions()...)
	if q.countsFilteredRows() {
		return q.runCount(sink)
	}
	if q.suitsSource() {
		if ran, err := q.runOnSource(sink); ran {
			return err
		}
	}
	return q.runOnMirror(sink)
}

func (q *query) runOnMirror(sink table.Sink) error {
	// A pushed comparison may meet a large value in a hidden row, which must not be an error.
	q.source.conn.Limit(sqlite3.LIMIT_LENGTH, maxHeapBytes)
	err := q.deliver(q.compiled, sink, q.mirrorError)
	q.source.conn.Limit(sqlite3.LIMIT_LENGTH, maxLength)
	return err
}

func (q *query) mirrorError(err error) error {
	if q.mirror.refusal != nil {
		return q.mirror.refusal // a pragma function is only seen when it runs
	}
	return runError(err)
}

func (s *source) assertQueryOnly() error {
	on := false
	err := s.maintain(func() error {
		return forEach(s.conn, "PRAGMA query_only", func(row *sqlite3.Stmt) { on = row.ColumnBool(0) })
	})
	if err == nil && !on {
		s.sandbox.spoiled = true
		return fault.New(fault.Failed, "the connection is no longer read-only, so it was closed; try again")
	}
	return s.file.explain(err)
}
