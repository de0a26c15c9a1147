package web

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/ui/access"
)

const (
	// maxBodyBytes leaves room for the longest SQL with its escapes.
	maxBodyBytes = 2 * fence.MaxSQLBytes
	// patience is how long a client may take to send a body, or to accept one write.
	patience = 30 * time.Second
)

// call is one request to the API, from a viewer who has been let in.
type call struct {
	*http.Request
	response *response
	app      *app.App
	viewer   Access
	// connection is the one that has been opened, for the log.
	connection string
	// reference ties what a viewer is told of an error to its line in the log.
	reference string
	// contact is whom a viewer should ask for access.
	contact         string
	tenantAttribute string
}

// response knows its status, and does not wait for ever on a client that has stopped reading.
type response struct {
	http.ResponseWriter
	status int
}

func (r *response) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(data []byte) (int, error) {
	r.status = cmp.Or(r.status, http.StatusOK)
	defer r.allow(len(data))()
	return r.ResponseWriter.Write(data)
}

func (r *response) flush() error {
	defer r.allow(0)()
	return http.NewResponseController(r.ResponseWriter).Flush()
}

// allow sets a deadline for one write, with a second more for each 64 KiB, so that a slow line can take a large result.
// It must be lifted afterwards, or HTTP/2 would end a response that is only waiting for rows.
func (r *response) allow(size int) (lift func()) {
	control := http.NewResponseController(r.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(patience + time.Duration(size>>16)*time.Second)) // not every writer has deadlines
	return func() { _ = control.SetWriteDeadline(time.Time{}) }
}

func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// hostRequest carries the request as the host routed it to the endpoint, for the host's own Viewer function.
type hostRequest struct {
	http.ResponseWriter
	request *http.Request
}

func (s *server) serveAPI(w http.ResponseWriter, r *http.Request, path string) {
	w.Header().Add("Vary", "Origin")
	if origin := r.Header.Get("Origin"); slices.Contains(s.options.Origins, origin) {
		// Without Allow-Credentials, such a call can bring a token but never the host's cookies.
		w.Header().Set("Access-Control-Allow-Origin", origin)
		w.Header().Set("Access-Control-Expose-Headers", "Content-Disposition, Retry-After")
		if r.Method == http.MethodOptions {
			w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
			w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, "+viewerHeader)
			w.Header().Set("Access-Control-Max-Age", "600")
			w.WriteHeader(http.StatusNoContent)
			return
		}
	}
	inner := r.Clone(r.Context())
	inner.URL.Path, inner.URL.RawPath = path, ""
	s.api.ServeHTTP(hostRequest{w, r}, inner)
}

func (s *server) endpoint(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		started, host := time.Now(), w.(hostRequest)
		c := &call{
			Request: r, response: &response{ResponseWriter: host.ResponseWriter}, app: s.app,
			reference: strings.ToLower(rand.Text()[:8]), contact: s.contact(), tenantAttribute: s.options.TenantAttribute,
		}
		err := s.admitAndHandle(c, host.request, route)
		if err != nil && c.response.status == 0 {
			c.fail(err, "")
		}
		c.response.allow(0) // for what is still buffered
		s.log(c, route, time.Since(started), err)
		if s.options.Observer != nil {
			s.options.Observer.Request(route.pattern, c.response.status, time.Since(started))
		}
		if errors.Is(err, errBroken) {
			panic(http.ErrAbortHandler) // how net/http is told to drop the connection
		}
	}
}

func (s *server) admitAndHandle(c *call, original *http.Request, route route) error {
	switch route.kind {
	case navigation:
		return route.handle(c)
	case public:
		if err := checkOrigin(ownOrigin, original); err != nil {
			return err
		}
		return route.handle(c)
	}
	if err := s.admit(c, original); err != nil {
		return err
	}
	if expected := c.Header.Get(viewerHeader); expected != "" && expected != c.viewer.id() {
		return refusal(http.StatusPreconditionFailed, fault.Refused, "Your sign-in has changed, so nothing was done.")
	}
	if c.viewer.Kind == app.Operator {
		return route.handle(c)
	}
	if err := s.checkPace(c); err != nil {
		return err
	}
	if route.kind == costly {
		end, err := s.running.start(c.viewer.Key())
		if err != nil {
			return err
		}
		defer end()
	}
	return route.handle(c)
}

// log writes no question, SQL or row: those are the ledger's, which has a retention.
func (s *server) log(c *call, route route, elapsed time.Duration, err error) {
	level := slog.LevelInfo
	attributes := []any{
		"route", route.pattern, "status", c.response.status, "ms", elapsed.Milliseconds(), "reference", c.reference,
	}
	if c.viewer.User != "" {
		attributes = append(attributes, "user", c.viewer.User, "connection", cmp.Or(c.connection, c.viewer.Connection))
	}
	if c.viewer.Role != "" {
		attributes = append(attributes, "role", c.viewer.Role)
	}
	if err != nil && c.Context().Err() != nil {
		attributes = append(attributes, "outcome", "cancelled")
	} else if err != nil {
		shown := c.explain(err)
		attributes = append(attributes, "outcome", string(shown.Kind))
		if !fault.IsAboutQuery(err) {
			attributes = append(attributes, "error", err.Error())
		}
		if detail := fault.Detail(err); detail != "" {
			attributes = append(attributes, "cause", detail)
		}
		if shown.status >= http.StatusInternalServerError {
			level = slog.LevelError
		}
	}
	s.options.Logger.Log(c.Context(), level, "request", attributes...)
}

// read decodes the request's body.
func (c *call) read(into any) error { return c.readUpTo(maxBodyBytes, into) }

func (c *call) readUpTo(limit int64, into any) error {
	// A form on another site cannot send this type, which matters where the login is a cookie.
	if media, _, _ := mime.ParseMediaType(c.Header.Get("Content-Type")); media != "application/json" && access.Bearer(c.Request) == "" {
		return refusal(http.StatusUnsupportedMediaType, fault.Config, "Send the body with Content-Type: application/json.")
	}
	control := http.NewResponseController(c.response)
	_ = control.SetReadDeadline(time.Now().Add(patience)) // not every writer has deadlines
	body, err := io.ReadAll(http.MaxBytesReader(c.response.ResponseWriter, c.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refusal(http.StatusRequestEntityTooLarge, fault.Limit,
			"The request is larger than %d KiB; shorten it.", limit>>10)
	}
	if err == nil {
		_ = control.SetReadDeadline(time.Time{}) // left in place, it would cancel a long answer
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		if err = decoder.Decode(into); err == nil && decoder.More() {
			err = errors.New("more follows it")
		}
	}
	if err != nil {
		return badRequest("The body is not the JSON object that openapi.yaml describes: %s.", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

func (c *call) reply(value any) error { return c.replyWith(http.StatusOK, value) }

func (c *call) replyWith(status int, value any) error {
	c.response.Header().Set("Content-Type", "application/json")
	c.response.WriteHeader(status)
	return table.WriteJSON(c.response, value)
}

// replyUnless replies with what some work gave, unless that failed.
func (c *call) replyUnless(err error, value any) error {
	if err != nil {
		return err
	}
	return c.reply(value)
}

// doneUnless is replyUnless for work that gives nothing.
func (c *call) doneUnless(err error) error {
	if err != nil {
		return err
	}
	c.response.WriteHeader(http.StatusNoContent)
	return nil
}
