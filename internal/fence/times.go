package fence

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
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
		"on the clock of %s already", p.LikelyUTC(), p.Zone)
}

// Moves reports whether the column is stored in UTC with no zone, and is to be served on the clock of the plan's zone.
func (e *Exposure) Moves(column string) bool { return e.moved[column] }

func (e *Exposure) isZoneless(column schema.Column) bool { return column.Zoneless && !e.Source.View }

// moves is Exposure.Moves. A view's columns are not moved, since they may be days or months already: it is expanded.
func (r *resolution) moves(table *schema.Table, name string) bool {
	column := table.Column(name)
	inUTC := r.policy.Times == TimesUTC && !isUTC(r.policy.Zone)
	return inUTC && column != nil && column.Zoneless && !table.View && r.shows(table.ID(), name)
}

// readsMoved reports whether a view would be on another clock than its tables if it were read as it is.
func (r *resolution) readsMoved(lineage *schema.Lineage) bool {
	return r.policy.Zone != nil && !lineage.Unknown && slices.ContainsFunc(lineage.Reads, func(ref schema.Ref) bool {
		shown := r.shown[ref.Table]
		return shown != nil && (shown.expanded || r.moves(r.byID[ref.Table], ref.Column))
	})
}
