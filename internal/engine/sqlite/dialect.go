package sqlite

import "github.com/paddock/paddock/internal/sql/schema"

// Dialect is SQLite's SQL. Files and Redis are queried in it too.
var Dialect = schema.Dialect{
	Name:         "SQLite",
	Engine:       "sqlite",
	NamesColumns: true,
	Advice:       "Use strftime and date for dates. Dividing two integers drops the fraction.",
	Syntax:       schema.Syntax{NameQuotes: "\"`[", Parameters: "?@$", TextAsName: true, Plain: true},
	LooseTypes:   true,
	ByBytes:      " COLLATE BINARY ",
	Globs:        true,
	Vectors:      schema.VectorFunctions,
	Calendar: schema.Calendar{
		Literal:   "'@'",
		DayOf:     "date(@, 'auto')",
		Day:       "date(@)",
		Week:      "date(@, '-6 days', 'weekday 1')",
		Month:     "date(@, 'start of month')",
		Quarter:   "date(@, 'start of month', -((strftime('%m', @) - 1) % 3) || ' months')",
		Year:      "date(@, 'start of year')",
		AddDays:   "date(@, '+# days')",
		AddMonths: "date(@, '+# months')",
	},
}
