package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/ledger"
)

// Directory says who may sign in, and for how long. A zero length stands for its default.
type Directory struct {
	// Roles are tried in order, and a person has the first that fits. Two are never merged, which could widen a fence.
	Roles []Role
	// Issuer is the identity provider, if there is one. What another one vouched for counts for nothing.
	Issuer, GroupsClaim        string
	SessionLength, TokenLength time.Duration
}

const (
	// secretPrefix tells a personal token from others, for paddock and for scanners of leaked secrets.
	secretPrefix = "paddock_"

	maxTokens        = 20
	maxLabelLength   = 100
	invitationLength = 7 * day
	providerSession  = 12 * time.Hour
	day              = 24 * time.Hour

	// signedInClaim is paddock's own, and says when the provider last vouched for the others.
	signedInClaim = "paddock:signed_in"
	// invited is the account of those who came by an invitation.
	invited = "invitation"
)

// ErrNoPass is for a session, token or invitation that is unknown, used, revoked or expired.
var ErrNoPass = errors.New("the session, token or invitation is unknown, or has ended")

// ErrLapsed is for a pass whose holder has not signed in with the provider lately. It works again once they have.
var ErrLapsed = errors.New("the identity provider has not vouched for the holder within session_length")

// ErrNameTaken is for someone who shows an address that another account has used here.
var ErrNameTaken = errors.New("the name belongs to another account")

func nameTaken(name, linked, account string) error {
	return fmt.Errorf("%w: %s is %q, not %q; for the same person run `paddock people relink NAME`, "+
		"and for someone new `paddock log --purge --user NAME`", ErrNameTaken, name, linked, account)
}

// People are those who sign in under their own names. Their passes are in the ledger, so any replica knows them.
type People struct {
	Directory
	ledger *ledger.Ledger
}

// NewPeople returns the people of a directory.
func NewPeople(records *ledger.Ledger, directory Directory) *People {
	return &People{directory, records}
}

// RoleOf returns a person's role under today's config, or nil.
func (d Directory) RoleOf(claims Claims) *Role {
	groups, _ := claims.Values(cmp.Or(d.GroupsClaim, "groups"))
	for i, role := range d.Roles {
		if role.isHeldBy(claims.Text("email"), groups) {
			return &d.Roles[i]
		}
	}
	return nil
}

// Holder is a person who has shown a pass.
type Holder struct {
	Claims Claims
	// Token is set if that was a personal token.
	Token *Token
}

// Recognize returns whose pass a secret is.
func (p *People) Recognize(ctx context.Context, purpose ledger.Purpose, secret string) (Holder, error) {
	found, err := p.ledger.Passes(ctx, ledger.PassFilter{ID: ledger.PassID(secret), Purpose: purpose})
	if err != nil || len(found) == 0 {
		return Holder{}, cmp.Or(err, ErrNoPass)
	}
	var holder Holder
	if err := json.Unmarshal([]byte(found[0].Claims), &holder.Claims); err != nil {
		return Holder{}, err
	}
	if err := p.checkVouched(holder.Claims); err != nil {
		return Holder{}, err
	}
	if purpose == ledger.PersonalToken {
		holder.Token = new(tokenOf(found[0]))
	}
	return holder, nil
}

// checkVouched lets no pass outlast the provider's word, since paddock does not hear when an account is closed there.
func (p *People) checkVouched(claims Claims) error {
	signedIn, _ := time.Parse(time.RFC3339, claims.Text(signedInClaim)) // no time is long ago
	switch issuer := claims.Text("iss"); {
	case issuer == "":
		return nil
	case issuer != p.Issuer:
		return ErrNoPass
	case time.Since(signedIn) > cmp.Or(p.SessionLength, providerSession):
		return ErrLapsed
	default:
		return nil
	}
}

// Secret is the one copy of what a pass was issued for.
type Secret struct {
	Text    string
	Expires time.Time
}

// IsSecret reports whether a text has the form of a Secret's.
func IsSecret(text string) bool { return secretForm().MatchString(text) }

var secretForm = words.Pattern("^" + secretPrefix + "[A-Z2-7]{26,}$")

func (p *People) issue(ctx context.Context, pass ledger.Pass, claims Claims, length time.Duration) (Secret, error) {
	secret := Secret{Text: secretPrefix + rand.Text(), Expires: time.Now().Add(length).UTC().Truncate(time.Millisecond)}
	encoded, err := json.Marshal(claims)
	if err != nil {
		return Secret{}, err
	}
	pass.ID, pass.Expires = ledger.PassID(secret.Text), secret.Expires
	pass.Holder, pass.Claims = claims.Name(), string(encoded)
	if _, err := p.ledger.Issue(ctx, pass); err != nil {
		return Secret{}, err
	}
	return secret, nil
}

// Record makes an entry of something that reads no database, such as a sign-in.
func (p *People) Record(ctx context.Context, caller Caller, action, input string) error {
	heading := ledger.Heading{Caller: caller, Action: action, Input: input, Brief: true}
	recording, err := p.ledger.Begin(ctx, heading, strings.Clone)
	if err != nil {
		return err
	}
	return recording.Finish(ctx, ledger.Ending{Outcome: ledger.OK})
}

// SignIn starts a session for someone whom the provider has vouched for, in a reply that works once. Their other
// sessions and their tokens take on the new claims.
func (p *People) SignIn(ctx context.Context, claims Claims, reply string) (Secret, error) {
	used := ledger.Pass{ID: ledger.PassID(reply), Purpose: ledger.UsedSignIn, Expires: time.Now().Add(day)}
	isNew, err := p.ledger.Issue(ctx, used)
	if err != nil || !isNew {
		return Secret{}, cmp.Or(err, errors.New("that reply of the identity provider has been used before"))
	}
	if err := p.link(ctx, claims.Name(), p.Issuer+" "+claims.Text("sub")); err != nil {
		return Secret{}, err
	}
	claims.Set(signedInClaim, time.Now().UTC().Format(time.RFC3339Nano))
	encoded, err := json.Marshal(claims)
	if err != nil {
		return Secret{}, err
	}
	if err := p.ledger.Vouch(ctx, claims.Name(), string(encoded)); err != nil {
		return Secret{}, err
	}
	return p.startSession(ctx, claims, p.Issuer, providerSession)
}

// link ties a name to an account, and fails if it belongs to another.
func (p *People) link(ctx context.Context, name, account string) error {
	linked, err := p.ledger.Link(ctx, name, account)
	if err == nil && linked != account {
		return nameTaken(name, linked, account)
	}
	return err
}

func (p *People) startSession(ctx context.Context, claims Claims, how string, usual time.Duration) (Secret, error) {
	caller := Caller{Kind: Person, User: claims.Name(), Door: "web"}
	if role := p.RoleOf(claims); role != nil {
		caller.Role = role.Name
	}
	if err := p.Record(ctx, caller, "sign_in", how); err != nil {
		return Secret{}, err
	}
	return p.issue(ctx, ledger.Pass{Purpose: ledger.Session}, claims, cmp.Or(p.SessionLength, usual))
}

// SignOut ends a session.
func (p *People) SignOut(ctx context.Context, secret string) error {
	_, err := p.ledger.Revoke(ctx, ledger.PassFilter{ID: ledger.PassID(secret), Purpose: ledger.Session})
	return err
}

// Invite vouches, on the operator's word, that whoever first shows the secret has this address.
func (p *People) Invite(ctx context.Context, operator Caller, address string) (Secret, error) {
	address, isAddress := PlainAddress(address)
	if !isAddress {
		return Secret{}, refuse(Malformed, "that is not an e-mail address, such as ana@example.com")
	}
	claims := Claims{}
	claims.Set("email", address)
	if p.RoleOf(claims) == nil {
		return Secret{}, refuse(Malformed, "%s has no role, so would get nothing; "+
			"add it to the `addresses` of one under server.roles", address)
	}
	linked, err := p.ledger.Account(ctx, address)
	if err != nil {
		return Secret{}, err
	}
	if linked != "" && linked != invited {
		return Secret{}, refuse(Taken, "%v", nameTaken(address, linked, invited))
	}
	if err := p.Record(ctx, operator, "invite", address); err != nil {
		return Secret{}, err
	}
	return p.issue(ctx, ledger.Pass{Purpose: ledger.Invitation}, claims, invitationLength)
}

// Accept uses an invitation up, and starts a session. That is a long one, since the next needs another invitation.
func (p *People) Accept(ctx context.Context, invitation string) (Secret, error) {
	holder, err := p.Recognize(ctx, ledger.Invitation, invitation)
	if err != nil {
		return Secret{}, err
	}
	if err := p.link(ctx, holder.Claims.Name(), invited); err != nil {
		return Secret{}, err
	}
	taken, err := p.ledger.Revoke(ctx, ledger.PassFilter{ID: ledger.PassID(invitation)})
	if err != nil || taken == 0 {
		return Secret{}, cmp.Or(err, ErrNoPass)
	}
	return p.startSession(ctx, holder.Claims, invited, 30*day)
}

// Whom is one person's name, or all people.
type Whom struct {
	Name string
	All  bool
}

// name returns the ledger's name for one person, and none for all.
func (w Whom) name() (string, error) {
	if w.All != (w.Name == "") {
		return "", refuse(Malformed, "give either a person's name or --all")
	}
	if address, isAddress := PlainAddress(w.Name); isAddress {
		return address, nil
	}
	return w.Name, nil
}

// Revoke ends sessions, tokens and invitations, and returns how many there were.
func (p *People) Revoke(ctx context.Context, operator Caller, whom Whom) (int, error) {
	name, err := whom.name()
	if err != nil {
		return 0, err
	}
	ended, err := p.endPasses(ctx, name)
	if err != nil || ended == 0 && !whom.All {
		return 0, cmp.Or[error](err, refuse(Missing, "%q has no session, token or invitation", name))
	}
	return ended, p.Record(ctx, operator, "revoke", cmp.Or(name, "everyone"))
}

// Relink lets the next account that shows a name have all that is kept under it, and ends the former account's passes.
// It returns how many names there were.
func (p *People) Relink(ctx context.Context, operator Caller, whom Whom) (int, error) {
	name, err := whom.name()
	if err != nil {
		return 0, err
	}
	if _, err := p.endPasses(ctx, name); err != nil {
		return 0, err
	}
	freed, err := p.ledger.Unlink(ctx, name)
	if err != nil || freed == 0 && !whom.All {
		return 0, cmp.Or[error](err, refuse(Missing, "%q is linked to no account", name))
	}
	return freed, p.Record(ctx, operator, "relink", cmp.Or(name, "everyone"))
}

func (p *People) endPasses(ctx context.Context, name string) (ended int, err error) {
	for _, purpose := range []ledger.Purpose{ledger.Invitation, ledger.Session, ledger.PersonalToken} {
		count, err := p.ledger.Revoke(ctx, ledger.PassFilter{Holder: name, Purpose: purpose})
		if err != nil {
			return 0, err
		}
		ended += count
	}
	return ended, nil
}

// Member is someone who can get in now.
type Member struct {
	Name string `json:"name"`
	// Role is empty if they have none.
	Role        string `json:"role"`
	Sessions    int    `json:"sessions"`
	Tokens      int    `json:"tokens"`
	Invitations int    `json:"invitations"`
}

// Members returns everyone who holds a pass, by name.
func (p *People) Members(ctx context.Context) ([]Member, error) {
	passes, err := p.ledger.Passes(ctx, ledger.PassFilter{})
	counts, latest := map[string]map[ledger.Purpose]int{}, map[string]string{}
	for _, pass := range passes {
		if counts[pass.Holder] == nil {
			counts[pass.Holder] = map[ledger.Purpose]int{}
		}
		counts[pass.Holder][pass.Purpose]++
		latest[pass.Holder] = pass.Claims
	}
	delete(counts, "")
	members := []Member{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		held, claims := counts[name], Claims{}
		member := Member{name, "", held[ledger.Session], held[ledger.PersonalToken], held[ledger.Invitation]}
		if json.Unmarshal([]byte(latest[name]), &claims) == nil && p.RoleOf(claims) != nil {
			member.Role = p.RoleOf(claims).Name
		}
		members = append(members, member)
	}
	return members, err
}
