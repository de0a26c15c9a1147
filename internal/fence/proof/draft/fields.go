package draft

import (
	"iter"
	"strings"
	"unicode"

	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/base/words"
)

// This file finds credentials in text that has fields, as JSON and config files do.

var fieldValue = words.Pattern(`^(?:>|s:\d+:)?[\s\[-]*\\?["']?(?:Basic |Bearer |Token )?([^\s"'\\&,{}\]<]+)`)

func (p *Profile) hasCredentialField(text string) bool {
	// label is what the field before has called this one, as in {"name": "api_key", "value": "..."}.
	label := ""
	for name, rest := range fields(text) {
		if name == "value" {
			name = label
		}
		label = ""
		isLabel := name == "name" || name == "key"
		if !isLabel && !p.isNamed(name) {
			continue
		}
		switch match := fieldValue().FindStringSubmatch(rest); {
		case match == nil:
		case isLabel:
			label = match[1]
		case mayBeCredential(name, match[1]):
			return true
		}
	}
	return false
}

// fields yields each name that text gives a value, with what follows it: in quotes, as JSON, PHP and Ruby write them;
// as name=value; as an XML element; or on a line of a config file. A word before a colon in prose is not one.
func fields(text string) iter.Seq2[string, string] {
	inName := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.-", r) }
	return func(yield func(name, rest string) bool) {
		for i := range len(text) {
			mark := text[i]
			if mark != ':' && mark != '=' && mark != ';' && mark != '>' {
				continue
			}
			spaced := strings.TrimSuffix(text[:i], " ")
			unquoted := strings.TrimRight(spaced, `"'\`)
			before := strings.TrimRightFunc(unquoted, inName)
			name, rest := unquoted[len(before):], text[i+1:]
			var isField bool
			switch {
			case mark == '>':
				isField = strings.HasSuffix(before, "<")
			case len(unquoted) < len(spaced), strings.HasPrefix(text, "---"):
				isField = true
			case mark == '=' && len(spaced) == i:
				isField = strings.IndexAny(rest, " \r\n") != 0
			default:
				isField = mark != ';' && isSettingLine(before, name, rest)
			}
			if isField && !yield(name, rest) {
				return
			}
		}
	}
}

var (
	capitalized = words.Pattern(`^[A-Z][a-z]+$`)
	loneValue   = words.Pattern(`^ +[^\s()]+ *(?:\r?\n|$)`)
)

// isSettingLine reports whether a line has nothing but a name and one word, and does not begin as a sentence does.
func isSettingLine(before, name, rest string) bool {
	indent := strings.TrimRight(before, " \t-")
	startsLine := indent == "" || strings.HasSuffix(indent, "\n")
	return startsLine && loneValue().MatchString(rest) && !capitalized().MatchString(name)
}

// isNamed reports whether a field or a setting is named as a credential may be.
func (p *Profile) isNamed(name string) bool {
	const mostRemembered = 10_000
	named, known := p.names[name]
	if !known {
		named = secret.NamedLikeCredential(name) || doubtfulName().MatchString(spaced(name))
	}
	if !known && len(p.names) < mostRemembered {
		p.names[strings.Clone(name)] = named
	}
	return named
}

var (
	standIn = words.Pattern(`(?i)^(?:true|false|null|nil|none|yes|no|on|off|[01]|[*x•]+|\$[a-z_]*|[?=]|%s?|` +
		`\W*(?:filtered|redacted|masked|hidden)\W*)$`)
	amount = words.Pattern(`^[\d.]+$`)
)

// mayBeCredential judges a value that is named like one. A short word or a number is a credential only as a password,
// since a "token" may be BTC and "tokens" a count.
func mayBeCredential(name, value string) bool {
	const shortestToken = 6
	if standIn().MatchString(value) || plainWord().MatchString(value) && !secret.NamedLikeCredential(name) {
		return false
	}
	return len(value) >= shortestToken && !amount().MatchString(value) || secret.NamedLikePassword(name)
}
