package rewrite

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/paddock/paddock/internal/base/fault"
)

func shopRules() *Rules {
	rules := &Rules{
		Major: 18, Database: "app", Encoding: "UTF8", Path: []string{"public"}, Tables: map[[2]string]*Table{},
		Functions: map[string]Function{}, Types: map[string]string{"tier": "public"}, Operators: map[string]bool{},
		Callable: map[string]bool{"ts_stat": true, "pg_read_file": true, "current_setting": true, "peek": true, "regclass": true},
	}
	for name := range Builtins() {
		rules.Functions[name] = Function{Schema: "pg_catalog"}
		rules.Functions["pg_catalog."+name] = Function{}
	}
	for _, name := range BuiltinTypes() {
		rules.Types[name], rules.Types["pg_catalog."+name] = "", ""
	}
	for name := range strings.FieldsSeq("= <> < <= > >= + - * / % ^ || ~ ~~ !~~ ~~* -> ->> @>") {
		rules.Operators[name], rules.Operators["pg_catalog."+name] = true, true
	}
	add := func(schema, name string, guard Guard, columns ...Column) {
		rules.Tables[[2]string{schema, name}] = &Table{
			ID: name, Schema: schema, Name: name, Guard: guard, PrimaryKey: []string{"id"}, Key: []string{"id"},
			Columns: append(columns, Column{Name: "id", Class: Integer, Indexed: true}),
			Select:  func(Binder, string, bool) string { return "SELECT FROM stored" },
		}
	}
	add("public", "customers", Barrier, Column{Name: "name", Class: Text + "100"}, Column{Name: "country", Class: Text + "950"},
		Column{Name: "email"}, Column{Name: "tier", Class: Enum + "1"}, Column{Name: "settings", Ungroupable: "pg_catalog.json"})
	add("public", "orders", Barrier, Column{Name: "customer_id", Class: Integer, Indexed: true}, Column{Name: "status", Class: Text + "100"},
		Column{Name: "note", Class: Text + "100"}, Column{Name: "total", Class: Numeric, Sized: true}, Column{Name: "created_at", Class: Datetime}, Column{Name: "meta"})
	add("public", "events", Sealed, Column{Name: "at", Class: Datetime}, Column{Name: "kind", Class: Text + "100"})
	add("public", "docs", Barrier, Column{Name: "title", Class: Text + "100"})
	add("public", "products", Open, Column{Name: "name", Class: Text + "100"}, Column{Name: "price", Class: Numeric}, Column{Name: "tags"})
	add("public", "gauges", Barrier, Column{Name: "level", Class: Float}, Column{Name: "ratio", Class: Numeric})
	add("sales", "orders", Open)
	add("sales", "Odd Name", Open, Column{Name: "Mixed Col"}, Column{Name: "select"})
	return rules
}

// barriers maps statements to how many of their tables need one.
var barriers = map[string]int{
	"SELECT * FROM orders": 0,
	"SELECT meta FROM orders WHERE id = 8 AND status IN ('a', 'b') AND note ILIKE 'a%' ORDER BY total DESC LIMIT 3 OFFSET 1":  0,
	"SELECT 1 FROM orders WHERE total > 1.5 OR NOT note IS NULL OR created_at > date_trunc('day', now()) - interval '1' day":  0,
	"SELECT 1 FROM orders o LEFT JOIN customers c ON c.id = o.customer_id AND c.tier = 'pro' JOIN products USING (name)":      0,
	"SELECT status, sum(total) AS s FROM orders GROUP BY 1 HAVING count(*) FILTER (WHERE id > 1) > 2 ORDER BY s":              0,
	"SELECT c.id, c.name, max(total) FROM customers c JOIN orders ON customer_id = c.id GROUP BY c.id":                        0,
	"SELECT 1 FROM customers c WHERE EXISTS (SELECT FROM orders WHERE customer_id = c.id) OR id IN (SELECT id FROM products)": 0,
	"SELECT (SELECT avg(total) FROM orders WHERE customer_id = c.id) FROM customers c":                                        0,
	"SELECT DISTINCT status, total FROM orders -- end":                                                                        0,

	"SELECT note::int FROM orders":                                                              1,
	"(SELECT id FROM orders ORDER BY status)":                                                   1,
	"SELECT sum(level) FROM gauges":                                                             1,
	"SELECT min(ratio) FROM gauges":                                                             1,
	"SELECT DISTINCT ratio FROM gauges":                                                         1,
	"SELECT level FROM gauges GROUP BY 1":                                                       1,
	"SELECT DISTINCT ON (status) id FROM orders":                                                1,
	"SELECT string_agg(note, ',') FROM orders":                                                  1,
	"SELECT count(*) OVER () FROM orders":                                                       1,
	"SELECT status FROM orders GROUP BY ROLLUP (status)":                                        1,
	"SELECT id FROM orders ORDER BY status FETCH FIRST 2 ROWS WITH TIES":                        1,
	"SELECT (SELECT id FROM orders LIMIT 1)":                                                    1,
	"SELECT (SELECT id FROM orders)":                                                            1,
	"SELECT (SELECT count(o.id)) FROM orders o":                                                 1,
	"SELECT ARRAY(SELECT id FROM orders)":                                                       1,
	"SELECT id FROM orders o ORDER BY o":                                                        1,
	"SELECT 1 FROM orders o, products p WHERE p.id = o.id AND p.name ~ 'a'":                     1,
	"SELECT 1 FROM events WHERE id = 1":                                                         1,
	`SELECT 1 FROM orders WHERE note LIKE 'a\'`:                                                 1,
	"SELECT 1 FROM orders WHERE id = 1.5":                                                       1,
	"SELECT 1 FROM orders WHERE total > 1::float":                                               1,
	"SELECT 1 FROM orders WHERE id > 1/0":                                                       1,
	"SELECT 1 FROM orders o WHERE o IS NULL":                                                    1,
	"SELECT 1 FROM orders o WHERE o.text > ''":                                                  1,
	"SELECT random() FROM orders":                                                               1,
	"SELECT (1).random_normal FROM orders":                                                      1,
	"SELECT 1 FROM customers WHERE name = country":                                              1,
	"SELECT 1 FROM customers WHERE tier > 'free'":                                               1,
	"SELECT 1 FROM orders GROUP BY note HAVING count(*) > 0 AND false OR note::int > 0":         1,
	"SELECT 1 FROM (SELECT note::int AS id FROM orders) o WHERE id > 0":                         1,
	"SELECT 1 FROM (SELECT id, note::int FROM orders) o(a, id) WHERE id > 0":                    1,
	"SELECT 1 FROM (SELECT (o).* FROM orders o) s WHERE id > 0":                                 1,
	"SELECT 1 FROM (SELECT 1 AS n UNION ALL SELECT note::int FROM orders) o WHERE n > 0":        1,
	"WITH o AS (SELECT * FROM orders) SELECT 1 FROM o WHERE note::int > 0":                      1,
	"SELECT 1 FROM orders o, LATERAL (SELECT o.note::int AS n) s WHERE n > 0":                   1,
	"SELECT 1 FROM orders o, LATERAL (VALUES (o.note::int)) s(n) WHERE n > 0":                   1,
	"SELECT 1 FROM (orders JOIN products USING (id)) j WHERE j.note::int > 0":                   1,
	"SELECT 1 FROM orders o WHERE (SELECT sum(p.id / o.id) FROM products p) > 0":                1,
	"SELECT 1 FROM orders o WHERE id = 1 OR EXISTS (SELECT FROM products WHERE 1/id = 1)":       1,
	"SELECT 1 FROM orders o WHERE EXISTS (SELECT FROM products WHERE id = o.id LIMIT -1)":       1,
	"SELECT 1 FROM products WHERE id > ANY (SELECT note::int FROM orders)":                      1,
	"SELECT 1 FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.email = 'a'":       2,
	"SELECT 1 FROM orders o JOIN products p ON p.id = o.id WHERE p.id = (SELECT 1/0)":           1,
	"SELECT 1 FROM orders o JOIN products p ON p.id = o.id WHERE (NOT p.id <> p.id / 0) = true": 1,
	"SELECT 1 FROM orders JOIN (SELECT 1/0 AS id) s USING (id)":                                 1,
	"SELECT 1 FROM orders NATURAL JOIN generate_series(1, 2) id":                                1,
	"WITH RECURSIVE a AS (SELECT FROM b WHERE note::int > 0), b AS (TABLE orders) TABLE a":      1,
	"SELECT 1 FROM orders o JOIN customers c ON c.id + 0 = o.customer_id":                       2,
}

func TestOnlyASettledStatementDoesWithoutBarriers(t *testing.T) {
	for sql, want := range barriers {
		if statement, err := Rewrite(shopRules(), sql, Options{}); err != nil || len(statement.Barriers) != want {
			t.Errorf("%s\n got: %+v, %v\nwant: %d barriers", sql, statement, err, want)
		}
	}
}

// A server with a single-byte encoding may fold É to é, where the parser here does not.
func TestNothingRestsOnANonASCIINameInAnotherEncoding(t *testing.T) {
	rules := shopRules()
	rules.Encoding = "LATIN1"
	_, err := Rewrite(rules, `SELECT (SELECT É.ts_stat FROM (SELECT 1 AS ts_stat) "É") FROM unnest('{a}'::text[]) é`, Options{})
	if !fault.Is(err, fault.NotFound) {
		t.Errorf("a dotted name gave %v", err)
	}
	for sql, want := range map[string]int{"SELECT FROM orders É WHERE id = 1": 1, "SELECT FROM orders WHERE note = 'É'": 0} {
		if statement, err := Rewrite(rules, sql, Options{}); err != nil || len(statement.Barriers) != want {
			t.Errorf("%s: got %+v, %v", sql, statement, err)
		}
	}
}

func TestWhatIsCopiedIntoABarrier(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT FROM docs WHERE 5 < id AND title LIKE 'a' AND title IN ('it''s', 'b')":                   `id > (5) AND title ~~ 'a' AND title IN ('it''s', 'b')`,
		"SELECT FROM docs d(id, title) WHERE id = 'a'":                                                   `title = 'a'`,
		"SELECT FROM docs WHERE id = 1 OR id NOT BETWEEN 2 AND 3":                                        `(id = (1) OR id NOT BETWEEN (2) AND (3))`,
		"SELECT FROM products p JOIN docs d ON d.id = p.id WHERE p.id = 8":                               `id IN (SELECT id FROM fence#0 AS fence#table WHERE id = (8))`,
		"SELECT FROM products p LEFT JOIN docs d ON d.id = 1 WHERE title IS NULL":                        `id = (1)`,
		"SELECT (SELECT title FROM docs WHERE id = p.id AND title = p.name) FROM products p":             `id = p.id`,
		"SELECT FROM docs d LEFT JOIN products p ON d.id = 1 AND p.id = d.id WHERE p.price > 0":          `true`,
		"SELECT FROM docs d FULL JOIN products p ON d.id = 1":                                            `true`,
		"SELECT FROM docs d, products p WHERE d.id = 1 OR p.id = 1":                                      `true`,
		"SELECT title AS id FROM docs d WHERE id > 1 ORDER BY id DESC NULLS LAST, d.id LIMIT 2 OFFSET 3": `id > (1) ORDER BY title DESC NULLS LAST, id, id LIMIT 5`,
		"SELECT id FROM docs WHERE title ~ 'a' ORDER BY id LIMIT 2":                                      `ORDER BY id, id LIMIT (SELECT CAST(NULL AS pg_catalog.int8))`,
		"SELECT id, count(*) OVER () FROM docs ORDER BY id LIMIT 2":                                      `true`,
		"SELECT DISTINCT id FROM docs ORDER BY id LIMIT 2":                                               `true`,
		"SELECT -id AS id FROM docs ORDER BY id LIMIT 2":                                                 `true`,
		"SELECT id FROM docs ORDER BY id FETCH FIRST 2 ROWS WITH TIES":                                   `true`,
		"SELECT FROM events WHERE id = 1":                                                                `ORDER BY id, pg_catalog.random()`,
	} {
		statement, err := Rewrite(shopRules(), sql, Options{everyBarrier: true})
		if err != nil {
			t.Fatal(err)
		}
		inside := regexp.MustCompile(`AS "fence#one" FROM .*? AS "fence#table" (?:WHERE )?(.*?) ?OFFSET [0C]`).FindStringSubmatch(statement.SQL)[1]
		got := strings.TrimSuffix(strings.NewReplacer(inner+".", "", `"`, "").Replace(inside), "ORDER BY id")
		if got = cmp.Or(strings.TrimSpace(got), "true"); got != want {
			t.Errorf("%s\n got: %s, %v\nwant: %s", sql, got, err, want)
		}
	}
}

func TestComputedConstantsAreEvaluatedFirst(t *testing.T) {
	statement, err := Rewrite(shopRules(), "SELECT FROM orders WHERE created_at BETWEEN '2025-01-01'::date AND now() - interval '1 day'", Options{})
	if want := []string{`(pg_catalog."now"() - CAST('1 day' AS pg_catalog."interval"))`}; err != nil || !slices.Equal(statement.Constants, want) {
		t.Errorf("got %+v, %v; want the constants %s", statement, err, want)
	}
}

func TestRefusalsNameTheConstructAndAWayRound(t *testing.T) {
	for sql, mentions := range map[string][2]string{
		"SELECT * FROM products TABLESAMPLE SYSTEM (1)": {"TABLESAMPLE", "random()"},
		"SELECT * FROM ONLY products":                   {"ONLY", "WHERE"},
		"SELECT * FROM products FOR UPDATE":             {"FOR UPDATE", "leave"},
		"SELECT * INTO t FROM products":                 {"INTO", "leave"},
		"SELECT $1":                                     {"$1", "write the value"},
		"SELECT user":                                   {"USER", "double quotes"},
		"SELECT pg_sleep(1)":                            {"pg_sleep", "`functions`"},
		`SELECT "pg_catalog.lower"('a')`:                {"lower", "`functions`"},
		"SELECT 'a'::regclass":                          {"regclass", "text"},
		"SELECT 1 ### 2":                                {"###", "built-in operator"},
		"EXPLAIN SELECT 1":                              {"EXPLAIN", "explain tool"},
		"WITH d AS (DELETE FROM products) SELECT 1":     {"DELETE", "SELECT"},
		"CREATE TABLE t AS SELECT 1":                    {"CREATE TABLE AS", "SELECT"},
		"SELECT 1; SELECT 2":                            {"more than one statement", "one SELECT"},
		"SELECT json_array(1)":                          {"PostgreSQL 16", "json_build_array"},
		"SELECT json_value('1', '$')":                   {"PostgreSQL 17", "jsonb_path_query"},
	} {
		rules := shopRules()
		rules.Major = 15
		_, err := Rewrite(rules, sql, Options{})
		if !fault.Is(err, fault.Refused) || fault.MayQuoteData(err) || !strings.Contains(err.Error(), mentions[0]) || !strings.Contains(err.Error(), mentions[1]) {
			t.Errorf("%s: got %v; want a refusal that mentions %q", sql, err, mentions)
		}
	}
}

func TestAMiseditedStatementIsNotSent(t *testing.T) {
	checked, err := parse("SELECT (NOT a > 1) IS NULL FROM t")
	if err != nil {
		t.Fatal(err)
	}
	for body, faithful := range map[string]bool{
		"select ( not a>1 ) is null /* same */ from t":        true,
		"SELECT NOT a > 1 IS NULL FROM t":                     false,
		"SELECT (NOT a > 2) IS NULL FROM t":                   false,
		"SELECT (NOT a > 1) IS NULL FROM t) q, (TABLE secret": false,
	} {
		if err := verify(body, checked); (err == nil) != faithful {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestNestingIsBoundedBeforeParsing(t *testing.T) {
	for _, shape := range []struct {
		start, again, middle, closing string
		flat                          bool
	}{
		{start: "SELECT ", again: "1+", middle: "1"},
		{start: "SELECT ", again: "x.or+", middle: "1"},
		{start: "SELECT ", again: "NOT ", middle: "true"},
		{start: "SELECT 1", again: "::int"},
		{start: "SELECT 1", again: " BETWEEN 1 AND 2 IS TRUE"},
		{start: "SELECT ", again: "abs(", middle: "1", closing: ")"},
		{start: "SELECT ", again: "CASE WHEN a AND ", middle: "b", closing: " THEN 1 END"},
		{again: "SELECT 1, 2 UNION ", middle: "SELECT 1, 2"},
		{start: "SELECT FROM products", again: " JOIN docs ON a AND b"},
		{start: "SELECT 1 IN (1", again: ", -1", middle: ")", flat: true},
		{start: "VALUES (1)", again: ", (1 + 1)", flat: true},
		{start: "SELECT true", again: " OR 1 = 1 AND 2 BETWEEN 1 AND 3", flat: true},
		{start: "SELECT CASE", again: " WHEN 1 = 1 THEN 1", middle: " END", flat: true},
	} {
		// Each is tried at sizes up to the limit, which the parser must survive, and far beyond it.
		for _, times := range []int{100, 240, 330, 490, 990, 5000} {
			sql := shape.start + strings.Repeat(shape.again, times) + shape.middle + strings.Repeat(shape.closing, times)
			_, _, err := read(sql)
			refused := err != nil && strings.Contains(err.Error(), "nests or chains")
			if err != nil && !refused || times == 100 && refused || times == 5000 && refused == shape.flat {
				t.Errorf("%q %d times: %v", shape.again, times, err)
			}
		}
	}
}

func BenchmarkRewrite(b *testing.B) {
	rules := shopRules()
	for b.Loop() {
		if _, err := Rewrite(rules, "SELECT id, status, total FROM orders o WHERE id = 8", Options{RowLimit: 10}); err != nil {
			b.Fatal(err)
		}
	}
}

// FuzzRewrite checks, apart from the rewriter's own check, that what it lets through names nothing but what it made or
// allows; and that it never has to refuse a statement for having edited it wrongly.
func FuzzRewrite(f *testing.F) {
	cases, err := os.ReadFile("../../../testing/enginetest/testdata/postgres/cases.tsv")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(string(cases)) {
		f.Add(strings.Split(line, "\t")[1])
	}
	for sql := range barriers {
		f.Add(sql)
	}
	for _, sql := range awkward {
		f.Add(sql)
	}
	rules := shopRules()
	f.Fuzz(func(t *testing.T, sql string) {
		if strings.ToValidUTF8(sql, "") != sql || strings.Contains(sql, "\x00") {
			return // the fence turns these away
		}
		statement, err := Rewrite(rules, sql, Options{RowLimit: 10, ForPlan: len(sql)%8 == 0})
		if errors.Is(err, errUnfaithful) {
			t.Fatalf("%q was edited wrongly", sql)
		}
		if err != nil {
			return
		}
		whole, err := parse(statement.SQL)
		if err != nil || len(whole.FromClause) != 1 || holds(unwrap(whole.FromClause[0]), func(node any) bool { return escapes(rules, node) }) {
			t.Fatalf("%q escapes (%v):\n%s", sql, err, statement.SQL)
		}
	})
}

// awkward statements strain the editing of text.
var awkward = []string{
	`;; SELECT U&"i\0064" FROM U&"or!0064ers" UESCAPE '!' *; -- ;`,
	`SELECT app.public.orders.id, sales.orders.* FROM public.orders, sales.orders`,
	`SELECT 1 FROM orders WHERE note = U&'a;\0062' ; /* ; */`,
	"(TABLE docs) UNION ALL TABLE sales.\"Odd Name\" -- end",
	"SELECT c.*, count(*) FROM customers c GROUP BY (c.id) -- why\nHAVING true ORDER BY c.name",
	"SELECT *, c.settings->>'a', public.customers.settings FROM customers c, customers GROUP BY c.id, customers.id ORDER BY 1",
	"SELECT name, settings, (SELECT c.country) FROM customers c GROUP BY DISTINCT id, c.order",
	`SELECT"lower"(name),json_object('{a,b}'),tier'pro',overlay(name,'a',1)FROM"customers"`,
	`WITH"a"(x)AS MATERIALIZED(SELECT 1),U&"\0062"AS(TABLE a)TABLE b`,
	`SELECT * FROM XMLTABLE('a' PASSING '<a/>' COLUMNS x int PATH 'x'), JSON_TABLE('1', '$' COLUMNS (y tier PATH '$')) j`,
	`SELECT JSON_ARRAY(SELECT id FROM docs), JSON_OBJECT('a': 1) FROM ROWS FROM (unnest('{}'::int[], '{}'::int[])) u`,
}

func escapes(rules *Rules, node any) bool {
	switch n := node.(type) {
	case *pg.RangeVar:
		return n.Schemaname != "" || !strings.HasPrefix(n.Relname, generated)
	case *pg.FuncCall:
		name := lastName(n.Funcname)
		return Builtins()[name] == 0 || dotted(n.Funcname) != "pg_catalog."+name && (name != "unnest" || len(n.Args) < 2)
	case *pg.TypeName:
		return dotted(n.Names) != "public.tier" && !slices.Contains(BuiltinTypes(), builtinName(n.Names))
	case *pg.A_Indirection:
		return slices.ContainsFunc(names(n.Indirection), func(name string) bool { return rules.Callable[name] })
	case *pg.ColumnRef:
		return len(n.Fields) > 2
	case *pg.ParamRef, *pg.IntoClause, *pg.LockingClause, *pg.InsertStmt, *pg.UpdateStmt, *pg.DeleteStmt, *pg.MergeStmt:
		return true
	default:
		return false
	}
}
