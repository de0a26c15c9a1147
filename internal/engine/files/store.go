package files

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/files/settings"
	"github.com/paddock/paddock/internal/engine/files/tabular"
	"github.com/paddock/paddock/internal/engine/sqlite"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// maxAttempts bounds the tries at files that change while they are read.
const maxAttempts = 4

var errChanging = fault.New(fault.Failed,
	"the files keep changing while they are read; try again when they are written, or name a copy")

// store is the cache's folder for one path. It holds a lock, and a SQLite file and a manifest for each set of settings.
type store struct {
	Options
	path, dir string
	guide     guide
	// variant stands for the settings and the guide.
	variant string
	// opened is set once the files have been read. From then on a setting may outlive the column that it names.
	opened bool
}

func newStore(path string, options Options) (s *store, err error) {
	if path == "" {
		return nil, fault.New(fault.Config, "no file is named; give the path of one, or of a folder")
	}
	problem := options.Settings.Check()
	for _, own := range options.Tables {
		problem = errors.Join(problem, own.Check())
	}
	if problem != nil {
		return nil, fault.New(fault.Config, "the setting %w", problem)
	}
	s = &store{Options: options}
	s.follow(fence.Policy{ShowUnlisted: true})
	if s.path, err = filepath.Abs(path); err != nil {
		return nil, fault.New(fault.Config, "cannot find %q: %w", path, err)
	}
	root, err := cacheRoot(options.CacheDir)
	if err != nil {
		return nil, fault.New(fault.Config,
			"there is no folder for the copy of the files (%w); set PADDOCK_CACHE_DIR", err)
	}
	s.dir = filepath.Join(root, entryPrefix+digest(s.path))
	return s, nil
}

func (s *store) follow(policy fence.Policy) {
	s.guide = guide{policy}
	policy.MaskKey, policy.SendsNoRows = "", false // they have no part in how a file is read
	s.variant = digest(s.Settings, s.Tables, policy, policy.Zone.String())
}

func cacheRoot(given string) (string, error) {
	if given != "" {
		return filepath.Abs(given)
	}
	if dir := os.Getenv("PADDOCK_CACHE_DIR"); dir != "" {
		return filepath.Abs(filepath.Join(dir, "files"))
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "paddock", "files"), err
}

func (s *store) failed(err error) error {
	_, known := errors.AsType[*fault.Error](err)
	if known || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault.New(fault.Failed, "the copy of the files cannot be kept in %s (%w); check that folder's "+
		"permissions and free space, or set PADDOCK_CACHE_DIR to another", filepath.Dir(s.dir), err)
}

// manifest says what a SQLite file was made from.
type manifest struct {
	Stamp string
	Bytes int64
	Files []*copiedFile
}

type copiedFile struct {
	tabular.Source
	Stem, Stamp string
	Tables      []*copiedTable
	// Offered are the names of its tables, read or not, and Notices say why some were not.
	Offered, Notices []string
}

type copiedTable struct {
	Name    string
	Columns []tabular.Column
	// Found has the settings that say what was found from its rows.
	Found settings.Settings
	Notes []tabular.Note
	// Remarks are those that its marks refer to.
	Remarks []tabular.Remark
	// Told, Unfenceable and Unconfirmed are for the operator alone.
	Told                     []string
	Unfenceable, Unconfirmed string
	Unread                   bool
}

// replica is a SQLite file that holds the files as they were at one moment. It never changes.
type replica struct {
	manifest
	path       string
	driver     sqlite.Replica
	passedOver []string
	announced  atomic.Bool
	// users counts the statements on it, and the driver while it is the latest. The driver's mutex guards it.
	users int
}

func (r *replica) exists() bool {
	info, err := os.Stat(r.path)
	return err == nil && info.Size() == r.Bytes
}

func (r *replica) release() {
	r.users--
	if r.users == 0 {
		_ = r.driver.Close() // it has only read
	}
}

// table returns an empty one for a name that the replica does not have.
func (r *replica) table(name string) *copiedTable {
	for _, f := range r.Files {
		if at := slices.IndexFunc(f.Tables, func(t *copiedTable) bool { return t.Name == name }); at >= 0 {
			return f.Tables[at]
		}
	}
	return &copiedTable{}
}

// describe leaves the marks out of the catalogue, and tells it which names and types were found from the rows.
func (r *replica) describe(catalog *schema.Catalog) {
	catalog.Tables = slices.DeleteFunc(catalog.Tables, func(t *schema.Table) bool { return r.table(t.Name).Name == "" })
	for _, t := range catalog.Tables {
		copied := r.table(t.Name)
		for i, c := range copied.Columns {
			t.Columns[i].FromData, t.Columns[i].TypeFromData = c.FromData, c.TypeFromData
		}
		t.Found, t.Unfenceable, t.Unconfirmed = copied.Found.Written(), copied.Unfenceable, copied.Unconfirmed
	}
}

func (s *store) replicaPath(stamp string) string {
	return filepath.Join(s.dir, stamp+"-"+s.variant+".db")
}

func manifestOf(replica string) string { return strings.TrimSuffix(replica, ".db") + ".json" }

// readReplica returns nil unless a whole one is there.
func readReplica(path string) *replica {
	r := &replica{path: path, users: 1}
	content, err := os.ReadFile(manifestOf(path))
	if err != nil || json.Unmarshal(content, &r.manifest) != nil || !r.exists() {
		return nil
	}
	return r
}

// open returns a replica of the files as they are now, which it makes if nobody has.
func (s *store) open(ctx context.Context) (*replica, error) {
	for range maxAttempts {
		found, err := s.list()
		if err != nil {
			return nil, err
		}
		if err := makePrivateDir(s.dir); err != nil {
			return nil, s.failed(err)
		}
		r := readReplica(s.replicaPath(found.stamp))
		if r == nil {
			if r, err = s.make(ctx, found); errors.Is(err, errChanging) {
				continue
			} else if err != nil {
				return nil, s.failed(err)
			}
		}
		s.noteUse(r)
		r.passedOver = found.passedOver
		r.driver, err = sqlite.OpenReplica(r.path, addFunctions)
		return r, err
	}
	return nil, errChanging
}

// make builds a replica under the folder's lock, so that of several processes one reads and the others wait.
func (s *store) make(ctx context.Context, found *listing) (*replica, error) {
	lock := lockOf(s.dir)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		s.notice("Waiting for another paddock that is reading these files.")
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	path := s.replicaPath(found.stamp)
	if r := readReplica(path); r != nil {
		return r, nil
	}
	select {
	case <-time.After(found.settling()):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	scratch := filepath.Join(s.dir, "scratch")
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(scratch, 0o700)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	r := &replica{path: path, users: 1}
	built := filepath.Join(scratch, "new.db")
	r.manifest, err = s.build(ctx, found, built)
	if now, unlisted := s.list(); ctx.Err() == nil && (unlisted != nil || now.stamp != found.stamp) {
		return nil, errChanging // whatever went wrong may have been for that
	}
	if err == nil {
		err = r.publish(built)
	}
	if err != nil {
		return nil, err
	}
	s.removeOutdated(found.stamp)
	return r, nil
}

// publish puts a whole SQLite file in its place. The manifest comes last, since nothing is used without one.
func (r *replica) publish(built string) error {
	file, err := os.OpenFile(built, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	r.Bytes = info.Size()
	content, err := json.Marshal(r.manifest)
	if err = errors.Join(err, os.WriteFile(manifestOf(built), content, 0o600), os.Rename(built, r.path)); err != nil {
		return err
	}
	return os.Rename(manifestOf(built), manifestOf(r.path))
}

func lockOf(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "lock")) }

// makePrivateDir is a guarantee that no other user can read a copy, or plant one, even within a shared folder.
func makePrivateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if !isOwn(dir) {
		return errors.New("its folder belongs to another user")
	}
	return os.Chmod(dir, 0o700)
}
