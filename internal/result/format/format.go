// Package format spells numbers, dates and durations for a person. Sentences, tables and charts all use it, so a value
// reads the same wherever it stands. JSON and CSV do not: they stay exact.
package format

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
)

// Missing stands for NULL.
const Missing = "no value"

// Writer spells the values of one column alike: with as many decimals, or as much of a date, as they need.
type Writer func(value any) string

// Column returns the writer for a column of a result.
func Column(result *table.Result, column int) Writer {
	about, values := result.Columns[column], result.Values(column)
	write := numbers(about.Name, values)
	if about.Type == table.Interval {
		write = duration
	} else if grain := GrainOf(about.Name, values); grain != NoGrain {
		write = grain.write
	}
	return func(value any) string {
		if value == nil {
			return Missing
		}
		if number, ok := table.Float(value); ok && about.Format != "" {
			return As(about.Format, number)
		}
		return write(value)
	}
}

// As spells a number as a percent, an integer, a duration in seconds, or else an amount of the currency that is named.
func As(kind string, number float64) string {
	rounded := func(number float64, places int) string {
		return words.Group(strconv.FormatFloat(number, 'f', places, 64))
	}
	switch kind {
	case "":
		return Value("", number)
	case "percent":
		return rounded(100*number, 1) + "%"
	case "integer":
		return rounded(number, 0)
	case "duration":
		return duration("PT" + strconv.FormatFloat(number, 'f', -1, 64) + "S")
	}
	return rounded(number, 2) + " " + kind
}

// Value spells a value that stands alone.
func Value(name string, value any) string {
	return Column(&table.Result{Columns: []table.Column{{Name: name}}, Rows: [][]any{{value}}}, 0)(value)
}

// Result returns a copy in which every value is its text.
func Result(result *table.Result) *table.Result {
	shown := &table.Result{Columns: result.Columns, Rows: make([][]any, len(result.Rows)), Truncated: result.Truncated}
	for column := range result.Columns {
		write := Column(result, column)
		for i, row := range result.Rows {
			shown.Rows[i] = append(shown.Rows[i], write(row[column]))
		}
	}
	return shown
}

var aggregateName = words.Pattern(`(?i)^(count|sum|avg|min|max)(?:\(\s*(?:distinct\s+)?(?:\w+\.)?(\w*|\*)\s*\))?$`)

var shortForms = map[string]string{
	"avg": "average",
	"pct": "percentage",
	"cnt": "count",
	"qty": "quantity",
	"rnk": "rank",
}

const acronyms = "id mrr arr dau wau mau csat nps sku ltv arpu aov gmv gdp usd eur gbp vat url"

// Name returns what a column is called within a sentence: "total spent" for total_spent or sum(o.spent). It returns
// nothing for a name that says nothing, such as x or an expression.
func Name(column string) string {
	if parts := aggregateName().FindStringSubmatch(column); parts != nil {
		function := strings.ToLower(parts[1])
		if function == "count" {
			return function
		}
		head := map[string]string{"sum": "total", "avg": "average", "min": "lowest", "max": "highest"}[function]
		of := Name(parts[2])
		if strings.Contains(of, head) {
			return of
		}
		return strings.TrimSpace(head + " " + of)
	}
	if column == "n" {
		return "count"
	}
	isMark := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '_' && r != ' '
	}
	if len(column) < 2 || strings.ContainsFunc(column, isMark) {
		return ""
	}
	parts := words.Split(column)
	if len(parts) > 1 && words.HasAny(parts[:1], "n num") {
		parts[0] = "number of"
	}
	for i, part := range parts {
		parts[i] = cmp.Or(shortForms[part], part)
		if words.Among(part, acronyms) {
			parts[i] = strings.ToUpper(part)
		}
	}
	return strings.Join(parts, " ")
}

// Heading returns what a column is called at the head of a table, or in a chart.
func Heading(column string) string {
	name := Name(column)
	if name == "" {
		return column
	}
	return words.Sentence(name)
}

// Identifies reports whether a column's numbers only identify or order: "customer_id", but not "orders_last_month".
func Identifies(name string) bool {
	parts := words.Split(name)
	if len(parts) == 0 || strings.Contains(name, "(") ||
		words.HasAny(parts, "per this last next previous prior total count sum avg average") {
		return false
	}
	return words.HasAny(parts[len(parts)-1:],
		"id code zip postcode phone rank rnk rn year yr quarter month week weekday dow day hour")
}

const moneyWords = "amount revenue total price cost spend spent sales profit balance salary mrr arr income fee " +
	"paid value"

func numbers(name string, values []any) Writer {
	parts := words.Split(name)
	// Up to four decimals are taken for the data's own. More come from a division, unless they are a place on a map.
	most := 4
	if words.HasAny(parts, "lat latitude lon lng longitude") {
		most = 8
	}
	decimals, largest := 0, 0.0
	for _, value := range values {
		if number, ok := table.Float(value); ok {
			decimals, largest = max(decimals, decimalsOf(value)), max(largest, math.Abs(number))
		}
	}
	endless := decimals > most
	if endless || decimals == 1 && (largest >= 1000 || words.HasAny(parts, moneyWords)) {
		decimals = 2
	}
	isYear := words.HasAny(parts, "year yr") && 1000 <= largest && largest <= 2200 && decimals == 0
	isPlain := decimals == 0 && Identifies(name) || isYear && strings.Contains(name, "(")
	return func(value any) string {
		number, ok := table.Float(value)
		size := math.Abs(number)
		if _, isFloat := value.(float64); !ok || isFloat && size >= 1e21 || size != 0 && size < 1e-9 {
			return table.String(value)
		}
		digits := decimals
		if endless && size != 0 && (largest < 1 || size < 0.01) {
			digits = 2 - int(math.Floor(math.Log10(size)))
		}
		exact, _ := new(big.Rat).SetString(table.String(value)) // Float has read it
		// No count or amount is this long, but many an id is.
		if isPlain || decimals == 0 && size >= 1e15 {
			return exact.FloatString(0)
		}
		return words.Group(exact.FloatString(digits))
	}
}

// decimalsOf leaves out a decimal's trailing zeros, and the noise that adding floats leaves.
func decimalsOf(value any) int {
	text := table.String(value)
	if number, isFloat := value.(float64); isFloat {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 13, 64), 64)
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	_, fraction, _ := strings.Cut(text, ".")
	if len(fraction) == 2 {
		return 2 // an amount keeps its cents
	}
	return len(strings.TrimRight(fraction, "0"))
}

var isoDuration = words.Pattern(
	`^(-?)P(?:(-?\d+)Y)?(?:(-?\d+)M)?(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?[\d.]+)S)?)?$`,
)

var units = []struct {
	name    string
	seconds float64
}{{"year", 360 * 86400}, {"month", 30 * 86400}, {"day", 86400}, {"hour", 3600}, {"minute", 60}, {"second", 1}}

// Seconds returns the length of an ISO 8601 duration, with a month as 30 days, and whether it counts months.
func Seconds(value any) (seconds float64, hasMonths, ok bool) {
	text, _ := value.(string)
	parts := isoDuration().FindStringSubmatch(text)
	if parts == nil || strings.Join(parts[2:], "") == "" {
		return 0, false, false
	}
	for i, unit := range units {
		amount, _ := strconv.ParseFloat(parts[i+2], 64) // a part that is absent is zero
		seconds += amount * unit.seconds
	}
	if parts[1] == "-" {
		seconds = -seconds
	}
	return seconds, parts[2]+parts[3] != "", true
}

// duration gives the two largest units.
func duration(value any) string {
	seconds, hasMonths, ok := Seconds(value)
	left := math.Abs(seconds)
	if !ok {
		return table.String(value)
	}
	if left < 60 && left != 1 {
		return strconv.FormatFloat(seconds, 'g', 3, 64) + " seconds"
	}
	var parts []string
	for _, unit := range units {
		count := int(left / unit.seconds)
		if unit.seconds > 86400 && !hasMonths || count == 0 && len(parts) == 0 {
			continue
		}
		left -= float64(count) * unit.seconds
		isLast := len(parts) > 0
		if count > 0 {
			parts = append(parts, words.Count(count, unit.name))
		}
		if isLast {
			break
		}
	}
	if seconds < 0 {
		return "minus " + strings.Join(parts, " ")
	}
	return strings.Join(parts, " ")
}

var money = words.Pattern(`^(-?)[$€£¥]([\d,]+(?:\.\d+)?)$`)

// Amount returns the size of a number, of a duration in seconds, or of a text such as $1,200.50.
func Amount(value any) (float64, bool) {
	text, isText := value.(string)
	if !isText {
		return table.Float(value)
	}
	if parts := money().FindStringSubmatch(text); parts != nil {
		return table.Float(table.Number(parts[1] + strings.ReplaceAll(parts[2], ",", "")))
	}
	seconds, _, ok := Seconds(text)
	return seconds, ok
}
