package secret

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
)

func TestMaskRemovesCredentials(t *testing.T) {
	const known = `S3CRET a@b#c/d"<é>`
	asJSON, _ := json.Marshal(known)
	masker := NewMasker(known, "S3CRET", "")
	for _, text := range []string{
		known, url.QueryEscape(known), url.PathEscape(known), string(asJSON), `S3CRET a@b#c\/d\"<\u00e9>`, "it is S3CRET.",
		"postgres://app:LEAK@db/app", "see mysql://root:a@LEAK#c/d@host:3306/x", "redis://:LEAK@host", "app:LEAK@tcp(db)/x",
		`{"dsn":"postgres:\/\/app:LEAK@db"}`, `{"password": "a \" LEAK"}`, `{"user_Password":12LEAK}`, `{"password":["LEAK","LEAK"]}`,
		`"{\"password\":\"LEAK\"}"`, `{'passwd': 'a LEAK'}`, `{"password_hash"=>"LEAK"}`, `{"password": "never closed LEAK`,
		"password=LEAK", "host=x PASSWORD = 'a LEAK' port=1", "Server=x;Pwd=LEAK;", "db_pass=LEAK", "Password: LEAK",
		"?token=LEAK&x=1", "access_token=LEAK", "client_secret=LEAK", "&sig=LEAK", "X-Amz-Signature=LEAK", "apiKey=LEAK", `api_key="a LEAK"`,
		`{"access_token": "LEAK"}`, `{"stripe":{"apiKey":"LEAK"}}`, "?reset_code=LEAK",
	} {
		if got := masker.Mask(text); strings.Contains(got, "LEAK") || strings.Contains(got, "S3CRET") || strings.Contains(got, "b#c") || !strings.Contains(got, Masked) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestMaskLeavesDataAlone(t *testing.T) {
	masker := NewMasker("app")
	for _, text := range []string{
		`{"token": "BTC", "secret": true, "sig": 3}`, "Ana Lima, ana@example.com", "https://example.com:8080/a?b=1", "passenger=3", "design=x",
		"compass: north", "applied for an apple", "the password policy changed", "WHERE token_count=3", "10:30 @ the office",
	} {
		if got := masker.Mask(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestOnlyWhatCannotBeOrdinaryIsSearchedFor(t *testing.T) {
	for password, weak := range map[string]bool{
		"app": true, "postgres": true, "Administrator": true, "PRODUCTION": true, "app_user": true, "sales_2024": true,
		"12345678": true, "19.99": true, "Geschäftsjahr": true, "a-b": true,
		"S3CRET": false, "hunter2secret": false, "my-db-password": false, "correcthorsebatterystaple": false, "qWeRtYuI": false,
	} {
		text := "admin root " + password + " secret"
		if kept := NewMasker(password).Mask(text) == text; IsWeak(password) != weak || kept != weak {
			t.Errorf("%q: weak is %t, and it was kept: %t", password, IsWeak(password), kept)
		}
	}
}

func TestNamesOfCredentials(t *testing.T) {
	for want, names := range map[bool]string{
		true: `password PasswordHash encrypted_password userpassword pwd reset_token accessToken oauth2Token api_key APIKey
			APIKeys client_secret private_key totp_secret recovery_codes salt cvv user_pass user_activation_key remember_digest
			tokens SecurityStamp otp_backup_codes ssn_ciphertext hashed_key token_hash invite_code authtoken_token.key
			otp_totp_totpdevice.key account_emailconfirmation.key oauth2_provider_grant.code django_session.session_data
			sessions.payload oauth_access_tokens.id Verification.value organizationinvitation.guid api_keys.digest
			licenses.key certificates.key live_streams.key account_join_codes.code share_key users.confirmation_code
			invite_link slack_webhook_url webhooks.url tools.custom_headers payment_gateways.config env_vars.value
			verification_digest
			oauth_config_cipher team_invitations.uuid invites.uuid webhooks.headers http_requests.headers`,
		false: `id key passenger pass_rate secretary password_changed_at token_count input_tokens has_password is_secret
			api_key_id sort_key salt_grams token_url boarding_pass postal_code customer_key public_key commit_hash email_digest
			settings.key commits.hash countries.code sessions.id sessions.title api_keys.name monkeys.code turkeys.value
			securities.code licenses.code projects.key password_timeout pages.url reports.column_headers widgets.config
			variables.value teams.uuid confirmation_code bookings.confirmation_code tls_cipher ssl_cipher reports.headers
			invitees.uuid password_protected password_iterations`,
	} {
		for name := range strings.FieldsSeq(names) {
			got := NamedLikeCredential(name)
			if table, column, found := strings.Cut(name, "."); found {
				got = NamedLikeCredentialIn(table, column)
			}
			if got != want {
				t.Errorf("%s: got %t", name, got)
			}
		}
	}
}
