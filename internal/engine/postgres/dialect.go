package postgres

import "github.com/paddock/paddock/internal/sql/schema"

// Dialect is PostgreSQL's SQL.
var Dialect = schema.Dialect{
	Name:             "PostgreSQL",
	Engine:           "postgres",
	Advice:           "Keep the double quotes on names that have them. Dividing two integers drops the fraction.",
	Syntax:           schema.Syntax{EscapeForms: true, NestedComments: true, ReturnEndsComment: true, TildeMatches: true},
	FoldsNames:       true,
	DateArithmetic:   true,
	InfersParameters: true,
	AsText:           "::pg_catalog.text",
	Vectors:          schema.VectorOperators,
	Calendar: schema.Calendar{
		Literal:   "DATE '@'",
		DayOf:     "CAST(@ AS date)",
		Day:       "@",
		Week:      "CAST(date_trunc('week', @) AS date)",
		Month:     "CAST(date_trunc('month', @) AS date)",
		Quarter:   "CAST(date_trunc('quarter', @) AS date)",
		Year:      "CAST(date_trunc('year', @) AS date)",
		AddDays:   "@ + #",
		AddMonths: "CAST(@ + INTERVAL '# months' AS date)",
	},
}
