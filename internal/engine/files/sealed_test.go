package files

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/engine/files/settings"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/apptest"
	"github.com/paddock/paddock/internal/testing/modeltest"
)

func TestSealedSendsOnlyTheSchemaThatIsSpelledOut(t *testing.T) {
	midday := time.FixedZone("Midday", (12-time.Now().UTC().Hour())*3600) // the date is sent
	requests := func(mode egress.Mode, csv, jsonl string) string {
		f := newFolder(t, "t.csv", csv, "e.jsonl", jsonl)
		f.Tables = map[string]settings.Settings{"t": {Types: map[string]string{"given": "date"}}}
		server := modeltest.Start(t, modeltest.Query("SELECT * FROM t, e", "SELECT found FROM e", "SELECT c FROM t"), modeltest.Query("SELECT 1"), modeltest.Say("Done."))
		policy := fence.Policy{ShowUnlisted: true, Tables: map[string]fence.TableRule{"e": {Columns: []string{"x", "y"}}}}
		opened := apptest.Open(t, app.Options{
			Model: server.Model(""), SendRows: mode, Location: midday, Connections: map[string]app.Connection{"f": {Source: Source(f.dir, f.Options), Policy: policy}},
		})
		_, err := apptest.Session(t, opened, app.Caller{}).Ask(t.Context(), app.Question{Text: "what is there?"})
		must(t, err)
		var all strings.Builder
		for _, request := range server.Requests() {
			all.WriteString(request.WithoutBlockNames())
		}
		return all.String()
	}
	const numbers = "v,given,\n1,2024-01-01,\n"
	one := requests(egress.Sealed, numbers, `{"x":1,"y":2}`)
	other := requests(egress.Sealed, "v,given,\nword,,unnamed\n", `{"found":0,"y":"b","x":[]}`)
	if one != other || !strings.Contains(one, "t(v, given date(TEXT))") {
		t.Errorf("the requests should be the same, with the one given type:\n%s\n%s", one, other)
	}
	if sent := requests(egress.Never, numbers, `{"x":1,"y":2}`); !strings.Contains(sent, "t(v integer, given date(TEXT))") {
		t.Errorf("under never the types are sent:\n%s", sent)
	}
}

func TestAFirstRowThatMayBeDataReachesNoModelUnderNever(t *testing.T) {
	f := newFolder(t, "t.csv", "Ann Lee,Oslo\nBo,Rome\n")
	for mode, wantsSent := range map[egress.Mode]bool{egress.Always: true, egress.Never: false} {
		server := modeltest.Start(t, modeltest.Say("Done."))
		opened := apptest.Open(t, app.Options{
			Model: server.Model(""), SendRows: mode, Connections: map[string]app.Connection{"f": {Source: Source(f.dir, f.Options), Policy: showAll}},
		})
		session, err := opened.Session(t.Context(), app.Caller{})
		if err == nil {
			_, err = session.Ask(t.Context(), app.Question{Text: "who is there?"})
		}
		if (len(server.Requests()) > 0) != wantsSent || !wantsSent && !strings.Contains(fmt.Sprint(err), "header=1") {
			t.Errorf("%s: %d requests, and %v", mode, len(server.Requests()), err)
		}
	}
}

func TestAKeyThatTheFenceDoesNotListHoldsAChildBackUnderSealed(t *testing.T) {
	f := newFolder(t, "users.csv", "id,tenant\n1,2\n", "orders.jsonl", `{"total":5,"user_id":1}`)
	f.typed("users", "id integer tenant text")
	sealed := f.open(fence.Policy{HideFromData: true, Tables: map[string]fence.TableRule{
		"users": {Rows: "tenant = :tenant"}, "orders": {Columns: []string{"total"}},
	}})
	const sql = "SELECT total FROM orders"
	if got := seenBy(t, sealed, "1", sql); !strings.Contains(got, "held back") {
		t.Errorf("got %s", got)
	}
	if _, err := sealed.Compile(t.Context(), sealed.Anybody(), sql); err != nil {
		t.Errorf("a model would learn of the key: %v", err)
	}
	if got := seenBy(t, sealed, "1", sql); !strings.Contains(got, "held back") {
		t.Errorf("after it was compiled: got %s", got)
	}
}

func TestAFirstRowThatIsInDoubtNamesNoColumn(t *testing.T) {
	f := newFolder(t, "sales.csv", "item,n\npen,1\n", "drugs.csv", "codeine,cough\naspirin,headache\nibuprofen,fever\n")
	opened := f.open(showAll)
	if _, err := opened.Query(t.Context(), nil, "SELECT codeine FROM drugs", fence.Limits{}); !strings.Contains(fmt.Sprint(err), "header=1") {
		t.Errorf("a query gave %v", err)
	}
	catalog, err := opened.Schema(t.Context())
	must(t, err)
	if got := catalog.Find("drugs").ColumnNames(); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("its columns are %q", got)
	}
}

func TestAnUnconfirmedHeaderIsWithheldFromAModel(t *testing.T) {
	const staff, count = "Ann,Manager\nBo,Welder\nCy,Porter\n", "SELECT count(*) FROM staff"
	forModel := fence.Policy{ShowUnlisted: true, SendsNoRows: true}
	f := newFolder(t, "staff.csv", staff)
	if got := f.outcome(showAll, "", count); !strings.Contains(got, "taken for the header") {
		t.Errorf("with no model: got %s", got)
	}
	if got := f.outcome(forModel, "", count); !strings.HasPrefix(got, "refused") || !strings.Contains(got, "header=1") {
		t.Errorf("alone: got %s", got)
	}

	f.write("sales.csv", "item,n\npen,1\n")
	catalog, err := f.open(forModel).Schema(t.Context())
	must(t, err)
	if catalog.Find("staff") != nil || catalog.Find("sales") == nil || !strings.Contains(fmt.Sprint(f.notices), "staff.header=1") {
		t.Errorf("beside another table: got %d tables, and the notices %q", len(catalog.Tables), f.notices)
	}
	if got := f.outcome(forModel, "", "SELECT * FROM staff"); !strings.Contains(got, "no such table") {
		t.Errorf("queried all the same: got %s", got)
	}
	named := fence.Policy{Tables: rules{"staff": {}, "sales": {}}, SendsNoRows: true}
	if got := f.outcome(named, "", count); !strings.Contains(got, "staff.header=1") {
		t.Errorf("named by the fence: got %s", got)
	}
	hidden := fence.Policy{ShowUnlisted: true, Hide: map[string]string{"staff": ""}, SendsNoRows: true}
	if got := f.outcome(hidden, "", "SELECT n FROM sales"); got != "[[1]]" {
		t.Errorf("hidden: got %s", got)
	}
	f.Settings.Header = "none"
	if got := f.outcome(forModel, "", count); got != "[[3]]" {
		t.Errorf("settled: got %s", got)
	}
}
