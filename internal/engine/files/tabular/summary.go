package tabular

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
)

// summaries finds the rows that only sum or average others, above or below them, in one pass. It takes arithmetic to
// leave a row out, since Total is also a firm; and more than arithmetic, since 10 and 20 are often followed by 30.
type summaries struct {
	*gridReader
	verdicts map[int]verdict
	// observe is given each row that is data, of which filled counts the values by column.
	observe func(row) error
	filled  []int
	// count is that of the rows so far, of which recent has the last. now has their sums.
	count  int
	recent [128]figures
	now    sums
	// suspects wait for what follows them. The columns have not seen them.
	suspects []*suspect
	// A run of rows may start after each of the marks, and may add up to each of the heads.
	marks, heads []*suspect
	closing      *suspect // the last row of the latest group that has none within it
	// last is the latest suspect that equals a run, and opened the count at which that run ended, or a gap came.
	last   *suspect
	opened int
	gaps   int
	// isDated means that the rows start with a date. keyless are the first few that do not.
	keyless []int
	isDated bool
	// ofAll has the sums of the rows that have a value such as All, from the row firstOfAll on.
	ofAll      sums
	firstOfAll int
	// hasAside is set once the two kinds of sum differ.
	hasAside bool
}

type verdict struct {
	remark  string
	leftOut bool
}

var (
	summary  = verdict{"rows that only sum or average others are left out; `footer: 0` keeps them", true}
	doubtful = verdict{"rows that look like totals or balances are counted as data, so a sum may be too high", false}
	balance  = verdict{"rows that only state an opening or a closing balance are left out; `footer: 0` keeps them", true}
	keyless  = verdict{"rows that lack the others' first value are counted as data; if they are totals or balances, " +
		"a sum is too high", false}
)

// suspect is a row that may be a summary, or with no cells, a gap.
type suspect struct {
	row
	values []amount
	// balance has the label of a row that states one, which is no sign of a sum.
	label, balance label
	// place is the count of rows up to it, and after has their sums.
	place int
	after sums
	match
}

const (
	// headDepth is how many heads may stand one on another, as a continent does on a country on a city.
	headDepth = 3
	// longestGroup bounds the rows under a head with no label, except for the first row's.
	longestGroup = 5000
	// mostKeyless rows can be exceptions. More are the way that the table is written.
	mostKeyless = 50
)

func (s *summaries) take(r row, afterGap bool) {
	s.filled = append(s.filled, make([]int, len(s.shown)-len(s.filled))...)
	if s.Settings.Footer == "0" {
		s.keep(r)
		return
	}
	s.isDated = s.isDated || s.count < headDepth && looks(r.at(0)) == likeDate
	found := suspect{row: r, values: s.read(r), label: s.labelOf(r)}
	switch {
	case found.label == openingLabel, found.label == closingLabel:
		found.label, found.balance = 0, found.label
	case found.label < totalLabel:
	case strings.HasPrefix(r.at(0).Text, "Total: "), s.isDated && s.labelOf(row{Cells: r.Cells[:1]}) >= totalLabel:
		found.label = grandTotalLabel // no firm is written so, or stands in a date's place
	}
	if found.label > 0 || afterGap {
		s.settleAbove()
	}
	afterHeading := s.recentAt(s.count).isEmpty() && s.previous.filled() == 1
	// Rows that are all set apart are in no groups.
	if s.count == 0 || (afterGap || afterHeading) && s.count > s.opened+1 {
		s.opened, s.gaps = s.count, s.gaps+1
		s.mark(s.hold(suspect{}))
	}
	if len(s.keyless) <= mostKeyless && s.lacksDate(r) {
		s.keyless = append(s.keyless, r.Number)
	}
	if slices.ContainsFunc(r.Cells, isEverything) {
		s.firstOfAll = cmp.Or(s.firstOfAll, r.Number)
		s.ofAll = append(s.ofAll, make(sums, len(s.now)-len(s.ofAll))...)
		s.ofAll.add(found.values, withSuspects, 1)
	}
	below := s.matchBelow(&found)
	s.count++
	s.add(&found)
	head, above := s.matchAbove(&found)
	runsDown := s.last != nil && s.last.isAbove
	isLikelierAbove := below.run == nil || above.chain > below.chain || above.chain == below.chain && runsDown
	switch {
	case head != nil && found.label == 0 && isLikelierAbove:
		s.closeGroups(&found, head, above)
	case below.run != nil:
		s.acceptBelow(&found, below)
	case found.label > 0, found.balance > 0:
		s.hold(found)
	case s.count <= s.opened+headDepth:
		s.heads = append(s.heads, s.hold(found))
	default:
		s.keep(r)
	}
	s.forget()
}

func (s *summaries) keep(r row) {
	for i, c := range r.Cells[:min(len(r.Cells), len(s.filled))] {
		if c.isFilled() {
			s.filled[i]++
		}
	}
	_ = s.observe(r) // the columns take every row
}

// dateIn returns the first date that a row has.
func dateIn(r row) string {
	return r.at(slices.IndexFunc(r.Cells, func(c cell) bool { return looks(c) == likeDate })).Text
}

// lacksDate reports whether a heading, or a row with figures, has no date where the table starts with one.
func (s *summaries) lacksDate(r row) bool {
	return s.isDated && !strings.ContainsAny(r.at(0).Text, "0123456789") &&
		(r.filled() == 1 && r.whole == nil || !s.recentAt(s.count+1).isEmpty())
}

// settleKeyless warns of the few rows that may be totals or balances which the arithmetic does not show.
func (s *summaries) settleKeyless() {
	last, figures := s.previous, s.recentAt(s.count)
	if last.first() > 0 && !slices.ContainsFunc(s.columns, isHidden) && s.filled[0] >= s.count-1 && !figures.isEmpty() {
		s.keyless = slices.Compact(append(s.keyless, last.Number))
	}
	for _, number := range s.keyless {
		if len(s.keyless) <= min(mostKeyless, s.count/2) && s.verdicts[number].remark == "" {
			s.verdicts[number] = keyless
		}
	}
}

func (s *summaries) add(r *suspect) {
	s.hasAside = s.hasAside || r.label > 0
	for i := range r.values {
		s.now[i][withSuspects].add(&r.values[i], 1)
		if r.label == 0 {
			s.now[i][withoutSuspects].add(&r.values[i], 1)
		}
	}
}

func (s *summaries) hold(r suspect) *suspect {
	r.row, r.values, r.place, r.after = r.clone(), slices.Clone(r.values), s.count, slices.Clone(s.now)
	s.suspects = append(s.suspects, &r)
	return &r
}

func (s *summaries) mark(r *suspect) {
	const mostMarks = 200
	if s.marks = append(s.marks, r); len(s.marks) > mostMarks {
		s.marks = slices.Delete(s.marks, 1, 2)
	}
}

// forget keeps the time and the memory for each row bounded.
func (s *summaries) forget() {
	const mostHeads, mostSuspects, opening = 8, 1000, 2
	for len(s.heads) > mostHeads || len(s.heads) > 0 && s.heads[0].place < s.count-longestGroup {
		s.heads = s.heads[1:]
	}
	if len(s.suspects) > mostSuspects {
		s.review()
		waiting := slices.Clone(s.suspects[:opening])
		for _, r := range s.suspects[opening : mostSuspects/2] {
			if slices.Contains(s.heads, r) {
				waiting = append(waiting, r)
			} else {
				s.settle(r)
			}
		}
		s.suspects = append(waiting, s.suspects[mostSuspects/2:]...)
	}
}

// matchBelow finds the run above a row that it most surely sums. Unless the row has a label, or follows a summary as a
// year's does its last quarter's, only the first mark and the last few are likely.
func (s *summaries) matchBelow(r *suspect) (best match) {
	const mostTried = 3
	triesAll := r.label > 0 || s.last != nil && s.last.place == s.count
	for i := len(s.marks) - 1; i >= 0; i-- {
		if !triesAll && i < len(s.marks)-mostTried {
			i = 0
		}
		s.improve(&best, r, s.marks[i], s.previous)
	}
	return best
}

// matchAbove finds the head whose group ends with this row.
func (s *summaries) matchAbove(r *suspect) (head *suspect, best match) {
	for _, each := range s.heads {
		if s.improve(&best, each, each, r.row) {
			head = each
		}
	}
	return head, best
}

// closeGroups accepts each head whose group ends with this row.
func (s *summaries) closeGroups(r *suspect, head *suspect, found match) {
	if head.run != nil { // a total less the rows since, as a profit is
		found.isDifference = true
		s.acceptBelow(r, found)
		return
	}
	hasNoGroups := s.last == nil || s.last.place < head.place
	for head != nil && head.run == nil {
		// A head that is the last of a plain group is what was left of another, and is split up in its turn.
		if prior := found.prior; prior != nil && prior.isAbove && prior.end == head.place {
			found.isDifference = prior.isDifference || prior.prior == nil || prior.prior.place < prior.place
		}
		s.accept(head, found)
		s.heads = s.heads[:slices.Index(s.heads, head)]
		head, found = s.matchAbove(r)
	}
	// The row may yet head the last of the groups within, or be split up as what is left of a difference.
	closing := s.hold(*r)
	s.heads = append(slices.DeleteFunc(s.heads, func(head *suspect) bool { return head == s.closing }), closing)
	if hasNoGroups {
		s.closing = closing
	}
}

// acceptBelow also starts a run after the row, and looks for what is left of it once the next rows are taken off.
func (s *summaries) acceptBelow(r *suspect, found match) {
	total := s.hold(*r)
	found.end = s.count
	s.accept(total, found)
	s.mark(total)
	if found.own > 0 || r.label > 0 {
		s.heads = slices.DeleteFunc(s.heads, func(head *suspect) bool { return head.place > found.run.place })
		s.heads = append(s.heads, total)
	}
}

// accept takes a row for the sum of a run. What that implies of the suspects within the run goes with it.
func (s *summaries) accept(r *suspect, found match) {
	for i := len(s.suspects) - 1; i >= 0 && s.suspects[i].place > found.run.place; i-- {
		switch inner := s.suspects[i]; {
		case inner.run == nil || inner.label > 0:
		case found.kind == withSuspects:
			inner.match = match{}
			s.shift(inner, withoutSuspects, 1)
		case r.label >= plainTotalLabel, r.label == totalLabel && found.clues[0].evidence > enoughToNote:
			inner.isBorneOut = true
		}
	}
	r.match, s.last, s.opened = found, r, s.count
	if r.label > 0 {
		s.verdicts[r.Number] = summary
		s.shift(r, withSuspects, -1)
	} else {
		s.shift(r, withoutSuspects, -1)
	}
}

// shift adds a suspect's values to one kind of sum, or takes them from it.
func (s *summaries) shift(r *suspect, kind int, sign float64) {
	s.hasAside = true
	if r.place > s.count-len(s.recent) {
		recent := s.recentAt(r.place)
		recent.isSuspect, recent.isLikely = sign < 0, r.own > 0 || r.label > 0
	}
	s.now.add(r.values, kind, sign)
	for i := len(s.suspects) - 1; i >= 0 && s.suspects[i].place >= r.place; i-- {
		s.suspects[i].after.add(r.values, kind, sign)
	}
}

// settleAbove finds the labelled suspects that head the rows which have followed them.
func (s *summaries) settleAbove() {
	const mostTried = 8 * (headDepth + 1)
	for i, r := range s.suspects {
		isTried := r.label > 0 && (i == 1 || i >= len(s.suspects)-mostTried)
		if isTried && s.weigh(r, r, withoutSuspects, s.previous) != nil {
			s.verdicts[r.Number] = summary
		}
	}
}

// finish settles the suspects, and shows the columns those that are data.
func (s *summaries) finish() error {
	if s.count == 0 {
		return nil
	}
	s.settleAbove()
	s.settleStatistics()
	var whole match
	if first := s.suspects[1]; first.label == 0 && first.run == nil && s.improve(&whole, first, first, s.previous) {
		s.accept(first, whole)
	}
	if s.last != nil && s.last.end >= s.count {
		s.last.endsTable = true
	}
	s.review()
	s.settleBalances()
	for _, r := range s.suspects {
		if r.Number == s.previous.Number && r.label == plainTotalLabel && s.verdicts[r.Number] != summary &&
			s.Settings.Footer == "" && (hasTyped(r.row) || r.whole != nil) && s.filled[r.first()] > 0 {
			return s.refuse(r.Number, "this is labelled as a total, but is not the sum of the rows above; "+
				"leave it out with %s, or keep it with %s", s.flag("footer=1"), s.flag("footer=0"))
		}
		s.settle(r)
	}
	s.settleKeyless()
	s.doubtAfterword()
	s.doubtAll()
	return nil
}

// doubtAll warns if the rows called All make up half of a column, as those among a statistical table's groups do.
func (s *summaries) doubtAll() {
	for i := range s.ofAll {
		own, whole := s.ofAll[i][withSuspects], s.now[i][withSuspects]
		isHalf := own.by[point] > 0 && math.Abs(2*own.by[point]-whole.by[point]) < whole.by[point]/1000
		if isHalf && 2*own.count < whole.count && s.verdicts[s.firstOfAll].remark == "" {
			s.verdicts[s.firstOfAll] = doubtful
		}
	}
}

var subtotalWord = words.Pattern(`(?i)sub|sous|zwischen|del|väli|小|소`)

// doubtAfterword warns of a last row that closely follows the total or the mean of all the rest, as Per month does.
func (s *summaries) doubtAfterword() {
	const mostAfter = 3
	total := s.last
	if total == nil || s.count-total.place > mostAfter || s.verdicts[s.previous.Number].remark != "" {
		return
	}
	name := total.at(total.first()).Text
	whole, _ := labelsIn(name)
	if whole > 0 && s.verdicts[total.Number] == summary && !subtotalWord().MatchString(name) {
		s.verdicts[s.previous.Number] = doubtful
	}
}

func (s *summaries) settle(r *suspect) {
	defer func() { r.match = match{} }() // so that those before it can be freed
	switch {
	case r.Cells == nil, s.verdicts[r.Number] == balance:
		return
	case s.verdicts[r.Number] == summary, r.isSure(), r.label == grandTotalLabel, s.isMargin(r):
		s.verdicts[r.Number] = summary
		return
	case r.label >= totalLabel, r.balance > 0, r.chain >= enoughToNote, r.Number == s.previous.Number && r.label > 0:
		s.verdicts[r.Number] = doubtful
	}
	s.keep(r.row)
}

// isEverything finds a value that is too common to be a label anywhere but at a table's edge.
func isEverything(c cell) bool {
	return len(c.Text) > 2 && len(c.Text) <= len("toutes") && c.Text[0] >= 'A' &&
		Has([]string{"all", "alle", "tous", "toutes", "todos", "todas", "tutti", "world"}, c.Text)
}

// isMargin reports whether a row sums the whole of the rest, as the margin of a cross table does, and is called All,
// or All regions in a column of regions.
func (s *summaries) isMargin(r *suspect) bool {
	isAtEdge := r.place == 1 || r.place == s.count
	if !isAtEdge || r.run == nil || r.rows < 2 || int(r.rows) != s.count-1 {
		return false
	}
	first, rest, _ := strings.Cut(r.at(0).Text, " ")
	namesColumn := slices.Equal(words.Stems(rest), words.Stems(s.heading.at(0).Text))
	return isEverything(loose(first)) && (rest == "" || namesColumn)
}

// settleStatistics finds rows such as Min and Max at the end, if there are several, or they follow a summary.
func (s *summaries) settleStatistics() {
	var closing []int
	number := s.previous.Number
	isStatistic := func(r *suspect) bool { return r.Number == number && r.label == otherLabel }
	for ; s.verdicts[number] == summary || slices.ContainsFunc(s.suspects, isStatistic); number-- {
		closing = append(closing, number)
	}
	if len(closing) > 1 && s.verdicts[number+1] != summary && s.verdicts[number+2] == summary {
		closing = closing[:len(closing)-1]
		s.verdicts[number+1] = doubtful // it may be a man called Max
	}
	for i := 0; i < len(closing) && len(closing) > 1; i++ {
		s.verdicts[closing[i]] = summary
	}
}

// judgeAlone is for a filtered table, where a total may be that of rows which its viewer does not see.
func (s *summaries) judgeAlone(r row) {
	switch label, part := s.labelOf(r), s.judgePart(r); {
	case r.LeftOut || s.Settings.Footer == "0":
	case part.remark != "" && label < plainTotalLabel:
		s.verdicts[r.Number] = part
	case label >= plainTotalLabel:
		s.verdicts[r.Number] = verdict{"rows that are labelled as totals are left out; `footer: 0` keeps them", true}
	case label == totalLabel:
		s.verdicts[r.Number] = doubtful
	}
}
