package redis

import (
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/engine/sqlite"
)

// An id's rank sorts by its bytes as SQLite sorts the id: integers, then text, then what is not UTF-8.
const (
	integerRank = "0"
	textRank    = "1"
	blobRank    = "2"
	signBit     = 1 << 63
)

func rankOf(id string) string {
	if integer, ok := sqlite.Exact(id); ok {
		return string(binary.BigEndian.AppendUint64([]byte(integerRank), uint64(integer)^signBit))
	}
	if utf8.ValidString(id) {
		return textRank + id
	}
	return blobRank + id
}

func idOf(rank string) string {
	if number, ok := strings.CutPrefix(rank, integerRank); ok {
		return strconv.FormatInt(int64(binary.BigEndian.Uint64([]byte(number))^signBit), 10)
	}
	return rank[1:]
}

// list returns the ranks of all of a prefix's ids, which it finds once for the statement.
func (r *reading) list(prefix string) (*sorter, error) {
	if ranks := r.listed[prefix]; ranks != nil {
		return ranks, nil
	}
	ranks, start := &sorter{scratch: r.scratch}, prefix+":"
	err := r.scan(escapeGlob(start)+"*", func(keys []any) (err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			if id, ok := strings.CutPrefix(text(keys[i]), start); ok {
				err = ranks.add(rankOf(id), "")
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.listed[prefix] = ranks
	return ranks, ranks.finish()
}

func escapeGlob(text string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`).Replace(text)
}

// candidates returns the ranks of the ids that a search asks for. A key is always built from the table's own prefix and
// an id, which is the guarantee that no search reaches another table's keys.
func candidates(prefix string, request sqlite.Request) *sorter {
	ranks := &sorter{}
	for _, id := range request.Spellings {
		isInTable := true
		if request.By == colKey {
			id, isInTable = strings.CutPrefix(id, prefix+":")
		}
		if isInTable {
			ranks.pending = append(ranks.pending, record{name: rankOf(id)})
		}
	}
	ranks.sortPending()
	return ranks
}
