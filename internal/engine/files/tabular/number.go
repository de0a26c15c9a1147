package tabular

import (
	"math"
	"math/big"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/paddock/paddock/internal/base/words"
)

// The decimal marks, as indexes.
const (
	point = iota
	comma
	noMark
)

var markNames = []string{point: "point", comma: "comma"}

// numeral is text that may be a number.
type numeral struct {
	// plain is the number by each decimal mark as strconv reads it, or empty where it is none.
	plain [2]string
	// unit is a currency, % or a word after the number.
	unit string
	// code is set for what would lose something as a number: 007, +4930123456, 192.168.100.200, 12E3.
	code bool
	// remark is what was assumed in reading it.
	remark string
}

const currencies = `(?:[A-Z]{0,3}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|` +
	`ZAR|SGD|HKD|AED|Rs\.?|Rp\.?|RM|kr\.?|Fr\.|zł|Kč|Ft|円|元|원)`

var (
	// dressed has a number's parts: signs, a currency, the digits, an exponent, a dash for no cents, a unit, a sign.
	// A word with a capital is no unit, as in 7 Eleven.
	dressed = words.Pattern(`^([-+(]?) ?(` + currencies + `?) ?([-+(]?)([\d.,' ]*\d|-)([eE][-+]?\d{1,3})?` +
		`([.,]--?|/-|\.)?(\)?)( ?(?:%|` + currencies + `)| (?:[\p{Ll}\p{Lo}°][\pL/²³]{0,9}|[A-Z]{1,3})\.?)?([-)]?)$`)
	currency = words.Pattern(`^` + currencies + `$`)
	// scaling words multiply a number or give it a sign, each in more than one way.
	scaling = words.Pattern(`^([万萬億亿만억].*|(?i:k|m[dl]?n|mld|b|bn|mio|mrd|tsd|тыс|млн|млрд|` +
		`thousand|[mb]illi(?:on|ard)\pL*|lakhs?|crores?|cr|dr|[ap]m))\.?$`)
	// grouped has digits in threes, or as in India in twos before the last three, by each mark.
	grouped = [2]func() *regexp.Regexp{
		words.Pattern(`^[1-9](\d{0,2}((,\d{3})+|( \d{3})+|('\d{3})+)|\d?(,\d\d)+,\d{3})(\.\d+)?$`),
		words.Pattern(`^[1-9]\d{0,2}((\.\d{3})+|( \d{3})+|('\d{3})+)(,\d+)?$`),
	}
)

// scanNumber reads a number as people write one.
func scanNumber(c cell) (n numeral) {
	text := trim(c.Text)
	unsigned := strings.TrimPrefix(text, "-")
	digits := countDigits(unsigned)
	switch {
	case c.Form == numeric, digits > 0 && digits == len(unsigned) && unsigned[0] != '0',
		digits == 0 && (strings.EqualFold(unsigned, "inf") || strings.EqualFold(unsigned, "infinity")):
		n.plain[point], n.plain[comma] = text, text
	case c.Form == nested, len(text) > 400:
	case digits == 0 && !strings.ContainsFunc(text, unicode.IsDigit) && !strings.Contains(text, "-"):
	case isPlain(strings.ReplaceAll(unsigned, ",", "")) && n.scanDigits(unsigned):
		n.surround(text[:len(text)-len(unsigned)], "")
	case !isBroken(text):
		n.scanDressed(strings.Map(plainRune, text))
	}
	return n
}

// isBroken reports whether digits lie on both sides of what no number holds, as in a hash, a date or an address.
func isBroken(text string) bool {
	inner := strings.TrimFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	return strings.ContainsFunc(inner, func(r rune) bool {
		return r == '/' || r > '9' && r <= 'z' && r != 'e' && r != 'E'
	})
}

func plainRune(r rune) rune {
	switch {
	case r == '−', r == '–', r == '—':
		return '-'
	case unicode.Is(unicode.Cf, r): // such as a mark of the writing's direction
		return -1
	case r == '’':
		return '\''
	case unicode.Is(unicode.Zs, r):
		return ' '
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	case r >= '٠' && r <= '٩', r >= '۰' && r <= '۹':
		return '0' + r%16
	default:
		return r
	}
}

func (n *numeral) scanDressed(text string) {
	parts := dressed().FindStringSubmatch(strings.Join(strings.Fields(text), " "))
	if parts == nil {
		return
	}
	sign, digits, exponent := parts[1]+parts[3]+parts[7]+parts[9], parts[4], parts[5]
	n.unit = parts[2] + strings.TrimSpace(parts[8])
	if digits == "-" && n.isMoney() { // how an accounting format shows zero
		digits = "0"
	}
	if !slices.Contains([]string{"", "+", "-", "()"}, sign) || scaling().MatchString(strings.TrimSpace(parts[8])) ||
		parts[2] != "" && parts[8] != "" && !n.isMoney() || parts[6] == "." && n.unit == "" || !n.scanDigits(digits) {
		*n = numeral{}
		return
	}
	if strings.HasPrefix(parts[6], ",") && strings.Contains(digits, ".") { // 2.000,- shows its decimal mark
		n.plain[point] = ""
	} else if strings.HasPrefix(parts[6], ".") && strings.Contains(digits, ",") {
		n.plain[comma] = ""
	}
	isWhole := !strings.ContainsAny(digits, ".,")
	isPhone, isPartNumber := sign == "+" && len(digits) > 6, exponent != "" && allDigits(exponent[1:])
	n.code = n.code || isWhole && (isPhone || isPartNumber)
	if n.unit == "%" && exponent == "" {
		exponent = "e-2"
	}
	if sign == "()" {
		sign, n.remark = "-", "numbers in brackets are read as negative"
	}
	n.surround(strings.TrimPrefix(sign, "+"), exponent)
}

// scanDigits reads digits with their separators.
func (n *numeral) scanDigits(text string) bool {
	for mark, character := range [...]string{point: ".", comma: ","} {
		whole, fraction, marked := strings.Cut(text, character)
		mayBeGrouped := len(whole) > 4 && !unicode.IsDigit(rune(whole[len(whole)-4]))
		switch {
		case !allDigits(fraction) || marked && fraction == "":
		case allDigits(whole) && mark == point:
			n.plain[mark] = text
		case allDigits(whole) || mayBeGrouped && grouped[mark]().MatchString(text):
			n.plain[mark] = strings.TrimSuffix(onlyDigits(whole)+"."+fraction, ".")
		}
	}
	n.code = len(text) > 1 && text[0] == '0' && unicode.IsDigit(rune(text[1]))
	if strings.Count(text, ".") == 3 {
		_, err := netip.ParseAddr(text)
		n.code = err == nil
	}
	return n.isNumber()
}

func (n *numeral) surround(sign, exponent string) {
	for mark, plain := range n.plain {
		if plain != "" {
			n.plain[mark] = sign + plain + exponent
		}
	}
}

// isShortened reports whether a number is written as a spreadsheet saves a long one: 4.00638E+12.
func isShortened(c cell) bool {
	return c.Form == written && len(c.Text) < 13 && strings.Contains(c.Text, "E+1")
}

// countDigits counts those with which the text starts.
func countDigits(text string) (count int) {
	for count < len(text) && text[count]-'0' <= 9 {
		count++
	}
	return count
}

func allDigits(text string) bool { return countDigits(text) == len(text) }

// isPlain reports whether text is digits, with at most one point.
func isPlain(text string) bool {
	rest := text[countDigits(text):]
	return rest == "" || rest[0] == '.' && allDigits(rest[1:])
}

func onlyDigits(text string) string {
	if allDigits(text) {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), "")
}

func (n numeral) isNumber() bool { return n.plain[point] != "" || n.plain[comma] != "" }

func (n *numeral) isMoney() bool { return n.unit != "" && currency().MatchString(n.unit) }

// isAmbiguous reports whether the marks give two different numbers, as they do for 1,234.
func (n *numeral) isAmbiguous() bool {
	return n.plain[point] != "" && n.plain[comma] != "" && n.plain[point] != n.plain[comma]
}

// quickNumber reads the commonest kind, which has one reading: up to 15 digits, and no point that may mark thousands.
func quickNumber(text string) (value float64, decimals int, ok bool) {
	digits := int64(0)
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9 && i < 15:
			digits = 10*digits + int64(c-'0')
		case c == '.' && decimals == 0 && i > 0 && i < len(text)-1:
			decimals = len(text) - i - 1
		default:
			return 0, 0, false
		}
	}
	if text == "" || decimals == 3 {
		return 0, 0, false
	}
	return float64(digits) / math.Pow10(decimals), decimals, true
}

// toFloat gives infinity for what is out of range.
func toFloat(plain string) float64 {
	value, _ := strconv.ParseFloat(plain, 64)
	return value
}

// toReal also reports whether the float lacks some of the digits that were written.
func toReal(plain string) (value float64, rounded bool) {
	value = toFloat(plain)
	if len(plain) <= 15 {
		return value + 0, false // which is never -0
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(plain), "e")
	digits := strings.Trim(onlyDigits(mantissa), "0")
	kept, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'e', max(len(digits)-1, 0), 64), "e")
	return value, digits != "" && onlyDigits(kept) != digits
}

// toInteger fails for a fraction, and for what does not fit in 64 bits.
func toInteger(plain string) (int64, bool) {
	if value, err := strconv.ParseInt(plain, 10, 64); err == nil {
		return value, true
	}
	if size, _ := toReal(plain); math.Abs(size) > 1e19 || size == 0 {
		return 0, size == 0
	}
	exact, ok := new(big.Rat).SetString(plain)
	if !ok || !exact.IsInt() {
		return 0, false
	}
	return exact.Num().Int64(), exact.Num().IsInt64()
}

var (
	truths = map[string]int64{
		"true": 1, "wahr": 1, "vrai": 1, "verdadero": 1, "false": 0, "falsch": 0, "faux": 0, "falso": 0,
	}
	// givenTruths count only in a column that was given the type.
	givenTruths = map[string]int64{"1": 1, "yes": 1, "y": 1, "t": 1, "on": 1, "0": 0, "no": 0, "n": 0, "f": 0, "off": 0}
	// nullWords are the usual ways to write that a number or a date is missing.
	nullWords = strings.Split(`|NA|N/A|N.A.|<NA>|NaN|NaT|NULL|None|nil|\N|-|--|–|—|.|?|tbd|tba|tbc|`+
		`#N/A|#DIV/0!|#VALUE!|#REF!|#NAME?|#NUM!|#NULL!|0000-00-00|0000-00-00 00:00:00`, "|")
)

func isTruth(text string) bool {
	_, ok := truths[strings.ToLower(text)]
	return ok
}

func isNullWord(text string) bool {
	if len(text) >= 20 || countDigits(strings.TrimPrefix(text, "-")) > 0 && !strings.HasPrefix(text, "0000-") {
		return false
	}
	return Has(nullWords, text)
}
