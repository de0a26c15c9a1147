package glossary

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// importer adds the models of other tools to the operator's own entries, which go first.
type importer struct {
	Knowledge
	visible *schema.Catalog
	hidden  hiddenNames
	file    string
	// added are the metrics that it has added.
	added []string
}

// Import returns the knowledge with its files read in. What the fence hides, and what cannot be compiled, is left out
// and listed in LeftOut.
func (k Knowledge) Import(ctx context.Context, f *fence.Fence) (Knowledge, error) {
	if len(k.Imports) == 0 {
		return k, nil
	}
	visible, err := f.Schema(ctx)
	if err != nil {
		return k, err
	}
	in := &importer{Knowledge: k, visible: visible, hidden: newHiddenNames(f.Hidden(), visible)}
	in.Metrics, in.Descriptions, in.keys = map[string]Metric{}, map[string]string{}, map[string][]schema.ForeignKey{}
	maps.Copy(in.Metrics, k.Metrics)
	maps.Copy(in.Descriptions, k.Descriptions)
	for _, path := range k.Imports {
		if err := in.read(path); err != nil {
			return k, fault.New(fault.Config, "the glossary cannot import %s: %w", path, err)
		}
	}
	// Leaving one out may break another that uses it.
	model := in.Model(in.Annotate(visible), time.Now())
	for count := -1; count != len(in.added); {
		count = len(in.added)
		in.added = slices.DeleteFunc(in.added, func(name string) bool {
			c := &checker{fence: f, visible: visible, hidden: in.hidden}
			c.checkMetric(ctx, model, name, in.Metrics[name])
			if len(c.problems) > 0 {
				in.LeftOut = append(in.LeftOut, c.problems[0].Error())
				delete(in.Metrics, name)
			}
			return len(c.problems) > 0
		})
	}
	return in.Knowledge, nil
}

func (in *importer) read(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	in.file = filepath.Base(path)
	var dbt dbtFile
	if json.Unmarshal(content, &dbt) == nil && (dbt.Nodes != nil || dbt.Models != nil) {
		return in.readDBT(dbt)
	}
	var ossie struct {
		Models []ossieModel `yaml:"semantic_model"`
	}
	if err := yaml.Unmarshal(content, &ossie); err != nil {
		return err
	}
	if len(ossie.Models) == 0 {
		return errors.New("it is neither an Apache Ossie model, nor dbt's manifest.json or semantic_manifest.json")
	}
	for _, model := range ossie.Models {
		in.readOssie(model)
	}
	return nil
}

func (in *importer) leaveOut(format string, args ...any) {
	in.LeftOut = append(in.LeftOut, in.file+": "+fmt.Sprintf(format, args...))
}

// table matches a source such as warehouse.public.orders by its last parts.
func (in *importer) table(source string) *schema.Table {
	parts := strings.Split(source, ".")
	for i := range parts {
		if table := in.visible.Find(strings.Join(parts[i:], ".")); table != nil {
			return table
		}
	}
	return nil
}

func (in *importer) describe(table *schema.Table, column, text string) {
	name := strings.TrimSuffix(table.ID()+"."+column, ".")
	_, found := locate(in.visible, name)
	text = strings.Join(strings.Fields(text), " ")
	if found && text != "" && in.note(name) == "" &&
		in.hidden.namedIn(text) == "" {
		in.Descriptions[name] = words.Cut(text, maxNote-1)
	}
}

func (in *importer) define(name string, m Metric) {
	if _, taken := in.Metrics[name]; taken {
		in.leaveOut("the metric %q is defined already", name)
		return
	}
	m.Origin = in.file + ":"
	in.Metrics[name], in.added = m, append(in.added, name)
}

func (in *importer) join(name string, from, to *dataset, columns, referred []string) {
	key := schema.ForeignKey{Columns: from.columns(columns), RefColumns: to.columns(referred)}
	if key.Columns == nil || len(key.Columns) != len(key.RefColumns) {
		in.leaveOut("the join %q is not between visible columns", name)
		return
	}
	key.RefTable = to.table.ID()
	in.keys[from.table.ID()] = append(in.keys[from.table.ID()], key)
}

// dataset is a visible table under another tool's name, with the fields that the tool computes from its columns.
type dataset struct {
	table  *schema.Table
	fields map[string]string
}

func (d *dataset) column(name string) string {
	if column := d.table.Find(strings.Trim(name, "\"`")); column != nil {
		return column.Name
	}
	return ""
}

// columns returns those that some fields stand for, or nil unless each is a plain, visible column.
func (d *dataset) columns(fields []string) (columns []string) {
	for _, field := range fields {
		if d == nil || d.column(cmp.Or(d.fields[field], field)) == "" {
			return nil
		}
		columns = append(columns, d.column(cmp.Or(d.fields[field], field)))
	}
	return columns
}

// Text is matched too, so that it is passed over, and so is the bracket that makes a name a function's.
var sqlNames = words.Pattern(`'(?:[^']|'')*'|(?:"[^"]+"|[\pL\pN_]+)(?:\.(?:"[^"]+"|[\pL\pN_]+))?\s*\(?`)

// rename replaces each name in some SQL for which there is another.
func rename(sql string, other func(name string) string) string {
	return sqlNames().ReplaceAllStringFunc(sql, func(match string) string {
		name := strings.TrimSpace(match)
		return cmp.Or(other(name), name) + match[len(name):]
	})
}

// qualify writes the table's name before each of its columns.
func (in *importer) qualify(d *dataset, sql string) string {
	dialect := in.visible.Dialect
	return rename(sql, func(name string) string {
		if column := d.column(name); column != "" {
			return dialect.SpellTable(d.table) + "." + dialect.Spell(column)
		}
		return ""
	})
}

// field returns the SQL for one of a dataset's fields or columns, or nothing.
func (in *importer) field(d *dataset, name string) string {
	switch {
	case d == nil || d.fields[name] == "" && d.column(name) == "":
		return ""
	case d.columns([]string{name}) == nil:
		return "(" + in.qualify(d, d.fields[name]) + ")"
	}
	return in.qualify(d, cmp.Or(d.fields[name], name))
}
