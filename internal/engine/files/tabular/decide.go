package tabular

import (
	"regexp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
)

// What a column's name suggests, where its values leave it open.
var (
	dateName     = words.Pattern(`date|time|\b(at|on|day|due|when|datum)\b|^\w+ed$`)
	longCodeName = words.Pattern(`\b(ean|upc|gtin|isbn|imei|barcode|phone|mobile|account|card|tracking)( n(o|r|um|umber)| ?\d+)?$`)
	periodName   = words.Pattern(`^(\pL+ )?(date|datum|fecha|month|monat|mois|mes|period|week|quarter)$`)
	birthName    = words.Pattern(`birth|born|\bdob\b|geb|naiss|nacim|nasc`)
)

func (c *column) isNamedLike(name func() *regexp.Regexp) bool {
	return name().MatchString(strings.Join(words.Split(c.Name), " "))
}

// decide gives each column its type, its decimal mark and its order of dates.
func (s *sheet) decide(columns []*column) error {
	if err := s.decideTypes(columns); err != nil {
		return err
	}
	// What one visible column proves of the file's spelling settles the others.
	var provenMarks [2]bool
	var provenOrders order
	for _, c := range columns {
		for mark := range provenMarks {
			provenMarks[mark] = provenMarks[mark] || !c.hidden && c.Type.IsNumeric() && c.numbers.needs[mark] > 0
		}
		if possible := c.dates.orders(); !c.hidden && c.Type.IsDated() && orderNames[possible] != "" {
			provenOrders |= possible
		}
	}
	for _, c := range columns {
		var err error
		if c.Type.IsNumeric() {
			c.mark, err = s.decideMark(c, provenMarks)
		} else if c.Type.IsDated() {
			c.order, err = s.decideOrder(c, provenOrders)
		}
		switch {
		case err != nil && !c.unused:
			return err
		case err != nil:
			c.Type = Text
		case c.Type == Real && c.TypeFromData && !c.numbers.fraction[c.mark]:
			c.Type = Integer
		}
	}
	return nil
}

func (s *sheet) decideTypes(columns []*column) error {
	var untyped []string
	for _, c := range columns {
		switch {
		case c.key && (c.Type == "" || c.Type == Real): // as numbers, the tenants 1.1 and 1.10 would be one
			c.Type = Text
		case c.Type != "":
		case !s.Rule.Filtered:
			c.Type, c.TypeFromData = s.infer(c), true
		case c.unused:
			c.Type = Text
		default:
			untyped = append(untyped, quote(c.Name))
		}
	}
	if untyped == nil {
		return nil
	}
	return s.refuse(0, "its rows are filtered, so its types cannot be found from them, as hidden rows would have a "+
		"say; run `paddock init --update` to write them into the config, or give `types` for %s, as in %s",
		strings.Join(untyped, ", "), s.flag("types.NAME=integer"))
}

func (s *sheet) typeFlag(c *column, t Type) string {
	return s.flag("types.%s=%s", c.Name, strings.ToLower(string(t)))
}

// infer returns the type of the column's values, or else Text. Real stands for Integer too, until the mark is known.
// Words such as "pending" may be among them. A text with digits among numbers may be an amount or a code.
func (s *sheet) infer(c *column) Type {
	all, count := c.valueCount, c.classes
	commonest := numberClass + class(slices.Index(count[numberClass:], slices.Max(count[numberClass:])))
	switch {
	case all == 0:
	case count[nestedClass] == all:
		return JSON
	case count[truthClass] == all:
		return Boolean
	case c.holdsMonths():
		return Date
	case 2*count[commonest] < all, commonest == truthClass,
		commonest == numberClass && count[commonest]+count[wordClass] < all,
		commonest == clockClass && count[commonest] < all, commonest == dateClass && 3*count[commonest] < 2*all:
		s.describeText(c)
		s.describeOrder(c)
	case commonest == numberClass:
		kind := s.inferNumbers(c)
		c.Worded = kind == Real && count[wordClass] > 0
		return kind
	case commonest == clockClass:
		return Time
	default:
		kind := s.inferDates(c)
		c.Worded = kind != Text && count[dateClass] < all
		return kind
	}
	return Text
}

func (s *sheet) inferDates(c *column) Type {
	switch d := &c.dates; {
	case d.timed == 0:
		return Date
	case d.spansZones:
		s.keepUnordered(c, "its times name several zones, and a name such as CST stands for more than one offset")
	case d.zoned == 0:
		return Timestamp
	case d.zoned == c.classes[dateClass]:
		return TimestampTZ
	default:
		s.keepUnordered(c, "only some of its times have a zone")
	}
	return Text
}

// describeText says how a column of several kinds of value sorts.
func (s *sheet) describeText(c *column) {
	count := c.classes
	numbers, others := count[numberClass]+count[codeClass], count[sizeClass]+count[dateClass]+count[clockClass]
	hasFractions := c.numbers.fraction[point] || c.numbers.fraction[comma]
	switch {
	case !c.misshapen && numbers == 0:
	case 2*(count[labelClass]+count[sizeClass]-c.yearFirst) > c.valueCount && c.isNamedLike(periodName) &&
		!c.texts.sortsWell():
		s.keepUnordered(c, "its values are dates in no form that can be read")
	case 2*(numbers+others) < c.valueCount:
		c.Digits = count[numberClass] > 1
	case others > 0, c.numbers.dressed && (hasFractions || count[codeClass]+count[labelClass] == 0):
		s.keepUnordered(c, "its values are not all numbers in one unit, or all dates")
	case count[codeClass] > 0 && hasFractions:
		s.keepDigits(c, "some of its numbers are written like codes, as with a leading zero")
	default:
		c.Digits = count[numberClass] > 0
	}
}

func (s *sheet) keepUnordered(c *column, reason string) {
	c.Unordered = true
	s.note(c.Name, "it is text, which cannot be added up or sorted by size, because %s", reason)
}

func (s *sheet) keepDigits(c *column, reason string) {
	c.Digits = true
	s.note(c.Name, "it is text, with every digit kept, because %s", reason)
}

func (s *sheet) inferNumbers(c *column) Type {
	switch n := &c.numbers; {
	case n.huge || n.spaced == c.classes[numberClass] && n.spaced > 1:
		s.keepDigits(c, "its numbers are long enough to be codes")
	case n.shortened && (words.NamesCodes(c.Name) || c.isNamedLike(longCodeName)):
		s.keepDigits(c, "a spreadsheet has rounded its codes, as to 4.00638E+12; export them again to tell them apart")
	case !n.dressed && n.collides && !words.NamesAmounts(c.Name), !n.dressed && n.padded && words.NamesCodes(c.Name):
		s.keepDigits(c, "its values look like codes, of which 1.1 and 1.10 are two")
	case n.otherUnit && !c.misshapen: // 1 star, 2 stars
	case n.otherUnit || n.bare && n.unit != "" && !currency().MatchString(n.unit):
		s.keepUnordered(c, "its amounts are in more than one unit")
	case n.unit == "" && n.serials == c.valueCount && c.isNamedLike(dateName):
		s.note(c.Name, "its numbers may be dates, which %s would read", s.typeFlag(c, Date))
		return Real
	case !n.dressed && n.hasShort && n.hasTens && !n.hasDecimal && !words.NamesAmounts(c.Name):
		s.note(c.Name, "values such as 3.10 beside 3.9 are read as numbers; if they are versions or codes, %s keeps "+
			"their zeros", s.typeFlag(c, Text))
		return Real
	default:
		return Real
	}
	return Text
}

// decideMark returns a column's decimal mark, or noMark if each value is to show its own.
func (s *sheet) decideMark(c *column, proven [2]bool) (int, error) {
	n := &c.numbers
	either := s.flag("decimal=point") + " or " + s.flag("decimal=comma")
	if given := slices.Index(markNames, s.Settings.Decimal); given >= 0 {
		if against := n.needs[1-given]; against > 0 && c.TypeFromData {
			return 0, s.refuse(against, "column %s has a number that the setting `decimal` does not fit; use %s, or %s",
				quote(c.Name), either, s.typeFlag(c, Text))
		}
		return given, nil
	}
	mark, doubt := point, max(n.ambiguous[point], n.ambiguous[comma])
	// A program writes 1.250 and 20.000, or 1.25 and 20, and money has two decimals. Anything else may be thousands.
	mayBeThousands := n.ambiguous[point] > 0 && !n.large && (n.small || currency().MatchString(n.unit))
	switch {
	case s.Rule.Filtered:
		return noMark, nil
	case n.needs[point] > 0 && n.needs[comma] > 0:
		return 0, s.refuse(max(n.needs[point], n.needs[comma]),
			"column %s has both decimal points and decimal commas; mend it, or use %s",
			quote(c.Name), s.typeFlag(c, Text))
	case n.needs[comma] > 0 && (!s.pointIsUsual || n.unit != ""):
		return comma, nil
	case n.needs[comma] > 0, proven[comma] && !proven[point] && !s.pointIsUsual && doubt > 0 && n.needs[point] == 0:
		mark = comma
	case n.needs[point] > 0, doubt == 0:
		return point, nil
	case proven[point] && !proven[comma]:
	case proven[comma], s.delimiter == ';', mayBeThousands, s.delimiter != ',' && n.ambiguous[comma] > 0:
		return 0, s.refuse(doubt, "column %s is ambiguous, since 1,234 and 1.234 can each be a thousand or a "+
			"fraction; name the decimal mark with %s", quote(c.Name), either)
	}
	if !proven[mark] || n.needs[mark] > 0 || (mark == comma) != (s.delimiter == ';') {
		s.note(c.Name, "its decimal mark is taken to be a %s; the setting `decimal` can name the other",
			markNames[mark])
	}
	return mark, nil
}

// decideOrder returns the order of a column's dates, or anyOrder if each is to show its own.
func (s *sheet) decideOrder(c *column, proven order) (order, error) {
	d := &c.dates
	if s.sheetName != "" && c.TypeFromData && d.unfixed > 0 && d.unfixed < c.classes[dateClass] {
		s.note(c.Name, "it has dates as text among real ones, whose day and month a spreadsheet may have swapped")
	}
	for o, name := range orderNames {
		if s.Settings.Dates == name && d.excludes[o] > 0 && c.TypeFromData {
			return 0, s.refuse(d.excludes[o], "column %s has a date that is not %s, as the setting `dates` says; "+
				"change that for this table, or use %s", quote(c.Name), name, s.typeFlag(c, Text))
		} else if s.Settings.Dates == name {
			return o, nil
		}
	}
	possible, assumed := d.orders(), dayFirst
	switch {
	case s.Rule.Filtered, d.unfixed == 0:
		return anyOrder, nil
	case possible == 0:
		return 0, s.refuse(max(d.excludes[dayFirst], d.excludes[monthFirst]), "column %s has dates with the day first "+
			"and others with the month first; mend it, or use %s", quote(c.Name), s.typeFlag(c, Text))
	case orderNames[possible] != "" || d.ambiguous == 0:
		return possible, nil
	case orderNames[proven] != "" && possible&proven != 0:
		assumed = proven
	case d.dotted < d.unfixed || possible&dayFirst == 0:
		var choices []string
		for _, o := range orders {
			if possible&o != 0 {
				choices = append(choices, s.flag("dates=%s", orderNames[o]))
			}
		}
		return 0, s.refuse(d.ambiguous, "the dates in column %s are ambiguous, since none shows whether the day "+
			"or the month comes first; say which with %s", quote(c.Name), strings.Join(choices, " or "))
	}
	s.note(c.Name, "its dates are taken to be %s; the setting `dates` can name another order", orderNames[assumed])
	return assumed, nil
}
