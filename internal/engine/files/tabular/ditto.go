package tabular

import (
	"slices"
	"strings"
)

var dittoMarks = []string{
	`"`, `”`, `“`, `„`, `〃`, `-"-`, `- " -`, "↑", "ditto", "dito", "dto.", "do.", "-do-", "idem", "ídem", "同上", "상동",
	"as above", "same as above",
}

func isDitto(text string) bool {
	isOfLength := func(mark string) bool { return len(mark) == len(text) && strings.EqualFold(mark, text) }
	return len(text) <= len("same as above") && slices.ContainsFunc(dittoMarks, isOfLength)
}

// fillDittos gives each ditto mark the value above it, in the columns that have many. A rare one may be a value, such
// as a name. Where rows are filtered, the one above may be hidden, so none is filled.
func (g *gridReader) fillDittos(grid rows) (rows, error) {
	const oneIn, loneOneIn = 20, 5
	if g.Rule.Filtered {
		return grid, nil
	}
	sample, err := takeSample(grid, g.first)
	sample = slices.DeleteFunc(sample, func(r row) bool { return !g.fits(r) })
	var dittoed []int
	for i := range max(g.width, len(g.columns)) {
		marks, filled := 0, 0
		for _, r := range sample {
			marks, filled = marks+countIf(isDitto(r.at(i).Text)), filled+countIf(r.at(i).isFilled())
		}
		areMany := marks > 1 && oneIn*marks >= filled || marks == 1 && filled <= loneOneIn
		if areMany && g.newColumn(i, g.header.at(i).Text).Type != Text {
			dittoed = append(dittoed, i)
		}
	}
	return func(visit func(row) error) error {
		above := make([]cell, len(dittoed))
		return grid(func(r row) error {
			for n, i := range dittoed {
				switch value := r.at(i); {
				case r.Number < g.first || !value.isFilled() || !g.fits(r):
				case !isDitto(value.Text):
					above[n] = cell{Text: value.Text, Form: value.Form, Doubt: fromAbove}
				case above[n].isFilled():
					r.Cells[i] = above[n]
				}
			}
			return visit(r)
		})
	}, err
}
