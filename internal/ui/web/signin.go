package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/ledger"
)

// SignIn lets people in under their own names.
type SignIn struct {
	People *app.People
	// Provider is nil if there are only invitations.
	Provider IdentityProvider
	// URL is where people reach the page, ending in a slash. If it is empty, each request says.
	URL string
	// Contact is whom to ask for access.
	Contact string
}

// IdentityProvider vouches for people.
type IdentityProvider interface {
	// Address returns where a person goes to sign in, and Identify who came back from there with the code.
	Address(ctx context.Context, attempt Attempt) (string, error)
	Identify(ctx context.Context, attempt Attempt, code string) (app.Claims, error)
}

// Attempt is one try at signing in.
type Attempt struct{ Callback, State, Nonce, Verifier string }

// ErrUnverified is for a person whose provider says that their address may not be theirs.
var ErrUnverified = errors.New("the identity provider has not verified the address")

const (
	sessionCookie = "paddock_session"
	// attemptCookie ties the provider's reply to the browser that set out, whichever replica it comes back to.
	attemptCookie = "paddock_attempt"
	attemptLength = 10 * time.Minute
)

// pageAddress relies on the Host having been checked against the server's names.
func (in *SignIn) pageAddress(r *http.Request) string {
	scheme := "http"
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https"
	}
	return cmp.Or(in.URL, scheme+"://"+r.Host+"/")
}

// cookie has, over HTTPS, the prefix with which a browser lets no other host of the domain set it.
func (in *SignIn) cookie(r *http.Request, name string) *http.Cookie {
	cookie := &http.Cookie{Name: name, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(in.pageAddress(r), "https:") {
		cookie.Name, cookie.Secure = "__Host-"+name, true
	}
	return cookie
}

func (in *SignIn) readCookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(in.cookie(r, name).Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie removes the cookie when it is given no secret.
func (in *SignIn) setCookie(c *call, name string, secret app.Secret) {
	cookie := in.cookie(c.Request, name)
	cookie.Value, cookie.MaxAge = secret.Text, max(-1, int(time.Until(secret.Expires).Seconds()))
	http.SetCookie(c.response, cookie)
}

func (in *SignIn) attempt(r *http.Request, secret string) Attempt {
	// Each value follows from the secret, and none gives it or another away.
	derived := func(purpose string) string { return ledger.PassID(purpose + secret) }
	return Attempt{in.pageAddress(r) + "api/sign-in/callback", derived("state"), derived("nonce"), derived("verifier")}
}

var errNoSignIn = refusal(http.StatusNotFound, fault.NotFound, "That way of signing in is not set up here.")

func (s *server) waysIn(c *call) error {
	in := cmp.Or(s.options.SignIn, &SignIn{})
	return c.reply(map[string]any{
		"provider": in.Provider != nil, "invitations": in.People != nil, "contact": in.Contact,
	})
}

// startSignIn takes no address to return to, so it cannot be made to send anyone elsewhere.
func (s *server) startSignIn(c *call) error {
	in := s.options.SignIn
	if in == nil || in.Provider == nil {
		return errNoSignIn
	}
	secret := app.Secret{Text: rand.Text(), Expires: time.Now().Add(attemptLength)}
	address, err := in.Provider.Address(c.Context(), in.attempt(c.Request, secret.Text))
	if err != nil {
		return in.returnToPage(c, err)
	}
	in.setCookie(c, attemptCookie, secret)
	http.Redirect(c.response, c.Request, address, http.StatusFound)
	return nil
}

func (s *server) finishSignIn(c *call) error {
	in := s.options.SignIn
	if in == nil || in.Provider == nil {
		return errNoSignIn
	}
	in.setCookie(c, attemptCookie, app.Secret{})
	return in.returnToPage(c, in.finish(c))
}

func (in *SignIn) finish(c *call) error {
	secret, reply := in.readCookie(c.Request, attemptCookie), c.URL.Query()
	attempt := in.attempt(c.Request, secret)
	if secret == "" || reply.Get("state") != attempt.State {
		return errors.New("this browser did not start that sign-in, or took too long")
	}
	if reply.Has("error") {
		return fmt.Errorf("the identity provider said %.100q: %.300q",
			reply.Get("error"), reply.Get("error_description"))
	}
	claims, err := in.Provider.Identify(c.Context(), attempt, reply.Get("code"))
	if err != nil {
		return err
	}
	session, err := in.People.SignIn(c.Context(), claims, attempt.State)
	if err != nil {
		return err
	}
	c.viewer.User = claims.Name()
	in.setCookie(c, sessionCookie, session)
	return nil
}

// returnToPage has the page say whether signing in failed. Why it did is for the log.
func (in *SignIn) returnToPage(c *call, err error) error {
	address := in.pageAddress(c.Request)
	if errors.Is(err, ErrUnverified) {
		address += "#sign_in=unverified"
	} else if err != nil {
		address += "#sign_in=" + c.reference
	}
	http.Redirect(c.response, c.Request, address, http.StatusSeeOther)
	if err != nil {
		return errors.Join(errSignedOut, err)
	}
	return nil
}

// acceptInvitation is a POST, so a program that previews links does not use one up.
func (s *server) acceptInvitation(c *call) error {
	var body struct {
		Invitation string `json:"invitation"`
	}
	in := s.options.SignIn
	if in == nil {
		return errNoSignIn
	}
	if err := c.read(&body); err != nil {
		return err
	}
	session, err := in.People.Accept(c.Context(), body.Invitation)
	if errors.Is(err, app.ErrNoPass) {
		return refusal(http.StatusForbidden, fault.Refused,
			"That invitation has been used, or has expired. Ask %s for another.", s.contact())
	}
	if errors.Is(err, app.ErrNameTaken) {
		return refusal(http.StatusForbidden, fault.Refused,
			"That invitation's address already belongs to an account here. Sign in with that, or ask %s.", s.contact())
	}
	if err == nil {
		in.setCookie(c, sessionCookie, session)
	}
	return c.doneUnless(err)
}

func (s *server) signOut(c *call) error {
	in := s.options.SignIn
	if in == nil {
		return errNoSignIn
	}
	err := in.People.SignOut(c.Context(), in.readCookie(c.Request, sessionCookie))
	if err == nil {
		in.setCookie(c, sessionCookie, app.Secret{})
	}
	return c.doneUnless(err)
}

func (s *server) contact() string {
	return cmp.Or(cmp.Or(s.options.SignIn, &SignIn{}).Contact, "your administrator")
}
