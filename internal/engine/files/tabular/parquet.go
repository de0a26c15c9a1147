package tabular

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

func readParquet(s *sheet) (err error) {
	defer func() { err = s.damaged(err, "a Parquet file without encryption") }()
	s.unit, s.pointIsUsual = "row", true
	p := &parquetReader{named: named{sheet: s, byName: map[string]*column{}}, kinds: map[*column]Type{}}
	if err := p.eachPart(p.describe); err != nil {
		return err
	}
	if slices.ContainsFunc(p.columns, p.isRetyped) {
		if err := p.survey(p.eachRow); err != nil {
			return err
		}
	}
	return s.load(slices.Clone(p.columns), func(visit func(row) error) error { return readAhead(p.eachRow, visit) })
}

type parquetReader struct {
	named
	// kinds are the types that the files declare. A column that may not fit in 64 bits has none.
	kinds map[*column]Type
	count int64
}

func (p *parquetReader) isRetyped(c *column) bool {
	return c.Type == "" || c.Type != p.kinds[c] && c.Type != Text
}

// parquetField is a field at any depth. Its values lie in the leaves from first to before end.
type parquetField struct {
	*parquet.Column
	first, end int
	children   []*parquetField
	// kind and cell are a leaf's type, and how to read one of its values.
	kind   Type
	cell   func(parquet.Value) cell
	column *column
	// isRetyped is set for a field of a column that is read as another type than it has.
	isRetyped bool
}

func (p *parquetReader) eachPart(visit func(Part, *parquet.File, []*parquetField) error) error {
	return p.eachFile(func(part Part, file *os.File, size int64) (err error) {
		defer func() {
			if recover() != nil { // the library panics on some damage
				err = errMalformed
			}
		}()
		source, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err != nil {
			return err
		}
		root := newField(source.Root(), 0)
		if root.end > maxColumns {
			return p.tooWide(0)
		}
		for _, field := range root.children {
			if field.column, err = p.column(field.Name()); err != nil {
				return err
			}
			field.isRetyped = p.isRetyped(field.column)
		}
		return visit(part, source, root.children)
	})
}

func newField(source *parquet.Column, first int) *parquetField {
	field := &parquetField{Column: source, first: first, end: first}
	if source.Leaf() {
		field.kind, field.cell = leafReader(source.Type())
		field.end++
	}
	for _, child := range source.Columns() {
		field.children = append(field.children, newField(child, field.end))
		field.end = field.children[len(field.children)-1].end
	}
	return field
}

// describe gives the columns the types that a part declares, unless the settings give others.
func (p *parquetReader) describe(part Part, source *parquet.File, fields []*parquetField) error {
	counted := countedUnits(source)
	for _, field := range fields {
		c, kind := field.column, field.kind
		if field.Repeated() || !field.Leaf() {
			kind = JSON
		}
		earlier, seen := p.kinds[c]
		if seen && earlier != kind && c.Type == earlier {
			return p.refuse(0, "column %s has different types in different files; give it one, as in %s",
				quote(c.Name), p.typeFlag(c, Real))
		}
		if c.Type == "" && kind == Blob {
			p.note(c.Name, "it holds bytes; if they are text, %s reads them so", p.typeFlag(c, Text))
		}
		if unit := counted[c.Name]; unit != "" {
			p.note(c.Name, "it holds %s, which are read as the plain counts that are stored", unit)
		}
		if !seen {
			c.Type, p.kinds[c] = cmp.Or(c.Type, kind), kind
		}
	}
	p.count += source.NumRows()
	return cmp.Or(p.start(&row{}, part), p.checkPages(source))
}

// countedUnits says what the columns hold that are lengths of time or periods. Parquet has them as integers.
func countedUnits(source *parquet.File) map[string]string {
	var described struct {
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"numpy_type"`
		}
	}
	metadata, _ := source.Lookup("pandas")
	_ = json.Unmarshal([]byte(metadata), &described) // most files have none
	types := map[string]string{}
	for _, c := range described.Columns {
		if strings.HasPrefix(c.Type, "timedelta") || strings.HasPrefix(c.Type, "period") {
			types[c.Name] = "values of pandas' type " + quote(c.Type)
		}
	}
	metadata, _ = source.Lookup("ARROW:schema")
	arrowDurations(metadata, types)
	return types
}

func (p *parquetReader) eachRow(visit func(row) error) error {
	const rowsPerReport = 64
	var r row
	return p.eachPart(func(part Part, source *parquet.File, fields []*parquetField) error {
		leaves := make(leafValues, len(source.Schema().Columns()))
		typed := p.typedReaders(fields)
		r.Typed = make([]any, len(p.columns))
		return eachRecord(source, func(record parquet.Row) error {
			if err := p.start(&r, part); err != nil {
				return err
			}
			for leaf, values := range record.Range {
				leaves[leaf] = values
			}
			clear(r.Typed)
			for i, field := range fields {
				if typed[i] != nil && !field.isAbsent(leaves) {
					r.Typed[field.column.index] = typed[i](leaves[field.first][0])
					r.set(field.column.index, cell{})
					continue
				}
				value := field.read(leaves)
				if value.Form == untouched && field.isRetyped {
					value = loose(value.Text)
				}
				r.set(field.column.index, value)
			}
			if r.Number++; r.Number%rowsPerReport != 0 {
				return visit(r)
			}
			return cmp.Or(p.advance(int64(r.Number), p.count), visit(r))
		})
	})
}

// typedReaders has a reader for each field of plain numbers that no setting bears on, so that they skip being text.
func (p *parquetReader) typedReaders(fields []*parquetField) []func(parquet.Value) any {
	readers := make([]func(parquet.Value) any, len(fields))
	for i, field := range fields {
		c := field.column
		if field.Leaf() && !field.Repeated() && c.Type == field.kind && !field.isRetyped && p.Settings.Nulls == nil {
			readers[i] = numberReader(field.Type())
		}
	}
	return readers
}

// eachRecord reads one row at a time, since a row can hold long lists or texts.
func eachRecord(source *parquet.File, visit func(parquet.Row) error) error {
	records := parquet.NewReader(source)
	defer records.Close()
	batch := make([]parquet.Row, 1)
	for range source.NumRows() {
		if n, err := records.ReadRows(batch); n == 0 {
			return cmp.Or(err, errMalformed)
		}
		if err := visit(batch[0]); err != nil {
			return err
		}
	}
	return nil
}
