package sqlite

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/sql/lex"
)

// mirror is the connection on which every statement is compiled. It has no file, and knows of nothing but the virtual
// tables that are exposed on it. That is the fence's main guarantee: a hidden name really does not exist here, so
// results and errors are safe to show.
type mirror struct {
	conn      *sqlite3.Conn
	functions functionList
	exposed   map[string]bool // folded
	// identity is the secret name of the column that tells a virtual table's rows apart.
	identity string
	// declaring is set while a virtual table describes itself, which counts as a read of its identity.
	declaring bool
	// withRowids is set on the mirror that only finds the statements that read one. See refuseRowids.
	withRowids, blanksRowids bool
	// selects and refusal are what the authorizer has seen of the statement in progress.
	selects bool
	refusal error
	// tellsTime is whether it calls a function of the clock.
	tellsTime bool
	// clock is nil until a statement has a time zone.
	clock *clock
}

func openMirror(b *sandbox, encoding string, functions functionList) (*mirror, error) {
	conn, err := b.connect(encoding)
	if err != nil {
		return nil, err
	}
	m := &mirror{conn: conn, functions: functions, exposed: map[string]bool{}, identity: secretName()}
	conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	// Its views may use whatever a query may, and answer to the same authorizer.
	_, err = conn.Config(sqlite3.DBCONFIG_TRUSTED_SCHEMA, true)
	return m, err
}

// seal leaves the mirror unable to do anything but read what is exposed on it.
func (m *mirror) seal() error {
	return errors.Join(m.conn.Exec("PRAGMA query_only = 1"), m.conn.SetAuthorizer(m.authorize))
}

// ownFunction is the secret name by which a view's own rule gets attributes and masks.
func (m *mirror) ownFunction() string { return fold(m.identity) + "f" }

// expand defines a view here, where it can read only what a query can. One that SQLite rejects does not exist.
func (m *mirror) expand(r *relation, zone *time.Location) {
	name, query := quote(r.Source.Name), markOffsets(r.Definition, zone)
	var all, visible []string
	for _, c := range r.Source.Columns {
		all = append(all, quote(c.Name))
	}
	for _, c := range r.Visible.Columns {
		if r.Shows(c.Name) {
			visible = append(visible, quote(c.Name))
		} else {
			visible = append(visible, maskedColumn(m.ownFunction(), r, c).expression+" AS "+quote(c.Name))
		}
	}
	definition := name + "(" + strings.Join(all, ", ") + ") AS "
	if r.Whole() {
		definition += query
	} else {
		definition = name + " AS WITH " + definition + "(" + query + "\n) SELECT " + strings.Join(visible, ", ") +
			" FROM " + name + r.whereByCall(m.ownFunction())
	}
	m.exposed[fold(r.Source.Name)] = true
	if stmt, _, err := m.conn.Prepare("CREATE VIEW " + definition); err == nil {
		_, _ = stmt.Exec(), stmt.Close()
	}
}

// expose adds a table. SQLite calls connect when a statement first names it.
func (m *mirror) expose(name string, connect func() (sqlite3.VTab, error)) error {
	m.exposed[fold(name)] = true
	//nolint:staticcheck // its successor needs a later Go
	return sqlite3.CreateModule(m.conn, name, nil, func(*sqlite3.Conn, string, string, string, ...string) (sqlite3.VTab, error) {
		return connect()
	})
}

// declare describes the table that is being connected. Its identity comes first, and takes the place of a rowid.
func (m *mirror) declare(r *relation, columns []column) error {
	definitions := []string{m.identity + " HIDDEN PRIMARY KEY"}
	for _, c := range columns {
		if !isStandardCollation(c.collation) {
			// It exists only while it is declared, so SQLite will refuse to compare by it, as it would on the file.
			if err := m.conn.CreateCollation(c.collation, bytes.Compare); err != nil {
				return err
			}
			defer m.conn.CreateCollation(c.collation, nil) //nolint:errcheck // it fails only while a statement runs
		}
		definition := quote(c.name) + " " + string(c.affinity) + " COLLATE " + quote(c.collation)
		if c.notNull {
			definition += " NOT NULL"
		}
		definitions = append(definitions, definition)
	}
	declaration := "CREATE TABLE x(" + strings.Join(definitions, ", ") + ")"
	if m.withRowids {
		declaration = fold(declaration) // so that to the authorizer, ROWID is no column's name
	}
	if !m.withRowids || r.Source.View || r.clustered != nil {
		declaration += " WITHOUT ROWID"
	}
	m.declaring = true
	defer func() { m.declaring = false }()
	return m.conn.DeclareVTab(declaration)
}

// authorize denies by default. It is a guarantee.
func (m *mirror) authorize(action sqlite3.AuthorizerActionCode, name, detail, _, _ string) sqlite3.AuthorizerReturnCode {
	var refusal error
	switch {
	case m.declaring:
	case action == sqlite3.AUTH_SELECT, action == sqlite3.AUTH_RECURSIVE:
		m.selects = true
	case action == sqlite3.AUTH_FUNCTION:
		m.tellsTime = m.tellsTime || m.clock != nil && slices.Contains(timeFunctions, fold(detail))
		if !m.functions.allows(detail) && detail != m.ownFunction() {
			refusal = refuseFunction(detail)
		}
	case action == sqlite3.AUTH_READ && m.blanksRowids && detail == "ROWID":
		return sqlite3.AUTH_IGNORE
	case action == sqlite3.AUTH_READ:
		if detail == m.identity || isSystemName(name) && !m.exposed[fold(name)] {
			refusal = refuseCatalogue(name)
		}
	case action == sqlite3.AUTH_PRAGMA:
		refusal = refuseCatalogue("PRAGMA")
	default:
		refusal = refuseWrite("a statement that writes")
	}
	if m.refusal == nil {
		m.refusal = refusal
	}
	return verdict(refusal == nil)
}

// compile accepts one statement that only reads.
func (m *mirror) compile(sql string) (*sqlite3.Stmt, error) {
	m.selects, m.tellsTime, m.refusal = false, false, nil
	stmt, tail, err := m.conn.Prepare(sql)
	switch {
	case err != nil:
		return nil, m.compileError(sql, err)
	case stmt == nil:
		return nil, fault.New(fault.Syntax, "the SQL holds only comments; write one SELECT statement")
	}
	if err := m.vet(stmt, sql, tail); err != nil {
		_ = stmt.Close() // it has not run
		return nil, err
	}
	return stmt, nil
}

func (m *mirror) vet(stmt *sqlite3.Stmt, sql, tail string) error {
	switch {
	case m.isExplain(stmt, sql):
		return refuseExplain()
	case !m.selects || !stmt.ReadOnly() || stmt.ColumnCount() == 0:
		return refuseStatement(sql)
	case slices.ContainsFunc(tokensOf(tail), startsStatement):
		// The tail is never compiled, so this only keeps it from being ignored in silence.
		return fault.New(fault.Refused, "more than one statement is refused; send one SELECT statement at a time")
	case stmt.BindCount() > 0:
		return fault.New(fault.Refused, "parameters such as ? and :name are refused; write the value into the SQL")
	}
	return nil
}

func startsStatement(token lex.Token) bool {
	return token.Text != ";" && !strings.HasPrefix(token.Text, "/*") // SQLite lets a last comment go unclosed
}

// isExplain asks the parser, which takes EXPLAIN before any statement but another EXPLAIN.
func (m *mirror) isExplain(stmt *sqlite3.Stmt, sql string) bool {
	if count := stmt.ColumnCount(); count == 0 || !slices.Contains([]string{"comment", "detail"}, stmt.ColumnName(count-1)) {
		return false
	}
	twice, _, err := m.conn.Prepare("EXPLAIN " + strings.TrimLeft(sql, "; \t\r\n"))
	return errors.Join(err, twice.Close()) != nil
}
