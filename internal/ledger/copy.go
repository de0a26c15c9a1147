package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/paddock/paddock/internal/base/fault"
)

// Copied is what Copy took over.
type Copied struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Entries int    `json:"entries"`
	Saved   int    `json:"saved"`
	// Others are the other configs that had records in the file. Those are now in the log, and nobody's conversations.
	Others []string `json:"other_configs"`
}

// Copy puts all that the file holds on the server, in one transaction. What was written under the options' origin
// becomes the replicas'. Numbers stay the same, and so does the key behind pseudonyms.
func Copy(ctx context.Context, options Options) (Copied, error) {
	to, err := Open(ctx, options)
	if err != nil {
		return Copied{}, err
	}
	defer to.Close()
	options.Server = nil
	from, err := Open(ctx, options)
	if err != nil {
		return Copied{}, err
	}
	defer from.Close()
	copied, err := from.contents(ctx)
	if err != nil {
		return copied, err
	}
	if bytes.Equal(from.blockKey, to.blockKey) {
		return copied, fault.New(fault.Config, "%s has been copied to %s already", from.location, to.location)
	}
	copied.To = to.location
	conn, err := from.db.Conn(ctx)
	if err != nil {
		return copied, from.failure(err)
	}
	defer conn.Close()
	return copied, to.failure(conn.Raw(func(held any) error {
		return to.store.(server).exclusively(ctx, func(tx *sql.Tx) error {
			return copier{from, held.(driver.Conn).Raw(), tx}.copy(ctx)
		})
	}))
}

// contents fails if the origin has nothing to copy, as when the config has been moved or renamed.
func (l *Ledger) contents(ctx context.Context) (Copied, error) {
	const owners = `(SELECT origin FROM entries UNION SELECT origin FROM saved UNION SELECT origin FROM passes
		UNION SELECT origin FROM boards UNION SELECT origin FROM reviews)`
	copied, isOwner := Copied{From: l.location}, false
	err := l.row(ctx, `SELECT (SELECT count(*) FROM entries), (SELECT count(*) FROM saved), ? IN `+owners, l.origin).
		Scan(&copied.Entries, &copied.Saved, &isOwner)
	if err != nil {
		return copied, l.failure(err)
	}
	copied.Others, err = collect(ctx, l, itself[string],
		`SELECT name FROM origins WHERE id <> ? AND id IN `+owners, l.origin)
	switch {
	case err != nil || isOwner:
		return copied, err
	case len(copied.Others) == 0:
		return copied, fault.New(fault.Config, "%s holds nothing to copy; if the ledger is in another folder, "+
			"name that in PADDOCK_STATE_DIR", l.location)
	default:
		return copied, fault.New(fault.Config, "%s holds nothing that was written under this config; "+
			"say with --written-under which of these it was: %q", l.location, copied.Others)
	}
}

type copier struct {
	from *Ledger
	// file is read without database/sql, which would take some texts for times.
	file *sqlite3.Conn
	to   *sql.Tx
}

func (c copier) copy(ctx context.Context) (err error) {
	defer c.file.Begin().End(&err) // so that every table is read at one moment
	if err := c.makeRoom(ctx); err != nil {
		return err
	}
	var tables []string
	err = c.each(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'
		AND name NOT IN ('installation', 'paces') ORDER BY rowid`, func(row *sqlite3.Stmt) error {
		tables = append(tables, row.ColumnText(0))
		return nil
	})
	for _, table := range tables {
		if err == nil {
			err = c.copyTable(ctx, table)
		}
	}
	return err
}

// makeRoom renumbers what little the server may have logged already, such as a run of doctor. It refuses a server that
// people have used, whose pseudonyms would change.
func (c copier) makeRoom(ctx context.Context) error {
	var inUse bool
	err := c.to.QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM turns) OR EXISTS (SELECT FROM saved)`).Scan(&inUse)
	if err != nil {
		return err
	}
	if inUse {
		return fault.New(fault.Config, "the ledger of ledger.dsn has conversations of its own, "+
			"and two cannot be merged; copy to an empty database")
	}
	_, err = c.to.ExecContext(ctx, `UPDATE installation SET block_key = $1`, c.from.blockKey)
	if err == nil {
		_, err = c.to.ExecContext(ctx, `UPDATE origins SET id = $1`, c.from.origin)
	}
	for _, table := range []string{"entries", "statements", "requests"} {
		if err != nil {
			break
		}
		err = c.each(`SELECT coalesce(max(id), 0) FROM `+table, func(last *sqlite3.Stmt) error {
			shift := `UPDATE ` + table + ` SET id = id + $1 + (SELECT max(id) FROM ` + table + `)`
			_, err := c.to.ExecContext(ctx, shift, last.ColumnInt64(0))
			return err
		})
	}
	return err
}

func (c copier) copyTable(ctx context.Context, table string) error {
	selection, numbered := `SELECT * FROM `+table, false
	if table == "origins" {
		selection, numbered = fmt.Sprint(selection, ` WHERE id <> `, c.from.origin), true
	}
	err := c.each(selection, func(row *sqlite3.Stmt) error {
		values := make([]any, row.ColumnCount())
		if err := row.Columns(values...); err != nil {
			return err
		}
		var columns, places []string
		for i := range values {
			columns = append(columns, strconv.Quote(row.ColumnName(i)))
			places = append(places, "$"+strconv.Itoa(i+1))
			values[i] = storable(values[i])
		}
		numbered = row.ColumnName(0) == "id"
		insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`,
			table, strings.Join(columns, ", "), strings.Join(places, ", "))
		_, err := c.to.ExecContext(ctx, insert, values...)
		return err
	})
	if err != nil || !numbered {
		return err
	}
	// The number of something that has been deleted is not given out again.
	lastGiven := `SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = '` + table + `'`
	return c.each(lastGiven, func(last *sqlite3.Stmt) error {
		advance := `SELECT setval(pg_get_serial_sequence($1, 'id'), greatest(max(id), $2)) FROM ` + table
		_, err := c.to.ExecContext(ctx, advance, table, last.ColumnInt64(0))
		return err
	})
}

func (c copier) each(query string, visit func(row *sqlite3.Stmt) error) error {
	rows, _, err := c.file.Prepare(query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Step() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
