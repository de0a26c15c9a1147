package fence

import (
	"slices"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/sql/schema"
)

// In SQL, a subquery's own table has the first claim on a bare name. Where that table's columns are found in its data,
// as Redis fields and JSON keys are, one hidden row with a new field would take over a name that was meant for an outer
// table, and so rewrite the row filter. Such a name must therefore be written in full.

// checkCapture fails if the table's row filter has a bare name that data could take over.
func (r *resolution) checkCapture(table *schema.Table, filter *Filter) error {
	if filter == nil {
		return nil
	}
	code, scopes := filter.code, [][]*schema.Table{{table}}
	var opensScope []bool
	for i := range code {
		switch {
		case code.is(i, "("):
			opensScope = append(opensScope, code.is(i+1, "SELECT"))
			if code.is(i+1, "SELECT") {
				scopes = append(scopes, code.tablesFrom(i+1, r.source))
			}
		case code.is(i, ")"):
			if opensScope[len(opensScope)-1] {
				scopes = scopes[:len(scopes)-1]
			}
			opensScope = opensScope[:len(opensScope)-1]
		case code.isName(i) && !code.is(i-1, ".", "AS", "FROM", "JOIN") && !code.is(i+1, ".", "("):
			if owner, rival := rivalFor(code.name(i), scopes); rival != nil {
				return fault.New(fault.Config, "the row filter of table %q has %s in a subquery of %s, whose data could come to "+
					"have a field of that name; write %s.%[2]s", table.ID(), code[i].Text, rival.ID(), owner.Name)
			}
		}
	}
	return nil
}

// rivalFor returns the table that has the column, and one further in whose data could bring it too, if there are both.
func rivalFor(name string, scopes [][]*schema.Table) (owner, rival *schema.Table) {
	for _, tables := range slices.Backward(scopes) {
		for _, table := range tables {
			if _, err := findColumn(table, name); err == nil {
				return table, rival
			}
		}
		for _, table := range tables {
			if slices.ContainsFunc(table.Columns, func(c schema.Column) bool { return c.FromData }) || table.FromData {
				rival = table
			}
		}
	}
	return nil, nil
}

// tablesFrom returns the tables that the query which starts here reads from, outside its own subqueries.
func (t tokens) tablesFrom(start int, catalog *schema.Catalog) (tables []*schema.Table) {
	depth, inFrom := 0, false
	for i := start; i < len(t) && depth >= 0; i++ {
		switch {
		case t.is(i, "("):
			depth++
		case t.is(i, ")"):
			depth--
		case depth > 0:
		case t.is(i, "FROM", "SELECT", "WHERE"):
			inFrom = t.is(i, "FROM")
		case inFrom && t.isName(i) && t.is(i-1, "FROM", "JOIN", ","):
			if table := catalog.Find(t.name(i)); table != nil {
				tables = append(tables, table)
			}
		}
	}
	return tables
}
