package redis

import (
	"strings"
)

const (
	maxTables = 500
	// maxPrefixes are tracked, so that the largest can be chosen. A large one turns up early in a scan.
	maxPrefixes = 4 * maxTables
	// maxFields are tracked for a prefix.
	maxFields = 1000
	// mostSampled is how many keys are looked at of a prefix that is hidden, or that the login may not read.
	mostSampled = 1000
	// entriesPerPage of a stream are read at a time.
	entriesPerPage = 200
)

// kind is a type of key, as TYPE names it.
type kind string

const (
	gone      kind = "none"
	hash      kind = "hash"
	str       kind = "string"
	list      kind = "list"
	set       kind = "set"
	sortedSet kind = "zset"
	stream    kind = "stream"
)

// survey is one walk over the database's keys.
type survey struct {
	guide    *guide
	prefixes map[string]*sighting
	// keys counts all that were met, and entries those of the streams that were read.
	keys, entries int
}

// sighting is what a survey learned of one prefix. It holds no value.
type sighting struct {
	keys  int
	kinds map[kind]int
	// isNeeded is whether every key is examined, and hasDenied whether the login may not read one.
	isNeeded, hasDenied bool
	// wanted are the names that the policy uses.
	wanted nameSet
	// fields look like names, or are wanted.
	fields map[string]bool
	// held says which kinds of key have each of them.
	held map[holding]bool
	// overflowed is set once there are too many to track.
	overflowed bool
	// inHashes counts the fields of hashes with repeats, and valuesInHashes those that look like values.
	inHashes, valuesInHashes int
	hasOthers                bool
}

type holding struct {
	kind  kind
	field string
}

func newSighting() *sighting {
	return &sighting{kinds: map[kind]int{}, fields: map[string]bool{}, held: map[holding]bool{}}
}

func takeSurvey(l *link, g *guide) (*survey, error) {
	s := &survey{guide: g, prefixes: map[string]*sighting{}}
	return s, l.scan("*", func(keys []any) error {
		var chosen []specimen
		for _, key := range keys {
			if of := s.meet(text(key)); of != nil {
				chosen = append(chosen, specimen{key, of, s})
			}
		}
		return examine(l, chosen)
	})
}

// specimen is a key that is being examined.
type specimen struct {
	key any
	*sighting
	survey *survey
}

// meet counts a key, and returns its prefix's sighting if the key is to be examined.
func (s *survey) meet(key string) *sighting {
	s.keys++
	prefix, _, found := strings.Cut(key, ":")
	of := s.prefixes[prefix]
	if found && of == nil {
		of = s.track(prefix)
	}
	if !found || of == nil {
		return nil
	}
	of.keys++
	if of.keys > mostSampled && (!of.isNeeded || of.hasDenied && len(of.kinds) == 0) {
		return nil
	}
	return of
}

func (s *survey) track(prefix string) *sighting {
	listable := len(s.prefixes) < maxPrefixes && !looksLikeValue(prefix)
	if !listable && !s.guide.tables.covers(prefix) || !isSpellable(prefix) || strings.HasPrefix(fold(prefix), "sqlite_") {
		return nil
	}
	of := newSighting()
	of.wanted, of.isNeeded = s.guide.fields(prefix), s.guide.needs(prefix)
	s.prefixes[strings.Clone(prefix)] = of
	return of
}

// round is a pipeline whose replies each have a reader of their own, which can add to the next round.
type round struct {
	calls   []call
	readers []func(reply any, next *round)
}

func (r *round) ask(c call, read func(reply any, next *round)) {
	r.calls, r.readers = append(r.calls, c), append(r.readers, read)
}

// examine passes over a key that the login may not read, or that changes meanwhile.
func examine(l *link, specimens []specimen) error {
	current := &round{}
	for _, s := range specimens {
		current.ask(cmdType.with(s.key), s.readType)
	}
	for isFirst := true; len(current.calls) > 0; isFirst = false {
		next := &round{}
		err := l.exchange(current.calls, func(i int, reply any, refused error) error {
			switch {
			case isOmitted(reply):
				return errReplyTooLarge
			case refused == nil:
				current.readers[i](reply, next)
			case !isDeniedKey(refused) && !isRetyped(refused):
				return refused
			case isFirst:
				specimens[i].hasDenied = true
			}
			return nil
		})
		if current = next; err != nil {
			return err
		}
	}
	return nil
}

func (s specimen) readType(reply any, next *round) {
	k := kind(text(reply))
	if k == gone {
		return
	}
	s.kinds[k]++
	switch k {
	case hash:
		next.ask(cmdHLen.with(s.key), s.readLength)
	case stream:
		s.askForEntries(firstCursor(stream), next)
	}
}

// readLength keeps HKEYS, which the server cannot interrupt, away from a large hash.
func (s specimen) readLength(reply any, next *round) {
	if length, _ := reply.(int64); length <= maxFields {
		next.ask(cmdHKeys.with(s.key), s.readFields)
		return
	}
	s.overflowed, s.hasOthers = true, true
	for name := range s.wanted.exact {
		next.ask(cmdHExists.with(s.key, name), func(reply any, _ *round) {
			if reply == int64(1) {
				s.note(hash, name)
			}
		})
	}
}

func (s specimen) readFields(reply any, _ *round) {
	for _, field := range items(reply) {
		if s.inHashes++; !s.note(hash, text(field)) {
			s.valuesInHashes++
		}
	}
}

// askForEntries goes through a whole stream, since any entry may have a field of its own.
func (s specimen) askForEntries(cursor string, next *round) {
	next.ask(pageCall(stream, s.key, cursor, entriesPerPage), func(reply any, next *round) {
		cursor, entries := nextCursor(stream, cursor, entriesPerPage, reply)
		s.survey.entries += len(entries)
		for _, entry := range entries {
			_, fields := headed(entry)
			for field := range pairs(fields) {
				s.note(stream, field)
			}
		}
		if cursor != "" && s.isNeeded {
			s.askForEntries(cursor, next)
		}
	})
}

// note reports whether the field could be a column.
func (s *sighting) note(in kind, field string) bool {
	switch {
	case s.fields[field]:
	case isSpellable(field) && s.wanted.covers(field):
		s.fields[field] = true
	case fieldLooksLikeValue(field):
		s.hasOthers = true
		return false
	case len(s.fields) < maxFields:
		s.fields[field] = true
	default:
		s.overflowed = true
		return true
	}
	s.held[holding{in, field}] = true
	return true
}

// remember keeps what an earlier survey saw of the names in the policy, so that a key's expiry does not break the fence.
func (s *survey) remember(earlier *survey) {
	for prefix, before := range earlier.prefixes {
		if !s.guide.tables.covers(prefix) {
			continue
		}
		now := s.prefixes[prefix]
		if now == nil || len(now.kinds) == 0 {
			emptied := *before
			emptied.keys, s.prefixes[prefix] = 0, &emptied
			continue
		}
		for k := range before.kinds {
			now.kinds[k] = max(now.kinds[k], 1)
		}
		for each := range before.held {
			if now.wanted.covers(each.field) {
				now.fields[each.field], now.held[each] = true, true
			}
		}
	}
}
