package rewrite

import (
	"cmp"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// TraceViews gives each view its lineage, from its definition as the server prints it.
func TraceViews(server Server, source *schema.Catalog, definitions map[*schema.Table]string) {
	c := newCatalogue(server, source)
	for view, definition := range definitions {
		view.Lineage = c.of(view).trace(view, definition)
	}
}

// of returns the catalogue as a view's stored definition sees it. That is printed in the default mode, whatever the
// session's is, and may leave out the view's own schema.
func (c *catalogue) of(view *schema.Table) *catalogue {
	local := *c
	local.server.ANSIQuotes, local.server.PipesAsConcat = false, false
	local.unqualified = cmp.Or(view.Schema, c.defaultSchema)
	return &local
}

// trace reads a definition with the printer, so that whatever the printer does not know makes the lineage unknown.
func (c *catalogue) trace(view *schema.Table, definition string) *schema.Lineage {
	node, text, err := parse(c.server, definition)
	if err != nil {
		return &schema.Lineage{Unknown: true}
	}
	p := &printer{catalogue: c, text: text}
	p.query(node, position{})
	p.resolve()
	if p.err != nil {
		return &schema.Lineage{Unknown: true}
	}
	factsOf(view).recursive, factsOf(view).semijoins = p.result.Recursive, p.semijoinRisk()
	lineage := &schema.Lineage{Unknown: p.result.RunsCode || callsQuotedName(definition) || p.namesUnseenColumn()}
	if !callsQuotedName(definition) {
		lineage.Definition = definition
	}
	tellsTime := zonedFunction().MatchString(definition)
	for _, s := range p.sources {
		if s.table == nil {
			continue
		}
		lineage.Reads = append(lineage.Reads, schema.Ref{Table: s.table.ID()})
		for _, column := range s.table.Columns {
			if s.starred || s.mentioned[strings.ToLower(column.Name)] {
				lineage.Reads = append(lineage.Reads, schema.Ref{Table: s.table.ID(), Column: column.Name})
				tellsTime = tellsTime || strings.HasPrefix(column.Type, "timestamp")
			}
		}
	}
	lineage.TellsTime = tellsTime && !lineage.Unknown
	return lineage
}

// zonedFunction matches the calls whose results an emulated zone would get wrong in another season than the present.
var zonedFunction = words.Pattern(`(?i)\b(?:from_unixtime|unix_timestamp)\(`)

// namesUnseenColumn reports whether the definition names a column of a table that the catalogue does not list for it,
// as when the login has been granted only some columns.
func (p *printer) namesUnseenColumn() bool {
	for _, r := range p.references {
		if r.name.Table.O == "" || r.name.Name.O == "" || len(r.matches) > 0 {
			continue
		}
		for in := r.scope; in != nil; in = in.parent {
			for _, s := range in.sources {
				if s.table != nil && p.qualifies(r.name, s) {
					return true
				}
			}
		}
	}
	return false
}

// callsQuotedName finds a stored function that is named like a built-in one: the servers quote only the former.
func callsQuotedName(definition string) bool {
	var previous lex.Token
	for token := range lex.Tokens(dialect, definition) {
		if token.Text == "(" && previous.Kind == lex.QuotedName && pureFunctions()[strings.ToLower(strings.Trim(previous.Text, "`"))] {
			return true
		}
		previous = token
	}
	return false
}

// NamedIn returns the columns that a generation expression may use. The servers escape these
// expressions in ways that do not parse, so this looks for the names themselves, and errs towards more.
func NamedIn(expression string, columns []schema.Column) []string {
	expression = strings.ToLower(expression)
	var named []string
	for _, column := range columns {
		name := strings.ToLower(column.Name)
		// MySQL garbles what is not ASCII.
		if strings.Contains(expression, quote(name)) || hasBareWord(expression, name) || !isASCII(name) && !isASCII(expression) {
			named = append(named, column.Name)
		}
	}
	return named
}

// hasBareWord reports whether the name stands alone, and is not a call, a literal or a step of a JSON path.
func hasBareWord(expression, name string) bool {
	const wordBytes = "abcdefghijklmnopqrstuvwxyz0123456789_$`"
	parts := strings.Split(" "+expression+" ", name)
	for i := 1; i < len(parts); i++ {
		before, after := parts[i-1], parts[i]
		if before == "" || after == "" {
			continue
		}
		last, first := before[len(before)-1:], after[:1]
		if !strings.ContainsAny(last, wordBytes+".'") && !strings.ContainsAny(first, wordBytes+"(") {
			return true
		}
	}
	return false
}
