package glossary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// hiddenNames finds hidden tables and columns in prose. It is a courtesy that catches slips: prose can describe
// anything without naming it.
//
// Tables and columns are named with ordinary words, so a hidden "notes" must not forbid that word. A word counts as a
// name only when it is written like one: people.salary, write_up, writeUp, `salary`, or "the salary column".
type hiddenNames struct {
	// Both map a spelling in lower case to the thing's full name. A name that something visible has too is not in bare.
	full, bare map[string]string
}

func newHiddenNames(hidden []schema.Ref, visible *schema.Catalog) hiddenNames {
	h := hiddenNames{full: map[string]string{}, bare: map[string]string{}}
	for _, ref := range hidden {
		name := strings.TrimSuffix(ref.Table+"."+ref.Column, ".")
		h.full[strings.ToLower(name)] = name
		table := ref.Table[strings.Index(ref.Table, ".")+1:]
		h.full[strings.ToLower(strings.TrimSuffix(table+"."+ref.Column, "."))] = name
		if own := strings.ToLower(cmp.Or(ref.Column, table)); h.bare[own] == "" {
			h.bare[own] = name
		}
	}
	for _, table := range visible.Tables {
		delete(h.bare, strings.ToLower(table.Name))
		for _, column := range table.Columns {
			delete(h.bare, strings.ToLower(column.Name))
			delete(h.full, strings.ToLower(table.ID()+"."+column.Name))
		}
	}
	return h
}

const namePart = "(?:`[^`]+`|[\\pL\\pN_$]+)"

var namePattern = words.Pattern(namePart + `(?:\.` + namePart + `)*`)

// namedIn returns the first hidden thing that the text names, or nothing.
func (h hiddenNames) namedIn(text string) string {
	names := namePattern().FindAllString(strings.ReplaceAll(text, `"`, ""), -1)
	isKind := func(i int) bool {
		return 0 <= i && i < len(names) && slices.Contains([]string{"table", "column", "field"}, strings.ToLower(names[i]))
	}
	for i, written := range names {
		name := strings.ToLower(strings.ReplaceAll(written, "`", ""))
		if parts := strings.Split(name, "."); len(parts) > 1 {
			if hidden := cmp.Or(h.full[name], h.full[strings.Join(parts[len(parts)-2:], ".")]); hidden != "" {
				return hidden
			}
		}
		for part := range strings.SplitSeq(written, ".") {
			likeName := strings.ContainsAny(part, "`_") || len(words.Split(part)) > 1 || isKind(i-1) || isKind(i+1)
			if hidden := h.bare[strings.ToLower(strings.Trim(part, "`"))]; hidden != "" && likeName {
				return hidden
			}
		}
	}
	return ""
}
