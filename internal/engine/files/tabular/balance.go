package tabular

import (
	"math"
	"slices"
)

// settleBalances leaves out a statement's balances if they all pair up, and each pair adds up. The words alone prove
// nothing: a final balance may be a payment, and carried forward a status.
func (s *summaries) settleBalances() {
	balances := slices.DeleteFunc(slices.Clone(s.suspects), func(r *suspect) bool { return r.balance == 0 })
	for pair := range slices.Chunk(balances, 2) {
		isPeriod := len(pair) == 2 && pair[0].balance != pair[1].balance && (s.isDated || dateIn(pair[0].row) != "")
		if !isPeriod || !addsUp(pair[0], pair[1], point) && !addsUp(pair[0], pair[1], comma) {
			return
		}
	}
	for _, r := range balances {
		s.verdicts[r.Number] = balance
	}
}

// addsUp reports whether the rows between two balances lead from the opening one to the closing one. Their amounts are
// in the balances' own column or, beside a running balance, in those that the balances leave empty.
func addsUp(upper, lower *suspect, mark int) bool {
	isSame := func(a, b float64) bool { return math.Abs(a-b) < 1e-4 && math.Abs(a) > 1e-4 }
	var changes []float64
	beside := 0.0
	for i, first := range upper.values {
		last := lower.values[i]
		between := lower.after[i][withSuspects].by[mark] - last.by[mark] - upper.after[i][withSuspects].by[mark]
		change := last.by[mark] - first.by[mark]
		if upper.balance == closingLabel { // the newest row is first
			change = -change
		}
		switch {
		case first.count > 0 && last.count > 0 && isSame(change, between):
			return true
		case first.count > 0 && last.count > 0:
			changes = append(changes, change)
		case between != 0:
			beside = between - beside // the credits less the debits, if there are two
		}
	}
	return slices.ContainsFunc(changes, func(change float64) bool { return isSame(math.Abs(change), math.Abs(beside)) })
}
