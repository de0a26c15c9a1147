package assistant

import (
	"context"
	"fmt"
	"slices"

	"github.com/paddock/paddock/internal/ask/sentence"
	"github.com/paddock/paddock/internal/ask/vet"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/result/chart"
	"github.com/paddock/paddock/internal/result/compare"
	"github.com/paddock/paddock/internal/result/table"
)

// draftRivals has the model write the other candidates, each without sight of the rest. They are only compiled, and the
// vote waits for Finish: so no model hears how any of them ran, or which one won.
func (d *Draft) draftRivals(ctx context.Context) error {
	job := d.job
	isQueried := d.good != nil && d.good.Search == nil && d.good.Figures == nil && d.final.status == Answered
	if !isQueried || job.Propose || job.Brief.Baseline || job.About != "" || d.triedToWrite() {
		return nil
	}
	compiler := *job.Tools
	compiler.CompileOnly, compiler.Supervisor, compiler.Vectors = true, nil, false
	compiler.Metrics = false
	job.Propose, job.Tools, job.Metrics = true, &compiler, nil
	job.OnEvent = func(Event) {}
	for i := 1; i < min(job.Candidates, MostCandidates); i++ {
		d.job.OnEvent(Event{Step, fmt.Sprintf("Writing query %d of %d", i+1, job.Candidates)})
		job.Brief.Approach = approaches[i]
		rival, err := converse(ctx, job)
		d.rivals = append(d.rivals, rival)
		if ctx.Err() != nil || fault.Is(err, fault.Config) {
			return err
		}
		if err != nil || rival.final.status != Answered {
			rival.good = nil // it abstains
		}
	}
	return nil
}

// agreement is the candidates that gave one result, led by the first of them.
type agreement struct {
	sql    string
	result *table.Result
	votes  int
}

// vote gives the answer the result that most candidates agree on, or on a tie the earliest. It reports whether that
// is another than the one that the model wrote its sentence for.
func (d *Draft) vote(ctx context.Context, answer *Answer) (overruled bool) {
	if len(d.rivals) == 0 || d.wasReadAgain {
		return false
	}
	d.job.OnEvent(Event{Step, "Comparing the queries"})
	agreements, voters := d.agreements(ctx)
	if len(agreements) == 0 {
		return false // running the first again reports why
	}
	slices.SortStableFunc(agreements, func(a, b agreement) int { return b.votes - a.votes })
	winner := agreements[0]
	answer.SQL, answer.Result = winner.sql, winner.result
	switch {
	case len(agreements) > 1:
		message := fmt.Sprintf("Of %d queries written for this question, %d gave this result. Another says: %s",
			voters, winner.votes, sentence.Plain(agreements[1].result, chart.Outline{}))
		answer.warn(table.Note, vet.Disagreement, message)
	case voters == 1:
		answer.warn(table.Note, vet.Unchecked,
			"No other query that was written for this question ran, so there was none to compare with.")
	}
	return winner.sql != d.good.SQL
}

func (d *Draft) agreements(ctx context.Context) (agreements []agreement, voters int) {
	results := map[string]*table.Result{normalized(d.good.SQL): d.good.Result}
	for _, candidate := range append([]*Draft{d}, d.rivals...) {
		if candidate.good == nil {
			continue
		}
		sql := candidate.good.SQL
		result := results[normalized(sql)]
		if result == nil {
			var err error
			if result, err = d.job.Tools.Database.Query(ctx, sql); err != nil {
				continue // it abstains, and the ledger has its error
			}
			results[normalized(sql)] = result
		}
		voters++
		if i := slices.IndexFunc(agreements, func(a agreement) bool { return compare.Agree(a.result, result) }); i >= 0 {
			agreements[i].votes++
		} else {
			agreements = append(agreements, agreement{sql, result, 1})
		}
	}
	return agreements, voters
}
