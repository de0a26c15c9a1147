package metric

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// A question can ask for something else than a request gives, in words that would each pass for a metric's or for idle
// ones. These checks come before such words are accounted for.

var (
	asksHowMany = words.Pattern(`\b(many|fewest|fewer|number of|count)\b`)
	asksHowMuch = words.Pattern(`\bhow much\b( of\b)?`)
	asksForRows = words.Pattern(`^(who|which|where|list)\b|^what \w+s (do|did|have|has|are)\b`)
	bounded     = words.Pattern(`\bat (least|most)\b`)
	// disguised finds our own spending, and the date of a row.
	disguised = words.Pattern(`(?i)\b(we|i) (have )?(spen[dt]|pay|paid)\b|\bbeen paid\b|^when\b`)
)

func (r *reading) asksForOther(question string) bool {
	request, text := r.Request, strings.Join(r.asked, " ")
	isSplit, isRanked := len(request.By) > 0, request.Top+request.Bottom > 0
	amounts := slices.DeleteFunc(slices.Clone(request.Metrics), func(name string) bool { return !r.isMoney(name) })
	much := asksHowMuch().FindStringSubmatch(text)
	return slices.Contains([]bool{
		len(amounts) == len(request.Metrics) && asksHowMany().MatchString(text),
		len(amounts) == 0 && much != nil && much[1] == "",
		asksForRows().MatchString(text) && !isSplit && !r.AsksWhy && !asksHowMany().MatchString(text),
		disguised().MatchString(question),
		strings.Contains(question, " IT") && request.Where == "",
		bounded().MatchString(text) && !strings.ContainsAny(request.Where, "<>"),
		slices.Contains(r.asked, "or") && strings.Contains(request.Where, " AND "),
		r.lacksASplit(),
		slices.ContainsFunc(r.unread(), among(highWords+" "+lowWords)), // there is nothing to rank
		isRanked && len(r.splits) > 1,                                  // "the best customer in each country"
		isRanked && request.Compare != "" && slices.ContainsFunc(r.asked, among(movingWords)),
	}, true)
}

// picksRows reports whether the question is about some rows of a table, as "the biggest order" and "tickets that are
// closed" are.
func (r *reading) picksRows(table *schema.Table) bool {
	isRow, columns := among(calledAlike(table.Name)), among(strings.Join(table.ColumnNames(), " "))
	for i, word := range r.asked {
		isBeforeRow := isRow(r.wordAt(i+1)) && !among("count volume number revenue")(r.wordAt(i+2)) && r.wordAt(i+1) != "sales"
		isPassive := words.Among(r.wordAt(i-1), "is are was were be been get got")
		isState := !r.taken[i] && among(stateWords)(word) &&
			(isBeforeRow || isPassive || columns(word) || r.isImplied && (columns("status") || table.Column("state") != nil))
		if isState || isBeforeRow && words.Among(word, "biggest largest smallest highest lowest") {
			return true
		}
	}
	return false
}

// lacksASplit reports whether the word after "each" or "which" has led to no breakdown.
func (r *reading) lacksASplit() bool {
	for i, word := range r.asked {
		isAsked := words.Among(r.wordAt(i-1), "per each every which") && len(words.Stems(word)) > 0
		isVerb := words.Among(r.wordAt(i-2), "did has does") && isCommon(word) // "how much has each spent"
		if isAsked && !r.taken[i] && !r.isSplitAt(i+1) && (len(r.splits) == 0 || !isVerb && !among(r.owners+" sales")(word)) {
			return true
		}
	}
	return false
}

// countsWhatIsAsked reports whether the word after each "how many" is for what one of the metrics counts.
func (r *reading) countsWhatIsAsked(first *aggregate) bool {
	var heads string
	for _, name := range r.Request.Metrics {
		heads += " " + alike(headOf(name)) + " " + r.definitions[name].Description
	}
	isCounted, isDistinct := false, false
	for i, word := range r.asked {
		switch {
		case word == "many" || word == "number" && r.wordAt(i+1) == "of":
			isCounted = true
		case !isCounted || among("of the our total")(word) || among(strings.Join(r.Request.Metrics, " "))(word) && !among(heads)(word):
		case among("different distinct unique separate individual")(word):
			isDistinct = true
		case r.values[i]:
			isCounted = first.function == "count" // a sum counts grinders, but a count needs its own word
		case isDistinct && first.function != "count", r.values[i-1] && len(words.Stems(word)) == 0:
			return false
		case len(words.Stems(word)) > 0 && !among(heads)(word) && !r.taken[i] && !among("buying paying purchasing")(word):
			return false
		default:
			isCounted = false
		}
	}
	return true
}

// choosesApart reports whether a sum is chosen by the many side of a join. The orders that have tea in them can be
// counted, but their totals are not what tea brought in.
func (r *reading) choosesApart(all []*aggregate) bool {
	conditions, _ := r.condition(r.Request.Where, all[0].table) // compiling reports any error
	return slices.ContainsFunc(all, func(a *aggregate) bool {
		return a.function != "count" && !r.reaches(a.table, columnsIn(slices.Concat(conditions...)))
	})
}
