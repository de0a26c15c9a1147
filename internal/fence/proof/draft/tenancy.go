package draft

import (
	"context"
	"fmt"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// likelyTenant returns the column that seems to say which tenant a row belongs to, and how many tables have it.
func likelyTenant(catalog *schema.Catalog) (column string, tables int) {
	for _, owner := range strings.Fields("tenant organization organisation org workspace company account shop store site team") {
		counts := map[string]int{}
		for _, t := range catalog.Tables {
			for _, c := range t.Columns {
				name := strings.Join(words.Split(c.Name), "")
				if !fence.IsDerived(t) && (name == owner+"id" || name == owner+"uuid" || name == "tenant" && owner == name) {
					counts[c.Name]++
				}
			}
		}
		for name, count := range counts {
			if (count > 1 || owner == "tenant") && (count > tables || count == tables && name < column) {
				column, tables = name, count
			}
		}
		if tables > 0 && owner == "tenant" {
			break
		}
	}
	return column, tables
}

var plainFilter = words.Pattern("^\\s*[\"`]?([^\\s\"`=]+)[\"`]?\\s*=\\s*:(\\w+)\\s*$")

// TenantColumns returns, in lower case, the columns that row filters compare with a viewer attribute, each with that
// attribute. A table's own key, as in `id = :tenant`, is not one.
func TenantColumns(plan *fence.Plan) map[string]string {
	found := map[string]string{}
	for _, exposure := range plan.Tables {
		if exposure.Filter == nil {
			continue
		}
		parts := plainFilter().FindStringSubmatch(exposure.Filter.String())
		if parts != nil && !strings.EqualFold(parts[1], "id") && !isOwnKey(exposure.Source, parts[1]) {
			found[strings.ToLower(parts[1])] = parts[2]
		}
	}
	return found
}

func isOwnKey(table *schema.Table, column string) bool {
	return len(table.PrimaryKey) == 1 && strings.EqualFold(table.PrimaryKey[0], column)
}

// DependsOnViewer reports whether there is a filter, and it uses an attribute.
func DependsOnViewer(filter *fence.Filter) bool {
	return filter != nil && len(filter.Uses) > 0
}

// SomeViewer finds a value in the data for each attribute that a plain filter uses.
func SomeViewer(ctx context.Context, survey *fence.Survey, plan *fence.Plan) fence.Attributes {
	viewer, columns, dialect := fence.Attributes{}, TenantColumns(plan), survey.Dialect()
	for _, exposure := range plan.Tables {
		for _, column := range exposure.Source.ColumnNames() {
			attribute := columns[strings.ToLower(column)]
			if attribute == "" || viewer[attribute] != nil || exposure.Filter == nil {
				continue
			}
			sql := fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s IS NOT NULL LIMIT 1",
				dialect.Quote(column), dialect.QuoteTable(exposure.Source))
			result, err := survey.Query(ctx, nil, sql, fence.Limits{})
			if err == nil && len(result.Rows) == 1 {
				viewer[attribute] = []string{table.String(result.Rows[0][0])}
			}
		}
	}
	return viewer
}
