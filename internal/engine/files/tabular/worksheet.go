package tabular

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
)

// sheetReader parses a sheet's XML once, and stores its rows in a form that is quick to read again.
type sheetReader struct {
	*sheet
	book    *workbook
	stored  *os.File
	encoder *gob.Encoder
	// size is that of the values so far, and rowSize that of the present row's.
	size, rowSize int64
	merges        []area
	// currencies has the first that each column's formats show.
	currencies [maxColumns]string

	row         row
	column      int
	kind, value string
	format      numberFormat
	isBold      bool
	hasFormula  bool
	// sums is the label of the last formula that the row spells out. Those that share it have no text.
	sums label
}

// area is a range of cells. Columns count from 0.
type area struct{ left, top, right, bottom int }

// locate reads a reference such as B7.
func locate(reference string) (column, row int) {
	digits := strings.TrimLeft(reference, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	for _, letter := range reference[:min(len(reference)-len(digits), 4)] {
		column = column*26 + int(letter-'A'+1)
	}
	row, _ = strconv.Atoi(digits)
	return column - 1, row
}

func parseArea(reference string) (a area) {
	from, to, _ := strings.Cut(reference, ":")
	a.left, a.top = locate(from)
	a.right, a.bottom = locate(to)
	return a
}

func (p *sheetReader) parse(part string) error {
	p.pass(0.7)
	out := bufio.NewWriter(p.stored)
	p.encoder = gob.NewEncoder(out)
	err := p.book.walk(part, p.open, p.finish)
	slices.SortFunc(p.merges, func(a, b area) int { return cmp.Compare(a.top, b.top) })
	return cmp.Or(err, out.Flush())
}

func (p *sheetReader) open(e element) {
	const mostMerges = 1 << 20
	switch e.Name.Local {
	case "row":
		given, _ := strconv.Atoi(e.attribute("r"))
		p.row, p.rowSize, p.column = row{Number: max(given, p.row.Number+1), Cells: p.row.Cells[:0]}, 0, -1
		p.sums, p.row.IsBold = 0, true
		if hidden, _ := strconv.ParseBool(cmp.Or(e.attribute("hidden"), "0")); hidden {
			p.row.Remark.Text = "rows that the workbook hides or filters out are counted like the others"
		}
	case "c":
		given, _ := locate(e.attribute("r"))
		p.column++
		if given >= 0 {
			p.column = given
		}
		p.kind, p.value, p.hasFormula, p.format, p.isBold = e.attribute("t"), "", false, numberFormat{}, false
		if style, _ := strconv.Atoi(cmp.Or(e.attribute("s"), "0")); style >= 0 && style < len(p.book.formats) {
			p.format, p.isBold = p.book.formats[style], p.book.bold[style]
		}
	case "f":
		p.hasFormula = true
	case "mergeCell":
		if merged := parseArea(e.attribute("ref")); merged.bottom > merged.top && len(p.merges) < mostMerges {
			p.merges = append(p.merges, merged)
		}
	}
}

func (p *sheetReader) finish(name string, text []byte) error {
	switch {
	case name == "v", name == "is":
		p.value = string(text)
	case name == "f" && len(text) > 0:
		p.sums = labelOfFormula(string(text), p.column)
	case name == "c":
		value, err := p.cell()
		if p.hasFormula {
			value.Sums = p.sums
		}
		p.rowSize += int64(len(value.Text))
		switch {
		case err != nil || value == cell{}:
			return err
		case p.column >= maxColumns:
			return p.tooWide(p.row.Number)
		case p.rowSize > maxRowBytes:
			return p.tooLong(p.row.Number)
		}
		p.row.set(max(p.column, 0), value)
		p.row.IsBold = p.row.IsBold && p.isBold
	case name == "row" && len(p.row.Cells) > 0:
		p.size += p.rowSize + int64(len(p.row.Cells))
		return cmp.Or(p.checkValues(p.produced+p.size), p.encoder.Encode(p.row))
	}
	return nil
}

var (
	// adding matches SUM(B2:B4,B7), SUBTOTAL(9,B2:B4) and B4+B7, with no spaces or dollars.
	adding = words.Pattern(`^\+?(?:(?:SUM\(|SUBTOTAL\(\d+,)?[A-Z]+\d+(?:[:,+][A-Z]+\d+)+\)?\+?)+$`)
	// summarising matches one call such as AVERAGE(B2:B4) or SUMIF(A2:A4,"x",B2:B4), which may be rounded.
	summarising = words.Pattern(`^(?:ROUND\(|IFERROR\()*(?:SUM|AVERAGE|MIN|MAX|MEDIAN|COUNT)(?:IFS?|A)?` +
		`\((?:[^()!]*,)?([A-Z]+\d+):[^()!]*\)(?:,[^()]*\))*$`)
	cellName = words.Pattern(`[A-Z]+\d+`)
)

// labelOfFormula is sure of one that only adds up cells of this column. An average of them may also be a forecast.
func labelOfFormula(formula string, column int) label {
	formula = strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(formula, "="), "$", ""), " ", "")
	isElsewhere := func(at string) bool {
		other, _ := locate(at)
		return other != column
	}
	if adding().MatchString(formula) && !slices.ContainsFunc(cellName().FindAllString(formula, -1), isElsewhere) {
		return grandTotalLabel
	}
	if call := summarising().FindStringSubmatch(formula); call != nil && !isElsewhere(call[1]) {
		return totalLabel
	}
	return 0
}

func (p *sheetReader) cell() (value cell, err error) {
	switch text := p.value; {
	case p.hasFormula && p.kind != "str" && text == "":
		value.Doubt = noResult
	case text == "":
	case p.kind == "s":
		text, err = p.book.sharedString(text)
		value = loose(unescape(text))
	case p.kind == "b":
		value = written.of(strconv.FormatBool(text != "0" && text != "false"))
	case p.kind == "e":
		value.Doubt = heldError
	case p.kind != "" && p.kind != "n":
		value = loose(unescape(text))
	default:
		value = p.format.cell(text, p.from1904)
		if p.hasFormula && text == "0" && p.book.contents.Calculation.IsLeft {
			value.Doubt = zeroResult
		} else if p.format.elapsed {
			value.Doubt = inDays
		} else if own := p.format.currency; own != "" && p.column >= 0 && p.column < maxColumns {
			if p.currencies[p.column] = cmp.Or(p.currencies[p.column], own); p.currencies[p.column] != own {
				value.Doubt = otherCurrency
			}
		}
	}
	return value, err
}

// eachRow repeats merged text down its rows. A number is not repeated, since its sum would then be wrong.
func (p *sheetReader) eachRow(visit func(row) error) error {
	waiting, active := p.merges, map[area]cell{}
	return storedRows(p.stored, p.advance)(func(r row) error {
		maps.DeleteFunc(active, func(merged area, _ cell) bool { return merged.bottom < r.Number })
		for merged, value := range active {
			r.set(merged.left, value)
		}
		for ; len(waiting) > 0 && waiting[0].top <= r.Number; waiting = waiting[1:] {
			value := r.at(waiting[0].left)
			if waiting[0].top == r.Number && value.Form == written && len(active) < maxColumns {
				active[waiting[0]] = value
			} else if waiting[0].top == r.Number && value.Form == numeric {
				r.Cells[waiting[0].left].Doubt = mergedNumber
			}
		}
		return visit(r)
	})
}

// within returns the rows of a range, and any full ones that a script has added below it.
func (p *sheetReader) within(s *sheet, table definedTable, alone bool) rows {
	reference := table.Range
	return func(visit func(row) error) error {
		a := parseArea(reference)
		totals := a.bottom * min(table.TotalRows, 1)
		return p.eachRow(func(r row) error {
			left, filled := min(max(a.left, 0), len(r.Cells)), r.filled()
			r.Cells = r.Cells[left:max(left, min(a.right+1, len(r.Cells)))]
			if alone && r.Number == a.bottom+1 && r.filled() > 0 && s.Rule.hidesSome() {
				return s.refuse(r.Number, "this row may belong to the table %s above it, and hidden cells may have "+
					"no say in that; extend the table over it, or put an empty row between them", reference)
			}
			if alone && r.Number == a.bottom+1 && 2*r.filled() > a.right-a.left+1 {
				a.bottom++
			}
			isInside := r.Number >= a.top && r.Number <= a.bottom
			if alone && filled > 0 && (!isInside || r.filled() < filled) && !s.Rule.Filtered {
				s.note("", "the cells outside the sheet's table, %s, are left out; "+
					"the setting `header` reads them", reference)
			}
			if !isInside {
				return nil
			}
			for i := 0; i < len(r.Cells) && r.Number == totals; i++ {
				if r.Cells[i].isFilled() {
					r.Cells[i].Sums = grandTotalLabel
				}
			}
			r.IsBold = r.Number == a.top && table.HeaderRows != "0"
			return visit(r)
		})
	}
}

// doubt stands for a remark that goes with a value of a workbook.
type doubt uint8

const (
	noResult doubt = iota + 1
	heldError
	zeroResult
	fromAbove
	inDays
	mergedNumber
	otherCurrency
)

func lacksResult(c cell) bool { return c.Doubt == noResult }

const recalculate = "; open the workbook in a spreadsheet program, and save it"

var doubtRemarks = [...]string{
	noResult:      "formulas with no stored result, or a script's 0 in its place, are left out" + recalculate,
	heldError:     "cells that hold an error such as #DIV/0! are left out",
	zeroResult:    "formulas are read as 0, which may stand for a result that was never worked out" + recalculate,
	fromAbove:     "ditto marks are read as the value above them; giving the column the type text keeps them",
	inDays:        "lengths of time are read as the workbook stores them, in days",
	mergedNumber:  "a number that is merged over several rows is read in the first alone",
	otherCurrency: "its amounts are shown in more than one currency or unit, or as Dr and Cr, which a sum would mix",
}
