package redis

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
)

func TestHiddenKeysHaveNoSayInAFilteredTable(t *testing.T) {
	const visible = "HSET user:2 tenant 1 n 9 score 1\nHSET user:1 tenant 1 n 10\n"
	policy := fence.Policy{Tables: rules{"user": {Columns: []string{"_id", "n", "score", "city"}, Rows: "tenant = :tenant"}}}
	var first string
	for _, hidden := range []string{
		"",
		"HSET user:3 tenant 2 n tbd SECRET 1 a@b.test 1",
		"HSET user:03 tenant 2 N 1 City x",
		"RPUSH user:3 a\nZADD user:4 1 a\nSADD user:5 a\nSET user:6 a\nXADD user:7 * tenant 2 SECRET 1",
	} {
		s := start(t, visible)
		f := open(t, s.DSN(), policy)
		s.Run(t, hidden)
		catalog, err := f.Schema(t.Context())
		must(t, err)
		encoded, err := json.Marshal(catalog)
		must(t, err)
		seen := string(encoded) + askAs(t, f, tenant1, "SELECT *, typeof(score) FROM user")
		if first = cmp.Or(first, seen); seen != first {
			t.Errorf("with %q\n got %s\nwant %s", hidden, seen, first)
		}
		expect(t, f, "SELECT max(n) FROM user", "10")
	}
}

func TestAFilteredTableDoesNotOpenIfTheLoginCannotReadItAll(t *testing.T) {
	s := start(t, "HSET user:1 tenant 1\nHSET user:SECRET tenant 2\nACL SETUSER partial on nopass +@read ~user:1")
	policy := fence.Policy{Tables: rules{"user": {Columns: []string{"_id"}, Rows: "tenant = :tenant"}}}
	expectError(t, openError(t, "redis://partial@"+s.Addr, "", policy), fault.Config, "~user:*")
}

func TestOtherKindsUnderAPrefixAreNoWayRoundItsRule(t *testing.T) {
	s := start(t, `
		HSET user:1 name ann pay 1
		SET user:1:cache {"pay":"SECRET"}
		SADD user:1:tags a b`)
	for _, c := range []struct {
		rule   fence.TableRule
		schema string
	}{
		{fence.TableRule{}, "user(name pay) user:set(member) user:string(value)"},
		{fence.TableRule{Hide: hiding("pay")}, "user(name) user:set(member)"},
		{fence.TableRule{Hide: hiding("pay", "value", "_key")}, "user(name)"},
		{fence.TableRule{Columns: []string{"name"}}, "user(name)"},
		{fence.TableRule{Columns: []string{"name"}, Rows: "_id LIKE '1%'"}, "user(name)"},
	} {
		f := open(t, s.DSN(), showing(rules{"user": c.rule}))
		expectSchema(t, f, c.schema)
		expect(t, f, "SELECT count(*) FROM user", "1")
	}
	expectSchema(t, open(t, s.DSN(), fence.Policy{ShowUnlisted: true, Hide: hiding("user")}), "")
	f := open(t, s.DSN(), fence.Policy{Tables: rules{"user": {Columns: []string{"name", "member"}}}})
	expect(t, f, "SELECT * FROM user", "NULL,a;NULL,b;ann,NULL")
}

func TestAFilteredTableNeedsAListThatFits(t *testing.T) {
	s := start(t, "HSET user:1 tenant 1 Name ann\nRPUSH queue:1 a b")
	for mention, tables := range map[string]rules{
		"list them under `columns`": {"user": {Rows: "tenant = :tenant"}},
		`spell the field "Name"`:    {"user": {Columns: []string{"name"}, Rows: "tenant = :tenant"}},
		"names position":            {"queue": {Columns: []string{"value"}, Rows: "_id = :tenant"}},
	} {
		expectError(t, openError(t, s.DSN(), "", fence.Policy{Tables: tables}), fault.Config, mention)
	}
	queue := fence.TableRule{Columns: []string{"value"}, Hide: hiding("position"), Rows: "_id = :tenant"}
	expect(t, open(t, s.DSN(), fence.Policy{Tables: rules{"queue": queue}}), "SELECT * FROM queue", "a;b")
}

func TestATableHasTheKindOfKeyThatHoldsItsFields(t *testing.T) {
	s := start(t, "")
	for _, beside := range []string{"HSET orders:meta owner ann tenant 1", "SET orders:seq 2"} {
		s.Run(t, "FLUSHDB\nXADD orders:log * amount 5 card SECRET tenant 1\nXADD orders:log * amount 7 tenant 1\n"+beside)
		for _, rule := range []fence.TableRule{
			{Columns: []string{"_id", "amount"}},
			{Hide: hiding("card")},
			{Columns: []string{"_entry", "amount"}, Rows: "tenant = :tenant"},
		} {
			f := open(t, s.DSN(), showing(rules{"orders": rule}))
			expect(t, f, "SELECT sum(amount) FROM orders", "12")
			if schema := describe(t, f); strings.Contains(schema, "card") {
				t.Errorf("beside %s, %+v shows %s", beside, rule, schema)
			}
		}
		filtered := fence.TableRule{Columns: []string{"amount"}, Rows: "tenant = :tenant"}
		expectError(t, openError(t, s.DSN(), "", showing(rules{"orders": filtered})), fault.Config, "names _entry")
	}
	s.Run(t, "FLUSHDB\nHSET user:1 name ann\nXADD user:1:log * ip 1\nRPUSH queue:1 a\nHSET queue:meta size 1\nSET doc:1 {}")
	expectSchema(t, open(t, s.DSN(), showAll),
		"doc(value) queue(size) queue:list(position value) user(name) user:stream(_entry _time ip)")
	for mention, tables := range map[string]rules{
		"names position": {"queue": {Columns: []string{"value"}, Rows: "_id = :tenant"}},
		"type string":    {"doc": {Columns: []string{"title"}, Rows: "_id = :tenant"}},
	} {
		expectError(t, openError(t, s.DSN(), "", fence.Policy{Tables: tables}), fault.Config, mention)
	}
}

func TestAHiddenKeyDoesNotChangeWhatAFiltersNamesMean(t *testing.T) {
	s := start(t, "HSET user:1 tenant 1\nHSET orders:1 user_id 1")
	f := open(t, s.DSN(), fence.Policy{Tables: rules{
		"orders": {Columns: []string{"_id"}, Rows: "EXISTS (SELECT 1 FROM user WHERE _id = orders.user_id AND tenant = :tenant)"},
		"note":   {Columns: []string{"_id"}, Rows: "tenant = :tenant"},
	}})
	s.Run(t, "HSET user:2 tenant 2 user_id 2\nHSET note:1 Tenant 1")
	expect(t, f, "SELECT _id FROM orders", "1")
	expect(t, f, "SELECT count(*) FROM note", "0")
	s.Run(t, "DEL note:1\nSET note:2 x")
	expect(t, f, "SELECT count(*) FROM note", "0")
}

func TestAFilterNamesAnOuterFieldInFull(t *testing.T) {
	s := start(t, "HSET user:1 tenant 1 team_id 1\nHSET orders:1 user_id 1 tenant 1 from a\nHSET team:1 tenant 1")
	for rows, advice := range map[string]string{
		"EXISTS (SELECT 1 FROM user WHERE _id = user_id AND tenant = :tenant)":                        "write orders.user_id",
		`:tenant = (SELECT max(tenant) FROM team t, "user" u WHERE (u._id = "user_id"))`:              `write orders."user_id"`,
		"user_id IN (SELECT _id FROM user WHERE EXISTS (SELECT 1 FROM team WHERE _id = team_id))":     "write user.team_id",
		"user_id IN (SELECT _id FROM user WHERE tenant = :tenant) AND user_id > 0":                    "",
		"EXISTS (SELECT 1 FROM user WHERE team_id = 1 AND _id = orders.user_id AND tenant = :tenant)": "",
		"EXISTS (SELECT 1 FROM json_each(json_array(user_id)) WHERE value = :tenant)":                 "",
	} {
		policy := fence.Policy{Tables: rules{"orders": {Columns: []string{"_id"}, Rows: rows}}}
		f, err := fence.Open(t.Context(), Source(s.DSN(), ""), policy)
		if err == nil {
			defer f.Close()
		}
		if (err == nil) != (advice == "") || err != nil && !strings.HasSuffix(err.Error(), advice) {
			t.Errorf("%s: %v", rows, err)
		}
	}
}

func TestAHiddenKeyInAnotherCaseDoesNotTakeAnEmptyTable(t *testing.T) {
	s := start(t, "SET page:1 x")
	f := open(t, s.DSN(), fence.Policy{Tables: rules{"user": {Columns: []string{"_id"}, Rows: "tenant = :tenant"}}})
	s.Run(t, "SADD User:7 a")
	expect(t, f, "SELECT count(*) FROM user", "0")
	s.Run(t, "HSET user:1 tenant 1")
	expect(t, f, "SELECT _id FROM user", "1")
}

func TestABoundThatIsAWordSelectsNoNumber(t *testing.T) {
	s := start(t, `HSET doc:1 level 2 day 2023-05-01 name ann
		HSET doc:2 level 10 day 2024-05-01 name zoe
		HSET doc:3 level high`)
	for _, c := range [][3]string{
		{"level <= :n", "9", "1"},
		{"_id < 3 AND level >= :n", "9", "2"},
		{"level BETWEEN -1 AND :n", "10", "1;2"},
		{"_id < 3 AND (level <= :n OR coalesce(level, 0) <= :n OR day <= :n OR _id <= :n)", "undefined", ""},
		{"day >= :n", "2024", "2"},
		{"coalesce(level, 0) NOT IN (:n, 2, 'high')", "9", "2"},
		{"(day, _id) > (:n, 1)", "2023-05-01", "2"},
		{"name >= 'B' COLLATE NOCASE AND :n <> ''", "1", "2"},
		{"day >= '2024' AND :n <> ''", "1", "2"},
		{"coalesce(level, 0) < (SELECT max(d.level) FROM doc d WHERE d._id = :n)", "2", "1"},
		{"name COLLATE NOCASE < :n", "M", "1"},
		{"_id < 3 AND CASE WHEN :n = 'all' THEN '0' ELSE level END <= :n", "9", "1"},
		{"_id < 3 AND level + 0 <= coalesce(:n, 0)", "9", "1"},
		{"_id < 3 AND CASE WHEN :n = 'all' THEN 99 ELSE :n END >= level", "9", "1"},
		{"_id < 3 AND level <= CASE WHEN :n = 'all' THEN 99 ELSE :n END", "all", "1;2"},
		{"name < :n", "m", "1"},
	} {
		f := open(t, s.DSN(), fence.Policy{Tables: rules{"doc": {Columns: []string{"_id"}, Rows: c[0]}}})
		if got := askAs(t, f, fence.Attributes{"n": {c[1]}}, "SELECT _id FROM doc"); got != c[2] {
			t.Errorf("%q shows %s", c, got)
		}
	}
}

func TestAListFindsEachKeyOnce(t *testing.T) {
	s := start(t, `HSET doc:1 n 1
		HSET doc:2 n 2
		HSET doc:02 n 4
		HSET doc:3 n 3`)
	for _, filter := range []string{"_id IN (:x)", "_id IN :x", "n IN :x", "n + 0 IN :x", "_id IN :x OR _id = '9'"} {
		f := open(t, s.DSN(), fence.Policy{Tables: rules{"doc": {Columns: []string{"_id", "n"}, Rows: filter}}})
		for sql, want := range map[string]string{
			"SELECT count(*), sum(n) FROM doc":                                                      "2,5",
			"SELECT count(*) FROM doc WHERE _id IN (2, '2', 2.0, '02')":                             "1",
			`SELECT count(*) FROM doc WHERE _id IN (SELECT value FROM json_each('[2, "2", "02"]'))`: "1",
		} {
			if got := askAs(t, f, fence.Attributes{"x": {"2", "3", "2"}}, sql); got != want {
				t.Errorf("under %s, %s gave %s", filter, sql, got)
			}
		}
	}
}
