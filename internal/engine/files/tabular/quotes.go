package tabular

import (
	"slices"
	"strings"
)

// checkQuotes looks for a stray quote that another closes lines later. That is valid CSV, but the rows between are
// lost into one value. It is a guarantee that, where the fence hides a row or a column, no value holds both a line end
// and a delimiter unless the operator has vouched for the quotes. Elsewhere the lines must also read as rows.
func (g *gridReader) checkQuotes(r row) error {
	if r.lineEnds == 0 || g.Settings.Quotes != "" || !slices.ContainsFunc(r.Cells, g.mayHoldRows) {
		return nil
	}
	isFenced := g.Rule.Filtered || slices.ContainsFunc(g.columns, isHidden)
	err := g.refuse(r.Number, "a quote that opens here closes on a later line, which is either a value of several "+
		"lines, or two stray quotes with rows between them; if it is one value, use %s; otherwise remove the "+
		"quotes, or use %s if they are plain text here", g.flag("quotes=double"), g.flag("quotes=none"))
	if isFenced || g.swallowsRows(r) {
		return err
	}
	g.Unfenceable(err.Error())
	return nil
}

func (g *gridReader) mayHoldRows(c cell) bool {
	return strings.ContainsAny(c.Text, "\r\n") && strings.IndexByte(c.Text, g.delimiter) >= 0
}

// swallowsRows reports whether, with a value's quotes taken for text, a line within it is a whole row, or its first and
// its last line both are. One of those two often is by itself, as the first is for a note in the last column.
func (g *gridReader) swallowsRows(r row) bool {
	delimiter := string(g.delimiter)
	ofFolders := r.Cells[len(r.Cells)-len(g.Parts[0].Keys):]
	for i, c := range r.Cells {
		if !g.mayHoldRows(c) {
			continue
		}
		lines := strings.Split(strings.ReplaceAll(c.Text, "\r", "\n"), "\n")
		opens, opening := g.weighLine(r.Cells[:i], lines[0], ofFolders, r.isSpaced)
		closes, closing := g.weighLine(nil, lines[len(lines)-1], r.Cells[i+1:], r.isSpaced)
		isRow := func(line string) bool {
			fits, evidence := g.weighLine(nil, line, ofFolders, r.isSpaced)
			return fits && evidence >= 0 && strings.Contains(line, delimiter)
		}
		if opens && closes && opening+closing >= 0 || slices.ContainsFunc(lines[1:len(lines)-1], isRow) {
			return true
		}
	}
	return false
}

// weighLine reports whether a text, cut into fields between other cells, makes a row. Its evidence is below 0 for
// prose, which has words where the table has values, and a space after each comma where the file has none.
func (g *gridReader) weighLine(before []cell, text string, after []cell, isSpaced bool) (fits bool, evidence int) {
	cells := slices.Clone(before)
	for _, field := range strings.SplitN(text, string(g.delimiter), maxColumns+1) {
		cells = append(cells, loose(field))
	}
	if !g.fits(row{Cells: slices.Concat(cells, after)}) {
		return false, 0
	}
	for i := len(before); i < min(len(cells), len(g.columns)); i++ {
		switch kind := g.columns[i].Type; {
		case !kind.IsNumeric() && !kind.IsDated():
		case looks(cells[i]) == likeWords:
			evidence--
		case looks(cells[i]) > likeWords:
			evidence++
		}
	}
	if !isSpaced {
		evidence -= 2 * strings.Count(text, string(g.delimiter)+" ")
	}
	return true, evidence
}
