package egress

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

const masked = "[masked]"

// Masker removes credentials from text. For the secrets that it was given this is a guarantee, in their plain,
// URL-escaped and JSON-escaped forms. The rest goes by names and shapes, so it is a courtesy: what must not be read
// belongs behind the fence.
type Masker struct {
	secrets []string
	long    []string
	short   *regexp.Regexp
	// hasNumber is whether a secret could be part of a whole number.
	hasNumber bool
}

// minBareSecret is the length under which a secret is masked only as a whole word. Masking the password "app" inside
// "applied" would wreck the schema, and spell the password out by its gaps.
const minBareSecret = 8

// NewMasker returns a Masker that also knows these secrets.
func NewMasker(secrets ...string) *Masker {
	m := &Masker{secrets: slices.Clone(secrets)}
	var short []string
	for _, secret := range secrets {
		m.hasNumber = m.hasNumber || secret != "" && strings.Trim(secret, "-0123456789") == ""
		switch {
		case len(secret) >= minBareSecret:
			m.long = append(m.long, spellings(secret)...)
		case secret != "":
			for _, spelling := range spellings(secret) {
				short = append(short, wholeWord(spelling))
			}
		}
	}
	// A secret may contain another.
	slices.SortFunc(m.long, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	if len(short) > 0 {
		m.short = regexp.MustCompile(strings.Join(short, "|"))
	}
	return m
}

// orNew returns m if it is not nil and knows all of the secrets.
func (m *Masker) orNew(secrets []string) *Masker {
	if m == nil || slices.ContainsFunc(secrets, func(secret string) bool { return secret != "" && !slices.Contains(m.secrets, secret) }) {
		return NewMasker(secrets...)
	}
	return m
}

func spellings(secret string) []string {
	forms := []string{secret}
	for _, escaped := range []string{url.QueryEscape(secret), url.PathEscape(secret), url.UserPassword("", secret).String()[1:]} {
		forms = append(forms, escaped, strings.ReplaceAll(escaped, "+", "%20"), patterns().percent.ReplaceAllStringFunc(escaped, strings.ToLower))
	}
	for _, escapeHTML := range []bool{false, true} {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(escapeHTML)
		_ = encoder.Encode(secret) // a string always encodes
		form := strings.TrimSuffix(encoded.String(), "\"\n")[1:]
		withSlashes := strings.ReplaceAll(form, "/", `\/`)
		forms = append(forms, form, asciiJSON(form), withSlashes, asciiJSON(withSlashes))
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// asciiJSON escapes what is not ASCII, as many JSON writers do.
func asciiJSON(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

func wholeWord(text string) string {
	pattern := regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD"))
	if patterns().wordByte.MatchString(text[:1]) {
		pattern = `\b` + pattern
	}
	if patterns().wordByte.MatchString(text[len(text)-1:]) {
		pattern += `\b`
	}
	return pattern
}

// Mask returns text without credentials.
func (m *Masker) Mask(text string) string {
	text = m.MaskSecrets(text)
	if !strings.Contains(text, ":") && !strings.Contains(text, "=") {
		return text
	}
	lower := strings.ToLower(text)
	for _, shape := range patterns().shapes {
		if slices.ContainsFunc(shape.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = shape.pattern.ReplaceAllString(text, shape.replacement)
		}
	}
	return text
}

// MaskSecrets removes only the known secrets. It suits text that stays on this machine, such as the ledger's.
func (m *Masker) MaskSecrets(text string) string {
	for _, secret := range m.long {
		text = strings.ReplaceAll(text, secret, masked)
	}
	if m.short != nil {
		text = m.short.ReplaceAllLiteralString(text, masked)
	}
	return text
}

func namedLikePassword(column string) bool { return patterns().passwordColumn.MatchString(column) }

// shape is a form that credentials take. Its pattern is tried only on text that holds one of the hints.
type shape struct {
	hints       []string
	pattern     *regexp.Regexp
	replacement string
}

type maskPatterns struct {
	shapes                            []shape
	passwordColumn, percent, wordByte *regexp.Regexp
}

var patterns = sync.OnceValue(func() maskPatterns {
	const (
		password = `(?:[\w.-]*(?:password|passwd|passphrase|pwd)s?(?:[_-]?(?:hash|digest|salt|plain|text|confirm\w*|\d))?|(?:\w+[_.-])?pass)`
		secret   = `(?:[\w.-]*(?:token|secret|signature|credential|(?:api|access|private|secret|account)[_-]?key)s?|(?:\w+[_.-])?(?:sig|auth|jwt))`
		// A quoted value that never closes is masked to the end.
		quoted = `\\"(?:[^\\]|\\\\\\"|\\[^"])*(?:\\")?|"(?:[^"\\]|\\.)*"?|'(?:[^']|'')*'?`
	)
	passwordHints := []string{"pass", "pwd"}
	return maskPatterns{
		shapes: []shape{
			// A raw password may hold @, # or /, so it runs to the last @.
			{[]string{"@"}, regexp.MustCompile(`(?i)([a-z][a-z0-9+.-]*:\\?/\\?/[^\s:/@"]*:)[^\s"]*@`), "${1}" + masked + "@"},
			{[]string{"@tcp(", "@unix("}, regexp.MustCompile(`([\w.-]+:)\S*@(tcp|unix)\(`), "${1}" + masked + "@${2}("},
			{passwordHints, regexp.MustCompile(`(?is)(\\?["']` + password + `\\?["']\s*(?::|=>)\s*)(?:` + quoted + `|\[[^\]]*\]?|\{[^}]*\}?|[^\s,}\]]+)`), `${1}"` + masked + `"`},
			{passwordHints, regexp.MustCompile(`(?is)\b(` + password + `[ \t]*[=:][ \t]*)(?:` + quoted + `|[^\s&;]+)`), "${1}" + masked},
			{[]string{"="}, regexp.MustCompile(`(?is)\b(` + secret + `=)(?:` + quoted + `|[^\s&;"']+)`), "${1}" + masked},
		},
		passwordColumn: regexp.MustCompile(`(?i)(?:^|[^a-z])` + password + `\W*$`),
		percent:        regexp.MustCompile(`%[0-9A-F]{2}`),
		wordByte:       regexp.MustCompile(`^\w$`),
	}
})
