package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/dsn"
)

// Form is how a MySQL or MariaDB DSN is written.
var Form = dsn.Form{
	Product: "MySQL",
	Schemes: []string{"mysql", "mariadb", "mysql2", "trilogy"},
	Example: "mysql://user:password@host:3306/database",
}

// address is what a DSN says.
type address struct {
	user, password string
	network, host  string
	database       string
	// schemas, if set, are the only schemas to look at.
	schemas        []string
	tlsMode        tlsMode
	tls            dsn.TLS
	timeZone       string
	connectTimeout time.Duration
	maxConnections int
	cleartext      bool
}

// tlsMode has the meanings of the mysql client's --ssl-mode.
type tlsMode int

const (
	tlsUnset tlsMode = iota
	tlsDisabled
	tlsPreferred
	tlsRequired
	tlsVerifyCA
	tlsVerifyIdentity
)

func newAddress(d *dsn.DSN) (*address, error) {
	a := &address{user: d.User, password: d.Password(), database: d.Database, network: "tcp", maxConnections: 16}
	var socket string
	err := d.Apply(dsn.Setters{
		"ssl-mode ssl useSSL sslaccept": a.tlsSetter(tlsRequired, tlsDisabled),
		"tls":                           a.tlsSetter(tlsVerifyIdentity, tlsDisabled),
		"requireSSL":                    a.tlsSetter(tlsRequired, tlsUnset),
		"ssl-disabled":                  a.tlsSetter(tlsDisabled, tlsUnset),
		"ssl-verify-cert verifyServerCertificate": a.tlsSetter(tlsVerifyCA, tlsUnset),
		"ssl-verify-identity ssl_check_hostname":  a.tlsSetter(tlsVerifyIdentity, tlsUnset),
		"ssl-ca sslrootcert":                      dsn.Text(&a.tls.Authority),
		"ssl-cert":                                dsn.Text(&a.tls.Certificate),
		"ssl-key":                                 dsn.Text(&a.tls.Key),
		"socket unix_socket socketPath":           dsn.Text(&socket),
		"schemas":                                 dsn.List(&a.schemas),
		"time-zone":                               dsn.Text(&a.timeZone),
		"cleartext allowCleartextPasswords":       dsn.Bool(&a.cleartext),
		"connect-timeout":                         dsn.Duration(&a.connectTimeout),
		"max-connections":                         dsn.Count(&a.maxConnections),
	})
	if err != nil {
		return nil, err
	}
	if a.user == "" {
		return nil, Form.Invalid("names no user")
	}
	a.timeZone = strings.Trim(a.timeZone, "'") // Go's driver wants it in quotes
	// Every server knows these, whatever tables it has.
	if known, ok := map[string]string{"z": "+00:00", "utc": "+00:00", "local": ""}[strings.ToLower(a.timeZone)]; ok {
		a.timeZone = known
	}
	a.connectTimeout = cmp.Or(a.connectTimeout, dsn.ConnectTimeout)
	if a.tls.Key == "" && a.tls.Authority == "" { // Prisma's sslcert is the authority
		a.tls.Authority, a.tls.Certificate = a.tls.Certificate, ""
	}
	if a.tls.Authority != "" && a.tlsMode != tlsDisabled {
		a.tlsMode = max(a.tlsMode, tlsVerifyCA)
	}
	if socket != "" {
		a.network, a.host, a.tlsMode = "unix", socket, cmp.Or(a.tlsMode, tlsDisabled)
		return a, nil
	}
	a.tlsMode = cmp.Or(a.tlsMode, tlsPreferred)
	a.host, err = d.Address("3306")
	return a, err
}

// tlsSetter takes a mode, or true or false, whose meanings depend on the option. Of several, the strictest holds.
func (a *address) tlsSetter(on, off tlsMode) dsn.Setter {
	return dsn.OneOf("disabled, preferred, required, verify-ca or verify-identity", map[string]tlsMode{
		"true 1":           on,
		"false 0":          off,
		"disabled disable": tlsDisabled,
		"preferred prefer": tlsPreferred,
		`required require skip-verify trust accept_invalid_certs {"rejectUnauthorized":false}`: tlsRequired,
		"verify-ca": tlsVerifyCA,
		`verify-identity verify-full strict {"rejectUnauthorized":true}`: tlsVerifyIdentity,
	}, func(mode tlsMode) { a.tlsMode = max(a.tlsMode, mode) })
}

func (a *address) configureTLS(config *mysql.Config) (err error) {
	if a.cleartext && a.tlsMode < tlsVerifyCA && a.network != "unix" {
		return fault.New(fault.Config,
			"cleartext=true sends the password as it is, so the server must be verified; add ssl-mode=verify-identity")
	}
	config.AllowCleartextPasswords = a.cleartext
	if a.tlsMode == tlsDisabled {
		return nil
	}
	config.TLS, err = a.tls.Config(a.host)
	if err != nil {
		return err
	}
	config.AllowFallbackToPlaintext = a.tlsMode == tlsPreferred
	config.TLS.InsecureSkipVerify = a.tlsMode < tlsVerifyIdentity
	if a.tlsMode == tlsVerifyCA {
		config.TLS.VerifyConnection = verifyChain(config.TLS.RootCAs)
	}
	// Some servers have no ECDHE cipher. These lack forward secrecy, so they are offered last.
	for _, suite := range tls.CipherSuites() {
		config.TLS.CipherSuites = append(config.TLS.CipherSuites, suite.ID)
	}
	config.TLS.CipherSuites = append(config.TLS.CipherSuites, tls.TLS_RSA_WITH_AES_128_GCM_SHA256,
		tls.TLS_RSA_WITH_AES_256_GCM_SHA384, tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA)
	return nil
}

// verifyChain checks who signed the server's certificate, but not the name in it.
func verifyChain(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		if _, err := state.PeerCertificates[0].Verify(options); err != nil {
			return &tls.CertificateVerificationError{Err: err}
		}
		return nil
	}
}
