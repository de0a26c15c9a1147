// Package trino is the fence on a Trino cluster. There is no parser for Trino's SQL in Go, so the cluster's own
// access control enforces the plan. This package writes the rules for it, shows that they hold before it sends a
// query, and sends each query as a user that carries the viewer's attribute.
package trino

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/dsn"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
)

// driver is deliberately no fence.Writer.
type driver struct {
	*client

	lock    sync.Mutex
	layout  *layout
	viewers map[string]*viewer
}

// Source returns the catalog at a DSN. It does no I/O. A password that is not empty replaces the DSN's.
func Source(text, password string) fence.Source { return dsn.Source(Form, text, password, open) }

func open(_ context.Context, d *dsn.DSN) (*driver, error) {
	a, err := newAddress(d)
	if err != nil {
		return nil, err
	}
	c, err := newClient(a)
	if err != nil {
		return nil, err
	}
	return &driver{client: c, viewers: map[string]*viewer{}}, nil
}

// PoolSize implements fence.Pooled. The work is the cluster's, which has queues of its own.
func (d *driver) PoolSize() int { return 64 }

func (d *driver) Close() error {
	d.http.CloseIdleConnections()
	return nil
}

func (d *driver) layoutOf(plan *fence.Plan) *layout {
	d.lock.Lock()
	defer d.lock.Unlock()
	if d.layout == nil || d.layout.plan != plan {
		d.layout = newLayout(d.address, plan)
	}
	return d.layout
}

// Accept does not look at the cluster's rules, since it takes an open fence to write them.
func (d *driver) Accept(ctx context.Context, plan *fence.Plan) error {
	if plan.Times == fence.TimesUTC {
		return fault.New(fault.Config, "Trino cannot take `times: utc`; "+
			"serve such times through a view that gives them their zone")
	}
	l := newLayout(d.address, plan)
	if err := d.checkBeneath(ctx, l); err != nil {
		return err
	}
	return d.checkFilters(ctx, l)
}

// Offset implements fence.Zoned.
func (d *driver) Offset(context.Context) (seconds int, err error) {
	at, _ := time.Parse("-07:00", d.zone) // the cluster has accepted it, so it is an offset or a name
	if zone, err := time.LoadLocation(d.zone); err == nil {
		at = time.Now().In(zone)
	}
	_, seconds = at.Zone()
	return seconds, nil
}

// prepare returns the statement as it is to be sent, and its user, once the cluster has been shown to hold the fence.
func (d *driver) prepare(ctx context.Context, statement fence.Statement) (q *query, user string, err error) {
	plan := statement.Plan()
	l := d.layoutOf(plan)
	if q, err = l.rewrite(statement.SQL()); fault.Is(err, fault.NotFound) && plan.ShowsUnlisted {
		if stale := d.checkShapes(ctx, l); stale != nil {
			return nil, "", stale // the table may be new
		}
	}
	if err != nil || plan.Unfenced {
		return q, d.login, err
	}
	value := ""
	if len(plan.Attributes) > 0 {
		values := statement.Attribute(plan.Attributes[0])
		if len(values) != 1 {
			return nil, "", fault.New(fault.Config, "on Trino the viewer attribute %q must have exactly one value", plan.Attributes[0])
		}
		value = values[0]
	}
	v := d.viewerOf(l, value)
	return q, v.user, v.admit(ctx, q.tables)
}

func (d *driver) Query(ctx context.Context, statement fence.Statement, sink table.Sink) error {
	q, user, err := d.prepare(ctx, statement)
	if err != nil {
		return err
	}
	c := d.inZone(statement.Zone())
	if len(filtered(q.tables)) > 0 {
		c = c.keepingExpressions()
	}
	return queryError(c.run(ctx, user, q.sql, sink), q)
}

// Compile asks for no rows, so the planner drops the query before it looks at a table. DESCRIBE OUTPUT would need the
// statement in a header, which is too small for a long one.
func (d *driver) Compile(ctx context.Context, statement fence.Statement) ([]table.Column, error) {
	q, user, err := d.prepare(ctx, statement)
	if err != nil {
		return nil, err
	}
	var heading headingOnly
	err = d.run(ctx, user, "SELECT * FROM ("+q.sql+") LIMIT 0", &heading)
	return heading.columns, queryError(err, q)
}

type headingOnly struct{ columns []table.Column }

func (h *headingOnly) Begin(columns []table.Column) error {
	h.columns = columns
	return nil
}

func (*headingOnly) Row([]any) error { return errors.New("a row came where none was asked for") }

func (d *driver) Explain(context.Context, fence.Statement) (string, error) {
	return "", fault.New(fault.Refused, "there is no explain on Trino, because its plans show the row filters; run the query instead")
}

func (d *driver) Examine(ctx context.Context) (fence.Examination, error) {
	rows, err := d.texts(ctx, d.login, "SELECT version()")
	return fence.Examination{Server: "Trino " + strings.Join(slices.Concat(rows...), "")}, d.ownError(err, "asking for its version")
}
