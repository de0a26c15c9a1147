//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock"
	"github.com/paddock/paddock/engine/files"
	"github.com/paddock/paddock/internal/testing/modeltest"
	"github.com/paddock/paddock/internal/testing/testenv"
)

func TestWhatAFileLacksIsSaidInEveryInterface(t *testing.T) {
	const (
		sum   = "SELECT sum(amount) AS spent FROM costs"
		note  = "left out as missing (1 value)"
		kept  = "look like totals"
		kind  = `"kind":"source_data"`
		token = "0123456789abcdef0123456789abcdef"
	)
	dir, model := t.TempDir(), modeltest.Start(t)
	model.ReplyWith(func(request modeltest.Request) modeltest.Reply {
		if strings.Contains(request.Last(), "Question:") {
			return modeltest.Query(sum)
		}
		return modeltest.Say("It is {{spent}}.")
	})
	expect := func(output string, err error, parts ...string) {
		t.Helper()
		for _, part := range append(parts, "") {
			if err != nil || !strings.Contains(output, part) {
				t.Fatalf("want %q: %v\n%s", part, err, output)
			}
		}
	}
	run := func(args ...string) (string, error) {
		output, err := paddockIn(t, dir, args...).CombinedOutput()
		return string(output), err
	}
	path := filepath.Join(dir, "costs.csv")
	content := "tenant,shop,amount\na,Aldi,\"1,200.50\"\na,Total Wine,\"2,000.00\"\na,Lidl,\"3,000.00\"\na,Spar,tbd\n" +
		"b,Spar,tbd\nb,Aldi,7\n"
	expect("", os.WriteFile(path, []byte(content), 0o600))
	output, err := run("init", "costs.csv", "--tenant", "tenant", "--provider", "openai-compatible", "--base-url", model.URL, "--model", "m")
	expect(output, err)

	output, err = run("query", "--as", "tenant=a", sum)
	expect(output, err, "6200.5", note, kept)
	output, err = run("query", "--as", "tenant=a", "--format", "csv", sum)
	expect(output, err, "6200.5", note, kept)
	output, err = run("query", "--as", "tenant=a", "--format", "json", sum)
	expect(output, err, "6200.5", note, kept, kind)
	output, err = run("ask", "--as", "tenant=a", "--format", "json", "What was spent?")
	if expect(output, err, "200.5", note, kept, kind); model.Received("left out as missing") {
		t.Error("a note is data, and reached a model that is sent no rows")
	}
	output, err = run("ask", "--as", "tenant=a", "--send-rows", "What was spent?")
	expect(output, err, "200.5", note, kept)

	chat := startInTerminal(t, paddockIn(t, dir, "chat", "--as", "tenant=a", "--send-rows"))
	chat.await("costs")
	chat.press("What was spent?\r")
	chat.await(note)
	chat.await(kept)

	transport := &mcp.CommandTransport{Command: paddockIn(t, dir, "mcp", "--as", "tenant=a", "--send-rows")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	expect("", err)
	defer session.Close()
	called, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "query", Arguments: map[string]any{"sql": sum}})
	expect("", err)
	expect(called.Content[0].(*mcp.TextContent).Text, nil, "6200.5", note, kept)

	address := fmt.Sprint("127.0.0.1:", testenv.FreePort(t))
	serve := paddockIn(t, dir, "serve", "--as", "tenant=a", "--listen", address)
	serve.Env = append(serve.Env, "PADDOCK_TOKEN="+token)
	startInTerminal(t, serve).await(address)
	for route, body := range map[string]string{"query": `{"sql":"` + sum + `"}`, "ask": `{"question":"What was spent?"}`} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+"/api/"+route, strings.NewReader(body))
		expect("", err)
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		expect("", err)
		reply, err := io.ReadAll(response.Body)
		expect(string(reply), errors.Join(err, response.Body.Close()), "6200.5", note, kept, kind)
	}

	db, err := paddock.Open(t.Context(), paddock.Config{
		StateDir: t.TempDir(), Provider: model.Model(""),
		Connections: map[string]paddock.Connection{"costs": {
			Engine: files.New(path, files.Options{CacheDir: t.TempDir()}),
			Fence:  paddock.Fence{Tables: map[string]paddock.Rule{"costs": {}}},
		}},
	})
	expect("", err)
	defer db.Close()
	answer, err := db.Ask(t.Context(), paddock.Viewer{User: "ann"}, paddock.Question{Text: "What was spent?"})
	expect("", err)
	expect(fmt.Sprint(answer.Warnings), nil, "source_data", "(2 values, first at line 5)", kept, "first at line 3")
	result, err := db.Query(t.Context(), paddock.Viewer{User: "ann"}, sum)
	expect("", err)
	expect(fmt.Sprint(result.Warnings), nil, "source_data", "(2 values, first at line 5)", kept, "first at line 3")
}

func TestInitHasAPersonVouchForValuesOfSeveralLines(t *testing.T) {
	dir := t.TempDir()
	content := "tenant,remark,n\na,\"12 Main St, Apt 4\nSpringfield\",5\nb,Oslo,1\n"
	if err := os.WriteFile(filepath.Join(dir, "shops.csv"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		command, want string
		fails         bool
	}{
		{"init shops.csv --tenant tenant", "line 2: a quote that opens here", true},
		{"init shops.csv --tenant tenant --files quotes=double", "Filtered by tenant", false},
		{"query --as tenant=a SELECT(remark)FROM(shops)", "Springfield", false},
	} {
		output, err := paddockIn(t, dir, strings.Fields(step.command)...).CombinedOutput()
		if (err != nil) != step.fails || !strings.Contains(string(output), step.want) {
			t.Fatalf("%s: %v\n%s", step.command, err, output)
		}
	}
}

func TestARowThatMayBeDataReachesNoModelUnasked(t *testing.T) {
	dir, model := t.TempDir(), modeltest.Start(t)
	model.ReplyWith(func(modeltest.Request) modeltest.Reply { return modeltest.Say("Three.") })
	for name, content := range map[string]string{
		"staff.csv": "Canary,Manager\nBo,Welder\nCy,Porter\n",
		"open.yaml": "version: 1\nconnections: {staff: {dsn: staff.csv, fence: {unlisted: show}}}\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const withheld = "a model must not be sent"
	provider := " --provider openai-compatible --model m --base-url " + model.URL
	for _, step := range []struct {
		command, want string
		fails, sends  bool
	}{
		{"query --db staff.csv SELECT(Canary)FROM(staff)", "taken for the header", false, false},
		{"schema --db staff.csv", "Canary", false, false},
		{"ask --db staff.csv who" + provider, withheld, true, false},
		{"mcp --db staff.csv", withheld, true, false},
		{"serve --config open.yaml --listen 127.0.0.1:0" + provider, withheld, true, false},
		{"init staff.csv" + provider, withheld, true, false},
		{"ask --db staff.csv who --files header=none" + provider, "tokens in", false, false},
		{"ask --db staff.csv who --send-rows" + provider, "tokens in", false, true},
	} {
		output, err := paddockIn(t, dir, strings.Fields(step.command)...).CombinedOutput()
		if (err != nil) != step.fails || !strings.Contains(string(output), step.want) || model.Received("Canary") != step.sends {
			t.Fatalf("%s: %v\n%s", step.command, err, output)
		}
	}
}
