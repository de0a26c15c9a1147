package tabular

import (
	"math"
	"slices"
)

// section is the figures of some rows in a row, between gaps, headings or totals.
type section struct {
	rows int
	// sums are by column, and so are squares, which tell other figures from the same ones again.
	sums, squares []float64
}

// repeats reports whether a section splits the amount of another in a different way. Small sums agree by chance.
func (s section) repeats(other section) bool {
	const least = 100
	for i := range min(len(s.sums), len(other.sums)) {
		isSame := func(a, b []float64) bool { return math.Abs(a[i]-b[i]) <= 1e-9*math.Abs(a[i]) }
		if math.Abs(s.sums[i]) >= least && isSame(s.sums, other.sums) && !isSame(s.squares, other.squares) {
			return true
		}
	}
	return false
}

// doubtSections warns of a report that breaks one amount down twice, as by region and then by channel. No row of it
// can be left out, since either part may be the one that is asked about.
func (g *gridReader) doubtSections(grid rows) error {
	const mostRows = 2000
	if g.Rule.Filtered || g.Settings.Footer == "0" || g.summaries.count > mostRows {
		return nil
	}
	g.summaries.filled = make([]int, len(g.shown)) // a note may have added columns
	sections, previous := []section{{}}, row{}
	err := g.eachRow(grid, func(r row) error {
		own := figures{values: g.summaries.read(r)}
		isData := !r.LeftOut && !g.summaries.verdicts[r.Number].leftOut && !own.isEmpty()
		if !isData || !r.follows(previous) {
			sections = append(sections, section{})
		}
		if previous = r; isData {
			sections[len(sections)-1].add(own.values)
		}
		return nil
	})
	sections = slices.DeleteFunc(sections, func(s section) bool { return s.rows < 2 })
	repeated := 0
	for i := 1; i < len(sections); i++ {
		repeated += countIf(sections[i].repeats(sections[i-1]))
	}
	if 2*repeated >= len(sections) && repeated > 0 {
		g.note("", "several groups of its rows add up to the same, so they may be breakdowns of one amount, which a "+
			"sum over all of them counts more than once; `footer: 0` says that they are not")
	}
	return err
}

func (s *section) add(values []amount) {
	s.rows++
	for i, value := range values {
		if 2*i == len(s.sums) {
			s.sums, s.squares = append(s.sums, 0, 0), append(s.squares, 0, 0)
		}
		for mark, number := range value.by {
			s.sums[2*i+mark] += number
			s.squares[2*i+mark] += number * number
		}
	}
}
