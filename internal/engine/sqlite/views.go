package sqlite

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

type authorizer = func(action sqlite3.AuthorizerActionCode, name, detail, database, inner string) sqlite3.AuthorizerReturnCode

func verdict(allowed bool) sqlite3.AuthorizerReturnCode {
	if allowed {
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}

// authorize denies by default, and is a guarantee against writes. For a viewer's text it is also a second wall around
// what is hidden: it judges each table and column itself, and trusts no name but the secret one, because a CTE can
// take any other.
func (s *source) authorize(action sqlite3.AuthorizerActionCode, name, detail, database, inner string) sqlite3.AuthorizerReturnCode {
	ours := !s.judging || inner == s.alias
	switch {
	case s.maintaining, action == sqlite3.AUTH_SELECT, action == sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	case action == sqlite3.AUTH_FUNCTION:
		return verdict(ours || s.layout.functions.allows(detail))
	case action == sqlite3.AUTH_READ:
		return verdict(ours || s.viewerMayRead(name, detail, database))
	case action == sqlite3.AUTH_PRAGMA:
		return verdict(!s.judging && detail == "" && name == "data_version") // FTS5 asks for it
	case action == sqlite3.AUTH_INSERT, action == sqlite3.AUTH_UPDATE, action == sqlite3.AUTH_DELETE:
		// R*Tree compiles its writes whenever it opens a table. They never run, and could not.
		return verdict(!s.judging && database == s.alias && s.isShadow(name))
	default:
		return sqlite3.AUTH_DENY
	}
}

func (s *source) isShadow(name string) bool {
	return s.layout != nil &&
		slices.ContainsFunc(s.layout.plan.Source.Tables, func(t *schema.Table) bool { return t.Internal && t.Name == name })
}

func (s *source) viewerMayRead(table, column, database string) bool {
	r := s.layout.byName[fold(table)]
	switch {
	case r == nil:
		// Not in the file: a CTE, or a table function.
		return database != s.alias && !isSystemName(table)
	case database == s.alias && r.Fenced:
		return false
	default:
		return column == "" || r.Visible.Column(column) != nil
	}
}

// defineViews gives a view to every table that the mirror has resolved, so that no name which compiles there can
// reach the file's own table here. That is a guarantee. They are made late because a schema can have thousands.
func (s *source) defineViews() error {
	var script strings.Builder
	define := func(name, body string) { script.WriteString("CREATE TEMP VIEW " + quote(name) + " AS " + body + ";") }
	unusable := "SELECT * FROM " + s.qualify(s.alias)
	if !s.blocked {
		for _, name := range s.layout.impostors {
			define(name, unusable)
		}
	}
	for _, r := range s.undefined {
		body := unusable
		if r.direct {
			body = s.viewBody(r)
		}
		define(r.Source.Name, body)
	}
	if script.Len() == 0 {
		return nil
	}
	err := s.maintain(func() error {
		return errors.Join(s.conn.Exec("PRAGMA query_only = 0;"+script.String()), s.conn.Exec("PRAGMA query_only = 1"))
	})
	if err != nil {
		s.sandbox.spoiled = true
		return err
	}
	s.undefined, s.blocked = nil, true
	return nil
}

func (s *source) viewBody(r *relation) string {
	columns := s.columns[r]
	var list, names []string
	for _, c := range columns {
		list, names = append(list, cmp.Or(c.stored, c.expression)+" AS "+quote(c.name)), append(names, quote(c.name))
	}
	if !r.Fenced {
		return "SELECT " + strings.Join(list, ", ") + " FROM " + s.qualify(r.Source.Name)
	}
	// The order is given outside the query that computes the columns.
	everything := &access{relation: r, columns: slices.Clone(columns)}
	for i := range columns {
		everything.used, everything.columns[i].expression = append(everything.used, i), names[i]
	}
	rows := s.filterScope(s.layout, r) + "SELECT " + strings.Join(list, ", ") + " FROM " + s.qualify(r.Source.Name) + r.whereByCall(s.alias)
	// SQLite neither flattens a subquery that has an OFFSET nor pushes terms into it, so this barrier is a guarantee
	// that nothing a viewer wrote is evaluated on a hidden row.
	return s.vouchFor(rows, strings.Join(names, ", ")) + orderClause(s.tieBreakers(everything)) + " LIMIT -1 OFFSET 0"
}

// vouchFor selects from a query in such a way that the authorizer knows it for paddock's own.
func (s *source) vouchFor(query, columns string) string {
	return "WITH " + s.alias + " AS (" + query + ") SELECT " + columns + " FROM " + s.alias
}

// filterScope returns a WITH clause under which a row filter's subqueries read the file's tables, not their views.
func (s *source) filterScope(l *layout, r *relation) string {
	var tables []string
	for _, name := range slices.Sorted(maps.Keys(r.filterNames)) {
		if l.byName[name] != nil || slices.ContainsFunc(l.impostors, func(table string) bool { return fold(table) == name }) {
			tables = append(tables, quote(name)+" AS NOT MATERIALIZED ("+s.vouchFor("SELECT * FROM "+s.qualify(name), "*")+")")
		}
	}
	if tables == nil {
		return ""
	}
	return "WITH " + strings.Join(tables, ", ") + " "
}

func (s *source) checkFilters(l *layout) (err error) {
	s.layout = cmp.Or(s.layout, l) // a new connection needs it to open an R*Tree table
	// In a filter, a misspelt "name" must not pass for text.
	if err := s.allowQuotedText(false); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, s.allowQuotedText(true)) }()
	for _, r := range l.relations {
		if r.Filter == nil {
			continue
		}
		if r.Definition != "" && r.filterNames["select"] {
			return fence.RuleError(r.Source.ID(), "the row filter of view %q has a subquery; "+
				"put that filter on the view's tables, which the view sees as the viewer does", r.Source.Name)
		}
		stmt, _, err := prepare(s.conn, s.filterScope(l, r)+"SELECT 1 FROM "+s.qualify(r.Source.Name)+r.whereByCall(s.alias))
		if errors.Is(err, sqlite3.ERROR) || errors.Is(err, sqlite3.AUTH) {
			problem := withHint(strings.ReplaceAll(messageOf(err), s.alias, "…"))
			return fence.RuleError(r.Source.ID(),
				"the row filter of table %q does not compile; correct its `rows`. SQLite says: %s", r.Source.Name, problem)
		}
		if err = errors.Join(err, stmt.Close()); err != nil {
			return s.file.explain(err)
		}
	}
	return nil
}
