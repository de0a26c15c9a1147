package redisfeed

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/sqlitefence"
)

// idList holds the ids of a prefix's keys, in SQLite's order: integers, then text, then what is not UTF-8.
//
// SCAN can repeat a key, and its order follows from a secret seed and the number of all keys, hidden ones included.
// Sorting is the guarantee against both.
type idList struct {
	integers     []int64
	texts, blobs []string
}

// add returns the memory that the id takes, with the slack of a growing slice.
func (l *idList) add(id string) (bytes int) {
	if integer, ok := sqlitefence.Exact(id); ok {
		l.integers = append(l.integers, integer)
		return 16
	}
	if utf8.ValidString(id) {
		l.texts = append(l.texts, id)
	} else {
		l.blobs = append(l.blobs, id)
	}
	return 32 + len(id)
}

func (l *idList) settle() {
	slices.Sort(l.integers)
	slices.Sort(l.texts)
	slices.Sort(l.blobs)
	l.integers, l.texts, l.blobs = slices.Compact(l.integers), slices.Compact(l.texts), slices.Compact(l.blobs)
}

func (l *idList) len() int { return len(l.integers) + len(l.texts) + len(l.blobs) }

func (l *idList) at(i int) string {
	if i < len(l.integers) {
		return strconv.FormatInt(l.integers[i], 10)
	}
	if i -= len(l.integers); i < len(l.texts) {
		return l.texts[i]
	}
	return l.blobs[i-len(l.texts)]
}

// list returns all of a prefix's ids, which it finds once for the statement.
func (r *reading) list(prefix string) (*idList, error) {
	if ids := r.listed[prefix]; ids != nil {
		return ids, nil
	}
	ids, start := &idList{}, len(prefix)+1
	err := r.scan(escapeGlob(prefix)+":*", func(keys []any) error {
		bytes := 0
		for _, key := range keys {
			if key, _ := key.([]byte); len(key) >= start && string(key[:start]) == prefix+":" {
				bytes += ids.add(string(key[start:]))
			}
		}
		return r.hold(bytes)
	})
	if err != nil {
		return nil, err
	}
	ids.settle()
	r.listed[prefix] = ids
	return ids, nil
}

func escapeGlob(text string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`).Replace(text)
}

// candidates returns the ids that could equal the value of a search. A key is always built from the table's own prefix
// and an id, which is the guarantee that no search reaches another table's keys.
func candidates(prefix, column string, value any) *idList {
	ids := &idList{}
	addNumber := func(number float64) {
		if number == math.Trunc(number) && math.Abs(number) < math.MaxInt64 {
			ids.integers = append(ids.integers, int64(number))
		}
	}
	switch value := value.(type) {
	case int64:
		ids.integers = append(ids.integers, value)
	case float64:
		addNumber(value)
	case string:
		if column == colID {
			ids.add(value)
			if number, ok := sqlitefence.Numeric(value); ok {
				addNumber(number)
			}
		} else if id, ok := strings.CutPrefix(value, prefix+":"); ok {
			ids.add(id)
		}
	}
	ids.settle()
	return ids
}
