package app

import (
	"context"
	"strings"

	"github.com/paddock/paddock/internal/ask/assistant"
	"github.com/paddock/paddock/internal/ledger"
)

// Bounds on what is read back at once.
const (
	maxConversations = 200
	maxTurns         = 100
	maxRecalled      = 500
)

// History is what the caller has done on the connection. Nobody else's exists for it.
type History struct{ s *Session }

// History returns the caller's.
func (s *Session) History() History { return History{s} }

// Search lists the latest conversations that were held by the caller's door, newest first: those with a text in any
// question, and a latest entry before the one given. Either may be left out. It reports whether there are more.
func (h History) Search(ctx context.Context, text string, before int64) ([]ledger.Conversation, bool, error) {
	text = strings.ReplaceAll(tidy(text), "\x00", "")
	filter := ledger.ConversationFilter{Text: text, Before: before, Newest: maxConversations + 1}
	found, err := h.s.app.ledger.Conversations(ctx, h.s.caller, filter)
	return found[:min(len(found), maxConversations)], len(found) > maxConversations, err
}

// TurnsBefore returns the latest turns of a conversation, oldest first: those before an entry, if one is given. It
// reports whether there are more.
func (h History) TurnsBefore(ctx context.Context, id string, before int64) ([]*Turn, bool, error) {
	if id == "" {
		return nil, false, errNoConversation
	}
	filter := ledger.TurnFilter{Conversation: id, Before: before, Newest: maxTurns + 1}
	turns, err := h.turns(ctx, filter, errNoConversation)
	return turns[max(len(turns)-maxTurns, 0):], len(turns) > maxTurns, err
}

// Grants reports whether the caller has agreed to send rows for the rest of a conversation.
func (h History) Grants(ctx context.Context, id string) (bool, error) {
	return h.s.app.ledger.Grants(ctx, h.s.caller, id, h.s.fence.Fingerprint())
}

// Withdraw takes that agreement back, from the next question on.
func (h History) Withdraw(ctx context.Context, id string) error {
	return h.s.app.ledger.Withdraw(ctx, h.s.caller, id)
}

// Turn returns the turn with this entry.
func (h History) Turn(ctx context.Context, entry int64) (*Turn, error) {
	if entry == 0 {
		return nil, errNoAnswer
	}
	return first(h.turns(ctx, ledger.TurnFilter{Entry: entry}, errNoAnswer))
}

// LatestAnswer returns the newest turn that was answered.
func (h History) LatestAnswer(ctx context.Context) (*Turn, error) {
	none := refuse(Missing, "this viewer has no answer yet; ask the question first, or give its SQL")
	return first(h.turns(ctx, ledger.TurnFilter{Outcome: string(assistant.Answered), Newest: 1}, none))
}

func first(turns []*Turn, err error) (*Turn, error) {
	if err != nil {
		return nil, err
	}
	return turns[0], nil
}

func (h History) turns(ctx context.Context, filter ledger.TurnFilter, ifNone error) ([]*Turn, error) {
	filter.WithAnswers = true
	stored, err := h.s.app.ledger.Turns(ctx, h.s.caller, filter)
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, ifNone
	}
	// Reading the schema brings the fingerprint up to date.
	if _, err := h.s.fence.Schema(ctx); err != nil {
		return nil, err
	}
	turns := make([]*Turn, len(stored))
	for i := range stored {
		turns[i] = restore(stored[i], h.s.fence)
	}
	return turns, nil
}

// Forget deletes a conversation.
func (h History) Forget(ctx context.Context, id string) error {
	had, err := h.s.app.ledger.Forget(ctx, h.s.caller, id)
	return unlessFound(had, err, errNoConversation)
}

// Sent returns the requests behind a turn. Their bodies are left out once the fence has changed, as they hold
// the schema.
func (h History) Sent(ctx context.Context, entry int64, withBodies bool) ([]ledger.Request, error) {
	turn, err := h.Turn(ctx, entry)
	if err != nil {
		return nil, err
	}
	return h.s.app.ledger.Requests(ctx, entry, withBodies && turn.sameFence)
}

// Entered returns the latest of what the caller has entered by their door, newest first.
func (h History) Entered(ctx context.Context) ([]ledger.Entry, error) {
	return h.s.app.ledger.Entries(ctx, ledger.Filter{Owner: &h.s.caller, Door: h.s.caller.Door, Limit: maxRecalled})
}
