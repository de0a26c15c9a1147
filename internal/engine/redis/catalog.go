package redis

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/engine/sqlite"
	"github.com/paddock/paddock/internal/sql/schema"
)

// drafter turns a survey into a catalogue.
type drafter struct {
	*survey
	// textColumns holds each table.column whose values are never taken for numbers.
	textColumns []string
	// strict leaves out an absent name that looks like a slip, so that the fence refuses the policy and corrects it.
	strict bool
	// opened holds the tables as the first survey had them, by name.
	opened map[string]*layout
	// misfit is the first reason why a filtered table cannot be read as the policy describes it.
	misfit error
	// inFilters are the prefixes that a row filter reads.
	inFilters []string
}

// catalog also returns how many keys its tables hold.
func (d *drafter) catalog() (catalog *schema.Catalog, keys int) {
	catalog = &schema.Catalog{Dialect: sqlite.Dialect, Tables: []*schema.Table{}}
	digest := sha256.New()
	byName := map[string]*schema.Table{}
	for _, prefix := range d.tables() {
		seen := cmp.Or(d.prefixes[prefix.spelling], newSighting())
		table, shape := d.table(prefix, seen)
		if rival := byName[prefix.variantOf]; rival != nil {
			table.Lineage = lineageOfVariant(table, rival, prefix.kind)
		}
		if d.guide.filterWords(table.Name) != nil {
			d.inFilters = append(d.inFilters, prefix.spelling)
		}
		sqlite.FedTable(table, []string{colKey, colID}, shape.spread[list] || shape.spread[stream], shape)
		// Strings always encode, and a hash accepts every write.
		_ = json.NewEncoder(digest).Encode([]any{table, prefix.spelling, prefix.variantOf, shape.fields,
			shape.guess, shape.kinds})
		catalog.Tables, byName[table.Name] = append(catalog.Tables, table), table
		if prefix.kind == "" {
			keys += seen.keys
		}
	}
	slices.SortFunc(catalog.Tables, func(a, b *schema.Table) int { return strings.Compare(a.Name, b.Name) })
	catalog.Version = hex.EncodeToString(digest.Sum(nil))
	return catalog, keys
}

// tables returns the prefixes that the policy names and then the largest, each variant after its rival.
func (d *drafter) tables() []named {
	found := slices.DeleteFunc(slices.Sorted(maps.Keys(d.prefixes)), func(prefix string) bool { return len(d.prefixes[prefix].kinds) == 0 })
	// A filtered table keeps its prefix while it has no keys, or a hidden key in another case would take its name.
	for _, name := range slices.Sorted(maps.Keys(d.opened)) {
		if l := d.opened[name]; l.filtered && l.prefix == name && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	size := func(prefix string) int {
		if d.guide.tables.covers(prefix) {
			return d.keys + 1
		}
		return d.prefixes[prefix].keys
	}
	slices.SortStableFunc(found, func(a, b string) int { return size(b) - size(a) })
	tables := assignNames(found[:min(len(found), maxTables)], nil, d.guide.tables)
	for _, table := range tables {
		tables = append(tables, d.companions(table)...)
	}
	for _, name := range d.absent(d.guide.mayBeAbsent(), namesOf(tables), d.guide.tables) {
		if table, ok := absentTable(name); ok {
			tables = append(tables, table)
		}
	}
	return tables
}

func namesOf(all []named) (names []string) {
	for _, n := range all {
		names = append(names, n.name)
	}
	return names
}

// absent returns those of a policy's names that are not among the present ones, and are to stand for something empty.
func (d *drafter) absent(names, present []string, policy nameSet) (absent []string) {
	var have nameSet
	have.add(present...)
	unclaimed := slices.DeleteFunc(slices.Clone(present), func(name string) bool { return policy.covers(name) || isReserved(name) })
	for _, name := range names {
		if have.folded[fold(name)] || !isSpellable(name) {
			continue
		}
		if _, slip := words.Nearest(name, unclaimed); !slip || !d.strict {
			have.add(name)
			absent = append(absent, name)
		}
	}
	return absent
}
