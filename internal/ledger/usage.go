package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
)

// Usage is what one caller's questions came to.
type Usage struct {
	Caller
	Questions int `json:"questions"`
	// Failures are the questions that ended in an error, and Warned the answers that had a warning.
	Failures int `json:"failures"`
	Warned   int `json:"warned"`
	// Tokens are the provider's count. Where it gave none, as for a question that was stopped or is still running, four
	// bytes sent are a token. A request that was repeated counts once, and one that the provider failed not at all.
	Tokens int       `json:"tokens"`
	Last   time.Time `json:"last"`
}

// UsageSince returns the usage of each caller who has asked since a time, or with a kind only of those.
func (l *Ledger) UsageSince(ctx context.Context, since time.Time, only *Kind) ([]Usage, error) {
	var selected conditions
	selected.add(true, `origin = ? AND started >= ? AND action = 'ask'`, l.origin, since.UnixMilli())
	if only != nil {
		selected.add(true, `kind = ?`, int(*only))
	}
	fields := func(u *Usage) []any {
		return []any{&u.Kind, &u.User, fromJSON{&u.Attributes}, &u.Door, &u.Connection, &u.Role,
			&u.Questions, &u.Failures, &u.Warned, &u.Tokens, millis{&u.Last}}
	}
	return collect(ctx, l, fields, `
		SELECT kind, "user", attributes, door, connection, role, count(*),
			count(*) FILTER (WHERE outcome IN ('config', 'syntax', 'not_found', 'refused', 'limit', 'failed', 'model')),
			count(*) FILTER (WHERE warnings > 0),
			sum(CASE WHEN input_tokens > 0 OR outcome = ? THEN input_tokens + output_tokens ELSE (
				SELECT coalesce(sum(size), 0) / 4
				FROM (SELECT DISTINCT sha256, size FROM requests WHERE entry = entries.id) AS sent) END),
			max(started)
		FROM entries WHERE `+selected.sql()+` GROUP BY kind, "user", attributes, door, connection, role`,
		append([]any{string(fault.Model)}, selected.args...)...)
}

// Pace counts a request against a viewer's allowance for a minute, which all processes share, and reports whether it
// fits. Each request puts off the time at which the viewer is rested, and that may lie at most a minute ahead.
func (l *Ledger) Pace(ctx context.Context, viewer Caller, perMinute int, at time.Time) (bool, error) {
	if err := l.pruneIfDue(ctx); err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	now, minute := at.UnixMicro(), time.Minute.Microseconds()
	cost := minute / int64(perMinute)
	counted, err := l.exec(ctx, `INSERT INTO paces (viewer, rested) VALUES (?, ?) ON CONFLICT (viewer) DO UPDATE
		SET rested = CASE WHEN paces.rested > ? THEN paces.rested + ? ELSE excluded.rested END WHERE paces.rested <= ?`,
		PassID(fmt.Sprint(l.origin, viewer.Key())), now+cost, now, cost, now+minute-cost)
	return counted > 0, err
}
