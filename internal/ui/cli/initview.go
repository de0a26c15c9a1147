package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/fence/proof/draft"
	"github.com/paddock/paddock/internal/result/table"
)

func (p *program) printProposal(verb, path string, ai config.AI, proposal *draft.Proposal) error {
	next := p.nextCommands(path, proposal)
	if p.flags.format == formatJSON {
		list := func(names []string) []string { return append([]string{}, names...) }
		return p.printJSON(map[string]any{
			"config": path, "shown": list(proposal.Shown), "hidden": append([]draft.Hidden{}, proposal.Hidden...),
			"filtered": list(proposal.Filtered), "shared": list(proposal.Shared), "derived": list(proposal.Derived),
			"removed": list(proposal.Removed), "likely_tenant": proposal.LikelyTenant, "next": next,
			"decisions": append([]draft.Decision{}, proposal.Decisions...),
		})
	}
	plain := func(line string) string { return line }
	parts := []string{p.out.Prose(verb+" "+path+".", p.out.Bold)}
	section := func(heading string, names []string) {
		const mostNamed = 12
		if len(names) > mostNamed {
			names = append(names[:mostNamed:mostNamed], fmt.Sprintf("and %d more", len(names)-mostNamed))
		}
		if len(names) > 0 {
			parts = append(parts, p.out.Prose(heading+": "+strings.Join(names, ", ")+".", plain))
		}
	}
	if len(proposal.Decisions) > 0 {
		parts = append(parts, "Look at these first:\n"+strings.TrimSuffix(p.numbered(proposal.Decisions), "\n"))
	}
	section("Visible", proposal.Shown)
	if len(proposal.Hidden) > 0 {
		parts = append(parts, p.out.Table(hiddenTable(proposal.Hidden)))
	}
	section("Left out, being computed from something hidden", proposal.Derived)
	section("Removed, being gone from the database", proposal.Removed)
	section("Filtered by tenant", proposal.Filtered)
	section("Shared by every tenant", proposal.Shared)
	if len(parts) == 1 {
		parts[0] = p.out.Prose(path+" is up to date.", p.out.Bold)
	}
	if proposal.LikelyTenant != "" {
		hint := fmt.Sprintf("%s is in %s, and looks like a tenant column. "+
			"To show each viewer only their own rows, use `init --update --tenant %[1]s`.",
			proposal.LikelyTenant, words.Count(proposal.TenantTables, "table"))
		parts = append(parts, p.out.Prose(hint, p.out.Caution))
	}
	if cmp.Or(ai.Provider, "local") == "local" {
		parts = append(parts, p.out.Prose("The model is a small one on this machine, which `ask` offers to set up. "+
			"For a stronger one, change `ai:` in the file.", plain))
	}
	parts = append(parts, "These are guesses, so read the file. Then:\n  "+table.Printable(strings.Join(next, "\n  ")))
	return p.print(strings.Join(parts, "\n\n") + "\n")
}

// hiddenTable gives a line to each hidden thing, or if they are many, to each reason.
func hiddenTable(hidden []draft.Hidden) *table.Result {
	const mostLines = 15
	result := table.OfText("Hidden", "Why")
	var reasons []string
	names := map[string][]string{}
	for _, h := range hidden {
		result.Rows = append(result.Rows, []any{h.Name, h.Reason})
		reason, _, _ := strings.Cut(h.Reason, ", and it ")
		if names[reason] == nil {
			reasons = append(reasons, reason)
		}
		names[reason] = append(names[reason], h.Name)
	}
	if len(hidden) <= mostLines {
		return result
	}
	result.Rows = nil
	for _, reason := range reasons {
		name := names[reason][0]
		if others := len(names[reason]) - 1; others > 0 {
			name += fmt.Sprintf(" and %d more", others)
		}
		result.Rows = append(result.Rows, []any{name, reason})
	}
	return result
}

func (p *program) numbered(decisions []draft.Decision) (text string) {
	for i, d := range decisions {
		text += p.labelled(fmt.Sprintf("%4d.", i+1), d.Name+" "+d.Choice+".", p.out.Dim)
	}
	return text
}

// overrule lets the person at the terminal settle each decision, and returns those that they changed.
func (p *program) overrule(ctx context.Context, decisions []draft.Decision) (changed []draft.Decision) {
	open := slices.DeleteFunc(slices.Clone(decisions), func(d draft.Decision) bool { return d.Otherwise == "" })
	offer := "The fence rests on " + words.Count(len(open), "decision") + " worth a look. Go through them now?"
	if len(open) == 0 || !p.confirm(ctx, offer) {
		return nil
	}
	for i, d := range open {
		decision := fmt.Sprintf("%d of %d: %s %s.", i+1, len(open), d.Name, d.Choice)
		p.say("\n" + p.err.Prose(decision, func(line string) string { return line }) + "\n")
		if p.confirm(ctx, d.Otherwise) {
			changed = append(changed, d)
		}
	}
	p.say("\n")
	return changed
}

func (p *program) nextCommands(path string, proposal *draft.Proposal) []string {
	var flags, viewer string
	if p.flags.config != "" {
		flags += " --config " + shellQuote(path)
	}
	if p.flags.connection != "" {
		flags += " -c " + shellQuote(p.flags.connection)
	}
	for _, pair := range proposal.Viewer.Pairs() {
		viewer += " --as " + shellQuote(pair)
	}
	// Only letters and digits are left of the table's name, so the quotes are safe in a shell.
	question := `"How many rows are in ` + strings.Join(words.Split(proposal.Table), " ") + `?"`
	next := []string{"paddock check" + flags, "paddock ask" + flags + viewer + " " + question}
	if proposal.NeedsRules {
		return slices.Insert(next, 0, "paddock rules"+flags+" > rules.json  # for an admin to install on the cluster")
	}
	return next
}
