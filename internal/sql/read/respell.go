package read

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/token"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// The parser knows SQLite's grammar. What the other dialects add to a SELECT is respelled as SQLite of the same
// shape: x::date becomes x COLLATE c. The respelling is only ever parsed. What is run is cut from the original text.

// piece is a token and its place in the original.
type piece struct {
	lex.Token
	// word is the text in upper case, unless it is quoted.
	word       string
	start, end int
}

// respelling is the text for the parser, with the original offset for each offset at which a piece starts or ends.
type respelling struct {
	text         strings.Builder
	starts, ends map[int]int
}

type respeller struct {
	respelling
	dialect schema.Dialect
	pieces  []piece
	at      int
	// brackets has an entry for the statement, and one for each bracket that is open.
	brackets []bracket
}

type bracket struct {
	function          string
	interval, limited bool
}

func respell(dialect schema.Dialect, sql string) *respelling {
	r := &respeller{dialect: dialect, pieces: split(dialect, sql), brackets: []bracket{{}}}
	r.starts, r.ends = map[int]int{}, map[int]int{}
	for r.at < len(r.pieces) {
		text, length := r.pieces[r.at].Text, 1
		if !dialect.Plain {
			text, length = r.next()
		}
		r.emit(text, length)
	}
	return &r.respelling
}

func split(dialect schema.Dialect, sql string) []piece {
	var pieces []piece
	offset := 0
	for t := range lex.Tokens(dialect, sql) {
		p := piece{Token: t, start: offset, end: offset + len(t.Text)}
		offset = p.end
		if t.Kind == lex.Word || t.Kind == lex.Symbol {
			p.word = strings.ToUpper(t.Text)
		}
		if !t.IsBlank() {
			pieces = append(pieces, p)
		}
	}
	return pieces
}

// emit writes text in place of the next pieces.
func (r *respeller) emit(text string, pieces int) {
	first, last := r.pieces[r.at], r.pieces[min(r.at+pieces, len(r.pieces))-1]
	changed := text != first.Text
	if changed || r.peek(-1).end != first.start {
		r.text.WriteByte(' ')
	}
	r.starts[r.text.Len()] = first.start
	r.text.WriteString(text)
	r.ends[r.text.Len()] = last.end
	if changed {
		r.text.WriteByte(' ')
	}
	r.at += pieces
}

func (r *respeller) peek(ahead int) piece {
	if i := r.at + ahead; 0 <= i && i < len(r.pieces) {
		return r.pieces[i]
	}
	return piece{}
}

// ahead reports whether these words come next, from an offset.
func (r *respeller) ahead(offset int, wanted ...string) bool {
	for i, word := range wanted {
		if r.peek(offset+i).word != word {
			return false
		}
	}
	return true
}

// past returns the offset after the bracket that opens at an offset, or that offset if none opens there.
func (r *respeller) past(offset int) int {
	if !words.Among(r.peek(offset).word, "( [") {
		return offset
	}
	for depth := 0; r.at+offset < len(r.pieces); offset++ {
		if word := r.peek(offset).word; words.Among(word, "( [") {
			depth++
		} else if words.Among(word, ") ]") {
			depth--
			if depth == 0 {
				return offset + 1
			}
		}
	}
	return offset
}

const (
	// suffix stands for anything that follows a value and leaves it one value, and prefix for what precedes one.
	suffix = "COLLATE c"
	prefix = "+"

	timeUnits = "MICROSECOND SECOND MINUTE HOUR DAY WEEK MONTH QUARTER YEAR " +
		"YEAR_MONTH DAY_HOUR DAY_MINUTE DAY_SECOND HOUR_MINUTE HOUR_SECOND MINUTE_SECOND"
)

// next returns the respelling of what comes next, and how many pieces that covers.
func (r *respeller) next() (text string, pieces int) {
	switch p := r.peek(0); {
	case p.Kind == lex.String:
		return schema.Syntax{}.QuoteText(unquote(r.dialect, p.Text)), 1
	case p.Kind == lex.Symbol:
		return r.symbol()
	case p.Kind != lex.Word:
		return p.Text, 1
	case r.peek(-1).word == "." && isKeyword(p.word):
		return `"` + p.Text + `"`, 1
	}
	for _, rule := range []func() (string, int){r.clause, r.value, r.argument} {
		if text, pieces := rule(); pieces > 0 {
			return text, pieces
		}
	}
	return r.peek(0).Text, 1
}

func isKeyword(word string) bool { return token.Lookup(word) != token.ID }

func (r *respeller) innermost() *bracket { return &r.brackets[len(r.brackets)-1] }

// operators are longest first.
var operators = [][2]string{
	{"<=>", "IS"}, {"!~*", "NOT REGEXP"}, {"#>>", "->>"}, {"<->", "-"}, {"!~", "NOT REGEXP"}, {"~*", "REGEXP"}, {"#>", "->"},
	{"@>", "MATCH"}, {"<@", "MATCH"}, {"@@", "MATCH"}, {"&&", "MATCH"}, {"?|", "MATCH"}, {"?&", "MATCH"}, {"?", "MATCH"}, {"^", "*"},
}

func (r *respeller) symbol() (string, int) {
	for _, operator := range operators {
		if r.ahead(0, strings.Split(operator[0], "")...) {
			return operator[1], len(operator[0])
		}
	}
	switch word := r.peek(0).word; {
	case word == "::":
		return suffix, r.pastType(1)
	case word == "~" && r.dialect.TildeMatches:
		return "REGEXP", 1
	case word == "[" && r.peek(-1).word != "ARRAY":
		return suffix, r.past(0)
	case r.ahead(0, "(", ")") && words.Among(r.peek(-1).word, "( ,"):
		return "NULL", 2 // the empty grouping set
	case r.ahead(0, ")", "WITHIN", "GROUP", "("):
		return "", 4
	case word == "(" || word == "[":
		r.brackets = append(r.brackets, bracket{function: r.peek(-1).word})
		if r.startsArm() {
			return "SELECT * FROM (", 1
		}
		return "(", 1
	case word == ")" || word == "]":
		r.brackets = r.brackets[:max(len(r.brackets)-1, 1)]
		return ")", 1
	default:
		return r.peek(0).Text, 1
	}
}

// startsArm reports whether a bracket holds one SELECT of a UNION, which SQLite allows only as a subquery.
func (r *respeller) startsArm() bool {
	const setOperators = "UNION EXCEPT INTERSECT"
	before := r.peek(-1).word
	follows := r.at == 0 || words.Among(before, setOperators) || r.ahead(-2, "UNION", "ALL")
	return r.peek(1).word == "SELECT" &&
		(follows || words.Among(before, "( )") && words.Among(r.peek(r.past(0)).word, setOperators))
}

// pastType returns the offset after the name of a type.
func (r *respeller) pastType(offset int) int {
	offset++
	if words.Among(r.peek(offset).word, "PRECISION VARYING") {
		offset++
	}
	offset = r.past(offset)
	if words.Among(r.peek(offset).word, "WITH WITHOUT") && r.ahead(offset+1, "TIME", "ZONE") {
		offset += 3
	}
	return r.past(offset)
}

func (r *respeller) clause() (string, int) {
	switch p := r.peek(0); {
	case r.ahead(0, "DISTINCT", "ON", "("):
		return "DISTINCT", r.past(2)
	case r.ahead(0, "WITH", "ROLLUP"):
		return ", rollup()", 2
	case r.ahead(0, "GROUPING", "SETS"):
		return "rollup", 2
	case p.word == "LATERAL":
		return "", 1
	case p.word == "STRAIGHT_JOIN":
		return "JOIN", 1
	case p.word == "LIMIT":
		return r.limit(), 1
	case words.Among(p.word, "ROW ROWS") && r.peek(-2).word == "OFFSET":
		return "", 1
	case p.word == "OFFSET" && !r.innermost().limited:
		return r.limit() + " -1 OFFSET", 1
	case p.word == "FETCH" && words.Among(r.peek(1).word, "FIRST NEXT"):
		return r.fetch()
	case !isKeyword(p.word) && r.peek(1).word == "(" && (r.peek(-1).word == ")" || r.ahead(-2, ")", "AS")) && r.namesColumns():
		return p.Text, r.past(1)
	}
	return "", 0
}

// namesColumns reports whether the bracket after an alias holds only names.
func (r *respeller) namesColumns() bool {
	inside := r.pieces[r.at+2 : max(r.at+2, r.at+r.past(1)-1)]
	isOperator := func(p piece) bool { return p.Kind == lex.Symbol && p.word != "," }
	return !slices.ContainsFunc(inside, isOperator) && !words.Among(r.peek(0).word, "DIV MOD XOR ILIKE RLIKE INTERVAL")
}

// limit returns LIMIT, unless an OFFSET came first: the count then becomes part of that.
func (r *respeller) limit() string {
	if r.innermost().limited {
		return "+"
	}
	r.innermost().limited = true
	return "LIMIT"
}

func (r *respeller) fetch() (string, int) {
	count, length := r.peek(2).Text, 4
	if words.Among(r.peek(2).word, "ROW ROWS") {
		count, length = "1", 3
	}
	if r.ahead(length, "WITH", "TIES") {
		return r.limit() + " -1", length + 2
	}
	return r.limit() + " " + count, length + 1
}

func (r *respeller) value() (string, int) {
	word, next := r.peek(0).word, r.peek(1)
	switch {
	case word == "INTERVAL" && (next.Kind == lex.String || r.dialect.WordOperators):
		r.innermost().interval = r.dialect.WordOperators || words.Among(r.peek(2).word, timeUnits)
		return prefix, 1
	case r.innermost().interval && words.Among(word, timeUnits) && next.word != "(":
		r.innermost().interval = false
		return suffix, 1
	case words.Among(word, "DATE TIME TIMESTAMP TIMESTAMPTZ") && next.Kind == lex.String,
		words.Among(word, "ANY ALL SOME") && next.word == "(" && words.Among(r.peek(-1).word, "= < > LIKE ILIKE"),
		word == "ARRAY" && next.word == "(",
		word == "BINARY" && r.peek(-1).word != "AS":
		return prefix, 1
	case word == "TRY_CAST":
		return "CAST", 1
	case word == "ILIKE":
		return "LIKE", 1
	case word == "RLIKE":
		return "REGEXP", 1
	case r.ahead(0, "SIMILAR", "TO"):
		return "REGEXP", 2
	case r.ahead(0, "AT", "TIME", "ZONE"):
		return "||", 3
	case r.dialect.WordOperators && (words.Among(word, "DIV XOR") || word == "MOD" && next.word != "("):
		return "%", 1
	case words.Among(word, "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP ISNULL INSERT") && next.word == "(",
		words.Among(word, "TRANSACTION COMMIT NOTHING"):
		return `"` + r.peek(0).Text + `"`, 1
	}
	return "", 0
}

// argument turns the words between a function's arguments into commas.
func (r *respeller) argument() (string, int) {
	word, function := r.peek(0).word, r.innermost().function
	switch {
	case r.peek(-1).word == "(" && words.Among(function, "EXTRACT TIMESTAMPDIFF TIMESTAMPADD"),
		function == "TRIM" && words.Among(word, "BOTH LEADING TRAILING") && r.peek(1).word == "FROM":
		return "0", 1
	case function == "TRIM" && words.Among(word, "BOTH LEADING TRAILING"):
		return "0,", 1
	case words.Among(function, "EXTRACT SUBSTRING SUBSTR TRIM OVERLAY POSITION CONVERT GROUP_CONCAT") &&
		words.Among(word, "FROM FOR PLACING USING SEPARATOR"),
		function == "POSITION" && word == "IN":
		return ",", 1
	}
	return "", 0
}

// unquote returns the text of a string literal. It reads only the escapes that stand for the next character.
func unquote(dialect schema.Dialect, literal string) string {
	if literal[0] == '$' {
		tag := strings.Index(literal[1:], "$") + 2
		return literal[tag : len(literal)-tag]
	}
	bare := strings.TrimLeft(literal, "Ee")
	mark, inner := bare[:1], bare[1:len(bare)-1]
	if dialect.BackslashEscapes || bare != literal {
		return strings.NewReplacer(mark+mark, mark, `\\`, `\`, `\'`, `'`, `\"`, `"`).Replace(inner)
	}
	return strings.ReplaceAll(inner, mark+mark, mark)
}
