// Package draft proposes a fence for a database, and writes it into a config without disturbing what is there.
// It uses no model, and the values that it looks at stay on this machine. Only those that name a table
// are ever in its output.
package draft

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/fence/unfenced"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Request asks for a connection's fence to be drawn, or brought up to date.
type Request struct {
	// Content is the config so far, which has the connection.
	Path       string
	Content    []byte
	Connection string
	Source     fence.Source
	// Tenant, if set, is the column to write row filters from.
	Tenant   string
	Progress func(step string)
	// Overrule, if set, puts the foremost decisions to a person, and returns those for which they chose the other
	// thing.
	Overrule func([]Decision) []Decision
}

// Proposal is the new config, and what to tell the operator about it.
type Proposal struct {
	// Metrics is a comment with likely metrics, for the end of a new config.
	Metrics string
	Content []byte
	// Decisions are the guesses that most need a look.
	Decisions []Decision
	// Shown, Hidden and Removed are the entries that changed, and Filtered the tables that got a row filter.
	Shown, Removed, Filtered []string
	Hidden                   []Hidden
	// Derived are left out for being computed from something hidden, and Shared have no row filter though others do.
	Derived, Shared []string
	// LikelyTenant is a column that looks like the tenant's, while no table has a row filter, in so many tables.
	LikelyTenant string
	TenantTables int
	// Viewer is one that the filters accept, and Table a visible table, for an example.
	Viewer fence.Attributes
	Table  string
	// NeedsRules means that no query runs until the server has been given access rules.
	NeedsRules bool
}

// Hidden is a table or column that is proposed for hiding.
type Hidden struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

type drafter struct {
	Request
	Proposal
	survey   *fence.Survey
	catalog  *schema.Catalog
	graph    *graph
	profiles map[*schema.Table]*Profile
	document *document
	// pinned means that settings for files have been added.
	pinned bool
}

// Propose returns the config with every table and column that it has not been offered before added to the fence.
func Propose(ctx context.Context, request Request) (*Proposal, error) {
	survey, err := fence.OpenSurvey(ctx, unfenced.Permit{}, request.Source, nil)
	if err != nil {
		return nil, err
	}
	defer survey.Close()
	d := &drafter{Request: request, survey: survey, catalog: survey.Catalog()}
	if len(d.catalog.Tables) == 0 {
		return nil, fault.New(fault.Config, "the database has no tables that this login can read; "+
			"check the DSN, and the login's grants")
	}
	d.profiles = map[*schema.Table]*Profile{}
	if d.document, err = parseDocument(request.Content); err != nil {
		return nil, err
	}
	edit, err := d.newEdit()
	if err != nil {
		return nil, err
	}
	if err := edit.run(ctx); err != nil {
		return nil, err
	}
	if err := cmp.Or(d.pinFiles(), edit.pinTimes()); err != nil {
		return nil, err
	}
	if d.Proposal.Content, err = d.document.bytes(); err != nil {
		return nil, err
	}
	return &d.Proposal, d.verify(ctx)
}

// verify opens the new config's fence, so that a file that would not load is never written.
func (d *drafter) verify(ctx context.Context) error {
	policy, err := d.policyIn(d.Proposal.Content)
	if err != nil {
		return err
	}
	if !d.pinned { // the source was made without the settings that it now needs
		opened, err := fence.Open(ctx, d.Source, policy)
		if err != nil {
			return err
		}
		defer opened.Close()
	}
	plan, err := d.survey.Preview(policy)
	if err != nil {
		return err
	}
	for _, exposure := range plan.Tables {
		d.Table = cmp.Or(d.Table, exposure.Source.Name)
		if !DependsOnViewer(exposure.Filter) && !fence.IsDerived(exposure.Source) && len(plan.Attributes) > 0 {
			d.Shared = append(d.Shared, exposure.Source.ID())
		}
	}
	d.Metrics = metricsComment(d.catalog.Dialect, plan)
	if len(plan.Attributes) == 0 {
		d.LikelyTenant, d.TenantTables = likelyTenant(d.graph.catalog)
	}
	d.Viewer, d.NeedsRules = SomeViewer(ctx, d.survey, plan), d.survey.NeedsRules()
	for _, attribute := range plan.Attributes {
		if d.Viewer[attribute] == nil {
			d.Viewer[attribute] = []string{"1"}
		}
	}
	return nil
}

func (d *drafter) policyIn(content []byte) (fence.Policy, error) {
	file, err := config.Parse(d.Path, content)
	if err != nil {
		return fence.Policy{}, err
	}
	if connection := file.Connections[d.Connection]; connection.Fence != nil {
		return connection.Policy(), nil
	}
	return fence.Policy{}, nil
}

// profile looks at the first rows of a table. A view can be slow, and its values come from tables that are looked at
// anyway.
func (d *drafter) profile(ctx context.Context, t *schema.Table) *Profile {
	const rowsLookedAt = 10_000
	if d.profiles[t] == nil {
		d.profiles[t] = NewProfile(t)
		if !t.View {
			d.profiles[t].failsClosed = true
			d.Progress("Looking at " + t.ID())
			sql := fmt.Sprintf("SELECT * FROM %s LIMIT %d", d.catalog.Dialect.QuoteTable(t), rowsLookedAt)
			d.profiles[t].unread = d.survey.Stream(ctx, nil, sql, 2*time.Minute, d.profiles[t]) != nil
		}
	}
	return d.profiles[t]
}

// tenantColumn fails unless some table has the column that was asked for.
func (d *drafter) tenantColumn() error {
	var names []string
	for _, t := range d.graph.catalog.Tables {
		names = append(names, t.ColumnNames()...)
	}
	if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, d.Tenant) }) {
		return nil
	}
	closest, _ := words.Closest(d.Tenant, names)
	return fault.New(fault.Config, "no table has a column %q; the nearest is %q", d.Tenant, closest)
}
