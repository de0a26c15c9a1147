package secret

import (
	"strings"

	"github.com/paddock/paddock/internal/base/words"
)

// These are the names that credentials go by, for columns, JSON keys and URL parameters alike. A " ?" stands for
// whatever may lie between two words.
const (
	passwords = `password|passwd|passphrase|passcode|pwd`
	// secrets and keys can end a longer word, as in "authtoken".
	secrets = `token|secret|credential`
	keys    = `(?:api|access|private|priv|secret|signing|encryption|session|auth|activation|confirmation|` +
		`verification|reset|recovery|licen[cs]e|master|hmac|webhook|stream|consumer|shared|crypto|app|ssh|tls|ssl|` +
		`hashed|write|cert|certificate) ?key`
	// others count only as whole words.
	others = `jwt|[th]?otp|cvv2?|cvc|bearer|mnemonic|dsn|connection ?string|security ?(?:stamp|answer)|` +
		`code ?verifier|(?:pass|pw|pin|key|remember|reset|activation|confirmation|verification|recovery) ?` +
		`(?:hash|digest)|(?:mfa|2fa) ?seed|` +
		`(?:pin|pass|recovery|backup|verification|verify|activation|reset|auth|authorization|access|` +
		`email ?change|invite|invitation|join|login|security|mfa|2fa|factor|one ?time) ?code|` +
		`share ?(?:key|code)|(?:magic|invite|invitation|join|reset|(?:pre)?signed|webhook) ?(?:link|url)`
)

var (
	credentialName = words.Pattern(`(?:^| )(?:\w*(?:` + passwords + `)(?:s|hash|salt)?|\w*(?:` + secrets + `)|` +
		`secrets|credentials|(?:access|refresh|auth|api|oauth|session|reset) ?tokens|` +
		`(?:` + keys + `|` + others + `)s?)\d*(?: |$)|^(?:pass|pw|pin|salt|tokens|cookies?|` +
		`authorization(?: header)?)$|^(?:user|login|admin|account|db|database|smtp|imap|ftp|ldap|proxy|mail\w*|` +
		`hashed) (?:pass|pw|pin)$|(?:^| )(?:auth|hash|nonce|key|in|user) salt$|^(?:encrypted|crypted) |` +
		` (?:encrypted|ciphertext)$|\w \w+ cipher$`)
	// A fact about a credential, such as when it was changed, is ordinary data.
	aboutCredential = words.Pattern(` (?:at|on|date|time|timestamp|count|ids?|type|kind|status|enabled|required|` +
		`expiry|expires|expires in|expiration|expired|ttl|timeout|lifetime|changed|sent|used|usage|limit|length|name|` +
		`symbol|price|cost|balance|amount|address|policy|strength|version|method|algorithm|attempts|endpoint|` +
		`scopes?|protected|iter|iterations|santa)$|` +
		`^(?:is|has|must|allow|require|requires|use|enable|num|max|total) |^(?:\w+ )*token ur[il]$`)

	passwordColumn = words.Pattern(`(?i)(?:^|[^a-z])` + passwordName + `\W*$`)

	// accessTable matches what a table that lets people in is called. Frameworks run words together, as in
	// "emailconfirmation".
	accessTable = words.Pattern(`(?:` + passwords + `|` + secrets + `|` + keys + `|session|confirmation|` +
		`verification|activation|invit(?:e|ation)|otp|nonce|authenticator|magic ?link|socialapp)s?(?: |$)|(?:^|` +
		` )(?:keys?|resets?|encrypted|oauth\w*|oidc|saml|sso|mfa|2fa|two ?factor|webauthn|` +
		`env(?:ironment)? var(?:iable)?|` + others + `)s?(?: |$)`)
	// bearerName matches what such a table calls the thing that is shown to get in, or what is kept for its holder.
	bearerName = words.Pattern(`^(?:(?:device|user|hashed|raw|session|plain) )?(?:key|code|hash|digest|value|seed|` +
		`nonce|guid|sid|jti|challenge|verifier|selector|validator|identifier|data|payload|sess)$`)
	// What is sent to another service, and how it is set up, holds its credentials under names of that service's own.
	headers = words.Pattern(`(?:request|custom|extra|http|auth|hook|tool|endpoint|integration|connector|server|` +
		`monitor)s? headers$`)
	serviceSide = words.Pattern(`(?:^| )(?:integration|gateway|connector|data ?source|sso|saml|oidc)s? ` +
		`(?:config|configuration|settings)$`)
	// These go in a link that is sent to someone. A booking's confirmation code only names it.
	sentInLink = words.Pattern(`(?:invit(?:e|ation)s? uuid|(?:user|account|contact|member)s? confirmation code)$`)
	// keyedBySecret matches the tables whose id is what a browser or a client holds.
	keyedBySecret = words.Pattern(`(?:^| )(?:(?:access|refresh|auth|api) ?tokens?|auth codes?)$`)
)

func spaced(name string) string { return strings.Join(words.Split(name), " ") }

// NamedLikePassword reports whether a result's column is headed as if it held passwords.
func NamedLikePassword(column string) bool { return passwordColumn().MatchString(column) }

// NamedLikeCredential reports whether a name, by itself, suggests a password, token or key.
func NamedLikeCredential(name string) bool {
	name = spaced(name)
	return credentialName().MatchString(name) && !aboutCredential().MatchString(name)
}

// NamedLikeCredentialIn reports whether a plain name, such as "key" or "code", is a credential's in this table.
func NamedLikeCredentialIn(table, column string) bool {
	table, column = spaced(table), spaced(column)
	if column == "id" {
		return keyedBySecret().MatchString(table)
	}
	// The key of a row of "licenses" is a license key.
	isTheTables := (column == "key" || column == "url" || column == "link") &&
		NamedLikeCredential(strings.TrimSuffix(table, "s")+" "+column)
	both := table + " " + column
	isTheTables = isTheTables || sentInLink().MatchString(both)
	isForService := headers().MatchString(both) || serviceSide().MatchString(both)
	return isTheTables || isForService || bearerName().MatchString(column) && accessTable().MatchString(table)
}
