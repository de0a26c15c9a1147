package sqlite

import (
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/dsn"
)

// databaseFile is the file behind the fence, and what can be wrong with it.
type databaseFile struct {
	path  string // absolute
	given string // as the operator wrote it
}

// stat fails unless there is a file that could be a database.
func (f databaseFile) stat() (fs.FileInfo, error) {
	info, err := os.Stat(f.path)
	switch {
	case err != nil && dsn.MayHoldSecret(f.given):
		return nil, fault.New(fault.Config, "the database file cannot be found; give only its path, with no options")
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.Config, "the database file %q does not exist; check the path", f.given)
	case err != nil:
		return nil, f.unreadable(err)
	case info.IsDir():
		return nil, fault.New(fault.Config, "%q is a folder, not a SQLite database; name the database file inside it", f.given)
	case !info.Mode().IsRegular():
		return nil, fault.New(fault.Config, "%q is not a regular file; save the database to a file, and name that", f.given)
	case info.Size() == 0:
		return nil, fault.New(fault.Config, "the database file %q is empty; check the path, or create its tables first", f.given)
	}
	return info, nil
}

func (f databaseFile) unreadable(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	return fault.New(fault.Config, "the database file %q cannot be read (%w); "+
		"give this user read access to it and its folder", f.given, err)
}

func (f databaseFile) uri(parameters url.Values) string {
	path := filepath.ToSlash(f.path)
	escaped := (&url.URL{Path: path}).EscapedPath()
	if strings.HasPrefix(path, "/") {
		escaped = "//" + escaped // an empty authority, so that a network share is not taken for one
	}
	return "file:" + escaped + "?" + parameters.Encode()
}

// explain puts an error of the source connection in paddock's words. It is a guarantee that none of SQLite's text
// passes, since that can quote a hidden name or value.
func (f databaseFile) explain(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	if limit := limitError(err); limit != nil {
		return limit
	}
	is := func(code error) bool { return errors.Is(err, code) }
	switch {
	case f.path == "": // a feed, whose own errors do not come this way
		return fault.New(fault.Failed, "a row filter failed while rows were read; "+
			"the operator can find the cause by running it as a query with no fence")
	case is(sqlite3.BUSY), is(sqlite3.LOCKED), is(sqlite3.PROTOCOL):
		return fault.New(fault.Failed, "the database file %q is locked by a program that is writing to it; "+
			"try again, or switch the database to WAL mode, in which readers never wait", f.given)
	case is(sqlite3.NOTADB):
		return f.notADatabase()
	case is(sqlite3.CORRUPT):
		return f.damaged()
	case is(sqlite3.IOERR_DATA):
		return fault.New(fault.Failed, "the database file %q changed while it was being read; try again", f.given)
	case is(sqlite3.READONLY):
		return fault.New(fault.Failed, "the database file %q has an unfinished journal, which paddock cannot apply because it only reads; "+
			"open the file once with a program that may write to it, such as sqlite3", f.given)
	case is(sqlite3.CANTOPEN), is(sqlite3.PERM):
		if _, err := f.header(); err != nil {
			return f.unreadable(err)
		}
		return fault.New(fault.Config, "the database file %q needs its -wal and -shm files, or a temporary file, which cannot be opened; "+
			"give this user read access to them, and write access to the temporary folder", f.given)
	case is(sqlite3.IOERR):
		return fault.New(fault.Failed, "reading the database file %q failed; check its disk, and try again", f.given)
	default:
		return fault.New(fault.Failed, "a view, generated column or row filter of the database failed while rows were read; "+
			"the operator can find the cause by running it with sqlite3")
	}
}

func (f databaseFile) damaged() error {
	return fault.New(fault.Failed, "the database file %q is damaged; "+
		"restore a backup, or save what is left with sqlite3's .recover", f.given)
}

func (f databaseFile) notADatabase() error {
	if header, _ := f.header(); header == magic {
		return f.damaged()
	}
	return fault.New(fault.Config, "%q is not a SQLite database, or is encrypted; check the path, or decrypt a copy and name that", f.given)
}

const magic = "SQLite format 3\x00"

func (f databaseFile) header() (string, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	header, err := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	return string(header), err
}
