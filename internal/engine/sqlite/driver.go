// Package sqlite is the fence on a SQLite file. docs/sqlite.md describes its layers.
//
// Every statement is compiled on the mirror, a connection with nothing attached on which each visible table is a
// virtual table with only its visible columns. The virtual tables read from the source, a second connection that has
// the file attached read-only. Where it is shown to be safe, a statement that the mirror has accepted then runs
// directly on the source's views, which is faster.
package sqlite

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Source returns the database file at path, unopened.
func Source(path string) fence.Source {
	return fence.NewSource(func(context.Context) (fence.Driver, error) { return newDriver(path) })
}

// driver is a pool of sessions on one file. The fence bounds how many are in use.
type driver struct {
	file databaseFile
	feed Feed // if not nil, it takes the file's place
	// asText holds the feed's loose columns that are read as text.
	asText []schema.Ref

	mutex  sync.Mutex
	idle   []*session
	layout *layout // of the latest plan
	closed bool

	extend func(*sqlite3.Conn) error // may be nil
}

func newDriver(path string) (*driver, error) {
	if path == "" {
		return nil, fault.New(fault.Config, "no SQLite file is named; give its path, as in sqlite:app.db")
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, fault.New(fault.Config, "cannot find %q: %w", path, err)
	}
	return &driver{file: databaseFile{path: absolute, given: path}}, nil
}

func (d *driver) Inspect(ctx context.Context) (catalog *schema.Catalog, err error) {
	err = d.withSession(ctx, nil, func(s *session) error {
		catalog, err = inspect(s.source)
		return s.source.file.explain(err)
	})
	return catalog, err
}

func (d *driver) Version(ctx context.Context) (version string, err error) {
	err = d.withSession(ctx, nil, func(s *session) error {
		version = s.source.version
		return nil
	})
	return version, err
}

func (d *driver) Accept(ctx context.Context, plan *fence.Plan) error {
	return d.withSession(ctx, plan, func(s *session) error { return s.source.checkFilters(d.layoutOf(plan)) })
}

func (d *driver) Compile(ctx context.Context, statement fence.Statement) (columns []table.Column, err error) {
	err = d.withQuery(ctx, statement, func(q *query) error {
		columns = q.columns()
		return nil
	})
	return columns, err
}

func (d *driver) Query(ctx context.Context, statement fence.Statement, sink table.Sink) error {
	return d.withQuery(ctx, statement, func(q *query) error { return q.run(sink) })
}

func (d *driver) Explain(ctx context.Context, statement fence.Statement) (shape string, err error) {
	err = d.withQuery(ctx, statement, func(q *query) error {
		shape, err = q.explain()
		return err
	})
	return shape, err
}

// Close closes the idle sessions. One that is in use closes when its statement ends.
func (d *driver) Close() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, s := range d.idle {
		s.close()
	}
	d.idle, d.closed = nil, true
	return nil
}

func (d *driver) withQuery(ctx context.Context, statement fence.Statement, do func(*query) error) error {
	return d.withText(ctx, statement, statement.SQL(), do)
}

func (d *driver) withText(ctx context.Context, statement fence.Statement, sql string, do func(*query) error) error {
	plan := statement.Plan()
	return d.withSession(ctx, plan, func(s *session) error {
		if s.source.version != plan.Source.Version {
			return fence.ErrStale
		}
		if s.mirror == nil {
			if err := s.adopt(d.layoutOf(plan)); err != nil {
				return err
			}
		}
		return s.withQuery(statement, sql, do)
	})
}

func (d *driver) layoutOf(plan *fence.Plan) *layout {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.layout == nil || d.layout.plan != plan {
		d.layout = newLayout(plan)
	}
	return d.layout
}

// withSession calls do within one read transaction, on a session that is up to date with the file and can serve plan.
func (d *driver) withSession(ctx context.Context, plan *fence.Plan, do func(*session) error) error {
	for opened := 0; opened < 3; {
		s, err := d.take(plan)
		if err != nil {
			return err
		}
		if s.source == nil {
			opened++
		}
		if err := d.lend(ctx, s, plan, do); !errors.Is(err, errOutdated) {
			return err
		}
	}
	return fault.New(fault.Failed, "the file %q keeps being replaced; try again when that has finished", d.file.given)
}

func (d *driver) lend(ctx context.Context, s *session, plan *fence.Plan, do func(*session) error) error {
	defer d.release(s)
	return s.transact(ctx, func() (*source, error) {
		if d.feed != nil {
			return openFedSource(&s.sandbox, d.feed, plan.Source, d.asText)
		}
		return openSource(&s.sandbox, d.file)
	}, do)
}

func (d *driver) take(plan *fence.Plan) (*session, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.closed {
		return nil, fault.New(fault.Failed, "the database has been closed; open it again")
	}
	for len(d.idle) > 0 {
		last := len(d.idle) - 1
		s := d.idle[last]
		d.idle = d.idle[:last]
		if plan == nil || s.serves(plan) {
			return s, nil
		}
		s.close()
	}
	return &session{sandbox: sandbox{extend: d.extend}}, nil
}

func (d *driver) release(s *session) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.closed || !s.reusable() {
		s.close()
		return
	}
	d.idle = append(d.idle, s)
}
