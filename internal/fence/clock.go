package fence

import (
	"context"
	"time"
)

// Zoned is a driver whose sessions have a time zone of their own. The others run on this machine.
type Zoned interface {
	// Offset returns how far east of UTC a session is now, if its statement names no zone.
	Offset(ctx context.Context) (seconds int, err error)
}

// Now returns the present in the policy's zone, or else the database's, which says what day "today" is.
func (f *Fence) Now() time.Time {
	if f.policy.Zone != nil {
		return time.Now().In(f.policy.Zone)
	}
	if read := f.clock.Load(); read != nil {
		return time.Now().In(read.Location())
	}
	return time.Now()
}

// readClock learns the database's own offset, once in each quarter of an hour, since clocks change only between those.
func (f *Fence) readClock(ctx context.Context) error {
	zoned, hasZone := f.driver.(Zoned)
	quarter, last := time.Now().Truncate(15*time.Minute), f.clock.Load()
	if !hasZone || f.policy.Zone != nil || last != nil && last.Equal(quarter) {
		return nil
	}
	seconds, err := zoned.Offset(ctx)
	if err != nil {
		return err
	}
	name := quarter.In(time.FixedZone("", seconds)).Format("UTC-07:00")
	quarter = quarter.In(time.FixedZone(name, seconds))
	f.clock.Store(&quarter)
	return nil
}

// isUTC reports whether times in UTC need no moving: the zone is UTC itself, or there is none.
func isUTC(zone *time.Location) bool {
	return zone == nil || zone.String() == "UTC" || zone.String() == "Etc/UTC"
}
