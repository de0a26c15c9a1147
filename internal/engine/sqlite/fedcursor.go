package sqlite

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock/paddock/internal/fence"
)

// fedCursor walks a fed table for the source: from the feed, or from a transient index.
type fedCursor struct {
	table *sourceTable
	loop  *loop
	done  bool

	next func() ([]any, error, bool)
	stop func()
	// row ends with its place among the rows of one key.
	row []value
	// cells are the row as the feed gave it.
	cells []any

	held    *transientIndex
	heldRow int32
	// spellings are those of the search, if any. The index must give no more for it than the feed would.
	spellings []string
}

// scansBeforeIndex leaves room for the scans after which the mirror builds an index of its own.
const scansBeforeIndex = probesBeforeIndex + 2

func (c *fedCursor) Filter(search int, plan string, arguments ...sqlite3.Value) error {
	c.loop = c.table.loop(search != 0, plan)
	return c.table.source.fed.fail(c.start(arguments))
}

// start reads the table once and for all when a loop has asked the feed for as much as that costs. So neither a join
// nor a row filter's subquery is quadratic, or waits for the network at every row. Only the speed depends on it.
func (c *fedCursor) start(arguments []sqlite3.Value) (err error) {
	l, request := c.loop, Request{Detail: c.table.detail, Columns: c.loop.columns, Zone: c.table.source.zone}
	l.starts++
	c.spellings = nil
	if l.search {
		c.spellings = spellingsOf(copyValue(arguments[0]), l.isText)
	}
	isRepeated := l.starts > scansBeforeIndex || l.search && c.spellings == nil && l.starts > 1
	if l.held == nil && !l.tooLarge && isRepeated &&
		(c.spellings == nil || l.starts > c.table.source.reading().SearchesPerScan(request.Detail)) {
		if l.held, err = c.buildIndex(request); err != nil {
			return err
		}
		l.tooLarge = l.held == nil
	}
	if l.held != nil {
		var hash uint32
		for _, argument := range arguments {
			hash = mix(hash, hashLoosely(copyValue(argument)))
		}
		c.halt()
		c.held = l.held
		return c.seek(l.held.first(hash))
	}
	if c.spellings != nil {
		request.By, request.Spellings = l.columns[l.compared[0]], c.spellings
	}
	return c.read(request)
}

// spellingsOf returns the texts that a search for a value finds, or nil if it takes a scan. An integer finds itself with any
// zeros before it, whether or not there are such keys, since hidden ones would otherwise have a say.
func spellingsOf(v value, amongText bool) []string {
	const widest = 20
	spellings := []string{}
	if v.kind == sqlite3.TEXT || v.kind == sqlite3.BLOB {
		spellings = append(spellings, v.bytes)
	}
	number, isNumber := Numeric(v.bytes)
	switch {
	case v.kind == sqlite3.FLOAT, !amongText && isNumber && isOdd(v.bytes) && !isDigits(v.bytes):
		return nil
	case v.kind == sqlite3.INTEGER:
	case amongText || !isNumber || math.Abs(number) >= math.MaxInt64:
		return spellings
	default:
		v.number, _ = strconv.ParseInt(v.bytes, 10, 64) // it has only digits, and fits
	}
	for width := len(strconv.FormatInt(v.number, 10)); width <= widest; width++ {
		if padded := fmt.Sprintf("%0*d", width, v.number); padded != v.bytes {
			spellings = append(spellings, padded)
		}
	}
	return spellings
}

// seek moves to the first row of the index, from this one on, that the search finds.
func (c *fedCursor) seek(row int32) error {
	for ; row >= 0 && c.spellings != nil; row = c.held.next(row) {
		key, err := c.held.valueAt(row, c.loop.compared[0])
		if err != nil {
			return err
		}
		if slices.Contains(c.spellings, key.bytes) {
			break
		}
	}
	c.heldRow, c.done = row, row < 0
	return nil
}

func (c *fedCursor) read(request Request) error {
	c.halt()
	c.held, c.row = nil, slices.Grow(c.row[:0], len(request.Columns)+1)
	c.next, c.stop = iter.Pull2(c.table.source.reading().Rows(request))
	c.table.source.fed.running[c] = true
	return c.step()
}

func (c *fedCursor) step() error {
	cells, err, more := c.next()
	c.done = !more || err != nil
	if c.done {
		return err
	}
	place := value{kind: sqlite3.INTEGER}
	if len(c.row) > 0 && c.row[0] == valueOf(cells[0]) {
		place.number = c.row[len(cells)].number + 1
	}
	c.row, c.cells = c.row[:0], cells
	for _, cell := range cells {
		c.row = append(c.row, valueOf(cell))
	}
	c.row = append(c.row, place)
	return nil
}

// buildIndex returns nil if the rows do not fit.
func (c *fedCursor) buildIndex(whole Request) (x *transientIndex, err error) {
	x = &transientIndex{sandbox: c.table.source.sandbox, cachedRow: -1}
	var record []byte
	for err = c.read(whole); err == nil && !c.done; err = c.step() {
		if slices.ContainsFunc(c.row, value.isTooLarge) || slices.ContainsFunc(c.cells, isError) ||
			x.sandbox.held > maxHeapBytes*3/4 {
			x.release()
			return nil, nil
		}
		record = record[:0]
		for _, v := range c.row {
			record = v.pack(record)
		}
		var hash uint32
		for _, slot := range c.loop.compared {
			hash = mix(hash, hashLoosely(c.row[slot]))
		}
		x.sandbox.hold(heldRowBytes)
		if err := x.add(record, hash); err != nil {
			return nil, explainSpill(err)
		}
	}
	x.link()
	return x, err
}

func isError(cell any) bool { return errorIn(cell) != nil }

func errorIn(cell any) error {
	err, _ := cell.(error)
	return err
}

func (c *fedCursor) Next() error {
	if c.held != nil {
		return c.table.source.fed.fail(c.seek(c.held.next(c.heldRow)))
	}
	return c.table.source.fed.fail(c.step())
}

func (c *fedCursor) EOF() bool { return c.done }

// Column is called for a hidden row only by a row filter, so nothing else in that row can be an error. A value that
// is too large becomes one that equals no other, and that the mirror refuses. A filter that needs more is tried first.
func (c *fedCursor) Column(ctx sqlite3.Context, n int) error {
	source, slot := c.table.source, c.loop.slot[n]
	isFed := c.held == nil && slot >= 0 && n != c.table.place()
	isTooLarge := isFed && c.row[slot].isTooLarge() && !c.table.searches(c.table.names[n])
	switch {
	case slot < 0:
		ctx.ResultNull() // SQLite said that it would not look at it
	case isFed && isError(c.cells[slot]):
		return source.fed.fail(errorIn(c.cells[slot]))
	case isTooLarge && source.trying:
		return sqlite3.TOOBIG
	case isTooLarge:
		source.fed.standIns++
		ctx.ResultZeroBlob(maxLength + source.fed.standIns)
	default:
		v, err := c.valueAt(slot)
		if n >= c.table.plain && v.kind == sqlite3.TEXT && c.table.Column(c.table.names[n]).Type == LooseType {
			v = exactValue(v.bytes)
		}
		v.result(ctx)
		return err
	}
	return nil
}

func (c *fedCursor) valueAt(slot int) (value, error) {
	if c.held == nil {
		return c.row[slot], nil
	}
	return c.held.valueAt(c.heldRow, slot)
}

// RowID is never called on a table that is declared WITHOUT ROWID.
func (c *fedCursor) RowID() (int64, error) { return 0, sqlite3.MISUSE }

func (c *fedCursor) Close() error {
	c.halt()
	return nil
}

func (c *fedCursor) halt() {
	if c.stop != nil {
		c.stop()
		c.next, c.stop = nil, nil
		delete(c.table.source.fed.running, c)
	}
}

func valueOf(cell any) value {
	switch cell := cell.(type) {
	case int64:
		return value{kind: sqlite3.INTEGER, number: cell}
	case float64:
		return value{kind: sqlite3.FLOAT, number: int64(math.Float64bits(cell))}
	case string:
		if !utf8.ValidString(cell) {
			return value{kind: sqlite3.BLOB, bytes: cell}
		}
		return value{kind: sqlite3.TEXT, bytes: cell}
	default:
		return value{kind: sqlite3.NULL}
	}
}

// plain is the reverse of valueOf.
func (v value) plain() any {
	switch v.kind {
	case sqlite3.INTEGER:
		return v.number
	case sqlite3.FLOAT:
		return v.float()
	case sqlite3.TEXT, sqlite3.BLOB:
		return v.bytes
	default:
		return nil
	}
}

func (v value) isTooLarge() bool { return len(v.bytes) > fence.MaxValueBytes }
