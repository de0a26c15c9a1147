package glossary_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/apptest"
	"github.com/paddock/paddock/internal/testing/testenv"
)

const importedShop = `
CREATE TABLE clients (id integer, land text);
CREATE TABLE sales (id integer, client_id integer, net integer, tax integer, cost integer, sold_on date);
INSERT INTO clients VALUES (1, 'DE'), (2, 'FR');
INSERT INTO sales VALUES (1, 1, 10, 2, 5, '2024-01-05'), (2, 1, 20, 4, 5, '2024-02-05'), (3, 2, 30, 6, 5, '2024-02-06')`

const ossie = `semantic_model:
- datasets:
  - name: facts
    source: warehouse.public.sales
    fields:
    - {name: gross, expression: {dialects: [{dialect: ANSI_SQL, expression: net + tax}]}}
    - {name: day, dimension: {is_time: true}, description: When it was paid, expression: {dialects: [{expression: sold_on}]}}
  - {name: buyers, source: warehouse.public.clients}
  relationships: [{name: r, from: facts, to: buyers, from_columns: [client_id], to_columns: [id]}]
  metrics:
  - {name: gross, expression: {dialects: [{expression: SUM(facts.gross)}]}}
  - {name: deals, expression: {dialects: [{expression: COUNT(*)}]}}
  - {name: spent, expression: {dialects: [{expression: SUM(facts.cost)}]}}
  - {name: twice, expression: {dialects: [{expression: 2 * spent}]}}`

const dbt = `{"semantic_models": [
 {"name": "s", "node_relation": {"relation_name": "\"w\".\"public\".\"sales\""}, "defaults": {"agg_time_dimension": "day"},
  "entities": [{"name": "client", "type": "foreign", "expr": "client_id"}], "dimensions": [{"name": "day", "expr": "sold_on"}],
  "measures": [{"name": "g", "agg": "sum", "expr": "net + tax"}, {"name": "n", "agg": "sum", "expr": "1"}, {"name": "cost", "agg": "sum"}]},
 {"name": "c", "node_relation": {"relation_name": "clients"}, "entities": [{"name": "client", "type": "primary", "expr": "id"}]}],
"metrics": [
 {"name": "gross", "type": "simple", "type_params": {"measure": {"name": "g"}},
  "filter": {"where_filters": [{"where_sql_template": "{{ Dimension('client__land') }} <> 'IT'"}]}},
 {"name": "deals", "type": "simple", "type_params": {"measure": {"name": "n"}}},
 {"name": "spent", "type": "simple", "type_params": {"measure": {"name": "cost"}}},
 {"name": "twice", "type": "cumulative"}]}`

func importing(t *testing.T, connection app.Connection, path string) (*app.Session, error) {
	connection.Knowledge.Imports = []string{path}
	return apptest.Open(t, app.Options{Connections: map[string]app.Connection{"db": connection}}).Session(t.Context(), app.Caller{})
}

func TestAnImportKeepsWhatIsVisibleAndSaysWhatItLeftOut(t *testing.T) {
	for _, content := range []string{ossie, dbt, "name: something else"} {
		path, connection := filepath.Join(t.TempDir(), "model"), apptest.Database(t, importedShop)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		connection.Policy.Tables = map[string]fence.TableRule{"sales": {Hide: map[string]string{"cost": ""}}}
		session, err := importing(t, connection, path)
		if content != ossie && content != dbt {
			if !fault.Is(err, fault.Config) {
				t.Errorf("a file of another kind gave %v", err)
			}
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		figures, err := session.Metric(t.Context(), metric.Request{Metrics: []string{"gross", "deals"}, By: []string{"clients.land"}, Period: "2024-02"})
		if err != nil {
			t.Fatal(err, session.Knowledge().LeftOut)
		}
		leftOut := strings.Join(session.Knowledge().LeftOut, "\n")
		if fmt.Sprint(figures.Result.Rows) != "[[FR 36 1] [DE 24 1]]" || !strings.Contains(leftOut, `"spent"`) || !strings.Contains(leftOut, `"twice"`) {
			t.Errorf("%v, leaving out %s", figures.Result.Rows, leftOut)
		}
	}
}

// Each model is tried on empty tables that have the columns which it names.
func TestPublishedOssieModelsImport(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t), "ossie", "*.yaml"))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		var file struct {
			Models []struct {
				Datasets []struct{ Name, Source string }
				Metrics  []any
			} `yaml:"semantic_model"`
		}
		if err := errors.Join(err, yaml.Unmarshal(content, &file)); err != nil {
			t.Fatal(err)
		}
		var columns []string
		for _, line := range regexp.MustCompile(`(?m)(?:expression|_columns): (.+)|^ +- (\w+)$`).FindAllStringSubmatch(string(content), -1) {
			columns = append(columns, regexp.MustCompile(`\b[a-z][a-z0-9_]+\b`).FindAllString(line[1]+line[2], -1)...)
		}
		slices.Sort(columns)
		script := ""
		for _, dataset := range file.Models[0].Datasets {
			name := dataset.Source[strings.LastIndex(dataset.Source, ".")+1:]
			script += fmt.Sprintf(`CREATE TABLE %s ("%s");`, name, strings.Join(slices.Compact(slices.Clone(columns)), `", "`))
		}
		session, err := importing(t, apptest.Database(t, script), path)
		if err != nil {
			t.Fatal(err)
		}
		metrics, err := session.Metrics(t.Context())
		t.Logf("%s: %d of %d metrics; left out: %q", filepath.Base(path), len(metrics), len(file.Models[0].Metrics), session.Knowledge().LeftOut)
		if err != nil || len(metrics) != len(file.Models[0].Metrics) {
			t.Errorf("%s lost metrics (%v)", path, err)
		}
	}
}
