package config

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/paddock/paddock/internal/base/fault"
)

// FileName is the config's usual name.
const FileName = "paddock.yaml"

// Find loads the named file. With no name it tries ./paddock.yaml and then the user's config folder, and with neither
// there it returns the defaults.
func Find(path string) (*File, error) {
	if path != "" {
		return Load(path)
	}
	places := []string{FileName}
	if dir, err := os.UserConfigDir(); err == nil {
		places = append(places, filepath.Join(dir, "paddock", FileName))
	}
	for _, place := range places {
		if _, err := os.Lstat(place); !errors.Is(err, fs.ErrNotExist) {
			return Load(place)
		}
	}
	return &File{Version: Version}, nil
}

// Load reads one file.
func Load(path string) (*File, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Config, "the config %s does not exist; check the path, or use --db to work without one", path)
	}
	if err != nil {
		return nil, fault.New(fault.Config, "the config cannot be read: %w", err)
	}
	return Parse(path, content)
}

// Parse reads a config's content. The path names it in errors, and anchors the paths in it.
func Parse(path string, content []byte) (*File, error) {
	// The checks of the text need it as UTF-8. What does not decode is left for the YAML parser to report.
	if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content); err == nil {
		content = text
	}
	file, err := parse(path, content)
	if err != nil {
		return nil, cmp.Or(pastedFault(path, content), err)
	}
	return file, nil
}

func parse(path string, content []byte) (*File, error) {
	root, err := parseYAML(path, content)
	if err != nil {
		return nil, err
	}
	d, file := &decoder{file: path}, &File{Path: path}
	// A newer file's keys would only be called unknown, so its version is looked at first.
	if err := d.checkVersion(root); err != nil {
		return nil, err
	}
	if err := d.decode(root, reflect.ValueOf(file).Elem(), "", ""); err != nil {
		return nil, err
	}
	for _, connection := range file.Connections {
		for i, imported := range connection.Glossary.Import {
			connection.Glossary.Import[i] = file.Locate(imported)
		}
	}
	return file, nil
}

func (d *decoder) checkVersion(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return d.errorAt(root, "the file", "must hold keys with values, starting with `version: %d`", Version)
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if number, err := strconv.Atoi(pair[1].Value); pair[0].Value == "version" && err == nil && number > Version {
			return d.errorAt(pair[1], "version", "is %d, from a newer paddock; this one reads %d, so upgrade it", number, Version)
		}
	}
	return nil
}

func (f *File) check() error {
	if f.Version != Version {
		return errors.New("the file must say which format it has; put `version: 1` at its top")
	}
	return f.checkRoles()
}

func (a *AI) check() error {
	if a.Provider == "" && (a.BaseURL != "" || a.APIKey != "" || a.VertexProject != "") {
		return errors.New("sets up a model but has no `provider`; add one, such as openai-compatible")
	}
	if a.BaseURL == "" {
		return nil
	}
	return CheckBaseURL(a.BaseURL)
}

// CheckBaseURL fails for what cannot be a provider's address.
func CheckBaseURL(text string) error {
	switch parsed, err := url.Parse(text); {
	case err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return errors.New("has a base_url that is not like http://127.0.0.1:8080/v1")
	case parsed.User != nil:
		return errors.New("has a login in its base_url; use api_key for credentials")
	default:
		return nil
	}
}

func (c *Connection) check() error {
	if c.DSN == "" {
		return errors.New("has no `dsn`; add one, such as sqlite:app.db")
	}
	if c.Writable() && (c.Fence == nil || c.Fence.hidesAnything()) {
		return errors.New("has `read_only: false`, which needs `fence: {unlisted: show}` with nothing hidden, because a write could copy " +
			"a hidden value into view; make it read-only, or add a second connection for writing")
	}
	return nil
}

func (f *Fence) check() error {
	if f.Unlisted != "show" && len(f.Tables) == 0 {
		return errors.New("is empty, so it would show nothing; list the visible tables under `tables`, " +
			"or write `unlisted: show` to show those that you do not hide")
	}
	return nil
}

func (f *Fence) hidesAnything() bool {
	for _, table := range f.Tables {
		if table.Columns != nil || len(table.Hide)+len(table.Mask) > 0 || table.Rows != "" {
			return true
		}
	}
	return f.Unlisted != "show" || len(f.Hide) > 0
}
