package tabular

import (
	"strings"
	"time"
)

// scanMonth reads a year and a month in digits. Alone it may be any number or code, so only a whole column tells.
func scanMonth(text string) (time.Time, bool) {
	for _, layout := range []string{"2006.1", "2006-1", "2006/1", "1.2006", "1-2006"} {
		if month, err := time.Parse(layout, text); err == nil && month.Year() >= 1900 && month.Year() < 2100 {
			return month, true
		}
	}
	return time.Time{}, false
}

// monthProfile is what a column has of values such as 2024.10.
type monthProfile struct {
	// hasOther is set once a value is none. A short one has a month of one digit.
	hasOther, hasLong, hasShort, hasPoint bool
	// A spreadsheet writes 2024.10 as 2024.1, so that is January only beside another that shows it.
	hasPointOne, showsJanuary bool
}

func (p *monthProfile) observe(text string) {
	month, ok := scanMonth(text)
	isShort, isPointOne := len(text) == len("2024.1"), strings.HasSuffix(text, ".1")
	p.hasOther, p.hasLong, p.hasShort = !ok, p.hasLong || !isShort, p.hasShort || isShort
	p.hasPoint, p.hasPointOne = p.hasPoint || strings.Contains(text, "."), p.hasPointOne || isPointOne
	p.showsJanuary = p.showsJanuary || !isPointOne && (isShort || month.Month() == time.October)
}

// areMonths is false for those that are right as they are: 2024-02 as text, and 2024.1 to 2024.4 as numbers.
func (p *monthProfile) areMonths() bool {
	return !p.hasOther && p.hasLong && (p.hasPoint || p.hasShort) && (!p.hasPointOne || p.showsJanuary)
}
