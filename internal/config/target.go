package config

import (
	"net/url"
	"os"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/dsn"
)

// Target is where a connection's database is.
type Target struct {
	// Scheme is the DSN's in lower case, or empty for a plain path.
	Scheme string
	// Address is the whole DSN for a server, and the path for a file.
	Address  string
	IsServer bool
	Password string
	Files    Files
	// Progress and Notice reach the operator while files are read.
	Progress func(step string, done, total int64)
	Notice   func(text string)
}

// DSNAt returns the DSN of a file, with its path written another way.
func (t Target) DSNAt(path string) string {
	if t.Scheme == "" {
		return path
	}
	return t.Scheme + ":" + path
}

// Target resolves a connection's DSN and password.
func (f *File) Target(name string) (Target, error) {
	connection, key := f.Connections[name], "connections."+name
	password, err := f.Resolve(key+".password", connection.Password)
	if err != nil {
		return Target{}, err
	}
	text := connection.DSN
	isSecret := strings.HasPrefix(text, "env:")
	if isSecret {
		text, err = f.Resolve(key+".dsn", Secret(text))
		if err != nil {
			return Target{}, err
		}
	}
	target, err := f.find(text, isSecret)
	if err != nil {
		return Target{}, fault.New(fault.Config, "connection %q: %w", name, err)
	}
	if target.Scheme != "" && !connection.Files.IsZero() {
		return Target{}, fault.New(fault.Config,
			"connection %q has settings for files, but its DSN is a database; remove them", name)
	}
	target.Password, target.Files = password, connection.Files
	return target, nil
}

// find passes on a path that does not exist only if it is safe to quote, as "no such file" will.
func (f *File) find(text string, isSecret bool) (Target, error) {
	if path := f.Locate(text); exists(path) {
		return Target{Address: path}, nil
	}
	parsed, err := dsn.Parse(text)
	switch {
	case err != nil:
		return Target{}, err
	case parsed.File == "":
		return Target{Scheme: parsed.Scheme, Address: text, IsServer: true}, nil
	}
	path := f.Locate(parsed.File)
	if !exists(path) && strings.Contains(text, ":///") && exists(f.Locate("."+parsed.File)) {
		path = f.Locate("." + parsed.File) // in Python's libraries, sqlite:///app.db is a relative path
	}
	if decoded, err := url.PathUnescape(parsed.File); err == nil && !exists(path) && exists(f.Locate(decoded)) {
		path = f.Locate(decoded)
	}
	if !exists(path) && (isSecret || dsn.MayHoldSecret(parsed.File)) {
		return Target{}, dsn.ErrNotUnderstood
	}
	return Target{Scheme: parsed.Scheme, Address: path}, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// SplitDSN returns a DSN without its password, the name of its database, and each way to read the password, the
// likelier first. Anything but a server's DSN comes back as it is.
func SplitDSN(text string) (bare, database string, passwords []string) {
	parsed, err := dsn.Parse(text)
	if err != nil || parsed.File != "" {
		return text, "", nil
	}
	return parsed.Bare, parsed.Database, parsed.Passwords
}

// LedgerDSN resolves the address of the ledger's server.
func (f *File) LedgerDSN() (string, error) {
	if strings.HasPrefix(f.Ledger.DSN, "env:") || strings.HasPrefix(f.Ledger.DSN, "file:") {
		return f.Resolve("ledger.dsn", Secret(f.Ledger.DSN))
	}
	return f.Ledger.DSN, nil
}
