// Package rewrite turns untrusted MySQL or MariaDB text into a statement that can reach only what a plan shows.
//
// This is the guarantee of the fence on these servers. The text is parsed, and a new statement is printed from the
// tree by a printer that knows only reading constructs and refuses the rest. No byte of the input reaches the server
// except inside a name or a literal that the printer has quoted, and every table is printed as its visible part.
package rewrite

import (
	"errors"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Server is what the rewriter must know of a server.
type Server struct {
	MariaDB bool
	// FoldsNames is set when the names of schemas and tables ignore case.
	FoldsNames bool
	// ANSIQuotes and PipesAsConcat say how the server's other clients read "x" and ||.
	ANSIQuotes, PipesAsConcat bool
	// Tested is set for the versions on which the suite has shown that a settled statement needs no barrier.
	Tested bool
}

// TableFacts is the Native detail of a table.
type TableFacts struct {
	// Indexes are those that the optimiser may use.
	Indexes []Index
	// Invisible are the columns that SELECT * leaves out.
	Invisible []string
	// Counted is set where the storage engine may tell the planner exactly how many rows there are, as MyISAM does.
	Counted bool
	// Digest changes when the table's definition does.
	Digest string

	// recursive is set for a view with a recursive common table expression.
	recursive bool
	// semijoins is what a view's own definition holds.
	semijoins semijoinRisk
}

// Index is an index. A part that is an expression has an empty name.
type Index struct {
	Name    string
	Columns []string
}

// Form says what a rewritten statement is for.
type Form int

// The forms of a statement.
const (
	// ToRun gives the rows.
	ToRun Form = iota
	// ToDescribe has the same columns, but all its tables are empty and it gives no row.
	ToDescribe
	// ToExplain comes with an Outline, or else with the Reads that make sense of the server's plan.
	ToExplain
)

// Query is a rewritten statement.
type Query struct {
	SQL        string
	Parameters []Parameter
	// Shortcut, if set, reads only a table's first rows. Its result stands if it has as many rows as are Wanted.
	Shortcut *Query
	Wanted   int
	// Tables are those whose definitions it relies on, hidden ones included.
	Tables []*schema.Table
	// Outline is set in the form ToExplain when the server's plan must not be shown.
	Outline string
	// Reads describes each table of that form, by its alias in the server's plan.
	Reads map[string]Read
	// Computes is set when it may compute a value that the server would cut short with only a warning.
	Computes bool
	// Recursive is set when it may have a recursive common table expression.
	Recursive bool
	// Windowed is set when it has a window function.
	Windowed bool
	// SortsCopies is set when it may sort rows that come from behind a barrier, and that tie.
	SortsCopies bool
	// NoSemijoins is set when MySQL must not turn its subqueries into joins. See semijoinRisk.
	NoSemijoins bool
	// RunsCode is set when it may call a function that is not on paddock's list, and so leave state on the connection.
	RunsCode bool
	// FailsOnHidden is set when a row filter or a view may raise an error that quotes something hidden.
	FailsOnHidden bool
}

// Parameter is what a placeholder stands for: the key of masks, or a viewer attribute.
type Parameter struct {
	MaskKey   bool
	Attribute string
	// Index says which of its values.
	Index int
	// Numeric is set when it is compared with a number, and Temporal when with a date.
	Numeric, Temporal bool
	// HandedOn is set when it meets that number by way of a CASE or the like, which may be there to deal with a word.
	HandedOn bool
	// Sentinel is that word, as a literal, if NULLIF names it.
	Sentinel string
}

// ErrNoTable is in the chain of the error for a table that is absent or hidden.
var ErrNoTable = errors.New("there is no table")

// Rewriter rewrites statements for one plan. It is safe for concurrent use.
type Rewriter struct {
	*catalogue
	exposures map[*schema.Table]*exposure
	visible   []string
	// functions holds the printed name of each function that the operator added, by its lower-case name.
	functions map[string]string
	// clock is set where a time zone is emulated.
	clock *clock
	// movesTimes is set where times are stored in UTC.
	movesTimes bool
}

// New compiles the plan's row filters. storedFunctions are the lower-case names of the default schema's functions.
func New(server Server, plan *fence.Plan, storedFunctions map[string]bool) (*Rewriter, error) {
	r := &Rewriter{
		catalogue:  newCatalogue(server, plan.Source),
		exposures:  make(map[*schema.Table]*exposure, len(plan.Tables)),
		functions:  map[string]string{},
		movesTimes: plan.Times == fence.TimesUTC,
	}
	r.storedFunctions = storedFunctions
	for _, name := range plan.Functions {
		r.allowFunction(name)
	}
	for _, shown := range plan.Tables {
		e, err := r.expose(shown)
		if err != nil {
			return nil, err
		}
		r.exposures[shown.Source] = e
		r.visible = append(r.visible, shown.Source.ID())
	}
	r.guardViews()
	return r, nil
}

// Rewrite returns the fenced form of sql. A rowLimit above 0 makes the server stop after that many rows.
func (r *Rewriter) Rewrite(sql string, form Form, rowLimit int, viewer Values) (*Query, error) {
	statement, text, err := parse(r.server, sql)
	if err != nil {
		return nil, err
	}
	p := printer{catalogue: r.catalogue, rewriter: r, text: text, form: form, viewer: viewer, statement: statement}
	p.asStored = fence.ConvertsUTC(sql)
	again := p
	query, err := p.print(rowLimit)
	if err == nil && query.Wanted > 0 && form == ToRun {
		again.shortcut = true
		query.Shortcut, err = again.print(rowLimit)
	}
	return query, err
}

func (p *printer) print(rowLimit int) (*Query, error) {
	top := position{labelled: true, outermost: true}
	if p.form == ToDescribe || rowLimit > 0 {
		top.rowLimit = &rowLimit
	}
	p.query(p.statement, top)
	p.resolve()
	if p.err != nil {
		return nil, p.err
	}
	if p.server.Tested && slices.ContainsFunc(p.sources, p.isCopied) {
		p.ties, p.inPlace = p.tieBreakers(p.statement)
		if !p.inPlace {
			p.ties = p.copyTieBreakers()
		}
	}
	if p.form == ToExplain && slices.ContainsFunc(p.sources, (*source).hidesPlan) {
		p.result.Outline = p.outline()
	}
	return p.finish()
}

// FilterCheck returns a statement that the server accepts only if the table's row filter is valid by itself.
func (r *Rewriter) FilterCheck(table *schema.Table) string {
	return "SELECT 1 FROM " + r.qualified(table) + " WHERE " + r.exposures[table].filter.sql
}

// catalogue finds tables as the server would.
type catalogue struct {
	server        Server
	defaultSchema string
	// unqualified, if set, is the schema of a table that is named without one.
	unqualified     string
	tables          map[[2]string]*schema.Table
	byID            map[string]*schema.Table
	storedFunctions map[string]bool
}

func newCatalogue(server Server, source *schema.Catalog) *catalogue {
	c := &catalogue{
		server: server, defaultSchema: source.DefaultSchema,
		tables: make(map[[2]string]*schema.Table, len(source.Tables)), byID: make(map[string]*schema.Table, len(source.Tables)),
	}
	for _, table := range source.Tables {
		c.tables[c.key(table.Schema, table.Name)], c.byID[table.ID()] = table, table
	}
	return c
}

func (c *catalogue) key(schemaName, table string) [2]string {
	if schemaName == "" {
		schemaName = c.defaultSchema
	}
	return [2]string{c.fold(schemaName), c.fold(table)}
}

func (c *catalogue) fold(name string) string {
	if c.server.FoldsNames {
		return strings.ToLower(name)
	}
	return name
}

func (c *catalogue) qualified(table *schema.Table) string {
	if table.Schema == "" {
		return quote(c.defaultSchema) + "." + quote(table.Name)
	}
	return dialect.QuoteTable(table)
}

func quote(name string) string { return dialect.Quote(name) }

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return strings.Join(quoted, ", ")
}
