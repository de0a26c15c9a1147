package files

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/engine/files/tabular"
	"github.com/paddock/paddock/internal/engine/sqlite"
	"github.com/paddock/paddock/internal/fence"
)

// marksPrefix starts the name of the table that has the remarks about a filtered table's rows. Each has, with the
// remark's number, the values that the filter reads. No file's table can have such a name, as that has single spaces.
const marksPrefix = "paddock  marks of "

func (o Options) notice(text string) {
	if o.Notice == nil {
		slog.Warn("paddock: " + text)
		return
	}
	o.Notice(text)
}

// announce tells the operator what no answer will: of rows that a filter bears on, and, unless the fence hides a table,
// of what gave no table.
func (d *driver) announce(r *replica, plan *fence.Plan) {
	if r.announced.Swap(true) {
		return
	}
	for _, f := range r.Files {
		for _, t := range f.Tables {
			for _, text := range t.Told {
				d.store.notice(text)
			}
		}
	}
	if len(plan.Tables) < len(plan.Source.Tables) {
		return
	}
	for _, f := range r.Files {
		for _, text := range f.Notices {
			d.store.notice(text)
		}
	}
	if some := r.passedOver[:min(len(r.passedOver), 5)]; len(some) > 0 {
		d.store.notice(fmt.Sprintf("%q: a folder's subfolders, and its files that may be no table, are not read; "+
			"--files tables.NAME.ignore=true confirms that, and false reads a file", some))
	}
}

// notes returns what was left out or assumed in the tables and columns that a statement uses. It fails if the viewer
// may see a row that could not be read.
func (r *replica) notes(ctx context.Context, statement fence.Statement, used *usage) (sentences []string, err error) {
	for _, exposure := range statement.Plan().Tables {
		name := exposure.Source.Name
		if !used.hasTable(name) {
			continue
		}
		notes := r.table(name).Notes
		if remarks := r.table(name).Remarks; remarks != nil && exposure.Filter != nil {
			marked, err := r.countMarks(ctx, statement, exposure, remarks)
			if err != nil {
				return nil, fault.New(fault.Failed, "the notes on table %q cannot be read; try again", name)
			}
			notes = slices.Concat(notes, marked)
		}
		for _, note := range notes {
			if note.Column != "" && (!exposure.Shows(note.Column) || !used.hasColumn(name, note.Column)) ||
				note.OnOrder && !used.ordered[note.Column] {
				continue
			}
			if note.Refuses {
				return nil, fault.New(fault.Failed, "%s", sentence(name, note))
			}
			sentences = append(sentences, sentence(name, note))
		}
	}
	return sentences, nil
}

func sentence(table string, note tabular.Note) string {
	place, unit := fmt.Sprintf("In table %q", table), "row"
	if note.Column != "" {
		place, unit = fmt.Sprintf("In column %q of %q", note.Column, table), "value"
	}
	switch {
	case note.Count == 0:
		return fmt.Sprintf("%s, %s.", place, note.Text)
	case note.At == "":
		return fmt.Sprintf("%s, %s (%s).", place, note.Text, words.Count(note.Count, unit))
	default:
		return fmt.Sprintf("%s, %s (%s, first at %s).", place, note.Text, words.Count(note.Count, unit), note.At)
	}
}

// countMarks puts the remarks about rows through the row filter, so that a viewer learns of their own rows alone.
func (r *replica) countMarks(
	ctx context.Context, statement fence.Statement, exposure *fence.Exposure, remarks []tabular.Remark,
) (notes []tabular.Note, err error) {
	conn, err := sqlite3.OpenFlags(r.path, sqlite3.OPEN_READONLY)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	conn.SetInterrupt(ctx)
	quote, name := sqlite.Dialect.Quote, exposure.Source.Name
	where, err := r.driver.Where(conn, statement, name)
	if err := errors.Join(err, addFunctions(conn)); err != nil {
		return nil, err
	}
	stmt, _, err := conn.Prepare(fmt.Sprintf("SELECT %s, count(*) FROM %s AS %s%s GROUP BY 1",
		quote(marksPrefix), quote(marksPrefix+name), quote(name), where))
	if err != nil {
		return nil, err
	}
	defer stmt.Close()
	for stmt.Step() {
		notes = append(notes, tabular.Note{Remark: remarks[stmt.ColumnInt(0)], Count: stmt.ColumnInt(1)})
	}
	// The remarks were numbered as they were met, in hidden rows too.
	slices.SortFunc(notes, func(a, b tabular.Note) int { return strings.Compare(a.Column+a.Text, b.Column+b.Text) })
	return notes, stmt.Err()
}
