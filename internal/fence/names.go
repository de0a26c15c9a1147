package fence

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Names finds the foreign keys that are not declared, but that a name such as user_id suggests.
type Names struct {
	split   func(name string) []string
	dialect schema.Dialect
	// tables has the tables under each ending of their names, since frameworks add prefixes as in auth_user.
	tables map[string][]*schema.Table
}

// NewNames takes the tables of a catalogue that hold rows of their own.
func NewNames(catalog *schema.Catalog) *Names { return namesBy(words.Nouns, catalog) }

func namesBy(split func(string) []string, catalog *schema.Catalog) *Names {
	n := &Names{split: split, dialect: catalog.Dialect, tables: map[string][]*schema.Table{}}
	for _, table := range slices.DeleteFunc(slices.Clone(catalog.Tables), IsDerived) {
		stems := n.split(table.Name)
		for i := range stems {
			ending := strings.Join(stems[i:], " ")
			n.tables[ending] = append(n.tables[ending], table)
		}
	}
	return n
}

// IsDerived reports whether a table's rows come from other tables, whose rules it then follows.
func IsDerived(table *schema.Table) bool {
	return table.View || table.Internal ||
		table.Lineage != nil && (len(table.Lineage.Reads) > 0 || table.Lineage.Unknown)
}

// Parent returns the table that a column with no declared key refers to, and that table's column; or nil.
func (n *Names) Parent(table *schema.Table, column schema.Column) (*schema.Table, string) {
	declares := func(key schema.ForeignKey) bool { return slices.Contains(key.Columns, column.Name) }
	name, isID := strings.CutSuffix(strings.Join(n.split(column.Name), " "), " id")
	if !isID || slices.ContainsFunc(table.ForeignKeys, declares) {
		return nil, ""
	}
	parent := n.tableCalled(name, table)
	for _, spelledOut := range []string{"organization", "organisation"} {
		if parent == nil && name == "org" {
			parent = n.tableCalled(n.split(spelledOut)[0], table)
		}
	}
	if parent == nil || parent == table || TypeColumn(table, column.Name) != "" {
		return nil, ""
	}
	// Files have no keys, and the first column of a Redis table's key is the id.
	for _, ref := range slices.Concat(parent.PrimaryKey, []string{"id", column.Name}) {
		isKey := len(parent.PrimaryKey) <= 1 || parent.FromData
		if target := parent.Column(ref); target != nil && isKey && n.comparable(column.Type, target.Type) {
			return parent, ref
		}
	}
	return nil, ""
}

// TypeColumn returns the column that says which table an id is of, as item_type does for item_id, or "".
func TypeColumn(table *schema.Table, column string) string {
	stem, isID := strings.CutSuffix(words.Spaced(column), " id")
	if !isID {
		return ""
	}
	for _, other := range table.Columns {
		kind, found := strings.CutPrefix(words.Spaced(other.Name), stem+" ")
		if found && slices.Contains([]string{"type", "class", "table", "model"}, kind) {
			return other.Name
		}
	}
	return ""
}

// tableCalled returns the table that a child means by these stems: the one that has no others, or else the only one
// that has them after the prefix of a framework, or of the child's own name.
func (n *Names) tableCalled(stems string, child *schema.Table) *schema.Table {
	var prefixed, siblings []*schema.Table
	for _, table := range n.tables[stems] {
		own := n.split(table.Name)
		prefix := strings.TrimSuffix(strings.Join(own, " "), stems)
		switch {
		case strings.Join(own, " ") == stems && table.Schema == child.Schema:
			return table
		// In order_items, the first word is no prefix but another table.
		case strings.Join(own, " ") == stems || len(n.tables[own[0]]) == 0:
			prefixed = append(prefixed, table)
		case strings.HasPrefix(strings.Join(n.split(child.Name), " "), prefix) && table.Schema == child.Schema:
			siblings = append(siblings, table)
		}
	}
	// Another database of the server may be a copy of this one.
	isAbroad := func(table *schema.Table) bool { return table.Elsewhere && table.Schema != child.Schema }
	if len(prefixed) > 1 {
		prefixed = slices.DeleteFunc(prefixed, isAbroad)
	}
	if len(prefixed) == 0 {
		prefixed = siblings
	}
	if len(prefixed) != 1 {
		return nil
	}
	return prefixed[0]
}

var textType = words.Pattern(`(?i)char|text`)

// comparable reports whether a filter could compare columns of two types.
func (n *Names) comparable(a, b string) bool {
	alike := textType().MatchString(a) == textType().MatchString(b) && (a == "uuid") == (b == "uuid")
	return alike || n.dialect.LooseTypes
}
