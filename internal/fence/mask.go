package fence

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Mask shows a part of each value of a column. The rest is as hidden as a hidden column is.
type Mask string

// The masks. Apply defines them, and each engine does the same in its own SQL.
const (
	MaskDomain Mask = "domain"
	MaskLast4  Mask = "last4"
	MaskYear   Mask = "year"
	MaskHash   Mask = "hash"
)

// maskComments tell a viewer and a model what a masked column holds.
var maskComments = map[Mask]string{
	MaskDomain: "masked: only what follows the @",
	MaskLast4:  "masked: only the last four characters, or " + Stars + " for a short value",
	MaskYear:   "masked: only the year, as a number",
	MaskHash:   "masked: a pseudonym, equal for equal values",
}

// PseudonymLength is how many hexadecimal digits a pseudonym has. Among a billion values, two share one about once in
// two million tables.
const PseudonymLength = 20

// MaskLast4 shows Stars for a value of up to ShortLength characters, such as a PIN, of which four would be most or all.
const (
	ShortLength = 6
	Stars       = "****"
)

// YearPattern finds the part of a date's text that has FourDigits, its year: as in 1985-02-13, in 19850213, or
// standing apart, as in 13 Feb 1985.
const (
	YearPattern = `(^[0-9]{4}-[0-9]{2}|^(19|20)[0-9]{2}(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])($|[^0-9])|` +
		`(^|[^0-9+:])(1[5-9]|2[01])[0-9]{2}($|[^0-9]))`
	FourDigits = `[0-9]{4}`
)

// EndsDomain holds what no domain has. MaskDomain stops there, since an address may stand in a list, a note or a URL.
const EndsDomain = " \t\r\n\"<>(){},;:/|?#&="

var yearPattern, fourDigits = words.Pattern(YearPattern), words.Pattern(FourDigits)

// Apply returns what the mask shows of a value's text: a string, an int64, or nil for NULL.
func (m Mask) Apply(text, key string) any {
	switch at := strings.LastIndex(text, "@"); {
	case m == MaskDomain && at >= 0:
		domain := text[at+1:]
		return domain[:strings.IndexAny(domain+" ", EndsDomain)]
	case m == MaskLast4 && text != "" && utf8.RuneCountInString(text) <= ShortLength:
		return Stars
	case m == MaskLast4:
		characters := []rune(text)
		return string(characters[max(len(characters)-4, 0):])
	case m == MaskYear && yearPattern().MatchString(text):
		year, _ := strconv.ParseInt(fourDigits().FindString(yearPattern().FindString(text)), 10, 64) // they are digits
		return year
	case m == MaskHash:
		sum := sha256.Sum256([]byte(key + text))
		return hex.EncodeToString(sum[:])[:PseudonymLength]
	default:
		return nil
	}
}

// maskKey makes any secret one block of plain characters, which every server can put before a text and hash.
func maskKey(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// describe returns a column as it is seen through the mask.
func (m Mask) describe(column schema.Column) schema.Column {
	masked := schema.Column{Name: column.Name, Type: "text", Comment: maskComments[m]}
	if m == MaskYear {
		masked.Type = "integer"
	}
	if column.Comment != "" {
		masked.Comment += "; " + column.Comment
	}
	return masked
}

var holdsDates = regexp.MustCompile(`(?i)date|timestamp|char|text`)

// applyMasks moves the rule's masked columns out of those whose values show.
func (s *shownTable) applyMasks(dialect schema.Dialect, table *schema.Table) error {
	s.masks = map[string]Mask{}
	for _, name := range slices.Sorted(maps.Keys(s.rule.Mask)) {
		column, err := findColumn(table, name)
		if err != nil {
			return err
		}
		mask, place := s.rule.Mask[name], table.ID()+"."+column
		switch kind := table.Column(column).Type; {
		case maskComments[mask] == "":
			return fault.New(fault.Config, "the mask of %s is %q; write domain, last4, year or hash", place, mask)
		case mask == MaskYear && !dialect.LooseTypes && !holdsDates.MatchString(kind):
			return fault.New(fault.Config, "the mask year needs a date, but %s has the type %s", place, kind)
		case s.masks[column] != "" || s.rule.Columns == nil && !s.columns[column]:
			return fault.New(fault.Config, "the fence masks %s and also hides or masks it again; keep one", place)
		}
		s.masks[column] = mask
		delete(s.columns, column)
	}
	return nil
}
