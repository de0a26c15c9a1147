// Package clitest runs the command line as a process of its own, by starting the test binary again.
package clitest

import (
	"context"
	"database/sql"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver" // for Home.SQLite

	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/engine/sqlite"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/ui/cli"
	"github.com/paddock/paddock/provider/openai"
)

const asCommand = "PADDOCK_TEST_AS_COMMAND"

// RunIfChild is for the top of TestMain. In a process that Home.Command started, it runs the command line and exits.
// Engines are by scheme; SQLite and the openai-compatible provider are always there.
func RunIfChild(engines map[string]func(config.Target) fence.Source) {
	if os.Getenv(asCommand) == "" {
		return
	}
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, cli.Backends{
		Engine: func(target config.Target) (fence.Source, error) {
			if engine := engines[target.Scheme]; engine != nil {
				return engine(target), nil
			}
			return sqlite.Source(target.Address), nil
		},
		Provider: func(s cli.ProviderSettings) (egress.Model, error) {
			return openai.NewCompatible(openai.Options{Model: s.Model, APIKey: s.Key, BaseURL: s.BaseURL}), nil
		},
	}))
}

// Home is a throwaway folder that is the command's working, home and state folder.
type Home struct {
	Dir string
	// Env is the command's whole environment, to which a test may add.
	Env []string
}

// NewHome returns a folder with this paddock.yaml in it, or with none for an empty text.
func NewHome(t testing.TB, yaml string) *Home {
	t.Helper()
	dir := t.TempDir()
	if yaml != "" {
		if err := os.WriteFile(filepath.Join(dir, config.FileName), []byte(yaml), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return &Home{Dir: dir, Env: []string{asCommand + "=1", "HOME=" + dir, "PADDOCK_STATE_DIR=" + dir}}
}

// SQLite makes a database file in the folder, and returns the test's own connection to it.
func (h *Home) SQLite(t testing.TB, name, script string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(h.Dir, name))
	if err == nil {
		t.Cleanup(func() { _ = db.Close() }) // the folder is about to go
		_, err = db.Exec("PRAGMA synchronous = off; BEGIN;" + script + "; COMMIT")
	}
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// Command returns paddock with these arguments, not yet started. It is killed when the test ends.
func (h *Home) Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), self, args...)
	command.Dir, command.Env = h.Dir, h.Env
	return command
}
