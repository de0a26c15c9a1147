package dsn

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"postgresql+psycopg://me:pw@db/app":                   "postgresql me pw [{db }] app [] postgresql://me@db/app",
		" 'postgres://me:a%40b@a:1,[::1]:2/app/?x=1'\n":       "postgres me a@b [{a 1} {::1 2}] app [{x 1}] postgres://me@a:1,[::1]:2/app/?x=1",
		"jdbc:mysql://db:1/app?user=me&password=a+b&useSSL=1": "mysql me a+b [{db 1}] app [{useSSL 1}] mysql://db:1/app?user=me&useSSL=1",
		"me:a%40:@b@tcp(db:1)/app?tls=true":                   "mysql me a%40:@b [{db 1}] app [{tls true}] mysql://me@db:1/app?tls=true",
		"me:pw@(db:1)/app":                                    "mysql me pw [{db 1}] app [] mysql://me@db:1/app",
		"host=db user=me TimeZone=Asia/Tokyo":                 "postgres me  []  [{host db} {TimeZone Asia/Tokyo}] host=db user=me TimeZone=Asia/Tokyo",
		"me@unix(/run/my.sock)/app":                           "mysql me  [{ }] app [{socket /run/my.sock}] mysql://me@/app?socket=/run/my.sock",
		"postgres://%2Frun%2Fpg/app":                          "postgres   [{/run/pg }] app [] postgres://%2Frun%2Fpg/app",
		"postgres://me@host:pw@db/app":                        "postgres me@host pw [{db }] app [] postgres://me%40host@db/app",
		`host = db password='a \' b=' dbname=app user=me`:     "postgres me a ' b= [] app [{host db}] host = db dbname=app user=me",
		"host=db password=a=b;c":                              "postgres  a=b;c []  [{host db}] host=db",
		"redis+tls://db":                                      "redis+tls   [{db }]  [] redis+tls://db",
	} {
		d, err := Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		if got := fmt.Sprintln(d.Scheme, d.User, d.Password(), d.Hosts, d.Database, d.Options, d.Bare); got != want+"\n" {
			t.Errorf("%s\n got: %swant: %s", text, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	for text, want := range map[string]string{
		"sqlite:a.db": "sqlite a.db", "sqlite3:///a.db": "sqlite /a.db", "jdbc:sqlite:a.db": "sqlite a.db",
		"file:./dev.db?_pragma_key=x": "sqlite ./dev.db", "sqlite+aiosqlite:///a.db": "sqlite /a.db",
		`C:\data\a.db`: ` C:\data\a.db`, "data/a b.csv": " data/a b.csv",
	} {
		if d, err := Parse(text); err != nil || d.Scheme+" "+d.File != want {
			t.Errorf("%s: got %+v, %v", text, d, err)
		}
	}
}

func TestAPasswordInAnotherFormIsNeverPassedOn(t *testing.T) {
	for _, text := range []string{
		"jdbc:postgresql://db/app?user=me;password=secret", "jdbc:mysql://db/app?user=me&amp;password=secret",
		"Host=db;Password=secret", "mysql -h db -u me -psecret app", "redis-cli -h db --pass secret",
	} {
		d, err := Parse(text)
		if err == nil && !MayHoldSecret(d.File) || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %+v, %v", text, d, err)
		}
	}
}

func TestASemicolonMayEndTheOptions(t *testing.T) {
	d, err := Parse("postgres://db/app?sslmode=require;")
	if err != nil || d.Options[0].Value != "require" {
		t.Errorf("got %+v, %v", d, err)
	}
}
