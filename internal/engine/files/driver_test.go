package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/files/settings"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
)

var showAll = fence.Policy{ShowUnlisted: true}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder is some files, with a cache of their own.
type folder struct {
	testing.TB
	Options
	dir     string
	mutex   sync.Mutex
	notices []string
}

func newFolder(t testing.TB, namesAndContents ...string) *folder {
	f := &folder{TB: t, dir: t.TempDir()}
	f.Options = Options{CacheDir: t.TempDir(), Notice: func(text string) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.notices = append(f.notices, text)
	}}
	for pair := range slices.Chunk(namesAndContents, 2) {
		f.write(pair[0], pair[1])
	}
	return f
}

func (f *folder) write(name, content string) {
	path := filepath.Join(f.dir, name)
	must(f, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
}

func (f *folder) open(policy fence.Policy) *fence.Fence {
	f.Helper()
	opened, err := fence.Open(f.Context(), Source(f.dir, f.Options), policy)
	must(f, err)
	f.Cleanup(func() { must(f, opened.Close()) })
	return opened
}

// typed gives a table's columns their types, as a table whose rows are filtered must have.
func (f *folder) typed(table string, columnsAndTypes string) {
	types := map[string]string{}
	for pair := range slices.Chunk(strings.Fields(columnsAndTypes), 2) {
		types[pair[0]] = pair[1]
	}
	f.Tables = map[string]settings.Settings{table: {Types: types, BadValues: "empty"}}
}

func (f *folder) refuses(kind fault.Kind, says string) {
	f.Helper()
	if _, err := fence.Open(f.Context(), Source(f.dir, f.Options), showAll); !fault.Is(err, kind) || !strings.Contains(err.Error(), says) {
		f.Errorf("got %v; want an error of kind %s that says %s", err, kind, says)
	}
}

func (f *folder) copies() []string {
	found, _ := filepath.Glob(filepath.Join(f.CacheDir, "*", "*.db"))
	return found
}

// ask returns the rows as "a,b;c,d", or the error's text.
func ask(t testing.TB, f *fence.Fence, sql string) string {
	result, err := f.Query(t.Context(), nil, sql, fence.Limits{})
	if err != nil {
		return "error: " + err.Error()
	}
	return spelled(result)
}

func spelled(result *table.Result) string {
	var text strings.Builder
	for _, row := range result.Rows {
		for i, value := range row {
			text.WriteString(";,"[min(i, 1):][:1] + table.String(value))
		}
	}
	return strings.TrimPrefix(text.String(), ";")
}

func expect(t testing.TB, f *fence.Fence, sql, want string) {
	t.Helper()
	if got := ask(t, f, sql); got != want {
		t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// large is big enough for its reading to be reported.
var large = sync.OnceValue(func() string { return "n,pad\n" + strings.Repeat("1,"+strings.Repeat("x", 1021)+"\n", quietBytes/1024) })

func TestAFoldersFilesJoin(t *testing.T) {
	f := newFolder(t, "people.csv", "id;name\n1;Ann\n2;Bo\n", "pets.jsonl", `{"owner":2,"pet":"rex"}`, "pets.tsv", "k\nx\n", "sqlite_master.csv", "k\ny\n",
		"keys.json", `{"token":"x"}`, "~$open.xlsx", "lock", "empty.csv", "", "bad.csv", "a,b\n1,2,3\n")
	f.Tables = map[string]settings.Settings{"bad.csv": {Ignore: true}, "PEOPLE": {Types: map[string]string{"id": "real"}}}
	opened := f.open(showAll)
	expect(t, opened, "SELECT name, pet, typeof(id), t.k, m.k FROM people JOIN pets_jsonl ON owner = id, pets_tsv t, _sqlite_master m", "Bo,rex,real,x,y")
	expect(t, opened, "SELECT * FROM keys", "error: no such table: keys")
	if said := strings.Join(f.notices, "\n"); len(f.notices) != 2 || !strings.Contains(said, "keys.json") || !strings.Contains(said, "empty.csv") {
		t.Errorf("the notices should name what was not read:\n%s", said)
	}
	f.Tables["peeple"] = settings.Settings{Dates: "day-first"}
	f.refuses(fault.Config, `settings for "peeple"`)
	f.Tables = map[string]settings.Settings{"bad": {Ignore: true}, "people": {Types: map[string]string{"pet": "text"}}}
	f.refuses(fault.Config, `the column "pet"`)
	f.Settings.Dates = "sideways"
	f.refuses(fault.Config, "day-first, month-first")
}

func TestTheDriverCannotWrite(t *testing.T) {
	if _, writes := any(&driver{}).(fence.Writer); writes {
		t.Error("it is a fence.Writer")
	}
}

func TestFilesAreReadOnce(t *testing.T) {
	f := newFolder(t, "big.csv", "Title\n"+large(), "small.csv", "n\n1\n")
	var shares []int64
	f.Progress = func(_ string, done, total int64) { shares = append(shares, 100*done/total) }
	f.open(showAll)
	if len(shares) < 5 || !slices.IsSorted(shares) || shares[len(shares)-1] != 100 {
		t.Errorf("the progress was %v", shares)
	}
	shares = nil
	second := f.open(showAll)
	if expect(t, second, "SELECT count(*) FROM big", "2048"); shares != nil {
		t.Errorf("the second opening made progress %v", shares)
	}
	f.write("small.csv", "n\n2\n")
	if expect(t, second, "SELECT count(*), s.n FROM big, small s", "2048,2"); len(shares) > 2 {
		t.Errorf("the file that did not change was read again: %v", shares)
	}
}

func TestNoticesLeaveHiddenThingsOut(t *testing.T) {
	f := newFolder(t, "t.csv", "shown\n1\n", "CANARY.csv", "", "other.csv", "n\n1\n", "CANARY.txt", "")
	f.open(fence.Policy{Tables: map[string]fence.TableRule{"t": {Columns: []string{"shown"}}}})
	if len(f.notices) != 0 {
		t.Errorf("behind the fence: %q", f.notices)
	}
	if f.open(showAll); strings.Count(strings.Join(f.notices, ""), `"CANARY`) != 3 {
		t.Errorf("with nothing hidden: %q", f.notices)
	}
}

func TestAChangedFile(t *testing.T) {
	f := newFolder(t, "t.csv", "k,CANARY\na,x\n")
	opened := f.open(fence.Policy{ShowUnlisted: true, Tables: map[string]fence.TableRule{"t": {Hide: map[string]string{"CANARY": ""}}}})
	path := filepath.Join(f.dir, "t.csv")
	before, err := os.Stat(path)
	must(t, err)
	if f.write("t.csv", "k,CANARY\nb,x\n"); runtime.GOOS != "windows" {
		must(t, os.Chtimes(path, time.Time{}, before.ModTime()))
	}
	expect(t, opened, "SELECT * FROM t", "b")
	f.write("t.csv", "CANARY,k,m\nx,c,1\n")
	f.write("u.csv", "n\n5\n")
	expect(t, opened, "SELECT * FROM t, u", "c,1,5")
	if copies := f.copies(); len(copies) != 1 {
		t.Errorf("the earlier copies should be gone: %v", copies)
	}
	must(t, os.RemoveAll(f.CacheDir))
	expect(t, opened, "SELECT * FROM u", "5")

	// It fails closed, names nothing to the viewer, and recovers.
	for _, broken := range []string{"k,renamed\na,x\n", "k,CANARY\n01/02/2024,x\n"} {
		if f.write("t.csv", broken); !strings.Contains(ask(t, opened, "SELECT * FROM t"), "the operator can run `paddock") {
			t.Errorf("%q gave: %s", broken, ask(t, opened, "SELECT * FROM t"))
		}
	}
	if expect(t, opened, "SELECT 1", "error: "+errUnreadable.Error()); len(f.notices) != 1 || !strings.Contains(f.notices[0], `"k" are ambiguous`) {
		t.Errorf("the operator should be told why, once: %q", f.notices)
	}
	f.write("t.csv", "k,CANARY\nd,x\n")
	expect(t, opened, "SELECT * FROM t", "d")
}

func TestReadingOutlastsTheTimeoutAndNotACancel(t *testing.T) {
	f := newFolder(t, "t.csv", "n\n1\n")
	steps, resume := make(chan struct{}, 200), make(chan struct{})
	f.Progress = func(string, int64, int64) { steps <- struct{}{}; <-resume }
	opened := f.open(showAll)
	f.write("t.csv", large())

	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-steps; cancel() }()
	if _, err := opened.Query(ctx, nil, "SELECT 1", fence.Limits{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	resume <- struct{}{}

	// The cancelled reading ends, and a new one starts, which is held up for longer than the query may take.
	const timeout = 2 * time.Second
	time.AfterFunc(timeout+100*time.Millisecond, func() { close(resume) })
	if result, err := opened.Query(t.Context(), nil, "SELECT count(*) FROM t", fence.Limits{Timeout: timeout}); err != nil || result.Rows[0][0] != int64(2048) {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestACancelledOpeningLeavesNothing(t *testing.T) {
	f := newFolder(t, "t.csv", large())
	ctx, cancel := context.WithCancel(t.Context())
	f.Progress = func(_ string, done, total int64) {
		if 2*done > total {
			cancel()
		}
	}
	_, err := fence.Open(ctx, Source(f.dir, f.Options), showAll)
	if left, _ := filepath.Glob(filepath.Join(f.CacheDir, "*", "*")); !errors.Is(err, context.Canceled) || len(left) != 1 || filepath.Base(left[0]) != "lock" {
		t.Errorf("got %v, and these are left: %v", err, left)
	}
}

func TestAFileThatChangesWhileItIsRead(t *testing.T) {
	f := newFolder(t, "t.csv", large())
	var once sync.Once
	f.Progress = func(_ string, done, total int64) {
		if 2*done > total {
			once.Do(func() { f.write("t.csv", strings.ReplaceAll(large(), "1,", "2,")) })
		}
	}
	expect(t, f.open(showAll), "SELECT min(n), max(n) FROM t", "2,2")
}

func TestOneOfManyReadsAndTheOthersWait(t *testing.T) {
	f := newFolder(t, "t.csv", large())
	finished := make(chan struct{}, 10)
	f.Progress = func(_ string, done, total int64) {
		if done == total {
			finished <- struct{}{}
		}
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { expect(t, f.open(showAll), "SELECT count(*) FROM t", "2048") })
	}
	if group.Wait(); len(finished) != 1 {
		t.Errorf("the file was read %d times", len(finished))
	}
}

func TestTheCacheIsPrivateAndPruned(t *testing.T) {
	kept, unused, deleted := newFolder(t, "t.csv", "n\n1\n"), newFolder(t, "t.csv", "n\n2\n"), newFolder(t, "t.csv", "n\n3\n")
	unused.CacheDir, deleted.CacheDir = kept.CacheDir, kept.CacheDir
	longAgo := time.Now().Add(-2 * keepUnused)
	must(t, unused.open(showAll).Close())
	must(t, os.Chtimes(manifestOf(unused.copies()[0]), longAgo, longAgo))
	must(t, deleted.open(showAll).Close())
	must(t, os.RemoveAll(deleted.dir))
	must(t, os.Chtimes(filepath.Join(kept.CacheDir, entryPrefix+"pruned"), longAgo, longAgo))
	if expect(t, kept.open(showAll), "SELECT n FROM t", "1"); len(kept.copies()) != 1 {
		t.Errorf("one copy should be left: %v", kept.copies())
	}
	must(t, filepath.Walk(kept.CacheDir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != kept.CacheDir && info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	must(t, os.Truncate(kept.copies()[0], 100))
	expect(t, kept.open(showAll), "SELECT n FROM t", "1")
}

func TestLimitsAreCheckedBeforeReading(t *testing.T) {
	f := newFolder(t)
	f.refuses(fault.Config, "folder with no")
	for i := range maxTables + 1 {
		f.write(fmt.Sprint(i, ".csv"), "")
	}
	f.refuses(fault.Limit, "more than 500")
	if f = newFolder(t, "t.csv", ""); runtime.GOOS == "linux" { // where a file can be sparse
		must(t, os.Truncate(filepath.Join(f.dir, "t.csv"), maxSourceBytes+1))
		f.refuses(fault.Limit, "more than 16 GiB")
	}
}
