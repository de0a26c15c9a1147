package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/fence/proof"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/ui/demo"
)

func (p *program) checkCommand() *cobra.Command {
	var options proof.Options
	var timeout durationFlag
	var strict bool
	var variant string
	command := &cobra.Command{
		Use:   "check",
		Short: "Prove the fence on this database",
		Long: "Ask for everything that is hidden, look for hidden text and credentials in visible columns, and report tables that\n" +
			"tenants should not share. It only reads, and prints places, never values. It exits with 1 if it finds a fault.",
		Example: "  paddock check\n  paddock check --as tenant=1 --marker zebra-7431 --format json\n  paddock check --demo leaky",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			file, err := p.configToCheck(command.Context(), variant)
			if err != nil {
				return err
			}
			options.Timeout, options.Progress = time.Duration(timeout), p.occasionalStatus()
			return p.withConfig(command.Context(), file, withoutModel, func(_ *app.App, session *app.Session) error {
				p.noteLeftOut(session)
				report, err := session.Inspection().Check(command.Context(), options)
				if err != nil {
					return err
				}
				report.OK = report.OK && (!strict || len(report.Findings) == 0)
				if err := p.printReport(report); err != nil || report.OK {
					return err
				}
				return errReported
			})
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&options.Markers, "marker", nil,
		"also search everything visible for this `TEXT`, which you planted through your app (repeatable)")
	flags.BoolVar(&strict, "strict", false, "fail on notes too, such as a new table that stays hidden")
	flags.Var(&timeout, "timeout", "stop reading one table after this `TIME` (default 1h)")
	flags.StringVar(&variant, "demo", "", "check the demo's database: the `VARIANT` clean, or leaky, where a trigger copies private notes")
	return command
}

func (p *program) configToCheck(ctx context.Context, variant string) (*config.File, error) {
	build, known := map[string]demoBuilder{"clean": demo.Build, "leaky": demo.BuildLeaky}[variant]
	if variant == "" {
		return p.loadConfig()
	}
	if !known {
		return nil, fault.New(fault.Config, "--demo must be clean or leaky")
	}
	return loadDemo(ctx, build, variant)
}

// occasionalStatus shows each step on a terminal, and elsewhere at most one a second, so that a log stays short.
func (p *program) occasionalStatus() func(step string) {
	var last time.Time
	return func(step string) {
		if p.redraws() || time.Since(last) >= time.Second {
			last = time.Now()
			p.setStatus(step)
		}
	}
}

func (p *program) printReport(report *proof.Report) error {
	switch p.flags.format {
	case formatJSON:
		return p.printJSON(report)
	case formatCSV, formatMarkdown:
		rows := table.OfText("level", "check", "location", "source", "message", "promise")
		for _, f := range report.Findings {
			level := "note"
			if f.Fault {
				level = "fault"
			}
			rows.Rows = append(rows.Rows, []any{level, f.Check, f.Location, f.Source, f.Message, f.Promise})
		}
		p.notice(strings.Join(report.Coverage.Sentences(), "\n"))
		return p.printResult(rows)
	}
	faults := slices.DeleteFunc(slices.Clone(report.Findings), func(f proof.Finding) bool { return !f.Fault })
	notes := slices.DeleteFunc(slices.Clone(report.Findings), func(f proof.Finding) bool { return f.Fault })
	var text strings.Builder
	for _, f := range notes {
		text.WriteString(p.labelled("note", f.Message, p.out.Dim))
	}
	for _, f := range faults {
		if f.Promise != "" {
			f.Message += "\nThat breaks the promise: " + f.Promise
		}
		text.WriteString(p.labelled("FAULT", f.Message, p.out.Caution))
	}
	verdict := "Failed: "
	if report.OK {
		verdict = "Passed: "
	}
	verdict += words.Count(len(faults), "fault") + ", " + words.Count(len(notes), "note") + "."
	text.WriteString("\n" + p.out.Prose(strings.Join(report.Coverage.Sentences(), "\n"), p.out.Dim) + "\n\n" + p.out.Bold(verdict) + "\n")
	return p.print(strings.TrimPrefix(text.String(), "\n"))
}

// labelled returns a line of a report, with its message wrapped beside the label.
func (p *program) labelled(label, message string, mark func(string) string) string {
	const labelWidth = 7
	beside := p.out
	beside.Width = max(beside.Width-labelWidth, 0)
	message = beside.Prose(message, func(line string) string { return line })
	return mark(table.Pad(label, labelWidth, false)) + strings.ReplaceAll(message, "\n", "\n"+strings.Repeat(" ", labelWidth)) + "\n"
}
