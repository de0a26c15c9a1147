package tabular

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
)

// class is what a value could be.
type class int

const (
	emptyClass class = iota
	wordClass        // with no digit
	labelClass       // with digits, such as 12A
	sizeClass        // an amount, a length of time or a date that cannot be read as one
	codeClass
	nestedClass
	numberClass
	dateClass
	clockClass
	truthClass
	classCount
)

// sized finds text that stands for a size or a date, and is none that can be read.
var sized = words.Pattern(`^(?:` + strings.Join([]string{
	`(?:(?:[-+~<>≈≤≥'▲△]|(?i:about|approx|ca)\.?|` + currencies + `) ?)+\(?\d`, // about 12
	`\((?:` + currencies + `)? ?\d.*\)$`,                                       // (1.2K)
	`[A-Z]{1,3}/?\.? \d{1,3}(?: \d{3})*[.,]\d\d`,                               // KES 1,200
	`\d[\d.,]*(?:[KMB万億亿%*月]|[a-z]{1,3}|[KMGT]B|k?Wh?|[CD]R|° ?[CF]?| \pL+\.?)` +
		`(?: \d+ ?\pL+|\d+日)*$`, // 1.2K, 1h 30m
	`\d[\d.,]*(?: ?[±'] ?\d| ?[¼-¾]|\p{Sc}\d| \d/\d| days? \d|:\d\d)`, // 9 1/2, 26:10:00
	`(?:W\d\d?|[QHT][1-4])[ /'-](?:FY)?\d+$|[1-4]Q ?\d+$`,             // Q1 2024
	`\p{Han}{2}\d+年|20\d\d(?:-\d$|年\d|-?[WM]\d$)`,                     // 2024M9
	`(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|` +
		`(?:sept?|oct|nov|dec)(?:[eo]m?ber)?)\.? \d\d?$`, // Feb 14
	`(?:\pL{2,4}\.?,? )?\d\d?\.? \pL{3,}\.? 20\d\d$`,    // do 1 Ocak 2024
	`\d\d?-\pL{3}(?:$|-\d+ \d\d\.\d\d\.)|\d\d\.\d\d\.$`, // 24-Feb, 24.02.
	`\d\d?(?:[./-]\d\d?[./-]\d{4}|/\d\d?/\d\d)(?: |$)`,  // 1/2/24 at noon
	`20\d\d[./] ?\d\d?[./] ?\d\d? \pL+ ?\d\d?:`,         // 2024/2/1 下午3:00
}, "|") + `)`)

var telephone = words.Pattern(`^\+\d[\d ().-]{7,}$`)

// shapeOf is the same for texts that sort by their first number, as 1st and 2nd do, or Q1 2024 and Q2 2024.
func shapeOf(text string) string {
	start := max(strings.IndexFunc(text, unicode.IsDigit), 0)
	rest := strings.TrimLeft(text[start:], "0123456789")
	width := len(text) - len(rest)
	if slices.Contains([]string{"st", "nd", "rd", "th"}, rest) {
		rest = ""
	}
	return text[:start] + strconv.Itoa(width) + strings.TrimSuffix(rest, "s")
}

// classify also returns what it has read of a number or a date.
func classify(c cell) (k class, n numeral, m moment) {
	text := trim(c.Text)
	if c.Form == nested {
		return nestedClass, n, m
	}
	if m, ok := scanDate(text); ok {
		return dateClass, n, m
	}
	n = scanNumber(c)
	switch {
	case n.code && n.isNumber():
		return codeClass, n, m
	case n.isNumber():
		return numberClass, n, m
	case !strings.ContainsFunc(text, unicode.IsDigit):
		if isTruth(text) {
			return truthClass, n, m
		}
		return wordClass, n, m
	}
	if clock, ok := scanClock(text); ok && clock.isAlone() {
		return clockClass, n, m
	}
	if sized().MatchString(text) && !telephone().MatchString(text) {
		return sizeClass, n, m
	}
	return labelClass, n, m
}

// column is a column while it is read: first what its values could be, and then how they are converted.
type column struct {
	Column
	// index is its place among a row's cells, and written its name as the file has it.
	index   int
	written string
	// A hidden column is no evidence. An unused one is not read by a row filter either, so nothing in it is an error.
	hidden, unused bool
	// key means that a row filter compares it with an attribute.
	key  bool
	mask fence.Mask

	// Of the filled cells, valueCount are not missing. Classes counts those by what they could be.
	filled, valueCount int
	classes            [classCount]int
	// yearFirst counts the texts that open with four digits, and so may sort as dates do.
	yearFirst int
	// shape is that of the first value, and misshapen is set once another differs.
	shape     string
	misshapen bool
	numbers   numberProfile
	dates     dateProfile
	months    monthProfile
	texts     textProfile

	mark  int
	order order
}

// numberProfile has, where it is a number, the first row of each kind.
type numberProfile struct {
	// needs has, for each mark, a value that is a number by it alone; ambiguous, one that has it and is by both.
	needs, ambiguous [2]int
	fraction         [2]bool
	unit             string
	// bare values have no unit, and are not 0. Of the whole numbers with no separator, small ones are below 1,000.
	otherUnit, bare, small, large, huge bool
	// dressed is set once a value has more than digits and a point, which codes do not; padded, for one like 1.10.
	dressed, padded bool
	// A short fraction is like 3.9, and tens like 3.10. A decimal one, such as 3.05 or 3.125, is no version's.
	hasShort, hasTens, hasDecimal bool
	// spellings has the length of each fraction, until two, such as 1.1 and 1.10, are found to be one number.
	spellings map[float64]int
	collides  bool
	// spaced values are like 123 456 789, and serials could be days: 20240131, or 45322 as a spreadsheet counts them.
	spaced, serials int
	// shortened is set by a value such as 4.00638E+12.
	shortened bool
}

type dateProfile struct {
	// excludes has, for each order, the first row that is no date by it.
	excludes                                 [yearFirst + 1]int
	ambiguous, timed, zoned, unfixed, dotted int
	// sample is a date whose order is not fixed.
	sample moment
	// region is that of the first zone that is named, and spansZones is set once another's differs.
	region     string
	spansZones bool
}

// newColumn returns the column at an index. With no name, it is called as a spreadsheet would call it.
func (s *sheet) newColumn(index int, name string) *column {
	name = strings.Join(strings.FieldsFunc(norm.NFC.String(name), isGap), " ")
	c := &column{Column: Column{Name: name, FromData: name == ""}, index: index, written: name}
	for n := index + 1; name == "" && n > 0; n = (n - 1) / 26 {
		c.Name = string(rune('a'+(n-1)%26)) + c.Name
	}
	s.applySettings(c)
	return c
}

func isGap(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\u200b' || r == '\ufeff'
}

// applySettings gives a column what the settings and the fence say of its name.
func (s *sheet) applySettings(c *column) {
	for name, declared := range s.Settings.Types {
		if strings.EqualFold(name, c.Name) {
			c.Type = Type(strings.ToUpper(declared))
		}
	}
	// A repeat of a hidden name is hidden with it, unless the fence says otherwise.
	c.hidden = s.Rule.hides(c.Column) || c.hidden && !Has(s.Rule.Shown, c.Name)
	c.key, c.mask = Has(s.Rule.Keys, c.Name), s.Rule.Masks[strings.ToLower(c.Name)]
	c.unused = c.hidden && !Has(s.Rule.Mentioned, c.Name) && c.mask != fence.MaskYear // other masks take any text
}

// makeNamesUnique numbers each repeat of a name. A name that the file has is never given to another column.
func (s *sheet) makeNamesUnique(columns []*column) {
	taken := map[string]*column{}
	for _, c := range slices.Backward(columns) {
		if c.written != "" {
			taken[strings.ToLower(c.Name)] = c
		}
	}
	for _, c := range columns {
		base := c.Name
		for n := 2; cmp.Or(taken[strings.ToLower(c.Name)], c) != c; n++ {
			c.Name = base + "_" + strconv.Itoa(n)
		}
		taken[strings.ToLower(c.Name)] = c
		s.applySettings(c)
	}
}

func (s *sheet) isMissing(text string) bool {
	if s.Settings.Nulls != nil {
		return text == "" || slices.Contains(s.Settings.Nulls, text)
	}
	return isNullWord(text)
}

// isSurelyText reports whether the column has had so many words that nothing else will be made of it.
func (c *column) isSurelyText() bool {
	words := c.classes[wordClass] + c.classes[labelClass]
	return c.Type == "" && words > 1000 && words == c.valueCount && c.texts.ranked < words || c.Type == Text
}

// observe learns what the values of a row could be.
func (s *sheet) observe(columns []*column, r row) {
	for _, c := range columns {
		value := r.at(c.index)
		if value.isFilled() {
			c.filled++
		}
		if !c.months.hasOther && !s.Rule.Filtered && !s.isMissing(trim(value.Text)) {
			c.months.observe(trim(value.Text))
		}
		switch {
		case s.Rule.Filtered, c.isSurelyText(), s.Settings.Nulls == nil && c.observeQuickly(value, r.Number):
		case !s.isMissing(trim(value.Text)):
			c.observe(value, r.Number)
		}
	}
}

func (c *column) observe(value cell, row int) {
	k, n, m := classify(value)
	c.classes[k]++
	c.valueCount++
	c.yearFirst += countIf(!n.isNumber() && k != dateClass && countDigits(value.Text) == len("2024"))
	if !c.misshapen {
		own := shapeOf(value.Text)
		if c.valueCount == 1 {
			c.shape = own
		}
		c.misshapen = c.shape != own || strings.ContainsAny(value.Text, "-<>")
	}
	if k == dateClass {
		c.dates.observe(m, row)
	} else if n.isNumber() {
		c.numbers.observe(n, value, row)
	} else if k <= sizeClass {
		c.texts.observe(trim(value.Text), k)
	}
}

// observeQuickly does what observe would, several times sooner, if the value is one of the commonest kinds.
func (c *column) observeQuickly(value cell, row int) bool {
	text, p := value.Text, &c.numbers
	size, decimals, isNumber := quickNumber(text)
	switch {
	case value.Form != written, !c.misshapen && (decimals > 0 || c.shape != strconv.Itoa(len(text))):
		return false
	case !isNumber && c.misshapen && isQuickDate(text):
		c.classes[dateClass]++
	case !isNumber:
		return false
	case len(text) > 1 && text[0] == '0' && text[1] != '.':
		c.classes[codeClass]++
	default:
		c.classes[numberClass]++
	}
	c.valueCount++
	if decimals > 0 {
		p.needs[point], p.fraction[point] = earlier(p.needs[point], row), true
	} else if isNumber {
		p.small, p.large = p.small || size != 0 && len(text) <= 3, p.large || len(text) > 3
	}
	if decimals > 0 && size > 0 {
		p.observeSpelling(text, size)
	}
	p.observeSize(size, "")
	return true
}

// earlier returns the first of two rows, of which one may be 0 for none. Rows that may be totals are observed late.
func earlier(known, row int) int { return min(cmp.Or(known, row), row) }

var spacedCode = words.Pattern(`^\d{3} \d{3} \d{3}$`)

func (p *numberProfile) observe(n numeral, value cell, row int) {
	for mark, plain := range n.plain {
		if plain == "" {
			p.needs[1-mark] = earlier(p.needs[1-mark], row)
		} else if n.isAmbiguous() && strings.Contains(plain, ".") {
			p.ambiguous[mark] = earlier(p.ambiguous[mark], row)
		}
		p.fraction[mark] = p.fraction[mark] || !allDigits(strings.TrimPrefix(plain, "-"))
	}
	plain := cmp.Or(n.plain[point], n.plain[comma])
	size := toFloat(plain)
	p.unit, p.shortened = cmp.Or(p.unit, n.unit), p.shortened || isShortened(value)
	p.otherUnit = p.otherUnit || n.unit != "" && n.unit != p.unit
	p.observeSize(size, n.unit)
	p.dressed = p.dressed || plain != trim(value.Text)
	if digits := strings.TrimPrefix(plain, "-"); allDigits(digits) && strings.Contains(value.Text, digits) {
		p.small, p.large = p.small || size != 0 && len(digits) <= 3, p.large || len(digits) > 3
		if len(digits) > 18 {
			_, fits := toInteger(plain)
			p.huge = p.huge || !fits
		}
	} else if value.Form == written && !p.dressed && size > 0 {
		p.observeSpelling(plain, size)
	}
	if p.dressed && spacedCode().MatchString(value.Text) {
		p.spaced++
	}
}

func (p *numberProfile) observeSize(size float64, unit string) {
	p.bare = p.bare || unit == "" && size != 0
	if isRecentSerial(size) || size > 1900_00_00 && size < 2100_00_00 {
		p.serials++
	}
}

func (p *numberProfile) observeSpelling(plain string, size float64) {
	const mostKept = 20_000
	if p.spellings == nil {
		p.spellings = map[float64]int{}
	}
	p.padded = p.padded || strings.HasSuffix(plain, "0")
	_, fraction, _ := strings.Cut(plain, ".")
	p.hasShort = p.hasShort || len(fraction) == 1 && fraction != "0"
	p.hasDecimal = p.hasDecimal || len(fraction) > 2 || len(fraction) == 2 && fraction[0] == '0'
	p.hasTens = p.hasTens || len(fraction) == 2 && fraction[1] == '0'
	if p.collides || len(plain) >= 15 && len(p.spellings) == mostKept {
		return
	}
	if length, seen := p.spellings[size]; seen {
		p.collides = length != len(plain) && len(plain) < 15
	} else if len(p.spellings) < mostKept {
		p.spellings[size] = len(plain)
	}
}

func (p *dateProfile) observe(m moment, row int) {
	if m.timed {
		p.timed++
	}
	if m.zoned {
		p.zoned++
	}
	if name := m.zoneName; name != "" {
		region := strings.TrimRight(name[:len(name)-1], "SD") // the same in summer and in winter
		p.region = cmp.Or(p.region, region)
		p.spansZones = p.spansZones || region != p.region
	}
	if m.fixed {
		return
	}
	p.unfixed++
	if p.sample = m; m.separator == '.' {
		p.dotted++
	}
	for _, o := range orders {
		if m.orders&o == 0 {
			p.excludes[o] = earlier(p.excludes[o], row)
		}
	}
	if (p.ambiguous == 0 || row < p.ambiguous) && m.differsBy(m.likely(m.orders)) {
		p.ambiguous = row
	}
}

// orders returns those by which every value is a date.
func (p *dateProfile) orders() (possible order) {
	for _, o := range orders {
		if p.excludes[o] == 0 {
			possible |= o
		}
	}
	return p.sample.likely(possible)
}
