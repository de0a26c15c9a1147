package vet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/chart"
	"github.com/paddock/paddock/internal/result/format"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
	"github.com/paddock/paddock/internal/sql/schema"
)

// isTime reports whether a column holds points in time, by its type, or where types are loose by its name.
func isTime(column read.Column) bool {
	parts := words.Split(column.Name)
	return schema.IsTimeType(column.Type()) ||
		len(parts) > 0 && words.Among(parts[len(parts)-1], "date at on") && !strings.Contains(column.Type(), "int")
}

// span returns the first and last time in a column, among some rows.
func (c *checker) span(s *read.Select, column read.Column, rows string) (first, last time.Time, ok bool) {
	result := c.ask(s.With()+"SELECT min("+column.Text()+"), max("+column.Text()+") FROM "+rows, 1)
	if result == nil || len(result.Rows) != 1 || len(result.Rows[0]) != 2 {
		return first, last, false
	}
	first, hasFirst := format.Time(result.Rows[0][0])
	last, hasLast := format.Time(result.Rows[0][1])
	return first, last, hasFirst && hasLast
}

// checkPeriods looks at the conditions on each column of times.
func (c *checker) checkPeriods(s *read.Select) {
	if c.mendPeriod(s) {
		return
	}
	for _, term := range review.Groups(s) {
		if columns := s.Reads(term); len(columns) == 1 && isTime(columns[0]) {
			c.checkYearless(s, columns[0], term, term)
		}
	}
	for _, filter := range s.Filters {
		columns := s.Reads(filter)
		if len(columns) != 1 || !isTime(columns[0]) || comparisonOf(filter).subject == nil {
			continue
		}
		c.checkYearless(s, columns[0], filter, comparisonOf(filter).subject)
		if foundNothing(c.query, c.result) {
			c.checkOutside(s, columns[0])
		}
	}
}

// checkYearless finds a month or quarter that is taken from every year.
func (c *checker) checkYearless(s *read.Select, column read.Column, filter, subject ast.Expr) {
	call, ok := read.Uncast(subject).(*ast.FuncCall)
	if !ok {
		return
	}
	part, _ := speaker{Select: s}.datePart(call)
	text := strings.ToLower(s.Query.Text(call))
	others := slices.DeleteFunc(slices.Concat(s.Filters, review.Groups(s)),
		func(other ast.Expr) bool { return other == filter })
	if !words.Among(part, "month quarter") || strings.Contains(text, "trunc") || strings.Contains(text, "%y") ||
		strings.Contains(text, "yy") ||
		slices.ContainsFunc(others, using(s, column)) {
		return
	}
	first, last, ok := c.span(s, column, s.FromText()+where(spellAll(s, s.Where)...))
	if !ok || first.Year() == last.Year() {
		return
	}
	reason := fmt.Sprintf("puts together the same %s of every year from %d to %d.", part, first.Year(), last.Year())
	if c.question.has("last this past previous") || c.question.hasYear() {
		c.fault(table.Wrong, review.PeriodBounds, "", "This probably takes in too much: it "+reason)
	} else {
		c.fault(table.Note, review.PeriodBounds, "", "This "+reason)
	}
}

// mendPeriod replaces a SELECT's conditions on one column of times by the period that the question names, where that
// gives another result. Models often miss the year, a bound, or that "last month" is one of the calendar.
func (c *checker) mendPeriod(s *read.Select) (mended bool) {
	period, isNamed := metric.PeriodIn(c.question.asked, c.now)
	if !isNamed {
		return false
	}
	column, edit, ok := inPeriod(s, period)
	if !ok || c.mayMeanAnotherPeriod(s, column) {
		return false
	}
	_, _, holdsTimes := c.span(s, column, column.Source.Text())
	if !holdsTimes || !c.isRolling(s) && !c.changes(edit) {
		return false
	}
	c.mend(review.PeriodBounds, "The query's dates were not those of "+period.String(), "that period is used",
		"For "+period.String()+", write WHERE "+edit.Text+".", edit)
	return true
}

// isRolling finds "last month" taken for the month up to today. That is mended even on a day when both give one result,
// since the query may be saved.
func (c *checker) isRolling(s *read.Select) bool {
	return slices.ContainsFunc(s.Filters, func(filter ast.Expr) bool {
		return slices.ContainsFunc(comparisonOf(filter).against, func(bound ast.Expr) bool {
			return slices.Contains([]string{"1 week ago", "1 month ago", "1 year ago"}, speaker{Select: s}.sayMoment(bound))
		})
	})
}

// mayMeanAnotherPeriod is true of the conditions for "overdue today", "customers that we had in 2023" and "birthdays
// this month": a bound on one side, unless it opens "last month" or the like, and a part of every year.
func (c *checker) mayMeanAnotherPeriod(s *read.Select, column read.Column) bool {
	conditions := slices.DeleteFunc(read.Conjuncts(s.Where),
		func(condition ast.Expr) bool { return !using(s, column)(condition) })
	if bound, ok := conditions[0].(*ast.BinaryExpr); ok && len(conditions) == 1 && comparisonOf(bound).test == bounds {
		isStart := using(s, column)(bound.X) == (bound.Op == ast.OpGe || bound.Op == ast.OpGt)
		return !isStart || !c.question.has("last previous")
	}
	return words.HasAny(words.Split(column.Name), "birth birthday birthdate born dob") ||
		c.question.has("birthday birthdays anniversary anniversaries")
}

// WithPeriod is that mend for a query that did not compile, as when it has another dialect's functions. It reads
// no row.
func WithPeriod(subject Subject) string {
	period, isNamed := metric.PeriodIn(subject.Question, subject.Now)
	query, err := read.Parse(subject.Catalog, subject.SQL)
	if !isNamed || err != nil {
		return subject.SQL
	}
	if _, edit, ok := inPeriod(query.Last(), period); ok {
		return query.Rewritten(edit)
	}
	return subject.SQL
}

// inPeriod returns the edit of WHERE, if that chooses by one column of times and nothing else in the query does. A
// period may also be what a span of time overlaps, or what is set against others.
func inPeriod(s *read.Select, period metric.Period) (column read.Column, _ read.Edit, ok bool) {
	var dating []read.Column
	var others []string
	for _, condition := range read.Conjuncts(s.Where) {
		columns, compared := s.Reads(condition), comparisonOf(condition)
		if len(columns) == 1 && isTime(columns[0]) && compared.subject != nil && compared.test != excludes {
			dating = append(dating, columns[0])
		} else {
			others = append(others, s.Spell(condition))
		}
	}
	dating = slices.Compact(dating)
	if len(dating) != 1 || readsTimesBesides(s, dating[0]) || ownZone().MatchString(s.Query.Rewritten()) {
		return column, read.Edit{}, false
	}
	bounds := period.Condition(s.Query.Catalog.Dialect, dating[0].Text(), dating[0].Type())
	return dating[0], read.Edit{Node: s.Where, Text: strings.TrimPrefix(where(append(others, bounds)...), " WHERE ")}, true
}

var ownZone = words.Pattern(`(?i)time ?zone|convert_tz`)

// readsTimesBesides reports whether the query chooses by time anywhere but in one SELECT's conditions on a column.
func readsTimesBesides(s *read.Select, column read.Column) bool {
	for _, other := range s.Query.Selects {
		choosing := slices.Clone(other.Filters)
		for _, call := range other.Aggregates() {
			choosing = append(choosing, call)
		}
		if readsAny(other, choosing, func(read read.Column) bool { return isTime(read) && (other != s || read != column) }) ||
			slices.ContainsFunc(choosing[len(other.Filters):], using(other, column)) ||
			slices.ContainsFunc(other.Outputs(), read.HasWindow) {
			return true
		}
	}
	return false
}

// checkOutside explains an empty result by a period for which there is no data at all.
func (c *checker) checkOutside(s *read.Select, column read.Column) {
	own := slices.DeleteFunc(slices.Clone(s.Filters),
		func(filter ast.Expr) bool { return !slices.Equal(s.Reads(filter), []read.Column{column}) })
	found := c.ask(s.With()+"SELECT 1 FROM "+column.Source.Text()+where(spellAll(s, own...)...)+" LIMIT 1", 1)
	if found == nil || len(found.Rows) > 0 {
		return
	}
	if first, last, ok := c.span(s, column, column.Source.Text()); ok {
		c.note(review.PeriodBounds,
			fmt.Sprintf("There is no data for that period. In %s, %s runs from %s to %s.",
				spaced(column.Source.Title()), spaced(column.Name), format.Day.Format(first), format.Day.Format(last)))
	}
}

// checkLastPeriod finds a series whose last period is not over, or which the data does not fill.
func (c *checker) checkLastPeriod() {
	if len(c.result.Rows) < 2 || !slices.ContainsFunc(c.query.Selects, (*read.Select).Summarises) {
		return
	}
	shape := chart.ShapeOf(c.result, chart.Outline{})
	times, grain := shape.Times()
	if grain < format.Week {
		return
	}
	start := slices.MaxFunc(times, time.Time.Compare)
	end, name := grain.Next(start), grain.Format(start)
	if grain == format.Week {
		name = "The week of " + name
	}
	if now := format.Clock(c.now); !now.Before(start) && now.Before(end) {
		c.note(PartialPeriod, name+" is not over, so its figures are not final.")
	} else if last := c.endOfData(); last.After(start) && end.Sub(last) > end.Sub(start)/4 {
		c.note(PartialPeriod, name+" may be incomplete: the data ends on "+format.Day.Format(last)+".")
	}
}

// endOfData returns the latest time in the one column that the query cuts into periods, at any depth, or the zero time.
func (c *checker) endOfData() (last time.Time) {
	var cut []read.Column
	for _, s := range c.query.Selects {
		for _, entry := range s.Columns {
			_, isColumn := s.Column(entry.Expr)
			columns := s.Reads(entry.Expr)
			isCut := !isColumn && !read.Has(entry.Expr, read.IsAggregate) && !read.HasWindow(entry.Expr)
			if isCut && !s.Dependent && len(columns) == 1 && isTime(columns[0]) {
				cut = append(cut, columns[0].Origin())
			}
		}
	}
	cut = slices.Compact(cut)
	if len(cut) == 1 {
		_, last, _ = c.span(cut[0].Source.Select(), cut[0], cut[0].Source.Text())
	}
	return last
}
