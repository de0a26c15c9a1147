package app

import (
	"context"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/fence/proof"
	"github.com/paddock/paddock/internal/fence/proof/draft"
	"github.com/paddock/paddock/internal/ledger"
)

// Inspection looks at a connection from outside its fence. What it returns names hidden things, so it is for the
// operator.
type Inspection struct{ s *Session }

// Inspection returns the connection's.
func (s *Session) Inspection() Inspection { return Inspection{s} }

// ProposeFence drafts a config for a database. It needs no App, since there is no config yet.
func ProposeFence(ctx context.Context, request draft.Request) (*draft.Proposal, error) {
	return draft.Propose(ctx, request)
}

// HiddenCredentials tells the operator which columns are hidden for their names alone, or returns "".
func (i Inspection) HiddenCredentials() string {
	hidden := strings.Join(i.s.fence.HiddenCredentials(), ", ")
	switch {
	case hidden == "":
		return ""
	case i.s.connection.Policy.HideCredentials:
		return "There is no fence, so everything is visible but for these columns, named like credentials: " + hidden
	default:
		return "These columns are named like credentials, and so are hidden until the fence lists them: " + hidden
	}
}

// HasWeakPassword reports whether the password could be an ordinary word or number.
func (i Inspection) HasWeakPassword() bool {
	return slices.ContainsFunc(i.s.fence.Secrets(), secret.IsWeak)
}

// Check proves the fence as the caller. The ledger records that it ran, and not each of its many statements.
func (i Inspection) Check(ctx context.Context, options proof.Options) (*proof.Report, error) {
	s := i.s
	database, err := s.begin(ctx, ledger.Heading{Action: "check"})
	if err != nil {
		return nil, err
	}
	report, err := proof.Check(ctx, proof.Subject{
		Fence:  s.fence,
		Source: fence.GuidedBy(s.connection.Source, s.connection.Policy),
		Policy: s.connection.Policy,
		Viewer: s.caller.Attributes,
	}, options)
	ending := ledger.Ending{Outcome: ledger.OK, Err: err}
	if err == nil && !report.OK {
		ending.Outcome = "faults"
	}
	return report, database.Recording.Finish(ctx, ending)
}

// Examine describes the server and the login, and fails if the fence cannot run a query there.
func (i Inspection) Examine(ctx context.Context) (fence.Examination, error) {
	examination, err := i.s.fence.Examine(ctx)
	if err != nil {
		return examination, err
	}
	if err := i.audit(ctx); err != nil {
		return examination, err
	}
	return examination, i.s.fence.Try(ctx)
}

// Rules returns the access rules that the server needs for the fence.
func (i Inspection) Rules(ctx context.Context, options fence.RulesOptions) ([]byte, error) {
	return i.s.fence.Rules(ctx, options)
}

// audit fails if the server's access rules fall short of the fence.
func (i Inspection) audit(ctx context.Context) error {
	breaches, err := i.s.fence.Audit(ctx, i.s.caller.Attributes)
	if err != nil || len(breaches) == 0 {
		return err
	}
	const mostNamed = 8
	var problems []string
	for _, breach := range breaches[:min(len(breaches), mostNamed)] {
		problems = append(problems, breach.Problem)
	}
	if len(breaches) > mostNamed {
		problems = append(problems, words.Count(len(breaches)-mostNamed, "more fault")+", which `paddock check` lists")
	}
	return fault.New(fault.Refused, "the server's access rules are not the fence's: %s. "+
		"Install those that `paddock rules` prints", strings.Join(problems, "; "))
}
