package enginetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/fence"
)

const maskedPeople = `
	CREATE TABLE members(id int PRIMARY KEY, email varchar(60), phone varchar(30), born date, name varchar(30), fee decimal(8,2));
	CREATE INDEX canary_emails ON members(email);
	INSERT INTO members VALUES
		(1, 'CANARY-z@b.example', 'CANARY 5550199', '1985-02-13', 'CANARY-é', 5.00),
		(2, 'CANARY@a@a.example', 'ab語', '2001-12-31', 'CANARY-é', 50.50),
		(3, 'CANARY＠none', NULL, NULL, 'CANARY-É', NULL),
		(4, NULL, 'CANARY🙂1234', '1985-11-01', NULL, 0.00);
	CREATE TABLE visits(id int PRIMARY KEY, who varchar(80), paid int);
	INSERT INTO visits VALUES (1, 'CANARY-É', 5), (2, 'CANARY-x', 0)`

func maskedRules() rules {
	return rules{
		"members": {Mask: map[string]fence.Mask{"email": "domain", "phone": "last4", "born": "year", "name": "hash", "fee": "hash"}},
		"visits":  {Columns: []string{"id"}, Mask: map[string]fence.Mask{"who": "hash", "paid": "hash"}},
	}
}

func (c *contract) masks(t testing.TB) {
	exec(t, c.db, maskedPeople)
	policy := showing(maskedRules())
	policy.MaskKey = "one"
	f := open(t, c.db, policy)
	for sql, want := range map[string]string{
		"SELECT email, phone, born FROM members ORDER BY id":                                "b.example,0199,1985;a.example,****,2001;NULL,NULL,NULL;NULL,1234,1985",
		"SELECT id FROM members WHERE email IS NOT NULL ORDER BY email":                     "2;1",
		"SELECT born + 1, count(*) FROM members WHERE born < 2000 GROUP BY born":            "1986,2",
		"SELECT count(*) FROM members WHERE email LIKE 'CANARY%' OR phone LIKE '%555%'":     "0",
		"SELECT count(*) FROM members WHERE email = 'CANARY-z@b.example'":                   "0",
		"SELECT count(DISTINCT name), count(name), min(length(name)) FROM members":          "2,3,20",
		"SELECT m.id FROM members m JOIN visits v ON v.who = m.name":                        "3",
		"SELECT m.id, v.id FROM members m JOIN visits v ON v.paid = m.fee ORDER BY m.id":    "1,1;4,2",
		"SELECT count(*) FROM members m JOIN (SELECT 'CANARY-É' AS name) n USING (name)":    "0",
		"SELECT email FROM members WHERE email IN ('a.example', 'b.example') ORDER BY 1":    "a.example;b.example",
		"SELECT id FROM members WHERE born IS NOT NULL ORDER BY born DESC, id DESC LIMIT 2": "2;4",
	} {
		wantRows(t, f, sql, want)
	}
	for _, sql := range []string{"SELECT * FROM members", "SELECT m FROM members m", "SELECT CAST(email AS int) FROM members WHERE phone > 1"} {
		if got := ask(t, f, sql); showsCanary(got.full(), "") {
			t.Errorf("%s reaches under a mask: %s", sql, got)
		}
	}

	c.maskedForms(t)
	c.maskedCollations(t)

	// Every engine gives the same pseudonym for one key, and another for another.
	const sql = "SELECT name FROM members WHERE id = 1"
	wantRows(t, f, sql, fmt.Sprint(fence.MaskHash.Apply("CANARY-é", f.Secrets()[len(f.Secrets())-1])))
	policy.MaskKey = "two"
	if other := ask(t, open(t, c.db, policy), sql); other.err != nil || other.text() == ask(t, f, sql).text() {
		t.Errorf("another key gave %s", other)
	}
	if members := visibleSchema(t, f).Find("members"); len(members.Indexes) > 0 || members.Column("born").Type != "integer" ||
		!strings.Contains(members.Column("email").Comment, "masked") {
		t.Errorf("the schema must describe the masks, and no index under one: %+v", members)
	}
	wantUnopened(t, c.db, showing(rules{"members": {Mask: map[string]fence.Mask{"emial": "domain"}}}), "emial")
	wantUnopened(t, c.db, showing(rules{"members": {Mask: map[string]fence.Mask{"email": "first4"}}}), "last4")
}

// maskedCollations has masks meet text in a collation of the application's own.
func (c *contract) maskedCollations(t testing.TB) {
	for i, collation := range pick(c.Dialect, []string{"NOCASE"}, []string{`"C"`},
		[]string{"utf8mb4_unicode_ci", "utf8mb4_bin", "latin1_swedish_ci", "utf16_general_ci", "utf8mb3_general_ci"}) {
		name := fmt.Sprint("leads", i)
		text := "varchar(20) COLLATE " + collation
		exec(t, c.db, fmt.Sprintf(`CREATE TABLE %[1]s(mail %[2]s, who %[2]s, phone bigint, site %[2]s, tail %[2]s);
			INSERT INTO %[1]s VALUES ('CANARY@a.example', 'CANARY', 5550199, 'a.example', '0199')`, name, text))
		f := open(t, c.db, showing(rules{name: {Mask: map[string]fence.Mask{"mail": "domain", "who": "hash", "phone": "last4"}}}))
		wantRows(t, f, "SELECT count(*) FROM "+name+" WHERE mail = site AND phone = tail AND who <> site", "1")
		wantRows(t, f, strings.ReplaceAll("SELECT count(*) FROM (SELECT mail FROM % UNION SELECT site FROM %) u "+
			"UNION ALL SELECT count(*) FROM (SELECT who FROM % UNION SELECT site FROM %) v", "%", name), "1;2")
		hashed := fence.TableRule{Mask: map[string]fence.Mask{"who": "hash"}}
		f = open(t, c.db, showing(rules{name: hashed, "leads0": hashed}))
		wantRows(t, f, "SELECT count(*) FROM leads0 a JOIN "+name+" b ON a.who = b.who", "1")
	}
}

// maskedForms tries values that are short, and dates as people write them.
func (c *contract) maskedForms(t testing.TB) {
	exec(t, c.db, `CREATE TABLE forms(id int PRIMARY KEY, pin varchar(20), born varchar(40));
		INSERT INTO forms VALUES (1, '4821', '13/02/1985'), (2, '語語語語語語', 'Wed Feb 13 10:00:00 +1000 1986'),
			(3, '5550199', '19870213'), (4, '7', '1988年2月13日'), (5, NULL, '1989'), (6, '12345', 'unknown')`)
	f := open(t, c.db, showing(rules{"forms": {Mask: map[string]fence.Mask{"pin": "last4", "born": "year"}}}))
	wantRows(t, f, "SELECT pin, born FROM forms ORDER BY id", "****,1985;****,1986;0199,1987;****,1988;NULL,1989;****,NULL")
	wantRows(t, f, "SELECT count(*) FROM forms WHERE pin = '4821'", "0")

	const id = "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"
	exec(t, c.db, `CREATE TABLE contacts(id int PRIMARY KEY, address varchar(60), ref varchar(36));
		INSERT INTO contacts VALUES (1, 'Ann <ann@a.example>, CANARY', `+id+`), (2, '{"to":"b@例え.jp","n":"CANARY"}', NULL),
			(3, 'ftp://c:pw@c-1.example/CANARY', NULL), (4, 'd@d.example`+"\n"+`CANARY', NULL), (5, 'meet @ CANARY', NULL)`)
	f = open(t, c.db, showing(rules{"contacts": {Mask: map[string]fence.Mask{"address": "domain"}}}))
	wantRows(t, f, "SELECT address FROM contacts ORDER BY id", "a.example;例え.jp;c-1.example;d.example;")

	if c.db.Exec(t.Context(), "CREATE TABLE devices(ref uuid); INSERT INTO devices VALUES ("+id+")") == nil { // MySQL has none
		hashed := fence.TableRule{Mask: map[string]fence.Mask{"ref": "hash"}}
		f = open(t, c.db, showing(rules{"contacts": hashed, "devices": hashed}))
		wantRows(t, f, "SELECT id FROM contacts JOIN devices USING (ref)", "1")
	}
}

func (c *contract) lists(t testing.TB) {
	exec(t, c.db, `CREATE TABLE shops(id int PRIMARY KEY, region varchar(20), zone int);
		INSERT INTO shops VALUES (1, 'north', 1), (2, 'west', 2), (3, 'North', 3), (4, 'north,west', 1), (5, 'it''s', NULL), (6, NULL, 2)`)
	for _, try := range []struct {
		filter string
		values []string
		want   string
	}{
		{"region IN :some", []string{"north", "west", "north"}, "1;2"},
		{"region IN (:some)", []string{"it's", `"west"`, "north,west"}, "4;5"},
		{"region IN :some", []string{"North"}, "3"},
		{"region NOT IN :some", []string{"north", "west"}, "3;4;5"},
		{"region IN :some", nil, ""},
		{"region NOT IN :some", nil, ""},
		{"zone IN :some AND id > 1", []string{"1", "3"}, "3;4"},
		{"zone NOT IN :some", []string{"1", "3"}, "2;6"},
		{"id IN (SELECT zone FROM shops WHERE region IN :some)", []string{"west", "North"}, "2;3"},
	} {
		f := open(t, c.db, showing(rules{"shops": {Columns: []string{"id"}, Rows: try.filter}}))
		for _, sql := range []string{"SELECT id FROM shops ORDER BY id", "SELECT a.id + 0 FROM shops a JOIN shops b ON a.id = b.id ORDER BY 1"} {
			if got := outcomeOf(f.Query(t.Context(), fence.Attributes{"some": try.values}, sql, roomy)); got.err != nil || got.text() != try.want {
				t.Errorf("%s, where %s, as %q\n got: %s\nwant: %s", sql, try.filter, try.values, got, try.want)
			}
		}
	}
}

// exactAttributes gives the tenant's column each type that takes different names for equal.
func (c *contract) exactAttributes(t testing.TB) {
	exec(t, c.db, pick(c.Dialect, "SELECT 1", `CREATE EXTENSION citext; DO $$ BEGIN
		CREATE COLLATION blind (provider = icu, locale = 'und@colStrength=primary', deterministic = false);
		EXCEPTION WHEN feature_not_supported THEN CREATE COLLATION blind FROM "C"; END $$`, "SELECT 1"))
	for i, kind := range pick(c.Dialect,
		[]string{"TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM", ""}, []string{"citext", "text COLLATE blind"},
		[]string{"varchar(9)", "varchar(9) CHARACTER SET latin1", "varchar(9) COLLATE utf8mb4_bin"}) {
		name := fmt.Sprintf("accounts%d", i)
		exec(t, c.db, "CREATE TABLE "+name+"(id int PRIMARY KEY, org "+kind+"); CREATE INDEX by_org"+name+" ON "+name+"(org);"+
			"INSERT INTO "+name+" VALUES (1, 'acme'), (2, 'ACME'), (3, 'ácme '), (4, 'acme '), (5, '1.1'), (6, '1.10'), (7, 7), (8, '07')")
		for _, filter := range []string{
			"org = :org", ":org = org", "org IN :org", "id IN (SELECT id FROM " + name + " a WHERE a.org = :org)",
			pick(c.Dialect, "org = :org", "org = CAST(:org AS text)", "org = CAST(:org AS CHAR)"),
			pick(c.Dialect, "org = (:org)", "org = (:org)", "(org, 1) IN ((:org, 1), (:org, 2))"), "org = coalesce(:org, '')",
			"org IN (SELECT :org)", "org IN (SELECT :org UNION SELECT a.org FROM " + name + " a WHERE a.id < 0)",
			"org IN (SELECT a.org FROM " + name + " a WHERE a.id < 0 UNION SELECT :org)",
			"NOT (org <> :org)", pick(c.Dialect, "org IS :org AND :org IS org AND org IS NOT DISTINCT FROM :org",
				"org IS NOT DISTINCT FROM :org", "org <=> :org"),
		} {
			// With no type, a number equals no text there, and PostgreSQL refuses to choose between two collations.
			if (kind == "" || kind == "text COLLATE blind") && strings.Contains(filter, "SELECT :org") {
				continue
			}
			f := open(t, c.db, showing(rules{name: {Columns: []string{"id"}, Rows: filter}}))
			for value, want := range map[string]string{"acme": "1", "ACME": "2", "1.1": "5", "7": "7", "07": "8"} {
				if got := askAs(t, f, "org", value, "SELECT id FROM "+name); got.err != nil || got.text() != want {
					t.Errorf("%s on %q, as %q: got %s; want the row %s", filter, kind, value, got, want)
				}
			}
		}
	}
}
