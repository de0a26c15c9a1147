package ledger

import (
	"context"
	"time"
)

// pruneEvery is how often a process that stays up applies the retention.
const pruneEvery = time.Hour

// prune deletes each origin's entries that are older than it keeps them.
func (l *Ledger) prune(ctx context.Context) error {
	now := time.Now().UnixMilli()
	l.lastPruned.Store(now)
	_, err := l.delete(ctx, `id IN (
		SELECT e.id FROM origins o CROSS JOIN entries e ON e.origin = o.id AND e.started < ? - o.keep_ms)`, now)
	return err
}

// Purge deletes the selected entries with their statements, requests and turns, and returns how many there were.
// A whole viewer's saved questions go too. It ignores the filter's Limit.
func (l *Ledger) Purge(ctx context.Context, filter Filter) (int, error) {
	if err := l.purgeSaved(ctx, filter); err != nil {
		return 0, err
	}
	clause, args := filter.where()
	return l.delete(ctx, clause, args...)
}

func (l *Ledger) delete(ctx context.Context, clause string, args ...any) (int, error) {
	result, err := l.db.ExecContext(ctx, `DELETE FROM entries WHERE `+clause, args...)
	if err != nil {
		return 0, l.failure(err)
	}
	deleted, err := result.RowsAffected()
	if err == nil && deleted > 0 {
		err = l.emptyLog(ctx)
	}
	return int(deleted), l.failure(err)
}

// emptyLog follows a deletion, since the write-ahead log still holds the old pages.
func (l *Ledger) emptyLog(ctx context.Context) error {
	_, err := l.db.ExecContext(context.WithoutCancel(ctx), `PRAGMA wal_checkpoint(truncate)`)
	return l.failure(err)
}
