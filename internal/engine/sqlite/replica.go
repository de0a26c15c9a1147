package sqlite

import (
	"context"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
)

// Replica is a driver with no way to write, for an engine that keeps its data in a SQLite file of its own making.
type Replica struct {
	fence.Driver
	inner *driver
}

// OpenReplica opens the file at path. extend is called on each connection, to add the engine's own functions.
func OpenReplica(path string, extend func(*sqlite3.Conn) error) (Replica, error) {
	d, err := newDriver(path)
	if err != nil {
		return Replica{}, err
	}
	d.extend = extend
	return Replica{d, d}, nil
}

// QueryAs runs sql in place of the statement's own text. It is trusted no more than that text: it is compiled on the
// mirror of the statement's plan, and runs as the statement's viewer.
func (r Replica) QueryAs(ctx context.Context, statement fence.Statement, sql string, sink table.Sink) error {
	return r.inner.withText(ctx, statement, sql, func(q *query) error { return q.run(sink) })
}

// Where returns the clause with a table's row filter, as the statement's viewer has it, and readies conn to run that.
func (r Replica) Where(conn *sqlite3.Conn, statement fence.Statement, tableName string) (string, error) {
	const function = "paddock_attribute"
	viewer := &source{layout: r.inner.layoutOf(statement.Plan()), attributes: statement.Attribute}
	return viewer.layout.byName[fold(tableName)].whereByCall(function), viewer.addSecretFunction(conn, function)
}
