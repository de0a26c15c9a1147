package vet

import (
	"fmt"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

func (c *checker) checkStrayJoins(s *read.Select) {
	for _, stray := range review.StrayJoins(s) {
		fault := fmt.Sprintf("The query matched ids from %s with ids from %s, which only happen to be the same",
			spaced(stray.Left.Name), spaced(stray.Right.Name))
		switch edit, ok := stray.Mend(s); {
		case !ok:
			c.say(table.Wrong, MismatchedJoin, "This is probably wrong. "+fault+".", stray.Advice)
		case c.changes(edit):
			c.mend(MismatchedJoin, fault, "they are now joined by their keys", stray.Advice, edit)
		}
	}
}

// checkEmptyJoin explains an empty result by a join on columns that no key pairs, and whose values never meet.
func (c *checker) checkEmptyJoin(s *read.Select) {
	if !foundNothing(c.query, c.result) || len(review.StrayJoins(s)) > 0 {
		return
	}
	for _, link := range s.Links {
		left, right := link.Left, link.Right
		// Two lists of addresses may well have none in common.
		if link.Outer || left.Declared() == nil || right.Declared() == nil || ofOneKind(left.Name, right.Name) ||
			review.IsName(left) && review.IsName(right) ||
			review.ReferredTable(left) == right.Source.Table.ID() || review.ReferredTable(right) == left.Source.Table.ID() {
			continue
		}
		met := c.ask("SELECT 1 FROM "+left.Source.Text()+" JOIN "+right.Source.Text()+
			" ON "+left.Text()+" = "+right.Text()+" LIMIT 1", 1)
		if met == nil || len(met.Rows) > 0 {
			continue
		}
		fault := fmt.Sprintf("The query matched the %s of %s with the %s of %s, which are never the same",
			spaced(left.Name), spaced(left.Source.Title()), spaced(right.Name), spaced(right.Source.Title()))
		advice := left.Text() + " = " + right.Text() + " matches no rows."
		if edit, ok := review.Rejoined(s, link); ok && c.changes(edit) {
			c.mend(MismatchedJoin, fault, "they are now joined by their keys", advice, edit)
		} else {
			c.say(table.Wrong, MismatchedJoin, "This is probably wrong. "+fault+".", advice)
		}
		return
	}
}

// mendIdleJoin mends the repeats of one source's rows by another that gives the query nothing but a match, as in "the
// average age of dogs that have had a treatment". A sum is left, since the prices of plans are rightly added up
// for each subscription.
func (c *checker) mendIdleJoin(s *read.Select, repeated *read.Source) (mended bool) {
	isSum := func(call *ast.FuncCall) bool { return words.Among(read.Function(call), "sum total") }
	if slices.ContainsFunc(s.Aggregates(), isSum) {
		return false
	}
	for _, link := range s.Links {
		for _, key := range []read.Column{link.Left, link.Right} {
			idle := key.Source
			if link.Outer || idle == repeated || idle.Table == nil || review.IsUnique(key) || !onlyJoined(s, idle) ||
				!c.question.mentions(repeated, s.Sources) {
				continue
			}
			edits := idle.Replaced("(SELECT DISTINCT " + key.Text() + " FROM " + idle.Text() + ")")
			if c.changes(edits...) {
				fault := fmt.Sprintf("Each %s was taken once for each %s", nounOf(repeated), nounOf(idle))
				c.mend(JoinFanOut, fault, "it is now taken only once", fault+". Use IN or EXISTS, and not a join.", edits...)
				return true
			}
		}
	}
	return false
}
