package draft_test

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/fence/proof/draft"
)

const credentials = `
CREATE TABLE passports (id integer PRIMARY KEY, country text);
CREATE TABLE taxes (id integer PRIMARY KEY, rate real);
CREATE TABLE people (id integer PRIMARY KEY, passport_id integer REFERENCES passports, tax_id integer, national_id text,
	user_pass text, show_phone boolean, password_changed_at datetime, tokens integer, login text);
CREATE TABLE totp_devices (id integer PRIMARY KEY, name text, key text);
CREATE TABLE translations (key text, value text);
CREATE TABLE options (option_name text, option_value text);
CREATE TABLE builds (commit_hash text, head text, trace_id text, handle text, job text);
CREATE TABLE hooks (config text, yaml text, php text, link text, coin text, audited text, late text);
CREATE TABLE signers (slug text, voucher text);
CREATE TABLE posts (slug text, event text);
CREATE TABLE albums (id integer PRIMARY KEY, key text, cancel_key text, album_hash text, issue_key text, cover_hash text);
CREATE TABLE uploads (id integer PRIMARY KEY, hash text, key text);
CREATE TABLE dim_shops (shop_key text, name text);
CREATE TABLE sales (amount integer, shop_key text);
CREATE TABLE sessions (id text PRIMARY KEY, expires_at datetime);
CREATE TABLE parking_sessions (id text PRIMARY KEY, expires_at datetime);
CREATE TABLE session (title text, coach text, booking_expires datetime);
CREATE TABLE stock (product_key text, issue_key text, period_key text, page_key text);
INSERT INTO stock VALUES ('TSHIRT-2XL-BLUE', 'B2B-100234', 'FY2024Q1-EMEA', 'tshirt-2xl-blue');
CREATE TABLE totp_uses (device text REFERENCES totp_devices (key));
INSERT INTO albums VALUES (1, 'x7qft2mna9rk', '0b6f1c52-7e0d-4a3b-9d11-52c8e07a6f34', 'u3VbT0qLw8ZsK1yHd5Ne', 'SUPPORT-10234',
	'u3VbT0qLw8ZsK1yHd5Nf');
INSERT INTO uploads VALUES (1, 'd41d8cd98f00b204e9800998ecf8427e', 'checkout.step2.title');
INSERT INTO dim_shops VALUES ('c4ca4238a0b923820dcc509a6f75849b', 'Corner');
INSERT INTO sales VALUES (5, 'c4ca4238a0b923820dcc509a6f75849b');
INSERT INTO sessions VALUES ('k2w8r5t1y7u3i9o4', NULL);
INSERT INTO parking_sessions VALUES ('p2w8r5t1y7u3i9o4', NULL);
INSERT INTO signers VALUES ('pAMimKcyrLjq2t', 'AB12CD34EF56'), ('x7QfT2mNa9RkzB', 'ZZ90QR11LM07');
INSERT INTO posts VALUES ('top-10-tips-for-2024', 'CheckoutStep2'), ('why-we-moved', 'SignupCompleted');
INSERT INTO people (id, login) VALUES (1, '$P$B7x1kQ2mZr9sT4vW8yA3cE6gI0');
INSERT INTO translations VALUES ('greeting', 'Good morning');
INSERT INTO options VALUES ('title', 'A blog'), ('mailserver_pass', 'hunter2');
INSERT INTO builds VALUES ('3f786850e387550fdab836ed7e6dc881de23001b', '89e6c98d92887913cadf06b2adb97f26cde4849b',
	'4bf92f3577b34da6a3ce929d0e0e4736', '9944b09199c62bcf9418ad846dd0e4bbdfc6ee4b', 'SendMonthlyInvoiceReminderJob');
INSERT INTO hooks VALUES ('{"slack": {"botToken": "abcdefgh"}}', '---' || char(10) || 'api_key: abcdefgh',
	'a:1:{s:13:"client_secret";s:8:"abcdefgh";}', 'https://example.com/in?token=abcdefgh', '{"token": "BTC", "secret": "false"}',
	'{"password": "[FILTERED]"}', '{}');
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
	INSERT INTO hooks (late) SELECT iif(i < 3000, '{}', '{"smtp": {"password": "abc"}}') FROM n;`

const theCredentials = `people.user_pass people.login totp_devices.key options.option_value builds.handle
	hooks.config hooks.yaml hooks.php hooks.link hooks.late signers.slug albums.key albums.cancel_key albums.album_hash`

func TestCredentialsAreHiddenAndWhatIsHarmlessIsNot(t *testing.T) {
	d := draw(t, draft.Request{Source: inSQLite(t, credentials)})
	d.expectHidden(theCredentials + " people.national_id sessions totp_uses")
	d.expectNoFault()
	for place := range strings.FieldsSeq(theCredentials + " sessions.id totp_uses.device") {
		d.showing(place).expectFault("credentials " + place)
	}
	d.showing("builds.handle").
		with("builds", func(rule *fence.TableRule) { rule.Harmless = []string{"handle"} }).
		expectNoFault()
}

func TestACredentialWithAPlainValueIsFound(t *testing.T) {
	d := draw(t, draft.Request{Source: inSQLite(t, `
		CREATE TABLE apps (id integer PRIMARY KEY, env text, merchant_key text, signer_cert text,
			signer_cert_password text, redis_conf text, public_uuid uuid, otel_headers text, secret_phrase blob,
			mfa_last_code text, gift_certificate text);
		CREATE TABLE dns_providers (name text, config text);
		CREATE TABLE shared_links (name text, slug text);
		CREATE TABLE deploys (env text, auth text, share_id integer, user_key integer, password_protected integer);
		CREATE TABLE invites (id text, expires_at datetime);
		CREATE TABLE user_invites (id text, token text, expires date);
		CREATE TABLE users (name text, session_id text); CREATE TABLE visits (session_id text);
		INSERT INTO invites VALUES ('MARK_12', NULL); INSERT INTO user_invites VALUES ('INV_13', 'MARK_14', NULL);
		INSERT INTO users VALUES ('Ann', 'MARK_15'); INSERT INTO visits VALUES ('VISIT_16');
		CREATE TABLE order_confirmations (id text, expires date); INSERT INTO order_confirmations VALUES ('OC_17', NULL);
		CREATE TABLE shares (code text, view_code text, client_key text, routing_key text);
		INSERT INTO shares VALUES ('BHP.AX', 'SEA_1', 'C-1001', 'share.sold');
		CREATE TABLE emails (address text, needs_address tinyint(1));
		INSERT INTO apps VALUES (1, 'MARK_1', 'MARK_2', 'MARK_3', 'MARK_4', 'MARK_5',
			'0b6f1c52-7e0d-4a3b-9d11-52c8e07a6f34', 'MARK_6', CAST('MARK_7' AS blob), 'MARK_8', 'GIFT_9');
		INSERT INTO dns_providers VALUES ('main', 'MARK_10');
		INSERT INTO shared_links VALUES ('board', 'MARK_11');
		INSERT INTO deploys VALUES ('production', 'LDAP', 7, 8, 0)`)})
	const found = `apps.env apps.merchant_key apps.signer_cert apps.signer_cert_password apps.redis_conf apps.public_uuid
		apps.otel_headers apps.secret_phrase apps.mfa_last_code dns_providers.config shared_links.slug
		invites.id user_invites.token users.session_id`
	d.expectHidden(found)
	d.expectNoFault()
	for place := range strings.FieldsSeq(found) {
		d.showing(place).expectFault("credentials " + place)
	}
}

func TestWhatStandsInForACredentialIsFound(t *testing.T) {
	const link, id = "https://example.com/in/u3VbT0qLw8ZsK1yHd5Ne", "0b6f1c52-7e0d-4a3b-9d11-52c8e07a6f34"
	d := draw(t, draft.Request{Source: inSQLite(t, `
		CREATE TABLE alerts (target text, page text); CREATE TABLE songs (url text, code_hash text);
		CREATE TABLE login_codes (name text, code_hash text);
		CREATE TABLE feeds (feed_token_id text UNIQUE, billing_token_id text);
		CREATE TABLE carts (total integer, session_id text);
		CREATE TABLE remember_me (id text, expires date);
		INSERT INTO alerts VALUES ('{"chat": "`+link+`"}', 'https://example.com/subscriptionreminders');
		INSERT INTO songs VALUES ('`+link+`', 'ab12'); INSERT INTO login_codes VALUES ('phone', '12ab');
		INSERT INTO feeds VALUES ('`+id+`', 'BT_1'); INSERT INTO carts VALUES (1, 'MARK_1');
		CREATE TABLE team_invites (id text, role text); CREATE TABLE party_invites (id text, guest text);
		INSERT INTO team_invites VALUES ('MARK_3', 'admin'); INSERT INTO party_invites VALUES ('PI_4', 'Ann');
		INSERT INTO remember_me VALUES ('MARK_2', NULL)`)})
	const found = "alerts.target login_codes.code_hash feeds.feed_token_id carts.session_id remember_me.id team_invites.id"
	d.expectHidden(found)
	for place := range strings.FieldsSeq(found) {
		d.showing(place).expectFault("credentials " + place)
	}
}

func TestNamesThatRunTogetherOrLeanOnTheirTable(t *testing.T) {
	d := draw(t, draft.Request{Source: inSQLite(t, `
		CREATE TABLE logins (SESSIONID text, PASSWORDANSWER text, PASSWORDPOLICY text, WORKPHONENUMBER text,
			HOMEADDRESS text, EMAILADDRESS text, ADDRESSEE text, POSSESSION text);
		CREATE TABLE addresses (line1 text, town text); CREATE TABLE labels (line1 text);
		INSERT INTO logins (SESSIONID, PASSWORDANSWER) VALUES ('MARK_1', 'MARK_2')`)})
	d.expectHidden("logins.SESSIONID logins.PASSWORDANSWER logins.WORKPHONENUMBER logins.HOMEADDRESS addresses.line1")
	d.showing("logins.PASSWORDANSWER").expectFault("credentials logins.PASSWORDANSWER")
}

func TestADoubtfulColumnWithNoValuesIsHiddenButNoFault(t *testing.T) {
	d := draw(t, draft.Request{Source: inSQLite(t, "CREATE TABLE apps (id integer, env text)")})
	d.expectHidden("apps.env")
	d.showing("apps.env").expectNoFault()
}

func TestCredentialsInsideText(t *testing.T) {
	for text, want := range map[string]string{
		"PORT=80\nDB_PASSWORD=hunter2":                           "files.body",
		"db:\n  image: postgres\n  password: hunter2\n":          "files.body",
		"[mail]\nsmtp_password = hunter2":                        "files.body",
		"Server=db;Pwd=hunter2;":                                 "files.body",
		"<server><password>hunter2</password></server>":          "files.body",
		`{"env": "PORT=80\nAPI_TOKEN=abc123def"}`:                "files.body",
		`[{"key": "Authorization", "value": "Basic YW5uOnB3"}]`:  "files.body",
		`{"keys": {"auth": "tBHItJI5svbpez7KI4CCXg"}}`:           "files.body",
		`{"kty": "oct", "k": "c2VjcmV0"}`:                        "files.body",
		"https://example.com/a.zip?v=2&sig=0123456789abcdef":     "files.body",
		`{"kty": "RSA", "n": "cHVibGlj", "e": "AQAB"}`:           "",
		"https://example.com/mail?signature=short":               "",
		"Password: forgotten\nPlease help":                       "",
		"I lost my password: help":                               "",
		"token: has expired again":                               "",
		"DB_PASSWORD=${DB_PASSWORD}\nAPI_TOKEN=\nPORT=80":        "",
		"token = readToken()":                                    "",
		"<b>password</b>reset, max_tokens=100":                   "",
		`[{"name": "colour", "value": "ultramarine"}]`:           "",
		`{"auth": "password", "name": "token", "id": "abc1234"}`: "",
	} {
		t.Run(text, func(t *testing.T) {
			script := "CREATE TABLE files (id integer, body text); INSERT INTO files VALUES (1, '" + text + "')"
			draw(t, draft.Request{Source: inSQLite(t, script)}).expectHidden(want)
		})
	}
}

func TestACredentialIsHiddenUnlessARuleNamesIt(t *testing.T) {
	d := drawn{Proposal: &draft.Proposal{}, t: t, source: inSQLite(t, credentials)}
	for want, policy := range map[string]fence.Policy{
		"id name":     {Tables: map[string]fence.TableRule{"totp_devices": {}}},
		"id":          {Tables: map[string]fence.TableRule{"totp_devices": {Hide: map[string]string{"name": ""}}}},
		"key":         {Tables: map[string]fence.TableRule{"totp_devices": {Columns: []string{"key"}}}},
		"id name key": {Tables: map[string]fence.TableRule{"totp_devices": {Harmless: []string{"key"}}}},
		"id name ":    {ShowUnlisted: true, HideCredentials: true},
	} {
		d.policy = policy
		catalog, err := d.open().Schema(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(catalog.Find("totp_devices").ColumnNames(), " "); got != strings.TrimSpace(want) {
			t.Errorf("%+v shows %s", policy, got)
		}
	}
}
