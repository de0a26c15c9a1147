package trinofence

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/paddock/paddock/internal/fault"
	"github.com/paddock/paddock/internal/fence"
)

// viewer is what has lately been shown of the cluster's rules for one user. It is thrown away when it is too old.
type viewer struct {
	*layout
	client      *client
	value, user string
	made        time.Time
	// plans has the login's plan for each probe of the row filters.
	plans sync.Map

	// auditing is a lock that a caller can stop waiting for. It guards the fields after it.
	auditing chan struct{}
	audited  bool
	readOnly map[*fence.Exposure]bool
}

func newViewer(c *client, l *layout, value string) *viewer {
	return &viewer{
		layout: l, client: c, value: value, user: l.user(value), made: time.Now(),
		auditing: make(chan struct{}, 1), readOnly: map[*fence.Exposure]bool{},
	}
}

func (d *driver) viewerOf(l *layout, value string) *viewer {
	d.lock.Lock()
	defer d.lock.Unlock()
	outdated := func(_ string, v *viewer) bool { return v == nil || v.layout != l || time.Since(v.made) >= d.recheck }
	if outdated(value, d.viewers[value]) {
		maps.DeleteFunc(d.viewers, outdated)
		d.viewers[value] = newViewer(d.client, l, value)
	}
	return d.viewers[value]
}

// errBreached reaches viewers and models, so it does not say what is reachable.
func errBreached() error {
	return fault.New(fault.Refused, "queries are refused, because the Trino cluster's access rules are not those of this fence; "+
		"the operator can run `paddock doctor` to see why, and `paddock rules` for the rules to install")
}

// admit fails unless the cluster can be shown to hold the fence for a query of these tables. This is a guarantee. What
// the query could meet, their columns and their row filters, is checked every time; the rest, when it is due.
func (v *viewer) admit(ctx context.Context, tables []*fence.Exposure) error {
	for _, e := range tables {
		if kind := misfit(e, v.value); kind != "" {
			return fault.New(fault.Config, "the viewer attribute %q is compared with a column of type %s, and is not such a value", v.plan.Attributes[0], kind)
		}
	}
	if covered, err := v.auditWhatIsDue(ctx, tables); err != nil || covered || len(tables) == 0 {
		return err
	}
	var shapeErr error
	var both errgroup.Group
	both.Go(func() error { shapeErr = v.client.checkShapes(ctx, v.layout, tables...); return nil })
	for some := range slices.Chunk(filtered(tables), tablesPerProbe) {
		both.Go(func() error {
			switch apply, err := v.filtersApply(ctx, some); {
			case isDenied(err):
				return unreachable()
			case rejection(err) != nil || err == nil && !apply:
				return errBreached()
			default:
				return v.client.ownError(err, "checking the row filters")
			}
		})
	}
	if err := both.Wait(); shapeErr == nil {
		return err
	}
	return shapeErr
}

// auditWhatIsDue audits the whole cluster once, and write access to each table when it is first read. It reports
// whether it has just checked these tables' columns and filters too. A failed audit is not remembered.
func (v *viewer) auditWhatIsDue(ctx context.Context, tables []*fence.Exposure) (covered bool, err error) {
	select {
	case v.auditing <- struct{}{}:
		defer func() { <-v.auditing }()
	case <-ctx.Done():
		return false, fault.From(ctx.Err())
	}
	var shapeErr error
	breaches, err := v.audit(ctx, func(a *audit) error {
		for _, e := range tables {
			if !v.readOnly[e] {
				a.writes(e)
			}
		}
		if v.audited {
			return nil
		}
		a.probes.Go(func() error { shapeErr = v.client.checkShapes(ctx, v.layout); return nil })
		readable, err := a.whole()
		covered = !slices.ContainsFunc(tables, func(e *fence.Exposure) bool { return !slices.Contains(readable, e) })
		return err
	})
	switch {
	case shapeErr != nil:
		return false, shapeErr
	case err != nil:
		return false, err
	case len(breaches) > 0:
		return false, errBreached()
	}
	v.audited = true
	for _, e := range tables {
		v.readOnly[e] = true
	}
	return covered, nil
}
