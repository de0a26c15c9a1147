package postgres

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/encoding/charmap"

	"github.com/paddock/paddock/internal/base/fault"
)

// A database in the encoding SQL_ASCII holds whatever bytes it was sent, and its server converts nothing. So the
// converting is done here, by the DSN's client_encoding. Every other server converts to UTF-8 itself.

// codec converts a connection's text. The zero value changes nothing that is UTF-8.
type codec struct {
	// Only encodings of one byte will do. In the others a character's second byte can be a backslash, so the server
	// could read a statement otherwise than the parser here.
	charmap *charmap.Charmap
}

func holdsAnyBytes(conn *pgconn.PgConn) bool {
	return conn.ParameterStatus("server_encoding") == "SQL_ASCII"
}

// stopValidating keeps such a server from refusing text that is not UTF-8. PgBouncer keeps this setting to one client.
func stopValidating(ctx context.Context, conn *pgconn.PgConn) error {
	if !holdsAnyBytes(conn) {
		return nil
	}
	return conn.Exec(ctx, "SET client_encoding = SQL_ASCII").Close()
}

func (a *address) codec(conn *pgconn.PgConn) codec {
	if !holdsAnyBytes(conn) {
		return codec{}
	}
	return codec{a.charmap}
}

// charmapNamed returns the encoding of one byte that PostgreSQL calls by this name, or nil.
func charmapNamed(name string) *charmap.Charmap {
	plain := strings.NewReplacer("-", "", "_", "", " ", "",
		"windows", "win", "cp", "win", "ibm code page", "win").Replace
	wanted := plain(strings.ToLower(name))
	// Programs that claim Latin-1 write Windows-1252, which has letters where that has only controls.
	wanted = cmp.Or(map[string]string{
		"latin1": "win1252", "iso88591": "win1252", "latin2": "iso88592", "latin3": "iso88593", "latin4": "iso88594",
		"latin5": "iso88599", "latin6": "iso885910", "latin7": "iso885913", "latin8": "iso885914",
		"latin9": "iso885915", "latin10": "iso885916",
	}[wanted], wanted)
	for _, each := range charmap.All {
		found, ok := each.(*charmap.Charmap)
		if ok && plain(strings.ToLower(found.String())) == wanted && found.DecodeByte('\'') == '\'' {
			return found
		}
	}
	return nil
}

// decode leaves UTF-8 as it is, since such databases mix encodings. With no encoding named, other bytes show as \xe9.
func (c codec) decode(raw []byte) string {
	if utf8.Valid(raw) {
		return string(raw)
	}
	var text strings.Builder
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		switch {
		case c.charmap != nil:
			r, size = c.charmap.DecodeByte(raw[0]), 1
			text.WriteRune(r)
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&text, `\x%02x`, raw[0])
		default:
			text.WriteRune(r)
		}
		raw = raw[size:]
	}
	return text.String()
}

// encode converts text in place.
func (c codec) encode(text *string) (err error) {
	if c.charmap == nil {
		return nil
	}
	*text, err = c.charmap.NewEncoder().String(*text)
	if err != nil {
		return fault.New(fault.Failed, "the SQL, or a viewer's attribute, has a character that the DSN's "+
			"client_encoding lacks; leave it out")
	}
	return nil
}
