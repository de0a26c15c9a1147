package trino

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/mytest"
	"github.com/paddock/paddock/internal/testing/pgtest"
	"github.com/paddock/paddock/internal/testing/trinotest"
)

func TestTLSWithAPasswordOrAToken(t *testing.T) {
	c := newCatalog(t, "shop", shopSQL)
	token, err := trinotest.Token()
	if err != nil {
		t.Fatal(err)
	}
	at := fmt.Sprintf("@127.0.0.1:%d/shop/shop?", c.cluster.TLSPort)
	trusted := at + "ssl-ca=" + url.QueryEscape(c.cluster.Authority())
	const login = "trino://" + trinotest.Login

	for _, source := range []fence.Source{Source(login+":"+trinotest.Password+trusted+"&recheck=0s", ""), Source(login+trusted+"&auth=token&recheck=0s", token)} {
		f := openFence(t, source, shopPolicy)
		c.installFor(t, f)
		wantRows(t, f, "SELECT name FROM pets ORDER BY id", "rex NULL")
		c.installFor(t, f, func(r rulesFile) { delete(r, "impersonation") })
		wantBreach(t, f, "SELECT 1", "no rules")
	}
	for _, bad := range []struct{ dsn, password, mention string }{
		{login + trusted, "wrong-SECRET", "turned the login down"},
		{login + trusted + "&auth=token", "wrong-SECRET", "turned the login down"},
		{login + trusted, "", "wants a password"},
		{"trino://another" + trusted + "&auth=token", token, "their own user"},
		{login + at, "SECRET", "ssl-ca=FILE"},
		{login + at, "", "tls"},
		{c.dsn(""), "SECRET", "does not offer TLS"},
		{c.dsn("timezone=Mars/Olympus"), "", "timezone"},
		{strings.Replace(c.dsn(""), "/shop/", "/shoq/", 1), "", `no catalog "shoq"`},
		{strings.Replace(c.dsn(""), "/shop?", "/shoq?", 1), "", `no schema "shoq"`},
	} {
		if _, err := fence.Open(t.Context(), Source(bad.dsn, bad.password), shopPolicy); err == nil || !strings.Contains(err.Error(), bad.mention) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v; want an error that mentions %s", bad.dsn, err, bad.mention)
		}
	}
}

func TestAQueryIsStoppedOnTheCluster(t *testing.T) {
	c := newCatalog(t, "shop", shopSQL)
	d, err := open(t.Context(), parsed(t, c.dsn("recheck=1h")))
	if err != nil {
		t.Fatal(err)
	}
	f := openFence(t, sourceOf(d), shopPolicy)
	c.installFor(t, f)
	wantRows(t, f, "SELECT 1", "1")
	const many = " FROM UNNEST(sequence(1, 999)) a(n), UNNEST(sequence(1, n + 999)) b(m), UNNEST(sequence(1, m)) c(k), UNNEST(sequence(1, k)) d(j)"
	await := func(mark, state string) {
		t.Helper()
		sql := "SELECT 1 FROM system.runtime.queries WHERE query LIKE 'SELECT %" + mark + "%' AND \"user\" <> 'admin' AND coalesce(error_code, state) = '" + state + "'"
		for deadline := time.Now().Add(roomy.Timeout); time.Now().Before(deadline); {
			if result, err := c.Query(t.Context(), sql); err != nil || len(result.Rows) > 0 {
				if err != nil {
					t.Fatal(err)
				}
				return
			}
		}
		t.Fatalf("the query %s never came to %s", mark, state)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() { _, err := f.Query(ctx, tenantOne, "SELECT max(n) AS cancelled"+many, roomy); ended <- err }()
	await("cancelled", "RUNNING")
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
	await("cancelled", "USER_CANCELED")

	if result, err := f.Query(t.Context(), tenantOne, "SELECT n AS capped"+many, fence.Limits{MaxRows: 3, Timeout: roomy.Timeout}); err != nil || !result.Truncated {
		t.Errorf("the row cap gave %v, %v", result, err)
	}
	await("capped", "USER_CANCELED")

	// A paddock that has gone sends no cancellation, so the cluster must know the deadline.
	if _, err := d.texts(deadlineOnly{t.Context()}, d.layout.user("1"), "SELECT max(n)"+many); !fault.Is(queryError(err, &query{}), fault.Limit) {
		t.Errorf("past its deadline, the cluster gave %v", err)
	}
}

// deadlineOnly has a deadline, and does not end at it.
type deadlineOnly struct{ context.Context }

func (deadlineOnly) Deadline() (time.Time, bool) { return time.Now(), true }

func TestViews(t *testing.T) {
	t.Parallel()
	c := newCatalog(t, "views", shopSQL+`;
		CREATE TABLE staff(id int, pay varchar); INSERT INTO staff VALUES (1, 'CANARY');
		CREATE VIEW ids AS SELECT id, 2 * id AS twice FROM staff;
		CREATE VIEW payroll AS SELECT id, CAST("PAY" AS int) AS amount FROM views.views.staff;
		CREATE VIEW payroll_ids AS SELECT id FROM payroll;
		CREATE VIEW unqualified AS SELECT id FROM views.staff;
		CREATE VIEW starred AS SELECT s.* FROM staff s;
		CREATE VIEW renamed AS SELECT b FROM staff AS s(a, b);
		CREATE VIEW pet_count AS SELECT count(*) AS n FROM pets;
		CREATE VIEW nodes AS SELECT count(*) AS n FROM system.runtime.nodes`)
	base := rules{"staff": {Hide: hiding("pay")}, "pets": shopPolicy.Tables["pets"]}
	f := openFence(t, c.Source(), fence.Policy{ShowUnlisted: true, Tables: base})
	wantRows(t, f, "SELECT * FROM ids", "1 2")
	for _, view := range []string{"payroll", "payroll_ids", "unqualified", "starred", "renamed", "pet_count", "nodes"} {
		wantError(t, f, "SELECT count(*) FROM "+view, fault.NotFound, view)
	}
	c.mustExec(t, "CREATE OR REPLACE VIEW ids AS SELECT id, length(pay) AS twice FROM staff")
	wantError(t, f, "SELECT * FROM ids", fault.NotFound, "ids")

	base["pet_count"], base["payroll"] = fence.TableRule{ShowDerived: true}, fence.TableRule{ShowDerived: true}
	f = openFence(t, c.Source(), fence.Policy{Tables: base})
	wantRows(t, f, "SELECT n FROM pet_count", "3")
	wantError(t, f, "SELECT amount FROM payroll", fault.Failed, "withheld")
}

func TestFiltersThatNeedCare(t *testing.T) {
	t.Parallel()
	c := newCatalog(t, "filters", `CREATE TABLE notes(id int, login varchar(3), at timestamp(3) with time zone);
		INSERT INTO notes VALUES (1, 'ann', now()), (2, 'Ann', now()), (3, 'ann', now() - INTERVAL '9' DAY)`)
	f := openFence(t, c.Source(), fence.Policy{Tables: rules{"notes": {Rows: "login = :login AND at > now() - INTERVAL '1' DAY"}}})
	for login, want := range map[string]string{"ann": "[[1]]", "Ann": "[[2]]", "anne": "[]", "ann ": "[]"} {
		if result, err := f.Query(t.Context(), fence.Attributes{"login": {login}}, "SELECT id FROM notes", roomy); err != nil || fmt.Sprint(result.Rows) != want {
			t.Errorf("as %q: got %v, %v; want %s", login, result, err, want)
		}
	}
	_, err := fence.Open(t.Context(), c.Source(), fence.Policy{Tables: rules{"notes": {Rows: "login = :login AND id = :id"}}})
	if !fault.Is(err, fault.Config) || !strings.Contains(err.Error(), "id and login") {
		t.Errorf("two attributes: got %v", err)
	}
}

func TestOnThePostgreSQLConnector(t *testing.T) {
	sharedCluster(t)
	db := pgtest.Start(t, pgtest.Newest).Database(t, `CREATE SCHEMA pg; CREATE SCHEMA elsewhere; CREATE TABLE elsewhere.t(n int);
		CREATE TABLE pg.pets(id int PRIMARY KEY, tenant_id int, name text, chip text); COMMENT ON TABLE pg.pets IS 'animals';
		CREATE VIEW pg.tags AS SELECT id, chip FROM pg.pets; CREATE MATERIALIZED VIEW pg.frozen AS TABLE pg.tags;
		INSERT INTO pg.pets VALUES (3, 2, 'CANARY', 'CANARY'), (4, NULL, 'CANARY', 'CANARY'), (1, 1, 'rex', 'CANARY'), (2, 1, 'tom', 'CANARY')`)
	c := connectCatalog(t, "pg", fmt.Sprintf(`postgresql WITH ("connection-url" = 'jdbc:postgresql://127.0.0.1:%d/%s', "connection-user" = '%s')`,
		db.Port, db.Name, pgtest.Superuser))
	source := Source(c.dsn("recheck=1h&schemas=pg"), "")
	_, err := fence.Open(t.Context(), source, fence.Policy{ShowUnlisted: true, Tables: shopPolicy.Tables})
	if !fault.Is(err, fault.Config) || !strings.Contains(err.Error(), "looks like a table") {
		t.Errorf("with unlisted tables shown: got %v", err)
	}
	for _, view := range []string{"tags", "frozen"} {
		_, err := fence.Open(t.Context(), source, fence.Policy{Tables: rules{"pets": {Hide: hiding("chip")}, view: {}}})
		if !strings.Contains(fmt.Sprint(err), view+", which is computed from sources that paddock cannot trace") {
			t.Errorf("with the view %s: got %v", view, err)
		}
	}
	f := openFence(t, source, shopPolicy)
	if visible, err := f.Schema(t.Context()); err != nil || visible.Tables[0].Comment != "animals" {
		t.Errorf("got the schema %+v, %v", visible, err)
	}

	c.installFor(t, f, func(r rulesFile) { r.prepend("functions", map[string]any{"privileges": []string{"EXECUTE"}}) })
	wantBreach(t, f, "SELECT 1", "the function pg.system.query")
	c.installFor(t, f, func(r rulesFile) {
		r["catalogs"][0]["allow"], r["tables"][0]["privileges"] = "all", []string{"SELECT", "INSERT"}
	})
	wantBreach(t, f, "SELECT id FROM pets", "pets can be written to")
	c.installFor(t, f, func(r rulesFile) {
		r["tables"][0]["filter"] = strings.ReplaceAll(r["tables"][0]["filter"].(string), "tenant_id =", "tenant_id >=")
	})
	wantBreach(t, f, "SELECT id FROM pets", "the row filter of pets")
	c.installFor(t, f)
	wantRows(t, f, "SELECT name FROM pets ORDER BY id", "rex tom")

	db.MustExec(t, "ALTER TABLE pg.pets ADD added text DEFAULT 'CANARY'")
	wantBreach(t, f, "SELECT * FROM pets", "the hidden column pets.added")
	c.installFor(t, f)
	wantRows(t, f, "SELECT * FROM pets WHERE id = 1", "1 rex")

	// PostgreSQL cannot be handed this filter, so it must not be handed a condition that fails on a hidden row either.
	f = openFence(t, source, fence.Policy{Tables: rules{"pets": {Hide: hiding("chip", "added"), Rows: "reverse(CAST(tenant_id AS varchar)) = :tenant"}}})
	c.installFor(t, f)
	wantRows(t, f, "SELECT count(*) FROM pets WHERE 6 / (id - 3) = -3", "1")

	db.MustExec(t, "ALTER TABLE pg.pets DROP name; ALTER TABLE pg.pets RENAME chip TO name")
	wantError(t, f, "SELECT name FROM pets", fault.Config, "no longer fits")
}

func TestAViewOfMySQLBeneathIsNoWayRound(t *testing.T) {
	sharedCluster(t)
	for connector, flavour := range map[string]mytest.Flavour{"mysql": mytest.MySQL, "mariadb": mytest.MariaDB} {
		server, name := mytest.Start(t, flavour), "by_"+connector
		server.Named(t, name, "CREATE TABLE staff(id int, pay int); CREATE VIEW board AS SELECT pay AS points FROM staff")
		c := connectCatalog(t, name, fmt.Sprintf(
			`%s WITH ("connection-url" = 'jdbc:%[1]s://%s', "connection-user" = 'root')`, connector, server.Addr))
		source, tables := Source(c.dsn("schemas="+name), ""), rules{"staff": {Hide: hiding("pay")}, "board": {}}
		_, err := fence.Open(t.Context(), source, fence.Policy{Tables: tables})
		if !strings.Contains(fmt.Sprint(err), "board, which is computed from sources that paddock cannot trace") {
			t.Errorf("%s: got %v", connector, err)
		}
		tables["board"] = fence.TableRule{ShowDerived: true}
		openFence(t, source, fence.Policy{Tables: tables})
	}
}

func TestAnyOtherConnectorNeedsTheOperatorsWord(t *testing.T) {
	c := connectCatalog(t, "other", "blackhole")
	c.mustExec(t, "CREATE SCHEMA other.other")
	c.mustExec(t, "CREATE TABLE staff(id int, pay int)")
	policy := fence.Policy{Tables: rules{"staff": {Hide: hiding("pay")}}}
	_, err := fence.Open(t.Context(), Source(c.dsn("schemas=other"), ""), policy)
	if !strings.Contains(fmt.Sprint(err), "add views=none") {
		t.Errorf("got %v", err)
	}
	openFence(t, Source(c.dsn("schemas=other&views=none"), ""), policy)
}

func TestStoredOrderDoesNotShow(t *testing.T) {
	t.Parallel()
	c := newCatalog(t, "sorted", `CREATE TABLE staff AS SELECT id, id * 617 % 1009 AS pay, ARRAY[id] AS tags
		FROM (SELECT n AS id FROM UNNEST(sequence(1, 200)) t(n) ORDER BY n * 617 % 1009 LIMIT 200)`)
	ranks := func(rule fence.TableRule, sql string) bool {
		result, err := openFence(t, c.Source(), fence.Policy{Tables: rules{"staff": rule}}).Query(t.Context(), nil, sql, fence.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		return slices.IsSortedFunc(result.Rows, func(a, b []any) int { return int(a[0].(int64)*617%1009 - b[0].(int64)*617%1009) })
	}
	for _, sql := range []string{"SELECT id FROM staff LIMIT 9", "SELECT tags[1] FROM staff LIMIT 9", "SELECT a FROM staff s(a, b) LIMIT 9"} {
		if ranks(fence.TableRule{Hide: hiding("pay")}, sql) {
			t.Errorf("%s ranks people by their hidden pay", sql)
		}
	}
	if !ranks(fence.TableRule{}, "SELECT id FROM staff LIMIT 9") {
		t.Error("the table is not stored by pay, so this test shows nothing")
	}
}
