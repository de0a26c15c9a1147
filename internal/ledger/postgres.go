package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/base/own"
	"github.com/paddock/paddock/internal/base/words"
)

const (
	// replicas is the origin of all that is written to a server, wherever each machine keeps its copy of the config.
	replicas = "replicas"
	// firstServerFormat is the format of the first release that could use a server.
	firstServerFormat = 2
)

// server is the store on PostgreSQL.
type server struct {
	db       *sql.DB
	location string
}

func openServer(options Options) (*Ledger, error) {
	db, location, err := options.Server()
	if err != nil {
		return nil, err
	}
	return &Ledger{db: db, store: server{db, location}, location: location}, nil
}

func (s server) migrate(ctx context.Context) error {
	return s.exclusively(ctx, func(tx *sql.Tx) error {
		format, err := s.format(ctx, tx)
		if err != nil || format == Format {
			return err
		}
		if err := runMigrations(ctx, tx, "postgres", format); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE installation SET format = $1`, Format)
		return err
	})
}

// format creates the schema if there is none, and refuses a ledger that this release must not touch.
func (s server) format(ctx context.Context, tx *sql.Tx) (format int, err error) {
	var hasSchema, hasTables bool
	err = tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1),
		EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'installation')`, own.Schema).
		Scan(&hasSchema, &hasTables)
	if err == nil && !hasSchema {
		_, err = tx.ExecContext(ctx, `CREATE SCHEMA `+own.Schema)
	}
	if err != nil || !hasTables {
		return firstServerFormat - 1, err
	}
	if err := tx.QueryRowContext(ctx, `SELECT format FROM `+own.Schema+`.installation`).Scan(&format); err != nil {
		return 0, err
	}
	return format, checkFormat(s.location, format)
}

// exclusively runs a transaction in the ledger's schema, once any other such transaction has ended.
func (s server) exclusively(ctx context.Context, work func(*sql.Tx) error) error {
	return transaction(ctx, s.db, sql.LevelReadCommitted, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx,
			fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d); SET LOCAL search_path = %s`, own.ApplicationID, own.Schema))
		if err != nil {
			return err
		}
		return work(tx)
	})
}

func (s server) write(ctx context.Context, changes []change) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return transaction(ctx, s.db, sql.LevelReadCommitted, func(tx *sql.Tx) (err error) {
		for _, c := range changes {
			query, args := s.translate(c.sql, c.args)
			if c.inserted != nil {
				err = tx.QueryRowContext(ctx, query+" RETURNING id", args...).Scan(c.inserted)
			} else {
				_, err = tx.ExecContext(ctx, query, args...)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

var tableMention = words.Pattern(`\b(FROM|JOIN|INTO|UPDATE)\s+([a-z])`)

// translate names each table with its schema. A search path could be lost by a pooler, and a statement would then reach
// another application's table of the same name.
func (server) translate(query string, args []any) (string, []any) {
	query = tableMention().ReplaceAllString(query, "$1 "+own.Schema+".$2")
	stored := make([]any, len(args))
	for i, arg := range args {
		query = strings.Replace(query, "?", "$"+strconv.Itoa(i+1), 1)
		stored[i] = storable(arg)
	}
	return query, stored
}

// storable returns a value as a column takes it. Text on a server cannot hold a NUL, or a byte that is not UTF-8.
func storable(value any) any {
	switch v := value.(type) {
	case string:
		return strings.ReplaceAll(strings.ToValidUTF8(v, "\uFFFD"), "\x00", "\uFFFD")
	case bool:
		if v {
			return 1
		}
		return 0
	default:
		return value
	}
}

func (server) hasAttribute() string {
	return `replace(attributes, '\u0000', '\ufffd')::jsonb -> ?::text @> to_jsonb(?::text)`
}

// sync has nothing to do, since a commit waits for the server's disk.
func (server) sync() error { return nil }

// erase leaves deleted rows to the server's vacuum.
func (server) erase(context.Context) error { return nil }

func (server) advice(error) string {
	return "check that the server is running, and that the login of ledger.dsn owns its database"
}

func (server) close() error { return nil }
