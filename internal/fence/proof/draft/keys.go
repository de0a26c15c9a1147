package draft

import (
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// key is a foreign key, declared or only suggested by a name such as user_id.
type key struct {
	child, parent       *schema.Table
	columns, refColumns []string
}

func (k key) String() string { return strings.Join(k.columns, ", ") }

func (k key) optional() bool {
	return slices.ContainsFunc(k.columns, func(name string) bool {
		return !k.child.Column(name).NotNull && !slices.Contains(k.child.PrimaryKey, name)
	})
}

var authorship = words.Pattern(` by(?: user)?(?: id)?$|^(?:creator|updater|inviter|modifier) id$`)

// namesAuthor reports whether the key says who did something, which says little of whose the row is.
func (k key) namesAuthor() bool { return authorship().MatchString(spaced(k.columns[0])) }

var editing = words.Pattern(`(?:updated|modified|edited|changed|deleted|approved|reviewed) by|` +
	`^(?:updater|modifier) id$`)

// namesEditor reports whether the key says who last touched a row, which says nothing of whose it is.
func (k key) namesEditor() bool { return editing().MatchString(spaced(k.columns[0])) }

// refers reports whether a column is in a declared foreign key.
func refers(table *schema.Table, column string) bool {
	return slices.ContainsFunc(table.ForeignKeys, func(k schema.ForeignKey) bool {
		return slices.Contains(k.Columns, column)
	})
}

// joins reports whether a column is in a foreign key, or is a warehouse's key, like shop_key that leads dim_shops.
func (g *graph) joins(table *schema.Table, column string) bool {
	stems := func(name string) string { return strings.Join(words.Stems(name), " ") }
	thing, isKey := strings.CutSuffix(stems(column), " key")
	isGuessed := slices.ContainsFunc(g.from[table], func(k key) bool { return k.columns[0] == column })
	if refers(table, column) || isGuessed {
		return true
	}
	return isKey && slices.ContainsFunc(g.catalog.Tables, func(t *schema.Table) bool {
		return slices.Index(t.ColumnNames(), column) == 0 && strings.HasSuffix(stems(t.Name), thing)
	})
}

// isUnique reports whether no two rows of a table have the same values in these columns.
func isUnique(table *schema.Table, columns ...string) bool {
	within := func(key []string) bool {
		return len(key) > 0 &&
			!slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(columns, name) })
	}
	return within(table.PrimaryKey) ||
		slices.ContainsFunc(table.Indexes, func(i schema.Index) bool { return i.Unique && within(i.Columns) })
}

// graph is the tables that hold rows of their own, and the keys between them.
type graph struct {
	catalog *schema.Catalog
	tables  []*schema.Table
	// from has each table's keys in the order of its columns, and to the keys that refer to it.
	from, to map[*schema.Table][]key
	names    *fence.Names
	byID     map[string]*schema.Table
	numbered map[*schema.Table]bool
}

// inUse leaves out the server's other databases, unless a key or the policy leads there. A staging copy's memberships
// must not decide whose a row is.
func inUse(catalog *schema.Catalog, policy fence.Policy) *schema.Catalog {
	names := slices.Collect(maps.Keys(policy.Tables))
	for _, table := range catalog.Tables {
		for _, k := range table.ForeignKeys {
			if !table.Elsewhere && strings.Contains(k.RefTable, ".") {
				names = append(names, k.RefTable)
			}
		}
	}
	used := map[string]bool{}
	for _, name := range names {
		if table := catalog.Find(name); table != nil {
			used[table.Schema] = true
		}
	}
	near := *catalog
	near.Tables = slices.DeleteFunc(slices.Clone(catalog.Tables), func(t *schema.Table) bool {
		return t.Elsewhere && !used[t.Schema]
	})
	return &near
}

func newGraph(catalog *schema.Catalog, policy fence.Policy) *graph {
	catalog = inUse(catalog, policy)
	g := &graph{
		catalog: catalog, tables: slices.DeleteFunc(slices.Clone(catalog.Tables), fence.IsDerived),
		from: map[*schema.Table][]key{}, to: map[*schema.Table][]key{},
		names: fence.NewNames(catalog), byID: map[string]*schema.Table{},
	}
	g.numbered = numberedCopies(g.tables)
	for _, table := range g.tables {
		g.byID[table.ID()] = table
	}
	for _, table := range g.tables {
		for _, column := range table.Columns {
			for _, k := range g.keysOf(table, column) {
				g.from[table], g.to[k.parent] = append(g.from[table], k), append(g.to[k.parent], k)
			}
		}
	}
	return g
}

// origin returns the column to judge another by: a key holds what it refers to, whatever it is called.
func (g *graph) origin(table *schema.Table, name string) (*schema.Table, *schema.Column) {
	column := table.Column(name)
	for _, k := range g.from[table] {
		i := slices.Index(k.columns, name)
		if i >= 0 && k.parent.Column(k.refColumns[i]) != nil && !fence.HoldsCredential(table, column) {
			table, column = k.parent, k.parent.Column(k.refColumns[i])
		}
	}
	return table, column
}

// keysOf returns the keys that start with a column.
func (g *graph) keysOf(table *schema.Table, column schema.Column) (keys []key) {
	for _, foreign := range table.ForeignKeys {
		parent, refColumns := g.byID[foreign.RefTable], foreign.RefColumns
		if parent == nil {
			parent, refColumns = g.standIn(foreign)
		}
		unreadable := slices.ContainsFunc(foreign.Columns, func(name string) bool { return table.Column(name) == nil })
		if parent != nil && !unreadable && foreign.Columns[0] == column.Name &&
			len(refColumns) == len(foreign.Columns) {
			keys = append(keys, key{table, parent, foreign.Columns, refColumns})
		}
	}
	if parent, ref := g.names.Parent(table, column); parent != nil {
		keys = append(keys, key{table, parent, []string{column.Name}, []string{ref}})
	}
	return keys
}

// standIn finds the table that shares its key with one that the login cannot read, as profiles do with accounts.
func (g *graph) standIn(foreign schema.ForeignKey) (*schema.Table, []string) {
	for _, table := range g.tables {
		for _, other := range table.ForeignKeys {
			if other.RefTable == foreign.RefTable && slices.Equal(other.Columns, table.PrimaryKey) && isPerson(table) {
				return table, table.PrimaryKey
			}
		}
	}
	return nil, nil
}

// onlyPairs reports whether a table holds little but its keys to other tables.
func (g *graph) onlyPairs(table *schema.Table) bool {
	return len(g.from[table]) > 1 && len(table.Columns) <= len(g.from[table])+3
}

// leadsTo reports whether keys lead from one table to another, using only those that it may follow.
func (g *graph) leadsTo(from, to *schema.Table, follows func(key) bool) bool {
	reached := []*schema.Table{from}
	for i := 0; i < len(reached); i++ {
		for _, k := range g.from[reached[i]] {
			if follows(k) && k.parent == to {
				return true
			}
			if follows(k) && !slices.Contains(reached, k.parent) {
				reached = append(reached, k.parent)
			}
		}
	}
	return false
}
