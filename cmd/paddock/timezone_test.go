package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/testing/modeltest"
	"github.com/paddock/paddock/internal/testing/mytest"
	"github.com/paddock/paddock/internal/testing/pgtest"
	"github.com/paddock/paddock/internal/testing/redistest"
)

func TestTheConfigsTimeZoneHoldsOnEveryEngine(t *testing.T) {
	// This instant is on 31 December in UTC, and on 1 January in Tokyo.
	const inSQLite = "SELECT date(1798747200, 'unixepoch') AS day"
	for engine, start := range map[string]func(*testing.T) (dsn, sql string){
		"sqlite": func(t *testing.T) (string, string) { return sqliteFile(t, "CREATE TABLE pets (id)"), inSQLite },
		"files":  func(*testing.T) (string, string) { return "pets.csv", inSQLite },
		"redis": func(t *testing.T) (string, string) {
			return redistest.Start(t, redistest.Redis).DSN(), inSQLite
		},
		"postgres": func(t *testing.T) (string, string) {
			return pgtest.Start(t, pgtest.Newest).Database(t, "").DSN(), "SELECT to_timestamp(1798747200)::date AS day"
		},
		"mysql": func(t *testing.T) (string, string) {
			return mytest.Start(t, mytest.MariaDB).Database(t, "").DSN(), "SELECT date(from_unixtime(1798747200)) AS day"
		},
	} {
		t.Run(engine, func(t *testing.T) {
			dir := t.TempDir()
			dsn, sql := start(t)
			writeIn(t, dir, "paddock.yaml", fmt.Sprintf("version: 1\ntimezone: Asia/Tokyo\nconnections: {app: {dsn: %q}}\n", dsn))
			writeIn(t, dir, "pets.csv", "id,name\n1,Rex\n")
			output, err := paddockIn(t, dir, "query", "--format", "csv", sql).CombinedOutput()
			if err != nil || string(output) != "day\n2027-01-01\n" {
				t.Errorf("%v: %q", err, output)
			}
		})
	}
}

// The orders are of 31 December and 30 June in UTC, and of the next day in Berlin, in winter and in summer.
const railsApp = `
	CREATE TABLE ar_internal_metadata (name varchar(20));
	CREATE TABLE orders (id int PRIMARY KEY, shop_id int, total int, due date, created_at %s);
	CREATE INDEX by_time ON orders (created_at);
	INSERT INTO orders VALUES (1, 1, 10, '2023-12-31', '2023-12-31 23:30:00'), (2, 1, 20, NULL, '2023-12-31 22:30:00'),
		(3, 1, 40, NULL, '2024-06-30 22:30:00'), (4, 2, 80, NULL, '2023-12-31 23:45:00'), (5, 1, 0, NULL, NULL),
		(6, 3, 0, NULL, '9999-12-31 23:59:59');
	CREATE VIEW daily AS SELECT shop_id, date(created_at) AS sold, total FROM orders;
	CREATE VIEW busy AS SELECT sold FROM daily WHERE total = 10;
	CREATE VIEW copied AS SELECT id, created_at FROM orders;`

func TestTimesThatAFrameworkStoresInUTC(t *testing.T) {
	onMySQL := func(flavour mytest.Flavour) func(*testing.T) (string, string) {
		return func(t *testing.T) (string, string) {
			return mytest.Start(t, flavour).Database(t, fmt.Sprintf(railsApp, "datetime(6)")).DSN(),
				"CONVERT_TZ(created_at, '+00:00', '+01:00')"
		}
	}
	for engine, start := range map[string]func(*testing.T) (dsn, byHand string){
		"sqlite": func(t *testing.T) (string, string) {
			return sqliteFile(t, fmt.Sprintf(railsApp, "datetime(6)")), "created_at"
		},
		"postgres": func(t *testing.T) (string, string) {
			return pgtest.Start(t, pgtest.Newest).Database(t, fmt.Sprintf(railsApp, "timestamp(6)")).DSN(),
				"created_at AT TIME ZONE 'UTC' AT TIME ZONE 'Europe/Berlin'"
		},
		"mariadb": onMySQL(mytest.MariaDB),
		"mysql":   onMySQL(mytest.MySQL),
	} {
		t.Run(engine, func(t *testing.T) {
			dsn, byHand := start(t)
			dir := t.TempDir()
			query := func(zone, settings, sql string) string {
				config := fmt.Sprintf("version: 1\ntimezone: %s\nconnections: {app: {dsn: %q, %s}}\n", zone, dsn, settings)
				writeIn(t, dir, "paddock.yaml", config)
				output, _ := paddockIn(t, dir, "query", "--as", "shop=1", "--format", "csv", sql).CombinedOutput()
				_, rows, _ := strings.Cut(string(output), "\n")
				return cmp.Or(strings.Join(strings.Fields(rows), " "), string(output))
			}
			const (
				newYear  = "SELECT id FROM orders WHERE created_at >= '2024-01-01' AND shop_id = 1 ORDER BY id"
				filtered = "fence: {tables: {orders: {rows: 'shop_id = :shop'}, daily: {}, busy: {}, copied: {}}}"
			)
			for _, fence := range []string{"fence: {unlisted: show}", filtered} {
				for sql, want := range map[string]string{
					newYear: "1 3",
					"SELECT date(created_at) FROM orders WHERE total BETWEEN 1 AND 40 ORDER BY id": "2024-01-01 2023-12-31 2024-07-01",
					"SELECT min(id * 2) FROM orders WHERE created_at >= '2024-07-01'":              "6",
					"SELECT due FROM orders WHERE id = 1":                                          "2023-12-31",
					"SELECT id FROM orders WHERE created_at IS NULL":                               "5",
					"SELECT sum(total) FROM daily WHERE sold = '2024-01-01' AND shop_id = 1":       "10",
					"SELECT date(" + byHand + ") FROM copied WHERE id < 3 ORDER BY id":             "2024-01-01 2023-12-31",
					"SELECT sold FROM busy": "2024-01-01",
					"SELECT date(" + byHand + ") FROM orders WHERE id < 3 ORDER BY id": "2024-01-01 2023-12-31",
				} {
					if got := query("Europe/Berlin", "times: utc, "+fence, sql); got != want {
						t.Errorf("with %s, %s gave %s, not %s", fence, sql, got, want)
					}
				}
			}
			const never = "SELECT id FROM orders WHERE created_at = '9999-12-31 23:59:59'"
			if got := query("Europe/Berlin", "times: utc", never); got != "6" {
				t.Errorf("the time that stands for never was moved: %s", got)
			}
			for _, c := range [][3]string{
				{"Asia/Tokyo", "times: utc", "^1 2 3$"},
				{"Asia/Tokyo", "times: local", "^3$"},
				{"UTC", "", "^3$"},
				{"Asia/Tokyo", filtered, "add `times: utc` to the connection"},
				{"Asia/Tokyo", "times: Tokyo", "utc, local"},
			} {
				if got := query(c[0], c[1], newYear); !regexp.MustCompile(c[2]).MatchString(got) {
					t.Errorf("%q gave %s", c, got)
				}
			}

			drawn := t.TempDir()
			output, err := paddockIn(t, drawn, "init", dsn).CombinedOutput()
			config, _ := os.ReadFile(filepath.Join(drawn, "paddock.yaml"))
			if err != nil || !strings.Contains(string(config), "times: utc\n    fence:") {
				t.Errorf("init: %v: %s\n%s", err, output, config)
			}
		})
	}
}

func TestAViewThatAddsTheOffsetByHandIsMovedOnce(t *testing.T) {
	views := func(stamp string, sums ...string) string {
		script := fmt.Sprintf(railsApp, stamp)
		for i, sum := range sums {
			script += fmt.Sprintf("CREATE VIEW v%d AS SELECT id, %s AS created_at FROM orders;", i, sum)
		}
		return script
	}
	onMySQL := func(flavour mytest.Flavour) func(*testing.T) string {
		return func(t *testing.T) string {
			return mytest.Start(t, flavour).Database(t, views("datetime", "DATE_ADD(created_at, INTERVAL 9 HOUR)",
				"created_at + INTERVAL 330 MINUTE", "created_at + INTERVAL -5 HOUR",
				"CONVERT_TZ(created_at, '+00:00', '+09:00')")).DSN()
		}
	}
	for engine, start := range map[string]func(*testing.T) string{
		"sqlite": func(t *testing.T) string {
			return sqliteFile(t, views("datetime", "datetime(created_at, '+9 hours')",
				"datetime(created_at, '+5 hours', '+30 minutes')", "datetime(created_at,'-05:00')",
				"datetime(created_at, 'localtime')"))
		},
		"postgres": func(t *testing.T) string {
			return pgtest.Start(t, pgtest.Newest).Database(t, views("timestamp", "created_at + interval '9 hours'",
				"created_at + interval '330 minutes'", "created_at - interval '5 hours'",
				"created_at AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Tokyo'")).DSN()
		},
		"mariadb": onMySQL(mytest.MariaDB),
		"mysql":   onMySQL(mytest.MySQL),
	} {
		t.Run(engine, func(t *testing.T) {
			dir, dsn := t.TempDir(), start(t)
			for _, c := range [][3]string{
				{"Asia/Tokyo", "v0", "2024-01-01.08:30"},
				{"Asia/Kolkata", "v1", "2024-01-01.05:00"},
				{"America/New_York", "v2", "2023-12-31.18:30"},
				{"Asia/Tokyo", "v3", "2024-01-01.08:30"},
				{"Asia/Kolkata", "v0", "2024-01-01.14:00"}, // nine hours are a duration there
			} {
				for _, fence := range []string{"{unlisted: show}", "{unlisted: show, tables: {orders: {rows: id = 1}}}"} {
					writeIn(t, dir, "paddock.yaml", fmt.Sprintf(
						"version: 1\ntimezone: %s\nconnections: {app: {dsn: %q, times: utc, fence: %s}}\n", c[0], dsn, fence))
					sql := "SELECT created_at FROM " + c[1] + " WHERE id = 1"
					output, _ := paddockIn(t, dir, "query", "--format", "csv", sql).CombinedOutput()
					if !regexp.MustCompile(c[2]).Match(output) {
						t.Errorf("%q with %s gave %s", c, fence, output)
					}
				}
			}
		})
	}
}

func TestAViewMayAddAsManyHoursAsTheOffsetForADuration(t *testing.T) {
	views := func(stamp, later, present, conversion string) string {
		return fmt.Sprintf(railsApp, stamp) + `CREATE VIEW deadlines AS SELECT id, ` + later + ` AS due_at FROM orders;
			CREATE VIEW fresh AS SELECT count(*) AS n FROM orders WHERE id <> 6 AND ` + present + `;
			CREATE VIEW latest AS SELECT ` + conversion + ` AS shown, max(created_at) AS created_at FROM orders WHERE id = 1;
			INSERT INTO orders (id, created_at) VALUES (99, '` + time.Now().UTC().Add(-4*time.Hour).Format(time.DateTime) + `')`
	}
	for engine, start := range map[string]func(*testing.T) string{
		"sqlite": func(t *testing.T) string {
			return sqliteFile(t, views("datetime", "datetime(created_at, '-5 hours')", "created_at > datetime('now', '-5 hours')",
				"coalesce(NULL, '-05:00')"))
		},
		"postgres": func(t *testing.T) string {
			return pgtest.Start(t, pgtest.Newest).Database(t, views("timestamp", "created_at - interval '5 hours'",
				"created_at - interval '5 hours' < now() AND created_at - interval '5 hours' > now() - interval '10 hours'",
				"max(created_at AT TIME ZONE 'UTC')")).DSN()
		},
	} {
		t.Run(engine, func(t *testing.T) {
			dir := t.TempDir()
			writeIn(t, dir, "paddock.yaml", fmt.Sprintf(
				"version: 1\ntimezone: America/Bogota\nconnections: {app: {dsn: %q, times: utc, fence: {unlisted: show}}}\n", start(t)))
			for sql, want := range map[string]string{
				"SELECT due_at FROM deadlines WHERE id = 1": "2023-12-31.13:30",
				"SELECT n FROM fresh":                       "^n\n1\n$",
				"SELECT * FROM latest":                      "\n[^a-z]+,2023-12-31.18:30",
			} {
				output, _ := paddockIn(t, dir, "query", "--format", "csv", sql).CombinedOutput()
				if !regexp.MustCompile(want).Match(output) {
					t.Errorf("%s gave %s", sql, output)
				}
			}
		})
	}
}

func TestViewsThatCannotRunOnTheClock(t *testing.T) {
	for engine, start := range map[string]func(*testing.T) string{
		"postgres": func(t *testing.T) string {
			return pgtest.Start(t, pgtest.Newest).Database(t, fmt.Sprintf(railsApp, "timestamp")+`
				CREATE VIEW knowing AS SELECT id, created_at FROM copied WHERE created_at < now() AT TIME ZONE 'utc';
				CREATE VIEW odd AS SELECT id, created_at, tsrange(created_at, NULL) AS since FROM orders;
				CREATE MATERIALIZED VIEW frozen AS TABLE copied`).DSN()
		},
		"mariadb": func(t *testing.T) string {
			return mytest.Start(t, mytest.MariaDB).Database(t, fmt.Sprintf(railsApp, "datetime")+`
				CREATE VIEW knowing AS SELECT id, created_at FROM copied WHERE created_at < utc_timestamp();
				CREATE VIEW odd AS SELECT id, created_at FROM orders USE INDEX (by_time);
				CREATE VIEW frozen AS SELECT id, created_at, current_user() AS who FROM orders`).DSN()
		},
	} {
		t.Run(engine, func(t *testing.T) {
			dir, dsn := t.TempDir(), start(t)
			writeIn(t, dir, "paddock.yaml", "version: 1\ntimezone: Europe/Berlin\n")
			for _, view := range []string{"knowing", "odd", "frozen"} {
				sql := "SELECT date(created_at) AS d FROM orders JOIN " + view + " USING (id, created_at) WHERE id = 1"
				output, err := paddockIn(t, dir, "query", "--db", dsn, "--times", "utc", "--format", "csv", sql).CombinedOutput()
				if err != nil || string(output) != "d\n2024-01-01\n" {
					t.Errorf("%s: %v: %q", view, err, output)
				}
			}
		})
	}
}

func TestAFilesTimesInUTC(t *testing.T) {
	dir := t.TempDir()
	writeIn(t, dir, "paddock.yaml", "version: 1\ntimezone: Asia/Tokyo\nconnections: {app: {dsn: sales.csv, times: utc}}\n")
	writeIn(t, dir, "sales.csv", "id,created\n1,2023-12-31 20:00:00\n2,2023-12-31 14:00:00\n")
	output, err := paddockIn(t, dir, "query", "--format", "csv", "SELECT id FROM sales WHERE created >= '2024-01-01'").CombinedOutput()
	if err != nil || string(output) != "id\n1\n" {
		t.Errorf("%v: %q", err, output)
	}
}

func sqliteFile(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "app.db")
	db, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(script); err != nil {
		t.Fatal(err)
	}
	return path
}

func writeIn(t *testing.T, dir, name, text string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestWithNoTimeZoneAModelsTodayIsTheMachinesOnSQLite(t *testing.T) {
	// In this zone the date is not UTC's, and midnight is at least an hour away.
	zone := "Pacific/Kiritimati"
	if time.Now().UTC().Hour() < 11 {
		zone = "Etc/GMT+12"
	}
	file := sqliteFile(t, "CREATE VIEW visits AS SELECT date() || ' 12:00:00' AS at, unixepoch() AS unix")
	for _, same := range []string{
		"current_date = date('now', 'localtime')", "date('now') = date('now', 'localtime')",
		"strftime('%Y-%m-%d', 'now', '+0 days') = date('now', 'localtime')",
		"date('now') = date(unix, 'unixepoch')", "date('now') = date(at)",
	} {
		sql := "SELECT " + same + " AS same FROM visits"
		model := modeltest.Start(t, modeltest.Query(sql), modeltest.Say(""))
		command := paddockIn(t, t.TempDir(), "ask", "--db", file, "--format", "csv",
			"--provider", "openai-compatible", "--model", "scripted", "--base-url", model.URL, "Heute?")
		command.Env = append(command.Env, "TZ="+zone)
		if output, err := command.Output(); err != nil || string(output) != "same\n1\n" {
			t.Errorf("%s: %q, %v", same, output, err)
		}
	}
}
