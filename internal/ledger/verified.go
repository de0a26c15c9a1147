package ledger

import (
	"context"
	"database/sql"
)

// Saved is a question that a viewer has verified. It belongs to that viewer, on one connection of one config. It is
// kept until it is forgotten or the viewer is purged, whatever the retention.
type Saved struct {
	ID            int64
	Question, SQL string
}

// Save stores a question under a key, in place of any that the viewer has under the same key.
func (l *Ledger) Save(ctx context.Context, viewer Viewer, connection, key string, saved Saved) (id int64, err error) {
	err = l.db.QueryRowContext(ctx, `INSERT INTO saved (origin, attributes, user, connection, key, question, sql) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET question = excluded.question, sql = excluded.sql RETURNING id`,
		l.origin, viewer.attributesJSON(), viewer.User, connection, key, saved.Question, saved.SQL).Scan(&id)
	return id, l.failure(err)
}

const ownSaved = `origin = ? AND attributes = ? AND user = ? AND connection = ?`

// SavedBy returns a viewer's questions, oldest first.
func (l *Ledger) SavedBy(ctx context.Context, viewer Viewer, connection string) ([]Saved, error) {
	return collect(ctx, l, func(rows *sql.Rows, s *Saved) error { return rows.Scan(&s.ID, &s.Question, &s.SQL) },
		`SELECT id, question, sql FROM saved WHERE `+ownSaved+` ORDER BY id`, l.origin, viewer.attributesJSON(), viewer.User, connection)
}

// Unsave deletes one of a viewer's questions, and reports whether they had it.
func (l *Ledger) Unsave(ctx context.Context, viewer Viewer, connection string, id int64) (bool, error) {
	return l.deleteSaved(ctx, ownSaved+` AND id = ?`, l.origin, viewer.attributesJSON(), viewer.User, connection, id)
}

// purgeSaved deletes the questions of the viewers that a filter selects, unless it selects only part of their work.
func (l *Ledger) purgeSaved(ctx context.Context, filter Filter) error {
	if filter.ID != 0 || filter.Conversation != "" || filter.Outcome != "" || filter.Text != "" || !filter.Since.IsZero() {
		return nil
	}
	clause, args := filter.where()
	_, err := l.deleteSaved(ctx, clause, args...)
	return err
}

func (l *Ledger) deleteSaved(ctx context.Context, clause string, args ...any) (bool, error) {
	ids, err := collect(ctx, l, func(rows *sql.Rows, id *int64) error { return rows.Scan(id) }, `DELETE FROM saved WHERE `+clause+` RETURNING id`, args...)
	if err == nil && len(ids) > 0 {
		err = l.emptyLog(ctx)
	}
	return len(ids) > 0, err
}
