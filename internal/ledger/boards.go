package ledger

import (
	"cmp"
	"context"
	"time"
)

// Board is a board as it is stored. It is kept until it is deleted or its author is purged, whatever the retention.
type Board struct {
	ID string
	// Content is the caller's to encode. Shared says that it names readers besides its author.
	Content string
	Shared  bool

	// The rest is only read. Own means that the reader is the author.
	Author     string
	Own        bool
	ByOperator bool
}

// Boards returns the reader's own boards, and those that may have been shared with them, oldest first: the operator's
// and their own tenant's. An id selects one of them.
func (l *Ledger) Boards(ctx context.Context, reader Caller, id string) ([]Board, error) {
	var selected conditions
	selected.add(true, "connection = ? AND origin = ?", reader.Connection, l.origin)
	selected.add(true, `(`+owned+` OR shared = 1 AND (kind = ? OR tenant = ?))`,
		l.as(reader, int(Operator), reader.Tenant().Key())...)
	selected.add(id != "", "key = ?", id)
	fields := func(b *Board) []any {
		return []any{&b.ID, &b.Content, &b.Shared, &b.Author, &b.Own, &b.ByOperator}
	}
	return collect(ctx, l, fields, `SELECT key, content, shared, "user", `+owned+`, kind = ?
		FROM boards WHERE `+selected.sql()+` ORDER BY created, key`,
		append(l.as(reader, int(Operator)), selected.args...)...)
}

// AddBoard stores a new board.
func (l *Ledger) AddBoard(ctx context.Context, author Caller, board Board) error {
	_, err := l.exec(ctx, `INSERT INTO boards (attributes, "user", kind, connection, origin,
		key, tenant, shared, created, content) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		l.as(author, board.ID, author.Tenant().Key(), board.Shared, time.Now().UnixMilli(), board.Content)...)
	return cmp.Or(err, l.failure(l.store.sync()))
}

// ReplaceBoard changes one of the author's boards, and reports whether it still had the content that they read.
func (l *Ledger) ReplaceBoard(ctx context.Context, author Caller, board Board, read string) (bool, error) {
	changed, err := l.exec(ctx, `UPDATE boards SET content = ?, shared = ?, tenant = ?
		WHERE `+owned+` AND key = ? AND content = ?`,
		append([]any{board.Content, board.Shared, author.Tenant().Key()}, l.as(author, board.ID, read)...)...)
	return changed > 0, cmp.Or(err, l.failure(l.store.sync()))
}

// DeleteBoard deletes one of the author's boards, and reports whether they had it.
func (l *Ledger) DeleteBoard(ctx context.Context, author Caller, id string) (bool, error) {
	deleted, err := l.delete(ctx, `boards WHERE `+owned+` AND key = ?`, l.as(author, id)...)
	return deleted > 0, err
}
