package ledger

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/base/attribute"
	"github.com/paddock/paddock/internal/base/fault"
)

// Its attributes are longer than a server can index.
var ana = Caller{Kind: Person, User: "ana", Connection: "app", Door: "web", Role: "analyst",
	Attributes: attribute.Set{"regions": {"north", longText()}}}

func longText() (text string) {
	for range 400 {
		text += rand.Text()
	}
	return text
}

func answer(t *testing.T, l *Ledger, caller Caller, conversation, question string, ending Ending) int64 {
	t.Helper()
	r := record(t, l, Heading{Caller: caller, Action: "ask", Input: question, Conversation: conversation})
	if err := errors.Join(r.Remember(t.Context(), []byte(`{}`), "model"), r.Finish(t.Context(), ending)); !errors.Is(err, ending.Err) {
		t.Fatal(err)
	}
	return r.ID
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestReplicasMayStartTogether(t *testing.T) {
	onBoth(t, func(t *testing.T, options Options) {
		var starting sync.WaitGroup
		keys := make([]string, 8)
		for i := range keys {
			starting.Go(func() {
				l := must(Open(t.Context(), options))
				defer l.Close()
				keys[i] = string(l.BlockKey())
			})
		}
		starting.Wait()
		expect(t, []int{len(slices.Compact(keys)), len(keys[0])}, "[1 32]")
	})
}

func TestConversationsAndSavedQuestionsHaveOneOwner(t *testing.T) {
	onBoth(t, func(t *testing.T, options Options) {
		l, ctx, namesake := open(t, options), t.Context(), ana
		namesake.Kind = AppUser
		answer(t, l, ana, "c", "first ? \x00 \xff", Ending{Outcome: "answered", SQL: "SELECT 1", Answer: []byte(`{"a":1}`)})
		answer(t, l, ana, "c", "second", Ending{Outcome: "answered"})
		turns := must(l.Turns(ctx, ana, TurnFilter{Conversation: "c", WithAnswers: true}))
		expect(t, []any{len(turns), turns[0].SQL, string(turns[0].Answer), turns[0].GrantedTo}, `[2 SELECT 1 {"a":1} model]`)
		expect(t, len(must(l.Turns(ctx, ana, TurnFilter{}))[0].Answer), "0")
		expect(t, must(l.Conversations(ctx, ana, ConversationFilter{Newest: 5}))[0].Title[:7], "first ?")
		expect(t, must(l.Entries(ctx, Filter{Owner: &ana}))[0].Role, "analyst")

		key := longText()
		id := must(l.Save(ctx, ana, key, Saved{Question: "q", SQL: "old"}))
		must(l.Save(ctx, ana, key, Saved{Question: "q", SQL: "new", Grounded: true, Written: "w"}))
		expect(t, must(l.SavedBy(ctx, ana)), fmt.Sprintf("[{%d q new false true w }]", id))

		expect(t, []any{must(l.Turns(ctx, namesake, TurnFilter{})), must(l.SavedBy(ctx, namesake))}, "[[] []]")
		expect(t, []bool{must(l.Forget(ctx, namesake, "c")), must(l.Unsave(ctx, namesake, id))}, "[false false]")
		expect(t, []bool{must(l.Forget(ctx, ana, "c")), must(l.Unsave(ctx, ana, id))}, "[true true]")

		options.Keep = time.Millisecond
		time.Sleep(2 * time.Millisecond)
		expect(t, inputs(t, open(t, options), Filter{}), "")
	})
}

func TestConversationsAreSearchedAndConsentWithdrawn(t *testing.T) {
	onBoth(t, func(t *testing.T, options Options) {
		l, ctx := open(t, options), t.Context()
		first := answer(t, l, ana, "c", "first", Ending{Outcome: "answered"})
		second := answer(t, l, ana, "c", "100% Second", Ending{Outcome: "answered"})
		other := answer(t, l, ana, "d", "other", Ending{Outcome: "answered"})
		for _, filter := range []ConversationFilter{{Text: "% sec"}, {Before: other}} {
			found := must(l.Conversations(ctx, ana, filter))
			expect(t, []any{len(found), found[0].Title, found[0].Latest == second}, "[1 first true]")
		}
		expect(t, must(l.StatementsUpTo(ctx, first)), "[SELECT first]")
		expect(t, len(must(l.StatementsUpTo(ctx, second))), "2")

		expect(t, l.Withdraw(ctx, ana, "c"), "<nil>")
		expect(t, []bool{must(l.Grants(ctx, ana, "c", "")), must(l.Grants(ctx, ana, "d", ""))}, "[false true]")

		must(l.Issue(ctx, Pass{ID: "q", Purpose: Question, Expires: time.Now().Add(time.Minute)}))
		expect(t, l.Renew(ctx, PassFilter{ID: "q"}, "waiting", time.Now().Add(time.Hour)), "<nil>")
		expect(t, must(l.Passes(ctx, PassFilter{ID: "q"}))[0].Claims, "waiting")
	})
}

func TestUsage(t *testing.T) {
	onBoth(t, func(t *testing.T, options Options) {
		l := open(t, options)
		answer(t, l, ana, "c", "counted", Ending{Outcome: "answered", InputTokens: 1000, OutputTokens: 100, Warnings: 2})
		answer(t, l, ana, "c", "in an outage", Ending{Err: fault.New(fault.Model, "down")})
		running := record(t, l, Heading{Caller: ana, Action: "ask", Input: "12345678"})
		expect(t, running.Request(t.Context(), "http://model", []byte("body of 12345678")), "<nil>")
		answer(t, l, Caller{User: "bob"}, "d", "another's", Ending{InputTokens: 5})
		all := must(l.UsageSince(t.Context(), time.Now().Add(-time.Hour), new(Person)))
		expect(t, []int{len(all), all[0].Questions, all[0].Failures, all[0].Warned, all[0].Tokens}, "[1 3 1 1 1104]")
		expect(t, must(l.UsageSince(t.Context(), time.Now().Add(time.Hour), nil)), "[]")
	})
}

func TestReplicasShareAViewersPace(t *testing.T) {
	onBoth(t, func(t *testing.T, options Options) {
		replicas, now := []*Ledger{open(t, options), open(t, options)}, time.Now()
		admitted := func(viewer Caller, after time.Duration) int32 {
			var count atomic.Int32
			var requests sync.WaitGroup
			for i := range 20 {
				requests.Go(func() {
					if must(replicas[i%2].Pace(t.Context(), viewer, 6, now.Add(after))) {
						count.Add(1)
					}
				})
			}
			requests.Wait()
			return count.Load()
		}
		expect(t, []int32{admitted(ana, 0), admitted(Caller{}, 0), admitted(ana, 20*time.Second), admitted(ana, time.Hour)},
			"[6 6 2 6]")
	})
}

func TestPasses(t *testing.T) {
	onBoth(t, func(t *testing.T, options Options) {
		l, other, ctx := open(t, options), open(t, options), t.Context()
		pass := Pass{ID: PassID("secret"), Purpose: Session, Holder: "ana", Expires: time.Now().Add(time.Hour)}
		expect(t, []bool{must(l.Issue(ctx, pass)), must(other.Issue(ctx, pass))}, "[true false]")
		must(l.Issue(ctx, Pass{ID: PassID("expired"), Purpose: Session, Holder: "ana", Expires: time.Now()}))
		expect(t, must(l.Link(ctx, "bea", "1"))+must(other.Link(ctx, "bea", "2")), "11")
		must(l.Purge(ctx, Filter{User: "bea"}))
		expect(t, must(other.Link(ctx, "bea", "2")), "2")
		expect(t, must(l.Unlink(ctx, "")), "1")
		one := PassFilter{ID: pass.ID}
		expect(t, []any{must(l.Settle(ctx, one, "a")), must(other.Settle(ctx, one, "b")), l.Vouch(ctx, "ana", "{}")},
			"[true false <nil>]")
		found := must(other.Passes(ctx, PassFilter{Holder: "ana"}))
		expect(t, []any{len(found), found[0].Detail, found[0].Claims}, "[1 a {}]")
		expect(t, must(l.Passes(ctx, PassFilter{ID: pass.ID, Purpose: PersonalToken})), "[]")
		expect(t, []int{must(l.Revoke(ctx, one)), must(other.Revoke(ctx, one))}, "[1 0]")
	})
}

func TestBothDialectsHaveTheSameColumns(t *testing.T) {
	columns := func(l *Ledger, query string) []string {
		return slices.Sorted(slices.Values(must(collect(t.Context(), l, itself[string], query))))
	}
	inFile := columns(open(t, Options{Dir: t.TempDir()}), `SELECT t.name || '.' || c.name
		FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'
		UNION SELECT 'installation.format'`)
	expect(t, columns(open(t, onServer(t, Options{})), `SELECT table_name || '.' || column_name
		FROM "information_schema".columns WHERE table_schema = 'paddock_ledger'`), fmt.Sprint(inFile))
}

func TestAServerOfANewerFormatIsLeftAlone(t *testing.T) {
	options := onServer(t, Options{})
	must(open(t, options).exec(t.Context(), `UPDATE installation SET format = 99`))
	if _, err := Open(t.Context(), options); !strings.Contains(fmt.Sprint(err), "newer paddock") {
		t.Error(err)
	}
}

func TestCopy(t *testing.T) {
	options, ctx := Options{Dir: t.TempDir(), Origin: "config"}, t.Context()
	record(t, open(t, Options{Dir: options.Dir, Origin: "other"}), Heading{Caller: ana, Conversation: "x", Input: "other's"})
	from := open(t, options)
	answer(t, from, ana, "c", "2026-01-02T03:04:05Z", Ending{Outcome: "answered", SQL: "SELECT 1", Answer: []byte(`{}`)})
	must(from.Save(ctx, ana, "kept", Saved{Question: "kept"}))
	forgotten := must(from.Save(ctx, ana, "forgotten", Saved{}))
	must(from.Unsave(ctx, ana, forgotten))
	must(from.Issue(ctx, Pass{ID: "p", Holder: "ana", Expires: time.Now().Add(time.Hour)}))
	contents := func(l *Ledger) string {
		return string(must(json.Marshal([]any{
			l.BlockKey(), must(l.Entries(ctx, Filter{User: "ana"})), must(l.Turns(ctx, ana, TurnFilter{WithAnswers: true})),
			must(l.Statements(ctx, 2)), must(l.Requests(ctx, 2, true)), must(l.SavedBy(ctx, ana)), must(l.Passes(ctx, PassFilter{})),
		})))
	}

	options = onServer(t, options)
	record(t, open(t, options), Heading{Input: "doctor"})
	moved := options
	moved.Origin = "moved"
	_, err := Copy(ctx, moved)
	expect(t, strings.Contains(fmt.Sprint(err), "--written-under"), "true")

	copied := must(Copy(ctx, options))
	expect(t, []any{copied.Entries, copied.Saved, copied.Others}, "[2 1 [other]]")
	to := open(t, options)
	expect(t, contents(to), contents(from))
	record(t, to, Heading{Input: "later"})
	expect(t, inputs(t, to, Filter{}), "other's 2026-01-02T03:04:05Z doctor later")
	expect(t, must(to.Save(ctx, ana, "new", Saved{})) > forgotten, "true")

	_, err = Copy(ctx, options)
	expect(t, strings.Contains(fmt.Sprint(err), "already"), "true")
	options.Dir = t.TempDir()
	record(t, open(t, Options{Dir: options.Dir, Origin: "config"}), Heading{})
	_, err = Copy(ctx, options)
	expect(t, strings.Contains(fmt.Sprint(err), "cannot be merged"), "true")
}
