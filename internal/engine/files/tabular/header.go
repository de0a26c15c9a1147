package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/base/words"

	"github.com/paddock/paddock/internal/engine/files/settings"
)

const (
	// sampleRows is how many rows are looked at to find the delimiter and the header.
	sampleRows = 200
	mostTitles = 100
)

// layout is where a table lies in a grid.
type layout struct {
	// header has no cells if the table has none. names are its own, but for what the row above it adds.
	header row
	names  []string
	// first is the number of the first row that may be data.
	first int
	// width is how many fields a line of delimited text must have.
	width int
}

// takeSample returns the first rows that hold anything, from the row with this number on.
func takeSample(grid rows, from int) (sample []row, err error) {
	held := 0
	err = grid(func(r row) error {
		if r.Number >= from && r.first() >= 0 {
			sample = append(sample, r.clone())
			held += r.size()
		}
		if len(sample) == sampleRows || held > maxRowBytes {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return sample, err
}

// findLayout finds the header. It returns nil for a grid with nothing in it.
func (s *sheet) findLayout(grid rows) (*layout, error) {
	given, _ := strconv.Atoi(s.Settings.Header)
	sample, err := takeSample(grid, max(given-1, s.next))
	at := slices.IndexFunc(sample, func(r row) bool { return r.Number == given })
	isHeadless := s.Settings.Header == settings.NoHeader
	s.hasRecordTypes = len(sample) > 2 && !s.Rule.Filtered && hasRecordTypes(sample)
	switch {
	case err != nil:
		return nil, err
	case given > 0 && at < 0:
		return nil, s.refuse(given, "the setting `header` names this %s, which is empty; correct it", s.unit)
	case len(sample) == 0:
		return nil, nil
	case given > 0:
		return s.layoutAt(sample, at), nil
	case s.hasRecordTypes && (isHeadless || !s.Rule.hidesSome() && hasTyped(sample[0])):
		return &layout{first: sample[0].Number, width: len(sample[1].Cells)}, nil
	case isHeadless:
		return &layout{first: sample[0].Number, width: len(sample[0].Cells)}, nil
	}
	at, known, err := s.findHeader(sample)
	if err != nil {
		return nil, err
	}
	top, rest := sample[at], sample[at+1:]
	if at > 0 {
		s.note("", "it is taken to start at %s %s, and what is above is left out; "+
			"the setting `header` can name another", s.unit, s.numberOf(top.Number))
	}
	names, data := weighHeader(top, rest)
	isPair := names == 0 && len(top.Cells) == 2 && looks(top.at(1)) == likeYear // as rent,2000 is
	hasFourDigits := func(r row) bool { return len(r.at(1).Text) == 4 && allDigits(r.at(1).Text) }
	first := weighFirstRow(top, rest, cmp.Or(s.sheetName, s.Name))
	readsAsData := !hasTyped(top) && (first.hasValue || len(rest) > 1 && first.points < -2*top.filled())
	standsOut := top.IsBold && len(rest) > 0 && !rest[0].IsBold
	isAssumed, isDoubted := !standsOut && !first.confirms(names), false
	switch {
	case s.hidesBelow(top) && (known || !hasTyped(top)):
		isAssumed = false
	case known: // init lists the columns under whatever was assumed
		isAssumed = isAssumed && s.Rule.Shown != nil
	case data && names == 0 && s.Rule.hidesSome():
		return nil, s.refuse(top.Number, "this row looks like data, and hidden cells may have no say in whether "+
			"it is; %s", s.headerChoice(top))
	case standsOut: // as a winner's row may
		isAssumed = data && names == 0 && first.points < 0 && !first.isSeriesOfYears
	case data && names == 0 && !namesAColumn(top, rest):
		s.note("", "its first row looks like data, so its columns are named a, b, c and so on; "+
			"the setting `header` can make it the header")
		return &layout{first: top.Number, width: len(top.Cells)}, nil
	case data && names > 0 && (first.points >= enoughPoints || namesAColumn(top, rest)):
	case !data && isPair && namesAColumn(top, rest) && !slices.ContainsFunc(rest, hasFourDigits):
	default:
		isDoubted = data || isPair && isAssumed || names == 0 && readsAsData
	}
	doubt := "its first row may be the header, or may be data; " + s.headerChoice(top)
	switch {
	case isDoubted && s.Prefix == "", !known && (s.Rule.Sealed || s.Rule.Shown != nil) && (isDoubted || isAssumed):
		return nil, s.refuse(top.Number, "%s", doubt)
	case isDoubted:
		s.Note(Note{Remark: Remark{Text: doubt, Refuses: true}}) // a sheet of notes must not stop the others
		// No query can use its names, so no model need be sent them.
		return &layout{first: top.Number, width: len(top.Cells)}, nil
	case isAssumed:
		s.note("", "its first row is taken for the header, though it may be data; %s", s.headerChoice(top))
		if !known {
			s.Unconfirmed(s.refuse(top.Number, "this row may be data, which a model must not be sent as the "+
				"columns' names; if it is the header, use %s, or else %s",
				s.flag("header=%d", top.Number), s.flag("header=none")).Error())
		}
	}
	return s.layoutAt(sample, at), nil
}

// recordTypes matches the first values of a bank's rows: H for its header, D for each of data, and T for its trailer.
var recordTypes = words.Pattern(`^(?:(?:H|HDR|HEADER) (?:(?:D|DTL|DET|DETAIL) )+(?:(?:T|TRL|TRAILER|F|FOOTER) )?)+$`)

func hasRecordTypes(sample []row) bool {
	types := ""
	for _, r := range sample {
		types += fmt.Sprintf("%.8s ", r.at(0).Text)
	}
	return recordTypes().MatchString(types)
}

func (s *sheet) headerChoice(top row) string {
	return fmt.Sprintf("say which with %s or %s", s.flag("header=%s", s.numberOf(top.Number)), s.flag("header=none"))
}

// findHeader returns the first row that has the most of the names that the fence and the settings know, or that names a
// credential. It is a guarantee that what it hides below has no say in that. With no such row, the preamble decides.
func (s *sheet) findHeader(sample []row) (at int, known bool, err error) {
	at, most, widest := -1, 0, 1
	for i, r := range sample[:min(len(sample), mostTitles)] {
		if r.filled() == 2 && looks(r.at(r.first()+1)) == likeNumber { // as Account,12345 is
			continue
		}
		count := s.countKnownNames(sample, i)
		opens := at < 0 && r.filled() > widest && (i == 0 || !r.follows(sample[i-1]))
		if count > most || opens && s.hidesBelow(r) && !hasTyped(r) {
			at, most = i, count
		}
		widest = max(widest, r.filled())
	}
	if at < 0 || !s.hidesBelow(sample[at]) {
		if start := skipPreamble(sample); s.countKnownNames(sample, start) >= most {
			at = start
		}
		return at, most > 0, nil
	}
	return at, true, s.checkHeader(sample, at)
}

// checkHeader fails if the visible cells below a row suggest another header. Were the row a line of a preamble, a hidden
// column would show under another name.
func (s *sheet) checkHeader(sample []row, at int) error {
	g, names := s.newGridReader(namedBy(sample, at)), s.knownNames()
	for _, c := range g.columns {
		if c.hidden && !c.FromData {
			names = append(names, c.Name)
		}
	}
	views := g.viewAll(sample[at:])
	for i, c := range g.shown {
		if c.hidden && len(views) > 0 { // a mask covers the values, and not their name
			views[0].set(i, written.of(c.Name))
		}
	}
	start := skipPreamble(views)
	for i, r := range views {
		for column, c := range r.Cells {
			if c.Text == g.heading.at(column).Text || !Has(names, c.Text) {
				continue
			}
			names, data := weighHeader(r, views[i+1:])
			if !data && (names > 0 || hasGap(views[:i+1])) {
				start = cmp.Or(start, i)
			}
		}
	}
	if start == 0 || s.Rule.Filtered {
		return nil
	}
	return s.refuse(sample[at].Number, "this row has the fence's names, but the table seems to start below it; say "+
		"where with %s or %s", s.flag("header=%d", sample[at].Number), s.flag("header=%d", views[start].Number))
}

// skipPreamble returns the last row that has nothing but a preamble above it.
func skipPreamble(sample []row) (at int) {
	for i := 1; i < min(len(sample), mostTitles); i++ {
		if isPreamble(sample[:i], sample[i], sample[i+1:]) {
			at = i
		}
	}
	return at
}

// countKnownNames passes over single letters, which are also the names of columns with no header.
func (s *sheet) countKnownNames(sample []row, at int) (count int) {
	known := s.knownNames()
	if known == nil {
		return 0
	}
	for _, c := range s.newGridReader(namedBy(sample, at)).columns {
		if len(c.Name) > 1 && !c.FromData && Has(known, c.Name) {
			count++
		}
	}
	return count
}

// isPreamble reports whether the rows above a row are titles, details of the export, or names of groups of columns.
func isPreamble(above []row, r row, below []row) bool {
	names, data := weighHeader(r, below)
	apart := !r.follows(above[len(above)-1])
	isTitled := hasGap(above) && above[len(above)-1].filled() == 1
	if top := above[0]; apart && len(above) > 2 && top.filled() > 1 && isAllNames(top) && !hasGap(above) {
		if own, isData := weighHeader(top, above[1:]); own > 0 && !isData { // a small table of its own
			return false
		}
	}
	if names > 0 && !data && !isTable(above, r, below) && (apart || isTitled) {
		return true
	}
	if apart && hasTyped(above[0]) && above[0].filled() == 2 && r.filled() > 1 && !hasTyped(r) && !data &&
		len(below) > 0 && !hasTyped(below[0]) { // a table of words, below Account,12345
		return true
	}
	return !slices.ContainsFunc(above, func(title row) bool {
		cells := slices.DeleteFunc(slices.Clone(title.Cells), func(c cell) bool { return !c.isFilled() })
		filled := len(slices.Compact(cells))
		switch opening := title.at(title.first()).Text; {
		case data:
			return !apart || filled > 1 || r.filled() == 1
		case strings.HasSuffix(opening, ":") && filled <= 2, len(opening) > 1 && opening[0] == '#' && filled == 1:
			return false
		case names > 0 && !hasTyped(r) && len(above) < min(3, len(below)) && looks(title.at(1)) == likeNumber:
			// As Account,12345,GBP does.
			return weighFirstRow(r, below, "").points < enoughPoints
		case filled >= r.filled():
			return true
		case names > 1, names == 1 && (title.first() == 0 || filled < r.filled()-1):
			return false
		case len(below) == 0:
			return !apart
		case hasTyped(r) && filled < below[0].filled()-1: // years, below the names of their groups
			return false
		default:
			isAboveIndex := title.first() == 1 && r.first() == 0 // such a header lacks one name
			return below[0].filled() <= filled || !apart && (2*filled > r.filled() || isAboveIndex)
		}
	})
}

func hasGap(sample []row) bool {
	for i, r := range sample[1:] {
		if !r.follows(sample[i]) {
			return true
		}
	}
	return false
}

// isTable reports whether the rows above a header are a table of their own. A few pairs of a key and a value are not.
func isTable(above []row, next row, below []row) bool {
	above = slices.DeleteFunc(slices.Clone(above), func(r row) bool { return r.filled() < min(2, next.filled()) })
	for i, r := range above {
		rest := above[i+1:]
		names, data := weighHeader(r, rest)
		unlike := func(other row) bool {
			return looks(other.at(r.first())) != commonestLook(below, r.first()) ||
				looks(other.at(r.first()+1)) != commonestLook(below, r.first()+1)
		}
		isAlike := r.filled() >= next.filled() && !slices.ContainsFunc(rest, unlike)
		if slices.Equal(r.Cells, next.Cells) || names > 0 && !data && len(rest) > 1 && (r.filled() > 2 || isAlike) {
			return true
		}
	}
	return false
}

// namedBy returns the layout whose header is one of the rows.
func namedBy(sample []row, at int) *layout {
	header := sample[at]
	l := &layout{header: header, first: header.Number + header.lineEnds + 1, width: len(header.Cells)}
	var groups row
	if at > 0 && header.follows(sample[at-1]) && sample[at-1].filled() > 1 {
		groups = sample[at-1]
	}
	group := ""
	for i, c := range header.Cells {
		if groups.at(i).isFilled() {
			group = groups.at(i).Text
		}
		switch isRepeated := slices.Index(header.Cells, c) < i || slices.Contains(header.Cells[i+1:], c); {
		case !c.isFilled():
			c = groups.at(i)
		case isRepeated && group != "":
			c.Text = group + "_" + c.Text
		}
		l.names = append(l.names, c.Text)
	}
	return l
}

// layoutAt also passes over the rows that go on with the header, as units or a survey's questions do.
func (s *sheet) layoutAt(sample []row, at int) *layout {
	const mostRows = 2
	l := namedBy(sample, at)
	below := slices.DeleteFunc(s.newGridReader(l).viewAll(sample[at+1:]), isRule)
	isBelowGroups := at > 0 && sample[at-1].first() > 0 && l.header.first() > 0 && l.header.follows(sample[at-1])
	if n := findIndexNames(below); (n > 0 || n == 0 && isBelowGroups) && !s.Rule.hidesSome() && below[n].whole == nil {
		for i, c := range below[n].Cells[:min(below[n].filled(), len(l.names))] {
			l.names[i] = c.Text
		}
		s.note("", "its header is taken to end at %s %d, which names its first columns", s.unit, below[n].Number)
		l.first, below = below[n].Number+below[n].lineEnds+1, nil
	}
	for i := 0; i < min(mostRows, len(below)-1) && !s.Rule.Filtered && describesColumns(below[i], below[i+1:]); i++ {
		s.note("", "what is below its header is taken for the columns' units or descriptions, and is left out")
		l.first = below[i].Number + below[i].lineEnds + 1
	}
	return l
}

// findIndexNames returns the row with which pandas ends a header of several, or -1. It is the only one that has nothing
// above the figures, and a row before it has a word above each.
func findIndexNames(below []row) int {
	at := slices.IndexFunc(below, hasTyped) - 1
	if at < 0 || at > 1 {
		return -1
	}
	index := below[at].filled()
	isBare := func(r row) bool { return !slices.ContainsFunc(r.Cells[min(index, len(r.Cells)):], cell.isFilled) }
	names, _ := weighHeader(below[0], below[at+1:])
	isHeading := !isBare(below[0]) && names >= len(below[0].Cells)-index && namesAColumn(below[at], below[at+1:])
	if !isBare(below[at]) || slices.ContainsFunc(below[at+1:], isBare) || at > 0 && !isHeading {
		return -1
	}
	return at
}

// weighHeader counts the row's words above values, and reports whether some cell is a value like those below it.
func weighHeader(r row, below []row) (names int, data bool) {
	for i, c := range r.Cells {
		own, under := looks(c), commonestLook(below, i)
		if own == likeWords && under > likeWords {
			names++
		}
		data = data || own > likeWords &&
			(own == under || own == likeNumber && under == likeYear || under == likeNothing && own != likeYear)
	}
	return names, data
}

// look is a rough class of values, for telling a header from data.
type look int

const (
	likeNothing look = iota
	likeWords
	likeYear
	likeNumber
	likeDate
	likeOther
)

func looks(c cell) look {
	text := trim(c.Text)
	if isNullWord(text) {
		return likeNothing
	}
	_, domain, isMail := strings.Cut(text, "@")
	switch k, n, _ := classify(c); {
	case k == numberClass && len(text) == 4 && text >= "1900" && text < "2100":
		return likeYear
	case n.isNumber():
		return likeNumber
	case k == dateClass:
		return likeDate
	case k > numberClass, k == sizeClass, isMail && strings.Contains(domain, ".") && !strings.Contains(text, " "):
		return likeOther
	default:
		return likeWords
	}
}

// commonestLook prefers values to words, of which a column of values may have a few.
func commonestLook(sample []row, column int) (commonest look) {
	var counts [likeOther + 1]int
	for _, r := range sample[:min(len(sample), 12)] {
		if own := looks(r.at(column)); own != likeNothing {
			counts[own]++
			if counts[own] > counts[commonest] || counts[own] == counts[commonest] && own > commonest {
				commonest = own
			}
		}
	}
	return commonest
}

func hasTyped(r row) bool {
	return slices.ContainsFunc(r.Cells, func(c cell) bool { return looks(c) > likeWords })
}

var (
	surveyText = words.Pattern(`(?i)\?$|^\{|^(?:open-ended )?response(?: type| id)?$`)
	// standsIn matches what people write where they have no value yet.
	standsIn = words.Pattern(`(?i)^(?:un(?:known|paid|set)|pending|missing|absent|open|de(?:clined|ferred)|refused|not? .*)$`)
)

// describesColumns reports whether a row has words above values, and no value. It must have nothing but short words,
// each above numbers, or else a survey's questions in place of the id or the date that opens the other rows.
func describesColumns(r row, below []row) bool {
	isUnits := below[0].filled() > 1
	for i, c := range r.Cells {
		isUnit := len(c.Text) <= 12 && commonestLook(below, i) == likeNumber && !standsIn().MatchString(c.Text)
		isUnits = isUnits && (isUnit || looks(c) == likeNothing)
	}
	asks := slices.ContainsFunc(r.Cells, func(c cell) bool { return surveyText().MatchString(c.Text) })
	names, _ := weighHeader(r, below)
	return names > 0 && !hasTyped(r) && (isUnits || asks && r.filled() > 2 && commonestLook(below, 0) > likeWords)
}

// isRule reports whether a row is a line of dashes or the like, across the table.
func isRule(r row) bool {
	isData := func(c cell) bool { return c.Text == "" || strings.Trim(c.Text, "-=_+: ") != "" }
	isLong := func(c cell) bool { return len(c.Text) > 2 }
	first, last := max(r.first(), 0), max(r.first(), 0)+r.filled() // Markdown has a margin on each side
	return !slices.ContainsFunc(r.Cells[first:last], isData) && slices.ContainsFunc(r.Cells, isLong)
}
