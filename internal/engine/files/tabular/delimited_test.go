package tabular

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const (
	clean     = "id,name,zip,day,amount\n1,Zoë,01234,2024-01-31,1234.5\n2,Bo €,90210,2024-02-03,-2\n3,Cy,,2024-12-01,0.25\n"
	cleanRows = "id:integer name:text zip:text day:date amount:real|1 'Zoë' '01234' '2024-01-31' 1234.5|2 'Bo €' '90210' '2024-02-03' -2|3 'Cy' _ '2024-12-01' 0.25"
)

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func encoded(t *testing.T, e encoding.Encoding, text string) string {
	bytes, err := e.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return bytes
}

func zipped(text string) string {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func TestFilesAsPeopleSaveThemGiveTheCleanRows(t *testing.T) {
	header, body, _ := strings.Cut(clean, "\n")
	samples := []sample{
		{name: "clean", content: clean},
		{name: "byte-order mark", content: "\uFEFF" + clean},
		{name: "UTF-16", content: encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), edited(",", "\t", "\n", "\r\n"))},
		{name: "UTF-16 with no mark", content: encoded(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), clean), settings: with{Encoding: "utf-16be"}},
		{name: "Windows-1252", content: encoded(t, charmap.Windows1252, clean), settings: with{Encoding: "windows-1252"}},
		{name: "a named encoding", content: encoded(t, charmap.ISO8859_15, clean), settings: with{Encoding: "iso-8859-15"}},
		{name: "a mark goes before a named encoding", content: "\uFEFF" + clean, settings: with{Encoding: "windows-1252"}},
		{name: "old Mac line ends", content: edited("\n", "\r")},
		{name: "decomposed accents, no-break space", content: edited("ë", "e\u0308", "Bo ", "Bo\u00a0")},
		{name: "semicolons and decimal commas", content: edited("1234.5", "1.234,5", ",", ";", ".", ",")},
		{name: "spaces between thousands", content: edited("1234.5", "1\u202f234,5", ",", ";", ".", ",")},
		{name: "Swiss thousands", content: edited("1234.5", "1'234.50")},
		{name: "commas between thousands", content: edited("1234.5", `"1,234.50"`)},
		{name: "currency", content: edited("1234.5", `"$1,234.50"`, "-2\n", "-$2\n"), says: `amounts in "$"`},
		{name: "brackets", content: edited("-2\n", "(2.00)\n"), says: "negative"},
		{name: "other minus signs and digits", content: edited("-2\n", "2-\n", "0.25", "０.２５")},
		{name: "pipes and spaces", content: edited(",", " | ")},
		{name: "all quoted", content: `"` + strings.TrimSuffix(edited(",", `","`, "\n", "\"\n\""), `"`)},
		{name: "Excel's text", content: edited("01234", `="01234"`)},
		{name: "announced delimiter", content: "sep=:\n" + edited(",", ":")},
		{name: "trailing delimiters, blank rows", content: edited("\n", ",\n\n,,,,,\n  \n")},
		{name: "title", content: "CANARY, a report\n\nExported:,2024-01-01\n" + clean, says: "start at line 4"},
		{name: "padded title", content: "CANARY,,,,\n,,,,\n" + clean, says: "start at line 3"},
		{name: "groups above the names", content: "Who,,Where,When,\n" + clean, says: "start at line 2"},
		{name: "a given header", content: "a,b,c,d,e\n" + clean, settings: with{Header: "2"}},
		{name: "units", content: header + "\n,,,,EUR\n" + body, says: "units"},
		{name: "repeated header", content: edited("2,Bo", "\uFEFF"+header+"\n2,Bo"), says: "repeat the header"},
		{name: "total and note", content: clean + "Total,,,,1232.75\n\nSource: CANARY\n", says: "line 7: notes below"},
		{name: "total with no label", content: clean + ",,,,1232.75\n", says: "line 5: rows that only sum"},
		{name: "a given footer", content: clean + "9,mean,,,410\n", settings: with{Footer: "1"}},
		{name: "day first", content: edited("2024-01-31", "31/01/2024", "2024-02-03", "3/2/2024", "2024-12-01", "01/12/2024")},
		{name: "month first", content: edited("2024-01-31", "1/31/24", "2024-02-03", "2/3/24", "2024-12-01", "12/1/24"), says: "two digits"},
		{name: "month names", content: edited("2024-01-31", `"Wednesday, January 31st, 2024"`, "2024-02-03", "3-Feb-2024", "2024-12-01", "1. Dezember 2024")},
		{name: "serial dates", content: edited("2024-01-31", "45322", "2024-02-03", "45325", "2024-12-01", "20241201"), settings: with{Types: map[string]string{"DAY": "date"}}},
	}
	for i := range samples {
		samples[i].want = cleanRows
	}
	check(t, "t.csv", samples...)
	check(t, "t.CSV.gz", sample{name: "gzip", content: zipped(clean), want: cleanRows},
		sample{name: "gzip, cut short", content: zipped(clean)[:60], says: "cut short"})
}

func TestWhatIsAmbiguousNamesItsSetting(t *testing.T) {
	check(t, "t.csv",
		sample{name: "day or month", content: "d\n01/02/2024\n03/04/2024\n", says: `line 2: the dates in column "d" are ambiguous`},
		sample{name: "settled", content: "d\n01/02/2024\n", settings: with{Dates: "month-first"}, want: "d:date|'2024-01-02'"},
		sample{name: "contradicted", content: "d\n31/01/2024\n", settings: with{Dates: "month-first"}, says: "not month-first"},
		sample{name: "settled far below", content: "d\n" + strings.Repeat("01/02/2024\n", 3000) + "13/02/2024\n",
			want: "d:date|" + strings.Repeat("'2024-02-01'|", 3000) + "'2024-02-13'"},
		sample{name: "settled by another column", content: "d,e\n01/02/2024,1/31/2024\n", want: "d:date e:date|'2024-01-02' '2024-01-31'", says: "taken to be month-first"},
		sample{name: "both orders", content: "d\n31/01/2024\n01/31/2024\n", says: "others with the month first"},
		sample{name: "year first or last", content: "d\n24-01-15\n", says: "dates=day-first or --files dates=year-first"},
		sample{name: "dots", content: "d\n01.02.2024\n", want: "d:date|'2024-02-01'", says: "taken to be day-first"},
		sample{name: "thousands or fraction", content: "k;n\nx;1.234\n", says: "decimal=point or --files decimal=comma"},
		sample{name: "settled mark", content: "k;n\nx;1.234\n", settings: with{Decimal: "comma"}, want: "k:text n:integer|'x' 1234"},
		sample{name: "mark of another column", content: "m;n\n0,5;1.234\n", want: "m:real n:integer|0.5 1234"},
		sample{name: "mark of a version", content: "m;n\n2.1;1.234\n", want: "m:real n:real|2.1 1.234", says: "taken to be a point"},
		sample{name: "mark of a list", content: "m\tn\n1,2\t3.141\n", want: "m:real n:integer|1.2 3141", says: "taken to be a comma"},
		sample{name: "a point between commas", content: "k,n\nx,1.234\n", want: "k:text n:real|'x' 1.234", says: "taken to be a point"},
		sample{name: "a comma between commas", content: "k,n\nx,\"1,234\"\n", want: "k:text n:integer|'x' 1234", says: "taken to be a point"},
		sample{name: "a list beside a fraction", content: "m,n\n\"1,2\",3.141\n", says: "ambiguous"},
		sample{name: "both marks", content: "k;n\nx;1,5\ny;2.5\n", says: "both decimal points and decimal commas"},
		sample{name: "a total that is none", content: "firm,n\nBP,1\nShell,2\nTotal,7\n", says: "footer=0"},
		sample{name: "kept", content: "firm,n\nBP,1\nShell,2\nTotal,3\n", settings: with{Footer: "0"}, want: "firm:text n:integer|'BP' 1|'Shell' 2|'Total' 3"},
		sample{name: "a total by another name", content: "k,n\nx,1\ny,2\nz,4\nNet,7\n", want: "k:text n:integer|'x' 1|'y' 2|'z' 4|'Net' 7", says: "line 5: rows that look like totals"},
		sample{name: "a subtotal", content: "k,n\nx,1\nx Total,1\ny,5\n", want: "k:text n:integer|'x' 1|'y' 5", says: "line 3: rows that only sum"},
		sample{name: "a ledger's subtotal", content: "k,n\nx,1\nTotal for x,1\ny,5\n", want: "k:text n:integer|'x' 1|'y' 5", says: "line 3: rows that only sum"},
		sample{name: "an inner subtotal", content: "k,m,n\nx,a,1\nx,TOTAL,1\n", want: "k:text m:text n:integer|'x' 'a' 1", says: "line 3: rows that only sum"},
		sample{name: "saved again as UTF-8", content: "k\nZoë\n", settings: with{Encoding: "windows-1252"}, want: "k:text|'ZoÃ«'", says: "seems to be UTF-8"},
		sample{name: "not the named UTF-8", content: "k\nZo\xeb\n", settings: with{Encoding: "utf-8"}, says: "line 2: this is not UTF-8"},
		sample{name: "not the marked UTF-8", content: "\uFEFFk\nZo\xeb\n", says: "line 2: this is not UTF-8"},
		sample{name: "two encodings", content: "k\nZoë\nZo\xeb\n", says: "line 3: this is not UTF-8"},
		sample{name: "serials", content: "due\n45322\n", want: "due:integer|45322", says: "types.due=date"},
	)
}

func TestValuesKeepTheirMeaning(t *testing.T) {
	column := func(name, values, want, says string) sample {
		return sample{name: name, content: "v\n" + strings.ReplaceAll(values, "|", "\n"), settings: with{Delimiter: "tab"}, want: "v:" + want, says: says}
	}
	check(t, "t.tsv",
		column("64 bits", "9007199254740993|-9223372036854775808", "integer|9007199254740993|-9223372036854775808", ""),
		column("more bits", "1|89490200001234567890", "text|'1'|'89490200001234567890'", "codes"),
		column("more digits", "0.12345678901234567890123", "real|0.12345678901234568", "rounded"),
		column("all of a float's digits", "0.30000000000000004|1.500000000000000000e+00", "real|0.30000000000000004|1.5", ""),
		column("telephones", "+4930123456|+14155550100", "text|'+4930123456'|'+14155550100'", ""),
		column("spaced codes", "123 456 789|987 654 321", "text|'123 456 789'|'987 654 321'", "codes"),
		column("codes with an E", "12E3|4411", "text|'12E3'|'4411'", "codes"),
		column("exponents", "1e+05|1.0E3|2e-1", "real|100000|1000|0.2", ""),
		column("padded amounts", "000012,50|-00003,25", "text|'000012,50'|'-00003,25'", "cannot be added up"),
		column("one padded amount", "10.5|2.25|07.5", "text|'10.5'|'2.25'|'07.5'", "written like codes"),
		column("signed amounts", "+1500000|-200|+30", "text|'+1500000'|'-200'|'+30'", ""),
		column("an accountant's zero", " $1,234.00 | $-   | $(5.00)", "real|1234|0|-5", `amounts in "$"`),
		column("some percentages", "12%|15", "text|'12%'|'15'", "more than one unit"),
		column("a zone's name", "1/31/2024 9:30 PM EDT|Thu Feb  1 09:30:00 EST 2024", "timestamp|'2024-01-31 21:30:00'|'2024-02-01 09:30:00'", "as they are written"),
		column("as JavaScript and Twitter write", "Thu Feb 01 2024 09:30:00 GMT+0100 (Central European Standard Time)|Wed Oct 10 20:19:24 +0000 2018", "timestamptz|'2024-02-01 08:30:00Z'|'2018-10-10 20:19:24Z'", ""),
		column("a broker's", "07/15/2024 as of 07/12/2024", "date|'2024-07-15'", ""),
		column("addresses", "192.168.100.200", "text|'192.168.100.200'", ""),
		column("versions", "1.2.10|1.12.24", "text|'1.2.10'|'1.12.24'", ""),
		column("millimetres", "10 MM|12 MM", "integer|10|12", `"MM"`),
		column("lakhs", "12,34,567", "integer|1234567", ""),
		column("percentages", "12.5%|7 %", "real|0.125|0.07", "fractions of 1"),
		column("currencies", "$1|€2", "text|'$1'|'€2'", "more than one unit"),
		column("measures", "1 kg|2 g", "text|'1 kg'|'2 g'", "more than one unit"),
		column("a name like a measure", "7 Eleven|7 Eleven", "text|'7 Eleven'|'7 Eleven'", ""),
		column("missing numbers", "1|N/A|#DIV/0!", "integer|1|_|_", "left out as missing (2)"),
		column("names like missing", "NA|None|DE", "text|'NA'|'None'|'DE'", ""),
		column("a dump's NULL", `x|NULL|\N`, "text|'x'|_|_", "left out as missing (2)"),
		column("one odd value", "1|2|CANARY", "integer|1|2|'CANARY'", "line 4: words among its numbers"),
		column("no such day", "2024-02-29|2024-01-01|2023-02-29", "date|'2024-02-29'|'2024-01-01'|'2023-02-29'", "line 4"),
		column("truth", "TRUE|false", "boolean|1|0", ""),
		column("times", "12:05 AM|1:02:03 pm|23:59:59.5", "time|'00:05:00'|'13:02:03'|'23:59:59.5'", ""),
		column("minutes and seconds", "3:45", "time|'03:45'", ""),
		column("dates and times", "2024-01-31|2024-01-31T09:05", "timestamp|'2024-01-31 00:00:00'|'2024-01-31 09:05:00'", ""),
		column("zones", "2024-01-01T01:00:00+0530|2024-01-01 01:00:00.25Z", "timestamptz|'2023-12-31 19:30:00Z'|'2024-01-01 01:00:00.25Z'", ""),
		column("some zones", "2024-01-01 01:00Z|2024-01-01 01:00", "text|'2024-01-01 01:00Z'|'2024-01-01 01:00'", "zone"),
	)
	whole := map[string]string{"n": "integer"}
	check(t, "t.csv",
		sample{name: "a given type", content: "n\n007\n12.0\n", settings: with{Types: whole}, want: "n:integer|7|12"},
		sample{name: "not of it", content: "n\n1\nCANARY\n", settings: with{Types: whole}, says: "line 3: in column"},
		sample{name: "made NULL", content: "n\n1\n1.5\n", settings: with{Types: whole, BadValues: "empty"}, want: "n:integer|1|_", says: "left out (1)"},
		sample{name: "given nulls", content: "n,k\n-999,NA\n1,-999\n", settings: with{Nulls: []string{"-999"}}, want: "n:integer k:text|_ 'NA'|1 _"},
	)
}

func TestHeaders(t *testing.T) {
	check(t, "t.csv",
		sample{name: "repeated and empty", content: "n,N,,n_2,c\n1,2,3,4,5\n", want: "n:integer N_3:integer c_2:integer n_2:integer c:integer|1 2 3 4 5"},
		sample{name: "an unnamed index", content: ",name\n0,x\n1,y\n", want: "a:integer name:text|0 'x'|1 'y'"},
		sample{name: "few names", content: "name,,\nx,1,2\ny,3,4\n", want: "name:text b:integer c:integer|'x' 1 2|'y' 3 4"},
		sample{name: "a gap above words", content: "name,,m\nx,y,zed\n", want: "name:text b:text m:text|'x' 'y' 'zed'"},
		sample{name: "years", content: "k,2023,2024\nx,1,2\n", want: "k:text 2023:integer 2024:integer|'x' 1 2"},
		sample{name: "a year or an amount", content: "rent,2000\nfood,350\n", says: "header=none"},
		sample{name: "two rows", content: "k,Sales,\nk,Q1,Q2\nx,1,2\n", want: "k:text Q1:integer Q2:integer|'x' 1 2", says: "start at line 2"},
		sample{name: "a summary above", content: "k,n\nx,1\ny,2\n\nd,m,n\nz,3,4\n", want: "d:text m:integer n:integer|'z' 3 4", says: "start at line 5"},
		sample{name: "a closing balance", content: "k,m,n\nx,1,2\nBalance,3\n", says: "footer=1 if it is a closing line"},
		sample{name: "none", content: "CANARY,c@x.test\nBo,b@x.test\n", want: "a:text b:text|'CANARY' 'c@x.test'|'Bo' 'b@x.test'", says: "looks like data"},
		sample{name: "none, as given", content: "x,y\n", settings: with{Header: "none"}, want: "a:text b:text|'x' 'y'"},
		sample{name: "a list with one semicolon", content: "name\nx\ny;z\n", want: "name:text|'x'|'y;z'"},
		sample{name: "a list with one comma", content: "k\nx\ny,z\n", says: "line 3: it has 2 fields"},
		sample{name: "a list with one note", content: "name,\nx,\ny,z\n", want: "name:text b:text|'x' _|'y' 'z'"},
		sample{name: "no rows", content: "k,m\n", want: "k:text m:text"},
		sample{name: "an empty line is given", content: "k\n\n1\n", settings: with{Header: "2"}, says: "which is empty"},
	)
}

// Each of these would put a value under another column's name, where the fence might not hide it.
func TestValuesStayInTheirColumns(t *testing.T) {
	check(t, "t.csv",
		sample{name: "a stray comma", content: "secret,k\n1,x\n2,CANARY,y\n3,z\n", says: "line 3: it has 3 fields"},
		sample{name: "a stray line end", content: "k,secret,m\nx,1,2\ny,3\nCANARY,4\nz,5,6\n", says: "line 3: it has 2 fields"},
		sample{name: "a stray comma in the first row", content: "k,secret\nx,CANARY,1\n", says: "line 2: it has 3 fields"},
		sample{name: "padded", content: "k,m,n\nx,1,2\ny,3\n", settings: with{BadRows: "pad"}, want: "k:text m:integer n:integer|'x' 1 2|'y' 3 _"},
		sample{name: "skipped", content: "k,m\nx,1\ny,2,3\nz,4\n", settings: with{BadRows: "skip"}, want: "k:text m:integer|'x' 1|'z' 4", says: "left out (1)"},
		sample{name: "an open quote", content: "k,m\n\"a\nb\",1\n\"CANARY,2\nz,3\n", says: "line 4: a quote is never closed"},
		sample{name: "after a quote", content: "k,m\n\"a \\\"CANARY\\\"\",1\n", says: "quotes=backslash"},
		sample{name: "backslashes", content: "k,m\n\"a \\\"b\\\" \\\\\",1\n", settings: with{Quotes: "backslash"}, want: `k:text m:integer|'a "b" \' 1`},
		sample{name: "no quotes", content: "k,m\n\"a,1\n", settings: with{Quotes: "none"}, want: `k:text m:integer|'"a' 1`},
		sample{name: "line ends in quotes", content: "k,m\r\n\"a\r\n\"\"b\"\"\",5\"\r\n", want: "k:text m:text|'a\r\n\"b\"' '5\"'"},
	)
}

func TestLimitsOfText(t *testing.T) {
	check(t, "t.csv",
		sample{name: "wide", content: strings.Repeat("k,", maxColumns+1), says: "more than 2000 columns"},
		sample{name: "long", content: "k\n\"" + strings.Repeat("x", maxRowBytes+bufferBytes), settings: with{Delimiter: ","}, says: "larger than 16 MiB"},
		sample{name: "a workbook", content: "PK\x03\x04CANARY", says: "not the plain text"},
	)
	check(t, "t.csv.gz", sample{name: "a bomb", content: strings.Repeat(zipped(strings.Repeat("1\n", 1<<20)), 500), says: "unpacks to more than 100 times"})
}

func TestJSON(t *testing.T) {
	const want = "a:real d:date k:text t:json|1.234 '2024-01-31' '007' '[1, {\"}\": 2}]'|2 _ '' _"
	lines := `{"k":"007","a":1.234,"d":"31/01/2024","t":[1, {"}": 2}]}` + "\n\n" + `{"a":2,"k":"","d":NaN}`
	check(t, "t.jsonl",
		sample{name: "lines", content: "\uFEFF" + lines, want: want},
		sample{name: "an array", content: "[\n" + strings.NewReplacer("\n\n", ",", `"a"`, "\n\"a\"").Replace(lines) + "]", want: want},
		sample{name: "an open array", content: `[{"a":1},`, says: "never closed"},
		sample{name: "a bad line", content: "{\"a\":1}\n{\"a\":\"CANARY\"\n{\"a\":3}", says: "line 2: this is not a valid JSON object"},
		sample{name: "skipped", content: "{\"a\":1}\n{\"a\":2\n[4]\n{\"a\":3}", settings: with{BadRows: "skip"}, want: "a:integer|1|3", says: "left out (2)"},
		sample{name: "keys that differ in case", content: `{"a":1,"A":2}`, want: "A_1:integer a_2:integer|2 1"},
		sample{name: "a key that only the settings have", content: `{"a":1}`, settings: with{Types: map[string]string{"b": "date"}}, want: "a:integer b:date|1 _", says: "no object has"},
	)
}

func TestQuotesThatSwallowRowsAreRefused(t *testing.T) {
	const stray = "id,k,n\n1,\"b,20\n2,CANARY,30\n1,d\",5\n"
	check(t, "t.csv", sample{name: "stray quotes", content: stray, says: "line 2: a quote that opens here"},
		sample{name: "meant", content: stray, settings: with{Quotes: "double"}, want: "id:integer k:text n:integer|1 'b,20\n2,CANARY,30\n1,d' 5"},
		sample{name: "an address", content: "id,k\n1,\"12 Main St, Apt 4\nSpringfield, IL\"\n", want: "id:integer k:text|1 '12 Main St, Apt 4\nSpringfield, IL'"},
		sample{name: "in the header", content: "k,\"m\nx,y\nz,w\"\nu,v\n", says: "quotes=double"})
}

func TestAFirstRowThatMayBeDataIsRefused(t *testing.T) {
	for content, isDoubted := range map[string]bool{
		"Ann,Mexico City\nBo,Oslo\nCy,Mexico City":                    true,
		"Ann Lee,Rome\nBo Ek,Oslo\nCy Tan,Lima":                       true,
		"AB-12,red\nCD-34,blue\nEF-56,green":                          true,
		"张三,北京\n李四,上海\n王五,广州":                                         true,
		"Region,1,2\nNorth,5,6\nSouth,7,8":                            true,
		"Year,1,2\n2023,5,6\n2024,7,8":                                false,
		"Country,2024\nPeru,5\nChad,7":                                false,
		"Driver,Vehicle\nAnn,Ford\nBo,Fiat":                           false,
		"PST,Pacific Standard Time\nCET,Central Time\nUTC,World Time": true,
		"Staff\n\nAnn,Rome\nBo,Oslo\nCy,Lima":                         true,
		"ID,Idaho\nID,Idaho\nIL,Illinois":                             true,
		"Ann\nBo\nCy":                                                 true,
		"Name,City\nBo,Oslo\nCy,Lima":                                 false,
		"FirstName,Hometown\nBo,Oslo\nCy,Lima":                        false,
		"pilot,base\nBo,Oslo\nCy,Lima":                                false,
		"Pilot,Gate\nBo,A12\nPilot,Gate\nCy,B7":                       false,
		"姓名,城市\n张三,北京\n李四,上海":                                         false,
	} {
		path, c := filepath.Join(t.TempDir(), "t.csv"), &collector{}
		err := errors.Join(os.WriteFile(path, []byte(content), 0o600),
			Read(t.Context(), Source{Name: "t.csv", Parts: []Part{{Path: path}}, Size: int64(len(content))}, t.TempDir(), c))
		if (err != nil) != isDoubted || isDoubted && !strings.Contains(err.Error(), " or --files header=none") {
			t.Errorf("%q: got %q, %v", content, c.notes, err)
		}
	}
}

func TestPartsOfARowAreNotCountedTwice(t *testing.T) {
	part := func(label, kept, says string) sample {
		return sample{name: label, content: "k,n\nSales,100\n" + label + ",40\nRent,25\n",
			want: "k:text n:integer|'Sales' 100|" + kept + "'Rent' 25", says: says}
	}
	const leftOut, doubted = `line 3: rows such as "of which"`, "line 3: rows that look like parts"
	check(t, "t.csv",
		part("of which online", "", leftOut), part("  – Thereof: online", "", leftOut), part("davon Inland", "", leftOut),
		part("dont export", "'dont export' 40|", doubted), part("Davon Lee", "'Davon Lee' 40|", doubted),
		part("Dontas", "'Dontas' 40|", ""),
		sample{name: "under a total", content: "k,n\nx,100\nof which y,40\nz,25\nTotal,125\n", want: "k:text n:integer|'x' 100|'z' 25", says: leftOut},
		sample{name: "a comment", content: "n,k\n5,of which 2 broke\n", want: "n:integer k:text|5 'of which 2 broke'"},
		sample{name: "kept", content: "k,n\nx,9\nthereof y,4\n", settings: with{Footer: "0"}, want: "k:text n:integer|'x' 9|'thereof y' 4"},
	)
}
