package metric

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/describe"
	"github.com/paddock/paddock/internal/sql/schema"
)

var grainWords = map[string]string{
	"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter", "yearly": "year", "annual": "year",
}

func (c column) isLabel() bool { return slices.Contains(describe.Labels(c.end()), c.name) }

// ownerWords returns what a column's table is called, and the key that leads to it, as "seller" does to people.
func (r *reading) ownerWords(from *schema.Table, c column) string {
	_, synonyms, _ := strings.Cut(c.end().Comment, "also called ")
	text := c.end().Name + " " + synonyms
	if way, err := r.routeTo(from, c); err == nil && len(way.joins) > 0 {
		for _, stem := range words.Stems(r.label(way.joins[len(way.joins)-1])) {
			text += " " + alike(stem)
		}
	}
	return text + " " + calledAlike(c.end().Name)
}

// splitting finds the breakdowns that a question's words ask for.
type splitting struct {
	*reading
	from *schema.Table
	// counts means that the metric counts the rows of from, so that "the most albums" asks for no album.
	counts bool
	// columns has the model's choices first, and then the nearest.
	columns, chosen []column
}

func (r *reading) readBreakdowns(form []string, all []*aggregate) {
	s := splitting{reading: r, from: all[0].table, counts: all[0].function == "count"}
	columns := slices.DeleteFunc(r.breakdowns(all), func(c column) bool { return !c.isCategory() })
	isChosen := func(c column) bool { return slices.Contains(form, r.spell(c)) }
	s.chosen = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return !isChosen(c) })
	s.columns = slices.Concat(s.chosen, slices.DeleteFunc(columns, isChosen))

	for i, word := range r.asked {
		grain := cmp.Or(grainWords[word], strings.TrimSuffix(word, "s"))
		if word == "date" && s.isSplitAt(i) {
			grain = "day"
		}
		if r.taken[i] {
			continue
		}
		if slices.Contains(Grains, grain) && (grainWords[word] != "" || s.isSplitAt(i) || r.wordAt(i+1) == "by") {
			r.splitBy(i, grain)
		} else if c, ok := s.columnAt(i); ok {
			r.owners += " name " + c.name + " " + r.ownerWords(s.from, c)
			for _, name := range describe.Labels(c.end()) {
				if c.isLabel() {
					r.splitBy(i, r.spell(column{c.route, name}))
				}
			}
			r.splitBy(i, r.spell(c))
		}
	}
	if r.isOverTime && !slices.ContainsFunc(r.Request.By, func(by string) bool { return slices.Contains(Grains, by) }) {
		r.Request.By = append(r.Request.By, "month")
	}
}

func (r *reading) wordAt(i int) string {
	if i < 0 || i >= len(r.asked) {
		return ""
	}
	return r.asked[i]
}

func (r *reading) splitBy(at int, name string) {
	r.taken[at], r.isPlural = true, strings.HasSuffix(r.asked[at], "s") && !strings.HasSuffix(r.asked[at], "us")
	if !slices.Contains(r.Request.By, name) {
		r.Request.By, r.splits[at] = append(r.Request.By, name), true
	}
}

// isSplitAt reports whether a word stands where a breakdown does, as in "by country" or "our 3 best customers".
func (r *reading) isSplitAt(i int) bool {
	isBetween := among("our the of sales individual single selling performing spending earning grossing rented")
	for i--; isBetween(r.wordAt(i)) || r.values[i]; i-- {
	}
	before := r.wordAt(i)
	if before == "by" && r.values[i+1] || len(r.Request.By) > 0 && words.Among(before, "most fewest least") {
		return false // "placed by French customers", "which album has sold the most songs"
	}
	_, isCounted := words.Number(before)
	return isCounted || among(splitWords)(before) || before == "and" && len(r.Request.By) > 0
}

// columnAt returns the column that a word asks to split by: by its own name, or for "each customer" by its table's.
// Only the model can tell what an unknown word there stands for.
func (s splitting) columnAt(i int) (_ column, ok bool) {
	word, previous, next, isSplit := s.asked[i], s.wordAt(i-1), s.wordAt(i+1), s.isSplitAt(i)
	owns := func(c column, word string) bool { return among(s.ownerWords(s.from, c))(word) }
	endsIn := func(c column, word string) bool {
		parts := words.Stems(c.name)
		return word != "name" && len(parts) > 0 && among(groupOf(alikeThings, parts[len(parts)-1]))(word)
	}
	isQualifier := slices.ContainsFunc(s.columns, func(c column) bool {
		return endsIn(c, next) && (owns(c, word) || among(c.name)(word)) || owns(c, next) && among(c.end().Name)(word)
	})
	isKnown := isCommon(word) ||
		slices.ContainsFunc(s.columns, func(c column) bool { return owns(c, word) || endsIn(c, next) || owns(c, next) })
	asksWho := word == "who" && i == 0 && !slices.ContainsFunc(s.columns, func(c column) bool {
		return c.end() != s.from && slices.ContainsFunc(s.unread(), among(s.ownerWords(s.from, c)))
	})
	sells := slices.ContainsFunc(s.asked, among("sell sold handle close took take"))
	for _, rule := range []struct {
		columns []column
		fits    func(column) bool
	}{
		{s.columns, func(c column) bool { return endsIn(c, word) && (owns(c, previous) || among(c.name)(previous)) }},
		{s.columns, func(c column) bool { return endsIn(c, word) && (isSplit || i == 0) }},
		{s.chosen, func(c column) bool { return endsIn(c, word) }},
		{s.columns, func(c column) bool {
			splits := isSplit || s.isSplitAt(i-1) && owns(c, previous) || i == 0 && next == "with"
			return c.isLabel() && owns(c, word) && splits && !isQualifier &&
				(!s.counts || c.end() != s.from && (!among(s.Request.Metrics[0])(word) || previous != "most"))
		}},
		{s.columns, func(c column) bool {
			return asksWho && c.isLabel() && owns(c, "customer") && slices.ContainsFunc(s.asked, among(buyingWords)) && !sells
		}},
		{s.columns, func(c column) bool { return asksWho && c.isLabel() && owns(c, "rep") && sells }},
		{s.chosen, func(c column) bool { return isSplit && !isKnown || asksWho && c.isLabel() }},
	} {
		if found := slices.IndexFunc(rule.columns, rule.fits); found >= 0 {
			return rule.columns[found], true
		}
	}
	return column{}, false
}
