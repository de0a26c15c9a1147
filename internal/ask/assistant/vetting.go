package assistant

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/paddock/paddock/internal/ask/sentence"
	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/ask/vet"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/result/chart"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/review"
)

func (j Job) subject(sql string) vet.Subject {
	return vet.Subject{
		Question: j.Brief.Question,
		SQL:      sql,
		Catalog:  j.Brief.Catalog,
		Synonyms: j.Synonyms,
		Now:      j.Brief.Now,
	}
}

// vet checks a query's result once, however often it is asked to.
func (d *Draft) vet(ctx context.Context, sql string, result *table.Result) vet.Report {
	report, known := d.reports[result]
	if !known {
		announce := sync.OnceFunc(func() { d.job.OnEvent(Event{Step, "Checking the result"}) })
		report = d.job.Tools.Database.Vet(ctx, d.job.subject(sql), result, announce)
		d.reports[result] = report
	}
	return report
}

// objections returns what the model may hear against a query that worked. It rides on the query's outcome, so it costs
// no call unless the model mends the query. Where findings may not be sent, no probe runs until the model has finished.
func (d *Draft) objections(ctx context.Context, outcome tools.Outcome) egress.Text {
	gate := d.job.Tools.Gate
	var text egress.Text
	if outcome.Result == nil || !gate.SendsFindings() {
		text = gate.Advice("Going by the schema alone:", review.Doubts(d.job.Brief.Catalog, outcome.SQL, true))
		if d.job.Small {
			text = text.Then(gate.Advice("Going by the question:",
				review.Omitted(d.job.Brief.Catalog, outcome.SQL, d.job.Brief.Question)))
		}
	} else {
		report := d.vet(ctx, outcome.SQL, outcome.Result)
		findings := report.Advice
		// A small model's second query is seldom better, so it is asked for one only where that matters.
		if d.job.TextOnly && !slices.ContainsFunc(report.Warnings,
			func(w vet.Warning) bool { return w.Level == table.Wrong }) {
			findings = nil
		}
		d.heard = append(d.heard, findings...)
		text = gate.Findings("A check of this result found:", findings)
	}
	if text.IsEmpty() {
		return text
	}
	if d.job.Small {
		return text.Then(egress.Say("Write a better query.")) // given the choice, it repeats the first
	}
	return text.Then(egress.Say("If that makes the answer wrong, write a better query. Otherwise answer as it is."))
}

// showResult runs the answer's query unless that has been done, and adds the chart, the warnings and a plain sentence.
func (d *Draft) showResult(ctx context.Context, answer *Answer, wish chart.Kind) (report vet.Report, err error) {
	if d.good.Figures != nil {
		return report, d.showFigures(ctx, answer, wish)
	}
	if answer.Result == nil {
		d.job.OnEvent(Event{Step, "Running the query"})
		if answer.Result, err = d.job.Tools.Database.Query(ctx, answer.SQL); err != nil {
			return report, err
		}
	}
	report = d.mend(ctx, answer)
	answer.Choices = report.Choices
	answer.Warnings = append(answer.Warnings, append(answer.Result.Warnings(), report.Warnings...)...)
	if d.plain != nil && d.plain.taken != nil {
		// paddock's own joins are outer only so that a missing parent drops no row.
		answer.Warnings = slices.DeleteFunc(answer.Warnings, func(w vet.Warning) bool { return w.Kind == review.OuterJoin })
	}
	answer.Outline = vet.Outline(d.job.subject(answer.SQL), answer.Result)
	answer.Chart = chart.Choose(answer.Result, answer.Outline, wish)
	answer.Text = sentence.Plain(answer.Result, answer.Outline)
	return report, nil
}

// mostMends bounds the rounds of mending, each of which runs and vets a query.
const mostMends = 4

// mend puts right, one at a time, the faults that have only one repair. A verified query, or a baseline, is left as
// it was written. It returns the report on the query that is left.
func (d *Draft) mend(ctx context.Context, answer *Answer) vet.Report {
	report := d.vet(ctx, answer.SQL, answer.Result)
	mayMend := !d.verified && !d.job.Brief.Baseline
	for round := 0; round < mostMends && len(report.Mends) > 0 && mayMend; round++ {
		mend := report.Mends[0]
		result, err := d.job.Tools.Database.Query(ctx, mend.SQL)
		if err != nil {
			break
		}
		d.last.Written = cmp.Or(d.last.Written, answer.SQL)
		answer.SQL, answer.Result = mend.SQL, result
		if !slices.Contains(answer.Mended, mend.String()) {
			answer.Mended = append(answer.Mended, mend.String())
		}
		report = d.vet(ctx, answer.SQL, answer.Result)
	}
	for _, mend := range report.Mends {
		if mend.Kind != "" {
			answer.warn(table.Wrong, mend.Kind,
				"This is probably wrong. "+mend.Fault+".")
		}
	}
	return report
}
