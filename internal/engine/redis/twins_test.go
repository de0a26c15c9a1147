package redis

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/enginetest"
	"github.com/paddock/paddock/internal/testing/redistest"
)

// In these templates, each {a|b} is a choice. The viewer is tenant 1, and sees the collections whose ids start with 1.
var (
	visibleWrites = []string{
		"HSET user:{1|3|5|7|a|03} tenant 1 {n|city|value|2024} {1|2|1.5|x|08}",
		"HSET orders:{1|3|5|7} user_id {1|3|5|7} total {5|7.50|9}",
		"XADD log:{1|3} ID tenant 1 n {1|2|x}",
		"SADD tags:{1|11|1a} {1|3|a|007}",
		"RPUSH queue:{1|11} {1|3|a}",
		"ZADD board:{1|11} {1|2.5} {1|a|b}",
		"SET doc:{1|11|1.0} {1|2.50|x}",
		"HSET page:{1|2} {title|views|added|later} {1|x}",
	}
	hiddenWrites = []string{
		"HSET user:{2|4|007|05|1.0|1e0|2:x} {tenant 2|tenant 01|tenant LARGE|Tenant 1} {n|city|N|City|value|pay|user_id|member|_id|a@b} {007|1.10|SECRET|LARGE}",
		"HSET user:{2|4} tenant 2 {SECRET|password|deleted|total|2024} {1|LARGE}",
		"HSET orders:{2|4|01|007} user_id {2|4|007|01|LARGE} {total|tenant|Total|SECRET} {1|tbd|LARGE}",
		"XADD log:{1|2|01} ID tenant 2 {n|N|SECRET} {007|LARGE}",
		"{SADD|RPUSH|SET} {user|orders|log}:{6|08|1:x} {SECRET|LARGE}",
		"XADD {user|orders}:{6:log|09} ID {n|total|city|SECRET} 1",
		"HSET log:{meta|03} {n|SECRET} 1",
		"{SADD tags|RPUSH queue|SET doc|ZADD board}:{2|01|011|2.0} VALUE",
		"{SADD|RPUSH|SET} {tags|queue|board|doc}:{2:x|001} {SECRET|LARGE}",
		"HSET {tags|queue|board|doc}:{2:h|0001} {member|value|score|position|Value|SECRET} 1",
		"{SET|SADD} {vault|User|SECRET|users}:{1|007} {SECRET|LARGE}",
		"DEL {user|orders|tags|queue|board|doc}:{2|4|007|01}",
		"MANY {vault|user|tags}",
	}
	twinQueries = []string{
		"SELECT * FROM {user|orders|log|tags|queue|board|doc}{| LIMIT 2| ORDER BY _id DESC}",
		"SELECT {*|count(*)|typeof(_id)} FROM {user|orders|log|tags|queue|board|doc} WHERE _id {=|<|>=|<>} {1|2|3|6|7|11|'007'|'03'|'01'|1.0|'2:x'}",
		"SELECT * FROM {user|orders|tags|queue|doc} WHERE _id IN ({1|2|7}, {3|4|'03'|'007'}, {5|11|'a'})",
		"SELECT * FROM user WHERE _key {= 'user:2'|= 'user:3'|IN ('user:007', 'user:1', 'vault:1')}",
		"SELECT {u._id, o.total|count(*)|u.n} FROM {user u JOIN orders o|orders o LEFT JOIN user u|user u FULL JOIN orders o} ON u._id = o.{user_id|_id}",
		"SELECT x._id, (SELECT max(n) FROM user WHERE _id = x.{_id|value}) FROM {queue|doc} x",
		"WITH RECURSIVE c(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM c WHERE i < 12) SELECT i, t._id FROM c CROSS JOIN {user|tags|queue} t ON t._id = i",
		"SELECT _id FROM user WHERE _id IN (SELECT {member FROM tags|value FROM queue|user_id FROM orders})",
		"SELECT {n|city|value}, count(*), sum(length(n)) FROM user GROUP BY 1",
		"SELECT json(city), abs(-9223372036854775807 - n) FROM user WHERE _id {= 2|= 3|> 1}",
		"SELECT {pay|SECRET|added|later} FROM {user|page|vault|users|\"user:set\"}",
		"SELECT * FROM page",
	}
)

type twins struct {
	*rand.Rand
	entries int
}

var choice = regexp.MustCompile(`\{[^{}]*\}`)

func (w *twins) fill(templates ...string) string {
	return choice.ReplaceAllStringFunc(templates[w.IntN(len(templates))], func(choices string) string {
		all := strings.Split(choices[1:len(choices)-1], "|")
		return all[w.IntN(len(all))]
	})
}

func (w *twins) policy() fence.Policy {
	const byID = "{substr(_id, 1, 1) = :tenant|_id LIKE '1%'|_id = :tenant}"
	rule := func(columns, rows string) fence.TableRule {
		return fence.TableRule{Columns: strings.Fields(w.fill(columns)), Rows: w.fill(rows)}
	}
	return fence.Policy{Tables: rules{
		"user": rule("_key _id n city value {|_other|_type}", "tenant = :tenant"),
		"orders": rule("_id user_id total", "{user_id IN (SELECT _id FROM user WHERE tenant = :tenant)|"+
			"EXISTS (SELECT 1 FROM user WHERE user._id = orders.user_id AND tenant = :tenant)}"),
		"log":   rule("_id _entry n {|_other}", "tenant = :tenant"),
		"tags":  rule("_id member", byID),
		"queue": rule("_id position value", byID),
		"board": rule("_id member score", byID),
		"doc":   rule("_id value", byID),
		"page":  {},
	}}
}

// write runs a filled template. A key that already has another type is left as it is.
func (w *twins) write(t *testing.T, line string, servers ...*redistest.Server) {
	w.entries++
	value := w.fill("{SECRET|007|LARGE}")
	if strings.HasPrefix(line, "ZADD") {
		value = "1 " + value
	}
	line = strings.NewReplacer(" ID ", fmt.Sprintf(" %d-1 ", w.entries), "VALUE", value).Replace(line)
	script := "redis.pcall('" + strings.Join(strings.Fields(line), "', '") + "')"
	if prefix, isMany := strings.CutPrefix(line, "MANY "); isMany {
		script = fmt.Sprintf("for i = 1, %d do redis.call('HSET', '%s:2:' .. i, 'f' .. i, 1) end", smallDatabase+1, prefix)
	}
	if w.IntN(4) == 0 { // each takes a while to read
		script = strings.ReplaceAll(script, "'LARGE'", fmt.Sprintf("string.rep('x', %d)", fence.MaxValueBytes+1))
	}
	t.Log(script)
	for _, s := range servers {
		s.Do(t, "EVAL", script, 0)
	}
}

// seen returns all that the viewer learns from a statement.
func seen(t *testing.T, f *fence.Fence, sql string) string {
	result, err := f.Query(t.Context(), tenant1, sql, roomy)
	shape, unexplained := f.Explain(t.Context(), tenant1, sql)
	return fmt.Sprintf("%#v %v\n%s %v", result, err, shape, unexplained)
}

func TestTwinsOfRandomKeys(t *testing.T) {
	one, other := start(t, ""), redistest.Start(t, redistest.Valkey)
	for _, seed := range enginetest.Seeds(t, 2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := &twins{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			one.Run(t, "FLUSHDB")
			other.Run(t, "FLUSHDB")
			w.write(t, "HSET page:1 title x", one, other)
			for i := 0; i < len(visibleWrites) && seed%4 != 0; i++ { // some worlds start with no keys
				w.write(t, w.fill(visibleWrites[i]), one, other)
			}
			policy := w.policy()
			t.Logf("%+v", policy.Tables)
			plain, hiding := open(t, one.DSN(), policy), open(t, other.DSN(), policy)
			for range 12 {
				w.write(t, w.fill(visibleWrites...), one, other)
				w.write(t, w.fill(hiddenWrites...), other)
				w.write(t, w.fill(hiddenWrites...), other)
				for range 4 {
					sql := w.fill(twinQueries...)
					if got, want := seen(t, hiding, sql), seen(t, plain, sql); got != want {
						t.Fatalf("%s\n got %.900s\nwant %.900s", sql, got, want)
					}
				}
			}
			told := func(f *fence.Fence) string {
				askAs(t, f, tenant1, "SELECT * FROM page") // how soon a survey is due is a matter of timing
				catalog, err := f.Schema(t.Context())
				must(t, err)
				encoded, err := json.Marshal(catalog)
				must(t, err)
				return string(encoded)
			}
			if got, want := told(hiding), told(plain); got != want {
				t.Errorf("the schema\n got %s\nwant %s", got, want)
			}
		})
	}
}
