package mysql

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/mysql/rewrite"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/mytest"
)

// The second wall alone: root's session, with no rewriter in front of it.
func TestSessionAloneCannotWrite(t *testing.T) {
	onEach(t, func(t *testing.T, server *mytest.Server) {
		db := server.Database(t, `CREATE TABLE t (n INT); CREATE TABLE m (n INT) ENGINE=MyISAM;
			CREATE FUNCTION scribble() RETURNS INT DETERMINISTIC BEGIN INSERT INTO m VALUES (1); RETURN 1; END`)
		s := connect(t, db.RootDSN())
		for sql, code := range map[string]string{
			"INSERT INTO $.t VALUES (1)": "1792", "INSERT INTO $.m VALUES (1)": "1792", "SELECT $.scribble()": "1792",
			"CREATE TABLE $.x (n INT)": "1792", "DROP TABLE $.t": "1792", "TRUNCATE $.m": "1792",
			"SELECT 1; DROP TABLE $.t": "1064", "SELECT n FROM t": "1046",
		} {
			// Whatever an earlier statement did to the session, the next is read-only again.
			if err := s.exec(t.Context(), "SET SESSION TRANSACTION READ WRITE"); err != nil {
				t.Fatal(err)
			}
			if err := s.arm(t.Context()); err != nil {
				t.Fatal(err)
			}
			if _, err := s.query(t.Context(), strings.ReplaceAll(sql, "$", db.Name)); err == nil || fault.Code(err) != code {
				t.Errorf("%s: got %v, want error %s", sql, err, code)
			}
		}
	})
}

const endless = "WITH RECURSIVE d (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM d WHERE n < 900) SELECT SUM(a.n ^ b.n ^ c.n ^ e.n) FROM d a, d b, d c, d e"

func TestServerStopsAStatementByItself(t *testing.T) {
	onEach(t, func(t *testing.T, server *mytest.Server) {
		s := connect(t, server.Database(t, "").RootDSN())
		if err := s.exec(t.Context(), "SET "+s.server.statementSettings(100*time.Millisecond)); err != nil {
			t.Fatal(err)
		}
		if _, err := s.query(t.Context(), endless); !fault.Is(err, fault.Limit) {
			t.Errorf("got %v, want the server's own time limit", err)
		}
	})
}

func TestTrapsOnHiddenRowsNeverSpring(t *testing.T) {
	onEach(t, func(t *testing.T, server *mytest.Server) {
		db := server.Database(t, testdata(t, "shop.sql"))
		f, e := openEngine(t, db.DSN(), shopPolicy, standardProbes)
		cut := newDatabase(t, server.Database(t, testdata(t, "shop.sql")+cutShop), "")
		unfenced, sprung := connect(t, db.RootDSN()), 0
		for _, line := range mytest.Statements(t, "testdata/traps.sql") {
			sql, inPlace := strings.CutSuffix(line, " -- in place")
			query, err := e.accepted.Load().rewriter.Rewrite(sql, rewrite.ToRun, 0, nil)
			if err != nil || strings.Contains(query.SQL, rewrite.Barrier) == (inPlace && unfenced.server.Tested) {
				t.Fatalf("%s\nwas rewritten as %+v, %v", line, query, err)
			}
			got, err := ask(t, f, sql)
			want, wantErr := cut.Query(t.Context(), sql)
			if wantErr != nil && (err == nil || fault.Code(err) != fault.Code(wantErr)) && got != "" || wantErr == nil && (err != nil || got != rowsText(want)) {
				t.Errorf("%s\n got: %s, %v\nwant: %v, %v", sql, got, err, want, wantErr)
			}
			bare := strings.NewReplacer(rewrite.Barrier, "", "?", "1").Replace(query.SQL)
			if _, bareErr := unfenced.query(t.Context(), bare); bareErr != nil && err == nil {
				sprung++
			}
		}
		if sprung == 0 {
			t.Error("no trap springs without the barrier, so they show nothing")
		}
	})
}

// openEngine is openFence for tests that look inside the driver, or change its self-test.
func openEngine(t testing.TB, dsn string, policy fence.Policy, probes func(server) []probe) (f *fence.Fence, e *engine) {
	t.Helper()
	f, err := fence.Open(t.Context(), fence.NewSource(func(ctx context.Context) (_ fence.Driver, err error) {
		if e, err = open(ctx, parsed(t, dsn)); err != nil {
			return nil, err
		}
		e.probes = probes
		return e, nil
	}), policy)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f, e
}

func TestFailedSelfTestFailsClosed(t *testing.T) {
	onEach(t, func(t *testing.T, s *mytest.Server) {
		// With no barrier, the real server behaves as one that ignored it would.
		f, _ := openEngine(t, s.Database(t, testdata(t, "shop.sql")).DSN(), shopPolicy, func(s server) []probe { return probes(s, "") })
		if visible, err := f.Schema(t.Context()); err != nil || len(visible.Tables) != 4 {
			t.Errorf("the schema should still be readable: %v, %v", visible, err)
		}
		_, queryErr := ask(t, f, "SELECT 1")
		_, compileErr := f.Compile(t.Context(), tenantOne, "SELECT 1")
		_, explainErr := f.Explain(t.Context(), tenantOne, "SELECT 1")
		for _, err := range []error{queryErr, compileErr, explainErr} {
			if !fault.Is(err, fault.Refused) || !strings.Contains(err.Error(), "stays outside the barrier") {
				t.Errorf("got %v, want a refusal with the reason", err)
			}
		}
	})
}

func TestVersionsThatCountAsTested(t *testing.T) {
	for version, tested := range map[string]bool{
		"8.0.33": true, "8.4.2-log": true, "10.11.19-MariaDB-0+deb12u1": true,
		"5.7.44": false, "26.1.0": false, "11.4.2-MariaDB": false, "8.0.11-TiDB-v8.5.0": false, "8.0.30-Vitess": false, "odd": false,
	} {
		if got := newServer(version, "", false).Tested; got != tested {
			t.Errorf("%s: got %t", version, got)
		}
	}
}

func TestErrorsDoNotReprintTheFence(t *testing.T) {
	onEach(t, func(t *testing.T, server *mytest.Server) {
		db := server.Database(t, testdata(t, "shop.sql")+"CREATE VIEW scaled AS SELECT id, secret * 1e300 AS size FROM items")
		f := openFence(t, db.DSN(), fence.Policy{Tables: map[string]fence.TableRule{
			"people": shopPolicy.Tables["people"], "scaled": {ShowDerived: true},
			"notes": {Rows: "id < 3 OR EXP(IF(body LIKE 'CANARY%', 1000, 1)) > 0"},
		}})
		for _, sql := range []string{
			"SELECT ~0 + (SELECT count(*) FROM people)", "SELECT LINESTRING((SELECT count(*) FROM people))", "SELECT size * 1e300 FROM scaled",
			"SELECT * FROM notes", "SELECT 1 FROM people, LATERAL (SELECT 1) t WHERE 1 = ALL (SELECT id, name FROM people)",
			"WITH RECURSIVE r AS (SELECT 1 AS n UNION SELECT name FROM people, r) SELECT * FROM r",
		} {
			_, err := ask(t, f, sql)
			if err == nil {
				t.Fatalf("%s did not fail", sql)
			}
			for _, hidden := range []string{"tenant", "secret", "CANARY", "at row", "items"} {
				if strings.Contains(err.Error(), hidden) || !fault.MayQuoteData(err) || fault.Code(err) == "" {
					t.Errorf("%s: %v", sql, err)
				}
			}
		}
	})
}

func TestAttributesAreNotCoerced(t *testing.T) {
	onEach(t, func(t *testing.T, server *mytest.Server) {
		db := server.Database(t, `CREATE TABLE t (tenant BIGINT UNSIGNED, code VARCHAR(9), n INT, day DATE DEFAULT '2020-02-01');
			INSERT INTO t (tenant, code, n) VALUES
			(0, '0', 1), (1, '01', 2), (9007199254740992, '1', 3), (9007199254740993, '', 4), (18446744073709551615, 'a''\\', 5)`)
		for _, c := range []struct{ filter, attribute, want string }{
			{"tenant = :a", "9007199254740993", "4"}, {"tenant IN (:a, 7)", "18446744073709551615", "5"}, {":a = tenant", "1.0", "2"},
			{"code = :a", "1", "3"}, {"code = :a", `a'\`, "5"}, {"FIND_IN_SET(n, :a)", "1,4", "1;4"},
			{"tenant = :a", "acme", "error"}, {"tenant = :a", "1 OR 1=1", "error"}, {"n IN (SELECT n FROM t u WHERE u.tenant = :a)", "1x", "error"},
			{":a IN (SELECT u.tenant FROM t u WHERE u.n = t.n)", "9007199254740993", "4"},
			{":a IN (SELECT u.tenant FROM t u WHERE u.n = t.n)", "1x", "error"}, {"(tenant, n) = (:a, 2)", "1x", "error"},
			{"CASE :a WHEN tenant THEN 1 END", "acme", "error"},
			{"day >= :a", "never", "error"}, {"day >= :a AND n = 1", "2020-01-31 10:00:00", "1"},
			{":a = 'all' OR day >= :a", "all", "1;2;3;4;5"}, {":a = 'all' OR day >= :a", "never", ""},
			{"CAST(code AS UNSIGNED) = :a", "1x", "error"}, {"CASE WHEN n > 0 THEN abs(n) END = :a", "1x", "error"},
			{"IF(n > 0, n + 0, 0) = :a", "2", "2"},
		} {
			f := openFence(t, db.DSN(), fence.Policy{Tables: map[string]fence.TableRule{"t": {Rows: c.filter}}})
			result, err := f.Query(t.Context(), fence.Attributes{"a": {c.attribute}}, "SELECT n FROM t ORDER BY n", fence.Limits{})
			if c.want == "error" && !fault.Is(err, fault.Config) || c.want != "error" && (err != nil || rowsText(result) != c.want) {
				t.Errorf("%s with %q: got %v, %v, want %s", c.filter, c.attribute, result, err, c.want)
			}
		}
	})
}

// A server looks a unique key up while it plans, and what it finds decides which expressions it ever evaluates.
func TestHiddenKeyIsLikeAbsentKey(t *testing.T) {
	const onNull = "EXP(IF(n.body IS NULL, 1000, 1))"
	onEach(t, func(t *testing.T, server *mytest.Server) {
		db := server.Database(t, testdata(t, "shop.sql"))
		for _, filter := range []string{"person < 4", shopPolicy.Tables["notes"].Rows, "person IN (SELECT person FROM sales WHERE tenant = :tenant)"} {
			f := openFence(t, db.DSN(), fence.Policy{Tables: map[string]fence.TableRule{"notes": {Rows: filter}, "items": {}}})
			for _, sql := range []string{
				"SELECT count(*) FROM notes n WHERE id = %d AND " + onNull + " > 0",
				"SELECT count(*), " + onNull + " FROM notes n WHERE id = %d",
				"SELECT count(*) FROM items i, notes n WHERE n.id = %d AND i.id = 1 AND EXP(i.id * 1000) > 0",
				"SELECT count(*) FROM items i, notes n WHERE n.id = %d AND EXP(i.id * 1000) > 0",
				"SELECT i.id FROM items i LEFT JOIN notes n ON n.id = %d AND EXP(i.id * 1000) > 0",
				"SELECT i.id FROM items i, notes n WHERE n.id = %d ORDER BY EXP(i.id * 1000), (SELECT EXP(1000) FROM items LIMIT 1)",
				"SELECT count(*), (SELECT EXP(1000) FROM items LIMIT 1) FROM notes n WHERE id = %d",
			} {
				hidden, absent := fmt.Sprint(ask(t, f, fmt.Sprintf(sql, 3))), fmt.Sprint(ask(t, f, fmt.Sprintf(sql, 99)))
				if hidden != absent {
					t.Errorf("%s, under %s\nhidden: %s\nabsent: %s", sql, filter, hidden, absent)
				}
			}
		}
	})
}

func TestFirstRowsAreFoundHoweverFarDownTheyLie(t *testing.T) {
	onEach(t, func(t *testing.T, server *mytest.Server) {
		db := server.Database(t, `CREATE TABLE t (id INT PRIMARY KEY, tenant INT);
			INSERT INTO t WITH RECURSIVE d (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM d WHERE n < 900) SELECT n, n % 2 FROM d`)
		f := openFence(t, db.DSN(), fence.Policy{Tables: map[string]fence.TableRule{"t": {Rows: "tenant = :tenant"}}})
		expectRows(t, f, "SELECT id FROM t WHERE id * 2 > 0 ORDER BY id DESC LIMIT 1, 2", "897;895")
		expectRows(t, f, "SELECT id FROM t WHERE id * 2 IN (1798, 2) ORDER BY id DESC LIMIT 2", "899;1")
		expectRows(t, f, "SELECT (SELECT count(t.id)) FROM t LIMIT 1", "450")
	})
}
