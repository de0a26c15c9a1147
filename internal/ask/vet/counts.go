package vet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

// A thing is what a count may be meant to count: a column's values, or with no name, the rows of its source.
type thing = read.Column

// checkCount warns if each thing that the count may be meant to count is counted more than once.
// The argument is nil for count(*).
func (c *checker) checkCount(f fold, argument *read.Column) {
	named := c.namedThings(f, argument)
	if argument != nil {
		isNamed := slices.Contains(named, *argument) ||
			isOwnID(*argument) && slices.Contains(named, thing{Source: argument.Source})
		f.meant = isNamed &&
			!slices.ContainsFunc(f.groups,
				func(term ast.Expr) bool { return slices.ContainsFunc(f.Reads(term), identifies) })
		byValue := isNamed || c.question.wantsDistinct || len(named) == 0 && identifies(*argument)
		if byValue && c.judge(f, *argument) || len(named) == 0 && c.judge(f, thing{Source: argument.Source}) {
			return
		}
	}
	if !c.judge(f, named...) && len(f.Sources) > 1 {
		c.checkUnnamedCount(f)
	}
}

// judge warns if all of the things repeat. It reports false if none of them is a likely meaning: nobody counts what
// each group has exactly one of.
func (c *checker) judge(f fold, things ...thing) (judged bool) {
	var worst thing
	var itsRepetition repetition
	for _, t := range things {
		var r repetition
		if t.Name == "" {
			r = c.rowRepetition(f, t)
		} else {
			r = c.valueRepetition(f, t)
		}
		if !r.repeats() {
			return true
		}
		if onePerGroup := len(f.groups) > 0 && r.things == r.groups && !f.meant; !onePerGroup && !judged {
			worst, itsRepetition, judged = t, r, true
		}
	}
	switch {
	case !judged:
	case worst.Name == "" || review.IsUnique(worst):
		c.fanOut(f, worst.Source, itsRepetition, "too high")
	default:
		rows, things := words.Count(itsRepetition.rows, "row"), words.Count(itsRepetition.things, "different one")
		message := fmt.Sprintf("The count is probably too high: rows were counted, "+
			"and the same %s is in several. %s hold only %s.", spaced(worst.Name), rows, things)
		c.fault(table.Wrong, RepeatedEntities, worst.Name, message)
	}
	return judged
}

// namedThings returns the things that best fit each phrase of the question that asks for a count.
func (c *checker) namedThings(f fold, argument *read.Column) []thing {
	var named []thing
	for _, phrase := range c.question.counted {
		var best []thing
		top := 0.0
		consider := func(t thing, score float64) {
			if score > top {
				best, top = nil, score
			}
			if score == top && score > 0 {
				best = append(best, t)
			}
		}
		for _, source := range f.Sources {
			consider(thing{Source: source}, 1.01*c.question.sourceLikeness(phrase, source)) // a table before a column
			for _, name := range source.ColumnNames() {
				column := thing{Source: source, Name: name}
				if identifies(column) || c.question.wantsDistinct || argument != nil && column == *argument {
					consider(column, c.question.columnLikeness(phrase, column))
				}
			}
		}
		named = append(named, best...)
	}
	return named
}

// checkUnnamedCount is for a count of joined rows when the question does not say of what. It is wrong if it counts no
// source's rows once, or if a table that nothing asks for multiplies the others.
func (c *checker) checkUnnamedCount(f fold) {
	idle := slices.DeleteFunc(slices.Clone(f.Sources), func(source *read.Source) bool {
		return !onlyJoined(f.Select, source) || c.question.mentions(source, f.Sources)
	})
	var things []thing
	for _, source := range f.Sources {
		if len(idle) != 1 || source != idle[0] {
			things = append(things, thing{Source: source})
		}
	}
	asksForAnother := slices.ContainsFunc(things, func(t thing) bool { return c.question.mentions(t.Source, nil) })
	if len(idle) == 1 && !asksForAnother {
		things = append(things, thing{Source: idle[0]})
	}
	// A source that the keys clear settles it with no probe.
	if !slices.ContainsFunc(things, func(t thing) bool { return review.CannotRepeat(f.Select, []thing{t}, f.groups) }) {
		c.judge(f, things...)
	}
}

// onlyJoined reports whether a source takes part in one join and in nothing else.
func onlyJoined(s *read.Select, source *read.Source) bool {
	var uses []ast.Node
	for _, entry := range s.Columns {
		uses = append(uses, entry)
	}
	for _, expr := range slices.Concat(s.Filters, s.GroupBy, []ast.Expr{s.Having}) {
		uses = append(uses, expr)
	}
	return len(neighbours(s, source)) == 1 &&
		!slices.ContainsFunc(uses, func(use ast.Node) bool { return slices.Contains(s.SourcesOf(use), source) })
}

func neighbours(s *read.Select, source *read.Source) []*read.Source {
	var linked []read.Column
	for _, link := range s.Links {
		if link.Left.Source == source {
			linked = append(linked, link.Right)
		} else if link.Right.Source == source {
			linked = append(linked, link.Left)
		}
	}
	return read.SourcesOf(linked)
}

// identifies reports whether a column's values stand for people or things, by its keys or else by its name.
func identifies(column read.Column) bool {
	parts := words.Split(column.Name)
	if review.IsUnique(column) || review.ReferredTable(column) != "" || len(parts) == 0 {
		return len(parts) > 0
	}
	last := parts[len(parts)-1]
	return strings.HasSuffix(last, "id") && !words.Among(last, "paid unpaid valid invalid void bid grid") ||
		words.Among(last, "email key")
}

// isOwnID reports whether a column stands for its own source's rows. Where no key is declared, that is a leading id.
func isOwnID(column read.Column) bool {
	t := column.Source.Table
	return review.IsUnique(column) ||
		t != nil && len(t.PrimaryKey) == 0 && len(t.Columns) > 0 && t.Columns[0].Name == column.Name &&
			identifies(column)
}
