package tabular

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/paddock/paddock/internal/engine/files/settings"

	"github.com/paddock/paddock/internal/base/words"
)

// surveyShare is roughly the share of a table's reading that goes into finding its types.
const surveyShare = 0.4

// loader gives the receiver a table's rows, and counts the remarks about them.
type loader struct {
	*sheet
	columns []*column
	values  []any
	remarks []Remark
	notes   []Note
	// filtered are the places of the columns that a row filter reads.
	filtered []int
	// unplaced counts the rows that it cannot judge, from the row firstUnplaced on.
	unplaced, firstUnplaced int
	// mixed is the first of a filtered table's rows whose currency is not that of the rows above.
	mixed int
}

// load gives the receiver the table, whose columns have observed all of its rows.
func (s *sheet) load(columns []*column, data rows) error {
	s.makeNamesUnique(columns)
	if slices.ContainsFunc(columns, func(c *column) bool { return !utf8.ValidString(c.written) }) {
		return s.textError(0, encoding.ErrInvalidUTF8)
	}
	s.hidesLines = s.hidesLines || s.sheetName == "" && (s.Rule.hidesSome() || slices.ContainsFunc(columns, isHidden))
	if s.Rule.Filtered && s.Settings.BadRows == "skip" { // whether there are any is not the viewer's to know
		s.note("", "lines that cannot be read are left out, if there are any, as `bad_rows: skip` says")
	}
	// The fence cannot hide a name that it does not know, such as the pay_2 that repeats a hidden pay.
	columns = slices.DeleteFunc(columns, func(c *column) bool { return c.unused && !s.Rule.hides(c.Column) })
	if err := s.decide(columns); err != nil || len(columns) == 0 {
		return err
	}
	if err := s.Begin(s.describe(columns)); err != nil {
		return err
	}
	s.pass(1)
	l := &loader{sheet: s, columns: columns, values: make([]any, len(columns))}
	for i, c := range columns {
		if Has(s.Rule.Mentioned, c.Name) {
			l.filtered = append(l.filtered, i)
		}
	}
	err := data(l.row)
	if l.unplaced > 0 {
		s.tell(l.firstUnplaced, "the row filter's value is missing or cannot be read, so no attribute matches this row "+
			"(%s in all); mend the values, or the column's entry in `types`", words.Count(l.unplaced, "row"))
	}
	if l.mixed > 0 {
		s.tell(l.mixed, "a column's amounts are shown in more than one currency, and are read as plain numbers")
	}
	for _, note := range l.notes {
		if s.hidesLines {
			note.At = ""
		}
		s.Note(note)
	}
	return err
}

// describe returns the columns, and the settings that say all that was found from the rows.
func (s *sheet) describe(columns []*column) (described []Column, found settings.Settings) {
	found.Types = map[string]string{}
	for _, c := range columns {
		described = append(described, c.Column)
		if c.written == "" && !slices.ContainsFunc(columns, func(c *column) bool { return c.written != "" }) {
			found.Header = settings.NoHeader
		}
		if c.TypeFromData {
			found.Types[c.Name] = strings.ToLower(string(c.Type))
			found.BadValues = "empty"
		}
		if c.TypeFromData && c.Type == Integer && words.NamesAmounts(c.Name) { // a later row may have cents
			found.Types[c.Name] = "real"
		}
		if c.Type.IsNumeric() && c.numbers.needs[comma]+c.numbers.ambiguous[point]+c.numbers.ambiguous[comma] > 0 {
			found.Decimal = markNames[c.mark]
		}
		found.Dates = cmp.Or(found.Dates, orderNames[c.order])
	}
	return described, found
}

const notUTF8 = "a value is not UTF-8; save the file as UTF-8, or name its encoding with the setting `encoding`"

func (l *loader) row(r row) error {
	l.remarks = l.remarks[:0]
	size, isData := len(l.columns), !r.LeftOut || r.isUnplaced
	checksText := l.Rule.hidesSome()
	for i, c := range l.columns {
		if c.index < len(r.Typed) && r.Typed[c.index] != nil {
			l.values[i], size = r.Typed[c.index], size+valueBytes
			continue
		}
		value := r.at(c.index)
		size += len(value.Text)
		if !c.unused && value.Form != untouched && (checksText && !utf8.ValidString(value.Text) || isJIS(value.Text)) {
			// Where the filter's own value is garbled, the row may be any viewer's.
			if isData && (!l.Rule.Filtered || Has(l.Rule.Mentioned, c.Name)) {
				return l.textError(r.Number, encoding.ErrInvalidUTF8)
			}
			l.values[i] = nil
			if !r.LeftOut {
				l.remarks = append(l.remarks, Remark{Column: c.Name, Text: notUTF8, Refuses: true})
			}
			continue
		}
		if value.Doubt == otherCurrency && l.Rule.Filtered { // the first may be a hidden row's
			l.mixed = cmp.Or(l.mixed, r.Number)
			value.Doubt = 0
		}
		if value.Doubt == zeroResult && !c.numbers.bare { // among other figures it may be a true 0
			value = cell{Doubt: noResult}
		}
		read := l.convert(c, value)
		isUnread := read.unfit || read.setting != ""
		if !isUnread && read.remark == "" && value.Doubt == 0 {
			l.values[i] = read.value
			continue
		}
		remark := Remark{Column: c.Name, Text: cmp.Or(doubtRemarks[value.Doubt], read.remark)}
		remark.OnOrder = remark.Text == orderedAsText
		if isUnread {
			read.value, remark = nil, l.leaveOut(c, read)
		}
		if remark.Refuses && !l.Rule.Filtered && !r.LeftOut {
			return l.refuse(r.Number, "in column %s, %s", quote(c.Name), remark.Text)
		}
		// A filter cannot judge a row by a value that was not read.
		l.values[i] = read.value
		if isUnread && Has(l.Rule.Mentioned, c.Name) && (!r.LeftOut || l.Rule.Filtered) {
			if isData && l.Settings.BadRows != "skip" {
				return l.refuse(r.Number, "the row filter reads column %s, whose value here is ambiguous or not of "+
					"the type %s, so nobody would see this row; mend it, use %s, or leave such rows out with %s",
					quote(c.Name), strings.ToLower(string(c.Type)), l.typeFlag(c, Text), l.flag("bad_rows=skip"))
			}
			r.LeftOut, r.Remark = true, Remark{Text: "rows that the row filter cannot read are left out"}
			r.isUnplaced = true
		}
		if remark.Text != "" && !c.unused && !r.LeftOut {
			l.remarks = append(l.remarks, remark)
		}
	}
	if size > maxRowBytes {
		return l.tooLong(r.Number)
	}
	l.produced += int64(size)
	if isData && (r.isUnplaced || l.lacksKey()) {
		l.unplaced, l.firstUnplaced = l.unplaced+1, cmp.Or(l.firstUnplaced, r.Number)
	}
	if r.isUnplaced && l.Rule.Filtered { // a mark would reach whoever may see a NULL there
		return l.checkValues(l.produced)
	}
	if r.Remark.Text != "" {
		l.remarks = append(l.remarks, r.Remark)
	}
	if err := cmp.Or(l.checkValues(l.produced), l.record(r.Number)); err != nil || r.LeftOut {
		return err
	}
	return l.Row(l.values)
}

// lacksKey reports whether the row gives the filter nothing to compare with an attribute, and it expects no NULL.
func (l *loader) lacksKey() bool {
	return l.Rule.Filtered && !slices.ContainsFunc(l.filtered, func(i int) bool { return l.values[i] != nil }) &&
		slices.ContainsFunc(l.filtered, func(i int) bool { return l.columns[i].key }) && !Has(l.Rule.Mentioned, "null")
}

// leaveOut returns the remark about a value that could not be read.
func (l *loader) leaveOut(c *column, read reading) Remark {
	remark := Remark{Column: c.Name, Refuses: !c.unused}
	switch kind := strings.ToLower(string(c.Type)); {
	case read.setting != "":
		other := strings.NewReplacer("point", "comma", "day", "month", "past", "2000s").Replace(read.setting)
		remark.Text = fmt.Sprintf("a value is ambiguous; say how it is read with %s or %s",
			l.flag("%s", read.setting), l.flag("%s", other))
	case c.TypeFromData && l.Settings.BadValues != "refuse", l.Settings.BadValues == "empty":
		remark.Text, remark.Refuses = "values that are not of the type "+kind+" are left out", false
	default:
		remark.Text = fmt.Sprintf("a value is not of the type %s; mend it, leave such values out with %s, or use %s",
			kind, l.flag("bad_values=empty"), l.typeFlag(c, Text))
	}
	return remark
}

func (l *loader) record(row int) error {
	const mostNotes = 4 * maxColumns
	for _, remark := range l.remarks {
		if l.Rule.Filtered {
			if err := l.Mark(remark, l.values); err != nil {
				return err
			}
		} else if at := slices.IndexFunc(l.notes, func(n Note) bool { return n.Remark == remark }); at >= 0 {
			l.notes[at].Count++
		} else if len(l.notes) < mostNotes {
			l.notes = append(l.notes, Note{Remark: remark, Count: 1, At: fmt.Sprint(l.unit, " ", row)})
		}
	}
	return nil
}
