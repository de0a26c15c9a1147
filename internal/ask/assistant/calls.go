package assistant

import (
	"context"
	"strings"

	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/result/vector"
)

func (d *Draft) call(ctx context.Context, call egress.ToolCall) egress.Text {
	arguments, err := tools.ParseArguments(call.Arguments)
	if err == nil {
		return d.run(ctx, call.Name, arguments)
	}
	if !d.spendCall() {
		return outOfCalls()
	}
	d.job.OnEvent(Event{Setback, "the model's tool call was malformed"})
	return d.job.Tools.Failed(err).Text
}

// spendCall counts a call against the question's budget. Past it the model gets one more reply, to answer in.
func (d *Draft) spendCall() bool {
	d.calls++
	if d.calls <= d.job.MaxToolCalls {
		return true
	}
	if _, requests := d.exchange.Usage(); d.warnedAt == 0 {
		d.warnedAt = requests
	} else if requests > d.warnedAt {
		d.stalls = maxStalls + 1
	}
	return false
}

func outOfCalls() egress.Text {
	return egress.Complain("No tool calls are left. Answer now from what you have, or say that you cannot.")
}

func (d *Draft) run(ctx context.Context, tool string, arguments tools.Arguments) egress.Text {
	if ctx.Err() != nil || !d.spendCall() {
		return outOfCalls()
	}
	switch tool {
	case tools.Query:
		return d.query(ctx, arguments)
	case tools.Execute:
		return d.write(ctx, arguments)
	case tools.Metric, tools.Why:
		d.job.OnEvent(Event{Step, "Computing a defined metric"})
		return d.adopt(ctx, d.job.Tools.Call(ctx, tool, arguments), false)
	case tools.Similar:
		d.job.OnEvent(Event{Step, "Searching for similar rows"})
		outcome := d.job.Tools.Call(ctx, tool, arguments)
		if outcome.SQL != "" {
			d.job.OnEvent(Event{Statement, vector.Abridge(outcome.SQL)})
		}
		return d.adopt(ctx, outcome, false)
	}
	d.job.OnEvent(Event{Step, "Looking at the tables"})
	outcome := d.job.Tools.Call(ctx, tool, arguments)
	d.noteSeen(outcome)
	return outcome.Text
}

func (d *Draft) query(ctx context.Context, arguments tools.Arguments) egress.Text {
	if earlier, repeated := d.tried[normalized(arguments.SQL)]; repeated && arguments.Connection == "" {
		d.stalls++
		d.noteQuery(earlier)
		if earlier.Err != nil {
			return earlier.Text.Then(egress.Complain("That is the same query as before. Write a different one."))
		}
		return egress.Say("You have already been given this query's outcome. Answer now.")
	}

	d.job.OnEvent(Event{Statement, arguments.SQL})
	outcome := d.job.Tools.Call(ctx, tools.Query, arguments)
	var objections egress.Text
	if outcome.Err == nil {
		objections = d.objections(ctx, outcome)
		outcome.Text = outcome.Text.Then(objections)
	}
	if outcome.SQL != "" {
		d.tried[normalized(outcome.SQL)] = outcome
	}
	return d.adopt(ctx, outcome, !objections.IsEmpty())
}

// adopt takes the outcome of a query, a metric or a search as the latest that may be the answer.
func (d *Draft) adopt(ctx context.Context, outcome tools.Outcome, doubted bool) egress.Text {
	d.doubted = doubted
	d.noteSeen(outcome)
	d.noteQuery(outcome)
	if outcome.Err != nil && ctx.Err() == nil {
		d.job.OnEvent(Event{Setback, outcome.Err.Error()})
	}
	return outcome.Text
}

func (d *Draft) noteQuery(outcome tools.Outcome) {
	d.failure = outcome.Err
	if outcome.Err == nil {
		d.good = &outcome
	}
	if outcome.SQL != "" {
		d.last = Tried{SQL: outcome.SQL, Ran: outcome.Result != nil, Failed: outcome.Err != nil}
	}
}

func (d *Draft) noteSeen(outcome tools.Outcome) {
	if outcome.Result != nil {
		d.seen = append(d.seen, outcome)
	}
}

func (d *Draft) triedBefore(sql string) bool {
	_, tried := d.tried[normalized(sql)]
	return tried
}

func (d *Draft) repeats(call egress.ToolCall) bool {
	arguments, err := tools.ParseArguments(call.Arguments)
	return err == nil && call.Name == tools.Query && d.triedBefore(arguments.SQL)
}

func normalized(sql string) string { return strings.TrimRight(sql, "; \t\r\n") }
