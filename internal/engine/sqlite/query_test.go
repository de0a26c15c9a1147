package sqlite

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
)

func TestErrorsNameTheConstructAndAWayRound(t *testing.T) {
	f := open(t, create(t, company).Source(), companyPolicy)
	for _, test := range []struct {
		sql      string
		kind     fault.Kind
		part     string
		engineIs bool
	}{
		{"SELEC 1", fault.Syntax, "SELEC", true},
		{"SELECT 'open", fault.Syntax, "unrecognized token", true},
		{"-- nothing", fault.Syntax, "only comments", false},
		{`SELECT id FROM users WHERE name = "ann"`, fault.NotFound, "single quotes", true},
		{"SELECT u.rowid FROM users u", fault.NotFound, "row_number()", true},
		{`SELECT * FROM "syntax error"`, fault.NotFound, "no such table", true},
		{"SELECT date_trunc('day', 1)", fault.NotFound, "no such function", true},
		{"SELECT id FROM users, products", fault.Failed, "ambiguous", true},
		{"SELECT json_extract('{}', name) FROM users", fault.Failed, "'ann'", true},
		{"SELECT json_extract('{}', name) FROM products WHERE notes = ''", fault.Failed, "'pen'", true},
		{"DELETE FROM secrets", fault.Refused, "DELETE is refused", false},
		{"WITH x(a) AS (SELECT 1), y AS (SELECT 2) UPDATE users SET name = ''", fault.Refused, "UPDATE is refused", false},
		{"DROP TABLE IF EXISTS nothing_here", fault.Refused, "DROP is refused", false},
		{"VACUUM", fault.Refused, "VACUUM is refused", false},
		{"PRAGMA table_info(users)", fault.Refused, "describe", false},
		{"SELECT name FROM sqlite_master", fault.Refused, "list_tables", false},
		{"\ufeff; EXPLAIN SELECT 1", fault.Refused, "explain tool", false},
		{"SELECT 1; SELECT 2", fault.Refused, "one SELECT statement at a time", false},
		{"SELECT :tenant", fault.Refused, "write the value", false},
		{"SELECT * FROM users(1)", fault.Refused, "WHERE clause", false},
		{"SELECT changes()", fault.Refused, "changes()", false},
		{"SELECT 1 FROM users WHERE name MATCH 'a'", fault.Refused, "use LIKE", false},
	} {
		_, err := f.Query(t.Context(), tenant1, test.sql, fence.Limits{})
		if wantFault(t, err, test.kind, test.part); err != nil && fault.MayQuoteData(err) != test.engineIs {
			t.Errorf("%s: %v is wrongly marked as to who wrote it", test.sql, err)
		}
	}
	expect(t, f, ";SELECT name AS detail FROM users; /* unclosed", "ann")
}

func TestFunctions(t *testing.T) {
	f := open(t, create(t, `CREATE TABLE t(n); INSERT INTO t VALUES (4), (1), (NULL), (2), (2), (11)`).Source(),
		fence.Policy{ShowUnlisted: true, Functions: []string{"IEEE754"}})
	for sql, want := range map[string]string{
		"SELECT median(n), percentile(n, 90), percentile_cont(n, 0.625), percentile_disc(n, 0.9), mode(n) FROM t":     "2,8.200000000000001,3,4,2",
		"SELECT median(n), mode(n) FROM t WHERE 0":                                                                    "NULL,NULL",
		"SELECT median(n) OVER w, mode(n) OVER w FROM t WINDOW w AS (ROWS 1 PRECEDING)":                               "4,4;2.5,1;1,1;2,2;2,2;6.5,2",
		"SELECT percentile(n, 101) FROM t":                                                                            "error: the second argument of percentile() must be a number from 0 to 100",
		"SELECT var_samp(n), corr(n, -n) FROM t":                                                                      "16.5,-1",
		`SELECT 'Żaba' REGEXP '(?i)^ż', regexp_like(NULL, 'a'), regexp_substr('a12', '\d+'), regexp_substr('a', 'b')`: "1,NULL,12,NULL",
		`SELECT regexp_replace('ann lee', '(\w+) (\w+)', '$2, $1'), regexp_replace('', 'a', 'b')`:                     "lee, ann,",
		"SELECT ieee754(2)": "ieee754(2,0)",
	} {
		expect(t, f, sql, want)
	}
}

// A new version of SQLite may bring functions, on each of which someone must decide.
func TestEveryFunctionHasBeenDecidedOn(t *testing.T) {
	const refused = "changes last_insert_rowid total_changes match subtype sqlite_compileoption_get sqlite_compileoption_used " +
		"sqlite_log sqlite_source_id"
	inside(t, create(t, pets), showAll, "SELECT 1", func(q *query) {
		must(t, q.mirror.conn.SetAuthorizer(nil))
		exists := map[string]bool{}
		must(t, forEach(q.mirror.conn, "PRAGMA function_list", func(row *sqlite3.Stmt) {
			name := row.ColumnText(0)
			exists[name] = true
			if !allowedFunctions()[name] && !slices.Contains(strings.Fields(refused), name) && !containsAny(name, "ieee754", "uuid", q.mirror.ownFunction()) {
				t.Errorf("%s is neither allowed nor known to be refused", name)
			}
		}))
		for name := range allowedFunctions() {
			if !exists[name] && !strings.HasPrefix(name, "paddock_") { // the files engine adds those
				t.Errorf("%s is allowed, but does not exist", name)
			}
		}
	})
}

func TestDeclaredTypesAreBelievedOnlyWhereValuesFit(t *testing.T) {
	f := open(t, create(t, `
		CREATE TABLE t(a BIGINT, b DOUBLE, c DECIMAL(8, 2), d BOOLEAN, e DATE, f DATETIME, g TIME, h JSON, i BLOB, j VARCHAR(5), k);
		INSERT INTO t VALUES (1, 2, 3.5, TRUE, '2024-01-31', '2024-01-31 10:00', '10:00', '{}', x'', '', 1),
			('n/a', 2, 'free', 'yes', 20240131, 1706695200, 'noon', 7, 'text', x'00', 1.5)`).Source(), showAll)
	for sql, want := range map[string][2]string{
		"SELECT *, a + 1 FROM t WHERE k = 1": {"integer real decimal boolean date timestamp time json bytes text integer integer",
			`1,2,3.5,1,2024-01-31,2024-01-31 10:00,10:00,{},\x,,1,2`},
		"SELECT * FROM t WHERE k > 1": {"text real text text integer integer text integer text bytes real",
			`n/a,2,free,yes,20240131,1706695200,noon,7,text,\x00,1.5`},
		"SELECT e, a + 1 FROM t WHERE 0": {"date unknown", ""},
	} {
		result, err := f.Query(t.Context(), nil, sql, fence.Limits{})
		must(t, err)
		var types []string
		for _, column := range result.Columns {
			types = append(types, string(column.Type))
		}
		if got := [2]string{strings.Join(types, " "), render(result, nil)}; got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestExplain(t *testing.T) {
	f := open(t, create(t, company).Source(), companyPolicy)
	got, err := f.Explain(t.Context(), tenant1,
		"SELECT (SELECT count(*) FROM products p WHERE p.name = u.name) FROM users u LEFT JOIN json_each('[]') j WHERE u.id > 1 ORDER BY 1")
	must(t, err)
	const want = `SEARCH u (id > ?) USING AN INDEX
SCAN j
CORRELATED SCALAR SUBQUERY 1
  SCAN p (name = ?)
USE TEMP B-TREE FOR ORDER BY`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// FuzzTwins checks that no text tells apart two databases that differ only in what is hidden.
func FuzzTwins(f *testing.F) {
	for _, sql := range append([]string{
		"SELECT u.name, group_concat(p.name) FROM users u FULL JOIN products p ON p.id = u.id OR p.name > u.name GROUP BY 1",
		"SELECT id FROM users WHERE name >= 'C' AND json_extract('{}', name) ORDER BY name DESC LIMIT 2 OFFSET 0",
		"SELECT count(*), max(name) FROM users WHERE id IN (1, 2, 3) OR abs(-9223372036854775807 - (id = 2))",
		"WITH RECURSIVE r(x) AS (SELECT id FROM users UNION SELECT x + 1 FROM r WHERE x < 5) SELECT * FROM r NATURAL JOIN products",
		"SELECT name, row_number() OVER () FROM products UNION ALL SELECT value, key FROM json_tree('[1]') AS t",
		"SELECT (SELECT name FROM main.users WHERE users.id = temp.products.id) FROM temp.products, pragma_table_list",
		"SELECT count(*) FROM users",
	}, attempts...) {
		f.Add(sql)
	}
	const more = `CREATE INDEX users_name ON users(name); INSERT INTO users VALUES (3, 1, 'cy', 'CANARY 1'), (5, 1, 'bo', 'CANARY 2');
		CREATE INDEX users_ssn ON users(tenant, ssn);`
	one := open(f, create(f, company+more).Source(), companyPolicy)
	other := open(f, create(f, company+more+`DROP TABLE secrets; DELETE FROM users WHERE tenant = 2;
		UPDATE users SET ssn = -id; UPDATE products SET cost = id; INSERT INTO users VALUES (4, 3, 'CANARY dee', NULL)`).Source(), companyPolicy)
	f.Fuzz(func(t *testing.T, sql string) {
		if !utf8.ValidString(sql) || containsAny(fold(sql), "random", "time", "date", "julianday", "unixepoch", "canary") {
			t.Skip("its outcome can differ by itself")
		}
		var outcomes []string
		for _, twin := range []*fence.Fence{one, other} {
			result, err := twin.Query(t.Context(), tenant1, sql, fence.Limits{MaxRows: 100, Timeout: time.Second})
			if fault.Is(err, fault.Limit) {
				t.Skip("a limit can fall on one side only")
			}
			outcomes = append(outcomes, fmt.Sprint(result, err))
		}
		if outcomes[0] != outcomes[1] || containsAny(outcomes[0], "CANARY", "stopped unexpectedly") {
			t.Errorf("%s\n one: %s\nother: %s", sql, outcomes[0], outcomes[1])
		}
	})
}
