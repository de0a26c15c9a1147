package redis

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/engine/sqlite"
	"github.com/paddock/paddock/internal/fence"
)

// reading is one statement's use of the database. Every pipeline is read to its end before a row is yielded, so one
// connection serves all of the statement's cursors.
type reading struct {
	*link
	scratch  sqlite.Scratch
	findings *findings
	watch    *watch
	listed   map[string]*sorter
}

func (r *reading) End() { r.end() }

// SearchesPerScan weighs a round trip against the rows, and the keys passed over, that a pipeline moves in that time.
func (r *reading) SearchesPerScan(detail any) int {
	const rowsPerTrip, keysPerTrip = 64, 256
	seen := cmp.Or(r.findings.prefixes[detail.(*shape).prefix], &sighting{})
	return r.findings.keys/keysPerTrip + seen.keys/rowsPerTrip
}

// errEnough ends a walk whose rows are no longer wanted.
var errEnough = errors.New("enough rows")

func (r *reading) Rows(request sqlite.Request) iter.Seq2[[]any, error] {
	return func(yield func([]any, error) bool) {
		w := newWalk(r, request, func(row []any) bool { return yield(row, nil) })
		if err := w.run(request); err != nil && !errors.Is(err, errEnough) {
			yield(nil, err)
		}
	}
}

// walk is one pass over some of a table's keys.
type walk struct {
	*reading
	*shape
	columns []string
	zone    *time.Location
	// wantedFields are the fields that the columns read. No other is asked for, unless wantsOthers.
	wantedFields          []any
	wantsTTL, wantsOthers bool
	wantsValue            bool
	// wantsNames is set if the statement may have a *, which must not lack a new field.
	wantsNames bool

	// waiting are the keys that have not been read yet.
	waiting   []entry
	batchSize int
	row       []any
	yield     func([]any) bool
}

func newWalk(r *reading, request sqlite.Request, yield func([]any) bool) *walk {
	wants := func(column string) bool { return slices.Contains(request.Columns, column) }
	w := &walk{reading: r, shape: request.Detail.(*shape), columns: request.Columns, row: make([]any, len(request.Columns)), yield: yield,
		zone: request.Zone, wantsTTL: wants(colTTL), wantsOthers: wants(colOther), wantsValue: wants(colValue)}
	lacks := func(column string) bool { return !wants(column) }
	w.wantsNames = w.isWatched() && w.inStar != nil && !slices.ContainsFunc(w.inStar, lacks)
	for _, column := range w.columns {
		if field, ok := w.fields[column]; ok {
			w.wantedFields = append(w.wantedFields, field)
		}
	}
	return w
}

// entry is a key, and what has been read of it.
type entry struct {
	key  string
	kind kind
	ttl  any
	// content is a string, the wanted fields of a hash, or the first page of a collection.
	content any
	// whole is every field of a hash with its value, and names every field alone.
	whole   any
	names   []string
	settled bool
}

const (
	// A batch starts small, for a LIMIT, and doubles while its replies are small.
	firstBatch, largestBatch = 16, 1024
	comfortableBytes         = 1 << 20
	// maxBatchBytes is where the rest of a batch's replies are dropped, to be asked for again.
	maxBatchBytes = 8 << 20
)

func (w *walk) run(request sqlite.Request) (err error) {
	ranks := candidates(w.prefix, request)
	if request.By == "" {
		if ranks, err = w.list(w.prefix); err != nil {
			return err
		}
	}
	w.batchSize = max(firstBatch, len(request.Spellings))
	err = ranks.each(func(rank record) error {
		next := entry{key: w.prefix + ":" + idOf(rank.name), kind: w.guess}
		if len(request.Spellings) > 1 && strings.HasPrefix(rank.name, textRank) {
			next.kind = "" // it is unlikely to exist, so only its type is asked for
		}
		w.waiting = append(w.waiting, next)
		if len(w.waiting) < w.batchSize {
			return nil
		}
		return w.emitWaiting()
	})
	if err != nil {
		return err
	}
	return w.emitWaiting()
}

func (w *walk) emitWaiting() error {
	for rest := w.waiting; len(rest) > 0; {
		batch, bytes, err := w.fetch(rest[:min(len(rest), w.batchSize)])
		for i := 0; i < len(batch) && err == nil; i++ {
			err = w.emit(&batch[i])
		}
		if err != nil {
			return err
		}
		rest, w.batchSize = rest[len(batch):], nextSize(len(batch), bytes, largestBatch)
	}
	w.waiting = w.waiting[:0]
	return nil
}

// nextSize returns how many things to ask for, after so many took so many bytes.
func nextSize(count, bytes, most int) int {
	return max(1, min(2*count, most, count*comfortableBytes/max(bytes, 1)))
}

// fetch reads each key as the kind that it is taken for, and then asks what it is. A key that was something else is
// read again, and one that has gone gives no row. It returns the entries that there was room for, at least one.
func (w *walk) fetch(batch []entry) (_ []entry, bytes int, err error) {
	const mostRounds = 4
	for range mostRounds {
		calls, owners := w.callsFor(batch)
		if len(calls) == 0 {
			break
		}
		err = w.exchange(calls, func(i int, reply any, refused error) error {
			if owners[i] >= len(batch) {
				return nil
			}
			if bytes += sizeOf(reply); bytes > maxBatchBytes {
				for j := owners[i] + 1; j < len(batch); j++ {
					batch[j] = entry{key: batch[j].key, kind: batch[j].kind}
				}
				batch = batch[:owners[i]+1]
			}
			return batch[owners[i]].receive(calls[i].command, reply, refused)
		})
		if err != nil {
			break
		}
	}
	return batch, bytes, err
}

// callsFor also returns, for each call, the place of its entry.
func (w *walk) callsFor(batch []entry) (calls []call, owners []int) {
	for i := range batch {
		e := &batch[i]
		if e.settled {
			continue
		}
		var key any = e.key
		if first, ok := w.firstCall(key, e.kind); ok {
			calls = append(calls, first)
		}
		if e.kind == hash && !w.spread[hash] && w.wantsOthers {
			calls = append(calls, cmdHGetAll.with(key))
		}
		if e.kind == hash && !w.spread[hash] && w.wantsNames {
			calls = append(calls, cmdHKeys.with(key))
		}
		if w.wantsTTL {
			calls = append(calls, cmdTTL.with(key))
		}
		for calls = append(calls, cmdType.with(key)); len(owners) < len(calls); {
			owners = append(owners, i)
		}
	}
	return calls, owners
}

// firstPage is how much of each collection is asked for together with its neighbours.
const firstPage = 64

func (w *walk) firstCall(key any, k kind) (_ call, needed bool) {
	switch {
	case w.spread[k]:
		return pageCall(k, key, firstCursor(k), firstPage), true
	case k == str && w.wantsValue:
		return cmdGetRange.with(key, 0, fence.MaxValueBytes), true // one byte too many, for the fence to refuse
	case k == hash && len(w.wantedFields) > 0:
		return cmdHMGet.with(append([]any{key}, w.wantedFields...)...), true
	default:
		return call{}, false
	}
}

func (e *entry) receive(answered command, reply any, refused error) error {
	switch {
	case isRetyped(refused):
		e.kind = ""
	case refused != nil:
		return refused
	case answered == cmdType:
		is := kind(text(reply))
		e.kind, e.settled = is, is == e.kind || is == gone
	case answered == cmdHKeys:
		for _, name := range items(reply) {
			e.names = append(e.names, text(name))
		}
	case answered == cmdHGetAll:
		e.whole = reply
	case answered == cmdTTL:
		if seconds, _ := reply.(int64); seconds >= 0 {
			e.ttl = seconds
		}
	default:
		e.content = reply
	}
	return nil
}
