package fence

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Times says which clock an application's times are on where they are stored with no zone. If it is empty, the operator
// has not said.
type Times string

// The clocks: UTC, or that of the policy's zone.
const (
	TimesUTC   Times = "utc"
	TimesLocal Times = "local"
)

// frameworkTables are where Rails, Ecto, Django, Prisma, Sequelize, Drizzle and Laravel keep their own books. Each of
// these stores UTC with no zone, unless it is told otherwise.
var frameworkTables = []string{
	"ar_internal_metadata", "schema_migrations", "django_migrations", "_prisma_migrations", "sequelizemeta",
	"__drizzle_migrations", "failed_jobs",
}

// LikelyUTC returns the table that suggests that the source's visible times with no zone are in UTC, or "".
func (p *Plan) LikelyUTC() string {
	for _, table := range p.Source.Tables {
		hasTimes := func(e *Exposure) bool {
			return e.Source.Schema == table.Schema && slices.ContainsFunc(e.Visible.Columns, e.isZoneless)
		}
		if slices.Contains(frameworkTables, strings.ToLower(table.Name)) && slices.ContainsFunc(p.Tables, hasTimes) {
			return table.ID()
		}
	}
	return ""
}

// checkTimes has the operator say which clock holds, where the wrong one is likely. The table that suggests it may be
// hidden, so it must not decide a result.
func (p *Plan) checkTimes() error {
	switch {
	case p.Times != "" && p.Times != TimesUTC && p.Times != TimesLocal:
		return fault.New(fault.Config, "the connection's times must be utc or local")
	case p.Times != "" || isUTC(p.Zone) || p.LikelyUTC() == "":
		return nil
	}
	return fault.New(fault.Config, "this database has times with no zone, and its table %s belongs to a framework that "+
		"usually stores them in UTC; add `times: utc` to the connection to read them so, or `times: local` if they are "+
		"on the clock of %s already (with --db, pass --times; in Go, set Connection.Times)", p.LikelyUTC(), p.Zone)
}

// Moves reports whether the column is stored in UTC with no zone, and is to be served on the clock of the plan's zone.
func (e *Exposure) Moves(column string) bool { return e.moved[column] }

func (e *Exposure) isZoneless(column schema.Column) bool { return column.Zoneless && !e.Source.View }

// ConvertsUTC reports whether the author of a query or a view knows that times are stored in UTC. It gets them so, with all
// that it reads, since it would move them a second time.
func ConvertsUTC(sql string) bool { return conversion().MatchString(sql) }

var conversion = words.Pattern(`(?i)(?:\btime\s+zone\s+|\btimezone\s*\(\s*)'(?:etc/)?(?:utc|gmt|z)'|` +
	`\bconvert_tz\s*\(|\butc_(?:timestamp|date)\b`)

func (r *resolution) movesTimes() bool { return r.policy.Times == TimesUTC && !isUTC(r.policy.Zone) }

// moves is Exposure.Moves. An expanded view has its times from tables that have moved them.
func (r *resolution) moves(table *schema.Table, column string) bool {
	isMovedAlready := r.shown[table.ID()].expanded && !ConvertsUTC(table.Lineage.Definition)
	return r.movesTimes() && !isMovedAlready && r.shows(table.ID(), column) && r.holdsUTC(table, column, 0)
}

// holdsUTC takes a view's column for a time in UTC only if it is named like one that it reads. Any other may be a month.
func (r *resolution) holdsUTC(table *schema.Table, column string, depth int) bool {
	const deepest = 16
	if table == nil || table.Column(column) == nil || !table.Column(column).Zoneless || depth > deepest {
		return false
	}
	isPassedOn := func(ref schema.Ref) bool {
		return ref.Column == column && r.holdsUTC(r.byID[ref.Table], column, depth+1)
	}
	return !table.View || table.Lineage != nil && !r.convertsInto(table, column) && slices.ContainsFunc(table.Lineage.Reads, isPassedOn)
}

// tellsTime reports whether a view is to be expanded, so that it computes on the clock of the policy's zone.
func (r *resolution) tellsTime(view *schema.Table) bool {
	lineage := view.Lineage
	if r.policy.Zone == nil || r.asComputed[view.ID()] || r.movesTimes() && ConvertsUTC(lineage.Definition) {
		return false
	}
	return lineage.TellsTime || !lineage.Unknown && slices.ContainsFunc(lineage.Reads, func(ref schema.Ref) bool {
		shown := r.shown[ref.Table]
		return shown != nil && (shown.expanded || r.movesTimes() && r.holdsUTC(r.byID[ref.Table], ref.Column, 0))
	})
}
