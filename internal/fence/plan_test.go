package fence

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/sql/schema"
)

type rules = map[string]TableRule

func newTable(name string, columns ...string) *schema.Table {
	table := &schema.Table{Name: name, Native: "detail"}
	for _, column := range columns {
		table.Columns = append(table.Columns, schema.Column{Name: column, Native: "detail"})
	}
	return table
}

// reading returns the lineage of things written "table" or "table.column".
func reading(things ...string) *schema.Lineage {
	lineage := &schema.Lineage{}
	for _, thing := range things {
		table, column, _ := strings.Cut(thing, ".")
		lineage.Reads = append(lineage.Reads, schema.Ref{Table: table, Column: column})
	}
	return lineage
}

func newView(name string, lineage *schema.Lineage) *schema.Table {
	view := newTable(name, "v")
	view.View, view.Lineage = true, lineage
	return view
}

func office(more ...*schema.Table) *schema.Catalog {
	dialect := schema.Dialect{Syntax: schema.Syntax{ReturnEndsComment: true}}
	return &schema.Catalog{Dialect: dialect, DefaultSchema: "public", Version: "1", Tables: append([]*schema.Table{
		newTable("staff", "id", "Pay", "password_hash"), newTable("tokens", "id"),
	}, more...)}
}

func outline(catalog *schema.Catalog) string {
	var tables []string
	for _, table := range catalog.Tables {
		tables = append(tables, table.ID()+"("+strings.Join(table.ColumnNames(), ",")+")")
	}
	return strings.Join(tables, " ")
}

func hide(name string) map[string]string { return map[string]string{name: ""} }

func mustPlan(t *testing.T, policy Policy, catalog *schema.Catalog) *Plan {
	t.Helper()
	plan, err := newPlan(policy, catalog, circumstances{})
	if err != nil {
		t.Fatalf("%+v: %v", policy, err)
	}
	return plan
}

func wantConfigError(t *testing.T, err error, mention string) {
	t.Helper()
	if !fault.Is(err, fault.Config) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got %v, want a config error with %q", err, mention)
	}
}

func TestWhatAPolicyShows(t *testing.T) {
	for want, policy := range map[string]Policy{
		"":                                       {},
		"staff(id,Pay,password_hash) tokens(id)": {ShowUnlisted: true},
		"staff(id,Pay,password_hash)":            {ShowUnlisted: true, Hide: hide("public.TOKENS")},
		"staff(id,Pay) tokens(id)":               {ShowUnlisted: true, HideCredentials: true},
		"staff(id,Pay)":                          {Tables: rules{"Staff": {Columns: []string{"pay", "id"}}}},
		"staff(id,password_hash)":                {Tables: rules{"staff": {Hide: hide("PAY"), Harmless: []string{"password_hash"}}}},
		"staff(id)":                              {Tables: rules{"staff": {Columns: []string{"id"}, Hide: hide("Pay")}}},
	} {
		if got := outline(mustPlan(t, policy, office()).Visible); got != want {
			t.Errorf("%+v shows %q, want %q", policy, got, want)
		}
	}
}

func TestAPolicyThatDoesNotFitIsAnErrorThatNamesTheEntry(t *testing.T) {
	for mention, policy := range map[string]Policy{
		`"staf", which this database does not have; did you mean "staff"?`: {Tables: rules{"staf": {}}},
		`"invoices", which this database does not have; correct or remove`: {Hide: hide("invoices")},
		`column "pya"`:                         {Tables: rules{"staff": {Hide: hide("pya")}}},
		`column "nope"`:                        {Tables: rules{"staff": {Columns: []string{"nope"}}}},
		`column "AB"`:                          {Tables: rules{"cased": {Hide: hide("AB")}}},
		`table "staff" twice`:                  {Tables: rules{"staff": {}, "STAFF": {Rows: "false"}}},
		`both shows and hides table "staff"`:   {Tables: rules{"staff": {}}, Hide: hide("public.staff")},
		`both shows and hides staff.Pay`:       {Tables: rules{"staff": {Columns: []string{"pay"}, Hide: hide("PAY")}}},
		`shows no column of table "staff"`:     {Tables: rules{"staff": {Columns: []string{}}}},
		`shows no column of table "tokens"`:    {Tables: rules{"tokens": {Hide: hide("id")}}},
		`row filter of table "staff" is empty`: {Tables: rules{"staff": {Rows: " "}}},
	} {
		_, err := newPlan(policy, office(newTable("cased", "ab", "Ab")), circumstances{})
		wantConfigError(t, err, mention)
	}
	inSchema := newTable("b", "id")
	inSchema.Schema = "a"
	_, err := newPlan(Policy{}, office(newTable("a.b", "id"), inSchema), circumstances{})
	wantConfigError(t, err, `"a.b"`)
}

func TestDerivedThingsFollowWhatTheyRead(t *testing.T) {
	catalog := func() *schema.Catalog {
		cards := newTable("cards", "initial", "last4", "pan", "n")
		cards.Columns[0].Lineage, cards.Columns[1].Lineage = reading("cards.last4"), reading("cards.pan")
		// Each thing stands before what it reads, so one pass is not enough.
		return office(newView("outer", reading("inner.v")), newView("inner", reading("cards.initial")), cards,
			newView("count", reading("cards")), newView("opaque", &schema.Lineage{Unknown: true}), newView("system", reading("pg_stats.n")))
	}
	for want, policy := range map[string]Policy{
		"outer(v) inner(v) cards(initial,last4,pan,n) count(v) opaque(v) system(v)": {},
		"outer(v) inner(v) cards(initial,last4,pan,n) count(v)":                     {Tables: rules{"staff": {Rows: "false"}}},
		"cards(n) count(v)":          {Tables: rules{"cards": {Hide: hide("pan")}}},
		"cards(initial,last4,pan,n)": {Tables: rules{"cards": {Rows: "n = 1"}}},
		"":                           {Hide: hide("cards")},
		"outer(v) inner(v) cards(initial,last4,n) count(v)": {Tables: rules{"cards": {Hide: hide("pan"), ShowDerived: true}}},
		"outer(v) inner(v)": {Hide: hide("cards"), Tables: rules{"inner": {ShowDerived: true}}},
	} {
		policy.ShowUnlisted = true
		if got := outline(&schema.Catalog{Tables: mustPlan(t, policy, catalog()).Visible.Tables[2:]}); got != want {
			t.Errorf("%+v shows %q, want %q", policy, got, want)
		}
	}
	for mention, tables := range map[string]rules{
		"cards.last4, which is computed from the hidden column cards.pan": {"cards": {Columns: []string{"last4"}}},
		"count, which is computed from the hidden table cards":            {"count": {}},
		"all rows of cards":         {"count": {}, "cards": {Rows: "n = 1"}},
		"that paddock cannot trace": {"opaque": {}},
	} {
		_, err := newPlan(Policy{Tables: tables}, catalog(), circumstances{})
		wantConfigError(t, err, mention)
	}
}

func TestTheVisibleCatalogueHoldsNothingHidden(t *testing.T) {
	shifts := newTable("shifts", "id", "who", "rate")
	toStaff := schema.ForeignKey{Columns: []string{"who"}, RefTable: "staff", RefColumns: []string{"id"}}
	shifts.PrimaryKey = []string{"id", "rate"}
	shifts.Columns[1].Lineage = reading("shifts.id")
	shifts.Indexes = []schema.Index{{Columns: []string{"who"}}, {Columns: []string{"who", "rate"}, Unique: true}}
	shifts.ForeignKeys = []schema.ForeignKey{
		toStaff,
		{Columns: []string{"rate"}, RefTable: "staff", RefColumns: []string{"id"}},
		{Columns: []string{"who"}, RefTable: "staff", RefColumns: []string{"Pay"}},
		{Columns: []string{"who"}, RefTable: "tokens", RefColumns: []string{"id"}},
	}
	plan := mustPlan(t, Policy{Tables: rules{"shifts": {Hide: hide("rate")}, "staff": {Hide: hide("Pay")}}}, office(shifts))
	want := &schema.Table{
		Name: "shifts", Columns: []schema.Column{{Name: "id"}, {Name: "who"}},
		ForeignKeys: []schema.ForeignKey{toStaff}, Indexes: shifts.Indexes[:1],
	}
	if got := plan.Visible.Find("shifts"); !reflect.DeepEqual(got, want) || plan.Visible.Version != "" {
		t.Errorf("got %+v at version %q\nwant %+v at none", got, plan.Visible.Version, want)
	}
	if exposure := plan.Tables[1]; exposure.Source != shifts || exposure.Whole() || exposure.Shows("rate") || shifts.Columns[0].Native == nil {
		t.Errorf("the source must be kept, unchanged, beside what is visible: %+v", exposure)
	}
}

func TestTheFingerprintFollowsOnlyWhatIsVisible(t *testing.T) {
	fingerprint := func(rule TableRule, more ...*schema.Table) string {
		return mustPlan(t, Policy{Tables: rules{"staff": rule}}, office(more...)).fingerprint
	}
	whole := fingerprint(TableRule{})
	if fingerprint(TableRule{}, newTable("hidden", "id")) != whole {
		t.Error("a hidden table changed it")
	}
	if fingerprint(TableRule{Rows: "id = 1"}) == whole || fingerprint(TableRule{Hide: hide("Pay")}) == whole {
		t.Error("a row filter or a hidden column did not change it")
	}
}

func TestRowFilters(t *testing.T) {
	plan := mustPlan(t, Policy{Tables: rules{
		"staff":  {Rows: "id::text = :user -- :gone\r AND (':text' <> \":name\" OR id = :org) -/**/- :user"},
		"tokens": {Rows: "id = :org"},
	}}, office())
	got := plan.Tables[0].Filter.Render(func(use Use) string { return "<" + use.Attribute + ">" })
	if want := "id::text = <user>  \r AND (':text' <> \":name\" OR id = <org>) - - <user>"; got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if !slices.Equal(plan.Attributes, []string{"org", "user"}) || plan.Tables[1].Whole() {
		t.Errorf("got the attributes %v", plan.Attributes)
	}
	for condition, mention := range map[string]string{
		"a = 1) OR (true": "unbalanced", "(a = 1": "unbalanced", "a = 'x": "unclosed", "a = 1 /* x": "unclosed", "a = 1;": "semicolon",
		"a = ?": "parameter ?", "@tenant IS NULL": "parameter @tenant", "# a = 1": "is empty", "true /*! AND a = 1 */": "executable comment",
	} {
		_, err := parseFilter(schema.Dialect{Syntax: schema.Syntax{Parameters: "?@", HashComments: true, ExecutableComments: true}}, "staff", condition)
		wantConfigError(t, err, mention)
	}
}

func TestABoundWithASentinelTakesNoOtherWord(t *testing.T) {
	plan := mustPlan(t, Policy{Tables: rules{"docs": {Rows: "level >= coalesce(nullif(:level, 'all'), 0)"}}},
		&schema.Catalog{Tables: []*schema.Table{newTable("docs", "id", "level")}})
	for value, isTaken := range map[string]bool{"all": true, "3": true, "undefined": false} {
		if err := admit(plan, Attributes{"level": {value}}); (err == nil) != isTaken {
			t.Errorf("%s gave %v", value, err)
		}
	}
}

func TestAnyBalancedWordsKeepTheirAttributes(t *testing.T) {
	parts := strings.Fields("( ( ) ) , :a :a :a CASE WHEN THEN ELSE END END IS NOT IN SELECT AND BETWEEN coalesce nullif if < = . x 0 TRUE")
	random, parsed := rand.New(rand.NewPCG(1, 1)), 0
	for range 50_000 {
		var condition string
		for range 1 + random.IntN(9) {
			condition += parts[random.IntN(len(parts))] + " "
		}
		if filter, err := parseFilter(schema.Dialect{}, "staff", condition); err == nil {
			if parsed++; len(filter.Uses) != strings.Count(condition, ":a") {
				t.Errorf("%s has %d attributes", condition, len(filter.Uses))
			}
		}
	}
	if _, err := parseFilter(schema.Dialect{}, "staff", "(CASE WHEN x THEN :a END END IS)"); err != nil || parsed < 1000 {
		t.Errorf("%d were read, and then: %v", parsed, err)
	}
}

func TestAParentIsNoWayRoundARuleOnItsChild(t *testing.T) {
	catalog := func() *schema.Catalog {
		parent := newTable("events", "id", "ip")
		parent.Lineage = &schema.Lineage{Includes: []string{"old"}}
		return &schema.Catalog{Tables: []*schema.Table{parent, newTable("old", "id", "ip")}}
	}
	for want, policy := range map[string]Policy{
		"":                         {ShowUnlisted: true, Hide: hide("old")},
		"old(id)":                  {ShowUnlisted: true, Tables: rules{"old": {Hide: hide("ip")}}},
		"old(id,ip)":               {ShowUnlisted: true, Tables: rules{"old": {Rows: "id = 1"}}},
		"events(id,ip)":            {Tables: rules{"events": {}}},
		"events(id,ip) old(id,ip)": {Tables: rules{"events": {Rows: "id = 1"}, "old": {Rows: "id = 1"}}},
	} {
		if got := outline(mustPlan(t, policy, catalog()).Visible); got != want {
			t.Errorf("%+v shows %q, want %q", policy, got, want)
		}
	}
	_, err := newPlan(Policy{Tables: rules{"events": {}}, Hide: hide("old")}, catalog(), circumstances{})
	wantConfigError(t, err, "child table old")
}

func TestARenamedHiddenColumnStaysHidden(t *testing.T) {
	catalog := office(newTable("wages", "pay_old", "oldPay", "pay2", "pay_bak_2024", "mail_v1", "pay", "mail",
		"pay_day", "payment", "c1", "c10"))
	rule := TableRule{Hide: map[string]string{"pay": "", "c1": ""}, Mask: map[string]Mask{"mail": MaskDomain}}
	if got := outline(mustPlan(t, Policy{Tables: rules{"wages": rule}}, catalog).Visible); got != "wages(mail,pay_day,payment,c10)" {
		t.Errorf("got %s", got)
	}
	rule.Columns = []string{"pay_old"}
	if got := outline(mustPlan(t, Policy{Tables: rules{"wages": rule}}, catalog).Visible); got != "wages(pay_old,mail)" {
		t.Errorf("with columns: got %s", got)
	}
}

func TestAChildIsKnownByItsColumnsName(t *testing.T) {
	report := newTable("report", "order_id")
	report.View, report.Lineage = true, &schema.Lineage{Reads: reading("orders.id").Reads, Definition: "SELECT id FROM orders"}
	catalog := office(newTable("orders", "id", "org"), newTable("lines", "id", "OrderId"), newTable("notes", "line_id"),
		newTable("menus", "sort_order", "token_id"), report)
	policy := Policy{Tables: rules{"orders": {Rows: "org = :org"}, "lines": {}, "notes": {}, "menus": {}, "report": {}}}
	names := func() (shown []string) {
		for _, table := range mustPlan(t, policy, catalog).Visible.Tables {
			shown = append(shown, table.Name)
		}
		return shown
	}
	if got := names(); !slices.Equal(got, []string{"orders", "menus", "report"}) {
		t.Errorf("got %v", got)
	}
	policy.Tables["lines"] = TableRule{Rows: "1 = 1"}
	if got := names(); len(got) != len(policy.Tables) {
		t.Errorf("once lines is for everyone: got %v", got)
	}
}
