package postgres

import (
	"fmt"
	"testing"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/pgtest"
)

func TestAddressesAsApplicationsWriteThem(t *testing.T) {
	server := pgtest.Shared(t, newest())
	db := server.Database(t, "CREATE SCHEMA shop; CREATE TABLE shop.t AS SELECT 1 AS n; CREATE TABLE t AS SELECT 0 AS n;"+
		`CREATE SCHEMA "Shop"; CREATE TABLE "Shop".t AS SELECT 2 AS n`)
	direct, pooled := fmt.Sprintf("127.0.0.1:%d/%s", db.Port, db.Name), fmt.Sprintf("127.0.0.1:%d/%s", server.Bouncer(t, 1), db.Name)
	for dsn, want := range map[string]string{
		fmt.Sprintf("host=127.0.0.1 port=%d dbname=%s user=reader gssencmode=disable keepalives_idle=30", db.Port, db.Name):             "0",
		fmt.Sprintf("host=127.0.0.1 port=%d dbname=%s user=reader TimeZone=Asia/Tokyo workaround=pooler", db.Port, db.Name):             "0",
		fmt.Sprintf("host=db.invalid hostaddr=127.0.0.1 port=%d dbname=%s user=reader options='-c search_path=shop'", db.Port, db.Name): "1",
		"postgresql+psycopg://reader@" + direct + "?keepalives=1&tcp_user_timeout=1000&channel_binding=prefer":                          "0",
		"postgresql+asyncpg://reader@" + direct + "?ssl=disable&prepared_statement_cache_size=0":                                        "0",
		"postgresql://reader@" + pooled + "?pgbouncer=true&connection_limit=1&schema=shop&timezone=Asia/Tokyo":                          "1",
		"jdbc:postgresql://" + direct + "?user=reader&currentSchema=shop&ApplicationName=x&reWriteBatchedInserts=true":                  "1",
		"postgresql://reader@" + direct + "?schema=Shop":                                                                                "2",
		"postgresql://reader@" + direct + "?schema=SHOP":                                                                                "1",
		"postgresql://reader@" + direct + "?schema_search_path=shop&advisory_locks=false":                                               "1",
	} {
		wantRows(t, openFence(t, dsn, showAll), "SELECT n FROM t", want)
	}
	wantRows(t, openFence(t, db.DSN()+"&TimeZone=Asia/Tokyo", showAll), "SELECT to_timestamp(0)", "1970-01-01T09:00:00+09:00")
	wantUnopened(t, "postgres://reader@"+direct+"?sslcert=absent.pem", showAll, fault.Config, "unable to read CA file")
	wantUnopened(t, db.DSN()+"&gssencmode=require", showAll, fault.Config, "use sslmode")
	wantUnopened(t, "postgres://reader@"+direct+"?ssl=true", showAll, fault.Config, "does not offer TLS")
}

func TestNothingIsNeededThatAManagedServiceWithholds(t *testing.T) {
	db := newDatabase(t, `CREATE TABLE t AS SELECT 1 AS n;
		DO $$DECLARE f regprocedure; BEGIN
			FOR f IN SELECT oid FROM pg_proc WHERE proname ~ '^pg_.*(wal|replay|recovery|replication|control|stat_|backup|file|ls_)' LOOP
				EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', f);
			END LOOP;
		END$$`)
	f := openFence(t, db.DSN(), showAll)
	wantRows(t, f, "TABLE t", "1")
	db.MustExec(t, "ALTER TABLE t ADD m int DEFAULT 2")
	wantRows(t, f, "TABLE t", "1,2")
	if _, err := f.Examine(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestADatabaseOfAnyBytes(t *testing.T) {
	server := pgtest.Shared(t, newest())
	server.Open("postgres").MustExec(t, "CREATE DATABASE bytes ENCODING SQL_ASCII TEMPLATE template0")
	db := server.Open("bytes")
	db.MustExec(t, `CREATE TABLE t (n int, name text); INSERT INTO t VALUES (1, E'Jos\xe9'), (2, E'Zo\xc3\xab');
		COMMENT ON TABLE t IS E'caf\xe9'; DO $$BEGIN EXECUTE E'CREATE TABLE u AS SELECT 1 AS gr\xf6sse'; END$$`)
	wantError(t, openFence(t, db.DSN(), showAll), "TABLE u", fault.Config, "client_encoding")
	wantRows(t, openFence(t, db.DSN()+"&client_encoding=cp1252", showAll), "SELECT grösse FROM u", "1")
	const names = "SELECT name FROM t ORDER BY n"
	wantRows(t, openFence(t, db.DSN(), showAll), names, `Jos\xe9;Zoë`)
	wantRows(t, openFence(t, db.DSN()+"&client_encoding=WIN1251", showAll), names, "Josй;Zoë")

	f := openFence(t, db.DSN()+"&client_encoding=latin1", fence.Policy{Tables: rules{"t": {Rows: "name = :name AND name <> 'é'"}}})
	result, err := f.Query(t.Context(), fence.Attributes{"name": {"José"}}, "SELECT name FROM t WHERE name LIKE '%é'", roomy)
	if err != nil || rowsOf(result) != "José" {
		t.Errorf("got %v, %v", result, err)
	}
	if catalog, err := f.Schema(t.Context()); err != nil || catalog.Tables[0].Comment != "café" {
		t.Errorf("got %v, %v", catalog, err)
	}
	_, err = f.Query(t.Context(), fence.Attributes{"name": {"日"}}, names, roomy)
	wantFault(t, "an attribute outside the encoding", err, fault.Failed, "client_encoding")
}

func TestTodayIsTheSessions(t *testing.T) {
	f := openFence(t, pgtest.Shared(t, newest()).Database(t, "SELECT 1").DSN()+"&timezone=Asia/Kolkata", showAll)
	if got := f.Now().Format("-07:00"); got != "+05:30" {
		t.Errorf("the fence's clock is at %s", got)
	}
}
