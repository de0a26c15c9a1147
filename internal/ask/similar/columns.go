package similar

import (
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Which columns hold vectors is told from the visible schema alone, as it decides what a model is sent.

// declared is a column's type, taken apart.
type declared struct {
	// schema is where pgvector is installed, as SQL spells it, unless that is the default.
	schema, name string
	// dimensions is 0 if the type does not give them.
	dimensions int
}

func typeOf(column schema.Column) (t declared) {
	if column.TypeFromData {
		return t // under Sealed it must not decide what a model is offered or told
	}
	t.name = column.Type
	if strings.HasSuffix(t.name, "[]") {
		return declared{name: "array"}
	}
	if dot := strings.LastIndex(t.name, "."); dot >= 0 {
		t.schema, t.name = t.name[:dot], t.name[dot+1:]
	}
	t.name = strings.ToLower(t.name)
	if open := strings.IndexAny(t.name, "(["); open >= 0 {
		if size, err := strconv.Atoi(strings.TrimSpace(t.name[open+1 : max(open+1, len(t.name)-1)])); err == nil {
			isList := t.name[open] == '['
			t.name = strings.TrimSpace(t.name[:open])
			if isList && strings.HasPrefix(t.name, "float") {
				t.name = "vector" // as sqlite-vec declares one
			}
			if t.isVector() {
				t.dimensions = size
			}
		}
	}
	return t
}

func (t declared) isVector() bool {
	return slices.Contains([]string{"vector", "halfvec", "sparsevec", "f32_blob", "embedding"}, t.name)
}

// canHold reports whether the column could hold vectors.
func canHold(dialect schema.Dialect, column schema.Column) bool {
	t := typeOf(column)
	if dialect.Vectors != schema.VectorFunctions {
		return dialect.Vectors == schema.VectorOperators && t.isVector() && strings.Contains(t.name, "vec")
	}
	holders := []string{"blob", "text", "json", "char", "clob", "any", "array"}
	isInName := func(part string) bool { return strings.Contains(t.name, part) }
	return t.isVector() || t.name == "" || slices.ContainsFunc(holders, isInName)
}

// holdsVectors reports whether the column's type says that it holds vectors, or on SQLite, the last word of its name.
func holdsVectors(dialect schema.Dialect, column schema.Column) bool {
	if !canHold(dialect, column) {
		return false
	}
	if typeOf(column).isVector() {
		return true
	}
	// Every question asks this of every column, so most are let go before their names are split.
	if name := strings.ToLower(column.Name); !strings.Contains(name, "emb") && !strings.Contains(name, "vec") {
		return false
	}
	parts := slices.DeleteFunc(words.Split(column.Name), func(word string) bool {
		return strings.Trim(word, "v0123456789") == "" || slices.Contains([]string{"json", "blob", "f", "f32", "data"}, word)
	})
	return len(parts) > 0 && slices.Contains([]string{"embedding", "embeddings", "emb", "vector", "vec"}, parts[len(parts)-1])
}

// Possible reports whether any visible table has vectors.
func Possible(catalog *schema.Catalog) bool {
	hasVectors := func(t *schema.Table) bool { return len(vectorsOf(catalog.Dialect, t)) > 0 }
	return catalog != nil && slices.ContainsFunc(catalog.Tables, hasVectors)
}

// Misfits names the columns whose type gives another number of dimensions.
func Misfits(catalog *schema.Catalog, dimensions int) (names []string) {
	for _, table := range catalog.Tables {
		for _, column := range table.Columns {
			if held := typeOf(column).dimensions; held != 0 && held != dimensions && canHold(catalog.Dialect, column) {
				names = append(names, table.ID()+"."+column.Name)
			}
		}
	}
	return names
}

func vectorsOf(dialect schema.Dialect, table *schema.Table) (names []string) {
	for _, column := range table.Columns {
		if holdsVectors(dialect, column) {
			names = append(names, column.Name)
		}
	}
	return names
}

// findColumn finds a visible column. A hidden one gives the same error as one that never existed.
func findColumn(table *schema.Table, name string) (*schema.Column, error) {
	if column := table.Find(name); column != nil {
		return column, nil
	}
	return nil, fault.New(fault.NotFound, "no such column: %q; %s has: %s", name, table.ID(), strings.Join(table.ColumnNames(), ", "))
}

// vectorColumn returns the named column, or with no name the table's only vectors.
func vectorColumn(dialect schema.Dialect, table *schema.Table, name string) (*schema.Column, error) {
	if dialect.Vectors == schema.NoVectors {
		return nil, fault.New(fault.Refused, "similar works on PostgreSQL with pgvector and on SQLite, and this connection is %s", dialect)
	}
	if name == "" {
		switch known := vectorsOf(dialect, table); {
		case len(known) > 1:
			return nil, fault.New(fault.Syntax, "%s has several columns of vectors, so name one as the column: %s",
				table.ID(), strings.Join(known, ", "))
		case len(known) == 1:
			name = known[0]
		case dialect.Vectors == schema.VectorFunctions:
			return nil, fault.New(fault.NotFound, "%s has no column whose type or name says that it holds vectors; "+
				"if one does, name it as the column", table.ID())
		default:
			return nil, fault.New(fault.NotFound, "%s has no column of the type vector, halfvec or sparsevec; "+
				"choose a table that has", table.ID())
		}
	}
	column, err := findColumn(table, name)
	if err == nil && !canHold(dialect, *column) {
		return nil, fault.New(fault.Syntax, "the column %q is of the type %s, which holds no vectors; "+
			"name one that does, or none", column.Name, column.Type)
	}
	return column, err
}
