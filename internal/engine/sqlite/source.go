package sqlite

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/rtree"

	"github.com/paddock/paddock/internal/base/own"
	"github.com/paddock/paddock/internal/fence"
)

// lockTimeout is how long a statement waits for a writer to finish.
const lockTimeout = 3 * time.Second

// source is the connection that has the file attached, read-only and under a secret name.
type source struct {
	conn     *sqlite3.Conn
	sandbox  *sandbox
	file     databaseFile
	encoding string
	// fed is set where a feed's virtual tables take the place of the file.
	fed *feeding
	// alias is the file's schema name. Only SQL that paddock wrote can contain it.
	alias string
	// snapshot is the file's real path, if it is being read without locks.
	snapshot string

	stat    fs.FileInfo
	cookie  int64
	version string
	control struct{ begin, cookie, commit *sqlite3.Stmt }

	layout     *layout
	attributes func(name string) []string
	zone       *time.Location
	// judging is set while a viewer's own text is compiled or run.
	judging bool
	// trying is set while a row filter that may fail is run on every row.
	trying bool
	// maintaining is set while paddock itself changes the connection.
	maintaining bool
	undefined   []*relation // known to the mirror, but with no view yet
	blocked     bool        // whether the layout's impostors have been covered
	columns     map[*relation][]column
	scans       scanCache
}

func openSource(b *sandbox, file databaseFile) (*source, error) {
	stat, err := file.stat()
	if err != nil {
		return nil, err
	}
	s := &source{sandbox: b, file: file, stat: stat, alias: secretName(), columns: map[*relation][]column{}}
	// A file can only be attached to a database of its own encoding.
	for _, s.encoding = range []string{"UTF-8", "UTF-16le", "UTF-16be"} {
		if s.conn, err = b.connect(s.encoding); err != nil {
			break
		}
		if err = s.attach(); err == nil || !strings.Contains(err.Error(), "text encoding") {
			break
		}
	}
	if err == nil {
		err = cmp.Or(s.refuseLedger(), s.seal())
	}
	return s, file.explain(err)
}

func (s *source) refuseLedger() (refusal error) {
	err := forEach(s.conn, "PRAGMA "+s.alias+".application_id", func(row *sqlite3.Stmt) {
		if row.ColumnInt(0) == own.ApplicationID {
			refusal = fence.ErrLedger
		}
	})
	return cmp.Or(err, refusal)
}

func (s *source) attach() error {
	if err := s.conn.BusyTimeout(lockTimeout); err != nil {
		return err
	}
	parameters := url.Values{"mode": {"ro"}, "vfs": {s.sandbox.vfsName}}
	attach := func() error { return s.conn.Exec("ATTACH " + quoteText(s.file.uri(parameters)) + " AS " + s.alias) }
	err := attach()
	if err != nil && strings.Contains(err.Error(), "cannot reference objects in database") {
		// A view or trigger that says main.x loads under no other name. In defensive mode, this only passes over it.
		_, err = s.conn.Config(sqlite3.DBCONFIG_WRITABLE_SCHEMA, true)
		err = cmp.Or(err, attach())
	}
	if err == nil || !s.sandbox.files.needsSnapshot && !errors.Is(err, sqlite3.READONLY_CANTINIT) {
		return err
	}
	target, linkErr := filepath.EvalSymlinks(s.file.path)
	if linkErr != nil || hasLog(target) {
		return err
	}
	s.snapshot = target
	parameters.Set("immutable", "1")
	return attach()
}

// seal finishes setting the connection up, and leaves it unable to write, attach or change a setting.
func (s *source) seal() (err error) {
	s.conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	control := func(sql string) *sqlite3.Stmt {
		stmt, _, failure := s.conn.Prepare(sql)
		err = errors.Join(err, failure)
		return stmt
	}
	s.control.begin, s.control.commit = control("BEGIN"), control("COMMIT")
	s.control.cookie = control("PRAGMA " + s.alias + ".schema_version")
	return errors.Join(err,
		s.addSecretFunction(s.conn, s.alias),
		s.conn.CreateFunction(s.alias, 2, 0, isListed),
		s.conn.CreateFunction(s.clockFunction(), 2, pure, s.putOnClock),
		s.allowQuotedText(true),
		s.conn.Exec("PRAGMA query_only = 1"),
		s.conn.SetAuthorizer(s.authorize))
}

// allowQuotedText lets the file's views write "text" for 'text'. A viewer cannot, since the mirror compiles first.
func (s *source) allowQuotedText(allow bool) error {
	_, err := s.conn.Config(sqlite3.DBCONFIG_DQS_DML, allow)
	return err
}

// begin starts the read transaction. It is a guarantee that the schema is then the one that s.version names.
func (s *source) begin() error {
	if s.fed != nil {
		return s.beginFeeding()
	}
	stat, err := s.file.stat()
	if err != nil {
		return err
	}
	touched := !unchanged(s.stat, stat)
	if !os.SameFile(s.stat, stat) || s.snapshot != "" && (touched || hasLog(s.snapshot)) {
		return errOutdated
	}
	if touched {
		// Another file may have been copied over this one, with the same counters in its header.
		if _, err := s.conn.FileControl(s.alias, sqlite3.FCNTL_RESET_CACHE); err != nil {
			return s.file.explain(err)
		}
	}
	s.stat = stat
	cookie, err := s.lock()
	if err != nil && s.sandbox.files.needsSnapshot && s.snapshot == "" {
		return errOutdated // it has been switched to WAL mode
	}
	if err != nil || s.version != "" && cookie == s.cookie && !touched {
		return s.file.explain(err)
	}
	version, hasVirtual, err := s.readVersion(cookie)
	switch {
	case err != nil:
		return s.file.explain(err)
	case s.version == "":
		s.version, s.cookie = version, cookie
		if hasVirtual {
			return s.file.explain(errors.Join(
				s.allowSearchesInViews(), fts5.Register(s.conn), rtree.Register(s.conn), s.addOldFullText()))
		}
	case s.version != version:
		return errOutdated
	}
	return nil
}

func (s *source) lock() (cookie int64, err error) {
	err = s.maintain(func() error {
		if err := s.control.begin.Exec(); err != nil {
			return err
		}
		return eachRow(s.control.cookie, func(row *sqlite3.Stmt) { cookie = row.ColumnInt64(0) })
	})
	return cookie, err
}

func (s *source) readVersion(cookie int64) (version string, hasVirtual bool, err error) {
	digest := sha256.New()
	err = forEach(s.conn, "SELECT type, rootpage, sql FROM "+s.alias+".sqlite_schema", func(row *sqlite3.Stmt) {
		root := row.ColumnInt64(1)
		hasVirtual = hasVirtual || root == 0 && row.ColumnText(0) == "table"
		fmt.Fprintf(digest, "%d\x00%s\x00", root, row.ColumnRawText(2))
	})
	return fmt.Sprintf("%d-%s", cookie, hex.EncodeToString(digest.Sum(nil))), hasVirtual, err
}

// end finishes the transaction. It fails if an error already rolled that back, and with it any new views.
func (s *source) end() error { return s.maintain(s.control.commit.Exec) }

// maintain lifts the authorizer for statements that paddock wrote in full.
func (s *source) maintain(do func() error) error {
	before := s.maintaining
	s.maintaining = true
	defer func() { s.maintaining = before }()
	return do()
}

// pragma calls visit for each row that a pragma reports about a table or index of the file.
func (s *source) pragma(name, subject string, visit func(*sqlite3.Stmt)) error {
	return s.maintain(func() error { return forEach(s.conn, "PRAGMA "+s.alias+"."+name+"("+quoteText(subject)+")", visit) })
}

func (s *source) qualify(table string) string { return s.alias + "." + quote(table) }

// prepare compiles sql. The driver panics if an error's position lies in the file's own SQL, such as the expression of
// a generated column, and so past the end of this.
func prepare(conn *sqlite3.Conn, sql string) (stmt *sqlite3.Stmt, tail string, err error) {
	defer func() {
		cause := recover()
		if cause != nil && !strings.Contains(fmt.Sprint(cause), "slice bounds out of range") {
			panic(cause)
		}
		if cause != nil {
			err = fmt.Errorf("%w: a view or generated column needs something that only its application has", sqlite3.ERROR)
		}
	}()
	return conn.Prepare(sql)
}

func forEach(conn *sqlite3.Conn, sql string, visit func(*sqlite3.Stmt)) error {
	stmt, _, err := prepare(conn, sql)
	if err != nil {
		return err
	}
	err = eachRow(stmt, visit)
	_ = stmt.Close() // it can only repeat err
	return err
}

func eachRow(stmt *sqlite3.Stmt, visit func(*sqlite3.Stmt)) error {
	for stmt.Step() {
		visit(stmt)
	}
	err := stmt.Err()
	_ = stmt.Reset() // it can only repeat err
	return err
}
