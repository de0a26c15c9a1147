package files

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
)

// figure is a file, a query on it, and the right answer.
type figure struct {
	name, csv, sql string
	// want is the rows, or starts with "error: " and is part of a refusal. says is part of the answer's notes.
	want, says string
}

// amounts returns a file with these values in its column v.
func amounts(values ...string) string {
	content := "k,v\n"
	for i, value := range values {
		content += fmt.Sprintf("%c,%q\n", 'a'+i, value)
	}
	return content
}

func (f *folder) check(c figure) {
	f.Helper()
	got, said := "", ""
	opened, err := fence.Open(f.Context(), Source(f.dir, f.Options), showAll)
	if err == nil {
		defer opened.Close()
		var result *table.Result
		if result, err = opened.Query(f.Context(), nil, cmp.Or(c.sql, "SELECT sum(v) FROM t"), fence.Limits{}); err == nil {
			got, said = spelled(result), strings.Join(result.SourceNotes, " ")
		}
	}
	if part, refused := strings.CutPrefix(c.want, "error: "); refused && err != nil && strings.Contains(err.Error(), part) {
		return
	}
	if err != nil || got != c.want || !strings.Contains(said, c.says) || c.says == "" && said != "" {
		f.Errorf("%s\n got: %s %v\nwant: %s\nsaid: %s\nwant: %s", c.name, got, err, c.want, said, c.says)
	}
}

func checkFigures(t *testing.T, figures ...figure) {
	t.Helper()
	for _, c := range figures {
		newFolder(t, "t.csv", c.csv).check(c)
	}
}

const refusesV = `error: column "v"`

func TestArithmeticNeverTakesTheFirstDigitsOfAText(t *testing.T) {
	pending := amounts("1,200.50", "900", "pending", "3,000.00")
	checkFigures(t,
		figure{"tbd", amounts("1,200.50", "2,000.00", "3,000.00", "tbd"), "", "6200.5", "(1 value, first at line 5)"},
		figure{"another column", amounts("1", "tbd"), "SELECT count(k) FROM t", "2", ""},
		figure{"a word", pending, "SELECT sum(v), avg(v) > 1700, max(v), min(v) FROM t", "5100.5,1,3000,900", "words"},
		figure{"a word is kept", pending, "SELECT k, v FROM t WHERE v = 'pending'", "c,pending", "words"},
		figure{"a word is not large", pending, "SELECT count(*) FROM t WHERE v > 1000", "2", "words"},
		figure{"nor the largest", pending, "SELECT k, v FROM t ORDER BY 2 DESC LIMIT 1", "d,3000", "words"},
		figure{"words group", amounts("1", "G", "B", "1"), "SELECT v, count(*) FROM t GROUP BY 1 ORDER BY 1, v || ''", "B,1;G,1;1,2", "words"},
		figure{"in a union", pending, "SELECT v FROM t WHERE k = 'b' UNION SELECT 1 ORDER BY v", "1;900", "words"},
		figure{"renamed", pending, "WITH c(x) AS (SELECT v FROM t) SELECT sum(x), max(x) FROM c", "5100.5,3000", "words"},
		figure{"rupees", amounts("Rs. 1,234.50", "Rs. 100"), "", "1334.5", "Rs."},
		figure{"a scale", amounts("1.2K", "3K"), "", refusesV, ""},
		figure{"a scale in words", amounts("1.2 万", "3 万"), "", refusesV, ""},
		figure{"some with a scale", amounts("900", "800", "1.2K"), "SELECT max(v) FROM t", refusesV, ""},
		figure{"a unit", amounts("1,200 kg", "50 kg"), "", "1250", "kg"},
		figure{"two units", amounts("1,200 kg", "50 g"), "", refusesV, ""},
		figure{"no cents", amounts("2.000,- €", "15,50 €"), "", "2015.5", "€"},
		figure{"times", amounts("00:45:00", "01:50:00", "00:40:00"), "", refusesV, ""},
		figure{"times, as seconds", amounts("00:45:00", "01:50:00"), "SELECT sum(unixepoch(v) - unixepoch('00:00')) FROM t", "9300", ""},
		figure{"dates", amounts("2024-03-01", "2024-01-01"), "SELECT max(v) - min(v) FROM t", "error: max(v)", ""},
		figure{"a cast", amounts("12 Main St", "3 Elm"), "SELECT CAST(v AS REAL) FROM t", refusesV, ""},
		figure{"a subquery", amounts("1.2K", "3K"), "SELECT avg(x) FROM (SELECT v AS x FROM t)", `error: column "x"`, ""},
		figure{"a window", amounts("1.2K", "3K"), "SELECT sum(v) OVER () FROM t", refusesV, ""},
		figure{"mended in SQL", amounts("1.2K", "3K"), "SELECT sum(replace(v, 'K', '') * 1000) FROM t", "4200", "it is text"},
		figure{"names", amounts("1"), "SELECT sum(k) FROM t", `error: column "k"`, ""},
	)
}

func TestRowsThatSummariseOthersAreLeftOut(t *testing.T) {
	const out = "only sum or average others are left out"
	checkFigures(t,
		figure{"a subtotal", "k,v\nRent,1200\nCoffee,80\nSubtotal,1280\nTravel,500\n", "", "1780", out},
		figure{"an average", "k,v\nRent,1200\nCoffee,80\nTravel,500\nAverage,593.33\n", "", "1780", out},
		figure{"on top", "k,v\nTotal,1780\nRent,1200\nCoffee,80\nTravel,500\n", "", "1780", out},
		figure{"nested", "k,v\na,10\nb,20\nNorth Total,30\nc,5\nSouth Total,5\nGrand Total,35\n", "", "35", out + "; `footer: 0` keeps them (3 rows"},
		figure{"in German", "k;v\nMiete;1.200,50\nKaffee;80\nZwischensumme;1.280,50\nReise;500\nSumme;1.780,50\n", "", "1780.5", out},
		figure{"several", "k,v\na,10\nb,20\nc,60\nTotal,90\nAverage,30\nMax,60\nCount,3\n", "", "90", out},
		figure{"statistics alone", "k,v\na,10\nb,20\nc,60\nMin,10\nMax,60\n", "", "90", out},
		figure{"a man called Max", "k,v\nAnn,10\nBo,20\nMax,20\nTotal,50\n", "", "50", "look like totals"},
		figure{"products", "k,v\nCase,10\n14 Pro Max,20\n15 Pro Max,25\nTotal,55\n", "", "55", "(1 row"},
		figure{"a shop", "id,k,v\n1,a,10\n2,b,20\n3,Total Wine,7\n4,c,1\n", "", "38", "look like totals"},
		figure{"a channel", "k,year,v\nTV,2024,2\nRadio,2024,5\nSocial Media,2024,3\nWeb,2024,1\n", "", "11", ""},
		figure{"with no label", "k,v\nRent,1200\nCoffee,80\n,1280\nTravel,500\nFood,45\n,545\n", "", "1825", out},
		figure{"above each group", "k,v\nNorth total,30\na,10\nb,20\nSouth total,12\nc,5\nd,7\n", "", "42", out},
		figure{"a firm", "k,v\nBP,10\nTotal,70\nShell,20\n", "", "100", "look like totals"},
		figure{"a closing balance", "day,k,v\n2024-01-01,Opening balance,1000\n2024-01-03,Rent,-650\n2024-01-05,Pay,2101\n" +
			"2024-01-31,Closing balance,2451\n", "", "1451", "closing balance are left out"},
		figure{"groups named once", "k,m,v\nNorth,a,12\n,b,8\nSouth,c,31\n,d,4\n", "SELECT sum(v) FROM t WHERE k = 'North'", "12", "too low"},
		figure{"a mean, in short", "k,v\nRent,1200\nCoffee,80\nTravel,500\nAvg.,593\n", "", "1780", out},
		figure{"a mean like a year", "k,v\nJan,1950\nFeb,2010\nMar,1980\nApr,2040\nAverage,1995\n", "", "7980", out},
		figure{"a mean's sign", "k,v\na,10\nb,20\nØ,15\n", "", "30", out},
		figure{"a diameter", "k,m,v\nBolt,Ø 10,10\nNut,Ø 20,20\nPin,Ø 15,15\n", "", "45", ""},
		figure{"all of the column", "region,v\nNorth,1\nSouth,2\nAll regions,3\n", "", "3", out},
		figure{"a team", "team,v\nLions,1\nWallabies,2\nAll Blacks,3\n", "", "6", ""},
		figure{"a plan", "plan,v\nBasic,1\nPro,1\nAll Access,2\n", "", "4", ""},
		figure{"a plant", "source,v\nCoal,2\nSolar,3\nWind,1\nCombined cycle,6\n", "", "12", "look like totals"},
		figure{"by chance", "k,v\na,10\nb,20\nc,30\n", "", "60", ""},
	)
}

func TestWhatExportsAddToTheirRows(t *testing.T) {
	const count, keyless = "SELECT count(*), sum(v) FROM t", "if they are totals or balances"
	checkFigures(t,
		figure{"a survey's questions", "day,k,v\nStart Date,Who are you?,How old are you?\n{id:day},{id:QID1},{id:QID2}\n" +
			"2024-01-31,a,34\n2024-02-01,b,41\n", count, "2,75", "descriptions"},
		figure{"a survey's choices", "id,uses,,v\n,Mail,Chat,Response\n114,Mail,,5\n115,,Chat,3\n", count, "2,8", "descriptions"},
		figure{"someone absent", "k,m,v\nAnn,absent,absent\nBo,1,5\nCy,2,3\n", count, "3,8", "words among"},
		figure{"Markdown", "| k | v |\n|---|--:|\n| a | 10 |\n| b | 25 |\n", count, "2,35", "dashes"},
		figure{"psql", " k | v\n---+---\n a | 10\n b | 25\n(2 rows)\n", count, "2,35", "dashes"},
		figure{"a balance", "day,v\n2024-01-03,650\n2024-01-05,21\nKontostand,3454\n", "", "4125", keyless},
		figure{"carried over", "day,k,v\n2024-01-02,a,110\n2024-01-03,b,20\n,Übertrag,500\n2024-01-04,c,9\n", "", "639", keyless},
		figure{"a total among rates", "k,v,m,n\na,1200,65,45\nb,300,35,1\n,1500,59,40\n", "", "3000", keyless},
		figure{"a last row with no name", "k,m,v,age\nAnn,HR,500,31\nBob,IT,500,45\n,IT,1000,28\n", "", "2000", "counted as data"},
		figure{"a campaign's totals", "k,v\nBrand,45\nOther,210\nTotal: Account,270\nTotal: Display,15\n", count, "2,255", "only sum"},
		figure{"a heading", "day,k,v\n2024-01-02,a,110\n2024-01-03,b,20\nFebruary,,\n2024-02-04,c,9\n", count, "4,139", keyless},
		figure{"counts of groups", "k,v\na,10\na,25\na Count,2\nGrand Count,2\n", "", "39", "look like totals"},
		figure{"rounded codes", amounts("4.00638E+12", "4.00638E+12"), "SELECT count(DISTINCT v) FROM t", "1", "rounded"},
	)
}

func TestOnlyAStatementsEntriesAreCounted(t *testing.T) {
	const head, entries = "day,k,v\n", "2024-01-03,Coffee,-4.5\n2024-01-05,Pay,2000\n2024-01-09,Rent,-800\n"
	const count, right, out = "SELECT count(*), sum(v) FROM t", "3,1195.5", "closing balance are left out"
	records := strings.ReplaceAll(entries, "2024", "D,2024")
	checkFigures(t,
		figure{"in the date's place", head + "Opening balance,,1000\n" + entries + "Closing balance,,2195.5\n", count, right, out},
		figure{"newest first", head + "2024-01-31,Endsaldo,2195.5\n" + entries + "2024-01-01,Anfangssaldo,1000\n", count, right, out},
		figure{"no opening", head + entries + "2024-01-31,Ending balance as of 01/31/2024,2195.5\n", count, "4,3391", "or balances"},
		figure{"not borne out", head + "2024-01-01,Opening balance,1000\n" + entries + "2024-01-31,Closing balance,7\n", count, "5,2202.5", "or balances"},
		figure{"a running balance", "day,k,out,v,left\n2024-01-01,Opening balance,,,1000\n2024-01-05,Rent,300,,700\n" +
			"2024-01-09,Pay,,450,1150\n2024-01-31,Closing balance,,,1150\n", count, "2,450", out},
		figure{"payments", head + "2024-01-01,Deposit,500\n2024-02-05,Final balance,1300\n2024-03-09,Deposit,450\n" +
			"2024-03-12,Final balance,2200\n2024-03-19,Deposit,150\n", count, "5,4600", "or balances"},
		figure{"a status", head + "2024-01-01,Done,5\n2024-01-02,Carried forward,3\n2024-01-03,Done,7\n2024-01-04,Open,2\n" +
			"2024-01-05,Brought forward,4\n", count, "5,21", "or balances"},
		figure{"a ledger's first entry", head + "2024-01-01,Opening balance,1000\n" + entries, count, "4,2195.5", "or balances"},
		figure{"balances alone", head + "2024-01-01,Closing balance,950\n2024-01-02,Closing balance,950\n", count, "2,1900", "or balances"},
		figure{"a shop", head + entries + "2024-01-31,New Balance,-90\n", count, "4,1105.5", ""},
		figure{"totals of some", head + entries + "Total debits,,-804.5\nTotal credits,,2000\n", count, right, "only sum"},
		figure{"a sale of all that was bought", head + "2024-01-03,Buy,2.699055\n2024-02-03,Buy,2.594594\n2024-03-03,Buy,2.601457\n" +
			"2024-04-30,Sell,7.895106\n", "SELECT count(*) FROM t", "4", "look like totals"},
		figure{"typed records", "H,20240131,ACME\n" + records + "T,3,,1195.5\n", "SELECT count(*), sum(d) FROM t", right, "trailer records"},
		figure{"with names", "H," + head + records + "T,3\n", count, right, "trailer records"},
		figure{"with no header record", "k,day,m,v\n" + records + "T,2024-01-31,Savings,-90\n", count, "4,1105.5", ""},
	)
}

func TestCodesAndDates(t *testing.T) {
	const earliest = "SELECT min(v) FROM t"
	checkFigures(t,
		figure{"codes", amounts("250.1", "250.10", "250.1"), "SELECT v, count(*) FROM t GROUP BY 1 ORDER BY 2", "250.10,1;250.1,2", "codes"},
		figure{"one code", amounts("250.1", "250.10"), "SELECT k FROM t WHERE v = '250.10'", "b", "codes"},
		figure{"versions or prices", amounts("3.9", "3.10", "3.12"), "SELECT max(v) FROM t", "3.9", "if they are versions"},
		figure{"prices", amounts("3.10", "4.25", "12"), "", "19.35", ""},
		figure{"typed prices", amounts("3.10", "4.5", "2.05"), "SELECT max(v) FROM t", "4.5", ""},
		figure{"days as numbers", "k,date\na,20240131\n", "SELECT max(date) FROM t", "20240131", "may be dates"},
		figure{"German days of no year", amounts("28.01.", "03.02."), earliest, refusesV, ""},
		figure{"a half", amounts("1½", "10", "9"), earliest, refusesV, ""},
		figure{"amounts like codes", amounts("2.5", "2.50", "10"), "SELECT sum(v), max(v) FROM t", "15,10", "codes"},
		figure{"thousands or not", "k,v\na,1.234\nb,20\nc,2.000\n", "", "error: decimal=point or", ""},
		figure{"a century", "k,born\na,13/02/55\n", "", "error: short_years=past", ""},
		figure{"Czech", amounts("1. 2. 2024", "15. 1. 2024", "3. 10. 2023"), earliest, "2023-10-03", ""},
		figure{"Chinese", amounts("2024年2月1日", "2024年10月1日"), earliest, "2024-02-01", ""},
		figure{"days of no year", amounts("Feb 14", "Apr 13"), earliest, refusesV, ""},
		figure{"an unknown language", amounts("1 Ocak 2024", "3 Aralık 2023"), earliest, refusesV, ""},
		figure{"an era's", amounts("令和6年2月1日", "令和6年10月1日"), earliest, refusesV, ""},
		figure{"Oracle's", amounts("15-JAN-24 09.30.00 AM", "06-FEB-24 09.30.00 PM"), earliest, refusesV, ""},
		figure{"weeks", amounts("W9 2024", "W10 2024"), earliest, refusesV, ""},
		figure{"telephones", amounts("(415) 555-1234", "(212) 555-0100"), earliest, "(212) 555-0100", ""},
		figure{"months", amounts("Feb-24", "Apr-24", "Dec-23"), earliest, "2023-12-01", "first day"},
	)
}

func TestMonthsAndDatesInOtherForms(t *testing.T) {
	const earliest, both = "SELECT min(v) FROM t", "SELECT min(v), max(v), count(DISTINCT v) FROM t"
	due := amounts("2024-02-01", "ASAP", "2023-10-15", "2024-03-01")
	checkFigures(t,
		figure{"a year and a month", amounts("2024.1", "2024.9", "2024.10"), both, "2024-01-01,2024-10-01,3", "first day"},
		figure{"padded", amounts("2024.09", "2024.10"), both, "2024-09-01,2024-10-01,2", "first day"},
		figure{"the month first", amounts("01.2024", "10.2023"), earliest, "2023-10-01", "first day"},
		figure{"with a dash", amounts("2024-9", "2024-10"), earliest, "2024-09-01", "first day"},
		figure{"October with its zero cut", amounts("2024.09", "2024.1", "2024.11"), both, "2024.09,2024.11,3", ""},
		figure{"quarters", amounts("2023.4", "2024.1"), earliest, "2023.4", ""},
		figure{"prices", "k,price\na,1999.10\nb,2000.05\n", "SELECT max(price) FROM t", "2000.05", ""},
		figure{"heights", amounts("1950.5", "2010.12", "1999.3"), "SELECT max(v) FROM t", "2010.12", ""},
		figure{"months far apart", "k,month\na,1984.10\nb,2001.05\n", "SELECT min(month) FROM t", "1984-10-01", "first day"},
		figure{"numbered weeks", "k,KW\na,09.2024\nb,10.2024\n", "SELECT min(KW) FROM t", "09.2024", "it is text"},
		figure{"invoices", "name,invoice\na,2024/9\nb,2024/10\n", "SELECT name FROM t WHERE invoice = '2024/9'", "a", ""},
		figure{"weekdays", amounts("Do, 01.02.2024", "Sun 15.10.2023", "2024/02/01(木)"), earliest, "2023-10-15", ""},
		figure{"SAS", amounts("01FEB2024:09:30:00", "15OCT2023:10:00:00"), earliest, "2023-10-15 10:00:00", ""},
		figure{"Spanish", amounts("13/02/2024 3:00:00 p. m."), earliest, "2024-02-13 15:00:00", ""},
		figure{"two zones", amounts("2024-02-01 09:30 PST", "2024-02-01 10:00 EST"), earliest, refusesV, ""},
		figure{"by the column's name", "k,week\na,Week 9\nb,Week 10\n", "SELECT min(week) FROM t", `error: column "week"`, ""},
		figure{"quarters that sort", "name,quarter\na,FY25-Q1\nb,FY24-Q2\n", "SELECT min(quarter) FROM t", "FY24-Q2", ""},
		figure{"a word is kept", due, "SELECT k FROM t WHERE v = 'ASAP'", "b", "words among its dates"},
		figure{"it is not late", due, "SELECT count(*) FROM t WHERE v >= 2024", "2", "words among its dates"},
		figure{"nor the latest", due, "SELECT max(d) FROM (SELECT v AS d FROM t)", "2024-03-01", "words among its dates"},
		figure{"nor the last", due, "SELECT k, v FROM t ORDER BY 2 DESC LIMIT 1", "d,2024-03-01", "words among its dates"},
		figure{"a year among dates", amounts("2024-02-01", "2023", "2024-03-01"), earliest, "2023", "words among its dates"},
	)
}

func TestWhatPeopleTypeInPlaceOfAValue(t *testing.T) {
	const north, count = "SELECT sum(v) FROM t WHERE k = 'North'", "SELECT count(*), sum(v) FROM t"
	const costs, out = "k,v\nRent,1200\nCoffee,80\nTravel,500\n", "only sum"
	for _, mark := range []string{`""""`, "〃", "Ditto", "do."} {
		checkFigures(t, figure{mark, "k,v\nNorth,10\n" + mark + ",25\nSouth,7\n", north, "35", "the value above them"})
	}
	checkFigures(t,
		figure{"an amount", "k,v\nRent,100\nRates,ditto\nFood,7\n", "", "207", "the value above them"},
		figure{"a name", "k,v\n" + strings.Repeat("North,1\n", 9) + "Ditto,5\n", north, "9", "read as they are"},
		figure{"trends", amounts("↓", "↑", "→", "↑"), "SELECT count(*) FROM t WHERE v = '↑'", "2", "read as they are"},
		figure{"inches", "k,v\nmm,1\nmm,2\n\"\"\"\",5\n", "SELECT sum(v) FROM t WHERE k = 'mm'", "3", "read as they are"},
		figure{"nothing above", "k,v\nas above,1\nNorth,2\nas above,5\n", north, "2", "read as they are"},
		figure{"on the next page", "k,v\nNorth,10\n〃,25\nSubtotal,35\nk,v\n〃,4\n", north, "39", "the value above them"},
		figure{"a large balance", "k,account_balance\na,1.5E+11\nb,200\n", "SELECT max(account_balance) FROM t", "150000000000", "rounded"},
		figure{"a total in one cell", costs + "Total:1780,\n", count, "3,1780", out},
		figure{"alone on its line", costs + "合計：1780\n", count, "3,1780", out},
		figure{"in one column", "v\n1200\n80\nTotal = 1280\n", count, "2,1280", out},
		figure{"a shoe", costs + "Max 90,\n", "SELECT count(*) FROM t WHERE k = 'Max 90'", "1", ""},
		figure{"a label with no space", "k,v\na,10\nb,25\nTotal(EUR),35\n", "", "35", out},
		figure{"after the total", costs + "Total,1780\nPer day,59\n", "", "1839", "look like totals"},
		figure{"all, among groups", "year,k,v\n2023,All,105\n2024,All,127\n2023,Men,50\n2024,Men,60\n2023,Women,55\n" +
			"2024,Women,67\n", "", "464", "look like totals"},
		figure{"a rounded barcode", "k,ean\na,4.00638E+12\n", "SELECT ean FROM t", "4.00638E+12", "rounded its codes"},
		figure{"an unknown currency", amounts("KES 900.00", "KES 1,200.00"), "SELECT max(v) FROM t", refusesV, ""},
		figure{"a stray delimiter", "k,v,m\na,1,200,\nb,25,\n", "", "26", "wrong columns"},
		figure{"one after each line", "k,v,m\na,1,,\nb,25,,\n", "", "26", ""},
	)
}

func TestCodesStayTextAndSortAsText(t *testing.T) {
	for _, codes := range []string{
		"DO-2024-01-05|SO-2024-01-05", "AT-2024-01-05|DE-2024-01-05", "SO-01-2024|SO-02-2024", "R-01/2024|R-02/2024",
		"FR-24-01-15|FR-24-02-16", "2024-01-05-R|2024-01-06-R", "2024-01 (2)|2024-02 (1)",
		"PHP-101|PHP-102", "SAR-1001|SAR-1002", "COP26|COP27", "RON95|RON97", "PHP 7|PHP 8",
		"10-ABC-1|11-XYZ-2", "20.00.00|40.47.84", "2024.1.0|2024.2.0", "Junior 2|Marketing 1", "SAT 2024.01.21|SUN 2024.01.21",
	} {
		values := strings.Split(codes, "|")
		const both = "SELECT min(v) || '|' || max(v) FROM (SELECT v FROM t ORDER BY v)"
		checkFigures(t, figure{codes, amounts(values...), both, codes, ""})
	}
}

func TestTextIsOrderedAsItIsMeantOrTheAnswerSaysSo(t *testing.T) {
	const both, calendar, asText = "SELECT min(v), max(v) FROM t", "as in a calendar", "ordered as text"
	column := func(values ...string) string { return "n,v\n1," + strings.Join(values, "\n1,") + "\n" }
	months := column("March", "January", "April", "January")
	checkFigures(t,
		figure{"months", months, both, "January,April", calendar},
		figure{"by number", months, "SELECT v, count(*) FROM t GROUP BY 1 ORDER BY 1", "January,2;March,1;April,1", calendar},
		figure{"by a star's number", months, "SELECT * FROM t ORDER BY 2 DESC LIMIT 1", "1,April", calendar},
		figure{"after a star", "n,v\n1,May\n3,April\n20,June\n", "SELECT *, v FROM t ORDER BY 1 DESC, 3 LIMIT 1", "20,June,June", calendar},
		figure{"another's star", "n,v,w\n1,May,b\n2,June,a\n", "WITH t AS (SELECT 1, 'May' UNION SELECT 2, 'June') SELECT * FROM t ORDER BY 2",
			"2,June;1,May", ""},
		figure{"by an alias", months, "SELECT DISTINCT v AS m FROM t ORDER BY m DESC", "April;March;January", calendar},
		figure{"in a union", months, "SELECT v FROM t UNION SELECT 'May' ORDER BY v", "January;March;April;May", calendar},
		figure{"a range", months, "SELECT count(*) FROM t WHERE v BETWEEN 'Feb' AND 'Apr'", "2", calendar},
		figure{"not ordered", months, "SELECT count(*) FROM t WHERE v = 'April'", "1", ""},
		figure{"many", "n,v\n" + strings.Repeat("1,Mär\n1,Dez\n", 600), both, "Mär,Dez", calendar},
		figure{"weekdays", column("Fri", "Mon", "Sun"), both, "Mon,Sun", calendar},
		figure{"people", column("June", "Ann", "April", "Zoe"), both, "Ann,Zoe", ""},
		figure{"countries", column("TH", "FR"), both, "FR,TH", ""},
		figure{"codes or months", column("01-2024", "10-2001"), both, "01-2024,10-2001", asText},
		figure{"a direction", column("Out", "In", "Out"), both, "In,Out", ""},
		figure{"scores", column("9/10", "10/10", "7.5/10"), both, "7.5/10,10/10", ""},
		figure{"in words", column("9 out of 10", "10 out of 10"), both, "9 out of 10,10 out of 10", ""},
		figure{"one is missing", column("9/10", "10/10", "N/A"), both, "10/10,N/A", asText},
		figure{"fractions", column("3/4", "5/16"), both, "3/4,5/16", asText},
		figure{"versions", column("1.10.12", "1.2.10"), both, "1.10.12,1.2.10", asText},
		figure{"ranks", column("#9", "#10"), "SELECT v FROM t ORDER BY v", "#10;#9", asText},
		figure{"terms", column("Spring 2024", "Fall 2024"), both, "Fall 2024,Spring 2024", asText},
	)
}

func TestASecondBreakdownIsNamed(t *testing.T) {
	const regions, channels, twice = "k,v\nNorth,100\nSouth,200\n", "Online,120\nStore,180\n", "breakdowns of one amount"
	checkFigures(t,
		figure{"totals with no label", regions + ",300\n" + channels + ",300\n", "", "600", twice},
		figure{"a gap", regions + "\n" + channels, "", "600", twice},
		figure{"a heading", regions + "By channel,\n" + channels, "", "600", twice},
		figure{"the same again", regions + "\nNorth,100\nSouth,200\n", "", "600", ""},
		figure{"other amounts", regions + "\nEast,120\nWest,190\n", "", "610", ""},
		figure{"the world", "k,year,v\nChad,2023,11\nChad,2024,13\nPeru,2023,25\nPeru,2024,27\nWorld,2023,36\nWorld,2024,40\n", "", "152", "look like totals"},
		figure{"altogether", "k,v\na,10\nb,20\nAltogether,30\n", "", "30", "only sum"},
	)
}

func TestUntickedCheckboxesMakeNoRow(t *testing.T) {
	const count = "SELECT count(*) FROM t"
	checkFigures(t,
		figure{"below a list", "task,v,done,paid\nPaint,5,TRUE,FALSE\nSand,,FALSE,FALSE\n" + strings.Repeat(",,FALSE,FALSE\n", 300), count, "2", "are left out"},
		figure{"within it", "done,task\nTRUE,Paint\nFALSE,\nFALSE,Sand\n", count, "2", "are left out"},
		figure{"answers", "agrees,comment\nTRUE,\nFALSE,\nTRUE,fine\n", count, "3", "are counted"},
		figure{"flags alone", "done,paid\nTRUE,FALSE\nFALSE,FALSE\n", count, "2", ""},
	)
}

func TestWhereATableStartsAndEnds(t *testing.T) {
	const table, both = "k,v\na,1\nb,2\n", "SELECT sum(v), (SELECT goal FROM t_2) FROM t"
	checkFigures(t,
		figure{"a bank's", "Account,12345\nPeriod,January\n\n" + table, "", "3", "start at line 4"},
		figure{"a wider table", "Account,12345\nPeriod,January\n\nday,k,v\n2024-01-01,a,1\n", "", "1", "start at line 4"},
		figure{"with no gap", "Account,12345\nPeriod,January\nday,k,v\n2024-01-01,a,1\n", "", "1", "start at line 3"},
		figure{"words alone", "Account,12345\nPeriod,January\n\nk,v\na,x\nb,y\n", "SELECT max(v) FROM t", "y", "start at line 4"},
		figure{"one column", "v\n1234,5\n10,25\n", "", "1244.75", ""},
		figure{"cut short", "k,m,v\na,x,1\nb,y", "", "error: cut short", ""},
		figure{"cut in its first field", "k,m,v\na,x,1\nb", "", "error: cut short", ""},
		figure{"the first name as a value", "Task,Owner,Due\nBug,Ann,2024-01-01\nTask,Bob,ASAP\nStory,Cy,2024-02-01\n" +
			"Task,Di,2024-03-01\n", "SELECT count(*) FROM t", "4", ""},
		figure{"another name as a value", "Type,Account,Amount\nSale,Bank,10\nAccount,Fees,waived\nSale,Cash,12\n", "SELECT count(*) FROM t", "3", ""},
		figure{"the years again", "Sales,2023,2024\na,1,2\n\nTargets,2023,2024\na,300,400\n", `SELECT sum("2023") FROM t`, "1", "another table"},
		figure{"years in groups", ",Budget,,Actual,\nk,2023,2024,2023,2024\na,1,10,2,20\n", "SELECT sum(Actual_2024) FROM t", "20", "start at line 2"},
		figure{"a column's name as a value", "k,v\na,1\nk,2\nv,\n", "SELECT count(*) FROM t", "3", ""},
		figure{"one line of details", "Account,12345,GBP\nday,name,v\n2024-01-01,a,1\n2024-01-02,b,2\n", "", "3", "start at line 2"},
		figure{"an index's name", "Price,Close,v\nTicker,X,X\nDate,,\n2024-01-02,1.5,10\n", "SELECT count(*), max(Date) FROM t", "1,2024-01-02", "end at line 3"},
		figure{"pandas' groups", ",Sales,Sales\n,m,v\nregion,,\nOslo,1,5\nRome,2,7\n", "SELECT count(*), max(region) FROM t", "2,Rome", "end at line 3"},
		figure{"a first row with no figures", ",Sales,\nname,m,v\nAnn,,\nBo,1,5\nCy,2,7\n", "SELECT count(name) FROM t", "3", "start at line 2"},
		figure{"nor a second", "item,m,v\nPen,sold out,sold out\nPaper,,\nInk,22,7\nGlue,3,4\n", "SELECT count(item) FROM t", "4", ""},
		figure{"two tables, with no title", table + "\nk,goal\na,300\n", both, "3,300", "another table"},
		figure{"a small table first", "Item,Amount\na,10\nb,25\n\nregion,year,v\nN,2024,300\n", "SELECT sum(Amount) FROM t", "35", "another table"},
		figure{"a table of words next", table + "\nname,city\nAnn,Rome\nBo,Oslo\n", "SELECT count(*) FROM t", "2", "another table"},
		figure{"two tables", table + "\nTargets\nk,goal\na,300\n", both, "3,300", "another table"},
	)
}

func TestTextIsUTF8UnlessItsEncodingIsNamed(t *testing.T) {
	f := newFolder(t, "t.csv", "k,v\n\xb1\xb1\xbe\xa9,1\n")
	f.check(figure{name: "GBK", want: "error: gbk"})
	f.Settings.Encoding = "gbk"
	f.check(figure{name: "GBK, named", sql: "SELECT k FROM t", want: "北京"})
	for _, above := range []int{0, 2000} {
		f = newFolder(t, "t.csv", "k,v\n"+strings.Repeat("a,0\n", above)+"\x1b$BEl5~\x1b(B,1\n")
		f.check(figure{name: "JIS", want: "error: iso-2022-jp"})
		f.Settings.Encoding = "iso-2022-jp"
		f.check(figure{name: "JIS, named", sql: "SELECT k FROM t WHERE v", want: "東京"})
	}
}

func TestCaseFoldsInEveryScript(t *testing.T) {
	opened := newFolder(t, "t.csv", amounts("ÉCOLE", "Москва", "ΟΔΟΣ")).open(showAll)
	expect(t, opened, "SELECT lower(v), upper(v) FROM t WHERE k < 'c'", "école,ÉCOLE;москва,МОСКВА")
	expect(t, opened, "SELECT k FROM t WHERE v LIKE 'éc%' OR v LIKE '%МОСК_А' OR v LIKE 'οδος'", "a;b;c")
	expect(t, opened, "SELECT k FROM t WHERE v NOT LIKE '%' || 'é' || '%'", "b;c")
	expect(t, opened, "SELECT k FROM t WHERE v = 'москва' COLLATE NOCASE", "b")
	expect(t, opened, "SELECT k FROM t WHERE v COLLATE NOCASE IN ('москва', 'école')", "a;b")
	expect(t, opened, "SELECT k FROM t WHERE like('éc%', v)", "a")
}

func TestTheGuardKeepsNamesAndTheFence(t *testing.T) {
	f := newFolder(t, "t.csv", "v,secret\n01,2\n")
	opened := f.open(fence.Policy{Tables: rules{"t": {Columns: []string{"v"}}}})
	result, err := opened.Query(t.Context(), nil, "SELECT v + 1, -v AS x FROM t", fence.Limits{})
	must(t, err)
	if got := fmt.Sprint(table.Names(result.Columns), result.Rows); got != "[v + 1 x] [[2 -1]]" {
		t.Errorf("got %s", got)
	}
	expect(t, opened, "SELECT v + secret FROM t", "error: no such column: secret")
}
