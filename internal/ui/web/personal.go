package web

import (
	"errors"
	"net/http"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
)

// signedIn is for what only a person at the page may do. A token that could make tokens would never expire.
func (s *server) signedIn(handle func(*call, *app.People, app.Claims) error) func(*call) error {
	return func(c *call) error {
		if c.viewer.Kind != app.Person || c.viewer.Holder.Token != nil {
			return refusal(http.StatusForbidden, fault.Refused,
				"Personal tokens are managed by signing in to the page.")
		}
		return handle(c, s.options.SignIn.People, c.viewer.Holder.Claims)
	}
}

func listTokens(c *call, people *app.People, person app.Claims) error {
	tokens, err := people.Tokens(c.Context(), person)
	return c.replyUnless(err, map[string]any{"tokens": tokens})
}

func newToken(c *call, people *app.People, person app.Claims) error {
	var terms app.TokenTerms
	if err := c.read(&terms); err != nil {
		return err
	}
	if terms.SendRows && !c.viewer.SendRows {
		return notPermitted("send rows to the model")
	}
	secret, err := people.NewToken(c.Context(), person, terms)
	return c.replyUnless(err, map[string]any{"token": secret.Text, "expires": secret.Expires})
}

func revokeToken(c *call, people *app.People, person app.Claims) error {
	return c.doneUnless(people.RevokeToken(c.Context(), person, c.PathValue("id")))
}

// mcp hands the tools to a viewer's own client, behind their fence and under their name.
func (s *server) mcp(c *call) error {
	if !c.viewer.SQL {
		return notPermitted("run SQL")
	}
	caller, connections, token := c.viewer.Caller, c.connections(), c.viewer.Holder.Token
	if len(connections) == 0 {
		return c.notSetUp(errors.New("the viewer has no connection"))
	}
	caller.Door = mcpDoor
	toolbox, err := s.app.Toolbox(caller, connections, false)
	if err != nil {
		return err
	}
	if token != nil && token.SendRows && c.viewer.SendRows {
		toolbox.AgreeWhereAsked()
	}
	s.options.MCP(c.response, c.Request, toolbox)
	return nil
}
