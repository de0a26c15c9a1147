// Package sqlite lets paddock read a SQLite database file.
package sqlite

import (
	"github.com/paddock/paddock"
	"github.com/paddock/paddock/internal/engine/sqlite"
)

// New returns the engine for the database file at path. The file is only ever read, and is never created.
func New(path string) paddock.Engine { return sqlite.Source(path) }
