package tabular

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/paddock/paddock/internal/base/words"
)

// numberFormat is what a cell's format says about the meaning of its number.
type numberFormat struct {
	date, clock, elapsed bool
	// zeros is the width to which a code such as 00000 or 000-00-0000 pads.
	zeros int
	// layouts are such a code as it is shown, if it has marks between its digits. A later one is for more digits.
	layouts []string
	// currency is the sign, the code or the word that an amount is shown with, such as kg or Cr.
	currency string
}

func builtInFormat(n int) numberFormat {
	timeOnly := n >= 18 && n <= 21 || n == 32 || n == 33 || n == 45 || n == 47
	return numberFormat{
		date:    !timeOnly && (n >= 14 && n <= 22 || n >= 27 && n <= 36 || n >= 50 && n <= 58),
		clock:   timeOnly || n == 22,
		elapsed: n == 46,
	}
}

func parseNumberFormat(code string) (f numberFormat) {
	var letters []byte
	f.currency = shownCurrency().FindString(strings.ReplaceAll(code, "[$", "["))
	code = strings.ToLower(code)
	for i := 0; i < len(code) && code[i] != ';'; i++ {
		switch c := code[i]; c {
		case '\\', '_', '*':
			i++
		case '"', '[':
			inner, _, _ := strings.Cut(code[i+1:], map[byte]string{'"': `"`, '[': "]"}[c])
			f.elapsed = f.elapsed || c == '[' && inner != "" && strings.Trim(inner, "hms") == ""
			if c == '"' && strings.ContainsFunc(inner, unicode.IsLetter) {
				f.currency = cmp.Or(f.currency, strings.TrimSpace(inner))
			}
			i += len(inner) + 1
		default:
			letters = append(letters, c)
		}
	}
	plain := string(letters)
	digits := strings.Count(plain, "0") + strings.Count(plain, "#")
	if digits > 0 && !strings.ContainsAny(plain, ":y") && !strings.Contains(plain, "s.0") {
		// It places digits, so any letters are a unit that lacks its quotes, as in 0.00 USD.
		if strings.Trim(plain, "0#-() ") == "" && strings.TrimLeft(plain, "-() ")[0] == '0' {
			f.zeros = digits
		}
		if !strings.Contains(plain, ".") {
			f.layouts = layoutsOf(code)
		}
		return f
	}
	f.clock = strings.ContainsAny(plain, "hs")
	f.date = strings.ContainsAny(plain, "yd") || !f.clock && strings.Contains(plain, "m")
	return f
}

var (
	// codeLayout has five digits or more, and pads them or has a dash, so that it is no amount such as 0 000 or # ##0.
	codeLayout    = words.Pattern(`^\(?(0[-() ./]*([0#][-() ./]*){3,}|([0#][() ]*){2,}-([0#][- ]*){2,})[0#]$`)
	shownCurrency = words.Pattern(currencies)
	bracketed     = words.Pattern(`\[.*?\]|[\\"]`)
)

// layoutsOf reads on after a condition, as in a telephone's [<=9999999]###-####;(###) ###-####.
func layoutsOf(code string) (layouts []string) {
	for section := range strings.SplitSeq(code, ";") {
		layout := bracketed().ReplaceAllString(section, "")
		if strings.Trim(layout, "0#") != "" && codeLayout().MatchString(layout) {
			layouts = append(layouts, layout)
		}
		if !strings.Contains(section, "[<") {
			break
		}
	}
	return layouts
}

// layOut fills the first layout that has room, from the right. Its first place takes any digits that are left over.
func (f numberFormat) layOut(digits string) string {
	var layout, shown string
	for _, layout = range f.layouts {
		if len(digits) <= strings.Count(layout, "0")+strings.Count(layout, "#") {
			break
		}
	}
	for i := len(layout) - 1; i >= 0; i-- {
		switch last := len(digits) - 1; {
		case layout[i] != '0' && layout[i] != '#', last < 0 && layout[i] == '0':
			shown = layout[i:i+1] + shown
		case i == strings.IndexAny(layout, "0#"):
			shown = digits + shown
		case last >= 0:
			shown, digits = digits[last:]+shown, digits[:last]
		}
	}
	return shown
}

// cell returns a stored number as what its format shows it to be.
func (f numberFormat) cell(stored string, from1904 bool) cell {
	if !f.date && !f.clock && f.layouts == nil && len(stored) >= f.zeros && allDigits(strings.TrimPrefix(stored, "-")) {
		return numeric.of(stored) // a float may lack some of its digits
	}
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) {
		return loose(stored)
	}
	instant, isDate := fromSerial(value, from1904)
	switch {
	case f.elapsed || !isDate || !f.date && !f.clock:
	case !f.date && value >= 0 && value < 1:
		return written.of(instant.Format(clockLayout))
	case !f.date && value >= 1 && value < 366: // a sum of times, which has passed 24 hours
		return written.of(strconv.Itoa(int(math.Round(value*24*60*60))/(60*60)) + instant.Format(":04:05"))
	case value == 0 && !from1904: // what a formula makes of an empty date
		return cell{}
	case f.clock || !instant.Equal(instant.Truncate(24*time.Hour)):
		return written.of(instant.Format(stampLayout))
	default:
		return written.of(instant.Format(time.DateOnly))
	}
	if math.Abs(value) >= 1e18 || value != 0 && math.Abs(value) < 1e-18 {
		return numeric.of(strconv.FormatFloat(value, 'e', -1, 64))
	}
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if f.layouts != nil && allDigits(text) {
		return written.of(f.layOut(text))
	}
	if len(text) < f.zeros && allDigits(text) {
		return written.of(strings.Repeat("0", f.zeros-len(text)) + text)
	}
	return numeric.of(text)
}
