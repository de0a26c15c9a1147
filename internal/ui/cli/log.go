package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/ledger"
)

func (p *program) logCommand() *cobra.Command {
	var filter ledger.Filter
	var since durationFlag
	var sent, purge bool
	command := &cobra.Command{
		Use:   "log [ID|last]",
		Short: "Show what was asked, run and sent",
		Long:  "List the ledger's newest entries, or show one in full. -c and --as narrow the list, as do the flags below.",
		Example: "  paddock log --since 24h --as tenant=1\n  paddock log last\n  paddock log 42 --sent | jq .\n" +
			"  paddock log --purge --user ana --as tenant=1",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			filter.Connection, filter.Attributes = p.flags.connection, p.flags.attributes
			if since != 0 {
				filter.Since = time.Now().Add(-time.Duration(since))
			}
			if slices.Equal(args, []string{"last"}) && !purge {
				filter.Limit = 1
			} else if len(args) == 1 {
				if filter.ID, err = strconv.ParseInt(args[0], 10, 64); err != nil || filter.ID < 1 {
					return fault.New(fault.Config, "log takes an entry's number, as `paddock log` lists it")
				}
			}
			return p.withLedger(command.Context(), func(_ *config.File, records *ledger.Ledger) error {
				if purge {
					return p.purge(command.Context(), records, filter)
				}
				return p.showLog(command.Context(), records, filter, len(args) == 1, sent)
			})
		},
	}
	flags := command.Flags()
	flags.BoolVar(&sent, "sent", false, "print the exact bytes that were sent to the model")
	flags.IntVarP(&filter.Limit, "limit", "n", 20, "list at most `N` entries; 0 for all")
	flags.Var(&since, "since", "only entries from the last `TIME`, such as 24h or 7d")
	flags.StringVar(&filter.User, "user", "", "only entries of the user with this `NAME`")
	flags.StringVar(&filter.Conversation, "conversation", "", "only entries of the conversation with this `ID`")
	flags.StringVar(&filter.Outcome, "outcome", "", "only entries with this `OUTCOME`, such as answered, ok or refused")
	flags.StringVar(&filter.Text, "search", "", "only entries whose question or SQL holds this `TEXT`")
	flags.BoolVar(&purge, "purge", false, "delete the entries of a viewer (--user, --as), a conversation or an ID")
	return command
}

func (p *program) purge(ctx context.Context, records *ledger.Ledger, filter ledger.Filter) error {
	if filter.User == "" && len(filter.Attributes) == 0 && filter.Conversation == "" && filter.ID == 0 {
		return fault.New(fault.Config, "--purge needs to be told whose records to delete: pass --user, --as, --conversation or an ID")
	}
	deleted, err := records.Purge(ctx, filter)
	if err != nil {
		return err
	}
	return p.printOutcome("Purged "+words.Count(deleted, "record")+".", map[string]int{"purged": deleted})
}

// logEntry is an entry with all that belongs to it.
type logEntry struct {
	ledger.Entry
	Statements []ledger.Statement `json:"statements"`
	Requests   []ledger.Request   `json:"requests"`
}

func (p *program) showLog(ctx context.Context, records *ledger.Ledger, filter ledger.Filter, inFull, sent bool) error {
	found, err := records.Entries(ctx, filter)
	if err != nil {
		return err
	}
	if len(found) == 0 && inFull {
		return fault.New(fault.Config, "the ledger has no such entry; `paddock log` lists them")
	}
	entries := make([]logEntry, len(found))
	for i, entry := range found {
		e := &entries[len(found)-1-i]
		if e.Statements, err = records.Statements(ctx, entry.ID); err != nil {
			return err
		}
		if e.Requests, err = records.Requests(ctx, entry.ID, sent); err != nil {
			return err
		}
		e.Entry = entry
	}
	switch {
	case p.flags.format == formatJSON:
		return p.printJSON(map[string][]logEntry{"entries": entries})
	case len(entries) == 0:
		p.notice("No entries in " + records.Path())
		return nil
	case sent:
		return p.printSent(entries)
	case inFull && p.flags.format == formatTable:
		return p.print(p.describeEntry(entries[0]))
	default:
		return p.printResult(listEntries(entries))
	}
}

// printSent writes each body on a line of its own to standard output, and what it was to standard error.
func (p *program) printSent(entries []logEntry) error {
	total := 0
	for _, entry := range entries {
		for _, request := range entry.Requests {
			total++
			p.notice(fmt.Sprintf("Entry %d: %s", entry.ID, describeRequest(request)))
			body := cmp.Or(request.Body, new("sha256:"+request.SHA256))
			if err := p.printExact(strings.TrimSuffix(*body, "\n") + "\n"); err != nil {
				return err
			}
		}
	}
	if total == 0 {
		p.notice("Nothing was sent to a model.")
	}
	return nil
}
