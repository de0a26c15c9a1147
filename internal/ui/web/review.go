package web

import (
	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/result/table"
)

func dispute(c *call, session *app.Session, turn *app.Turn) error {
	var body struct {
		Remark string `json:"remark"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	return c.doneUnless(session.Dispute(c.Context(), turn, body.Remark))
}

func curating(handle func(*call, app.Curator) error) func(*call) error {
	return inSession(func(c *call, session *app.Session) error {
		if !c.viewer.Curate || !c.viewer.SQL {
			return notPermitted("review answers")
		}
		return handle(c, session.Curator())
	})
}

func reviewQueue(c *call, curator app.Curator) error {
	queue, err := curator.Queue(c.Context())
	return c.replyUnless(err, queue)
}

func exportCases(c *call, curator app.Curator) error {
	cases, err := curator.Cases(c.Context())
	if err != nil {
		return err
	}
	c.response.Header().Set("Content-Type", "application/jsonl")
	c.response.Header().Set("Content-Disposition", `attachment; filename="questions.jsonl"`)
	for _, one := range cases {
		if err := table.WriteJSON(c.response, one); err != nil {
			return err
		}
	}
	return nil
}

func settleReview(c *call, curator app.Curator) error {
	return c.doneUnless(curator.Settle(c.Context(), c.number("id")))
}

func publish(c *call, curator app.Curator) error {
	var body struct {
		Question string `json:"question"`
		SQL      string `json:"sql"`
		BasedOn  string `json:"based_on"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	verified, err := curator.Publish(c.Context(), body.Question, body.SQL, body.BasedOn)
	return c.replyUnless(err, verified)
}

func withdraw(c *call, curator app.Curator) error {
	return c.doneUnless(curator.Withdraw(c.Context(), c.number("id")))
}
