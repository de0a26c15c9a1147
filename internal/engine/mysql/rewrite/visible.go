package rewrite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// The barrier hands a statement a fenced table's visible rows, and tells it and the planner nothing else. Three things
// would otherwise follow from what is hidden, and each part is the guarantee against one.
//
//   - A condition that fails on a hidden row reveals it. A LIMIT is the one thing that neither server merges, or pushes
//     a condition into, so the rows are copied first.
//   - Rows come in the order of whichever index is read, which may be on a hidden column. So they are sorted.
//   - The plan decides the order of a join and which error comes first, and is chosen by looking a query's values up
//     among hidden rows. So the rows are joined to one that the planner takes for very many. Its estimate is then
//     the LIMIT, whatever the table holds.

// barrierRows is more than a server can copy.
const barrierRows = 1 << 36

// Barrier ends the query for a table's visible rows.
var Barrier = " LIMIT " + strconv.Itoa(barrierRows)

// Ballast returns a table of one row, which the planner takes for 64⁶.
func Ballast(server Server) string {
	row := "ROW(1)"
	if server.MariaDB {
		row = "(1)"
	}
	return "(WITH `#64` AS (VALUES " + strings.Repeat(row+",", 63) + row + " UNION SELECT 1) SELECT STRAIGHT_JOIN 1 AS `#one` " +
		"FROM `#64` a, `#64` b, `#64` c, `#64` d, `#64` e, `#64` f" + Barrier + ") AS `#ballast`"
}

func (p *printer) isCopied(s *source) bool {
	return s.exposure != nil && s.exposure.Fenced && !p.inPlace
}

// visiblePart prints a table as a derived table that has only its visible columns and rows.
func (p *printer) visiblePart(s *source) {
	e, columns := s.exposure, s.used()
	p.result.Tables = append(p.result.Tables, e.relies...)
	p.result.RunsCode = p.result.RunsCode || e.runsCode
	p.result.FailsOnHidden = p.result.FailsOnHidden || e.mayFail
	p.result.Computes = p.result.Computes || e.Source.View
	p.result.Recursive = p.result.Recursive || slices.ContainsFunc(e.relies, func(t *schema.Table) bool { return factsOf(t).recursive })
	p.write("(")
	if p.expands(e) {
		p.expand(e)
	}
	p.write("SELECT ")
	p.writeIf(len(columns) == 0, "1 AS `#`")
	for i := range columns {
		p.writeIf(i > 0, ", ")
		start := p.out.Len()
		p.value(s, &columns[i])
		name := quote(columns[i].Name)
		p.writeIf(p.out.Len()-start != len(name), " AS "+name)
	}
	p.relevances(s)
	p.write(" FROM ")
	switch {
	case p.form == ToDescribe:
		p.storedTable(s)
		p.write(" WHERE FALSE")
		p.writeIf(len(p.searches) == 0, " LIMIT 0") // full-text search needs the table itself
	case !p.isCopied(s):
		p.storedTable(s)
		p.rowTests(s, nil, " WHERE ")
	case e.Definition != "" && e.filter == nil:
		p.storedTable(s) // its own tables are behind barriers, and it keeps its own order
		p.write(Barrier)
	default:
		p.copiedRows(s, columns)
		p.sortRows(s, columns)
		p.write(Barrier)
	}
	p.write(") AS ", quote(p.printedAlias(s)))
}

func (p *printer) storedTable(s *source) {
	if p.expands(s.exposure) {
		p.write(expanded, " AS ", quote(s.table.Name))
		return
	}
	p.write(p.qualified(s.table))
	p.partitions(s)
	if p.form == ToExplain && !s.exposure.Fenced {
		p.write(" AS ", p.noteRead(s))
	}
}

// rowTests prints the row filter and the copied tests. The first follows the keyword; it returns that for one more.
func (p *printer) rowTests(s *source, copies []copiedTest, keyword string) string {
	if filter := p.filterOf(s.exposure); filter != nil {
		// IF keeps its subqueries from becoming joins, which MySQL gets wrong inside an outer join.
		if filter.joins && len(copies) > 0 {
			p.write(keyword, "IF(", filter.sql, ", 1, 0)")
		} else {
			p.write(keyword, filter.sql)
		}
		p.result.Parameters = append(p.result.Parameters, filter.parameters...)
		keyword = " AND "
	}
	for _, test := range copies {
		p.write(keyword)
		p.printCopy(s, test)
		keyword = " AND "
	}
	return keyword
}

// copiedRows prints what follows FROM inside a barrier.
//
// The planner reads a table beforehand if it has at most one row and says so, or is asked for a key. Finding nothing, it
// plans the rest in another way than for a hidden row, unless it can run the filter there and then, and MariaDB gets some
// such plans wrong. Inside a nested outer join it reads nothing beforehand, and the ballast's estimate stands.
func (p *printer) copiedRows(s *source, columns []schema.Column) {
	const oneRow = ", (SELECT 1 AS `#one` UNION SELECT 1) AS `#inner`) ON TRUE"
	e, copies, first := s.exposure, p.copies(s), p.firstRows(s)
	mine, theirs, looksUp := p.lookup(s)
	switch {
	case first != "":
		names := slices.Clone(e.Key)
		for _, column := range columns {
			names = append(names, column.Name)
		}
		p.write(Ballast(p.server), " LEFT JOIN ((SELECT ", quoteAll(slices.Compact(slices.Sorted(slices.Values(names)))), " FROM ")
		p.storedTable(s)
		p.rowTests(s, copies, " WHERE ")
		p.write(first, ") AS `#first`", oneRow)
	case e.counted, len(copies) > 0 && !looksUp && (p.server.MariaDB || e.filter != nil && e.filter.joins):
		p.write(Ballast(p.server), " LEFT JOIN (")
		p.storedTable(s)
		p.write(oneRow)
		p.rowTests(s, copies, " AND ")
	default:
		p.storedTable(s)
		p.write(" STRAIGHT_JOIN ", Ballast(p.server))
		keyword := p.rowTests(s, copies, " WHERE ")
		if looksUp {
			p.write(keyword)
			p.printLookup(mine, theirs)
		}
		return
	}
	// This keeps the server from seeing that it is an inner join after all, or that an empty table leaves no row.
	p.write(" WHERE IF(`#inner`.`#one` IS NULL, 0, 1) = `#ballast`.`#one`")
}

// sortRows orders a table's visible part so that rows which tie cannot be told apart.
func (p *printer) sortRows(s *source, columns []schema.Column) {
	if key := s.exposure.Key; key != nil {
		p.write(" ORDER BY ", quoteAll(key))
		return
	}
	separator := " ORDER BY "
	for i, column := range columns {
		c := columnClass(column.Type)
		if c != opaque && !strings.HasSuffix(column.Type, "text") {
			p.write(separator)
			p.value(s, &columns[i])
			separator = ", "
		}
		// A checksum parts the values that a collation takes as equal, and those too long to sort by.
		if !c.has(exact | temporal) {
			p.write(separator, "CRC32(")
			p.value(s, &columns[i])
			p.write(")")
			separator = ", "
		}
	}
}

// value prints a visible column, inside the query for its table.
func (p *printer) value(s *source, column *schema.Column) {
	switch mask := s.exposure.Masks[column.Name]; {
	case mask != "":
		p.masked(mask, s.table.Column(column.Name))
	case p.expands(s.exposure) && strings.HasPrefix(column.Type, "timestamp"):
		p.write(quote(column.Name)) // its tables have put it on the clock
	case s.exposure.Moves(column.Name) && !p.asStored:
		p.fromUTC(quote(column.Name))
	default:
		p.stored(column)
	}
}

// maskForms have % where the column's text stands. None can fail, so none can quote what it covers.
var maskForms = map[fence.Mask]string{
	// LOCATE would find, by its collation, a sign that SUBSTRING_INDEX does not.
	fence.MaskDomain: "IF(LENGTH(SUBSTRING_INDEX(%, '@', -1)) < LENGTH(%), " +
		"REGEXP_SUBSTR(LEFT(SUBSTRING_INDEX(%, '@', -1), 255), '^[^" + fence.EndsDomain + "]*'), NULL)",
	fence.MaskLast4: "IF(CHAR_LENGTH(%) BETWEEN 1 AND " + strconv.Itoa(fence.ShortLength) + ", '" +
		fence.Stars + "', RIGHT(%, 4))",
	// A search of long text can run out of time. Where nothing is found, MariaDB gives empty text.
	fence.MaskYear: "CAST(NULLIF(REGEXP_SUBSTR(REGEXP_SUBSTR(LEFT(%, 100), '" + fence.YearPattern + "'), '" +
		fence.FourDigits + "'), '') AS SIGNED)",
	fence.MaskHash: "LEFT(SHA2(CONCAT(CAST(? AS BINARY), CAST(% AS BINARY)), 256), " + strconv.Itoa(fence.PseudonymLength) + ")",
}

func (p *printer) masked(mask fence.Mask, column *schema.Column) {
	form, isText := maskForms[mask], columnClass(column.Type).has(textual)
	before, after := "CONVERT(", " USING utf8mb4)"
	switch kind := column.Type; {
	case isText && (mask == fence.MaskDomain || mask == fence.MaskLast4):
		before, after = "", "" // so it keeps the column's collation, with which the server's default could clash
	case mask == fence.MaskHash && (strings.Contains(kind, "binary(") || strings.HasSuffix(kind, "blob")):
		before, after = "", ""
	case mask == fence.MaskHash && strings.HasSuffix(kind, "zerofill") && strings.Contains(kind, "int"):
		before, after = "(", " + 0)"
	case strings.HasPrefix(kind, "decimal") && !strings.Contains(kind, ",0)"): // 5.0 equals 5
		before, after = "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM ", "))"
	}
	// Any other mask is in a binary collation, which clashes with none.
	if mask == fence.MaskHash || !isText && mask != fence.MaskYear {
		form = "CONVERT(" + form + " USING utf8mb4) COLLATE utf8mb4_bin"
	}
	if mask == fence.MaskHash {
		p.result.Parameters = append(p.result.Parameters, Parameter{MaskKey: true})
	}
	for i, part := range strings.Split(form, "%") {
		if i > 0 {
			p.write(before)
			p.stored(column)
			p.write(after)
		}
		p.write(part)
	}
}
