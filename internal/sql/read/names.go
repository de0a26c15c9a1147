package read

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// readStatement returns the statement's SELECTs. It leaves out an arm that is a VALUES list.
func (q *Query) readStatement(statement *ast.SelectStmt, outer *Select, named []*namedQuery) []*Select {
	if statement.With != nil {
		for _, entry := range statement.With.CTEs {
			earlier := named
			named = append(slices.Clip(named), &namedQuery{CTE: entry, recursive: statement.With.Recursive})
			if statement.With.Recursive {
				earlier = named
			}
			q.readStatement(entry.Select, outer, earlier)
		}
	}
	var arms []*Select
	for _, core := range statement.Cores {
		if query, isSelect := core.(*ast.SelectQuery); isSelect {
			s := &Select{SelectQuery: query, Query: q, outer: outer, named: named}
			q.Selects, arms = append(q.Selects, s), append(arms, s)
			s.read()
		}
	}
	q.arms[statement] = arms
	return arms
}

func (s *Select) read() {
	s.addSources(s.From)
	for _, column := range s.Columns {
		s.resolveAll(column.Expr, noAliases)
	}
	s.addJoins(s.From)
	for _, expr := range append([]ast.Expr{s.Where, s.Having}, s.GroupBy...) {
		s.resolveAll(expr, aliasesLast)
	}
	for _, term := range s.OrderBy {
		order := aliasesLast
		if _, isName := term.Expr.(*ast.Ident); isName {
			order = aliasesFirst
		}
		s.resolveAll(term.Expr, order)
	}
	s.addConditions(s.Where, false)
}

func (s *Select) addSources(refs []*ast.TableRef) {
	start := len(s.Sources)
	for _, ref := range refs {
		before := len(s.Sources)
		if ref.List != nil {
			s.addSources(ref.List)
		} else {
			s.Sources = append(s.Sources, s.newSource(ref))
		}
		for i := start; i < len(s.Sources) && ref.Join != nil; i++ {
			if i < before && ref.Join.Type&ast.JoinRight != 0 || i >= before && ref.Join.Type&ast.JoinLeft != 0 {
				s.Sources[i].Optional = true
			}
		}
	}
}

func (s *Select) newSource(ref *ast.TableRef) *Source {
	source := &Source{ref: ref, owner: s}
	switch {
	case ref.Select != nil:
		// Only LATERAL lets it read the sources before it, and without that the engine would not have run it.
		source.takeColumns(s.Query.readStatement(ref.Select, s, s.named))
	case ref.HasArgs:
		for _, argument := range ref.Args {
			s.resolveAll(argument, noAliases)
		}
	case !s.useNamedQuery(source):
		source.Table = s.Query.Catalog.Find(s.Query.Text(ref.Name))
		if source.Table == nil {
			source.Table = s.Query.Catalog.Find(ref.Name.Name.Name) // main.orders, or MySQL's shop.orders
		}
		if source.Table != nil {
			source.columns = source.Table.ColumnNames()
		}
	}
	return source
}

func (s *Select) useNamedQuery(source *Source) bool {
	for _, named := range slices.Backward(s.named) {
		if name := source.ref.Name; name.Schema != nil || !strings.EqualFold(named.Name.Name, name.Name.Name) {
			continue
		}
		arms, finished := s.Query.arms[named.Select]
		s.Dependent = s.Dependent || !finished
		source.takeColumns(arms)
		if len(named.Columns) > 0 {
			source.Inner, source.columns = nil, nil
			for _, column := range named.Columns {
				source.columns = append(source.columns, column.Name)
			}
		}
		return true
	}
	return false
}

// mostColumns is more than any engine lets a query have.
const mostColumns = 4096

func (s *Source) takeColumns(arms []*Select) {
	if len(arms) == 0 {
		return
	}
	if len(arms) == 1 {
		s.Inner = arms[0]
	}
	for _, column := range arms[0].Columns {
		star, isStar := column.Expr.(*ast.Star)
		if !isStar {
			s.columns = append(s.columns, OutputName(column))
			continue
		}
		for _, inner := range arms[0].Sources {
			if star.Table == nil || strings.EqualFold(star.Table.Name, inner.Name()) {
				s.columns = append(s.columns, inner.columns...)
			}
		}
		// Queries that each join the last one to itself would double the list each time.
		s.columns = s.columns[:min(len(s.columns), mostColumns)]
	}
}

// OutputName returns the name that the query gives an entry of a select list, if it gives one.
func OutputName(column *ast.ResultColumn) string {
	if column.Alias != nil {
		return column.Alias.Name
	}
	_, name := nameParts(column.Expr)
	return name
}

func nameParts(expr ast.Expr) (qualifier, name string) {
	switch e := expr.(type) {
	case *ast.Ident:
		return "", e.Name
	case *ast.QualifiedRef:
		return e.Parts[len(e.Parts)-2].Name, e.Parts[len(e.Parts)-1].Name
	default:
		return "", ""
	}
}

// Walk visits an expression and its parts, but not its subqueries' parts, nor the names of functions and types.
func Walk(expr ast.Node, visit func(ast.Node) bool) {
	notValues := map[ast.Node]bool{}
	ast.Walk(expr, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncCall:
			notValues[n.Name] = true
		case *ast.LikeExpr:
			notValues[n.Op] = true
		case *ast.CollateExpr:
			notValues[n.Name] = true
		case *ast.SelectStmt, *ast.QualifiedRef, *ast.Star:
			visit(node)
			return false
		}
		return !notValues[node] && visit(node)
	})
}

func eachName(expr ast.Expr, visit func(ast.Expr)) {
	Walk(expr, func(node ast.Node) bool {
		switch name := node.(type) {
		case *ast.Ident:
			visit(name)
		case *ast.QualifiedRef:
			visit(name)
		}
		return true
	})
}

// Whether a bare name may stand for an alias of the select list.
const (
	noAliases = iota
	aliasesLast
	aliasesFirst
)

func (s *Select) resolveAll(expr ast.Expr, aliases int) {
	eachName(expr, func(name ast.Expr) { s.resolve(name, aliases) })
	Walk(expr, func(node ast.Node) bool {
		if subquery, ok := node.(*ast.SelectStmt); ok {
			s.Query.readStatement(subquery, s, s.named)
		}
		return true
	})
}

func (s *Select) resolve(expr ast.Expr, aliases int) {
	qualifier, name := nameParts(expr)
	_, isColumn := find(s.Sources, qualifier, name)
	if qualifier == "" && (aliases == aliasesFirst || aliases == aliasesLast && !isColumn) {
		for _, column := range s.Columns {
			if column.Alias != nil && strings.EqualFold(column.Alias.Name, name) {
				s.Query.aliases[expr] = column.Expr
				return
			}
		}
	}
	for scope := s; scope != nil; scope = scope.outer {
		if column, found := find(scope.Sources, qualifier, name); found {
			s.Query.columns[expr] = column
			for inner := s; inner != scope; inner = inner.outer {
				inner.Dependent = true
			}
			return
		}
	}
}

func find(sources []*Source, qualifier, name string) (Column, bool) {
	for _, source := range sources {
		if qualifier != "" && !strings.EqualFold(qualifier, source.Name()) {
			continue
		}
		if column, found := source.Find(name); found {
			return column, true
		}
		if qualifier != "" {
			return Column{source, name}, true
		}
	}
	return Column{}, false
}

func (s *Select) addJoins(refs []*ast.TableRef) {
	for _, ref := range refs {
		s.addJoins(ref.List)
		if ref.Join == nil {
			continue
		}
		outer := ref.Join.Type&(ast.JoinLeft|ast.JoinRight) != 0
		s.resolveAll(ref.On, noAliases)
		s.addConditions(ref.On, outer)

		at := slices.IndexFunc(s.Sources, func(source *Source) bool { return source.ref.Pos() >= ref.Pos() })
		var shared []string
		for _, name := range ref.Using {
			shared = append(shared, name.Name)
		}
		if ref.Join.Type&ast.JoinNatural != 0 {
			shared = s.Sources[at].columns
		}
		for _, name := range shared {
			left, onLeft := find(s.Sources[:at], "", name)
			if right, onRight := find(s.Sources[at:], "", name); onLeft && onRight {
				s.Links = append(s.Links, Link{left, right, outer})
			}
		}
	}
}

func (s *Select) addConditions(condition ast.Expr, outer bool) {
	for _, term := range Conjuncts(condition) {
		if equal, ok := term.(*ast.BinaryExpr); ok && equal.Op == ast.OpEq {
			left, leftOK := s.Column(equal.X)
			right, rightOK := s.Column(equal.Y)
			if leftOK && rightOK && left.Source != right.Source {
				s.Links = append(s.Links, Link{left, right, outer})
				continue
			}
		}
		if !outer {
			s.Filters = append(s.Filters, term)
		}
	}
}
