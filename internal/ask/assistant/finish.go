package assistant

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/ask/glossary"
	"github.com/paddock/paddock/internal/ask/sentence"
	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/ask/vet"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/result/vector"
)

const notRun = "This query has not been run."

// Usage returns the tokens and calls so far. The caller adds the model's name and the time.
func (d *Draft) Usage() Usage {
	tokens, calls := d.exchange.Usage()
	for _, rival := range d.rivals {
		more, moreCalls := rival.exchange.Usage()
		tokens, calls = egress.Sum(tokens, more), calls+moreCalls
	}
	sent := d.job.Tools.Gate.Sent()
	return Usage{Usage: tokens, ModelCalls: calls, RowsSent: sent != "", Sent: sent}
}

// Last returns the query behind the answer, or else the last one that was tried.
func (d *Draft) Last() Tried { return d.last }

// Verified returns the draft of a question that a person has answered. The job needs no model, and no gate.
func Verified(job Job, verified glossary.Verified) *Draft {
	d := newDraft(job)
	d.verified, d.final = true, prose{status: Answered, text: verified.Answer}
	d.noteQuery(tools.Outcome{SQL: verified.SQL})
	return d
}

// Chosen is Verified for a query in which the person has only picked a value, and for which nobody vouches.
func Chosen(job Job, sql string) *Draft {
	d := Verified(job, glossary.Verified{SQL: sql})
	d.verified = false
	return d
}

// Finish runs the query if it has only been compiled, and makes the answer. It calls no model. With an error, the
// answer still has its SQL.
func (d *Draft) Finish(ctx context.Context) (Answer, error) {
	mended := d.readAgain(ctx)
	if d.gaveUp != nil {
		return Answer{}, d.gaveUp
	}
	answer := &Answer{
		Status:   d.final.status,
		Reading:  d.final.reading,
		Warnings: []vet.Warning{},
		Mended:   []string{},
		Verified: d.verified,
	}
	if mended != "" {
		answer.Mended = append(answer.Mended, mended)
	}
	switch {
	case d.good == nil && d.triedToWrite():
		d.finishAfterWrites(answer)
	case d.good == nil || answer.Status != Answered:
		d.finishWithoutResult(answer)
	case d.job.Propose:
		answer.SQL, answer.Text = d.good.SQL, notRun
	default:
		err := d.finishWithResult(ctx, answer)
		d.last = Tried{
			SQL:     answer.SQL,
			Ran:     true,
			Failed:  err != nil,
			Voted:   len(d.rivals) > 0,
			Written: d.last.Written,
		}
		if err != nil {
			return *answer, err
		}
		answer.Result.SourceNotes = nil // they are among the answer's own warnings
	}
	if sentence.Template(answer.Reading).HasPlaceholders() {
		answer.Reading = ""
	}
	if answer.SQL != "" && d.good != nil && d.good.Search == nil && d.good.Figures == nil {
		answer.Reading = strings.TrimSpace(answer.Reading + "\n" + vet.Reading(d.job.Brief.Catalog, answer.SQL))
	}
	if d.exchange != nil && d.exchange.PromptWasCut() {
		answer.warn(table.Note, vet.PromptCut,
			"The model's server read only part of the prompt, so the model may have "+
				"missed tables or the question; raise the server's context size, or lower ai.context_tokens.")
	}
	// The levels' names sort from the mildest.
	slices.SortStableFunc(answer.Warnings, func(a, b vet.Warning) int { return cmp.Compare(b.Level, a.Level) })
	return *answer, nil
}

func (a *Answer) warn(level, kind, message string) {
	a.Warnings = append(a.Warnings, vet.Warning{Kind: kind, Level: level, Message: message})
}

func (d *Draft) finishWithoutResult(answer *Answer) {
	text := sentence.Template(d.final.text)
	if d.failure != nil {
		answer.warn(table.Note, vet.QueryFailed,
			"The model's query failed: "+d.failure.Error())
	}
	// Words with no query behind them may describe the schema, but not the data.
	invents := text.HasPlaceholders() || answer.Status == Answered && len(d.evidence().Unsupported(text.Words())) > 0
	if answer.Status == Answered && (d.failure != nil || invents) {
		answer.Status = CannotAnswer
	}
	switch {
	case fault.Is(d.failure, fault.Refused):
		answer.Text = "The query for that was refused, so there is no answer, and nothing was changed."
	case d.failure != nil && answer.Status != NeedsClarification:
		answer.Text = "No query for that question worked, so there is no answer. Try rewording it."
	case invents:
		answer.Text = "The model did not base its answer on a query, so there is no figure to show. " +
			"Try rewording the question."
		answer.warn(table.Note, vet.UnsupportedFigure,
			"The model stated a figure that no query gave, so its text was dropped.")
	case answer.Status == NeedsClarification:
		answer.Text = cmp.Or(string(text), "What exactly do you mean?")
	default:
		answer.Text = cmp.Or(string(text), "The visible data cannot answer that.")
	}
}

func (d *Draft) finishWithResult(ctx context.Context, answer *Answer) error {
	answer.SQL, answer.Result = d.good.SQL, d.good.Result
	if err := d.settleSearch(ctx, answer); err != nil {
		return err
	}
	overruled := d.vote(ctx, answer)
	if slices.Contains(d.corrected, answer.SQL) {
		answer.Mended = append(answer.Mended,
			"The query had a slip that could mean only one thing, so that was put right.")
	}
	report, err := d.showResult(ctx, answer, d.final.chart)
	if err != nil || overruled {
		answer.Reading = "" // the model's words are of another query
		return err
	}
	if d.failure != nil {
		answer.warn(table.Wrong, vet.QueryFailed,
			"The model's last query failed, so this is the result of an earlier one.")
	}

	template := sentence.Template(d.final.text)
	filled, ok := template.Fill(answer.Result, report.TiedForFirst)
	// Words that were written from the rows of a query do not hold for its mended form.
	if !ok || filled == "" || len(answer.Mended) > 0 && d.good.Text.HasRows() {
		return nil
	}
	var unsupported []string
	if !d.verified {
		unsupported = d.evidence().Unsupported(template.Words())
	}
	// A model that saw no rows can only have guessed a figure. A small one guesses names too.
	guessed := !d.good.Text.HasRows() && (len(unsupported) > 0 || d.job.TextOnly && !template.HasPlaceholders())
	if guessed {
		return nil
	}
	answer.Text = filled
	if len(unsupported) > 0 {
		answer.Warnings = append(answer.Warnings, vet.FigureWarning(unsupported))
	}
	return nil
}

// evidence gathers every number that the model was in a position to know.
func (d *Draft) evidence() *vet.Evidence {
	brief, evidence := d.job.Brief, &vet.Evidence{}
	evidence.AddText(brief.Question)
	evidence.AddText(brief.Now.Format("2006") + " " + brief.Now.AddDate(-1, 0, 0).Format("2006"))
	for _, definition := range brief.Definitions {
		evidence.AddText(definition.Meaning)
	}
	for _, finding := range d.heard {
		evidence.AddText(finding)
	}
	for _, turn := range d.exchange.Recalled() {
		evidence.AddText(turn.Question)
		if turn.Exposure == egress.SawRows {
			evidence.AddText(turn.Answer)
		}
	}
	if d.good != nil {
		evidence.AddSQL(brief.Catalog.Dialect, vector.Abridge(d.good.SQL))
	} else {
		evidence.AddText(brief.Now.Format(time.DateOnly))
		evidence.AddNumber(float64(len(brief.Catalog.Tables)))
		for _, table := range brief.Catalog.Tables {
			evidence.AddNumber(float64(len(table.Columns)))
		}
	}
	for _, outcome := range d.seen {
		if d.job.Tools.Gate.SendsFindings() {
			evidence.AddText(strings.Join(outcome.Result.SourceNotes, " "))
		}
		// One row is what any total comes back in, so "1" needs more than that count.
		if rows := len(outcome.Result.Rows); rows != 1 || outcome.Text.HasRows() {
			evidence.AddNumber(float64(rows))
		}
		if outcome.Text.HasRows() {
			evidence.AddRows(outcome.Result, d.job.Tools.Gate.MaxRows())
		}
	}
	return evidence
}
