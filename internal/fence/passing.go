package fence

import (
	"cmp"
	"strings"

	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// A view such as `SELECT * FROM users WHERE active` reads every column, but only passes most of them on, so it can run
// without those that are hidden. Its new definition is a query through the fence like any other: a mistake here cannot
// show anything hidden.

// withoutHidden returns a view's definition with NULL for each hidden column that it only passes on, and its own names
// for those. The definition is "" if the view, or its row filter, needs something hidden for anything else.
func (r *resolution) withoutHidden(view *schema.Table, filter *Filter) (definition string, passed []string) {
	if view.Lineage.Definition == "" {
		return "", nil
	}
	absent := map[string]bool{"natural": true} // that join compares columns without naming them
	for _, ref := range view.Lineage.Reads {
		switch shown := r.shown[ref.Table]; {
		case shown == nil:
			return "", nil
		case ref.Column != "" && !shown.has(ref.Column):
			absent[strings.ToLower(ref.Column)] = true
		}
	}
	query := readSelect(r.source.Dialect, view.Lineage.Definition)
	var list []string // for a view with a *
	for i, column := range view.Columns {
		name := r.source.Dialect.Quote(column.Name)
		if absent[query.passes(view, i)] {
			passed, name = append(passed, column.Name), "NULL AS "+name
			query.replace(i, name)
		}
		list = append(list, name)
	}
	for _, name := range passed {
		absent[strings.ToLower(name)] = true
	}
	if query.byPlace && passed != nil || query.code.namesAny(absent) || filter != nil && filter.code.namesAny(absent) {
		return "", nil
	}
	definition = strings.Join(query.text, "")
	if query.starred && passed != nil {
		definition = "SELECT " + strings.Join(list, ", ") + " FROM (" + definition + "\n)"
	}
	return definition, passed
}

// inheritMasks notes which of a view's columns pass a masked column on. The same mask in the view's own rule is then
// met already. It fails if the view takes a year for the date that it was, which SQLite and MySQL would allow.
func (r *resolution) inheritMasks(view *schema.Table, shown *shownTable) error {
	masks, unmasked := map[string]Mask{}, map[string]bool{} // by the names of the columns that it reads
	for _, ref := range view.Lineage.Reads {
		name := strings.ToLower(ref.Column)
		if mask := r.shown[ref.Table].maskOn(ref.Column); mask != "" && cmp.Or(masks[name], mask) == mask {
			masks[name] = mask
		} else {
			unmasked[name] = true
		}
	}
	if len(masks) == 0 {
		return nil
	}
	query := readSelect(r.source.Dialect, view.Lineage.Definition)
	for i := range query.code {
		if query.code.isName(i) && masks[strings.ToLower(query.code.name(i))] == MaskYear && query.code.isOperand(i) {
			return derivedError(view.ID(), "the date "+query.code.name(i)+", of which a mask leaves only the year")
		}
	}
	for i, column := range view.Columns {
		source := query.passes(view, i)
		if masks[source] == "" || unmasked[source] || shown.inherited[column.Name] != "" {
			continue
		}
		shown.inherited[column.Name], r.changed = masks[source], true
		if shown.masks[column.Name] == masks[source] {
			delete(shown.masks, column.Name)
			shown.columns[column.Name] = true
		}
	}
	return nil
}

// isOperand reports whether the column named here stands beside an operator, or in a call that needs its type.
func (t tokens) isOperand(at int) bool {
	before := at - 1
	for t.is(before, ".") {
		before -= 2
	}
	operators := append([]string{"+", "-", ":", "::", "BETWEEN"}, comparing...)
	if t.is(before, operators...) || t.is(at+1, operators...) {
		return true
	}
	for depth := 0; before > 0 && (depth > 0 || !t.is(before, "SELECT", "BY")); before-- {
		switch {
		case t.is(before, ")"):
			depth++
		case t.is(before, "(") && depth > 0:
			depth--
		case t.is(before, "(") && t.isName(before-1):
			return !t.is(before-1, "MIN", "MAX", "COUNT", "SELECT", "WHERE", "AND", "OR", "ON", "WHEN", "USING")
		}
	}
	return false
}

func (t tokens) namesAny(lowerCase map[string]bool) bool {
	for i := range t {
		if t.isName(i) && lowerCase[strings.ToLower(t.name(i))] {
			return true
		}
	}
	return false
}

// outerSelect is a query, read as far as the list of its outermost SELECT.
type outerSelect struct {
	code tokens
	// text holds each token of code, with the blanks that follow it.
	text []string
	// items hold where each entry of the list starts and ends in code.
	items [][2]int
	// starred means that one is a *, which only SQLite keeps in a definition.
	starred bool
	// byPlace means that the query compares its rows whole, or refers to an entry by its number.
	byPlace bool
}

func readSelect(dialect schema.Dialect, sql string) (q outerSelect) {
	for token := range lex.Tokens(dialect, sql) {
		switch {
		case !token.IsBlank():
			q.code, q.text = append(q.code, token), append(q.text, token.Text)
		case q.text != nil:
			q.text[len(q.text)-1] += token.Text
		}
	}
	code, depth, start, clause := q.code, 0, 0, ""
	for i := range code {
		depth += code.nesting(i)
		switch {
		case depth != 0, code.is(i, ")"):
		case code.is(i, "DISTINCT", "UNION", "EXCEPT", "INTERSECT"):
			q.byPlace = true
		case code.is(i, "SELECT", "BY"):
			start, clause = i+1, strings.ToUpper(code[i].Text)
		case clause == "BY":
			q.byPlace = q.byPlace || code.is(i-1, "BY", ",") && !code.isName(i)
		case clause == "SELECT" && code.is(i, ",", "FROM"):
			q.items, q.starred = append(q.items, [2]int{start, i}), q.starred || code.is(i-1, "*")
			start = i + 1
			if code.is(i, "FROM") {
				clause = ""
			}
		}
	}
	return q
}

// passes returns, in lower case, the x of a view's column that is defined like `t.x AS y`, or "" for any other.
func (q outerSelect) passes(view *schema.Table, item int) string {
	if q.starred {
		return strings.ToLower(view.Columns[item].Name)
	}
	if item >= len(q.items) {
		return ""
	}
	at, end := q.items[item][0], q.items[item][1]
	for q.code.is(at+1, ".") {
		at += 2
	}
	if !q.code.isName(at) || at+1 != end && (at+3 != end || !q.code.is(at+1, "AS")) {
		return ""
	}
	return strings.ToLower(q.code.name(at))
}

func (q outerSelect) replace(item int, sql string) {
	if q.starred {
		return
	}
	start, end := q.items[item][0], q.items[item][1]
	for i := start; i < end; i++ {
		q.code[i], q.text[i] = lex.Token{Kind: lex.Comment}, ""
	}
	q.text[start] = " " + sql + " "
}
