package assistant

import (
	"cmp"
	"context"
	"slices"

	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/ask/vet"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/sql/describe"
	"github.com/paddock/paddock/internal/sql/review"
)

// A model that cannot call tools is most often a small one on a processor. It is asked for SQL and nothing else: a call
// for the sentence would double the wait, and put its words between the person and the figure.

// mostDrafts bounds its replies to one question. One that has failed three times seldom succeeds later.
const mostDrafts = 3

func (j Job) wantsOnlySQL() bool { return j.TextOnly && j.About == "" && !j.Brief.Baseline }

// mayRead reports whether the data may be read while the model is still listening.
func (j Job) mayRead() bool {
	return j.Tools.Database != nil && !j.Tools.CompileOnly && j.Tools.Gate.SendsFindings()
}

func (j Job) lookUp(ctx context.Context) []metric.Stored {
	tables := describe.Likeliest(j.Brief.Catalog, j.Brief.Scope, j.Brief.Question)
	return vet.Lookup(ctx, j.subject(""), tables, j.Tools.Database.Probe)
}

func (d *Draft) askForSQL(ctx context.Context) error {
	d.plain = d.job.plainReading()
	if d.plain != nil && d.plain.isDefined {
		if err := d.fillForm(ctx); err != nil {
			return err
		}
	}
	if d.readPlainly(ctx, d.job.stored) {
		return nil
	}
	for drafts := 1; ; drafts++ {
		reply, err := d.send(ctx)
		if err != nil {
			return err
		}
		response, done := d.reactToSQL(ctx, reply)
		if err := d.fatal(ctx, reply); err != nil || done {
			return err
		}
		if drafts >= min(mostDrafts, d.job.MaxToolCalls) {
			if d.good == nil && d.final.status == CannotAnswer {
				d.failure = nil // the refusal that was questioned stands
				return nil
			}
			err := d.giveUp(reply)
			if d.plain != nil && !d.job.Propose {
				d.gaveUp, err = err, nil // the stored values may yet make it readable
			}
			return err
		}
		d.exchange.Respond(response)
	}
}

func (d *Draft) reactToSQL(ctx context.Context, reply *egress.Reply) (response egress.Text, done bool) {
	written := d.readProse(ctx, reply.Text)
	sql, secondOpinion := written.statement(), d.good != nil
	if reply.Stop != egress.Finished && !written.closed {
		sql, written = "", prose{status: Answered}
	}
	switch {
	case secondOpinion && (sql == "" || d.triedBefore(sql)):
		return response, true
	case written.unclear:
		return egress.Say(askForOne), secondOpinion
	case written.status == CannotAnswer && d.final.status == "":
		// A small model declines whatever no column is named after.
		d.final = written
		leads := d.job.Tools.Gate.Advice("What is asked for need not be the name of a column.",
			review.Leads(d.job.Brief.Catalog, d.job.Brief.Question))
		return leads.Then(d.exchange.Question()).Then(egress.Say("If it can be, write the query.")), leads.IsEmpty()
	case written.status != Answered || sql == "" && written.text != "" && d.stalls > 0 && d.failure == nil:
		d.final = written
		return response, true
	case sql == "":
		d.stalls++
		return egress.Say("Reply with one short SELECT query in a ```sql block."), false
	}
	if d.plain != nil {
		d.plain.guide.Where = cmp.Or(review.ConditionsOnValues(d.job.Brief.Catalog, sql), d.plain.guide.Where)
	}
	if d.readPlainly(ctx, d.job.stored) {
		return response, true
	}
	outcome := d.attempt(ctx, sql)
	switch {
	case outcome.Err != nil && secondOpinion:
		return response, true // the first query stands, with its warning
	case outcome.Err != nil:
		d.noteQuery(outcome)
		d.job.OnEvent(Event{Setback, outcome.Err.Error()})
		response = outcome.Text.Then(d.exchange.Question()).Then(egress.Say("Write a different query that answers it."))
		if review.Invents(d.job.Brief.Catalog, sql, d.job.Brief.Question) {
			response = response.Then(egress.Say(mayDecline))
		}
		return response, false
	}
	d.noteQuery(outcome)
	d.final = prose{status: Answered}
	if secondOpinion || d.job.Propose {
		return response, true
	}
	objections := d.objections(ctx, outcome)
	return objections.Then(d.exchange.Question()), objections.IsEmpty()
}

// attempt compiles a query, and runs it if the model may hear how that went. The outcome's text never holds its rows.
func (d *Draft) attempt(ctx context.Context, sql string) tools.Outcome {
	d.tried[normalized(sql)] = tools.Outcome{}
	outcome := d.compile(ctx, sql)
	if outcome.Err != nil || !d.job.mayRead() {
		return outcome
	}
	outcome.Result, outcome.Err = d.job.Tools.Database.Query(ctx, outcome.SQL)
	if outcome.Err != nil {
		outcome.Text = d.job.Tools.Failed(outcome.Err).Text
	}
	return outcome
}

// compile puts right the names that can mean only one thing, and has advice for the rest.
func (d *Draft) compile(ctx context.Context, sql string) tools.Outcome {
	database := d.job.Tools.Database
	d.job.OnEvent(Event{Statement, sql})
	_, err := database.Compile(ctx, sql)
	if err == nil {
		return tools.Outcome{SQL: sql}
	}
	named := review.Mended(d.job.Brief.Catalog, sql)
	for _, mended := range slices.Compact([]string{sql, named, vet.WithPeriod(d.job.subject(named))})[1:] {
		d.job.OnEvent(Event{Statement, mended})
		if _, err = database.Compile(ctx, mended); err == nil {
			d.corrected = append(d.corrected, mended)
			return tools.Outcome{SQL: mended}
		}
	}
	text := d.job.Tools.Gate.Advice("That query is wrong:", review.Names(d.job.Brief.Catalog, sql))
	if text.IsEmpty() {
		text = d.job.Tools.Failed(err).Text
	}
	return tools.Outcome{SQL: sql, Err: err, Text: text}
}
