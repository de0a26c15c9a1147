package fence

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Filter is a table's row condition, as the operator wrote it, split at its viewer attributes.
type Filter struct {
	// Uses are the places where an attribute stands, in order.
	Uses []Use
	// Pinned are the names of columns that it equates with an attribute, and so have one value in all visible rows.
	Pinned []string

	text []string // one more than Uses
	code tokens
}

// Use is one place where an attribute stands in a row filter.
type Use struct {
	Attribute string
	// List means that it is all that stands between the parentheses of an IN, and so may have any number of values.
	List bool
	// Exact means that it stands in no comparison by size, so it must equal only the very same text.
	Exact bool
	// Operand is the column or the call that it is directly compared with, as written there. Column is that column's bare
	// name, or Function the call's, in lower case.
	Operand, Column, Function string
	// Arithmetic means that the other side is a sum, a product or the like, of which Operand is only a part.
	Arithmetic bool
	// Side is all of the other side, whatever it is, with an empty text for any attribute in it.
	Side string
	// Wrapped means that it is compared by way of something that hands it on, such as a CASE or a coalesce.
	Wrapped bool
	// Sentinel is the 'all' of nullif(:level, 'all'), which is the only word that it may be where a number or a date is due.
	Sentinel string
	// Truth means that it must be true or false.
	Truth bool
}

// Render returns the condition without comments, with placeholder's text wherever an attribute stood.
// Its parentheses balance, so it can be wrapped in a pair.
func (f *Filter) Render(placeholder func(Use) string) string {
	return f.join(func(use Use) string {
		if use.Truth {
			return " (" + placeholder(use) + isTrueText + ") "
		}
		return placeholder(use)
	})
}

func (f *Filter) join(placeholder func(Use) string) string {
	var sql strings.Builder
	for i, use := range f.Uses {
		sql.WriteString(f.text[i])
		sql.WriteString(placeholder(use))
	}
	sql.WriteString(f.text[len(f.Uses)])
	return sql.String()
}

func (f *Filter) String() string {
	return f.join(func(use Use) string { return ":" + use.Attribute })
}

// SelectsAll reports whether there is a filter, and it is the operator's way of saying that a table is shared.
func (f *Filter) SelectsAll() bool {
	if f == nil {
		return false
	}
	condition := strings.ToLower(strings.Join(strings.Fields(f.String()), ""))
	return condition == "1=1" || condition == "true"
}

// parseFilter returns nil for no condition. The engine checks the SQL itself.
func parseFilter(dialect schema.Dialect, table, condition string) (*Filter, error) {
	if condition == "" {
		return nil, nil
	}
	all := slices.Collect(lex.Tokens(dialect, condition))
	if problem := problemIn(dialect, all); problem != "" {
		return nil, fault.New(fault.Config,
			"the row filter of table %q %s; write one SQL condition, such as tenant_id = :tenant", table, problem)
	}
	if !dialect.InfersParameters {
		all = withoutDefaults(all)
	}
	all = escapePatterns(dialect, all)
	code := tokens(slices.DeleteFunc(slices.Clone(all), lex.Token.IsBlank))
	code.quoteLooseEnds()
	filter := &Filter{Pinned: code.pinned(), text: []string{""}, code: code}
	write := func(text string) { filter.text[len(filter.text)-1] += text }
	at := -1 // in code
	for _, token := range all {
		if !token.IsBlank() {
			at++
		}
		switch {
		case token.Kind == lex.Comment:
			write(" ")
		case !token.IsBlank() && code.looksAmongAttributes(at):
			write(dialect.ByBytes + token.Text)
		case token.Kind != lex.Parameter:
			write(token.Text)
		case code.is(at-1, "IN"):
			write("(")
			filter.Uses, filter.text = append(filter.Uses, code.useAt(at)), append(filter.text, ")")
		default:
			filter.Uses, filter.text = append(filter.Uses, code.useAt(at)), append(filter.text, "")
		}
	}
	return filter, nil
}

func problemIn(dialect schema.Dialect, condition []lex.Token) string {
	depth, empty := 0, true
	for _, token := range condition {
		empty = empty && token.IsBlank()
		switch {
		case token.Kind == lex.Unclosed:
			return "has an unclosed quote or comment"
		case dialect.Executes(token.Text):
			// The server would run it, so dropping it as a comment could show more rows than the operator meant.
			return "has an executable comment"
		case token.Kind == lex.Parameter && token.Text[0] != ':':
			return "has the parameter " + token.Text
		case token.Text == ";":
			return "has a semicolon"
		case token.Text == "(":
			depth++
		case token.Text == ")":
			depth--
		}
		if depth < 0 {
			break
		}
	}
	switch {
	case empty:
		return "is empty"
	case depth != 0:
		return "has unbalanced parentheses"
	}
	return ""
}
