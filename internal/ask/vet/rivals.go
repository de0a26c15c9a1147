package vet

import (
	"github.com/paddock/paddock/internal/result/compare"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

// checkRivals runs the other way to write each common mistake, and speaks only where that gives another result.
func (c *checker) checkRivals(s *read.Select) {
	for _, rival := range review.Rivals(s) {
		switch {
		case !c.changes(rival.Edits...):
		case rival.Certain, rival.Kind == review.OuterJoin && c.question.has("including include even zero zeros none"):
			c.mend(rival.Kind, rival.Fault, rival.Repair, rival.Advice, rival.Edits...)
		case rival.Kind != review.OuterJoin:
			c.say(table.Wrong, rival.Kind, rival.Fault+".", rival.Advice)
		default:
			c.say(table.Note, rival.Kind, rival.Fault+".", rival.Advice)
		}
	}
}

// changes reports whether the query gives another result with the edits. One that does not run changes nothing.
func (c *checker) changes(edits ...read.Edit) bool {
	rows, failed := len(c.result.Rows)+1, c.failed
	if c.result.Truncated {
		rows = max(rows-1, 1)
	}
	other := c.ask(c.query.Rewritten(edits...), rows)
	c.failed = failed
	return other != nil && !compare.Agree(c.result, other)
}
