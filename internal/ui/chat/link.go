package chat

import (
	"context"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/sql/review"
	"github.com/paddock/paddock/internal/sql/schema"
)

// link is an open connection, and what the chat keeps at hand about it.
type link struct {
	*app.Session
	mode egress.Mode
	// catalog serves completion. Commands read the schema afresh.
	catalog *schema.Catalog
	// history is what the person entered on it in earlier chats, oldest first.
	history []string
}

func connect(ctx context.Context, options Options, name string) (_ *link, err error) {
	options.Caller.Connection = name
	l := &link{}
	if l.Session, err = options.App.Session(ctx, options.Caller); err != nil {
		return nil, err
	}
	if l.mode, err = l.SendRows().Effective(options.SendRows, true); err != nil {
		return nil, err
	}
	if l.catalog, err = l.Schema(ctx); err != nil {
		return nil, err
	}
	entries, err := l.History().Entered(ctx)
	for _, entry := range slices.Backward(entries) {
		switch {
		case entry.Action == tools.Query || entry.Action == tools.Execute:
			l.history = append(l.history, ":sql "+entry.Input)
		case entry.Action == "ask" && entry.Input != explainQuestion && entry.Input != fixQuestion:
			l.history = append(l.history, entry.Input)
		}
	}
	return l, err
}

// adopt makes a connection the chat's. Nothing that was said or allowed on the last one carries over.
func (c *Chat) adopt(opened *link) {
	c.link, c.thread, c.scope, c.executing = opened, thread{}, nil, false
	c.editor.remember(opened.history...)
	if hidden := opened.Inspection().HiddenCredentials(); hidden != "" {
		c.note(hidden)
	}
}

func tablesNamed(catalog *schema.Catalog, names []string) (ids []string, err error) {
	for _, name := range names {
		found, err := review.FindTable(catalog, strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		ids = append(ids, found.ID())
	}
	return ids, nil
}
