package fence

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// resolution is the working state of applying a policy to a catalogue.
type resolution struct {
	circumstances
	policy Policy
	source *schema.Catalog
	byID   map[string]*schema.Table
	rules  map[*schema.Table]TableRule
	// hidden holds the tables that the policy hides by name, and those that the plan has to do without.
	hidden map[*schema.Table]bool
	shown  map[string]*shownTable // by ID; a table that does not show has no entry

	credentials, withheld  []string
	heldBack               []heldBack
	hidesAnything, changed bool
}

type shownTable struct {
	rule   TableRule
	listed bool
	// columns are those whose values show in full.
	columns map[string]bool
	masks   map[string]Mask
	filter  *Filter
	// fenced is as in Exposure. A view is expanded if it reads a fenced table, and narrowed if that changes its values.
	fenced, expanded, narrowed bool
	// trimmed is set for a view that reads hidden columns. It is its definition without them.
	trimmed string
	// inherited are the masks that an expanded view's columns have from its tables.
	inherited map[string]Mask
}

// has reports whether a query can name the column.
func (s *shownTable) has(column string) bool { return s.columns[column] || s.masks[column] != "" }

// maskOn returns the last mask that the column's values have been through, if any.
func (s *shownTable) maskOn(column string) Mask {
	if s == nil {
		return ""
	}
	return cmp.Or(s.masks[column], s.inherited[column])
}

func resolve(policy Policy, source *schema.Catalog, under circumstances) (*resolution, error) {
	r := &resolution{
		circumstances: under, policy: policy, source: source, byID: map[string]*schema.Table{},
		rules: map[*schema.Table]TableRule{}, hidden: map[*schema.Table]bool{}, shown: map[string]*shownTable{},
	}
	for _, table := range source.Tables {
		if r.byID[table.ID()] != nil {
			return nil, fault.New(fault.Config, "two tables are both written %q, so a fence cannot tell them apart; rename one", table.ID())
		}
		r.byID[table.ID()] = table
	}
	if err := r.matchTables(); err != nil {
		return nil, err
	}
	for _, table := range source.Tables {
		if err := r.giveUp(table, r.show(table)); err != nil {
			return nil, err
		}
	}
	if err := r.hideParents(); err != nil {
		return nil, err
	}
	if !under.preview {
		r.holdBackChildren()
	}
	if err := r.hideDerived(); err != nil {
		return nil, err
	}
	// These are no secret of the policy's, so nothing that is computed from them is hidden with them.
	maps.DeleteFunc(r.shown, func(id string, shown *shownTable) bool {
		return !shown.listed && !r.showsUnasked(r.byID[id])
	})
	return r, nil
}

// showsUnasked reports whether a table is among those that ShowUnlisted means.
func (r *resolution) showsUnasked(table *schema.Table) bool {
	return !table.OnlyByName() || r.policy.unfenced
}

// show applies the table's own rule.
func (r *resolution) show(table *schema.Table) (err error) {
	rule, listed := r.rules[table]
	if r.hidden[table] || !listed && (!r.policy.ShowUnlisted || r.policy.HideFromData && table.FromData) {
		return nil
	}
	if err := r.failed[table.ID()]; err != nil {
		return err
	}
	if r.displaced(table, rule) || r.unviewed(table) {
		return errOutgrown
	}
	shown := &shownTable{rule: rule, listed: listed, inherited: map[string]Mask{}}
	if shown.columns, err = visibleColumns(table, rule); err != nil {
		return err
	}
	if err := shown.applyMasks(r.source.Dialect, table); err != nil {
		return err
	}
	if shown.filter, err = parseFilter(r.source.Dialect, table.ID(), rule.Rows); err != nil {
		return err
	}
	if err := r.checkCapture(table, shown.filter); err != nil {
		return err
	}
	if r.policy.HideCredentials || listed && rule.Columns == nil {
		r.hideCredentials(table, shown)
	}
	maps.DeleteFunc(shown.columns, func(name string, _ bool) bool { return NamedLikeCopy(rule, name) })
	if r.policy.HideFromData && rule.Columns == nil {
		maps.DeleteFunc(shown.columns, func(name string, _ bool) bool { return table.Column(name).FromData })
	}
	if len(shown.columns)+len(shown.masks) > 0 {
		r.shown[table.ID()] = shown
	}
	return nil
}

// giveUp does without a table if there is a cause. For one that the policy lists, that is an error while the fence opens.
func (r *resolution) giveUp(table *schema.Table, cause error) error {
	if cause == nil {
		return nil
	}
	if _, listed := r.rules[table]; listed {
		if r.opened == nil {
			return cause
		}
		r.hidden[table], r.withheld = true, append(r.withheld, table.Name)
	}
	delete(r.shown, table.ID())
	r.changed = true
	return nil
}

func (r *resolution) matchTables() error {
	// A table that has gone may have been renamed, which matters only where an unlisted one shows.
	mayBeGone := r.opened != nil && !r.policy.ShowUnlisted
	for _, name := range slices.Sorted(maps.Keys(r.policy.Tables)) {
		table, err := r.findTable(name)
		_, twice := r.rules[table]
		switch {
		case err != nil && mayBeGone:
		case err != nil:
			return err
		case twice:
			return fault.New(fault.Config, "the fence lists table %q twice, in two spellings; keep one", table.ID())
		default:
			r.rules[table] = r.policy.Tables[name]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.policy.Hide)) {
		table, err := r.findTable(name)
		_, listed := r.rules[table]
		switch {
		case err != nil: // it could now stand under a name that the policy shows
			return err
		case listed:
			return fault.New(fault.Config, "the fence both shows and hides table %q; remove it from `tables` or from `hide`", table.ID())
		}
		r.hidden[table] = true
	}
	return nil
}

func (r *resolution) findTable(name string) (*schema.Table, error) {
	if table := r.byID[name]; table != nil {
		return table, nil
	}
	if table := r.source.Find(name); table != nil {
		return table, nil
	}
	return nil, fault.New(fault.Config, "the fence names table %q, which this database does not have%s",
		name, correction(name, slices.Sorted(maps.Keys(r.byID))))
}

func visibleColumns(table *schema.Table, rule TableRule) (map[string]bool, error) {
	listed := rule.Columns
	if listed == nil {
		listed = table.ColumnNames()
	}
	visible := make(map[string]bool, len(listed))
	for _, name := range listed {
		column, err := findColumn(table, name)
		if err != nil {
			return nil, err
		}
		visible[column] = true
	}
	for _, name := range slices.Sorted(maps.Keys(rule.Hide)) {
		column, err := findColumn(table, name)
		if err != nil {
			return nil, err
		}
		if rule.Columns != nil && visible[column] {
			return nil, fault.New(fault.Config, "the fence both shows and hides %s.%s; "+
				"remove it from `columns` or from `hide`", table.ID(), column)
		}
		delete(visible, column)
	}
	if len(visible)+len(rule.Mask) == 0 && (rule.Columns != nil || len(rule.Hide) > 0) {
		return nil, fault.New(fault.Config, "the fence shows no column of table %q; list one, or hide the table", table.ID())
	}
	return visible, nil
}

// findColumn returns the exact match, else the only match when case is ignored.
func findColumn(table *schema.Table, name string) (string, error) {
	if table.Column(name) != nil {
		return name, nil
	}
	loose := slices.DeleteFunc(table.ColumnNames(), func(column string) bool { return !strings.EqualFold(column, name) })
	if len(loose) == 1 {
		return loose[0], nil
	}
	return "", fault.New(fault.Config, "the fence names column %q, which table %q does not have%s",
		name, table.ID(), correction(name, table.ColumnNames()))
}

func correction(name string, known []string) string {
	return "; " + words.Suggest(name, known, "correct or remove that entry")
}

// shows reports whether the table and all of these columns of it are visible.
func (r *resolution) shows(table string, columns ...string) bool {
	shown := r.shown[table]
	return shown != nil && !slices.ContainsFunc(columns, func(column string) bool { return !shown.columns[column] })
}
