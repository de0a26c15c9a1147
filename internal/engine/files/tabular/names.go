package tabular

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/paddock/paddock/internal/base/words"
)

// Points are a column's evidence that its first cell is its name.
const (
	forSureName    = 6 // a word that is hardly ever a value, such as name or status
	forKindOfThing = 2 // one that seldom is, such as city or supplier
	forThing       = 1 // one that often is, such as driver or wine
	forOddness     = 2
	forLikeness    = -3
	enoughPoints   = 3
)

// manyValues are enough that the first would hardly be the odd one by chance.
const manyValues = 10

// nameWords has a paragraph for each of the three kinds of word.
//
//go:embed names.txt
var nameWords string

var namePoints = sync.OnceValue(func() map[string]int {
	points := map[string]int{}
	for i, paragraph := range strings.Split(nameWords, "--") {
		for word := range strings.FieldsSeq(paragraph) {
			points[word] = []int{forSureName, forKindOfThing, forThing}[i]
		}
	}
	return points
})

// pointsOfWord also knows plurals, and compounds such as hostname. A script with no spaces may have anything before
// the known word.
func pointsOfWord(word string) int {
	known := namePoints()
	word = strings.TrimRight(word, "0123456789")
	points := max(known[word], known[strings.TrimSuffix(word, "s")], known[strings.Replace(word, "ies", "y", 1)])
	for at, letter := range word[:min(len(word), 24)] {
		isCompound := at > 2 && known[word[:at]] > 0 && (len(word)-at > 3 || word[at:] == "id")
		if isCompound || unicode.In(letter, unicode.Han, unicode.Katakana) {
			points = max(points, known[word[at:]])
		}
	}
	return points
}

// pointsOfText goes by a phrase's first or last word. One with unknown words, as Mexico City has, gets half.
func pointsOfText(text string) int {
	const mostWords = 4
	text, _, _ = strings.Cut(text, " (")
	all := slices.DeleteFunc(words.Split(text), func(word string) bool { return Has(joiningWords, word) })
	switch {
	case strings.HasSuffix(text, "?"), len(strings.TrimRight(text, "0123456789")) == 1: // a form's question, or x1
		return forKindOfThing
	case len(all) == 0, len(all) > mostWords:
		return 0
	}
	points := max(pointsOfWord(all[0]), pointsOfWord(all[len(all)-1]))
	if slices.ContainsFunc(all, func(word string) bool { return pointsOfWord(word) == 0 }) {
		return points / 2
	}
	return points
}

var joiningWords = strings.Fields("of or and the by de du del do da di")

// weighName returns the points of a first cell above these values. What they have too is no evidence.
func weighName(text string, values []string, table string) int {
	counts := map[string]int{}
	for _, value := range values {
		counts[value]++
	}
	points, own := pointsOfText(text), styleOf(text)
	if stems := words.Stems(text); len(stems) > 0 && slices.Equal(stems, words.Stems(table)) {
		points = max(points, enoughPoints)
	}
	var rivals, alike, asLong, asShort, once, coded int
	for value, count := range counts {
		rivals += countIf(points > 0 && pointsOfText(value) >= min(points, forKindOfThing) ||
			own.hasUnderscore && styleOf(value) == own)
		alike += countIf(styleOf(value) == own)
		asLong += countIf(2*len(value) >= len(text))
		asShort += countIf(len(value) <= 2*len(text))
		once += countIf(count == 1)
		coded += countIf(styleOf(value).hasDigit)
	}
	isClosed := counts[text] == 0 && 10*once <= len(counts) // a few values, each of which recurs
	isOdd := alike == 0 || asLong == 0 || asShort == 0 || isClosed
	switch {
	case len(values) == 0:
		return points
	case points == 0 && !isOdd:
		return forLikeness
	case 2*rivals >= len(counts):
		points += forLikeness
	}
	// Among a few values any may be the odd one, as USA is among countries, but hardly one with no capital.
	isPlain, isAmongMany := !own.hasUpper && !own.hasDigit && alike == 0, len(values) >= manyValues
	switch {
	case isOdd && isAmongMany, !own.hasDigit && coded == len(counts) && coded > 1:
		return points + forOddness
	case isPlain, isAmongMany && points >= forKindOfThing && rivals == 0:
		return points + forOddness/2
	default:
		return points
	}
}

func countIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// firstRow is what speaks for a row as the header, and against it.
type firstRow struct {
	// points are those of all its columns, and best those of the best.
	points, best int
	// hasValue means that a cell recurs in its column, or is a word such as pending above numbers.
	hasValue, isSeriesOfYears bool
}

func weighFirstRow(top row, below []row, table string) (found firstRow) {
	var years []float64
	for i, c := range top.Cells {
		var values []string
		isValue := standsIn().MatchString(c.Text) && commonestLook(below, i) > likeWords
		for n, r := range below {
			if r.at(i).isFilled() {
				values = append(values, r.at(i).Text)
			}
			isValue = isValue || r.at(i) == c && (n == 0 || !r.repeats(top)) // joined files repeat their header
		}
		switch own := looks(c); {
		case own == likeYear:
			years = append(years, toFloat(trim(c.Text)))
			hasYear := func(r row) bool { return looks(r.at(i)) == likeYear }
			found.points += forLikeness * countIf(len(values) < manyValues || slices.ContainsFunc(below, hasYear))
		case own == likeWords && isValue:
			found.points, found.hasValue = found.points+forLikeness, true
		case own == likeWords:
			points := weighName(c.Text, values, table)
			found.points, found.best = found.points+points, max(found.best, points)
		}
	}
	found.isSeriesOfYears = len(years) > 1 && math.Abs(years[1]-years[0]) == 1 ||
		len(years) > 2 && years[1] != years[0] && years[2]-years[1] == years[1]-years[0]
	return found
}

// confirms reports whether a row that has so many words above values is surely the header.
func (f firstRow) confirms(names int) bool {
	if names > 0 {
		return !f.hasValue || f.best >= forKindOfThing || names > 2
	}
	return f.isSeriesOfYears || f.points >= enoughPoints && !f.hasValue
}

// isAllNames reports whether each of a row's cells is a word that names a column, as in Item,Amount.
func isAllNames(r row) bool {
	return !slices.ContainsFunc(r.Cells, func(c cell) bool {
		return c.isFilled() && (len(c.Text) == 1 || pointsOfText(c.Text) == 0)
	})
}

// hidesBelow reports whether some of the values below a header are hidden, and so may have no say.
func (s *sheet) hidesBelow(top row) bool {
	return s.Rule.Filtered || slices.ContainsFunc(s.newGridReader(namedBy([]row{top}, 0)).columns, isNamedAndHidden)
}

// namesAColumn reports whether a row opens with a word that is common in headers, as a cross table's corner does.
func namesAColumn(top row, below []row) bool {
	corner := top.at(top.first())
	recurs := func(r row) bool { return r.at(top.first()) == corner && !r.repeats(top) }
	return namePoints()[strings.ToLower(corner.Text)] > forThing && !slices.ContainsFunc(below, recurs)
}

// style is how a text is written.
type style struct{ hasUpper, hasLower, hasDigit, hasUnderscore bool }

func styleOf(text string) style {
	has := func(is func(rune) bool) bool { return strings.ContainsFunc(text, is) }
	return style{has(unicode.IsUpper), has(unicode.IsLower), has(unicode.IsDigit), strings.Contains(text, "_")}
}
