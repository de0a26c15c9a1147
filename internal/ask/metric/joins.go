package metric

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// join leads from many rows of one table to one row of another.
type join struct {
	from, to          *schema.Table
	columns, referred []string
}

// route is a table as it is reached from a first one. With no joins, it is that table.
type route struct {
	start *schema.Table
	joins []join
}

func (r route) end() *schema.Table {
	if len(r.joins) == 0 {
		return r.start
	}
	return r.joins[len(r.joins)-1].to
}

func (r route) then(joins ...join) route { return route{r.start, slices.Concat(r.joins, joins)} }

// column is table.column or, to say which join is meant, table.foreign_key.column.
type column struct {
	route
	name string
}

func (c column) kind() string { return strings.ToLower(c.end().Column(c.name).Type) }

func isUnique(table *schema.Table, columns []string) bool {
	covers := func(key []string) bool {
		return len(key) > 0 &&
			!slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(columns, name) })
	}
	return covers(table.PrimaryKey) ||
		slices.ContainsFunc(table.Indexes, func(index schema.Index) bool {
			return index.Unique && covers(index.Columns)
		})
}

// joinsOf returns the joins that leave each table. One that was written from the one to the many is turned round.
func joinsOf(catalog *schema.Catalog) map[*schema.Table][]join {
	tables, joins := map[string]*schema.Table{}, map[*schema.Table][]join{}
	for _, table := range catalog.Tables {
		tables[table.ID()] = table
	}
	for _, table := range catalog.Tables {
		for _, key := range table.ForeignKeys {
			j := join{table, tables[key.RefTable], key.Columns, key.RefColumns}
			if j.to == nil || len(j.columns) != len(j.referred) {
				continue
			}
			if isUnique(j.from, j.columns) && !isUnique(j.to, j.referred) {
				j = join{j.to, j.from, j.referred, j.columns}
			}
			same := func(other join) bool { return other.to == j.to && slices.Equal(other.columns, j.columns) }
			if !slices.ContainsFunc(joins[j.from], same) {
				joins[j.from] = append(joins[j.from], j)
			}
		}
	}
	return joins
}

// label is the column by which a join is named: the first that no other join of its table has.
func (m *Model) label(j join) string {
	for _, name := range j.columns {
		others := slices.DeleteFunc(slices.Clone(m.joins[j.from]), func(o join) bool {
			return !slices.Contains(o.columns, name)
		})
		if len(others) == 1 {
			return name
		}
	}
	return j.columns[len(j.columns)-1]
}

// reach returns the ways from a table to itself and to others, the shortest first, and only a few to each.
func (m *Model) reach(start *schema.Table) []route {
	const mostWays = 4
	if known := m.reached[start]; known != nil {
		return known
	}
	routes, ways := []route{{start: start}}, map[*schema.Table]int{}
	for i := 0; i < len(routes); i++ {
		for _, next := range m.joins[routes[i].end()] {
			returns := next.to == start ||
				slices.ContainsFunc(routes[i].joins, func(j join) bool { return j.to == next.to })
			if !returns && ways[next.to] < mostWays {
				ways[next.to]++
				routes = append(routes, routes[i].then(next))
			}
		}
	}
	m.reached[start] = routes
	return routes
}

func (m *Model) ways(from, to *schema.Table) []route {
	return slices.DeleteFunc(slices.Clone(m.reach(from)), func(r route) bool { return r.end() != to })
}

func (m *Model) reaches(from *schema.Table, columns []column) bool {
	return !slices.ContainsFunc(columns, func(c column) bool { return len(m.ways(from, c.start)) == 0 })
}

// spell returns a column's name, as a request writes it.
func (m *Model) spell(c column) string {
	parts := []string{m.catalog.Dialect.SpellTable(c.start)}
	for _, j := range c.joins {
		parts = append(parts, m.catalog.Dialect.Spell(m.label(j)))
	}
	return strings.Join(append(parts, m.catalog.Dialect.Spell(c.name)), ".")
}

// shortest leaves out the first joins of a route, as far as there is no choice among them.
func (m *Model) shortest(r route) route {
	for i, j := range slices.Backward(r.joins) {
		if len(m.ways(r.start, j.to)) == 1 {
			return route{j.to, r.joins[i+1:]}
		}
	}
	return r
}

// routeTo returns the one way from a table to a column's.
func (m *Model) routeTo(from *schema.Table, c column) (route, error) {
	ways := m.ways(from, c.start)
	switch {
	case len(ways) == 1:
		return ways[0].then(c.joins...), nil
	case len(ways) > 1:
		var names []string
		for _, way := range ways {
			names = append(names, m.spell(column{m.shortest(way).then(c.joins...), c.name}))
		}
		return route{}, refuse("more than one join leads from %s to %s; name one of %s",
			from.ID(), m.spell(c), strings.Join(names, ", "))
	case len(m.bridges(from, []column{c})) > 0:
		return route{}, refuse("a figure of %s cannot be split by %s: one of its rows can go with many of those, "+
			"and would be counted for each; filter by it instead", from.ID(), m.spell(c))
	}
	return route{}, refuse("there is no join path from %s to %s; glossary.joins can add one", from.ID(), m.spell(c))
}

// bridge is a one-to-many step: rows of down.start refer to the row at the end of up.
type bridge struct{ up, down route }

// bridges returns the shortest ways to columns that a table does not reach.
func (m *Model) bridges(from *schema.Table, columns []column) (best []bridge) {
	least := math.MaxInt
	for _, table := range m.catalog.Tables {
		if !m.reaches(table, columns) {
			continue
		}
		for _, up := range m.reach(from) {
			for _, down := range m.ways(table, up.end()) {
				// A step up weighs most: a table's own children go before those of its parents.
				length := 100*len(up.joins) + len(down.joins) + len(m.ways(table, columns[0].start)[0].joins)
				if len(down.joins) == 0 || length > least {
					continue
				}
				if length < least {
					least, best = length, nil
				}
				best = append(best, bridge{up, down})
			}
		}
	}
	return best
}

// follow reads a dotted name, whose table may have a schema.
func (m *Model) follow(name []string) *column {
	for split := 1; split < min(len(name), 4); split++ {
		at := route{start: m.catalog.Find(strings.Join(name[:split], "."))}
		for _, step := range name[split : len(name)-1] {
			i := slices.IndexFunc(m.joins[at.end()], func(j join) bool { return strings.EqualFold(m.label(j), step) })
			if i < 0 {
				at = route{}
				break
			}
			at = at.then(m.joins[at.end()][i])
		}
		switch last := name[len(name)-1]; {
		case at.start == nil:
		case last == "*":
			return &column{at, last}
		case at.end().Find(last) != nil:
			return &column{at, at.end().Find(last).Name}
		}
	}
	return nil
}

// find returns the column that a name means. A lone word is looked for in the table near, then in those that it
// reaches, then in all; and is no column, with no error, where none has it.
func (m *Model) find(name []string, near *schema.Table) (*column, error) {
	if len(name) > 1 {
		if found := m.follow(name); found != nil {
			return found, nil
		}
		return nil, m.noColumn(strings.Join(name, "."))
	}
	var found []column
	for _, table := range m.catalog.Tables {
		if own := table.Find(name[0]); own != nil {
			found = append(found, column{route{start: table}, own.Name})
		}
	}
	if i := slices.IndexFunc(found, func(c column) bool { return c.start == near }); i >= 0 {
		return &found[i], nil
	}
	isFar := func(c column) bool { return near == nil || !m.reaches(near, []column{c}) }
	if reached := slices.DeleteFunc(slices.Clone(found), isFar); len(reached) > 0 {
		found = reached
	}
	switch len(found) {
	case 0:
		return nil, nil
	case 1:
		return &found[0], nil
	}
	return nil, refuse("several tables have a column %s; name one, such as %s or %s",
		name[0], m.spell(found[0]), m.spell(found[1]))
}

func (m *Model) noColumn(name string) error {
	var known []string
	for _, table := range m.catalog.Tables {
		for _, c := range table.Columns {
			known = append(known, table.ID()+"."+c.Name)
		}
	}
	closest, _ := words.Closest(name, known)
	return refuse("%q is no visible column; the nearest is %s", name, closest)
}

// bind finds the columns in an expression.
func (m *Model) bind(nodes []node, near *schema.Table) (failure error) {
	eachName(nodes, func(n *node) {
		if n.column == nil && failure == nil {
			n.column, failure = m.find(n.name, near)
		}
	})
	return failure
}

// column reads the name of one column.
func (m *Model) column(text string, near *schema.Table) (column, error) {
	name := strings.Split(strings.TrimSpace(text), ".")
	if nodes, _ := parse(m.catalog.Dialect, text); len(nodes) == 1 && nodes[0].name != nil {
		name = nodes[0].name
	}
	found, err := m.find(name, near)
	if found == nil || found.name == "*" {
		return column{}, cmp.Or(err, m.noColumn(text))
	}
	return *found, nil
}
