package mysql

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/mytest"
)

func TestEachTypeShowsAsItIsWritten(t *testing.T) {
	onEach(t, func(t *testing.T, server *mytest.Server) {
		const shapes = "GEOMETRYCOLLECTION(POINT(1 2.5),LINESTRING(0 0,1 1),MULTIPOLYGON(((0 0,1 0,1 1,0 0))))"
		cases := [][3]string{
			{"bit(1)", "1", "1"}, {"bit(8)", "b'110101'", "53"}, {"bit(64)", "18446744073709551615", "18446744073709551615"},
			{"year", "2024", "2024"}, {"time(3)", "'-838:59:58.5'", "-838:59:58.500"}, {"float", "0.1", "0.1"},
			{"set('a','b')", "'a,b'", "a,b"}, {"int(5) zerofill", "7", "7"}, {"boolean", "true", "1"},
			{"text collate utf8mb4_bin", "'é'", "é"}, {"char(2) character set latin1", "'é'", "é"},
			{"point", "ST_GeomFromText('POINT(1 2)')", "POINT(1 2)"}, {"geometry", "ST_GeomFromText('" + shapes + "')", shapes},
			{"point", "ST_GeomFromText('POINT(1 2)', 3857)", "SRID=3857;POINT(1 2)"},
			{"float(10,2)", "19.99", "19.99"}, {"float(10,2)", "234567.89", "234567.89"},
		}
		if server.Flavour == mytest.MariaDB {
			const id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
			cases = append(cases, [3]string{"uuid", "'" + id + "'", id}, [3]string{"inet6", "'::1'", "::1"})
		}
		var columns, values []string
		for i, c := range cases {
			columns, values = append(columns, fmt.Sprintf("c%d %s", i, c[0])), append(values, c[1])
		}
		db := server.Database(t, "CREATE TABLE t ("+strings.Join(columns, ",")+"); INSERT INTO t VALUES ("+strings.Join(values, ",")+");"+
			"CREATE VIEW most AS SELECT max(c1) AS c1 FROM t")
		for _, policy := range []fence.Policy{showAll, {Tables: map[string]fence.TableRule{"t": {Rows: "c0 = :tenant"}}}} {
			f := openFence(t, db.DSN(), policy)
			for i, c := range cases {
				expectRows(t, f, fmt.Sprintf("SELECT c%d FROM t", i), c[2])
			}
			expectRows(t, f, "SELECT sum(c14), avg(c14), c14 * 3 FROM t GROUP BY c14", "19.99,19.99,59.97")
			expectRows(t, f, "SELECT pi(), c14 * c14 FROM t", "3.141592653589793,399.60009084930425")
			expectRows(t, f, "SELECT max(c1), min(c0), coalesce(max(c1), 0) FROM t WHERE c0 AND c1 = b'110101' AND c1 + 1 = 54", "53,1,53")
		}
		expectRows(t, openFence(t, db.DSN(), showAll), "SELECT * FROM most", "53")
	})
}

func TestATimeZoneWithAndWithoutItsTables(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	onEach(t, func(t *testing.T, server *mytest.Server) {
		db := server.Database(t, `SET time_zone = '+00:00'; CREATE TABLE t (id INT PRIMARY KEY, tenant INT, at TIMESTAMP NULL, plain DATETIME);
			INSERT INTO t VALUES (1, 1, '2024-01-31 22:30:00', '2024-01-31 22:30:00'), (2, 1, '2024-06-30 22:30:00', NULL), (3, 1, NULL, NULL);
			CREATE VIEW days AS SELECT id, at, hour(at) AS h FROM t; CREATE VIEW hours AS SELECT id, h FROM days`)
		policy := fence.Policy{ShowUnlisted: true, Tables: map[string]fence.TableRule{"t": {Rows: "tenant = :tenant"}}}
		inZone := func(zone *time.Location) *fence.Fence {
			policy.Zone = zone
			f, err := fence.Open(t.Context(), Source(db.DSN(), ""), policy)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { f.Close() })
			return f
		}
		f := inZone(berlin)
		expectRows(t, f, "SELECT at, plain FROM t ORDER BY id", "2024-01-31T23:30:00,2024-01-31T22:30:00;2024-07-01T00:30:00,NULL;NULL,NULL")
		expectRows(t, f, "SELECT id, month(at) FROM t WHERE at >= '2024-07-01' AND id + 0 > 0 GROUP BY id", "2,7")
		expectRows(t, f, "SELECT id FROM t WHERE at < '2024-02-01'", "1")
		expectRows(t, f, "SELECT unix_timestamp(at), from_unixtime(unix_timestamp(at), '%H') FROM t WHERE id < 3 ORDER BY id", "1706740200,23;1719786600,00")
		expectRows(t, f, "SELECT unix_timestamp(now()) = unix_timestamp(), curdate() = date(now())", "1,1")
		const views = "SELECT at, hours.h FROM days JOIN hours USING (id) WHERE id < 3 ORDER BY id"
		expectRows(t, f, views, "2024-01-31T23:30:00,23;2024-07-01T00:30:00,0")
		policy.Tables = nil
		expectRows(t, inZone(berlin), views, "2024-01-31T23:30:00,23;2024-07-01T00:30:00,0")

		// Only the server knows this zone's true offset, so the result shows whose was used.
		db.Exec(t, `INSERT INTO mysql.time_zone VALUES (1, 'N'); INSERT INTO mysql.time_zone_name VALUES ('Test/Loaded', 1);
			INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 18000, 0, 'T')`)
		expectRows(t, inZone(time.FixedZone("Test/Loaded", 0)), "SELECT at FROM t WHERE id = 1", "2024-02-01T03:30:00")
	})
}

func TestAddressesAsApplicationsWriteThem(t *testing.T) {
	db := mytest.Shared(t, mytest.MySQL).Database(t, "")
	login, where := db.Reader+":"+mytest.ReaderPassword, db.Server.Addr+"/"+db.Name
	for dsn, encrypted := range map[string]bool{
		"mysql://" + login + "@" + where + "?ssl=true":                                               true,
		"mysql+pymysql://" + login + "@" + where + "?charset=utf8mb4&ssl=false":                      false,
		"mysql2://" + login + "@" + where + "?pool=5&encoding=utf8mb4&reconnect=true":                true,
		"mysql://" + login + "@" + where + `?ssl={"rejectUnauthorized":false}&timezone=Z`:            true,
		"mysql://" + login + "@" + where + `?ssl={"rejectUnauthorized": false}&time_zone='%2B09:00'`: true,
		login + "@tcp(" + db.Server.Addr + ")/" + db.Name + "?parseTime=true&tls=skip-verify":        true,
		"jdbc:mysql://" + where + "?user=" + db.Reader + "&password=" + mytest.ReaderPassword +
			"&useSSL=true&requireSSL=false&serverTimezone=UTC&allowPublicKeyRetrieval=true": true,
	} {
		if rows, err := connect(t, dsn).texts(t.Context(), "SHOW STATUS LIKE 'Ssl_cipher'"); err != nil || (rows[0][1] != "") != encrypted {
			t.Errorf("%s: the cipher is %v, %v", dsn, rows, err)
		}
	}
	expectOpenError(t, db.DSN()+"?useSSL=true&colour=red", fault.Config, "unknown option, after useSSL")
	expectOpenError(t, db.DSN()+"?ssl=true&sslaccept=strict", fault.Config, "is not trusted")
}

func TestAServerWithNoECDHECipher(t *testing.T) {
	certificate, key := writeCertificate(t, t.TempDir(), "server")
	start := func(cipher string) string {
		return mytest.Start(t, mytest.MariaDB, "--ssl-cert="+certificate, "--ssl-key="+key, "--tls-version=TLSv1.2", "--ssl-cipher="+cipher).
			Database(t, "").DSN()
	}
	dsn := start("AES256-GCM-SHA384")
	expectRows(t, openFence(t, dsn+"?ssl-ca="+certificate, showAll), "SELECT 1", "1")
	expectRows(t, openFence(t, dsn+"?sslcert="+certificate, showAll), "SELECT 1", "1")
	expectOpenError(t, start("AES256-SHA256"), fault.Failed, "ssl_cipher")
}
