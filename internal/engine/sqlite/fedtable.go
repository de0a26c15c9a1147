package sqlite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/sql/schema"
)

// sourceTable is a feed's table as a virtual table of the source, hidden rows and columns included.
// Its loose columns are text, and are typed only on their way to the mirror.
type sourceTable struct {
	*schema.Table
	*fedTable
	source *source
	// names holds the feed's column behind each column of the virtual table, but for the last, which is the place.
	names []string
	// plain is the first of the columns that compare as on the mirror. It is the one that rows are sorted by.
	plain int
}

func connectFed(s *source, t *schema.Table) (sqlite3.VTab, error) {
	v := &sourceTable{Table: t, fedTable: storageOf(t).fed, source: s, names: t.ColumnNames(), plain: len(t.Columns)}
	var definitions []string
	for _, c := range t.Columns {
		declared := c.Type
		if declared == LooseType {
			// With numeric affinity the tenants 007 and 7 would be one, as would two long ids that differ at the end.
			declared = "TEXT COLLATE " + looseCollation
		}
		definitions = append(definitions, quote(c.Name)+" "+declared)
	}
	first := t.PrimaryKey[0]
	for i, name := range append([]string{first}, v.searchable...) {
		if i == 0 || name != first {
			v.names = append(v.names, name)
			definitions = append(definitions, s.plainName(t, name)+" "+string(affinityOf(t.Column(name).Type))+" HIDDEN")
		}
	}
	definitions = append(definitions, s.placeName()+" INTEGER HIDDEN", "PRIMARY KEY ("+s.plainName(t, first)+", "+s.placeName()+")")
	return v, s.maintain(func() error {
		return s.conn.DeclareVTab("CREATE TABLE x(" + strings.Join(definitions, ", ") + ") WITHOUT ROWID")
	})
}

func (v *sourceTable) place() int { return len(v.names) }

// BestIndex takes one equality that the feed can search by, or else all that a transient index could answer. SQLite
// checks them again. The plan is all in its text, which lasts as long as the compiled statement does.
func (v *sourceTable) BestIndex(info *sqlite3.IndexInfo) error {
	var equalities []int
	search := -1
	for i, c := range info.Constraint {
		isEquality := c.Op == sqlite3.INDEX_CONSTRAINT_EQ || c.Op == sqlite3.INDEX_CONSTRAINT_IS
		if !c.Usable || !isEquality || c.Column < 0 || c.Column == v.place() {
			continue
		}
		collation, list := fold(info.Collation(i)), info.In(i, -1)
		if v.searches(v.names[c.Column]) && (collation == "binary" || collation == looseCollation) && (search < 0 || !list) {
			search = i
		} else if !list {
			equalities = append(equalities, i)
		}
	}
	// Two scans must never look cheaper than one, or SQLite would make one for each side of an OR.
	const tableRows = 1 << 20
	info.EstimatedCost, info.EstimatedRows = float64(tableRows-len(equalities)), max(int64(tableRows)>>(8*len(equalities)), 1)
	if search >= 0 {
		equalities, info.IdxNum, info.EstimatedCost, info.EstimatedRows = []int{search}, 1, 100, 1
	}
	info.IdxStr = strconv.FormatUint(info.ColumnsUsed, 10)
	for argument, i := range equalities {
		info.ConstraintUsage[i].ArgvIndex = argument + 1
		info.IdxStr += " " + strconv.Itoa(info.Constraint[i].Column)
	}
	needsSort := func(by sqlite3.IndexOrderBy) bool { return by.Desc || by.Column != v.plain && by.Column != v.place() }
	info.OrderByConsumed = len(info.OrderBy) > 0 && info.OrderBy[0].Column == v.plain &&
		!slices.ContainsFunc(info.OrderBy, needsSort)
	return nil
}

func (v *sourceTable) Open() (sqlite3.VTabCursor, error) { return &fedCursor{table: v}, nil }

type loopName struct {
	table  *sourceTable
	search bool
	plan   string
}

// loop is one way in which a statement reads a fed table, perhaps many times over.
type loop struct {
	// columns are asked of the feed. The first is the one that rows are sorted by.
	columns []string
	// slot holds, for each column of the virtual table, its place in a row. compared holds those of the equalities.
	slot, compared []int
	search         bool
	// isText means that the searched column compares as text, and so equals no other spelling.
	isText bool

	starts   int
	held     *transientIndex
	tooLarge bool
}

func (v *sourceTable) loop(search bool, plan string) *loop {
	name := loopName{v, search, plan}
	if known := v.source.fed.loops[name]; known != nil {
		return known
	}
	l := &loop{columns: []string{v.names[v.plain]}, search: search}
	numbers := strings.Fields(plan)
	used, _ := strconv.ParseUint(numbers[0], 10, 64) // BestIndex wrote the plan
	for i, column := range v.names {
		if used&(1<<min(i, maskBits)) != 0 && !slices.Contains(l.columns, column) {
			l.columns = append(l.columns, column)
		}
		l.slot = append(l.slot, slices.Index(l.columns, column))
	}
	l.slot = append(l.slot, len(l.columns))
	for _, number := range numbers[1:] {
		column, _ := strconv.Atoi(number)
		l.compared = append(l.compared, l.slot[column])
		l.isText = column < v.plain || v.Column(v.names[column]).Type != LooseType
	}
	v.source.fed.loops[name] = l
	return l
}
