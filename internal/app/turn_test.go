package app_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/ask/assistant"
	"github.com/paddock/paddock/internal/ask/vet"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/ledger"
	"github.com/paddock/paddock/internal/testing/apptest"
	"github.com/paddock/paddock/internal/testing/modeltest"
)

const orders = `CREATE TABLE orders (id INTEGER PRIMARY KEY, channel TEXT NOT NULL, total INT NOT NULL);
	INSERT INTO orders VALUES (1, 'app', 100), (2, 'web', 900)`

func openOrders(t *testing.T, server *modeltest.Server, options app.Options) *app.Session {
	options.Connections, options.Model = map[string]app.Connection{"shop": apptest.Database(t, orders)}, server.Model("")
	return apptest.Session(t, apptest.Open(t, options), app.Caller{})
}

// drafter has each candidate of a vote write the next of the statements.
func drafter(t *testing.T, statements ...string) *modeltest.Server {
	server, drafts := modeltest.Start(t), 0
	server.ReplyWith(func(request modeltest.Request) modeltest.Reply {
		if !strings.Contains(request.Last(), "Question:") {
			return modeltest.Say("It is {{n}}.")
		}
		drafts++
		return modeltest.Query(statements[(drafts-1)%len(statements)])
	})
	return server
}

func TestTheQueryThatWonIsTheOneKept(t *testing.T) {
	const loser, winner = "SELECT sum(total) AS n FROM orders", "SELECT sum(total) AS n FROM orders WHERE id = 1"
	for _, mode := range []egress.Mode{egress.Always, egress.Never, egress.Sealed} {
		for _, hashOnly := range []bool{false, true} {
			server := drafter(t, loser, winner, winner)
			session := openOrders(t, server, app.Options{SendRows: mode, Candidates: 3, Ledger: ledger.Options{HashBodies: hashOnly}})
			first, err := session.Ask(t.Context(), app.Question{Text: "Total?"})
			if err != nil {
				t.Fatal(err)
			}
			if saved, err := saveLatest(t, session); err != nil || saved.SQL != winner || first.SQL != winner {
				t.Errorf("%s: the answer has %q, and %q was saved (%v)", mode, first.SQL, saved.SQL, err)
			}
			before := len(server.Requests())
			if _, err := session.Ask(t.Context(), app.Question{Text: "By channel?", Conversation: first.Conversation}); err != nil {
				t.Fatal(err)
			}
			if told := strings.Contains(server.Requests()[before].Text(), winner); told == (mode == egress.Sealed) {
				t.Errorf("%s: a follow-up was told of the winner: %t", mode, told)
			}
		}
	}
}

func TestATurnIsRecordedHoweverItEnds(t *testing.T) {
	for name, second := range map[string]modeltest.Reply{"stopped": modeltest.Say("They are all fine."), "model down": {Status: 400, Text: "no"}} {
		session := openOrders(t, modeltest.Start(t, modeltest.Query("SELECT total FROM orders"), second), app.Options{})
		ctx, stop := context.WithCancel(t.Context())
		turn, err := session.Ask(ctx, app.Question{
			Text:    "Totals?",
			Consent: func(context.Context, egress.ConsentRequest) egress.Decision { return egress.SendOnce },
			OnEvent: func(event assistant.Event) {
				if name == "stopped" && event.Kind == assistant.Piece {
					stop()
				}
			},
		})
		stop()
		if err == nil || turn.HasAnswer() || turn.Last.SQL != "SELECT total FROM orders" {
			t.Fatalf("%s: got %+v, %v", name, turn, err)
		}
		turns, _, err := session.History().TurnsBefore(t.Context(), turn.Conversation, 0)
		if err != nil || len(turns) != 1 || turns[0].Question != "Totals?" || turns[0].HasAnswer() {
			t.Fatalf("%s: the conversation has %+v, %v", name, turns, err)
		}
		sent, err := session.History().Sent(t.Context(), turn.Entry, true)
		if err != nil || len(sent) != 2 || !strings.Contains(*sent[1].Body, "900") {
			t.Errorf("%s: what was sent is %+v, %v", name, sent, err)
		}
	}
}

func TestAModelsQueryKeepsToItsCapWhereverItRuns(t *testing.T) {
	const endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT max(n) AS n FROM c"
	options := app.Options{SendRows: egress.Sealed, Limits: fence.Limits{Timeout: time.Hour}, ModelTimeout: 300 * time.Millisecond}
	_, err := openOrders(t, drafter(t, endless), options).Ask(t.Context(), app.Question{Text: "Largest?"})
	if !fault.Is(err, fault.Limit) || !strings.Contains(err.Error(), "300ms") {
		t.Errorf("under sealed: %v", err)
	}
	options.SendRows, options.Candidates = egress.Always, 2
	turn, err := openOrders(t, drafter(t, "SELECT 1 AS n", endless), options).Ask(t.Context(), app.Question{Text: "Largest?"})
	if err != nil || len(turn.Warnings) != 1 || turn.Warnings[0].Kind != vet.Unchecked {
		t.Errorf("as a rival: %+v, %v", turn, err)
	}
}

func TestAPasswordThatIsAnOrdinaryWordChangesNothing(t *testing.T) {
	const sql, strong = "SELECT sum(total) AS n FROM orders WHERE channel = 'app'", "k7-Lp0-strong"
	server := drafter(t, sql)
	session := openOrders(t, server, app.Options{Secrets: []string{"app", "orders", strong}})
	if _, err := session.Ask(t.Context(), app.Question{Text: "admin root app secret"}); err != nil || server.Received("[masked]") {
		t.Fatalf("got %v, after sending %s", err, server.Requests()[0].Text())
	}
	saved, err := saveLatest(t, session)
	if err != nil || saved.SQL != sql || saved.Question != "admin root app secret" {
		t.Fatalf("saved %+v, %v", saved, err)
	}
	if turn, err := session.Ask(t.Context(), app.Question{Text: saved.Question}); err != nil || !turn.Verified || turn.Text != "It is 100." {
		t.Errorf("got %+v, %v", turn, err)
	}
	if _, err := session.Verified().Save(t.Context(), "Who?", "SELECT '"+strong+"'"); !fault.Is(err, fault.Refused) {
		t.Errorf("saving SQL with a real secret in it: %v", err)
	}
}
