package paddock

import (
	"runtime/debug"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/ledger"
)

// Config is what Open needs. Only Connections is required.
type Config struct {
	// Connections are the databases, by the name that a Viewer gives.
	Connections map[string]Connection

	// Provider is the model. Without one, Query and Schema work and Ask fails.
	Provider Provider
	// SendRows says what the model may learn from a query.
	SendRows SendRows
	// ContextTokens bounds the description of the schema that the model is sent. The default is 8,000.
	ContextTokens int
	// Location is the time zone in which "last month" is read. The default is a database server's own, or else the host's.
	Location *time.Location
	// Embedder lets the model search columns of vectors by a text. Without one it can start only from a row or a vector.
	Embedder Embedder

	// MaxRows and Timeout bound each query. The defaults are 10,000 rows and 30 seconds.
	MaxRows int
	Timeout time.Duration

	// StateDir is the folder of the ledger, which holds the conversations and records what was asked, run and sent.
	// The default is PADDOCK_STATE_DIR, or else paddock's part of the user's state folder.
	StateDir string
	// Keep is how long the ledger keeps a record. The default is 30 days.
	Keep time.Duration
	// HashBodies makes the ledger keep no copy of rows: of a request only its hash, and no answers.
	HashBodies bool
}

// Embedder turns a text to search for into a vector. That text is the model's, so it may repeat any row that SendRows
// has let the model see.
type Embedder struct {
	// Provider is from provider/openai, provider/gemini or provider/ollama. Its options must name the model that made
	// the stored vectors.
	Provider Provider
	// Dimensions asks for shorter vectors, of a model that can make them.
	Dimensions int
	// Prefix goes before each text, for a model that was trained with one, such as "query: ".
	Prefix string
}

// Connection is a database and its fence. It is only ever read.
type Connection struct {
	Engine Engine
	Fence  Fence
	// SendRows, if set, applies where it is stricter than the config's.
	SendRows SendRows
	// Times is the clock of the times that are stored with no zone: "utc", or "local" for that of Config.Location.
	// It counts only where that is set. If it is empty and the database is a framework's that keeps UTC, Open fails.
	Times    string
	Glossary Glossary
	Verified []VerifiedQuestion
}

// Fence says what a query can reach. To the query, everything else does not exist.
// A name that matches nothing in the database is an error from Open.
type Fence struct {
	// Tables are the visible tables, by "table", or "schema.table" outside the default schema.
	Tables map[string]Rule
	// ShowUnlisted also shows every table that neither Tables nor Hide names, with all its rows.
	ShowUnlisted bool
	// Hide names hidden tables.
	Hide []string
	// Functions may be called besides the engine's own pure functions. You vouch that they read nothing hidden.
	Functions []string
}

// Mask shows only a part of each value of a column. NULL stays NULL.
type Mask string

// The masks.
const (
	MaskDomain Mask = "domain" // what follows the last @
	MaskLast4  Mask = "last4"  // the last four characters, or **** for a value of six or fewer
	MaskYear   Mask = "year"   // a date's year, as an integer
	MaskHash   Mask = "hash"   // a pseudonym that is equal for equal values
)

// Rule says how much of a visible table shows. With no field set, that is all of it.
type Rule struct {
	// Columns, if not nil, are the only visible columns, so that a column added later stays hidden.
	Columns []string
	// Hide names hidden columns.
	Hide []string
	// Mask names columns of which only a part shows.
	Mask map[string]Mask
	// Harmless names columns that only look like credentials, so that Check accepts them. Without Columns, the others
	// of that look are hidden.
	Harmless []string
	// Rows is an SQL condition that visible rows meet, such as "tenant_id = :tenant". It may use hidden columns, and
	// the viewer's attributes, which are bound as values.
	Rows string
	// ShowDerived serves a view, or generated columns, as the database computes them, hidden things included.
	// Without it, a view sees its tables as the viewer does.
	ShowDerived bool
}

// SendRows says what a model may learn from a query. In every mode the caller gets the real rows, and a sentence with
// the real figures.
type SendRows string

// The modes. The zero value stands for SendAsk.
const (
	SendAlways SendRows = "always" // the first rows
	SendAsk    SendRows = "ask"    // the first rows if a person has agreed, and otherwise as SendNever
	SendNever  SendRows = "never"  // column names, the number of rows, and whether the query failed
	SendSealed SendRows = "sealed" // column names, and nothing that depends on data
)

func (c Config) options() (app.Options, error) {
	options := app.Options{
		Connections: map[string]app.Connection{},
		Model:       c.Provider, SendRows: egress.Mode(c.SendRows), ContextTokens: c.ContextTokens, Location: c.Location,
		Embedder: egress.Embedder{Model: c.Embedder.Provider, Dimensions: c.Embedder.Dimensions, Prefix: c.Embedder.Prefix},
		Limits:   fence.Limits{MaxRows: c.MaxRows, Timeout: c.Timeout},
		Ledger:   ledger.Options{Dir: c.StateDir, Keep: c.Keep, HashBodies: c.HashBodies, Origin: origin()},
	}
	_, noModel := egress.About(c.Provider)
	options.NeedsNoConsent = noModel != nil
	if len(c.Connections) == 0 {
		return options, fault.New(fault.Config, "Config.Connections is empty; add a database with its fence")
	}
	if c.MaxRows < 0 || c.Timeout < 0 || c.Keep < 0 || c.ContextTokens < 0 || c.Embedder.Dimensions < 0 {
		return options, fault.New(fault.Config, "a limit in Config is negative; leave it zero for the default")
	}
	for name, connection := range c.Connections {
		if !connection.Fence.ShowUnlisted && len(connection.Fence.Tables) == 0 {
			return options, fault.New(fault.Config, "connection %q has no fence; "+
				"list its visible tables in Fence.Tables, or set Fence.ShowUnlisted", name)
		}
		options.Connections[name] = connection.internal()
	}
	return options, nil
}

// origin tells this program's records from those of another that shares the state folder.
func origin() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return "library:" + info.Path
	}
	return "library:"
}

func (c Connection) internal() app.Connection {
	policy := c.Fence.policy()
	policy.Times = fence.Times(c.Times)
	return app.Connection{Source: c.Engine, Policy: policy, SendRows: egress.Mode(c.SendRows), Knowledge: c.knowledge()}
}

// policy copies the fence, because a policy is applied again whenever the schema changes.
func (f Fence) policy() fence.Policy {
	policy := fence.Policy{
		ShowUnlisted: f.ShowUnlisted, Tables: map[string]fence.TableRule{}, Hide: withoutReasons(f.Hide),
		Functions: slices.Clone(f.Functions),
	}
	for name, rule := range f.Tables {
		masks := map[string]fence.Mask{}
		for column, mask := range rule.Mask {
			masks[column] = fence.Mask(mask)
		}
		policy.Tables[name] = fence.TableRule{
			Columns: slices.Clone(rule.Columns), Hide: withoutReasons(rule.Hide), Mask: masks,
			Harmless: slices.Clone(rule.Harmless), Rows: rule.Rows, ShowDerived: rule.ShowDerived,
		}
	}
	return policy
}

func withoutReasons(names []string) map[string]string {
	hidden := make(map[string]string, len(names))
	for _, name := range names {
		hidden[name] = ""
	}
	return hidden
}
