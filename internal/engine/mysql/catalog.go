package mysql

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/engine/mysql/rewrite"
	"github.com/paddock/paddock/internal/sql/schema"
)

// listing is one reading of information_schema. Each row starts with a table's schema and name.
type listing struct {
	columns       []string
	from, where   string
	order         string
	add           func(t *listedTable, row []string)
	definesTables bool
}

// listedTable is a table while its rows are being gathered.
type listedTable struct {
	*schema.Table
	facts      rewrite.TableFacts
	digest     hash.Hash
	definition string
	generated  map[string]string
	indexes    []*listedIndex
	constraint string
}

type listedIndex struct {
	rewrite.Index
	unique, plain bool
}

func listings(s server) []listing {
	return []listing{
		{
			columns: []string{"TABLE_TYPE", "ENGINE", "TABLE_COMMENT"}, from: "TABLES", where: "TABLE_TYPE <> 'SEQUENCE'",
			add: addTable, definesTables: true,
		},
		{
			columns: []string{
				"ORDINAL_POSITION", "COLUMN_NAME", "COLUMN_TYPE", "IS_NULLABLE", "COLUMN_COMMENT",
				"EXTRA", "GENERATION_EXPRESSION",
			},
			from: "COLUMNS", order: "ORDINAL_POSITION", add: addColumn,
		},
		{
			columns: []string{"SEQ_IN_INDEX", "INDEX_NAME", "COLUMN_NAME", "NON_UNIQUE", "INDEX_TYPE", "SUB_PART"},
			from:    "STATISTICS", where: s.indexUsable(), order: "INDEX_NAME, SEQ_IN_INDEX", add: addIndexPart,
		},
		{
			columns: []string{
				"CONSTRAINT_NAME", "COLUMN_NAME",
				"REFERENCED_TABLE_SCHEMA", "REFERENCED_TABLE_NAME", "REFERENCED_COLUMN_NAME",
			},
			from: "KEY_COLUMN_USAGE", where: "REFERENCED_TABLE_NAME IS NOT NULL",
			order: "CONSTRAINT_NAME, ORDINAL_POSITION",
			add:   addKeyPart,
		},
		{columns: []string{"VIEW_DEFINITION"}, from: "VIEWS", add: func(t *listedTable, row []string) { t.definition = row[0] }},
	}
}

func (l listing) selected() []string {
	return append([]string{"TABLE_SCHEMA", "TABLE_NAME"}, l.columns...)
}

func (l listing) source(scope string) string {
	return " FROM information_schema." + l.from + " WHERE " + scope + " AND " + cmp.Or(l.where, "TRUE")
}

func addTable(t *listedTable, row []string) {
	t.View = row[0] == "VIEW"
	if t.View {
		return // its comment is the server's
	}
	t.Comment, t.facts.Counted = row[2], !strings.EqualFold(row[1], "InnoDB")
	// These engines show the rows of other tables.
	if slices.Contains([]string{"MRG_MYISAM", "FEDERATED", "CONNECT", "SPIDER", "OQGRAPH"}, strings.ToUpper(row[1])) {
		t.Lineage = &schema.Lineage{Unknown: true}
	}
}

func addColumn(t *listedTable, row []string) {
	name, extra, expression := row[1], row[5], row[6]
	t.Columns = append(t.Columns, schema.Column{
		Name: name, Type: row[2], NotNull: row[3] == "NO", Comment: row[4], Zoneless: strings.HasPrefix(row[2], "datetime"),
	})
	if strings.Contains(extra, "INVISIBLE") {
		t.facts.Invisible = append(t.facts.Invisible, name)
	}
	if strings.Contains(extra, " GENERATED") && !t.View {
		t.generated[name] = expression
	}
}

func addIndexPart(t *listedTable, row []string) {
	name, column, kind := row[1], row[2], row[4]
	if len(t.indexes) == 0 || t.indexes[len(t.indexes)-1].Name != name {
		t.indexes = append(t.indexes, &listedIndex{
			Index: rewrite.Index{Name: name}, unique: row[3] == "0", plain: kind == "BTREE" || kind == "HASH",
		})
	}
	index := t.indexes[len(t.indexes)-1]
	index.Columns = append(index.Columns, column)
	index.plain = index.plain && column != ""
}

func addKeyPart(t *listedTable, row []string) {
	if len(t.ForeignKeys) == 0 || t.constraint != row[0] {
		t.constraint = row[0]
		t.ForeignKeys = append(t.ForeignKeys, schema.ForeignKey{RefTable: row[2] + "." + row[3]})
	}
	key := &t.ForeignKeys[len(t.ForeignKeys)-1]
	key.Columns, key.RefColumns = append(key.Columns, row[1]), append(key.RefColumns, row[4])
}

// listTables reads the tables that the scope, a condition on TABLE_SCHEMA and TABLE_NAME, admits.
func (s *session) listTables(ctx context.Context, scope string) (map[[2]string]*listedTable, error) {
	tables := map[[2]string]*listedTable{}
	for _, l := range listings(s.server) {
		rows, err := s.texts(ctx, "SELECT "+strings.Join(l.selected(), ", ")+l.source(scope)+" ORDER BY "+cmp.Or(l.order, "NULL"))
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			key := [2]string{row[0], row[1]}
			if l.definesTables {
				tables[key] = &listedTable{
					Table:     &schema.Table{Schema: row[0], Name: row[1]},
					digest:    sha256.New(),
					generated: map[string]string{},
				}
			}
			if t := tables[key]; t != nil {
				fmt.Fprintf(t.digest, "%q", row)
				l.add(t, row[2:])
			}
		}
	}
	for _, t := range tables {
		t.facts.Digest = string(t.digest.Sum(nil))
	}
	return tables, nil
}

// version sums on the server what listTables would read.
func (s *session) version(ctx context.Context, scope string) (string, error) {
	var sums []string
	for _, l := range listings(s.server) {
		row := "CONCAT_WS(x'00', CAST(" + strings.Join(l.selected(), " AS BINARY), CAST(") + " AS BINARY))"
		sums = append(sums, "(SELECT SUM(CAST(CONV(LEFT(SHA2("+row+", 256), 15), 16, 10) AS UNSIGNED))"+l.source(scope)+")")
	}
	rows, err := s.texts(ctx, "SELECT "+strings.Join(sums, ", "))
	if err != nil {
		return "", err
	}
	return fmt.Sprint(s.server, rows[0]), nil
}

func (s *session) inspect(ctx context.Context, defaultSchema, scope string) (*schema.Catalog, error) {
	// The version is read first, so that a change made meanwhile is noticed the next time.
	version, err := s.version(ctx, scope)
	if err != nil {
		return nil, err
	}
	listed, err := s.listTables(ctx, scope)
	if err != nil {
		return nil, err
	}
	catalog := &schema.Catalog{Dialect: s.server.dialect(), DefaultSchema: defaultSchema, Version: version}
	definitions := map[*schema.Table]string{}
	for _, t := range listed {
		catalog.Tables = append(catalog.Tables, t.finish(defaultSchema))
		if t.View {
			definitions[t.Table] = t.definition
		}
	}
	slices.SortFunc(catalog.Tables, func(a, b *schema.Table) int {
		return cmp.Or(strings.Compare(a.Schema, b.Schema), strings.Compare(a.Name, b.Name))
	})
	rewrite.TraceViews(s.server.Server, catalog, definitions)
	return catalog, nil
}

func (t *listedTable) finish(defaultSchema string) *schema.Table {
	if t.Schema == defaultSchema {
		t.Schema = ""
	}
	for i := range t.ForeignKeys {
		t.ForeignKeys[i].RefTable = strings.TrimPrefix(t.ForeignKeys[i].RefTable, defaultSchema+".")
	}
	for _, index := range t.indexes {
		t.facts.Indexes = append(t.facts.Indexes, index.Index)
		if index.Name == "PRIMARY" {
			t.PrimaryKey = index.Columns
		} else if index.plain {
			t.Indexes = append(t.Indexes, schema.Index{Columns: index.Columns, Unique: index.unique})
		}
	}
	// Their names may mention hidden things, so not even their order is kept.
	slices.SortStableFunc(t.Indexes, func(a, b schema.Index) int { return slices.Compare(a.Columns, b.Columns) })
	slices.SortStableFunc(t.ForeignKeys, func(a, b schema.ForeignKey) int { return slices.Compare(a.Columns, b.Columns) })
	for name, expression := range t.generated {
		lineage := &schema.Lineage{Unknown: expression == ""}
		for _, read := range rewrite.NamedIn(expression, t.Columns) {
			lineage.Reads = append(lineage.Reads, schema.Ref{Table: t.ID(), Column: read})
		}
		t.Column(name).Lineage = lineage
	}
	facts := t.facts
	t.Native = &facts
	return t.Table
}
