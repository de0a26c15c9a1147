package sqlite

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Feed is a store with no SQL of its own, whose tables take the place of a file's. It is given no SQL and enforces
// nothing. Its errors reach viewers, so they must quote nothing that it holds.
type Feed interface {
	// Catalog returns every table, each made with FedTable. It is called before every statement.
	Catalog(ctx context.Context) (*schema.Catalog, error)
	// Begin starts the reading for one statement.
	Begin(ctx context.Context, scratch Scratch) Reading
	Close() error
}

// Scratch is room to work in, within one statement's limits. Its errors are fit to show.
type Scratch interface {
	// Hold accounts for memory that is taken, or given back.
	Hold(bytes int) error
	// Spill returns a temporary file that lasts until the statement ends.
	Spill() (Spill, error)
}

// Spill is a temporary file.
type Spill interface {
	io.ReaderAt
	io.WriterAt
}

// Reading is one statement's use of a feed. Several of its sequences can be under way at once, on one goroutine.
type Reading interface {
	// Rows yields a value for each requested column: nil, or an int64, a float64 or a string of any bytes. Rows come in
	// SQLite's order of what Exact makes of the primary key's first column, then in one that follows from the rest of that key.
	// An error in place of a value is raised only if that value is looked at.
	Rows(request Request) iter.Seq2[[]any, error]
	// SearchesPerScan returns about how many searches of the table cost as much as reading all of it.
	SearchesPerScan(detail any) int
	End()
}

// Request asks for some of a table.
type Request struct {
	// Detail is what was given to FedTable.
	Detail  any
	Columns []string
	// Zone is the statement's time zone.
	Zone *time.Location
	// By, if set, is a searchable column. Only the rows are wanted in which it is one of Spellings.
	By        string
	Spellings []string
}

// fedTable is what the source knows of a feed's table.
type fedTable struct {
	detail     any
	searchable []string
	unsteady   bool
}

// FedTable prepares a table for a feed's catalogue. It needs a primary key, and each searchable column must stand for
// that key's first column. A column of LooseType is fed strings. A table is unsteady if its other columns
// may hold errors.
func FedTable(t *schema.Table, searchable []string, unsteady bool, detail any) {
	const noPage = -1
	fed := &fedTable{detail: detail, searchable: searchable, unsteady: unsteady}
	stored := &storage{root: noPage, virtual: true, clustered: &index{}, fed: fed}
	for _, name := range searchable {
		key := []keyColumn{{name: name, collation: "binary"}}
		stored.indexes = append(stored.indexes, &index{root: noPage, unique: len(t.PrimaryKey) == 1, key: key, mentions: []string{name}})
	}
	t.Native = stored
}

// fedDriver has only the methods of fence.Driver, so it is no fence.Writer.
type fedDriver struct {
	sessions *driver
	feed     Feed
}

// OpenFeed returns a driver that puts the feed's tables behind the fence.
func OpenFeed(feed Feed) fence.Driver {
	return &fedDriver{sessions: &driver{feed: feed}, feed: feed}
}

func (d *fedDriver) Inspect(ctx context.Context) (*schema.Catalog, error) { return d.feed.Catalog(ctx) }

func (d *fedDriver) Version(ctx context.Context) (string, error) {
	catalog, err := d.feed.Catalog(ctx)
	if err != nil {
		return "", err
	}
	return catalog.Version, nil
}

func (d *fedDriver) Accept(ctx context.Context, plan *fence.Plan) error {
	return d.sessions.Accept(ctx, plan)
}

func (d *fedDriver) Compile(ctx context.Context, statement fence.Statement) ([]table.Column, error) {
	if err := d.checkFresh(ctx, statement); err != nil {
		return nil, err
	}
	return d.sessions.Compile(ctx, statement)
}

// Query starts over whenever a loose column proves to be text. Rows that are collected can be begun again; those that
// are streamed cannot, so such a statement is rehearsed.
func (d *fedDriver) Query(ctx context.Context, statement fence.Statement, sink table.Sink) error {
	if err := d.checkFresh(ctx, statement); err != nil {
		return err
	}
	first := sink
	if statement.RowLimit() == 0 {
		first = discard{}
	}
	var asText []schema.Ref
	err := d.queryWith(ctx, statement, first, asText)
	for found, ok := errors.AsType[textFound](err); ok; found, ok = errors.AsType[textFound](err) {
		asText = append(asText, found.Ref)
		err = d.queryWith(ctx, statement, first, asText)
	}
	if err != nil || statement.RowLimit() > 0 {
		return err
	}
	return d.queryWith(ctx, statement, sink, asText)
}

// queryWith keeps no session that has other types than the usual ones, as one viewer's rows must not affect another's.
func (d *fedDriver) queryWith(ctx context.Context, statement fence.Statement, sink table.Sink, asText []schema.Ref) error {
	if asText == nil {
		return d.sessions.Query(ctx, statement, sink)
	}
	own := &driver{feed: d.feed, asText: asText}
	defer own.Close()
	return own.withText(ctx, statement, compareResultsAsNumbers(statement.SQL()), func(q *query) error {
		return q.run(sink)
	})
}

func (d *fedDriver) Explain(ctx context.Context, statement fence.Statement) (string, error) {
	if err := d.checkFresh(ctx, statement); err != nil {
		return "", err
	}
	return d.sessions.Explain(ctx, statement)
}

func (d *fedDriver) Close() error { return errors.Join(d.sessions.Close(), d.feed.Close()) }

// checkFresh asks for a new plan at most once a statement, since names that are found in data may never stop changing.
// An older plan is still safe: it reads only the names that it has.
func (d *fedDriver) checkFresh(ctx context.Context, statement fence.Statement) error {
	if statement.Replanned() {
		return nil
	}
	version, err := d.Version(ctx)
	if err != nil || version == statement.Plan().Source.Version {
		return err
	}
	return fence.ErrStale
}

func (t *fedTable) searches(column string) bool { return slices.Contains(t.searchable, column) }

// mayFailFilter reports whether a row filter with these names may need what a feed cannot give of a table: a value that
// is an error, or the inside of one that is too large.
func mayFailFilter(t *schema.Table, names map[string]bool) bool {
	fed := storageOf(t).fed
	if fed == nil {
		return false
	}
	isRead := func(c schema.Column) bool { return names[fold(c.Name)] && !fed.searches(c.Name) }
	isUsed := func(word string) bool { return names[word] }
	looksInside := slices.ContainsFunc(strings.Fields("like glob replace substr instr length trim ltrim rtrim"), isUsed)
	return (fed.unsteady || looksInside) && slices.ContainsFunc(t.Columns, isRead)
}
