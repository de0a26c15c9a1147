package web

import (
	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/ask/glossary"
)

// What a viewer verifies holds for that viewer alone, so it needs no permission.

func (v Access) verifiedView(verified glossary.Verified) glossary.Verified {
	if !v.SQL {
		verified.SQL = ""
	}
	return verified
}

func listVerified(c *call, session *app.Session) error {
	all, err := session.Verified().List(c.Context())
	for i := range all {
		all[i] = c.viewer.verifiedView(all[i])
	}
	return c.replyUnless(err, map[string]any{"verified": all})
}

func verify(c *call, session *app.Session, turn *app.Turn) error {
	var body struct {
		Question string `json:"question"`
		// KeepExisting refuses to replace another query that the viewer has saved under the same wording.
		KeepExisting bool `json:"keep_existing"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	if body.KeepExisting {
		if err := session.Verified().CheckFree(c.Context(), turn, body.Question); err != nil {
			return err
		}
	}
	verified, err := session.Verified().SaveTurn(c.Context(), turn, body.Question)
	return c.replyUnless(err, c.viewer.verifiedView(verified))
}

func unverify(c *call, session *app.Session) error {
	return c.doneUnless(session.Verified().Forget(c.Context(), c.number("id")))
}
