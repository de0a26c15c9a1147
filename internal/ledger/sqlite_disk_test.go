package ledger

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

func TestWhatMattersWaitsForTheDisk(t *testing.T) {
	l := open(t, Options{Dir: t.TempDir()})
	turn := record(t, l, Heading{Conversation: "c"})
	saved, err := l.Save(t.Context(), Caller{}, "key", Saved{})
	if err = errors.Join(err, l.store.(*file).disk.close()); err != nil {
		t.Fatal(err)
	}
	l.store.(*file).disk.flush = func(*os.File) error { return errors.New("the disk has gone") }
	_, saving := l.Save(t.Context(), Caller{}, "other", Saved{})
	_, unsaving := l.Unsave(t.Context(), Caller{}, saved)
	_, forgetting := l.Forget(t.Context(), Caller{}, "c")
	_, issuing := l.Issue(t.Context(), Pass{})
	for i, err := range []error{
		saving, unsaving, forgetting, issuing, turn.Request(t.Context(), "http://model", nil),
		l.AddBoard(t.Context(), Caller{}, Board{}), l.AddReview(t.Context(), Caller{}, Review{}),
		l.Withdraw(t.Context(), Caller{}, "c"),
	} {
		if err == nil || !strings.Contains(err.Error(), "the disk has gone") {
			t.Errorf("call %d returned without the disk: %v", i, err)
		}
	}
}

func TestEverythingElseReachesTheDiskByItself(t *testing.T) {
	l := open(t, Options{Dir: t.TempDir()})
	synced := make(chan string, 1)
	l.store.(*file).disk.flush = func(file *os.File) error {
		synced <- file.Name()
		return nil
	}
	if _, err := l.Begin(t.Context(), Heading{}, strings.Clone); err != nil {
		t.Fatal(err)
	}
	select {
	case name := <-synced:
		if name != l.Path()+"-wal" {
			t.Errorf("%s was synced", name)
		}
	case <-time.After(time.Minute):
		t.Error("nothing was synced")
	}
}
