package read

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// Mention is a place where a SELECT names a column, which need not exist.
type Mention struct {
	Node            ast.Expr
	Qualifier, Name string
	// Source is where the name was taken to be from, if anywhere.
	Source *Source
	InJoin bool
}

// Mentions returns the SELECT's own names of columns: not its subqueries', nor uses of its select list's aliases.
func (s *Select) Mentions() (mentions []Mention) {
	note := func(expr ast.Expr, inJoin bool) {
		eachName(expr, func(node ast.Expr) {
			if qualifier, name := nameParts(node); s.Query.aliases[node] == nil {
				mentions = append(mentions, Mention{node, qualifier, name, s.Query.columns[node].Source, inJoin})
			}
		})
	}
	for _, column := range s.Columns {
		note(column.Expr, false)
	}
	for refs := slices.Clone(s.From); len(refs) > 0; refs = append(refs[1:], refs[0].List...) {
		note(refs[0].On, true)
	}
	for _, expr := range append([]ast.Expr{s.Where, s.Having}, s.GroupBy...) {
		note(expr, false)
	}
	for _, term := range s.OrderBy {
		note(term.Expr, false)
	}
	return mentions
}

// Find returns the source's column of that name: the exact match, or else one in another case.
func (s *Source) Find(name string) (Column, bool) {
	if slices.Contains(s.columns, name) {
		return Column{s, name}, true
	}
	i := slices.IndexFunc(s.columns, func(column string) bool { return strings.EqualFold(column, name) })
	if i < 0 {
		return Column{}, false
	}
	return Column{s, s.columns[i]}, true
}

// Rewritten returns the whole query with the edits.
func (q *Query) Rewritten(edits ...Edit) string { return q.between(0, len(q.sql), edits) }
