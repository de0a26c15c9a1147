// Package config reads paddock.yaml. Its errors give the line and the way to mend it, and never quote a value that
// could be a secret.
package config

import (
	"time"

	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/fence"
)

// Version is the format that this release reads and writes.
const Version = 1

// File is a config. A key is known by its field's tag; a `min` or `max` tag bounds a number, and `oneof` a word.
type File struct {
	Version     int                   `yaml:"version"`
	AI          AI                    `yaml:"ai"`
	Limits      Limits                `yaml:"limits"`
	Ledger      Ledger                `yaml:"ledger"`
	Timezone    Timezone              `yaml:"timezone"`
	Connections map[string]Connection `yaml:"connections"`
	Server      Server                `yaml:"server"`

	// Path is where the file was read from, or empty if there was none.
	Path string `yaml:"-"`
}

// AI chooses the model and says what it may be sent.
type AI struct {
	Provider       string      `yaml:"provider" oneof:"anthropic openai openai-compatible gemini ollama local"`
	Model          string      `yaml:"model"`
	BaseURL        string      `yaml:"base_url"`
	APIKey         Secret      `yaml:"api_key"`
	VertexProject  string      `yaml:"vertex_project"`
	VertexLocation string      `yaml:"vertex_location"`
	Effort         string      `yaml:"effort" oneof:"none low medium high"`
	KeepWarm       KeepWarm    `yaml:"keep_warm"`
	Tools          *bool       `yaml:"tools"`
	SendRows       egress.Mode `yaml:"send_rows" oneof:"always ask never sealed"`
	ContextTokens  int         `yaml:"context_tokens" min:"100" max:"1000000"`
	MaxRows        int         `yaml:"max_rows" min:"1" max:"200"`
	MaxToolCalls   int         `yaml:"max_tool_calls" min:"1" max:"100"`
	Candidates     int         `yaml:"candidates" min:"1" max:"5"`
	// Embedder is nil when the key is absent.
	Embedder *Embedder `yaml:"embedder"`
}

// Limits bound each query.
type Limits struct {
	MaxRows int      `yaml:"max_rows" min:"1"`
	Timeout Duration `yaml:"timeout"`
}

// Ledger says where the ledger is, and what it keeps.
type Ledger struct {
	// DSN, if set, is the PostgreSQL database that takes the place of the file.
	DSN    string   `yaml:"dsn"`
	Keep   Duration `yaml:"keep"`
	Bodies string   `yaml:"bodies" oneof:"full hash"`
}

// Connection is a database and its fence.
type Connection struct {
	DSN      string      `yaml:"dsn"`
	Password Secret      `yaml:"password"`
	ReadOnly *bool       `yaml:"read_only"`
	SendRows egress.Mode `yaml:"send_rows" oneof:"always ask never sealed"`
	Times    fence.Times `yaml:"times" oneof:"utc local"`
	Files    Files       `yaml:"files"`
	// Fence is nil when the key is absent, which only the terminal commands accept.
	Fence    *Fence     `yaml:"fence"`
	Glossary Glossary   `yaml:"glossary"`
	Verified []Verified `yaml:"verified"`
}

// Writable reports whether the operator has set read_only to false.
func (c Connection) Writable() bool { return c.ReadOnly != nil && !*c.ReadOnly }

// Fence is a connection's policy.
type Fence struct {
	Unlisted  string           `yaml:"unlisted" oneof:"hide show"`
	Tables    map[string]Table `yaml:"tables"`
	Hide      Hidden           `yaml:"hide"`
	Functions []string         `yaml:"functions"`
}

// Table is the rule for one visible table.
type Table struct {
	Columns  []string              `yaml:"columns"`
	Hide     Hidden                `yaml:"hide"`
	Mask     map[string]fence.Mask `yaml:"mask" oneof:"domain last4 year hash"`
	Harmless []string              `yaml:"harmless"`
	Rows     string                `yaml:"rows"`
	Derived  string                `yaml:"derived" oneof:"hide show"`
}

// Policy returns the connection's fence. With none, everything shows but for columns named like credentials.
func (c Connection) Policy() fence.Policy {
	if c.Fence == nil {
		return fence.Policy{ShowUnlisted: true, HideCredentials: true, Times: c.Times}
	}
	policy := fence.Policy{
		ShowUnlisted: c.Fence.Unlisted == "show", Tables: map[string]fence.TableRule{}, Hide: c.Fence.Hide, Functions: c.Fence.Functions,
		Times: c.Times,
	}
	for name, table := range c.Fence.Tables {
		policy.Tables[name] = fence.TableRule{
			Columns: table.Columns, Hide: table.Hide, Mask: table.Mask, Harmless: table.Harmless,
			Rows: table.Rows, ShowDerived: table.Derived == "show",
		}
	}
	return policy
}

// Timezone is a named time zone, or with a nil Location none.
type Timezone struct{ Location *time.Location }
