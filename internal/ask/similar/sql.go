package similar

import (
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// statement has the form for which the fence on PostgreSQL uses an index: one table, sorted by a distance, with a limit.
// Rows with no distance sort last, and are dropped outside that.
func (s *Search) statement(origin string) string {
	alias := "distance"
	for s.table.Find(alias) != nil {
		alias = "vector_" + alias
	}
	distance := s.distance(origin)
	if s.request.Exact && s.dialect.Vectors == schema.VectorOperators {
		distance = "(" + distance + ") + 0" // no index sorts by that
	}
	return "-- " + s.Reading + "\nSELECT * FROM (" +
		"\n  SELECT " + strings.Join(append(s.names(s.shown), distance+" AS "+alias), ", ") +
		"\n  FROM " + s.tableName() + s.conditions() +
		"\n  ORDER BY " + strings.Join(append([]string{alias + " NULLS LAST"}, s.names(s.table.PrimaryKey)...), ", ") +
		" LIMIT " + strconv.Itoa(s.request.Limit) +
		"\n) AS nearest WHERE " + s.measured(alias) + " ORDER BY " + alias
}

func (s *Search) distance(origin string) string {
	column := s.name(s.column.Name)
	if s.dialect.Vectors == schema.VectorFunctions {
		return s.metric.Function + "(" + column + ", " + origin + ")"
	}
	if home := typeOf(*s.column).schema; home != "" {
		return column + " OPERATOR(" + home + "." + s.metric.Operator + ") " + origin
	}
	return column + " " + s.metric.Operator + " " + origin
}

// measured is the condition that a distance is a number. PostgreSQL puts NaN after every other.
func (s *Search) measured(distance string) string {
	if s.dialect.Vectors == schema.VectorFunctions {
		return distance + " IS NOT NULL"
	}
	return distance + " < 'NaN'"
}

func (s *Search) conditions() string {
	var all, differs []string
	for _, m := range s.row {
		differs = append(differs, m.column+" <> "+m.value, m.column+" IS NULL")
	}
	if len(differs) > 0 {
		all = append(all, "("+strings.Join(differs, " OR ")+")")
	}
	if where := s.request.Where; strings.Contains(where, "--") {
		all = append(all, "("+where+"\n)")
	} else if where != "" {
		all = append(all, "("+where+")")
	}
	if len(all) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(all, " AND ")
}

func (s *Search) isRow() string {
	tests := make([]string, len(s.row))
	for i, m := range s.row {
		tests[i] = m.column + " = " + m.value
	}
	return strings.Join(tests, " AND ")
}

func (s *Search) fromRow() string { return " FROM " + s.tableName() + " WHERE " + s.isRow() }

func (s *Search) tableName() string { return s.dialect.QuoteTable(s.table) }

func (s *Search) name(column string) string { return s.dialect.Quote(column) }

func (s *Search) names(columns []string) (quoted []string) {
	for _, column := range columns {
		quoted = append(quoted, s.name(column))
	}
	return quoted
}

// reading is one line, since it is also a comment in the SQL.
func (s *Search) reading() string {
	const longestPart = 200
	origin := "the given vector"
	if s.request.Text != "" {
		origin = `"` + table.Fit(strings.Join(strings.Fields(s.request.Text), " "), longestPart) + `"`
	} else if len(s.row) > 0 {
		origin = "the one with " + table.Fit(s.isRow(), longestPart)
	}
	text := "the " + words.Count(s.request.Limit, "row") + " of " + s.table.ID()
	if s.request.Where != "" {
		text += " where " + table.Fit(s.request.Where, longestPart) + ","
	}
	text += " nearest to " + origin + ", by " + strings.ReplaceAll(s.metric.Name, "_", " ") + " distance"
	if s.indexedBy(s.metric) && !s.request.Exact {
		text += "; its index may overlook some"
	}
	return table.OneLine(text)
}
