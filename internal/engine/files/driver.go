// Package files puts CSV, XLSX, JSON Lines and Parquet files behind the SQLite fence. It copies them into a private
// SQLite file, and does so again whenever they change. docs/files.md describes it.
package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/sqlc-dev/meyer/parser"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/files/settings"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Options are those of the public constructor.
type Options struct {
	Settings settings.Settings
	Tables   map[string]settings.Settings
	CacheDir string
	Progress func(step string, done, total int64)
	Notice   func(text string)
}

// Source returns the file or folder at path, unopened.
func Source(path string, options Options) fence.Source {
	return fence.NewSource(func(context.Context) (fence.Driver, error) {
		store, err := newStore(path, options)
		return &driver{store: store, turn: make(chan struct{}, 1)}, err
	})
}

// driver serves the latest replica. It has no method that writes.
type driver struct {
	store *store
	guide sync.Once
	// turn is held by the one call of Load that reads the files, and guards unreadable: the stamp of files that failed
	// for what they hold, so that each query does not read them again.
	turn          chan struct{}
	unreadable    string
	whyUnreadable string

	mutex   sync.Mutex
	current *replica // nil until the first is read, and once closed
	closed  bool
	stop    context.CancelFunc
}

// Guide is called before the files are first read.
func (d *driver) Guide(policy fence.Policy) { d.guide.Do(func() { d.store.follow(policy) }) }

// errUnreadable is a guarantee that a viewer or a model is told nothing of the files, which may be hidden.
var errUnreadable = fault.New(fault.Config, "the files have changed and can no longer be read; "+
	"the operator can run `paddock schema` to see why")

var errClosed = fault.New(fault.Failed, "the database has been closed; open it again")

// Load brings the replica up to date. The fence calls it before each statement. The reading outlives a deadline, so
// that a later query finds it done, but not a cancel.
func (d *driver) Load(ctx context.Context) error {
	done := make(chan error, 1)
	select {
	case d.turn <- struct{}{}:
		reading, stop := context.WithCancel(context.WithoutCancel(ctx))
		unwatch := context.AfterFunc(ctx, func() {
			if errors.Is(ctx.Err(), context.Canceled) {
				stop()
			}
		})
		go func() {
			defer unwatch()
			defer stop()
			err := d.catchUp(reading, stop)
			<-d.turn
			done <- err
		}()
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fault.New(fault.Limit, "the files are still being read (%w); try again shortly", ctx.Err())
	}
	return ctx.Err()
}

func (d *driver) catchUp(ctx context.Context, stop context.CancelFunc) error {
	stamp := d.state()
	d.mutex.Lock()
	earlier, closed := d.current, d.closed
	d.stop = stop
	d.mutex.Unlock()
	switch {
	case closed:
		return errClosed
	case earlier != nil && earlier.Stamp == stamp && earlier.exists():
		return nil
	case d.unreadable == stamp:
		return fault.WithDetail(errUnreadable, d.whyUnreadable)
	}
	fresh, err := d.store.open(ctx)
	if err == nil {
		d.store.opened = true
		d.replace(fresh)
	}
	if err == nil || earlier == nil || ctx.Err() != nil { // only the operator is there at the start
		return err
	}
	if isLasting(err) {
		d.unreadable, d.whyUnreadable = stamp, err.Error()
	}
	d.store.notice("The files cannot be read again: " + err.Error())
	return fault.WithDetail(errUnreadable, err.Error())
}

// replace lets the last replica close when its statements end.
func (d *driver) replace(fresh *replica) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.current != nil {
		d.current.release()
	}
	d.current = fresh
}

// state changes when the files do. If they cannot be listed it stands for why, so that the operator is told that once.
func (d *driver) state() string {
	found, err := d.store.list()
	if err != nil {
		return err.Error()
	}
	return found.stamp
}

// isLasting reports whether the same files would fail again. What the system refuses, as a file in use, may pass.
func isLasting(err error) bool {
	_, ofSystem := errors.AsType[syscall.Errno](err)
	return !ofSystem && (fault.Is(err, fault.Config) || fault.Is(err, fault.Limit))
}

// with calls do on the latest replica.
func with[T any](ctx context.Context, d *driver, do func(*replica) (T, error)) (none T, _ error) {
	for range maxAttempts {
		if r := d.take(); r != nil {
			found, err := do(r)
			d.mutex.Lock()
			r.release()
			d.mutex.Unlock()
			if !fault.Is(err, fault.Config) || r.exists() {
				return found, err
			}
		}
		if err := d.Load(ctx); err != nil { // there is none yet, or another process has just replaced it
			return none, err
		}
	}
	return none, errChanging
}

func (d *driver) take() *replica {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.current != nil {
		d.current.users++
	}
	return d.current
}

func (d *driver) Inspect(ctx context.Context) (*schema.Catalog, error) {
	return with(ctx, d, func(r *replica) (*schema.Catalog, error) {
		catalog, err := r.driver.Inspect(ctx)
		if err != nil {
			return nil, err
		}
		r.describe(catalog)
		return catalog, d.withhold(r, catalog)
	})
}

// withhold is a guarantee that no model is sent a row as names. It leaves out each table whose header is unconfirmed,
// and fails if the fence names that table, or no other is left.
func (d *driver) withhold(r *replica, catalog *schema.Catalog) error {
	g := d.store.guide
	for _, t := range slices.Clone(catalog.Tables) {
		rule := g.rule(t.Name)
		switch {
		case !g.SendsNoRows || t.Unconfirmed == "" || !g.shows(t.Name):
		case !rule.Unruled || rule.Mentioned != nil || len(catalog.Tables) == 1:
			return fault.New(fault.Config, "%s", t.Unconfirmed)
		default:
			catalog.Tables = slices.DeleteFunc(catalog.Tables, func(other *schema.Table) bool { return other == t })
			if !r.announced.Load() {
				d.store.notice(fmt.Sprintf("The table %q is left out. %s", t.Name, t.Unconfirmed))
			}
		}
	}
	return nil
}

func (d *driver) Version(ctx context.Context) (string, error) {
	if err := d.Load(ctx); err != nil {
		return "", err
	}
	return with(ctx, d, func(r *replica) (string, error) { return r.driver.Version(ctx) })
}

func (d *driver) Accept(ctx context.Context, plan *fence.Plan) error {
	_, err := with(ctx, d, func(r *replica) (any, error) {
		d.announce(r, plan)
		return nil, r.driver.Accept(ctx, plan)
	})
	return err
}

func (d *driver) Compile(ctx context.Context, statement fence.Statement) ([]table.Column, error) {
	return with(ctx, d, func(r *replica) ([]table.Column, error) { return r.driver.Compile(ctx, statement) })
}

func (d *driver) Query(ctx context.Context, statement fence.Statement, sink table.Sink) error {
	_, err := with(ctx, d, func(r *replica) (any, error) { return nil, r.query(ctx, statement, sink) })
	return err
}

func (r *replica) query(ctx context.Context, statement fence.Statement, sink table.Sink) error {
	// What does not compile as it was written fails in its own words, and so does a plan that is out of date.
	_, failure := r.driver.Compile(ctx, statement)
	parsed, err := parser.ParseString(statement.SQL())
	isParsed := err == nil && len(parsed) == 1
	switch {
	case failure != nil && (!isParsed || !fault.Is(failure, fault.NotFound)):
		return failure
	case !isParsed:
		return fault.New(fault.Refused, "the SQL cannot be checked for arithmetic on text; write it more simply")
	}
	used := usageOf(parsed[0], statement.Plan())
	sql := guarded(statement.SQL(), parsed[0], used, r.columnsOf(statement.Plan(), used))
	sentences, err := r.notes(ctx, statement, used)
	if err != nil || failure != nil {
		return cmp.Or(err, failure) // a header that is in doubt is why a column is not found
	}
	return r.driver.QueryAs(ctx, statement, sql, table.Noting(sink, sentences...))
}

func (d *driver) Explain(ctx context.Context, statement fence.Statement) (string, error) {
	return with(ctx, d, func(r *replica) (string, error) { return r.driver.Explain(ctx, statement) })
}

func (d *driver) Examine(ctx context.Context) (fence.Examination, error) {
	return with(ctx, d, func(r *replica) (fence.Examination, error) {
		server := "The copy of " + filepath.Base(d.store.path) + " in " + filepath.Dir(r.path)
		return fence.Examination{Server: server}, nil
	})
}

// Close stops any reading, and waits for that. A replica that is in use closes when its statement ends.
func (d *driver) Close() error {
	d.mutex.Lock()
	d.closed = true
	if d.stop != nil {
		d.stop()
	}
	d.mutex.Unlock()
	d.turn <- struct{}{}
	d.replace(nil)
	<-d.turn
	return nil
}
