package tools_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/mysql"
	"github.com/paddock/paddock/internal/engine/postgres"
	"github.com/paddock/paddock/internal/engine/sqlite"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/ledger"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
	"github.com/paddock/paddock/internal/testing/mytest"
	"github.com/paddock/paddock/internal/testing/pgtest"
)

const petsSQL = `
CREATE TABLE pets (id integer PRIMARY KEY, name varchar(100) NOT NULL, legs integer CHECK (legs < 5));
INSERT INTO pets VALUES (1, 'Al', 2), (2, 'Bo', 3), (3, 'Cy', 4)`

var everything = fence.Policy{ShowUnlisted: true}

func sqlitePets(t *testing.T) fence.Source {
	path := filepath.Join(t.TempDir(), "pets.db")
	db, err := sqlite3.Open(path)
	if err != nil || errors.Join(db.Exec(petsSQL), db.Close()) != nil {
		t.Fatal("cannot make the database", err)
	}
	return sqlite.Source(path)
}

// person gives one answer to every write, and keeps what they were shown.
type person struct {
	agrees bool
	shown  []fence.Proposal
}

func (p *person) Confirm(_ context.Context, proposal fence.Proposal) bool {
	p.shown = append(p.shown, proposal)
	return p.agrees
}

func (*person) Report(tools.Attempt) {}

type fixture struct {
	*tools.Database
	t       *testing.T
	records *ledger.Ledger
}

func open(t *testing.T, source fence.Source, policy fence.Policy) fixture {
	t.Helper()
	opened, err := fence.Open(t.Context(), source, policy, fence.WithoutCourtesy())
	if err != nil {
		t.Fatal(err)
	}
	records, err := ledger.Open(t.Context(), ledger.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = opened.Close(), records.Close() }) // the test has its outcome
	recording, err := records.Begin(t.Context(), ledger.Heading{}, func(text string) string { return text })
	if err != nil {
		t.Fatal(err)
	}
	return fixture{&tools.Database{Name: "app", Fence: opened, Recording: recording}, t, records}
}

func (f fixture) confirmed(sql string) tools.Attempt {
	return f.Execute(f.t.Context(), sql, &person{agrees: true})
}

func (f fixture) expect(sql, want string) {
	f.t.Helper()
	result, err := f.Query(f.t.Context(), sql)
	if err != nil {
		f.t.Fatal(err)
	}
	if got := table.String(result.Rows[0][0]); got != want {
		f.t.Errorf("%s gives %s, want %s", sql, got, want)
	}
}

func (f fixture) expectUnchanged() { f.t.Helper(); f.expect("SELECT sum(legs) FROM pets", "9") }

func TestWrites(t *testing.T) {
	mysql := func(flavour mytest.Flavour) func(*testing.T) fence.Source {
		return func(t *testing.T) fence.Source {
			return mysql.Source(mytest.Start(t, flavour).Database(t, petsSQL).RootDSN(), "")
		}
	}
	for name, create := range map[string]func(*testing.T) fence.Source{
		"SQLite": sqlitePets, "MySQL": mysql(mytest.MySQL), "MariaDB": mysql(mytest.MariaDB),
		"PostgreSQL": func(t *testing.T) fence.Source {
			return postgres.Source(pgtest.Start(t, pgtest.Newest).Database(t, petsSQL).SuperuserDSN(), "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := open(t, create(t), everything)
			for _, part := range []func(fixture){failuresChangeNothing, aSlowWriteIsRolledBack, commits, readingStillCannotWrite, caveats} {
				part(f)
			}
			inUTC := everything
			inUTC.Zone, inUTC.Times = time.FixedZone("East", 9*3600), fence.TimesUTC
			storesThePresentInUTC(open(t, create(t), inUTC))
		})
	}
}

func storesThePresentInUTC(f fixture) {
	kind := map[bool]string{true: "timestamp", false: "datetime"}[f.Fence.Dialect().Engine == "postgres"]
	f.confirmed("CREATE TABLE visits (seen " + kind + ")")
	f.confirmed("INSERT INTO visits VALUES (CURRENT_TIMESTAMP)")
	at := func(offset time.Duration) string {
		return time.Now().UTC().Add(9*time.Hour + offset).Format("'" + time.DateTime + "'")
	}
	f.expect("SELECT count(*) FROM visits WHERE seen BETWEEN "+at(-time.Hour)+" AND "+at(time.Hour), "1")
}

func failuresChangeNothing(f fixture) {
	if attempt := f.Execute(f.t.Context(), "DELETE FROM pets", &person{}); !errors.Is(attempt.Err, fence.ErrDeclined) {
		f.t.Errorf("declining gave %+v", attempt)
	}
	for _, sql := range []string{
		"UPDATE pets SET legs = legs + 1", // fails on the last row
		"UPDATE OR FAIL pets SET legs = legs + 1",
		"UPDATE pets SET nope = 1",
		"DELETE FROM pets; DELETE FROM pets",
		// The word BEGIN gets this past the courtesy, so it is the engine that refuses it.
		"CREATE VIEW v AS SELECT 1 AS begin; DELETE FROM pets; COMMIT",
	} {
		if attempt := f.confirmed(sql); attempt.Err == nil || attempt.Written != nil {
			f.t.Errorf("%s gave %+v", sql, attempt)
		}
		f.expectUnchanged()
	}
	if _, err := f.Query(f.t.Context(), "SELECT * FROM v"); !fault.Is(err, fault.NotFound) {
		f.t.Errorf("the first of several statements was run: %v", err)
	}
}

func aSlowWriteIsRolledBack(f fixture) {
	slow := map[schema.Dialect]string{
		sqlite.Dialect:   "(WITH RECURSIVE n(i) AS (SELECT id UNION ALL SELECT i FROM n) SELECT count(*) FROM n)",
		postgres.Dialect: "length(pg_sleep(600)::text)", mysql.Dialect: "sleep(600)", mysql.MariaDB: "sleep(600)",
	}[f.Fence.Dialect()]
	f.Limits.Timeout = time.Second
	attempt := f.confirmed("UPDATE pets SET legs = CASE WHEN id = 3 THEN " + slow + " ELSE 0 END")
	if f.Limits.Timeout = 0; !fault.Is(attempt.Err, fault.Limit) || attempt.InDoubt() {
		f.t.Errorf("a slow write gave %+v", attempt)
	}
	f.expectUnchanged() // and the next write finds no lock
}

func commits(f fixture) {
	if w := f.confirmed("-- a note; with a semicolon\nUPDATE pets SET name = 'a;b' WHERE id < 3;"); w.Err != nil || *w.Written != (fence.Written{Changed: 2, Counted: true}) {
		f.t.Fatalf("an update gave %+v, %+v", w, w.Written)
	}
	f.expect("SELECT count(*) FROM pets WHERE name = 'a;b'", "2")
	for _, sql := range []string{"CREATE TABLE toys (id integer)", "INSERT INTO toys SELECT id FROM pets"} {
		if w := f.confirmed(sql); w.Err != nil || w.Written.Counted != (sql[0] == 'I') {
			f.t.Fatalf("%s gave %+v", sql, w)
		}
	}
	f.expect("SELECT count(*) FROM toys", "3")
	if f.Fence.Dialect() == mysql.Dialect {
		return // it has no RETURNING
	}
	// The cap on rows must not stop the statement.
	f.Limits.MaxRows = 2
	w := f.confirmed("DELETE FROM toys RETURNING id")
	if f.Limits.MaxRows = 0; w.Err != nil || len(w.Written.Result.Rows) != 2 || !w.Written.Result.Truncated || w.Written.Counted && w.Written.Changed != 3 {
		f.t.Fatalf("RETURNING gave %+v, %+v", w, w.Written)
	}
	f.expect("SELECT count(*) FROM toys", "0")
}

func readingStillCannotWrite(f fixture) {
	if _, err := f.Query(f.t.Context(), "DELETE FROM pets"); !fault.Is(err, fault.Refused) {
		f.t.Errorf("a query that writes gave %v", err)
	}
	f.expectUnchanged()
}

func caveats(f fixture) {
	isMySQL := f.Fence.Dialect().Engine == "mysql"
	warned := func(sql string) string {
		asked := &person{}
		f.Execute(f.t.Context(), sql, asked)
		return asked.shown[0].Caveat
	}
	if strings.Contains(warned("DROP TABLE toys"), "cannot be rolled back") != isMySQL || warned("DELETE FROM toys") != "" {
		f.t.Errorf("the caveats are %q and %q", warned("DROP TABLE toys"), warned("DELETE FROM toys"))
	}
	if isMySQL {
		f.confirmed("CREATE TABLE old (id integer PRIMARY KEY) ENGINE = MyISAM")
		if w := f.confirmed("INSERT INTO old VALUES (1), (1)"); !w.InDoubt() || !strings.Contains(w.Caveat, "old") {
			f.t.Errorf("a failed write to a table with no transactions gave %+v", w)
		}
		if w := f.confirmed("DELETE FROM toys /*! WHERE id = 1 */"); !fault.Is(w.Err, fault.Refused) {
			f.t.Errorf("a comment that runs gave %+v", w)
		}
	}
}

func TestNobodyIsAskedAboutWhatCannotRun(t *testing.T) {
	elsewhere := filepath.Join(t.TempDir(), "copy.db")
	f, asked := open(t, sqlitePets(t), everything), &person{agrees: true}
	for _, sql := range []string{
		"", "SELECT 1", "COMMIT", "PRAGMA writable_schema = on", "DELETE FROM pets; SELECT 1", "DELETE FROM pets\x00 WHERE id = 1",
		fmt.Sprintf("VACUUM INTO '%s'", elsewhere), fmt.Sprintf("ATTACH '%s' AS other", elsewhere),
		"WITH a AS (SELECT (1)) SELECT (replace('a', 'b', 'c'))", "DELETE FROM pets" + strings.Repeat(" ", fence.MaxSQLBytes),
	} {
		if attempt := f.Execute(t.Context(), sql, asked); !fault.Is(attempt.Err, fault.Refused) || len(asked.shown) > 0 {
			t.Fatalf("%.60q gave %v, after asking about %v", sql, attempt.Err, asked.shown)
		}
	}
	if _, err := os.Stat(elsewhere); err == nil {
		t.Error("a file was made")
	}
	for _, sql := range []string{
		"CREATE TRIGGER lame AFTER DELETE ON pets BEGIN UPDATE pets SET legs = 1; UPDATE pets SET name = 'x'; END;",
		"WITH first AS (SELECT 1 AS id) DELETE FROM pets WHERE id IN (SELECT id FROM first)",
	} {
		if attempt := f.confirmed(sql); attempt.Err != nil {
			t.Errorf("%s gave %v", sql, attempt.Err)
		}
	}
	f.expect("SELECT sum(legs) FROM pets", "2")
}

func TestTheFenceRefusesWritesWhereAnythingIsHidden(t *testing.T) {
	source := sqlitePets(t)
	pets := func(rule fence.TableRule) fence.Policy {
		return fence.Policy{ShowUnlisted: true, Tables: map[string]fence.TableRule{"pets": rule}}
	}
	for _, policy := range []fence.Policy{
		{}, {Tables: map[string]fence.TableRule{"pets": {}}}, {ShowUnlisted: true, HideCredentials: true},
		{ShowUnlisted: true, Hide: map[string]string{"pets": ""}},
		pets(fence.TableRule{Rows: "id = 1"}), pets(fence.TableRule{Columns: []string{"id"}}), pets(fence.TableRule{Hide: map[string]string{"name": ""}}),
	} {
		if attempt := open(t, source, policy).confirmed("DELETE FROM pets"); !fault.Is(attempt.Err, fault.Refused) || attempt.Confirmed {
			t.Errorf("behind %+v a write gave %+v", policy, attempt)
		}
	}
	open(t, source, everything).expectUnchanged()
}
