package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
)

// ownError words the failure of one of paddock's own statements, or of the connection under any.
func ownError(err error) error {
	known, isFault := errors.AsType[*fault.Error](err)
	server, fromServer := errors.AsType[*pgconn.PgError](err)
	_, tooLong := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err)
	switch {
	case err == nil:
		return nil
	case isFault:
		return known
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return fault.From(err)
	case tooLong:
		return fence.ErrTooLarge
	case !fromServer, strings.HasPrefix(server.Code, "57P"), strings.HasPrefix(server.Code, "08") && server.Severity == "FATAL":
		return fault.New(fault.Failed, "the connection to PostgreSQL was lost, perhaps as the server stopped or restarted; "+
			"run the query again, and paddock will reconnect")
	case server.Code == "40001":
		return fault.FromEngine(fault.Failed, server.Code, server.Message+"; run the query again")
	default:
		return fault.FromEngine(kindOf(server), server.Code, server.Message)
	}
}

func kindOf(err *pgconn.PgError) fault.Kind {
	switch code := err.Code; {
	case err.Routine == "scanner_yyerror" && err.Position > 0: // the server's grammar is not always the one here
		return fault.Syntax
	case slices.Contains([]string{"42P01", "42703", "42883", "42704", "3F000"}, code):
		return fault.NotFound
	case code == "42501", code == "25006":
		return fault.Refused
	case code == "57014", code == "55P03", strings.HasPrefix(code, "53"), strings.HasPrefix(code, "54"):
		return fault.Limit
	default:
		return fault.Failed
	}
}

// statementError words the failure of a rewritten statement, with nothing hidden or generated in it.
func (r *run) statementError(err error) error {
	server, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || server.Severity == "FATAL" || server.Code == "57014" || server.Code == "40001" {
		return ownError(err)
	}
	isGarbled := holdsAnyBytes(r.PgConn) && strings.ContainsRune(server.Message, utf8.RuneError)
	if isGarbled && kindOf(server) == fault.NotFound {
		return fault.New(fault.Config, "a name in this SQL_ASCII database is not UTF-8; "+
			"say what it is in the DSN, as in client_encoding=latin1")
	}
	if server.Code == "42703" || server.Code == "42809" {
		for _, name := range r.Fields() {
			if strings.Contains(server.Message+" ", "."+name+" ") || strings.Contains(server.Message, `"`+name+`"`) {
				return r.NoColumn(name)
			}
		}
	}
	// An error with a position arose while parsing, before any row was read.
	parsing := server.Position > 0
	// The server may write in any language, so a context that is not known to be harmless counts as a function's.
	inFunction := !parsing && server.Where != "" && server.Where != "parallel worker" && !strings.HasPrefix(server.Where, "JSON data")
	switch position := parameterIn(server.Where); {
	case position > 0 && position <= len(r.attributes) && strings.Contains(server.Where, "portal parameter"):
		return fault.New(fault.Config, "the viewer attribute %q is not a value of the type "+
			"that a row filter compares it with; correct it", r.attributes[position-1])
	case server.Code == "42501" && r.policy.hidesSomething:
		return fault.FromEngine(fault.Refused, server.Code, "the login lacks a privilege that this query needs; "+
			"the operator can find which in the server's log")
	case !parsing && r.policy.anyTable(r.Statement, func(e *exposure) bool { return e.discreet }), inFunction && r.policy.hidesSomething:
		return fault.FromEngine(kindOf(server), server.Code, "the query failed as it ran ("+conditionName(server.Code)+
			"). The server's message is withheld, as a row filter, view or function could have put something hidden "+
			"in it; the operator can find it in the server's log")
	}
	message := server.Message
	for _, more := range []string{server.Detail, server.Hint} {
		if more != "" {
			message = strings.TrimSuffix(message, ".") + ". " + more
		}
	}
	return fault.FromEngine(kindOf(server), server.Code, r.Restore(r.decode([]byte(message))))
}

func conditionName(code string) string {
	name := map[string]string{
		"21000": "a subquery gave more than one row, ",
		"22003": "a number is out of range, ",
		"22007": "text is not a valid date or time, ",
		"22008": "a date or time is out of range, ",
		"22012": "division by zero, ",
		"22P02": "text is not valid for its type, ",
	}[code]
	return name + "SQLSTATE " + code
}
