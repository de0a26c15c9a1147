package tabular

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// reading is a value of its column's type, with what there is to say of it.
type reading struct {
	value  any
	remark string
	// An unfit value is not of the type. Where it has two readings, setting is the one that chooses.
	unfit   bool
	setting string
}

const missingRemark = "marks such as N/A, tbd and #DIV/0! are left out as missing"

// convert reads a value. It looks at nothing but that value, and at what has been decided for its column.
func (s *sheet) convert(c *column, value cell) reading {
	text := trim(value.Text)
	switch {
	case value.Form == blank:
		return reading{}
	case value.Form == untouched && c.Type == Blob:
		return reading{value: []byte(value.Text)}
	case value.Form == untouched, value.Form == nested && (c.Type == JSON || c.Type == Text):
		return reading{value: value.Text}
	case c.Type == Text:
		return s.convertText(c, value.Text)
	case c.Type == Date && s.Settings.Nulls == nil && isQuickDate(text):
		return reading{value: text}
	case text == "", s.Settings.Nulls != nil && s.isMissing(text):
		return reading{}
	case s.isMissing(text):
		return reading{remark: missingRemark}
	case c.Type.IsNumeric():
		return s.convertNumber(c, value)
	case c.Type.IsDated():
		return s.convertDate(c, value)
	case c.Type == Time:
		clock, ok := scanClock(text)
		layout := clockLayout
		if clock.plain && c.TypeFromData {
			layout = "15:04"
		}
		return reading{value: time.Time{}.Add(clock.since).Format(layout), unfit: !ok || !clock.isAlone()}
	}
	truth, ok := truths[strings.ToLower(text)]
	if !ok {
		truth, ok = givenTruths[strings.ToLower(text)]
	}
	return reading{value: truth, unfit: !ok}
}

// convertText keeps words such as NA and None, which may be names.
func (s *sheet) convertText(c *column, text string) (r reading) {
	switch {
	case s.Settings.Nulls != nil && text != "" && s.isMissing(trim(text)):
		return reading{}
	case s.Settings.Nulls == nil && c.TypeFromData && (text == "NULL" || text == `\N`):
		return reading{remark: `NULL and \N are left out as missing`}
	case c.TypeFromData && text != "" && c.valueCount == 0 && s.isMissing(trim(text)):
		return reading{remark: missingRemark}
	case (c.TypeFromData || s.Rule.Filtered) && (isDitto(text) || text == "''"): // which is also an empty text
		r.remark = "marks such as ditto are read as they are, though they may stand for the value above"
		r.unfit = s.Rule.Filtered && Has(s.Rule.Mentioned, c.Name) // the row may be anybody's
	case c.TypeFromData && (strings.HasPrefix(text, " ") || strings.HasSuffix(text, " ")):
		r.remark = "spaces around a value, within its quotes, are kept"
	case s.Rule.Filtered && hasRank(text): // hidden rows may have no say in the column's order
		r.remark = orderedAsText
	}
	if r.value = text; !c.key && !isASCII(text) { // so that text equals what looks the same when it is typed
		r.value = strings.ReplaceAll(norm.NFC.String(text), "\u00a0", " ")
	}
	return r
}

func (s *sheet) convertNumber(c *column, value cell) (r reading) {
	if number, decimals, ok := quickNumber(value.Text); ok && !c.key && (decimals == 0 || c.mark != comma) {
		if c.Type == Real {
			return reading{value: number}
		} else if decimals == 0 {
			return reading{value: int64(number)}
		}
	}
	n := scanNumber(value)
	plain := cmp.Or(n.plain[point], n.plain[comma])
	switch {
	case c.Worded && !n.isNumber() && s.Settings.BadValues != "refuse":
		return reading{value: trim(value.Text), remark: "words among its numbers are left out of sums and comparisons"}
	case c.mark != noMark:
		plain = n.plain[c.mark]
	case n.isAmbiguous() && !s.pointIsUsual:
		return reading{setting: "decimal=point"}
	}
	if c.TypeFromData || s.Rule.Filtered || c.numbers.otherUnit {
		if r.remark = n.remark; n.unit == "%" {
			r.remark = "percentages are read as fractions of 1"
		} else if isShortened(value) {
			r.remark = "numbers such as 4.00638E+12 may be codes that a spreadsheet has rounded, so that several are one"
		} else if n.unit != "" && r.remark == "" {
			r.remark = "amounts in " + quote(n.unit) + " are read as plain numbers"
		}
	}
	if c.Type == Integer {
		whole, fits := toInteger(plain)
		// A key has one spelling, so that the tenant 007 is not the tenant 7.
		r.value, r.unfit = whole, plain == "" || !fits || c.key && strconv.FormatInt(whole, 10) != value.Text
		return r
	}
	number, rounded := toReal(plain)
	if r.value, r.unfit = number, plain == ""; rounded && s.Settings.Types[c.Name] == "" {
		r.remark = "numbers with more digits than a float holds are rounded"
	}
	return r
}

func (s *sheet) convertDate(c *column, value cell) (r reading) {
	text := trim(value.Text)
	m, ok := scanDate(text)
	possible := m.likely(m.orders & c.order)
	if c.order == anyOrder && m.separator == '.' && possible&dayFirst != 0 {
		possible = dayFirst
	}
	instant := m.midnight(possible & -possible).Add(m.since - m.offset)
	switch {
	case !ok:
		instant, m.monthly = scanMonth(text)
		if ok = m.monthly; !ok {
			instant, ok = s.dateFromNumber(c, value)
		}
		if !ok && c.Worded && s.Settings.BadValues != "refuse" {
			return reading{value: text, remark: "words among its dates are left out of comparisons"}
		}
	case m.differsBy(possible):
		return reading{setting: "dates=day-first"}
	case m.shortYear:
		instant, r = s.chooseCentury(c, instant)
	}
	if m.monthly {
		r.remark = "a month and a year, such as Feb-24 or 2024.02, are read as that month's first day"
	} else if m.zoneName != "" {
		r.remark = "times in a zone such as EST are read as they are written, on that zone's clock"
	}
	r.value, r.unfit = instant.Format(dateLayouts[c.Type]), !ok || m.orders != 0 && possible == 0
	return r
}

var dateLayouts = map[Type]string{Date: time.DateOnly, Timestamp: stampLayout, TimestampTZ: stampLayout + "Z"}

// chooseCentury is given a date from 1969 to 2068. One that lies well ahead is as likely to be a century earlier.
func (s *sheet) chooseCentury(c *column, instant time.Time) (time.Time, reading) {
	const yearsAhead = 10
	switch ahead := instant.Year() - time.Now().Year(); {
	case s.Settings.ShortYears == "past" && ahead > 0:
		return instant.AddDate(-100, 0, 0), reading{}
	case s.Settings.ShortYears == "2000s" && instant.Year() < 2000:
		return instant.AddDate(100, 0, 0), reading{}
	case s.Settings.ShortYears != "":
		return instant, reading{}
	case ahead > yearsAhead, ahead > 0 && c.isNamedLike(birthName):
		return instant, reading{setting: "short_years=past"}
	default:
		return instant, reading{remark: "years of two digits are taken to be from 1969 on"}
	}
}

// dateFromNumber reads 20240131, or a spreadsheet's count of days. Unless the column was given its type, that must
// be in this half century, since 2023 is no day of 1905.
func (s *sheet) dateFromNumber(c *column, value cell) (time.Time, bool) {
	if instant, err := time.Parse("20060102", trim(value.Text)); err == nil {
		return instant, true
	}
	days, err := strconv.ParseFloat(strings.Replace(trim(value.Text), ",", ".", 1), 64)
	instant, ok := fromSerial(days, s.from1904)
	return instant, ok && err == nil && days >= 0 && (!c.TypeFromData || isRecentSerial(days))
}
