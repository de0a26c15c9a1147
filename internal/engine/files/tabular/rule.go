package tabular

import (
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/fence"
)

// Rule is what the fence does with a table. A hidden column is no evidence for how another is read. A filtered table
// is read one value at a time, by the settings alone, since each viewer sees other rows.
type Rule struct {
	// Shown, unless it is nil, lists the only visible columns. Hidden includes the masked ones.
	Shown, Hidden []string
	// Masks are by the names in lower case.
	Masks map[string]fence.Mask
	// HidesUnnamed reports whether a column is hidden for what it seems to be, as a password is. It may be nil.
	HidesUnnamed         func(Column) bool
	Filtered, HidesTable bool
	// Sealed means that nothing which a model is told may depend on the data, not even which tables there are.
	Sealed bool
	// Consulted means that a row filter looks rows up in this table.
	Consulted bool
	// Unruled means that the fence does not name the table, and would show all of it.
	Unruled bool
	// Mentioned are the names in the row filters that read this table, and Keys those compared with an attribute.
	Mentioned, Keys []string
	// Pinned are the columns that have one value in all the rows that a viewer sees.
	Pinned []string
}

// Has reports whether the name is among the names, as SQL compares them.
func Has(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (r Rule) hidesSome() bool { return r.Filtered || r.Hidden != nil || r.Shown != nil }

func (r Rule) hides(c Column) bool {
	return Has(r.Hidden, c.Name) || r.Shown != nil && !Has(r.Shown, c.Name) ||
		r.HidesUnnamed != nil && r.HidesUnnamed(c)
}

// knownNames are those that the fence or the settings give this table's columns.
func (t Target) knownNames() []string {
	return slices.Concat(t.Rule.Shown, t.Rule.Hidden, slices.Sorted(maps.Keys(t.Own.Types)))
}
