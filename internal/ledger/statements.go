package ledger

import (
	"context"
	"database/sql"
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

// collect reads every row of a query.
func collect[T any](
	ctx context.Context, l *Ledger, scan func(*sql.Rows, *T) error, query string, args ...any,
) ([]T, error) {
	query, args = l.store.translate(query, args)
	rows, err := l.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, l.failure(err)
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var one T
		if err := scan(rows, &one); err != nil {
			return nil, l.failure(err)
		}
		all = append(all, one)
	}
	return all, l.failure(rows.Err())
}
