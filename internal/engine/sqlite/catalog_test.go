package sqlite

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
)

func visible(t *testing.T, f *fence.Fence) string {
	catalog, err := f.Schema(t.Context())
	must(t, err)
	var tables []string
	for _, table := range catalog.Tables {
		tables = append(tables, table.Name+"("+strings.Join(table.ColumnNames(), " ")+")")
	}
	return strings.Join(tables, " ")
}

func TestKeysAndIndexes(t *testing.T) {
	f := open(t, create(t, `
		CREATE TABLE Owners(b TEXT, a INT, PRIMARY KEY (a, b));
		CREATE TABLE pets(id INTEGER PRIMARY KEY AUTOINCREMENT, x INT, y VARCHAR(9) NOT NULL UNIQUE, z REFERENCES gone,
			FOREIGN KEY (x, y) REFERENCES OWNERS, FOREIGN KEY (z) REFERENCES pets(ID));
		CREATE INDEX plain ON pets(y, x); CREATE INDEX partial ON pets(x) WHERE z; CREATE INDEX computed ON pets(lower(y))`).Source(), showAll)
	catalog, err := f.Schema(t.Context())
	must(t, err)
	got, err := json.Marshal(catalog.Tables)
	must(t, err)
	const want = `[{"name":"Owners","columns":[{"name":"b","type":"TEXT"},{"name":"a","type":"INT"}],"primary_key":["a","b"]},` +
		`{"name":"pets","columns":[{"name":"id","type":"INTEGER","not_null":true},{"name":"x","type":"INT"},` +
		`{"name":"y","type":"VARCHAR(9)","not_null":true},{"name":"z","type":""}],"primary_key":["id"],` +
		`"foreign_keys":[{"columns":["x","y"],"ref_table":"Owners","ref_columns":["a","b"]},` +
		`{"columns":["z"],"ref_table":"pets","ref_columns":["id"]}],"indexes":[{"columns":["y"],"unique":true},{"columns":["y","x"]}]}]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWhatIsComputedFromSomethingHiddenIsHidden(t *testing.T) {
	const base = `CREATE TABLE staff(id INTEGER PRIMARY KEY, name TEXT, "sal""ary" INT, date TEXT, notes TEXT); CREATE TABLE secrets(name TEXT);
		CREATE TABLE bands("sal""ary" INT, name TEXT);`
	policy := showing(map[string]fence.TableRule{"staff": {Hide: hiding(`sal"ary`, "date")}})
	policy.Hide = hiding("secrets")
	for definition, shown := range map[string]bool{
		`CREATE VIEW x AS SELECT name FROM staff`:                                                                  true,
		`CREATE VIEW x AS WITH secrets AS (SELECT name FROM staff) SELECT name FROM secrets`:                       true,
		`CREATE VIEW x AS SELECT staff.id FROM staff JOIN bands USING (name)`:                                      true,
		`CREATE VIEW x AS SELECT value FROM staff, json_each(name)`:                                                true,
		`CREATE VIEW x AS SELECT name FROM staff LIMIT 3`:                                                          true,
		`CREATE VIEW x AS SELECT name FROM staff ORDER BY [sal"ary]`:                                               false,
		`CREATE VIEW x AS SELECT count(*) FROM secrets`:                                                            false,
		`CREATE VIEW x AS SELECT name FROM staff WHERE name IN secrets`:                                            false,
		`CREATE VIEW x AS SELECT id FROM staff JOIN secrets USING (name)`:                                          false,
		`CREATE VIEW x AS SELECT id FROM staff JOIN bands USING ("sal""ary")`:                                      false,
		`CREATE VIEW x AS SELECT id FROM staff NATURAL JOIN bands`:                                                 false,
		`CREATE VIEW x AS SELECT a.id FROM staff a NATURAL JOIN staff b`:                                           false,
		`CREATE VIEW x AS SELECT name FROM sqlite_master`:                                                          false,
		`CREATE VIEW y AS SELECT 1 FROM secrets; CREATE VIEW x AS SELECT count(*) FROM y`:                          false,
		`CREATE INDEX i ON staff([sal"ary], name); CREATE VIEW x AS SELECT name FROM staff LIMIT 3`:                true,
		`ALTER TABLE staff ADD x AS (upper(name) || date('2020-01-01') || 'date')`:                                 true,
		`ALTER TABLE staff ADD x CHECK (CAST(id AS INT)) AS ("SAL""ARY" / 12)`:                                     false,
		`ALTER TABLE staff ADD y AS (date); ALTER TABLE staff ADD x GENERATED ALWAYS AS (y || ',()')`:              false,
		`CREATE VIRTUAL TABLE x USING fts5(name, content = staff, content_rowid = id)`:                             true,
		`CREATE VIRTUAL TABLE x USING fts5(name, date, content = 'staff')`:                                         false,
		`CREATE VIRTUAL TABLE y USING fts5(date, content=staff); CREATE VIRTUAL TABLE x USING fts5vocab(y, 'row')`: false,
	} {
		all := " " + visible(t, open(t, create(t, base+definition).Source(), policy))
		if got := strings.Contains(all, " x(") || strings.Contains(all, " x)"); got != shown {
			t.Errorf("%s\nshows%s", definition, all)
		}
	}
}

func TestVirtualTablesAndTheirShadows(t *testing.T) {
	db := create(t, `
		CREATE VIRTUAL TABLE docs USING fts5(title, body); INSERT INTO docs VALUES ('plan', 'CANARY'), ('menu', 'CANARY');
		CREATE TABLE docs_archive(title);
		CREATE VIEW found AS SELECT title FROM docs('CANARY');
		CREATE VIRTUAL TABLE places USING rtree(id, west, east); INSERT INTO places VALUES (2, 5, 6), (1, 7, 8)`)
	f := open(t, db.Source(), showing(map[string]fence.TableRule{"docs": {Hide: hiding("body")}, "places": {Rows: "id = :tenant"}}))
	if got, want := visible(t, f), "docs(title) docs_archive(title) places(id west east)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	expect(t, f, "SELECT * FROM docs", "menu;plan")
	expect(t, f, "SELECT * FROM places WHERE west > 1", "1,7,8")
	expect(t, f, "SELECT count(*) FROM places", "1")

	f = open(t, db.Source(), showAll)
	expect(t, f, "SELECT * FROM found", "plan;menu")
	if got, want := visible(t, f), "docs(title body) docs_archive(title) found(title) places(id west east)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	f = open(t, db.Source(), showing(map[string]fence.TableRule{"docs_content": {}}))
	expect(t, f, "SELECT count(*) FROM docs JOIN docs_content ON c0 = title", "2")
}

func TestAViewMaySearchAFullTextTable(t *testing.T) {
	db := create(t, `CREATE VIRTUAL TABLE docs USING fts5(title, body); INSERT INTO docs VALUES ('plan', 'a cat'), ('menu', 'a dog');
		CREATE VIEW cats AS SELECT title, highlight(docs, 1, '<', '>') FROM docs WHERE docs MATCH 'cat' ORDER BY bm25(docs)`)
	expect(t, open(t, db.Source(), showAll), "SELECT * FROM cats", "plan,a <cat>")
	for _, rule := range []fence.TableRule{{Hide: hiding("body")}, {Rows: "title = 'menu'"}} {
		if got := visible(t, open(t, db.Source(), showing(map[string]fence.TableRule{"docs": rule}))); strings.Contains(got, "cats") {
			t.Errorf("under %+v the schema is %s", rule, got)
		}
	}
}

func TestVirtualTablesAreReadOnEveryConnection(t *testing.T) {
	db := create(t, `CREATE VIRTUAL TABLE places USING rtree(id, west, east, +name); INSERT INTO places VALUES (1, 5, 6, 'inn');
		CREATE VIRTUAL TABLE docs USING fts5(body); INSERT INTO docs VALUES ('cat');
		CREATE VIRTUAL TABLE terms USING fts5vocab(docs, row); CREATE VIEW cats AS SELECT body FROM docs WHERE docs MATCH 'cat'`)
	pool, err := newDriver(db.path)
	must(t, err)
	f := open(t, fence.NewSource(func(context.Context) (fence.Driver, error) { return pool, nil }), showAll)
	inspected := pool.idle
	pool.idle = nil
	expect(t, f, "SELECT name, term, cats.body FROM places, terms, cats", "inn,cat,cat")
	pool.idle = append(pool.idle, inspected...)
}

func TestWhatCannotBeReadDoesNotStopTheRest(t *testing.T) {
	db := create(t, pets+`
		CREATE VIEW broken AS SELECT * FROM gone;
		CREATE VIEW qualified AS SELECT id FROM main.pets;
		CREATE VIEW foreign_function AS SELECT app_function(id) FROM pets;
		CREATE VIEW a AS SELECT id AS b FROM pets JOIN (SELECT 1 AS id) USING (id);
		CREATE VIEW b AS SELECT * FROM a;
		CREATE TABLE vectors_chunks(data);
		CREATE TABLE contacts(name TEXT COLLATE NOCASE); INSERT INTO contacts VALUES ('b'), ('A');
		CREATE INDEX contacts_name ON contacts(name);
		PRAGMA writable_schema = ON;
		UPDATE sqlite_schema SET sql = replace(sql, 'NOCASE', 'LOCALIZED');
		INSERT INTO sqlite_schema VALUES ('table', 'vectors', 'vectors', 0, 'CREATE VIRTUAL TABLE vectors USING vec0(v float[4])')`)
	f := open(t, db.Source(), fence.Policy{ShowUnlisted: true, Hide: hiding("broken")})
	if got, want := visible(t, f), "a(b) b(b) contacts(name) pets(id name)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	expect(t, f, "SELECT * FROM b", "1")
	expect(t, f, "SELECT name FROM contacts", "b;A")
	expect(t, f, "SELECT name FROM contacts ORDER BY name COLLATE NOCASE", "A;b")
	expect(t, f, "SELECT name FROM contacts WHERE name COLLATE NOCASE = 'B'", "b")
	for _, clause := range []string{"ORDER BY name", "WHERE name = 'a'", "GROUP BY name", "WHERE name IN ('a', 'c', 'd')"} {
		_, err := f.Query(t.Context(), nil, "SELECT name FROM contacts "+clause, fence.Limits{})
		wantFault(t, err, fault.NotFound, "COLLATE NOCASE")
	}
	expect(t, f, "SELECT count(*) FROM contacts", "2")
}

func TestWhatOnlyAnApplicationCouldHaveWrittenIsRead(t *testing.T) {
	db := create(t, `
		CREATE TABLE posts(id INTEGER PRIMARY KEY, title TEXT, secret TEXT, slug TEXT GENERATED ALWAYS AS (lower(title)) STORED);
		INSERT INTO posts VALUES (1, 'Hi', 'CANARY');
		CREATE VIEW greetings AS SELECT id FROM posts WHERE title = 'Hi';
		CREATE TABLE notes_content(docid INTEGER PRIMARY KEY, c0Title, "c1the body"); CREATE TABLE notes_segments(block);
		INSERT INTO notes_content VALUES (1, 'b', 'x'), (2, 'a', 'y');
		CREATE VIEW noted AS SELECT 1;
		PRAGMA writable_schema = ON;
		UPDATE sqlite_schema SET sql = replace(replace(sql, 'lower(', 'slugify('), char(39) || 'Hi' || char(39), '"Hi"');
		UPDATE sqlite_schema SET sql = 'CREATE VIEW noted AS SELECT slug, docid FROM posts JOIN notes ON notes.rowid = id'
			WHERE name = 'noted';
		INSERT INTO sqlite_schema VALUES
			('table', 'notes', 'notes', 0, 'CREATE VIRTUAL TABLE notes USING fts4(Title TEXT, "the body", tokenize=porter)'),
			('table', 'titles', 'titles', 0, 'CREATE VIRTUAL TABLE titles USING fts4(content="posts", title)'),
			('table', 'secrets', 'secrets', 0, 'CREATE VIRTUAL TABLE secrets USING fts4(content="posts", secret)'),
			('table', 'textless', 'textless', 0, 'CREATE VIRTUAL TABLE textless USING fts4(content="", a)')`)
	for _, route := range routes {
		f := open(t, rig(db, route), showing(map[string]fence.TableRule{"posts": {Hide: hiding("secret")}}))
		expect(t, open(t, rig(db, route), showAll), "SELECT * FROM noted", "hi,1")
		want := "greetings(id) notes(Title the body) posts(id title slug) titles(title)"
		if got := visible(t, f); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		expect(t, f, "SELECT * FROM posts", "1,Hi,hi")
		expect(t, f, "SELECT * FROM greetings, titles", "1,Hi")
		expect(t, f, `SELECT title FROM notes WHERE "the body" LIKE 'Y'`, "a")
	}
	_, err := fence.Open(t.Context(), db.Source(), showing(map[string]fence.TableRule{"posts": {Rows: `"titel" <> 'x'`}}))
	wantFault(t, err, fault.Config, "titel")
}

func TestTheClock(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	must(t, err)
	db := create(t, `CREATE TABLE t(at INT); INSERT INTO t VALUES (1719876600); CREATE INDEX day ON t(date(at, 'unixepoch'))`)
	for _, route := range routes {
		f := open(t, rig(db, route), fence.Policy{ShowUnlisted: true, Zone: berlin})
		for sql, want := range map[string]string{
			"datetime('2024-07-01 12:00', 'localtime'), datetime('2024-01-01 12:00', 'localtime')": "2024-07-01 14:00:00,2024-01-01 13:00:00",
			"datetime('2024-07-01 12:00', 'utc'), datetime('2024-07-01 12:00')":                    "2024-07-01 10:00:00,2024-07-01 12:00:00",
			"date('2024-06-30T23:30:00Z'), time('2024-07-01 12:00:00.25+09:00', 'subsec')":         "2024-07-01,05:00:00.250",
			"date(at, 'unixepoch'), time(at, 'auto'), time(at, 'unixepoch', 'localtime') FROM t":   "2024-07-02,01:30:00,01:30:00",
			"count(*) FROM t WHERE date(at, 'unixepoch') = '2024-07-02'":                           "1",
			"unixepoch('2024-07-02 01:30'), strftime('%s', '2024-07-01T23:30:00Z')":                "1719876600,1719876600",
			"unixepoch('2024-04-01') - unixepoch('2024-03-31'), date('2024-03-31', '+1 day')":      "82800,2024-04-01",
			"unixepoch('2024-10-27T00:30:00Z'), unixepoch('2024-10-27T01:30:00Z')":                 "1729989000,1729992600",
			"datetime('now') = datetime('now', 'localtime'), datetime() = current_timestamp":       "1,1",
			"timediff('now', datetime('subsec')), date(NULL), date('x', 'utc'), strftime()":        "+0000-00-00 00:00:00.000,NULL,NULL,NULL",
		} {
			expect(t, f, "SELECT "+sql, want)
		}
	}
}

func TestColumnsCompareAsTheyDoInTheFile(t *testing.T) {
	db := create(t, `
		CREATE TABLE tight(v ANY) STRICT; CREATE TABLE loose(v ANY); CREATE TABLE odd(v hidden, "pragma_x" "it's");
		CREATE TABLE pragma_notes(v TEXT COLLATE NOCASE);
		INSERT INTO tight VALUES ('5'); INSERT INTO loose VALUES ('5'); INSERT INTO odd VALUES ('5', ''); INSERT INTO pragma_notes VALUES ('A');
		CREATE VIEW viewed AS SELECT v, v COLLATE BINARY AS exact, CAST('5' AS INT) AS n FROM pragma_notes WHERE nullif(v COLLATE RTRIM, '') NOTNULL`)
	for _, route := range routes {
		f := open(t, rig(db, route), showAll)
		expect(t, f, "SELECT (SELECT v = 5 FROM tight), (SELECT v = '5' FROM loose), (SELECT v = '5' FROM odd)", "0,1,1")
		expect(t, f, "SELECT * FROM odd, pragma_notes n WHERE n.v = 'a'", "5,,A")
		expect(t, f, "SELECT v = 'a', exact = 'a', n = '5' FROM viewed", "1,0,1")
	}
}

func TestARowFilterReadsTheFileNotTheFence(t *testing.T) {
	db := create(t, company+"CREATE TABLE notes(author INT); INSERT INTO notes VALUES (1), (2), (3)")
	for _, route := range routes {
		f := open(t, rig(db, route), showing(map[string]fence.TableRule{
			"users": companyPolicy.Tables["users"],
			"notes": {Rows: "author NOT IN (SELECT id FROM 'USERS' WHERE tenant <> :tenant)"},
		}))
		expect(t, f, "SELECT count(*) FROM users", "1")
		expect(t, f, "WITH users(id, tenant) AS (SELECT 0, 0) SELECT * FROM notes", "1;3")
	}
}

func TestErrorsFromHiddenValuesSayNothing(t *testing.T) {
	db := create(t, company+"CREATE VIEW paths AS SELECT json_extract('{}', token) AS v FROM secrets")
	for _, route := range routes {
		f := open(t, rig(db, route), showing(map[string]fence.TableRule{
			"users": {Hide: hiding("ssn"), Rows: "json_extract('{}', ssn)"}, "paths": {ShowDerived: true}, "secrets": {Rows: "0"},
		}))
		for _, sql := range []string{"SELECT name FROM users", "SELECT * FROM paths"} {
			_, err := f.Query(t.Context(), nil, sql, fence.Limits{})
			if wantFault(t, err, fault.Failed, "row filter"); err != nil && strings.Contains(err.Error(), "CANARY") {
				t.Errorf("%s: %v", sql, err)
			}
		}
	}
}

func TestAnAttributeComparesAsAQuotedLiteral(t *testing.T) {
	db := create(t, `CREATE TABLE t(id INTEGER PRIMARY KEY, n INT, r REAL, s TEXT);
		INSERT INTO t SELECT NULL, value, value, value FROM json_each('[0, 1, "01", 1.5, "1x", "x", 9007199254740993, 9007199254740992]')`)
	for _, filter := range []string{"n = :a", "r = :a", "s = :a", "id > 1 AND n = :a OR s = :a", "n = :a || '.5'"} {
		for _, route := range routes {
			f := open(t, rig(db, route), showing(map[string]fence.TableRule{"t": {Rows: filter}}))
			for _, value := range []string{"1", "01", " 1 ", "1.0", "1e0", "1.5", "1x", "x", "0x0", "9007199254740993"} {
				got := render(f.Query(t.Context(), fence.Attributes{"a": {value}}, "SELECT id FROM t", fence.Limits{}))
				if want := render(db.Query(t.Context(), "SELECT id FROM t WHERE "+strings.ReplaceAll(filter, ":a", quoteText(value)))); got != want {
					t.Errorf("%s with %q shows %s, want %s", filter, value, got, want)
				}
			}
		}
	}
}

func TestAnAttributeIsANumberBesideOne(t *testing.T) {
	db := create(t, `CREATE TABLE t(id INTEGER PRIMARY KEY, a INT, b INT, bare, doc TEXT, day DATE,
			price DECIMAL(5, 2) AS (b * 1.5));
		INSERT INTO t VALUES (1, NULL, 7, 7, '{"n": 7, "all": [7]}', '2023-05-01'),
			(2, 10, 7, '7', '{"n": "7", "all": ["7"]}', '2024-05-01'), (3, 10, 10, 10, '{"n": "07", "all": [10]}', NULL);
		CREATE VIEW v AS SELECT id, coalesce(a, b) AS level FROM t`)
	for _, c := range [][3]string{
		{":n IN (a, b)", "7", "1;2"},
		{"coalesce(a, b) = :n", "7", "1"},
		{"coalesce(a, b) <> :n", "7", "2;3"},
		{"coalesce(a, b) <= :n", "9", "1"},
		{":n >= b + 0", "9", "1;2"},
		{"0 + t.b BETWEEN 1 AND :n", "9", "1;2"},
		{"doc ->> 'n' = :n", "7", "1;2"},
		{":n IN (SELECT value FROM json_each(doc, '$.all'))", "7", "1;2"},
		{"EXISTS (SELECT 1 FROM json_each(doc, '$.all') WHERE value = :n)", "7", "1;2"},
		{"id IN (SELECT id FROM v WHERE level <= :n)", "9", "1"},
		{":n >= 10 OR id = 1", "9", "1"},
		{":n >= 10 OR id = 1", "10", "1;2;3"},
		{":n = CASE WHEN a IS NULL THEN b ELSE a END", "7", "1"},
		{"doc COLLATE NOCASE <> :n AND NOT :n IS NULL", "7", "1;2;3"},
		{"b <= :n OR coalesce(a, 0) <= :n OR b * 2 <= :n OR bare + 0 <= :n", "undefined", ""},
		{"doc ->> 'n' <= :n OR (b) <= :n OR :n >= CASE WHEN a THEN a ELSE b END OR CAST(b AS INT) < :n", "undefined", ""},
		{"bare <= :n OR day <= :n OR date(day) <= :n OR price <= :n OR :n > (SELECT min(b) FROM t)", "undefined", ""},
		{"NOT (b) > :n OR doc ->> 'n' BETWEEN -1 AND :n OR coalesce(b, :n) <= :n OR (-b) < :n", "null", ""},
		{"price <= :n OR coalesce(b, 0) <= :n", "12abc", ""},
		{"'2.' || (id - 1) <= :n", "2.0.5", "1"},
		{"ifnull(day, '9999') >= :n", "2024-01-01", "2;3"},
		{"strftime('%Y', day) <= :n", "2023-12", "1"},
		{"upper(bare) <= :n AND :n > ''", "M", "1;2;3"},
		{"id IN (SELECT id FROM t WHERE :n >= (b) INTERSECT SELECT 1)", "9", "1"},
		{"doc ->> 'n' BETWEEN -1 AND :n AND price * 1e-1 < :n", "10", "1;2;3"},
		{"day || '' >= :n", "2024", "2"},
		{"(substr(doc, 3, 1)) <= :n", "o", "1;2;3"},
		{"CASE id WHEN 1 THEN 0 ELSE b END >= :n", "8", "3"},
		{":n = 'all' OR b <= :n", "all", "1;2;3"},
		{"a IS :n OR nullif(bare, 7) IS :n OR :n IS a + 1 OR id IN (SELECT id FROM v WHERE nullif(level, 7) IS :n)", "ann", ""},
		{"EXISTS (SELECT 1 FROM json_each('[null]') WHERE value IS :n)", "ann", ""},
		{"round(b - -0.2) = :n", "7", "1;2"},
		{"b * 1.0 <> :n", "7", "3"},
		{":n = coalesce(CASE WHEN a IS NOT NULL THEN a END, json_extract(doc, '$.n'))", "7", "1"},
		{"coalesce(a, :n) = :n", "7", "1"},
		{"strftime('%Y%m%d', day) >= :n", "2024", "2"},
		{"(b, id) = (:n, 1) AND (b) = :n", "7", "1"},
		{":n BETWEEN CAST(id AS TEXT) AND CAST(id + 1 AS TEXT)", "15", "1"},
		{"b IN (SELECT b FROM t GROUP BY b HAVING count(*) FILTER (WHERE id > 0) >= :n)", "2", "1;2"},
		{":n = 7", "7", "1;2;3"},
		{"date(day) >= :n", "2024", "2"},
		{"strftime('%Y', day) < :n", "2024", "1"},
		{"day < :n", "2024-01-01", "1"},
		{"day < :n OR date(day) < :n", "Mon Jan 01 2024", ""},
		{"(b) <= :n OR CASE WHEN b THEN b END <= :n OR json_extract(doc, '$.all[0]') <= :n AND id <> 2", "v2", ""},
		{"coalesce(b, 0) <= (:n)", "9", "1;2"},
		{"coalesce(b, 0) <= coalesce(nullif(:n, ''), 0)", "9", "1;2"},
		{"CASE WHEN :n = 'all' THEN 99 ELSE :n END >= (b)", "9", "1;2"},
		{"CASE WHEN :n = 'all' THEN 99 ELSE :n END >= (b)", "all", "1;2;3"},
		{"b + 0 BETWEEN 1 AND min(:n, 50)", "9", "1;2"},
		{"(b + :n) <= :n + 7 AND (b - :n) <= :n", "4", "1;2"},
		{"coalesce(a, :n) <= 9", "9", "1"},
		{"b >= coalesce(:n, 0) OR day >= ifnull(:n, '1970-01-01')", "undefined", ""},
		{"b = nullif(:n, '7')", "7", ""},
		{"b <= coalesce(nullif(:n, 'all'), 99)", "all", "1;2;3"},
		{"b = :n IS TRUE", "7", "1;2"},
		{"id IN (SELECT id FROM (SELECT id, b AS end FROM t) WHERE (end IS NULL OR id > 0 AND end >= :n))", "9", "3"},
		{"id IN (SELECT id FROM (SELECT id, b AS end FROM t) WHERE CASE WHEN id = 1 THEN 0 ELSE end END >= :n)", "7", "2;3"},
		{"(b, id) IN (SELECT :n, 1)", "7", "1"},
		{"coalesce(b, 0) <= (SELECT :n)", "9", "1;2"},
		{"coalesce(:n, 0) NOT IN (0) OR CASE ifnull(:n, 0) WHEN 0 THEN id = 1 ELSE 1 END", "0", "1"},
		{"coalesce(:n, 0) <> 0 OR :n NOT BETWEEN 0 AND 10 OR id = 1", "0", "1"},
		{":n NOT BETWEEN 1 AND 10 OR id = 1", "9", "1"},
		{"coalesce(b, 0) <> coalesce(:n, 0)", "7", "3"},
		{"nullif(b, :n) IS NOT NULL AND id IN (abs(1), 3, ifnull(:n, 0))", "7", "3"},
		{"(b, id) = (coalesce(:n, 0), 1) AND NOT coalesce(:n, 0) IS NULL", "7", "1"},
		{"b <= (:n) OR b <= coalesce(:n, 0) OR day <= (:n)", "undefined", ""},
	} {
		for _, route := range routes {
			f := open(t, rig(db, route), showing(map[string]fence.TableRule{"t": {Rows: c[0]}}))
			got := render(f.Query(t.Context(), fence.Attributes{"n": {c[1]}}, "SELECT id FROM t", fence.Limits{}))
			if got != c[2] {
				t.Errorf("%q shows %s", c, got)
			}
		}
	}
}

func TestABooleanColumnMeetsTrueHoweverItIsStored(t *testing.T) {
	db := create(t, "CREATE TABLE t(id INTEGER PRIMARY KEY, open BOOLEAN); INSERT INTO t(open) VALUES (1), (0), ('true'), ('false')")
	for _, c := range [][3]string{{"open = :n", "true", "1;3"}, {"open <> :n", "false", "1;3"}, {"open = :n", "1", "1"}} {
		f := open(t, db.Source(), showing(map[string]fence.TableRule{"t": {Rows: c[0]}}))
		if got := render(f.Query(t.Context(), fence.Attributes{"n": {c[1]}}, "SELECT id FROM t", fence.Limits{})); got != c[2] {
			t.Errorf("%q shows %s", c, got)
		}
	}
}

func TestTheYearOfANumber(t *testing.T) {
	db := create(t, `CREATE TABLE t(id INTEGER PRIMARY KEY, born);
		INSERT INTO t(born) VALUES (477100800), (2446110), (477100800000), (2446109.5), (19850213), (1985), (-86400),
			('477100800'), ('13021985'), ('850213'), ('19850213120000'),
			(13021985), (1021985), (850213), (198502131200), (19850213120000), (477100800000000), (0)`)
	f := open(t, db.Source(), showing(map[string]fence.TableRule{"t": {Mask: map[string]fence.Mask{"born": "year"}}}))
	expect(t, f, "SELECT born FROM t WHERE id <= 7", "1985;1985;1985;1985;1985;1985;1969")
	expect(t, f, "SELECT count(*), count(born) FROM t WHERE id > 7", "11,0")
}
