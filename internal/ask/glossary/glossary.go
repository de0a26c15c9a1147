// Package glossary holds what an operator knows about a database that its schema does not say: what its names mean,
// how the business defines its figures, and questions whose SQL a person has vouched for.
package glossary

import (
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Knowledge is a connection's definitions and verified questions. The zero value knows nothing.
type Knowledge struct {
	// Descriptions and Synonyms are by "table" or "table.column".
	Descriptions map[string]string
	Synonyms     map[string][]string
	Metrics      map[string]Metric
	// Joins are foreign keys that the database does not declare, each as "orders.seller_id = people.id".
	Joins    []string
	Verified []Verified
	// Values say what codes mean, by "table.column" and then by code.
	Values map[string]map[string]string
	// Imports are the paths of other tools' models. Import reads them, and says in LeftOut what it could not use.
	Imports, LeftOut []string

	// keys are the imported joins, by the ID of the table that they leave.
	keys map[string][]schema.ForeignKey
}

// Metric defines a term: as a measure that is compiled, or for a model in words or as a query.
type Metric = metric.Definition

// Verified is a question with the SQL that answers it.
type Verified struct {
	Question string `json:"question"`
	SQL      string `json:"sql"`
	// Answer is the sentence, with placeholders for its values. Without one, a plain sentence is built from the result.
	Answer string `json:"-"`
	// ID is set for one that a viewer has saved, and zero for one of the operator's.
	ID int64 `json:"id,omitempty"`
	// Altered marks one whose SQL was stored with a word masked. It is listed, and never run.
	Altered bool `json:"-"`
	// Grounded marks one whose SQL may hold something of the data. A model is sent it only where it may be sent rows.
	Grounded bool `json:"-"`
	// Written is what a model is sent in its place elsewhere, if anything: the query as a sealed model wrote it.
	Written string `json:"-"`
}

// place is a visible table, or with a column's name, that column.
type place struct {
	table  *schema.Table
	column string
}

func locate(catalog *schema.Catalog, name string) (at place, found bool) {
	at.table = catalog.Find(name)
	if at.table != nil {
		return at, true
	}
	dot := strings.LastIndex(name, ".")
	at.table = catalog.Find(name[:max(dot, 0)])
	if at.table == nil {
		return at, false
	}
	if column := at.table.Find(strings.Trim(name[dot+1:], "\"`")); column != nil {
		at.column = column.Name
	}
	return at, at.column != ""
}

func joinSides(join string) (from, to string) {
	from, to, _ = strings.Cut(join, "=")
	return strings.TrimSpace(from), strings.TrimSpace(to)
}

// note returns what is said of a name: its other words, then its description.
func (k Knowledge) note(name string) string {
	var parts []string
	if synonyms := k.Synonyms[name]; len(synonyms) > 0 {
		parts = append(parts, "also called "+strings.Join(synonyms, ", "))
	}
	if description := k.Descriptions[name]; description != "" {
		parts = append(parts, description)
	}
	return strings.Join(parts, "; ")
}

func (k Knowledge) notedNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(k.Descriptions)), maps.Keys(k.Synonyms))
	names = slices.AppendSeq(names, maps.Keys(k.Values))
	slices.Sort(names)
	return slices.Compact(names)
}

// Annotate returns the visible catalogue with the descriptions and synonyms as comments, and the joins as foreign keys.
// So they travel wherever the schema does, count when its tables are ranked, and share its budget. An entry for
// something that is no longer there is left out.
func (k Knowledge) Annotate(visible *schema.Catalog) *schema.Catalog {
	if len(k.Descriptions)+len(k.Synonyms)+len(k.Joins)+len(k.Values)+len(k.keys) == 0 {
		return visible
	}
	annotated := *visible
	annotated.Tables = slices.Clone(visible.Tables)
	own := func(table *schema.Table) *schema.Table {
		i := slices.Index(visible.Tables, table)
		if annotated.Tables[i] == table {
			copied := *table
			copied.Columns, copied.ForeignKeys = slices.Clone(table.Columns), slices.Clone(table.ForeignKeys)
			annotated.Tables[i] = &copied
		}
		return annotated.Tables[i]
	}
	for _, name := range k.notedNames() {
		if at, found := locate(visible, name); found {
			comment := &own(at.table).Comment
			if at.column != "" {
				comment = &own(at.table).Column(at.column).Comment
			}
			*comment = strings.Trim(strings.Trim(k.note(name)+"; "+k.codes(name), "; ")+"; "+*comment, "; ")
		}
	}
	for _, join := range k.Joins {
		left, right := joinSides(join)
		from, _ := locate(visible, left)
		if to, _ := locate(visible, right); from.column != "" && to.column != "" {
			table := own(from.table)
			table.ForeignKeys = append(table.ForeignKeys, schema.ForeignKey{
				Columns: []string{from.column}, RefTable: to.table.ID(), RefColumns: []string{to.column},
			})
		}
	}
	for id, keys := range k.keys {
		if table := visible.Find(id); table != nil {
			own(table).ForeignKeys = append(own(table).ForeignKeys, keys...)
		}
	}
	return &annotated
}

// TableSynonyms returns the other words for each table, by its ID.
func (k Knowledge) TableSynonyms(visible *schema.Catalog) map[string][]string {
	synonyms := map[string][]string{}
	for name, words := range k.Synonyms {
		if table := visible.Find(name); table != nil {
			synonyms[table.ID()] = words
		}
	}
	return synonyms
}
