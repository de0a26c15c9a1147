package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/paddock/paddock/internal/sql/schema"
)

// catalogue is one state of the database's schema.
type catalogue struct {
	Database, Encoding string
	// Path is the login's search path, without the system's schemas.
	Path  []string
	Major int
	// Pgvector is the version of that extension, if it is installed.
	Pgvector string

	version string
	// relations also holds those that the login may not read.
	relations map[uint32]*relation
	ordered   []*relation
	types     map[uint32]*dataType
}

// relation is a table, view or materialized view. It is the Native of a schema.Table.
type relation struct {
	OID          uint32
	Schema, Name string
	Kind         string
	Comment      string
	Definition   string
	RowSecurity  bool
	Parents      []uint32

	catalogue *catalogue
	id        string
	columns   []*attribute
	indexes   []*index
	children  []*relation
	// definition is set for a view or materialized view.
	definition *expression
	// table is nil if the login may read none of it.
	table *schema.Table
}

// The values of relation.Kind that matter here.
const (
	plainTable   = "r"
	partitioned  = "p"
	foreignTable = "f"
	view         = "v"
	materialized = "m"
)

// attribute is a column. It is the Native of a schema.Column.
type attribute struct {
	Relation         uint32
	Number           int
	Name             string
	Type, Collation  uint32
	Spelling         string
	NotNull, Granted bool
	Virtual          bool
	// Loose means that its collation takes different texts for equal.
	Loose   bool
	Comment string

	// definition is set for a generated column.
	definition *expression
}

type index struct {
	Relation                 uint32
	Unique, Primary, Partial bool
	// Ordered means that a scan of it can hand rows over in an order of its own.
	Ordered bool
	// Method is its access method, and Class the operator class of its first column.
	Method, Class string
	// Columns has 0 for an expression. The first Keys of them are its key.
	Columns           []int
	Keys              int
	ExpressionColumns []int
}

type foreignKey struct {
	Relation, Target       uint32
	Columns, TargetColumns []int
}

const (
	userRelations = `(SELECT c.*, n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT LIKE 'pg\_%' AND n.nspname <> 'information_schema')`

	// This one runs on the login's own search path, so it qualifies every name and uses no operator.
	serverQuery = `SELECT pg_catalog.json_build_object('database', pg_catalog.current_database(), 'path', pg_catalog.current_schemas(false),
		'encoding', pg_catalog.getdatabaseencoding(),
		'pgvector', (SELECT extversion FROM pg_catalog.pg_extension WHERE pg_catalog.nameeq(extname, 'vector')),
		'major', pg_catalog.int4div(pg_catalog.current_setting('server_version_num')::pg_catalog.int4, 10000))`

	relationsQuery = `SELECT c.oid::int8, nspname AS schema, relname AS name, relkind AS kind, d.description AS comment,
		CASE relkind WHEN 'v' THEN pg_get_viewdef(c.oid) END AS definition,
		relrowsecurity AS rowsecurity, ARRAY(SELECT inhparent::int8 FROM pg_inherits WHERE inhrelid = c.oid ORDER BY inhseqno) AS parents
		FROM ` + userRelations + ` c
		LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
		ORDER BY nspname, relname`

	attributesQuery = `SELECT attrelid::int8 AS relation, attnum AS number, attname AS name, atttypid::int8 AS type,
		attcollation::int8 AS collation, format_type(atttypid, atttypmod) AS spelling, attnotnull AS "notnull",
		has_schema_privilege(relnamespace, 'USAGE') AND has_column_privilege(attrelid, attnum, 'SELECT') AS granted,
		attgenerated = 'v' AS virtual, d.description AS comment,
		attcollation IN (SELECT oid FROM pg_collation WHERE NOT collisdeterministic) AS loose
		FROM ` + userRelations + ` c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
		LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = attnum
		ORDER BY attrelid, attnum`

	indexesQuery = `SELECT indrelid::int8 AS relation, indisunique AS unique, indisprimary AS primary, indpred IS NOT NULL AS partial,
		amname NOT IN ('gin', 'brin', 'hash') AS ordered, indkey::int2[] AS columns, indnkeyatts AS keys,
		amname AS method, (SELECT opcname FROM pg_opclass o WHERE o.oid = indclass[0]) AS class,
		ARRAY(SELECT m[1]::int FROM regexp_matches(indexprs::text, ':varattno (\d+)', 'g') m) AS expressioncolumns
		FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = c.relam
		WHERE indisvalid AND indrelid >= 16384 ORDER BY indrelid, indkey::int2[], indisunique`

	foreignKeysQuery = `SELECT conrelid::int8 AS relation, confrelid::int8 AS target, conkey AS columns, confkey AS targetcolumns
		FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 ORDER BY conrelid, conkey, confrelid`
)

// Inspect implements fence.Driver.
func (d *driver) Inspect(ctx context.Context) (*schema.Catalog, error) {
	tx, server, err := d.begin(ctx, steady, serverQuery+";"+catalogueOnly)
	if err != nil {
		return nil, ownError(err)
	}
	defer tx.end(ctx)
	c := &catalogue{relations: map[uint32]*relation{}}
	if err = json.Unmarshal([]byte(server), c); err == nil {
		c.Path = slices.DeleteFunc(c.Path, func(name string) bool { return strings.HasPrefix(name, "pg_") })
		err = c.read(ctx, tx)
	}
	if err != nil {
		return nil, ownError(err)
	}
	described := &schema.Catalog{Dialect: Dialect, DefaultSchema: c.defaultSchema(), Version: c.version}
	for _, r := range c.ordered {
		if r.table != nil {
			described.Tables = append(described.Tables, r.table)
		}
	}
	d.inspected.Store(c)
	return described, nil
}

func (c *catalogue) defaultSchema() string {
	if len(c.Path) == 0 {
		return ""
	}
	return c.Path[0]
}

func (c *catalogue) read(ctx context.Context, tx *transaction) (err error) {
	if c.version, err = tx.value(ctx, versionQuery); err != nil {
		return err
	}
	if c.ordered, err = fetch[relation](ctx, tx, relationsQuery); err != nil {
		return err
	}
	for _, r := range c.ordered {
		r.catalogue, r.id, c.relations[r.OID] = c, (&schema.Table{Schema: c.qualifier(r.Schema), Name: r.Name}).ID(), r
	}
	// After one failure the others fail too, and say only that.
	attributes, err1 := fetch[attribute](ctx, tx, attributesQuery)
	indexes, err2 := fetch[index](ctx, tx, indexesQuery)
	keys, err3 := fetch[foreignKey](ctx, tx, foreignKeysQuery)
	expressions, err4 := fetch[expression](ctx, tx, expressionsQuery)
	if err := errors.Join(err1, err2, err3, err4, c.readTypes(ctx, tx)); err != nil {
		return err
	}
	for _, a := range attributes {
		c.relations[a.Relation].columns = append(c.relations[a.Relation].columns, a)
	}
	for _, i := range indexes {
		if r := c.relations[i.Relation]; r != nil {
			r.indexes = append(r.indexes, i)
		}
	}
	for _, r := range c.ordered {
		r.describe()
	}
	for _, key := range keys {
		if from, to := c.relations[key.Relation], c.relations[key.Target]; from != nil && to != nil && from.table != nil {
			from.table.ForeignKeys = append(from.table.ForeignKeys,
				schema.ForeignKey{Columns: from.names(key.Columns), RefTable: to.id, RefColumns: to.names(key.TargetColumns)})
		}
	}
	c.trace(expressions)
	return nil
}

func (c *catalogue) qualifier(name string) string {
	if name == c.defaultSchema() {
		return ""
	}
	return name
}

func (r *relation) describe() {
	c := r.catalogue
	table := &schema.Table{
		Schema: c.qualifier(r.Schema), Name: r.Name, View: r.Kind == view || r.Kind == materialized, Comment: r.Comment, Native: r,
	}
	for _, a := range r.columns {
		if a.Granted {
			table.Columns = append(table.Columns, schema.Column{
				Name: a.Name, Type: strings.TrimPrefix(a.Spelling, c.defaultSchema()+"."), NotNull: a.NotNull, Comment: a.Comment,
				Labels: c.types[a.Type].labels(), Zoneless: a.Type == pgtype.TimestampOID, Native: a,
			})
		}
	}
	for _, i := range r.indexes {
		switch key := i.Columns[:i.Keys]; {
		case i.Primary:
			table.PrimaryKey = r.names(key)
		case !i.Partial && !slices.Contains(key, 0):
			table.Indexes = append(table.Indexes, schema.Index{Columns: r.names(key), Unique: i.Unique, Metric: i.metric()})
		}
	}
	if len(table.Columns) > 0 {
		r.table = table
	}
}

func (r *relation) column(number int) *attribute {
	if i := slices.IndexFunc(r.columns, func(a *attribute) bool { return a.Number == number }); i >= 0 {
		return r.columns[i]
	}
	return nil
}

// names returns the names of the columns with these numbers, leaving out numbers that are no column.
func (r *relation) names(numbers []int) []string {
	var names []string
	for _, number := range numbers {
		if a := r.column(number); a != nil {
			names = append(names, a.Name)
		}
	}
	return names
}

func (r *relation) qualified() string { return quote(r.Schema) + "." + quote(r.Name) }

func quote(name string) string { return Dialect.Quote(name) }
