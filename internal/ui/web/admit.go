package web

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/attribute"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/ledger"
	"github.com/paddock/paddock/internal/ui/access"
)

// The doors, as the ledger names them.
const (
	// OperatorDoor is also that of a person who has signed in to the page.
	OperatorDoor = "web"
	EmbedDoor    = "embed"
	tokenDoor    = "api"
	mcpDoor      = "mcp"
)

// Access is what the caller of a request may do besides asking and exporting.
type Access struct {
	app.Caller
	Permissions
	// Connections are those of a role. An application's user has the one of their Caller.
	Connections []string
	// DailyTokens, if positive, replaces the budget in Options for the caller's tenant.
	DailyTokens int
	// Holder is what a person has shown.
	Holder app.Holder
}

// viewerHeader has the id of the viewer that a page was drawn for. A request that is by now somebody else's is refused.
const viewerHeader = "Paddock-Viewer"

// id changes with who the viewer is, and with what they may see.
func (v Access) id() string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %v", v.Key(), v.Role, v.Permissions)))
}

// Permissions are granted to a viewer one by one.
type Permissions struct {
	// SQL is seeing the schema and each answer's SQL, and running their own.
	SQL bool `json:"sql"`
	// Sent is seeing what went to the model. The bodies hold SQL and schema, so they need that permission too.
	Sent bool `json:"sent"`
	// SendRows is agreeing to send rows, under the mode Ask.
	SendRows bool `json:"send_rows"`
	// Share is sharing boards within their tenant.
	Share bool `json:"share"`
	// Curate is reading what their tenant says of answers, and publishing verified questions for it. It needs SQL too.
	Curate bool `json:"curate"`
}

func permissionsNamed(names []string) (granted Permissions, err error) {
	grants := map[string]*bool{
		"sql": &granted.SQL, "sent": &granted.Sent, "send_rows": &granted.SendRows,
		"share": &granted.Share, "curate": &granted.Curate,
	}
	for _, name := range names {
		if grants[name] == nil {
			return Permissions{}, fmt.Errorf("there is no permission %q, only sql, sent, send_rows, share and curate", name)
		}
		*grants[name] = true
	}
	return granted, nil
}

var (
	errSignedOut = refusal(http.StatusUnauthorized, fault.Refused,
		"You are not signed in, or your sign-in has expired.")
	errElsewhere = refusal(http.StatusForbidden, fault.Refused, "Requests from that origin are not allowed.")
)

// checkOrigin lets no GET pass unchecked, since another site has no business reading here either.
func checkOrigin(protection *http.CrossOriginProtection, r *http.Request) error {
	probe := *r
	probe.Method = http.MethodPost
	if protection.Check(&probe) != nil {
		return errElsewhere
	}
	return nil
}

// ownOrigin is the only one that may use the session cookie. Origins that may embed the page must bring a token.
var ownOrigin = http.NewCrossOriginProtection()

// admit sets the call's viewer.
func (s *server) admit(c *call, original *http.Request) error {
	if err := checkOrigin(s.origins, original); err != nil {
		return err
	}
	in, token := s.options.SignIn, access.Bearer(original)
	switch {
	case in != nil && token == "":
		if err := checkOrigin(ownOrigin, original); err != nil {
			return err
		}
		return s.admitPerson(c, ledger.Session, in.readCookie(original, sessionCookie), OperatorDoor)
	case in != nil && app.IsSecret(token):
		return s.admitPerson(c, ledger.PersonalToken, token, tokenDoor)
	}
	viewer, err := s.options.Admit(original)
	if err == nil && (viewer.User == "" || strings.Contains(viewer.User, "\x00")) {
		err = errors.New("the viewer has no user name, or one with a NUL")
	}
	if err != nil {
		return errors.Join(errSignedOut, err)
	}
	c.viewer = viewer
	if role := c.URL.Query().Get("role"); role != "" && viewer.IsOperator() {
		return s.viewAs(c, role)
	}
	return nil
}

// admitPerson works out the role anew, so that a change to it holds from the next request.
func (s *server) admitPerson(c *call, purpose ledger.Purpose, secret, door string) error {
	people := s.options.SignIn.People
	holder, err := people.Recognize(c.Context(), purpose, secret)
	if errors.Is(err, app.ErrLapsed) && purpose == ledger.PersonalToken {
		return refusal(http.StatusUnauthorized, fault.Refused,
			"Sign in at %s, and this token will work again.", s.options.SignIn.pageAddress(c.Request))
	}
	if errors.Is(err, app.ErrNoPass) || errors.Is(err, app.ErrLapsed) {
		return errors.Join(errSignedOut, err)
	}
	if err != nil {
		return err
	}
	c.viewer = Access{Caller: app.Caller{Kind: app.Person, User: holder.Claims.Name(), Door: door}, Holder: holder}
	role := people.RoleOf(holder.Claims)
	if role == nil {
		return refusal(http.StatusForbidden, fault.Refused,
			"You are signed in as %s, who has no role here. Ask %s for one.", c.viewer.User, s.contact())
	}
	return c.assume(*role, role.AttributesFrom(holder.Claims))
}

// viewAs makes the operator a holder of a role. What the role takes from claims, they give as as=NAME=VALUE.
func (s *server) viewAs(c *call, name string) error {
	roles := s.roles()
	i := slices.IndexFunc(roles, func(role app.Role) bool { return role.Name == name })
	if i < 0 {
		return refusal(http.StatusNotFound, fault.NotFound, "There is no role of that name.")
	}
	attributes := roles[i].AttributesFrom(nil)
	for _, pair := range c.URL.Query()["as"] {
		if name, value, _ := strings.Cut(pair, "="); roles[i].Claims[name] != "" {
			attributes[name] = append(attributes[name], value)
		}
	}
	return c.assume(roles[i], attributes)
}

func (c *call) assume(role app.Role, attributes attribute.Set) (err error) {
	viewer := &c.viewer
	viewer.Role, viewer.Attributes, viewer.Connection = role.Name, attributes, ""
	viewer.Connections = role.Connections
	if viewer.Kind == app.Person {
		viewer.DailyTokens = role.DailyTokens
	}
	viewer.Permissions, err = permissionsNamed(role.Permissions)
	return err
}

func (s *server) roles() []app.Role {
	if s.options.SignIn == nil {
		return nil
	}
	return s.options.SignIn.People.Roles
}

// connections returns those that the viewer may use. To them, the others do not exist.
func (c *call) connections() []string {
	served, own := c.app.Connections(), c.viewer.Connections
	switch {
	case c.viewer.IsOperator(), len(own) == 0 && c.viewer.Connection == "" && len(served) == 1:
		return served
	case len(own) == 0:
		own = []string{c.viewer.Connection}
	}
	return slices.DeleteFunc(slices.Clone(own), func(name string) bool { return !slices.Contains(served, name) })
}

// open returns the viewer's session on a connection, which they need not name if they have only one.
func (c *call) open(connection string) (*app.Session, error) {
	caller, names := c.viewer.Caller, c.connections()
	connection = cmp.Or(connection, c.URL.Query().Get("connection"), caller.Connection)
	switch {
	case len(names) == 0:
		return nil, c.notSetUp(errors.New("the viewer names no connection, or an unknown one"))
	case connection == "" && len(names) == 1:
		connection = names[0]
	case connection == "":
		return nil, badRequest("There are several connections, so name one: %s.", strings.Join(names, ", "))
	case !slices.Contains(names, connection):
		return nil, refusal(http.StatusNotFound, fault.NotFound, "Unknown connection.")
	}
	caller.Connection, caller.TenantAttribute, c.connection = connection, c.tenantAttribute, connection
	session, err := c.app.Session(c.Context(), caller)
	if err != nil {
		return nil, err
	}
	if err := session.Admit(); err != nil && c.viewer.Kind == app.Operator {
		return nil, badRequest("%s", err.Error())
	} else if err != nil {
		return nil, c.notSetUp(err)
	}
	return session, nil
}

func (c *call) notSetUp(cause error) error {
	const message = "Your account is not set up for this data. Please tell %s."
	return errors.Join(refusal(http.StatusForbidden, fault.Refused, message, c.contact), cause)
}

// inSession adapts a handler that needs the viewer's session on the connection that the address names.
func inSession(handle func(*call, *app.Session) error) func(*call) error {
	return func(c *call) error {
		session, err := c.open("")
		if err != nil {
			return err
		}
		return handle(c, session)
	}
}

// onTurn is inSession for a handler that also needs the turn that the address names.
func onTurn(handle func(*call, *app.Session, *app.Turn) error) func(*call) error {
	return inSession(func(c *call, session *app.Session) error {
		turn, err := session.History().Turn(c.Context(), c.number("entry"))
		if err != nil {
			return err
		}
		return handle(c, session, turn)
	})
}
