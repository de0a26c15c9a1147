package redis

import (
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gomodule/redigo/redis"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/testing/redistest"
)

var tenant2 = fence.Attributes{"tenant": {"2"}}

func TestAHiddenKeyThatIsTooLargeStopsOnlyItsOwner(t *testing.T) {
	const byID, byField = "substr(_id, 1, 1) = :tenant", "tenant = :tenant"
	huge := strings.Repeat("x", maxReplyBytes+1)
	s := start(t, "")
	for _, c := range []struct {
		visible, column, filter string
		hidden                  []any
	}{
		{"HSET k:1 tenant 1 body a", "body", byField, []any{"HSET", "k:2", "body", huge, "tenant", 2}},
		{"HSET k:1 tenant 1 2024 a", "_other", byField, []any{"HSET", "k:2", "2024", huge, "tenant", 2}},
		{"XADD k:1 1-1 tenant 1 body a", "_entry body", byField, []any{"XADD", "k:2", "1-1", "body", huge, "tenant", 2}},
		{"HSET k:1 a a", "_field value", byID, []any{"HSET", "k:2", "a", huge}},
		{"SADD k:1 a", "member", byID, []any{"SADD", "k:2", huge}},
		{"RPUSH k:1 a", "position value", byID, []any{"RPUSH", "k:2", huge}},
	} {
		s.Run(t, "FLUSHDB\n"+c.visible)
		columns := strings.Fields("_id " + c.column)
		f := open(t, s.DSN(), fence.Policy{Tables: rules{"k": {Columns: columns, Rows: c.filter}}})
		want := askAs(t, f, tenant1, "SELECT * FROM k")
		s.Do(t, c.hidden[0].(string), c.hidden[1:]...)
		expect(t, f, "SELECT * FROM k", want)
		expect(t, f, "SELECT * FROM k WHERE _id = 2", "")
		own := "SELECT length(" + columns[len(columns)-1] + ") FROM k"
		if got := askAs(t, f, tenant2, own); !strings.Contains(got, "larger than 16 MiB") {
			t.Errorf("%s: its owner got %.100s", c.column, got)
		}
	}
}

func TestAPageThatIsTooLargeIsReadInParts(t *testing.T) {
	s := start(t, "")
	s.Loop(t, 9, `call('XADD', 'log:1', '1-' .. i, 'body', string.rep('x', 8e6), 'n', i)`)
	expect(t, open(t, s.DSN(), showAll), "SELECT sum(n), sum(octet_length(body)) FROM log", "45,72000000")
}

func TestAValueTooLargeForARowFilter(t *testing.T) {
	s := start(t, "HSET user:1 tenant 1 mail a@a.test\nHSET orders:1 user_id 1\nHSET orders:2 user_id 2")
	large := strings.Repeat("x", fence.MaxValueBytes+1)
	s.Do(t, "HSET", "user:2", "tenant", large, "mail", large+"@b.test")
	ordersOf := func(users string) *fence.Fence {
		rule := fence.TableRule{Columns: []string{"_id"}, Rows: users}
		return open(t, s.DSN(), fence.Policy{Tables: rules{"orders": rule}})
	}
	for _, filter := range []string{
		"user_id IN (SELECT _id FROM user WHERE tenant = :tenant)",
		"NOT EXISTS (SELECT 1 FROM user WHERE user._id = orders.user_id AND tenant <> :tenant)",
	} {
		expect(t, ordersOf(filter), "SELECT _id FROM orders WHERE _id IN (1, 2, 3)", "1")
	}
	// What is inside it cannot be known, so that filter fails whichever key is asked for.
	f := ordersOf("NOT EXISTS (SELECT 1 FROM user WHERE user._id = orders.user_id AND mail LIKE '%@b.test')")
	for id := range 4 {
		expectFailure(t, f, fmt.Sprint("SELECT _id FROM orders WHERE _id = ", id), fault.Limit, "16 MiB")
	}
	masked := fence.TableRule{Columns: []string{"_id"}, Mask: map[string]fence.Mask{"mail": fence.MaskDomain}}
	expectFailure(t, open(t, s.DSN(), showing(rules{"user": masked})), "SELECT mail FROM user", fault.Limit, "16 MiB")
}

func TestAHiddenListThatMovesStopsOnlyItsOwner(t *testing.T) {
	s := start(t, "RPUSH queue:1 a")
	s.Loop(t, 5000, `call('RPUSH', 'queue:2', string.rep('x', 2000) .. i)`)
	moving := before(t, s, "LRANGE", "RPOPLPUSH queue:2 queue:2")
	rule := fence.TableRule{Columns: []string{"_id", "position", "value"}, Rows: "substr(_id, 1, 1) = :tenant"}
	f := open(t, moving, fence.Policy{Tables: rules{"queue": rule}})
	expect(t, f, "SELECT value FROM queue", "a")
	expect(t, f, "SELECT value FROM queue WHERE _id = 2", "")
	if got := askAs(t, f, tenant2, "SELECT count(*) FROM queue"); !strings.Contains(got, "changed at its head") {
		t.Errorf("its owner got %.100s", got)
	}
	// A filter that reads the items cannot say whose the lost ones are.
	rule.Rows = "value = 'a'"
	f = open(t, moving, fence.Policy{Tables: rules{"queue": rule}})
	for id := range 3 {
		expectFailure(t, f, fmt.Sprint("SELECT value FROM queue WHERE _id = ", id), fault.Failed, "changed at its head")
	}
}

func TestALoginThatMayNotReadAllOfAFiltersKeysFailsEveryQuery(t *testing.T) {
	for _, hidden := range []string{"", "HSET orders:2 user_id 2\nHSET user:2 tenant 2"} {
		s := start(t, "HSET orders:1 user_id 1\nHSET user:1 tenant 1\nACL SETUSER reader on nopass +@read +info ~*\n"+hidden)
		filter := "EXISTS (SELECT 1 FROM user WHERE user._id = orders.user_id AND tenant = :tenant)"
		policy := fence.Policy{Tables: rules{"orders": {Columns: []string{"_id"}, Rows: filter}}}
		f := open(t, "redis://reader@"+s.Addr, policy)
		s.Run(t, "ACL SETUSER reader resetkeys ~orders:* ~user:1")
		for id := range 3 {
			expectFailure(t, f, fmt.Sprint("SELECT _id FROM orders WHERE _id = ", id), fault.Config, "whole prefix")
		}
		expectError(t, openError(t, "redis://reader@"+s.Addr, "", policy), fault.Config, "whole prefix")
	}
}

// before returns the DSN of a way to the server on which a script runs before each command with this name.
func before(t *testing.T, s *redistest.Server, command, script string) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	meddler, err := redis.Dial("tcp", s.Addr)
	must(t, err)
	t.Cleanup(func() { must(t, meddler.Close()) })
	var turn sync.Mutex
	relay := func(client net.Conn) {
		server, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.Addr)
		if err != nil {
			return
		}
		defer server.Close()
		go io.Copy(client, server) //nolint:errcheck // it ends when either side does
		from, to := redis.NewConn(client, 0, 0), redis.NewConn(server, 0, 0)
		for call, err := redis.Values(from.Receive()); err == nil; call, err = redis.Values(from.Receive()) {
			if words := strings.Fields(script); text(call[0]) == command {
				turn.Lock()
				_, _ = meddler.Do(words[0], redis.Args{}.AddFlat(words[1:])...)
				turn.Unlock()
			}
			_, _ = to.Send(text(call[0]), call[1:]...), to.Flush()
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return "redis://" + listener.Addr().String()
}

func TestAnEntryThatCannotBeReadFailsAStreamsFilterWhicheverKeyIsAskedFor(t *testing.T) {
	s := start(t, "XADD log:1 1-1 tenant 1")
	policy := fence.Policy{Tables: rules{"log": {Columns: []string{"_id", "_entry"}, Rows: "tenant = :tenant"}}}
	f := openResting(t, s, policy).rested() // or a survey would meet the entry first
	fields := slices.Repeat([]any{"body", strings.Repeat("x", smallValue)}, 2*maxReplyBytes/smallValue)
	s.Do(t, "XADD", append([]any{"log:2", "1-1", "tenant", 2}, fields...)...)
	for id := range 4 {
		expectFailure(t, f, fmt.Sprint("SELECT _entry FROM log WHERE _id = ", id), fault.Limit, "an entry of a stream")
	}
}
