package postgres

import (
	"context"
	"sync/atomic"
)

// A schema change is noticed in two steps. The stamp costs microseconds, and stays the same while the server commits
// nothing. Only when it has moved is the version worked out, which reads the catalogue.

// stampColumn tells one state of one server from any other. A standby has none: its snapshot leaves out running
// transactions, and managed services withhold the functions that give its replay position.
const stampColumn = `CASE pg_catalog.current_setting('in_hot_standby', true) WHEN 'off'
THEN pg_catalog.concat_ws(' ', pg_catalog.txid_current_snapshot(), pg_catalog.pg_postmaster_start_time()) ELSE '' END`

// versionQuery sums up which transaction last wrote each row of the catalogue that the fence reads. Temporary tables are
// left out, since an application may make them all the time.
const versionQuery = `
WITH class AS (SELECT oid, xmin FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't' AND relkind IN ('r', 'p', 'v', 'm', 'f', 'c'))
SELECT concat_ws(' ', current_setting('server_version_num'), count(*), sum(hashtext(xmin::text))) FROM (
	SELECT xmin FROM class
	UNION ALL SELECT xmin FROM pg_attribute WHERE attrelid >= 16384 AND attnum > 0 AND attrelid IN (SELECT oid FROM class)
	UNION ALL SELECT xmin FROM pg_index WHERE indrelid IN (SELECT oid FROM class)
	UNION ALL SELECT xmin FROM pg_constraint WHERE conrelid = 0 OR conrelid IN (SELECT oid FROM class)
	UNION ALL SELECT xmin FROM pg_rewrite WHERE ev_class IN (SELECT oid FROM class)
	UNION ALL SELECT xmin FROM pg_attrdef WHERE adrelid IN (SELECT oid FROM class)
	UNION ALL SELECT xmin FROM pg_inherits WHERE inhrelid IN (SELECT oid FROM class)
	UNION ALL SELECT xmin FROM pg_namespace WHERE nspname NOT LIKE 'pg\_%'
	UNION ALL SELECT xmin FROM pg_type WHERE oid >= 16384 AND typrelid = 0 AND typcategory <> 'A'
	UNION ALL SELECT xmin FROM pg_enum
	UNION ALL SELECT xmin FROM pg_proc WHERE oid >= 16384
	UNION ALL SELECT xmin FROM pg_operator WHERE oid >= 16384
	UNION ALL SELECT xmin FROM pg_cast WHERE oid >= 16384
	UNION ALL SELECT xmin FROM pg_description WHERE objoid >= 16384
	UNION ALL SELECT xmin FROM pg_auth_members
) written`

// versions remembers the version that the schema had at the latest stamp.
type versions struct {
	latest atomic.Pointer[[2]string]
}

// at returns the schema's version, given a stamp that this transaction has just read. If it has to ask, it runs the
// script afterwards.
func (v *versions) at(ctx context.Context, tx *transaction, stamp, script string) (string, error) {
	if latest := v.latest.Load(); latest != nil && latest[0] == stamp && stamp != "" {
		return latest[1], nil
	}
	// A commit may fall between the stamp and this query. Then that stamp is never read again.
	version, err := tx.value(ctx, catalogueOnly+versionQuery+";"+script)
	if err == nil {
		v.latest.Store(&[2]string{stamp, version})
	}
	return version, err
}

// Version implements fence.Driver.
func (d *driver) Version(ctx context.Context) (string, error) {
	tx, stamp, err := d.begin(ctx, fresh, "SELECT "+stampColumn)
	if err != nil {
		return "", ownError(err)
	}
	defer tx.end(ctx)
	version, err := d.versions.at(ctx, tx, stamp, "")
	return version, ownError(err)
}
