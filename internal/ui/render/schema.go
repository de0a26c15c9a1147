package render

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Schema returns each table with its columns, keys and indexes.
func (s Style) Schema(tables []*schema.Table) string {
	var parts []string
	for _, t := range tables {
		heading := s.Bold(table.OneLine(t.ID()))
		if t.View {
			heading += " (view)"
		}
		lines := []string{strings.TrimSpace(heading + "  " + s.Dim(table.OneLine(t.Comment)))}
		nameWidth, typeWidth := 0, 0
		for _, column := range t.Columns {
			nameWidth = max(nameWidth, uniseg.StringWidth(table.OneLine(column.Name)))
			typeWidth = max(typeWidth, min(uniseg.StringWidth(table.OneLine(column.Type)), 24))
		}
		for _, column := range t.Columns {
			line := "  " + table.Pad(table.OneLine(column.Name), nameWidth, false) +
				"  " + table.Pad(table.OneLine(column.Type), typeWidth, false)
			lines = append(lines, strings.TrimRight(line+"  "+s.Dim(table.OneLine(notes(t, column))), " "))
		}
		for _, index := range t.Indexes {
			kind := "index"
			if index.Unique {
				kind = "unique"
			}
			if !slices.Equal(index.Columns, t.PrimaryKey) {
				lines = append(lines, "  "+s.Dim(kind+" ("+table.OneLine(strings.Join(index.Columns, ", "))+")"))
			}
		}
		parts = append(parts, strings.Join(lines, "\n")+"\n")
	}
	return strings.Join(parts, "\n")
}

func notes(t *schema.Table, column schema.Column) string {
	var found []string
	if slices.Contains(t.PrimaryKey, column.Name) {
		found = append(found, "primary key")
	} else if column.NotNull {
		found = append(found, "not null")
	}
	for _, key := range t.ForeignKeys {
		if i := slices.Index(key.Columns, column.Name); i >= 0 && i < len(key.RefColumns) {
			found = append(found, "→ "+key.RefTable+"."+key.RefColumns[i])
		}
	}
	if len(column.Labels) > 0 {
		found = append(found, "one of "+strings.Join(column.Labels, " | "))
	}
	if column.Comment != "" {
		found = append(found, column.Comment)
	}
	return strings.Join(found, ", ")
}

// SchemaRows returns one row for each column, for the formats that are tables.
func SchemaRows(tables []*schema.Table) *table.Result {
	result := table.OfText("table", "column", "type", "notes")
	for _, t := range tables {
		for _, column := range t.Columns {
			result.Rows = append(result.Rows, []any{t.ID(), column.Name, column.Type, notes(t, column)})
		}
	}
	return result
}
