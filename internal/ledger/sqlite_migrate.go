package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/own"
)

func (f *file) migrate(ctx context.Context) error {
	if err := f.upgrade(ctx); err != nil {
		return err
	}
	// The driver gives the index of the write-ahead log, which holds no records, the default mode.
	if err := os.Chmod(f.path+"-shm", 0o600); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f *file) upgrade(ctx context.Context) error {
	if format, err := f.format(ctx, f.db.QueryRowContext); err != nil || format == Format {
		return err
	}
	if err := f.useWriteAheadLog(ctx); err != nil {
		return err
	}
	return transaction(ctx, f.db, sql.LevelDefault, func(tx *sql.Tx) error {
		// Another process may have got here first.
		format, err := f.format(ctx, tx.QueryRowContext)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `CREATE TEMP TABLE account AS SELECT ? AS name`, AccountName()); err != nil {
			return err
		}
		if err := runMigrations(ctx, tx, "sqlite", format); err != nil {
			return err
		}
		marks := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", own.ApplicationID, Format)
		_, err = tx.ExecContext(ctx, marks)
		return err
	})
}

// format returns the file's format number, and refuses a file that this release must not touch.
func (f *file) format(ctx context.Context, queryRow func(context.Context, string, ...any) *sql.Row) (int, error) {
	var application, format, objects int
	err := queryRow(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).
		Scan(&application, &format, &objects)
	switch {
	case err != nil:
		return 0, err
	case application != own.ApplicationID && (objects > 0 || format != 0):
		return 0, fault.New(fault.Config, "%s is not a paddock ledger; "+
			"move it aside, or set PADDOCK_STATE_DIR to another folder", f.path)
	}
	return format, checkFormat(f.path, format)
}

// useWriteAheadLog retries by itself, because SQLite does not wait for the lock that a change of journal needs.
func (f *file) useWriteAheadLog(ctx context.Context) (err error) {
	for range 500 {
		if _, err = f.db.ExecContext(ctx, "PRAGMA journal_mode = wal"); !errors.Is(err, sqlite3.BUSY) {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}
