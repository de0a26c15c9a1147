package fence

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/sql/schema"
)

// hideDerived hides each view and generated column that is computed from something hidden, unless it is a view that
// can be expanded: run from its definition, on what the viewer sees of its tables. One decision can change another, so
// it repeats until nothing changes. This is a guarantee: lineage that is unknown counts as reading everything.
func (r *resolution) hideDerived() error {
	for r.changed = true; r.changed; {
		r.changed = false
		r.hidesAnything = slices.ContainsFunc(r.source.Tables, r.hidesPartOf)
		for _, table := range r.source.Tables {
			shown := r.shown[table.ID()]
			if shown == nil {
				continue
			}
			if err := r.giveUp(table, r.hideDerivedIn(table, shown)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *resolution) hideDerivedIn(table *schema.Table, shown *shownTable) error {
	r.raise(&shown.fenced, r.hidesPartOf(table) || r.readsFenced(table.Lineage))
	if shown.rule.ShowDerived || r.holdsBackView(table) {
		return nil
	}
	cause := r.taint(table.Lineage, nil)
	if table.Lineage != nil && table.Lineage.Definition != "" {
		r.raise(&shown.narrowed, cause != "")
		r.raise(&shown.expanded, r.readsFenced(table.Lineage) || r.tellsTime(table))
		cause = r.absentFrom(table.Lineage)
	}
	if cause != "" {
		if err := r.trim(table, shown, cause); err != nil {
			return err
		}
	}
	if shown.expanded {
		if err := r.inheritMasks(table, shown); err != nil {
			return err
		}
	}
	for _, column := range table.Columns {
		cause := r.taint(column.Lineage, table)
		switch {
		case cause == "" || !shown.has(column.Name):
		case shown.rule.Columns != nil || shown.masks[column.Name] != "":
			return derivedError(table.ID()+"."+column.Name, cause)
		default:
			delete(shown.columns, column.Name)
			r.changed = true
		}
	}
	if len(shown.columns)+len(shown.masks) == 0 {
		delete(r.shown, table.ID())
	}
	return nil
}

// trim has a view do without the hidden columns that it reads, if it can and its own rule does not show them.
func (r *resolution) trim(view *schema.Table, shown *shownTable, cause string) error {
	definition, passed := r.withoutHidden(view, shown.filter)
	if definition == "" {
		return derivedError(view.ID(), cause)
	}
	passed = slices.DeleteFunc(passed, func(column string) bool { return !shown.has(column) })
	if len(passed) > 0 {
		return fault.New(fault.Config, "the fence lists the view %s, which passes on %s; in the view's rule too, hide %s",
			view.ID(), cause, strings.Join(passed, ", "))
	}
	shown.trimmed = definition
	return nil
}

func (r *resolution) raise(flag *bool, holds bool) {
	if holds && !*flag {
		*flag, r.changed = true, true
	}
}

// absentFrom names what lineage reads that no query could, if anything.
func (r *resolution) absentFrom(lineage *schema.Lineage) string {
	for _, ref := range lineage.Reads {
		switch shown := r.shown[ref.Table]; {
		case r.byID[ref.Table] == nil && !r.hidesAnything:
			// It reads what no policy could name, such as a system table, and the operator hides nothing.
		case shown == nil:
			return "the hidden table " + ref.Table
		case ref.Column != "" && !shown.has(ref.Column):
			return "the hidden column " + ref.Table + "." + ref.Column
		}
	}
	return ""
}

// taint names the hidden thing that lineage reads, if any. A generated column is computed within one row of its own
// table, so that table's row filter does not taint it.
func (r *resolution) taint(lineage *schema.Lineage, own *schema.Table) string {
	if lineage == nil {
		return ""
	}
	if lineage.Unknown && r.hidesAnything {
		return "sources that paddock cannot trace, which may be hidden"
	}
	for _, ref := range lineage.Reads {
		switch shown := r.shown[ref.Table]; {
		case shown == nil:
		case shown.masks[ref.Column] != "":
			return "the masked column " + ref.Table + "." + ref.Column
		case shown.narrowed:
			return "all of the view " + ref.Table + ", of which a viewer sees a part"
		case shown.filter != nil && r.byID[ref.Table] != own:
			return "all rows of " + ref.Table + ", which has a row filter"
		}
	}
	return r.absentFrom(lineage)
}

// readsFenced reports whether something is hidden of any table that lineage reads.
func (r *resolution) readsFenced(lineage *schema.Lineage) bool {
	if lineage == nil || !r.hidesAnything {
		return false
	}
	return lineage.Unknown || slices.ContainsFunc(lineage.Reads, func(ref schema.Ref) bool {
		return r.shown[ref.Table] == nil || r.shown[ref.Table].fenced
	})
}

// hideParents hides each table that would show what the policy hides of one of its partitions or child tables.
func (r *resolution) hideParents() error {
	for _, table := range r.source.Tables {
		parent := r.shown[table.ID()]
		if parent == nil || parent.rule.ShowDerived || table.Lineage == nil {
			continue
		}
		children := table.Lineage.Includes
		i := slices.IndexFunc(children, func(id string) bool { return r.hidden[r.byID[id]] || r.narrower(id, parent) })
		if i < 0 {
			continue
		}
		err := derivedError(table.ID(), "its child table "+children[i]+", of which the fence hides more")
		if err := r.giveUp(table, err); err != nil {
			return err
		}
	}
	return nil
}

// narrower reports whether the child has a rule that hides something which its parent shows.
func (r *resolution) narrower(id string, parent *shownTable) bool {
	child := r.shown[id]
	if child == nil || !child.listed {
		return false
	}
	showsLess := func(c schema.Column) bool {
		return parent.has(c.Name) && !child.columns[c.Name] && (!child.has(c.Name) || child.masks[c.Name] != parent.masks[c.Name])
	}
	return child.filter != nil && child.rule.Rows != parent.rule.Rows || slices.ContainsFunc(r.byID[id].Columns, showsLess)
}

func (r *resolution) hidesPartOf(table *schema.Table) bool {
	shown := r.shown[table.ID()]
	return shown == nil || shown.filter != nil || len(shown.columns) < len(table.Columns)
}

func derivedError(name, cause string) error {
	return fault.New(fault.Config, "the fence lists %s, which is computed from %s; "+
		"remove it, or add `derived: show` to its table", name, cause)
}
