package tabular

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/paddock/paddock/internal/base/words"
)

// gridReader reads a table out of rows that may also hold a title, blank rows, totals, notes and further tables.
type gridReader struct {
	*sheet
	*layout
	columns []*column
	// shown are those of which a viewer sees anything, and heading is the header's view.
	shown     []*column
	heading   row
	summaries summaries
	// previous is the last row of data, and lone the rows of one cell after it, which may be notes or a title.
	previous row
	lone     []row
	// surveyed is about how much memory the rows of a filtered table would take.
	surveyed int
	// fewestFields is the least that a whole line of data has. Some exports end each with a delimiter.
	fewestFields int
	// hasKey means that some column has a value in nearly every row, other than a checkbox.
	hasKey bool
	// visible is room for the cells that view returns.
	visible []cell
}

// readGrid reads the next table of a grid.
func (s *sheet) readGrid(grid rows) error {
	s.pass(0)
	found, err := s.findLayout(grid)
	s.next = 0
	if err != nil || found == nil && s.sheetName != "" {
		return err
	} else if found == nil {
		return s.giveNothing()
	}
	g := s.newGridReader(found)
	g.summaries = summaries{gridReader: g, verdicts: map[int]verdict{}}
	if grid, err = g.fillDittos(grid); err != nil {
		return err
	}
	if err := g.findKey(grid); err != nil {
		return err
	}
	s.pass(surveyShare)
	if err := g.surveyAll(grid); err != nil {
		return err
	}
	s.pass(0)
	if err := cmp.Or(g.judgeGroups(grid), g.doubtSections(grid)); err != nil {
		return err
	}
	// A column with neither a name nor a value is a margin, or a delimiter at the end of each line.
	columns := slices.DeleteFunc(slices.Clone(g.columns), func(c *column) bool {
		return c.FromData && c.Type == "" && (c.filled == 0 || s.Rule.Filtered) && !Has(s.knownNames(), c.Name)
	})
	g.noteGaps(columns)
	return s.load(slices.Clone(columns), func(visit func(row) error) error {
		if err := g.checkQuotes(g.header); err != nil {
			return err
		}
		return g.eachRow(grid, func(r row) error {
			r = r.withHidden()
			if err := g.checkQuotes(r); err != nil {
				return err
			}
			if g.Rule.Filtered && !g.fits(r) {
				return visit(row{Number: r.Number, LeftOut: true, isUnplaced: true})
			}
			if found, judged := g.summaries.verdicts[r.Number]; judged {
				r.Remark, r.LeftOut = Remark{Text: found.remark}, found.leftOut
				if (found == summary || found == partOfAbove) && !g.Rule.Filtered { // a mark needs the filter's values
					r = g.keepNeighbours(r, columns)
				}
			}
			if r.LeftOut {
				return cmp.Or(g.checkLeftOut(r), visit(r))
			}
			if g.fewestFields > 0 && len(r.Cells) > g.fewestFields {
				if g.Rule.Filtered || slices.ContainsFunc(g.columns, isNamedAndHidden) {
					return g.refuse(r.Number, "it has more fields than other lines, so a hidden value may be in the "+
						"wrong column; put quotes around a value that holds the delimiter, or remove the empty fields")
				}
				r.Remark.Text = cmp.Or(r.Remark.Text, "lines with more fields than others are read, as their last are "+
					"empty; if a value there holds the delimiter, those after it are in the wrong columns")
			}
			return visit(r)
		})
	})
}

// noteGaps warns of the first columns if they are often empty, as where a report names each group once.
func (g *gridReader) noteGaps(columns []*column) {
	shown := slices.DeleteFunc(slices.Clone(columns), isHidden)
	for i := 1; i < len(shown) && !g.Rule.Filtered; i++ {
		if c := shown[i-1]; c.filled < 2 || 4*c.filled > 3*shown[i].filled {
			return
		}
		g.note(shown[i-1].Name, "its many empty cells are read as missing; if they stand for the value above, "+
			"figures by this column are too low until they are filled in")
	}
}

// keepNeighbours keeps what a summary's row holds of any list that stands beside its own, beyond an empty column.
func (g *gridReader) keepNeighbours(r row, columns []*column) row {
	kept, lists, isOpen, isData := r.clone(), 0, false, false
	for _, c := range g.columns {
		switch value := r.at(c.index); {
		case !slices.Contains(columns, c), c.FromData && c.hidden && !Has(g.Rule.Hidden, c.Name):
			isOpen, isData = false, false
		case !isOpen && !c.hidden:
			isOpen, lists = true, lists+1
			isData = looks(value) == likeDate || looks(value) == likeWords &&
				g.summaries.labelOf(row{Cells: []cell{value}}) == 0 && !partIn(value.Text).leftOut
		}
		if kept.LeftOut = kept.LeftOut && !isData; !isData {
			kept.set(c.index, cell{})
		}
	}
	if lists < 2 {
		return r
	}
	return kept
}

// eachRow visits the view of each row that holds anything, and says of each whether it is plainly not data.
func (g *gridReader) eachRow(grid rows, visit func(row) error) error {
	footer, _ := strconv.Atoi(g.Settings.Footer)
	showsRecordTypes := g.hasRecordTypes && !g.newColumn(0, g.header.at(0).Text).hidden
	var held []row
	err := grid(func(r row) error {
		if r.first() < 0 && !g.Rule.hidesSome() && slices.ContainsFunc(r.Cells, lacksResult) {
			g.note("", "%s", doubtRemarks[noResult])
		}
		if r.Number < g.first || r.first() < 0 {
			return nil
		} else if g.next > 0 && r.Number >= g.next {
			return errEnough
		}
		switch r = g.view(r); {
		case r.first() < 0: // like a database's row of NULLs, it counts whatever its hidden values are
			r.Remark.Text = "rows with no visible value are counted, though they may be notes"
		case len(g.shown) > 1 && r.whole == nil && isRule(r):
			r.LeftOut, r.Remark = true, Remark{Text: "lines of dashes are left out"}
		case len(g.shown) > 1 && isRule(r):
			r.Remark.Text = "rows that show only dashes are counted, though they may be ruled lines"
		case showsRecordTypes && strings.IndexAny(r.at(0).Text, "HTF") == 0:
			r.LeftOut, r.Remark = true, Remark{Text: "header and trailer records are left out"}
		case g.isUnticked(r) && g.hasKey:
			r.LeftOut, r.Remark = true, Remark{Text: "rows with nothing but FALSE, as unticked checkboxes give, are " +
				"left out; `footer: 0` keeps them"}
		case g.isUnticked(r):
			r.Remark.Text = "rows with nothing but FALSE are counted, though they may be blank but for unticked checkboxes"
		case g.statesTotal(r):
			r.LeftOut, r.Remark = true, Remark{Text: summary.remark}
		case !g.fits(r):
			r.LeftOut, r.Remark.Text = true, "lines with too few or too many fields are left out"
			r.Remark.Refuses = g.Settings.BadRows != "skip"
		case g.repeatsHeader(r):
			r.LeftOut, r.Remark = true, Remark{Text: "rows that repeat the header are left out, and what follows " +
				"them is read as more of the same table"}
		}
		if footer == 0 {
			return visit(r)
		}
		if held = append(held, r.clone()); len(held) <= footer {
			return nil
		}
		r, held = held[0], held[1:]
		return visit(r)
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// isUnticked reports whether a row has some blank cells, and FALSE in the others.
func (g *gridReader) isUnticked(r row) bool {
	isOther := func(c cell) bool {
		return c.isFilled() && (c.Text == "" || c.Text[0]|0x20 != 'f' || !isTruth(c.Text))
	}
	return !slices.ContainsFunc(r.Cells, isOther) && r.filled() < len(g.shown) && g.fits(r) && g.Settings.Footer != "0"
}

// findKey finds none where anything is hidden, since a row may have its key there.
func (g *gridReader) findKey(grid rows) error {
	if g.Rule.Filtered || slices.ContainsFunc(g.columns, isNamedAndHidden) {
		return nil
	}
	sample, err := takeSample(grid, g.first)
	sample = slices.DeleteFunc(g.newGridReader(g.layout).viewAll(sample), g.isUnticked)
	for i := range g.shown {
		keyed := 0
		for _, r := range sample {
			keyed += countIf(r.at(i).isFilled() && !isTruth(r.at(i).Text))
		}
		g.hasKey = g.hasKey || keyed > 0 && 10*keyed >= 9*len(sample)
	}
	return err
}

var statedFigure = words.Pattern(`^(\pL[^\d:：=]{0,30}?)( ?[:：=] ?| )(\PL.{0,30})$`)

// statesTotal reports whether a row is one cell such as Total: 1780. With no colon it may be a name, as Max 90 is,
// and beside hidden cells or in a list it may be any row's value.
func (g *gridReader) statesTotal(r row) bool {
	if r.filled() != 1 || g.Settings.Footer == "0" || g.Rule.Filtered && !g.fits(r) {
		return false
	}
	parts := statedFigure().FindStringSubmatch(r.at(r.first()).Text)
	if parts == nil || !scanNumber(loose(parts[3])).isNumber() {
		return false
	}
	whole, _ := labelsIn(parts[1])
	isSure, hasColon, isBare := whole >= plainTotalLabel, parts[2] != " ", r.whole == nil && len(g.shown) > 1
	return isSure && hasColon || isBare && (isSure || whole > 0 && hasColon)
}

func (g *gridReader) repeatsHeader(r row) bool {
	hasName := false
	for i, c := range g.shown {
		if strings.TrimPrefix(r.at(i).Text, "\uFEFF") != g.heading.at(i).Text {
			return false
		}
		hasName = hasName || !c.hidden && r.at(i).isFilled()
	}
	return hasName && g.header.filled() > 1
}

// fits reports whether each value of the row is surely under its own name. It is a guarantee that by default no other
// row is read, since a stray delimiter or line end would move a hidden value into a visible column.
func (g *gridReader) fits(r row) bool {
	switch r = r.withHidden(); {
	case g.delimiter == 0 || len(r.Cells) == g.width:
		return true
	case len(r.Cells) > g.width:
		return !slices.ContainsFunc(r.Cells[g.width:], cell.isFilled)
	default:
		return g.Settings.BadRows == "pad" ||
			g.header.Cells != nil && !slices.ContainsFunc(g.header.Cells[len(r.Cells):], cell.isFilled)
	}
}

// surveyAll tells data from other rows on one core, while the columns observe the data on another.
func (g *gridReader) surveyAll(grid rows) error {
	var known atomic.Pointer[[]*column] // a row may add columns
	data := func(visit func(row) error) error {
		g.summaries.observe = func(r row) error {
			if columns := known.Load(); columns == nil || len(*columns) < len(g.columns) {
				known.Store(new(g.columns))
			}
			return visit(r.withHidden())
		}
		if err := g.eachRow(grid, g.survey); err != nil {
			return err
		}
		return g.finishSurvey()
	}
	return readAhead(data, func(r row) error {
		g.observe(*known.Load(), r)
		return nil
	})
}

// survey shows the columns each row that is data.
func (g *gridReader) survey(r row) error {
	const mostLone = 30
	if r.first() < 0 {
		return g.passOver(r)
	}
	if g.Rule.Filtered {
		g.summaries.judgeAlone(r)
		g.surveyed += r.withHidden().size()
	}
	switch {
	case len(g.lone) < mostLone && g.mayBeNote(r):
		g.lone = append(g.lone, r.clone())
		return nil
	case g.Rule.Filtered && r.LeftOut, !g.startsTable(r):
	case g.Rule.Filtered:
		return g.refuse(r.Number, "another table seems to start here, and a file whose rows are filtered is one "+
			"table; move it out, or remove the empty row above it if it is data")
	default:
		g.next = append(g.lone, r)[0].Number
		g.lone = nil
		g.note("", "it ends where another table starts, which has a name of its own")
		return errEnough
	}
	for _, lone := range append(g.lone, r) {
		if err := g.take(lone); err != nil {
			return err
		}
	}
	g.lone = g.lone[:0]
	return nil
}

// passOver surveys a row that shows nothing. It leaves no gap, and another table's filter may read its values.
func (g *gridReader) passOver(r row) error {
	if r.follows(g.previous) {
		g.previous.lineEnds += r.lineEnds + 1
	}
	if g.Rule.Filtered {
		return nil
	}
	return g.summaries.observe(r)
}

// mayBeNote reports whether a row is one cell of words, or a few that lie across the table's columns.
func (g *gridReader) mayBeNote(r row) bool {
	if r.filled() != 1 {
		return 2*r.filled() <= len(g.shown) && r.whole == nil && !hasTyped(r) && g.strays(r) > 0 && !g.startsTable(r)
	}
	value := r.at(r.first())
	if len(g.shown) == 1 && g.fits(r) { // every row is one cell
		return !r.follows(g.previous) && noteOpening().MatchString(value.Text)
	}
	own := looks(value)
	return own == likeWords || own == likeOther && looks(g.previous.at(r.first())) != own ||
		!g.fits(r) && noteOpening().MatchString(value.Text)
}

// strays counts a row's words in columns whose last value was none.
func (g *gridReader) strays(r row) (count int) {
	for i, c := range r.Cells {
		if looks(c) == likeWords && looks(g.previous.at(i)) > likeWords {
			count++
		}
	}
	return count
}

// startsTable reports whether a row, below a gap, has a name above each column of values. The same header again, with
// no title, goes on with the same table.
func (g *gridReader) startsTable(r row) bool {
	opening := r
	if len(g.lone) > 0 {
		opening = g.lone[0]
	}
	if opening.follows(g.previous) || r.filled() < 2 {
		return false
	}
	named := 0
	for i, c := range r.Cells {
		if own := looks(c); own == likeNumber || own > likeWords && c != g.heading.at(i) { // a year may come again
			return false
		} else if own > likeNothing && looks(g.previous.at(i)) > likeWords {
			named++
		}
	}
	isHeading := r.at(0) == g.heading.at(0) || isAllNames(r)
	isUnlike := !g.repeatsHeader(r) && (named > 1 || r.filled() != g.heading.filled() || isHeading)
	return named > 0 && (len(g.lone) > 0 || isUnlike)
}

func (g *gridReader) refuseRagged(r row) error {
	remedy := "put quotes around a value that holds the delimiter"
	if len(r.Cells) < g.width {
		remedy = "export the file again if it was cut short, use " + g.flag("bad_rows=pad") +
			" if its last fields are just empty, " + g.flag("footer=1") + " if it is a closing line"
	} else if g.width == 1 || !hasTyped(r) {
		remedy += ", use " + g.flag("header=%d", r.Number) + " if the table starts here"
	}
	return g.refuse(r.Number, "it has %s where the table has %d, so its values may be in the wrong columns; %s, "+
		"or leave such lines out with %s",
		words.Count(len(r.Cells), "field"), g.width, remedy, g.flag("bad_rows=skip"))
}

func (g *gridReader) take(r row) error {
	switch {
	case r.Remark.Refuses:
		return g.refuseRagged(r)
	case r.LeftOut:
		return nil
	case g.Rule.Filtered: // its totals are found among each viewer's rows
	case r.whole != nil && !r.follows(g.previous) && !hasTyped(r) && g.strays(r) > 0:
		// As data, another table's values would show under this one's names.
		return g.refuse(r.Number, "this row may be data, or the header of another table, and hidden columns may have "+
			"no say in that; remove the empty row above it if it is data, or move the other table out")
	default:
		part := g.summaries.judgePart(r)
		if part.remark != "" {
			g.summaries.verdicts[r.Number] = part
		}
		if part.leftOut {
			r.Cells = g.previous.Cells // it only leaves no gap
		} else {
			g.summaries.take(r, !r.follows(g.previous))
		}
	}
	if fields := len(r.withHidden().Cells); g.delimiter != 0 && fields >= g.width {
		g.fewestFields = min(cmp.Or(g.fewestFields, fields), fields)
	}
	g.previous = row{Number: r.Number, lineEnds: r.lineEnds, Cells: append(g.previous.Cells[:0], r.Cells...)}
	return nil
}

var noteOpening = words.Pattern(
	"(?i)^(notes?:|sources?:|quelle:|[*#©†‡¹²³]|\\(?\\d\\) |\\[\\d\\]|```|" +
		"exported |generated |end of |\\(?\\d+ (rows?|records?)\\b)")

// isProse reports whether a row lacks the table's first value, or has words in its place. With hidden columns, it may
// have its key among those.
func (g *gridReader) isProse(r row) bool {
	first := g.previous.first()
	return r.whole == nil && looks(r.at(first)) != looks(g.previous.at(first))
}

// isSentence reports whether a whole row starts with far more words than the value above it has.
func (g *gridReader) isSentence(r row) bool {
	count := func(r row) int { return len(strings.Fields(r.at(r.first()).Text)) }
	return g.fits(r) && r.whole == nil && count(r) > 2*count(g.previous)+2
}

// finishSurvey leaves out the notes at the end. A lone cell that is not plainly one may be a line that was cut short.
func (g *gridReader) finishSurvey() error {
	// Words that lie across columns of values show that the rows around them are no data either.
	mayEnd := g.Settings.Footer == "" && !g.Rule.Filtered // hidden rows decide which are at the end
	inNotes := mayEnd &&
		slices.ContainsFunc(g.lone, func(r row) bool { return g.fits(r) && g.strays(r) > 0 && g.isProse(r) })
	for _, r := range g.lone {
		text := r.at(r.first()).Text
		isApart := !r.follows(g.previous) && (!g.fits(r) || len(strings.Fields(text)) > 2)
		// Beside hidden cells, "#1 fan" or "Generated report" may as well be a row's only visible value.
		opensNote := noteOpening().MatchString(text) && (r.whole == nil || strings.Contains(text, ":"))
		inNotes = inNotes || mayEnd && (isApart || opensNote || g.isSentence(r))
		if inNotes {
			g.summaries.verdicts[r.Number] = verdict{"notes below the table are left out", true}
		} else if err := g.take(r); err != nil {
			return err
		}
	}
	return g.summaries.finish()
}
