package proof

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/fence/proof/draft"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// The needles that are kept, which bounds memory whatever the database's size.
const (
	needleBudget   = 1_500_000
	mostPerColumn  = 250_000
	leastPerColumn = 16
)

// source is a hidden column that was sampled.
type source struct {
	table       *schema.Table
	column      string
	tableHidden bool
}

// search is the state of looking for copies and markers.
type search struct {
	*checker
	sources  []source
	haystack *haystack
	markers  [][]byte
	// planted says which markers were seen in a hidden column.
	planted []bool
}

// copies samples the hidden columns, then reads everything visible once: for those samples, for the markers, and to
// profile it.
func (c *checker) copies(ctx context.Context) {
	s := &search{checker: c, haystack: newHaystack(), planted: make([]bool, len(c.Markers))}
	for _, marker := range c.Markers {
		s.markers = append(s.markers, normalize(nil, marker))
	}
	things, columns := s.worthSampling(), 1
	for _, thing := range things {
		columns += len(thing.columns)
	}
	for _, thing := range things {
		s.sample(ctx, thing, max(leastPerColumn, min(mostPerColumn, needleBudget/columns)))
	}
	exposures := c.exposures()
	for _, t := range c.visible.Tables {
		// The fence may show what the policy does not, which is searched like the rest.
		s.searchTable(ctx, t, cmp.Or(exposures[t.ID()], &fence.Exposure{Source: t, Visible: t}))
	}
	for i, planted := range s.planted {
		if !planted {
			c.add(Finding{Check: Marker, Message: s.markerName(i) + " is in no hidden column. Unless it is in another viewer's rows, " +
				"it may not have been planted, and not finding it proves nothing."})
		}
	}
}

// worthSampling leaves out what repeats other data by design: views, generated columns and the keys of joins.
func (s *search) worthSampling() (things []hiddenThing) {
	joins := map[schema.Ref]bool{}
	for _, t := range s.plan.Source.Tables {
		for _, key := range t.ForeignKeys {
			for i, column := range key.Columns {
				joins[schema.Ref{Table: t.ID(), Column: column}] = true
				joins[schema.Ref{Table: key.RefTable, Column: key.RefColumns[i]}] = true
			}
		}
	}
	for _, thing := range s.hiddenThings() {
		t := thing.table
		if t.Elsewhere && !s.intent.mentions(t) {
			continue // it may well be a copy of this database
		}
		thing.columns = slices.DeleteFunc(thing.columns, func(name string) bool {
			isKey := joins[schema.Ref{Table: t.ID(), Column: name}] && !fence.HoldsCredential(t, t.Column(name))
			return isKey || thing.whole && onlyIdentifies(t, t.Column(name)) || t.Column(name).Lineage != nil || !s.searches(t.Column(name))
		})
		if repeats := t.View || thing.whole && t.Lineage != nil && len(t.Lineage.Reads) > 0; !repeats && len(thing.columns) > 0 {
			things = append(things, thing)
		}
	}
	return things
}

// onlyIdentifies reports whether a column of a hidden table is an id like any other, which visible rows may refer to.
func onlyIdentifies(t *schema.Table, column *schema.Column) bool {
	name := words.Split(column.Name)
	if slices.Equal(name, []string{"id"}) {
		// A session's own id is what lets its holder in.
		return strings.EqualFold(column.Type, "uuid") || !secret.NamedLikeCredentialIn(t.Name, "key")
	}
	isID := strings.EqualFold(column.Type, "uuid") || len(name) > 0 && name[len(name)-1] == "id" ||
		len(name) > 1 && name[len(name)-1] == "uid"
	return isID && draft.ReasonByName(t, column) == ""
}

// searches reports whether a column can hold text, as any can in SQLite, or a marker that may be a number.
func (s *search) searches(column *schema.Column) bool {
	name, _, _ := strings.Cut(strings.ToLower(column.Type), "(")
	name, _, _ = strings.Cut(name, " ")
	return s.dialect.LooseTypes || len(s.markers) > 0 || !slices.Contains([]string{"tinyint", "smallint", "mediumint", "int", "integer",
		"bigint", "decimal", "numeric", "float", "real", "double", "boolean", "date", "time", "datetime", "timestamp", "interval"}, name)
}

// reader is the sink that hands each cell's text on, normalized. Numbers are read only for markers.
type reader struct {
	// sink, if set, gets the rows as well.
	sink     table.Sink
	numbers  bool
	cell     func(column int, raw string, normal []byte, isText bool)
	progress func(rows int)
	rows     int
	buffer   []byte
}

func (r *reader) Begin(columns []table.Column) error {
	if r.sink == nil {
		return nil
	}
	return r.sink.Begin(columns)
}

func (r *reader) Row(values []any) error {
	const progressEvery = 250_000
	r.rows++
	if r.rows%progressEvery == 0 {
		r.progress(r.rows)
	}
	for i, value := range values {
		raw, isText := value.(string)
		if content, isBytes := value.([]byte); isBytes {
			raw, isText = string(content), true
		} else if !isText && value != nil && r.numbers {
			raw = table.String(value)
		}
		if raw != "" {
			r.buffer = normalize(r.buffer[:0], raw)
			r.cell(i, raw, r.buffer, isText)
		}
	}
	if r.sink == nil {
		return nil
	}
	return r.sink.Row(values)
}

// read streams some columns of a table through a fence, and returns the number of rows.
func (s *search) read(ctx context.Context, through *fence.Fence, doing string, t *schema.Table, columns []string, r *reader) int {
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = s.dialect.Quote(column)
	}
	s.Progress(doing + " " + t.ID())
	r.numbers = len(s.markers) > 0
	r.progress = func(rows int) { s.Progress(doing + " " + t.ID() + ": " + words.Count(rows, "row")) }
	sql := "SELECT " + strings.Join(quoted, ", ") + " FROM " + s.dialect.QuoteTable(t)
	if err := through.Stream(ctx, s.Viewer, sql, s.Timeout, r); err != nil {
		s.unchecked(Copies, t.ID(), err)
	}
	return r.rows
}

func (s *search) sample(ctx context.Context, thing hiddenThing, quota int) {
	samplers := make([]*sampler, len(thing.columns))
	for i, column := range thing.columns {
		samplers[i] = newSampler(thing.table.ID()+"."+column, quota)
	}
	sample := func(column int, raw string, normal []byte, isText bool) {
		if isText {
			samplers[column].add(raw, normal)
		}
		for i, marker := range s.markers {
			s.planted[i] = s.planted[i] || bytes.Contains(normal, marker)
		}
	}
	s.read(ctx, s.survey.Fence, "Sampling hidden values in", thing.table, thing.columns, &reader{cell: sample})
	for i, sampled := range samplers {
		if sampled.Values > 0 {
			s.haystack.add(len(s.sources), sampled.needles)
			s.sources = append(s.sources, source{thing.table, thing.columns[i], thing.whole})
			s.report.Coverage.Samples = append(s.report.Coverage.Samples, sampled.Sample)
		}
	}
}

// tally counts rows, each once however often it is hit.
type tally struct{ rows, lastRow int }

func (t tally) hit(row int) tally {
	if row == t.lastRow {
		return t
	}
	return tally{t.rows + 1, row}
}

func (s *search) searchTable(ctx context.Context, t *schema.Table, exposure *fence.Exposure) {
	columns := slices.DeleteFunc(t.ColumnNames(), func(name string) bool { return !s.searches(t.Column(name)) })
	s.searchComments(t)
	through := s.Fence
	if len(s.Viewer) == 0 && len(s.plan.Attributes) > 0 {
		// The survey would read what is under a mask, and a view as the database has it. Its tables are searched anyway.
		through = s.survey.Fence
		columns = slices.DeleteFunc(columns, func(name string) bool { return exposure.Definition != "" || exposure.Masks[name] != "" })
	}
	if len(columns) == 0 {
		return
	}
	// Both are keyed by column and then by source, or by marker.
	copies, markers := map[[2]int]tally{}, map[[2]int]tally{}
	r := &reader{sink: s.profile(exposure.Source)}
	r.cell = func(column int, _ string, normal []byte, isText bool) {
		if isText {
			s.haystack.search(normal, func(source int) { copies[[2]int{column, source}] = copies[[2]int{column, source}].hit(r.rows) })
		}
		for i, marker := range s.markers {
			if bytes.Contains(normal, marker) {
				markers[[2]int{column, i}] = markers[[2]int{column, i}].hit(r.rows)
			}
		}
	}
	s.report.Coverage.VisibleRows += s.read(ctx, through, "Searching", t, columns, r)
	s.report.Coverage.VisibleColumns += len(columns)

	inOrder := func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }
	for _, key := range slices.SortedFunc(maps.Keys(copies), inOrder) {
		s.reportCopy(t, columns[key[0]], s.sources[key[1]], copies[key].rows)
	}
	for _, key := range slices.SortedFunc(maps.Keys(markers), inOrder) {
		s.reportMarker(key[1], t.ID()+"."+columns[key[0]], words.Count(markers[key].rows, "row"))
	}
}

func (s *search) searchComments(t *schema.Table) {
	comments := t.Comment
	for _, column := range t.Columns {
		comments += " " + column.Comment + " " + strings.Join(column.Labels, " ")
	}
	for i, marker := range s.markers {
		if bytes.Contains(normalize(nil, comments), marker) {
			s.reportMarker(i, t.ID(), "a comment or an enum's label")
		}
	}
}

func (s *search) markerName(i int) string {
	if len(s.markers) == 1 {
		return "The marker"
	}
	return fmt.Sprintf("Marker %d", i+1)
}

func (s *search) reportMarker(i int, location, where string) {
	s.planted[i] = true
	message := s.markerName(i) + " can be read in " + location + ", in " + where + "."
	s.add(Finding{Check: Marker, Fault: true, Location: location, Message: message})
}

func (s *search) reportCopy(t *schema.Table, column string, from source, rows int) {
	location, origin := t.ID()+"."+column, from.table.ID()+"."+from.column
	finding := Finding{Check: Copies, Fault: true, Location: location, Source: origin, Promise: s.intent.promise(from.table, from.column),
		Message: "Text from the hidden " + origin + " can be read in " + location + ", in " + words.Count(rows, "row") + "."}
	// A hidden table of resets or sessions repeats visible emails and ids. There the visible column is the original.
	hiddenName, visibleName := words.Split(from.column), words.Split(column)
	if len(hiddenName) > 0 && len(visibleName) > 0 && !fence.HoldsCredential(from.table, from.table.Column(from.column)) {
		last := hiddenName[len(hiddenName)-1]
		isHandle := slices.Contains([]string{"email", "name", "username", "login", "slug"}, last)
		identifies := last == "id" || last == "uuid" || from.tableHidden && isHandle
		if identifies && last == visibleName[len(visibleName)-1] {
			finding.Fault, finding.Promise = false, ""
			finding.Message = "The hidden " + origin + " shares values with " + location +
				". It looks like a reference to that, and not a leak."
		}
	}
	s.add(finding)
}
