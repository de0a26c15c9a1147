package tabular

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/fence"
)

// newGridReader returns a reader that knows its columns, and which of them a viewer sees.
func (s *sheet) newGridReader(found *layout) *gridReader {
	g := &gridReader{sheet: s, layout: found, previous: row{Number: found.first - 1}}
	for i, name := range g.names {
		g.columns = append(g.columns, g.newColumn(i, name))
	}
	s.makeNamesUnique(g.columns)
	g.shown = slices.DeleteFunc(slices.Clone(g.columns), isUnseen)
	g.heading = g.view(g.header).clone()
	return g
}

func isHidden(c *column) bool { return c.hidden }

func isNamedAndHidden(c *column) bool { return c.hidden && !c.FromData }

func isUnseen(c *column) bool { return c.hidden && c.mask == "" }

// view returns a row as it would be in a file with no hidden columns. It is a guarantee that those have no say in what
// a row is, as only its view is judged. A ragged line has no columns, and stays whole. A view is valid until the next.
func (g *gridReader) view(r row) row {
	if !g.fits(r) {
		return r
	}
	for i := len(g.columns); i < len(r.Cells); i++ {
		g.columns = append(g.columns, g.newColumn(i, ""))
		if !isUnseen(g.columns[i]) {
			g.shown = append(g.shown, g.columns[i])
		}
	}
	if !slices.ContainsFunc(g.columns, isHidden) {
		return r
	}
	g.visible = g.visible[:0]
	for _, c := range g.shown {
		g.visible = append(g.visible, c.seen(r.at(c.index)))
	}
	r.Cells, r.whole = g.visible, r.Cells
	return r
}

// seen returns of a masked value only whether the mask shows anything: a stand-in that is the same in every row.
func (c *column) seen(value cell) cell {
	switch {
	case c.mask == "":
		return value
	case !value.isFilled(), c.mask == fence.MaskDomain && !strings.Contains(value.Text, "@"),
		c.mask == fence.MaskYear && len(onlyDigits(value.Text)) < 2:
		return cell{}
	case c.mask == fence.MaskYear:
		return written.of("2000-01-01")
	default:
		return written.of("masked " + string(rune('a'+c.index%26)))
	}
}

// viewAll returns the views of the rows that show anything.
func (g *gridReader) viewAll(sample []row) (views []row) {
	for _, r := range sample {
		if r = g.view(r); r.first() >= 0 {
			views = append(views, r.clone())
		}
	}
	return views
}

// checkLeftOut fails if a row filter would miss a hidden value, as one that says NOT IN must not.
func (g *gridReader) checkLeftOut(r row) error {
	isRead := func(c *column) bool { return c.hidden && Has(g.Rule.Mentioned, c.Name) && r.at(c.index).isFilled() }
	if !g.Rule.Consulted || !g.fits(r) || r.repeats(g.header) || !slices.ContainsFunc(g.columns, isRead) {
		return nil
	}
	return g.refuse(r.Number, "by its visible cells this row is no data, but it has a hidden value that a row filter "+
		"looks up; fill it in, remove it, or hide the whole table")
}
