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

// fillDittos gives each ditto mark the value above it, in the columns that have many. A mark may be a value, such as a
// name, an inch or a trend, if it is rare, has nothing above it, or the column spells out its other repeats. Where rows
// are filtered, the one above may be hidden, so none is filled.
func (g *gridReader) fillDittos(grid rows) (rows, error) {
	const oneIn, loneOneIn = 20, 5
	if g.Rule.Filtered {
		return grid, nil
	}
	sample, err := takeSample(grid, g.first)
	sample = slices.DeleteFunc(sample, func(r row) bool { return !g.fits(r) })
	var dittoed []int
	for i := range max(g.width, len(g.columns)) {
		marks, filled, against, last := 0, 0, 0, ""
		for _, r := range sample {
			text := r.at(i).Text
			if isDitto(text) {
				marks, against = marks+1, against+countIf(filled == 0)
			} else if text != "" {
				against += countIf(text == last || text == "↓")
			}
			filled, last = filled+countIf(text != ""), text
		}
		areMany := marks > 1 && oneIn*marks >= filled || marks == 1 && filled <= loneOneIn
		if areMany && 2*against < marks && g.newColumn(i, g.header.at(i).Text).Type != Text {
			dittoed = append(dittoed, i)
		}
	}
	return func(visit func(row) error) error {
		above := make([]cell, len(dittoed))
		return grid(func(r row) error {
			for n, i := range dittoed {
				switch value := r.at(i); {
				case r.Number < g.first || !value.isFilled() || !g.fits(r):
				case value == g.header.at(i), labels[strings.ToLower(value.Text)] >= totalLabel: // which no mark stands for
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
