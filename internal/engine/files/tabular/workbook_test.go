package tabular

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// saved returns a workbook as another library writes it. Its first sheet is called S.
func saved(t *testing.T, rows [][]any, edit func(*excelize.File) error) string {
	book := excelize.NewFile()
	err := book.SetSheetName("Sheet1", "S")
	if edit != nil {
		err = errors.Join(err, edit(book))
	}
	for i, row := range rows {
		for j, value := range row {
			if value != nil {
				err = errors.Join(err, book.SetCellValue("S", fmt.Sprintf("%c%d", 'A'+j, i+1), value))
			}
		}
	}
	content, failure := book.WriteToBuffer()
	if err = errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func formatted(codes ...string) func(*excelize.File) error {
	return func(book *excelize.File) (err error) {
		for i, code := range codes {
			style, failure := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
			err = errors.Join(err, failure, book.SetColStyle("S", string(rune('A'+i)), style))
		}
		return err
	}
}

// withTables defines the tables Sales and Targets.
func withTables(t *testing.T, rows [][]any, ranges ...string) string {
	return saved(t, rows, func(book *excelize.File) (err error) {
		for i, cells := range ranges {
			err = errors.Join(err, book.AddTable("S", &excelize.Table{Name: []string{"Sales", "Targets"}[i], Range: cells}))
		}
		return err
	})
}

// handmade returns a workbook with these rows and shared strings.
func handmade(rows, shared string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range map[string]string{
		"_rels/.rels":           `<Relationships><Relationship Id="1" Type="x/officeDocument" Target="/b/book.xml"/></Relationships>`,
		"b/book.xml":            `<x:workbook><x:sheets><x:sheet name="S" r:id="1"/></x:sheets><x:calcPr fullCalcOnLoad="1"/></x:workbook>`,
		"b/_rels/book.xml.rels": `<R><Relationship Id="1" Type="x/worksheet" Target="s.xml"/><Relationship Id="2" Type="x/sharedStrings" Target="t.xml"/></R>`,
		"b/s.xml":               "<sheetData>" + rows + "</sheetData>",
		"b/t.xml":               "<sst>" + shared + "</sst>",
	} {
		part, _ := archive.Create(name)
		_, _ = part.Write([]byte(content))
	}
	_ = archive.Close()
	return packed.String()
}

func TestWorkbooks(t *testing.T) {
	yes := true
	moment := time.Date(2024, 2, 29, 23, 59, 59, 0, time.UTC)
	const heading = `<row><c t="inlineStr"><is><t>k</t></is></c></row>`
	check(t, "t.xlsx",
		sample{name: "types", content: saved(t, [][]any{{"k", "n", "r", "at", "is"}, {"007", 1, 1.234, moment, true}}, nil),
			want: "S/k:text n:integer r:real at:timestamp is:boolean|'007' 1 1.234 '2024-02-29 23:59:59' 1"},
		sample{name: "debits and credits", content: saved(t, [][]any{{"n"}, {1}, {2}}, func(book *excelize.File) error {
			credit, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`0" Cr"`)})
			return errors.Join(err, formatted(`0" Dr"`)(book), book.SetCellStyle("S", "A3", "A3", credit))
		}), want: "S/n:integer|1|2", says: "Dr and Cr"},
		sample{name: "a formula over its column", content: handmade(heading+`<row><c><v>2</v></c></row><row><c><v>8</v></c></row>`+
			`<row><c><f>AVERAGE(A2:A3)</f><v>5</v></c></row>`, ""), want: "S/k:integer|2|8|5", says: "look like totals"},
		sample{name: "a header in bold", content: saved(t, [][]any{{"Xyl", "Qop"}, {"Ann", "Rome"}, {"Bo", "Oslo"}}, func(book *excelize.File) error {
			bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
			return errors.Join(err, book.SetCellStyle("S", "A1", "B1", bold))
		}), want: "S/Xyl:text Qop:text|'Ann' 'Rome'|'Bo' 'Oslo'"},
		sample{name: "a table's header", content: withTables(t, [][]any{{"Xyl", "Qop"}, {"Ann", "Rome"}, {"Bo", "Oslo"}}, "A1:B3"),
			want: "S/Xyl:text Qop:text|'Ann' 'Rome'|'Bo' 'Oslo'"},
		sample{name: "the same, in plain type", content: saved(t, [][]any{{"Xyl", "Qop"}, {"Ann", "Rome"}, {"Bo", "Oslo"}}, nil), says: "header=1"},
		sample{name: "formats", content: saved(t, [][]any{{"d", "early", "t", "zip", "n"}, {45351, 59, 0.5, 123, 45351}},
			formatted(`[$-407]d\. mmm yy;@`, "yyyy-mm-dd", "h:mm AM/PM", "00000", `[Red]0 "days"`)),
			want: "S/d:date early:date t:time zip:text n:integer|'2024-02-29' '1900-02-28' '12:00:00' '00123' 45351"},
		sample{name: "formats of digits", content: saved(t, [][]any{{"ssn", "phone", "usd", "n", "lap"}, {12345678, 612345678, 45351, 7, 0.001}},
			formatted(`000\-00\-0000`, `0#" "##" "##" "##" "##`, "#,##0.00 USD", "0", "mm:ss.0")),
			want: "S/ssn:text phone:text usd:integer n:integer lap:time|'012-34-5678' '06 12 34 56 78' 45351 7 '00:01:26.4'"},
		sample{name: "codes that need no zeros", content: saved(t, [][]any{{"ssn", "zip", "phone", "n"}, {123456789, 12345678901, 2125550100, 1500}},
			formatted(`000-00-0000`, `00000\-0000`, `\(000\)\ 000\-0000`, `0\ 000`)),
			want: "S/ssn:text zip:text phone:text n:integer|'123-45-6789' '1234567-8901' '(212) 555-0100' 1500"},
		sample{name: "a wider table below", content: saved(t, [][]any{{"k", "n"}, {"x", 1}, {"y", 5}, {"z", 9}, {}, {"k", "n", "m"}, {"x", 7, 8}}, nil),
			want: "S/k:text n:integer|'x' 1|'y' 5|'z' 9|S_2/k:text n:integer m:integer|'x' 7 8", says: "another table starts", settings: with{Header: "1"}},
		sample{name: "dates that a spreadsheet took in part", content: saved(t, [][]any{{"d"}, {45293}, {"13/02/2024"}}, formatted("m/d/yyyy")),
			want: "S/d:date|'2024-01-02'|'2024-02-13'", says: "swapped"},
		sample{name: "formulas that were never worked out", content: handmade(heading+`<row><c><f>1+1</f><v>0</v></c></row>`, ""),
			want: "S/k:integer|_", says: "a script's 0 in its place"},
		sample{name: "a 0 among results", content: handmade(heading+`<row><c><f>1-1</f><v>0</v></c></row><row><c><f>1+1</f><v>2</v></c></row>`, ""),
			want: "S/k:integer|0|2", says: "formulas are read as 0"},
		sample{name: "a winner in bold", content: saved(t, [][]any{{"Ann", 30}, {"Bob", 31}, {"Cyd", 22}}, func(book *excelize.File) error {
			bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
			return errors.Join(err, book.SetCellStyle("S", "A1", "B1", bold))
		}), want: "S/Ann:text 30:integer|'Bob' 31|'Cyd' 22", says: "though it may be data"},
		sample{name: "codes with no padding", content: saved(t, [][]any{{"k", "m", "n", "o"}, {5551234, 5551234, 1234567, 1234567}, {5554123, 4155551234, 12, 12}},
			formatted(`###-####`, `[<=9999999]###\-####;\(###\)\ ###\-####`, `#\ ###\ ##0`, `#,##0_);(#,##0)`)),
			want: "S/k:text m:text n:integer o:integer|'555-1234' '555-1234' 1234567 1234567|'555-4123' '(415) 555-1234' 12 12"},
		sample{name: "two currencies", content: saved(t, [][]any{{"n"}, {1}, {2}}, func(book *excelize.File) error {
			euros, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`0\ [$€-407]`)})
			return errors.Join(err, formatted(`"$"0`)(book), book.SetCellStyle("S", "A3", "A3", euros))
		}), want: "S/n:integer|1|2", says: "row 3: its amounts are shown in more than one currency"},
		sample{name: "long whole numbers", content: saved(t, [][]any{{"m", "n"}, {int64(9007199254740993), int64(-9007199254740993)}}, formatted("00000")),
			want: "S/m:integer n:integer|9007199254740993 -9007199254740993"},
		sample{name: "1904", content: saved(t, [][]any{{"d"}, {43889}}, func(book *excelize.File) error {
			return errors.Join(formatted("dd/mm/yyyy")(book), book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &yes}))
		}), want: "S/d:date|'2024-02-29'"},
		sample{name: "lengths of time", content: saved(t, [][]any{{"t"}, {1.5}}, formatted("[h]:mm")), want: "S/t:real|1.5", says: "in days"},
		sample{name: "a margin, a title and a total", content: saved(t, [][]any{{nil, "CANARY"}, {}, {nil, "k", "n"}, {nil, "x", 1}, {nil, "y", 2}, {nil, "Total", 3}}, nil),
			want: "S/k:text n:integer|'x' 1|'y' 2", says: "start at row 3"},
		sample{name: "merged", content: saved(t, [][]any{{"k", "n", "m"}, {"x", 5, 1}, {nil, nil, 2}, {nil, 6, 3}}, func(book *excelize.File) error {
			return errors.Join(book.MergeCell("S", "A2", "A3"), book.MergeCell("S", "B2", "B3"))
		}), want: "S/k:text n:integer m:integer|'x' 5 1|'x' _ 2|_ 6 3", says: "merged"},
		sample{name: "names merged over the same names", says: "start at row 2",
			content: saved(t, [][]any{{nil, "Budget", nil, "Actual"}, {"k", "units", "cost", "units", "cost"}, {"x", 1, 2, 3, 4}}, func(book *excelize.File) error {
				return errors.Join(book.MergeCell("S", "B1", "C1"), book.MergeCell("S", "D1", "E1"))
			}),
			want: "S/k:text Budget_units:integer Budget_cost:integer Actual_units:integer Actual_cost:integer|'x' 1 2 3 4"},
		sample{name: "two tables", content: withTables(t, [][]any{{"k", "n"}, {"x", 30}, {"k", "n"}, {"x", 300}}, "A1:B2", "A3:B4"),
			want: "Sales/k:text n:integer|'x' 30|Targets/k:text n:integer|'x' 300"},
		sample{name: "a table among other cells", says: "outside the sheet's table",
			content: withTables(t, [][]any{{"k", "n", nil, "rate"}, {"x", 30, nil, 2}, {"added", 1}, {nil, 99}}, "A1:B2"),
			want:    "S/k:text n:integer|'x' 30|'added' 1"},
		sample{name: "a total beside another list", says: "only sum",
			content: saved(t, [][]any{{"k", "n", nil, "m", "w"}, {"a", 10, nil, "x", 1}, {"b", 20, nil, "y", 2}, {"Total", 30, nil, "z", 4}}, nil),
			want:    "S/k:text n:integer m:text w:integer|'a' 10 'x' 1|'b' 20 'y' 2|_ _ 'z' 4"},
		sample{name: "hours and their total", says: "only sum",
			content: saved(t, [][]any{{"t", "k"}, {0.5, "x"}, {0.75, "y"}, {1.25, "Total"}}, formatted("h:mm")),
			want:    "S/t:time k:text|'12:00:00' 'x'|'18:00:00' 'y'"},
		sample{name: "a pivot table of averages", content: saved(t, [][]any{{"k", "n"}, {"x", 1}, {"y", 9}, {"Grand Total", 3}}, nil),
			want: "S/k:text n:integer|'x' 1|'y' 9", says: "only sum"},
		sample{name: "a formula that sums its column", says: "row 4: rows that only sum", want: "S/k:integer|1|2|6|3",
			content: handmade(heading+`<row><c><v>1</v></c></row><row><c><v>2</v></c></row><row><c><f>SUM($A$2:A3)</f><v>3</v></c></row>`+
				`<row><c><f>A3*3</f><v>6</v></c></row><row><c><f>SUM(C2:C3)</f><v>3</v></c></row>`, "")},
		sample{name: "notes across the columns", says: "row 4: notes below the table are left out (3)",
			content: saved(t, [][]any{{"k", "job", "age", "kids"}, {"x", "p", 69, true}, {"y", "q", 60, false},
				{"Some"}, {nil, "also like", "to write"}, {nil, nil, nil, "down here"}}, nil),
			want: "S/k:text job:text age:integer kids:boolean|'x' 'p' 69 1|'y' 'q' 60 0"},
		sample{name: "a footnote", says: "row 4: notes below", want: "S/k:text n:integer|'x' 1|'y' _",
			content: saved(t, [][]any{{"k", "n"}, {"x", 1}, {"y"}, {"Figures for March are not yet final"}}, nil)},
		sample{name: "a hidden row", content: saved(t, [][]any{{"n"}, {1}}, func(book *excelize.File) error { return book.SetRowVisible("S", 2, false) }),
			want: "S/n:integer|1", says: "counted like the others"},
		sample{name: "hidden and empty sheets", content: saved(t, [][]any{{"n"}, {1}}, func(book *excelize.File) error {
			_, hidden := book.NewSheet("H")
			_, empty := book.NewSheet("E")
			return errors.Join(hidden, empty, book.SetCellValue("H", "A1", "CANARY"), book.SetSheetVisible("H", false))
		}), want: "S/n:integer|1", says: "it is hidden"},
		sample{name: "formulas", content: handmade(heading+`<row><c><f>1+1</f><v>2</v></c></row><row><c><f>1+2</f></c><c><v>0</v></c></row>`, ""),
			want: "S/k:integer b:integer|2 _|_ 0", says: "row 3: formulas with no stored result"},
		sample{name: "rich text", content: handmade(heading+`<row><c t="s"><v>1</v></c></row>`,
			`<si/><si><r><t>a_x000D_</t></r> <r><t>b &amp; _x005F_x000D_</t></r><rPh><t>guide</t></rPh></si>`), want: "S/k:text|'a\rb & _x000D_'"},
		sample{name: "no such string", content: handmade(`<row><c t="s"><v>7</v></c></row>`, ""), says: "damaged"},
		sample{name: "XML that is cut short", content: handmade(heading+`<row><c><v>CANARY`, ""), says: "damaged"},
		sample{name: "no workbook", content: "k,CANARY\n", says: "not an XLSX workbook"},
		sample{name: "a password", content: "\xd0\xcf\x11\xe0CANARY", says: "password"},
		sample{name: "far to the right", content: handmade(`<row><c r="XFD1"><v>1</v></c></row>`, ""), says: "more than 2000 columns"},
		sample{name: "a bomb", content: handmade(strings.Repeat("    ", 12<<20), ""), says: "unpacks to more than 100 times"},
		sample{name: "one string in every cell", content: handmade(strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 999),
			"<si><t>"+strings.Repeat("x", 1<<20)+"</t></si>"), says: "unpacks to more than 1000 times"},
	)
}
