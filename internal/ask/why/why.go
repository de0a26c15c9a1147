// Package why finds where a metric's change lies. It reads through the fence and calls no model.
package why

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
)

// Explanation is a change, and the groups of rows in which it lies.
type Explanation struct {
	Metric string `json:"metric"`
	// Sentence says it all in words. BeforePeriod and AfterPeriod are as a person would write them.
	Sentence     string `json:"sentence"`
	BeforePeriod string `json:"before_period"`
	AfterPeriod  string `json:"after_period"`
	Movement
	// Drivers has the best explanation first, and is empty when the change is spread evenly.
	Drivers []Driver `json:"drivers"`
	// Remainder and the drivers' effects add up to the change. It is nil for a metric whose groups do not add up.
	Remainder *float64 `json:"remainder"`
	Notes     []string `json:"notes"`
	// Waterfall leads from the earlier figure to the later one, where the parts add up.
	Waterfall []Step `json:"waterfall,omitempty"`
	// Examined and Skipped are the breakdowns that were looked at, and those that were not.
	Examined []string `json:"examined"`
	Skipped  []string `json:"skipped"`
	// read has the source notes of its queries, with which Notes start.
	read table.Result
}

// Step is a bar of a waterfall, with its length in words.
type Step struct {
	Label string  `json:"label"`
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Text  string  `json:"text"`
}

// Movement is a figure in both periods. Each is nil where the metric has no value, as for an average of no rows.
type Movement struct {
	Before *float64 `json:"before"`
	After  *float64 `json:"after"`
	Change *float64 `json:"change"`
}

// Driver is a group of rows that moved unlike the rest.
type Driver struct {
	Where map[string]any `json:"where"`
	Label string         `json:"label"`
	Movement
	// Effect is its part of the whole change. For a ratio, Rate is the part of that which comes from the group's own
	// figure, and Mix the part which comes from its weight among the others.
	Effect *float64 `json:"effect"`
	Rate   *float64 `json:"rate,omitempty"`
	Mix    *float64 `json:"mix,omitempty"`
}

const (
	// MostRows is how many rows the runner must be able to return.
	MostRows = 100_000
	// mostValues bounds a breakdown. One with more is a name or free text.
	mostValues  = 100
	mostQueries = 60
)

// search is one explanation in the making.
type search struct {
	*metric.Change
	run      metric.Runner
	deadline time.Time
	queries  int
	// sizes are how many values each breakdown has at least.
	sizes map[string]int
}

// Explain measures the change by each breakdown, and then once more inside the best value. It starts no new breakdown
// once its time or its queries are spent.
func Explain(
	ctx context.Context,
	change *metric.Change,
	run metric.Runner,
	budget time.Duration,
) (*Explanation, error) {
	var read table.Result
	noting := func(ctx context.Context, sql string) (*table.Result, error) {
		result, err := run(ctx, sql)
		if err == nil {
			read.SourceNotes = append(read.SourceNotes, result.SourceNotes...)
		}
		return result, err
	}
	s := &search{Change: change, run: noting, deadline: time.Now().Add(budget)}
	if len(change.Breakdowns) > 0 {
		s.sizes, _ = change.Sizes(ctx, run) // without them, the search is only slower
	}
	splits, err := s.split(ctx, change.Breakdowns, nil)
	if err != nil {
		return nil, err
	}
	whole, err := s.whole(ctx, splits)
	if err != nil {
		return nil, err
	}
	e := &Explanation{
		Metric: change.Name, BeforePeriod: change.Before.String(), AfterPeriod: change.After.String(),
		Movement: s.movement(whole), Drivers: []Driver{}, Examined: []string{}, Skipped: []string{},
	}
	for _, name := range change.Breakdowns {
		if slices.ContainsFunc(splits, func(split split) bool { return split.name == name }) {
			e.Examined = append(e.Examined, name)
		} else {
			e.Skipped = append(e.Skipped, name)
		}
	}
	if whole.rows(before) == 0 || whole.rows(after) == 0 || e.Change == nil {
		splits = nil
	}
	if best := s.best(splits, whole, firstLook); best != nil {
		for _, g := range best.groups {
			e.Drivers = append(e.Drivers, s.driver(g, whole, best.name, nil))
		}
		if err := s.narrow(ctx, e, best, whole); err != nil {
			return nil, err
		}
	}
	s.conclude(e, whole)
	e.read.SourceNotes = slices.Compact(slices.Sorted(slices.Values(read.SourceNotes)))
	e.Notes = slices.Insert(e.Notes, 0, e.read.SourceNotes...)
	return e, nil
}

// whole returns all the rows as one group. Where groups add up, that takes no query.
func (s *search) whole(ctx context.Context, splits []split) (whole group, err error) {
	if s.AddsUp && len(splits) > 0 {
		return splits[0].whole, nil
	}
	rows, _, err := s.Measure(ctx, s.run, nil, nil)
	return merged(rows), err
}

func merged(rows []metric.Measured) (all group) {
	for _, row := range rows {
		all.add(row)
	}
	return all
}

// narrow puts a part of the first driver in its place, if most of its change lies there.
func (s *search) narrow(ctx context.Context, e *Explanation, outer *finding, whole group) error {
	first, within := e.Drivers[0], outer.groups[0]
	if within.rows(before) == 0 || within.rows(after) == 0 {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(e.Examined), func(name string) bool { return name == outer.name })
	splits, err := s.split(ctx, others, first.Where)
	inner := s.best(splits, within, secondLook)
	// A part that is most of the group would add nothing to it.
	const most = 2.0 / 3
	if inner != nil && len(inner.groups) == 1 && inner.explains > most &&
		inner.groups[0].rows(before) < most*within.rows(before) {
		e.Drivers[0] = s.driver(inner.groups[0], whole, inner.name, &first)
	}
	return err
}

// split is the groups of one breakdown.
type split struct {
	name   string
	groups []group
	whole  group
}

func (s *search) split(ctx context.Context, names []string, only map[string]any) (splits []split, err error) {
	queue := s.batches(names)
	for ; len(queue) > 0 && s.queries < mostQueries && time.Now().Before(s.deadline); queue = queue[1:] {
		s.queries++
		batch := queue[0]
		rows, complete, err := s.Measure(ctx, s.run, batch, only)
		if err != nil && (ctx.Err() != nil || fault.Is(err, fault.Config)) {
			return nil, err
		}
		if !complete {
			// A breakdown that fails, or has too many values, is skipped. It must not take others with it.
			if len(batch) > 1 {
				queue = slices.AppendSeq(queue, slices.Chunk(batch, 1))
			}
			continue
		}
		for i, name := range batch {
			if groups := gather(rows, i); len(groups) <= mostValues {
				splits = append(splits, split{name, groups, merged(rows)})
			}
		}
	}
	return splits, nil
}

// batches lets breakdowns share a pass over the rows, where their groups add up and their combinations are few enough.
func (s *search) batches(names []string) (batches [][]string) {
	var combinations []int
	for _, name := range names {
		size, isKnown := s.sizes[name]
		if size > mostValues {
			continue
		}
		size++ // for NULL
		i := slices.IndexFunc(combinations, func(count int) bool { return 2*count*size <= MostRows })
		if i < 0 || !isKnown || !s.AddsUp {
			i, batches, combinations = len(batches), append(batches, nil), append(combinations, 1)
		}
		batches[i], combinations[i] = append(batches[i], name), combinations[i]*size
	}
	return batches
}

func gather(rows []metric.Measured, key int) (groups []group) {
	positions := map[any]int{}
	for _, row := range rows {
		value := row.Keys[key]
		id := value
		if bytes, ok := value.([]byte); ok {
			id = string(bytes)
		}
		if _, known := positions[id]; !known {
			positions[id], groups = len(groups), append(groups, group{value: value})
		}
		groups[positions[id]].add(row)
	}
	return groups
}

func (s *search) driver(g, whole group, breakdown string, outer *Driver) Driver {
	d := Driver{Where: map[string]any{breakdown: g.value}, Movement: s.movement(g)}
	parts := strings.Split(breakdown, ".")
	if last := len(parts) - 1; last == 1 && parts[last] != "name" {
		parts = parts[1:]
	}
	d.Label = words.Spaced(strings.Join(parts, " ")) + " " + s.Label(breakdown, g.value)
	if outer != nil {
		maps.Copy(d.Where, outer.Where)
		d.Label = outer.Label + ", " + d.Label
	}
	if !s.AddsUp {
		return d
	}
	d.Effect = tidy(s.cell(g, whole).effect)
	if s.IsRatio {
		rate := 0.0
		if g.under[before].Sum != 0 && g.under[after].Sum != 0 {
			rate = (g.ratio(after) - g.ratio(before)) * s.cell(g, whole).weight
		}
		d.Rate, d.Mix = tidy(rate), tidy(*d.Effect-rate)
	}
	return d
}

func (s *search) movement(g group) (m Movement) {
	figure := func(period int) *float64 {
		switch {
		case !s.AddsUp && g.figure[period] != nil:
			return tidy(*g.figure[period])
		case !s.HasTotals || s.IsRatio && g.under[period].Sum == 0:
			return nil
		case s.IsRatio:
			return tidy(g.ratio(period))
		}
		return tidy(g.over[period].Sum)
	}
	m.Before, m.After = figure(before), figure(after)
	if m.Before != nil && m.After != nil {
		m.Change = tidy(*m.After - *m.Before)
	}
	return m
}

// tidy drops the last digits of a sum of floats, which are noise.
func tidy(value float64) *float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 13, 64), 64) // it was written from one
	return &value
}
