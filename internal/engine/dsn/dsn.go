// Package dsn takes connection strings apart. A slip can put a password anywhere in one, so no error here quotes any
// part of it, and the password is set aside before a driver's parser sees the rest.
package dsn

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
)

// DSN is a connection string, taken apart.
type DSN struct {
	// Scheme is in lower case, without jdbc: or a driver's name. It is empty for a plain path.
	Scheme string
	// File is the path of a database that is a file. The other fields are then empty.
	File string

	User     string
	Hosts    []Host
	Database string
	Options  []Option
	// Passwords are the ways to read the password, the likelier first: people often paste one without encoding it.
	Passwords []string
	// Bare is the DSN without its password.
	Bare string
}

// Host is a server's name or address. Either part may be empty.
type Host struct{ Name, Port string }

// Option is a setting that a DSN gives.
type Option struct{ Name, Value string }

var (
	schemePrefix = regexp.MustCompile(`^(?i)(?:jdbc:)?([a-z][a-z0-9]+)(\+\w+)?:`)
	// goForm is user:password@tcp(host)/database, as Go's MySQL driver has it.
	goForm = regexp.MustCompile(`(?s)^(?:mysql://)?(.*)@(tcp|unix|)\((.*)\)/([^?]*)\??(.*)$`)
	// optionsStart is the end of a login or nothing, and then hosts up to the name of the first option.
	optionsStart = regexp.MustCompile(`(?:^|@)(?:[\w.%,-]|\[[^\]]*\]|:\d+)*` +
		`(?:/[^@?]*\?[\w.-]+|\?(?:user|password|host|port|dbname|socket|ssl[\w-]*|application_name))=`)
	hostAndPort = regexp.MustCompile(`^(?:\[([\w:.%]+)\]|([\pL\w.%-]*))(?::(\d{0,5}))?$`)
	// pair is one of libpq's keyword=value pairs.
	pair = regexp.MustCompile(`(?is)^([a-z_][\w.]*)\s*=\s*` +
		`(?:'((?:\\.|[^'\\])*)'|((?:\\.|[^\s'\\])(?:\\.|[^\s\\])*|$))\s*`)
)

// Parse reads a URL, libpq's keyword=value pairs, the form of Go's MySQL driver, or a file's path.
func Parse(text string) (*DSN, error) {
	text = strings.TrimSpace(text)
	if len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && strings.HasSuffix(text, text[:1]) {
		text = text[1 : len(text)-1] // as a file of variables may leave it
	}
	if parts := goForm.FindStringSubmatch(text); parts != nil {
		text = urlOfGoForm(parts[1], parts[2], parts[3], parts[4], parts[5])
	}
	prefix := schemePrefix.FindStringSubmatch(text)
	switch {
	case pair.MatchString(text):
		return parsePairs(text)
	case prefix == nil:
		return parseFile("", text)
	}
	scheme, driver, rest := strings.ToLower(prefix[1]), strings.ToLower(prefix[2]), text[len(prefix[0]):]
	if slices.Contains([]string{"+ssl", "+tls", "+srv", "+sentinel", "+cluster", "+unix", "+socket"}, driver) {
		scheme += driver // it says how to connect, so it cannot be passed over
	}
	rest, hasHost := strings.CutPrefix(rest, "//")
	if slices.Contains([]string{"sqlite", "sqlite3", "file"}, scheme) {
		scheme, hasHost = "sqlite", false
	}
	if hasHost {
		return parseURL(scheme, rest)
	}
	path, _, _ := strings.Cut(rest, "?") // the options are for an application's own driver
	return parseFile(scheme, path)
}

// ErrNotUnderstood is the error for text that is no DSN and no file's path.
var ErrNotUnderstood error = fault.New(fault.Config, "the DSN is not in a form that paddock takes, and names no file "+
	"that exists; write a URL such as postgres://USER@HOST:PORT/DATABASE or mysql://…, or a file's path")

// MayHoldSecret reports whether what was given as a path could be a connection string or a client's command line, and
// so must not be quoted.
func MayHoldSecret(path string) bool {
	return regexp.MustCompile(`[=@;]|://| --?[a-zA-Z]`).MatchString(path)
}

func parseFile(scheme, path string) (*DSN, error) {
	if path == "" {
		return nil, ErrNotUnderstood
	}
	return &DSN{Scheme: scheme, File: path}, nil
}

func urlOfGoForm(login, network, address, database, options string) string {
	user, password, _ := strings.Cut(login, ":")
	if network == "unix" {
		address, options = "", "socket="+address+"&"+options
	}
	return "mysql://" + url.UserPassword(user, password).String() + "@" + address + "/" + database + "?" + options
}

func parseURL(scheme, rest string) (*DSN, error) {
	d := &DSN{Scheme: scheme, Bare: scheme + "://"}
	// The login runs to the last @ before the options, so a password need not be encoded.
	end := len(rest)
	if found := optionsStart.FindStringIndex(rest); found != nil {
		end = found[1]
	}
	if at := strings.LastIndex(rest[:end], "@"); at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		d.User, d.Passwords, rest = unescape(user), readings(password), rest[at+1:]
		d.Bare += strings.ReplaceAll(user, "@", "%40") + "@"
	}
	location, query, _ := strings.Cut(rest, "?")
	hosts, path, _ := strings.Cut(location, "/")
	d.Database = unescape(strings.TrimSuffix(path, "/"))
	for host := range strings.SplitSeq(hosts, ",") {
		parts := hostAndPort.FindStringSubmatch(host)
		if parts == nil || strings.ContainsAny(path, "=#") {
			return nil, fault.New(fault.Config, "the DSN's host, port or database is not valid; "+
				"write it as SCHEME://USER@HOST:PORT/DATABASE?OPTION=VALUE&OPTION=VALUE")
		}
		d.Hosts = append(d.Hosts, Host{Name: unescape(parts[1] + parts[2]), Port: parts[3]})
	}
	d.Bare += location
	separator := "?"
	for option := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(option, "=")
		if isPassword(name) {
			d.Passwords = slices.Compact(slices.Concat([]string{unescape(value), value}, d.Passwords))
			continue
		}
		if value = strings.TrimSuffix(value, ";"); strings.Contains(name+value, ";") { // as in user=me;password=secret, which a server would quote
			return nil, fault.New(fault.Config, "the DSN has a ; among its options; "+
				"write them as ?OPTION=VALUE&OPTION=VALUE, and a ; in a value as %%3B")
		}
		d.add(unescape(name), unescape(value))
		d.Bare, separator = d.Bare+separator+strings.TrimSuffix(option, ";"), "&"
	}
	return d, nil
}

func parsePairs(text string) (*DSN, error) {
	d := &DSN{Scheme: "postgres"}
	backslash, locates := regexp.MustCompile(`(?s)\\(.)`), false
	for text != "" {
		parts := pair.FindStringSubmatch(text)
		if parts == nil {
			return nil, ErrNotUnderstood
		}
		text = text[len(parts[0]):]
		name, value := parts[1], backslash.ReplaceAllString(parts[2]+parts[3], "$1")
		switch {
		case isPassword(name):
			d.Passwords = []string{value}
			continue
		case strings.ContainsAny(parts[3], "=;") && name != "options" && !strings.HasSuffix(name, "password"):
			return nil, ErrNotUnderstood // as in host=db;password=secret
		}
		locates = locates || slices.Contains([]string{"host", "hostaddr", "port", "dbname", "user", "service"}, name)
		d.add(name, value)
		d.Bare += parts[0]
	}
	if !locates {
		return nil, ErrNotUnderstood
	}
	d.Bare = strings.TrimSpace(d.Bare)
	return d, nil
}

func isPassword(name string) bool { return slices.Contains([]string{"password", "pwd"}, plain(name)) }

func (d *DSN) add(name, value string) {
	switch plain(name) {
	case "user", "username":
		d.User = value
	case "dbname", "database", "db":
		d.Database = value
	default:
		d.Options = append(d.Options, Option{name, value})
	}
}

// readings returns what a password in a URL may mean. One that holds a character which needs encoding was not encoded.
func readings(written string) []string {
	decoded := unescape(written)
	switch {
	case written == "":
		return nil
	case decoded == written:
		return []string{written}
	case strings.ContainsAny(written, "@/?# "):
		return []string{written, decoded}
	default:
		return []string{decoded, written}
	}
}

// unescape leaves text as it is unless it is percent-encoded.
func unescape(text string) string {
	decoded, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return decoded
}

// Password returns the likeliest reading of the password, or "".
func (d *DSN) Password() string { return cmp.Or(d.Passwords...) }

// Address returns the one host with its port.
func (d *DSN) Address(defaultPort string) (string, error) {
	if len(d.Hosts) != 1 {
		return "", fault.New(fault.Config, "the DSN names several hosts; name one host and its port")
	}
	return net.JoinHostPort(cmp.Or(d.Hosts[0].Name, "localhost"), cmp.Or(d.Hosts[0].Port, defaultPort)), nil
}
