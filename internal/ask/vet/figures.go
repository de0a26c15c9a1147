package vet

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Evidence is the numbers that a model could have read. Any other figure in its sentence is its own invention.
type Evidence struct {
	numbers []float64
	// phrases are values with digits in them, which may be quoted whole.
	phrases []string
}

// AddNumber adds one number.
func (e *Evidence) AddNumber(number float64) { e.numbers = append(e.numbers, math.Abs(number)) }

// AddText adds every number in a text.
func (e *Evidence) AddText(text string) {
	for _, figure := range figuresIn(text) {
		for _, reading := range figure.readings {
			e.AddNumber(reading.value)
		}
	}
	for _, digits := range strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }) {
		if number, err := strconv.ParseFloat(digits, 64); err == nil &&
			(len(digits) == 4 || !strings.Contains(text, ","+digits)) {
			e.AddNumber(number)
		}
	}
}

// AddSQL adds the literals that a query selects by: in strings, comparisons, lists and LIMIT. The 2 of ORDER BY 2 is
// none.
func (e *Evidence) AddSQL(dialect schema.Dialect, sql string) {
	previous, offset, inList := "", 0, false
	for token := range lex.Tokens(dialect, sql) {
		selects := slices.Contains([]string{"=", "<", ">", "LIMIT", "FIRST", "BETWEEN", "AND", "INTERVAL"}, previous)
		inList = previous == "IN" || inList && previous != ")" && previous != "SELECT"
		if token.Kind == lex.String {
			e.AddText(token.Text)
		} else if selects || inList {
			rest := sql[offset:]
			e.AddText(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789."))])
		}
		offset += len(token.Text)
		if !token.IsBlank() {
			previous = strings.ToUpper(token.Text)
		}
	}
}

// namedRows is how many rows a sentence might name by their ids. In a long listing, ids and the digits in labels cover
// every small number, and would vouch for any wrong count.
const namedRows = 10

// AddRows adds the first rows of a result, and its columns' totals if those are all of its rows.
func (e *Evidence) AddRows(result *table.Result, rows int) {
	for column, about := range result.Columns {
		e.AddText(about.Name)
		name := words.Split(about.Name)
		isID := len(name) > 0 && name[len(name)-1] == "id" && !strings.Contains(about.Name, "(")
		total := 0.0
		for i, row := range result.Rows[:min(rows, len(result.Rows))] {
			if number, ok := table.Float(row[column]); ok && (!isID || i < namedRows) {
				e.AddNumber(number)
				total += number
			} else if text, ok := row[column].(string); ok && strings.ContainsAny(text, "0123456789") {
				e.phrases = append(e.phrases, text)
				isDateOrAmount := !strings.ContainsAny(strings.ToLower(text), "abcdefghijklmnoprsuvxy")
				if i < namedRows || isDateOrAmount {
					e.AddText(text[:min(len(text), 1024)])
				}
			}
		}
		if !isID && total != 0 && rows >= len(result.Rows) && !result.Truncated {
			e.AddNumber(total)
		}
	}
}

// Unsupported returns the figures of a sentence, as written, that are neither in the evidence nor a rounding of it.
func (e *Evidence) Unsupported(sentence string) []string {
	for _, phrase := range e.phrases {
		if len(phrase) > 4 {
			sentence = strings.ReplaceAll(sentence, phrase, " ")
		}
	}
	var unsupported []string
	for _, figure := range figuresIn(sentence) {
		if !slices.ContainsFunc(figure.readings, e.supports) && !slices.Contains(unsupported, figure.text) {
			unsupported = append(unsupported, figure.text)
		}
	}
	return unsupported
}

func (e *Evidence) supports(r reading) bool {
	return slices.ContainsFunc(e.numbers,
		func(number float64) bool { return math.Abs(number-r.value) <= r.tolerance*(1+1e-9) })
}

// FigureWarning words the finding of Unsupported.
func FigureWarning(figures []string) Warning {
	verb := "is"
	if len(figures) > 1 {
		verb = "are"
	}
	return Warning{
		Kind:  UnsupportedFigure,
		Level: table.Wrong,
		Message: "The answer says " + strings.Join(figures, " and ") +
			", which " + verb + " not in the result; go by the table.",
	}
}

// figure is a number in prose. It has several readings because "1.234" depends on the language, and "25%" may be 0.25.
type figure struct {
	text     string
	readings []reading
}

type reading struct{ value, tolerance float64 }

var numberWords = strings.Fields("two three four five six seven eight nine ten eleven twelve")

var figurePattern = words.Pattern(
	`(?i)(\pL[_-]?|^[ \t]*|\n[ \t]*)?(\d+(?:[.,'\x{202F}\x{A0}]\d+)*|\b(?:` + strings.Join(numberWords, "|") +
		`)\b)(\s?%|\s(?:percent|thousand|million|billion)\b|(?:k|m|bn|b)\b|(?:st|nd|rd|th)\b|[.)] )?`)

func figuresIn(text string) []figure {
	var figures []figure
	for _, at := range figurePattern().FindAllStringSubmatchIndex(text, -1) {
		group := func(i int) string { return text[max(at[2*i], 0):max(at[2*i+1], 0)] }
		before, number, after := group(1), strings.ToLower(group(2)), strings.ToLower(strings.TrimSpace(group(3)))
		previous := lastWord(text[:at[4]])
		partOfName := strings.TrimSpace(before) != "" && number[0] <= '9'
		numbersList := (after == "." || after == ")") && len(number) <= 2 &&
			(strings.HasPrefix(before, "\n") || at[0] == 0)
		// "The top three" and "the two largest" choose rows to speak of, and count nothing.
		choosesRows := after == "" && (words.Among(previous, "top first last bottom next") && len(number) <= 2 ||
			words.Among(previous, "top first last bottom next the these") && number[0] > '9')
		if partOfName || numbersList || choosesRows || words.Among(after, "st nd rd th") {
			continue
		}
		if i := slices.Index(numberWords, number); i >= 0 {
			number = strconv.Itoa(i + 2)
		}
		if readings := readingsOf(number, after, words.Among(previous, hedges)); len(readings) > 0 {
			figures = append(figures, figure{text: strings.TrimRight(group(2)+group(3), ".) "), readings: readings})
		}
	}
	return figures
}

// hedges say that the next number is rough.
const hedges = "about around roughly approximately nearly almost some over under than ~"

func lastWord(text string) string {
	text = strings.TrimRight(text, " $€£")
	return strings.ToLower(text[strings.LastIndexAny(text, " \n(")+1:])
}

func readingsOf(number, unit string, hedged bool) []reading {
	scales := map[string][]float64{
		"%": {1, 0.01}, "percent": {1, 0.01}, "k": {1e3}, "thousand": {1e3}, "m": {1, 1e6}, "million": {1e6},
		"b": {1e9}, "bn": {1e9}, "billion": {1e9},
	}[unit]
	if scales == nil {
		scales = []float64{1}
	}
	var readings []reading
	for _, point := range []string{".", ","} {
		whole, fraction, _ := strings.Cut(number, point)
		groups := strings.FieldsFunc(whole, func(r rune) bool { return r < '0' || r > '9' })
		whole = strings.Join(groups, "")
		value, err := strconv.ParseFloat(whole+"."+fraction, 64)
		if err != nil || slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 }) {
			continue
		}
		tolerance := 0.5 * math.Pow10(-len(fraction))
		if zeros := len(whole) - len(strings.TrimRight(whole, "0")); fraction == "" && zeros > 0 &&
			(hedged || unit != "" || value >= 1000) {
			// "1,200" may stand for 1,234 and "about 20" for 21; but "20" does not, nor "about 500" for 460.
			tolerance = max(tolerance, min(0.5*math.Pow10(zeros), 0.05*value))
		}
		for _, scale := range scales {
			readings = append(readings, reading{value * scale, tolerance * scale})
		}
	}
	return readings
}
