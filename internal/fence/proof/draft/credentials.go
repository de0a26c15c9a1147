package draft

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// This file finds the credentials that a name alone does not give away.

// shapes are those that nothing innocent has, so one value is enough. Each is tried only on text with one of its hints.
var shapes = []struct {
	hints   []string
	pattern func() *regexp.Regexp
	reason  string
}{{
	strings.Fields("$ SHA}"),
	words.Pattern(`^(?:\$(?:2[abxy]|argon2\w*|scrypt|pbkdf2[\w-]*|wp|[156yPHS])\$|` +
		`(?:pbkdf2|argon2|bcrypt|scrypt)[\w:]*\$|\{S?SHA\})\S{8}`),
	"its values are password hashes",
}, {
	strings.Fields("-BEGIN eyJ k_live_ k_test_ sk- whsec_ ghp_ gho_ ghs_ _pat_ glpat- xox AKIA AIza Bearer"),
	words.Pattern(`-----BEGIN [A-Z ]*PRIVATE KEY|\b(?:eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.|[sr]k_(?:live|test)_\w{10}|` +
		`sk-[\w-]{20}|(?:whsec|gh[pos]|github_pat)_\w{20}|glpat-[\w-]{20}|xox[abp]-\w|AKIA[A-Z0-9]{16}|` +
		`AIza[\w-]{35}|Bearer [\w.~+/-]{16})`),
	"its values hold keys or tokens",
}, {
	strings.Fields("kty"),
	words.Pattern(`"kty\\*"[^{}]*"[dk]\\*" ?:|"[dk]\\*" ?:[^{}]*"kty\\*"`),
	"its values hold JSON web keys that are not public",
}, {
	strings.Fields("://"),
	words.Pattern(`://[^\s:/@"]*:[^\s@/"]+@|hooks\.slack\.com/services/\w|discord(?:app)?\.com/api/webhooks/\d|` +
		`://[^\s"]*[?&](?i:[\w-]*signature|sig)=[\w%+/-]{16}`),
	"its values hold addresses with credentials in them",
}}

func (p *Profile) credentialIn(text string) string {
	holds := func(hint string) bool { return strings.Contains(text, hint) }
	for _, shape := range shapes {
		if slices.ContainsFunc(shape.hints, holds) && shape.pattern().MatchString(text) {
			return shape.reason
		}
	}
	if p.hasCredentialField(text) {
		return "its values have fields that hold credentials"
	}
	return ""
}

// These names are credentials' more often than not, but too ordinary for the fence to hide them unasked.
var (
	// doubtfulName matches the key of a party or a service, what is kept for a second factor, and a link's secret part.
	doubtfulName = words.Pattern(`(?:^| )(?:(?:merchant|user|client|storage account|admin|server|service|device|` +
		`developer|application|integration|routing|subscription|deploy|ingest(?:ion)?|invite|push|sdk|enc|` +
		`stripe|paypal|aws|azure|sendgrid|mailgun|mailchimp|postmark|twilio|algolia|open ?ai|anthropic) key|[as]key|` +
		`auth|jti|webhook|(?:login|consent) challenge|(?:code|token) hmac|` +
		`view key|(?:link|guest|unsubscribe|override) (?:key|code)|` +
		`(?:signature|seed|secret|recovery) phrase|(?:mfa|2fa|two ?factor|totp) (?:\w+ )*(?:code|key|data|recover|` +
		`recovery|remember)s?|(?:share|sharing|public|guest|unsubscribe|access) (?:uuid|hash)|share (?:id|slug))$`)
	// doubtfulPlace matches a table's and a column's name, where the column has credentials among other things.
	doubtfulPlace = words.Pattern(`: (?:(?:preview |build )?env(?: vars?| variables| file)?|environment variables|` +
		`(?:\w+ )?build args|encrypted|\w+ conf|(?:\w+ )?(?:web ?)?push subscription|` +
		`auth(?:entication)? (?:\w+ )?(?:params|data|response))$|` +
		`(?:^| )(?:provider|channel|connection|destination|transport|smtp|sms|ldap|o?auth)s?:? config(?:uration)?$|` +
		`providers?: settings$|(?:slack|discord): url$|` +
		`(?:(?:user|account|admin|cart|basket|order)s?|login[\w ]*): (?:\w+ )?session id$|` +
		`(?:check|otel|otlp|proxy|api|source|destination|delivery|deliveries)s?:? headers$|` +
		`(?:^| )(?:shared \w+|(?:share|sharing|public) links?): (?:uuid|slug|hash|code)$|(?:^| )shares?: (?:uuid|slug|hash)$|` +
		`(?:^| )(?:mfa|2fa|two ?factor|totp)s?: data$`)
	// plainWord is what such a name holds when it is no credential: "production", "LDAP", "order.paid", "C-1001",
	// a number or an empty list.
	plainWord  = words.Pattern(`^(?:[a-z][a-z_-]{0,19}\d?|(?:[a-z_]+\.)+[a-z_]+|[A-Z][A-Za-z]{0,10}|[A-Z]{1,3}-?\d{1,6}|[\d.]+|\W*)$`)
	opaqueType = words.Pattern(`(?i)uuid|bytea|blob|binary`)
	grantTable = anywhere(`token|reset|invite|invitation|verification|magic link|remember|` +
		`(?:^|(?:e?mail|account|user|phone) )confirmation|(?:factor|mfa|login|auth) challenge`)
	digestName = words.Pattern(` (?:hash|digest|checksum)$`)
	admits     = words.Pattern(`expir|^(?:role|inviter|invited by)\b`)
	keyFile    = atTheEnd(`cert|certificate|key|keystore|pem|p12|pfx`)
)

// isDoubtful reports whether a column counts as a credential unless its values show that it is none.
func isDoubtful(table *schema.Table, column *schema.Column) bool {
	name := unglued(column.Name)
	// A certificate that needs a passphrase has its private key in it.
	isLocked := keyFile().MatchString(name) && slices.ContainsFunc(table.ColumnNames(), func(other string) bool {
		return strings.HasPrefix(spaced(other), name+" pass")
	})
	// What lets someone in, for a time or in a role, must have a secret. If no other column is that, the id is.
	isGrant := name == "id" && grantTable().MatchString(spaced(table.Name)) && !hasCredential(table) &&
		hasColumn(table, admits) && !hasColumn(table, doubtfulName)
	isLogin := name == "session id" && strings.HasSuffix(spaced(table.Name), "sessions") && tableReason(table) != ""
	// A credential's digest stands in for it, and so does a token's id that no two rows share.
	stem := digestName().ReplaceAllString(name, "")
	standsIn := stem != name && secret.NamedLikeCredentialIn(table.Name, stem) ||
		strings.HasSuffix(name, " token id") && isUnique(table, column.Name)
	isNamed := doubtfulName().MatchString(name) || doubtfulPlace().MatchString(spaced(table.Name)+": "+name) ||
		name != spaced(column.Name) && secret.NamedLikeCredential(name)
	fits := mayHoldText().MatchString(column.Type) || opaqueType().MatchString(column.Type)
	return fits && (isNamed || isLocked || isGrant || isLogin || standsIn)
}

var (
	// namesAThing matches what random text is called when it only identifies something. A slug is not here, since a
	// random one makes a link that lets in whoever has it.
	namesAThing = atTheEnd(`\w*id|sha\d*|md5|\w*hash|checksum|digest|etag|fingerprint|commit|revision|rev|ref|` +
		`reference|version|head|base|parent|before|after|tree|number|no|\w*name|file|path|ur[il]|image|avatar|` +
		`photo|address|wallet|by|trace|tx|transaction|charge|intent|sku|barcode|(?:public|idempotency|cache|dedupe?|` +
		`unique|lookup) key`)
	digest = words.Pattern(`^(?:\w+:|0x)?[[:xdigit:]]+$|=$`)
	// Nobody chooses a UUID, or a long word of letters and digits. "TSHIRT-2XL" and "B2B-100234" are neither.
	uuidKey, longWord = words.Pattern(`^[[:xdigit:]-]{32,}$`), words.Pattern(`[A-Za-z0-9]{10,}`)
)

// credential returns why a column seems to hold credentials, or "".
func (g *graph) credential(p *Profile, name string) string {
	column := p.column(name)
	if column.credential != "" || g.joins(p.table, name) || p.table.FromData {
		return column.credential
	}
	isJudged := len(column.values) > 0 || p.failsClosed
	if isJudged && isDoubtful(p.table, p.table.Column(name)) && !column.mostly(plainWord().MatchString) {
		return "a column of that name often holds credentials"
	}
	identifies := namesAThing().MatchString(spaced(name))
	if !identifies && column.mostly(isRandom) || p.mayOpenRow(column) && column.mostly(isOpaque) {
		return "its values are random text, as keys and tokens are"
	}
	if receives().MatchString(spaced(p.table.Name)+" "+spaced(name)) && column.mostly(hasSecretLink) {
		return "its values hold links that work for whoever has them"
	}
	return ""
}

var (
	// receives matches the names of what is called to report something. Elsewhere a random link is mostly a picture.
	receives = anywhere(`\w*hook|callback|notification|notifier|alert|heartbeat|health ?check|ping`)
	linkEnd  = words.Pattern(`://[^\s"]*/([A-Za-z0-9]{20,})(?:["?\s]|$)`)
)

func hasSecretLink(text string) bool {
	end := linkEnd().FindStringSubmatch(text)
	return end != nil && isRandom(end[1])
}

func isOpaque(text string) bool {
	word := longWord().FindString(text)
	isMixed := strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter)
	return uuidKey().MatchString(text) || isMixed && !strings.ContainsAny(text, " ./")
}

// mayOpenRow reports whether a column is named like what a link or a cookie holds to get at a row: a key, a session's
// id, or the row's own hash, as client_hash is in clients, unless that is a digest.
func (p *Profile) mayOpenRow(column columnProfile) bool {
	own, called := words.Stems(p.table.Name), spaced(column.name)
	rest := slices.DeleteFunc(words.Stems(called), func(stem string) bool { return slices.Contains(own, stem) })
	switch strings.Join(rest, " ") {
	case "id":
		return slices.Contains(own, "session") && tableReason(p.table) != ""
	case "hash":
		return !column.mostly(digest().MatchString)
	default:
		return strings.HasSuffix(" "+called, " key") && !namesAThing().MatchString(called)
	}
}

var (
	oneWord = words.Pattern(`^[\w+/=.|:-]+$`)
	longRun = words.Pattern(`[A-Za-z0-9]{20,}`)
	// A code that people type has letters of one case, so a shorter one with both, and digits, was made to be unguessable.
	shortToken = words.Pattern(`^[A-Za-z0-9]{12,}$`)
)

// isRandom reports whether text has a long run that keeps changing between digits, capitals and small letters.
func isRandom(text string) bool {
	run, changes := longRun().FindString(text), 0
	has := func(kind func(rune) bool) bool { return strings.ContainsFunc(text, kind) }
	if shortToken().MatchString(text) && has(unicode.IsUpper) && has(unicode.IsLower) && has(unicode.IsDigit) {
		run = text
	}
	for i := 1; i < len(run); i++ {
		a, b := rune(run[i-1]), rune(run[i])
		if unicode.IsDigit(a) != unicode.IsDigit(b) || unicode.IsUpper(a) != unicode.IsUpper(b) {
			changes++
		}
	}
	return changes*3 > len(run) && oneWord().MatchString(text) && !strings.Contains(text, "://")
}
