// Package tabular reads CSV, XLSX, JSON Lines and Parquet files as typed tables, in bounded memory.
//
// It never misreads in silence. What it leaves out or assumes it says in a note, and where two readings are as likely
// it fails and names the setting that decides. Nothing that the fence hides has a say in how the rest is read.
package tabular

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/files/settings"
	"github.com/paddock/paddock/internal/fence"
)

// Limits that no setting raises.
const (
	maxColumns  = 2000 // SQLite's
	maxRowBytes = fence.MaxValueBytes
	// A packed file may unpack to this many times its size, beyond the allowance.
	maxPackingRatio  = 100
	packingAllowance = 32 << 20
	// A file that stores each repeated value once may give this many times its size in values, beyond the allowance.
	maxRepetitionRatio  = 1000
	repetitionAllowance = 256 << 20
)

// Type is a column's type, as SQLite declares it.
type Type string

// The types that a column can have.
const (
	Text        Type = "TEXT"
	Integer     Type = "INTEGER"
	Real        Type = "REAL"
	Boolean     Type = "BOOLEAN"
	Date        Type = "DATE"
	Time        Type = "TIME"
	Timestamp   Type = "TIMESTAMP"
	TimestampTZ Type = "TIMESTAMPTZ"
	JSON        Type = "JSON"
	Blob        Type = "BLOB"
)

// IsNumeric reports whether the type holds numbers.
func (t Type) IsNumeric() bool { return t == Integer || t == Real }

// IsDated reports whether the type holds dates.
func (t Type) IsDated() bool { return t == Date || t == Timestamp || t == TimestampTZ }

// Column describes a column. FromData and TypeFromData mean what they do in package schema.
type Column struct {
	Name                   string
	Type                   Type
	FromData, TypeFromData bool
	// Digits is text that sorts as numbers do. Unordered is text that stands for sizes or dates, and does not sort so.
	Digits, Unordered bool
	// Ranked is text that sorts by Rank.
	Ranked bool
	// Worded is numbers or dates among which some words are kept, such as "pending" among amounts, or G among floors.
	Worded bool
}

// Remark says what was left out or assumed in a column, or with no Column in the whole table.
type Remark struct {
	Column, Text string
	// Refuses means that no answer may rest on the rows that it is about.
	Refuses bool
	// OnOrder means that it bears only on answers that order by the column.
	OnOrder bool
}

// Note is a remark about so many rows, from the one that At names. With no Count it is about all of them.
type Note struct {
	Remark
	Count int
	At    string
}

// Place is where a table is in its file.
type Place struct {
	// Sheet is empty for a file that has none, and Alone means that no other is shown.
	Sheet string
	Alone bool
	// Suffix tells a table from those above it.
	Suffix string
}

// Target is a table to be filled, as its receiver wants it.
type Target struct {
	Name string
	// Settings are all that apply, and Own those that were given for this table alone.
	Settings, Own settings.Settings
	// Named means that the settings mention this table by name.
	Named bool
	// Prefix goes before a setting's key to make it this table's own.
	Prefix string
	Rule   Rule
}

// Receiver takes what a file holds. A value is nil, an int64, a float64, a string or a []byte. No slice may be kept.
type Receiver interface {
	// Table calls read for the table at a place.
	Table(place Place, read func(Target) error) error
	// Begin starts the table. Under the found settings it would be read the same with no look at its rows.
	Begin(columns []Column, found settings.Settings) error
	Row(values []any) error
	Note(Note)
	// Mark takes the place of Note for one row of a filtered table, as only those who may see the row are to be told.
	Mark(remark Remark, values []any) error
	// Tell is given what only the operator may know, as it may be about hidden rows.
	Tell(text string)
	// Unfenceable is given the reason why the table would be refused if the fence hid some of it.
	Unfenceable(reason string)
	// Unconfirmed is given the reason why no model may be told the columns' names: they may be a row of data.
	Unconfirmed(reason string)
	// Progress is told what share of the work is done.
	Progress(share float64)
}

// Source is a file, or a folder whose files are the parts of one table. Its parts have one format.
type Source struct {
	Name  string
	Parts []Part
	Size  int64
}

// Part is one file. Keys and Values are those that the folders above it name, as year=2024 does.
type Part struct {
	Path         string
	Keys, Values []string
}

// job is the reading of one source.
type job struct {
	Receiver
	Source
	ctx     context.Context
	scratch string
	// from and to are the shares of the work between which the present pass lies.
	from, to float64
	// produced is the size of the values so far.
	produced int64
	// from1904 is set for a workbook that counts days from that year.
	from1904 bool
}

// reader reads a kind of file. A general one has an extension that many files have which are no table.
type reader struct {
	read    func(*job) error
	general bool
}

func readerOf(name string) (found reader, stem string) {
	if isGzip(name) {
		name = name[:len(name)-len(".gz")]
	}
	switch extension := strings.ToLower(filepath.Ext(name)); extension {
	case ".csv", ".tsv", ".tab", ".psv", ".txt":
		found = reader{oneTable(readDelimited), extension == ".txt"}
	case ".jsonl", ".ndjson", ".json":
		found = reader{oneTable(readJSON), extension == ".json"}
	case ".xlsx", ".xlsm":
		found.read = readWorkbook
	case ".parquet":
		found.read = oneTable(readParquet)
	case ".xls", ".xlsb", ".ods", ".numbers":
		found = reader{(*job).unsupported, true}
	}
	return found, strings.TrimSuffix(name, filepath.Ext(name))
}

func isGzip(name string) bool { return strings.EqualFold(filepath.Ext(name), ".gz") }

// Recognise returns a file's name without its extension, whether Read takes it, and whether it is surely a table.
func Recognise(name string) (stem string, known, surely bool) {
	found, stem := readerOf(name)
	return stem, found.read != nil, found.read != nil && !found.general
}

// Read gives the receiver each table of a source. What does not fit in memory waits in the private folder scratch.
func Read(ctx context.Context, source Source, scratch string, receiver Receiver) error {
	found, _ := readerOf(source.Parts[0].Path)
	if found.read == nil {
		return fault.New(fault.Config,
			"%q is not named like a table; give it the extension .csv, .tsv, .xlsx, .jsonl or .parquet", source.Name)
	}
	if source.Size == 0 {
		found.read = oneTable((*sheet).giveNothing)
	}
	err := found.read(&job{Receiver: receiver, Source: source, ctx: ctx, scratch: scratch})
	return cmp.Or(ctx.Err(), err)
}

// eachFile opens each part in turn.
func (j *job) eachFile(visit func(part Part, file *os.File, size int64) error) error {
	for _, part := range j.Parts {
		info, err := os.Stat(part.Path)
		file, failure := os.Open(part.Path)
		if err = cmp.Or(failure, err); err == nil {
			err = visit(part, file, info.Size())
		}
		_ = file.Close() // it was only read
		if err != nil {
			return err
		}
	}
	return nil
}

// advance reports how far the present pass is, and fails if the work is to stop.
func (j *job) advance(done, total int64) error {
	j.Progress(j.from + (j.to-j.from)*min(float64(done)/float64(max(total, 1)), 1))
	return j.ctx.Err()
}

func (j *job) unsupported() error {
	return fault.New(fault.Config,
		"%q is in a format that paddock does not read, or has a password; save it as XLSX or CSV, with none", j.Name)
}

var errMalformed = errors.New("malformed")

// damaged words a library's error, whose own text might quote the file.
func (j *job) damaged(err error, format string) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil || errors.Is(err, errEnough) {
		return err
	}
	if onDisk, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.New(fault.Config, "%q cannot be read (%w); check this user's access, and the free space",
			j.Name, onDisk.Err)
	}
	return fault.New(fault.Config, "%q is damaged, cut short, or not %s; export it again", j.Name, format)
}

// checkUnpacked fails once the source has unpacked too far.
func (j *job) checkUnpacked(size int64) error {
	return j.checkRatio(size-packingAllowance, maxPackingRatio)
}

// checkValues fails once the source has given too much in values.
func (j *job) checkValues(size int64) error {
	return j.checkRatio(size-repetitionAllowance, maxRepetitionRatio)
}

func (j *job) checkRatio(size, ratio int64) error {
	if size <= ratio*j.Size {
		return nil
	}
	return fault.New(fault.Limit,
		"%q unpacks to more than %d times its size; if you trust it, save its data as plain CSV", j.Name, ratio)
}
