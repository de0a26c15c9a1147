package sqlite

import (
	"testing"
	"time"

	"github.com/paddock/paddock/internal/fence"
)

// In Berlin, the first two are on 1 January, and the last two are the same time of the hour that comes twice.
const visits = `
	CREATE TABLE visits(id INTEGER PRIMARY KEY, tenant INT, seen_at TEXT, made DATETIME DEFAULT CURRENT_TIMESTAMP,
		updated TEXT COLLATE NOCASE, booked DATETIME, day DATE);
	CREATE INDEX by_seen ON visits(seen_at); CREATE INDEX by_made ON visits(made);
	INSERT INTO visits(tenant, seen_at) VALUES (1, '2023-12-31T23:30:00.000Z'), (1, '2024-01-02T07:00:00+09:00'),
		(1, '2024-01-01T23:00:00Z'), (1, NULL), (1, 'never'), (1, '2024-10-27T00:30:00Z'), (1, '2024-10-27T01:30:00Z'),
		(2, '2024-01-01T12:00:00Z');
	UPDATE visits SET made = datetime(seen_at), updated = datetime(seen_at), booked = datetime(seen_at), day = seen_at;
	CREATE TABLE marks(moment TEXT); INSERT INTO marks VALUES ('2024-01-01 00:30:00'), ('x'), ('y'), ('2024-01-01T22:00:00Z');
	CREATE VIEW daily AS SELECT date(made) AS d, count(*) AS n FROM visits WHERE id < 4 GROUP BY 1`

func TestColumnsOfTimesAreOnTheZonesClock(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	must(t, err)
	db := create(t, visits)
	const first = "SELECT id FROM visits WHERE id < 8 AND "
	for _, route := range routes {
		for _, rule := range []fence.TableRule{{}, {Rows: "tenant = 1"}} {
			f := open(t, rig(db, route), fence.Policy{ShowUnlisted: true, Tables: map[string]fence.TableRule{"visits": rule}, Zone: berlin})
			for sql, want := range map[string]string{
				first + "seen_at >= '2024-01-01' AND seen_at < '2024-01-02'":           "1;2",
				first + "made BETWEEN '2024-01-01 00:30:00' AND '2024-01-01 23:00:00'": "1;2",
				first + "seen_at LIKE '2024-01-01%'":                                   "1;2",
				first + "seen_at = '2023-12-31T23:30:00.000Z'":                         "1",
				first + "seen_at IN ('2024-01-02 00:00:00', 'never')":                  "3;5",
				first + "seen_at = 'never'":                                            "5",
				first + "seen_at IS NULL":                                              "4",
				first + "made >= '2024-10'":                                            "6;7",
				first + "made = seen_at AND made = updated":                            "1;2;3;6;7",
				first + "made > '2024-10-27T00:45:00Z'":                                "7",
				first + "updated LIKE '2024-01-01%' AND updated < '2024-01-02'":        "1;2",
				first + "booked < '2024-01-01'":                                        "",
				"SELECT id FROM visits WHERE id < 8 ORDER BY made DESC LIMIT 3":        "7;6;3",
				"SELECT id FROM marks CROSS JOIN visits ON seen_at = moment":           "1;2",
				"SELECT id FROM visits CROSS JOIN marks ON seen_at = moment":           "1;2",
				"SELECT * FROM daily":                                                  "2024-01-01,2;2024-01-02,1",
				"SELECT seen_at, datetime(made, 'localtime'), unixepoch(made), day FROM visits WHERE id = 1": "" +
					"2024-01-01 00:30:00+01:00,2024-01-01 00:30:00,1704065400,2023-12-31T23:30:00.000Z",
			} {
				expect(t, f, sql, want)
			}
		}
	}
	expect(t, open(t, db.Source(), showAll), "SELECT made FROM visits WHERE id = 1", "2023-12-31 23:30:00")
}

func TestTheTimesOfADatabaseAreOnOneClock(t *testing.T) {
	// The tables are as Laravel, Rails and Prisma declare and fill them.
	db := create(t, `
		CREATE TABLE orders(created_at datetime DEFAULT CURRENT_TIMESTAMP, shipped_at TEXT, due DATETIME, n INT);
		INSERT INTO orders VALUES ('2024-01-01 01:00:00', '2024-01-01 03:00:00', '2024-01-05 00:00:00', 1);
		CREATE TABLE payments(paid_at datetime(6)); INSERT INTO payments VALUES ('2024-01-01 02:00:00.250000');
		CREATE TABLE Refund(madeAt DATETIME); INSERT INTO Refund VALUES ('2024-01-01T04:00:00.000+00:00');
		CREATE TABLE notes(body, written DEFAULT (datetime('now', 'localtime')))`)
	const (
		times    = "SELECT time(shipped_at), time(paid_at), time(madeAt), date(due) FROM orders, payments, Refund"
		assumed  = "19:00:00,18:00:00,20:00:00,2024-01-05"
		unmoved  = "03:00:00,02:00:00,20:00:00,2024-01-05"
		interval = "SELECT unixepoch(paid_at) - unixepoch(created_at) FROM orders JOIN payments ON paid_at > created_at"
	)
	noNotes := map[string]fence.TableRule{"notes": {Hide: hiding("written")}}
	noStamps := map[string]fence.TableRule{"notes": noNotes["notes"], "orders": {Hide: hiding("created_at")}}
	for _, c := range []struct {
		times     fence.Times
		rules     map[string]fence.TableRule
		sql, want string
		notes     int
	}{
		{"", noNotes, times, assumed, 1},
		{"", noStamps, times, unmoved, 0},
		{"", noNotes, interval, "3600", 1},
		{"", noNotes, "SELECT count(*) FROM payments WHERE paid_at < '2024-01-01'", "1", 1},
		{"", noNotes, "SELECT n, time(created_at) FROM orders", "1,17:00:00", 0},
		{"", nil, times, unmoved, 0},
		{fence.TimesLocal, noNotes, times, unmoved, 0},
		{fence.TimesUTC, nil, times, "19:00:00,18:00:00,20:00:00,2024-01-04", 0},
	} {
		policy := fence.Policy{ShowUnlisted: true, Tables: c.rules, Zone: time.FixedZone("West", -8*3600), Times: c.times}
		result, err := open(t, Source(db.path), policy).Query(t.Context(), nil, c.sql, fence.Limits{})
		must(t, err)
		if got := render(result, nil); got != c.want || len(result.SourceNotes) != c.notes {
			t.Errorf("%+v gave %s, %q", c, got, result.SourceNotes)
		}
	}
}
