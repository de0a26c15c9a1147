package trino

import (
	"context"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

type rules = map[string]fence.TableRule

func hiding(names ...string) map[string]string {
	hidden := map[string]string{}
	for _, name := range names {
		hidden[name] = ""
	}
	return hidden
}

// planner is a driver with no cluster, which keeps the plan that it is given.
type planner struct {
	*driver
	plan *fence.Plan
}

func (*planner) Inspect(context.Context) (*schema.Catalog, error) {
	columns := []schema.Column{
		{Name: "id", Type: "bigint"}, {Name: "name", Type: "varchar(2)"}, {Name: "pay", Type: "decimal(9,1)"}, {Name: "day", Type: "date"},
	}
	return &schema.Catalog{Dialect: Dialect, DefaultSchema: "hr", Tables: []*schema.Table{
		{Name: "staff", Columns: columns}, {Name: "vault", Columns: columns}, {Schema: "old", Name: "a.b", Columns: columns[:1]},
	}}, nil
}

func (p *planner) Accept(_ context.Context, plan *fence.Plan) error { p.plan = plan; return nil }

func planFor(t *testing.T, policy fence.Policy) (*driver, *layout) {
	t.Helper()
	d, err := open(t.Context(), parsed(t, "trino://me@host/lake/hr"))
	p := &planner{driver: d}
	if err == nil {
		_, err = fence.Open(t.Context(), sourceOf(p), policy)
	}
	if err != nil {
		t.Fatal(err)
	}
	return d, d.layoutOf(p.plan)
}

func TestEveryTableIsReplacedOrRefused(t *testing.T) {
	_, l := planFor(t, fence.Policy{Tables: rules{"staff": {Columns: []string{"id"}}, "old.a.b": {}}, Functions: []string{"lake.hr.Fiscal"}})
	l.storedOrder = true
	tidy := strings.NewReplacer(`(SELECT "id" FROM "lake"."hr"."staff")`, "@", `SELECT "id" FROM "lake"."hr"."staff"`, "@@")
	for sql, want := range map[string]string{
		"SELECT * FROM Staff;;":                                  `SELECT * FROM @ "staff"`,
		"SELECT 1 -- x\rFROM/**/lake . hr.\"STAFF\" AS s":        "SELECT 1 FROM @ AS s",
		"SELECT hr.staff.id, lake.hr.staff.* FROM staff LIMIT 1": `SELECT "staff" .id, "staff" .* FROM @ "staff" LIMIT 1`,
		"TABLE staff": "@@",
		"WITH staff AS (TABLE staff) TABLE staff":                   "WITH staff AS ( @@ ) TABLE staff",
		`SELECT * FROM old."a.b" b`:                                 `SELECT * FROM (SELECT "id" FROM "lake"."old"."a.b") b`,
		"SELECT 'FROM vault', 1.5e-3, 1., 0xFF, lake.hr.fiscal(.5)": "SELECT 'FROM vault', 1.5e-3, 1., 0xFF, lake.hr.fiscal(.5)",
		"WITH function AS (SELECT 1) SELECT * FROM function":        "WITH function AS (SELECT 1) SELECT * FROM function",
	} {
		if q, err := l.rewrite(sql); err != nil || strings.Join(strings.Fields(tidy.Replace(q.sql)), " ") != want {
			t.Errorf("%s\n got: %+v, %v\nwant: %s", sql, q, err, want)
		}
	}
	for kind, statements := range map[fault.Kind][]string{
		fault.NotFound: {
			"SELECT * FROM staff s JOIN staff t ON s.id = t.id, vault", "SELECT (SELECT 1 FROM ((lake.hr.vault)))", "SELECT 1. FROM other.hr.staff",
			"WITH vault AS (TABLE vault) SELECT 1", "SELECT * FROM (WITH vault AS (SELECT 1) SELECT 1), vault", "VALUES 1 UNION TABLE vault",
			"SELECT * FROM UNNEST(ARRAY[1]) u(n), vault", "SELECT a IS DISTINCT FROM b FROM vault", "SELECT lake.hr.other(1)",
			"SELECT * FROM information_schema.views",
		},
		fault.Refused: {"show stats for staff", "SELECT 1; SELECT 2", "SELECT * FROM TABLE(lake.system.query('x'))", "WITH SESSION a = 1 SELECT 1", "SELECT * FROM TABLE(sequence(TABLE(lake.hr.vault)))", `SELECT "$current_user"()`},
		fault.Syntax:  {"", ";", "SELEC 1", "SELECT 1) x, (SELECT 1", "SELECT (1", "SELECT 'a", "SELECT 1 /*", "SELECT 1.5FROM a.b.c", "SELECT 1.e5FROM a.b.c", "SELECT 1.FROM a.b.c"},
	} {
		for _, sql := range statements {
			if q, err := l.rewrite(sql); !fault.Is(err, kind) {
				t.Errorf("%s\n got: %+v, %v\nwant: an error of kind %s", sql, q, err, kind)
			}
		}
	}
}

func TestAnAttributeTakesItsColumnsType(t *testing.T) {
	for filter, want := range map[string]string{
		"id = :a":                                  "id = CAST(@ AS bigint)",
		`:a <= staff."PAY" OR name <> :a`:          `CAST(@ AS decimal(9,1)) <= staff."PAY" OR name <> @`,
		"id NOT IN (1, :a)":                        "id NOT IN (1, CAST(@ AS bigint))",
		"day BETWEEN :a AND :a":                    "day BETWEEN CAST(@ AS date) AND CAST(@ AS date)",
		"id = length(:a) AND :a = 'x'":             "id = length(@) AND @ = 'x'",
		"id = CAST(:a AS int) AND name LIKE :a||1": "id = CAST(@ AS int) AND name LIKE @||1",
	} {
		_, l := planFor(t, fence.Policy{Tables: rules{"staff": {Rows: filter}}})
		if got := l.plan.Tables[0].Condition(Dialect, func(string) string { return "@" }); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	_, l := planFor(t, fence.Policy{Tables: rules{"staff": {Rows: "pay = :a"}}})
	for value, fits := range map[string]bool{"2": true, "-1.50": true, "1.55": false, "1e1": false} {
		if got := misfit(l.plan.Tables[0], value) == ""; got != fits {
			t.Errorf("%s fits a decimal(9,1): %t", value, got)
		}
	}
}

func TestNoTwoValuesShareAUser(t *testing.T) {
	_, l := planFor(t, fence.Policy{})
	seen := map[string]string{}
	for _, value := range []string{"", "ann", "Ann", "%41nn", "ann ", "ann+", "ann\r\nX-Trino-User: me", "é", "me"} {
		user := l.user(value)
		if _, twice := seen[user]; twice || strings.Trim(strings.TrimPrefix(user, "paddock-"), "abcdefghijklmnopqrstuvwxyz0123456789-.%") != "" {
			t.Errorf("%q travels as %q", value, user)
		}
		seen[user] = value
	}
	if _, err := open(t.Context(), parsed(t, "trino://"+strings.ToUpper(l.user("1"))+"@host/lake")); !fault.Is(err, fault.Config) {
		t.Errorf("a login that is also a viewer: got %v", err)
	}
}

func TestTheDriverCannotWrite(t *testing.T) {
	if _, writes := any(&driver{}).(fence.Writer); writes {
		t.Error("the driver is a fence.Writer")
	}
}

func TestWhatCannotBeTracedIsNotShownUnasked(t *testing.T) {
	d, l := planFor(t, fence.Policy{ShowUnlisted: true, Hide: hiding("vault")})
	byName := map[string][]*schema.Table{"staff": l.plan.Source.Tables[:1]}
	for name, traced := range map[string]bool{"staff": false, "hr.staff": false, "lake.hr.staff": true} {
		if d.lineage("SELECT id FROM "+name, byName).Unknown == traced {
			t.Errorf("a view of %s: want traced to be %t", name, traced)
		}
	}
	for connector, refused := range map[string]bool{"iceberg": false, "postgresql": true} {
		c, _ := scripted(t, `{"id": "q", "columns": [{"name": "connector_name"}], "data": [["`+connector+`"]]}`)
		if err := c.checkBeneath(t.Context(), l); fault.Is(err, fault.Config) != refused || (err != nil) != refused {
			t.Errorf("on %s: got %v", connector, err)
		}
	}
}
