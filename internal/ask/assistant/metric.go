package assistant

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/ask/sentence"
	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/ask/vet"
	"github.com/paddock/paddock/internal/ask/why"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/result/chart"
)

// Defined says that an answer is a defined metric's, and what can be asked of it next with no model.
type Defined struct {
	Request metric.Request `json:"request"`
	// Splits are the columns and the grains that it can be split by. Dated says that it has periods.
	Splits []string         `json:"splits"`
	Dated  bool             `json:"dated"`
	Why    *why.Explanation `json:"why,omitempty"`
	// Grounded means that the request's condition was taken from the data, so that it counts as rows.
	Grounded bool `json:"grounded,omitempty"`
}

// Computed returns the draft of figures that a person has asked for. The job needs no model, and no gate.
func Computed(job Job, figures *tools.Figures) *Draft {
	d := Chosen(job, figures.SQL)
	d.good.Figures = figures
	return d
}

const formTask = `In place of a query, fill in a form as JSON: the metrics that are asked for, what to split them ` +
	`by, and an SQL condition for each name or amount that is given, but never for dates.`

// fillForm has a model with no tools say which metric is meant. The conversation then starts again, to ask for SQL.
func (d *Draft) fillForm(ctx context.Context) error {
	metrics := d.plain.metrics
	d.exchange.AskForForm(egress.Say(formTask), metrics.Examples(), metrics.Form(metrics.NamedIn(d.job.Brief.Question)))
	defer d.exchange.Restart()
	reply, err := d.send(ctx)
	if err != nil {
		return err
	}
	// A reply that is no form chooses nothing.
	form, _ := tools.ParseArguments(jsonObject().FindString(thinking().ReplaceAllString(reply.Text, "")))
	d.plain.guide = form.MetricRequest()
	return d.fatal(ctx, reply)
}

var jsonObject = words.Pattern(`(?s)\{.*\}`)

// grounded returns the figures under a model's condition as the data spells it, or nil if it does already.
func (d *Draft) grounded(ctx context.Context, figures *tools.Figures) *tools.Figures {
	request, database := figures.Request, d.job.Tools.Database
	if d.exchange == nil || d.plain != nil || request.Where == "" || figures.Change != nil {
		return nil
	}
	isEmpty := slices.ContainsFunc(figures.Notes(figures.Result),
		func(note vet.Warning) bool { return note.Kind == vet.Empty })
	request.Where = vet.Grounded(ctx, d.job.Brief.Catalog, request.Where, isEmpty, database.Probe)
	if request.Where == figures.Request.Where {
		return nil
	}
	if isEmpty && d.job.Metrics != nil && !strings.EqualFold(request.Where, figures.Request.Where) {
		// With another column, another metric may be the one that is asked for, or none.
		fit, ok := d.job.Metrics.Fitted(request, d.job.Brief.Question, nil)
		if !ok {
			return nil
		}
		request = fit.Request
	}
	grounded, err := database.CompileFigures(ctx, request, false)
	if err != nil || database.RunFigures(ctx, grounded) != nil {
		return nil
	}
	return grounded
}

// showFigures is showResult for a defined metric. Its SQL is paddock's own, so only the size of its result is vetted.
func (d *Draft) showFigures(ctx context.Context, answer *Answer, wish chart.Kind) error {
	figures := d.good.Figures
	if figures.Result == nil {
		d.job.OnEvent(Event{Step, "Running the query"})
		if err := d.job.Tools.Database.RunFigures(ctx, figures); err != nil {
			return err
		}
	}
	grounded := d.grounded(ctx, figures)
	if grounded != nil {
		figures = grounded
		answer.Mended = append(answer.Mended,
			"The condition did not match the data as it was written, so it is now "+figures.Request.Where+".")
	}
	result, notes := figures.Shown()
	d.last.Written = cmp.Or(d.last.Written, d.good.SQL)
	answer.SQL, answer.Result, answer.Reading = figures.SQL, result, figures.Reading()
	answer.Metric = &Defined{Request: figures.Request, Splits: figures.Splits(), Why: figures.Why}
	answer.Metric.Grounded = grounded != nil || d.plain != nil && d.plain.taken.UsesStored
	answer.Metric.Dated = slices.Contains(answer.Metric.Splits, metric.Grains[0])
	answer.Warnings = append(answer.Warnings, notes...)
	if figures.Why != nil {
		answer.Text, d.final.text = figures.Why.Sentence, "" // a model would name a cause
		return nil
	}
	if result.Truncated {
		answer.Warnings = append(answer.Warnings, vet.CheckExtent(result).Warnings...)
	}
	answer.Outline = figures.Outline()
	answer.Chart = chart.Choose(result, answer.Outline, wish)
	answer.Text = cmp.Or(figures.Sentence(result), sentence.Plain(result, answer.Outline))
	return nil
}
