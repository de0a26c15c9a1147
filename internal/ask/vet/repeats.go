package vet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

// fold is the rows that one aggregate takes in.
type fold struct {
	*read.Select
	groups []ast.Expr
	// conditions narrow the SELECT's rows to those that the aggregate does not skip.
	conditions []string
	// name is the aggregate in words.
	name string
	// meant means that query and question agree on what is counted, and the groups are of something else.
	meant bool
}

func foldOf(s *read.Select, call *ast.FuncCall) fold {
	f := fold{
		Select:     s,
		groups:     review.Groups(s),
		name:       cmp.Or(speaker{s}.clearly(call), "the figure"),
		conditions: spellAll(s, s.Where, call.Filter),
	}
	if call.Over != nil {
		f.groups = call.Over.Partition
	}
	if len(call.Args) == 1 && len(s.Reads(call.Args[0])) > 0 {
		f.conditions = append(f.conditions, "("+s.Spell(call.Args[0])+") IS NOT NULL")
	}
	return f
}

// repetition is how many rows a fold has, for how many things, in how many groups.
type repetition struct {
	groups, things, rows int
	// uneven counts the groups in which some things repeat more than others.
	uneven int
}

func (r repetition) repeats() bool { return r.rows > r.things }

// times is the average, with enough digits to tell it from 1.
func (r repetition) times() string {
	for digits := 1; ; digits++ {
		text := strconv.FormatFloat(float64(r.rows)/float64(r.things), 'f', digits, 64)
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
		if text != "1" || digits == 9 {
			return text + " times"
		}
	}
}

// rowRepetition measures how often the rows behind some columns appear.
func (c *checker) rowRepetition(f fold, columns ...read.Column) repetition {
	if review.CannotRepeat(f.Select, columns, f.groups) ||
		slices.ContainsFunc(columns, func(column read.Column) bool { return column.Origin().Source.IsFunction() }) {
		return repetition{}
	}
	var identity read.Identity
	exprs := identity.Of(columns)
	return c.measure(f, exprs, identity.Edits)
}

// valueRepetition measures how often a column's values appear.
func (c *checker) valueRepetition(f fold, column read.Column) repetition {
	if review.IsUnique(column) {
		return c.rowRepetition(f, thing{Source: column.Source})
	}
	return c.measure(f, []string{column.Text()}, nil)
}

func (c *checker) measure(f fold, identity []string, edits []read.Edit) (r repetition) {
	var selected, positions, names []string
	for i, term := range spellAll(f.Select, f.groups...) {
		name := "g" + strconv.Itoa(i)
		selected = append(selected, term+" AS "+name+", ")
		positions = append(positions, strconv.Itoa(i+1))
		names = append(names, name)
	}
	conditions := append(slices.Clone(f.conditions), identity[0]+" IS NOT NULL")
	things := "SELECT " + strings.Join(selected, "") + "count(*) AS n FROM " + f.FromText(edits...) +
		where(conditions...) + " GROUP BY " + strings.Join(append(positions, identity...), ", ")
	groups := "SELECT count(*) AS things, sum(n) AS n, CASE WHEN max(n) > min(n) THEN 1 ELSE 0 END AS uneven FROM " +
		"(" + things + ") AS each_thing"
	if len(names) > 0 {
		groups += " GROUP BY " + strings.Join(names, ", ")
	}
	c.count(f.With(edits...)+"SELECT count(*), sum(things), sum(n), sum(uneven) FROM ("+groups+") AS each_group",
		&r.groups, &r.things, &r.rows, &r.uneven)
	return r
}

// folds returns a SELECT's aggregates, and where it has none, the window functions that total its rows.
func folds(s *read.Select) []*ast.FuncCall {
	calls := s.Aggregates()
	if !s.Summarises() {
		for _, expr := range s.Outputs() {
			read.Each(expr, func(call *ast.FuncCall) {
				if call.Over != nil && read.Function(call) != "count" {
					calls = append(calls, call)
				}
			})
		}
	}
	return calls
}

func (c *checker) checkAggregates(s *read.Select) {
	for _, call := range folds(s) {
		name := read.Function(call)
		if len(call.Args) > 1 || !words.Among(name, "count sum total avg median percentile_cont percentile_disc") {
			continue
		}
		f, values := foldOf(s, call), review.ValuesOf(s, call)
		adds := words.Among(name, "count sum total")
		if words.Among(name, "sum total avg") && len(values) > 0 && !s.Dependent && len(call.Args) == 1 {
			c.checkTotal(f, call, values)
		}
		switch {
		case call.Distinct:
		case f.Dependent:
			// It runs once for each outer row, which no probe can follow.
			c.failed = c.failed || len(values) > 0 && !review.CannotRepeat(s, values, f.groups)
		case len(values) == 0 && adds:
			c.checkCount(rowsBehind(f), nil)
		case name == "count":
			c.checkCount(f, &values[0])
		case len(values) > 0:
			r := c.rowRepetition(f, values...)
			if r.repeats() && (adds || r.uneven > 0) && !c.mendByParts(s, call) {
				c.fanOut(f, values[0].Origin().Source, r, tooFar(call, "too high"))
			}
		}
	}
}

// rowsBehind follows a count of all of a subquery's rows into it, since the join may be in there.
func rowsBehind(f fold) fold {
	inner := f.Sources[0].Inner
	if len(f.Sources) > 1 || len(f.conditions)+len(f.groups) > 0 || inner == nil || inner.Dependent ||
		len(inner.Sources) == 0 ||
		inner.Summarises() ||
		inner.Distinct == ast.DistinctDistinct ||
		inner.Limit != nil {
		return f
	}
	return rowsBehind(fold{Select: inner, name: f.name, conditions: spellAll(inner, inner.Where)})
}

func (c *checker) fanOut(f fold, source *read.Source, r repetition, way string) {
	if source.Select() == f.Select && c.mendIdleJoin(f.Select, source) {
		return
	}
	c.fault(table.Wrong, JoinFanOut, source.Title(),
		fmt.Sprintf("%s is probably %s: on average each %s is counted %s (%s for %s).",
			words.Sentence(f.name), way, nounOf(source), r.times(), words.Count(r.rows, "row"), number(r.things)))
}

func number(n int) string { return words.Group(strconv.Itoa(n)) }

// checkListing looks at a plain list whose rows repeat.
func (c *checker) checkListing() {
	s := c.query.Last()
	if len(c.query.Arms) > 1 || s.Summarises() || len(s.Sources) == 0 {
		return
	}
	different := make(map[string]bool, len(c.result.Rows))
	var line []byte
	for _, row := range c.result.Rows {
		line = table.AppendRow(line[:0], row)
		different[string(line)] = true
	}
	if len(different) == len(c.result.Rows) {
		return
	}
	var listed []read.Column
	for _, entry := range s.Columns {
		if _, isStar := entry.Expr.(*ast.Star); isStar {
			listed = nil
			break
		}
		listed = append(listed, s.Reads(entry.Expr)...)
	}
	whole := fold{Select: s, conditions: spellAll(s, s.Where)}
	isWholeList := s.Limit == nil && len(s.OrderBy) == 0 && !c.result.Truncated && s.Distinct != ast.DistinctDistinct
	namesThings := slices.ContainsFunc(listed, review.IsName) || slices.ContainsFunc(listed, review.IsUnique)
	// With fewer different rows than things, two of them have one name.
	if isWholeList && namesThings && !c.question.has("each every history") &&
		c.rowRepetition(whole, listed...).things == len(different) {
		c.mend(RepeatedEntities, "A join repeated the rows of the list", "each is now shown once", "Use SELECT DISTINCT.",
			read.Edit{Node: s.Columns[0], Text: "DISTINCT " + c.query.Text(s.Columns[0])})
	} else if c.question.wantsDistinct || len(listed) == 1 && identifies(listed[0]) ||
		len(listed) > 0 && c.rowRepetition(whole, listed...).repeats() {
		c.fault(table.Note, RepeatedEntities, "", fmt.Sprintf("The list repeats itself: its %s hold only %s.",
			words.Count(len(c.result.Rows), "row"), words.Count(len(different), "different one")))
	}
}
