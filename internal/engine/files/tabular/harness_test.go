package tabular

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/engine/files/settings"
)

type with = settings.Settings

// collector writes each table as lines: its name and columns, and then its rows. Text is in quotes, and NULL is _.
type collector struct {
	settings with
	rule     Rule
	name     string
	lines    []string
	notes    []string
}

func (c *collector) Table(place Place, read func(Target) error) error {
	c.name = place.Sheet + place.Suffix
	return read(Target{Name: c.name, Settings: c.settings, Own: c.settings, Rule: c.rule})
}

func (c *collector) Begin(columns []Column, _ with) error {
	described := make([]string, len(columns))
	for i, column := range columns {
		described[i] = column.Name + ":" + strings.ToLower(string(column.Type))
	}
	c.lines = append(c.lines, strings.TrimPrefix(c.name+"/"+strings.Join(described, " "), "/"))
	return nil
}

func (c *collector) Row(values []any) error {
	written := make([]string, len(values))
	for i, value := range values {
		switch v := value.(type) {
		case nil:
			written[i] = "_"
		case float64:
			written[i] = strconv.FormatFloat(v, 'f', -1, 64)
		case string:
			written[i] = "'" + v + "'"
		default:
			written[i] = fmt.Sprint(v)
		}
	}
	c.lines = append(c.lines, strings.Join(written, " "))
	return nil
}

func (c *collector) Note(n Note) {
	if !n.OnOrder { // nothing is ordered here
		c.notes = append(c.notes, fmt.Sprintf("%s: %s (%d)", n.At, n.Text, n.Count))
	}
}

func (c *collector) Mark(Remark, []any) error { return errors.New("no table here is filtered") }

func (c *collector) Tell(text string) { c.notes = append(c.notes, text) }

func (c *collector) Unfenceable(string) {}

func (c *collector) Unconfirmed(string) {}

func (c *collector) Progress(float64) {}

// sample is a file and what is to become of it. Any value that no message may quote has CANARY in it.
type sample struct {
	name, content string
	settings      with
	// want is the lines, joined by |. With none, the file must be refused.
	want string
	// says is part of the refusal or of a note. With none, there must be no note.
	says string
}

func check(t *testing.T, file string, samples ...sample) {
	t.Helper()
	for _, s := range samples {
		path := filepath.Join(t.TempDir(), file)
		if err := os.WriteFile(path, []byte(s.content), 0o600); err != nil {
			t.Fatal(err)
		}
		c := &collector{settings: s.settings}
		err := Read(t.Context(), Source{Name: file, Parts: []Part{{Path: path}}, Size: int64(len(s.content))}, filepath.Dir(path), c)
		got, said := strings.Join(c.lines, "|"), strings.Join(c.notes, "\n")
		if err != nil {
			got, said = "", err.Error()
		}
		if got != s.want || !strings.Contains(said, s.says) || s.says == "" && said != "" || strings.Contains(said, "CANARY") {
			t.Errorf("%s\n got: %.600s\nwant: %.600s\nsaid: %s\nwant: %s", s.name, got, s.want, said, s.says)
		}
		if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
			t.Errorf("%s left files behind: %v", s.name, left)
		}
	}
}
