package vet

import (
	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/sql/read"
)

// A query for the customers in France is right to leave out those with no country, yet some of them may be in France.
// That is a gap in the data, which no better query would close: so the person is told, and the model is not.

// A gap is worth a warning from one row in this many: both of the column, and of the rows that were found. So a stray
// NULL in a large table does not haunt every look-up by name.
const oneIn = 20

func (c *checker) checkPick(s *read.Select, column read.Column, filter ast.Expr) {
	c.undecided(s, column, filter, c.failingOnNull(s, column))
}

// undecided warns of rows that might meet the filter if the column had a value, when they are enough to matter.
func (c *checker) undecided(s *read.Select, column read.Column, filter ast.Expr, rows int) {
	subject := NullsDropped + nullSubject(column)
	if rows == 0 || c.said[subject] || c.misspelled {
		return
	}
	var found, filled, all int
	c.count(s.With()+"SELECT count(*)"+fromWhere(s), &found)
	if rows*oneIn < found {
		return
	}
	// Where most rows have no value, NULL means "does not apply" and not "unknown".
	c.count(s.With()+"SELECT count("+column.Text()+"), count(*) FROM "+column.Source.Text(), &filled, &all)
	if 2*filled < all || (all-filled)*oneIn < all {
		return
	}
	c.said[subject] = true
	c.note(NullsDropped,
		rowsLeftOut(column, rows)+", as the data does not say whether "+inWords(s, filter)+".")
}
