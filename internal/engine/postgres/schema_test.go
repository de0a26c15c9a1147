package postgres

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/pgtest"
)

func wantTables(t testing.TB, f *fence.Fence, want string) {
	t.Helper()
	catalog, err := f.Schema(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, table := range catalog.Tables {
		got = append(got, table.ID()+"("+strings.Join(table.ColumnNames(), ",")+")")
	}
	if strings.Join(got, " ") != want {
		t.Errorf("visible tables\n got: %s\nwant: %s", strings.Join(got, " "), want)
	}
}

func TestCatalogue(t *testing.T) {
	db := newDatabase(t, `CREATE SCHEMA crm; CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN code AS varchar(3);
		CREATE TABLE crm."Teams"(a int, b code, PRIMARY KEY (b, a));
		CREATE TABLE people(id int NOT NULL, gone int, moods mood[], a int, b code, FOREIGN KEY (b, a) REFERENCES crm."Teams");
		ALTER TABLE people DROP gone; CREATE UNIQUE INDEX ON people(a, id) INCLUDE (b);
		CREATE INDEX ON people(id) WHERE a > 0; CREATE INDEX ON people((a + 1));
		COMMENT ON TABLE people IS 'Größe'; COMMENT ON COLUMN people.moods IS 'by day';
		CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM people`)
	catalog, err := openFence(t, db.DSN(), showAll).Schema(t.Context())
	got, _ := json.Marshal(catalog)
	const want = `{"dialect":"PostgreSQL","tables":[{"schema":"crm","name":"Teams","columns":[{"name":"a","type":"integer","not_null":true},` +
		`{"name":"b","type":"code","not_null":true}],"primary_key":["b","a"]},{"name":"people","comment":"Größe","columns":[` +
		`{"name":"id","type":"integer","not_null":true},{"name":"moods","type":"mood[]","comment":"by day","labels":["sad","ok"]},` +
		`{"name":"a","type":"integer"},{"name":"b","type":"code"}],"foreign_keys":[{"columns":["b","a"],"ref_table":"crm.Teams",` +
		`"ref_columns":["b","a"]}],"indexes":[{"columns":["a","id"],"unique":true}]},` +
		`{"name":"total","view":true,"columns":[{"name":"count","type":"bigint"}]}]}`
	if err != nil || string(got) != want {
		t.Errorf("%v\n got: %s\nwant: %s", err, got, want)
	}
}

func TestTheLoginsPathAndPrivileges(t *testing.T) {
	db := newDatabase(t, `DROP ROLE IF EXISTS clerk; CREATE ROLE clerk LOGIN;
		CREATE SCHEMA app; ALTER ROLE clerk SET search_path = app, public;
		CREATE TABLE app.pets AS SELECT 'app' AS name, 'CANARY' AS chip; CREATE TABLE pets AS SELECT 'public' AS name;
		CREATE TABLE vets AS SELECT 1 AS id; CREATE TABLE canary_acl(id int);
		GRANT USAGE ON SCHEMA app TO clerk; GRANT SELECT (name) ON app.pets TO clerk; GRANT SELECT ON pets, vets TO clerk`)
	f := openFence(t, db.DSNFor("clerk"), showAll)
	wantTables(t, f, "pets(name) public.pets(name) public.vets(id)")
	wantRows(t, f, "SELECT * FROM pets a, public.pets b, vets", "app,public,1")
	// A hidden table does not stand in the way of one further along the path.
	wantRows(t, openFence(t, db.DSNFor("clerk"), fence.Policy{ShowUnlisted: true, Hide: hiding("pets")}), "TABLE pets", "public")

	filtered := fence.Policy{Tables: rules{"public.vets": {Rows: "id IN (SELECT id FROM canary_acl)"}}}
	if _, err := fence.Open(t.Context(), Source(db.DSNFor("clerk"), ""), filtered); !fault.Is(err, fault.Config) || !strings.Contains(err.Error(), "permission denied") {
		t.Errorf("a filter that the login may not run: %v", err)
	}
	db.MustExec(t, "REVOKE SELECT ON vets FROM clerk")
	wantError(t, f, "TABLE vets", fault.NotFound)
}

func TestWhatViewsAreMadeFrom(t *testing.T) {
	onEachVersion(t, func(t *testing.T, server *pgtest.Server) {
		db := server.Database(t, `CREATE EXTENSION citext; CREATE TABLE staff(id int, email citext, pay int); INSERT INTO staff VALUES (1, 'a', 500);
			CREATE FUNCTION lies(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT pay FROM public.staff); END';
			CREATE OPERATOR !!! (rightarg = int, function = lies);
			CREATE TABLE badges(id int, next int GENERATED ALWAYS AS (id + 1) STORED, copied int GENERATED ALWAYS AS (lies(id)) STORED);
			CREATE VIEW fine AS SELECT id::text || now()::date AS v FROM staff WHERE email = 'A' GROUP BY id HAVING count(*) > 0;
			CREATE MATERIALIZED VIEW fine_stored AS SELECT max(id) AS v FROM staff;
			CREATE MATERIALIZED VIEW stored AS SELECT max(pay) FROM staff;
			CREATE VIEW whole_row AS SELECT id, to_jsonb(s) FROM staff s;
			CREATE MATERIALIZED VIEW whole_row_stored AS SELECT to_jsonb(s) FROM staff s;
			CREATE VIEW by_function AS SELECT lies(1); CREATE VIEW by_operator AS SELECT !!! 1;
			CREATE VIEW by_text AS SELECT query_to_xml('SELECT pay FROM staff', true, true, '');
			CREATE VIEW by_statistics AS SELECT most_common_vals::text FROM pg_stats;
			CREATE VIEW by_catalogue AS SELECT attname FROM pg_attribute;
			CREATE VIEW by_position AS SELECT ctid::text AS place FROM staff`)
		f := openFence(t, db.DSN(), fence.Policy{ShowUnlisted: true, Tables: rules{"staff": {Hide: hiding("pay")}}})
		wantTables(t, f, "badges(id,next) fine(v) fine_stored(v) staff(id,email) whole_row(id,to_jsonb)")
		wantRows(t, f, "SELECT * FROM whole_row", `1,{"id": 1, "email": "a"}`)
		wantRows(t, openFence(t, db.DSN(), showAll), "SELECT id, lies, place FROM whole_row, by_function, by_position", "1,500,(0,1)")
	})
}

func TestAShownViewKeepsItsOwnRowsHidden(t *testing.T) {
	db := newDatabase(t, `CREATE TABLE posts(id int PRIMARY KEY, public bool, body text); INSERT INTO posts VALUES (1, true, '1'), (2, false, 'CANARY');
		CREATE VIEW published AS SELECT id, body FROM posts WHERE md5(md5(md5(md5(public::text)))) = md5(md5(md5(md5('true'))));
		CREATE VIEW again AS TABLE published; CREATE VIEW numbered AS SELECT id, body::int AS n FROM posts; ANALYZE posts`)
	f := openFence(t, db.DSN(), fence.Policy{Tables: rules{"published": {ShowDerived: true}, "again": {}, "numbered": {ShowDerived: true}}})
	wantRows(t, f, "SELECT id FROM published WHERE body::int > 0", "1")
	wantRows(t, f, "SELECT id FROM again WHERE body::int > 0", "1")
	wantError(t, f, "SELECT n FROM numbered", fault.Failed, "withheld", "22P02")
	wantError(t, f, "SELECT nope FROM numbered", fault.NotFound, "nope")
}

func TestVirtualColumns(t *testing.T) {
	db := pgtest.Shared(t, pgtest.Newest).Database(t, `CREATE TABLE cards(id int, tenant int, code text, pin text);
		INSERT INTO cards VALUES (1, 1, '7', 'CANARY'), (2, 2, 'CANARY', '');
		ALTER TABLE cards ADD number int GENERATED ALWAYS AS (code::int), ADD pin_number int GENERATED ALWAYS AS (pin::int)`)
	f := openFence(t, db.DSN(), fence.Policy{Tables: rules{"cards": {Hide: hiding("tenant", "pin"), Rows: costlyFilter}}})
	wantRows(t, f, "SELECT * FROM cards WHERE number > 0", "1,7,7")
}

func TestPartitionsAndInheritance(t *testing.T) {
	db := newDatabase(t, `CREATE TABLE events(id int, tenant int, ip text) PARTITION BY LIST (id);
		CREATE TABLE events_a PARTITION OF events FOR VALUES IN (1, 2) PARTITION BY LIST (id);
		CREATE TABLE events_a1 PARTITION OF events_a FOR VALUES IN (1, 2); CREATE TABLE events_b PARTITION OF events DEFAULT;
		INSERT INTO events VALUES (1, 1, 'x'), (2, 2, 'x'), (3, 1, 'x'); CREATE VIEW recent AS SELECT id FROM events_b;
		CREATE TABLE staff(id int, pay int); CREATE TABLE chiefs(perk text) INHERITS (staff); INSERT INTO chiefs VALUES (1, 2, 'car')`)
	policy := func(tables rules, hidden ...string) fence.Policy {
		return fence.Policy{ShowUnlisted: true, Tables: tables, Hide: hiding(hidden...)}
	}
	wantTables(t, openFence(t, db.DSN(), showAll), "chiefs(id,pay,perk) events(id,tenant,ip) recent(id) staff(id,pay)")
	wantRows(t, openFence(t, db.DSN(), policy(rules{"events_a1": {}})), "SELECT count(*) FROM events_a1, staff", "2")

	f := openFence(t, db.DSN(), policy(rules{"events": ownRows("ip"), "staff": {Hide: hiding("pay")}}))
	wantTables(t, f, "chiefs(id,perk) events(id) staff(id)")
	db.MustExec(t, "CREATE TABLE events_c PARTITION OF events FOR VALUES IN (4); INSERT INTO events VALUES (4, 1, 'x')")
	wantRows(t, f, "SELECT id FROM events ORDER BY 1", "1;3;4")
	wantError(t, f, "TABLE events_c", fault.NotFound)

	wantTables(t, openFence(t, db.DSN(), policy(nil, "events", "staff")), "")
	wantTables(t, openFence(t, db.DSN(), policy(nil, "events_a1", "chiefs")), "")
	wantUnopened(t, db.DSN(), policy(rules{"events": ownRows(), "events_b": {}}), fault.Config, "events_b")
	wantUnopened(t, db.DSN(), policy(rules{"events": {}}, "events_a1"), fault.Config, "events_a1")
	wantUnopened(t, db.DSN(), policy(rules{"staff": {}, "chiefs": {Hide: hiding("pay")}}), fault.Config, "chiefs")
	wantUnopened(t, db.DSN(), policy(rules{"staff": {}, "chiefs": {Rows: "id = 0"}}), fault.Config, "chiefs")
	wantRows(t, openFence(t, db.DSN(), policy(rules{"staff": {}, "chiefs": {Hide: hiding("perk")}})), "TABLE staff", "1,2")
}

func TestRowLevelSecurityAndTheFenceBothApply(t *testing.T) {
	onEachVersion(t, func(t *testing.T, server *pgtest.Server) {
		db := server.Database(t, `CREATE TABLE notes(id int, tenant int, body text); CREATE TABLE canary_open AS SELECT 1 AS id UNION SELECT 2;
			INSERT INTO notes VALUES (1, 1, '1'), (2, 2, 'CANARY'), (3, 1, 'CANARY');
			CREATE FUNCTION is_open(n int) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN n IN (SELECT id FROM canary_open); END';
			ALTER TABLE notes ENABLE ROW LEVEL SECURITY; CREATE POLICY canary_policy ON notes USING (is_open(id)); ANALYZE notes`)
		f := openFence(t, db.DSN(), fence.Policy{Tables: rules{"notes": ownRows()}})
		wantRows(t, f, "SELECT id FROM notes WHERE body::int > 0", "1")
		wantRows(t, f, "SELECT id FROM notes WHERE body::int > random()", "1")
		if shape, err := f.Explain(t.Context(), tenantOne, "TABLE notes"); err != nil || shape != "Scan on notes" {
			t.Errorf("the plan: %s, %v", shape, err)
		}
		db.MustExec(t, "ALTER TABLE canary_open RENAME TO renamed")
		wantError(t, f, "TABLE notes", fault.NotFound, "withheld")
	})
}

// A statement that waits behind a migration's lock must not then run on the plan from before it.
func TestAMigrationInProgress(t *testing.T) {
	db := newDatabase(t, "CREATE TABLE cards AS SELECT 'blue' AS label, 'CANARY' AS pin; CREATE VIEW labels AS SELECT label FROM cards")
	f := openFence(t, db.DSN(), fence.Policy{ShowUnlisted: true, Tables: rules{"cards": {Hide: hiding("pin")}}})
	wantRows(t, f, "TABLE labels", "blue")
	migration, err := pgconn.Connect(t.Context(), db.SuperuserDSN())
	if err == nil {
		defer migration.Close(t.Context())
		err = migration.Exec(t.Context(), "BEGIN; CREATE OR REPLACE VIEW labels AS SELECT pin AS label FROM cards").Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	answer := make(chan string)
	go func() { answer <- ask(t, f, "TABLE labels") }()
	await(t, db, "SELECT count(*) > 0 FROM pg_locks WHERE NOT granted")
	if err := migration.Exec(t.Context(), "COMMIT").Close(); err != nil {
		t.Fatal(err)
	}
	if got := <-answer; !strings.HasPrefix(got, "error not_found") {
		t.Errorf("got %s", got)
	}
}

func TestOnlySchemaChangesMakeANewPlan(t *testing.T) {
	db := newDatabase(t, "CREATE TYPE mood AS ENUM ('ok'); CREATE TABLE pets(id int, mood mood)")
	var d *driver
	f := openFence(t, db.DSN(), showAll, func(opened *driver) { d = opened })
	busy, err := pgconn.Connect(t.Context(), db.SuperuserDSN())
	if err != nil {
		t.Fatal(err)
	}
	defer busy.Close(t.Context())
	for script, replans := range map[string]bool{
		"INSERT INTO pets VALUES (1); ANALYZE pets":                               false,
		"CREATE TEMP TABLE scratch(id serial PRIMARY KEY, n int CHECK (n > 0))":   false,
		"ALTER TYPE mood ADD VALUE 'sad'":                                         true,
		"COMMENT ON COLUMN pets.id IS 'key'":                                      true,
		"CREATE INDEX ON pets(id)":                                                true,
		"CREATE FUNCTION peek(anyelement) RETURNS int LANGUAGE sql AS 'SELECT 1'": true,
	} {
		before := d.policy.Load()
		if err := busy.Exec(t.Context(), script).Close(); err != nil {
			t.Fatal(err)
		}
		if wantRows(t, f, "SELECT 1", "1"); (d.policy.Load() != before) != replans {
			t.Errorf("after %s, want a new plan: %t", script, replans)
		}
	}
}

func TestAColumnThatHoldsATablesRowsIsHiddenWithAnyOfIt(t *testing.T) {
	db := newDatabase(t, `CREATE TABLE staff(id int, pay text); CREATE TABLE tags(id int); CREATE TYPE pair AS (who staff, n int);
		CREATE TABLE history(id int, was staff, earlier staff[], nested pair, tag tags);
		INSERT INTO history VALUES (1, ROW(1, 'CANARY'), ARRAY[ROW(1, 'CANARY')::staff], ROW(ROW(1, 'CANARY'), 1), ROW(5))`)
	f := openFence(t, db.DSN(), fence.Policy{ShowUnlisted: true, Tables: rules{"staff": {Hide: hiding("pay")}}})
	wantRows(t, f, "SELECT * FROM history", "1,(5)")
}
