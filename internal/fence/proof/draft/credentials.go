package draft

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/base/words"
)

// This file finds credentials by their values.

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
	strings.Fields("://"),
	words.Pattern(`://[^\s:/@"]*:[^\s@/"]+@|hooks\.slack\.com/services/\w|discord(?:app)?\.com/api/webhooks/\d`),
	"its values hold addresses with credentials in them",
}}

func (p *Profile) credentialIn(text string) string {
	holds := func(hint string) bool { return strings.Contains(text, hint) }
	for _, shape := range shapes {
		if slices.ContainsFunc(shape.hints, holds) && shape.pattern().MatchString(text) {
			return shape.reason
		}
	}
	for name, rest := range fields(text) {
		if !p.isNamed(name) {
			continue
		}
		if match := fieldValue().FindStringSubmatch(rest); match != nil && mayBeCredential(name, match[1]) {
			return "its values have fields that hold credentials"
		}
	}
	return ""
}

var fieldValue = words.Pattern(`^(?:>|s:\d+:)?[\s\[-]*\\?["']?([^\s"'\\&,{}\]]+)`)

// fields yields each name that text gives a value, with what follows it: in quotes, as JSON, PHP and Ruby write them;
// in a YAML document; or in a link's query. A word before a colon in prose is not one.
func fields(text string) iter.Seq2[string, string] {
	inName := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.-", r) }
	return func(yield func(name, rest string) bool) {
		for i := range len(text) {
			if text[i] != ':' && text[i] != '=' && text[i] != ';' {
				continue
			}
			spaced := strings.TrimSuffix(text[:i], " ")
			unquoted := strings.TrimRight(spaced, `"'\`)
			before := strings.TrimRightFunc(unquoted, inName)
			inLink := text[i] == '=' && (strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&"))
			isField := len(unquoted) < len(spaced) || inLink || strings.HasPrefix(text, "---")
			if isField && !yield(unquoted[len(before):], text[i+1:]) {
				return
			}
		}
	}
}

func (p *Profile) isNamed(name string) bool {
	const mostRemembered = 10_000
	named, known := p.names[name]
	if !known {
		named = secret.NamedLikeCredential(name)
	}
	if !known && len(p.names) < mostRemembered {
		p.names[strings.Clone(name)] = named
	}
	return named
}

var (
	standIn = words.Pattern(`(?i)^(?:true|false|null|nil|none|yes|no|on|off|[01]|[*x•]+|` +
		`\W*(?:filtered|redacted|masked|hidden)\W*)$`)
	amount = words.Pattern(`^[\d.]+$`)
)

// mayBeCredential judges a value that is named like one. A short word or a number is a credential only as a password,
// since a "token" may be BTC and "tokens" a count.
func mayBeCredential(name, value string) bool {
	const shortestToken = 6
	isToken := len(value) >= shortestToken && !amount().MatchString(value)
	return !standIn().MatchString(value) && (isToken || secret.NamedLikePassword(name))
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

// credential returns why a column's values suggest that it holds credentials, or "".
func (g *graph) credential(p *Profile, name string) string {
	column := p.column(name)
	if column.credential != "" || g.joins(p.table, name) || p.table.FromData {
		return column.credential
	}
	identifies := namesAThing().MatchString(spaced(name))
	if !identifies && column.mostly(isRandom) || p.mayOpenRow(column) && column.mostly(isOpaque) {
		return "its values are random text, as keys and tokens are"
	}
	return ""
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
