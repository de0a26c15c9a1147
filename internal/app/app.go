// Package app joins the fence, egress, the assistant and the ledger. Every interface (command line, chat, web, MCP and the
// library) is a thin layer over it, so none has a path of its own to a database or a model.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/ask/glossary"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/ledger"
)

// Options are the operator's settings. A zero field stands for its default, and every default is closed.
type Options struct {
	Connections map[string]Connection

	Model egress.Model
	// TextOnly asks the model for SQL as text, and offers it no tools.
	TextOnly bool
	// NeedsNoConsent means that no model will be told anything, or that rows have been agreed to in advance.
	NeedsNoConsent bool
	SendRows       egress.Mode
	ContextTokens  int
	MaxToolRows    int
	MaxToolCalls   int
	Candidates     int
	// ModelTimeout bounds each query that a model wrote. Only tests change it from tools.MaxTimeout.
	ModelTimeout time.Duration
	Embedder     egress.Embedder

	Limits   fence.Limits
	Location *time.Location
	Ledger   ledger.Options
	// Secrets are masked, besides those that the engines and the provider report.
	Secrets []string
}

// Connection is a database and its fence.
type Connection struct {
	Source fence.Source
	Policy fence.Policy
	// SendRows, if set, applies where it is stricter than the general mode.
	SendRows  egress.Mode
	Knowledge glossary.Knowledge
	// Writable allows statements that a person confirms one by one. The policy must hide nothing.
	Writable bool
}

// App is a running paddock. It is safe for concurrent use.
type App struct {
	options     Options
	ledger      *ledger.Ledger
	connections map[string]*connection
	masker      secret.Masker
	// textOnly remembers that the model's server has refused tools.
	textOnly atomic.Bool
	// startFailure is how the model's last start ended.
	startFailure atomic.Pointer[error]
}

type connection struct {
	Connection
	name    string
	options []fence.Option
	// opening is a lock that a caller can stop waiting for.
	opening chan struct{}
	fence   atomic.Pointer[fence.Fence]
}

// Open opens the ledger. Each database is opened on first use, so one that is down does not stop the others.
func Open(ctx context.Context, options Options) (*App, error) {
	if len(options.Connections) == 0 {
		return nil, fault.New(fault.Config, "there is no connection; add one to the config, or pass --db")
	}
	if err := options.Embedder.Check(); err != nil {
		return nil, err
	}
	model, _ := egress.About(options.Model) // with no model there is no key to mask
	a := &App{
		options:     options,
		connections: map[string]*connection{},
		masker:      secret.NewMasker(slices.Concat(options.Secrets, model.Secrets, options.Embedder.Info().Secrets)...),
	}
	a.textOnly.Store(options.TextOnly)
	fencing := []fence.Option{fence.WithSchemaTimeout(options.Limits.OrDefaults().Timeout)}
	for name, settings := range options.Connections {
		if !settings.SendRows.Valid() || !options.SendRows.Valid() {
			return nil, fault.New(fault.Config, "send_rows must be always, ask, never or sealed")
		}
		if settings.SendRows == "" || !settings.SendRows.StricterThan(options.SendRows) {
			settings.SendRows = options.SendRows.OrDefault()
		}
		// Which tables and columns exist must then not depend on the data.
		settings.Policy.HideFromData = settings.SendRows == egress.Sealed
		settings.Policy.SendsNoRows = settings.SendRows == egress.Never ||
			settings.SendRows == egress.Ask && !options.NeedsNoConsent
		settings.Policy.Zone = options.Location
		a.connections[name] = &connection{Connection: settings, name: name, options: fencing, opening: make(chan struct{}, 1)}
	}
	var err error
	if a.ledger, err = ledger.Open(ctx, options.Ledger); err != nil {
		return nil, err
	}
	for _, c := range a.connections {
		// Pseudonyms stay the same from one run to the next, so that a saved query can name one.
		c.Policy.MaskKey = "masks" + string(a.ledger.BlockKey())
	}
	return a, nil
}

// Close closes the databases, the model and the ledger.
func (a *App) Close() error {
	errs := []error{egress.Close(a.options.Model), egress.Close(a.options.Embedder.Model)}
	for _, c := range a.connections {
		if open := c.fence.Load(); open != nil {
			errs = append(errs, open.Close())
		}
	}
	return errors.Join(append(errs, a.ledger.Close())...)
}

// OpenLedger opens the ledger alone, for an operator to read or purge.
func OpenLedger(ctx context.Context, options ledger.Options) (*ledger.Ledger, error) {
	return ledger.Open(ctx, options)
}

// CopyLedger puts the state file's contents on the server that the options name.
func CopyLedger(ctx context.Context, options ledger.Options) (ledger.Copied, error) {
	return ledger.Copy(ctx, options)
}

// Ledger returns the ledger, which is for the operator. A viewer has Session.History.
func (a *App) Ledger() *ledger.Ledger { return a.ledger }

// Connections returns the connections' names, sorted.
func (a *App) Connections() []string { return slices.Sorted(maps.Keys(a.connections)) }

// Connect opens every database now. An interface that serves other people calls it at start-up, so that an error from
// opening one, which may name hidden things, reaches the operator and never a viewer.
func (a *App) Connect(ctx context.Context) error {
	for _, name := range a.Connections() {
		if _, err := a.connections[name].open(ctx); err != nil {
			return fault.Reword(err, func(message string) string { return fmt.Sprintf("connection %q: %s", name, message) })
		}
	}
	return nil
}

func (a *App) now() time.Time { return time.Now().In(cmp.Or(a.options.Location, time.Local)) }

// NamedZone returns the operator's zone, or UTC in place of the machine's own, which has no name to tell a reader.
func (a *App) NamedZone() *time.Location {
	if zone := a.now().Location(); zone != time.Local {
		return zone
	}
	return time.UTC
}

// find returns the named connection, or for no name the only one.
func (a *App) find(name string) (*connection, error) {
	if name == "" && len(a.connections) == 1 {
		name = a.Connections()[0]
	}
	if found := a.connections[name]; found != nil {
		return found, nil
	}
	if name == "" {
		return nil, fault.New(fault.Config, "there are several connections, so name one")
	}
	return nil, fault.New(fault.Config, "unknown connection %q", strings.ToValidUTF8(name, "?"))
}

func (c *connection) open(ctx context.Context) (*fence.Fence, error) {
	if open := c.fence.Load(); open != nil {
		return open, nil
	}
	select {
	case c.opening <- struct{}{}:
		defer func() { <-c.opening }()
	case <-ctx.Done():
		return nil, fault.From(ctx.Err())
	}
	if open := c.fence.Load(); open != nil {
		return open, nil
	}
	open, err := fence.Open(ctx, c.Source, c.Policy, c.options...)
	if err != nil {
		return nil, err
	}
	knowledge, err := c.Knowledge.Import(ctx, open)
	if err == nil {
		err = knowledge.Check(ctx, open)
	}
	if err != nil {
		_ = open.Close() // the first error is the one to report
		return nil, err
	}
	c.Knowledge = knowledge
	c.fence.Store(open)
	return open, nil
}
