package files

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/files/tabular"
)

const (
	maxTables      = 500
	maxSourceBytes = 16 << 30
	// readerVersion goes up whenever the same file would be read differently.
	readerVersion = 9
)

// listing is the files as they are at one moment.
type listing struct {
	files    []sourceFile
	inFolder bool
	bytes    int64
	// stamp changes when any file does.
	stamp string
	// passedOver are what a person may have meant to be read.
	passedOver []string
}

type sourceFile struct {
	tabular.Source
	// stem is what its tables are named after, and stamp changes when it does.
	stem, stamp string
	modified    time.Time
}

// Takes reports whether path is for this engine: a folder, or a file that is named like a table.
func Takes(path string) bool {
	info, err := os.Stat(path)
	_, known, _ := tabular.Recognise(filepath.Base(path))
	return known || err == nil && info.IsDir()
}

func (s *store) list() (*listing, error) {
	info, err := os.Stat(s.path)
	l := &listing{inFolder: err == nil && info.IsDir()}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.Config, "the file %q does not exist; check the path", s.path)
	case l.inFolder && isDataset(s.path):
		l.inFolder, err = false, l.addDataset(s.path)
	case l.inFolder:
		err = s.listFolder(l)
	case err == nil && !info.Mode().IsRegular():
		return nil, fault.New(fault.Config, "%q is not a regular file; save the data to a file, and name that", s.path)
	case err == nil:
		err = l.add(s.path, tabular.Part{Path: s.path})
	}
	switch {
	case fault.Is(err, fault.Config):
		return nil, err
	case err != nil:
		return nil, fault.New(fault.Config, "%q cannot be read (%w); give this user read access to it", s.path, err)
	case len(l.files) == 0:
		return nil, fault.New(fault.Config, "%q is a folder with no .csv, .tsv, .xlsx, .jsonl or .parquet file in it; "+
			"name one that has some, or a file", s.path)
	case len(l.files) > maxTables:
		return nil, errTooManyTables
	case l.bytes > maxSourceBytes:
		return nil, fault.New(fault.Limit, "%q holds more than %d GiB; "+
			"export less, or load it into a database server", s.path, maxSourceBytes>>30)
	}
	l.tellStemsApart()
	var stamps []string
	for _, f := range l.files {
		stamps = append(stamps, f.stamp)
	}
	l.stamp = digest(stamps)
	return l, nil
}

var errTooManyTables = fault.New(fault.Limit,
	"there are more than %d files or sheets; name a folder that has fewer", maxTables)

// isAside reports whether a name is that of something hidden, or of Excel's lock.
func isAside(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") }

func (s *store) listFolder(l *listing) error {
	entries, err := os.ReadDir(s.path)
	for _, each := range entries {
		name, path := each.Name(), filepath.Join(s.path, each.Name())
		_, known, surely := tabular.Recognise(name)
		own, named := entry(s.Tables, name)
		isWanted := surely || known && named
		switch info, failure := os.Stat(path); {
		case own.Ignore || isAside(name) || err != nil:
		case failure == nil && info.IsDir() && isDataset(path):
			err = l.addDataset(path)
		case isWanted && (failure != nil || info.Mode().IsRegular()):
			err = l.add(path, tabular.Part{Path: path})
		case known || each.IsDir():
			l.passedOver = append(l.passedOver, name)
		}
	}
	return err
}

// partName is how Spark, Hive, Arrow and DuckDB name the parts of a table, and the folders that hold them.
var partName = regexp.MustCompile(`^(part[-.]\d|data_\d+\.parquet)`)

// isDataset reports whether a folder's files are the parts of one table.
func isDataset(dir string) bool {
	entries, _ := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return isAside(e.Name()) || e.Name()[0] == '_' })
	isOther := func(e fs.DirEntry) bool {
		return !partName.MatchString(e.Name()) && (!e.IsDir() || !strings.Contains(e.Name(), "="))
	}
	isNamedSo := strings.EqualFold(filepath.Ext(dir), ".parquet")
	return len(entries) > 0 && (isNamedSo || !slices.ContainsFunc(entries, isOther))
}

func (l *listing) addDataset(dir string) error {
	var parts []tabular.Part
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		switch _, known, _ := tabular.Recognise(name); {
		case err != nil || name == ".":
			return err
		case e.Name() == "_delta_log" || e.Name() == ".hoodie":
			return fault.New(fault.Config, "%q holds rows that its log has deleted; export plain Parquet", dir)
		case (isAside(e.Name()) || e.Name()[0] == '_') && e.IsDir():
			return fs.SkipDir
		case isAside(e.Name()) || e.Name()[0] == '_' || e.IsDir():
			return nil
		case !known || parts != nil && filepath.Ext(name) != filepath.Ext(parts[0].Path):
			return fault.New(fault.Config, "%q has parts of another format, such as %q; remove them", dir, name)
		}
		part := tabular.Part{Path: filepath.Join(dir, name)}
		for folder := range strings.SplitSeq(path.Dir(name), "/") {
			if key, escaped, ok := strings.Cut(folder, "="); ok {
				value, err := url.PathUnescape(strings.TrimPrefix(escaped, "__HIVE_DEFAULT_PARTITION__"))
				if err != nil {
					value = escaped
				}
				part.Keys, part.Values = append(part.Keys, key), append(part.Values, value)
			}
		}
		parts = append(parts, part)
		return nil
	})
	if err != nil || parts == nil {
		return err
	}
	return l.add(dir, parts...)
}

func (l *listing) add(path string, parts ...tabular.Part) error {
	f, err := measure(tabular.Source{Name: filepath.Base(path), Parts: parts})
	l.files, l.bytes = append(l.files, f), l.bytes+f.Size
	return err
}

// measure finds a source's size, its latest time and its stamp.
func measure(source tabular.Source) (sourceFile, error) {
	f := sourceFile{Source: tabular.Source{Name: source.Name, Parts: source.Parts}}
	f.stem, _, _ = tabular.Recognise(f.Name)
	for _, part := range f.Parts {
		info, err := os.Stat(part.Path)
		if err != nil {
			return f, err
		}
		if f.Size += info.Size(); info.ModTime().After(f.modified) {
			f.modified = info.ModTime()
		}
		f.stamp = digest(f.stamp, readerVersion, part.Path, info.Size(), info.ModTime().UnixNano(), identity(part.Path))
	}
	return f, nil
}

// tellStemsApart names sales.csv and sales.xlsx sales_csv and sales_xlsx.
func (l *listing) tellStemsApart() {
	counts := map[string]int{}
	for _, f := range l.files {
		counts[strings.ToLower(f.stem)]++
	}
	for i, f := range l.files {
		if counts[strings.ToLower(f.stem)] > 1 {
			l.files[i].stem += strings.ReplaceAll(f.Name[len(f.stem):], ".", "_")
		}
	}
}

// settling returns how long to wait until a further write would be sure to change each file's time.
func (l *listing) settling() (wait time.Duration) {
	for _, f := range l.files {
		tick := 20 * time.Millisecond
		if f.modified.Nanosecond() == 0 { // its file system keeps whole seconds, or pairs of them
			tick = 2 * time.Second
		}
		if age := time.Since(f.modified); age >= 0 {
			wait = max(wait, tick-age)
		}
	}
	return wait
}

func digest(values ...any) string {
	encoded, _ := json.Marshal(values) // they are strings, numbers and maps of those
	return fmt.Sprintf("%.12x", sha256.Sum256(encoded))
}
