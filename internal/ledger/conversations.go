package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// A conversation is the questions that share its id. To anyone but its owner it does not exist.

// NewConversationID returns an id that cannot be guessed.
func NewConversationID() string { return strings.ToLower(rand.Text()[:16]) }

// Turn is one question of a conversation. It is there from the moment that its entry begins.
type Turn struct {
	Entry        int64
	Time         time.Time
	Conversation string
	Question     string
	Outcome      string
	// Fence is the fingerprint of the fence that it was asked behind.
	Fence string
	// SQL is the query that won, exactly as it ran, if there was one.
	SQL string
	// History is what a model may later be told of the turn, and Answer what the person was shown. Either may be nil.
	History, Answer json.RawMessage
	// GrantedTo is the audience for which a person agreed to send rows for the rest of the conversation, if any.
	GrantedTo string
}

// Remember stores what a model may later be told of the turn. It is apart from the turn's ending so that it can be
// fixed before the query runs.
func (r *Recording) Remember(ctx context.Context, history json.RawMessage, grantedTo string) error {
	return r.write(ctx, change{
		sql:  `UPDATE turns SET history = nullif(?, ''), granted_to = ? WHERE entry = ?`,
		args: []any{string(history), grantedTo, &r.ID},
	})
}

// TurnFilter selects among a caller's turns. Its zero value selects all, without their answers.
type TurnFilter struct {
	Entry        int64
	Conversation string
	Outcome      string
	// Before, if positive, selects only earlier entries, and Newest only so many.
	Before      int64
	Newest      int
	WithAnswers bool
}

// Turns returns the caller's selected turns, oldest first.
func (l *Ledger) Turns(ctx context.Context, caller Caller, filter TurnFilter) ([]Turn, error) {
	var selected conditions
	selected.add(true, owned, l.as(caller)...)
	selected.add(filter.Entry != 0, "e.id = ?", filter.Entry)
	selected.add(filter.Conversation != "", "t.conversation = ?", filter.Conversation)
	selected.add(filter.Before > 0, "e.id < ?", filter.Before)
	selected.add(filter.Outcome != "", "e.outcome = ?", filter.Outcome)
	fields := func(t *Turn) []any {
		return []any{&t.Entry, millis{&t.Time}, &t.Conversation, &t.Question, &t.Outcome, &t.Fence, &t.SQL,
			(*[]byte)(&t.History), (*[]byte)(&t.Answer), &t.GrantedTo}
	}
	turns, err := collect(ctx, l, fields, `
		SELECT e.id, e.started, t.conversation, e.input, e.outcome, t.fence, t.sql,
			t.history, CASE WHEN ? = 1 THEN t.answer END, t.granted_to
		FROM entries e JOIN turns t ON t.entry = e.id
		WHERE `+selected.sql()+` ORDER BY e.id DESC LIMIT ?`,
		slices.Concat([]any{filter.WithAnswers}, selected.args, []any{limitOf(filter.Newest)})...)
	slices.Reverse(turns)
	return turns, err
}

// StatementsUpTo returns the SQL that was run for a turn, and for those before it behind the same fence.
func (l *Ledger) StatementsUpTo(ctx context.Context, entry int64) ([]string, error) {
	return collect(ctx, l, itself[string], `
		SELECT DISTINCT s.sql FROM turns own
		JOIN turns t ON t.conversation = own.conversation AND t.fence = own.fence
		JOIN statements s ON s.entry = t.entry
		WHERE own.entry = ? AND t.entry <= own.entry`, entry)
}

// Grants reports whether the caller's agreement to send rows stands in a conversation, behind this fence.
func (l *Ledger) Grants(ctx context.Context, caller Caller, conversation, fence string) (bool, error) {
	found, err := collect(ctx, l, itself[int64], `
		SELECT e.id FROM entries e JOIN turns t ON t.entry = e.id
		WHERE `+owned+` AND t.conversation = ? AND t.fence = ? AND t.granted_to <> '' LIMIT 1`,
		l.as(caller, conversation, fence)...)
	return len(found) > 0, err
}

// Withdraw takes back the caller's agreement to send rows in a conversation.
func (l *Ledger) Withdraw(ctx context.Context, caller Caller, conversation string) error {
	_, err := l.exec(ctx, `UPDATE turns SET granted_to = '' WHERE entry IN (
		SELECT e.id FROM turns t CROSS JOIN entries e WHERE e.id = t.entry AND `+owned+` AND t.conversation = ?)`,
		l.as(caller, conversation)...)
	return cmp.Or(err, l.failure(l.store.sync()))
}

// Conversation is a line in a list of conversations.
type Conversation struct {
	ID string `json:"id"`
	// Title is the start of its first question.
	Title   string    `json:"title"`
	Updated time.Time `json:"updated"`
	// Latest is the entry of its last question.
	Latest int64 `json:"latest"`
}

// ConversationFilter selects among a caller's conversations. Its zero value selects all.
type ConversationFilter struct {
	// Text is looked for in each of its questions.
	Text string
	// Before, if positive, selects only those whose latest entry is earlier, and Newest only so many.
	Before int64
	Newest int
}

// Conversations returns the caller's most recent conversations, newest first. It leaves out those that were held by
// another door, such as an evaluation's hundreds.
func (l *Ledger) Conversations(ctx context.Context, caller Caller, filter ConversationFilter) ([]Conversation, error) {
	var having conditions
	having.add(filter.Before > 0, "max(e.id) < ?", filter.Before)
	having.add(filter.Text != "", `count(CASE WHEN lower(e.input) <> replace(lower(e.input), lower(?), '')
		THEN 1 END) > 0`, filter.Text)
	fields := func(c *Conversation) []any {
		return []any{&c.ID, &c.Title, millis{&c.Updated}, &c.Latest}
	}
	return collect(ctx, l, fields, `
		SELECT conversation, (SELECT substr(input, 1, 200) FROM entries WHERE id = first), updated, last FROM (
			SELECT t.conversation, min(e.id) AS first, max(e.id) AS last, max(e.started) AS updated
			FROM entries e JOIN turns t ON t.entry = e.id WHERE `+owned+` AND door = ?
			GROUP BY t.conversation HAVING `+having.sql()+` ORDER BY last DESC LIMIT ?
		) AS latest ORDER BY last DESC`,
		slices.Concat(l.as(caller, caller.Door), having.args, []any{limitOf(filter.Newest)})...)
}

// Forget deletes the caller's conversation, and reports whether they had it. The record of what was asked, run and
// sent is the operator's, and stays.
func (l *Ledger) Forget(ctx context.Context, caller Caller, conversation string) (bool, error) {
	deleted, err := l.delete(ctx, `turns WHERE entry IN (
		SELECT e.id FROM turns t CROSS JOIN entries e WHERE e.id = t.entry AND `+owned+` AND t.conversation = ?)`,
		l.as(caller, conversation)...)
	return deleted > 0, err
}
