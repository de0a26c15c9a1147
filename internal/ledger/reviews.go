package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/paddock/paddock/internal/base/attribute"
)

// Review is a viewer's word on an answer. It waits for a curator, whatever the retention.
type Review struct {
	ID         int64         `json:"id"`
	Time       time.Time     `json:"time"`
	User       string        `json:"user"`
	Attributes attribute.Set `json:"attributes"`
	Correct    bool          `json:"correct"`
	Question   string        `json:"question"`
	SQL        string        `json:"sql"`
	Remark     string        `json:"remark"`
	// Grounded and Written are as for a saved question.
	Grounded bool   `json:"-"`
	Written  string `json:"-"`
}

// Disputes returns how many other questions the caller has called wrong, that still wait for a curator.
func (l *Ledger) Disputes(ctx context.Context, caller Caller, besides string) (count int, err error) {
	err = l.row(ctx, `SELECT count(*) FROM reviews WHERE `+owned+` AND correct = 0 AND question <> ?`,
		l.as(caller, besides)...).Scan(&count)
	return count, l.failure(err)
}

// AddReview stores a review, in place of any that the caller gave of the same question. Their word for a question
// that they have since saved in another wording goes too.
func (l *Ledger) AddReview(ctx context.Context, caller Caller, review Review) error {
	err := l.write(ctx,
		change{
			sql: `DELETE FROM reviews WHERE ` + owned + ` AND (question = ?
				OR correct = 1 AND question NOT IN (SELECT question FROM saved WHERE ` + owned + `))`,
			args: append(l.as(caller, review.Question), l.as(caller)...),
		},
		change{
			sql: `INSERT INTO reviews (attributes, "user", kind, connection, origin,
				tenant, created, correct, question, sql, remark, grounded, written)
				VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			args: l.as(caller, caller.Tenant().Key(), time.Now().UnixMilli(),
				review.Correct, review.Question, review.SQL, review.Remark, review.Grounded, review.Written),
		})
	return cmp.Or(err, l.failure(l.store.sync()))
}

// curatedBy selects the reviews of the curator's tenant, or for the operator those of all.
func (l *Ledger) curatedBy(curator Caller) (c conditions) {
	c.add(true, "connection = ? AND origin = ?", curator.Connection, l.origin)
	c.add(!curator.IsOperator(), "tenant = ?", curator.Tenant().Key())
	return c
}

// Reviews returns those that wait for the curator, oldest first.
func (l *Ledger) Reviews(ctx context.Context, curator Caller) ([]Review, error) {
	fields := func(r *Review) []any {
		return []any{&r.ID, millis{&r.Time}, &r.User, fromJSON{&r.Attributes}, &r.Correct, &r.Question, &r.SQL,
			&r.Remark, &r.Grounded, &r.Written}
	}
	selected := l.curatedBy(curator)
	return collect(ctx, l, fields, `SELECT id, created, "user", attributes, correct, question, sql, remark,
		grounded, written FROM reviews WHERE `+selected.sql()+` ORDER BY id`, selected.args...)
}

// DeleteReview takes one off the curator's queue, and reports whether it was there.
func (l *Ledger) DeleteReview(ctx context.Context, curator Caller, id int64) (bool, error) {
	selected := l.curatedBy(curator)
	selected.add(true, "id = ?", id)
	deleted, err := l.delete(ctx, `reviews WHERE `+selected.sql(), selected.args...)
	return deleted > 0, err
}
