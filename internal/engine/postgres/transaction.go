package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// transaction is a read-only transaction that is never committed. It is the second wall against writes, and a guarantee
// that no setting outlives a statement: behind PgBouncer the next user of the connection is another client.
type transaction struct {
	*pgconn.PgConn
	codec
	pooled *pgxpool.Conn
}

// The isolation levels. A statement needs a fresh snapshot once it holds its locks; reading the catalogue needs one throughout.
const (
	fresh  = "READ COMMITTED"
	steady = "REPEATABLE READ"
)

// fixedSettings fix how the server reads SQL, which must match the parser here, and how it writes values.
// Compiling with JIT cannot be cancelled, and a barrier's rough estimates would set it off.
const fixedSettings = `SET LOCAL standard_conforming_strings = on; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres;
SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex; SET LOCAL jit = off;`

// catalogueOnly keeps an application's functions and operators out of paddock's own queries.
const catalogueOnly = `SET LOCAL search_path = pg_catalog, pg_temp;`

// begin starts a transaction and runs a script of paddock's own in it, in one round trip. It returns the script's last value.
func (d *driver) begin(ctx context.Context, isolation, script string) (*transaction, string, error) {
	for attempt := 0; ; attempt++ {
		pooled, err := d.pool.Acquire(ctx)
		if err != nil {
			if ctx.Err() != nil {
				return nil, "", ctx.Err()
			}
			return nil, "", connectError(&d.pool.Config().ConnConfig.Config, err)
		}
		tx := &transaction{PgConn: pooled.Conn().PgConn(), pooled: pooled}
		tx.codec = d.address.codec(tx.PgConn)
		value, err := tx.value(ctx, "BEGIN READ ONLY ISOLATION LEVEL "+isolation+";"+d.settings(ctx)+script)
		if err == nil {
			return tx, value, nil
		}
		lost := tx.IsClosed() && ctx.Err() == nil
		tx.end(ctx)
		if !lost || attempt == maxReconnects {
			return nil, "", err
		}
		// The server went away while the connection was idle, and so from the others too.
		d.pool.Reset()
	}
}

const maxReconnects = 2

// settings returns what each transaction starts with. The timeout falls just after the context's deadline, and stops
// the statement on the server even if this process dies.
func (d *driver) settings(ctx context.Context) string {
	script := fixedSettings
	if deadline, ok := ctx.Deadline(); ok {
		milliseconds := min(max(time.Until(deadline).Milliseconds(), 0)+20, math.MaxInt32)
		script += fmt.Sprintf("SET LOCAL statement_timeout = %d;", milliseconds)
	}
	return script + setting("TimeZone", d.address.timeZone) + setting("search_path", d.address.searchPath)
}

// Offset implements fence.Zoned.
func (d *driver) Offset(ctx context.Context) (seconds int, err error) {
	tx, offset, err := d.begin(ctx, fresh, catalogueOnly+"SELECT date_part('timezone', now())")
	if err != nil {
		return 0, ownError(err)
	}
	tx.end(ctx)
	return strconv.Atoi(offset)
}

// zoneSetting returns the statement that puts this transaction in a time zone, if there is one.
func zoneSetting(zone *time.Location) string {
	if zone == nil {
		return ""
	}
	// In this notation, what is east of Greenwich is negative. The name before it must not be UTC, since from version 18
	// the session's own name goes before the real one.
	offset := fence.ZoneOffset(zone)
	posix := "<" + strings.ReplaceAll(offset, ":", "") + ">" + strings.NewReplacer("+", "-", "-", "+").Replace(offset)
	return setting("TimeZone", cmp.Or(fence.ZoneName(zone), posix))
}

// setting returns the statement that gives a setting a value for this transaction, or nothing for no value.
func setting(name, value string) string {
	if value == "" {
		return ""
	}
	// This literal is read alike whatever the login's standard_conforming_strings.
	literal := "E" + schema.Syntax{BackslashEscapes: true}.QuoteText(value)
	return "SELECT FROM pg_catalog.set_config('" + name + "', " + literal + ", true);"
}

// value runs a script, and returns the first value of the last row that it gave.
func (tx *transaction) value(ctx context.Context, script string) (value string, err error) {
	if err := tx.encode(&script); err != nil {
		return "", err
	}
	results := tx.Exec(ctx, script)
	for results.NextResult() {
		for rows := results.ResultReader(); rows.NextRow(); {
			if values := rows.Values(); len(values) > 0 {
				value = tx.decode(values[0])
			}
		}
	}
	return value, results.Close()
}

// end rolls back, if that is still to do, and gives the connection back.
func (tx *transaction) end(ctx context.Context) {
	defer tx.pooled.Release() // which discards a connection that is closed or still in a transaction
	if tx.TxStatus() != 'I' && !tx.IsClosed() {
		_, _ = tx.value(ctx, "ROLLBACK")
	}
}

// fetch returns the rows of one of paddock's own queries, with each column in the field of its name.
func fetch[Row any](ctx context.Context, tx *transaction, sql string) ([]*Row, error) {
	var rows []*Row
	var invalid error
	reader := tx.ExecParams(ctx, "SELECT to_json(found) FROM ("+sql+") found", nil, nil, nil, nil)
	for reader.NextRow() {
		row, text := new(Row), reader.Values()[0]
		if tx.charmap != nil { // with none, decode would write escapes that JSON lacks
			text = []byte(tx.decode(text))
		}
		rows = append(rows, row)
		invalid = errors.Join(invalid, json.Unmarshal(text, row))
	}
	_, err := reader.Close()
	return rows, errors.Join(err, invalid)
}
