package chat

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/ask/assistant"
	"github.com/paddock/paddock/internal/base/words"
)

// work is the one thing in progress.
type work struct {
	step  string
	since time.Time
	// preview is the answer so far.
	preview  string
	cancel   context.CancelFunc
	stopping bool
}

func (w *work) stop() {
	w.stopping = true
	w.cancel()
}

const spinEvery = 120 * time.Millisecond

// start runs a job on a goroutine of its own, which must not touch the chat. The job's change, if any, is applied
// when it ends, and then its error is shown.
func (c *Chat) start(step string, job func(context.Context) (change, error)) {
	ctx, cancel := context.WithCancel(c.ctx)
	c.work = &work{step: step, since: time.Now(), cancel: cancel}
	c.spin(c.work)
	c.workers.Go(func() {
		defer cancel()
		apply, err := job(ctx)
		c.send(change(func() {
			c.work, c.prompt, c.flash = nil, nil, ""
			if apply != nil {
				apply()
			}
			c.fail(err)
		}))
	})
}

// Note adds a remark to the transcript of a running chat. It is for goroutines that the chat's work has started.
func (c *Chat) Note(text string) { c.send(change(func() { c.note(text) })) }

// Flash likewise shows text in place of the hints.
func (c *Chat) Flash(text string) { c.send(change(func() { c.flash = text })) }

// after applies a change later.
func (c *Chat) after(delay time.Duration, apply change) {
	time.AfterFunc(delay, func() { c.send(apply) })
}

// spin has the screen drawn again and again while the work lasts.
func (c *Chat) spin(w *work) {
	if c.work == w {
		c.after(spinEvery, func() { c.spin(w) })
	}
}

// ask starts a question. A check, if given, runs first and can stop it.
func (c *Chat) ask(question app.Question, check func(context.Context) error) {
	question.Conversation, question.Scope, question.SendRows = c.conversation, c.scope, c.options.SendRows
	question.Consent = c.askConsent
	question.OnEvent = func(event assistant.Event) { c.send(change(func() { c.progress(event) })) }
	if c.executing {
		question.Supervisor = supervisor{c}
	}
	session := c.link.Session
	c.start("Thinking", func(ctx context.Context) (change, error) {
		if check != nil {
			if err := check(ctx); err != nil {
				return nil, err
			}
		}
		turn, err := session.Ask(ctx, question)
		return func() { c.conclude(turn) }, err
	})
}

func (c *Chat) progress(event assistant.Event) {
	switch event.Kind {
	case assistant.Step:
		c.work.step, c.work.preview = event.Text, ""
	case assistant.Statement:
		c.work.step = "Trying " + strings.Join(strings.Fields(event.Text), " ")
	case assistant.Setback:
		c.note("That failed: " + event.Text)
	case assistant.Piece:
		c.work.preview += event.Text
	}
}

// conclude takes the conversation and the statement even from a turn that failed. So both are the same however the
// query ran, which under Sealed no later request may reveal.
func (c *Chat) conclude(turn *app.Turn) {
	if turn.Entry == 0 {
		return
	}
	c.asked, c.conversation = turn, turn.Conversation
	if turn.Last.SQL != "" {
		c.last = statement{Tried: turn.Last, result: turn.Result, grounded: turn.Grounded, isAnswer: true}
	}
	if turn.HasAnswer() {
		c.transcript.add(answerBlock(&turn.Answer))
	}
	if len(turn.Choices) > 0 {
		c.note("To answer with a stored value, enter :use " + turn.Choices[0].Stored)
	}
}

// runSQL runs the person's own statement, with no model.
func (c *Chat) runSQL(sql string) error {
	session := c.link.Session
	if sql != c.last.SQL { // running a statement again does not change where it came from
		c.last = statement{Tried: assistant.Tried{SQL: sql}, grounded: c.editedGrounded}
	}
	c.last.Ran, c.last.Failed, c.last.result = false, false, nil
	if session.Writer().Takes(sql) {
		return c.runWrite(sql)
	}
	c.start("Running the query", func(ctx context.Context) (change, error) {
		since := time.Now()
		result, err := session.Query(ctx, sql)
		took := time.Since(since)
		return func() {
			c.last.Ran, c.last.Failed, c.last.result = true, err != nil, result
			if err == nil {
				c.transcript.add(resultBlock(result, took))
			}
		}, err
	})
	return nil
}

func (c *Chat) fail(err error) {
	switch {
	case err == nil:
	case errors.Is(err, context.Canceled):
		c.note("Cancelled.")
	default:
		c.caution(words.Sentence(err.Error()))
	}
}
