package fence

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/base/attribute"
)

// Policy says what a query can reach. The zero value shows nothing.
type Policy struct {
	// ShowUnlisted shows the tables that neither Tables nor Hide names.
	ShowUnlisted bool
	// Tables are the visible tables, by "table" or "schema.table".
	Tables map[string]TableRule
	// Hide names hidden tables, each with the promise that hiding it keeps, which may be empty.
	Hide map[string]string
	// HideCredentials also hides every column that is named like a credential.
	HideCredentials bool
	// HideFromData also hides each table and column that was found by looking at the data, unless Tables lists it.
	HideFromData bool
	// SendsNoRows withholds a file whose first row may be data, since that would reach a model as the columns' names.
	SendsNoRows bool
	// Functions are allowed besides the engine's own list of pure functions. The operator vouches for them.
	Functions []string
	// Zone is the time zone in which statements tell the time. With nil they keep the database's own.
	Zone *time.Location
	// Times is the clock of the times that are stored with no zone. It counts only where there is a Zone.
	Times Times
	// MaskKey is the secret behind MaskHash. Without one, pseudonyms last only as long as the fence is open.
	MaskKey string

	unfenced bool
}

// digest leaves out the promises and the order of lists, which change nothing of what is visible.
func (p Policy) digest() string {
	tables := map[string]any{}
	for name, rule := range p.Tables {
		columns, hidden := slices.Sorted(slices.Values(rule.Columns)), slices.Sorted(maps.Keys(rule.Hide))
		tables[name] = withMasks([]any{rule.Columns == nil, columns, hidden, rule.Rows, rule.ShowDerived}, rule.Mask)
		if rule.Columns == nil && len(rule.Harmless) > 0 {
			tables[name] = []any{tables[name], slices.Sorted(slices.Values(rule.Harmless))}
		}
	}
	// Strings always encode.
	encoded, _ := json.Marshal([]any{
		p.ShowUnlisted, tables, slices.Sorted(maps.Keys(p.Hide)), p.HideCredentials,
		slices.Sorted(slices.Values(p.Functions)),
	})
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// withMasks leaves a digest as it is for a table with none, since stored answers and Trino's rules are tied to it.
func withMasks(facts []any, masks map[string]Mask) []any {
	if len(masks) == 0 {
		return facts
	}
	return append(facts, masks)
}

// TableRule says how much of a table is visible. The zero value shows all of it.
type TableRule struct {
	// Columns, if not nil, are the only visible columns, so that a column added later stays hidden.
	Columns []string
	// Hide names hidden columns, each with the promise that hiding it keeps, which may be empty.
	Hide map[string]string
	// Mask names columns of which only a part shows. Columns need not list them.
	Mask map[string]Mask
	// Harmless names columns that only look like credentials. Without Columns, the others of that look are hidden.
	Harmless []string
	// Rows is an SQL condition that visible rows meet. It may use hidden things, and viewer attributes such as :tenant.
	Rows string
	// ShowDerived serves a view, or generated columns, as the database computes them, hidden things included.
	ShowDerived bool
}

// Attributes describe the viewer to the row filters.
type Attributes = attribute.Set
