package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

// write goes below database/sql, whose transactions and prepared statements take half as much time again to record a
// query.
func (f *file) write(ctx context.Context, changes []change) error {
	conn, err := f.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	err = conn.Raw(func(held any) error {
		raw := held.(driver.Conn).Raw()
		err := f.apply(raw, change{sql: "BEGIN IMMEDIATE"})
		for i := 0; i < len(changes) && err == nil; i++ {
			err = f.apply(raw, changes[i])
		}
		if err == nil {
			err = f.apply(raw, change{sql: "COMMIT"})
		}
		if err != nil && !raw.GetAutocommit() {
			err = errors.Join(err, raw.Exec("ROLLBACK"))
		}
		return err
	})
	if err != nil {
		return err
	}
	return f.disk.syncSoon()
}

// apply keeps each statement compiled, since compiling costs more than running. Holding the only connection guards the map.
func (f *file) apply(conn *sqlite3.Conn, c change) (err error) {
	stmt := f.compiled[c.sql]
	if stmt == nil {
		if stmt, _, err = conn.Prepare(c.sql); err != nil {
			return err
		}
		f.compiled[c.sql] = stmt
	}
	for i, arg := range c.args {
		if err := bind(stmt, i+1, arg); err != nil {
			return err
		}
	}
	if err = errors.Join(stmt.Exec(), stmt.ClearBindings()); err == nil && c.inserted != nil {
		*c.inserted = conn.LastInsertRowID()
	}
	return err
}

func bind(stmt *sqlite3.Stmt, place int, arg any) error {
	switch v := arg.(type) {
	case nil:
		return stmt.BindNull(place)
	case string:
		return stmt.BindText(place, v)
	case []byte:
		return stmt.BindBlob(place, v)
	case bool:
		return stmt.BindBool(place, v)
	case int:
		return stmt.BindInt(place, v)
	case int64:
		return stmt.BindInt64(place, v)
	case *int64:
		return stmt.BindInt64(place, *v)
	default:
		return fmt.Errorf("a %T cannot be stored", arg)
	}
}

// forgetCompiled is called before the connection closes.
func (f *file) forgetCompiled(*sqlite3.Conn) error {
	for _, stmt := range f.compiled {
		_ = stmt.Close() // it can only repeat an error that has been reported
	}
	clear(f.compiled)
	return nil
}
