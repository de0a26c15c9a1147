package files

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sqlc-dev/meyer/parser"

	"github.com/paddock/paddock/internal/engine/files/settings"
	"github.com/paddock/paddock/internal/engine/files/tabular"
	"github.com/paddock/paddock/internal/engine/sqlite"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
	"github.com/paddock/paddock/internal/testing/enginetest"
)

// TestProperties shows that the twin rule holds for files. The copy that is queried directly has the same guard on its
// arithmetic.
func TestProperties(t *testing.T) {
	enginetest.Properties(t, enginetest.Engine{Dialect: sqlite.Dialect, Worlds: 4, Lacks: engine.Lacks, IfReached: "not a plain number", Create: func(t testing.TB, name string) enginetest.Database {
		path := filepath.Join(t.TempDir(), name+".db")
		return &typedExport{export: exportOf(t, path), t: t, path: path}
	}})
}

// typedExport saves each table and view as JSON Lines, once it is known what is visible.
type typedExport struct {
	*export
	t       testing.TB
	path    string
	options Options
	// direct is the files' copy, opened with no fence.
	direct *export
	copied *replica
}

func (e *typedExport) Exec(_ context.Context, script string) error {
	e.direct = nil
	return e.conn.Exec(script)
}

func (e *typedExport) Source() fence.Source { return Source(e.dir, e.options) }

func (e *typedExport) Query(ctx context.Context, sql string) (*table.Result, error) {
	if e.direct == nil {
		e.Translate(e.t, showAll)
		s, err := newStore(e.dir, e.options)
		must(e.t, err)
		r, err := s.open(ctx)
		must(e.t, err)
		r.release()
		e.direct, e.copied = exportOf(e.t, r.path), r
		must(e.t, addFunctions(e.direct.conn))
	}
	if parsed, err := parser.ParseString(sql); err == nil {
		used, known := usageOf(parsed[0], &fence.Plan{}), map[string][]tabular.Column{}
		for _, file := range e.copied.Files {
			for _, each := range file.Tables {
				for _, c := range each.Columns {
					if used.hasColumn(each.Name, c.Name) {
						known[strings.ToLower(c.Name)] = append(known[strings.ToLower(c.Name)], c)
					}
				}
			}
		}
		sql = guarded(sql, parsed[0], used, known)
	}
	return e.direct.Query(ctx, sql)
}

func (e *typedExport) Translate(t testing.TB, policy fence.Policy) fence.Policy {
	visible, listed := e.catalog(t, policy), fence.Policy{Tables: rules{}}
	e.dir = t.TempDir()
	e.options = Options{CacheDir: e.cache, Notice: func(string) {}, Settings: settings.Settings{BadValues: "empty"}, Tables: map[string]settings.Settings{}}
	for _, each := range e.catalog(t, showAll).Tables {
		if shown := visible.Find(each.Name); shown != nil {
			listed.Tables[each.Name] = fence.TableRule{Columns: shown.ColumnNames(), Rows: policy.Tables[each.Name].Rows, Mask: policy.Tables[each.Name].Mask}
		}
		e.saveTyped(t, each)
	}
	return listed
}

func (e *typedExport) catalog(t testing.TB, policy fence.Policy) *schema.Catalog {
	f, err := fence.Open(t.Context(), sqlite.Source(e.path), policy)
	must(t, err)
	defer f.Close()
	catalog, err := f.Schema(t.Context())
	must(t, err)
	return catalog
}

func (e *typedExport) saveTyped(t testing.TB, from *schema.Table) {
	result, err := e.export.Query(t.Context(), "SELECT * FROM "+sqlite.Dialect.Quote(from.Name))
	must(t, err)
	types, objects := map[string]string{}, []map[string]any{}
	for _, column := range from.Columns {
		types[column.Name] = "text"
		for part, given := range map[string]string{"int": "integer", "real": "real", "doub": "real"} {
			if strings.Contains(strings.ToLower(column.Type), part) {
				types[column.Name] = given
			}
		}
	}
	for _, row := range result.Rows {
		object := map[string]any{}
		for i, value := range row {
			object[result.Columns[i].Name] = value
		}
		objects = append(objects, object)
	}
	content, err := json.Marshal(objects)
	must(t, err)
	e.options.Tables[from.Name] = settings.Settings{Types: types}
	must(t, os.WriteFile(filepath.Join(e.dir, from.Name+".jsonl"), content, 0o600))
}
