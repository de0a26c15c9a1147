package tabular

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/paddock/paddock/internal/base/words"
)

var weekdays = func() map[string]int {
	numbers := map[string]int{}
	for i, names := range []string{
		"monday mon mo montag lundi lunes lunedì maandag segunda-feira poniedziałek понедельник",
		"tuesday tue tues tu di dienstag mardi martes martedì dinsdag terça-feira wtorek вторник",
		"wednesday wed we mi mittwoch mercredi miércoles mercoledì woensdag quarta-feira środa среда",
		"thursday thu thur thurs th do donnerstag jeudi jueves giovedì donderdag quinta-feira czwartek четверг",
		"friday fri fr freitag vendredi viernes venerdì vrijdag sexta-feira piątek пятница",
		"saturday sat sa samstag samedi sábado sabato zaterdag sobota суббота",
		"sunday sun su so sonntag dimanche domingo domenica zondag niedziela воскресенье",
	} {
		for name := range strings.FieldsSeq(names) {
			numbers[name] = i + 1
		}
	}
	return numbers
}()

var score = words.Pattern(`^(\d+(?:[.,]\d+)?) ?(?:/|out of|of) ?(\d{1,3})$`)

// Rank returns the place of a month, a weekday or a score such as 9/10 on its scale. Other text has none, and is last.
func Rank(text string) (scale string, place float64) {
	if len(text) > len("понедельник") || len(text) == 2 && text[1] < 'a' { // FR and TH are countries
		return "", math.Inf(1)
	}
	switch name := strings.TrimSuffix(strings.ToLower(text), "."); {
	case months()[name] > 0:
		return "month", float64(months()[name])
	case weekdays[name] > 0:
		return "weekday", float64(weekdays[name])
	case countDigits(text) > 0:
		if parts := score().FindStringSubmatch(text); parts != nil {
			return parts[2], toFloat(strings.Replace(parts[1], ",", ".", 1))
		}
	}
	return "", math.Inf(1)
}

func hasRank(text string) bool {
	scale, _ := Rank(text)
	return scale != ""
}

// textProfile is what a column has of text that may not sort as it is meant.
type textProfile struct {
	// Of the count that were looked at, ranked are on the scale of the first that has one, and elsewhere are those that
	// have another place than it. One word alone, such as Out or May, shows no scale.
	scale                    string
	place                    float64
	count, ranked, elsewhere int
	// numbered counts those with digits, and alike those that differ in nothing else from the first, whose layout this is.
	layout          string
	numbered, alike int
	// isUneven is set once a number among those is of another length. yearLast counts values such as Fall 2024.
	isUneven bool
	yearLast int
}

var closingYear = words.Pattern(`^[\pL\d.]+[ ./-](?:19|20)\d\d$`)

func zeroDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return '0'
	}
	return r
}

func (p *textProfile) observe(text string, k class) {
	const enough = 1000
	if p.count > enough && p.ranked < p.count {
		return
	}
	p.count++
	scale, place := Rank(text)
	if p.ranked == 0 {
		p.scale, p.place = scale, place
	}
	if scale != "" && scale == p.scale {
		p.ranked, p.elsewhere = p.ranked+1, p.elsewhere+countIf(place != p.place)
	}
	if k == wordClass {
		return
	}
	layout := strings.Map(zeroDigit, text)
	if p.numbered++; p.numbered == 1 {
		p.layout = layout
	}
	if layout == p.layout || withoutLengths(layout) == withoutLengths(p.layout) {
		p.alike, p.isUneven = p.alike+1, p.isUneven || layout != p.layout
	}
	p.yearLast += countIf(closingYear().MatchString(text))
}

func withoutLengths(layout string) string {
	return string(slices.CompactFunc([]byte(layout), func(a, b byte) bool { return a == '0' && b == '0' }))
}

// sortsWell reports whether the values are laid out as Q1 and Q2 are, or FY24-Q1 and FY25-Q1.
func (p *textProfile) sortsWell() bool {
	return p.alike == p.numbered && !p.isUneven && p.yearLast == 0 && !strings.HasPrefix(p.layout, "0")
}

const orderedAsText = "it is ordered as text, so 9 comes after 10, and April before March"

// describeOrder gives a column of text the order that its values stand for, or else warns those who order by it.
func (s *sheet) describeOrder(c *column) {
	p, text := &c.texts, orderedAsText
	isOnScale := p.elsewhere > 0 && 2*p.ranked > p.count
	c.Ranked = isOnScale && p.ranked == c.filled && !c.Unordered
	switch {
	case c.Unordered, 2*(c.classes[wordClass]+c.classes[labelClass]+c.classes[sizeClass]) <= c.valueCount,
		c.Ranked && p.numbered > 0:
		return
	case c.Ranked:
		text = "its names are ordered as in a calendar, from January or Monday on"
	case !isOnScale && 2*p.yearLast <= p.count && (!p.isUneven || 2*p.alike < p.count):
		return
	}
	s.Note(Note{Remark: Remark{Column: c.Name, Text: text, OnOrder: true}})
}
