package web

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/ledger"
)

const (
	// consentWait is how long a person has to decide, after which the rows are withheld.
	consentWait = 5 * time.Minute
	// consentPoll is how often the ledger is looked at for the decision, which may reach another replica.
	consentPoll = 200 * time.Millisecond
)

var decisions = map[string]egress.Decision{
	"withhold": egress.Withhold, "once": egress.SendOnce, "conversation": egress.SendForConversation,
}

type consentEvent struct {
	ID string `json:"id"`
	egress.ConsentRequest
}

// consentPass has the owner in it, so that only the viewer who was asked can answer.
func (c *call) consentPass(id string) ledger.PassFilter {
	return ledger.PassFilter{ID: ledger.PassID(c.viewer.Key() + id), Purpose: ledger.Consent}
}

// askConsent asks in the stream. A question that is detached also leaves word for a page that comes back to it.
func (c *call) askConsent(events *stream, detached *underWay) egress.Consent {
	return func(ctx context.Context, request egress.ConsentRequest) egress.Decision {
		id, records := rand.Text(), c.app.Ledger()
		pass := c.consentPass(id)
		expires := time.Now().Add(consentWait)
		_, err := records.Issue(ctx, ledger.Pass{ID: pass.ID, Purpose: pass.Purpose, Expires: expires})
		if err != nil {
			return egress.Withhold
		}
		// If this fails, a late decision is taken and has no effect.
		defer func() { _, _ = records.Settle(context.WithoutCancel(ctx), pass, "withhold") }()
		if !c.viewer.SQL {
			request.SQL = ""
		}
		request.Model = modelName(request.Model)
		event := &consentEvent{id, request}
		if detached != nil {
			detached.await(ctx, event)
			defer detached.await(ctx, nil)
		}
		events.send("consent", event)
		return awaitDecision(ctx, records, pass)
	}
}

func awaitDecision(ctx context.Context, records *ledger.Ledger, pass ledger.PassFilter) egress.Decision {
	ctx, cancel := context.WithTimeout(ctx, consentWait)
	defer cancel()
	for ticks := time.Tick(consentPoll); ; {
		select {
		case <-ctx.Done():
			return egress.Withhold
		case <-ticks:
		}
		// A ledger that is down may be back in time.
		if found, _ := records.Passes(ctx, pass); len(found) == 1 && found[0].Detail != "" {
			return decisions[found[0].Detail]
		}
	}
}

func (s *server) consent(c *call) error {
	var body struct {
		ID       string `json:"id"`
		Decision string `json:"decision"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	if _, known := decisions[body.Decision]; !known {
		return badRequest("The decision must be withhold, once or conversation.")
	}
	if !c.viewer.SendRows {
		return notPermitted("send rows to the model")
	}
	waiting, err := s.app.Ledger().Settle(c.Context(), c.consentPass(body.ID), body.Decision)
	if err == nil && !waiting {
		return refusal(http.StatusNotFound, fault.NotFound, "Nothing is waiting for that decision any more.")
	}
	return c.doneUnless(err)
}

func withdrawConsent(c *call, session *app.Session) error {
	return c.doneUnless(session.History().Withdraw(c.Context(), c.PathValue("id")))
}
