package fence

import (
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
	var list []string // for a view with a *, which only SQLite keeps
	for i, column := range view.Columns {
		name := r.source.Dialect.Quote(column.Name)
		switch {
		case query.starred && absent[strings.ToLower(column.Name)]:
			passed, name = append(passed, column.Name), "NULL AS "+name
		case !query.starred && absent[query.plainColumn(i)]:
			passed = append(passed, column.Name)
			query.replace(i, "NULL AS "+name)
		}
		list = append(list, name)
	}
	for _, name := range passed {
		absent[strings.ToLower(name)] = true
	}
	if query.code.namesAny(absent) || filter != nil && filter.code.namesAny(absent) {
		return "", nil
	}
	definition = strings.Join(query.text, "")
	if query.starred && passed != nil {
		definition = "SELECT " + strings.Join(list, ", ") + " FROM (" + definition + "\n)"
	}
	return definition, passed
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
	// items hold where each entry of the list starts and ends in code. There are none if the query compares its rows
	// whole, or refers to an entry by its number.
	items   [][2]int
	starred bool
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
	code, depth, start, clause, byPlace := q.code, 0, 0, "", false
	for i := range code {
		switch {
		case code.is(i, "("):
			depth++
		case code.is(i, ")"):
			depth--
		case depth > 0:
		case code.is(i, "DISTINCT", "UNION", "EXCEPT", "INTERSECT"):
			byPlace = true
		case code.is(i, "SELECT", "BY"):
			start, clause = i+1, strings.ToUpper(code[i].Text)
		case clause == "BY":
			byPlace = byPlace || code.is(i-1, "BY", ",") && !code.isName(i)
		case clause == "SELECT" && code.is(i, ",", "FROM"):
			q.items, q.starred = append(q.items, [2]int{start, i}), q.starred || code.is(i-1, "*")
			start = i + 1
			if code.is(i, "FROM") {
				clause = ""
			}
		}
	}
	if byPlace {
		q.items, q.starred = nil, false
	}
	return q
}

// plainColumn returns, in lower case, the column that an entry such as `t.x AS y` is, or "" for any other entry.
func (q outerSelect) plainColumn(item int) string {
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
	start, end := q.items[item][0], q.items[item][1]
	for i := start; i < end; i++ {
		q.code[i], q.text[i] = lex.Token{Kind: lex.Comment}, ""
	}
	q.text[start] = " " + sql + " "
}
