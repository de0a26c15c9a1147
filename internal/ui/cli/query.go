package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/ui/render"
)

func (p *program) queryCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   `query "SQL"`,
		Short: "Run SQL through the fence, with no model",
		Long: "Run one SQL statement through the fence, with no model. " +
			"With - the statement is read from standard input.",
		Example: `  paddock query --db shop.db "SELECT count(*) FROM orders"` + "\n" +
			`  paddock query --as tenant=1 --format csv - < report.sql`,
		Args: oneArgument("the SQL"),
		RunE: func(command *cobra.Command, args []string) error {
			sql, err := p.argumentOrInput(args[0])
			if err != nil {
				return err
			}
			return p.withSession(command.Context(), withoutModel, func(session *app.Session) error {
				result, err := session.Query(command.Context(), sql)
				if err != nil {
					return err
				}
				if err := p.printResult(result); err != nil {
					return err
				}
				if count := words.Count(len(result.Rows), "row"); result.Truncated {
					p.notice("Truncated at " + count + ": the query has more. --max-rows raises the cap on rows.")
				} else if p.flags.format == formatTable {
					p.notice(count)
				}
				return nil
			})
		},
	}
	p.flags.addLimits(command.Flags())
	return command
}

// argumentOrInput returns the argument, or for "-" standard input. It reads enough for too much to be refused as such.
func (p *program) argumentOrInput(argument string) (string, error) {
	if argument != "-" {
		return argument, nil
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(p.input, unicode.BOMOverride(transform.Nop)), fence.MaxSQLBytes+1))
	return string(text), err
}

func (p *program) printResult(result *table.Result) error {
	switch p.flags.format {
	case formatJSON:
		return p.printJSON(result)
	case formatMarkdown:
		return p.print(render.ResultMarkdown(result))
	case formatCSV:
		p.say(p.err.Warnings(result.Warnings()))
		var text strings.Builder
		if err := result.WriteCSV(&text); err != nil {
			return err
		}
		return p.printExact(text.String())
	default:
		return p.print(p.out.Warnings(result.Warnings()) + p.out.Table(result) + "\n")
	}
}

// printOutcome says what a command has done: in words, or under --format json as a value.
func (p *program) printOutcome(text string, value any) error {
	if p.flags.format == formatJSON {
		return p.printJSON(value)
	}
	return p.print(text + "\n")
}

// printExact writes text unchanged to a file or a pipe, and with control characters spelled out to a terminal.
func (p *program) printExact(text string) error {
	if p.out.Width > 0 {
		text = table.Printable(text)
	}
	return p.print(text)
}
