package why

import (
	"fmt"
	"math"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/format"
	"github.com/paddock/paddock/internal/result/table"
)

// conclude adds the remainder, the sentence and the notes. They say where the change lies, never what caused it.
func (s *search) conclude(e *Explanation, whole group) {
	if s.AddsUp && e.Change != nil {
		level, steps := *e.Before, []Step{{e.BeforePeriod, 0, *e.Before, s.spell(e.Before)}}
		for _, d := range e.Drivers {
			steps = append(steps, Step{d.Label, level, level + *d.Effect, s.signed(d.Effect)})
			level += *d.Effect
		}
		e.Remainder = tidy(*e.After - *tidy(level))
		if len(e.Drivers) > 0 {
			rest := Step{"everything else", level, *e.After, s.signed(e.Remainder)}
			e.Waterfall = append(steps, rest, Step{e.AfterPeriod, 0, *e.After, s.spell(e.After)})
		}
	}
	e.Sentence = words.Sentence(fmt.Sprintf("%s went from %s in %s to %s in %s",
		words.Spaced(s.Name), s.spell(e.Before), e.BeforePeriod, s.spell(e.After), e.AfterPeriod))
	if e.Change != nil && *e.Before > 0 && s.Definition.Format != "percent" {
		e.Sentence += fmt.Sprintf(" (%+.1f%%)", 100**e.Change / *e.Before)
	}
	e.Sentence += ". " + s.verdict(e, whole)

	e.Notes = []string{}
	if days, others := s.After.Days(), s.Before.Days(); days != others {
		e.Notes = append(e.Notes, fmt.Sprintf("The periods differ in length: %d days against %d before.", days, others))
	}
	if !s.IsOver() {
		e.Notes = append(e.Notes, "The later period is not over, so its figure is not complete.")
	}
	if !s.AddsUp {
		e.Notes = append(e.Notes, "The groups of this metric do not add up to its whole, "+
			"so they are shown side by side.")
	}
	if len(e.Skipped) > 0 {
		skipped := words.List(e.Skipped)
		e.Notes = append(e.Notes, "Not looked at, for too many values, a failed query or lack of time: "+skipped+".")
	}
}

func (s *search) verdict(e *Explanation, whole group) string {
	switch {
	case whole.rows(before) == 0 || whole.rows(after) == 0 || e.Change == nil:
		return "A period has no rows, so there is nothing to compare."
	case len(e.Examined) == 0:
		return "There is no breakdown to look for the change in."
	case len(e.Drivers) == 0 && *e.Change == 0:
		return "No group stands out."
	case len(e.Drivers) == 0:
		return "As far as these rows can tell, the change is spread evenly: no group stands out from chance."
	}
	var places []string
	for _, d := range e.Drivers {
		place := fmt.Sprintf("%s (from %s to %s", d.Label, s.spell(d.Before), s.spell(d.After))
		if d.Mix != nil && math.Abs(*d.Mix) > math.Abs(*d.Rate) {
			place += ", where it is the group's weight in the mix that moved"
		}
		places = append(places, place+")")
	}
	if e.Remainder == nil {
		return "It moved most unlike the rest for " + words.List(places) + "."
	}
	return "What stands out is " + words.List(places) + ". Everything else comes to " + s.signed(e.Remainder) + "."
}

func (s *search) signed(value *float64) string {
	if *value > 0 {
		return "+" + s.spell(value)
	}
	return s.spell(value)
}

func (s *search) spell(value *float64) string {
	if value == nil {
		return format.Missing
	}
	return s.Definition.Spell(*value)
}

// Table returns a row for each driver, then one for the remainder, and one for the whole.
func (e *Explanation) Table() *table.Result {
	result := &table.Result{Columns: []table.Column{{Name: "group", Type: table.Text}}}
	for _, name := range []string{"before", "after", "effect"} {
		result.Columns = append(result.Columns, table.Column{Name: name, Type: table.Real})
	}
	add := func(label string, values ...*float64) {
		row := []any{label, nil, nil, nil}
		for i, value := range values {
			if value != nil {
				row[i+1] = *value
			}
		}
		result.Rows = append(result.Rows, row)
	}
	for _, d := range e.Drivers {
		add(d.Label, d.Before, d.After, d.Effect)
	}
	if e.Remainder != nil && len(e.Drivers) > 0 {
		add("everything else", nil, nil, e.Remainder)
	}
	add("all", e.Before, e.After, e.Change)
	return result
}

// Warnings returns the notes as warnings.
func (e *Explanation) Warnings() (warnings []table.Warning) {
	warnings = e.read.Warnings()
	for _, note := range e.Notes[len(warnings):] {
		warnings = append(warnings, table.Warning{Kind: "why", Level: table.Note, Message: note})
	}
	return warnings
}
