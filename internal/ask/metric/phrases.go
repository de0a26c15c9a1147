package metric

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/paddock/paddock/internal/base/words"
)

// PeriodForms says how a period can be named.
const PeriodForms = "today, yesterday, this month, last quarter, last 30 days, 2026, 2026-Q1, 2026-03 or 2026-03-31"

var (
	relativePeriod = words.Pattern(`^(this|last) (?:([1-9]\d{0,3}) )?(day|week|month|quarter|year)s?$`)
	partOfYear     = words.Pattern(`^(?:(\d{4})[- ]?)?(q[1-4]|h[12]|[a-z]{3,9})(?: (\d{4}|this year|last year))?$`)
	betweenPeriods = words.Pattern(`^(?:between (.+?) and|(?:from )?(.+?) (?:to|through|until|till)) (.+)$`)
	ordinal        = words.Pattern(`^(\d\d?)(st|nd|rd|th)$`)
	monthToMonth   = words.Pattern(`\b([adfjmnos][a-z]{2,8})-([adfjmnos][a-z]{2,8})\b`)
	lastOfYear     = words.Pattern(`\b(last|final) quarter (\d{4}|this year|last year)`)
	periodLayouts  = map[string]string{
		"2006": "year", "2006-01": "month", time.DateOnly: "day", "2 January 2006": "day", "January 2 2006": "day",
		"2 Jan 2006": "day", "Jan 2 2006": "day",
	}
	otherWords = strings.NewReplacer(
		" today ", " this day ", " yesterday ", " last day ", " previous ", " last ", " past ", " last ", " prior ", " last ",
		" since start ", " since ", " since beginning ", " since ",
		" current ", " this ", " ytd ", " this year ", " year to date ", " this year ", " month to date ", " this month ",
		" quarter to date ", " this quarter ", " first quarter ", " q1 ", " second quarter ", " q2 ",
		" third quarter ", " q3 ", " fourth quarter ", " q4 ", " first half ", " h1 ", " second half ", " h2 ",
		" 1 quarter ", " q1 ", " 2 quarter ", " q2 ", " 3 quarter ", " q3 ", " 4 quarter ", " q4 ", " first 6 months ", " h1 ",
		" year-to-date ", " this year ", " year so far ", " this year ", " month so far ", " this month ",
		" quarter so far ", " this quarter ", " trailing ", " last ", " sept ", " sep ")
)

// plainly returns a period's name in the few words that the patterns know.
func plainly(written string) string {
	dashed := monthToMonth().ReplaceAllString(strings.ToLower(written), "$1 to $2")
	var kept []string
	for _, word := range strings.Fields(strings.NewReplacer("_", " ", ",", " ").Replace(dashed)) {
		if count, isCount := words.Number(word); isCount {
			word = strconv.Itoa(count)
		}
		if !words.Among(word, "the of calendar full full-year whole complete") {
			kept = append(kept, ordinal().ReplaceAllString(word, "$1"))
		}
	}
	name := lastOfYear().ReplaceAllString(strings.Join(kept, " "), "q4 $2")
	return strings.TrimSpace(otherWords.Replace(" " + name + " "))
}

// IsPeriod reports whether a text names a period.
func IsPeriod(written string) bool {
	_, err := periodNamed(written, time.Time{})
	return err == nil
}

// periodNamed reads one of the PeriodForms, or a phrase such as "since March" or "from Q1 to Q3 2025".
func periodNamed(written string, today time.Time) (Period, error) {
	name := plainly(written)
	edge, rest, _ := strings.Cut(name, " ")
	if p, ok := calendarPeriod(name, today); ok {
		return p, nil
	}
	if ends := betweenPeriods().FindStringSubmatch(name); ends != nil {
		if first, last, ok := pairNamed(ends[1]+ends[2], ends[3], today); ok {
			return Period{first.From, last.To}, nil
		}
	}
	p, isEdge := calendarPeriod(rest, today)
	open, isOpen := map[string]Period{"since": {From: p.From}, "after": {From: p.To}, "before": {To: p.From}}[edge]
	if isEdge && isOpen {
		return open, nil
	}
	return Period{}, refuse("%q is no period; write one like %s", written, PeriodForms)
}

// pairNamed reads two periods, of which the second's year holds for both.
func pairNamed(one, other string, today time.Time) (first, last Period, ok bool) {
	last, hasLast := calendarPeriod(other, today)
	if hasLast && !relativePeriod().MatchString(one) && !strings.HasSuffix(one, " year") {
		today = last.From
	}
	first, hasFirst := calendarPeriod(one, today)
	return first, last, hasFirst && hasLast
}

// calendarPeriod reads a period with two ends. "Last 3 months" are the three whole ones before this one, and a month
// or a day with no year is the latest that has begun.
func calendarPeriod(name string, today time.Time) (_ Period, ok bool) {
	if match := relativePeriod().FindStringSubmatch(name); match != nil {
		start, length := startOf(match[3], today), spans[match[3]]
		count, _ := strconv.Atoi(cmp.Or(match[2], "1")) // the pattern allows only digits
		if match[1] == "this" {
			return Period{start, length.add(start, count)}, true
		}
		return Period{length.add(start, -count), start}, true
	}
	for layout, grain := range periodLayouts {
		if start, err := time.Parse(layout, name); err == nil {
			return Period{start, spans[grain].add(start, 1)}, true
		}
		if day, err := time.Parse(layout, name+today.Format(" 2006")); err == nil && grain == "day" {
			if day.After(today) {
				day = day.AddDate(-1, 0, 0)
			}
			return Period{day, day.AddDate(0, 0, 1)}, true
		}
	}
	if which, month, _ := strings.Cut(name, " "); (which == "this" || which == "last") && !strings.Contains(month, " ") {
		p, isMonth := calendarPeriod(month+" this year", today)
		if which == "last" && p.To.After(today) {
			p = p.back(spans["year"])
		}
		return p, isMonth
	}
	match := partOfYear().FindStringSubmatch(name)
	if match == nil {
		return Period{}, false
	}
	length, position := readPart(match[2])
	year, hasYear := calendarPeriod(cmp.Or(match[1], match[3], "this year"), today)
	start := length.add(year.From, position)
	if match[1]+match[3] == "" && start.After(today) {
		start = start.AddDate(-1, 0, 0)
	}
	return Period{start, length.add(start, 1)}, hasYear && length.months > 0
}

// readPart returns the length of a month, quarter or half, and how many come before it in a year.
func readPart(name string) (length span, position int) {
	for _, layout := range []string{"January", "Jan"} {
		if month, err := time.Parse(layout, name); err == nil {
			return spans["month"], int(month.Month()) - 1
		}
	}
	number, err := strconv.Atoi(name[1:])
	if err != nil {
		return span{}, 0
	}
	return span{months: map[byte]int{'q': 3, 'h': 6}[name[0]]}, number - 1
}

const (
	// boundWords make a period the edge or a part of another. amountWords make a number no year.
	boundWords  = "since before after until till to through between and or than against versus vs by last same end start"
	amountWords = "over above under below least most top first worth number no id customer order invoice"
	// shiftWords, anywhere in a question, may make it one about other days than its period's.
	shiftWords = "fiscal financial ago excluding except not no never later earlier onwards as starting"
)

// piece is a word of a question, or a phrase that names a period. isBound means that the word before it may make that
// period only the edge or a part of another.
type piece struct {
	text              string
	isPeriod, isBound bool
}

func piecesOf(question string) (pieces []piece) {
	const mostWords = 11
	asked := strings.FieldsFunc(strings.ToLower(question), func(r rune) bool {
		return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for i := 0; i < len(asked); {
		length := min(mostWords, len(asked)-i)
		for length > 0 && !IsPeriod(strings.Join(asked[i:i+length], " ")) {
			length--
		}
		phrase, before := strings.Join(asked[i:i+max(length, 1)], " "), asked[max(i-1, 0):i]
		_, isNumber := words.Number(plainly(phrase))
		isOther := phrase == "may" && !words.HasAny(before, "in for during") ||
			isNumber && !year().MatchString(plainly(phrase))
		pieces = append(pieces, piece{
			text:     phrase,
			isPeriod: length > 0 && !isOther,
			isBound:  words.HasAny(before, boundWords) || words.HasAny(before, amountWords) && len(phrase) == len("2026"),
		})
		i += max(length, 1)
	}
	return pieces
}

// periodsIn returns the phrases of a question that name periods, and its other words. A phrase that is bound is among
// the others, and makes it unclear.
func periodsIn(question string) (phrases, others []string, isClear bool) {
	isClear = true
	for _, p := range piecesOf(question) {
		if p.isPeriod && !p.isBound {
			phrases = append(phrases, p.text)
			continue
		}
		isClear, others = isClear && !p.isPeriod, append(others, Words(p.text)...)
	}
	return phrases, others, isClear
}

var (
	year         = words.Pattern(`^(19[89]|20[0-4])\d$`)
	splitsByTime = words.Pattern(`\b(by|per|each|every|which) \w+|\b(top|best) \d+`)
	// narrows finds what may pick some days of a period, as in "the first week of 2024" or "March 5".
	narrows = words.Pattern(`\b(half|quarters?\b|months?\b|week(s|ends?|days?)?\b|days?\b|` +
		`spring|summer|autumn|winter|\d\d?(st|nd|rd|th)?\b)`)
)

// PeriodIn returns the one period of the calendar that a question plainly names. "The last 30 days" is none, since
// people mean it with today or without.
func PeriodIn(question string, now time.Time) (_ Period, ok bool) {
	phrases, others, isClear := periodsIn(question)
	if len(phrases) != 1 || !isClear || words.HasAny(others, shiftWords) ||
		narrows().MatchString(splitsByTime().ReplaceAllString(strings.Join(others, " "), "")) {
		return Period{}, false
	}
	p, err := periodNamed(phrases[0], time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC))
	match := relativePeriod().FindStringSubmatch(plainly(phrases[0]))
	isRolling := match != nil && (match[2] != "" || words.HasAny(strings.Fields(phrases[0]), "the past"))
	return p, err == nil && p.isBounded() && !isRolling
}
