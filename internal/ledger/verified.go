package ledger

import (
	"context"
)

// Saved is a question that its owner has verified. It is kept until it is forgotten or they are purged, whatever the
// retention.
type Saved struct {
	ID            int64
	Question, SQL string
	// Altered means that format 1 masked part of the SQL, which would now give other rows.
	Altered bool
	// Grounded means that the SQL may hold something of the data.
	Grounded bool
	// Written is then the query before the data had a part in it, if that is kept.
	Written string
	// Answer is its sentence, with placeholders for the values, if it has one.
	Answer string
}

// Save stores a question under a key, in place of any that the caller has under the same key.
func (l *Ledger) Save(ctx context.Context, caller Caller, key string, saved Saved) (id int64, err error) {
	err = l.write(ctx, change{
		sql: `INSERT INTO saved (attributes, "user", kind, connection, origin, key, question, sql)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		args: l.as(caller, key, saved.Question, saved.SQL),
	})
	if err == nil {
		values := []any{saved.Question, saved.SQL, saved.Answer, saved.Grounded, saved.Written}
		err = l.row(ctx, `UPDATE saved SET question = ?, sql = ?, answer = ?, grounded = ?, written = ?, altered = 0
			WHERE `+owned+` AND key = ? RETURNING id`, append(values, l.as(caller, key)...)...).Scan(&id)
	}
	if err == nil {
		err = l.store.sync()
	}
	return id, l.failure(err)
}

// SavedBy returns the caller's questions, oldest first.
func (l *Ledger) SavedBy(ctx context.Context, caller Caller) ([]Saved, error) {
	fields := func(s *Saved) []any {
		return []any{&s.ID, &s.Question, &s.SQL, &s.Altered, &s.Grounded, &s.Written, &s.Answer}
	}
	return collect(ctx, l, fields, `SELECT id, question, sql, altered, grounded, written, answer
		FROM saved WHERE `+owned+` ORDER BY id`, l.as(caller)...)
}

// Unsave deletes one of the caller's questions and their word for it, and reports whether they had it.
func (l *Ledger) Unsave(ctx context.Context, caller Caller, id int64) (bool, error) {
	_, err := l.exec(ctx, `DELETE FROM reviews WHERE `+owned+` AND correct = 1
		AND question IN (SELECT question FROM saved WHERE id = ?)`, l.as(caller, id)...)
	if err != nil {
		return false, err
	}
	deleted, err := l.delete(ctx, `saved WHERE `+owned+` AND id = ?`, l.as(caller, id)...)
	return deleted > 0, err
}
