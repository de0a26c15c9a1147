package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/engine/files/settings"
	"github.com/paddock/paddock/internal/fence"
)

// outcome returns what a viewer learns from a query, or why the files do not open.
func (f *folder) outcome(policy fence.Policy, tenant, sql string) string {
	opened, err := fence.Open(f.Context(), Source(f.dir, f.Options), policy)
	if err != nil {
		return "refused: " + err.Error()
	}
	defer opened.Close()
	attributes := fence.Attributes{"tenant": {tenant}, "tenants": {"a", "b"}}
	result, err := opened.Query(f.Context(), attributes, sql, fence.Limits{})
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.TrimSpace(fmt.Sprint(result.Rows, " ", strings.Join(result.SourceNotes, " ")))
}

const maySkip = " In table \"t\", lines that cannot be read are left out, if there are any, as `bad_rows: skip` says."

func TestALineThatMayBeAnyonesStopsAFilteredFile(t *testing.T) {
	for _, c := range []struct{ name, file, tenant, content, says string }{
		{"thousands", "t.csv", "text", "k,n,tenant\nx,3,5\n7,1,200.50,5\n", "line 3: it has 4 fields"},
		{"a name", "t.csv", "text", "k,n,tenant\nx,3,5\nLee, Ann,5,1\n", "line 3: it has 4 fields"},
		{"cut before its tenant", "t.csv", "text", "k,n,tenant\nx,3,5\ny,4\n", "line 3: it has 2 fields"},
		{"cut in its tenant", "t.csv", "text", "tenant,k,n\n5,x,3\n5", "line 3: it has 1 field"},
		{"a comma in its tenant", "t.csv", "text", "tenant,k,n\n5,x,3\nAcme, Inc,y,4\n", "line 3: it has 4 fields"},
		{"moved to the right", "t.csv", "text", "tenant,k,n\n5,x,3\n,5,y,4\n", "line 3: it has 4 fields"},
		{"broken in two", "t.csv", "text", "tenant,k,n\n5,x,3\n1,Flat\n5,4\n", "line 3: it has 2 fields"},
		{"a comma and no space", "t.csv", "text", "tenant,k,n\n5,x,3\n5,Inc,y,4\n", "line 3: it has 4 fields"},
		{"JSON that starts as ours", "t.jsonl", "text", `{"tenant":"5","k":"x","n":3}` + "\n" + `{"tenant":"5","Inc","n":4}`, "line 2: this is not"},
		{"no number", "t.csv", "integer", "tenant,k,n\n5,x,3\n05,y,4\n", `line 3: the row filter reads column "tenant"`},
		{"cut JSON", "t.jsonl", "text", `{"tenant":"5","k":"x","n":3}` + "\n" + `{"n":4,"tenant":"1`, "line 2: this is not"},
	} {
		f := newFolder(t, c.file, c.content)
		f.typed("t", "k text n real tenant "+c.tenant)
		got := f.outcome(byTenant, "5", "SELECT sum(n) FROM t")
		if !strings.HasPrefix(got, "refused") || !strings.Contains(got, c.says) || !strings.Contains(got, "bad_rows=skip") {
			t.Errorf("%s: got %s", c.name, got)
		}
		f.Settings.BadRows = "skip"
		if got := f.outcome(byTenant, "5", "SELECT sum(n) FROM t"); got != "[[3]]"+maySkip {
			t.Errorf("%s, skipped: got %s", c.name, got)
		}
		if !strings.Contains(fmt.Sprint(f.notices), "no attribute matches this row") {
			t.Errorf("%s, skipped: the operator was told %q", c.name, f.notices)
		}
	}
}

func TestAStrayQuoteStopsAFilteredFile(t *testing.T) {
	for rows, says := range map[string]string{
		"b,\"see\na,CANARY,1\nb,end\" x,5\n": "line 2: text follows a closing quote",
		"b,\"x,1\na,y,2\n":                   "line 2: a quote is never closed",
		"b,\"x,1\n" + strings.Repeat("a,"+strings.Repeat("y", 1<<20)+",2\n", 17): "an open quote",
	} {
		f := newFolder(t, "t.csv", "tenant,k,n\n"+rows)
		f.typed("t", "tenant text k text n integer")
		if got := f.outcome(byTenant, "a", "SELECT k FROM t"); !strings.HasPrefix(got, "refused") || !strings.Contains(got, says) {
			t.Errorf("%.30q: got %.200s", rows, got)
		}
	}
}

func TestAHiddenCellHasNoSayInWhatARowIs(t *testing.T) {
	hidesPay := fence.Policy{Tables: rules{"t": {Hide: map[string]string{"pay": ""}}}}
	for content, want := range map[string]string{
		"name,qty,pay\nAl,1,10\n\nBob,many,@\nCy,2,3\n":                 "the table seems to start below it",
		"name,qty,pay\nAl,1,10\n\nBob,7,@\n":                            "[[2]]",
		"name,qty,pay\nAl,1,10\nBo,4,2\n\nGoals,,@\nby,goal,@\nx,2,3\n": "[[2]]",
		"name,qty,pay\nAl,1,10\nBo,4,2\n\nBob,many,@\nCy,2,3\n":         "line 5: this row may be data, or the header",
		"pay,weekly\nPeriod,May\n\nname,pay\nAl,@\n":                    "the table seems to start below it",
		"pay,12345\nPeriod,May\n\nname,pay\nAl,@\n":                     "[[1]]",
		"name,pay\nAl,10\n\nBob,@\nCy,5\n":                              "[[3]]",
		"name,qty,pay\nAl,1,10\n\nSource: our own books,,@\n":           "[[1]]",
		"name,pay\nAl,10\n\nSource: our own books,@\n":                  "[[1]]",
		"name,pay\nAl,10\n#1 fan,@\n":                                   "[[2]]",
		"name,qty,pay\nAl,1,10\nname,qty,@\nCy,2,3\n":                   "[[2]]",
		"name,qty,pay\n,kg,@\nAl,1,10\nCy,2,3\n":                        "[[2]]",
		"name,pay\nAl,10\nCy,20\nTotal,@\n":                             "footer=1",
		"pay,name,qty\n1,Al,4\n2,Cy,9\n@,Min,4\n@,Max,9\n":              "[[2]]",
	} {
		var first string
		for i, hidden := range []string{"", "5", "soon", "pay"} {
			got := newFolder(t, "t.csv", strings.ReplaceAll(content, "@", hidden)).outcome(hidesPay, "", "SELECT count(*) FROM t")
			if i == 0 {
				first = got
			}
			if got != first || !strings.Contains(got, want) {
				t.Errorf("%q with %q: got %s", content, hidden, got)
			}
		}
	}
}

func TestARowThatShowsNothingStillCounts(t *testing.T) {
	const content = "tenant,mail,score\na,al@x.test,1\na,none,\nb,,\n,,\na,,\n"
	for _, c := range []struct {
		rule fence.TableRule
		want string
	}{
		{fence.TableRule{Columns: []string{"score"}}, "[[4]]"},
		{fence.TableRule{Columns: []string{"score"}, Mask: map[string]fence.Mask{"mail": fence.MaskDomain}}, "[[4]]"},
		{fence.TableRule{Columns: []string{"score"}, Rows: "tenant = :tenant"}, "[[3]]"},
	} {
		f := newFolder(t, "t.csv", content)
		f.typed("t", "tenant text mail text score integer")
		got := f.outcome(fence.Policy{Tables: rules{"t": c.rule}}, "a", "SELECT count(*) FROM t")
		if !strings.HasPrefix(got, c.want) || !strings.Contains(got, "no visible value") {
			t.Errorf("%v: got %s, want %s", c.rule, got, c.want)
		}
	}
}

func TestAFilterNeverMissesARowThatShowsNothing(t *testing.T) {
	f := newFolder(t, "t.csv", "who\nal\nbo\n", "barred.csv", "person,why\nbo,\n")
	f.typed("t", "who text")
	tables := rules{"t": {Rows: "who NOT IN (SELECT person FROM barred)"}}
	f.Tables["barred"] = settings.Settings{Header: "1"}
	if got := f.outcome(fence.Policy{Tables: tables}, "", "SELECT who FROM t"); got != "[[al]]" {
		t.Errorf("got %s", got)
	}
	tables["barred"] = fence.TableRule{Columns: []string{"why"}}
	for rows, want := range map[string]string{"bo,\n": "[[al]]", "cy,late\n\nbo,Note: late\n": "a row filter looks up"} {
		f.write("barred.csv", "person,why\n"+rows)
		if got := f.outcome(fence.Policy{Tables: tables}, "", "SELECT who FROM t"); !strings.Contains(got, want) {
			t.Errorf("%q: got %s", rows, got)
		}
	}
}

func TestWhatAHiddenValueWouldSettleFailsClosed(t *testing.T) {
	for _, c := range []struct {
		rule          fence.TableRule
		content, says string
	}{
		{fence.TableRule{Hide: map[string]string{"b": ""}}, "Ann,500\nBo,700\n", "header=none"},
		{fence.TableRule{Mask: map[string]fence.Mask{"born": fence.MaskYear}}, "day,born\n01/02/2024,13/02/1985\n", "dates=day-first"},
		{fence.TableRule{Rows: "tenant = :tenant"}, "tenant,n\na,1\n\nTargets,\ntenant,goal\na,300\n", "line 5: another table"},
	} {
		f := newFolder(t, "t.csv", c.content)
		if c.rule.Rows != "" {
			f.typed("t", "tenant text n integer")
		}
		if got := f.outcome(fence.Policy{Tables: rules{"t": c.rule}}, "a", "SELECT * FROM t"); !strings.Contains(got, c.says) {
			t.Errorf("%q: got %s", c.content, got)
		}
	}
}

func TestAHiddenCellHasNoSayInTheDelimiter(t *testing.T) {
	for _, name := range []string{"pay", "password"} {
		f := newFolder(t, "t.csv", "k,"+name+"\n"+strings.Repeat("1,x;"+name+";y\n", 300))
		rule := fence.TableRule{Hide: map[string]map[string]string{"pay": {"pay": ""}}[name]}
		if got := f.outcome(fence.Policy{Tables: rules{"t": rule}}, "", "SELECT sum(k) FROM t"); got != "[[300]]" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAHiddenColumnDoesNotGroupAViewersRows(t *testing.T) {
	const content = "tenant,month,n\na,Jan,110\na,Feb,205\na,Mar,330\na,Q1,645\na,Apr,120\na,May,135\na,Jun,210\na,Q2,465\n"
	for filter, want := range map[string]string{
		"tenant = :tenant":                 "[[1110]]",
		"(:tenant = t.tenant) AND 1":       "[[1110]]",
		"tenant IN :tenants":               "line 5: this row seems to sum others",
		"tenant = :tenant OR tenant = 'b'": "line 5: this row seems to sum others",
	} {
		f := newFolder(t, "t.csv", content)
		f.typed("t", "tenant text month text n integer")
		policy := fence.Policy{Tables: rules{"t": {Rows: filter, Hide: map[string]string{"tenant": ""}}}}
		if got := f.outcome(policy, "a", "SELECT sum(n) FROM t"); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", filter, got)
		}
	}
}

func TestAHeaderThatNothingConfirmsIsSaidToBeAssumed(t *testing.T) {
	const stops, assumed, plain = "may be the header, or may be data", "is taken for the header", ""
	for content, want := range map[string]string{
		"service,2000\nrent,1200\nfood,350":               stops,
		"service,2000\nrent,900\nfood,350":                assumed,
		"service,2000,1950\nrent,1200,1300":               assumed,
		"Ann,Rome\nBo,Oslo":                               assumed,
		"Ann,Manager\nBo,Welder\nCy,Porter":               assumed,
		"Ann,USA\nBo,Peru\nCy,Chad":                       assumed,
		"Ann,pending\nBo,5\nCy,7":                         assumed,
		"Dog,Animal\nRose,Plant\nSlate,Rock":              assumed,
		"张三,名古屋\n李四,东京\n王五,大阪":                            stops,
		"Species,Habitat\nOtter,River\nLynx,Wood":         plain,
		"Mitarbeiter,Standort\nUwe,Bonn\nEva,Ulm":         plain,
		"Xyl,Qop\n" + strings.Repeat("Aa,Bb\nCc,Dd\n", 6): plain,
		"country,2023,2024\nPeru,1200,1300":               plain,
		"country,2010,2015,2020\nPeru,12,13,14":           plain,
		"Name,Hometown\nBo,Oslo\nCy,Lima":                 plain,
		"Driver,Vehicle\nAnn,Ford\nBo,Fiat":               plain,
		"pilot,base\nBo,Oslo\nCy,Lima":                    plain,
		"Pilot,Hours\nBo,5\nCy,7":                         plain,
		"姓名,城市\n张三,北京\n李四,上海":                             plain,
	} {
		f := newFolder(t, "t.csv", content)
		got := f.outcome(showAll, "", "SELECT count(*) FROM t")
		if !strings.Contains(got, want) || want == plain && !strings.HasSuffix(got, "]]") {
			t.Errorf("%q: got %s", content, got)
		}
		got = f.outcome(fence.Policy{ShowUnlisted: true, HideFromData: true}, "", "SELECT count(*) FROM t")
		if strings.HasPrefix(got, "refused") == (want == plain) {
			t.Errorf("%q, sealed: got %s", content, got)
		}
		first, _, _ := strings.Cut(content, "\n")
		got = f.outcome(fence.Policy{Tables: rules{"t": {Columns: strings.Split(first, ",")}}}, "", "SELECT count(*) FROM t")
		if strings.Contains(got, assumed) == (want == plain) {
			t.Errorf("%q, as init lists it: got %s", content, got)
		}
		f.Settings.Header = "1"
		if got := f.outcome(showAll, "", "SELECT count(*) FROM t"); !strings.HasSuffix(got, "]]") {
			t.Errorf("%q, confirmed: got %s", content, got)
		}
	}
}

func TestOrdinaryRowsAreKeptWhateverIsHidden(t *testing.T) {
	hides := func(name string) fence.TableRule { return fence.TableRule{Hide: map[string]string{name: ""}} }
	masks := func(mask fence.Mask, names ...string) fence.TableRule {
		rule := fence.TableRule{Mask: map[string]fence.Mask{}}
		for _, name := range names {
			rule.Mask[name] = mask
		}
		return rule
	}
	for _, c := range []struct {
		content string
		rule    fence.TableRule
		rows    int
		says    string
	}{
		{"shipped,name,status\npending,Al,open\n2024-01-02,Bo,paid\n2024-01-03,Cy,paid\n", fence.TableRule{}, 3, ""},
		{"food,service\n***,***\n*,**\n", fence.TableRule{}, 2, ""},
		{"event,\nlogin,\nreset,password\nlogout,\n", fence.TableRule{}, 3, ""},
		{"name,age,score\nAl,unknown,pending\nBo,34,7\nCy,41,9\n", hides("name"), 3, ""},
		{"name,phone,city\nAl,555-0101,Oslo\nBo,---,---\nCy,555-0102,Rome\n", hides("name"), 3, "only dashes"},
		{"name,score,comment\nAl,5,ok\nBo,4,good\nCy,,Please call me back about it\n", hides("name"), 3, ""},
		{"name,pay\nAl,10\nBo,25\nname,pay\nCy,35\n", hides("pay"), 3, "repeat the header"},
		{"name,kind,salary\nAl,hourly,3000\nBo,salary,5000\nCy,hourly,2800\n", hides("salary"), 3, ""},
		{"name,rating\nAl,***\nBo,*\nCy,*****\n", masks(fence.MaskHash, "name"), 3, ""},
		{"name,age,score\nAl,30,5\nBo,34,17\nCy,41,9\n", masks(fence.MaskHash, "name"), 3, ""},
		{"name,mail,n\nAl,a@x.test,pending\nBo,b@x.test,3400\nCy,c@x.test,20\n", masks(fence.MaskHash, "name", "mail"), 3, ""},
		{"name,mail,n\nAl,a@x.test,pending\nBo,b@x.test,3400\nCy,c@x.test,20\n", masks(fence.MaskDomain, "mail"), 3, ""},
		{"day,level,text\n2024-01-01,WARN,full\n2024-01-02,,Generated report\n", hides("day"), 2, ""},
		{"name,age,score\nAl,30,5\nBo,34,17\nCy,,9\n", hides("name"), 3, ""},
		{"day,amount\n2024-01-01,100\n2024-01-02,250\nTotal,350\n", masks(fence.MaskYear, "day"), 2, "only sum"},
	} {
		got := newFolder(t, "t.csv", c.content).outcome(fence.Policy{Tables: rules{"t": c.rule}}, "", "SELECT count(*) FROM t")
		if !strings.HasPrefix(got, fmt.Sprintf("[[%d]]", c.rows)) || !strings.Contains(got, c.says) ||
			strings.Contains(got, "too high") {
			t.Errorf("%q: got %s", c.content, got)
		}
	}
}

func TestNoValueMovesAcrossTheFence(t *testing.T) {
	hidesPay := fence.Policy{Tables: rules{"t": {Hide: map[string]string{"pay": ""}}}}
	got := newFolder(t, "t.csv", "name,pay,note\nLee, Ann,500,\nBo,700,new\n").outcome(hidesPay, "", "SELECT note FROM t")
	if !strings.Contains(got, "line 2: it has more fields than other lines") {
		t.Errorf("a stray delimiter before an empty last field: got %s", got)
	}
	for content, want := range map[string]string{
		"tenant,k,n\nb,CANARY,1\na,ditto,2\n": "[[ditto]] In column",
		"tenant,k,n\na,x,1\nditto,y,2\n":      `line 3: the row filter reads column "tenant"`,
	} {
		f := newFolder(t, "t.csv", content)
		f.typed("t", "tenant text k text n integer")
		if got := f.outcome(byTenant, "a", "SELECT k FROM t"); !strings.Contains(got, want) {
			t.Errorf("%q: got %s", content, got)
		}
	}
}

func TestWhatIsHiddenSettlesNoOrderCheckboxOrEncoding(t *testing.T) {
	hidesPay := fence.Policy{Tables: rules{"t": {Hide: map[string]string{"pay": ""}}}}
	for _, c := range []struct{ content, sql, want string }{
		{"name,pay,month\nAnn,1,April\nBo,2,March\n", "SELECT max(month) FROM t", "[[April]] In column"},
		{"name,pay,done\nAnn,1,TRUE\n,2,FALSE\n,,FALSE\n", "SELECT count(*) FROM t", "[[3]] In table"},
		{"name,pay,n\nAnn,\x1b$BEl5~\x1b(B,1\n", "SELECT name FROM t", "[[Ann]]"},
	} {
		if got := newFolder(t, "t.csv", c.content).outcome(hidesPay, "", c.sql); !strings.HasPrefix(got, c.want) {
			t.Errorf("%q: got %s", c.content, got)
		}
	}
	f := newFolder(t, "t.csv", "tenant,k\na,April\na,March\nb,Rent\nc,\x1b$BEl5~\x1b(B\n")
	f.typed("t", "tenant text k text")
	for tenant, want := range map[string]string{"a": "ordered as text", "b": "[[Rent]]", "c": "`encoding`"} {
		if got := f.outcome(byTenant, tenant, "SELECT max(k) FROM t"); !strings.Contains(got, want) || tenant == "b" && got != want {
			t.Errorf("%s: got %s", tenant, got)
		}
	}
}
