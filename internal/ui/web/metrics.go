package web

import (
	"context"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/ask/tools"
)

func listMetrics(c *call, session *app.Session) error {
	if !c.viewer.SQL {
		return notPermitted("see the tables")
	}
	metrics, err := session.Metrics(c.Context())
	return c.replyUnless(err, map[string]any{"metrics": metrics})
}

// figures serves Session.Metric or Session.Why. A request can hold SQL, and its reply does.
func figures(compute func(*app.Session, context.Context, metric.Request) (*tools.Figures, error)) func(*call) error {
	return func(c *call) error {
		var body struct {
			metric.Request
			Connection string `json:"connection"`
		}
		session, err := c.openForSQL(&body, &body.Connection)
		if err != nil {
			return err
		}
		computed, err := compute(session, c.Context(), body.Request)
		return c.replyUnless(err, computed)
	}
}
