package tabular

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// amount is a number by each decimal mark, and how far its last digit may have been rounded.
type amount struct {
	by, rounding [2]float64
	count        float64
}

func (a *amount) add(other *amount, sign float64) {
	a.by[point] += sign * other.by[point]
	a.by[comma] += sign * other.by[comma]
	a.count += sign * other.count
}

// summarises also returns the decimal mark by which it does.
func (a *amount) summarises(span *amount, by label) (mark int, ok bool) {
	for mark, value := range a.by {
		sum := span.by[mark]
		slack := 1e-9 * math.Abs(sum)
		if by > 0 && (a.rounding[mark] < 0.5 || math.Abs(sum) >= 1000) { // each of the rows may have been rounded
			slack += a.rounding[mark] * min(span.count, 4)
		} else if math.Abs(sum) >= 1900*a.rounding[mark] && span.count > 2 {
			slack += 2 * a.rounding[mark]
		}
		if by == meanLabel { // small whole numbers are often near their mean
			ok = span.count > 1 && math.Abs(value-sum/span.count) <= min(a.rounding[mark], math.Abs(value)/50)
		} else {
			ok = math.Abs(value-sum) <= slack && span.count > 0 && by != otherLabel &&
				(sum != 0 || by > 0 && span.count > 1)
		}
		if ok {
			return mark, true
		}
	}
	return 0, false
}

// sums has two kinds for each column. Neither has the rows that are surely summaries.
type sums [][2]amount

const (
	withoutSuspects = iota // those that have a label, or equal a run
	withSuspects
)

func (s sums) add(values []amount, kind int, sign float64) {
	for i := range min(len(s), len(values)) {
		s[i][kind].add(&values[i], sign)
	}
}

// figures are the numbers of a row.
type figures struct {
	values []amount
	// isSuspect means that it equals a run, and isLikely that this is some evidence.
	isSuspect, isLikely bool
}

func (f *figures) isEmpty() bool {
	return !slices.ContainsFunc(f.values, func(a amount) bool { return a.count > 0 })
}

func (s *summaries) recentAt(place int) *figures { return &s.recent[place%len(s.recent)] }

// read returns the numbers in the next row, and its lengths of time in seconds.
func (s *summaries) read(r row) []amount {
	const enoughToSkip = 1000 // values, of which none is a number
	next := s.recentAt(s.count + 1)
	*next = figures{values: append(next.values[:0], make([]amount, len(s.shown))...)}
	s.now = append(s.now, make(sums, len(s.shown)-len(s.now))...)
	for i, c := range s.shown {
		if c.Type == Text || s.filled[i] > enoughToSkip && s.now[i][withSuspects].count == 0 {
			continue
		}
		text := r.at(i).Text
		if value, decimals, ok := quickNumber(text); ok {
			rounding := math.Pow10(-decimals) / 2
			next.values[i] = amount{by: [2]float64{value, value}, rounding: [2]float64{rounding, rounding}, count: 1}
			continue
		}
		n := scanNumber(r.at(i))
		if hours := countDigits(text); strings.HasPrefix(text[hours:], ":") {
			clock, _ := scanClock("0" + text[hours:])
			n.plain[point] = strconv.Itoa(int(3600*toFloat(text[:hours]) + clock.since.Seconds()))
		}
		if n.isNumber() {
			next.values[i].set(n)
		}
	}
	return next.values
}

func (a *amount) set(n numeral) {
	a.count = 1
	for mark := range n.plain {
		plain := cmp.Or(n.plain[mark], n.plain[1-mark])
		_, decimals, _ := strings.Cut(plain, ".")
		a.by[mark], a.rounding[mark] = toFloat(plain), math.Pow10(-len(decimals))/2
	}
}
