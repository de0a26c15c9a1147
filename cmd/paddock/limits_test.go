package main

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

func TestEachLimitGivesAClearRefusal(t *testing.T) {
	dir := t.TempDir()
	db, err := sqlite3.Open(filepath.Join(dir, "a.db"))
	if err != nil || errors.Join(db.Exec("CREATE TABLE t (n INT)"), db.Close()) != nil {
		t.Fatal("the database could not be made", err)
	}
	for name, c := range map[string]struct{ command, input, want string }{
		"question":  {"ask", strings.Repeat("why ", 4001), "longer than 16000 characters"},
		"SQL":       {"query", "SELECT 1" + strings.Repeat(" ", 256<<10) + "+ 1", "longer than 256 KiB"},
		"brackets":  {"query", "SELECT " + strings.Repeat("(", 50_000) + "1" + strings.Repeat(")", 50_000), "nested"},
		"operators": {"query", "SELECT n" + strings.Repeat(" + n", 1001) + " FROM t", "maximum depth 1000"},
		"unions":    {"query", "SELECT 1" + strings.Repeat(" UNION SELECT 1", 501), "too many terms"},
		"joins":     {"query", "SELECT 1 FROM t" + strings.Repeat(", t", 64), "at most 64 tables"},
		"value":     {"query", "SELECT zeroblob(17000000)", "larger than 16 MiB"},
	} {
		command := paddockIn(t, dir, c.command, "--db", "a.db", "-")
		command.Stdin = strings.NewReader(c.input)
		output, _ := command.CombinedOutput()
		if code := command.ProcessState.ExitCode(); code != 5 || !strings.Contains(string(output), c.want) {
			t.Errorf("%s: exit code %d, and %.300s", name, code, output)
		}
	}
}
