package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// entryPrefix marks the folders that are paddock's to remove, in a cache folder that may hold other things.
	entryPrefix = "paddock-copy-"
	keepUnused  = 7 * 24 * time.Hour
	pruneEvery  = time.Hour
)

// What cannot be removed here is tried again next time, so errors are dropped.

// replicasIn returns the paths of a store's SQLite files.
func replicasIn(dir string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), "*.db")
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func removeReplica(path string) {
	_ = os.Remove(manifestOf(path))
	_ = os.Remove(path)
}

// removeOutdated removes the copies of what the files held before.
func (s *store) removeOutdated(stamp string) {
	for _, path := range replicasIn(s.dir) {
		if strings.HasPrefix(filepath.Base(path), stamp) {
			continue
		}
		// Other settings may choose other files of a folder, and so have another stamp.
		if r := readReplica(path); r == nil || strings.HasSuffix(path, s.variant+".db") || r.isOutdated() {
			removeReplica(path)
		}
	}
}

// isOutdated reports whether some file that it holds has changed or gone.
func (r *replica) isOutdated() bool {
	return slices.ContainsFunc(r.Files, func(f *copiedFile) bool {
		now, _ := measure(f.Source)
		return now.stamp != f.Stamp
	})
}

// noteUse marks a replica as used, and now and then clears the whole cache of what is not.
func (s *store) noteUse(r *replica) {
	_ = os.Chtimes(manifestOf(r.path), time.Time{}, time.Now())
	root := filepath.Dir(s.dir)
	marker := filepath.Join(root, entryPrefix+"pruned")
	if !isOlder(marker, pruneEvery) {
		return
	}
	_ = os.WriteFile(marker, []byte{'\n'}, 0o600)
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), entryPrefix) {
			prune(filepath.Join(root, entry.Name()), r.path)
		}
	}
}

func isOlder(path string, age time.Duration) bool {
	info, err := os.Stat(path)
	return err != nil || time.Since(info.ModTime()) > age
}

func prune(dir, inUse string) {
	abandoned, lock := isOlder(dir, keepUnused), lockOf(dir)
	if locked, _ := lock.TryLock(); !locked {
		return
	}
	_ = os.RemoveAll(filepath.Join(dir, "scratch")) // of a process that was killed
	for _, path := range replicasIn(dir) {
		r := readReplica(path)
		if path != inUse && (r == nil || r.isOutdated() || isOlder(manifestOf(path), keepUnused)) {
			removeReplica(path)
		}
	}
	empty := len(replicasIn(dir)) == 0
	if _ = lock.Close(); abandoned && empty {
		_ = os.RemoveAll(dir)
	}
}
