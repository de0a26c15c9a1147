package rewrite

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/paddock/paddock/internal/sql/schema"
)

// A server with no time zone tables knows only offsets. Its session then gets one, and wherever the server would turn
// an instant into a time of day or back, the statement adds what the zone's offset at that instant differs by.

// clock holds those differences, in seconds.
type clock struct {
	now int
	// session is the offset that they differ from.
	session int
	// changes are the Unix times at which the zone's offset changes, and shifts has one more entry than that.
	changes []int64
	shifts  []int
}

// Emulating returns a rewriter for now's zone, and the offset that the session must have.
func (r *Rewriter) Emulating(now time.Time) (*Rewriter, string) {
	base := now
	if _, offset := now.Zone(); offset > 13*3600 {
		base = now.UTC() // not every server takes such an offset
	}
	_, baseSeconds := base.Zone()
	shiftAt := func(t time.Time) int {
		_, offset := t.Zone()
		return offset - baseSeconds
	}
	c := &clock{now: shiftAt(now), session: baseSeconds}
	for t := time.Unix(0, 0).In(now.Location()); ; {
		c.shifts = append(c.shifts, shiftAt(t))
		_, t = t.ZoneBounds()
		if t.IsZero() || t.Unix() > math.MaxInt32 { // where TIMESTAMP ends
			break
		}
		c.changes = append(c.changes, t.Unix())
	}
	emulating := *r
	if slices.ContainsFunc(c.shifts, func(shift int) bool { return shift != 0 }) {
		emulating.clock = c
	}
	return &emulating, base.Format("-07:00")
}

// shift prints the difference at a Unix time. If that was computed from a time of day, the changes come as much later.
func (p *printer) shift(unixTime func(), fromTimeOfDay bool) {
	c := p.rewriter.clock
	p.write("ELT(2 + INTERVAL(")
	unixTime()
	for i, change := range c.changes {
		if fromTimeOfDay {
			change += int64(c.shifts[i+1])
		}
		p.write(",", strconv.FormatInt(change, 10))
	}
	p.writeIf(len(c.changes) == 0, ", 1e18")
	p.write("), 0") // for NULL
	for _, shift := range c.shifts {
		p.write(",", strconv.Itoa(shift))
	}
	p.write(") DIV 1")
}

// stored prints a table's column as the statement is to see it.
func (p *printer) stored(column *schema.Column) {
	name := quote(column.Name)
	switch {
	case strings.HasPrefix(column.Type, "bit"):
		// The servers send its bits as bytes in some places and its digits in others, and call both BIT.
		p.write("CAST(", name, " AS UNSIGNED)")
	case strings.HasPrefix(column.Type, "timestamp") && p.rewriter.clock != nil:
		p.write("(", name, " + INTERVAL (")
		p.shift(func() { p.write("UNIX_TIMESTAMP(", name, ")") }, false)
		p.write(") SECOND)")
	default:
		p.write(name)
	}
}

// fromUTC prints a column of times in UTC on the clock of the statement's zone. The servers know no zones before 1970, and
// the last year stands for "never".
func (p *printer) fromUTC(name string) {
	p.write("IF(", name, " BETWEEN '1970-01-02' AND '9998-12-31', ")
	if c := p.rewriter.clock; c == nil {
		p.write("CONVERT_TZ(", name, ", '+00:00', @@session.time_zone)")
	} else {
		p.write(name, " + INTERVAL (", strconv.Itoa(c.session), " + ")
		p.shift(func() { p.write("TIMESTAMPDIFF(SECOND, '1970-01-01', ", name, ")") }, false)
		p.write(") SECOND")
	}
	p.write(", ", name, ")")
}

// maxZonedDepth bounds calls within calls whose argument is printed twice.
const maxZonedDepth = 4

// zonedCall prints a function that depends on the session's zone, and reports whether n was one.
func (p *printer) zonedCall(n *ast.FuncCallExpr) bool {
	if p.trusted() || p.rewriter.clock == nil || n.Schema.O != "" {
		return false
	}
	now := func(function string) {
		p.write(function, "(")
		p.plainCall("NOW", n.Args)
		p.write(" + INTERVAL ", strconv.Itoa(p.rewriter.clock.now), " SECOND)")
	}
	p.zonedDepth++
	defer func() { p.zonedDepth-- }()
	switch name := n.FnName.L; {
	case slices.Contains([]string{"now", "current_timestamp", "localtime", "localtimestamp", "sysdate"}, name):
		now("")
	case name == "curdate" || name == "current_date":
		now("DATE")
	case name == "curtime" || name == "current_time":
		now("TIME")
	case len(n.Args) == 0 || name != "from_unixtime" && name != "unix_timestamp":
		return false
	case p.zonedDepth > maxZonedDepth:
		p.refuse("FROM_UNIXTIME and UNIX_TIMESTAMP are nested too deeply; compute the inner ones in a WITH")
	case name == "from_unixtime":
		p.write("FROM_UNIXTIME(")
		p.plainCall("", n.Args[:1])
		p.write(" + ")
		p.shift(func() { p.expression(n.Args[0]) }, false)
		p.writeIf(len(n.Args) > 1, ", ")
		p.expressions(n.Args[1:])
		p.write(")")
	default:
		p.plainCall("(UNIX_TIMESTAMP", n.Args)
		p.write(" - ")
		p.shift(func() { p.plainCall("UNIX_TIMESTAMP", n.Args) }, true)
		p.write(")")
	}
	return true
}
