package eval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Arm is a way of asking: a sharing mode, Plain, or Configured.
type Arm string

const (
	// Configured asks as `paddock ask` would with nobody at the terminal.
	Configured Arm = "configured"
	// Plain gives the same model one prompt with the schema and the question, and no more help.
	Plain Arm = "plain"
)

// Arms returns every arm.
func Arms() []Arm {
	return []Arm{Configured, Arm(egress.Always), Arm(egress.Never), Arm(egress.Sealed), Plain}
}

// Run is an evaluation.
type Run struct {
	Cases []Case
	Arms  []Arm
	// Sample, if positive, is how many cases to draw, by Seed.
	Sample int
	Seed   uint64
	// Jobs is how many questions are asked at once.
	Jobs int
	// SendRows is consent in advance.
	SendRows bool
	// Model names the model, so that another's outcomes are not taken from the journal.
	Model   string
	Journal *Journal

	// Session returns the session to ask a case in, or nil if there is no connection for it.
	Session func(ctx context.Context, c Case) (*app.Session, error)
	// OnStart is told of each question that is about to be asked, and OnOutcome how it went.
	OnStart   func(number, total int, c Case, arm Arm)
	OnOutcome func(number, total int, outcome Outcome)
}

// trial is a case that can be asked.
type trial struct {
	Case
	session *app.Session
	catalog *schema.Catalog
	// basis is as in Outcome.
	basis string
}

// maxOutage is how many questions in a row may get no reply at all before the model is taken to be down.
const maxOutage = 3

// Do asks each question in each arm. If it stops early, the journal holds all that was done.
func (r *Run) Do(ctx context.Context) (*Report, error) {
	report := &Report{Model: r.Model, LeftOut: []LeftOut{}}
	trials, err := r.choose(ctx, report)
	if err != nil {
		return nil, err
	}
	report.Outcomes = make([]Outcome, len(trials)*len(r.Arms))
	steps := queue{begun: map[prefix]bool{}}
	slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(a.session.Connection(), b.session.Connection()) })
	for place := range report.Outcomes {
		s := step{trials[place%len(trials)], r.Arms[place/len(trials)], place}
		outcome, done := r.Journal.done[r.key(s.trial, s.arm)]
		if done && cmp.Or(outcome.Basis, s.basis) == s.basis {
			report.Outcomes[place] = outcome
			report.Resumed++
		} else {
			steps.waiting = append(steps.waiting, s)
		}
	}
	if err := r.ask(ctx, &steps, report); err != nil {
		return nil, err
	}
	report.summarise(r.Arms)
	return report, nil
}

// attempt is a step that a job has finished.
type attempt struct {
	step
	outcome Outcome
	err     error
}

// ask works through the steps. Only the asking is concurrent: the journal and the callbacks stay on this goroutine.
func (r *Run) ask(ctx context.Context, steps *queue, report *Report) error {
	ctx, cancel := context.WithCancel(ctx)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	defer cancel()
	total, outage, finished := len(report.Outcomes), 0, make(chan attempt, len(steps.waiting))
	start := func(last prefix) {
		if len(steps.waiting) == 0 {
			return
		}
		s := steps.next(last)
		r.OnStart(total-len(steps.waiting), total, s.Case, s.arm)
		jobs.Go(func() {
			outcome, err := r.try(ctx, s.trial, s.arm)
			outcome.Key, outcome.Basis = r.key(s.trial, s.arm), s.basis
			finished <- attempt{s, outcome, err}
		})
	}
	for range min(max(r.Jobs, 1), total) {
		start(prefix{})
	}
	for done := report.Resumed; done < total; done++ {
		a := <-finished
		switch {
		case a.err != nil:
		case a.outcome.Miss != ModelFailed || a.outcome.ModelCalls > 0:
			outage, a.err = 0, r.Journal.add(a.outcome)
		default:
			if outage++; outage == min(maxOutage, total) {
				a.err = fault.New(fault.Model, "%s", a.outcome.Detail)
			}
		}
		if a.err != nil {
			return a.err
		}
		report.Outcomes[a.place] = a.outcome
		r.OnOutcome(done+1, total, a.outcome)
		start(a.prefix())
	}
	return nil
}

func (r *Run) key(t trial, arm Arm) string {
	identity := fmt.Sprintln(r.Model, arm, r.SendRows, t.session.SendRows(), t.session.Connection(), t.Attributes, t.ID, t.Question, t.Gold, t.Expected, t.Status)
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(identity)))
}

func (t trial) basisWith(rights []rightResult) string {
	facts := []any{t.catalog, t.session.Knowledge()}
	for _, right := range rights {
		rows := make([]string, len(right.Rows))
		for i, row := range right.Rows {
			rows[i] = fmt.Sprint(row)
		}
		facts = append(facts, slices.Sorted(slices.Values(rows))) // the query may leave their order open
	}
	encoded, _ := json.Marshal(facts) // these are all text and flags
	return fmt.Sprintf("%.12x", sha256.Sum256(encoded))
}

// choose draws the cases whose right answer can be had. A larger sample with the same seed holds the smaller one.
func (r *Run) choose(ctx context.Context, report *Report) (trials []trial, err error) {
	cases := slices.Clone(r.Cases)
	if r.Sample > 0 {
		rand.New(rand.NewPCG(r.Seed, 0)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	}
	for _, c := range cases {
		if r.Sample > 0 && len(trials) == r.Sample {
			break
		}
		t := trial{Case: c}
		if t.session, err = r.Session(ctx, c); err == nil && t.session != nil {
			t.catalog, err = t.session.Schema(ctx)
		}
		if err != nil {
			return nil, err
		}
		if t.session == nil || c.Engine != "" && c.Engine != t.catalog.Dialect.Engine {
			report.NotApplicable++
			continue
		}
		if err := r.checkArms(t.session); err != nil {
			return nil, err
		}
		switch rights, err := t.rightResults(ctx); {
		case err == nil:
			t.basis = t.basisWith(rights)
			trials = append(trials, t)
		case ctx.Err() != nil || fault.Is(err, fault.Config):
			return nil, err
		default:
			report.LeftOut = append(report.LeftOut, LeftOut{ID: c.ID, Reason: err.Error()})
		}
	}
	switch {
	case len(trials) > 0:
		return trials, nil
	case len(report.LeftOut) > 0:
		return nil, fault.New(fault.Config, "no question has SQL that runs through the fence; that of %s failed with: %s", report.LeftOut[0].ID, report.LeftOut[0].Reason)
	default:
		return nil, fault.New(fault.Config, "no question is for a connection or an engine that there is; name a connection after each `db`, or choose one with -c or --db")
	}
}

// checkArms refuses an arm that would send more than the operator allows, rather than score it under another's name.
func (r *Run) checkArms(session *app.Session) error {
	allowed, err := session.SendRows().Effective(r.SendRows, false)
	for _, arm := range r.Arms {
		if mode := egress.Mode(arm); err == nil && mode.Valid() && allowed.StricterThan(mode) {
			return fault.New(fault.Config, "the arm %s sends more than send_rows: %s allows; under ask, agree to it with --send-rows", arm, session.SendRows())
		}
	}
	return err
}
