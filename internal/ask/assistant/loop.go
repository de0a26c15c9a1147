package assistant

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/ask/vet"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/result/table"
)

// DefaultMaxToolCalls bounds a question unless the config says otherwise.
const DefaultMaxToolCalls = 8

// maxStalls is how many times a model may repeat itself, or reply with nothing usable, before it is given up on.
const maxStalls = 2

const askForOne = "Nothing was run. Reply with only the one whole query that answers the question, in a ```sql block."

// Job is one question.
type Job struct {
	Model egress.Model
	Brief egress.Brief
	Tools *tools.Set
	// Synonyms are the operator's other words for each table, by its ID.
	Synonyms map[string][]string
	// Metrics are those that a model with no tools may choose among, if there are any.
	Metrics *metric.Model
	// About is a statement that the question is about, if any.
	About string
	// TextOnly asks for SQL as text, and offers no tools.
	TextOnly bool
	// Small means that the model is known to be weaker than paddock's own reading of a plain question.
	Small        bool
	MaxToolCalls int
	// Candidates is how many queries to have written, and compared by their results. Below 2 there is no vote.
	Candidates int
	// Propose stops at the first query that compiles. Tools must be CompileOnly.
	Propose bool
	Record  egress.Recorder
	OnEvent func(Event)

	// stored are the values that the question mentions, if a model may hear of them. They save it from guessing how one
	// is spelled.
	stored []metric.Stored
}

// Draft is the model's part of an answer. Once Converse has returned it, the model is not called again: so under
// Sealed, where the query runs in Finish, no outcome of a run can cause, prevent or shape a call.
type Draft struct {
	job      Job
	exchange *egress.Exchange

	final prose
	// good is the last query that worked, and seen each result that the model was told of.
	good *tools.Outcome
	seen []tools.Outcome
	// failure is the error of the last query, if that failed.
	failure error
	last    Tried
	// verified means that a person wrote the query and the sentence, and that there is no model.
	verified bool

	tried         map[string]tools.Outcome
	calls, stalls int
	// warnedAt is the request after which the model was told that its calls had run out.
	warnedAt int
	// writesSQL is set once the model has given SQL in its text and not in a tool call.
	writesSQL bool

	reports map[*table.Result]vet.Report
	// heard are the findings that the model was told of. doubted means that it has just heard against the good query,
	// and mended that it has once replaced a query for that reason.
	heard           []string
	doubted, mended bool

	// corrected are the queries in which paddock put a slip right, so that they would compile.
	corrected []string

	plain *plainReading
	// gaveUp is why the model has no query, where paddock may yet write one.
	gaveUp error
	// wasReadAgain means that paddock's own query took the model's place after it had finished. No vote overrules that.
	wasReadAgain bool

	// rivals are the drafts of the other candidates.
	rivals []*Draft
}

func newDraft(job Job) *Draft {
	job.MaxToolCalls = cmp.Or(max(job.MaxToolCalls, 0), DefaultMaxToolCalls)
	if job.OnEvent == nil {
		job.OnEvent = func(Event) {}
	}
	return &Draft{job: job, tried: map[string]tools.Outcome{}, reports: map[*table.Result]vet.Report{}}
}

// Converse lets the model work on the question. The draft is valid for Usage even with an error.
func Converse(ctx context.Context, job Job) (*Draft, error) {
	d, err := converse(ctx, job)
	if err == nil {
		err = d.draftRivals(ctx)
	}
	return d, err
}

func converse(ctx context.Context, job Job) (*Draft, error) {
	if job.stored == nil && job.About == "" && !job.Brief.Baseline && job.mayRead() {
		job.stored = job.lookUp(ctx)
		job.Brief.Values = vet.Conditions(job.Brief.Catalog.Dialect, job.stored)
	}
	job.Brief = job.instructed()
	d := newDraft(job)
	d.exchange = job.Tools.Gate.Open(job.Model, job.Brief, job.Record)
	if job.Brief.Baseline {
		return d, d.takeFirstReply(ctx)
	}
	if job.wantsOnlySQL() {
		return d, d.askForSQL(ctx)
	}
	d.openWith(ctx, job.About)
	err := d.loop(ctx)
	if errors.Is(err, egress.ErrNoTools) && !job.TextOnly {
		job.TextOnly, job.Brief.Tools = true, nil
		return converse(ctx, job)
	}
	return d, err
}

// Warm has the model read the instructions and the schema that Converse would send first.
func Warm(ctx context.Context, job Job) error {
	return job.Tools.Gate.Warm(ctx, job.Model, job.instructed(), job.Record)
}

// openWith runs the statement that the question is about as if the model had asked to. So its rows, or its error's
// text, reach the model only as the gate allows.
func (d *Draft) openWith(ctx context.Context, sql string) {
	if sql == "" {
		return
	}
	outcome := []egress.Text{d.run(ctx, tools.Query, tools.Arguments{SQL: sql})}
	if d.job.TextOnly {
		outcome = d.prompt(outcome[0])
	}
	d.exchange.Attach(sql, outcome...)
}

// TextOnly reports whether the model turned out to need plain text.
func (d *Draft) TextOnly() bool { return d.job.TextOnly }

// Turn returns what a later question may be told of this one. There is nothing to tell if the model gave up.
func (d *Draft) Turn() (_ egress.Turn, ok bool) {
	text, sql := d.final.text, ""
	switch {
	case d.final.status == CannotAnswer:
		text = labelCannotAnswer + " " + text
	case d.final.status == NeedsClarification:
		text = labelClarify + " " + text
	case d.good != nil:
		sql = d.good.SQL
	}
	return d.exchange.Turn(text, sql), d.gaveUp == nil
}

func (d *Draft) loop(ctx context.Context) error {
	for {
		reply, err := d.send(ctx)
		if err != nil {
			return err
		}
		responses, done := d.react(ctx, reply)
		switch err := d.fatal(ctx, reply); {
		case err != nil || done:
			return err
		case d.job.Propose && d.good != nil:
			d.final = prose{status: Answered}
			return nil
		case d.stalls > maxStalls:
			return d.giveUp(reply)
		}
		d.exchange.Respond(responses...)
	}
}

// fatal returns what ends a question whatever the model might say next.
func (d *Draft) fatal(ctx context.Context, reply *egress.Reply) error {
	switch {
	case ctx.Err() != nil:
		return fault.From(ctx.Err())
	case fault.Is(d.failure, fault.Config):
		return d.failure // no model can mend it
	case reply.Stop == egress.Declined:
		return fault.New(fault.Model, "the model or its provider declined to answer (%s); reword the question",
			cmp.Or(reply.Reason, "refusal"))
	}
	return nil
}

// takeFirstReply is the whole of a baseline: one call, and no second chance.
func (d *Draft) takeFirstReply(ctx context.Context) error {
	reply, err := d.send(ctx)
	if err != nil {
		return err
	}
	d.final.status = CannotAnswer
	if sql := d.readProse(ctx, reply.Text).sql; sql != "" {
		d.job.OnEvent(Event{Statement, sql})
		d.final.status, d.good = Answered, &tools.Outcome{SQL: sql}
	}
	return nil
}

func (d *Draft) send(ctx context.Context) (*egress.Reply, error) {
	step := "Writing a query"
	if d.failure != nil {
		step = "Mending the query"
	} else if d.good != nil {
		step = "Writing the answer"
	}
	d.job.OnEvent(Event{Step, step})
	d.exchange.OnWait = func(why string) { d.job.OnEvent(Event{Step, why}) }

	// Text is previewed only when it is written from rows. Otherwise it holds placeholders, or figures that are guesses.
	// A figure that is in doubt waits for its warning.
	if d.good == nil || !d.good.Text.HasRows() || d.doubted {
		return d.exchange.Send(ctx, nil)
	}
	const mostPreviewed = 8 << 10
	var sofar, shown string
	return d.exchange.Send(ctx, func(piece string) {
		if len(sofar) > mostPreviewed {
			return
		}
		sofar += piece
		if more, grew := strings.CutPrefix(settled(sofar), shown); grew && more != "" {
			shown += more
			d.job.OnEvent(Event{Piece, more})
		}
	})
}

// giveUp ends a question that the model could not finish. A query that worked is still worth showing.
func (d *Draft) giveUp(last *egress.Reply) error {
	switch {
	case d.good != nil || d.triedToWrite():
		d.final = prose{status: Answered}
		return nil
	case d.failure != nil:
		return fault.Reword(d.failure, func(message string) string {
			return "the model could not write a query that works, so reword the question or try a stronger model; " +
				"its last one failed with: " + message
		})
	case last.Stop == egress.Truncated:
		return fault.New(fault.Model, "the model's replies kept running past its output limit; try a simpler question, or another model")
	default:
		return fault.New(fault.Model,
			"the model wrote no query and no answer that could be used; reword the question, or try a stronger model")
	}
}

// react does what a reply asks for and returns the responses, or takes the reply as the last.
func (d *Draft) react(ctx context.Context, reply *egress.Reply) (responses []egress.Text, done bool) {
	if reply.Stop != egress.Finished {
		if d.job.TextOnly && d.good != nil {
			d.stalls = maxStalls // a small model that rambles once will ramble again
		}
		return d.stall(egress.Complain("Your reply was cut off, so nothing in it was run. Be brief.")), false
	}
	for _, call := range reply.Calls {
		responses = append(responses, d.call(ctx, call))
	}
	if len(responses) > 0 {
		return responses, false
	}

	written := d.readProse(ctx, reply.Text)
	hasAnswered := (d.good != nil || d.triedToWrite()) && d.failure == nil
	isNewQuery := (written.text == "" && !d.job.TextOnly || d.mayMend()) && !d.triedBefore(written.sql)
	switch {
	case written.call != nil && (!hasAnswered || !d.repeats(*written.call)):
		return d.prompt(d.call(ctx, *written.call)), false
	case written.call != nil:
		written.text = ""
	case written.unclear && (!hasAnswered || written.sql != "" && isNewQuery):
		return d.stall(egress.Say(askForOne)), false
	case written.sql != "" && written.status == Answered && (!hasAnswered || isNewQuery):
		d.writesSQL, d.mended = true, d.mended || d.doubted
		return d.prompt(d.run(ctx, tools.Query, tools.Arguments{SQL: written.sql})), false
	case written.sql != "" && hasAnswered && d.writesSQL:
		written.text = "" // it has written SQL again, and its words only introduce that
	case written.status == Answered && !hasAnswered && (written.text == "" || d.job.TextOnly && d.stalls == 0):
		return d.stall(egress.Say("Reply with one SELECT query in a ```sql block.")), false
	}
	d.final = written
	return nil, true
}

// mayMend gives a model that writes SQL as text one chance to act on an objection.
func (d *Draft) mayMend() bool { return d.doubted && !d.mended }

func (d *Draft) stall(response egress.Text) []egress.Text {
	d.stalls++
	return []egress.Text{response}
}

// prompt follows the outcome of a call that was written as text with what to do next.
func (d *Draft) prompt(outcome egress.Text) []egress.Text {
	if outcome.IsError() || d.good == nil {
		return []egress.Text{outcome, d.exchange.Question(), egress.Say("Reply with a query that answers it, in a ```sql block.")}
	}
	next := egress.Say("Answer it in one plain sentence, with no SQL. For values, " + placeholderRule)
	if d.good.Text.HasRows() {
		next = egress.Say("Answer it from this result, in one plain sentence, with no SQL.")
	}
	if d.mayMend() {
		next = egress.Say("Reply with a better query in a ```sql block. Only if this one is right:").Then(next)
	}
	return []egress.Text{outcome, d.exchange.Question(), next}
}
