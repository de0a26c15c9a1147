package web

import (
	"cmp"
	"errors"

	"github.com/paddock/paddock/internal/ledger"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/result/chart"
	"github.com/paddock/paddock/internal/result/table"
)

type sessionView struct {
	Title       string      `json:"title"`
	User        string      `json:"user"`
	Viewer      string      `json:"viewer"`
	Connection  string      `json:"connection"`
	Connections []string    `json:"connections"`
	Permissions Permissions `json:"permissions"`
	SendRows    egress.Mode `json:"send_rows"`
	Starters    []string    `json:"starters"`
	modelView
	// Problem says why the connection cannot be used just now, if it cannot.
	Problem string `json:"problem,omitempty"`
	Kind    string `json:"kind"`
	Role    string `json:"role,omitempty"`
	// Roles are those that the operator may view the page as.
	Roles []roleView `json:"roles,omitempty"`
}

func (s *server) session(c *call) error {
	view := sessionView{
		Title: cmp.Or(s.options.Title, "paddock"), modelView: s.modelView(c), Viewer: c.viewer.id(),
		User: c.viewer.User, Kind: kindNames[c.viewer.Kind], Role: c.viewer.Role, Permissions: c.viewer.Permissions,
	}
	session, err := c.openAny()
	if err != nil {
		return err
	}
	view.Connections, view.Connection, view.SendRows = c.connections(), session.Connection(), session.SendRows()
	// The page is shown all the same, since it leads to the other connections.
	var unusable error
	view.Starters, unusable = s.starters(c, session)
	if errors.Is(unusable, ledger.ErrUnusable) {
		return unusable
	}
	if unusable != nil {
		view.Starters, view.Problem = []string{}, c.explain(unusable).Message
	}
	if c.viewer.IsOperator() {
		view.Roles = s.roleViews()
	} else if c.viewer.Kind == app.Operator {
		if err := s.options.SignIn.People.Record(c.Context(), c.viewer.Caller, "view_as", c.viewer.Role); err != nil {
			return err
		}
	}
	return cmp.Or(c.reply(view), unusable) // for the log
}

// openAny opens the connection that is named, or else the first that the viewer can use.
func (c *call) openAny() (*app.Session, error) {
	names := c.connections()
	if c.URL.Query().Get("connection") != "" || len(names) == 0 {
		return c.open("")
	}
	for _, name := range names {
		if session, err := c.open(name); err == nil {
			return session, nil
		}
	}
	return c.open(names[0])
}

func getSchema(c *call, session *app.Session) error {
	if !c.viewer.SQL {
		return notPermitted("see the tables")
	}
	catalog, err := session.Schema(c.Context())
	return c.replyUnless(err, catalog)
}

// openForSQL reads a body that may hold SQL, and opens the connection that it names.
func (c *call) openForSQL(body any, connection *string) (*app.Session, error) {
	if !c.viewer.SQL {
		return nil, notPermitted("run SQL")
	}
	if err := c.read(body); err != nil {
		return nil, err
	}
	return c.open(*connection)
}

func query(c *call) error {
	var body struct {
		SQL        string `json:"sql"`
		Connection string `json:"connection"`
		Charts     bool   `json:"charts"`
	}
	session, err := c.openForSQL(&body, &body.Connection)
	if err != nil {
		return err
	}
	result, err := session.Query(c.Context(), body.SQL)
	if err != nil {
		return err
	}
	return c.replyResult(result, result.Warnings(), chart.Outline{}, body.Charts)
}

func (c *call) replyResult(
	result *table.Result, warnings []table.Warning, outline chart.Outline, withCharts bool,
) error {
	var shown display
	if withCharts {
		shown = displayOf(result, outline)
	}
	rows := make([]exactValues, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = row
	}
	return c.reply(struct {
		Columns   []table.Column  `json:"columns"`
		Rows      []exactValues   `json:"rows"`
		Truncated bool            `json:"truncated"`
		Warnings  []table.Warning `json:"warnings,omitempty"`
		display
	}{append([]table.Column{}, result.Columns...), rows, result.Truncated, c.viewer.warningsView(warnings), shown})
}
