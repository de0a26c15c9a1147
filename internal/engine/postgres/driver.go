// Package postgres is the fence on PostgreSQL. Each statement is parsed with PostgreSQL's own parser, rewritten so that
// it names only queries for the visible columns and rows (package rewrite), and run in a read-only transaction.
package postgres

import (
	"cmp"
	"context"
	"math"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/dsn"
	"github.com/paddock/paddock/internal/engine/postgres/rewrite"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
)

// Source returns the database at a DSN. It does no I/O. A password that is not empty replaces the DSN's.
func Source(text, password string) fence.Source {
	return dsn.Source(Form, text, password, open, os.Getenv("PGPASSWORD"))
}

type driver struct {
	address   *address
	pool      *pgxpool.Pool
	versions  versions
	inspected atomic.Pointer[catalogue]
	policy    atomic.Pointer[policy]

	// tested lists the major versions on which the test suite shows that the fence holds. Others get a self-test.
	tested []int
	// probed is the guard that the self-test tries. Only a test of the self-test changes it.
	probed rewrite.Guard
}

func open(ctx context.Context, d *dsn.DSN) (*driver, error) {
	a, err := newAddress(d)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), a.pool)
	if err != nil {
		return nil, fault.New(fault.Config, "the PostgreSQL DSN's pool settings are not valid: %w", err)
	}
	return &driver{address: a, pool: pool, tested: []int{15, 18}, probed: rewrite.Barrier}, nil
}

// PoolSize implements fence.Pooled.
func (d *driver) PoolSize() int { return int(d.address.pool.MaxConns) }

// Close implements fence.Driver.
func (d *driver) Close() error {
	d.pool.Close()
	return nil
}

// run is a rewritten statement, in a transaction that has found the schema to be the one it was rewritten for.
type run struct {
	*transaction
	*rewrite.Statement
	policy *policy
	// parameters has the values of the attributes that are named here.
	attributes []string
	parameters [][]byte
}

// start returns a run, whose transaction the caller must end.
func (d *driver) start(ctx context.Context, statement fence.Statement, options rewrite.Options) (*run, error) {
	p := d.policy.Load()
	if p.plan != statement.Plan() {
		return nil, fence.ErrStale
	}
	if err := d.prove(ctx, p); err != nil {
		return nil, d.unlessStale(ctx, p, err)
	}
	var attributes, values []string
	options.Bind = func(attribute string) (placeholders []string) {
		bound := statement.Attribute(attribute)
		if attribute == maskKey {
			bound = []string{p.plan.MaskKey}
		}
		for _, value := range bound {
			attributes, values = append(attributes, attribute), append(values, value)
			placeholders = append(placeholders, "$"+strconv.Itoa(len(values)))
		}
		return placeholders
	}
	options.AsStored = fence.ConvertsUTC(statement.SQL())
	confined, err := p.confine(statement.SQL(), options)
	if err != nil {
		return nil, d.unlessStale(ctx, p, err)
	}
	tx, stamp, err := d.begin(ctx, fresh, zoneSetting(statement.Zone())+p.preamble(confined))
	if err != nil {
		return nil, d.unlessStale(ctx, p, ownError(err))
	}
	if version, err := d.versions.at(ctx, tx, stamp, p.searchPath); err != nil || version != p.plan.Source.Version {
		tx.end(ctx)
		if err != nil {
			return nil, ownError(err)
		}
		return nil, fence.ErrStale
	}
	r := &run{transaction: tx, Statement: confined, policy: p, attributes: attributes}
	err = r.encode(&r.SQL)
	for i := range r.Constants {
		err = cmp.Or(err, r.encode(&r.Constants[i]))
	}
	for _, value := range values {
		err = cmp.Or(err, r.encode(&value))
		r.parameters = append(r.parameters, []byte(value))
	}
	if err != nil {
		tx.end(ctx)
		return nil, err
	}
	return r, nil
}

// unlessStale returns err, unless a change to the schema might be its cause.
func (d *driver) unlessStale(ctx context.Context, p *policy, err error) error {
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Refused) {
		if version, failed := d.Version(ctx); failed == nil && version != p.plan.Source.Version {
			return fence.ErrStale
		}
	}
	return err
}

// preamble makes the statement's settings, locks its tables and then reads the stamp. In that order, no migration can
// change those tables between the check and the statement.
func (p *policy) preamble(statement *rewrite.Statement) string {
	script := p.searchPath
	script += p.searchSettings(statement)
	if len(statement.Tables) > 0 {
		mentions := make([]string, len(statement.Tables))
		for i, table := range statement.Tables {
			mentions[i] = p.exposures[table.ID].relation.qualified() + " AS " + "t" + strconv.Itoa(i)
		}
		// Parsing takes the locks, and a query that is not used is not planned. LOCK would need more privileges.
		script += "WITH locks AS (SELECT FROM " + strings.Join(mentions, ", ") + ") "
	}
	return script + "SELECT " + stampColumn
}

// Compile implements fence.Driver. Parsing and describing a statement neither plans nor runs it.
func (d *driver) Compile(ctx context.Context, statement fence.Statement) ([]table.Column, error) {
	r, err := d.start(ctx, statement, rewrite.Options{})
	if err != nil {
		return nil, err
	}
	defer r.end(ctx)
	description, err := r.Prepare(ctx, "", r.SQL, nil)
	if err != nil {
		return nil, r.statementError(err)
	}
	return r.policy.catalogue.describe(r.codec, description.Fields), nil
}

// Query implements fence.Driver.
func (d *driver) Query(ctx context.Context, statement fence.Statement, sink table.Sink) error {
	r, err := d.start(ctx, statement, rewrite.Options{RowLimit: statement.RowLimit()})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer r.end(ctx)

	var stopped error
	err = r.execute(ctx, func(rows *pgconn.ResultReader) {
		var delivered int
		// Closing a result reads the rest of it, unless the server is told to stop.
		delivered, stopped = r.policy.catalogue.deliver(r.codec, rows, sink)
		if stopped != nil && delivered < cmp.Or(statement.RowLimit(), math.MaxInt) {
			cancel()
		}
	})
	if stopped != nil {
		return stopped
	}
	return r.statementError(err)
}

// execute runs the statement and rolls back, in one round trip. The extended protocol takes only one statement.
func (r *run) execute(ctx context.Context, read func(*pgconn.ResultReader)) error {
	pipeline := r.StartPipeline(ctx)
	before := 0
	if len(r.Constants) > 0 {
		before++
		pipeline.SendQueryParams("SELECT "+strings.Join(r.Constants, ", "), nil, nil, nil, nil)
	}
	pipeline.SendQueryParams(r.SQL, r.parameters, nil, nil, nil)
	pipeline.SendPipelineSync()
	pipeline.SendQueryParams("ROLLBACK", nil, nil, nil, nil)
	err := pipeline.Sync()
	for i := 0; err == nil && i <= before; i++ {
		var result any
		if result, err = pipeline.GetResults(); err == nil {
			rows := result.(*pgconn.ResultReader)
			if i == before {
				read(rows)
			}
			_, err = rows.Close()
		}
	}
	return cmp.Or(err, pipeline.Close())
}
