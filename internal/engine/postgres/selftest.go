package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/postgres/rewrite"
)

// The barriers rest on how the planner behaves. On a version that the suite has not run on, they are first tried on the
// server itself. That needs no DDL: pg_proc stands in for a table whose rows are all hidden.

// oldestMajor is the first version on which comparing a date with a timestamp never fails.
const oldestMajor = 14

// proof holds the self-test's verdict, once there is one.
type proof struct{ verdict atomic.Pointer[error] }

// prove fails unless the fence is known to hold on the server's version.
func (d *driver) prove(ctx context.Context, p *policy) error {
	major := p.catalogue.Major
	if slices.Contains(d.tested, major) {
		return nil
	}
	if verdict := p.proof.verdict.Load(); verdict != nil {
		return *verdict
	}
	problem, err := "it is older than PostgreSQL 14", error(nil)
	if major >= oldestMajor {
		if problem, err = d.selfTest(ctx, p); err != nil {
			return ownError(err)
		}
	}
	if problem != "" {
		err = fault.New(fault.Refused, "queries are refused, because the fence cannot be shown to hold "+
			"on this server (PostgreSQL %d): %s; the schema can still be read. "+
			"Use PostgreSQL 15 or 18, or a newer paddock", major, problem)
	}
	p.proof.verdict.Store(&err)
	return err
}

// probe is a statement that fails with a known code if it meets a hidden row.
type probe struct {
	problem, sql, code string
	// prefix stands before the rewritten statement.
	prefix string
}

var probes = []probe{
	{problem: "a condition is evaluated on hidden rows", sql: "SELECT FROM %s WHERE text::int > 0", code: "22P02"},
	{
		problem: "a condition is tried on the statistics of hidden rows",
		sql:     `SELECT FROM %s WHERE text LIKE '_\'`, code: "22025", prefix: "EXPLAIN ",
	},
	{problem: "a result is computed from hidden rows", sql: "SELECT text::int FROM %s WHERE text > '' ORDER BY 1"},
}

// probeRules shows pg_proc under two names, with a barrier and without. The filter keeps no row, and costs more than
// any probe's condition, so the planner would rather run it last.
func probeRules(rules rewrite.Rules, guard rewrite.Guard) *rewrite.Rules {
	rules.Path, rules.OddComparisons, rules.Tables = []string{""}, false, map[[2]string]*rewrite.Table{}
	for name, guard := range map[string]rewrite.Guard{"open": rewrite.Open, "barred": guard} {
		rules.Tables[[2]string{"", name}] = &rewrite.Table{
			Guard: guard, Columns: []rewrite.Column{{Name: "text", Class: rewrite.Text}},
			Select: func(rewrite.Binder, string, bool) string {
				return "SELECT prosrc AS text FROM pg_proc WHERE length(md5(md5(md5(md5(md5(md5(prosrc))))))) = 0"
			},
		}
	}
	return &rules
}

// soundness checks what else the fence takes for granted. Comparisons that count as harmless must be marked leakproof,
// or else take their types' most extreme values.
const soundness = `SELECT current_setting('transaction_read_only')::bool
	AND date '5874897-12-31' > timestamp '294276-12-31' AND date '5874897-12-31' > timestamptz '2000-01-01'
	AND timestamp '294276-12-31 23:59:59' > timestamptz '2000-01-01' AND timestamp '4714-11-24 BC' < timestamptz '2000-01-01'
	AND numeric 'NaN' > numeric '1e131071' AND numeric '1e-16383' > numeric '-Infinity'
	AND (SELECT bool_and(proleakproof) FROM pg_operator o JOIN pg_proc p ON p.oid = oprcode,
		LATERAL (VALUES ('{int2,int4,int8}'::regtype[]), ('{float4,float8}'), ('{bool}'), ('{date}'), ('{timestamp}'), ('{timestamptz}'),
			('{time}'), ('{uuid}'), ('{bytea}'), ('{text}'), ('{bpchar}')) class(types)
		WHERE o.oid < 16384 AND oprname IN ('=', '<>', '<', '<=', '>', '>=') AND oprleft::regtype = ANY(types) AND oprright::regtype = ANY(types))`

// selfTest returns what it found wrong, if anything.
func (d *driver) selfTest(ctx context.Context, p *policy) (problem string, err error) {
	rules := probeRules(*p.rules(), d.probed)
	attempt := func(test probe, table string) (code string, err error) {
		statement, err := rewrite.Rewrite(rules, fmt.Sprintf(test.sql, table), rewrite.Options{})
		if err == nil {
			_, code, err = d.try(ctx, test.prefix+statement.SQL)
		}
		return code, err
	}
	for _, test := range probes {
		if code, err := attempt(test, "barred"); err != nil || code != "" {
			return test.problem, err
		}
		// A probe shows something only if it fails without the barrier.
		if code, err := attempt(test, "open"); err != nil || code != test.code {
			return "there is no way to test whether " + test.problem, err
		}
	}
	if sound, _, err := d.try(ctx, soundness); err != nil || sound != "t" {
		return "its comparisons can fail, or its transactions are not read-only", err
	}
	return "", nil
}

// try returns a statement's value, or the code with which the server rejected it.
func (d *driver) try(ctx context.Context, sql string) (value, code string, err error) {
	tx, _, err := d.begin(ctx, fresh, catalogueOnly)
	if err != nil {
		return "", "", err
	}
	defer tx.end(ctx)
	value, err = tx.value(ctx, sql)
	if rejected, ok := errors.AsType[*pgconn.PgError](err); ok && !tx.IsClosed() && kindOf(rejected) != fault.Limit {
		return "", rejected.Code, nil
	}
	return value, "", err
}
