package vet

import (
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/schema"
)

const (
	now, today = "now", "today"
	timeUnits  = "second minute hour day week month quarter year"
)

var timeComparisons = map[ast.Operator]string{
	ast.OpLt: "is before",
	ast.OpLe: "is on or before",
	ast.OpGt: "is after",
	ast.OpGe: "is on or after",
}

// sayTime returns the words for a point in time or a span of it that an expression works out, or else nothing.
func (s speaker) sayTime(expr ast.Expr) string {
	if span := s.saySpan(expr); span != "" {
		return span
	}
	moment := s.sayMoment(expr)
	if call, ok := expr.(*ast.FuncCall); ok && moment == "" {
		if part, date := s.datePart(call); part != "" && date != "" {
			return partOf(part, date)
		}
	}
	return moment
}

func partOf(part, date string) string {
	switch {
	case (date == now || date == today) && words.Among(part, "week month quarter year"):
		return "this " + part
	case (date == now || date == today) && words.Among(part, "day date"):
		return today
	case date == "at":
		return "the " + part
	case date == "1 "+part+" ago" && part != "day" || date == "the start of last "+part:
		return "last " + part
	}
	return "the " + part + " of " + date
}

// sayMoment is for a point in time that is reckoned from the clock or from another.
func (s speaker) sayMoment(expr ast.Expr) string {
	switch e := read.Bare(expr).(type) {
	case *ast.Literal:
		if e.Kind == ast.LitCurrentDate {
			return today
		} else if e.Kind > ast.LitCurrentDate {
			return now
		}
	case *ast.BinaryExpr:
		if e.Op != ast.OpAdd && e.Op != ast.OpSub {
			return ""
		}
		amount, unit := interval(s.Query.Text(e.Y))
		if days, ok := read.Integer(e.Y); ok && isToday(e.X) && s.Query.Catalog.Dialect.DateArithmetic {
			amount, unit = days, "day"
		}
		if unit == "" {
			return ""
		}
		if e.Op == ast.OpSub {
			amount = -amount
		}
		return shifted(s.say(e.X), amount, unit)
	case *ast.FuncCall:
		return s.sayMomentCall(e)
	}
	return ""
}

func isToday(expr ast.Expr) bool {
	literal, ok := expr.(*ast.Literal)
	return ok && literal.Kind == ast.LitCurrentDate
}

func (s speaker) sayMomentCall(call *ast.FuncCall) string {
	switch name, count := read.Function(call), len(call.Args); {
	case words.Among(name, "curdate current_date"):
		return today
	case words.Among(name, "now current_timestamp"):
		return now
	case words.Among(name, "date datetime julianday unixepoch") && count > 0:
		moment := s.modified(call.Args)
		if name == "date" && moment == now {
			return today
		} else if name != "date" || count > 1 {
			return moment
		}
	case name == "date_trunc" && count == 2 && s.sayMoment(call.Args[1]) != "":
		return startOf(strings.ToLower(s.written(call.Args[0])), s.say(call.Args[1]))
	case words.Among(name, "date_add adddate date_sub subdate") && count == 2:
		amount, unit := interval(s.Query.Text(call.Args[1]))
		if strings.Contains(name, "sub") {
			amount = -amount
		}
		return shifted(s.say(call.Args[0]), amount, unit)
	}
	return ""
}

func (s speaker) written(expr ast.Expr) string { return strings.Trim(s.Query.Text(expr), "'") }

// modified reads SQLite's time value and its modifiers. It returns nothing if one has no words, as it may matter.
func (s speaker) modified(arguments []ast.Expr) string {
	moment := s.say(arguments[0])
	if strings.EqualFold(moment, "'now'") {
		moment = now
	}
	for _, argument := range arguments[1:] {
		modifier := strings.ToLower(s.written(argument))
		if unit, ok := strings.CutPrefix(modifier, "start of "); ok {
			moment = startOf(unit, moment)
		} else if !words.Among(modifier, "localtime utc unixepoch") {
			amount, unit := interval("interval " + modifier)
			moment = shifted(moment, amount, unit)
		}
		if moment == "" {
			break
		}
	}
	return moment
}

var intervalText = words.Pattern(
	`(?i)^(?:interval\s*)?'?([-+]?\d+)'?\s*(` + strings.ReplaceAll(timeUnits, " ", "|") + `)s?'?(?:::interval)?$`)

// interval reads INTERVAL '30 days' or INTERVAL 30 DAY. The unit is empty for anything else.
func interval(text string) (amount int, unit string) {
	parts := intervalText().FindStringSubmatch(text)
	if parts == nil {
		return 0, ""
	}
	amount, _ = strconv.Atoi(parts[1]) // too large a number reads as the largest
	return amount, strings.ToLower(parts[2])
}

func shifted(moment string, amount int, unit string) string {
	span := words.Count(max(amount, -amount), unit)
	neighbour := map[int]string{-1: "last ", 1: "next "}[amount]
	switch fromClock := moment == now || moment == today; {
	case unit == "":
		return ""
	case amount == 0:
		return moment
	case neighbour != "" && moment == "the start of this "+unit:
		return "the start of " + neighbour + unit
	case fromClock && amount < 0:
		return span + " ago"
	case fromClock:
		return span + " from now"
	case amount < 0:
		return span + " before " + moment
	}
	return span + " after " + moment
}

func startOf(unit, moment string) string { return "the start of " + partOf(unit, moment) }

// saySpan is for the time between two points.
func (s speaker) saySpan(expr ast.Expr) string {
	between := func(unit string, from, to ast.Expr) string {
		return "the " + unit + " from " + s.say(from) + " to " + s.say(to)
	}
	switch e := expr.(type) {
	case *ast.BinaryExpr:
		to, toIsCall := e.X.(*ast.FuncCall)
		from, fromIsCall := e.Y.(*ast.FuncCall)
		if e.Op == ast.OpSub && toIsCall && fromIsCall && read.Function(to) == "julianday" &&
			read.Function(from) == "julianday" {
			return between("days", from, to)
		} else if e.Op == ast.OpSub && s.Query.Catalog.Dialect.DateArithmetic && s.isTime(e.Y) && s.isTime(e.X) {
			return between("time", e.Y, e.X)
		}
	case *ast.FuncCall:
		switch name, count := read.Function(e), len(e.Args); {
		case name == "datediff" && count == 2:
			return between("days", e.Args[1], e.Args[0])
		case name == "age" && count == 2:
			return between("time", e.Args[1], e.Args[0])
		case name == "timestampdiff" && count == 3:
			return between(strings.ToLower(s.written(e.Args[0]))+"s", e.Args[1], e.Args[2])
		}
	}
	return ""
}

// isTime reports whether an expression is a point in time, by its column's type or by how it is reckoned.
func (s speaker) isTime(expr ast.Expr) bool {
	if column, ok := s.Column(expr); ok && column.Declared() != nil {
		return schema.IsTimeType(column.Declared().Type)
	}
	return s.sayMoment(expr) != ""
}
