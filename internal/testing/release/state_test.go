package release

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/engine/sqlite"
	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/attribute"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/ledger"
	"github.com/paddock/paddock/internal/testing/apptest"
	"github.com/paddock/paddock/internal/testing/modeltest"
)

// Each folder testdata/formatN holds a config, and the ledger that the first release of that format left after
// writeState. Neither is ever changed.

const (
	question  = "Which orders does each seller have?"
	statement = "SELECT p.name, o.id, o.total, o.receipt FROM orders o JOIN people p ON p.id = o.seller ORDER BY o.id"
	sentence  = "Each seller has orders."
)

var viewer = app.Caller{Kind: app.Operator, Door: "web", User: "viewer", Attributes: attribute.Set{"tenant": {"1"}}}

// copyOf returns a folder with a format's files and the database, and makes it the state folder.
func copyOf(t *testing.T, format string) string {
	dir := t.TempDir()
	t.Setenv("PADDOCK_STATE_DIR", dir)
	must(t, os.CopyFS(dir, os.DirFS(format)))
	script, err := os.ReadFile(filepath.Join("testdata", "shop.sql"))
	must(t, err)
	db, err := sqlite3.Open(filepath.Join(dir, "shop.db"))
	must(t, err)
	must(t, errors.Join(db.Exec(string(script)), db.Close()))
	return dir
}

func openIn(t *testing.T, dir string, model *modeltest.Server) *app.App {
	file, err := config.Find(filepath.Join(dir, "paddock.yaml"))
	must(t, err)
	shop := file.Connections["shop"]
	return apptest.Open(t, app.Options{
		Connections: map[string]app.Connection{"shop": {Source: sqlite.New(filepath.Join(dir, "shop.db")), Policy: shop.Policy(), Knowledge: shop.Knowledge()}},
		Model:       model.Model(""), SendRows: file.AI.SendRows, Ledger: ledger.Options{Dir: dir, Keep: time.Duration(file.Ledger.Keep)},
	})
}

// writeState gives a format that has no ledger yet one with something in every table.
func writeState(t *testing.T, format string) {
	dir := copyOf(t, format)
	query, reply := modeltest.Query(statement), modeltest.Say(sentence)
	opened := openIn(t, dir, modeltest.Start(t, query, reply, query, reply))
	session := apptest.Session(t, opened, viewer)
	answer, err := session.Ask(t.Context(), app.Question{Text: "Who is there?", Stricter: "sealed"})
	must(t, err)
	answer, err = session.Ask(t.Context(), app.Question{Text: question, Conversation: answer.Conversation})
	must(t, err)
	_, err = session.Verified().SaveTurn(t.Context(), answer, "List the orders")
	must(t, errors.Join(err, opened.Close()))
	content, err := os.ReadFile(filepath.Join(dir, ledger.FileName))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(format, ledger.FileName), content, 0o644))
}

func TestWhatEveryReleaseStoredStillOpens(t *testing.T) {
	formats, err := filepath.Glob(filepath.Join("testdata", "format*"))
	if must(t, err); len(formats) < ledger.Format {
		t.Fatalf("the ledger's format is %d, but there are only these fixtures: %s", ledger.Format, formats)
	}
	for _, format := range formats {
		t.Run(filepath.Base(format), func(t *testing.T) {
			if _, err := os.Stat(filepath.Join(format, ledger.FileName)); err != nil && *update {
				writeState(t, format)
			}
			checkState(t, copyOf(t, format))
		})
	}
}

func checkState(t *testing.T, dir string) {
	expect := func(what, got string, want ...string) {
		for _, part := range want {
			if !strings.Contains(got, part) {
				t.Errorf("%s lacks %q: %s", what, part, got)
			}
		}
	}
	const rows = `[["Zoë",1,10.5,"\\x00ff"],["名前",2,4,null],["Zoë","9007199254740993",1,null]]`
	encoded := func(turn *app.Turn) string {
		content, err := json.Marshal(turn.Answer)
		must(t, err)
		return string(content)
	}
	model := modeltest.Start(t, modeltest.Query(statement), modeltest.Say(sentence))
	session := apptest.Session(t, openIn(t, dir, model), viewer)

	conversations, _, err := session.History().Search(t.Context(), "", 0)
	if must(t, err); len(conversations) != 1 {
		t.Fatalf("the conversations are %v", conversations)
	}
	turns, _, err := session.History().TurnsBefore(t.Context(), conversations[0].ID, 0)
	if must(t, err); len(turns) != 2 || !turns[1].HasAnswer() {
		t.Fatalf("the turns are %+v", turns)
	}
	expect("the saved answer", turns[1].Question+encoded(turns[1]), question, sentence, statement, rows)

	_, err = session.Ask(t.Context(), app.Question{Text: "And again?", Conversation: conversations[0].ID})
	must(t, err)
	expect("the history", model.Requests()[0].Text(), "Who is there?", statement, sentence) // the turn that saw rows was for another address

	for asked, want := range map[string]string{"List the orders": rows, "What is our revenue?": "Revenue is 14.50 euros."} {
		answer, err := session.Ask(t.Context(), app.Question{Text: asked})
		must(t, err)
		expect("the verified answer", encoded(answer), `"verified":true`, want)
	}
	entry, settings := fmt.Sprint(turns[1].Entry), "--config="+filepath.Join(dir, "paddock.yaml")
	expect("the log", run(t, "log", entry, settings, "--format=json"), question, statement, `"user":"viewer"`, `"outcome":"answered"`)
	expect("what was sent", run(t, "log", entry, settings, "--sent"), question, "名前")
}
