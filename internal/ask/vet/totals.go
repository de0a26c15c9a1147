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

// checkTotal looks at what a sum or an average is taken of.
func (c *checker) checkTotal(f fold, call *ast.FuncCall, values []read.Column) {
	if call.Distinct && (!c.question.wantsDistinct || !c.question.names(values[0])) {
		var identity read.Identity
		rows := c.measure(f, identity.Of(values), identity.Edits).things
		if amounts := c.measure(f, spellAll(f.Select, call.Args[0]), nil).things; 0 < amounts && amounts < rows {
			c.fault(table.Wrong, EqualAmounts, "",
				fmt.Sprintf("%s is probably %s: equal amounts were taken only once, which leaves out %s of %s.",
					words.Sentence(f.name), tooFar(call, "too low"), number(rows-amounts), words.Count(rows, "row")))
		}
	}
	if column, ok := f.Column(call.Args[0]); ok {
		c.checkRefolded(f, call, column.Origin())
	}
	for _, column := range values {
		c.checkUnits(f.Select, column)
	}
}

// tooFar says how a fault moves an aggregate: a sum or a count goes one way, and an average either.
func tooFar(call *ast.FuncCall, way string) string {
	if words.Among(read.Function(call), "sum total count") {
		return way
	}
	return "wrong"
}

// checkRefolded finds a sum of distinct counts, and an average of averages.
func (c *checker) checkRefolded(f fold, call *ast.FuncCall, column read.Column) {
	behind, _, _ := column.Behind()
	first, ok := read.Uncast(behind).(*ast.FuncCall)
	inner := column.Source.Inner
	if !ok || first.Over != nil || len(first.Args) != 1 || inner.Dependent || len(inner.GroupBy) == 0 {
		return
	}
	rows := fromWhere(inner)
	var low, high int
	switch read.Function(call) + " of " + read.Function(first) {
	case "sum of count":
		if !first.Distinct || len(f.groups) > 0 || f.Where != nil || inner.Having != nil || inner.Limit != nil {
			return
		}
		c.count(inner.With()+"SELECT "+inner.Spell(first)+rows, &low)
		c.count(f.With()+"SELECT "+f.Spell(call)+" FROM "+f.FromText(), &high)
		if 0 < low && low < high {
			message := fmt.Sprintf("The figure is probably too high: "+
				"it adds up counts in which the same %s appears more than once. There are %s.",
				inWords(inner, first.Args[0]), words.Count(low, "different one"))
			c.fault(table.Wrong, RepeatedEntities, "", message)
		}
	case "avg of avg":
		if strings.Count(c.question.text, " average") > 1 {
			return
		}
		c.count(inner.With()+"SELECT min(n), max(n) FROM (SELECT count(*) AS n"+rows+
			groupBy(inner, review.Groups(inner))+") AS each_group", &low, &high)
		if low < high {
			message := fmt.Sprintf("The figure is probably wrong: it is an average of averages, "+
				"in which a group of %s weighs as much as one of %s.", words.Count(low, "row"), number(high))
			c.fault(table.Wrong, AveragedAverages, "", message)
		}
	}
}

// checkUnits finds cents that are given for whole units, and amounts in several currencies that are added up.
func (c *checker) checkUnits(s *read.Select, amount read.Column) {
	isScaled := strings.ContainsAny(c.query.Rewritten(), "/") || strings.Contains(c.query.Rewritten(), "0.01")
	if words.HasAny(words.Split(amount.Name), "cents pence") && c.question.has("dollars euros pounds") && !isScaled {
		c.fault(table.Wrong, Units, "cents",
			"The figure is probably 100 times too high: "+spaced(amount.Name)+" is not in whole units.")
	}
	if !words.HasAny(words.Split(amount.Name), "amount total price cents revenue cost") {
		return
	}
	for _, name := range []string{"currency", "currency_code"} {
		currency, has := amount.Source.Find(name)
		if !has || c.isRead(currency) {
			continue
		}
		var currencies int
		c.count(s.With()+"SELECT count(DISTINCT "+currency.Text()+")"+fromWhere(s), &currencies)
		if currencies > 1 {
			c.fault(table.Note, Units, "",
				fmt.Sprintf("Amounts in %d currencies are taken together, with no conversion.", currencies))
		}
	}
}

// isRead reports whether the query makes any use of a column.
func (c *checker) isRead(column read.Column) bool {
	return slices.ContainsFunc(c.query.Selects, func(s *read.Select) bool {
		return slices.ContainsFunc(s.Mentions(),
			func(mention read.Mention) bool { return strings.EqualFold(mention.Name, column.Name) })
	})
}

// checkDeleted finds a total of a whole table that takes in rows which are marked as deleted.
func (c *checker) checkDeleted(s *read.Select) {
	for _, name := range []string{"deleted_at", "deleted_on"} {
		deleted, has := s.Sources[0].Find(name)
		if !has || len(s.Sources) > 1 || !s.Summarises() || len(s.GroupBy) > 0 || s.Where != nil || c.isRead(deleted) {
			continue
		}
		var rows int
		c.count(s.With()+"SELECT count("+deleted.Text()+") FROM "+s.FromText(), &rows)
		if rows > 0 {
			c.fault(table.Note, DeletedRows, "",
				fmt.Sprintf("This includes %s of %s marked as deleted.", words.Count(rows, "row"),
					spaced(deleted.Source.Title())))
		}
	}
}
