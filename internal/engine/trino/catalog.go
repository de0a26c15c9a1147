package trino

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// shape is what the cluster says of one table.
type shape struct {
	columns []schema.Column
	// definition is a view's query, or a materialized view's.
	definition string
}

func (s *shape) digest() string {
	hash := sha256.New()
	for _, c := range s.columns {
		fmt.Fprintf(hash, "%q %q %t %q\n", c.Name, c.Type, c.NotNull, c.Comment)
	}
	fmt.Fprint(hash, s.definition)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

type shapes map[place]*shape

func (s shapes) places() []place {
	return slices.SortedFunc(maps.Keys(s), func(a, b place) int { return slices.Compare(a[:], b[:]) })
}

func (s shapes) version() string {
	hash := sha256.New()
	for _, p := range s.places() {
		fmt.Fprintf(hash, "%q %s\n", p, s[p].digest())
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// inScope is the condition on a column that names a schema.
func (c *client) inScope(column string) string {
	if len(c.schemas) == 0 {
		return column + " <> 'information_schema'"
	}
	return column + " IN (" + quoteAll(c.schemas, Dialect.QuoteText) + ") AND " + column + " <> 'information_schema'"
}

// readShapes asks, as the login, about every table, or only about some. Connectors look those up directly.
func (c *client) readShapes(ctx context.Context, only ...place) (shapes, error) {
	where := func(schemaColumn, nameColumn string) string {
		if len(only) == 0 {
			return " WHERE " + c.inScope(schemaColumn)
		}
		var schemas, names []string
		for _, p := range only {
			schemas, names = append(schemas, p[0]), append(names, p[1])
		}
		return fmt.Sprintf(" WHERE %s IN (%s) AND %s IN (%s)",
			schemaColumn, quoteAll(schemas, Dialect.QuoteText), nameColumn, quoteAll(names, Dialect.QuoteText))
	}
	information := Dialect.Quote(c.catalog) + ".information_schema"
	columns := "SELECT table_schema, table_name, ordinal_position, column_name, data_type, is_nullable, comment FROM " +
		information + ".columns" + where("table_schema", "table_name")
	views := "SELECT table_schema, table_name, 0, NULL, NULL, NULL, view_definition FROM " +
		information + ".views" + where("table_schema", "table_name")
	materialized := "SELECT schema_name, name, 0, NULL, NULL, NULL, definition FROM " +
		"system.metadata.materialized_views" + where("schema_name", "name") +
		" AND catalog_name = " + Dialect.QuoteText(c.catalog)
	rows, err := c.texts(ctx, c.login, columns+" UNION ALL "+views+" UNION ALL "+materialized)
	if err != nil {
		return nil, c.ownError(err, "reading the schema")
	}
	position := func(row []string) int { n, _ := strconv.Atoi(row[2]); return n }
	slices.SortStableFunc(rows, func(a, b []string) int { return position(a) - position(b) })
	found := shapes{}
	for _, row := range rows {
		s := cmp.Or(found[place(row)], &shape{})
		found[place(row)] = s
		if position(row) == 0 {
			s.definition = cmp.Or(row[6], "?")
		} else {
			s.columns = append(s.columns, schema.Column{Name: row[3], Type: row[4], NotNull: row[5] == "NO", Comment: row[6]})
		}
	}
	if len(only) == 0 {
		c.listed.Store(&listing{found.version(), time.Now()})
	}
	return found, nil
}

// listing is the version of the whole catalog at some time.
type listing struct {
	version string
	at      time.Time
}

// Version may be as old as recheck, since listing a large catalog is slow. Each query checks its own tables afresh.
func (c *client) Version(ctx context.Context) (string, error) {
	if last := c.listed.Load(); last != nil && time.Since(last.at) < c.recheck {
		return last.version, nil
	}
	found, err := c.readShapes(ctx)
	return found.version(), err
}

func (d *driver) Inspect(ctx context.Context) (*schema.Catalog, error) {
	var found shapes
	var comments [][]string
	var connector string
	reads, shared := errgroup.WithContext(ctx)
	reads.Go(func() (err error) { found, err = d.readShapes(shared); return err })
	reads.Go(func() (err error) { connector, err = d.connector(shared); return err })
	reads.Go(func() (err error) {
		sql := "SELECT schema_name, table_name, comment FROM system.metadata.table_comments WHERE catalog_name = " +
			Dialect.QuoteText(d.catalog) + " AND " + d.inScope("schema_name")
		comments, err = d.texts(shared, d.login, sql)
		return d.ownError(err, "reading the schema")
	})
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	commentOn := map[place]string{}
	for _, row := range comments {
		commentOn[place(row)] = row[2]
	}
	catalog := &schema.Catalog{Dialect: Dialect, DefaultSchema: d.schema, Version: found.version()}
	byName := map[string][]*schema.Table{}
	for _, p := range found.places() {
		t := &schema.Table{
			Schema: p[0], Name: p[1], View: found[p].definition != "", Comment: commentOn[p],
			Columns: found[p].columns, Native: found[p],
		}
		if mayBeView(connector, t) {
			t.Lineage = &schema.Lineage{Unknown: true}
		}
		if t.Schema == d.schema {
			t.Schema = ""
		}
		catalog.Tables = append(catalog.Tables, t)
		byName[t.Name] = append(byName[t.Name], t)
	}
	for _, t := range catalog.Tables {
		if t.View {
			t.Lineage = d.lineage(t.Native.(*shape).definition, byName)
		}
	}
	return catalog, d.checkDefaultSchema(ctx, found)
}

// checkDefaultSchema tells a slip in the DSN from a schema that has no tables yet.
func (d *driver) checkDefaultSchema(ctx context.Context, found shapes) error {
	if d.schema == "" || slices.ContainsFunc(found.places(), func(p place) bool { return p[0] == d.schema }) {
		return nil
	}
	rows, err := d.texts(ctx, d.login, "SHOW SCHEMAS FROM "+Dialect.Quote(d.catalog))
	if err == nil && !slices.ContainsFunc(rows, func(row []string) bool { return row[0] == d.schema }) {
		return fault.New(fault.Config, "the catalog %q has no schema %q that %q can read; "+
			"check its name in the DSN", d.catalog, d.schema, d.login)
	}
	return d.ownError(err, "reading the schema")
}

// lineage says what a view may read, and errs towards more. Trino does not tell in which catalog a view was made,
// so a name without one could be any table. A column counts if its name or a star is anywhere.
func (d *driver) lineage(definition string, byName map[string][]*schema.Table) *schema.Lineage {
	all := split(definition)
	mentions, err := scan(all)
	lineage := &schema.Lineage{Unknown: err != nil || !among(all.word(0), "SELECT WITH VALUES TABLE (")}
	named, everyColumn := map[string]bool{}, false
	for i, p := range all {
		named[p.name()] = true
		star := p.word == "*" && among(all.word(i-1), "SELECT DISTINCT ALL , .")
		connectorsOwn := p.isName() && strings.IndexAny(p.name(), "$_") == 0 // "$path" and _message can repeat any column
		everyColumn = everyColumn || star || connectorsOwn || among(p.word, "TABLE NATURAL MATCH_RECOGNIZE")
	}
	for _, m := range mentions {
		if m.role == expression {
			continue
		}
		last := len(m.parts) - 1
		candidates := slices.DeleteFunc(slices.Clone(byName[m.parts[last]]), func(t *schema.Table) bool {
			return m.role == tableCall || last >= 1 && m.parts[last-1] != cmp.Or(t.Schema, d.schema) || last >= 2 && m.parts[0] != d.catalog
		})
		lineage.Unknown = lineage.Unknown || len(candidates) == 0 || len(m.parts) < 3
		renamed := m.aliased && (all.word(m.end+1) == "(" || all.word(m.end) == "AS" && all.word(m.end+2) == "(")
		for _, t := range candidates {
			lineage.Reads = append(lineage.Reads, schema.Ref{Table: t.ID()})
			for _, column := range t.Columns {
				if everyColumn || renamed || named[column.Name] {
					lineage.Reads = append(lineage.Reads, schema.Ref{Table: t.ID(), Column: column.Name})
				}
			}
		}
	}
	return lineage
}

// checkShapes returns fence.ErrStale if any of these tables has changed, or with none, if any table has.
func (c *client) checkShapes(ctx context.Context, l *layout, tables ...*fence.Exposure) error {
	var only []place
	// What a view shows depends on tables that the query does not name.
	if !slices.ContainsFunc(tables, func(e *fence.Exposure) bool { return e.Source.View }) {
		for _, e := range tables {
			only = append(only, l.placeOf(e.Source))
		}
	}
	found, err := c.readShapes(ctx, only...)
	if err != nil {
		return err
	}
	changed := func(p place) bool {
		return found[p] == nil || found[p].digest() != l.visible[p].Source.Native.(*shape).digest()
	}
	if len(only) == 0 && found.version() != l.plan.Source.Version || slices.ContainsFunc(only, changed) {
		return fence.ErrStale
	}
	return nil
}

func (l *layout) idOf(p place) string {
	return strings.TrimPrefix(p[0]+"."+p[1], l.plan.Source.DefaultSchema+".")
}
