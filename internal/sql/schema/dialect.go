package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// Dialect is a flavour of SQL. Each engine supplies its own, and other code asks what it does, never which it is.
// The zero value quotes as standard SQL does.
type Dialect struct {
	// Name is spelled as people and models know it.
	Name string
	// Engine is the name of its family, by which a test case asks for it.
	Engine string
	// Advice tells a model, in a sentence or two, what it would otherwise get wrong.
	Advice string

	Syntax

	// FoldsNames means that a name outside quotes is read in lower case.
	FoldsNames bool
	// Reserved lists, between spaces, the words that it reserves beyond the usual ones.
	Reserved string
	// LooseTypes means that any column can hold any value, whatever its declared type.
	LooseTypes bool
	// StrictTypes means that text must be cast before it is compared with a number or a date.
	StrictTypes bool
	// DateArithmetic means that date + 1 is the next day, and that one time minus another is the span between them.
	DateArithmetic bool
	// NamesColumns means that a query reaches a column only by its name or a star. Elsewhere a table's alias can stand
	// for its whole row, or rename its columns.
	NamesColumns bool
	// InfersParameters means that a parameter takes its type from what stands around it.
	InfersParameters bool
	// Globs means that LIKE ignores case, and that GLOB does not.
	Globs bool
	// AsText follows a value to make it plain text, where LIKE ignores case for some other type.
	AsText string
	// ByBytes follows any value to make it equal only the very same text, if the dialect has such a thing.
	ByBytes string
	// DividesExactly means that one integer divided by another keeps its fraction.
	DividesExactly bool
	Vectors        Vectors
	Calendar       Calendar
}

// Calendar is how a dialect works with days. In each form, @ stands for the operand and # for a count.
type Calendar struct {
	// Literal is a day from its ISO text, and DayOf the day of a time in the session's zone.
	Literal, DayOf string
	// These give the first day of the period that a day lies in. A week starts on Monday.
	Day, Week, Month, Quarter, Year string
	AddDays, AddMonths              string
}

// Syntax is how a dialect's text is read.
type Syntax struct {
	// NameQuotes are the marks that open a quoted name, the usual one first. A " that is not among them opens text.
	NameQuotes string
	// Parameters are the marks that start a parameter, besides :name and $1.
	Parameters string
	// BackslashEscapes means that \' does not end a text.
	BackslashEscapes bool
	// EscapeForms means that it has $tag$text$tag$, E'text' and U&"name".
	EscapeForms bool
	// TextAsName means that 'text' is taken for a name where only a name can stand.
	TextAsName bool
	// HashComments means that # starts a comment, and that -- does so only before a space.
	HashComments bool
	// ExecutableComments means that the server runs what stands in /*! */.
	ExecutableComments bool
	NestedComments     bool
	// ReturnEndsComment means that a carriage return ends a line's comment, as a line feed does.
	ReturnEndsComment bool
	// TildeMatches means that a ~ b matches a regular expression.
	TildeMatches bool
	// WordOperators means that it has DIV, MOD, XOR and INTERVAL n DAY.
	WordOperators bool
	// Plain means that package read can parse it as it is written, with nothing respelled.
	Plain bool
}

// Vectors is how a dialect measures the distance between vectors.
type Vectors int

// The ways of measuring.
const (
	NoVectors       Vectors = iota
	VectorFunctions         // functions, on text and blobs
	VectorOperators         // operators, on types of their own that an index can sort
)

func (d Dialect) String() string { return d.Name }

// MarshalText makes a dialect its name in JSON.
func (d Dialect) MarshalText() ([]byte, error) { return []byte(d.Name), nil }

// UnmarshalText recovers the name alone.
func (d *Dialect) UnmarshalText(name []byte) error {
	*d = Dialect{Name: string(name)}
	return nil
}

// Quote returns name as a quoted identifier.
func (s Syntax) Quote(name string) string { return enclose(name, cmp.Or(s.NameQuotes, `"`)[:1]) }

// QuoteText returns text as a string literal.
func (s Syntax) QuoteText(text string) string {
	if s.BackslashEscapes {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	return enclose(text, "'")
}

func enclose(text, mark string) string {
	return mark + strings.ReplaceAll(text, mark, mark+mark) + mark
}

// OtherQuotings returns each way to quote name besides Quote's.
func (s Syntax) OtherQuotings(name string) (quoted []string) {
	for _, mark := range cmp.Or(s.NameQuotes, `"`)[1:] {
		if mark != '[' {
			quoted = append(quoted, enclose(name, string(mark)))
		} else if !strings.Contains(name, "]") {
			quoted = append(quoted, "["+name+"]")
		}
	}
	if s.TextAsName {
		quoted = append(quoted, s.QuoteText(name))
	}
	if s.EscapeForms {
		var escaped strings.Builder
		for _, r := range name {
			fmt.Fprintf(&escaped, `\+%06X`, r)
		}
		quoted = append(quoted, `U&"`+escaped.String()+`"`)
	}
	return quoted
}

// Executes reports whether a token is a comment whose text the server would run.
func (s Syntax) Executes(token string) bool {
	return s.ExecutableComments && (strings.HasPrefix(token, "/*!") || strings.HasPrefix(token, "/*M!"))
}

// QuoteTable returns the table's name as a query through the fence may write it, quoted.
func (d Dialect) QuoteTable(table *Table) string { return qualified(table, d.Quote) }

// Spell returns name for a reader: quoted only where a query would have to quote it.
func (d Dialect) Spell(name string) string {
	lower := strings.ToLower(name)
	isReserved := reserved[lower] || strings.Contains(d.Reserved, " "+lower+" ")
	if !plainName.MatchString(name) || d.FoldsNames && name != lower || isReserved {
		return d.Quote(name)
	}
	return name
}

// SpellTable is Spell for a table and its schema.
func (d Dialect) SpellTable(table *Table) string { return qualified(table, d.Spell) }

func qualified(table *Table, spell func(string) string) string {
	if table.Schema == "" {
		return spell(table.Name)
	}
	return spell(table.Schema) + "." + spell(table.Name)
}

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// reserved holds the words that some dialect reserves and that people also use as names.
var reserved = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`add all and any array as asc between both by call case change check column
		condition constraint create cross current_date current_time current_timestamp current_user database default delete
		desc describe distinct do drop else end except exists explain false for foreign from function grant group groups
		having in index insert interval into is join key keys lead leading left like limit lines lock match natural not
		null offset on only option or order out over partition primary range rank read references release return right
		row rows schema select set show signal system table then to transaction trigger true union unique update usage
		user using values when where window with write`) {
		words[word] = true
	}
	return words
}()
