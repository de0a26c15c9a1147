package rewrite

import (
	"slices"
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"
)

// search prints MATCH ... AGAINST. It needs the table itself, so for one behind a barrier it is computed inside.
func (p *printer) search(n *ast.MatchAgainst) {
	p.searches, p.intricate = append(p.searches, n), true
	if _, isText := stringValue(n.Against); !isText {
		p.refuse("AGAINST takes only a text in quotes; write the words to search for there")
	}
	for _, name := range n.ColumnNames {
		p.refer(name)
	}
	place := len(p.searches) - 1
	p.later(func() {
		if s := p.searched(n); s != nil && p.isCopied(s) {
			p.write(quote(p.printedAlias(s)), ".", relevance(place))
		} else {
			p.match(n, true)
		}
	})
}

func relevance(place int) string { return quote("#match" + strconv.Itoa(place)) }

// relevances prints the searches of a table behind a barrier, as more of its columns.
func (p *printer) relevances(s *source) {
	for place, n := range p.searches {
		if p.searched(n) == s && p.isCopied(s) {
			p.write(", ")
			p.match(n, false)
			p.write(" AS ", relevance(place))
		}
	}
}

func (p *printer) match(n *ast.MatchAgainst, qualified bool) {
	p.write("MATCH (")
	for i, name := range n.ColumnNames {
		p.writeIf(i > 0, ", ")
		p.writeIf(qualified && name.Table.O != "", quote(name.Table.O)+".")
		p.name(name.Name.O)
	}
	p.write(") AGAINST (")
	p.expression(n.Against)
	p.writeIf(n.Modifier.IsBooleanMode(), " IN BOOLEAN MODE")
	p.writeIf(n.Modifier.WithQueryExpansion(), " WITH QUERY EXPANSION")
	p.write(")")
}

// searched returns the table whose columns are searched, if that is certain and they all show in full.
func (p *printer) searched(n *ast.MatchAgainst) (s *source) {
	for _, name := range n.ColumnNames {
		matches := p.bound[name].matches
		if len(matches) != 1 || s != nil && s != matches[0].source {
			return nil
		}
		s = matches[0].source
		if s.exposure == nil || !s.exposure.Shows(matches[0].column.Name) {
			return nil
		}
	}
	return s
}

// checkSearches refuses full-text search of a table with hidden rows, as relevance is computed from all its rows.
func (p *printer) checkSearches() {
	for _, search := range p.searches {
		candidates := p.bound[search.ColumnNames[0]].scope.block.everySource()
		if s := p.searched(search); s != nil {
			candidates = []*source{s}
		}
		for _, s := range candidates {
			switch {
			case s.exposure == nil:
			case s.exposure.guarded || p.expands(s.exposure):
				p.refuse("MATCH ... AGAINST is refused on this table; search with LIKE or REGEXP")
			case s.exposure.Fenced && s.starred && slices.Equal(candidates, []*source{s}):
				p.refuse("MATCH ... AGAINST is refused beside * on this table; list the columns")
			}
		}
	}
}
