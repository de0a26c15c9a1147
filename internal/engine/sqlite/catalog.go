package sqlite

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/sql/schema"
)

// storage is how a table is kept in the file. It is the Native of a schema.Table.
type storage struct {
	sql string
	// root is the first page of the table's tree, or 0 for a view or a virtual table.
	root    int
	virtual bool
	// rowidAlias is the INTEGER PRIMARY KEY column, if there is one.
	rowidAlias string
	// primary is the index of any other primary key, and clustered is the same in a WITHOUT ROWID table, whose tree it is.
	primary, clustered *index
	indexes            []*index
	// stamped are the columns whose default is the present time in UTC, and stampedLocally in local time.
	stamped, stampedLocally []string
	// fed is set for a table whose rows a feed supplies.
	fed *fedTable
}

type index struct {
	name            string
	root            int
	unique, partial bool
	key             []keyColumn
	// mentions holds the table's columns that the index is keyed on, computed from or restricted by.
	mentions []string
}

type keyColumn struct {
	name       string // empty for an expression
	descending bool
	collation  string // folded
}

func storageOf(table *schema.Table) *storage { return table.Native.(*storage) }

// inspection is the working state of reading a file's catalogue.
type inspection struct {
	*source
	tables  []*schema.Table
	byName  map[string]*schema.Table // folded
	indexes map[string]indexEntry
}

type indexEntry struct {
	root int
	sql  string
}

func inspect(s *source) (*schema.Catalog, error) {
	in := &inspection{source: s, byName: map[string]*schema.Table{}, indexes: map[string]indexEntry{}}
	if err := forEach(s.conn, "SELECT type, name, rootpage, sql FROM "+s.alias+".sqlite_schema ORDER BY name", in.addEntry); err != nil {
		return nil, err
	}
	for _, table := range in.tables {
		err := in.describe(table)
		if storageOf(table).root == 0 && errors.Is(err, sqlite3.ERROR) {
			// A broken view, or a module that this SQLite lacks. With no columns it is never shown, yet a policy can name it.
			table.Columns = nil
		} else if err != nil {
			return nil, err
		}
	}
	for _, table := range in.tables {
		in.resolveForeignKeys(table)
	}
	if err := in.traceLineage(); err != nil {
		return nil, err
	}
	return &schema.Catalog{Dialect: Dialect, Tables: in.tables, Version: s.version}, nil
}

func (in *inspection) addEntry(row *sqlite3.Stmt) {
	kind, name, root, sql := row.ColumnText(0), row.ColumnText(1), row.ColumnInt(2), row.ColumnText(3)
	switch {
	case kind == "index":
		in.indexes[name] = indexEntry{root: root, sql: sql}
	case (kind == "table" || kind == "view") && !strings.HasPrefix(fold(name), "sqlite_"):
		stored := &storage{sql: sql, root: root, virtual: kind == "table" && root == 0}
		table := &schema.Table{Name: name, View: kind == "view", Native: stored}
		in.tables = append(in.tables, table)
		in.byName[fold(name)] = table
	}
}

func (in *inspection) describe(table *schema.Table) error {
	if err := in.readColumns(table); err != nil || storageOf(table).root == 0 {
		return err
	}
	if err := in.readIndexes(table); err != nil {
		return err
	}
	return in.readForeignKeys(table)
}

func (in *inspection) readColumns(table *schema.Table) error {
	const ofModule, firstGenerated = 1, 2 // values of the pragma's `hidden`
	place := map[string]int{}
	err := in.pragma("table_xinfo", table.Name, func(row *sqlite3.Stmt) {
		hidden := row.ColumnInt(6)
		if hidden == ofModule {
			return
		}
		column := schema.Column{Name: row.ColumnText(1), Type: row.ColumnText(2), NotNull: row.ColumnBool(3)}
		if hidden >= firstGenerated {
			column.Lineage = &schema.Lineage{Unknown: true}
		}
		if stored, byDefault := storageOf(table), row.ColumnText(4); isPresentInUTC(byDefault) {
			stored.stamped = append(stored.stamped, column.Name)
		} else if strings.Contains(fold(byDefault), "'localtime'") {
			stored.stampedLocally = append(stored.stampedLocally, column.Name)
		}
		if n := row.ColumnInt(5); n > 0 {
			place[column.Name] = n
			table.PrimaryKey = append(table.PrimaryKey, column.Name)
		}
		column.Zoneless = holdsTimes(table, &column)
		table.Columns = append(table.Columns, column)
	})
	slices.SortFunc(table.PrimaryKey, func(a, b string) int { return cmp.Compare(place[a], place[b]) })
	return err
}

func (in *inspection) readIndexes(table *schema.Table) error {
	stored := storageOf(table)
	var primary *index
	err := in.pragma("index_list", table.Name, func(row *sqlite3.Stmt) {
		x := &index{name: row.ColumnText(1), unique: row.ColumnBool(2), partial: row.ColumnBool(4)}
		x.root = cmp.Or(in.indexes[x.name].root, stored.root)
		if row.ColumnText(3) == "pk" {
			primary = x
		}
		stored.indexes = append(stored.indexes, x)
	})
	if err != nil {
		return err
	}
	stored.primary = primary
	if primary != nil && primary.root == stored.root {
		stored.clustered = primary
	}
	if primary == nil && len(table.PrimaryKey) == 1 {
		stored.rowidAlias = table.PrimaryKey[0]
		table.Column(stored.rowidAlias).NotNull = true
	}
	slices.Reverse(stored.indexes) // into the order of their making
	for _, x := range stored.indexes {
		plain, err := in.readKey(table, x)
		if err != nil {
			return err
		}
		if plain && x != primary {
			table.Indexes = append(table.Indexes, schema.Index{Columns: x.mentions, Unique: x.unique})
		}
	}
	return nil
}

// readKey reports whether the index covers the whole table, on plain columns.
func (in *inspection) readKey(table *schema.Table, x *index) (plain bool, err error) {
	plain = !x.partial
	err = in.pragma("index_xinfo", x.name, func(row *sqlite3.Stmt) {
		if !row.ColumnBool(5) {
			return
		}
		key := keyColumn{name: row.ColumnText(2), descending: row.ColumnBool(3), collation: fold(row.ColumnText(4))}
		x.key = append(x.key, key)
		if row.ColumnInt(0) >= 0 {
			x.mentions = append(x.mentions, key.name)
		} else {
			plain = false
		}
	})
	if !plain {
		x.mentions = append(x.mentions, columnsNamed(table, namesIn(tokensOf(in.indexes[x.name].sql)))...)
	}
	return plain, err
}

func (in *inspection) readForeignKeys(table *schema.Table) error {
	err := in.pragma("foreign_key_list", table.Name, func(row *sqlite3.Stmt) {
		if row.ColumnInt(1) == 0 {
			table.ForeignKeys = append(table.ForeignKeys, schema.ForeignKey{RefTable: row.ColumnText(2)})
		}
		key := &table.ForeignKeys[len(table.ForeignKeys)-1]
		key.Columns = append(key.Columns, row.ColumnText(3))
		if row.ColumnType(4) != sqlite3.NULL {
			key.RefColumns = append(key.RefColumns, row.ColumnText(4))
		}
	})
	slices.Reverse(table.ForeignKeys) // into the order of their declaration
	return err
}

// resolveForeignKeys spells each key's target as the catalogue does, and drops the keys that point at nothing.
func (in *inspection) resolveForeignKeys(table *schema.Table) {
	var keys []schema.ForeignKey
	for _, key := range table.ForeignKeys {
		target := in.byName[fold(key.RefTable)]
		if target == nil {
			continue
		}
		columns := target.PrimaryKey
		if key.RefColumns != nil {
			columns = nil
			for _, name := range key.RefColumns {
				columns = append(columns, columnsNamed(target, map[string]bool{fold(name): true})...)
			}
		}
		if len(columns) == len(key.Columns) {
			keys = append(keys, schema.ForeignKey{Columns: key.Columns, RefTable: target.Name, RefColumns: columns})
		}
	}
	table.ForeignKeys = keys
}

// columnsNamed returns the table's columns that are among the folded names.
func columnsNamed(table *schema.Table, names map[string]bool) []string {
	return slices.DeleteFunc(table.ColumnNames(), func(column string) bool { return !names[fold(column)] })
}
