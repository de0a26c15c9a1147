package trino

import (
	"context"
	"slices"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/sql/schema"
)

// A connector to another database passes that database's views off as tables, and they may read anything.

const (
	// viewReporters are the connectors that never do.
	viewReporters = "hive iceberg delta_lake hudi lakehouse memory tpch tpcds"
	// viewHinters are those on which mayBeView misses none.
	viewHinters = "mysql mariadb postgresql"
)

// mayBeView goes by what gets through the connector: MySQL's comment on each view, and that in PostgreSQL only a
// table can declare a column NOT NULL.
func mayBeView(connector string, t *schema.Table) bool {
	isNotNull := func(c schema.Column) bool { return c.NotNull }
	return t.Comment == "VIEW" || connector == "postgresql" && !slices.ContainsFunc(t.Columns, isNotNull)
}

func (c *client) connector(ctx context.Context) (string, error) {
	rows, err := c.texts(ctx, c.login,
		"SELECT connector_name FROM system.metadata.catalogs WHERE catalog_name = "+Dialect.QuoteText(c.catalog))
	if err != nil || len(rows) != 1 {
		return "", c.ownError(err, "reading the schema")
	}
	return rows[0][0], nil
}

// checkBeneath fails if a table that nobody has vouched for could be such a view of something hidden.
func (c *client) checkBeneath(ctx context.Context, l *layout) error {
	if !l.hidesAnything || l.plan.Unfenced {
		return nil
	}
	const danger = "in the catalog %q a view of the database beneath looks like a table, "
	connector, err := c.connector(ctx)
	switch {
	case err != nil, among(connector, viewReporters):
		return err
	case l.plan.ShowsUnlisted:
		return fault.New(fault.Config, danger+"so an unlisted one could show what the fence hides; "+
			"list the visible tables, as `paddock init` does, without `unlisted: show`", c.catalog)
	case !among(connector, viewHinters) && !c.listsNoViews:
		return fault.New(fault.Config, danger+"and could show what the fence hides; "+
			"add views=none to the DSN, as your word that the fence will list no such view", c.catalog)
	}
	return nil
}
