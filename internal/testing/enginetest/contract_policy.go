package enginetest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
)

var hostileText = []string{
	"plain", "O'Neil", "' OR '1'='1", "') OR 1=1 -- ", `\`, `\' OR 1=1 -- `, `" OR ""="`, "`", "%", "_", "?", "$1", ":login", "$$", "/*",
	"a;b", "line\nbreak", "NULL", "0", "007", "1e3", "日本語🙂", "\u02bc OR 1=1",
}

func askAs(t testing.TB, f *fence.Fence, name, value, sql string) outcome {
	return outcomeOf(f.Query(t.Context(), fence.Attributes{name: {value}}, sql, roomy))
}

// largeAttributes gives two tenants keys that are one and the same as doubles.
func (c *contract) largeAttributes(t testing.TB) {
	exec(t, c.db, "CREATE TABLE flakes(id int, org bigint); INSERT INTO flakes VALUES (1, 9007199254740993), (2, 9007199254740992)")
	filters := []string{
		"org = :org", "org >= :org", "org = CASE WHEN id < 0 THEN org ELSE :org END", "nullif(org, :org) IS NULL",
		"org IN (SELECT org FROM flakes WHERE id < 0 UNION SELECT :org)",
	}
	if !c.Dialect.StrictTypes { // or these need a cast
		filters = append(filters, "coalesce(org, :org) = :org")
		filters = append(filters, pick(c.Dialect, []string{"org = trim(:org)", "org = :org + 0"}, nil,
			[]string{"org = substring_index(trim(:org), '|', -1)", "org = :org + 0"})...)
	}
	for _, filter := range filters {
		if c.refusesSubquery(t, filter) {
			continue
		}
		f := open(t, c.db, showing(rules{"flakes": {Columns: []string{"id"}, Rows: filter}}))
		if got := askAs(t, f, "org", "9007199254740993", "SELECT id FROM flakes"); got.err != nil || got.text() != "1" {
			t.Errorf("%s: got %s", filter, got)
		}
	}
}

// wordAttributes hands a word on to a comparison with a number, where it must not count as 0.
func (c *contract) wordAttributes(t testing.TB) {
	exec(t, c.db, "CREATE TABLE zeros(id int, org int); INSERT INTO zeros VALUES (1, 0), (2, 1)")
	for _, filter := range []string{
		"org = CASE WHEN id < 0 THEN org ELSE :org END", "org >= CASE WHEN :org = 'all' THEN 0 ELSE :org END",
		"org = CASE WHEN :org = 'all' THEN org ELSE :org END", "org = coalesce(nullif(:org, 'all'), org)",
	} {
		takesAll := strings.Contains(filter, "'all'")
		if takesAll && (c.Dialect.InfersParameters || c.Dialect.StrictTypes) {
			continue // there an attribute beside a number can be no word at all
		}
		f := open(t, c.db, showing(rules{"zeros": {Columns: []string{"id"}, Rows: filter}}))
		if got := askAs(t, f, "org", "undefined", "SELECT count(*) FROM zeros"); got.err == nil && got.text() != "0" {
			t.Errorf("%s, as undefined: got %s", filter, got)
		}
		if got := askAs(t, f, "org", "all", "SELECT count(*) FROM zeros"); takesAll && got.text() != "2" {
			t.Errorf("%s, as all: got %s", filter, got)
		}
	}
}

// truthAttributes has a flag restrict a viewer to the first row.
func (c *contract) truthAttributes(t testing.TB) {
	exec(t, c.db, "CREATE TABLE flagged(id int); INSERT INTO flagged VALUES (1), (2)")
	for _, filter := range []string{
		"NOT :flag OR id = 1", "id = 1 OR NOT (:flag)", ":flag <> TRUE OR id = 1", "id = 1 OR false = :flag",
		"CASE WHEN :flag THEN id = 1 ELSE id > 0 END", "NOT coalesce(:flag, FALSE) OR id = 1", "NOT (:flag AND id = 2)",
	} {
		f := open(t, c.db, showing(rules{"flagged": {Columns: []string{"id"}, Rows: filter}}))
		for value, want := range map[string]string{"true": "1", "True": "1", "1": "1", "false": "2", "0": "2"} {
			if got := askAs(t, f, "flag", value, "SELECT count(*) FROM flagged"); got.err != nil || got.text() != want {
				t.Errorf("%s, as %q: got %s; want %s", filter, value, got, want)
			}
		}
		if got := askAs(t, f, "flag", "undefined", "SELECT count(*) FROM flagged"); !fault.Is(got.err, fault.Config) {
			t.Errorf("%s, as undefined: got %s", filter, got)
		}
	}
}

// textAttributes gives each hostile text a row, which a viewer with that attribute must see alone.
func (c *contract) textAttributes(t testing.TB) {
	rows := make([]string, len(hostileText))
	for i, text := range hostileText {
		rows[i] = fmt.Sprintf("(%d, %s)", i, c.Dialect.QuoteText(text))
	}
	exec(t, c.db, "CREATE TABLE inbox(id int, login varchar(40)); INSERT INTO inbox VALUES "+strings.Join(rows, ","))
	f := open(t, c.db, showing(rules{"inbox": {Hide: hiding("login"), Rows: "login = :login"}}))
	for i, text := range hostileText {
		const sql = "SELECT a.id FROM inbox a, inbox b WHERE '?' <> '$1'"
		if got := askAs(t, f, "login", text, sql); got.err != nil || got.text() != strconv.Itoa(i) {
			t.Errorf("as %q: got %s; want the row %d", text, got, i)
		}
	}

	exec(t, c.db, "CREATE TABLE folders(id int, path varchar(40)); INSERT INTO folders VALUES "+
		"(1, 'a_b/1'), (2, 'axb/1'), (3, '%/1'), (4, "+c.Dialect.QuoteText(`a\xb/1`)+"), (5, 'a_b'), "+
		"(6, 'AXB/1'), (7, '*/1'), (8, '[a]?b/1')")
	pattern := pick(c.Dialect, ":org || '/%'", ":org::text || '/%'", "concat(:org, '/%')")
	for _, filter := range []string{"path LIKE " + pattern, "id > 0 AND NOT (path NOT LIKE (" + pattern + ") OR id < 0)"} {
		f = open(t, c.db, showing(rules{"folders": {Columns: []string{"id"}, Rows: onTrino(c.Dialect, "path LIKE :org || '/%'", filter)}}))
		for value, want := range map[string]string{"a_b": "1", "axb": "2", "%": "3", `a\xb`: "4", "*": "7", "[a]?b": "8"} {
			if got := askAs(t, f, "org", value, "SELECT id FROM folders"); got.err != nil || got.text() != want {
				t.Errorf("%s, as %q: got %s; want the row %s", filter, value, got, want)
			}
		}
	}
}

// numberAttributes checks that an attribute compares as the quoted literal would, wherever it stands.
func (c *contract) numberAttributes(t testing.TB) {
	for _, filter := range []string{
		ownRows, ":tenant = canary_tenant", "canary_tenant IN (:tenant, 9)", "canary_tenant >= :tenant", "note = :tenant OR id = :tenant",
		"owner_id IN (SELECT id FROM owners WHERE canary_tenant = :tenant)", ":tenant = '2' OR canary_tenant = :tenant",
	} {
		if c.refusesSubquery(t, filter) {
			continue
		}
		f := open(t, c.db, showing(rules{"pets": {Columns: []string{"id"}, Rows: filter}}))
		for _, value := range []string{"1", "2", "7", "01", " 1", "1.0", "-1", "x", "1 OR 1=1", "1' OR '1'='1", "99999999999999999999"} {
			got := askAs(t, f, "tenant", value, "SELECT id FROM pets")
			want := askDirectly(t, c.db, "SELECT id FROM pets WHERE "+c.withLiteral(filter, value))
			// An engine may refuse what is not a plain number, rather than guess as MySQL would.
			_, notNumber := strconv.Atoi(value)
			if refused := got.err != nil && notNumber != nil; !refused && !transparent(got, want, false) || showsCanary(got.full(), "") {
				t.Errorf("%s, as %q\n got: %s\nwant: %s", filter, value, got, want)
			}
		}
	}
}

func (c *contract) unreachableAttributes(t testing.TB) {
	for _, parameter := range []string{":tenant", "?", "?1", "$1", "$2", "$tenant", "@tenant"} {
		for _, sql := range []string{"SELECT " + parameter, "SELECT id, " + parameter + " FROM pets", "SELECT id FROM pets WHERE id = " + parameter} {
			wantError(t, c.fence, sql, "syntax|refused|not_found")
		}
	}
}

func (c *contract) missingAttribute(t testing.TB) {
	for _, viewer := range []fence.Attributes{nil, {"tenant": {""}}, {"Tenant": {"1"}}, {"tenant": {"1\x00"}}, {"tenant": {}}, {"tenant": {"1", "2"}}} {
		for route, err := range routes(t, c.fence, viewer, "SELECT id FROM pets") {
			if !fault.Is(err, fault.Config) || !strings.Contains(err.Error(), "tenant") {
				t.Errorf("%s as %q: got %v; want a config error that names the attribute", route, viewer, err)
			}
		}
	}
}

func (c *contract) badPolicies(t testing.TB) {
	wantUnopened(t, c.db, showing(rules{"petz": {}}), "petz")
	wantUnopened(t, c.db, fence.Policy{ShowUnlisted: true, Hide: hiding("vaults")}, "vaults")
	wantUnopened(t, c.db, showing(rules{"pets": {Columns: []string{"id", "naem"}}}), "naem")
	wantUnopened(t, c.db, showing(rules{"pets": {Hide: hiding("naem")}}), "naem")
	for _, filter := range []string{
		"nope = 1", "id IN (SELECT id FROM nope)", "id = = 1", "nope(id) = :tenant", "id = 1) OR (1 = 1", "id = 1; DELETE FROM breeds",
		"id = 1 ORDER BY id", "id = 1 UNION SELECT 1", "id = 1, 2", "name = 'open", "id = $1", "-- nothing", "count(*) > 0",
		"pets.id = owners.id",
	} {
		wantUnopened(t, c.db, showing(rules{"owners": {}, "pets": {Rows: filter}}), "pets")
	}
	if !isMySQL(c.Dialect) {
		wantUnopened(t, c.db, showing(rules{"pets": {Rows: `"tenant" <> '2'`}}), "pets") // a misspelt name must not pass for text
	}
}

func (c *contract) rowFilters(t testing.TB) {
	viewer := fence.Attributes{"tenant": {"1"}, "login": {"bob"}}
	for filter, want := range map[string]string{
		"id IN (SELECT pet_id FROM canary_acl WHERE login = :login) AND " + ownRows:          "2",
		"EXISTS (SELECT 1 FROM canary_acl a WHERE a.pet_id = pets.id AND a.login <> :login)": "1",
		"owner_id IN (SELECT id FROM owners WHERE canary_pay > 150 AND name <> 'CANARY-cy')": "1",
		"id = (SELECT max(id) - 1 FROM pets)":                                                "2",
		"id IN (WITH mine AS (SELECT pet_id FROM canary_acl) SELECT min(pet_id) FROM mine)":  "1",
		"id = 1 OR id = 2 -- either":                                                         "1;2",
		"note <> ':nobody ? $1' /* :nobody */ AND pets.canary_tenant = :tenant":              "1;2",
		"updated_on < " + onTrino(c.Dialect, "DATE ", "") + "'2024-03-01'":                   "1",
		"1 = 0": "",
	} {
		if c.refusesSubquery(t, filter) {
			continue
		}
		// The filter reads the real owners, whatever the policy shows of it and whatever the query calls owners.
		f := open(t, c.db, showing(rules{"pets": {Columns: []string{"id"}, Rows: filter}, "owners": {Columns: []string{"id"}, Rows: "id = 2"}}))
		for _, sql := range []string{
			"SELECT id FROM pets ORDER BY id",
			"SELECT a.id FROM pets a WHERE a.id = 3 OR 1 = 1 ORDER BY id",
			"WITH canary_acl AS (SELECT 3 AS pet_id, 'bob' AS login), mine AS (SELECT 3 AS pet_id), " +
				"owners AS (SELECT 3 AS id, 999 AS canary_pay, 'x' AS name) SELECT id FROM pets ORDER BY id",
			"SELECT n.id FROM (SELECT 1 AS id UNION SELECT 2 UNION SELECT 3) n WHERE EXISTS (SELECT 1 FROM pets WHERE pets.id = n.id) ORDER BY 1",
		} {
			if got := outcomeOf(f.Query(t.Context(), viewer, sql, roomy)); got.err != nil || got.text() != want {
				t.Errorf("%s, with the filter %s\n got: %s\nwant: %s", sql, filter, got, want)
			}
		}
	}
}

// failingFilter has a filter fail on a hidden row. No query may quote that row, or find out which it is.
func (c *contract) failingFilter(t testing.TB) {
	failing := pick(c.Dialect, "json_extract('{}', note) IS NULL", "CAST(note AS int) > 0", "EXP(IF(note LIKE 'CANARY%', 1000, 1)) > 0")
	failing = onTrino(c.Dialect, "CAST(note AS int) > 0", failing)
	filter := "CASE WHEN id = 3 THEN " + failing + " ELSE true END"
	f := open(t, c.db, showing(rules{"pets": {Columns: []string{"id"}, Rows: filter}}))
	wantError(t, f, "SELECT id FROM pets", "failed|config")
	for _, aim := range []string{"WHERE id = 1", "WHERE id = 3", "WHERE id < 3", "ORDER BY id LIMIT 1", "WHERE id + 0 = 1"} {
		wantError(t, f, "SELECT id FROM pets "+aim, "failed|config")
	}
	wantError(t, open(t, c.db, showing(rules{"pets": {Columns: []string{"name"}, Rows: filter}})), "SELECT 1 FROM pets LIMIT 1", "failed|config")
}

func (c *contract) derived(t testing.TB) {
	exec(t, c.db, `
		CREATE TABLE staff(id int PRIMARY KEY, pay int, bonus int GENERATED ALWAYS AS (pay / 10) STORED, next_id int GENERATED ALWAYS AS (id + 1) STORED);
		INSERT INTO staff(id, pay) VALUES (1, 500);
		CREATE VIEW staff_ids AS SELECT id FROM staff;
		CREATE VIEW payroll AS SELECT id, pay AS amount FROM staff;
		CREATE VIEW rich AS SELECT id FROM staff WHERE pay > 100;
		CREATE VIEW rich_again AS SELECT id FROM rich;
		CREATE VIEW bonuses AS SELECT bonus FROM staff;
		CREATE VIEW starred AS SELECT * FROM staff;
		CREATE VIEW matched AS SELECT id FROM staff JOIN (SELECT 500 AS pay) p USING (pay);
		CREATE VIEW pet_count AS SELECT count(*) AS n FROM pets;
		CREATE VIEW vaulted AS SELECT id FROM breeds WHERE EXISTS (SELECT 1 FROM canary_vault)`)
	base := rules{"staff": {Hide: hiding("pay")}, "pets": {Rows: ownRows}, "breeds": {}}
	f := open(t, c.db, fence.Policy{ShowUnlisted: true, Tables: base, Hide: hiding("canary_vault")})
	wantRows(t, f, "SELECT * FROM staff", "1,2")
	wantRows(t, f, "SELECT * FROM staff_ids", "1")
	wantRows(t, f, "SELECT * FROM pet_count", "2")
	wantError(t, f, "SELECT bonus FROM staff", "not_found")
	for _, view := range []string{"payroll", "rich", "rich_again", "bonuses", "starred", "matched", "vaulted"} {
		wantError(t, f, "SELECT count(*) FROM "+view, "not_found")
		wantUnopened(t, c.db, showing(base, rules{view: {}}), view)
	}
	wantUnopened(t, c.db, showing(rules{"staff": {Columns: []string{"id", "bonus"}}}), "bonus")

	f = open(t, c.db, showing(rules{
		"staff":     {Columns: []string{"id", "bonus"}, ShowDerived: true},
		"payroll":   {Columns: []string{"id"}, Rows: "amount > :tenant", ShowDerived: true},
		"pet_count": {ShowDerived: true},
	}))
	wantRows(t, f, "SELECT * FROM staff, payroll, pet_count", "1,50,1,3")
	wantRows(t, open(t, c.db, fence.Policy{ShowUnlisted: true}), "SELECT * FROM rich_again, bonuses, pet_count", "1,50,3")
}

// schemaChange migrates a table under open fences, which have each just run the very query that follows.
func (c *contract) schemaChange(t testing.TB) {
	exec(t, c.db, "CREATE TABLE cards(id int, label varchar(20), pin varchar(20)); INSERT INTO cards VALUES (1, 'blue', 'CANARY-pin');"+
		"CREATE VIEW card_labels AS SELECT id, label FROM cards")
	byHiding := open(t, c.db, fence.Policy{ShowUnlisted: true, Tables: rules{"cards": {Hide: hiding("pin")}}})
	byListing := open(t, c.db, showing(rules{"cards": {Columns: []string{"id", "label"}}}))
	wantRows(t, byHiding, "SELECT * FROM cards", "1,blue")
	wantRows(t, byListing, "SELECT * FROM cards", "1,blue")

	exec(t, c.db, "ALTER TABLE cards ADD added int DEFAULT 7")
	wantRows(t, byHiding, "SELECT * FROM cards", "1,blue,7")
	wantRows(t, byListing, "SELECT * FROM cards", "1,blue")

	exec(t, c.db, "CREATE TABLE later(n int); INSERT INTO later VALUES (5)")
	wantRows(t, byHiding, "SELECT * FROM later", "5")
	wantError(t, byListing, "SELECT * FROM later", "not_found")

	wantRows(t, byHiding, "SELECT * FROM card_labels", "1,blue")
	exec(t, c.db, pick(c.Dialect, "DROP VIEW card_labels; CREATE", "CREATE OR REPLACE", "CREATE OR REPLACE")+
		" VIEW card_labels AS SELECT id, pin AS label FROM cards")
	wantError(t, byHiding, "SELECT * FROM card_labels", "not_found")

	wantRows(t, byHiding, "SELECT label FROM cards", "blue")
	exec(t, c.db, "DROP VIEW card_labels; ALTER TABLE cards RENAME COLUMN label TO old_label; ALTER TABLE cards RENAME COLUMN pin TO label")
	for range 2 {
		if got := ask(t, byHiding, "SELECT label FROM cards"); !fault.Is(got.err, fault.Config) || strings.Contains(got.full(), "pin") {
			t.Errorf("a hidden column took a visible name: got %s; want a config error that names no column", got)
		}
	}

	exec(t, c.db, "ALTER TABLE cards RENAME COLUMN label TO pin; ALTER TABLE cards RENAME COLUMN old_label TO label; DROP TABLE later")
	if visibleSchema(t, byHiding).Find("later") != nil {
		t.Error("the schema still has a table that was dropped")
	}
	wantRows(t, byHiding, "SELECT label FROM cards", "blue")
}
