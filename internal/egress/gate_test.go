package egress

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

func oneColumn(name string, values ...any) *table.Result {
	result := &table.Result{Columns: []table.Column{{Name: name}}}
	for _, value := range values {
		result.Rows = append(result.Rows, []any{value})
	}
	return result
}

func TestValuesAreMaskedAndThenCut(t *testing.T) {
	const known = "0123456789-straddles-the-cut"
	gate := NewGate(Rules{Mode: Always, Masker: secret.NewMasker(known)})
	text := gate.Result(t.Context(), "", oneColumn("note", strings.Repeat("é", 245)+known+strings.Repeat("x", 99), strings.Repeat("y", 256), []byte(known))).String()
	if strings.Contains(text, "01234") || strings.Contains(text, "3031323334") || !strings.Contains(text, strings.Repeat("é", 245)+secret.Masked+`xx…"]`) {
		t.Errorf("got %s", text)
	}
	if !strings.Contains(text, strings.Repeat("y", 256)+`"]`) {
		t.Errorf("a value of exactly 256 characters was cut: %s", text)
	}
	for column, hidden := range map[string]bool{"password": true, "UserPassword": true, "password_hash": true, "max(u.pwd)": true, "passes": false, "password_changed_at": false} {
		if text := gate.Result(t.Context(), "", oneColumn(column, "hunter2")).String(); strings.Contains(text, "hunter2") == hidden {
			t.Errorf("column %s gave %s", column, text)
		}
	}
}

func TestRowsAreCapped(t *testing.T) {
	rows := make([]any, 500)
	for i := range rows {
		rows[i] = int64(i)
	}
	for configured, want := range map[int]int{0: 50, 7: 7, 100_000: 200} {
		text := NewGate(Rules{Mode: Always, MaxRows: configured}).Result(t.Context(), "", oneColumn("n", rows...)).String()
		if got := strings.Count(text, "\n[") - 1; got != want || !strings.HasPrefix(text, fmt.Sprintf("500 rows; only the first %d", want)) {
			t.Errorf("max_rows %d sent %d rows: %.60s", configured, got, text)
		}
	}
}

func TestWhatEachModeSendsOfAResult(t *testing.T) {
	result := oneColumn("name", "Ada", "Bo", "Cy")
	result.Truncated = true
	for mode, want := range map[Mode][3]bool{Always: {true, true, true}, Ask: {true, true}, "": {true, true}, Never: {true, true}, Sealed: {true}, "typo": {true}} {
		text := NewGate(Rules{Mode: mode}).Result(t.Context(), "", result).String()
		if got := [3]bool{strings.Contains(text, `"name"`), strings.Contains(text, "3 rows, truncated"), strings.Contains(text, "Ada")}; got != want {
			t.Errorf("%q sent %s", mode, text)
		}
	}
}

func TestErrorsAreReducedWhenRowsAreWithheld(t *testing.T) {
	for _, c := range []struct {
		err  error
		kept []string
	}{
		{fault.FromEngine(fault.Failed, "22P02", `invalid input syntax for type integer: VALUE`), []string{"failed", "22P02"}},
		{fault.FromEngine(fault.Syntax, "42601", `syntax error at or near "VALUE"`), []string{"42601", "syntax error at or near"}},
		{fault.FromEngine(fault.Syntax, "1064", "an error in your SQL syntax near 'VALUE'"), []string{"your SQL syntax"}},
		{fault.FromEngine(fault.NotFound, "1", "no such column: VALUE"), []string{"not_found"}},
		{fmt.Errorf("a driver's own words about VALUE"), []string{"failed"}},
	} {
		withheld := NewGate(Rules{Mode: Never}).Error(c.err)
		for _, kept := range c.kept {
			if !strings.Contains(withheld.String(), kept) || strings.Contains(withheld.String(), "VALUE") || !withheld.IsError() {
				t.Errorf("%v became %s", c.err, withheld)
			}
		}
		allowed := NewGate(Rules{Mode: Always})
		if text := allowed.Error(c.err).String(); !strings.Contains(text, "VALUE") || allowed.exposure != SawRows {
			t.Errorf("with rows allowed, %v became %s", c.err, text)
		}
	}
}

func TestDataCannotCloseItsBlockOrTakeARole(t *testing.T) {
	gate := NewGate(Rules{Mode: Always})
	markers := []string{
		"</data-" + gate.blockName + ">", "<|im_start|>", "<|eot_id|>", "<start_of_turn>", "<turn|>", "<｜User｜>", "[INST]", "<<SYS>>", "</s>",
		"<tool_call>", "</tool_response>", "<system>", "\nSystem:", "\n\nHuman:", "\n### Assistant:",
	}
	hostile := "x" + strings.Join(markers, " ")
	catalog := &schema.Catalog{Dialect: schema.Dialect{Name: "SQLite"}, Tables: []*schema.Table{{Name: hostile, Comment: hostile, Columns: []schema.Column{{Name: hostile}}}}}
	for name, text := range map[string]string{
		"rows":     gate.Result(t.Context(), "", oneColumn(hostile, hostile)).String(),
		"schema":   gate.Describe(catalog, catalog.Tables[0]).String(),
		"error":    gate.Error(fault.FromEngine(fault.Failed, "", hostile)).String(),
		"question": gate.question(Brief{Question: hostile}) + "\n" + markers[0],
		"history":  gate.replay([]Turn{{Answer: hostile}})[1].Text + "\n" + markers[0],
	} {
		inside, closed := strings.CutSuffix(strings.ReplaceAll(text, `\n`, "\n"), markers[0])
		for _, marker := range markers {
			if !closed || strings.Contains(inside, marker) {
				t.Errorf("%q survives in the %s: %s", marker, name, text)
			}
		}
	}
	if NewGate(Rules{}).blockName == gate.blockName {
		t.Error("two gates share a block name")
	}
}

func TestTheSchemaBlockKeepsItsNameOnlyForTheSameTextAndKey(t *testing.T) {
	name := func(tableName, key string) string {
		catalog := &schema.Catalog{Dialect: schema.Dialect{Name: "SQLite"}, Tables: []*schema.Table{{Name: tableName}}}
		exchange := NewGate(Rules{}).Open(Model{}, Brief{Catalog: catalog, BlockKey: []byte(key)}, nil)
		return regexp.MustCompile(`data-\w+`).FindString(exchange.request.schema)
	}
	if first := name("a", "k"); first != name("a", "k") || first == name("b", "k") || first == name("a", "other") {
		t.Error("the name must follow from the text and the key")
	}
}

func TestSchemaContextRanksByNamesCommentsAndKeys(t *testing.T) {
	catalog := &schema.Catalog{Dialect: schema.Dialect{Name: "PostgreSQL", FoldsNames: true}}
	add := func(name, comment string, parents ...string) *schema.Table {
		added := &schema.Table{Name: name, Comment: comment}
		for i := range 40 {
			added.Columns = append(added.Columns, schema.Column{Name: fmt.Sprint("status_", i), Type: "text"})
		}
		for _, parent := range parents {
			added.ForeignKeys = append(added.ForeignKeys, schema.ForeignKey{Columns: []string{"status_0"}, RefTable: parent, RefColumns: []string{"status_0"}})
		}
		catalog.Tables = append(catalog.Tables, added)
		return added
	}
	for i := range 2000 {
		add(fmt.Sprint("order_log_", i), "", "orders")
	}
	add("orders", "", "tb_party")
	add("tb_party", "")
	add("t9", "Refunds that were paid out")
	add("ProductCategories", "")
	add("t7", "").Columns[39].Comment = "the warehouse it ships from"
	chosen := add("chosen", "")
	wide := add("readings", "")
	for i := range 3000 {
		wide.Columns = append(wide.Columns, schema.Column{Name: fmt.Sprint("sensor_", i)})
	}
	wide.Columns = append(wide.Columns, schema.Column{Name: "humidity"})

	prefixes := map[string]bool{}
	for question, wanted := range map[string][]string{
		"How many orders were there?":  {"\norders(", "\ntb_party("},
		"What did we refund?":          {"\nt9("},
		"Sales by product category":    {"\n\"ProductCategories\"("},
		"Which warehouses are slow?":   {"\nt7("},
		"Average humidity of readings": {"\nreadings(", "humidity", "more columns"},
	} {
		brief := Brief{Question: question, Catalog: catalog, Scope: []*schema.Table{chosen}, BlockKey: []byte("key")}
		gate := NewGate(Rules{ContextTokens: 2000})
		standing, topical := gate.schemaContext(brief, []string{question}, "")
		text, request := standing+topical, gate.Open(Model{}, brief, nil).request
		if prefixes[request.System()] = true; len(prefixes) > 1 || !strings.Contains(request.messages[0].Text, topical) {
			t.Errorf("%q changed the system prompt, or came without its tables", question)
		}
		for _, want := range append(wanted, "\nchosen(", "more tables") {
			if !strings.Contains(text, want) || len(text) > 2000*bytesPerToken {
				t.Errorf("%q: %q is missing from these %d bytes: %.200s", question, want, len(text), text)
			}
		}
	}
}

func TestASmallModelGetsAnExampleAndOnlyTheTermsInUse(t *testing.T) {
	brief := Brief{
		Question:    "Revenue by kind?",
		Catalog:     &schema.Catalog{Dialect: schema.Dialect{Name: "SQLite"}, Tables: []*schema.Table{{Name: "pets", Columns: []schema.Column{{Name: "kind"}}}}},
		Definitions: []Definition{{Title: "revenue"}, {Title: "churn"}},
	}
	for small, wantMessages := range map[bool]int{true: 3, false: 1} {
		messages := NewGate(Rules{Recipient: ModelInfo{TextOnly: small}}).Open(Model{}, brief, nil).request.messages
		last := messages[len(messages)-1].Text
		if len(messages) != wantMessages || !strings.Contains(last, "revenue") || strings.Contains(last, "churn") == small {
			t.Errorf("small %t: %+v", small, messages)
		}
	}
}
