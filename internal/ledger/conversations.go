package ledger

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"strings"
	"time"
)

// A conversation is the questions that share its id. It belongs to the viewer who asked them, and every function here
// takes that viewer: to anyone else it does not exist.

// NewConversationID returns an id that cannot be guessed.
func NewConversationID() string { return strings.ToLower(rand.Text()[:16]) }

// Turn is one question of a conversation.
type Turn struct {
	Entry      int64
	Time       time.Time
	Connection string
	Question   string
	// History is what a model may later be told of the turn, and Answer what the person was shown. Either may be nil.
	History, Answer json.RawMessage
	// GrantedTo is the audience for which a person agreed to send rows for the rest of the conversation, if any.
	GrantedTo string
}

// Remember makes the entry a turn of its conversation.
func (r *Recording) Remember(ctx context.Context, history json.RawMessage, grantedTo string) error {
	return r.write(ctx, change{sql: `INSERT INTO turns (entry, conversation, history, granted_to)
		SELECT id, conversation, nullif(?, ''), ? FROM entries WHERE id = ?`, args: []any{string(history), grantedTo, &r.ID}})
}

// KeepAnswer stores what the person was shown for a turn that has been remembered.
func (r *Recording) KeepAnswer(ctx context.Context, answer json.RawMessage) error {
	return r.write(ctx, change{sql: `UPDATE turns SET answer = ? WHERE entry = ?`, args: []any{r.mask(string(answer)), &r.ID}})
}

// Turns returns a conversation's turns, oldest first, with their answers only if asked.
func (l *Ledger) Turns(ctx context.Context, viewer Viewer, conversation string, withAnswers bool) ([]Turn, error) {
	return collect(ctx, l, scanTurn, `SELECT e.id, e.started, e.connection, e.input, t.history, iif(?, t.answer, NULL), t.granted_to
		FROM turns t CROSS JOIN entries e ON e.id = t.entry
		WHERE t.conversation = ? AND e.attributes = ? AND e.user = ? ORDER BY e.id`,
		withAnswers, conversation, viewer.attributesJSON(), viewer.User)
}

// Owner is a viewer as one door knows them on one connection. Two doors, or two tenants' databases, may each have a
// user of the same name, so what is read back for an owner matches in all of these, and in the ledger's origin.
type Owner struct {
	Viewer
	Door, Connection string
}

// ownTurns selects an owner's turns, as t and e.
func (l *Ledger) ownTurns(owner Owner, more ...any) (from string, args []any) {
	return ` FROM entries e JOIN turns t ON t.entry = e.id
		WHERE e.attributes = ? AND e.user = ? AND e.door = ? AND e.connection = ? AND +e.origin = ? `,
		append([]any{owner.attributesJSON(), owner.User, owner.Door, owner.Connection, l.origin}, more...)
}

// Conversation is a line in a list of conversations.
type Conversation struct {
	ID string `json:"id"`
	// Title is the start of its first question.
	Title   string    `json:"title"`
	Updated time.Time `json:"updated"`
}

// Conversations returns the owner's most recent conversations, newest first.
func (l *Ledger) Conversations(ctx context.Context, owner Owner, limit int) ([]Conversation, error) {
	from, args := l.ownTurns(owner, limit)
	return collect(ctx, l, func(rows *sql.Rows, c *Conversation) error { return rows.Scan(&c.ID, &c.Title, millis{&c.Updated}) },
		`SELECT conversation, (SELECT substr(input, 1, 200) FROM entries WHERE id = first), updated FROM (
			SELECT t.conversation, min(e.id) AS first, max(e.id) AS last, max(e.started) AS updated`+from+`
			GROUP BY t.conversation ORDER BY last DESC LIMIT ?) ORDER BY last DESC`, args...)
}

// LatestTurns returns the newest turns of the owner's conversation with their answers, newest first.
func (l *Ledger) LatestTurns(ctx context.Context, owner Owner, conversation string, limit int) ([]Turn, error) {
	return l.readOwn(ctx, owner, `AND t.conversation = ? ORDER BY e.id DESC LIMIT ?`, conversation, limit)
}

// Turn returns the owner's turn with this entry, or nil.
func (l *Ledger) Turn(ctx context.Context, owner Owner, entry int64) (*Turn, error) {
	turns, err := l.readOwn(ctx, owner, `AND e.id = ?`, entry)
	if err != nil || len(turns) == 0 {
		return nil, err
	}
	return &turns[0], nil
}

func (l *Ledger) readOwn(ctx context.Context, owner Owner, rest string, more ...any) ([]Turn, error) {
	from, args := l.ownTurns(owner, more...)
	return collect(ctx, l, scanTurn, `SELECT e.id, e.started, e.connection, e.input, t.history, t.answer, t.granted_to`+from+rest, args...)
}

func scanTurn(rows *sql.Rows, t *Turn) error {
	return rows.Scan(&t.Entry, millis{&t.Time}, &t.Connection, &t.Question, (*[]byte)(&t.History), (*[]byte)(&t.Answer), &t.GrantedTo)
}

// Forget deletes the owner's conversation. The record of what was asked, run and sent is the operator's, and stays.
func (l *Ledger) Forget(ctx context.Context, owner Owner, conversation string) error {
	from, args := l.ownTurns(owner, conversation)
	return l.write(ctx, change{sql: `DELETE FROM turns WHERE conversation IN (SELECT t.conversation` + from + `AND t.conversation = ?)`, args: args})
}

// TokensSince counts the tokens spent through the owner's door and connection by everyone who shares the named
// attribute with them, or with no name all their attributes. Where a provider gave no count, as for a question that
// was stopped or is still running, it estimates from the bytes sent.
func (l *Ledger) TokensSince(ctx context.Context, owner Owner, attribute string, since time.Time) (tokens int, err error) {
	same, args := `attributes = ?`, []any{owner.attributesJSON()}
	if attribute != "" {
		same, args = `coalesce((SELECT value FROM json_each(attributes) WHERE key = ?), '') = ?`, []any{attribute, owner.Attributes[attribute]}
	}
	err = l.db.QueryRowContext(ctx, `SELECT coalesce(sum(iif(input_tokens > 0, input_tokens + output_tokens,
			(SELECT sum(size) / 4 FROM requests WHERE entry = entries.id))), 0)
		FROM entries WHERE `+same+` AND origin = ? AND started >= ? AND door = ? AND connection = ? AND action = 'ask'`,
		append(args, l.origin, since.UnixMilli(), owner.Door, owner.Connection)...).Scan(&tokens)
	return tokens, l.failure(err)
}
