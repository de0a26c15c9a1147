package sqlite

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
)

// errOutdated means that the file or its schema changed under a session, which must be replaced.
var errOutdated = errors.New("the session is out of date")

// session is a source and the mirror in front of it. It serves one statement at a time, under one plan for life.
type session struct {
	sandbox sandbox
	source  *source // nil until first used
	mirror  *mirror // nil until the first statement
	query   *query  // the statement in progress
	// rowidMirror is nil until a statement may name a rowid.
	rowidMirror *mirror
	// sound is whether the last transaction ended in a known state.
	sound bool
}

// transact calls do within one read transaction, which the end of ctx stops.
func (s *session) transact(ctx context.Context, open func() (*source, error), do func(*session) error) (err error) {
	s.sound = false
	// A fault is how the sandbox stops SQLite in the middle of a function.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	unwatch := s.sandbox.watch(ctx)
	defer func() {
		unwatch()
		if cause := recover(); cause != nil {
			err = s.recovered(ctx, cause)
		}
	}()

	if s.source == nil {
		if s.source, err = open(); err != nil {
			return err
		}
	}
	if err := s.source.begin(); err != nil {
		return err
	}
	err = s.source.fed.explain(do(s))
	s.sandbox.endStatement()
	s.sound = s.source.end() == nil
	return err
}

// recovered turns a panic into an error. The driver panics when SQLite's heap or stack is exhausted.
func (s *session) recovered(ctx context.Context, cause any) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case strings.Contains(fmt.Sprint(cause), sqlite3.NOMEM.Error()):
		return errMemory()
	case s.sandbox.stackExhausted():
		return fault.New(fault.Limit, "the query is nested too deeply for SQLite; split it into simpler steps")
	default:
		return fault.FromEngine(fault.Failed, "", fmt.Sprint("SQLite stopped unexpectedly: ", cause))
	}
}

// adopt puts the session behind a plan.
func (s *session) adopt(l *layout) (err error) {
	s.source.layout = l
	s.mirror, err = s.newMirror(false)
	return err
}

func (s *session) newMirror(withRowids bool) (*mirror, error) {
	m, err := openMirror(&s.sandbox, s.source.encoding, s.source.layout.functions)
	if err != nil {
		return nil, err
	}
	m.withRowids = withRowids
	if s.source.fed != nil {
		if err := m.conn.CreateCollation(looseCollation, compareLoosely); err != nil {
			return nil, err
		}
	}
	for _, r := range s.source.layout.relations {
		if r.Definition != "" {
			m.expand(r, s.source.layout.plan.Zone)
			continue
		}
		err := m.expose(r.Source.Name, func() (sqlite3.VTab, error) { return connectTable(s, m, r) })
		if err != nil {
			return nil, err
		}
	}
	if err := errors.Join(s.source.addSecretFunction(m.conn, m.ownFunction()), m.seal()); err != nil {
		return nil, err
	}
	return m, nil
}

// serves reports whether the session is behind the plan, or could be put there.
func (s *session) serves(plan *fence.Plan) bool {
	if s.mirror != nil {
		return s.source.layout.plan == plan
	}
	return s.source.fed == nil || s.source.version == plan.Source.Version
}

func (s *session) reusable() bool { return s.sound && s.sandbox.reusable() }

func (s *session) close() { s.sandbox.close() }
