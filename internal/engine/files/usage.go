package files

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/engine/files/tabular"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/read"
)

// usage is the names in a statement, in lower case. It knows no scopes, so where one name has several meanings it
// takes all of them to be meant.
type usage struct {
	// tables has what each table is called: its name, and any aliases.
	tables map[string][]string
	// columns has each column's qualifiers, of which one may be empty. A star is a column.
	columns map[string][]string
	// aliases has the expressions that are given a name.
	aliases map[string][]ast.Expr
	// stored has the visible columns of each table whose name no WITH takes.
	stored map[string][]string
	// ordered has the columns that are ordered by, once the statement is guarded.
	ordered map[string]bool
	// renames is set if a WITH lists its columns, or there is a UNION.
	renames bool
}

func usageOf(statement ast.Node, plan *fence.Plan) *usage {
	u := &usage{tables: map[string][]string{}, columns: map[string][]string{}, aliases: map[string][]ast.Expr{}}
	u.stored, u.ordered = map[string][]string{}, map[string]bool{}
	for _, exposure := range plan.Tables {
		u.stored[strings.ToLower(exposure.Source.Name)] = exposure.Visible.ColumnNames()
	}
	add := func(to map[string][]string, key string, names ...string) {
		to[strings.ToLower(key)] = append(to[strings.ToLower(key)], names...)
	}
	ast.Walk(statement, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.TableRef:
			if n.Name != nil {
				add(u.tables, n.Name.Name.Name, n.Name.Name.Name, nameOf(n.Alias))
			}
		case *ast.InExpr:
			if n.Table != nil {
				add(u.tables, n.Table.Name.Name, "")
				add(u.columns, "*", "")
			}
		case *ast.JoinOperator:
			if n.Type&ast.JoinNatural != 0 {
				add(u.columns, "*", "")
			}
		case *ast.ResultColumn:
			u.addAlias(n.Alias, n.Expr)
		case *ast.CTE:
			delete(u.stored, strings.ToLower(nameOf(n.Name)))
			u.renames = u.renames || len(n.Columns) > 0
			if first, ok := n.Select.Cores[0].(*ast.SelectQuery); ok {
				for i, column := range n.Columns[:min(len(n.Columns), len(first.Columns))] {
					u.addAlias(column, first.Columns[i].Expr)
				}
			}
		case *ast.CompoundOp:
			u.renames = true
		case *ast.Star:
			add(u.columns, "*", nameOf(n.Table))
		case *ast.QualifiedRef:
			add(u.columns, nameOf(n), nameOf(n.Parts[len(n.Parts)-2]))
			return false
		case *ast.Ident:
			add(u.columns, n.Name, "")
		}
		return true
	})
	return u
}

func (u *usage) addAlias(alias *ast.Ident, expr ast.Expr) {
	name := strings.ToLower(nameOf(alias))
	u.aliases[name] = append(u.aliases[name], expr)
}

// nameOf returns the name that an expression is, without its qualifier, or nothing.
func nameOf(expr ast.Expr) string {
	switch e := read.Bare(expr).(type) {
	case *ast.Ident:
		if e != nil {
			return e.Name
		}
	case *ast.QualifiedRef:
		return e.Parts[len(e.Parts)-1].Name
	}
	return ""
}

func (u *usage) hasTable(table string) bool { return u.tables[strings.ToLower(table)] != nil }

func (u *usage) hasColumn(table, column string) bool {
	qualifiers := slices.Concat(u.columns[strings.ToLower(column)], u.columns["*"])
	return u.hasTable(table) && slices.ContainsFunc(qualifiers, func(qualifier string) bool {
		return qualifier == "" || tabular.Has(u.tables[strings.ToLower(table)], qualifier)
	})
}

// columnsOf returns the visible columns that are used, by their names in lower case.
func (r *replica) columnsOf(plan *fence.Plan, used *usage) map[string][]tabular.Column {
	known := map[string][]tabular.Column{}
	for _, exposure := range plan.Tables {
		for _, c := range r.table(exposure.Source.Name).Columns {
			if used.hasColumn(exposure.Source.Name, c.Name) && exposure.Shows(c.Name) {
				known[strings.ToLower(c.Name)] = append(known[strings.ToLower(c.Name)], c)
			}
		}
	}
	return known
}
