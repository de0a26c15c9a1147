package cli

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/ledger"
)

func (p *program) ledgerCommand() *cobra.Command {
	var writtenUnder string
	copying := &cobra.Command{
		Use:   "copy",
		Short: "Copy the state file's contents to the server of ledger.dsn",
		Long: "Copy all that the state file holds to the PostgreSQL database of ledger.dsn.\n" +
			"Nobody must have used that yet. Stop every server first. The file is kept.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return p.copyLedger(command.Context(), writtenUnder) },
	}
	copying.Flags().StringVar(&writtenUnder, "written-under", "",
		"the `PATH` that the config had then, if it has moved")
	command := &cobra.Command{Use: "ledger", Short: "Move the ledger to PostgreSQL"}
	command.AddCommand(copying)
	return command
}

func (p *program) copyLedger(ctx context.Context, writtenUnder string) error {
	file, err := p.loadConfig()
	if err != nil {
		return err
	}
	options := p.ledgerOptions(file)
	if options.Server == nil {
		return fault.New(fault.Config, "there is nowhere to copy to; "+
			"set ledger.dsn in the config, as env:PADDOCK_LEDGER")
	}
	options.Origin = cmp.Or(writtenUnder, options.Origin)
	copied, err := app.CopyLedger(ctx, options)
	if err != nil {
		return err
	}
	if p.flags.format == formatJSON {
		return p.printJSON(copied)
	}
	if len(copied.Others) > 0 {
		p.notice(fmt.Sprintf("What was written under other configs is only in `paddock log` there: %q", copied.Others))
	}
	return p.print(fmt.Sprintf("Copied %s and %s to %s.\nOnce the servers run on it, you can delete %s.\n",
		words.Count(copied.Entries, "record"), words.Count(copied.Saved, "verified question"), copied.To, copied.From))
}

// withLedger runs a command on the ledger of the usual config, and opens no database.
func (p *program) withLedger(ctx context.Context, run func(*config.File, *ledger.Ledger) error) error {
	file, err := p.loadConfig()
	if err != nil {
		return err
	}
	records, err := app.OpenLedger(ctx, p.ledgerOptions(file))
	if err != nil {
		return err
	}
	defer records.Close()
	return run(file, records)
}

func (p *program) ledgerOptions(file *config.File) ledger.Options {
	options := ledger.Options{Keep: time.Duration(file.Ledger.Keep), HashBodies: file.Ledger.Bodies == "hash"}
	if file.Path != "" {
		options.Origin, _ = filepath.Abs(file.Path) // it was just read, so it has one
	}
	if file.Ledger.DSN != "" {
		options.Server = func() (*sql.DB, string, error) {
			dsn, err := file.LedgerDSN()
			if err != nil {
				return nil, "", err
			}
			db, location, err := p.backends.Ledger(dsn)
			if err != nil {
				return nil, "", fault.New(fault.Config, "ledger.dsn: %w", err)
			}
			return db, location, nil
		}
	}
	return options
}
