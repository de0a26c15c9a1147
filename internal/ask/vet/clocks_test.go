package vet_test

import (
	"testing"

	"github.com/paddock/paddock/internal/testing/apptest"
)

func TestUnixTimesAreReadAsDates(t *testing.T) {
	db := open(t, apptest.Database(t, `CREATE TABLE orders (id INTEGER PRIMARY KEY, createdAt DATETIME, paid INTEGER,
			seen INTEGER, day INTEGER, mixed DATETIME);
		INSERT INTO orders VALUES (1, 1704067200000, 1704067200, 1704067200000000, 20240101, 1704067200),
			(2, 1706745600000, 1706745600, 0, 20240201, '2024-02-01'), (3, 1672531200000, 1672531200, 0, 20230101, NULL)`).Source)
	const count = "SELECT count(*) FROM orders WHERE "
	for _, c := range [][]string{
		{count + "strftime('%Y', createdAt) = '2024'", "mended: [[2]]"},
		{count + "createdAt >= '2024-01-01' AND createdAt < '2024-02-01'", "mended: [[1]]"},
		{count + "paid BETWEEN '2024-01-01' AND '2024-12-31'", "mended: [[2]]"},
		{count + "createdAt > date('now', '-100 years')", "mended: [[3]]"},
		{count + "date(createdAt, 'unixepoch') = '2024-02-01'", "mended: [[1]]"},
		{count + "date(seen) = '2024-01-01'", "mended: [[1]]"},
		{"SELECT count(*) FROM orders o GROUP BY strftime('%Y', o.createdAt) ORDER BY 1", "mended: [[1] [2]]"},
		{count + "date(paid, 'unixepoch') = '2024-02-01'"},
		{count + "createdAt >= unixepoch('2024-01-01') * 1000"},
		{count + "date(paid, 'UNIXEPOCH') = '2024-02-01'"},
		{count + "paid LIKE '1704%'"},
		{count + "day >= 20240101"},
		{count + "mixed = '2024-02-01'"},
	} {
		db.expect("", c[0], c[1:]...)
	}
}
