package tabular

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/paddock/paddock/internal/base/words"
)

// order is a set of the orders that the parts of a date may have.
type order uint8

const (
	dayFirst order = 1 << iota
	monthFirst
	yearFirst
	anyOrder = dayFirst | monthFirst | yearFirst
)

var (
	orders     = []order{dayFirst, monthFirst, yearFirst}
	orderNames = map[order]string{dayFirst: "day-first", monthFirst: "month-first", yearFirst: "year-first"}
)

const (
	clockLayout = "15:04:05.999999999"
	stampLayout = time.DateOnly + " " + clockLayout
)

// moment is text that is a date by at least one order, with or without a time.
type moment struct {
	// parts are as written, or if fixed, the year, month and day.
	parts [3]int
	fixed bool
	// orders are those by which it is a date.
	orders order
	// separator is the first character between its parts. A monthly one has no day.
	separator          byte
	shortYear, monthly bool
	clock
}

// clock is a time of day. A plain one has hours and minutes alone, which may as well be minutes and seconds.
type clock struct {
	timed, zoned, plain bool
	since, offset       time.Duration
	// These may follow it in a date. A zone's name such as EST is not applied, since several mean more than one offset.
	zoneName, year string
}

func (c clock) isAlone() bool { return !c.zoned && c.zoneName == "" && c.year == "" }

// fillers are the words of a date that say nothing new.
var fillers = strings.Fields(`mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday
	saturday sunday st nd rd th er de of at t г 年 月 日 년 월 일`)

// weekday matches one before a date, in the languages of the months, or in brackets after it as in East Asia.
// SAT 2024.01.21 is as likely a code.
var weekday = words.Pattern(`^(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs?)?|Fri|Sat(?:ur)?|Sun)(?:day)?|` +
	`Mo|Di|Mi|Do|Fr|Sa|So|\pL{3,6}(?:tag|dag|dì|-feira)|(?i:mittwoch|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|` +
	`lunes|martes|miércoles|jueves|viernes|sábado|domingo|sabato|domenica))\.?,? |` +
	` ?(?:\((?:\p{Han}{1,3}|\p{Hangul})\)|(?:星期|周)\p{Han}|\p{Han}曜日|\p{Hangul}요일)`)

// scanDate reads a date as people write one.
func scanDate(text string) (m moment, ok bool) {
	if len(text) < len("1/2/24") || len(text) > 80 || isPlain(text) || strings.Contains(text, " out of ") { // no October
		return m, false
	}
	text, _, _ = strings.Cut(text, " as of ") // a broker adds the day on which it took effect
	if countDigits(text) == 0 && strings.ContainsAny(text, "0123456789") || !isASCII(text) {
		text = weekday().ReplaceAllString(strings.Map(plainRune, text), "")
	}
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		day := strings.TrimRight(text[:colon], "0123456789")
		if colon-len(day) == len("2024") { // as in 01FEB2024:09:30
			return scanDate(text[:colon] + " " + text[colon+1:])
		}
		if m.clock, ok = scanClock(text[len(day):]); !ok {
			return m, false
		}
		text = day + m.year
	}
	if day := strings.TrimSuffix(strings.TrimSuffix(text, " "), "T"); isISO(day) { // the commonest form, quickly
		m.parts = [3]int{int(toFloat(day[:4])), int(toFloat(day[5:7])), int(toFloat(day[8:]))}
		m.fixed, m.orders = true, anyOrder
		return m, m.existsBy(yearFirst)
	}
	if at := countDigits(text); at > 0 && at < len(text) {
		m.separator = text[at]
	}
	numbers, month, ok := splitDate(text, make([]string, 0, 3))
	if !ok || !m.arrange(numbers, month) {
		return m, false
	}
	if m.monthly && m.shortYear && !strings.ContainsAny(text, "-/'") { // Feb 24 is as likely a day
		return m, false
	}
	for _, o := range orders {
		if !m.existsBy(o) {
			m.orders &^= o
		}
	}
	return m, m.orders != 0
}

// isISO reports whether a date is written as 2024-01-31 is.
func isISO(text string) bool {
	return len(text) == len(time.DateOnly) && text[4] == '-' && text[7] == '-' &&
		allDigits(text[:4]) && allDigits(text[5:7]) && allDigits(text[8:])
}

// isQuickDate reports whether a date is written as 2024-01-28 is, and is on a day that every month has.
func isQuickDate(text string) bool {
	return isISO(text) && text[0] != '0' && isWithin(text[5:], 12) && isWithin(text[8:], 28)
}

// isWithin reports whether the two digits that text starts with are from 1 to most.
func isWithin(text string, most byte) bool { return 10*(text[0]-'0')+text[1]-'0'-1 < most }

func (m *moment) existsBy(o order) bool {
	year, month, day := m.date(o)
	return year > 0 && month > 0 && month <= 12 && day > 0 && (day <= 28 || m.midnight(o).Day() == day)
}

// splitDate appends the runs of digits in a date to numbers, and returns the month that it names, if any.
func splitDate(text string, numbers []string) (_ []string, month int, ok bool) {
	for text != "" {
		if digits := countDigits(text); digits > 0 {
			numbers, text = append(numbers, text[:digits]), text[digits:]
			continue
		}
		if strings.IndexByte(" ,.-/'", text[0]) >= 0 {
			text = text[1:]
			continue
		}
		afterWord := strings.TrimLeftFunc(text, unicode.IsLetter)
		word := strings.ToLower(text[:len(text)-len(afterWord)])
		if month == 0 && months()[word] > 0 {
			month = months()[word]
		} else if !slices.Contains(fillers, word) {
			return nil, 0, false
		}
		text = afterWord
	}
	return numbers, month, len(numbers) <= 3
}

// arrange tells the parts of a date apart by how many digits each has.
func (m *moment) arrange(numbers []string, month int) bool {
	var n [3]int
	var exact, loose [3]byte
	for i, digits := range numbers {
		n[i], _ = strconv.Atoi(digits)
		exact[i], loose[i] = "?dD?Y?"[min(len(digits), 5)], "?DD?Y?"[min(len(digits), 5)]
	}
	shape, loosely := string(exact[:len(numbers)]), string(loose[:len(numbers)])
	separated := strings.IndexByte("-/.", m.separator) >= 0
	m.fixed, m.orders = true, anyOrder
	switch {
	case month > 0 && loosely == "YD":
		m.parts = [3]int{n[0], month, n[1]}
	case month > 0 && (loosely == "DY" || loosely == "DD" && shape[1] == 'D'):
		m.parts, m.shortYear = [3]int{n[1], month, n[0]}, loosely == "DD"
	case month > 0 && (shape == "Y" || shape == "D" && m.separator == 0): // 24-Feb is a day
		m.parts, m.shortYear, m.monthly = [3]int{n[0], month, 1}, shape == "D", true
	case month > 0:
		return false
	case loosely == "YDD" && (separated || m.separator >= 0x80):
		m.parts = n
	case loosely == "YD" && m.separator >= 0x80: // 2024-02 sorts as it is, and may be a season
		m.parts, m.monthly = [3]int{n[0], n[1], 1}, true
	case loosely == "DY" && m.separator == '/' && n[1]/100 == 20:
		m.parts, m.monthly = [3]int{n[1], n[0], 1}, true
	case loosely == "DDY" && separated:
		m.parts, m.fixed, m.orders = n, false, dayFirst|monthFirst
	case shape == "DDD" && separated, loosely == "DDD" && shape[2] == 'D' && m.separator == '/': // 1.2.10 is a version
		m.parts, m.fixed, m.shortYear = n, false, true
	default:
		return false
	}
	return true
}

// months knows their names in English, German, French, Spanish, Italian, Dutch, Portuguese, Polish and Russian, and
// each short form that only one month has.
var months = sync.OnceValue(func() map[string]int {
	numbers := map[string]int{}
	for i, names := range []string{
		"january januar jänner janvier enero gennaio januari janeiro stycznia января styczeń январь",
		"february februar février febrero febbraio februari fevereiro lutego февраля luty февраль",
		"march märz mrz mars marzo maart mrt março marca марта marzec",
		"april avril abril aprile kwietnia апреля kwiecień апрель",
		"may mai mayo maggio mei maio maja мая май",
		"june juni juin junio giugno junho czerwca июня czerwiec",
		"july juli juillet julio luglio julho lipca июля lipiec",
		"august août agosto augustus sierpnia августа sierpień август",
		"september septembre septiembre settembre setembro września сентября wrzesień сентябрь",
		"october oktober octobre octubre ottobre outubro października октября październik октябрь",
		"november novembre noviembre novembro listopada ноября listopad ноябрь",
		"december dezember décembre diciembre dicembre dezembro grudnia декабря grudzień декабрь",
	} {
		for name := range strings.FieldsSeq(names) {
			letters := []rune(name)
			for _, form := range []string{name, string(letters[:3]), string(letters[:min(len(letters), 4)])} {
				if earlier, taken := numbers[form]; taken && earlier != i+1 {
					numbers[form] = 0
				} else {
					numbers[form] = i + 1
				}
			}
		}
	}
	return numbers
})

var clockParts = words.Pattern(`(?i)^(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?\pZ?(?:([ap])\.?\pZ?m\.?)? ?` +
	`((?:Z|UTC|GMT)?(?:([-+])([01]?\d):?([0-5]\d)?(?: \(.*\))?)?)(?:((?-i:[A-Z]{1,3}[SDE]T))|Uhr)?( \d{4})?$`)

func scanClock(text string) (c clock, ok bool) {
	if len(text) == len(time.TimeOnly) && text[2] == ':' { // the commonest form, quickly
		if read, err := time.Parse(time.TimeOnly, text); err == nil {
			return clock{timed: true, since: read.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC))}, true
		}
	}
	if before, zone, ok := strings.Cut(text, " (GMT"); ok {
		text = before + " GMT" + strings.TrimSuffix(zone, ")")
	}
	parts := clockParts().FindStringSubmatch(text)
	if parts == nil {
		return c, false
	}
	count := func(digits string, unit time.Duration) time.Duration {
		n, _ := strconv.Atoi("0" + digits)
		return time.Duration(n) * unit
	}
	hours, half := count(parts[1], time.Hour), strings.ToLower(parts[5])
	ok = hours < 24*time.Hour && (half == "" || hours <= 12*time.Hour)
	if half != "" {
		hours = hours%(12*time.Hour) + time.Duration(strings.Index("ap", half))*12*time.Hour
	}
	c = clock{timed: true, zoned: parts[6] != "", plain: parts[3] == "" && half == ""}
	c.zoneName, c.year = parts[10], parts[11]
	fraction := count((parts[4] + "000000000")[:9], time.Nanosecond)
	c.since = hours + count(parts[2], time.Minute) + count(parts[3], time.Second) + fraction
	c.offset = count(parts[8], time.Hour) + count(parts[9], time.Minute)
	if parts[7] == "-" {
		c.offset = -c.offset
	}
	return c, ok
}

// date takes a year of two digits for one from 1969 to 2068.
func (m *moment) date(o order) (year, month, day int) {
	switch p := m.parts; {
	case m.fixed || o == yearFirst:
		year, month, day = p[0], p[1], p[2]
	case o == dayFirst:
		year, month, day = p[2], p[1], p[0]
	default:
		year, month, day = p[2], p[0], p[1]
	}
	if m.shortYear {
		year = 1969 + (year+31)%100
	}
	return year, month, day
}

func (m *moment) midnight(o order) time.Time {
	year, month, day := m.date(o)
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}

// likely returns the orders that it may have. Only with dashes is a short year taken to come first, if it need not.
func (m *moment) likely(possible order) order {
	if !m.fixed && m.separator != '-' && possible != yearFirst {
		return possible &^ yearFirst
	}
	return possible
}

// differsBy reports whether these orders do not all give the same day.
func (m *moment) differsBy(possible order) bool {
	return !m.fixed && slices.ContainsFunc(orders, func(o order) bool {
		return possible&o != 0 && m.midnight(o) != m.midnight(possible&-possible)
	})
}

func isRecentSerial(days float64) bool { return days >= 36526 && days < 54789 }

// fromSerial reads a spreadsheet's count of days, to the millisecond.
func fromSerial(days float64, from1904 bool) (_ time.Time, ok bool) {
	const lastDay = 2958465 // in the year 9999
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case from1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case days >= 0 && days < 60: // Excel counts a 29 February in 1900
		days++
	}
	return time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*24*60*60*1000))).UTC(), math.Abs(days) <= lastDay
}
