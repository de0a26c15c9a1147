package sqlite

import (
	"errors"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// addOldFullText stands in for the modules FTS3 and FTS4, which this SQLite lacks. Their tables keep their text in an
// ordinary one, so all but MATCH can be served from that.
func (s *source) addOldFullText() error {
	//nolint:staticcheck // its successor needs a later Go
	return errors.Join(
		sqlite3.CreateModule(s.conn, "fts3", s.connectFullText, s.connectFullText),
		sqlite3.CreateModule(s.conn, "fts4", s.connectFullText, s.connectFullText))
}

func (s *source) connectFullText(conn *sqlite3.Conn, _, _, name string, arguments ...string) (*fullText, error) {
	var columns, stored []string
	content := name + "_content"
	isExternal := false
	for _, argument := range arguments {
		tokens := tokensOf(argument)
		if len(tokens) == 0 {
			continue
		}
		first, _ := spellingOf(tokens[0])
		switch isOption := len(tokens) > 2 && tokens[1].Text == "="; {
		case isOption && fold(first) == "content":
			content, _ = spellingOf(tokens[2])
			isExternal = true
		case isOption && fold(first) == "compress":
			content = "" // only the application can read it
		case !isOption && (fold(first) != "tokenize" || len(tokens) == 1):
			stored = append(stored, quote("c"+strconv.Itoa(len(columns))+first))
			columns = append(columns, quote(first))
		}
	}
	switch {
	case content == "":
		return nil, sqlite3.ERROR
	case columns == nil:
		columns, stored = []string{"content"}, []string{"c0content"}
	case isExternal:
		stored = columns
	}
	t := &fullText{source: s}
	t.sql = "SELECT t." + strings.Join(stored, ", t.") + ", rowid FROM " + s.qualify(content) + " AS t"
	// Like the real modules, it may be used in a view.
	if err := conn.VTabConfig(sqlite3.VTAB_INNOCUOUS); err != nil {
		return nil, err
	}
	return t, s.maintain(func() error {
		return conn.DeclareVTab("CREATE TABLE x(" + strings.Join(columns, ", ") + ", docid HIDDEN)")
	})
}

type fullText struct {
	*source
	sql string
}

// BestIndex can look a row up by its rowid, as a view's join does.
func (t *fullText) BestIndex(info *sqlite3.IndexInfo) error {
	info.EstimatedCost = 1 << 20
	for i, c := range info.Constraint {
		if c.Usable && c.Column < 0 && c.Op == sqlite3.INDEX_CONSTRAINT_EQ {
			info.ConstraintUsage[i].ArgvIndex, info.EstimatedCost = 1, 1
			break
		}
	}
	return nil
}

func (t *fullText) Open() (sqlite3.VTabCursor, error) { return &fullTextCursor{fullText: t}, nil }

type fullTextCursor struct {
	*fullText
	rows *sqlite3.Stmt
	done bool
}

func (c *fullTextCursor) Filter(_ int, _ string, rowid ...sqlite3.Value) (err error) {
	_ = c.Close() // any error has been reported
	c.rows, _, err = prepare(c.conn, c.sql+strings.Repeat(" WHERE rowid = ?", len(rowid))+" ORDER BY rowid")
	if err == nil && len(rowid) > 0 {
		err = copyValue(rowid[0]).bind(c.rows, 1)
	}
	if err != nil {
		return err
	}
	return c.Next()
}

func (c *fullTextCursor) Next() error {
	c.done = !c.rows.Step()
	return c.rows.Err()
}

func (c *fullTextCursor) EOF() bool { return c.done }

func (c *fullTextCursor) Column(ctx sqlite3.Context, n int) error {
	forward(ctx, c.rows.ColumnValue(n))
	return nil
}

func (c *fullTextCursor) RowID() (int64, error) {
	return c.rows.ColumnInt64(c.rows.ColumnCount() - 1), nil
}

func (c *fullTextCursor) Close() error {
	if c.sandbox.closed {
		return nil
	}
	return c.rows.Close()
}

// allowSearchesInViews declares the functions that FTS5 takes over. Its own declarations are not marked as harmless, so
// SQLite would keep them out of views.
func (s *source) allowSearchesInViews() (err error) {
	outsideSearch := func(ctx sqlite3.Context, _ ...sqlite3.Value) { ctx.ResultError(sqlite3.ERROR) }
	for name, arguments := range map[string]int{"match": 2, "bm25": -1, "highlight": -1, "snippet": -1} {
		err = errors.Join(err, s.conn.CreateFunction(name, arguments, sqlite3.INNOCUOUS, outsideSearch))
	}
	return err
}
