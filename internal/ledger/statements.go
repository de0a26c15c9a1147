package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// write makes the changes in one transaction. It runs to its end even if the caller has been cancelled: a cancelled
// question is recorded too.
func (l *Ledger) write(ctx context.Context, changes ...change) error {
	return l.failure(l.store.write(context.WithoutCancel(ctx), changes))
}

func transaction(ctx context.Context, db *sql.DB, level sql.IsolationLevel, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: level})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// exec runs one statement that writes, and returns how many rows it changed.
func (l *Ledger) exec(ctx context.Context, query string, args ...any) (int, error) {
	query, args = l.store.translate(query, args)
	result, err := l.db.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, l.failure(err)
	}
	changed, err := result.RowsAffected()
	return int(changed), l.failure(err)
}

// row runs a query of one row. Its error has yet to be explained.
func (l *Ledger) row(ctx context.Context, query string, args ...any) *sql.Row {
	query, args = l.store.translate(query, args)
	return l.db.QueryRowContext(ctx, query, args...)
}

// collect reads every row of a query, each into the fields of one T.
func collect[T any](ctx context.Context, l *Ledger, fields func(*T) []any, query string, args ...any) ([]T, error) {
	query, args = l.store.translate(query, args)
	rows, err := l.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, l.failure(err)
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var one T
		if err := rows.Scan(fields(&one)...); err != nil {
			return nil, l.failure(err)
		}
		all = append(all, one)
	}
	return all, l.failure(rows.Err())
}

// itself is the fields of a row that has one value.
func itself[T any](value *T) []any { return []any{value} }

// millis scans a stored time.
type millis struct{ into *time.Time }

func (m millis) Scan(value any) error {
	var stored sql.NullInt64
	err := stored.Scan(value)
	*m.into = time.UnixMilli(stored.Int64).UTC()
	return err
}

// fromJSON scans stored JSON.
type fromJSON struct{ into any }

func (j fromJSON) Scan(value any) error {
	var stored sql.NullString
	return cmp.Or(stored.Scan(value), json.Unmarshal([]byte(stored.String), j.into))
}
