package sqlite

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// A view can have no parameters, so a viewer's attributes reach it through a function with a secret name. The same
// function applies masks, which keeps their key out of all SQL.

const listPrefix = "[]"

// attributeCall returns the expression for an attribute's text, or for a list's JSON.
func attributeCall(function string, use fence.Use) string {
	if use.List {
		return function + "(" + quoteText(listPrefix+use.Attribute) + ")"
	}
	return function + "(" + quoteText(use.Attribute) + ")"
}

// maskedColumn describes a masked column of the visible schema. Nothing is ever pushed down to it.
func maskedColumn(function string, r *relation, c schema.Column) column {
	call := function + "(" + quoteText(string(r.Masks[c.Name])) + ", " + quote(c.Name) + ", NULL)"
	return column{name: c.Name, expression: "CAST(" + call + " AS " + c.Type + ")", affinity: affinityOf(c.Type), collation: "binary"}
}

func (s *source) addSecretFunction(conn *sqlite3.Conn, name string) error {
	return errors.Join(
		conn.CreateFunction(name, 1, pure, s.attribute),
		conn.CreateFunction(name, 3, pure, s.mask),
		conn.CreateCollation(sizeCollation, compareBySize),
	)
}

func (s *source) attribute(ctx sqlite3.Context, arg ...sqlite3.Value) {
	if s.attributes == nil {
		return // the planner also calls it while filters are checked
	}
	name, isList := strings.CutPrefix(arg[0].Text(), listPrefix)
	values := s.attributes(name)
	if !isList {
		ctx.ResultText(values[0])
		return
	}
	members := []any{}
	for _, text := range values {
		members = append(members, text)
		if number, ok := Exact(text); ok {
			members = append(members, number) // for a column with no type
		}
	}
	if len(members) == 0 {
		members = append(members, nil)
	}
	ctx.ResultJSON(members)
}

func (s *source) mask(ctx sqlite3.Context, arg ...sqlite3.Value) {
	v := arg[1]
	if v.Type() == sqlite3.NULL {
		return
	}
	var text string
	if v.Type() == sqlite3.FLOAT {
		text = strconv.FormatFloat(v.Float(), 'f', -1, 64) // 5.0 equals 5
	} else {
		text = v.Text()
	}
	mask := fence.Mask(arg[0].Text())
	if mask == fence.MaskYear {
		text = s.spellDate(text, v.Type() == sqlite3.INTEGER || v.Type() == sqlite3.FLOAT)
	}
	switch masked := mask.Apply(text, s.layout.plan.MaskKey).(type) {
	case string:
		ctx.ResultText(masked)
	case int64:
		ctx.ResultInt64(masked)
	}
}

// spellsDate matches a number whose digits are a date, such as 1985, 850213, 19850213, 13021985 or 198502131200.
var spellsDate = words.Pattern(`^(?:\d{1,6}|[0-3]?\d[0-3]\d(?:19|20)\d\d|` +
	`(?:19|20)\d\d[01]\d[0-3]\d(?:[0-2]\d[0-5]\d)?|\d{14,})$`)

// spellDate writes out an instant, or a time that is stored as a number: of days, of seconds, or past the year 5000 in
// those, of milliseconds. Anything else is left as it is.
func (s *source) spellDate(text string, isNumber bool) string {
	const unixJulianDay, secondsPerDay = 2440587.5, 86400
	number, _ := strconv.ParseFloat(text, 64) // it counts only if isNumber
	instant, isInstant := parseInstant(text, false)
	switch {
	case isInstant && s.layout.plan.Zone != nil:
		return instant.In(s.zone).Format(time.DateOnly)
	case !isNumber, spellsDate().MatchString(text):
		return text
	case math.Abs(number) > 1e11:
		number /= 1000
	case number >= 1e6 && number <= 3e6:
		return time.Unix(int64((number-unixJulianDay)*secondsPerDay), 0).UTC().Format(time.DateOnly)
	}
	return time.Unix(int64(number), 0).In(cmp.Or(s.zone, time.UTC)).Format(time.DateOnly)
}
