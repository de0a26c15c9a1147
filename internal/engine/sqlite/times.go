package sqlite

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// SQLite keeps a time as text, and compares it so. Under a time zone, the mirror therefore serves each instant in a
// column of times on the zone's clock, and gives the column a collation that reads the other side likewise. The schema
// alone says which columns those are, since the data may be hidden.

const timeCollation = "paddock_time"

var (
	namedLikeTime = words.Pattern(`(?:^| )(?:\pL+ed|at|on|ts|dt|utc|date|\pL*time|timestamp|when|start|end|` +
		`since|until|due|expires|login|seen|sent|paid)$|^(?:date|time|timestamp|ts) `)
	// presentInUTC matches a default that is folded and has no spaces.
	presentInUTC = words.Pattern(`^\(*(?:current_timestamp|datetime\((?:'now',?)?(?:'subsec')?\)|` +
		`strftime\('[^']*','now'\))\)*$`)
)

func isPresentInUTC(sql string) bool {
	return presentInUTC().MatchString(fold(strings.ReplaceAll(sql, " ", "")))
}

// holdsTimes reports whether a column's type, default or name says that it may hold instants as text.
func holdsTimes(t *schema.Table, c *schema.Column) bool {
	switch kind := affinityOf(c.Type); {
	case kind == integerAffinity, kind == realAffinity, fold(c.Type) == "date":
		return false
	case containsAny(fold(c.Type), "datetime", "timestamp"), slices.Contains(storageOf(t).stamped, c.Name):
		return true
	default:
		return namedLikeTime().MatchString(words.Spaced(c.Name))
	}
}

// tellsTime reports whether a view's rows depend on the time zone.
func (in *inspection) tellsTime(view *schema.Table) bool {
	callsClock := func(t *schema.Table) bool {
		names := namesIn(tokensOf(storageOf(t).sql))
		return slices.ContainsFunc(timeFunctions, func(name string) bool { return names[name] })
	}
	return callsClock(view) || slices.ContainsFunc(view.Lineage.Reads, func(ref schema.Ref) bool {
		t := in.byName[fold(ref.Table)]
		if c := t.Column(ref.Column); c != nil {
			return holdsTimes(t, c)
		}
		return t.View && callsClock(t)
	})
}

// serveOnClock makes a column one of times, if it is to be. A replica's own engine has put its instants on the clock.
func (s *source) serveOnClock(r *relation, c *column) {
	times, isReplica := s.layout.plan.Times, s.sandbox.extend != nil
	if s.layout.plan.Zone == nil || isReplica && times != fence.TimesUTC || !holdsTimes(r.Source, r.Source.Column(c.name)) {
		return
	}
	shape, bareIsUTC := "'????-??-???*:*'", "1"
	switch {
	case times == fence.TimesUTC, slices.Contains(r.stamped, c.name):
	case times == fence.TimesLocal, s.layout.stampsLocally, !s.layout.stampsUTC:
		shape, bareIsUTC = "'????-??-???*:*[Z+-]*'", "0"
	default:
		// One application's times are on one clock, or their differences would be off. But midnight is how a day is stored.
		bareIsUTC, c.zoneAssumed = c.expression+" GLOB '????-??-???*[1-9]*'", true
	}
	c.stored = c.expression
	if c.collation == "binary" { // any other is one that its author wants
		c.collation = timeCollation
	}
	call := s.clockFunction() + "(" + c.stored + ", " + bareIsUTC + ")"
	c.expression = "CASE WHEN " + c.stored + " GLOB " + shape + " THEN " + call + " ELSE " + c.stored + " END"
}

// assumptions goes by the columns that the statement reads, and not by their values, so that no plan can change it.
func (q *query) assumptions() []string {
	assumes := func(a *access) bool {
		return slices.ContainsFunc(a.used, func(i int) bool { return a.columns[i].zoneAssumed })
	}
	if !slices.ContainsFunc(q.accesses, assumes) || q.source.zone.String() == "UTC" {
		return nil
	}
	return []string{"Any time that is stored with no zone was taken to be in UTC, and exactly midnight for a day. " +
		"The operator can settle that with `times: utc` or `times: local` on the connection."}
}

func (s *source) clockFunction() string { return s.alias + "c" }

// putOnClock keeps the zone's offset, so that the date functions still know the value for an instant.
func (s *source) putOnClock(ctx sqlite3.Context, arg ...sqlite3.Value) {
	stored := copyValue(arg[0])
	if instant, ok := parseInstant(stored.bytes, arg[1].Bool()); ok && stored.kind == sqlite3.TEXT {
		stored.bytes = instant.In(s.zone).Format(clockLayout + "-07:00")
	}
	stored.result(ctx)
}

const clockLayout = time.DateTime + ".999999999"

var (
	instantLayouts = []string{
		time.DateTime + "Z07:00", time.DateTime + " Z07:00", time.DateTime + "Z0700", time.DateTime + " Z0700",
		time.DateTime + "Z07", time.DateTime + " Z0700 MST", "2006-01-02 15:04Z07:00",
	}
	bareLayouts = []string{time.DateTime, "2006-01-02 15:04"}
)

func parseInstant(text string, bareIsUTC bool) (time.Time, bool) {
	layouts := instantLayouts
	switch {
	case !startsWithDay(text), !hasOffset(text) && !bareIsUTC:
		return time.Time{}, false
	case !hasOffset(text):
		layouts = bareLayouts
	}
	for _, layout := range layouts {
		if instant, err := time.Parse(layout, withoutT(text)); err == nil {
			return instant, true
		}
	}
	return time.Time{}, false
}

// startsWithDay leaves out the first years and the last, which stand for "never" and cannot be moved.
func startsWithDay(text string) bool {
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return false
	}
	day, err := time.Parse(time.DateOnly, text[:len(time.DateOnly)])
	return err == nil && day.Year() > 1 && day.Year() < 9999
}

func withoutT(text string) string {
	if day, rest := text[:len(time.DateOnly)], text[len(time.DateOnly):]; strings.HasPrefix(rest, "T") {
		return day + " " + rest[1:]
	}
	return text
}

// clockText is what timeCollation compares: a time as the zone's clock shows it, and other text as it is.
func clockText(text string, zone *time.Location) string {
	if !startsWithDay(text) {
		return text
	}
	instant, ok := parseInstant(text, false)
	if !ok {
		return withoutT(text)
	}
	local := instant.In(zone)
	// The hour that the clocks repeat comes after the last second before the change.
	change, _ := local.ZoneBounds()
	before := change.Add(-time.Second)
	_, offset := local.Zone()
	_, earlierOffset := before.Zone()
	if !change.IsZero() && local.Unix()-change.Unix() < int64(earlierOffset-offset) {
		return before.Format(time.DateTime) + "~" + local.Format(clockLayout)
	}
	return local.Format(clockLayout)
}

func compareTimes(zone *time.Location) func(a, b []byte) int {
	const separator, offsetLength = len(time.DateOnly), len("+09:00")
	return func(a, b []byte) int {
		// Two times in one form and with one offset are in order as they stand, which spares a sort most of its work.
		oneForm := len(a) == len(b) && len(a) >= len(time.DateTime)+offsetLength && a[separator] == b[separator]
		if oneForm && bytes.HasSuffix(a, b[len(b)-offsetLength:]) {
			return bytes.Compare(a, b)
		}
		return strings.Compare(clockText(string(a), zone), clockText(string(b), zone))
	}
}

// nearDay returns a condition on a stored time that an index serves, and that holds wherever the term can.
func (t term) nearDay(stored, parameter string) string {
	day := "date(substr(" + parameter + ", 1, 10), "
	from, until := stored+" >= "+day+"'-3 days')", stored+" < "+day+"'+4 days')"
	switch t.operator[0] {
	case '>':
		return from
	case '<':
		return until
	default:
		return from + " AND " + until
	}
}

// servesTimes reports whether the access reads a column that only the mirror puts on the zone's clock.
func (a *access) servesTimes() bool {
	return slices.ContainsFunc(a.used, func(i int) bool { return a.columns[i].stored != "" })
}
