package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/ask/glossary"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/result/table"
)

func (p *program) verifiedCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verified",
		Short: "List, save and forget verified questions",
		Long: "List the verified questions: those in the config, and those that you have saved as this viewer.\n" +
			"A verified question is answered with no model, and guides the model on similar ones.",
		Args: cobra.NoArgs,
		RunE: p.listVerified,
	}
	list := &cobra.Command{Use: "list", Short: "List the verified questions", Args: cobra.NoArgs, RunE: p.listVerified}
	command.AddCommand(list, p.saveCommand(), p.forgetCommand())
	return command
}

func (p *program) listVerified(command *cobra.Command, _ []string) error {
	return p.withSession(command.Context(), withoutModel, func(session *app.Session) error {
		all, err := session.Verified().List(command.Context())
		switch {
		case err != nil:
			return err
		case p.flags.format == formatJSON:
			return p.printJSON(map[string]any{"verified": all})
		case len(all) == 0:
			p.notice("There are no verified questions. After an answer that is right, run: paddock verified save")
			return nil
		}
		result := table.OfText("number", "question", "sql")
		for _, verified := range all {
			number := "config"
			if verified.ID != 0 {
				number = strconv.FormatInt(verified.ID, 10)
			}
			result.Rows = append(result.Rows, []any{number, verified.Question, strings.Join(strings.Fields(verified.SQL), " ")})
		}
		return p.printResult(result)
	})
}

func (p *program) saveCommand() *cobra.Command {
	var entry int64
	command := &cobra.Command{
		Use:   `save ["QUESTION" ["SQL"]]`,
		Short: "Save your latest answer, or a question with its SQL, as verified",
		Long: "Save a question as verified, for you alone as this viewer. With no SQL, that of your latest answer is taken;\n" +
			"with no question, its question too. With - the SQL is read from standard input.",
		Example: "  paddock verified save\n" +
			`  paddock verified save "How many orders are open?" ` +
			`"SELECT count(*) FROM orders WHERE status = 'pending'"`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 2 && entry != 0 {
				return fault.New(fault.Config, "--entry and SQL both give a query; use one")
			}
			return p.withSession(command.Context(), withoutModel, func(session *app.Session) error {
				saved, err := p.save(command.Context(), session, args, entry)
				if err != nil {
					return err
				}
				text := fmt.Sprintf("Saved as number %d: %s\n%s", saved.ID, saved.Question, saved.SQL)
				return p.printOutcome(table.Printable(text), saved)
			})
		},
	}
	command.Flags().Int64Var(&entry, "entry", 0, "take the answer with this `NUMBER` in paddock log, not the latest")
	return command
}

// save takes the question and the SQL from the arguments, and what they lack from an answer.
func (p *program) save(ctx context.Context, session *app.Session, args []string, entry int64) (glossary.Verified, error) {
	if len(args) == 2 {
		sql, err := p.argumentOrInput(args[1])
		if err != nil {
			return glossary.Verified{}, err
		}
		return session.Verified().Save(ctx, args[0], sql)
	}
	turn, err := session.History().LatestAnswer(ctx)
	if entry != 0 {
		turn, err = session.History().Turn(ctx, entry)
	}
	if err != nil {
		return glossary.Verified{}, err
	}
	return session.Verified().SaveTurn(ctx, turn, strings.Join(args, ""))
}

func (p *program) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget NUMBER",
		Short: "Forget a question that you saved",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			id, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return fault.New(fault.Config, "forget takes a number from `paddock verified`; a question in the config is removed there")
			}
			return p.withSession(command.Context(), withoutModel, func(session *app.Session) error {
				if err := session.Verified().Forget(command.Context(), id); err != nil {
					return err
				}
				p.notice("Forgotten.")
				return nil
			})
		},
	}
}
