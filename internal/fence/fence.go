// Package fence is the only route to an engine. It applies a policy to a database's schema, and hands each statement
// to the engine together with that plan, the viewer's attributes and a deadline.
//
// Its contract is the twin rule. On two databases that differ only in what is hidden, any SQL gives the same rows or
// the same error; and ordinary reading SQL gives what it gives on a copy with the hidden things removed.
package fence

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/base/dataless"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Fence is an open database behind a policy. It is safe for concurrent use by any number of viewers.
type Fence struct {
	driver        Driver
	policy        Policy
	secrets       []string
	schemaTimeout time.Duration
	// spoolBytes is 0 where a stream goes straight to its sink.
	spoolBytes int64
	noCourtesy bool

	admission *admission
	plan      atomic.Pointer[Plan]
	// replanning holds a token while a plan is being made.
	replanning chan struct{}
	// opened is the catalogue of the first plan.
	opened *schema.Catalog
	// clock is when the database's own zone was last read, in that zone.
	clock atomic.Pointer[time.Time]
}

// Option changes how a fence opens.
type Option func(*Fence)

// WithSchemaTimeout bounds Schema by another time than DefaultTimeout.
func WithSchemaTimeout(timeout time.Duration) Option {
	return func(f *Fence) { f.schemaTimeout = timeout }
}

// WithSpool bounds a tenant's spooled rows by another size than MaxSpoolBytes. With 0, a query waits for its reader.
func WithSpool(bytes int64) Option { return func(f *Fence) { f.spoolBytes = bytes } }

// WithoutCourtesy turns the word list off, so that tests can show that nothing depends on it.
func WithoutCourtesy() Option { return func(f *Fence) { f.noCourtesy = true } }

// Open connects to the source and applies the policy to its schema.
func Open(ctx context.Context, source Source, policy Policy, options ...Option) (*Fence, error) {
	if source.open == nil {
		return nil, fault.New(fault.Config, "the connection has no engine; make one with a constructor such as sqlite.New")
	}
	driver, err := source.open(ctx)
	if err != nil {
		return nil, err
	}
	guide(driver, policy)
	policy.MaskKey = cmp.Or(policy.MaskKey, rand.Text())
	f := &Fence{
		driver:        driver,
		policy:        policy,
		secrets:       append(slices.Clone(source.secrets), maskKey(policy.MaskKey)),
		schemaTimeout: DefaultTimeout,
		spoolBytes:    MaxSpoolBytes,
		admission:     newAdmission(driver),
		replanning:    make(chan struct{}, 1),
	}
	for _, option := range options {
		option(f)
	}
	plan, err := f.replan(ctx, nil)
	if err == nil {
		err = cmp.Or(plan.checkTimes(), f.readClock(ctx))
	}
	if err != nil {
		_ = driver.Close() // the first error is the one to report
		return nil, err
	}
	return f, nil
}

// Close releases the database.
func (f *Fence) Close() error { return f.driver.Close() }

// Secrets returns the connection's secrets, for masking.
func (f *Fence) Secrets() []string { return f.secrets }

// Dialect returns the SQL that the engine speaks.
func (f *Fence) Dialect() schema.Dialect { return f.plan.Load().Visible.Dialect }

// Fingerprint changes when the visible tables, columns or row filters do.
func (f *Fence) Fingerprint() string { return f.plan.Load().told().fingerprint }

// HiddenCredentials lists the columns that Policy.HideCredentials hid. It is for the operator, never for a viewer.
func (f *Fence) HiddenCredentials() []string { return f.plan.Load().credentials }

// Schema returns what is visible now. Callers must not change it.
func (f *Fence) Schema(ctx context.Context) (*schema.Catalog, error) {
	var plan *Plan
	err := f.within(ctx, "reading the schema", nobody, f.schemaTimeout, func(ctx context.Context) error {
		version, err := f.driver.Version(ctx)
		plan = f.plan.Load()
		if err == nil && version != plan.Source.Version {
			plan, err = f.replan(ctx, plan)
		}
		if err != nil {
			return err
		}
		return f.readClock(ctx)
	})
	if err != nil {
		return nil, err
	}
	return plan.told().Visible, nil
}

// LastSchema is Schema as the latest statement found it. It asks the database nothing.
func (f *Fence) LastSchema() *schema.Catalog { return f.plan.Load().told().Visible }

// Admit fails unless the viewer has every attribute that the row filters use.
func (f *Fence) Admit(viewer Attributes) error { return admit(f.plan.Load(), viewer) }

// maxListValues keeps a statement within the parameters that a server takes.
const maxListValues = 1000

func admit(plan *Plan, viewer Attributes) error {
	for use := range plan.uses {
		name := use.Attribute
		values, given := viewer[name]
		switch {
		case !given || slices.Contains(values, "") || len(values) == 0 && !use.List:
			return fault.New(fault.Config, "the fence's row filters need the viewer attribute %q; pass it, as in --as %s=VALUE", name, name)
		case len(values) > maxListValues:
			return fault.New(fault.Config, "the viewer attribute %q has more than %d values; "+
				"keep so long a list in a table", name, maxListValues)
		case len(values) > 1 && !use.List && len(values.Distinct()) > 1:
			return fault.New(fault.Config, "the viewer attribute %q has several values, but a row filter takes one; "+
				"pass one, or write the filter as COLUMN IN :%s", name, name)
		case slices.ContainsFunc(values, func(value string) bool { return !isText(value) }):
			return fault.New(fault.Config, "the viewer attribute %q is not valid text", name)
		case use.Sentinel != "" && !use.Exact && use.Sentinel != "'"+values[0]+"'" && !strings.ContainsAny(values[0], "0123456789"):
			return fault.New(fault.Config, "the viewer attribute %q is a bound; pass a number, a date or %s", name, use.Sentinel)
		case use.Truth && !slices.Contains(trueTexts, values[0]) && !slices.Contains(falseTexts, values[0]):
			return fault.New(fault.Config, "a row filter takes the viewer attribute %q for true or false; pass one of those", name)
		}
	}
	return nil
}

// Query runs sql as the viewer and returns its rows, up to the caps.
func (f *Fence) Query(ctx context.Context, viewer Attributes, sql string, limits Limits) (*table.Result, error) {
	limits = limits.OrDefaults()
	rows := &collector{maxRows: limits.MaxRows}
	// One row past the cap tells a full result from a cut one.
	statement := Statement{sql: sql, viewer: viewer, rowLimit: max(limits.MaxRows+1, 0)}
	err := f.run(ctx, statement, limits.Timeout, func(ctx context.Context, s Statement) error {
		if err := f.driver.Query(ctx, s, rows); !errors.Is(err, errEnough) {
			return err
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	rows.result.InferTypes()
	return &rows.result, nil
}

// Stream runs sql as the viewer with no row cap, and holds few of its rows in memory. It is for exports. The timeout
// bounds the query, which does not wait for the sink; only ctx bounds the sink.
func (f *Fence) Stream(ctx context.Context, viewer Attributes, sql string, timeout time.Duration, sink table.Sink) error {
	query := func(ctx context.Context, sink table.Sink) error {
		return f.run(ctx, Statement{sql: sql, viewer: viewer}, timeout, func(ctx context.Context, s Statement) error {
			return f.driver.Query(ctx, s, sink)
		})
	}
	if f.spoolBytes == 0 {
		return query(ctx, sink)
	}
	owner := tenantOf(f.plan.Load(), viewer)
	return throughSpool(ctx, query, sink, func(bytes int64) error {
		if f.admission.spool(owner, bytes) > f.spoolBytes {
			return fault.New(fault.Limit, "more than %d MiB of rows are waiting to be read; "+
				"let other downloads finish, read faster, or select fewer rows", f.spoolBytes>>20)
		}
		return nil
	})
}

// Compile returns the columns that sql would give, and reads no row. Its verdict on the SQL is a dataless.Error; a
// failure to load the data or its schema is not.
func (f *Fence) Compile(ctx context.Context, viewer Attributes, sql string) (columns []table.Column, err error) {
	verdict := f.screen(sql)
	if verdict != nil {
		return nil, dataless.Mark(verdict)
	}
	statement := Statement{sql: sql, viewer: viewer, onlyCompiled: true}
	err = f.run(ctx, statement, DefaultTimeout, func(ctx context.Context, s Statement) error {
		columns, verdict = f.driver.Compile(ctx, s)
		return verdict
	})
	if verdict != nil && errors.Is(err, verdict) {
		return nil, dataless.Mark(err)
	}
	return columns, err
}

// CanExplain reports whether Explain can ever succeed. A server that enforces the fence shows its filters in a plan.
func (f *Fence) CanExplain() bool { return !f.NeedsRules() }

// Explain returns the shape of the plan for sql, with nothing hidden in it.
func (f *Fence) Explain(ctx context.Context, viewer Attributes, sql string) (shape string, err error) {
	err = f.run(ctx, Statement{sql: sql, viewer: viewer}, DefaultTimeout, func(ctx context.Context, s Statement) error {
		shape, err = f.driver.Explain(ctx, s)
		return err
	})
	return shape, err
}

// maxReplans bounds the retries while a migration keeps changing the schema.
const maxReplans = 3

func (f *Fence) run(ctx context.Context, statement Statement, timeout time.Duration, do func(context.Context, Statement) error) error {
	if err := f.screen(statement.sql); err != nil {
		return err
	}
	owner := tenantOf(f.plan.Load(), statement.viewer)
	return f.within(ctx, "the query", owner, timeout, func(ctx context.Context) error {
		return f.runOnCurrentPlan(ctx, statement, do)
	})
}

// within does some work on the database, in one of the tenant's slots and with a deadline.
func (f *Fence) within(
	ctx context.Context, work string, owner tenant, timeout time.Duration, do func(context.Context) error,
) error {
	if loader, ok := f.driver.(Loader); ok {
		if err := loader.Load(ctx); err != nil {
			return fault.From(err)
		}
	}
	timeout = Limits{Timeout: timeout}.OrDefaults().Timeout
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	err := f.admission.with(bounded, owner, func() error { return do(bounded) })
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil || bounded.Err() == nil:
		return stopped(ctx, work, err)
	case errors.Is(err, errBusy):
		return fault.New(fault.Limit, "%s waited for other queries until its time limit of %s; try again", work, timeout)
	default:
		return fault.New(fault.Limit, "%s was stopped at its time limit of %s; narrow it, or raise the timeout", work, timeout)
	}
}

// stopped words the error of some work, whose cause may be that the caller's context ended.
func stopped(ctx context.Context, work string, err error) error {
	switch ended := ctx.Err(); {
	case ended == nil:
		return fault.From(err)
	case errors.Is(ended, context.Canceled):
		return fault.From(ended)
	default:
		return fault.New(fault.Limit, "%s was stopped at its caller's time limit (%w); narrow it, or allow more time", work, ended)
	}
}

func (f *Fence) runOnCurrentPlan(ctx context.Context, statement Statement, do func(context.Context, Statement) error) (err error) {
	plan := f.plan.Load()
	statement.began = time.Now()
	for range maxReplans {
		statement.plan = plan
		if statement.onlyCompiled {
			statement.plan = plan.told()
		}
		if err := admit(statement.plan, statement.viewer); err != nil {
			return err
		}
		if err := do(ctx, statement); !errors.Is(err, ErrStale) {
			return statement.plan.explainAbsence(statement.sql, err)
		}
		statement.replanned = true
		plan, err = f.replan(ctx, plan)
		if err != nil {
			return err
		}
	}
	return fault.New(fault.Failed, "the database's schema keeps changing; try again when the migration has finished")
}

// screen rejects text that no engine should be asked to parse.
func (f *Fence) screen(sql string) error {
	switch {
	case len(sql) > MaxSQLBytes:
		return fault.New(fault.Limit, "the SQL is longer than %d KiB; shorten it", MaxSQLBytes>>10)
	case strings.TrimSpace(sql) == "":
		return fault.New(fault.Syntax, "the SQL is empty; write one SELECT statement")
	case !isText(sql):
		return fault.New(fault.Syntax, "the SQL holds a NUL or bytes that are not UTF-8; save it as UTF-8")
	case f.noCourtesy:
		return nil
	default:
		return refuseObviousWrite(f.Dialect(), sql)
	}
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }
