package vet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sqlc-dev/meyer/ast"
	"golang.org/x/text/unicode/norm"

	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
	"github.com/paddock/paddock/internal/sql/schema"
)

const (
	// mostValues is how many of a column's values are searched for the nearest, and fewValues how many are just listed.
	mostValues = 2000
	fewValues  = 6
	// mostLookups leaves probes for the other checks when a query has a long list.
	mostLookups = 12
	// longestValue leaves longer ones out. A value is quoted whole, so that a secret in it can still be masked.
	longestValue = 80
)

// checkValues looks for text in the query that no row has.
func (c *checker) checkValues() {
	nothing := foundNothing(c.query, c.result)
	for _, s := range c.query.Selects {
		visit := func(node ast.Node) bool {
			expr, _ := node.(ast.Expr)
			compared := comparisonOf(expr)
			// If every row must have the one value and there are rows, it is there.
			proven := !nothing && len(c.query.Arms) == 1 && s == c.query.Last() && compared.test == picks &&
				len(compared.against) == 1 &&
				slices.Contains(s.Filters, expr)
			if compared.subject != nil && compared.test != bounds && !proven {
				c.checkLiterals(s, expr, compared, nothing && compared.test == picks)
			}
			return true
		}
		for _, filter := range s.Filters {
			read.Walk(filter, visit)
		}
		for _, entry := range s.Columns {
			read.Walk(entry, visit)
		}
	}
}

// foundNothing reports whether the result has no rows, or is the totals of none.
func foundNothing(query *read.Query, result *table.Result) bool {
	if len(result.Rows) != 1 || !query.Last().Summarises() {
		return len(result.Rows) == 0
	}
	return !slices.ContainsFunc(result.Rows[0], func(value any) bool {
		amount, isNumber := table.Float(value)
		return value != nil && (!isNumber || amount != 0)
	})
}

// stored is where the values that a text is compared with come from: a column, a path into one, or an array's members.
type stored struct {
	*read.Select
	column read.Column
	// values is the expression that gives them, and name what they are called.
	values, name string
}

func (s stored) query(what, condition string) string {
	return s.With() + "SELECT " + what + " FROM " + s.column.Source.Text() + where(condition)
}

func storedBehind(s *read.Select, subject ast.Expr) (_ stored, ok bool) {
	columns := s.Reads(subject)
	if len(columns) != 1 || columns[0].Source.IsFunction() ||
		columns[0].Source.Inner != nil && columns[0].Source.Inner.Dependent {
		return stored{}, false
	}
	from := stored{Select: s, column: columns[0], values: s.Spell(subject), name: spaced(columns[0].Name)}
	switch e := read.Bare(subject).(type) {
	case *ast.UnaryExpr:
		from.values = "unnest(" + from.column.Text() + ")"
		return from, strings.HasPrefix(strings.ToUpper(s.Query.Text(e)), "ANY")
	case *ast.BinaryExpr:
		from.name = spaced(s.Query.Text(e.Y))
		return from, e.Op == ast.OpPtr2
	case *ast.FuncCall:
		if words.Among(read.Function(e), "json_extract json_extract_scalar json_value") {
			return from, true
		}
		ok = words.Among(read.Function(e), "lower upper trim")
	case *ast.Ident, *ast.QualifiedRef, *ast.CollateExpr, *ast.CastExpr:
		ok = true
	}
	declared := from.column.Origin().Declared()
	return from, ok && declared != nil && holdsText(declared)
}

func (c *checker) checkLiterals(s *read.Select, condition ast.Expr, compared comparison, explainsEmpty bool) {
	from, ok := storedBehind(s, compared.subject)
	like, _ := condition.(*ast.LikeExpr)
	if key, isColumn := s.Column(compared.subject); !ok && isColumn && review.ReferredTable(key) != "" {
		c.mendColumn(s, compared)
	}
	if !ok || like != nil && (like.Not || !strings.EqualFold(like.Op.Name, "like")) {
		return
	}
	for _, other := range compared.against {
		literal, ok := other.(*ast.Literal)
		if !ok || literal.Kind != ast.LitString || !strings.ContainsFunc(literal.Value, unicode.IsLetter) ||
			c.lookups == mostLookups || compared.test == excludes && isSpelledTwice(literal, compared.against) {
			continue
		}
		c.lookups++
		match := s.Spell(literal) + " = " + s.Spell(compared.subject)
		if like != nil {
			match = s.Spell(like)
		}
		if found := c.ask(from.query("1", match)+" LIMIT 1", 1); found != nil && len(found.Rows) == 0 {
			c.unmatched(from, literal, compared, explainsEmpty)
		}
	}
}

// isSpelledTwice reports whether a list has another spelling of a text, as it may have 'canceled' beside 'cancelled'.
func isSpelledTwice(text *ast.Literal, list []ast.Expr) bool {
	return slices.ContainsFunc(list, func(entry ast.Expr) bool {
		other, isLiteral := entry.(*ast.Literal)
		if !isLiteral || other == text {
			return false
		}
		_, distance := words.Closest(text.Value, []string{other.Value})
		return distance == 1 && len(text.Value) > len("void")
	})
}

func holdsText(column *schema.Column) bool {
	declared := strings.ToLower(column.Type)
	return declared == "" || len(column.Labels) > 0 ||
		!strings.HasSuffix(declared, "]") &&
			slices.ContainsFunc([]string{"char", "text", "clob", "enum", "string"},
				func(part string) bool { return strings.Contains(declared, part) })
}

// unmatched mends a text that differs from one stored value only in case, accents or spacing. For any other it offers
// the stored values that may be meant. To exclude a status that no row has yet is no fault.
func (c *checker) unmatched(from stored, literal *ast.Literal, compared comparison, explainsEmpty bool) {
	wanted := literal.Value
	if compared.pattern {
		wanted = strings.Trim(wanted, "%")
	}
	var values []string
	var complete bool
	// The gate masks such a column by its name, which a sentence has lost.
	if !secret.NamedLikeCredential(from.column.Origin().Name) && !secret.NamedLikeCredential(from.name) {
		values, complete = c.valuesLike(from, wanted)
	}
	replaced := func(value string) read.Edit {
		return read.Edit{
			Node: literal,
			Text: c.query.Catalog.Dialect.QuoteText(strings.Replace(literal.Value, wanted, value, 1)),
		}
	}
	message := fmt.Sprintf("No %s has the %s %s", nounOf(from.column.Origin().Source), from.name,
		quoteValue(table.Fit(wanted, longestValue)))
	same := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return folded(value) != folded(wanted) })
	if len(same) == 1 && same[0] != wanted {
		c.misspelled = true
		c.mend(UnmatchedValue, message, quoteValue(same[0])+" is used, as the data spells it",
			message+"; the nearest is "+quoteValue(same[0])+".", replaced(same[0]))
		return
	}
	offered, slip := nearestValues(wanted, values)
	if !slip && c.mendColumn(from.Select, compared) {
		return
	}
	level, isFew := table.Note, complete && 0 < len(values) && len(values) <= fewValues
	switch {
	case compared.test == excludes && !slip:
		return
	case len(offered) > 0:
		message += "; the nearest is " + quoteValue(offered[0])
	case isFew:
		offered = values
		message += "; the data has only " + quoteValues(values)
	}
	// Where the data has codes, a name cannot be what it calls anything.
	areCodes := complete && len(values) > 0 &&
		!slices.ContainsFunc(values, func(value string) bool { return len(value) > 3 })
	if slip || areCodes && len(wanted) > 3 || explainsEmpty && len(offered) > 0 && !isFew {
		level, c.misspelled = table.Wrong, true
		message = map[test]string{picks: "This probably misses rows. ",
			excludes: "This probably takes in too much. "}[compared.test] + message
	}
	kind := UnmatchedValue
	if explainsEmpty {
		kind = Empty
	}
	c.fault(level, kind, message, message+".")
	for _, value := range offered {
		choice := Choice{Written: wanted, Stored: value, SQL: c.query.Rewritten(replaced(value))}
		if !slices.ContainsFunc(c.report.Choices,
			func(known Choice) bool { return known.Written == wanted && known.Stored == value }) {
			c.report.Choices = append(c.report.Choices, choice)
		}
	}
}

func quoteValues(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = quoteValue(value)
	}
	return strings.Join(quoted, ", ")
}

func quoteValue(value string) string { return "'" + table.OneLine(value) + "'" }

// valuesLike returns all of a column's values, or if it has too many, those that share the start or the end of wanted.
func (c *checker) valuesLike(from stored, wanted string) (values []string, complete bool) {
	fetch := func(condition string) {
		result := c.ask(from.query("DISTINCT "+from.values, condition)+" LIMIT "+strconv.Itoa(mostValues+1), mostValues)
		complete = result != nil && !result.Truncated
		if result == nil {
			return
		}
		for _, row := range result.Rows {
			if text, ok := row[0].(string); ok && len(text) <= longestValue {
				values = append(values, text)
			}
		}
	}
	fetch("")
	if !complete && len(values) > 0 {
		letters, text := []rune(strings.ToLower(wanted)), c.query.Catalog.Dialect.QuoteText
		half, lowered := len(letters)/2, "lower("+from.values+") LIKE "
		fetch(lowered + text("%"+string(letters[:half])+"%") + " OR " + lowered + text("%"+string(letters[half:])+"%"))
		complete = false
	}
	slices.Sort(values)
	return slices.Compact(values), complete
}

// folded returns a text without its case, accents, spaces, and hyphens between letters. Other marks matter, as in A+
// and C#.
func folded(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Mn, r) || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(innerHyphen().ReplaceAllString(text, "$1$2")))
}

var innerHyphen = words.Pattern(`(\pL)-(\pL)`)

// nearestValues returns the values that wanted may stand for, the likeliest first. It is a slip if they differ only in
// case, spacing or one letter of several.
func nearestValues(wanted string, values []string) (nearest []string, slip bool) {
	plain := folded(wanted)
	if closest, ok := words.Nearest(wanted, values); ok && len(wanted) > 3 {
		_, distance := words.Closest(plain, []string{folded(closest)})
		nearest = []string{closest}
		slip = distance == 0 || distance == 1 && len(wanted) > 5 && !strings.ContainsAny(wanted, "0123456789")
	}
	shortestFirst := func(a, b string) int { return len(a) - len(b) }
	for _, value := range slices.SortedStableFunc(slices.Values(values), shortestFirst) {
		other := folded(value)
		overlaps := min(len(other), len(plain)) >= 3 &&
			(strings.Contains(other, plain) || strings.Contains(plain, other))
		if (overlaps || abbreviates(value, wanted) || abbreviates(wanted, value)) && !slices.Contains(nearest, value) &&
			len(nearest) < fewValues {
			nearest = append(nearest, value)
		}
	}
	return nearest, slip
}

// abbreviates reports whether a code starts with the initials of a name, as USA does for United States.
func abbreviates(code, name string) bool {
	initials := ""
	for _, word := range strings.Fields(name) {
		if first, _ := utf8.DecodeRuneInString(word); unicode.IsUpper(first) {
			initials += string(first)
		}
	}
	return len(initials) >= 2 && len(code) <= len(initials)+1 && strings.HasPrefix(code, initials)
}
