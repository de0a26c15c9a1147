package sqlite

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// condition returns the row filter in parentheses. attribute gives an attribute's text, or for a list its JSON.
func (r *relation) condition(attribute func(fence.Use) string) string {
	render := r.typedCondition
	if r.fed != nil {
		render = r.looseCondition
	}
	condition := "(" + listTest().ReplaceAllString(render(attribute), " COLLATE BINARY $0") + ")"
	if r.mayFail {
		return "CASE WHEN " + condition + " THEN 1 END" // so that no plan evaluates it in another order
	}
	return condition
}

// members starts the query for a list's values. The plus sign has SQLite convert them before it drops the repeated ones, or a
// virtual table would be asked for both 2 and '2', and give the row twice.
const members = "SELECT +value FROM json_each"

// listTest finds where a list's collation must go. On its values, SQLite would pass it over for an index's.
var listTest = words.Pattern(`(?i)\b(NOT\s+)?IN\s*\(\s*` + regexp.QuoteMeta(members))

// whereByCall returns the WHERE clause, if any, for a view, where there can be no parameters.
func (r *relation) whereByCall(function string) string {
	if r.Filter == nil {
		return ""
	}
	return " WHERE " + r.condition(func(use fence.Use) string { return attributeCall(function, use) })
}

// looseCondition makes an attribute compare as loose text, and a number as a number, whatever stands on the other
// side. Left alone, coalesce(level, 0) > 3 would hold for any text.
func (r *relation) looseCondition(attribute func(fence.Use) string) string {
	sql := r.Filter.Render(func(use fence.Use) string {
		switch {
		case use.List:
			return members + "(" + attribute(use) + ")"
		case use.Exact:
			return " CAST(" + attribute(use) + " AS TEXT) COLLATE BINARY "
		}
		return " " + asBound(attribute(use), use.Side) + " COLLATE " + sizeCollation + " "
	})
	sql = replaceGroups(listAsTextToo(sql), comparedNumber(), asNumber)
	if r.filterNames["collate"] {
		return sql
	}
	return replaceGroups(sql, comparesBySize(), func(operator string) string { return " COLLATE " + sizeCollation + " " + operator })
}

// comparesBySize has a group for the operator, unless it may stand between rows, which can have no collation.
var comparesBySize = words.Pattern(`(?i)\)\s*[<>]=?\s*\(\s*(?:[^s\s]|s[^e])|->>?|<>|<<|>>|([<>]|\b(?:not\s+)?between\b)`)

var comparedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:[<=>]|\b(?:is|not|between|and)\b)\s*` + numberPattern +
		`|(?:^|\(|\b(?:or|when|where|on)\b)\s*` + numberPattern)
})

// readFilter finds the names that the row filter could mention, whether it may fail, and what its attributes meet.
func (r *relation) readFilter(catalog *schema.Catalog) {
	tokens := tokensOf(r.Filter.Render(func(fence.Use) string { return " ? " }))
	r.filterNames = namesIn(tokens)
	const tokensPerTest = 4 // as in `tenant_id = ? AND`
	if len(tokens)+1 == tokensPerTest*len(r.Filter.Pinned) {
		r.pinned = slices.DeleteFunc(r.Source.ColumnNames(), func(name string) bool { return !r.Pins(name) })
	}
	named := slices.DeleteFunc(slices.Clone(catalog.Tables), func(t *schema.Table) bool {
		return t != r.Source && !r.filterNames[fold(t.Name)]
	})
	r.mayFail = callsFallible(tokens) || slices.ContainsFunc(named, func(t *schema.Table) bool {
		isComputed := func(c schema.Column) bool { return isGenerated(c) && r.filterNames[fold(c.Name)] }
		return t.View && r.Definition == "" || slices.ContainsFunc(t.Columns, isComputed) || mayFailFilter(t, r.filterNames)
	})
	for _, use := range r.Filter.Uses {
		r.operands = append(r.operands, operandOf(use, named))
	}
}

// callsFallible reports whether a condition has a function or an operator that is not known to take any value.
func callsFallible(tokens []lex.Token) bool {
	total := strings.Fields(`and or not in exists is when then else where on using from join select as between cast coalesce ifnull
		nullif iif lower upper trim ltrim rtrim length substr instr replace typeof date datetime unixepoch min max count`)
	for i, token := range tokens {
		name, isName := nameOf(token)
		next := ""
		if i+1 < len(tokens) {
			next = tokens[i+1].Text
		}
		isCall := isName && next == "(" && !slices.Contains(total, name)
		if isCall || token.Text == "-" && next == ">" || isWord(token, "regexp") || isWord(token, "escape") || isWord(token, "match") {
			return true
		}
	}
	return false
}
