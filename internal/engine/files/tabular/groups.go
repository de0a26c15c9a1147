package tabular

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"hash/maphash"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// judgeGroups finds the subtotals of a filtered table. Rows with the same values in the filter's columns are seen by
// the same viewers, so each such group is judged as a table of its own, and no hidden row has a say.
func (g *gridReader) judgeGroups(grid rows) error {
	if !g.Rule.Filtered || g.Settings.Footer == "0" {
		return nil
	}
	isUnread := func(c *column) bool { return !Has(g.Rule.Mentioned, c.Name) }
	filtered := slices.DeleteFunc(slices.Clone(g.columns), isUnread)
	verdicts, err := g.judgeBy(filtered, grid)
	// What is found among a viewer's rows would show which of them share a hidden value.
	isUnpinned := func(c *column) bool { return c.hidden && !Has(g.Rule.Pinned, c.Name) }
	splitsByHidden := slices.ContainsFunc(filtered, isUnpinned)
	for _, number := range slices.Sorted(maps.Keys(verdicts)) {
		found, alone := verdicts[number], g.summaries.verdicts[number]
		switch {
		case alone.leftOut && (splitsByHidden || found != summary), alone == found:
		case found == keyless && (splitsByHidden || alone.remark != ""):
		case splitsByHidden:
			return g.refuseSubtotal(number)
		default:
			g.summaries.verdicts[number] = found
		}
	}
	keys := slices.DeleteFunc(slices.Clone(filtered), func(c *column) bool { return !c.key })
	if err != nil || len(keys) == len(filtered) {
		return err
	}
	return g.refuseWiderSubtotals(keys, filtered, grid)
}

// refuseWiderSubtotals is for a filter that also reads a date, say, and so parts a subtotal from its rows. To leave the
// row out would tell a viewer about rows that may be hidden, so the operator must settle it.
func (g *gridReader) refuseWiderSubtotals(keys, filtered []*column, grid rows) error {
	verdicts, err := g.judgeBy(keys, grid)
	if err != nil || len(verdicts) == 0 {
		return err
	}
	return g.eachRow(grid, func(r row) error {
		if !verdicts[r.Number].leftOut || g.summaries.verdicts[r.Number].leftOut {
			return nil
		}
		if strings.Trim(keyOf(r, filtered), "\x00") == "" && !Has(g.Rule.Mentioned, "null") { // no viewer sees it
			return nil
		}
		return g.refuseSubtotal(r.Number)
	})
}

func (g *gridReader) refuseSubtotal(row int) error {
	return g.refuse(row, "this row seems to sum others, which the row filter may not show with it; take "+
		"such rows out, label them Subtotal, or confirm that they are data with %s", g.flag("footer=0"))
}

func keyOf(r row, columns []*column) (key string) {
	for _, c := range columns {
		key += r.withHidden().at(c.index).Text + "\x00"
	}
	return key
}

// pile is a temporary file with all the rows of some groups.
type pile struct {
	file    *os.File
	writer  *bufio.Writer
	encoder *gob.Encoder
}

// judgeBy returns the verdicts on rows, by their numbers. A large table is dealt into piles, to bound the memory.
func (g *gridReader) judgeBy(columns []*column, grid rows) (map[int]verdict, error) {
	const pileBytes, mostPiles = 16 << 20, 1024
	verdicts := map[int]verdict{}
	data := func(visit func(row) error) error {
		return g.eachRow(grid, func(r row) error {
			if r.LeftOut || r.first() < 0 || g.summaries.verdicts[r.Number] == partOfAbove {
				return nil
			}
			return visit(r)
		})
	}
	count := min(g.surveyed/pileBytes, mostPiles)
	if count == 0 {
		return verdicts, g.judgePile(columns, data, verdicts)
	}
	piles := make([]pile, count)
	for i := range piles {
		file, err := os.CreateTemp(g.scratch, "pile")
		if err != nil {
			return nil, g.damaged(err, "")
		}
		defer discard(file)
		writer := bufio.NewWriter(file)
		piles[i] = pile{file, writer, gob.NewEncoder(writer)}
	}
	seed := maphash.MakeSeed()
	err := data(func(r row) error {
		r = r.withHidden()
		return piles[maphash.String(seed, keyOf(r, columns))%uint64(count)].encoder.Encode(&r)
	})
	for i := 0; i < len(piles) && err == nil; i++ {
		err = cmp.Or(piles[i].writer.Flush(), g.judgePile(columns, storedRows(piles[i].file, g.advance), verdicts))
	}
	return verdicts, g.damaged(err, "what its name says")
}

// storedRows are those that were written to a temporary file. It tells advance how much of that has been read.
func storedRows(file *os.File, advance func(done, size int64) error) rows {
	return func(visit func(row) error) error {
		size, err := file.Seek(0, io.SeekEnd)
		after := func(done int64) error { return advance(done, size) }
		decoder := gob.NewDecoder(&watched{Reader: io.NewSectionReader(file, 0, size), after: after})
		for err == nil {
			var r row
			if err = decoder.Decode(&r); errors.Is(err, io.EOF) {
				return nil
			} else if err == nil {
				err = visit(r)
			}
		}
		return err
	}
}

// rowGroup is rows that are read as a table of their own, numbered from 1.
type rowGroup struct {
	// numbers are those that its rows have in the file. The last of them are waiting to be judged.
	numbers []int
	waiting []row
	reader  *gridReader
}

func (g *gridReader) judgePile(columns []*column, data rows, verdicts map[int]verdict) error {
	const mostWaiting = 64 // rows, which take about as much memory as a reader does
	groups := map[string]*rowGroup{}
	err := data(func(r row) error {
		key := keyOf(r, columns)
		own := groups[key]
		if own == nil {
			own = &rowGroup{}
			groups[key] = own
		}
		own.numbers = append(own.numbers, r.Number)
		r.Number = len(own.numbers)
		own.waiting = append(own.waiting, g.view(r.withHidden()).clone())
		if own.reader != nil || len(own.waiting) == mostWaiting {
			own.judgeWaiting(g)
		}
		return nil
	})
	for key, own := range groups {
		delete(groups, key)
		if len(own.numbers) == 1 {
			continue
		}
		own.judgeWaiting(g)
		_ = own.reader.summaries.finish() // it refuses only a labelled total, which is left out anyway
		for place, found := range own.reader.summaries.verdicts {
			verdicts[own.numbers[place-1]] = found
		}
	}
	return err
}

func (own *rowGroup) judgeWaiting(table *gridReader) {
	if own.reader == nil {
		g := &gridReader{sheet: table.sheet, layout: table.layout, shown: table.shown}
		g.summaries = summaries{gridReader: g, verdicts: map[int]verdict{}, observe: func(row) error { return nil }}
		own.reader = g
	}
	for _, r := range own.waiting {
		own.reader.summaries.take(r, false)
		own.reader.previous = r
	}
	own.waiting = nil
}
