// Package redisfeed reads a Redis or Valkey database as tables, for the SQLite fence to enforce a policy on. It never
// sees SQL, and can send only the commands in command.go. docs/redis.md describes the tables.
package redisfeed

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/schema"
	"github.com/paddock/paddock/internal/sqlitefence"
)

// Source returns the database at dsn, unopened. A password, if given, replaces the DSN's.
func Source(dsn, password string) fence.Source {
	a, err := parseAddress(dsn, password)
	return fence.NewSource(func(context.Context) (fence.Driver, error) {
		if err != nil {
			return nil, err
		}
		f := &feed{pool: pool{address: a}}
		f.lifetime, f.stop = context.WithCancel(context.Background())
		return &driver{Driver: sqlitefence.OpenFeed(f), feed: f}, nil
	}, a.secrets...)
}

// driver has no way to write: it is no fence.Writer.
type driver struct {
	fence.Driver
	feed *feed
}

// Guide implements fence.Guided.
func (d *driver) Guide(policy fence.Policy) { d.feed.guide.CompareAndSwap(nil, newGuide(policy)) }

const (
	// smallDatabase is how many keys can be surveyed before every statement.
	smallDatabase = 2000
	// restPerSurvey is how many times as long as a larger database's survey took the next one waits.
	restPerSurvey = 50
	surveyTimeout = 2 * time.Minute
)

type feed struct {
	pool  pool
	guide atomic.Pointer[guide]

	latest     atomic.Pointer[findings]
	refreshing sync.Mutex
	lifetime   context.Context
	stop       context.CancelFunc
}

// findings are a survey and what was made of it. They are never changed.
type findings struct {
	*survey
	catalog *schema.Catalog
	// listed is how many keys are in some table.
	listed int
	due    time.Time
}

// Catalog surveys a small database every time. A large one is surveyed again in the background, when it is due.
func (f *feed) Catalog(ctx context.Context) (*schema.Catalog, error) {
	latest := f.latest.Load()
	if latest == nil || latest.keys <= smallDatabase {
		return f.refresh(ctx)
	}
	if time.Now().After(latest.due) && f.refreshing.TryLock() {
		go func() {
			defer f.refreshing.Unlock()
			_, _ = f.refresh(f.lifetime) // a statement meets any lasting failure itself
		}()
	}
	return latest.catalog, nil
}

func (f *feed) refresh(ctx context.Context) (*schema.Catalog, error) {
	g := cmp.Or(f.guide.Load(), &guide{})
	if g.HideFromData && len(g.Tables) == 0 {
		return nil, fault.New(fault.Config, "under send_rows: sealed, only the Redis prefixes and fields that the fence lists exist, "+
			"and it lists none; `paddock init` writes such a list")
	}
	bounded, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	l, started, earlier := f.pool.link(bounded), time.Now(), f.latest.Load()
	defer l.end()
	s, err := takeSurvey(l, g)
	due := time.Now().Add(restPerSurvey * time.Since(started))
	if err != nil {
		return nil, f.failed(ctx, err, s, due)
	}
	if earlier != nil {
		s.remember(earlier.survey)
	}
	found := &findings{survey: s, due: due}
	found.catalog, found.listed = (&drafter{survey: s, textColumns: f.pool.address.text, strict: earlier == nil}).catalog()
	if err := checkTextColumns(found.catalog, f.pool.address.text); err != nil && earlier == nil {
		return nil, err
	}
	f.latest.Store(found)
	return found.catalog, nil
}

// failed keeps a database that has grown large from being surveyed again at once.
func (f *feed) failed(ctx context.Context, err error, partial *survey, due time.Time) error {
	if earlier := f.latest.Load(); earlier != nil && partial.keys > smallDatabase {
		kept, counted := *earlier, *earlier.survey
		counted.keys = max(counted.keys, partial.keys)
		kept.survey, kept.due = &counted, due
		f.latest.CompareAndSwap(earlier, &kept)
	}
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Limit, "listing the keys of Redis took more than %s; run paddock nearer to the server, or on a smaller database", surveyTimeout)
	}
	return err
}

func checkTextColumns(catalog *schema.Catalog, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(catalog.Tables, func(t *schema.Table) bool {
			column, inTable := strings.CutPrefix(name, t.Name+".")
			return inTable && t.Column(column) != nil
		}) {
			return fault.New(fault.Config, "the DSN's option text names a column that does not exist; write each as table.column, as `paddock schema` spells them")
		}
	}
	return nil
}

func (f *feed) Begin(ctx context.Context, hold func(bytes int) error) sqlitefence.Reading {
	return &reading{link: f.pool.link(ctx), hold: hold, findings: f.latest.Load(), listed: map[string]*idList{}}
}

func (f *feed) Close() error {
	f.stop()
	f.pool.close()
	return nil
}
