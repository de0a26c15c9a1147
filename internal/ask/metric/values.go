package metric

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/describe"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Stored is a value in the data that some words of a question stand for. It counts as rows.
type Stored struct {
	Table         *schema.Table
	Column, Value string
	Words         []string
}

// holder is a stored value, with a way to its column. Far means that a row of the metric has many such values.
type holder struct {
	Stored
	column
	way   route
	isFar bool
}

// choice is the values of one column that a question picks, or leaves out.
type choice struct {
	holder
	quoted    []string
	isNegated bool
}

// readValues returns the conditions for the stored values that the question names, where it is clear which column
// each is of. The model's own condition settles a doubt.
func (r *reading) readValues(stored []Stored, written string, first *aggregate) (conditions []string) {
	var choices []*choice
	for at := range r.asked {
		h, ok := r.holderAt(at, stored, written, first)
		if !ok {
			continue
		}
		i := slices.IndexFunc(choices, func(c *choice) bool { return r.spell(c.column) == r.spell(h.column) })
		if i >= 0 && h.isFar {
			continue // "tea and coffee" may mean either or both
		}
		if i < 0 {
			i, choices = len(choices), append(choices, &choice{holder: h, isNegated: r.takeNegation(at)})
		}
		choices[i].quoted = append(choices[i].quoted, r.catalog.Dialect.QuoteText(h.Value))
		for i := range h.Words {
			r.taken[at+i], r.values[at+i] = true, true
		}
		r.owners += " " + h.name + " " + r.ownerWords(first.table, h.column) + " " + r.wordsAlong(h.way)
		if !h.isFar && (r.wordAt(at-1) == "only" || r.wordAt(at+len(h.Words)) == "only") {
			r.take("only")
		}
		r.splitByKind(at, h)
	}
	for _, c := range choices {
		conditions = append(conditions, r.spell(c.column)+c.test())
		if len(c.quoted) > 1 && !c.isNegated && !r.take(togetherWords) {
			r.Request.By = append(r.Request.By, r.spell(c.column))
			r.take(apartWords)
		}
	}
	r.UsesStored = len(choices) > 0
	return conditions
}

// isUnread reports whether the question names a stored value that has not been accounted for.
func (r *reading) isUnread(s Stored) bool {
	left := r.unread()
	return slices.ContainsFunc(s.Words, func(word string) bool { return !isCommon(word) && slices.Contains(left, word) })
}

func (c *choice) test() string {
	list := strings.Join(c.quoted, ", ")
	switch {
	case len(c.quoted) == 1 && c.isNegated:
		return " <> " + list
	case len(c.quoted) == 1:
		return " = " + list
	case c.isNegated:
		return " NOT IN (" + list + ")"
	}
	return " IN (" + list + ")"
}

// takeNegation accounts for the "outside" of "outside the UK" and the "other than" of "other than tea".
func (r *reading) takeNegation(at int) bool {
	for at--; words.Among(r.wordAt(at), "the of in from for than out"); at-- {
	}
	if !words.Among(r.wordAt(at), negationWords) {
		return false
	}
	r.taken[at] = true
	r.owners += " than"
	return true
}

// splitByKind reads "which tea" and "each of our coffees" as a split by the things that are of that kind.
func (r *reading) splitByKind(at int, h holder) {
	next := r.wordAt(at + len(h.Words))
	goesOn := among(r.owners+" "+strings.Join(r.Request.Metrics, " ")+" "+moneyWords)(next) ||
		slices.ContainsFunc(r.catalog.Tables, func(t *schema.Table) bool { return among(calledAlike(t.Name))(next) })
	if h.isLabel() || h.isFar || goesOn || !r.isSplitAt(at) || words.Among(r.wordAt(at-1), "and most") {
		return
	}
	for _, name := range describe.Labels(h.end()) {
		r.splitBy(at+len(h.Words)-1, r.spell(column{h.route, name}))
	}
}

// holderAt returns the value whose words start at a place in the question.
func (r *reading) holderAt(at int, stored []Stored, written string, first *aggregate) (_ holder, ok bool) {
	var holders []holder
	covered := map[*schema.Table]int{}
	for _, s := range stored {
		covered[s.Table] += len(s.Words)
		end := min(at+len(s.Words), len(r.asked))
		isTelling := slices.ContainsFunc(s.Words, func(word string) bool { return !isCommon(word) })
		if isTelling && slices.Equal(r.asked[at:end], s.Words) && !slices.Contains(r.taken[at:end], true) {
			holders = append(holders, r.holdersOf(s, first)...)
		}
	}
	// Each preference counts only where some holder meets it.
	prefer := func(isPreferred func(holder) bool) {
		if slices.ContainsFunc(holders, isPreferred) {
			holders = slices.DeleteFunc(holders, func(h holder) bool { return !isPreferred(h) })
		}
	}
	prefer(func(h holder) bool { return !h.isFar })
	prefer(func(h holder) bool {
		return h.isLabel() && covered[h.Table] > len(h.Words) && len(describe.Labels(h.Table)) > 1
	})
	prefer(func(h holder) bool {
		isOwner := h.isLabel() && len(describe.Labels(h.Table)) > 1 // as in "Ana's customers"
		isNamed := among(h.name + " " + calledAlike(h.Table.Name))
		return isNamed(r.wordAt(at-1)) || isNamed(r.wordAt(at+len(h.Words))) && !isOwner
	})
	if slices.ContainsFunc(holders, func(h holder) bool { return !h.isLike(holders[0]) }) {
		prefer(func(h holder) bool { return strings.Contains(written, r.spell(column{route{start: h.Table}, h.name})) })
	}
	if len(holders) == 0 || slices.ContainsFunc(holders, func(h holder) bool { return !h.isLike(holders[0]) }) {
		return holder{}, false
	}
	prefer(func(h holder) bool {
		return slices.ContainsFunc(h.way.joins, func(j join) bool { return slices.ContainsFunc(r.asked, among(j.to.Name)) })
	})
	nearest := slices.MinFunc(holders, func(a, b holder) int { return len(a.way.joins) - len(b.way.joins) })
	prefer(func(h holder) bool { return len(h.way.joins) == len(nearest.way.joins) })
	prefer(func(h holder) bool { return among(r.wordsAlong(h.way))("customer") })
	return holders[0], len(holders) == 1
}

// holdersOf returns each way to a value's column. There is none to a column that the definition decides on, so that
// "pending orders" is no question about a count that leaves some out.
func (r *reading) holdersOf(s Stored, first *aggregate) (holders []holder) {
	isDecided := func(c column) bool { return c.end() == s.Table && c.name == s.Column }
	if slices.ContainsFunc(columnsIn(slices.Concat(slices.Concat(first.where...), first.argument)), isDecided) {
		return nil
	}
	for _, way := range r.ways(first.table, s.Table) {
		holders = append(holders, holder{Stored: s, column: column{r.shortest(way), s.Column}, way: way})
	}
	far := column{route{start: s.Table}, s.Column}
	if len(holders) == 0 && first.function == "count" && len(r.bridges(first.table, []column{far})) == 1 {
		return []holder{{Stored: s, column: far, isFar: true}}
	}
	return holders
}

// isLike reports whether two columns hold one kind of thing, as billing_country and country do.
func (h holder) isLike(other holder) bool {
	if h.isLabel() || other.isLabel() {
		return h.Table == other.Table && h.name == other.name
	}
	ours, theirs := words.Split(h.name), words.Split(other.name)
	return slices.Equal(ours[max(len(ours)-1, 0):], theirs[max(len(theirs)-1, 0):])
}

func (r *reading) wordsAlong(way route) (text string) {
	for _, j := range way.joins {
		text += " " + calledAlike(j.to.Name)
	}
	return text
}
