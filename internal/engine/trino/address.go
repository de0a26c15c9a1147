package trino

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/dsn"
)

// Form is how a Trino DSN is written.
var Form = dsn.Form{Product: "Trino", Schemes: []string{"trino"}, Example: "trino://USER@HOST:PORT/CATALOG/SCHEMA"}

// address is what a DSN says.
type address struct {
	host            string // with its port
	login, password string
	catalog, schema string
	// schemas, if any, are the only ones that are inspected.
	schemas    []string
	token, tls bool
	trust      dsn.TLS
	zone       string
	recheck    time.Duration
	// storedOrder is the operator's word that the order in which rows are stored says nothing hidden.
	storedOrder bool
	// listsNoViews is the operator's word that nothing which the fence lists is a view of the database beneath.
	listsNoViews bool
}

func newAddress(d *dsn.DSN) (*address, error) {
	a := &address{login: d.User, password: d.Password(), zone: "UTC", recheck: 30 * time.Second}
	a.catalog, a.schema, _ = strings.Cut(d.Database, "/")
	var schemas, scheme string
	err := d.Apply(dsn.Setters{
		"tls ssl http_scheme": dsn.OneOf("true or false", map[string]string{"true 1 https": "https", "false 0 http": "http"},
			func(chosen string) { scheme = chosen }),
		"auth": dsn.OneOf("password or token", map[string]bool{"password": false, "token": true},
			func(token bool) { a.token = token }),
		"order": dsn.OneOf("settled or stored", map[string]bool{"settled": false, "stored": true},
			func(stored bool) { a.storedOrder = stored }),
		"views": dsn.OneOf("possible or none", map[string]bool{"possible": false, "none": true},
			func(none bool) { a.listsNoViews = none }),
		"ssl-ca SSLCertPath": dsn.Text(&a.trust.Authority),
		"catalog":            dsn.Text(&a.catalog),
		"schema":             dsn.Text(&a.schema),
		"schemas":            dsn.Text(&schemas),
		"timezone":           dsn.Text(&a.zone),
		"recheck":            dsn.Duration(&a.recheck),
	})
	if err != nil {
		return nil, err
	}
	a.catalog, a.schema = strings.ToLower(a.catalog), strings.ToLower(a.schema)
	if schemas != "" {
		a.schemas = strings.Split(strings.Trim(strings.ToLower(schemas)+","+a.schema, ","), ",")
	}
	port := d.Hosts[0].Port
	impliesTLS := a.password != "" || port == "443" || port == "8443" || a.trust.Authority != ""
	a.tls = scheme == "https" || scheme == "" && impliesTLS
	defaultPort := "8080"
	if a.tls {
		defaultPort = "443"
	}
	a.host, err = d.Address(defaultPort)
	return a, cmp.Or(err, a.check())
}

func (a *address) check() error {
	switch {
	case a.login == "":
		return Form.Invalid("names no user")
	case regexp.MustCompile("(?i)^" + anyViewer + "$").MatchString(a.login):
		return Form.Invalid("names a user of the form that paddock keeps for viewers")
	case a.catalog == "" || a.catalog == "system":
		return Form.Invalid("names no catalog of data")
	case a.password != "" && !a.tls:
		return fault.New(fault.Config, "a password or token is sent to Trino only over TLS; remove tls=false from the DSN")
	case a.token && a.password == "":
		return fault.New(fault.Config, "auth=token needs the token; give it as the connection's password")
	default:
		return nil
	}
}
