package web

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/ledger"
)

// A question may go on without the connection that asked it. While it does it holds a pass, by which any replica can
// tell that it is alive, find the decision that it waits for, and stop it.

const (
	// lease is how long a question counts as under way after its server was last heard of.
	lease    = 30 * time.Second
	stopPoll = 250 * time.Millisecond
)

type boundsKey struct{}

// Bound returns a context whose work ends with another's, even where it outlives its request.
func Bound(ctx, until context.Context) context.Context {
	bounds, _ := ctx.Value(boundsKey{}).([]context.Context)
	return context.WithValue(ctx, boundsKey{}, append(slices.Clip(bounds), until))
}

// underWay is a question that does not end with its connection.
type underWay struct {
	call    *call
	stop    context.CancelCauseFunc
	pass    ledger.PassFilter
	watcher sync.WaitGroup

	mutex   sync.Mutex
	waitsOn string // the JSON of a consentEvent, if any
}

// detach frees the call's context from its connection. The caller must call end.
func (c *call) detach() *underWay {
	ctx, stop := context.WithCancelCause(context.WithoutCancel(c.Context()))
	bounds, _ := ctx.Value(boundsKey{}).([]context.Context)
	for _, until := range bounds {
		release := context.AfterFunc(until, func() { stop(context.Cause(until)) })
		context.AfterFunc(ctx, func() { release() })
	}
	c.Request = c.WithContext(ctx)
	return &underWay{call: c, stop: stop}
}

func (c *call) questionPass(entry int64) ledger.PassFilter {
	return ledger.PassFilter{ID: ledger.PassID(c.viewer.Key() + strconv.FormatInt(entry, 10)), Purpose: ledger.Question}
}

// begin is called once the question has its entry.
func (u *underWay) begin(entry int64) {
	ctx := u.call.Context()
	u.pass = u.call.questionPass(entry)
	pass := ledger.Pass{ID: u.pass.ID, Purpose: u.pass.Purpose, Expires: time.Now().Add(lease)}
	if _, err := u.call.app.Ledger().Issue(ctx, pass); err != nil {
		u.stop(err) // or nobody could
		return
	}
	u.watcher.Go(func() { u.watch(ctx) })
}

func (u *underWay) watch(ctx context.Context) {
	for ticks := time.Tick(stopPoll); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		found, err := u.call.app.Ledger().Passes(ctx, u.pass)
		switch {
		case err != nil: // a ledger that is down may be back in time
		case len(found) == 0 || found[0].Detail != "":
			u.stop(nil)
		case time.Until(found[0].Expires) < lease*2/3:
			u.renew(ctx)
		}
	}
}

// await says which decision the question waits for, or with nil that it waits no longer.
func (u *underWay) await(ctx context.Context, consent *consentEvent) {
	encoded, _ := json.Marshal(consent) // strings and numbers always encode
	u.mutex.Lock()
	u.waitsOn = string(encoded)
	u.mutex.Unlock()
	u.renew(ctx)
}

func (u *underWay) renew(ctx context.Context) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	_ = u.call.app.Ledger().Renew(ctx, u.pass, u.waitsOn, time.Now().Add(lease)) // the watcher tries again
}

func (u *underWay) end() {
	ctx := u.call.Context()
	if ctx.Err() == nil {
		u.call.Request = u.call.WithContext(context.WithoutCancel(ctx)) // or the log would call it cancelled
	}
	u.stop(nil)
	u.watcher.Wait()
	if u.pass.ID != "" {
		_, _ = u.call.app.Ledger().Revoke(context.WithoutCancel(ctx), u.pass) // or else it expires
	}
}

// progressOf reports whether a question is under way, and the decision that it waits for.
func (c *call) progressOf(entry int64) (alive bool, consent *consentEvent, err error) {
	found, err := c.app.Ledger().Passes(c.Context(), c.questionPass(entry))
	if len(found) == 0 {
		return false, nil, err
	}
	_ = json.Unmarshal([]byte(found[0].Claims), &consent) // it is empty until the first
	if consent != nil && !c.viewer.SQL {
		consent.SQL = ""
	}
	return true, consent, nil
}

func (s *server) stop(c *call) error {
	found, err := s.app.Ledger().Settle(c.Context(), c.questionPass(c.number("entry")), "stop")
	if err == nil && !found {
		return refusal(http.StatusNotFound, fault.NotFound, "That question is no longer under way.")
	}
	return c.doneUnless(err)
}
