package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/format"
)

func (p *program) metricCommand() *cobra.Command {
	var request metric.Request
	command := &cobra.Command{
		Use:   "metric [NAME...]",
		Short: "Compute the glossary's metrics, with no model",
		Long:  "Compute the glossary's metrics through the fence, with no model. With no name, list them with their breakdowns.",
		Example: `  paddock metric revenue units --by customers.country --by month --period "last year"` + "\n" +
			`  paddock metric revenue --where "customers.segment = 'smb'" --from 2026-01-01 --to 2026-03-31`,
		RunE: func(command *cobra.Command, args []string) error {
			request.Metrics = args
			return p.withSession(command.Context(), withoutModel, func(session *app.Session) error {
				if len(args) == 0 {
					return p.listMetrics(command.Context(), session)
				}
				figures, err := session.Metric(command.Context(), request)
				if err != nil {
					return err
				}
				return p.printFigures(figures)
			})
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&request.By, "by", nil,
		"split by this `COLUMN`, or by day, week, month, quarter or year (repeatable)")
	flags.IntVar(&request.Top, "top", 0, "keep the `N` rows in which the first metric is highest")
	flags.IntVar(&request.Bottom, "bottom", 0, "keep the `N` rows in which the first metric is lowest")
	flags.BoolVar(&request.Share, "share", false, "add each row's share of the total")
	p.addChoiceOfRows(flags, &request)
	return command
}

func (p *program) whyCommand() *cobra.Command {
	var request metric.Request
	command := &cobra.Command{
		Use:   "why METRIC",
		Short: "Find where a metric's change lies, with no model",
		Long: "Find where a metric's change lies, with no model. " +
			"By default, last month is compared with the month before.",
		Example: "  paddock why revenue --from 2026-03-01 --to 2026-03-31\n" +
			`  paddock why revenue --period "last quarter" --compare year`,
		Args: oneArgument("a metric's name"),
		RunE: func(command *cobra.Command, args []string) error {
			request.Metrics = args
			return p.withSession(command.Context(), withoutModel, func(session *app.Session) error {
				figures, err := session.Why(command.Context(), request)
				if err != nil {
					return err
				}
				return p.printFigures(figures)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.AgainstFrom, "against-from", "", "the first `DAY` of the period to compare against")
	flags.StringVar(&request.AgainstTo, "against-to", "", "the last `DAY` of the period to compare against")
	p.addChoiceOfRows(flags, &request)
	return command
}

func (p *program) addChoiceOfRows(flags *pflag.FlagSet, request *metric.Request) {
	flags.Func("where", "an SQL `CONDITION` that the rows must meet (repeatable)", func(condition string) error {
		if request.Where != "" {
			condition = "(" + request.Where + ") AND (" + condition + ")"
		}
		request.Where = condition
		return nil
	})
	flags.StringVar(&request.Period, "period", "", "the `PERIOD`, such as "+metric.PeriodForms)
	flags.StringVar(&request.From, "from", "", "the period's first `DAY`")
	flags.StringVar(&request.To, "to", "", "the period's last `DAY`")
	flags.StringVar(&request.Compare, "compare", "",
		"compare with the period before or the year before: `WHICH` is previous or year")
	p.flags.addLimits(flags)
}

func (p *program) printFigures(figures *tools.Figures) error {
	if p.flags.format == formatJSON {
		return p.printJSON(figures)
	}
	result, notes := figures.Shown()
	notes = notes[len(result.SourceNotes):] // those are printed with the result
	if p.flags.format == formatCSV {
		result = figures.Result
	} else {
		result = format.Result(result)
		result.SourceNotes = figures.Result.SourceNotes
	}
	if figures.Why != nil && p.flags.format == formatTable {
		if err := p.print(p.out.Prose(figures.Why.Sentence, p.out.Bold) + "\n\n" + p.out.Waterfall(figures.Why)); err != nil {
			return err
		}
	}
	err := p.printResult(result)
	for _, note := range notes {
		p.notice(note.Message)
	}
	if figures.Result.Truncated {
		p.notice("Truncated at " + words.Count(len(result.Rows), "row") + ". --max-rows raises the cap on rows.")
	}
	return err
}

func (p *program) listMetrics(ctx context.Context, session *app.Session) error {
	metrics, err := session.Metrics(ctx)
	if err != nil {
		return err
	}
	p.noteLeftOut(session)
	if p.flags.format == formatJSON {
		return p.printJSON(map[string]any{"metrics": metrics, "left_out": append([]string{}, session.Knowledge().LeftOut...)})
	}
	if len(metrics) == 0 {
		p.notice("No metric is defined. Add one with a `measure` under glossary.metrics in the config.")
	}
	var text string
	for _, m := range metrics {
		if m.Dated {
			m.Breakdowns = slices.Concat(metric.Grains, m.Breakdowns)
		}
		definition := metric.Definition{Description: m.Description, Measure: m.Measure, Where: m.Where, Time: m.Time}
		details := "  " + definition.Text() + "\n  by " + cmp.Or(strings.Join(m.Breakdowns, ", "), "nothing")
		text += p.out.Prose(m.Name, p.out.Bold) + "\n" + p.out.Prose(details, p.out.Dim) + "\n"
	}
	return p.print(text)
}

func (p *program) noteLeftOut(session *app.Session) {
	for _, reason := range session.Knowledge().LeftOut {
		p.notice("Left out of " + reason)
	}
}
