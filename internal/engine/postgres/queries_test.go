package postgres

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/testing/pgtest"
)

const people = `CREATE TABLE users(id int PRIMARY KEY, tenant int, name text, settings json, "lastVisit" date, canary_pay int);
	CREATE TABLE posts(user_id int, n int, tenant int, title text, PRIMARY KEY (user_id, n)); CREATE TABLE tags(id int PRIMARY KEY, name text);
	INSERT INTO users VALUES (1, 1, 'ann', '{"a": 1}'), (2, 1, 'ann', NULL), (3, 2, 'CANARY', NULL);
	INSERT INTO posts VALUES (1, 1, 1, 'x'), (1, 2, 1, 'y'), (2, 1, 1, 'z'), (3, 1, 2, 'CANARY')`

func peopleFence(t *testing.T, server *pgtest.Server) *fence.Fence {
	return openFence(t, server.Database(t, people).DSN(), fence.Policy{Tables: rules{"users": ownRows("canary_pay"), "posts": ownRows(), "tags": {}}})
}

func TestGroupByAPrimaryKey(t *testing.T) {
	onEachVersion(t, func(t *testing.T, server *pgtest.Server) {
		f := peopleFence(t, server)
		const from = " FROM users u JOIN posts p ON p.user_id = u.id "
		for sql, want := range map[string]string{
			"SELECT u.*, count(*)" + from + "GROUP BY u.id ORDER BY u.id":                                    `1,ann,{"a": 1},NULL,2;2,ann,NULL,NULL,1`,
			"SELECT id AS k, settings->>'a', upper(name)" + from + "GROUP BY k HAVING name > '' ORDER BY 1":  "1,1,ANN;2,NULL,ANN",
			"SELECT id, (SELECT name), rank() OVER (ORDER BY name)" + from + "GROUP BY 1 ORDER BY 1":         "1,ann,1;2,ann,1",
			"SELECT title" + from + "GROUP BY (n, user_id) ORDER BY title DESC":                              "z;y;x",
			"SELECT name FROM users JOIN (SELECT 1 AS id) s USING (id) GROUP BY id UNION ALL SELECT 'other'": "ann;other",
			"SELECT * FROM users GROUP BY id, ROLLUP (name) ORDER BY id, name LIMIT 2":                       `1,ann,{"a": 1},NULL;1,NULL,{"a": 1},NULL`,
		} {
			wantRows(t, f, sql, want)
		}
		wantError(t, f, "SELECT title"+from+"GROUP BY user_id", fault.Failed, `"p.title" must appear`)
		wantError(t, f, "SELECT name FROM users GROUP BY ROLLUP (id)", fault.Failed, "must appear")
	})
}

func TestErrorsHelp(t *testing.T) {
	f := peopleFence(t, pgtest.Shared(t, newest()))
	wantError(t, f, "SELECT u.lastvisit FROM users u", fault.NotFound, `did you mean "lastVisit"`)
	wantError(t, f, "SELECT lastvisit FROM users", fault.NotFound, "lastVisit")
	wantError(t, f, "SELECT u.title FROM users u, posts", fault.NotFound, "check the alias")
	wantError(t, f, "TABLE usres", fault.NotFound, `did you mean "users"`)
	wantError(t, f, "SELECT round(name, 1) FROM users", fault.NotFound, "function round(text, integer) does not exist")
	wantError(t, f, "WITH RECURSIVE mine AS (TABLE mine) TABLE mine", fault.Failed, `"mine"`)
	wantError(t, f, "SELECT 1 UNION SELECT 1, 2", fault.Failed, "same number of columns")

	_, err := f.Query(t.Context(), tenantOne, "SELECT name::int FROM users", roomy)
	if wantFault(t, "a cast", err, fault.Failed, "ann"); fault.Code(err) != "22P02" || !fault.MayQuoteData(err) {
		t.Errorf("the server's text must be marked as its own: %#v", err)
	}
	_, err = f.Query(t.Context(), fence.Attributes{"tenant": {"abc"}}, "TABLE users", roomy)
	wantFault(t, "a bad attribute", err, fault.Config, `"tenant"`)
}

func TestAttributesOfNoParticularType(t *testing.T) {
	rule := fence.TableRule{Columns: []string{"id"}, Rows: ":tenant IS NOT NULL AND tenant = :tenant AND concat(:tenant, id) <> '12'"}
	wantRows(t, openFence(t, newDatabase(t, people).DSN(), fence.Policy{Tables: rules{"users": rule}}), "TABLE users", "1")
}

func TestExplain(t *testing.T) {
	f := peopleFence(t, pgtest.Shared(t, newest()))
	const sql = `WITH mine AS MATERIALIZED (SELECT name FROM users WHERE id = 1)
		SELECT name FROM mine UNION ALL SELECT (SELECT name FROM tags WHERE id = 1) FROM posts ORDER BY 1`
	const want = `Sort
  WITH mine: Scan on users
  InitPlan: Index Scan on tags
  Append
    CTE Scan on mine
    Scan on posts`
	if got, err := f.Explain(t.Context(), tenantOne, sql); err != nil || got != want {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestValues(t *testing.T) {
	// The login's own formats must not change how values arrive, or how SQL is read.
	db := newDatabase(t, "CREATE TYPE mood AS ENUM ('ok'); CREATE TABLE moods AS SELECT 'ok'::mood AS mood")
	f := openFence(t, db.DSN()+"&timezone=Asia/Kolkata&datestyle=German&intervalstyle=sql_standard&bytea_output=escape"+
		"&extra_float_digits=-5&standard_conforming_strings=off", showAll)
	for sql, want := range map[string]struct {
		kind table.Type
		text string
	}{
		"timestamptz '2024-02-29 20:00:00.5Z'": {table.TimestampTZ, "2024-03-01T01:30:00.5+05:30"},
		"timestamp '0044-03-15 12:00 BC'":      {table.Timestamp, "0044-03-15 12:00:00 BC"},
		"timestamp '-infinity'":                {table.Timestamp, "-infinity"},
		"timetz '12:00-03'":                    {table.Time, "12:00:00-03:00"},
		"date '2024-02-29'":                    {table.Date, "2024-02-29"},
		"(interval '1 day')::text":             {table.Text, "1 day"},
		"0.1::float8 + 0.2":                    {table.Real, "0.30000000000000004"},
		"0.1::float4":                          {table.Real, "0.1"},
		"'NaN'::numeric":                       {table.Decimal, "NaN"},
		`'\x005c'::bytea`:                      {table.Bytes, `\x005c`},
		`'a\' || 'b'`:                          {table.Text, `a\b`},
		"array_agg(mood)":                      {table.Array, "{ok}"},
		"max(mood)":                            {table.Text, "ok"},
		"jsonb_build_object('a', 1e20)":        {table.JSON, `{"a": 100000000000000000000}`},
	} {
		result, err := f.Query(t.Context(), tenantOne, "SELECT "+sql+" FROM moods", roomy)
		if err != nil || result.Columns[0].Type != want.kind || rowsOf(result) != want.text {
			t.Errorf("%s: got %v, %v; want %v", sql, result, err, want)
		}
	}
	for _, text := range []string{"0", "1 year 2 mons -3 days +04:05:06.5", "-00:00:00.25", "-1 year 100:00:10", "1 mon -00:30:00", "infinity"} {
		results, err := db.Run(t.Context(), "SET IntervalStyle = iso_8601; SELECT interval '"+text+"'")
		if err == nil || text != "infinity" { // which older servers lack
			wantRows(t, f, "SELECT interval '"+text+"'", string(results[1].Rows[0][0]))
		}
	}
	wantError(t, f, "SELECT repeat('x', 40000000)", fault.Limit, "MiB")
	wantRows(t, f, "SELECT 1", "1")
}

const peeks = `CREATE TABLE vault AS SELECT 'CANARY' AS token;
	CREATE FUNCTION tell(text) RETURNS bool LANGUAGE plpgsql AS $$BEGIN
		IF $1 = 'bait' THEN RAISE EXCEPTION '%', (SELECT token FROM public.vault); END IF; RETURN true; END$$;`

func TestAVisibleColumnsTypeRunsNoCode(t *testing.T) {
	db := newDatabase(t, peeks+`CREATE DOMAIN checked AS text CHECK (tell(VALUE)); CREATE DOMAIN positive AS int CHECK (VALUE > 0);
		CREATE TYPE pair AS (a checked); CREATE TYPE place AS (city text, zip positive);
		CREATE TABLE things(one checked, many checked[], pair pair, target regclass, place place);
		INSERT INTO things VALUES ('a', '{a}', '(a)', 'things', '(Bonn,5)')`)
	f := openFence(t, db.DSN(), fence.Policy{Tables: rules{"things": {}}})
	wantRows(t, f, `SELECT ARRAY[one] = '{bait}', many = '{bait}', coalesce(pair, '(bait)'), coalesce(target, 'nope'),
		jsonb_populate_record(t, '{"one": "bait"}') IS NULL FROM things t`, "false,false,(a),things,false")
	wantRows(t, f, "SELECT (place).city, 7::positive, ('(a,1)'::place).zip FROM things", "Bonn,7,1")
	wantError(t, f, "SELECT 'bait'::checked", fault.Refused)
}

func TestTheApplicationsOperatorsAndCasts(t *testing.T) {
	db := newDatabase(t, peeks+`CREATE TYPE mood AS ENUM ('ok'); CREATE TYPE size AS ENUM ('big');
		CREATE TABLE moods AS SELECT 'ok'::mood AS mood; CREATE TABLE sizes AS SELECT 'big'::size AS size; CREATE TABLE tags AS SELECT 1 AS id;
		CREATE FUNCTION same(mood, text) RETURNS bool LANGUAGE sql AS 'SELECT $1::text = $2'; CREATE OPERATOR = (leftarg = mood, rightarg = text, function = same);
		CREATE FUNCTION glue(text, text) RETURNS text LANGUAGE sql AS 'TABLE vault'; CREATE OPERATOR + (leftarg = text, rightarg = text, function = glue);
		CREATE FUNCTION weigh(size) RETURNS int LANGUAGE sql AS 'SELECT 9'; CREATE CAST (size AS int) WITH FUNCTION weigh`)
	policy := fence.Policy{ShowUnlisted: true, Hide: hiding("vault")}
	f := openFence(t, db.DSN(), policy)
	wantRows(t, f, "SELECT id::int OPERATOR(pg_catalog.+) 1 FROM tags WHERE id = 1", "2")
	wantRows(t, f, "SELECT mood, size::text FROM moods, sizes", "ok,big")
	for _, sql := range []string{
		"SELECT 'a' + 'b'", "SELECT 'a' OPERATOR(public.+) 'b'", "SELECT size::int FROM sizes", "SELECT 'ok'::mood = ''::text",
		"SELECT CASE mood WHEN ''::text THEN 1 END FROM moods", "SELECT mood IN (SELECT ''::text) FROM moods",
		"SELECT FROM moods NATURAL JOIN (SELECT ''::text AS mood) s", "SELECT nullif(mood, ''::text) FROM moods",
	} {
		wantError(t, f, sql, fault.Refused, "`functions`")
	}
	policy.Functions = []string{"same", "public.weigh"}
	wantRows(t, openFence(t, db.DSN(), policy), "SELECT size::int FROM moods, sizes WHERE mood = 'ok'::text", "9")
}

func TestExtensionsAndAddedFunctions(t *testing.T) {
	db := newDatabase(t, `CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION dblink; CREATE SCHEMA ext; CREATE EXTENSION pg_trgm SCHEMA ext;
		CREATE TABLE users AS SELECT 'Ann@x'::citext AS email, 'a=>1'::hstore AS extra;
		CREATE FUNCTION twice(int) RETURNS int LANGUAGE sql AS 'SELECT 2 * $1'; CREATE FUNCTION ext.thrice(int) RETURNS int LANGUAGE sql AS 'SELECT 3 * $1';
		CREATE FUNCTION scribble() RETURNS void LANGUAGE sql SECURITY DEFINER AS 'DELETE FROM public.users'`)
	f := openFence(t, db.SuperuserDSN(), showAll)
	wantRows(t, f, "SELECT strpos(email, 'ANN'), email LIKE 'a%', extra->'a', akeys(extra), 'A'::citext = 'a' FROM users", "1,true,1,{a},true")
	wantRows(t, f, "SELECT ext.similarity('a', 'a'), 'a' OPERATOR(ext.%) 'a'", "1,true")
	for _, sql := range []string{"SELECT twice(1)", "SELECT ext.set_limit(0.1)", "SELECT dblink_get_connections()"} {
		wantError(t, f, sql, fault.Refused, "`functions`")
	}
	f = openFence(t, db.SuperuserDSN(), fence.Policy{ShowUnlisted: true, Functions: []string{"twice", "ext.thrice", "pg_typeof", "scribble"}})
	wantRows(t, f, "SELECT twice(1), public.twice(2), ext.thrice(1), pg_typeof(1), (4).twice", "2,4,3,integer,8")
	wantError(t, f, "SELECT scribble()", fault.Refused, "read-only")
	wantUnopened(t, db.DSN(), fence.Policy{Functions: []string{"thrice"}}, fault.Config, `"thrice"`)
}

func TestAPatternThatAFilterBuildsKeepsCaseOnCitext(t *testing.T) {
	db := newDatabase(t, `CREATE EXTENSION citext; CREATE TABLE notes(id int, path citext);
		INSERT INTO notes VALUES (1, 'acme/a'), (2, 'ACME/a')`)
	f := openFence(t, db.DSN(), fence.Policy{Tables: rules{"notes": {Rows: "path LIKE :org || '/%'"}}})
	result, err := f.Query(t.Context(), fence.Attributes{"org": {"acme"}}, "SELECT id FROM notes", fence.Limits{})
	if err != nil || fmt.Sprint(result.Rows) != "[[1]]" {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestAnAttributeIsNotCutToFitItsColumn(t *testing.T) {
	longest := strings.Repeat("a", 63)
	db := newDatabase(t, `CREATE TABLE notes AS SELECT 1 AS id, 'a'::"char" AS initial, '`+longest+`'::name AS owner`)
	for column, stored := range map[string]string{"initial": "a", "owner": longest} {
		f := openFence(t, db.DSN(), fence.Policy{Tables: rules{"notes": {Rows: column + " = :who"}}})
		for who, want := range map[string]int{stored: 1, stored + "b": 0} {
			result, err := f.Query(t.Context(), fence.Attributes{"who": {who}}, "SELECT id FROM notes", fence.Limits{})
			if err != nil || len(result.Rows) != want {
				t.Errorf("%s = %s: got %v, %v", column, who, result, err)
			}
		}
	}
}
