package mysql

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/testing/mytest"
	"github.com/paddock/paddock/internal/testing/testenv"
)

var showAll = fence.Policy{ShowUnlisted: true}

func TestAddresses(t *testing.T) {
	for _, c := range []struct{ dsn, user, password, host, database string }{
		{"mysql://u@h/d", "u", "", "h:3306", "d"},
		{"mariadb://u:p@[::1]:3307", "u", "p", "[::1]:3307", ""},
		{"mysql://u%40x:a%40b%23c%2Fd@h/caf%C3%A9", "u@x", "a@b#c/d", "h:3306", "café"},
		{"mysql://u:a@b#c/d@h/d", "u", "a@b#c/d", "h:3306", "d"},
		{"mysql://u:100%:?@x?@h/d?ssl_mode=REQUIRED", "u", "100%:?@x?", "h:3306", "d"},
		{"mysql://u:p@/d?socket=/run/a@b.sock", "u", "p", "/run/a@b.sock", "d"},
		{"mysql://h/d?user=u&password=p%26q&charset=utf8mb4", "u", "p&q", "h:3306", "d"},
	} {
		a, err := parseAddress(c.dsn, "")
		if err != nil || a.user != c.user || a.password != c.password || a.host != c.host || a.database != c.database {
			t.Errorf("%s: got %+v, %v", c.dsn, a, err)
		}
	}
	a, err := parseAddress("mysql://u:a%40b@h/d", "other")
	if err != nil || a.password != "other" {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestBadAddressesAreExplainedWithoutQuoting(t *testing.T) {
	for dsn, advice := range map[string]string{
		"u:SECRET@h:3306/d": "mysql://user", "mysql://u:SECRET/d": "host, port", "mysql://u:SECRET@h:x/d": "host, port",
		"mysql://h/d": "no user", "mysql://u@h/d?sslmod=SECRET": `did you mean "ssl-mode"`, "mysql://u@h/d?SECRET-SECRET=1": "the options are",
		"mysql://u@h/d?ssl-mode=SECRET": "verify-identity", "mysql://u@h/d?max-connections=0": "above 0",
		"mysql://u@h/d?ssl-ca=/SECRET": "PEM", "mysql://u@h/d?ssl-key=/SECRET": "paths of both", "mysql://u@h/d?cleartext=true": "verify-identity",
	} {
		expectOpenError(t, dsn, fault.Config, advice)
	}
}

func expectOpenError(t *testing.T, dsn string, kind fault.Kind, advice string) {
	t.Helper()
	f, err := fence.Open(t.Context(), Source(dsn, ""), showAll)
	if err == nil {
		f.Close()
	}
	if !fault.Is(err, kind) || !strings.Contains(err.Error(), advice) || strings.Contains(err.Error(), "SECRET") || fault.MayQuoteData(err) {
		t.Errorf("%s: got %v, want an error of kind %s that says %q", dsn, err, kind, advice)
	}
}

func TestLogins(t *testing.T) {
	onEach(t, func(t *testing.T, server *mytest.Server) {
		db := server.Database(t, "CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
		const password = "a@b#c/d?e:f"
		db.Exec(t, fmt.Sprintf("CREATE USER odd@localhost IDENTIFIED BY '%s'; GRANT SELECT ON %s.* TO odd@localhost", password, db.Name))
		defer db.Exec(t, "DROP USER odd@localhost")
		where := "@" + server.Addr + "/" + db.Name
		for _, dsn := range []string{
			"mysql://odd:" + password + where, "mysql://odd:" + url.QueryEscape(password) + where + "?ssl-mode=disabled",
			"mysql://root@/" + db.Name + "?schemas=" + db.Name + "&socket=" + server.Socket(),
		} {
			expectRows(t, openFence(t, dsn, showAll), "SELECT n FROM t", "1")
		}
		expectRows(t, openFence(t, db.DSN()+"?time-zone=%2B09:00", showAll), "SELECT FROM_UNIXTIME(0)", "1970-01-01T09:00:00")
		expectOpenError(t, "mysql://odd:SECRET"+where, fault.Failed, "check the user and the password")
		expectOpenError(t, db.DSN()+"x", fault.Config, "did you mean")
		expectOpenError(t, db.DSN()+"?time-zone=Nowhere", fault.Config, "give an offset")
		expectOpenError(t, "mysql://root@"+server.Addr+"/mysql", fault.Config, "never reads")
	})
}

func TestUnreachableServers(t *testing.T) {
	expectOpenError(t, fmt.Sprintf("mysql://u:SECRET@127.0.0.1:%d/d", testenv.FreePort(t)), fault.Failed, "check that the server is running")
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	expectOpenError(t, "mysql://u:SECRET@"+silent.Addr().String()+"/d?connect-timeout=1", fault.Failed, "did not answer in time")
	expectOpenError(t, mytest.Shared(t, mytest.MariaDB).Database(t, "").DSN()+"?ssl-mode=required", fault.Failed, "does not offer TLS")
}

// Starting a server is costly, so one of each flavour has every unusual setting, and is killed last.
func TestUnusualServer(t *testing.T) {
	for _, flavour := range mytest.Flavours {
		t.Run(string(flavour), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			certificate, key := writeCertificate(t, dir, "server")
			server := mytest.Start(t, flavour, "--ssl-ca="+certificate, "--ssl-cert="+certificate, "--ssl-key="+key, "--lower-case-table-names=1")
			db := server.Named(t, "Shop", "CREATE TABLE PetOwners (id INT, lastVisit TEXT, secret INT); INSERT INTO PetOwners VALUES (1, 'a', 2), (2, 'b', 3)")
			t.Run("TLS", func(t *testing.T) { checkTLS(t, db, dir, certificate, key) })
			t.Run("folded names", func(t *testing.T) { checkFoldedNames(t, db) })
			t.Run("global settings", func(t *testing.T) { checkGlobalSettings(t, db) })
			t.Run("killed", func(t *testing.T) { checkKilled(t, db) })
		})
	}
}

// writeCertificate makes a self-signed certificate for 127.0.0.1.
func writeCertificate(t *testing.T, dir, name string) (certificatePath, keyPath string) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(err)
	certificatePath, keyPath = filepath.Join(dir, name+".pem"), filepath.Join(dir, name+".key")
	must(os.WriteFile(certificatePath, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	must(os.WriteFile(keyPath, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return certificatePath, keyPath
}

func checkTLS(t *testing.T, db *mytest.Database, dir, certificate, key string) {
	stranger, _ := writeCertificate(t, dir, "stranger")
	misnamed := strings.Replace(db.DSN(), "127.0.0.1", "localhost", 1)
	for dsn, encrypted := range map[string]bool{
		db.DSN(): true, db.DSN() + "?ssl-mode=disabled": false, db.DSN() + "?ssl-mode=required": true,
		db.DSN() + "?ssl-mode=verify-identity&ssl-ca=" + certificate: true, misnamed + "?ssl-ca=" + certificate: true,
	} {
		if rows, err := connect(t, dsn).texts(t.Context(), "SHOW STATUS LIKE 'Ssl_cipher'"); err != nil || (rows[0][1] != "") != encrypted {
			t.Errorf("%s: the cipher is %v, %v", dsn, rows, err)
		}
	}
	for _, dsn := range []string{
		db.DSN() + "?ssl-mode=verify-identity", db.DSN() + "?ssl-mode=verify-ca", db.DSN() + "?ssl-ca=" + stranger,
		misnamed + "?ssl-mode=verify-identity&ssl-ca=" + certificate,
	} {
		expectOpenError(t, dsn, fault.Config, "is not trusted")
	}
	db.Exec(t, "CREATE USER certified@localhost REQUIRE X509; GRANT SELECT ON shop.* TO certified@localhost")
	certified := "mysql://certified@" + db.Server.Addr + "/shop"
	expectOpenError(t, certified, fault.Failed, "requires TLS")
	expectRows(t, openFence(t, certified+"?ssl-cert="+certificate+"&ssl-key="+key, showAll), "SELECT count(*) FROM petowners", "2")
}

func checkFoldedNames(t *testing.T, db *mytest.Database) {
	f := openFence(t, db.DSN(), fence.Policy{Tables: map[string]fence.TableRule{"PetOwners": {Hide: hide("SECRET"), Rows: "PETOWNERS.id = :tenant"}}})
	for _, sql := range []string{"SELECT * FROM PETOWNERS", "SELECT petowners.id, SHOP.PetOwners.LASTVISIT FROM sHop.petOwners", "SELECT P.* FROM PetOwners p"} {
		expectRows(t, f, sql, "1,a")
	}
}

func checkGlobalSettings(t *testing.T, db *mytest.Database) {
	db.Exec(t, `SET GLOBAL sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', sql_select_limit = 1, autocommit = 0, group_concat_max_len = 4, lc_messages = 'de_DE',
		max_join_size = 1000000`)
	f := openFence(t, db.DSN(), showAll)
	expectRows(t, f, `SELECT "lastVisit" || '\\', ', secret -- ' FROM petowners ORDER BY id`, `a\,, secret -- ;b\,, secret -- `)
	db.Exec(t, "INSERT INTO petowners VALUES (3, 'c', 4); COMMIT")
	expectRows(t, f, "SELECT GROUP_CONCAT(id ORDER BY id) FROM petowners", "1,2,3")
}

func checkKilled(t *testing.T, db *mytest.Database) {
	f := openFence(t, db.DSN(), showAll)
	failed := make(chan error)
	go func() {
		_, err := f.Query(t.Context(), nil, endless, fence.Limits{Timeout: 5 * time.Minute})
		failed <- err
	}()
	awaitRunning(t, db, 1)
	expectRows(t, f, "SELECT 1", "1") // leaves an idle connection to die too
	db.Server.Kill()
	if err := <-failed; !fault.Is(err, fault.Failed) || !strings.Contains(err.Error(), "was lost") {
		t.Errorf("during the query: %v", err)
	}
	if _, err := ask(t, f, "SELECT 1"); !fault.Is(err, fault.Failed) || !strings.Contains(err.Error(), "check that the server is running") {
		t.Errorf("while it is down: %v", err)
	}
	db.Server.Restart(t)
	expectRows(t, f, "SELECT lastVisit FROM petowners WHERE id = 1", "a")
}

// awaitRunning waits until the database's reader is running this many endless statements.
func awaitRunning(t *testing.T, db *mytest.Database, want int) {
	t.Helper()
	for deadline, running := time.Now().Add(time.Minute), -1; running != want; time.Sleep(10 * time.Millisecond) {
		err := db.Root.QueryRow("SELECT count(*) FROM information_schema.processlist WHERE user = ? AND info LIKE 'WITH RECURSIVE%'", db.Reader).Scan(&running)
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("%d statements are running, want %d: %v", running, want, err)
		}
	}
}

func TestCancelStopsTheServerWithAFullPool(t *testing.T) {
	onEach(t, func(t *testing.T, server *mytest.Server) {
		db := server.Database(t, "")
		f := openFence(t, db.DSN()+"?max-connections=1", showAll)
		ctx, cancel := context.WithCancel(t.Context())
		go f.Query(ctx, nil, endless, fence.Limits{Timeout: time.Hour}) //nolint:errcheck // it is cancelled
		awaitRunning(t, db, 1)
		cancel()
		awaitRunning(t, db, 0)
		expectRows(t, f, "SELECT 1", "1")
	})
}

type failingSink struct {
	table.Result
	err error
}

func (s *failingSink) Row([]any) error { return s.err }

func TestSinksErrorIsNotTakenForTheServers(t *testing.T) {
	f := openFence(t, mytest.Shared(t, mytest.MariaDB).Database(t, "").DSN(), showAll)
	sink := &failingSink{err: &net.OpError{Op: "write", Err: os.ErrClosed}}
	if err := f.Stream(t.Context(), nil, "SELECT 1 UNION SELECT 2", time.Minute, sink); !errors.Is(err, sink.err) {
		t.Errorf("got %v, want the sink's error", err)
	}
	expectRows(t, f, "SELECT 1", "1")
}

func parseAddress(text, password string) (*address, error) {
	d, err := Form.Parse(text, password)
	if err != nil {
		return nil, err
	}
	return newAddress(d)
}
