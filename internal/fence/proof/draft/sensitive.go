package draft

import (
	"regexp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Everything here is a guess for the operator to review: a courtesy.

const (
	credentialReason = "a credential gives access to whoever reads it"
	identityReason   = "an identity number enables fraud"
	healthReason     = "health data is sensitive"
	specialReason    = "this is a special category of personal data"
	addressReason    = "an IP address is personal data"
)

type rule struct {
	pattern func() *regexp.Regexp
	reason  string
}

func spaced(name string) string { return strings.Join(words.Split(name), " ") }

// seams has words that are plain to see in a name that was folded to one case, such as HOMESTREETADDRESS.
var seams = strings.NewReplacer("password", " password ", "session", " session ", "phonenumber", " phone number ",
	"address", " address ", "idcard", " id card ")

func unglued(name string) string { return spaced(seams.Replace(spaced(name))) }

func anywhere(alternatives string) func() *regexp.Regexp {
	return words.Pattern(`(?:^| )(?:` + alternatives + `)s?(?: |$)`)
}

func atTheEnd(alternatives string) func() *regexp.Regexp {
	return words.Pattern(`(?:^| )(?:` + alternatives + `)(?:e?s)?$`)
}

// nameRules match the words of a column's name, with spaces between them.
var nameRules = []rule{
	{anywhere(`(?:private|internal|confidential|hr|admin|staff|manager|reviewer|moderator) ` +
		`(?:note|comment|remark|feedback|memo|text)|write ?up`), "private notes are not written for every viewer"},
	{anywhere(`ssn|social security|national (?:id|insurance)|nino|passport|tax (?:id|number)|` +
		`drivers? (?:s )?licen[cs]e|aadhaar|(?:id|identity) card`), identityReason},
	{anywhere(`iban|(?:card|cc|account|routing) (?:number|num|no)|credit card$|bank account$|sort code`),
		"payment details enable fraud"},
	{anywhere(`salary|salaries|wage|compensation|payroll|bonus$|` +
		`hourly (?:rate|pay)|(?:base|net|gross|annual) pay|pay rate`), "what a person is paid is private"},
	{anywhere(`dob|birth ?(?:date|day)|date of birth`), "a date of birth is personal data"},
	{anywhere(`diagnos[ie]s|medical|allerg(?:y|ies)|medication|disability|health (?:condition|note)|blood type`),
		healthReason},
	{anywhere(`religion|ethnicity|^race$|sexual orientation|political (?:view|affiliation)|criminal record`),
		specialReason},
	{anywhere(`ip|ip addr(?:ess)?`), addressReason},
	{anywhere(`(?:tele|cell|mobile)?phone|mobile$|(?:mobile|cell) (?:number|no)|` +
		`fax`), "a phone number is personal data"},
	{words.Pattern(`(?:^| )(?:street|addr(?:ess)?)(?: ?(?:line ?)?\d)?$`), "a street address is personal data"},
}

var harmlessName = words.Pattern(`^(?:is|has) | (?:id|type|count|verified|enabled|currency|at)$|` +
	`(?:^| )(?:e ?mail|web|mac) addr|phone (?:code|prefix)$`)

// mailbox matches a table's and a column's name, where the address is one for email.
var mailbox = words.Pattern(`mails?: (?:from |to |reply to )?address$`)

var addressLine = words.Pattern(`address(?:es)?: line ?\d$`)

// ReasonByName returns why a column's name or type suggests hiding it, or "".
func ReasonByName(table *schema.Table, column *schema.Column) string {
	if fence.HoldsCredential(table, column) {
		return credentialReason
	}
	name := unglued(column.Name)
	if addressLine().MatchString(spaced(table.Name) + ": " + name) {
		name = "address " + name
	}
	// A yes or no can give away an illness, but not a number or an address.
	isFlag := strings.HasPrefix(strings.ToLower(column.Type), "bool") || strings.EqualFold(column.Type, "tinyint(1)")
	for _, r := range nameRules {
		harmless := harmlessName().MatchString(name) && (r.reason != identityReason || !strings.HasSuffix(name, " id"))
		harmless = harmless || mailbox().MatchString(spaced(table.Name)+": "+name)
		saysLittle := isFlag && r.reason != healthReason && r.reason != specialReason
		if r.pattern().MatchString(name) && !harmless && !saysLittle {
			return r.reason
		}
	}
	switch kind := strings.ToLower(column.Type); {
	case kind == "inet":
		return addressReason
	case kind == "bytea" || strings.HasSuffix(kind, "blob"):
		return "binary data can hold anything, and answers no question"
	default:
		return ""
	}
}

var (
	credentialTable = anywhere(`password resets?|resets? token|(?:api|access|signing|private|ssh|pass) ?key|secrets|` +
		`credentials|oauth\w*|(?:auth|access|refresh|session|verification|api) ?token|(?:recovery|backup|otp) code|` +
		`(?:django|auth|login) session`)
	// Sessions and tokens may be yoga classes and coins, so those need a column that holds a credential.
	doubtfulTable = words.Pattern(`(?:session|token)s?$`)
	// A user's session that expires is a login, and may have no other credential than its id.
	login = words.Pattern(`^(?:user )?sessions?: (?:idle )?expir`)
)

// tableReason returns why a whole table should be hidden, or "".
func tableReason(table *schema.Table) string {
	name := spaced(table.Name)
	// In Redis the key is itself the token.
	keyedByOne := table.FromData &&
		(secret.NamedLikeCredential(name) || strings.HasSuffix(strings.TrimSuffix(name, "s"), "session") || name == "sess")
	isLogin := slices.ContainsFunc(table.ColumnNames(), func(column string) bool {
		return login().MatchString(name + ": " + spaced(column))
	})
	holdsOne := doubtfulTable().MatchString(name) && hasCredential(table)
	if keyedByOne || isLogin || holdsOne || credentialTable().MatchString(name) {
		return "a leaked token takes over an account"
	}
	return ""
}

func hasColumn(table *schema.Table, named func() *regexp.Regexp) bool {
	return slices.ContainsFunc(table.Columns, func(c schema.Column) bool { return named().MatchString(spaced(c.Name)) })
}

func hasCredential(table *schema.Table) bool {
	return slices.ContainsFunc(table.Columns, func(c schema.Column) bool { return fence.HoldsCredential(table, &c) })
}
