package redis

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/dsn"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/redistest"
)

// resting is a fence on a database that counts as large, and whose next survey is never due by the clock.
type resting struct {
	*fence.Fence
	feed *feed
}

func openResting(t *testing.T, s *redistest.Server, policy fence.Policy) (r resting) {
	source := dsn.Source(Form, s.DSN(), "", func(ctx context.Context, address *dsn.DSN) (*driver, error) {
		d, err := openDriver(ctx, address)
		must(t, err)
		r.feed = d.feed
		return d, nil
	})
	var err error
	r.Fence, err = fence.Open(t.Context(), source, policy)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	return r
}

// rested returns the fence, once any survey has ended and the next has been put off.
func (r resting) rested() *fence.Fence {
	r.schedule(time.Hour, false)
	return r.Fence
}

func (r resting) schedule(due time.Duration, slow bool) {
	r.feed.surveying <- struct{}{}
	defer func() { <-r.feed.surveying }()
	found := *r.feed.latest.Load()
	found.due, found.slow = time.Now().Add(due), slow
	r.feed.latest.Store(&found)
}

func TestALargeDatabaseIsSurveyedAgainWhenDue(t *testing.T) {
	s := start(t, "SET a:1 x")
	r := openResting(t, s, showAll)
	s.Run(t, "SET b:1 x")
	expectSchema(t, r.rested(), "a(value)")
	r.schedule(-time.Hour, false)
	expectSchema(t, r.Fence, "a(value) b(value)")
	s.Run(t, "SET c:1 x")
	r.schedule(-time.Hour, true) // it then runs in the background
	describe(t, r.Fence)
	expectSchema(t, r.rested(), "a(value) b(value) c(value)")
}

func TestAQueryFindsWhatIsNewerThanTheSurvey(t *testing.T) {
	s := start(t, "HSET user:1 name ann\nXADD log:1 1-1 a 1\nHSET listed:1 n 1")
	r := openResting(t, s, showing(rules{"listed": {Columns: []string{"n"}}}))
	for _, c := range []struct{ write, sql, want string }{
		{"HSET user:1 age 7", "SELECT * FROM user", "user:1,1,7,ann,hash,NULL"},
		{"HSET user:1 2024 x", "SELECT u.* FROM user u WHERE _id = 1", `user:1,1,7,ann,{"2024":"x"},hash,NULL`},
		{"XADD log:1 1-2 b 2", "SELECT * FROM log LIMIT 1 OFFSET 1", "log:1,1,1-2,1970-01-01 00:00:00.001,NULL,2,stream,NULL"},
		{"HSET user:1 city Rome", "SELECT city FROM user", "Rome"},
		{"SET page:1 x", "SELECT value FROM page", "x"},
		{"SADD user:1:tags a", "SELECT count(*) FROM user", "1"},
		{"SADD listed:1:tags a", "SELECT * FROM listed", "1"},
		{"HSET user:007 name bob", "SELECT name FROM user WHERE _id IN ('007', 'x')", "bob"},
		{"SET page:08 y\nSADD pinned:1 08", "SELECT count(*) FROM pinned", "1"},
		{"HSET log:x a 1\nDEL log:x\nXADD log:08 1-1 a 5", "SELECT a FROM log WHERE _id IN (SELECT member FROM pinned)", "5"},
		{"HSET shop:1 n 1\nHSET user:1 shop 2", "SELECT count(*) FROM shop", "1"},
		{"HSET shop:02 n 2", "SELECT s.n FROM user u CROSS JOIN shop s ON s._id = u.shop", "2"},
	} {
		s.Run(t, c.write)
		expect(t, r.rested(), c.sql, c.want)
	}
	s.Run(t, "HSET user:1 zip 1")
	_, err := r.rested().Compile(t.Context(), nil, "SELECT zip FROM user")
	must(t, err)
	s.Run(t, "HSET user:007 late 1")
	var streamed rowsOf
	must(t, r.rested().Stream(t.Context(), nil, "SELECT * FROM user", roomy.Timeout, &streamed))
	if streamed.begun != 1 || len(streamed.values) != 2 || r.LastSchema().Find("user").Column("late") == nil {
		t.Errorf("an export should have each row once, with the new field: %+v", streamed)
	}
}

func TestAMistakeCostsOneSurveyAtMost(t *testing.T) {
	s := start(t, "HSET user:1 name ann")
	showsAll := openResting(t, s, showAll)
	lists := openResting(t, s, fence.Policy{Tables: rules{"user": {Columns: []string{"name"}}}})
	for i, c := range []struct {
		of      resting
		written bool
		surveys int
	}{{showsAll, false, 0}, {showsAll, true, 1}, {lists, true, 0}} {
		if c.written {
			s.Run(t, fmt.Sprintf("SET new%d:1 x", i))
		}
		s.Calls(t)
		expectFailure(t, c.of.rested(), "SELECT naem FROM user", fault.NotFound, "naem")
		if scans := s.Calls(t)["scan"]; scans != c.surveys {
			t.Errorf("case %d: the keys were scanned %d times", i, scans)
		}
	}
}

func TestThoseWhoWaitShareASurvey(t *testing.T) {
	s := start(t, "SET a:1 x")
	r := openResting(t, s, showAll)
	asked := time.Now()
	s.Calls(t)
	for i := range 20 {
		s.Do(t, "SET", "a:1", i)
		must(t, r.feed.surveySince(t.Context(), asked))
	}
	if scans := s.Calls(t)["scan"]; scans != 1 {
		t.Errorf("the keys were scanned %v times", scans)
	}
}
