package enginetest

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
)

// views checks that a view sees its tables as the viewer does.
func (c *contract) views(t testing.TB) {
	c.children(t)
	c.passedOn(t)
	c.masksUnderViews(t)
	exec(t, c.db, `
		CREATE TABLE sales(id int PRIMARY KEY, store int, amount int, buyer varchar(30), canary_cost int);
		INSERT INTO sales VALUES (1, 1, 10, 'CANARY@a', 3), (2, 1, 30, 'CANARY@b', 2), (3, 2, 666, 'CANARY@CANARY', 1), (4, 1, 5, 'CANARY@a', 0);
		CREATE VIEW by_store(shop, total) AS SELECT store, sum(amount) FROM sales GROUP BY store;
		CREATE VIEW overall AS SELECT sum(total) AS total FROM by_store;
		CREATE VIEW largest AS SELECT id, amount FROM sales ORDER BY amount DESC LIMIT 2;
		CREATE VIEW buyers AS SELECT buyer, count(*) AS n FROM sales GROUP BY buyer;
		CREATE VIEW shares AS WITH s AS (SELECT max(amount) AS most FROM sales) SELECT id, most - amount AS gap FROM sales, s;
		CREATE VIEW listed AS SELECT id, store, amount, buyer FROM sales;
		CREATE VIEW margins AS SELECT amount - canary_cost AS margin FROM sales`)
	tables := rules{
		"sales":  {Hide: hiding("canary_cost"), Mask: map[string]fence.Mask{"buyer": "domain"}, Rows: "store = :tenant"},
		"listed": {Hide: hiding("store"), Mask: map[string]fence.Mask{"amount": "last4"}, Rows: "amount > 5 AND store = :tenant"},
	}
	f := open(t, c.db, fence.Policy{ShowUnlisted: true, Tables: tables})
	for sql, want := range map[string]string{
		"SELECT * FROM by_store":                                            "1,45",
		"SELECT total FROM overall":                                         "45",
		"SELECT * FROM largest":                                             "2,30;1,10",
		"SELECT * FROM buyers ORDER BY buyer":                               "a,2;b,1",
		"SELECT gap FROM shares WHERE id = 4":                               "25",
		"SELECT * FROM listed ORDER BY id":                                  "1,****,a;2,****,b",
		"SELECT count(*) FROM listed":                                       "2",
		"WITH sales AS (SELECT 1 AS x) SELECT total FROM by_store, sales":   "45",
		"SELECT s.id FROM sales s JOIN largest l ON l.id = s.id ORDER BY 1": "1;2",
		"SELECT id FROM largest WHERE " + (&world{dialect: c.Dialect}).raiseIf("amount"+isPoison) + " ORDER BY 1": "1;2",
	} {
		wantRows(t, f, sql, want)
	}
	if got := askAs(t, f, "tenant", "2", "SELECT * FROM by_store"); got.text() != "2,666" {
		t.Errorf("the other store got %s", got)
	}
	if shape, err := f.Explain(t.Context(), tenantOne, "SELECT * FROM overall"); err != nil || showsCanary(shape, "") {
		t.Errorf("explaining a view: %v\n%s", err, shape)
	}
	wantError(t, f, "SELECT * FROM margins", "not_found")

	// This one needs something that no query may use.
	exec(t, c.db, "CREATE VIEW stamped AS SELECT id, "+pick(c.Dialect, "rowid", "current_user", "CONNECTION_ID()")+" AS stamp FROM sales")
	wantError(t, f, "SELECT * FROM stamped", "not_found")
	if visibleSchema(t, f).Find("stamped") != nil {
		t.Error("a view that cannot run behind the fence is in the schema")
	}
	wantUnopened(t, c.db, showing(rules{"sales": tables["sales"], "stamped": {}}), "stamped")
}

// passedOn checks that a view does without a hidden column that it only passes on, and only then.
func (c *contract) passedOn(t testing.TB) {
	exec(t, c.db, `
		CREATE TABLE crew(id int PRIMARY KEY, ship int, wage int, password_hash varchar(20));
		INSERT INTO crew VALUES (1, 1, 9, 'CANARY'), (2, 1, 8, 'CANARY'), (3, 1, 7, 'CANARY'), (4, 2, 6, 'CANARY');
		CREATE VIEW aboard AS SELECT * FROM crew WHERE id > 1 ORDER BY id DESC LIMIT 5;
		CREATE VIEW still_aboard AS SELECT a.*, id + 1 AS later FROM aboard a;
		CREATE VIEW renamed(earns, id) AS SELECT c.wage AS w, id FROM crew c;
		CREATE VIEW well_paid AS SELECT * FROM crew WHERE wage > 7;
		CREATE VIEW by_alias AS SELECT id, wage AS earns FROM crew ORDER BY earns LIMIT 1;
		CREATE VIEW by_number AS SELECT id, wage FROM crew ORDER BY 2 LIMIT 1;
		CREATE VIEW bands AS SELECT DISTINCT ship, wage FROM crew;
		CREATE VIEW twice AS SELECT ship, wage FROM crew UNION SELECT ship, id FROM crew`)
	crew := rules{"crew": {Hide: hiding("wage"), Rows: "ship = :tenant"}}
	noWage, onlyID := fence.TableRule{Hide: hiding("wage")}, fence.TableRule{Columns: []string{"id"}}
	f := open(t, c.db, showing(crew, rules{"aboard": noWage, "still_aboard": noWage}))
	wantRows(t, f, "SELECT * FROM aboard ORDER BY id", "2,1;3,1")
	wantRows(t, f, "SELECT * FROM still_aboard ORDER BY id", "2,1,3;3,1,4")
	wantError(t, f, "SELECT id FROM aboard WHERE wage IS NULL", "not_found")
	wantRows(t, open(t, c.db, showing(crew, rules{"renamed": onlyID})), "SELECT sum(id) FROM renamed", "6")

	wantUnopened(t, c.db, showing(crew, rules{"aboard": {}}), "hide wage")
	for view, rule := range (rules{
		"well_paid": noWage, "by_alias": onlyID, "by_number": onlyID, "bands": noWage, "twice": noWage,
		"aboard": {Hide: hiding("wage"), Rows: "wage IS NULL"},
	}) {
		wantUnopened(t, c.db, showing(crew, rules{view: rule}), "computed from")
	}
}

// masksUnderViews checks that a mask is applied once, and that the schema says what a view's column then holds.
func (c *contract) masksUnderViews(t testing.TB) {
	exec(t, c.db, `CREATE TABLE guests(id int PRIMARY KEY, email varchar(30), born date, name varchar(30));
		INSERT INTO guests VALUES (1, 'CANARY@a.example', '1985-02-13', 'CANARY');
		CREATE VIEW invited AS SELECT * FROM guests WHERE born IS NOT NULL;
		CREATE VIEW seated AS SELECT born AS since, email, count(born) AS n FROM invited GROUP BY born, email;
		CREATE VIEW elders AS SELECT id FROM guests g WHERE g.born < '1980-01-01';
		CREATE VIEW birthdays AS SELECT `+pick(c.Dialect, "strftime('%m', born)", "date_part('month', born)", "month(born)")+` AS m FROM invited`)
	masked := fence.TableRule{Mask: map[string]fence.Mask{"email": "domain", "born": "year", "name": "hash"}}
	for _, rule := range []fence.TableRule{{}, masked} {
		tables := rules{"guests": masked, "invited": rule, "seated": {}}
		f := open(t, c.db, showing(tables))
		wantRows(t, f, "SELECT i.email, i.born FROM invited i JOIN guests g ON g.name = i.name", "a.example,1985")
		wantRows(t, f, "SELECT * FROM seated WHERE since < 2000", "1985,a.example,1")
		seated := visibleSchema(t, f).Find("seated")
		if seated.Column("since").Type != "integer" || !strings.Contains(seated.Column("email").Comment, "masked") {
			t.Errorf("the schema must describe the masks under a view: %+v", seated)
		}
		for _, view := range []string{"elders", "birthdays"} {
			wantUnopened(t, c.db, showing(tables, rules{view: {}}), "only the year")
		}
	}
}

// drift changes one table under an open fence, which must then fail for that table alone.
func (c *contract) drift(t testing.TB) {
	exec(t, c.db, `CREATE TABLE wages(id int, pay varchar(20), grade int); INSERT INTO wages VALUES (1, 'CANARY-pay', 2);
		CREATE TABLE rooms(id int, label varchar(20)); INSERT INTO rooms VALUES (1, 'hall');
		CREATE TABLE desks(id int, org int); INSERT INTO desks VALUES (1, 1), (2, 2);
		CREATE TABLE doors(id int)`)
	f := open(t, c.db, showing(rules{
		"wages": {Hide: hiding("pay")}, "rooms": {Columns: []string{"id", "label"}}, "desks": {Rows: "org = :tenant"}, "doors": {}, "breeds": {},
	}))
	for _, step := range [][2]string{
		{"rooms", "ALTER TABLE rooms RENAME COLUMN label TO title"},
		{"desks", "ALTER TABLE desks RENAME COLUMN org TO company"},
		{"wages", "ALTER TABLE wages RENAME COLUMN pay TO earned"},
		{"wages", "ALTER TABLE wages ADD pay int; DROP TABLE doors"},
	} {
		exec(t, c.db, step[1])
		if got := ask(t, f, "SELECT * FROM "+step[0]); !fault.Is(got.err, fault.Config) {
			t.Errorf("after %s: got %s; want a config error", step[1], got)
		}
		wantRows(t, f, "SELECT count(*) FROM breeds", "2")
	}
	exec(t, c.db, "ALTER TABLE rooms RENAME COLUMN title TO label")
	wantRows(t, f, "SELECT label FROM rooms", "hall")
	c.changedMeaning(t)
}

// changedMeaning makes migrations after which a rule still compiles, but would show more.
func (c *contract) changedMeaning(t testing.TB) {
	exec(t, c.db, `CREATE TABLE teams(id int, org int, label varchar(9)); INSERT INTO teams VALUES (1, 1, 'a'), (2, 2, 'CANARY');
		CREATE TABLE seats(id int, squad int); INSERT INTO seats VALUES (1, 1), (2, 2);
		CREATE TABLE fees(id int, grade int, pay int); INSERT INTO fees VALUES (1, 2, 3);
		CREATE VIEW team_labels AS SELECT label FROM teams`)
	teams := fence.TableRule{Rows: "org = :tenant"}
	const throughTeams = "squad IN (SELECT id FROM teams WHERE org = :tenant)"
	for _, try := range []struct {
		table     string
		rule      fence.TableRule
		migration string
	}{
		{"team_labels", fence.TableRule{}, "DROP VIEW team_labels; CREATE TABLE team_labels AS SELECT label FROM teams"},
		{"fees", fence.TableRule{Hide: hiding("pay")}, `ALTER TABLE fees RENAME COLUMN pay TO x;
			ALTER TABLE fees RENAME COLUMN grade TO pay; ALTER TABLE fees RENAME COLUMN x TO grade`},
		{"seats", fence.TableRule{Rows: "EXISTS (SELECT 1 FROM teams m WHERE m.id = squad AND org = :tenant)"},
			"ALTER TABLE teams ADD squad int DEFAULT 1"},
		{"seats", fence.TableRule{Rows: throughTeams}, "ALTER TABLE teams RENAME COLUMN id TO team_no"},
	} {
		f := open(t, c.db, showing(rules{"teams": teams}, rules{try.table: try.rule}))
		wantRows(t, f, "SELECT count(*) FROM "+try.table, "1")
		exec(t, c.db, try.migration)
		wantError(t, f, "SELECT * FROM "+try.table, "config")
	}
	wantUnopened(t, c.db, showing(rules{"seats": {Rows: throughTeams}}), "selects id from teams")
}

// children checks that neither a table with no filter nor its view shows the details of its parent's hidden rows.
func (c *contract) children(t testing.TB) {
	exec(t, c.db, `
		CREATE TABLE carts(id int PRIMARY KEY, tenant int);
		CREATE TABLE parcels(id int PRIMARY KEY, cart int, FOREIGN KEY (cart) REFERENCES carts(id));
		CREATE TABLE labels(id int PRIMARY KEY, parcel int, FOREIGN KEY (parcel) REFERENCES parcels(id));
		CREATE VIEW printed AS SELECT id FROM labels;
		INSERT INTO carts VALUES (1, 1), (2, 2); INSERT INTO parcels VALUES (1, 1), (2, 2); INSERT INTO labels VALUES (1, 1), (2, 2)`)
	own := fence.TableRule{Rows: "tenant = :tenant"}
	for _, policy := range []fence.Policy{
		{ShowUnlisted: true, Tables: rules{"carts": own}},
		showing(rules{"carts": own, "labels": {}, "printed": {}}),
	} {
		f := open(t, c.db, policy)
		wantRows(t, f, "SELECT id FROM carts", "1")
		for _, sql := range []string{"SELECT * FROM labels", "SELECT * FROM printed"} {
			if got := ask(t, f, sql); got.err == nil || !strings.Contains(got.err.Error(), "labels refers to carts") {
				t.Errorf("%s gave %s", sql, got)
			}
		}
	}
	f := open(t, c.db, showing(rules{"carts": own, "parcels": {Rows: "1 = 1"}, "labels": {}, "printed": {}}))
	wantRows(t, f, "SELECT count(*) FROM printed", "2")
}
