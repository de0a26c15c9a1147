package tabular

import (
	"math"
	"slices"
)

// Evidence is the odds against chance, in powers of ten, roughly.
const (
	enoughToNote  = 1.2
	enoughToLeave = 5
	// A sum is likelier to be meant if it comes right after another, or ends the table.
	forRecurring = 1.5
	forEnding    = 2
)

// match says that a row equals a run of rows.
type match struct {
	// The run follows the suspect run, and ends at the place end. kind says which of its rows count, and rows how many.
	run       *suspect
	end, kind int
	rows      float64
	// The row's own evidence is that of its figures, and what else speaks for it or against it.
	clues      []clue
	shape, own float64
	// chain is the evidence of all the matches that follow one another. prior is the one before this.
	chain float64
	prior *suspect
	// isBorneOut means that a later row, which is surely a summary, takes this one for one.
	isBorneOut, isAbove, endsTable bool
	// A difference cannot be told from the last part of a whole, so it is never left out. An event seldom is.
	isDifference, isEvent bool
}

// clue is a figure that equals its run.
type clue struct {
	column, mark   int
	size, evidence float64
}

// isSure reports whether a row with no label is surely a summary. The last of a chain must prove something itself.
// A lone head may be a revenue above its cost and the profit, unless it heads the whole table.
func (r *suspect) isSure() bool {
	isLoneHead := r.isAbove && r.prior == nil && (!r.endsTable || r.rows < 3 || r.place > 1)
	isProven := r.chain >= enoughToLeave && r.own >= enoughToNote && !isLoneHead && !r.isEvent
	return !r.isDifference && (r.isBorneOut || isProven)
}

// isLikelyToo reports whether a match can be borne out: it is some evidence, follows some, or is a group of one row.
func (m *match) isLikelyToo() bool {
	return m.chain > 0 || m.rows == 1 || m.clues[0].evidence+max(m.shape, 0) > enoughToNote
}

// improve replaces best if a row more surely sums those that follow start. Its neighbour is one of those.
func (s *summaries) improve(best *match, r, start *suspect, neighbour row) (improved bool) {
	for kind := withoutSuspects; kind == withoutSuspects || kind == withSuspects && s.hasAside; kind++ {
		if r.label == 0 && !s.isNear(r, start, kind) {
			continue
		}
		found := s.weigh(r, start, kind, neighbour)
		if found == nil || r.label == 0 && !s.nests(found) {
			continue
		}
		s.link(found)
		s.score(found, r)
		if best.run == nil || found.chain > best.chain {
			*best, improved = *found, true
		}
	}
	return improved
}

// isNear rules out nearly every row far sooner than it could be weighed.
func (s *summaries) isNear(r, start *suspect, kind int) bool {
	for i := range r.values {
		value, sum := &r.values[i], s.now[i][kind].by
		if i < len(start.after) {
			sum[point] -= start.after[i][kind].by[point]
			sum[comma] -= start.after[i][kind].by[comma]
		}
		distance := min(math.Abs(value.by[point]-sum[point]), math.Abs(value.by[comma]-sum[comma]))
		if value.count > 0 && distance <= 2+1e-6*math.Abs(value.by[point]) {
			return true
		}
	}
	return false
}

// nests reports whether each sum that a run passes over lies wholly within it, and is some evidence itself.
func (s *summaries) nests(m *match) bool {
	for i := len(s.suspects) - 1; i >= 0 && s.suspects[i].place > m.run.place && m.kind == withoutSuspects; i-- {
		inner := s.suspects[i]
		if inner.run != nil && inner.label == 0 && (inner.run.place < m.run.place || !inner.isLikelyToo()) {
			return false
		}
	}
	return true
}

// link finds the match that this one follows, or takes in.
func (s *summaries) link(m *match) {
	prior, start := s.last, m.run.place
	for prior != nil && m.kind == withSuspects && prior.label == 0 && prior.place > start {
		prior = prior.prior // it is data, if this holds
	}
	if m.isAbove {
		start -= headDepth
	}
	if prior != nil && prior.run != nil && prior.end >= start-1 { // a heading may lie between
		m.prior = prior
	} else {
		m.shape -= math.Log10(float64(s.gaps)) // each gap is another try
	}
}

// score adds up a match's evidence. A figure that other rows have too, as a price does, is none.
func (s *summaries) score(m *match, r *suspect) {
	m.own, m.chain = 0, 0
	if r.label > 0 { // it needs no more, and vouches for no later row, which would have a label too
		return
	}
	for i, c := range m.clues {
		isCopy := func(other clue) bool { return other.evidence == c.evidence } // as a multiple of a column is
		if !slices.ContainsFunc(m.clues[:i], isCopy) && !s.isCommon(c, r.place) {
			m.own += c.evidence
		}
	}
	if m.own > 0 {
		m.own = max(m.own+m.shape, 0)
	}
	m.chain = m.own
	switch prior := m.prior; {
	case prior == nil || prior.isAbove != m.isAbove:
	case prior.chain <= 0 && (prior.rows != m.rows || m.rows < 3): // runs of one length vouch for each other
	case prior.run == m.run && prior.rows == m.rows: // the same sum again
	case m.own == 0:
		m.chain = max(prior.chain-1, 0)
	default:
		m.chain += prior.chain + min(m.own, forRecurring)
	}
	if m.endsTable && m.own > 0 && (m.rows > 2 || m.shape > 0 || m.chain > m.own && m.own >= enoughToNote) {
		m.own, m.chain = m.own+forEnding, m.chain+forEnding
	}
}

// isCommon reports whether another recent row, which seems to be data, has the same figure.
func (s *summaries) isCommon(c clue, place int) bool {
	for at := s.count; at > max(s.count-len(s.recent)+1, 0); at-- {
		other := s.recentAt(at)
		if at != place && !other.isLikely && c.column < len(other.values) &&
			math.Abs(other.values[c.column].by[c.mark]) == c.size {
			return true
		}
	}
	return false
}

// review scores the matches again, now that more rows are known, and lets each vouch for those that led up to it.
func (s *summaries) review() {
	s.doubtLabels()
	for _, r := range s.suspects {
		if r.run != nil {
			s.score(&r.match, r)
		}
	}
	for _, r := range slices.Backward(s.suspects) {
		if r.run != nil && s.count > 2*r.end && r.chain < enoughToLeave+1 { // most rows go on with no such sums
			r.chain = min(r.chain, enoughToLeave-1)
		}
		if r.prior != nil && r.prior.run != nil && r.label == 0 && r.prior.isLikelyToo() {
			r.prior.isBorneOut = r.prior.isBorneOut || r.isSure()
		}
	}
}

// weigh returns nil unless a row sums those that follow start.
func (s *summaries) weigh(r, start *suspect, kind int, neighbour row) *match {
	var clues []clue
	others, rows, isLong := 0, 0.0, false
	for i := range r.values {
		value := &r.values[i]
		own, other := r.at(i), neighbour.at(i)
		if value.count == 0 || r.label == meanLabel && own == other { // a constant is its own mean
			continue
		}
		span := s.now[i][kind]
		if i < len(start.after) {
			span.add(&start.after[i][kind], -1)
		}
		if mark, ok := value.summarises(&span, r.label); ok {
			found := clue{column: i, mark: mark, size: math.Abs(value.by[mark])}
			if math.Abs(value.by[mark]-span.by[mark]) > value.rounding[mark] { // it was rounded
				found.evidence = -2
			}
			clues = append(clues, found)
			rows, isLong = max(rows, span.count), isLong || span.count > 1 && len(onlyDigits(own.Text)) > 2
		} else if r.label > 0 || value.by[point] != 0 && own.Text != other.Text { // as a year's is not
			others++
		}
	}
	switch {
	case clues == nil, r.label == meanLabel && len(clues) < others,
		r.label == 0 && others > 0 && (rows < 2 || others > 2*len(clues)):
		return nil
	case r.label > 0 && r.label < plainTotalLabel && len(clues) <= others && (!isLong || r.label == meanLabel) &&
		r.filled() >= neighbour.filled(): // as for Total Wine, whose id 3 follows 1 and 2
		return nil
	}
	m := &match{run: start, end: s.count, kind: kind, rows: rows, clues: clues, isAbove: r == start}
	for i := range clues {
		clues[i].evidence = s.surprise(clues[i], r, m)
	}
	oddness := s.oddness(r.row, neighbour)
	m.shape = oddness/float64(1+others) - 1.5*float64(others)
	// A whole row with a day of its own is an event, as the sale of all that was bought is.
	m.isEvent = oddness == 0 && dateIn(r.row) != "" && dateIn(r.row) != dateIn(neighbour)
	if m.isAbove && rows > 2 { // its group might have ended at any row
		m.shape -= math.Log10(rows / 2)
	}
	if others > 0 && !slices.ContainsFunc(clues, func(c clue) bool { return c.evidence+m.shape > 0 }) && r.label == 0 {
		return nil
	}
	return m
}

// surprise is the evidence of one figure: how many values the sum might have had, in the steps that the run's values
// take, and how far it towers over them.
func (s *summaries) surprise(c clue, r *suspect, m *match) float64 {
	var run []float64
	unit := 2 * r.values[c.column].rounding[c.mark]
	for place := s.count; place > max(s.count-len(s.recent)+1, m.run.place); place-- {
		other := s.recentAt(place)
		if c.column < len(other.values) && other.values[c.column].by[c.mark] != 0 &&
			(!other.isSuspect || m.kind == withSuspects) {
			value := &other.values[c.column]
			run, unit = append(run, math.Abs(value.by[c.mark])), min(unit, 2*value.rounding[c.mark])
		}
	}
	if len(run) < 2 || c.size == 0 || s.growsBySums(c) {
		return 0
	}
	unit = max(unit, c.size/1e9)
	step, largest := math.Round(c.size/unit), slices.Max(run)
	for _, size := range run {
		for rest := math.Round(size / unit); rest > 0; {
			step, rest = rest, math.Mod(step, rest)
		}
	}
	steps, height := math.Round(c.size/unit)/step, 2*math.Log10(c.size/largest)
	if c.size == 2*largest { // as each of 1, 2, 4, 8 is
		steps = min(steps, 6)
	}
	if height < 0 || m.rows > float64(len(s.recent)) && c.size < 2*largest { // a sum that wanders passes many values
		height = -math.Log10(m.rows / 2)
	} else if m.rows > 5 { // a long run shows better how large its values get
		height *= 2
	}
	return max(c.evidence+math.Log10(steps)+height, 0)
}

// growsBySums reports whether the figure, and the last row's, are each the sum of the two above, as in 2, 3, 5, 8.
func (s *summaries) growsBySums(c clue) bool {
	at := func(back int) float64 {
		if s.count <= back || c.column >= len(s.recentAt(s.count-back).values) {
			return math.NaN()
		}
		return s.recentAt(s.count - back).values[c.column].by[c.mark]
	}
	return c.size == at(0)+at(1) && at(0) == at(1)+at(2)
}

// oddness is the evidence of a row's shape. A summary lacks what the others have, above all their key or their date.
func (s *summaries) oddness(r, neighbour row) (evidence float64) {
	first := r.first()
	for i := range s.shown {
		isUsual := s.filled[i] >= s.filled[first]
		switch own, other := looks(r.at(i)), looks(neighbour.at(i)); {
		case own < min(other, likeYear) && isUsual && i <= first:
			evidence += 4
		case own == likeNothing && other != likeNothing && isUsual:
			evidence += 2
		}
	}
	return min(evidence, 4)
}
