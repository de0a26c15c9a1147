// Package schema describes a database's tables. It never holds defaults, DDL, row counts or values.
package schema

import (
	"cmp"
	"slices"
	"strings"
)

// Catalog is a database's tables: all of them when an engine reports it, the visible ones when the fence does.
type Catalog struct {
	Dialect Dialect `json:"dialect"`
	// DefaultSchema is the schema whose tables need no qualifier. SQLite has none.
	DefaultSchema string   `json:"-"`
	Tables        []*Table `json:"tables"`
	// Version changes whenever the schema does. It is empty in a visible catalogue, as hidden changes move it too.
	Version string `json:"-"`
}

// Table is a table or a view.
type Table struct {
	// Schema is empty for a table in the catalogue's default schema.
	Schema      string       `json:"schema,omitempty"`
	Name        string       `json:"name"`
	View        bool         `json:"view,omitempty"`
	Comment     string       `json:"comment,omitempty"`
	Columns     []Column     `json:"columns"`
	PrimaryKey  []string     `json:"primary_key,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	Indexes     []Index      `json:"indexes,omitempty"`

	// FromData means that the table was found by looking at the data, as a Redis prefix is.
	FromData bool `json:"-"`
	// Internal means that it is how the engine stores another table, such as the pages of a full-text index.
	Internal bool `json:"-"`
	// Elsewhere means that it is in a database of the same server that the DSN does not name.
	Elsewhere bool `json:"-"`
	// Found has the settings of a file under which it would be read the same with no look at its rows.
	Found map[string]any `json:"-"`
	// Unfenceable says why a file would be refused if some of its rows or columns were hidden.
	Unfenceable string `json:"-"`
	// Unconfirmed says why the names of a file's columns may be a row of its data.
	Unconfirmed string `json:"-"`
	// Lineage is set when the rows come from other tables: a view, a partition or its parent, a full-text index.
	Lineage *Lineage `json:"-"`
	// Native is the engine's own detail. The fence leaves it out of the visible catalogue.
	Native any `json:"-"`
}

// Column is a column of a table.
type Column struct {
	Name string `json:"name"`
	// Type is the type as the database spells it.
	Type    string `json:"type"`
	NotNull bool   `json:"not_null,omitempty"`
	Comment string `json:"comment,omitempty"`
	// Labels are an enum's members, where Type does not list them.
	Labels []string `json:"labels,omitempty"`

	// FromData means that the column was found by looking at the data, as a JSON key is; TypeFromData, that its type was.
	FromData     bool `json:"-"`
	TypeFromData bool `json:"-"`
	// Zoneless means that it holds times of day with their dates, and no zone.
	Zoneless bool `json:"-"`
	// Lineage is set for a generated column.
	Lineage *Lineage `json:"-"`
	// Native is the engine's own detail. The fence leaves it out of the visible catalogue.
	Native any `json:"-"`
}

// IsTimeType reports whether a type, as a database spells it, is one of dates or of points in time.
func IsTimeType(declared string) bool {
	declared = strings.ToLower(declared)
	return strings.HasPrefix(declared, "date") || strings.HasPrefix(declared, "timestamp")
}

// ForeignKey says that Columns refer to RefColumns of RefTable, which is a Table.ID.
type ForeignKey struct {
	Columns    []string `json:"columns"`
	RefTable   string   `json:"ref_table"`
	RefColumns []string `json:"ref_columns"`
}

// Index is a whole-table index on plain columns. It has no name, since a name can mention something hidden.
type Index struct {
	Columns []string `json:"columns"`
	Unique  bool     `json:"unique,omitempty"`
	// Metric is set for an index of vectors: the distance that it is built for, such as "cosine".
	Metric string `json:"metric,omitempty"`
}

// Lineage says what a view or a generated column is computed from.
type Lineage struct {
	Reads []Ref
	// Unknown means that Reads may be incomplete, so the thing is taken to read everything.
	Unknown bool
	// Definition is a view's query, where the engine can run that behind the fence in the view's place.
	Definition string
	// TellsTime means that the view keeps to a statement's time zone only if it is run from Definition.
	TellsTime bool
	// Includes are the IDs of partitions and child tables at any depth, whose rows are also this table's. They count only
	// where the policy names them, so that a parent can be listed without its children.
	Includes []string
}

// Ref names a column of the table with this ID, or with no Column, only its rows.
type Ref struct {
	Table  string
	Column string
}

// ID returns the table's name as a policy writes it: "table", or "schema.table" outside the default schema.
func (t *Table) ID() string {
	if t.Schema == "" {
		return t.Name
	}
	return t.Schema + "." + t.Name
}

// OnlyByName reports whether the table is left out of "all tables", and shows only where a policy lists it.
func (t *Table) OnlyByName() bool { return t.Internal || t.Elsewhere }

// Column returns the column with exactly this name, or nil.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// Find returns the column with exactly this name, else the first that has it in another case, else nil.
func (t *Table) Find(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return cmp.Or(t.Column(name), &t.Columns[i])
	}
	return nil
}

// ColumnNames returns the columns' names in order.
func (t *Table) ColumnNames() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Find returns the table that a person or a model means by name: the exact match, else the only match when quotes are
// ignored, else the only one when case is too, else nil.
func (c *Catalog) Find(name string) *Table {
	bare := strings.NewReplacer(`"`, "", "`", "").Replace(name)
	var unquoted, folded []*Table
	for _, table := range c.Tables {
		id, qualified := table.ID(), cmp.Or(table.Schema, c.DefaultSchema)+"."+table.Name
		switch {
		case id == name:
			return table
		case id == bare || qualified == bare:
			unquoted = append(unquoted, table)
		case strings.EqualFold(id, bare) || strings.EqualFold(qualified, bare):
			folded = append(folded, table)
		}
	}
	switch {
	case len(unquoted) == 1:
		return unquoted[0]
	case len(unquoted) == 0 && len(folded) == 1:
		return folded[0]
	}
	return nil
}
