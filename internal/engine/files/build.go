package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ncruces/go-sqlite3"
	"golang.org/x/text/unicode/norm"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/files/settings"
	"github.com/paddock/paddock/internal/engine/files/tabular"
	"github.com/paddock/paddock/internal/engine/sqlite"
)

const (
	maxReplicaBytes = 32 << 30
	pageBytes       = 16 << 10
	// quietBytes is the size below which reading is too quick to be worth reporting.
	quietBytes = 2 << 20
)

// builder fills a new SQLite file. It is the receiver of each file's tables.
type builder struct {
	*store
	found  *listing
	conn   *sqlite3.Conn
	target string
	tables map[string]string // the file of each, by its name in lower case

	file     sourceFile
	copied   *copiedFile
	table    *copiedTable
	inserter *inserter
	// filtered are the indexes of the columns that the table's row filter may read.
	filtered []int
	// before is the size of the files that are done, and percent the last progress that was reported.
	before, percent int64
}

func (s *store) build(ctx context.Context, found *listing, path string) (m manifest, err error) {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return m, err
	}
	b := &builder{store: s, found: found, target: path, tables: map[string]string{}, percent: -1}
	if b.conn, err = sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE); err != nil {
		return m, err
	}
	defer func() { err = cmp.Or(ctx.Err(), err, b.conn.Close()) }()
	// A file that is left half made is never published, so it needs no journal.
	err = b.conn.Exec(fmt.Sprintf("PRAGMA page_size = %d; PRAGMA max_page_count = %d; PRAGMA auto_vacuum = none; "+
		"PRAGMA journal_mode = off; PRAGMA synchronous = off", pageBytes, maxReplicaBytes/pageBytes))
	if err = errors.Join(err, addFunctions(b.conn)); err != nil {
		return m, err
	}
	earlier := b.attachEarlier()
	m.Stamp = found.stamp
	for _, b.file = range found.files {
		if b.copied = earlier[b.file.stem+b.file.stamp]; b.copied != nil {
			err = b.copyUnchanged(ctx)
		} else {
			err = b.read(ctx, filepath.Dir(path))
		}
		if err != nil {
			return m, err
		}
		b.Progress(1)
		m.Files, b.before = append(m.Files, b.copied), b.before+b.file.Size
	}
	if err := b.check(m.Files); err != nil {
		return m, err
	}
	// The number makes the schema's version, and so the plan, a new one with each change of the files.
	version := crc32.ChecksumIEEE([]byte(m.Stamp)) >> 1
	return m, b.written(b.conn.Exec(fmt.Sprintf("PRAGMA main.schema_version = %d", version)))
}

// attachEarlier returns what the last replica holds, so that a folder's unchanged files need not be read again.
func (b *builder) attachEarlier() map[string]*copiedFile {
	files := map[string]*copiedFile{}
	for _, path := range replicasIn(b.dir) {
		r := readReplica(path)
		fits := r != nil && b.found.inFolder && strings.HasSuffix(path, b.variant+".db")
		if fits && b.conn.Exec("ATTACH "+sqlite.Dialect.QuoteText(path)+" AS earlier") == nil {
			for _, f := range r.Files {
				files[f.Stem+f.Stamp] = f
			}
			break
		}
	}
	return files
}

func (b *builder) copyUnchanged(ctx context.Context) (err error) {
	defer b.conn.SetInterrupt(b.conn.SetInterrupt(ctx))
	for _, t := range b.copied.Tables {
		err = cmp.Or(err, b.create(t))
		for _, name := range []string{t.Name, marksPrefix + t.Name} {
			if err == nil && (name == t.Name || t.Remarks != nil) {
				err = b.conn.Exec(fmt.Sprintf("INSERT INTO main.%s SELECT * FROM earlier.%[1]s", quote(name)))
			}
		}
	}
	return b.written(err)
}

// read reads a file. One that fails as a whole is excused if the fence needs no table that it could give.
func (b *builder) read(ctx context.Context, scratch string) error {
	b.copied = &copiedFile{Source: b.file.Source, Stem: b.file.stem, Stamp: b.file.stamp}
	err := tabular.Read(ctx, b.file.Source, scratch, b)
	names := []string{b.file.stem}
	inPolicy := slices.Concat(slices.Sorted(maps.Keys(b.guide.Tables)), slices.Sorted(maps.Keys(b.guide.Hide)))
	for _, name := range inPolicy {
		if strings.HasPrefix(strings.ToLower(name), strings.ToLower(b.file.stem)+"_") {
			names = append(names, name)
		}
	}
	if !isLasting(err) || !b.found.inFolder || slices.ContainsFunc(names, b.guide.needs) {
		return err
	}
	b.copied.Notices = append(b.copied.Notices, err.Error())
	for _, name := range names {
		if b.tables[strings.ToLower(name)] == "" {
			err = b.standIn(name)
		}
	}
	return err
}

// standIn gives a hidden table that could not be read an empty one, so that the fence can still name it.
func (b *builder) standIn(name string) error {
	b.table = &copiedTable{Name: name, Unread: true, Columns: []tabular.Column{{Name: "unread", Type: tabular.Text}}}
	b.copied.Tables, b.copied.Offered = append(b.copied.Tables, b.table), append(b.copied.Offered, name)
	delete(b.tables, strings.ToLower(name))
	return cmp.Or(b.written(b.conn.Exec("DROP TABLE IF EXISTS main."+quote(name))), b.create(b.table))
}

func (b *builder) Table(place tabular.Place, read func(tabular.Target) error) error {
	name := b.file.stem
	if place.Sheet != "" && !b.found.inFolder {
		name = place.Sheet
	} else if !place.Alone {
		name += "_" + place.Sheet
	}
	name = strings.Join(strings.Fields(strings.ToValidUTF8(norm.NFC.String(name), "_")), " ") + place.Suffix
	if name == "" || strings.HasPrefix(strings.ToLower(name), "sqlite_") { // SQLite keeps those to itself
		name = "_" + name
	}
	ofFile, _ := entry(b.Tables, b.file.Name)
	ofTable, named := entry(b.Tables, name)
	target := tabular.Target{Name: name, Own: ofTable.Over(ofFile), Named: named, Rule: b.guide.rule(name)}
	target.Settings = target.Own.Over(b.Settings)
	if b.found.inFolder || !place.Alone || place.Suffix != "" {
		target.Prefix = "tables." + name + "."
	}
	b.table, b.inserter = &copiedTable{Name: name}, nil
	b.copied.Offered = append(b.copied.Offered, name)
	err := read(target)
	if b.inserter != nil {
		err = cmp.Or(err, b.written(b.inserter.finish()))
	}
	switch {
	case isLasting(err) && !b.guide.needs(name) && cmp.Or(b.tables[strings.ToLower(name)], b.file.Name) == b.file.Name:
		b.copied.Notices = append(b.copied.Notices, err.Error())
		return b.standIn(name)
	case b.table.Columns != nil:
		b.copied.Tables = append(b.copied.Tables, b.table)
	case b.table.Notes != nil:
		notice := fmt.Sprintf("%q, table %q: %s", b.file.Name, name, b.table.Notes[0].Text)
		b.copied.Notices = append(b.copied.Notices, notice)
	}
	return err
}

var quote = sqlite.Dialect.Quote

// create makes a table, and for a filtered one that of its marks.
func (b *builder) create(t *copiedTable) error {
	if other, taken := b.tables[strings.ToLower(t.Name)]; taken {
		return fault.New(fault.Config, "%q and %q both give a table named %q; rename one", other, b.file.Name, t.Name)
	}
	b.tables[strings.ToLower(t.Name)] = b.file.Name
	if len(b.tables) > maxTables {
		return errTooManyTables
	}
	rule := b.guide.rule(t.Name)
	all, marked := []string{}, []string{quote(marksPrefix)}
	b.filtered = nil
	for i, c := range t.Columns {
		all = append(all, quote(c.Name)+" "+declaration(c))
		if tabular.Has(rule.Mentioned, c.Name) {
			marked, b.filtered = append(marked, all[i]), append(b.filtered, i)
		}
	}
	script := fmt.Sprintf("CREATE TABLE main.%s(%s);", quote(t.Name), strings.Join(all, ", "))
	if rule.Filtered {
		script += fmt.Sprintf("CREATE TABLE main.%s(%s)", quote(marksPrefix+t.Name), strings.Join(marked, ", "))
	}
	return b.written(b.conn.Exec(script))
}

// declaration has dates compare as text. SQLite takes a plain DATE for a number, and finds day >= '2025' always true.
func declaration(c tabular.Column) string {
	switch {
	case c.Type.IsDated() || c.Type == tabular.Time:
		return quote(string(c.Type) + "(TEXT)")
	case c.Digits:
		return sqlite.LooseOrder
	default:
		return string(c.Type)
	}
}

// The places of a table and of its marks, if it has any, in the inserter.
const ownRows, markRows = 0, 1

func (b *builder) Begin(columns []tabular.Column, found settings.Settings) (err error) {
	b.table.Columns, b.table.Found = columns, found
	if err = b.create(b.table); err == nil {
		b.inserter, err = newInserter(b.conn, b.target, b.table.Name, marksPrefix+b.table.Name)
	}
	return b.written(err)
}

func (b *builder) Row(values []any) error {
	if b.guide.Zone != nil {
		b.localise(values)
	}
	return b.written(b.inserter.add(ownRows, values))
}

// localise writes each instant as the zone's time, since a query compares it with a date as text.
func (b *builder) localise(values []any) {
	const layout = time.DateTime + ".999999999Z07:00"
	for i, c := range b.table.Columns {
		text, isText := values[i].(string)
		if !isText || c.Type != tabular.TimestampTZ {
			continue
		}
		if instant, err := time.Parse(layout, text); err == nil {
			values[i] = instant.In(b.guide.Zone).Format(layout)
		}
	}
}

func (b *builder) Note(note tabular.Note) {
	if !slices.Contains(b.table.Notes, note) {
		b.table.Notes = append(b.table.Notes, note)
	}
}

func (b *builder) Tell(text string) { b.table.Told = append(b.table.Told, text) }

func (b *builder) Unfenceable(reason string) {
	b.table.Unfenceable = cmp.Or(b.table.Unfenceable, reason)
}

func (b *builder) Unconfirmed(reason string) { b.table.Unconfirmed = reason }

func (b *builder) Mark(remark tabular.Remark, values []any) error {
	if !slices.Contains(b.table.Remarks, remark) {
		b.table.Remarks = append(b.table.Remarks, remark)
	}
	row := []any{int64(slices.Index(b.table.Remarks, remark))}
	for _, i := range b.filtered {
		row = append(row, values[i])
	}
	return b.written(b.inserter.add(markRows, row))
}

func (b *builder) written(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sqlite3.FULL), errors.Is(err, syscall.ENOSPC):
		return fault.New(fault.Failed, "the copy of the files filled the disk of %s, or passed %d GiB; "+
			"free some space, or set PADDOCK_CACHE_DIR to another folder", filepath.Dir(b.dir), maxReplicaBytes>>30)
	default:
		return b.failed(err)
	}
}

func (b *builder) Progress(share float64) {
	if b.Options.Progress == nil || b.found.bytes < quietBytes {
		return
	}
	done := b.before + int64(share*float64(b.file.Size))
	if percent := 100 * done / b.found.bytes; percent > b.percent {
		b.percent = percent
		b.Options.Progress("Reading "+filepath.Base(b.path), done, b.found.bytes)
	}
}

// check fails if nothing was read, or if a setting names what is not there, since a slip would otherwise go unseen.
func (b *builder) check(files []*copiedFile) error {
	var names, notices []string
	var tables []*copiedTable
	for _, f := range files {
		names = append(append(names, f.Offered...), f.Name)
		tables, notices = append(tables, f.Tables...), append(notices, f.Notices...)
	}
	if len(tables) == 0 {
		notices = append(notices, fmt.Sprintf("%q holds no table; check the path, or export it again", b.path))
		return fault.New(fault.Config, "%s", strings.Join(notices, ". "))
	}
	if b.opened {
		return nil
	}
	err := checkTypes(b.Settings.Types, tables, "no table has")
	for _, key := range slices.Sorted(maps.Keys(b.Tables)) {
		own := slices.DeleteFunc(slices.Clone(tables), func(t *copiedTable) bool {
			return !tabular.Has([]string{t.Name, b.tables[strings.ToLower(t.Name)]}, key)
		})
		if !b.Tables[key].Ignore && !tabular.Has(names, key) {
			return fault.New(fault.Config, "there are settings for %q, which is no table or file here; these are: %s",
				key, strings.Join(names, ", "))
		}
		err = cmp.Or(err, checkTypes(b.Tables[key].Types, own, fmt.Sprintf("%q does not have", key)))
	}
	return err
}

func checkTypes(types map[string]string, tables []*copiedTable, lacking string) error {
	for _, name := range slices.Sorted(maps.Keys(types)) {
		isNamed := func(c tabular.Column) bool { return strings.EqualFold(c.Name, name) }
		mayHave := func(t *copiedTable) bool { return t.Unread || slices.ContainsFunc(t.Columns, isNamed) }
		if len(tables) > 0 && !slices.ContainsFunc(tables, mayHave) {
			return fault.New(fault.Config, "the setting `types` names the column %q, which %s; "+
				"correct or remove that entry", name, lacking)
		}
	}
	return nil
}
