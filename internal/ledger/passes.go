package ledger

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// Purpose is what a pass is good for. Its text is stored.
type Purpose string

// The purposes.
const (
	Session       Purpose = "session"
	Invitation    Purpose = "invitation"
	PersonalToken Purpose = "token"
	// UsedSignIn marks a reply from an identity provider, so that it works once.
	UsedSignIn Purpose = "used"
	// Consent is a question that waits for a person's word on sending rows.
	Consent Purpose = "consent"
	// Question is one that is under way. Its claims are the decision that it waits for, and any detail stops it.
	Question Purpose = "question"
)

// Pass is what a secret stands for, until it expires. Only the secret's hash is stored.
type Pass struct {
	// ID is that hash.
	ID      string
	Purpose Purpose
	// Holder is a person's name, and Claims the JSON of what was vouched for when they last signed in.
	Holder, Claims string
	// Detail belongs to the purpose.
	Detail           string
	Created, Expires time.Time
}

// PassID returns the ID of a secret's pass. Secrets are long and random, so a fast hash is enough.
func PassID(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// PassFilter selects among the passes that have not expired. Its zero value selects all.
type PassFilter struct {
	ID      string
	Purpose Purpose
	Holder  string
}

func (l *Ledger) passSelection(f PassFilter) (c conditions) {
	c.add(true, "origin = ? AND expires > ?", l.origin, time.Now().UnixMilli())
	c.add(f.ID != "", "hash = ?", f.ID)
	c.add(f.Purpose != "", "purpose = ?", string(f.Purpose))
	c.add(f.Holder != "", "holder = ?", f.Holder)
	return c
}

// Issue stores a pass, and reports whether its ID was new.
func (l *Ledger) Issue(ctx context.Context, pass Pass) (bool, error) {
	added, err := l.exec(ctx, `INSERT INTO passes (hash, origin, purpose, holder, claims, detail, created, expires)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`, pass.ID, l.origin, string(pass.Purpose),
		pass.Holder, pass.Claims, pass.Detail, time.Now().UnixMilli(), pass.Expires.UnixMilli())
	return added > 0, cmp.Or(err, l.failure(l.store.sync()))
}

// Passes returns the selected passes, oldest first.
func (l *Ledger) Passes(ctx context.Context, filter PassFilter) ([]Pass, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	fields := func(p *Pass) []any {
		return []any{&p.ID, &p.Purpose, &p.Holder, &p.Claims, &p.Detail, millis{&p.Created}, millis{&p.Expires}}
	}
	selected := l.passSelection(filter)
	return collect(ctx, l, fields, `SELECT hash, purpose, holder, claims, detail, created, expires
		FROM passes WHERE `+selected.sql()+` ORDER BY created`, selected.args...)
}

// Revoke deletes the selected passes, and returns how many there were. Of two who revoke one at once, one counts it.
func (l *Ledger) Revoke(ctx context.Context, filter PassFilter) (int, error) {
	selected := l.passSelection(filter)
	return l.delete(ctx, `passes WHERE `+selected.sql(), selected.args...)
}

// Settle gives a detail to a pass that has none, and reports whether there was such a pass.
func (l *Ledger) Settle(ctx context.Context, filter PassFilter, detail string) (bool, error) {
	selected := l.passSelection(filter)
	changed, err := l.exec(ctx, `UPDATE passes SET detail = ? WHERE detail = '' AND `+selected.sql(),
		append([]any{detail}, selected.args...)...)
	return changed > 0, err
}

// Renew gives the selected passes new claims, and a new end.
func (l *Ledger) Renew(ctx context.Context, filter PassFilter, claims string, expires time.Time) error {
	selected := l.passSelection(filter)
	_, err := l.exec(ctx, `UPDATE passes SET claims = ?, expires = ? WHERE `+selected.sql(),
		append([]any{claims, expires.UnixMilli()}, selected.args...)...)
	return err
}

// Vouch replaces the claims on a person's sessions and tokens. Anyone may hold an invitation in their name.
func (l *Ledger) Vouch(ctx context.Context, holder, claims string) error {
	_, err := l.exec(ctx, `UPDATE passes SET claims = ? WHERE holder = ? AND origin = ? AND purpose IN (?, ?)`,
		claims, holder, l.origin, string(Session), string(PersonalToken))
	return err
}
