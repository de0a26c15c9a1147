package tabular

import (
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/words"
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
	firstYear, lastYear       int
}

func (p *monthProfile) observe(text string) {
	month, ok := scanMonth(text)
	isShort, isPointOne := len(text) == len("2024.1"), strings.HasSuffix(text, ".1")
	p.hasOther, p.hasLong, p.hasShort = !ok, p.hasLong || !isShort, p.hasShort || isShort
	p.hasPoint, p.hasPointOne = p.hasPoint || strings.Contains(text, "."), p.hasPointOne || isPointOne
	p.showsJanuary = p.showsJanuary || !isPointOne && (isShort || month.Month() == time.October)
	p.firstYear, p.lastYear = earlier(p.firstYear, month.Year()), max(p.lastYear, month.Year())
}

// countedName is for what is numbered within a year, and is no month.
var countedName = words.Pattern(`\b(week|wk|kw|woche|semaine|semana|sprint|invoice|no|nr|number|ref)\b`)

// holdsMonths wants the name of a date, or years that lie as close together as no prices or heights do by chance.
func (c *column) holdsMonths() bool {
	isClose := c.months.lastYear-c.months.firstYear < c.valueCount
	return c.valueCount > 1 && c.months.areMonths() && (isClose || c.isNamedLike(periodName)) &&
		!words.NamesAmounts(c.Name) && !words.NamesCodes(c.Name) && !c.isNamedLike(countedName)
}

// areMonths is false for those that are right as they are: 2024-02 as text, and 2024.1 to 2024.4 as numbers.
func (p *monthProfile) areMonths() bool {
	return !p.hasOther && p.hasLong && (p.hasPoint || p.hasShort) && (!p.hasPointOne || p.showsJanuary)
}
