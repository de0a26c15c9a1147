package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"golang.org/x/text/encoding/charmap"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/dsn"
	"github.com/paddock/paddock/internal/fence"
)

// Form is how a PostgreSQL DSN is written. It may also be libpq's list of keyword=value pairs.
var Form = dsn.Form{
	Product: "PostgreSQL",
	Schemes: []string{"postgres", "postgresql", "postgis", "pgsql"},
	Example: "postgres://USER@HOST:5432/DATABASE?sslmode=verify-full",
}

// address is what a DSN says.
type address struct {
	pool *pgxpool.Config
	// searchPath and timeZone are set in each transaction, since PgBouncer accepts few settings at start-up.
	searchPath, timeZone string
	charmap              *charmap.Charmap
}

// maxRowBytes leaves room for the largest value in hex.
const maxRowBytes = 2*fence.MaxValueBytes + 1<<20

// cancelDelay is how long after a context ends the driver cancels its statement and hangs up. A server ignores a
// request that comes before it has started on the statement.
const cancelDelay = 250 * time.Millisecond

// newAddress reads the files that the DSN names.
func newAddress(d *dsn.DSN) (*address, error) {
	a := &address{}
	settings, err := a.libpqSettings(d)
	if err != nil {
		return nil, err
	}
	hostAddress := settings["hostaddr"]
	delete(settings, "hostaddr")
	settings["host"] = cmp.Or(settings["host"], hostAddress)

	var pairs []string
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	for name, value := range settings {
		if value != "" {
			pairs = append(pairs, name+"='"+escape(value)+"'")
		}
	}
	a.pool, err = pgxpool.ParseConfig(strings.Join(pairs, " "))
	if err != nil {
		_, reason, _ := strings.Cut(err.Error(), "`: ") // what comes before it quotes the settings
		return nil, Form.Invalid("is not valid: " + reason)
	}
	// A transaction's first round trip does the work of a ping.
	a.pool.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	conn := a.pool.ConnConfig
	conn.Password = cmp.Or(d.Password(), conn.Password)
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, dsn.ConnectTimeout)
	conn.MaxProtocolMessageBodyLen = maxRowBytes
	conn.AfterConnect = stopValidating
	conn.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.DeadlineContextWatcherHandler{Conn: c.Conn(), DeadlineDelay: cancelDelay}
	}
	a.charmap = charmapNamed(conn.RuntimeParams["client_encoding"])
	conn.RuntimeParams["client_encoding"] = "UTF8"
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "paddock")
	if hostAddress != "" {
		conn.LookupFunc = func(context.Context, string) ([]string, error) { return strings.Split(hostAddress, ","), nil }
	}
	return a, nil
}

// libpqSettings returns the DSN in the driver's terms, without the password.
func (a *address) libpqSettings(d *dsn.DSN) (map[string]string, error) {
	var hosts, ports []string
	for _, host := range d.Hosts {
		hosts = append(hosts, host.Name)
		ports = append(ports, host.Port)
	}
	settings := map[string]string{
		"host": strings.Join(hosts, ","), "port": strings.Join(ports, ","), "user": d.User, "dbname": d.Database,
		"pool_max_conns": "8",
	}
	as := func(name string) dsn.Setter {
		return func(value string) string {
			settings[name] = value
			return ""
		}
	}
	// Where several options speak of TLS, the strictest holds.
	modes := []string{"", "disable", "allow", "prefer", "require", "verify-ca", "verify-full"}
	tlsMode := dsn.OneOf("disable, prefer, require, verify-ca or verify-full", map[string]int{
		"disable false 0": 1, "allow": 2, "prefer": 3, "require true 1 no-verify accept_invalid_certs": 4,
		"verify-ca": 5, "verify-full strict": 6,
	}, func(mode int) { settings["sslmode"] = modes[max(mode, slices.Index(modes, settings["sslmode"]))] })
	others, err := d.Take(dsn.Setters{
		"sslmode ssl sslaccept":                        tlsMode,
		"application_name":                             as("application_name"),
		"connect_timeout":                              as("connect_timeout"),
		"channel_binding":                              as("channel_binding"),
		"search_path currentSchema schema_search_path": dsn.Text(&a.searchPath),
		"schema":   a.setSchema,
		"timezone": dsn.Text(&a.timeZone),
		"gssencmode": dsn.OneOf("disable or prefer, and use sslmode for encryption",
			map[string]bool{"disable prefer": true}, func(bool) {}),
	})
	for _, option := range others {
		if !regexp.MustCompile(`^[\w.]+$`).MatchString(option.Name) {
			return nil, Form.Invalid("has an option whose name is not valid")
		}
		settings[option.Name] = option.Value
	}
	// With no key, sslcert is Prisma's name for the authority.
	if settings["sslkey"]+os.Getenv("PGSSLKEY")+settings["sslrootcert"] == "" {
		settings["sslrootcert"], settings["sslcert"] = settings["sslcert"], ""
	}
	return settings, err
}

// setSchema takes Prisma's option, in which case counts. A search path would fold Sales to sales, so that comes second.
func (a *address) setSchema(name string) (wanted string) {
	a.searchPath = name
	if !strings.ContainsAny(name, `," `) && name != strings.ToLower(name) {
		a.searchPath = `"` + name + `", ` + name
	}
	return ""
}

// connectError says why no connection could be made, and what to try. Neither the server nor the network quotes a
// password.
func connectError(config *pgconn.Config, err error) error {
	where := "PostgreSQL at " + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		kind, advice := refusalAdvice(refusal)
		return fault.FromEngine(kind, refusal.Code, where+" turned the connection down: "+refusal.Message+"; "+advice)
	}
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted { // verify-ca does its own check
		err = &tls.CertificateVerificationError{Err: x509.UnknownAuthorityError{}}
	}
	if known := dsn.Unreachable(where, "sslrootcert", err); known != nil {
		return known
	}
	cause := err.Error()
	cause = strings.TrimLeft(cause[strings.LastIndex(cause, "): ")+1:], ": ")
	if strings.Contains(cause, "server refused TLS") {
		return fault.New(fault.Config, "%s does not offer TLS, which the DSN's sslmode asks for; "+
			"turn on ssl on the server, or use sslmode=disable on a network that you trust", where)
	}
	return fault.New(fault.Failed, "could not connect to %s (%s); check the host, port and sslmode in the DSN", where, cause)
}

func refusalAdvice(refusal *pgconn.PgError) (fault.Kind, string) {
	switch code := refusal.Code; {
	case code == "28P01", strings.Contains(refusal.Message, "authentication failed"):
		return fault.Config, "check the user and the password; in a URL, write % as %25"
	case strings.HasPrefix(code, "28"), code == "42501":
		return fault.Config, "check the user, that it may connect from this host (pg_hba.conf), and sslmode"
	case code == "3D000":
		return fault.Config, "check the database's name in the DSN"
	case code == "42704", code == "22023", code == "55P02", strings.Contains(refusal.Message, "startup parameter"):
		return fault.Config, "correct or remove that parameter in the DSN"
	case code == "53300":
		return fault.Failed, "try again, or lower pool_max_conns in the DSN"
	default:
		return fault.Failed, "try again when it is ready, or see its log"
	}
}
