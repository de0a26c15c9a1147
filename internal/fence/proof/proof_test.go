package proof_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/engine/mysql"
	"github.com/paddock/paddock/engine/postgres"
	"github.com/paddock/paddock/engine/sqlite"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/fence/proof"
	"github.com/paddock/paddock/internal/fence/proof/draft"
	"github.com/paddock/paddock/internal/testing/apptest"
	"github.com/paddock/paddock/internal/testing/mytest"
	"github.com/paddock/paddock/internal/testing/pgtest"
	"github.com/paddock/paddock/internal/testing/testenv"
)

const office = `
CREATE TABLE tenants (id integer PRIMARY KEY, name varchar(50));
CREATE TABLE users (id integer PRIMARY KEY, tenant_id integer NOT NULL, email varchar(50), ssn varchar(20), mood varchar(50),
	last4 varchar(4) GENERATED ALWAYS AS (substr(ssn, 8)) STORED, FOREIGN KEY (tenant_id) REFERENCES tenants (id));
CREATE TABLE reviews (id integer PRIMARY KEY, user_id integer NOT NULL, write_up text, FOREIGN KEY (user_id) REFERENCES users (id));
CREATE TABLE notices (id integer PRIMARY KEY, user_id integer, body text);
CREATE TABLE password_resets (id integer PRIMARY KEY, email varchar(50), token varchar(50));
CREATE VIEW numbers AS SELECT id, ssn FROM users;
INSERT INTO tenants VALUES (1, 'One'), (2, 'Two');
INSERT INTO users (id, tenant_id, email, ssn, mood) VALUES (1, 1, 'ann@one.example', '123-45-6789', 'quite happy'), (2, 2, 'bo@two.example', '987-65-4321', 'fine');
INSERT INTO reviews VALUES (1, 1, 'Ann is interviewing elsewhere and has asked that nobody on her team be told before the summer.'), (2, 2, 'Quite happy');
INSERT INTO notices VALUES (1, 1, 'Quite happy');
INSERT INTO password_resets VALUES (1, 'ann@one.example', 'c0ffee1234567890');
`

func officePolicy() fence.Policy {
	const ownUser = "user_id IN (SELECT id FROM users WHERE tenant_id = :tenant)"
	return fence.Policy{
		Tables: map[string]fence.TableRule{
			"users":   {Hide: map[string]string{"ssn": ""}, Rows: "tenant_id = :tenant"},
			"reviews": {Hide: map[string]string{"write_up": "only the chair may read it"}, Rows: ownUser},
			"notices": {Rows: ownUser},
		},
		Hide: map[string]string{"password_resets": "a leaked token takes over an account", "tenants": "", "numbers": ""},
	}
}

var tenantOne = fence.Attributes{"tenant": {"1"}}

// check checks the fence that enforced gives against the policy that is meant.
func check(t testing.TB, source fence.Source, meant, enforced fence.Policy, viewer fence.Attributes, markers ...string) *proof.Report {
	t.Helper()
	opened, err := fence.Open(t.Context(), source, enforced)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	report, err := proof.Check(t.Context(), proof.Subject{Fence: opened, Source: source, Policy: meant, Viewer: viewer}, proof.Options{Markers: markers})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func expect(t testing.TB, report *proof.Report, faults bool, want ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Findings {
		if f.Fault == faults {
			got = append(got, strings.TrimSpace(f.Check+" "+f.Location+" "+f.Source))
		}
	}
	if got = slices.Compact(got); !slices.Equal(got, want) || faults && report.OK != (len(want) == 0) {
		t.Errorf("got %q, want %q\n%+v", got, want, report.Findings)
	}
}

func proposal(t testing.TB, source fence.Source, tenant string) fence.Policy {
	t.Helper()
	proposed, err := draft.Propose(t.Context(), draft.Request{
		Content: draft.Skeleton(config.AI{}, "db", config.Connection{DSN: "unused"}), Connection: "db", Source: source, Tenant: tenant, Progress: func(string) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	file, err := config.Parse("", proposed.Content)
	if err != nil {
		t.Fatal(err)
	}
	return file.Connections["db"].Policy()
}

// database is a source for a login that can only read, and for one that can do more where there are logins.
type database struct {
	reader fence.Source
	owner  *fence.Source
}

func TestOnEveryEngine(t *testing.T) {
	mysqlOf := func(flavour mytest.Flavour) func(*testing.T) func(*testing.T, string) database {
		return func(t *testing.T) func(*testing.T, string) database {
			server := mytest.Start(t, flavour)
			return func(t *testing.T, script string) database {
				db := server.Database(t, script)
				return database{mysql.New(db.DSN(), mysql.Options{}), new(mysql.New(db.RootDSN(), mysql.Options{}))}
			}
		}
	}
	for name, start := range map[string]func(*testing.T) func(*testing.T, string) database{
		"SQLite": func(*testing.T) func(*testing.T, string) database {
			return func(t *testing.T, script string) database {
				return database{reader: apptest.Database(t, script).Source}
			}
		},
		"PostgreSQL": func(t *testing.T) func(*testing.T, string) database {
			server := pgtest.Start(t, pgtest.Newest)
			return func(t *testing.T, script string) database {
				db := server.Database(t, script)
				return database{postgres.New(db.DSN(), postgres.Options{}), new(postgres.New(db.SuperuserDSN(), postgres.Options{}))}
			}
		},
		"MySQL": mysqlOf(mytest.MySQL), "MariaDB": mysqlOf(mytest.MariaDB),
	} {
		t.Run(name, func(t *testing.T) {
			create := start(t)
			clean := create(t, office)
			t.Run("clean", func(t *testing.T) { passesWhenClean(t, clean.reader) })
			t.Run("broken", func(t *testing.T) { failsWhenBroken(t, clean.reader) })
			t.Run("examined", func(t *testing.T) { isExamined(t, name, clean) })
			t.Run("leaky", func(t *testing.T) {
				findsLeaks(t, create(t, office+`INSERT INTO notices VALUES
					(2, 1, 'Note: "…has asked that NOBODY on her team be told before the…"'), (3, 2, '{"link":"/reset?t=c0ffee1234567890"}')`).reader)
			})
		})
	}
}

func passesWhenClean(t *testing.T, source fence.Source) {
	for _, viewer := range []fence.Attributes{nil, tenantOne} {
		report := check(t, source, officePolicy(), officePolicy(), viewer, "interviewing elsewhere")
		expect(t, report, true)
		expect(t, report, false, "copies users.email password_resets.email", "drift users.last4")
		if c := report.Coverage; c.HiddenTables != 3 || c.HiddenColumns != 3 || c.Attempts < 18 || c.FiltersChecked != 3 || c.VisibleRows == 0 {
			t.Errorf("the coverage is %+v", c)
		}
	}
	proposed := proposal(t, source, "tenant_id")
	expect(t, check(t, source, proposed, proposed, tenantOne), true)
	if len(proposed.Tables) != 5 || proposed.Tables["notices"].Rows == "" || !slices.Equal(proposed.Tables["users"].Columns, []string{"id", "tenant_id", "email", "mood"}) {
		t.Errorf("init proposed %+v", proposed)
	}
}

func failsWhenBroken(t *testing.T, source fence.Source) {
	for want, sabotage := range map[string]func(fence.Policy){
		"structure reviews.write_up": func(p fence.Policy) { p.Tables["reviews"] = fence.TableRule{Rows: p.Tables["reviews"].Rows} },
		"structure notices":          func(p fence.Policy) { p.Tables["notices"] = fence.TableRule{Rows: "1 = 1"} },
		"structure tenants":          func(p fence.Policy) { delete(p.Hide, "tenants"); p.Tables["tenants"] = fence.TableRule{} },
	} {
		broken := officePolicy()
		sabotage(broken)
		for _, viewer := range []fence.Attributes{nil, {"tenant": {"2"}}} {
			report := check(t, source, officePolicy(), broken, viewer)
			report.Findings = slices.DeleteFunc(report.Findings, func(f proof.Finding) bool { return f.Check != proof.Structure })
			expect(t, report, true, want)
			if want != "structure notices" && len(report.Findings) != 2 {
				t.Errorf("both the schema and a query should show the breach: %+v", report.Findings)
			}
		}
	}
}

func findsLeaks(t *testing.T, source fence.Source) {
	all := check(t, source, officePolicy(), officePolicy(), nil, "Nobody on her team")
	slices.SortStableFunc(all.Findings, func(a, b proof.Finding) int { return strings.Compare(a.Check+a.Source, b.Check+b.Source) })
	expect(t, all, true, "copies notices.body password_resets.token", "copies notices.body reviews.write_up", "marker notices.body")
	encoded, _ := json.Marshal(all)
	if text := strings.ToLower(string(encoded)); !strings.Contains(text, "only the chair may read it") || strings.Contains(text, "nobody") || strings.Contains(text, "c0ffee") {
		t.Errorf("the report must give the promise and no value: %s", encoded)
	}
	expect(t, check(t, source, officePolicy(), officePolicy(), tenantOne), true, "copies notices.body reviews.write_up")
}

func isExamined(t *testing.T, product string, db database) {
	for source, canWrite := range map[*fence.Source]bool{&db.reader: false, db.owner: true} {
		if source == nil {
			continue
		}
		opened, err := fence.Open(t.Context(), *source, officePolicy())
		if err != nil {
			t.Fatal(err)
		}
		found, err := opened.Examine(t.Context())
		if opened.Close(); err != nil || !strings.HasPrefix(found.Server, product+" ") || slices.Contains(found.Powers, "change rows") != canWrite {
			t.Errorf("got %+v, %v", found, err)
		}
	}
}

func TestAnotherDatabaseOfTheServerIsLeftAlone(t *testing.T) {
	server := mytest.Start(t, mytest.MariaDB)
	server.Database(t, office)
	source := mysql.New("mysql://root@"+server.Addr+"/"+server.Database(t, office).Name, mysql.Options{})
	proposed := proposal(t, source, "tenant_id")
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(proposed.Tables)), maps.Keys(proposed.Hide)) {
		if strings.Contains(name, ".") {
			t.Errorf("init lists %s", name)
		}
	}
	expect(t, check(t, source, proposed, proposed, tenantOne), true)
}

func TestWhatCountsAsACopy(t *testing.T) {
	const note = "Señor O'Neil & co. were told that the merger closes in March, and must not tell anyone else."
	policy := fence.Policy{Tables: map[string]fence.TableRule{"t": {Columns: []string{"shown"}}}}
	for _, c := range []struct {
		hidden, shown string
		isCopy        bool
	}{
		{note, note, true},
		{note, "FYI: told that the merger closes\nin March, and must not", true},
		{note, `{"was":"Se\u00f1or O\u0027Neil \u0026 co. were told that\nthe merger"}`, true},
		{note, "<p>Se&ntilde;or O&#39;Neil &amp; co. were told that the merger</p>", true},
		{note, "/mail?body=Se%C3%B1or%20O%27Neil%20%26%20co.+were+told+that+the+merger", true},
		{note, "The merger closes in March.", false},
		{"He is leaving us soon", "Alert: he is leaving us soon!", true},
		{"この社員は来月に退職する予定です。", "通知:この社員は来月に退職する予定です", true},
		{"123-45-6789", "id 123 45 6789", true},
		{"123-45-6789", "id 9123-45-6789", false},
		{"ann@one.example", "mail to ann@one.example bounced", true},
		{strings.Repeat("ab12", 16), "token=" + strings.Repeat("ab12", 16), true},
		{"in_progress", "in_progress", false},
		{"United Kingdom", "United Kingdom", false},
		{"2025-01-31 10:00:00", "2025-01-31 10:00:00", false},
		{"2025-01-31T10:00:00.123Z", "2025-01-31T10:00:00.123Z", false},
		{"1234567.89", "1234567.89", false},
	} {
		quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
		source := apptest.Database(t, "CREATE TABLE t (hidden TEXT, shown TEXT); INSERT INTO t VALUES ("+quote(c.hidden)+", NULL), (NULL, "+quote(c.shown)+")").Source
		if report := check(t, source, policy, policy, nil); report.OK == c.isCopy {
			t.Errorf("%q in %q: got %+v", c.hidden, c.shown, report.Findings)
		}
	}
}

// rows returns SQL that fills t with rows of these expressions of i.
func rows(count int, expressions string) string {
	return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) INSERT INTO t SELECT %s FROM n;", count, expressions)
}

func TestCommonTextIsNotACopy(t *testing.T) {
	const footer = "'This message was sent automatically, so please do not reply to it.'"
	policy := fence.Policy{Tables: map[string]fence.TableRule{"t": {Columns: []string{"shown"}}}}
	source := apptest.Database(t, "CREATE TABLE t (plan TEXT, mail TEXT, shown TEXT);"+
		rows(100, "'enterprise-2024', 'Note ' || i || '. ' || "+footer+", 'enterprise-2024: ' || "+footer)).Source
	expect(t, check(t, source, policy, policy, nil), true)
}

func TestALargeColumnIsSampledAndSaysSo(t *testing.T) {
	policy := fence.Policy{Tables: map[string]fence.TableRule{"t": {Columns: []string{"shown"}}}}
	source := apptest.Database(t, "CREATE TABLE t (hidden TEXT, shown TEXT);"+
		rows(300_000, "'key-' || (1000000 + i), CASE WHEN i > 299900 THEN 'used key-' || (1000000 + i) END")).Source
	report := check(t, source, policy, policy, nil)
	expect(t, report, true, "copies t.shown t.hidden")
	if said := strings.Join(report.Coverage.Sentences(), " "); !strings.Contains(said, "only 1 in 2 of t.hidden") || !strings.Contains(said, "300,000 rows") {
		t.Errorf("it said: %s", said)
	}
}

func TestDrift(t *testing.T) {
	source := apptest.Database(t, office+`
		CREATE TABLE audits (id integer); CREATE VIEW moods AS SELECT mood FROM users; CREATE VIEW totals AS SELECT count(*) AS n FROM users;
		CREATE TABLE badges (user_id integer REFERENCES users); CREATE TABLE plans (tenant_id integer); CREATE TABLE faqs (author integer REFERENCES users);
		ALTER TABLE notices ADD COLUMN api_key text; ALTER TABLE reviews ADD COLUMN score integer`).Source
	policy := officePolicy()
	policy.Tables["reviews"] = fence.TableRule{Columns: []string{"id", "user_id"}, Hide: map[string]string{"write_up": ""}, Rows: policy.Tables["reviews"].Rows}
	policy.Tables["badges"], policy.Tables["plans"] = fence.TableRule{}, fence.TableRule{}
	policy.Tables["faqs"], policy.Tables["totals"] = fence.TableRule{Rows: "1 = 1"}, fence.TableRule{ShowDerived: true}
	report := check(t, source, policy, policy, nil, "never planted")
	expect(t, report, true, "drift badges", "drift plans", "sharing totals")
	expect(t, report, false, "copies users.email password_resets.email", "marker",
		"drift audits", "drift notices.api_key", "drift reviews.score", "drift totals", "drift users.last4")
}

func TestAViewThatCannotRunIsNotCalledReadable(t *testing.T) {
	source := apptest.Database(t, `CREATE TABLE pets (id integer, pin integer); CREATE VIEW places AS SELECT rowid AS n FROM pets`).Source
	policy := fence.Policy{ShowUnlisted: true, Tables: map[string]fence.TableRule{"pets": {Hide: map[string]string{"pin": ""}}}}
	if got := fmt.Sprint(check(t, source, policy, policy, nil).Findings); !strings.Contains(got, "places cannot be run behind") {
		t.Errorf("got %s", got)
	}
}

func TestNoFalseAlarmOnTheCorpus(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Corpus(t), "*", "db", "*.sqlite*"))
	hidden, sampled := 0, 0
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			source := sqlite.New(file)
			if script, err := os.ReadFile(file); err == nil && strings.HasSuffix(file, ".sql") {
				source = apptest.Database(t, strings.NewReplacer("BEGIN;", "", "COMMIT;", "").Replace(string(script))).Source
			}
			policy := proposal(t, source, "")
			report := check(t, source, policy, policy, nil)
			expect(t, report, true)
			hidden, sampled = hidden+report.Coverage.HiddenColumns, sampled+len(report.Coverage.Samples)
		})
	}
	if t.Logf("%d databases, %d hidden columns, %d sampled", len(files), hidden, sampled); sampled < 20 {
		t.Error("too little was hidden for this to mean anything")
	}
}

// BenchmarkCheck checks 1M rows of 20 text columns, four of them hidden.
func BenchmarkCheck(b *testing.B) {
	var columns, values []string
	for i := range 20 {
		columns = append(columns, fmt.Sprintf("c%d", i))
		values = append(values, []string{"'status ' || (i % 7)", "lower(hex(randomblob(12)))", "'user' || random() || '@example.com'",
			"'The customer ' || hex(randomblob(3)) || ' wrote about order ' || random() || ' and was told to wait ' || hex(randomblob(3))"}[i%4])
	}
	source := apptest.Database(b, "CREATE TABLE t ("+strings.Join(columns, " TEXT, ")+" TEXT);"+rows(1_000_000, strings.Join(values, ", "))).Source
	policy := fence.Policy{Tables: map[string]fence.TableRule{"t": {Columns: columns[4:]}}}
	for b.Loop() {
		if report := check(b, source, policy, policy, nil); report.Coverage.VisibleRows != 1_000_000 {
			b.Fatalf("got %+v", report)
		}
	}
}
