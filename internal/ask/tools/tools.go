// Package tools is the one set of tools that the assistant and the MCP server offer to a model. Each reaches the
// database through the fence, and answers through the egress gate.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/ask/similar"
	"github.com/paddock/paddock/internal/ask/vet"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/review"
	"github.com/paddock/paddock/internal/sql/schema"
)

const (
	// MaxTimeout bounds a query that a model wrote, whatever the config allows a person.
	MaxTimeout = 30 * time.Second

	defaultSampleRows = 5
	defaultValues     = 20
)

// Set is the tools bound to one connection and one recipient.
type Set struct {
	Database *Database
	Gate     *egress.Gate
	// CompileOnly makes query compile and not run, as it does under Sealed, and takes the other reading tools away.
	CompileOnly bool
	// Supervisor confirms each statement that writes. With none, nothing can write.
	Supervisor Supervisor
	// Vectors offers similar, and NoPlans takes explain away.
	Vectors, NoPlans bool
	// Metrics offers metric and why.
	Metrics bool

	attempts []Attempt
}

// Outcome is what a call gave.
type Outcome struct {
	// Text is for the model. The other fields are for the person, and may hold what the model must not see.
	Text egress.Text
	// SQL is set by the query tool, and Result whenever rows were read.
	SQL    string
	Result *table.Result
	Err    error
	// Search is set, along with SQL, by the similar tool.
	Search *similar.Search
	// Figures is set, along with SQL, by the tools metric and why.
	Figures *Figures
}

// Arguments are those of every tool. Any others are ignored, so none can raise a cap.
type Arguments struct {
	Connection string      `json:"connection"`
	SQL        string      `json:"sql"`
	Table      string      `json:"table"`
	Column     string      `json:"column"`
	Search     string      `json:"search"`
	Limit      json.Number `json:"limit"`
	searchArguments
	metricArguments
}

// ParseArguments reads a call's JSON, allowing for the slips of small models.
func ParseArguments(text string) (Arguments, error) {
	var twice string
	if json.Unmarshal([]byte(text), &twice) == nil {
		text = twice
	}
	var parsed struct {
		Arguments
		Query string `json:"query"`
	}
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(text), "{}")), &parsed); err != nil {
		return Arguments{}, egress.Mistake(fault.Syntax,
			"the arguments are not a JSON object of the tool's parameters; call the tool again")
	}
	parsed.SQL = PlainSQL(cmp.Or(parsed.SQL, parsed.Query))
	return parsed.Arguments, nil
}

// ErrUnknownConnection is the same whether or not a connection of that name is configured.
var ErrUnknownConnection = egress.Mistake(fault.NotFound,
	"unknown connection; leave `connection` out, or use a name from list_connections")

// mode is the gate's, or Sealed when nothing may run.
func (s *Set) mode() egress.Mode {
	if s.CompileOnly {
		return egress.Sealed
	}
	return s.Gate.Mode()
}

// Offered returns the tools that Call accepts.
func (s *Set) Offered() []egress.Tool { return Offered(s.terms()) }

func (s *Set) terms() Terms {
	return Terms{
		Mode: s.mode(), Vectors: s.Vectors, Embeds: s.Gate.CanEmbed(),
		NoPlans: s.NoPlans, Metrics: s.Metrics, supervised: s.Supervisor != nil,
	}
}

// Runs reports whether the query tool runs a statement, and does not just compile it.
func (s *Set) Runs() bool { return s.mode() != egress.Sealed }

// Call runs a tool. A failure is part of the outcome, since the model is told of it.
func (s *Set) Call(ctx context.Context, name string, arguments Arguments) Outcome {
	if tool := find(name); tool == nil || !tool.usable(s.terms()) {
		return s.Failed(egress.Mistake(fault.NotFound, "there is no such tool; use query, with the argument sql"))
	}
	if arguments.Connection != "" && arguments.Connection != s.Database.Name {
		return s.Failed(ErrUnknownConnection)
	}
	switch name {
	case Query:
		return s.query(ctx, arguments.SQL)
	case Explain:
		return s.explain(ctx, arguments.SQL)
	case Metric, Why:
		return s.figures(ctx, name, arguments.MetricRequest())
	case Execute:
		return s.execute(ctx, arguments.SQL)
	case ListConnections:
		return Outcome{Text: s.Gate.Connections()}
	}

	catalog, err := s.Database.Schema(ctx)
	if err != nil {
		return s.Failed(err)
	}
	if name == ListTables {
		return Outcome{Text: s.Gate.Tables(catalog, arguments.Search)}
	}
	found, err := review.FindTable(catalog, arguments.Table)
	if err != nil {
		return s.Failed(err)
	}
	switch name {
	case Describe:
		return Outcome{Text: s.Gate.Describe(catalog, found)}
	case Similar:
		return s.similar(ctx, catalog.Dialect, found, arguments)
	default:
		return s.sample(ctx, catalog.Dialect, found, arguments)
	}
}

// Failed is the outcome of a call that went wrong.
func (s *Set) Failed(err error) Outcome {
	text := s.Gate.Error(err)
	if text.Withheld() {
		text = text.Then(likelyCause(fault.From(err).Kind))
	}
	return Outcome{Text: text, Err: err}
}

func likelyCause(kind fault.Kind) egress.Text {
	switch kind {
	case fault.NotFound:
		return egress.Say("The query names a table, column or function that does not exist. " +
			"Check each name against the schema, and write text in single quotes.")
	case fault.Refused:
		return egress.Say("The statement is not allowed. Write one plain SELECT.")
	case fault.Limit:
		return egress.Say("The query hit a limit on time or size. Make it cheaper.")
	default:
		return egress.Say("Check for ambiguous column names, types, casts, grouping and division by zero.")
	}
}

func (s *Set) query(ctx context.Context, sql string) Outcome {
	var outcome Outcome
	if s.Runs() {
		outcome = s.run(ctx, sql)
	} else if columns, err := s.Database.Compile(ctx, sql); err != nil {
		outcome = s.Failed(err)
	} else {
		outcome.Text = s.Gate.Compiled(columns)
	}
	outcome.SQL = sql
	if fault.Is(outcome.Err, fault.NotFound) {
		outcome.Text = outcome.Text.Then(s.remind(ctx, sql))
	}
	return outcome
}

// remind helps a model mend a wrong name, also when the error's text is withheld.
func (s *Set) remind(ctx context.Context, sql string) egress.Text {
	const mostDescribed = 4
	catalog, err := s.Database.Schema(ctx)
	if err != nil {
		return egress.Text{}
	}
	advice := review.Names(catalog, sql)
	text, tables := s.Gate.Advice("Going by the schema:", advice), review.TablesOf(catalog, sql)
	if len(tables) == 0 {
		return text
	}
	described := s.Gate.Describe(catalog, tables[:min(len(tables), mostDescribed)]...)
	return text.Then(egress.Say("These tables have only these columns:")).Then(described)
}

func (s *Set) run(ctx context.Context, sql string) Outcome {
	result, err := s.Database.Query(ctx, sql)
	if err != nil {
		return s.Failed(err)
	}
	notes := s.Gate.Findings("Tell the person how the data was read:", result.SourceNotes)
	text := s.Gate.Result(ctx, sql, result)
	if text.HasRows() && notes.IsEmpty() && len(result.SourceNotes) > 0 {
		notes = egress.Say("Tell the person that something was left out or assumed in reading the data.")
	}
	return Outcome{Text: text.Then(notes), Result: result}
}

func (s *Set) explain(ctx context.Context, sql string) Outcome {
	shape, err := s.Database.Explain(ctx, sql)
	if err != nil {
		return s.Failed(err)
	}
	return Outcome{Text: s.Gate.Plan(shape)}
}

// sample writes its own statement from catalogue names, so nothing of the model's text is in it.
func (s *Set) sample(ctx context.Context, dialect schema.Dialect, from *schema.Table, arguments Arguments) Outcome {
	sql, rows := "SELECT "+sampledColumns(dialect, from)+" FROM "+dialect.QuoteTable(from), defaultSampleRows
	if arguments.Column != "" {
		column := from.Find(arguments.Column)
		if column == nil {
			return s.Failed(fault.New(fault.NotFound, "no such column: %q", arguments.Column))
		}
		sql = "SELECT " + dialect.Quote(column.Name) + ", count(*) AS times FROM " + dialect.QuoteTable(from) +
			" GROUP BY 1 ORDER BY 2 DESC, 1"
		rows = defaultValues
	}
	if asked, err := arguments.Limit.Float64(); err == nil && asked >= 1 {
		rows = int(min(asked, egress.MostRows))
	}
	return s.run(ctx, fmt.Sprintf("%s LIMIT %d", sql, min(rows, s.Gate.MaxRows())))
}

// Objections returns what a model that another program runs may hear against a query that worked. Nobody mends its
// query or shows its warnings, so it hears of everything that the mode allows.
func (s *Set) Objections(ctx context.Context, outcome Outcome, now time.Time) egress.Text {
	catalog := s.Database.Knowledge.Annotate(s.Database.Fence.LastSchema())
	if outcome.Result == nil || !s.Gate.SendsFindings() {
		return s.Gate.Advice("Going by the schema alone:", review.Doubts(catalog, outcome.SQL, false))
	}
	report := s.Database.Vet(ctx, vet.Subject{SQL: outcome.SQL, Catalog: catalog, Now: now}, outcome.Result, func() {})
	findings := report.Advice
	for _, warning := range report.Warnings {
		if slices.Contains([]string{vet.Tie, vet.PartialPeriod, vet.NullsDropped, review.PeriodBounds}, warning.Kind) &&
			!slices.Contains(findings, warning.Message) {
			findings = append(findings, warning.Message)
		}
	}
	return s.Gate.Findings("A check of this result found:", findings)
}
