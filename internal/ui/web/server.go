// Package web is the web page and its JSON API, as a thin layer over package app.
package web

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
)

// Options configure the handler. A zero field stands for its default.
type Options struct {
	// Admit says who a request is from. Any error turns the request away, and is only logged.
	Admit func(*http.Request) (Access, error)
	// SignIn, if set, admits people too.
	SignIn *SignIn
	// MCP, if set, answers one request of that protocol.
	MCP func(http.ResponseWriter, *http.Request, *app.Toolbox)
	// Origins may frame the page and call the API from a browser.
	Origins []string

	Title    string
	Starters []string
	// Notice tells the operator how to get a model, if the app has none.
	Notice string

	RequestsPerMinute int
	DailyTokens       int
	TenantAttribute   string
	ExportTimeout     time.Duration
	Logger            *slog.Logger
	Observer          Observer
}

// Observer is told of each request to the API, and each question, once it has ended.
type Observer interface {
	Request(route string, status int, elapsed time.Duration)
	Question(connection string, turn *app.Turn, err error)
}

const (
	defaultRequestsPerMinute = 120
	defaultExportTimeout     = 5 * time.Minute
)

type server struct {
	app     *app.App
	options Options
	api     *http.ServeMux
	origins *http.CrossOriginProtection
	policy  string
	running running
}

// New returns the handler, which works under any prefix. The app's connections must be open: see App.Connect.
func New(core *app.App, options Options) (http.Handler, error) {
	if options.Admit == nil {
		return nil, fault.New(fault.Config, "Options.Viewer is not set, so nobody could be let in; "+
			"give it a function that reads your login")
	}
	if options.RequestsPerMinute < 0 || options.DailyTokens < 0 || options.ExportTimeout < 0 {
		return nil, fault.New(fault.Config, "a limit in Options is negative; leave it zero for the default")
	}
	options.RequestsPerMinute = cmp.Or(options.RequestsPerMinute, defaultRequestsPerMinute)
	options.Origins, options.Starters = slices.Clone(options.Origins), slices.Clone(options.Starters)
	options.Logger = cmp.Or(options.Logger, slog.Default())
	options.ExportTimeout = cmp.Or(options.ExportTimeout, defaultExportTimeout)
	s := &server{
		app: core, options: options, api: http.NewServeMux(), origins: http.NewCrossOriginProtection(),
		running: running{byViewer: map[string]int{}},
	}
	for _, origin := range options.Origins {
		isPlain := !strings.ContainsAny(origin, "*;,'@ ") && origin == strings.ToLower(origin)
		if !isPlain || s.origins.AddTrustedOrigin(origin) != nil {
			return nil, fault.New(fault.Config, "%q is not an origin; "+
				"write it like https://app.example.com, in lower case with no path or *", origin)
		}
	}
	if err := checkTenantAttribute(options.TenantAttribute, core.FilterAttributes()); err != nil {
		return nil, err
	}
	// A guarantee, behind the page's own care: whatever a cell or a model says, no script runs and nothing is fetched
	// from elsewhere.
	s.policy = fmt.Sprintf("default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'; frame-ancestors %s",
		strings.Join(append([]string{"'self'"}, options.Origins...), " "))
	for _, route := range s.routes() {
		s.api.Handle(route.pattern, s.endpoint(route))
	}
	if options.MCP != nil {
		s.api.Handle("/api/mcp", s.endpoint(route{"/mcp", s.mcp, costly}))
	}
	s.api.Handle("/api/", s.endpoint(route{pattern: "unknown", handle: func(*call) error {
		return refusal(http.StatusNotFound, fault.NotFound, "The API has no such path and method; see openapi.yaml.")
	}}))
	return s, nil
}

type route struct {
	pattern string
	handle  func(*call) error
	kind    routeKind
}

type routeKind int

const (
	light routeKind = iota
	// costly routes occupy a model or a database, so a viewer may have only a few running.
	costly
	// public routes are for the page of someone who may not be signed in.
	public
	// navigation is where a browser is sent, as by an identity provider, so it may come from any site.
	navigation
)

func (s *server) routes() []route {
	return []route{
		{"GET /api/session", s.session, light},
		{"GET /api/model", s.model, light},
		{"POST /api/ask", s.ask, costly},
		{"POST /api/consent", s.consent, light},
		{"POST /api/query", query, costly},
		{"GET /api/metrics", inSession(listMetrics), light},
		{"POST /api/metric", figures((*app.Session).Metric), costly},
		{"POST /api/why", figures((*app.Session).Why), costly},
		{"POST /api/export", s.export, costly},
		{"POST /api/file", s.file, costly},
		{"GET /api/schema", inSession(getSchema), light},
		{"GET /api/conversations", inSession(listConversations), light},
		{"GET /api/conversations/{id}", inSession(getConversation), light},
		{"DELETE /api/conversations/{id}", inSession(forget), light},
		{"DELETE /api/conversations/{id}/consent", inSession(withdrawConsent), light},
		{"GET /api/answers/{entry}", onTurn(getTurn), light},
		{"POST /api/answers/{entry}/stop", s.stop, light},
		{"POST /api/answers/{entry}/run", onTurn(runAgain), costly},
		{"GET /api/answers/{entry}/sent", inSession(listSent), light},
		{"POST /api/answers/{entry}/verify", onTurn(verify), costly},
		{"GET /api/verified", inSession(listVerified), light},
		{"DELETE /api/verified/{id}", inSession(unverify), light},
		{"GET /api/answers/{entry}/tile", onTurn(previewTile), light},
		{"POST /api/answers/{entry}/dispute", onTurn(dispute), light},
		{"GET /api/boards", inSession(s.listBoards), light},
		{"POST /api/boards", inSession(createBoard), light},
		{"GET /api/boards/{id}", inSession(getBoard), light},
		{"POST /api/boards/{id}", inSession(changeBoard), light},
		{"DELETE /api/boards/{id}", inSession(deleteBoard), light},
		{"POST /api/boards/{id}/run", inSession(runBoard), costly},
		{"POST /api/boards/{id}/shares", inSession(s.shareBoard), light},
		{"POST /api/boards/{id}/tiles", inSession(pin), costly},
		{"POST /api/boards/{id}/tiles/{tile}", inSession(changeTile), light},
		{"DELETE /api/boards/{id}/tiles/{tile}", inSession(unpin), light},
		{"GET /api/reviews", curating(reviewQueue), costly},
		{"GET /api/reviews/cases", curating(exportCases), costly},
		{"DELETE /api/reviews/{id}", curating(settleReview), light},
		{"POST /api/published", curating(publish), costly},
		{"DELETE /api/published/{id}", curating(withdraw), light},
		{"GET /api/usage", s.usage, light},
		{"GET /api/roles", s.listRoles, light},
		{"GET /api/tokens", s.signedIn(listTokens), light},
		{"POST /api/tokens", s.signedIn(newToken), light},
		{"DELETE /api/tokens/{id}", s.signedIn(revokeToken), light},
		{"GET /api/sign-in", s.waysIn, public},
		{"GET /api/sign-in/start", s.startSignIn, navigation},
		{"GET /api/sign-in/callback", s.finishSignIn, navigation},
		{"POST /api/sign-in/invitation", s.acceptInvitation, public},
		{"POST /api/sign-out", s.signOut, public},
	}
}

// ServeHTTP goes by the end of the path, and the page uses relative addresses, so neither need know the prefix.
func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", s.policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")

	// The address as the browser has it, whether or not a prefix has been stripped.
	address := r.URL.Path
	if original, err := url.ParseRequestURI(r.RequestURI); err == nil {
		address = original.Path
	}
	name, api := path.Base(address), strings.LastIndex(address, "/api/")
	switch {
	case strings.HasSuffix(address, "/"):
		servePage(w, r, "index.html")
	case isPageFile(name):
		servePage(w, r, name)
	case api >= 0:
		s.serveAPI(w, r, address[api:])
	case name == "mcp" && s.options.MCP != nil:
		s.serveAPI(w, r, "/api/mcp")
	case r.Method == http.MethodGet && !strings.Contains(name, "."):
		header.Set("Location", (&url.URL{Path: "./" + name + "/", RawQuery: r.URL.RawQuery}).String())
		w.WriteHeader(http.StatusFound)
	default:
		http.NotFound(w, r)
	}
}
