package tabular

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/words"
)

// mostFooterRows bounds the rows at the end that may be taken for notes and totals.
const mostFooterRows = 30

// gridReader reads a table out of rows that may also hold a title, blank rows, totals and notes.
type gridReader struct {
	*sheet
	*layout
	columns []*column
	// held are the latest rows, which would be a footer if no more came.
	held []row
	// previous is the number of the last row that was taken for data, and count how many were.
	previous, count            int
	uneven, repeats, subtotals tally
}

func (s *sheet) readGrid(grid rows) error {
	s.pass(s.start, s.start)
	found, err := s.findLayout(grid)
	if err != nil {
		return err
	}
	if found == nil {
		if s.delimiter != 0 {
			s.notice(0, "it holds nothing, so it gives no table")
		}
		return nil
	}
	g := &gridReader{sheet: s, layout: found, previous: found.first - 1}
	for _, c := range g.header.cells {
		g.addColumn(c.text)
	}
	s.surveyPass()
	if err := g.eachRow(grid, g.hold); err != nil {
		return err
	}
	if err := g.settleFooter(); err != nil {
		return err
	}
	g.report()
	// A column with neither a name nor a value is a margin, or a delimiter at the end of each line.
	columns := slices.DeleteFunc(g.columns, func(c *column) bool { return c.FromData && c.filled == 0 })
	return s.load(columns, func(visit func(row) error) error {
		return g.eachRow(grid, func(r row) error {
			if r.number > g.previous || !g.fits(r) {
				return nil
			}
			return visit(r)
		})
	})
}

func (g *gridReader) addColumn(name string) {
	c := g.newColumn(g.columns, name)
	g.columns = append(g.columns, c)
}

// eachRow visits the rows below the header that hold anything new.
func (g *gridReader) eachRow(grid rows, visit func(row) error) error {
	g.repeats = tally{}
	repeatable := g.header.filled() > 1
	return grid(func(r row) error {
		switch {
		case r.number < g.first || r.first() < 0:
			return nil
		case repeatable && g.repeatsHeader(r):
			g.repeats.add(r.number)
			return nil
		}
		return visit(r)
	})
}

func (g *gridReader) repeatsHeader(r row) bool {
	return slices.EqualFunc(r.cells, g.header.cells, func(a, b cell) bool { return strings.TrimPrefix(a.text, byteOrder) == b.text })
}

// fits reports whether each value of the row is surely under its own name. It is a guarantee that by default no other
// row is read, since a stray delimiter or line end would move a hidden value into a visible column.
func (g *gridReader) fits(r row) bool {
	switch {
	case g.delimiter == 0 || len(r.cells) == g.width:
		return true
	case len(r.cells) > g.width:
		return row{cells: r.cells[g.width:]}.first() < 0
	default:
		return g.Settings.BadRows == "pad" || g.header.cells != nil && row{cells: g.header.cells[len(r.cells):]}.first() < 0
	}
}

// hold takes a row for data, once enough rows have followed it to show that it is no footer.
func (g *gridReader) hold(r row) error {
	room, err := strconv.Atoi(g.Settings.Footer)
	if err != nil && (r.first() > 0 || isTotalLabel(r.cells[0].text) || r.filled() == 1) {
		room = mostFooterRows
	}
	if room > 0 {
		g.held = append(g.held, r.clone())
	}
	for ; len(g.held) > room; g.held = g.held[1:] {
		if err := g.take(g.held[0]); err != nil {
			return err
		}
	}
	if room > 0 {
		return nil
	}
	return g.take(r)
}

func (g *gridReader) take(r row) error {
	if !g.fits(r) {
		if g.uneven.add(r.number); g.Settings.BadRows == "skip" {
			return nil
		}
		return g.refuseUneven(r)
	}
	if isTotalLabel(r.cells[r.first()].text) && r.filled() < len(g.columns) {
		g.subtotals.add(r.number)
	}
	for len(g.columns) < len(r.cells) {
		g.addColumn("")
	}
	for i, c := range r.cells {
		g.columns[i].observe(c, r.number)
	}
	g.previous = r.number
	g.count++
	return nil
}

func (g *gridReader) refuseUneven(r row) error {
	remedy := "put quotes around a value that holds the delimiter"
	if len(r.cells) < g.width {
		remedy = "use " + g.flag("bad_rows=pad") + " if its last fields are just empty"
	}
	return g.refuse(r.number, "it has %s where the table has %d, so its values may be in the wrong columns; %s, or leave such lines out with %s",
		words.Count(len(r.cells), "field"), g.width, remedy, g.flag("bad_rows=skip"))
}

// settleFooter leaves out the totals and notes among the last rows, and takes the others for data.
func (g *gridReader) settleFooter() error {
	if g.Settings.Footer != "" {
		return nil
	}
	notes := len(g.held)
	for notes > 0 && g.held[notes-1].filled() == 1 && len(g.columns) > 1 {
		notes--
	}
	for i, r := range g.held {
		total, err := false, error(nil)
		if i == notes-1 || i >= notes && r.first() > 0 {
			total, err = g.isTotal(r, len(g.held)-i)
		}
		if total || i >= notes && g.isNote(r) {
			g.notice(r.number, "from here on is taken for totals or notes, and is left out; %s confirms that, and %s keeps it",
				g.flag("footer=%d", len(g.held)-i), g.flag("footer=0"))
			return nil
		}
		if err = errors.Join(err, g.take(r)); err != nil {
			return err
		}
	}
	return nil
}

func (g *gridReader) isNote(r row) bool {
	text := strings.ToLower(r.cells[r.first()].text)
	opens := func(word string) bool { return strings.HasPrefix(text, word) }
	return !g.fits(r) && g.count > 0 || isTotalLabel(text) && g.count > 1 ||
		r.number > g.previous+1 && len(strings.Fields(text)) > 4 ||
		slices.ContainsFunc([]string{"note:", "notes:", "source:", "sources:", "quelle:", "* ", "# ", "```", "©", "exported ", "generated "}, opens)
}

// isTotal reports whether the last row sums the others. It fails for one that is labelled so and does not.
func (g *gridReader) isTotal(r row, footer int) (bool, error) {
	labelled, sums, others := isTotalLabel(r.cells[r.first()].text), 0, 0
	for i, c := range r.cells[:min(len(r.cells), len(g.columns))] {
		n, isNumber := g.columns[i].number(c)
		switch {
		case c.form == blank || labelled && i == r.first() || isNullWord(c.text):
		case !isNumber:
			return false, nil
		case g.columns[i].numbers.sumTo(n):
			sums++
		default:
			others++
		}
	}
	if labelled && sums == 0 && g.count > 1 {
		return false, g.refuse(r.number, "this is labelled as a total, but is not the sum of the rows above; leave it out with %s, or keep it with %s",
			g.flag("footer=%d", footer), g.flag("footer=0"))
	}
	return labelled && sums > 0 || sums > others && g.count > 2 && g.columns[0].filled == g.count, nil
}

func isTotalLabel(text string) bool {
	if len(text) < 3 || len(text) > 24 || text[0] <= '9' {
		return false
	}
	text = strings.TrimRight(text, ": ")
	for _, label := range [...]string{"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "gesamtergebnis", "insgesamt",
		"totaal", "totale", "totalt", "total général", "total general", "suma", "summa", "итого", "合計", "合计", "总计"} {
		if len(label) == len(text) && strings.EqualFold(label, text) {
			return true
		}
	}
	return false
}

func (g *gridReader) report() {
	if g.uneven.any() {
		g.notice(g.uneven.first, "left out for having too few or too many fields: %s, from this one on", words.Count(g.uneven.count, "line"))
	}
	if g.repeats.any() {
		g.notice(g.repeats.first, "left out for repeating the header: %s, from this one on", words.Count(g.repeats.count, g.unit))
	}
	if g.subtotals.any() && g.Settings.Footer == "" {
		g.notice(g.subtotals.first, "this looks like a subtotal, and is kept, so a sum may count rows twice; remove it, or confirm with %s", g.flag("footer=0"))
	}
}

// sumTo reports whether the numbers add up to n, as closely as rounding allows, by either decimal mark.
func (p *numberProfile) sumTo(n numeral) bool {
	for i, mark := range marks {
		if n.fits[i] && p.sums[i] != 0 {
			slack := math.Abs(p.sums[i]) * 1e-9
			if n.lastMark == mark {
				slack += 2 * math.Pow10(-n.afterMark)
			}
			if math.Abs(n.real(mark)-p.sums[i]) <= slack {
				return true
			}
		}
	}
	return false
}
