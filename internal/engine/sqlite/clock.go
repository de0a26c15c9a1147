package sqlite

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
)

// clock puts SQLite's date functions in a time zone, as a server's session is. An instant ('now', a Unix time, a time
// with Z or an offset) is read off the zone's clock, and any other time is taken to be on that clock already.
//
// It replaces the mirror's functions only, and has the source's do the arithmetic. Those stay in UTC, since the file's
// indexes and generated columns were computed so.
type clock struct {
	source *source
	zone   *time.Location
	// now is the same throughout a statement.
	now time.Time
	// calls are the source's functions, by name and number of arguments.
	calls map[signature]*sqlite3.Stmt
}

type signature struct {
	name      string
	arguments int
}

var timeFunctions = []string{
	"date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff",
	"current_date", "current_time", "current_timestamp",
}

// setClock starts a statement's time. A session belongs to one fence, so its zone never changes.
func (s *session) setClock(zone *time.Location) error {
	if zone == nil {
		return nil
	}
	if s.mirror.clock != nil {
		s.mirror.clock.now = time.Now()
		return nil
	}
	c := &clock{source: s.source, zone: zone, now: time.Now(), calls: map[signature]*sqlite3.Stmt{}}
	for _, name := range timeFunctions {
		builtin := strings.NewReplacer("current_timestamp", "datetime", "current_", "").Replace(name)
		err := s.mirror.conn.CreateFunction(name, -1, pure, func(ctx sqlite3.Context, arguments ...sqlite3.Value) {
			values := make([]value, len(arguments))
			for i, argument := range arguments {
				values[i] = copyValue(argument)
			}
			result, err := c.evaluate(builtin, values)
			if err != nil {
				ctx.ResultError(err)
				return
			}
			result.result(ctx)
		})
		if err != nil {
			return err
		}
	}
	s.mirror.clock = c
	return s.mirror.conn.CreateCollation(timeCollation, compareTimes(zone))
}

// inUTC is a modifier that leaves a call to SQLite's own function.
const inUTC = "paddock_utc"

// addsTime matches the start of a call to a date function, up to a modifier of hours and minutes.
var addsTime = words.Pattern(`(?i)(\b(?:(date|time)|datetime|julianday|strftime)\s*\((?:\s*('%[^']*')\s*,)?\s*('now'|[\w."]+)` +
	`(?:\s*,\s*'unixepoch')?\s*),\s*'([+-]?[\d.]+)(?: +(h)ours?(?:'\s*,\s*'[+-]?(\d+) +minutes?)?| +(m)inutes?|:(\d\d))'`)

// markOffsets keeps a view from moving a time twice, where it adds the zone's offset by hand. So many hours from the present
// are a duration, unless they are cut to a day or a column is shifted too.
func markOffsets(definition string, zone *time.Location) string {
	if zone == nil {
		return definition
	}
	var marks []int
	showsClock := false
	for _, at := range addsTime().FindAllStringIndex(definition, -1) {
		part := addsTime().FindStringSubmatch(definition[at[0]:at[1]])
		sum := fence.Sum{Before: definition[:at[0]], Column: part[4], After: definition[at[1]:]}
		sum.Added, _ = time.ParseDuration(part[5] + fold(cmp.Or(part[6], part[8], "h")) + "0" + part[7] + part[9] + "m") // or none
		if part[3] != "'%s'" && sum.IsOffset(zone) {
			marks = append(marks, at[0]+len(part[1]))
			showsClock = showsClock || fold(sum.Column) != "'now'" || part[2]+part[3] != ""
		}
	}
	for _, at := range slices.Backward(marks) {
		if showsClock {
			definition = definition[:at] + ", " + quoteText(inUTC) + definition[at:]
		}
	}
	return definition
}

func (c *clock) evaluate(name string, arguments []value) (value, error) {
	if name == "date" && isBareDay(arguments) {
		return arguments[0], nil
	}
	if at := slices.Index(arguments, textValue(inUTC)); at >= 0 {
		return c.call(name, slices.Delete(arguments, at, at+1))
	}
	if name == "timediff" {
		for i := range arguments {
			moment, err := c.evaluate("datetime", []value{arguments[i], textValue("subsec")})
			if err != nil {
				return value{}, err
			}
			arguments[i] = moment
		}
		return c.call(name, arguments)
	}
	var format []value
	if name == "strftime" && len(arguments) > 0 {
		format, arguments = arguments[:1:1], arguments[1:]
	}
	givesInstant := name == "unixepoch" || len(format) == 1 && format[0].bytes == "%s"
	arguments, err := c.localize(arguments, givesInstant)
	if err != nil {
		return value{}, err
	}
	return c.call(name, append(format, arguments...))
}

// localize turns a time and its modifiers into ones that SQLite can work on as if they were in UTC.
func (c *clock) localize(arguments []value, givesInstant bool) (localized []value, err error) {
	if len(arguments) == 0 || isModifier(arguments[0], "subsec", "subsecond") {
		arguments = slices.Insert(arguments, 0, textValue("now"))
	}
	localized, modifiers := arguments[:1:1], arguments[1:]
	isInstant := true
	switch first := arguments[0]; {
	case isModifier(first, "now"):
		localized = unixTime(float64(c.now.UnixMilli()) / 1000)
	case len(modifiers) > 0 && (isModifier(modifiers[0], "unixepoch") || isModifier(modifiers[0], "auto") && isUnixTime(first)):
		localized, modifiers = arguments[:2:2], arguments[2:]
	default:
		isInstant = hasOffset(first.bytes)
		if len(modifiers) > 0 && isModifier(modifiers[0], "auto") {
			modifiers = modifiers[1:] // it changes nothing here, and after a shift it would give NULL
		}
	}
	moves := func(modifier value) bool { return !isModifier(modifier, "localtime", "utc", "subsec", "subsecond") }
	if isInstant && givesInstant && !slices.ContainsFunc(modifiers, moves) {
		// By way of the clock, the hour that comes twice in autumn would be lost.
		isShift := func(modifier value) bool { return isModifier(modifier, "localtime", "utc") }
		return append(localized, slices.DeleteFunc(modifiers, isShift)...), nil
	}
	if isInstant {
		modifiers = slices.Insert(modifiers, 0, textValue("localtime"))
	}
	if givesInstant {
		modifiers = append(modifiers, textValue("utc"))
	}
	var showing string // which clock the time was last put on
	for _, modifier := range modifiers {
		if !isModifier(modifier, "localtime", "utc") {
			localized = append(localized, modifier)
		} else if wanted := fold(modifier.bytes); wanted != showing && err == nil {
			localized, err = c.shift(localized, wanted == "utc")
			showing = wanted
		}
	}
	return localized, err
}

// shift moves a time from UTC to the zone's clock, or back.
func (c *clock) shift(moment []value, toUTC bool) ([]value, error) {
	seconds, err := c.call("unixepoch", append(moment, textValue("subsec")))
	if err != nil || !seconds.isNumber() {
		return []value{{kind: sqlite3.NULL}}, err
	}
	t := time.Unix(int64(math.Floor(seconds.float())), 0).UTC()
	_, offset := t.In(c.zone).Zone()
	if toUTC {
		instant := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, c.zone)
		offset = int(instant.Unix() - t.Unix())
	}
	shifted := unixTime(seconds.float() + float64(offset))
	if slices.ContainsFunc(moment, func(v value) bool { return isModifier(v, "subsec", "subsecond") }) {
		shifted = append(shifted, textValue("subsec"))
	}
	return shifted, nil
}

func (c *clock) call(name string, arguments []value) (result value, err error) {
	key := signature{name, len(arguments)}
	if c.calls[key] == nil {
		parameters := strings.TrimSuffix(strings.Repeat("?,", len(arguments)), ",")
		c.calls[key], _, err = c.source.conn.Prepare("SELECT " + name + "(" + parameters + ")")
	}
	for i := 0; i < len(arguments) && err == nil; i++ {
		err = arguments[i].bind(c.calls[key], i+1)
	}
	if err == nil {
		err = eachRow(c.calls[key], func(row *sqlite3.Stmt) { result = copyValue(row.ColumnValue(0)) })
	}
	return result, err
}

func textValue(text string) value { return value{kind: sqlite3.TEXT, bytes: text} }

func unixTime(seconds float64) []value { return []value{valueOf(seconds), textValue("unixepoch")} }

func isModifier(v value, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(v.bytes, word) })
}

// isUnixTime reports whether the modifier 'auto' takes a value for a Unix time, and not for a Julian day.
func isUnixTime(v value) bool {
	const lastJulianDay = 5373484.5
	number, isNumber := Numeric(v.bytes)
	if v.isNumber() {
		number, isNumber = v.float(), true
	}
	return isNumber && (number < 0 || number >= lastJulianDay)
}

// isBareDay reports whether the arguments are a day with no modifier that moves it. Metrics ask for that on each row.
func isBareDay(arguments []value) bool {
	unmoved := len(arguments) == 1 || len(arguments) == 2 && isModifier(arguments[1], "auto")
	if !unmoved || arguments[0].kind != sqlite3.TEXT || len(arguments[0].bytes) != len(time.DateOnly) {
		return false
	}
	_, err := time.Parse(time.DateOnly, arguments[0].bytes)
	return err == nil
}

// hasOffset reports whether a time ends as in 12:00Z or 12:00+09:00.
func hasOffset(text string) bool {
	_, afterHour, _ := strings.Cut(text, ":")
	return strings.ContainsAny(afterHour, "Zz+-")
}
