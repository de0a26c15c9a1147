package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/enginetest"
)

var byTenant = fence.Policy{Tables: rules{"t": {Rows: "tenant = :tenant"}}}

// seenBy returns all that a tenant learns from a query: its columns, rows and notes, or its error.
func seenBy(t *testing.T, f *fence.Fence, tenant, sql string) string {
	result, err := f.Query(t.Context(), fence.Attributes{"tenant": {tenant}}, sql, fence.Limits{})
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.TrimSpace(fmt.Sprint(enginetest.Heading(result), " ", result.Rows, " ", strings.Join(result.SourceNotes, " ")))
}

func TestHiddenRowsHaveNoSay(t *testing.T) {
	const own = "tenant,n,day\na,9,2024-01-31\na,10,13/02/2024\na,n/a,\n"
	const want = `[{max(n) integer} {max(day) text} {count(*) integer}] [[10 2024-02-13 3]] In column "n" of "t", ` +
		`marks such as N/A, tbd and #DIV/0! are left out as missing (1 value).`
	for name, hidden := range map[string]string{
		"none":             "",
		"words":            "b,tbd,\nb,soon,never\nb,1.5,\n",
		"another order":    "b,1,01/31/2024\nb,1,01/02/2024\n",
		"a total":          "Total,19,\n",
		"a sum of ours":    "b,1234,\nb,4321,\nb,5555,\nb,2,\nb,3,\nb,4,\n",
		"another encoding": "b,1,Zo\xeb\nb,\xff,\n",
	} {
		header, rows, _ := strings.Cut(own, "\n")
		for _, content := range []string{own + hidden, header + "\n" + hidden + rows} {
			f := newFolder(t, "t.csv", content)
			f.typed("t", "tenant text n integer day date")
			if got := seenBy(t, f.open(byTenant), "a", "SELECT max(n), max(day), count(*) FROM t"); got != want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, want)
			}
		}
	}
}

func TestAViewersOwnBadRowStopsOnlyThatViewer(t *testing.T) {
	f := newFolder(t, "t.csv", "tenant,n,day\na,1,01/02/2024\nc,1,\ne,1,\xe9\n")
	f.typed("t", "tenant text n integer day date")
	opened := f.open(byTenant)
	for tenant, want := range map[string]string{
		"a": "dates=day-first", "c": "[[c 1 <nil>]]", "e": "`encoding`",
	} {
		if got := seenBy(t, opened, tenant, "SELECT * FROM t"); !strings.Contains(got, want) {
			t.Errorf("%s got %s; want %s", tenant, got, want)
		}
	}
}

func TestAnotherEncodingStopsAFileOnlyWhereItIsRead(t *testing.T) {
	hides := fence.Policy{Tables: rules{"t": {Hide: map[string]string{"secret": ""}}}}
	expect(t, newFolder(t, "t.csv", "n,secret\n1,Zo\xeb\n").open(hides), "SELECT * FROM t", "1")
	for content, policy := range map[string]fence.Policy{
		"n,secret\n\xeb,1\n": hides, "n,\xeb,secret\n1,2,3\n": hides, "tenant,n\nM\xfcller,1\n": byTenant,
	} {
		f := newFolder(t, "t.csv", content)
		f.typed("t", "n text")
		_, err := fence.Open(t.Context(), Source(f.dir, f.Options), policy)
		if !strings.Contains(fmt.Sprint(err), "encoding=windows-1252") {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestADoubtfulHeaderStopsOnlyItsOwnTable(t *testing.T) {
	opened := newFolder(t, "t.csv", "Ann,Rome\nBo,Oslo\nCy,Lima\n", "u.csv", "n\n1\n").open(showAll)
	expect(t, opened, "SELECT n FROM u", "1")
	if got := seenBy(t, opened, "", "SELECT count(*) FROM t"); !strings.Contains(got, "--files tables.t.header=none") ||
		!strings.HasPrefix(got, "error") {
		t.Errorf("got %s", got)
	}
}

func TestARowThatTheFilterCannotReadCanBeSkipped(t *testing.T) {
	f := newFolder(t, "t.csv", "n,deleted\n1,\n2,yesterday\n")
	f.typed("t", "n integer deleted date")
	f.Settings.BadRows = "skip"
	expect(t, f.open(fence.Policy{Tables: rules{"t": {Rows: "deleted IS NULL"}}}), "SELECT n FROM t", "1")
}

func TestAFilteredFileFailsClosedWithoutItsTypes(t *testing.T) {
	f := newFolder(t, "t.csv", "tenant,n\na,1\n")
	_, err := fence.Open(t.Context(), Source(f.dir, f.Options), byTenant)
	if !fault.Is(err, fault.Config) || !strings.Contains(err.Error(), "paddock init --update") {
		t.Errorf("got %v", err)
	}
}

func TestAKeyOfHiddenRowsIsNoColumn(t *testing.T) {
	f := newFolder(t, "t.jsonl", `{"tenant":"a","n":1}`+"\n"+`{"tenant":"b","CANARY":1,"N":2}`)
	f.typed("t", "n integer")
	if got := seenBy(t, f.open(byTenant), "a", "SELECT * FROM t"); got != "[{n integer} {tenant text}] [[1 a]]" {
		t.Errorf("got %s", got)
	}
}

func TestAnOpenObjectThatTakesInOthersStopsAFilteredFile(t *testing.T) {
	f := newFolder(t, "t.jsonl", `{"tenant":"b","n":1`+"\n"+`{"tenant":"a","n":2}`)
	f.typed("t", "n integer")
	_, err := fence.Open(t.Context(), Source(f.dir, f.Options), byTenant)
	if !strings.Contains(fmt.Sprint(err), "line 1: this is not a valid JSON object") {
		t.Errorf("got %v", err)
	}
}

func TestHiddenColumnsAndFilesHaveNoSay(t *testing.T) {
	policy := fence.Policy{Tables: rules{"t": {Hide: map[string]string{"secret": ""}}}}
	for _, secret := range []string{"31/01/2024", "01/31/2024"} {
		f := newFolder(t, "t.csv", "day,secret\n01/02/2024,"+secret+"\n")
		if _, err := fence.Open(t.Context(), Source(f.dir, f.Options), policy); err == nil {
			t.Errorf("%s settled the order of a visible column", secret)
		}
	}
	f := newFolder(t, "t.csv", "n,secret\n1,01/02/2024\n2,N/A\n", "ragged.csv", "a,b\n1,2,3\n", "cut.xlsx", "PK")
	if got := seenBy(t, f.open(policy), "", "SELECT * FROM t"); got != "[{n integer}] [[1] [2]]" || f.notices != nil {
		t.Errorf("got %s, and the notices %q", got, f.notices)
	}
}

func TestNoTableIsSplitOffAHiddenOne(t *testing.T) {
	f := newFolder(t, "t.csv", "k,v\na,1\nb,2\n\nBonus\nk,pay\na,300\n", "u.csv", "n\n1\n")
	opened := f.open(fence.Policy{ShowUnlisted: true, Hide: map[string]string{"t": ""}})
	expect(t, opened, "SELECT * FROM t_2", "error: no such table: t_2")
}

func TestATableBelowAFencedOneIsNotAddedToIt(t *testing.T) {
	f := newFolder(t, "t.csv", "k,n,secret\na,10,x\nb,21,y\n\nTargets,,\nk,goal,by\na,300,z\nb,100,z\n")
	tables := rules{"t": {Hide: map[string]string{"secret": ""}}}
	opened := f.open(fence.Policy{ShowUnlisted: true, Tables: tables})
	expect(t, opened, "SELECT sum(n) FROM t", "31")
	expect(t, opened, "SELECT * FROM t_2", "error: no such table: t_2")
	expect(t, f.open(fence.Policy{Tables: rules{"t": tables["t"], "t_2": {}}}), "SELECT sum(goal) FROM t_2", "400")
}

func TestTenantsAreSpelledExactly(t *testing.T) {
	tenants := []string{"1.1", "1.10", "1", "01", "1.0", "1e0", "acme", "ACME", "NULL"}
	content := "tenant,n\n"
	for i, tenant := range tenants {
		content += fmt.Sprintf("%s,%d\n", tenant, i)
	}
	for _, types := range []string{"n integer", "n integer tenant real"} {
		f := newFolder(t, "t.csv", content)
		f.typed("t", types)
		opened := f.open(byTenant)
		for i, tenant := range tenants {
			if got := seenBy(t, opened, tenant, "SELECT n FROM t"); got != fmt.Sprintf("[{n integer}] [[%d]]", i) {
				t.Errorf("with %s, %s got %s", types, tenant, got)
			}
		}
	}
}

func TestARepeatOfAHiddenNameIsHidden(t *testing.T) {
	for _, header := range []string{"name,pay,pay", "name,pay,PAY", "name,pay, pay "} {
		f := newFolder(t, "t.csv", header+"\nAnn,1,2\n")
		expect(t, f.open(fence.Policy{Tables: rules{"t": {Hide: map[string]string{"pay": ""}}}}), "SELECT * FROM t", "Ann")
	}
}

func TestStrayQuotesThatSwallowRowsStopAFencedFile(t *testing.T) {
	hidesN := fence.Policy{Tables: rules{"t": {Hide: map[string]string{"n": ""}}}}
	for name, rows := range map[string]string{
		"around a hidden row":  "1,\"b,20\n2,CANARY,30\n1,d\",5\n",
		"around our row":       "2,\"CANARY,20\n1,b,30\n2,d\",5\n",
		"on two lines":         "1,\"b,20\r\n2,CANARY\",30\r\n",
		"in two columns":       "1,\"b,20\r2,CANARY,30\r1,d\",5\r1,e,6\r1,\"f,7\r2,g,8\"\r",
		"ditto marks":          "1,\",20\n2,CANARY,30\n1,\",5\n",
		"after a cut line":     "1,\"b\n2,CANARY,30\n1,d\",5\n",
		"around damaged lines": "1,\"b\nCANARY,x\nd\",5\n",
		"with spaces":          "1, \"b, 20\n2, CANARY, 30\n1, d\", 5\n",
	} {
		for _, policy := range []fence.Policy{byTenant, hidesN} {
			f := newFolder(t, "t.csv", "tenant,note,n\n1,a,10\n"+rows)
			f.typed("t", "tenant text note text n integer")
			f.Settings.BadRows = "skip"
			_, err := fence.Open(t.Context(), Source(f.dir, f.Options), policy)
			if got := fmt.Sprint(err); !strings.Contains(got, "line 3: a quote that opens") || strings.Contains(got, "CANARY") {
				t.Errorf("%s: got %s", name, got)
			}
		}
	}
}

func TestNotesOfSeveralLinesAreReadBehindAFilter(t *testing.T) {
	for note, quotes := range map[string]string{
		"12 Main St\nSpringfield": "", "12 Main St, Apt 4\nSpringfield, IL": "double", "b,20\n2,c,30\n1,d": "double",
	} {
		f := newFolder(t, "t.csv", "tenant,note,n\na,\""+note+"\",5\nb,x,1\n")
		f.typed("t", "tenant text note text n integer")
		f.Settings.Quotes = quotes
		if got := seenBy(t, f.open(byTenant), "a", "SELECT note FROM t"); got != "[{note text}] [["+note+"]]" {
			t.Errorf("%q: got %s", note, got)
		}
	}
}

func TestNotesGoThroughTheSameFilterAsRows(t *testing.T) {
	f := newFolder(t, "t.csv", "level,n\n1,5\n10,tbd\n,7\n")
	f.typed("t", "level integer n integer")
	opened := f.open(fence.Policy{Tables: rules{"t": {Rows: "coalesce(level, 0) <= :tenant"}}})
	for level, isTold := range map[string]bool{"9": false, "10": true} {
		got := seenBy(t, opened, level, "SELECT sum(n) FROM t")
		if !strings.Contains(got, "[[12]]") || strings.Contains(got, "tbd") != isTold {
			t.Errorf("at level %s: got %s", level, got)
		}
	}
}

func TestSubtotalsAreLeftOutOfEachViewersRows(t *testing.T) {
	const own = "1,Jan,110\n1,Feb,205\n1,Mar,330\n1,Q1,645\n1,Apr,120\n1,May,135\n1,Jun,210\n1,Q2,465\n"
	const want = `[{sum(n) integer}] [[1110]] In table "t", rows that only sum or average others are left out; ` +
		"`footer: 0` keeps them (2 rows)."
	open := func(rows, filter string) (*fence.Fence, error) {
		f := newFolder(t, "t.csv", "tenant,month,n\n"+rows)
		f.typed("t", "tenant integer month text n integer")
		return fence.Open(t.Context(), Source(f.dir, f.Options), fence.Policy{Tables: rules{"t": {Rows: filter}}})
	}
	for name, rows := range map[string]string{
		"alone":       own,
		"interleaved": strings.ReplaceAll(own, "\n", "\n2,Jan,17\n\n"),
		"far down":    strings.Repeat("2,Jan,17\n3,Feb,5\n", 60_000) + own,
	} {
		opened, err := open(rows, "tenant = :tenant")
		must(t, err)
		if got := seenBy(t, opened, "1", "SELECT sum(n) FROM t"); got != want {
			t.Errorf("%s: got %s", name, got)
		}
		must(t, opened.Close())
	}
	_, err := open(own, "tenant = :tenant AND n > 0")
	if got := fmt.Sprint(err); !strings.Contains(got, "line 5: this row seems to sum") || !strings.Contains(got, "footer=0") {
		t.Errorf("got %s", got)
	}
}

func TestTheOperatorAloneIsToldWhatAFilterObscures(t *testing.T) {
	for _, c := range []struct{ filter, rows, sum, told string }{
		{"", "1,Jan,110\n1,Feb,205\n1,Mar,330\n2,Jan,645\n,Total,1290\n", "645", ""},
		{"", "1,Jan,110\nCANARY,Feb,205\n01,Mar,330\n,Apr,7\n", "110", "line 3: the row filter's value is missing or cannot be read, so no attribute matches this row (3 rows in all)"},
		{" OR tenant IS NULL", "1,Jan,110\nCANARY,Feb,n/a\n,Apr,7\n", "117", "(1 row in all)"},
	} {
		f := newFolder(t, "t.csv", "tenant,month,n\n"+c.rows, "hidden.csv", "n\n1\n")
		f.typed("t", "tenant integer month text n integer")
		if c.told != "" {
			f.Settings.BadRows = "skip"
		}
		opened := f.open(fence.Policy{Tables: rules{"t": {Rows: "tenant = :tenant" + c.filter}}})
		got, told := seenBy(t, opened, "1", "SELECT sum(n) FROM t"), strings.Join(f.notices, "\n")
		if !strings.HasSuffix(strings.TrimSuffix(got, maySkip), "[["+c.sum+"]]") || !strings.Contains(told, c.told) || c.told == "" && told != "" ||
			strings.Contains(told, "CANARY") {
			t.Errorf("%q\n got %s\ntold %s\nwant %s", c.rows, got, told, c.told)
		}
	}
}

func TestAPartOfARowIsLeftOutForItsOwnViewer(t *testing.T) {
	f := newFolder(t, "t.csv", "tenant,item,n\na,Sales,100\na,of which online,40\nb,Sales,7\n")
	f.typed("t", "tenant text item text n integer")
	opened := f.open(byTenant)
	a, b := seenBy(t, opened, "a", "SELECT sum(n) FROM t"), seenBy(t, opened, "b", "SELECT sum(n) FROM t")
	if !strings.Contains(a, `[[100]] In table "t", rows such as "of which"`) || !strings.HasSuffix(b, "[[7]]") {
		t.Errorf("got %s and %s", a, b)
	}
}
