package vet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

// SQLite has no type for times and no session zone, so a query that is sound elsewhere can silently miss its period.

// checkClocks mends the whole query at once, since its parts must agree on what a time is.
func (c *checker) checkClocks() {
	if !c.query.Catalog.Dialect.LooseTypes {
		return
	}
	var unix, local []read.Edit
	meetsUTC := false
	for _, s := range c.query.Selects {
		for _, expr := range slices.Concat(s.Outputs(), s.Filters, s.GroupBy) {
			before := len(local)
			read.Each(expr, func(part ast.Expr) {
				unix = append(unix, c.fromUnixTime(s, part)...)
				local = append(local, c.onLocalDay(s, part)...)
			})
			read.Each(expr, func(part ast.Expr) { meetsUTC = meetsUTC || len(local) > before && c.mayBeInUTC(s, part) })
		}
	}
	if len(unix) > 0 && c.changes(unix...) {
		c.mend(review.PeriodBounds, "The query took Unix times for dates", "they are converted",
			"That column holds Unix times; write "+unix[0].Text+".", unix...)
	}
	if len(local) > 0 && !meetsUTC && c.changes(local...) {
		c.mend(review.PeriodBounds, "The query took today's date from UTC", "this machine's date is used",
			"For today's date, write date('now', 'localtime').", local...)
	}
}

// timeArgument returns the time that a call of a date function works on, and its modifiers.
func timeArgument(expr ast.Expr) (moment ast.Expr, modifiers []ast.Expr) {
	call, isCall := expr.(*ast.FuncCall)
	if !isCall || !words.Among(read.Function(call), "date time datetime julianday unixepoch strftime") {
		return nil, nil
	}
	arguments := call.Args
	if read.Function(call) == "strftime" && len(arguments) > 0 {
		arguments = arguments[1:]
	}
	if len(arguments) == 0 {
		return nil, nil
	}
	return arguments[0], arguments[1:]
}

// dateText matches SQL that gives a date as text.
var dateText = words.Pattern(`(?i)^('\d{4}-|'20[0-3]\d%|date(time)?\s*\(|current_(date|timestamp)$)`)

// fromUnixTime returns the edit for a date function, or a comparison with a date, that is given a column of Unix times.
func (c *checker) fromUnixTime(s *read.Select, expr ast.Expr) []read.Edit {
	operand, modifiers := timeArgument(expr)
	compared := comparisonOf(expr)
	if len(compared.against) > 0 && dateText().MatchString(s.Query.Text(compared.against[0])) {
		operand = compared.subject
	}
	column, isColumn := s.Column(operand)
	if !isColumn {
		return nil
	}
	divisor, isUnix := c.unixScale(column.Origin())
	seconds := s.Query.Text(operand) + divisor
	switch {
	case !isUnix:
		return nil
	case len(modifiers) > 0 && words.Among(strings.ToLower(speaker{Select: s}.written(modifiers[0])), "unixepoch auto"):
		if divisor == "" {
			return nil
		}
		return []read.Edit{{Node: operand, Text: seconds}}
	default:
		return []read.Edit{{Node: operand, Text: "datetime(" + seconds + ", 'unixepoch')"}}
	}
}

// unixScale returns what turns a column's values into seconds, if all are numbers and the last is a Unix time from 2001
// to 2033. Other epochs, Julian days and numbers such as 20240131 lie outside that range.
func (c *checker) unixScale(column read.Column) (divisor string, isUnix bool) {
	if column.Source.Table == nil {
		return "", false
	}
	from := " FROM " + column.Source.Text() + " WHERE " + column.Text() + " <> ''"
	var last int
	// The first value spares a column of dates the scan. Text is larger than any number.
	for _, value := range []string{column.Text(), "max(" + column.Text() + ")"} {
		result := c.ask("SELECT "+value+from+" LIMIT 1", 1)
		if result == nil || len(result.Rows) == 0 {
			return "", false
		}
		number, isNumber := table.Float(result.Rows[0][0])
		if !isNumber {
			return "", false
		}
		last = int(number)
	}
	for _, divisor := range []int{1, 1_000, 1_000_000, 1_000_000_000} {
		if last/divisor/1_000_000_000 == 1 {
			return strings.TrimSuffix(" / "+strconv.Itoa(divisor), " / 1"), true
		}
	}
	return "", false
}

// mayBeInUTC reports whether an expression is a column of Unix times, or a database's column of times of day. UTC's date
// then agrees with it, and this machine's would not.
func (c *checker) mayBeInUTC(s *read.Select, expr ast.Expr) bool {
	found, isColumn := s.Column(expr)
	if !isColumn || found.Origin().Source.Table == nil {
		return false
	}
	column := found.Origin()
	if _, isUnix := c.unixScale(column); isUnix {
		return true
	}
	if own := column.Source.Table.Column(column.Name); own != nil && own.TypeFromData {
		return false // a file's times are local
	}
	result := c.ask("SELECT 1 FROM "+column.Source.Text()+" WHERE "+column.Text()+" GLOB '????-??-???*[1-9]*' LIMIT 1", 1)
	return result == nil || len(result.Rows) > 0
}

// onLocalDay returns the edit for a day that is reckoned from the clock, in the hours when UTC has another date.
func (c *checker) onLocalDay(s *read.Select, expr ast.Expr) []read.Edit {
	if c.now.Day() == c.now.UTC().Day() {
		return nil
	}
	if isToday(expr) {
		return []read.Edit{{Node: expr, Text: "date('now', 'localtime')"}}
	}
	moment, _ := timeArgument(expr)
	if moment == nil || !dayFromUTC().MatchString(s.Query.Text(expr)) || ownClock().MatchString(s.Query.Text(expr)) {
		return nil
	}
	return []read.Edit{{Node: moment, Text: "'now', 'localtime'"}}
}

var (
	dayFromUTC = words.Pattern(`(?i)^(date\s*\(|strftime\s*\(\s*'(%(?-i:[YmdWwj])|-)+'\s*,)\s*'now'`)
	ownClock   = words.Pattern(`(?i)localtime|utc|hour|minute`)
)
