package fence

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/base/attribute"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Plan is a policy applied to one version of a schema. It is never changed once made.
type Plan struct {
	// Source is the whole catalogue, hidden things included.
	Source *schema.Catalog
	// Visible is all that a viewer or a model may learn of it.
	Visible *schema.Catalog
	// Tables has one entry for each table of Visible, in the same order.
	Tables []*Exposure
	// Attributes are the names that the row filters use, sorted.
	Attributes []string
	// Functions are the operator's additions to the engine's allow-list.
	Functions []string
	// ShowsUnlisted means that a table which is made later may be visible.
	ShowsUnlisted bool
	// PolicyDigest is the same for two policies that ask for the same, whatever the schema.
	PolicyDigest string
	// Zone is the time zone of its statements, or nil for the database's own.
	Zone *time.Location
	// Times is the policy's.
	Times Times
	// Unfenced marks the plan of a Survey, whose statements are the operator's own.
	Unfenced bool

	// MaskKey is what MaskHash puts before each value. It is a secret, to be bound and never spliced.
	MaskKey string

	credentials, withheld []string
	heldBack              []heldBack
	fingerprint           string
	// dataless is set under HideFromData if a column that was found in the data holds a table back. It still has that table.
	dataless *Plan
}

// told returns the plan that the schema and the compiler speak of, which under HideFromData owes nothing to the data.
func (p *Plan) told() *Plan { return cmp.Or(p.dataless, p) }

// Exposure is the visible part of one table.
type Exposure struct {
	Source  *schema.Table
	Visible *schema.Table
	// Filter is nil when every row is visible.
	Filter *Filter
	// Masks holds, by name, the columns of Visible of which only a part shows.
	Masks map[string]Mask
	// Definition is set for a view that must be run from it, as a query through the fence, and never read as it is.
	Definition string
	// Fenced means that something is hidden of the table, or of what it is computed from. How its rows are stored, and
	// what a planner knows of it, then follow from hidden things, so neither may decide anything that a viewer sees.
	Fenced bool
	// Key holds the visible columns that tell its visible rows apart, if the primary key gives such.
	Key []string

	moved map[string]bool
}

// Whole reports whether nothing of the database is hidden.
func (p *Plan) Whole() bool {
	isPartial := func(e *Exposure) bool { return !e.Whole() }
	return len(p.Tables) == len(p.Source.Tables) && !slices.ContainsFunc(p.Tables, isPartial)
}

// Whole reports whether nothing of the table is hidden.
func (e *Exposure) Whole() bool {
	return e.Filter == nil && len(e.Masks) == 0 && len(e.Visible.Columns) == len(e.Source.Columns)
}

// Shows reports whether the values of the column with exactly this name are visible in full.
func (e *Exposure) Shows(column string) bool {
	return e.Visible.Column(column) != nil && e.Masks[column] == ""
}

// Pins reports whether the row filter leaves the column one value.
func (e *Exposure) Pins(column string) bool {
	return e.Filter != nil && slices.ContainsFunc(e.Filter.Pinned, func(name string) bool {
		found, _ := findColumn(e.Source, name)
		return found == column
	})
}

// VisibleOrder returns the columns that the row filter leaves free, if they all show. Sorting visible rows by these is
// the same as sorting by all, and tells nothing hidden.
func (e *Exposure) VisibleOrder(columns []string) []string {
	free := slices.DeleteFunc(slices.Clone(columns), e.Pins)
	if len(free) == 0 {
		free = columns
	}
	if slices.ContainsFunc(free, func(column string) bool { return !e.Shows(column) }) {
		return nil
	}
	return free
}

// newPlan applies the policy, and fails if the policy names something that the catalogue lacks.
func newPlan(policy Policy, source *schema.Catalog, under circumstances) (*Plan, error) {
	source = withoutLedger(source)
	resolved, err := resolve(policy, source, under)
	if err != nil {
		return nil, err
	}
	plan := &Plan{
		Source:        source,
		Visible:       &schema.Catalog{Dialect: source.Dialect, DefaultSchema: source.DefaultSchema, Tables: []*schema.Table{}},
		Functions:     policy.Functions,
		ShowsUnlisted: policy.ShowUnlisted,
		PolicyDigest:  policy.digest(),
		Unfenced:      policy.unfenced,
		Zone:          policy.Zone,
		Times:         policy.Times,
		MaskKey:       maskKey(policy.MaskKey),
		credentials:   resolved.credentials,
		withheld:      resolved.withheld,
		heldBack:      resolved.heldBack,
	}
	digest := sha256.New()
	for _, table := range source.Tables {
		shown := resolved.shown[table.ID()]
		if shown == nil {
			continue
		}
		exposure := resolved.expose(table, shown)
		plan.Tables = append(plan.Tables, exposure)
		plan.Visible.Tables = append(plan.Visible.Tables, exposure.Visible)
		// Strings always encode, and a hash accepts every write.
		_ = json.NewEncoder(digest).Encode(withMasks([]any{table.ID(), exposure.Visible.ColumnNames(), shown.rule.Rows}, shown.masks))
	}
	for use := range plan.uses {
		plan.Attributes = append(plan.Attributes, use.Attribute)
	}
	plan.Attributes = slices.Compact(slices.Sorted(slices.Values(plan.Attributes)))
	plan.fingerprint = hex.EncodeToString(digest.Sum(nil))
	if policy.HideFromData && !under.dataless && plan.heldBack != nil {
		under.dataless = true
		dataless, err := newPlan(policy, source, under)
		if err == nil && len(dataless.heldBack) < len(plan.heldBack) {
			plan.dataless = dataless
		}
		return plan, err
	}
	return plan, nil
}

// uses yields every place where a row filter has an attribute.
func (p *Plan) uses(yield func(Use) bool) {
	for _, exposure := range p.Tables {
		if exposure.Filter != nil && slices.ContainsFunc(exposure.Filter.Uses, func(use Use) bool { return !yield(use) }) {
			return
		}
	}
}

// anybody returns a viewer for whom statements can be compiled.
func (p *Plan) anybody() Attributes {
	viewer := Attributes{}
	for _, name := range p.Attributes {
		viewer[name] = attribute.Values{"0"}
	}
	return viewer
}

func (r *resolution) expose(table *schema.Table, shown *shownTable) *Exposure {
	e := &Exposure{Source: table, Visible: r.project(table), Filter: shown.filter, Masks: shown.masks, Fenced: shown.fenced}
	e.moved = map[string]bool{}
	for _, column := range table.Columns {
		if column.Zoneless && r.moves(table, column.Name) {
			e.moved[column.Name] = true
		}
	}
	if !slices.ContainsFunc(table.PrimaryKey, e.Moves) { // in the hour that the clocks repeat, two times can read alike
		e.Key = e.VisibleOrder(table.PrimaryKey)
	}
	if shown.expanded {
		e.Definition = r.withoutOffsets(table, cmp.Or(shown.trimmed, table.Lineage.Definition))
	}
	if r.policy.HideFromData && table.FromData {
		e.Visible.Comment, e.Visible.PrimaryKey = "", nil // both follow from what was found
	}
	return e
}

// project copies the visible part of a table. A key or index that involves anything hidden is left out whole.
func (r *resolution) project(source *schema.Table) *schema.Table {
	id := source.ID()
	visible := &schema.Table{Schema: source.Schema, Name: source.Name, View: source.View, Comment: source.Comment}
	for _, column := range source.Columns {
		if mask := r.shown[id].maskOn(column.Name); mask != "" && r.shown[id].has(column.Name) {
			visible.Columns = append(visible.Columns, mask.describe(column))
		} else if r.shows(id, column.Name) {
			column.Lineage, column.Native = nil, nil
			visible.Columns = append(visible.Columns, column)
		}
	}
	if r.shows(id, source.PrimaryKey...) {
		visible.PrimaryKey = source.PrimaryKey
	}
	for _, key := range source.ForeignKeys {
		if r.joins(id, key) {
			visible.ForeignKeys = append(visible.ForeignKeys, key)
		}
	}
	for _, index := range source.Indexes {
		if r.shows(id, index.Columns...) {
			visible.Indexes = append(visible.Indexes, index)
		}
	}
	return visible
}

// joins reports whether a query can follow a foreign key: both ends show, or both are pseudonyms.
func (r *resolution) joins(id string, key schema.ForeignKey) bool {
	from, to := r.shown[id], r.shown[key.RefTable]
	return to != nil && slices.EqualFunc(key.Columns, key.RefColumns, func(a, b string) bool {
		return from.columns[a] && to.columns[b] || from.masks[a] == MaskHash && to.masks[b] == MaskHash
	})
}
