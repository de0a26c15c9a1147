package fence

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// A Sum is a fixed time that a view's definition adds to a column, with the text on both sides of it.
type Sum struct {
	Before, Column, After string
	Added                 time.Duration
}

const present = `(?:now\(\)|current_timestamp(?:\(\))?|localtimestamp|datetime\('now'\))`

var (
	followsPresent  = words.Pattern(`(?i)` + present + `\s*[<>]=?[\s(]*(?:["\x60]?\w+["\x60]?\.)*["\x60]?$`)
	precedesPresent = words.Pattern(`(?i)^[\s)]*[<>]=?[\s(]*` + present)
	aliasOfSum      = words.Pattern(`(?i)^[\s)]*(?:AS\s+)?["\x60]?(\w+)`)
	namesDeadline   = words.Pattern(`\b(?:due|expir|deadline|cutoff|sla|until|ends?\b|valid|next|remind|before|after|by\b)`)
)

// IsOffset reports whether the view means to put a time in UTC on the zone's clock. It means a duration where it names the sum
// as a deadline or compares it with the present, and where it adds an hour or two though the clocks change.
func (s Sum) IsOffset(zone *time.Location) bool {
	in := func(month time.Month) time.Duration {
		_, seconds := time.Date(time.Now().Year(), month, 1, 0, 0, 0, 0, zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	winter, summer := in(time.January), in(time.July)
	if s.Added == 0 || s.Added != winter && s.Added != summer || winter != summer && s.Added.Abs() <= 2*time.Hour {
		return false
	}
	alias := aliasOfSum().FindStringSubmatch(s.After)
	isDeadline := alias != nil && namesDeadline().MatchString(words.Spaced(alias[1])) &&
		!namesDeadline().MatchString(words.Spaced(s.Column))
	return !isDeadline && !followsPresent().MatchString(s.Before) && !precedesPresent().MatchString(s.After)
}

// addsInterval matches a column plus or minus hours and minutes, as PostgreSQL and MySQL print a view's definition.
var addsInterval = words.Pattern(`(\w+)(["\x60]?) ([+-]) (?:'(-?)(\d+):(\d\d):00'::interval|` +
	`interval (-?)(?:\(?'?(\d+)(?::(\d\d))?'?\)? hour(?:_minute)?|\(?'?(\d+)'?\)? minute)\b)`)

// withoutOffsets takes out of a view's definition the zone's offset, where it is added by hand to a time that has been moved.
func (r *resolution) withoutOffsets(view *schema.Table, definition string) string {
	if !r.movesTimes() || ConvertsUTC(definition) {
		return definition
	}
	for _, at := range slices.Backward(addsInterval().FindAllStringIndex(definition, -1)) {
		part := addsInterval().FindStringSubmatch(definition[at[0]:at[1]])
		sum := Sum{Before: definition[:at[0]], Column: part[1], After: definition[at[1]:]}
		sum.Added, _ = time.ParseDuration("0" + part[5] + part[8] + "h0" + part[6] + part[9] + part[10] + "m") // too much is none
		if strings.Count(part[3]+part[4]+part[7], "-") == 1 {
			sum.Added = -sum.Added
		}
		isMoved := func(ref schema.Ref) bool {
			return ref.Column == sum.Column && r.holdsUTC(r.byID[ref.Table], ref.Column, 0)
		}
		if sum.IsOffset(r.policy.Zone) && slices.ContainsFunc(view.Lineage.Reads, isMoved) {
			definition = sum.Before + sum.Column + part[2] + sum.After
		}
	}
	return definition
}

// convertsInto reports whether a view computes this column by putting a time on the zone's clock.
func (r *resolution) convertsInto(view *schema.Table, column string) bool {
	definition := view.Lineage.Definition
	alias := regexp.MustCompile(` AS ["\x60]?` + regexp.QuoteMeta(strings.ToValidUTF8(column, "")) + `\b`)
	return slices.ContainsFunc(alias.FindAllStringIndex(definition, -1), func(at []int) bool {
		start := at[0]
		for depth := 0; start > 0 && depth >= 0 && (depth > 0 || definition[start-1] != ','); start-- {
			depth += strings.Count(definition[start-1:start], ")") - strings.Count(definition[start-1:start], "(")
		}
		item := definition[start:at[1]]
		return ConvertsUTC(item) || r.withoutOffsets(view, item) != item
	})
}
