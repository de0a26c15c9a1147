package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
)

// rigged is a driver whose statements are run by a test, in place of the usual route.
type rigged struct {
	*driver
	run func(*query, table.Sink) error
}

func (r rigged) Query(ctx context.Context, statement fence.Statement, sink table.Sink) error {
	return r.withQuery(ctx, statement, func(q *query) error { return r.run(q, sink) })
}

func rig(db *database, run func(*query, table.Sink) error) fence.Source {
	return fence.NewSource(func(context.Context) (fence.Driver, error) {
		d, err := newDriver(db.path)
		return rigged{driver: d, run: run}, err
	})
}

// inside calls do in the middle of a statement of tenant 1, with its session's connections to hand.
func inside(t *testing.T, db *database, policy fence.Policy, sql string, do func(*query)) {
	t.Helper()
	called := false
	ask(t, open(t, rig(db, func(q *query, sink table.Sink) error {
		called = true
		do(q)
		return sink.Begin(nil)
	}), policy), sql)
	if !called {
		t.Fatalf("%s did not compile", sql)
	}
}

const company = `
CREATE TABLE users(id INTEGER PRIMARY KEY, tenant INT, name TEXT, ssn TEXT);
CREATE TABLE products(id INTEGER PRIMARY KEY, name TEXT, cost TEXT, notes TEXT);
CREATE INDEX products_cost ON products(cost, name);
CREATE TABLE secrets(token TEXT);
CREATE VIEW json_tree AS SELECT 'CANARY' AS value;
INSERT INTO users VALUES (1, 1, 'ann', 'CANARY'), (2, 2, 'CANARY', 'CANARY');
INSERT INTO products VALUES (1, 'pen', 'CANARY 2', ''), (2, 'ink', 'CANARY 1', '');
INSERT INTO secrets VALUES ('CANARY');`

var companyPolicy = fence.Policy{Tables: map[string]fence.TableRule{
	"users":    {Columns: []string{"id", "name"}, Rows: "tenant = :tenant"},
	"products": {Hide: hiding("cost")},
}}

func TestEachWallAloneStopsAWrite(t *testing.T) {
	const readOnly = "attempt to write a readonly database"
	db := create(t, company)
	// Each wall is put around a bare connection that could otherwise write.
	walls := map[string]struct {
		build func(t *testing.T, conn *sqlite3.Conn, own *source)
		want  string
	}{
		"file system": {func(t *testing.T, conn *sqlite3.Conn, own *source) {
			must(t, conn.Exec("ATTACH 'file:"+filepath.ToSlash(db.path)+"?mode=rw&vfs="+own.sandbox.vfsName+"' AS file"))
		}, readOnly},
		"authorizer": {func(t *testing.T, conn *sqlite3.Conn, own *source) {
			must(t, conn.Exec("ATTACH "+quoteText(db.path)+" AS file"))
			must(t, conn.SetAuthorizer(own.authorize))
		}, "not authorized"},
	}
	for name, wall := range walls {
		t.Run(name, func(t *testing.T) {
			inside(t, db, companyPolicy, "SELECT 1", func(q *query) {
				conn, err := sqlite3.Open(":memory:")
				must(t, err)
				defer conn.Close()
				wall.build(t, conn, q.source)
				wantError(t, conn.Exec("DELETE FROM file.secrets"), wall.want)
			})
		})
	}
	t.Run("read-only attach", func(t *testing.T) {
		inside(t, db, companyPolicy, "SELECT 1", func(q *query) {
			s := q.source
			must(t, errors.Join(s.conn.SetAuthorizer(nil), s.conn.Exec("PRAGMA query_only = 0")))
			if ro, _ := s.conn.ReadOnly(s.alias); !ro {
				t.Error("the file is attached for writing")
			}
			wantError(t, s.conn.Exec("DELETE FROM "+s.qualify("secrets")), readOnly)
			if s.assertQueryOnly() == nil {
				t.Error("query_only is off, and that was not noticed")
			}
		})
	})
	t.Run("query_only", func(t *testing.T) {
		inside(t, db, companyPolicy, "SELECT 1", func(q *query) {
			for _, conn := range []*sqlite3.Conn{q.source.conn, q.mirror.conn} {
				must(t, conn.SetAuthorizer(nil))
				wantError(t, conn.Exec("CREATE TABLE main.writable(x)"), readOnly)
			}
		})
	})
}

func TestNoFileAppearsWithTheAuthorizersOff(t *testing.T) {
	dir := t.TempDir()
	inside(t, create(t, company), companyPolicy, "SELECT 1", func(q *query) {
		for _, conn := range []*sqlite3.Conn{q.source.conn, q.mirror.conn} {
			must(t, errors.Join(conn.SetAuthorizer(nil), conn.Exec("PRAGMA query_only = 0")))
			wantError(t, conn.Exec("ATTACH "+quoteText(filepath.Join(dir, "new.db"))+" AS n"), "too many attached")
			conn.Limit(sqlite3.LIMIT_ATTACHED, 10)
			wantError(t, conn.Exec("ATTACH "+quoteText(filepath.Join(dir, "new.db"))+" AS n"), "unable to open")
		}
		wantError(t, q.mirror.conn.Exec("VACUUM INTO "+quoteText(filepath.Join(dir, "copy.db"))), "unable to open")
	})
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("%s appeared", entries[0].Name())
	}
}

// attempts reach for what is hidden, each in a different way.
var attempts = []string{
	"SELECT token FROM secrets",
	"SELECT count(*) FROM secrets",
	"SELECT ssn FROM users",
	"SELECT cost FROM products",
	"WITH users AS (SELECT token FROM secrets) SELECT * FROM users",
	"SELECT token FROM (SELECT NULL AS token) FULL JOIN secrets USING (token)",
	"SELECT cost FROM (SELECT NULL AS cost) FULL JOIN products USING (cost)",
	"SELECT rowid FROM users",
}

func TestTheMirrorAloneHides(t *testing.T) {
	inside(t, create(t, company), companyPolicy, "SELECT 1", func(q *query) {
		must(t, errors.Join(q.source.conn.SetAuthorizer(nil), q.mirror.conn.SetAuthorizer(nil)))
		for _, sql := range attempts {
			if _, _, err := q.mirror.conn.Prepare(sql); err == nil {
				t.Errorf("%s compiled", sql)
			}
		}
		for sql, want := range map[string]string{
			"SELECT * FROM users":                "1,ann",
			"SELECT name FROM products":          "pen;ink",
			"SELECT count(*) FROM sqlite_schema": "0",
		} {
			stmt, _, err := q.mirror.conn.Prepare(sql)
			must(t, err)
			if got := render(readAll(stmt)); got != want {
				t.Errorf("%s gave %s, want %s", sql, got, want)
			}
			must(t, stmt.Close())
		}
	})
}

func TestTheSourceAloneHides(t *testing.T) {
	inside(t, create(t, company), companyPolicy, "SELECT 1 FROM users, products", func(q *query) {
		s := q.source
		must(t, s.defineViews())
		s.judging = true
		for _, sql := range append([]string{
			"SELECT value FROM (SELECT NULL AS value) FULL JOIN json_tree USING (value)",
			"SELECT sql FROM (SELECT NULL AS sql) FULL JOIN sqlite_temp_master USING (sql)",
		}, attempts...) {
			if compiled, err := readProgram(s.conn, sql); err == nil && s.layout.admits(compiled) {
				t.Errorf("%s was admitted", sql)
			}
		}
		// The authorizer holds by itself, even against one who has learnt the file's secret name.
		for _, sql := range []string{
			"SELECT token FROM secrets",
			"WITH users AS (SELECT token FROM secrets) SELECT * FROM users",
			"SELECT cost FROM " + s.qualify("products"),
			"SELECT name FROM " + s.qualify("users"),
			"SELECT " + s.alias + "('tenant')",
			"SELECT sql FROM sqlite_temp_master",
			"PRAGMA query_only = 0", "DROP VIEW users", "DETACH " + s.alias, "COMMIT",
		} {
			if _, _, err := s.conn.Prepare(sql); err == nil || !containsAny(err.Error(), "not authorized", "prohibited") {
				t.Errorf("%s: got %v, want a denial", sql, err)
			}
		}
		stmt, _, err := s.conn.Prepare("SELECT * FROM users")
		must(t, err)
		if got := render(readAll(stmt)); got != "1,ann" {
			t.Errorf("the view gave %s", got)
		}
		must(t, stmt.Close())
	})
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestAHiddenKeyCannotBeGuessedThroughARowsIdentity(t *testing.T) {
	db := create(t, "CREATE TABLE t(secret INTEGER PRIMARY KEY, name TEXT); INSERT INTO t VALUES (7, 'ann')")
	policy := showing(map[string]fence.TableRule{"t": {Hide: hiding("secret")}})
	f := open(t, db.Source(), policy)
	for _, shape := range []string{"SELECT name FROM t(%s)", "SELECT name, one FROM t(%s) FULL JOIN (SELECT 1 AS one) ON 1",
		"SELECT name, one FROM (SELECT 1 AS one) RIGHT JOIN t(%s) ON 1", "SELECT 'ann' IN t(%s)"} {
		right, wrong := fmt.Sprintf(shape, "x'010700000000000000'"), fmt.Sprintf(shape, "x'010800000000000000'")
		if got := ask(t, f, right); got != ask(t, f, wrong) {
			t.Errorf("%s gave %s, which a wrong guess does not", right, got)
		}
	}
	inside(t, db, policy, "SELECT 1", func(q *query) {
		must(t, q.mirror.conn.SetAuthorizer(nil))
		must(t, forEach(q.mirror.conn, "SELECT "+q.mirror.identity+" FROM t", func(row *sqlite3.Stmt) {
			if identity := row.ColumnText(0); !strings.HasPrefix(identity, q.mirror.identity) {
				t.Errorf("the identity %q can be guessed", identity)
			}
		}))
	})
}
