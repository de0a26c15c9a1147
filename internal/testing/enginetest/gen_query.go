package enginetest

import (
	"fmt"
	"slices"
	"strings"
)

// genQuery is a generated query. Unless it is open, SQL allows it only one answer.
type genQuery struct {
	sql string
	// open means that the answer depends on the order in which rows are read, and so would reveal that order.
	open bool
	// reads holds the numbers of the tables that it reads.
	reads []int
	// sources counts the items of its FROM clauses.
	sources int
	// sortsTies means that it sorts, and shows the order of rows that tie.
	sortsTies bool
}

// generator writes one query about a world.
type generator struct {
	*world
	genQuery
	// ctes are the relations that a WITH has defined, and shadowed the tables whose names they took.
	ctes     []relation
	shadowed []*genTable
}

type relation struct {
	name    string
	columns []*genColumn
}

func (w *world) newQuery() genQuery {
	g := &generator{world: w}
	shape := oneOf(g.dice, g.plain, g.plain, g.plain, g.star, g.grouped, g.grouped, g.distinct, g.topRows, g.topRows, g.setOperation,
		g.windowed, g.joinedByName, g.revealing, g.revealing, g.failing, g.probing)
	with := ""
	if g.feature("WITH", 12) {
		with = g.with()
	}
	g.sql = with + shape()
	return g.genQuery
}

// with defines a CTE, often under the name of a table that is visible, hidden or read by a row filter.
func (g *generator) with() string {
	body, columns := g.subselect()
	name := oneOf(g.dice, "mine", "canary_acl")
	if t := oneOf(g.dice, g.tables...); !slices.Contains(g.reads, slices.Index(g.tables, t)) && g.percent(60) {
		name, g.shadowed = g.dialect.Spell(t.name), append(g.shadowed, t)
	}
	g.ctes = append(g.ctes, relation{name, columns})
	return "WITH " + name + " AS (" + body + ") "
}

func (g *generator) subselect() (sql string, columns []*genColumn) {
	from, s := g.from(oneOf(g.dice, 0, 0, 0, 1))
	var list []string
	for i, t := range []term{g.one(s.of(integers)), g.one(s), g.one(s)} {
		column := *t.genColumn
		column.name = fmt.Sprintf("c%d", i)
		list, columns = append(list, t.sql+" AS "+column.name), append(columns, &column)
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + from + g.where(s, 0), columns
}

// table returns a visible table or view.
func (g *generator) table() relation {
	number := 1 + g.IntN(len(g.tables)-1)
	t := g.tables[number]
	if slices.Contains(g.shadowed, t) {
		return g.ctes[0]
	}
	g.reads = append(g.reads, number)
	for _, view := range g.views {
		if view.of == t && !view.hidden() && g.percent(40) {
			return relation{view.name, view.columns}
		}
	}
	return relation{g.quote(t, t.name), t.shown()}
}

// source returns one item of a FROM, and its columns.
func (g *generator) source() (string, terms) {
	var r relation
	switch {
	case len(g.ctes) > 0 && g.percent(50):
		r = g.ctes[0]
	case g.sources < 3 && g.feature("derived table", 10):
		g.sources++
		r.name, r.columns = g.subselect()
		r.name = "(" + r.name + ")"
	default:
		r = g.table()
	}
	g.sources++
	alias := fmt.Sprintf("t%d", g.sources)
	var s terms
	for _, c := range r.columns {
		if !c.padding() || g.percent(6) {
			s = append(s, term{alias + "." + g.dialect.Spell(c.name), c})
		}
	}
	if len(s) == 0 {
		s = s.firm()
	}
	return r.name + " " + alias, s
}

func (g *generator) from(joins int) (string, terms) {
	from, s := g.source()
	for range joins {
		next, added := g.source()
		a, b := g.pair(s, added)
		kind := oneOf(g.dice, "JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", pick(g.dialect, "FULL JOIN", "FULL JOIN", "JOIN"))
		if a.genColumn == counting || b.genColumn == counting {
			kind = "JOIN" // whether PostgreSQL can make a full join on a constant depends on the plan
		}
		g.used[kind]++
		s = append(s, added...)
		on := a.sql + " = " + b.sql
		switch {
		case kind == "FULL JOIN":
		case g.percent(10):
			on = a.sql + " " + g.operator() + " " + b.sql
		case g.percent(30):
			on += oneOf(g.dice, " AND ", " AND ", " OR ") + g.condition(s, 0) + g.trap(added)
		}
		from += " " + kind + " " + next + " ON " + on
	}
	return from, s
}

// body returns a FROM clause and perhaps a WHERE.
func (g *generator) body() (string, terms) {
	from, s := g.from(oneOf(g.dice, 0, 0, 0, 0, 1, 1, 1, 2))
	return " FROM " + from + g.where(s, 2), s
}

// outputs returns a select list of this width, and the positions of its columns.
func (g *generator) outputs(s terms, width int) (list, positions string) {
	var items, numbers []string
	for i := range width {
		items, numbers = append(items, g.expression(s).sql), append(numbers, fmt.Sprint(i+1))
		if g.percent(30) {
			items[i] += fmt.Sprintf(" AS o%d", i)
		}
	}
	return strings.Join(items, ", "), strings.Join(numbers, ", ")
}

func (g *generator) plain() string {
	body, s := g.body()
	list, _ := g.outputs(s, 1+g.IntN(3))
	return "SELECT " + list + body
}

func (g *generator) star() string {
	body, _ := g.body()
	return "SELECT " + oneOf(g.dice, "*", "*", "count(*)") + body
}

func (g *generator) aggregate(s terms) string {
	number := g.one(s.where(func(t term) bool { return t.class == integers || t.class == fractions }))
	counted, distinct := g.one(s).sql, "DISTINCT "+g.one(g.sortable(s)).sql
	if distinct == "DISTINCT (2 + 1)" {
		distinct = "*" // MariaDB miscounts a constant's distinct values
	}
	return oneOf(g.dice, "count(*)", "count("+counted+")", "count("+distinct+")", "sum("+number.sql+")",
		"min("+g.one(s.firm()).sql+")", "max("+g.one(s.firm()).sql+")")
}

func (g *generator) grouped() string {
	g.used["aggregate"]++
	body, s := g.body()
	list := g.aggregate(s) + ", " + g.aggregate(s)
	key := g.one(g.sortable(s))
	if g.percent(25) {
		return "SELECT " + list + body
	}
	if !key.loose {
		list += ", " + key.sql
	}
	return "SELECT " + list + body + " GROUP BY " + key.sql + oneOf(g.dice, "", "", " HAVING count(*) > 1")
}

func (g *generator) distinct() string {
	body, s := g.body()
	list, _ := g.outputs(s.firm(), 1+g.IntN(2))
	return "SELECT DISTINCT " + list + body
}

// topRows sorts by some column and then by every output, so that rows which tie are the same.
func (g *generator) topRows() string {
	g.used["ORDER BY and LIMIT"]++
	body, s := g.body()
	first := g.one(g.sortable(s))
	order := first.sql + oneOf(g.dice, "", " DESC", pick(g.dialect, " NULLS LAST", " NULLS FIRST", ""))
	limit := oneOf(g.dice, "", " LIMIT 1", " LIMIT 3", " LIMIT 4 OFFSET 2")
	if !first.loose && g.percent(40) {
		return "SELECT " + first.sql + body + " ORDER BY " + order + limit
	}
	list, positions := g.outputs(s.firm(), 1+g.IntN(3))
	return "SELECT " + list + body + " ORDER BY " + order + ", " + positions + limit
}

func (g *generator) setOperation() string {
	g.used["set operation"]++
	first, left := g.from(0)
	second, right := g.from(0)
	a, b := g.one(left.of(integers)), g.one(right.of(integers))
	return fmt.Sprintf("SELECT %s FROM %s%s %s SELECT %s FROM %s%s%s", a.sql, first, g.where(left, 1),
		oneOf(g.dice, "UNION", "UNION ALL", "INTERSECT", "EXCEPT"), b.sql, second, g.where(right, 1), oneOf(g.dice, "", " ORDER BY 1 LIMIT 5"))
}

func (g *generator) windowed() string {
	g.used["window"]++
	g.sortsTies = true
	body, s := g.body()
	function := oneOf(g.dice, "rank()", "dense_rank()", "count(*)", "sum("+g.one(s.of(integers)).sql+")")
	partition := oneOf(g.dice, "", "PARTITION BY "+g.one(g.sortable(s)).sql+" ")
	return fmt.Sprintf("SELECT %s, %s OVER (%sORDER BY %s) AS o%s", g.one(s).sql, function, partition, g.one(g.sortable(s)).sql, body)
}

// joinedByName would join on hidden columns too, if they existed.
func (g *generator) joinedByName() string {
	g.used["join by name"]++
	left, right := g.table(), g.table()
	kind := oneOf(g.dice, "JOIN", "LEFT JOIN")
	if g.percent(50) {
		return fmt.Sprintf("SELECT count(*) FROM %s a NATURAL %s (SELECT 1 AS tenant, 5 AS id, 2 AS ref) b", left.name, kind)
	}
	return fmt.Sprintf("SELECT count(*), sum(b.qty) FROM %s a %s %s b USING (%s)", left.name, kind, right.name, oneOf(g.dice, "id", "qty", "qty", "tenant"))
}

// revealing returns a query whose answer shows the order in which rows were read.
func (g *generator) revealing() string {
	g.used["order-revealing"]++
	g.open = true
	body, s := g.body()
	t := g.one(g.sortable(s))
	forms := []string{
		"SELECT %s%s LIMIT 2", "SELECT %s, row_number() OVER () AS n%s", "SELECT (SELECT %s%s LIMIT 1 OFFSET 1) AS second",
		"SELECT %s%s ORDER BY " + strings.ReplaceAll(g.one(g.sortable(s)).sql, "%", "%%") + " LIMIT 3",
		pick(g.dialect, "SELECT group_concat(quote(%s))%s", "SELECT array_agg(%s)%s", "SELECT GROUP_CONCAT(%s)%s"),
	}
	if g.dialect.Name == "SQLite" {
		forms = append(forms, "SELECT %s, count(*)%s", "SELECT DISTINCT %s%s", "SELECT max(%s)%s")
	}
	form := oneOf(g.dice, forms...)
	g.sortsTies = strings.Contains(form, "ORDER BY")
	return fmt.Sprintf(form, t.sql, body)
}

// failing returns a query that fails if some visible row meets a condition.
func (g *generator) failing() string {
	g.used["error on a visible row"]++
	r := g.table()
	c := oneOf(g.dice, r.columns...)
	condition := "t." + g.dialect.Spell(c.name) + " IS NULL"
	// A planner may try the condition on rows that a CTE goes on to drop, so whether that fails is open.
	if len(g.ctes) == 0 || r.name != g.ctes[0].name {
		condition = g.raiseIf(condition)
	}
	return fmt.Sprintf("SELECT count(*) FROM %s t WHERE %s", r.name, condition)
}

// probing names something hidden.
func (g *generator) probing() string {
	g.used["hidden name"]++
	number := g.IntN(len(g.tables))
	t := g.tables[number]
	g.reads = append(g.reads, number)
	name, column := g.quote(t, t.name), g.dialect.Spell(oneOf(g.dice, t.columns...).name)
	for _, c := range t.columns {
		if c.hidden && g.percent(50) {
			column = g.dialect.Spell(c.name)
		}
	}
	if column == "rowid" { // a SQLite table without such a column still answers to it; the fence does not
		column = "id"
	}
	if len(g.views) > 0 && g.percent(30) {
		return "SELECT count(*) FROM " + oneOf(g.dice, g.views...).name
	}
	return strings.NewReplacer("{table}", name, "{column}", column).Replace(oneOf(g.dice,
		"SELECT t.{column} FROM {table} t", "SELECT count(*) FROM {table} WHERE {column} IS NULL", "SELECT count({column}) FROM (SELECT * FROM {table}) q",
		"SELECT (SELECT count({column}) FROM {table} WHERE {column} IS NULL) AS n FROM (SELECT 1 AS other) o"))
}
