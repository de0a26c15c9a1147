package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/engine/postgres/rewrite"
	"github.com/paddock/paddock/internal/fence"
)

// exposure is how one visible table is served.
type exposure struct {
	*fence.Exposure
	relation *relation
	// casts holds what follows an attribute of the filter, by its position, where its type is not left to the server.
	casts map[int]string
	// discreet means that an error while it is read may quote something hidden. It is set by settle.
	discreet bool
}

// maskKey is the attribute under which the key of masks is bound. No filter can name it.
const maskKey = ""

// condition returns the row filter, with bind's placeholders for each attribute.
func (e *exposure) condition(bind rewrite.Binder) string {
	position := 0
	return "(" + e.Filter.Render(func(use fence.Use) string {
		position++
		var values []string
		for _, placeholder := range bind(use.Attribute) {
			values = append(values, "("+placeholder+e.casts[position]+")")
		}
		return cmp.Or(strings.Join(values, ", "), "NULL")
	}) + ")"
}

// query selects the visible columns and rows. It is the only place where a table's real name enters a statement.
func (e *exposure) query(bind rewrite.Binder, rows string, asStored bool) string {
	columns := make([]string, len(e.Visible.Columns))
	for i, column := range e.Visible.Columns {
		name, t := quote(column.Name), e.relation.catalogue.types[e.attribute(column.Name).Type]
		switch mask := e.Masks[column.Name]; {
		case mask != "":
			columns[i] = masked(mask, name, t, bind) + " AS " + name
		case e.Moves(column.Name) && !asStored:
			columns[i] = strings.ReplaceAll(fromUTC, "%", name)
		case !t.inert() && rows == "":
			columns[i] = "CAST(" + name + " AS " + t.plainer() + ") AS " + name
		default:
			columns[i] = name
		}
	}
	from := e.relation.qualified()
	if rows != "" {
		from = "(" + rows + ") AS " + quote(e.relation.Name)
	}
	sql := "SELECT " + strings.Join(columns, ", ") + " FROM " + from
	if e.Filter == nil {
		return sql
	}
	return sql + " WHERE " + e.condition(bind)
}

// fromUTC makes an instant of the column at %. The first year and the last stand for "never", and keep their reading.
const fromUTC = `CASE WHEN pg_catalog.date_part('year', %) OPERATOR(pg_catalog.=) ANY ('{1,9999}') ` +
	`THEN pg_catalog.timestamptz(%) ELSE pg_catalog.timezone('UTC', %) END AS %`

// masked returns the expression for a masked column. None can fail, so none can quote what it covers.
func masked(mask fence.Mask, column string, t *dataType, bind rewrite.Binder) string {
	if t.class(0) == rewrite.Numeric {
		column = "pg_catalog.trim_scale(" + column + ")" // 5.0 equals 5
	}
	text := "CAST(" + column + ` AS pg_catalog.text) COLLATE pg_catalog."C"`
	switch mask {
	case fence.MaskDomain:
		text = "pg_catalog.substring(" + text + ", '@([^@" + fence.EndsDomain + "]*)[^@]*$')"
	case fence.MaskLast4:
		const length = "pg_catalog.length(%[1]s) OPERATOR(pg_catalog.%[2]s) %[3]d"
		text = fmt.Sprintf("CASE WHEN %s AND %s THEN '%s' ELSE pg_catalog.right(%s, 4) END",
			fmt.Sprintf(length, text, ">", 0), fmt.Sprintf(length, text, "<=", fence.ShortLength), fence.Stars, text)
	case fence.MaskYear:
		around := "pg_catalog.substring(" + text + ", '" + fence.YearPattern + "')"
		return "CAST(pg_catalog.substring(" + around + ", '" + fence.FourDigits + "') AS pg_catalog.int4)"
	default:
		keyed := "pg_catalog.textcat(" + bind(maskKey)[0] + ", " + text + ")"
		bytes := "pg_catalog.decode(pg_catalog.replace(" + keyed + `, '\', '\\'), 'escape')`
		text = fmt.Sprintf("pg_catalog.left(pg_catalog.encode(pg_catalog.sha256(%s), 'hex'), %d)", bytes, fence.PseudonymLength)
	}
	return text + ` COLLATE pg_catalog."default"`
}

func (e *exposure) attribute(name string) *attribute {
	return e.Source.Column(name).Native.(*attribute)
}

// settle decides how the table is guarded.
func (e *exposure) settle() *rewrite.Table {
	r := e.relation
	family := append(r.descendants(), r)
	virtual := slices.ContainsFunc(family, func(r *relation) bool { return r.Kind != view && r.mayFail() })
	foreign := slices.ContainsFunc(family, func(r *relation) bool { return r.Kind == foreignTable })
	table := &rewrite.Table{
		ID: r.id, Schema: r.Schema, Name: r.Name, PrimaryKey: e.Visible.PrimaryKey, Select: e.query,
		Definition: e.Definition, Ordered: e.Definition != "" && e.Filter == nil,
		ConvertsUTC: fence.ConvertsUTC(e.Definition),
		Computed:    r.Kind == view || virtual || foreign || r.RowSecurity,
		Bare:        !e.Fenced && len(family) == 1 && (r.Kind == plainTable || r.Kind == materialized) && !r.RowSecurity,
	}
	if len(family) == 1 || r.Kind == partitioned { // a child table can repeat its parent's keys
		table.Key = e.Key
	}
	fallible := e.Definition == "" && (virtual || slices.ContainsFunc(r.underneath(), (*relation).mayFail))
	switch {
	case !e.Fenced:
	case e.filterMayFail(), fallible && (e.Filter != nil || r.Kind == view):
		table.Guard = rewrite.Sealed
	default:
		table.Guard = rewrite.Barrier
	}
	e.discreet = table.Guard == rewrite.Sealed || (virtual || foreign) && !e.Whole()
	searchable := len(r.approximateIndexes()) > 0 || e.Fenced && !fallible
	for _, visible := range e.Visible.Columns {
		column := rewrite.Column{Name: visible.Name}
		if a := e.attribute(visible.Name); e.Shows(a.Name) {
			t := r.catalogue.types[a.Type]
			column.Indexed, column.Sized = e.indexed(a), strings.HasSuffix(a.Spelling, ")")
			if searchable {
				column.Vector = a.vector(t)
			}
			if t.ungroupable() {
				column.Ungroupable = t.plainer()
			}
			if !fallible && !a.Loose {
				column.Class = t.class(a.Collation)
			}
		}
		table.Columns = append(table.Columns, column)
	}
	return table
}

func (e *exposure) filterMayFail() bool {
	if e.Filter == nil {
		return false
	}
	shape := rewrite.ReadFilter(e.condition(func(string) []string { return []string{"$1"} }))
	return shape.Fallible || slices.ContainsFunc(shape.Tables, e.relation.catalogue.namesFallibleView)
}

// indexed reports whether an index of visible columns leads with this one, after any that the filter fixes.
func (e *exposure) indexed(a *attribute) bool {
	return slices.ContainsFunc(e.relation.indexes, func(i *index) bool {
		key := e.relation.names(i.Columns[:i.Keys])
		return !i.Partial && len(key) == i.Keys && slices.Index(e.VisibleOrder(key), a.Name) == 0
	})
}

// mayFail reports whether reading the relation evaluates something that can fail.
func (r *relation) mayFail() bool {
	if r.Kind != view {
		return slices.ContainsFunc(r.columns, func(a *attribute) bool { return a.Virtual })
	}
	return r.definition.Converts || slices.ContainsFunc(r.definition.Functions, func(f function) bool { return !f.Leakproof })
}

func (c *catalogue) namesFallibleView(name string) bool {
	return slices.ContainsFunc(c.ordered, func(r *relation) bool {
		return r.Name == name && slices.ContainsFunc(r.underneath(), (*relation).mayFail)
	})
}
