package enginetest

import (
	"maps"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
)

// contract is a database made by testdata/contract.sql. A clause that needs more tables adds its own.
type contract struct {
	Engine
	db Database
	// fence applies petsPolicy.
	fence *fence.Fence
}

// Contract checks what the fence promises on every engine, one subtest for each clause.
func Contract(t *testing.T, e Engine) {
	c := newContract(t, e)
	for _, clause := range []struct {
		name  string
		check func(testing.TB)
	}{
		{"writes", c.writes},
		{"ordinary SQL", c.ordinarySQL},
		{"bad SQL", c.badSQL},
		{"hidden is absent", c.hiddenIsAbsent},
		{"catalogue", c.catalogue},
		{"explain", c.explain},
		{"compile", c.compile},
		{"hidden order", c.hiddenOrder},
		{"hidden statistics", c.hiddenStatistics},
		{"text attributes", c.textAttributes},
		{"number attributes", c.numberAttributes},
		{"large attributes", c.largeAttributes},
		{"word attributes", c.wordAttributes},
		{"truth attributes", c.truthAttributes},
		{"unreachable attributes", c.unreachableAttributes},
		{"missing attribute", c.missingAttribute},
		{"bad policies", c.badPolicies},
		{"row filters", c.rowFilters},
		{"lists", c.lists},
		{"exact attributes", c.exactAttributes},
		{"failing filter", c.failingFilter},
		{"masks", c.masks},
		{"views", c.views},
		{"derived", c.derived},
		{"schema change", c.schemaChange},
		{"drift", c.drift},
		{"truncation", c.truncation},
		{"stream", c.stream},
		{"slow readers", c.slowReaders},
		{"fair shares", c.fairShares},
		{"time zone", c.timeZone},
		{"timeout", c.timeout},
		{"cancel", c.cancel},
		{"values", c.values},
		{"names", c.names},
		{"schemas", c.schemas},
	} {
		t.Run(clause.name, func(t *testing.T) {
			if reason := e.Lacks[clause.name]; reason != "" {
				t.Skip(reason)
			}
			clause.check(t)
		})
	}
}

func newContract(t testing.TB, e Engine) *contract {
	db := e.load(t, "contract", embedded(t, "contract.sql"))
	return &contract{Engine: e, db: db, fence: open(t, db, petsPolicy())}
}

const ownRows = "canary_tenant = :tenant"

func petsPolicy() fence.Policy {
	return showing(rules{
		"owners": {Columns: []string{"id", "name"}, Rows: ownRows},
		"pets":   {Hide: hiding("canary_tenant"), Rows: ownRows},
		"breeds": {},
		"digits": {},
	})
}

type rules = map[string]fence.TableRule

// showing returns a policy that shows these tables alone.
func showing(tables ...rules) fence.Policy {
	policy := fence.Policy{Tables: rules{}}
	for _, some := range tables {
		maps.Copy(policy.Tables, some)
	}
	return policy
}

func hiding(names ...string) map[string]string {
	hidden := map[string]string{}
	for _, name := range names {
		hidden[name] = ""
	}
	return hidden
}

// quoted rewrites the double-quoted names in sql for the dialect.
func (e Engine) quoted(sql string) string {
	if isMySQL(e.Dialect) {
		return strings.ReplaceAll(sql, `"`, "`")
	}
	return sql
}

func wantRows(t testing.TB, f *fence.Fence, sql, want string) {
	t.Helper()
	if got := ask(t, f, sql); got.err != nil || got.text() != want {
		t.Errorf("%s\n got: %s\nwant: %s", sql, got, want)
	}
}

func wantError(t testing.TB, f *fence.Fence, sql, kinds string) {
	t.Helper()
	if got := ask(t, f, sql); !failsAs(got.err, kinds) || showsCanary(got.full(), sql) {
		t.Errorf("%s\n got: %s\nwant: an error of kind %s, with no canary", clip(sql, 300), got, kinds)
	}
}

// wantUnopened checks that the policy is a load error that mentions the entry at fault.
func wantUnopened(t testing.TB, db Database, policy fence.Policy, mention string) {
	t.Helper()
	f, err := fence.Open(t.Context(), db.Source(), policy)
	if err == nil {
		_ = f.Close()
	}
	if !fault.Is(err, fault.Config) || !strings.Contains(err.Error(), mention) {
		t.Errorf("policy %+v\n got: %s\nwant: a config error that mentions %s", policy, outcome{err: err}, mention)
	}
}

// routes returns what each way into the fence makes of sql.
func routes(t testing.TB, f *fence.Fence, viewer fence.Attributes, sql string) map[string]error {
	_, queried := f.Query(t.Context(), viewer, sql, roomy)
	_, compiled := f.Compile(t.Context(), viewer, sql)
	_, explained := f.Explain(t.Context(), viewer, sql)
	streamed := f.Stream(t.Context(), viewer, sql, roomy.Timeout, &counter{})
	return map[string]error{"Query": queried, "Compile": compiled, "Explain": explained, "Stream": streamed}
}
