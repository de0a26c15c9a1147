package web

import (
	"strconv"
	"time"

	"github.com/paddock/paddock/internal/ask/assistant"
	"github.com/paddock/paddock/internal/ledger"

	"github.com/paddock/paddock/internal/app"
)

func listConversations(c *call, session *app.Session) error {
	list, more, err := session.History().Search(c.Context(), c.URL.Query().Get("search"), c.before())
	return c.replyUnless(err, map[string]any{"conversations": list, "more": more})
}

// before returns the entry at which a list is to go on, or 0 for its start.
func (c *call) before() int64 {
	entry, _ := strconv.ParseInt(c.URL.Query().Get("before"), 10, 64)
	return entry
}

type turnView struct {
	Entry    int64       `json:"entry"`
	Time     time.Time   `json:"time"`
	Question string      `json:"question"`
	State    string      `json:"state"`
	Answer   *answerView `json:"answer"`
	Partial  bool        `json:"partial"`
	Runnable bool        `json:"runnable"`
	SQL      string      `json:"sql"`
	// Consent is the decision that a question under way waits for.
	Consent *consentEvent `json:"consent,omitempty"`
}

func (c *call) turnView(session *app.Session, turn *app.Turn) (view turnView, err error) {
	var alive bool
	if turn.Outcome == ledger.Unfinished {
		alive, view.Consent, err = c.progressOf(turn.Entry)
		if err == nil && !alive {
			turn, err = session.History().Turn(c.Context(), turn.Entry) // it may have ended just now
		}
		if err != nil {
			return view, err
		}
	}
	view.Entry, view.Time, view.Question = turn.Entry, turn.Time, turn.Question
	view.State, view.Partial, view.Runnable = stateOf(turn, alive), turn.Partial, turn.SQL != ""
	if turn.HasAnswer() {
		view.Answer = c.viewer.answerView(turn, c.wantsCharts())
	}
	if c.viewer.SQL {
		view.SQL = turn.SQL
	}
	return view, nil
}

func stateOf(turn *app.Turn, alive bool) string {
	switch {
	case alive:
		return "running"
	case turn.HasAnswer():
		return "answered"
	case turn.Withheld:
		return "withheld"
	case turn.Outcome == ledger.Cancelled:
		return "stopped"
	case turn.Outcome == ledger.Unfinished:
		return "unfinished"
	}
	switch assistant.Status(turn.Outcome) {
	case assistant.Answered, assistant.NeedsClarification, assistant.CannotAnswer:
		return "not_kept"
	default:
		return "failed"
	}
}

func getTurn(c *call, session *app.Session, turn *app.Turn) error {
	view, err := c.turnView(session, turn)
	return c.replyUnless(err, view)
}

func getConversation(c *call, session *app.Session) error {
	turns, more, err := session.History().TurnsBefore(c.Context(), c.PathValue("id"), c.before())
	if err != nil {
		return err
	}
	views := make([]turnView, len(turns))
	for i, turn := range turns {
		views[i], err = c.turnView(session, turn)
		if err != nil {
			return err
		}
	}
	granted, err := session.History().Grants(c.Context(), c.PathValue("id"))
	if err != nil {
		return err
	}
	return c.reply(map[string]any{"turns": views, "more": more, "granted": granted})
}

func (c *call) wantsCharts() bool { return c.URL.Query().Get("charts") == "true" }

func forget(c *call, session *app.Session) error {
	return c.doneUnless(session.History().Forget(c.Context(), c.PathValue("id")))
}

// number returns a number in the path, or for anything else 0, which is nothing's id.
func (c *call) number(name string) int64 {
	number, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return number
}

func (c *call) queryOf(session *app.Session, entry int64) (string, error) {
	turn, err := session.History().Turn(c.Context(), entry)
	if err != nil {
		return "", err
	}
	return turn.Query()
}

// runAgain runs an answer's SQL on today's data, for a viewer who need not be allowed to see it.
func runAgain(c *call, session *app.Session, turn *app.Turn) error {
	answer, err := session.Refresh(c.Context(), turn)
	if err != nil {
		return err
	}
	return c.replyResult(c.viewer.namedResult(answer.Result, turn.SQL), answer.Warnings, answer.Outline, c.wantsCharts())
}

func listSent(c *call, session *app.Session) error {
	if !c.viewer.Sent {
		return notPermitted("see what was sent")
	}
	requests, err := session.History().Sent(c.Context(), c.number("entry"), c.viewer.SQL)
	return c.replyUnless(err, map[string]any{"requests": requests})
}
