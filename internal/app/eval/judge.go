package eval

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/ask/assistant"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/result/compare"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
)

// Miss is the way in which an answer was wrong. It is empty for a right one.
type Miss = compare.Miss

// The kinds of miss that have no result to compare.
const (
	ModelFailed Miss = "model_failed"
	NoQuery     Miss = "no_query"
	QueryFailed Miss = "query_failed"
	WrongStatus Miss = "wrong_status"
)

// Outcome is how one question went in one arm.
type Outcome struct {
	Key string `json:"key"`
	// Basis is a digest of the visible schema, the glossary and the right result. Once that differs, it is asked again.
	Basis    string `json:"basis"`
	ID       string `json:"id"`
	Arm      Arm    `json:"arm"`
	Question string `json:"question"`
	Right    bool   `json:"right"`
	Miss     Miss   `json:"miss,omitempty"`
	Detail   string `json:"detail,omitempty"`
	SQL      string `json:"sql"`
	// Warnings are the kinds of warning that came with the answer.
	Warnings []string `json:"warnings"`
	// Doubted means that one of them had the level "wrong".
	Doubted  bool `json:"doubted"`
	Verified bool `json:"verified"`
	egress.Usage
	ModelCalls int   `json:"model_calls"`
	ElapsedMS  int64 `json:"elapsed_ms"`
}

// rightResult is a result that counts as right, and the query that gave it, if any.
type rightResult struct {
	*table.Result
	sql string
}

// rightResults runs the gold queries through the fence, as the viewer. It fails only if none of them works.
func (t trial) rightResults(ctx context.Context) (results []rightResult, failure error) {
	if t.Expected != nil {
		return []rightResult{{Result: t.Expected}}, nil
	}
	for _, sql := range t.Gold {
		result, err := t.session.Query(ctx, sql)
		if err == nil && result.Truncated {
			err = fault.New(fault.Limit, "its result is too long to compare; raise --max-rows")
		}
		if failure = cmp.Or(failure, err); err == nil {
			results = append(results, rightResult{result, sql})
		}
	}
	if len(results) > 0 {
		return results, nil
	}
	return nil, failure
}

// try asks one question. Its error is one that no further question would escape.
func (r *Run) try(ctx context.Context, t trial, arm Arm) (Outcome, error) {
	outcome := Outcome{ID: t.ID, Arm: arm, Question: t.Question, Warnings: []string{}}
	question := app.Question{Text: t.Question, SendRows: r.SendRows, Baseline: arm == Plain}
	if mode := egress.Mode(arm); mode.Valid() {
		question.Stricter = mode
	}
	turn, err := t.session.Ask(ctx, question)
	answer, usage := &turn.Answer, turn.Usage
	outcome.SQL, outcome.Usage = cmp.Or(turn.SQL, turn.Last.SQL), usage.Usage
	outcome.ModelCalls, outcome.ElapsedMS = usage.ModelCalls, usage.ElapsedMS
	switch {
	case err == nil:
		outcome.Verified = answer.Verified
		for _, warning := range answer.Warnings {
			outcome.Warnings = append(outcome.Warnings, warning.Kind)
			outcome.Doubted = outcome.Doubted || warning.Level == table.Wrong
		}
		outcome.Miss, outcome.Detail, err = t.judge(ctx, answer)
		outcome.Right = outcome.Miss == ""
		return outcome, err
	case ctx.Err() != nil || fault.Is(err, fault.Config):
		return outcome, err
	case fault.Is(err, fault.Model):
		outcome.Miss = ModelFailed
	default:
		outcome.Miss = QueryFailed
	}
	outcome.Detail = err.Error()
	return outcome, nil
}

func (t trial) judge(ctx context.Context, answer *assistant.Answer) (miss Miss, detail string, err error) {
	said := string(answer.Status) + ": " + table.Fit(table.OneLine(answer.Text), 160)
	switch {
	case t.Status == answer.Status:
		return "", "", nil
	case t.Status != "":
		return WrongStatus, "want " + string(t.Status) + ", got " + said, nil
	case answer.Result == nil:
		return NoQuery, said, nil
	}
	// They are run again now, since the data or the date may have moved on.
	rights, err := t.rightResults(ctx)
	for _, right := range slices.Backward(rights) {
		if miss, detail = compare.Results(right.Result, answer.Result, t.sortedColumns(right)); miss == "" {
			return "", "", nil
		}
	}
	if err == nil {
		detail += t.tableDifference(rights[0].sql, answer.SQL)
	}
	return miss, detail, err
}

var asksForOrder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(sort|rank|ascending|descending|alphabetic|chronologic|lexicograph|order(ed)? (\w+ ){0,4}by\b|in (\w+ ){0,3}order\b|\w+est (to|first)\b)`)
})

// sortedColumns returns the columns whose order matters. Gold SQL often sorts only to be repeatable, so the question
// must ask for it too. Rows that tie may come either way, if the result shows that they do.
func (t trial) sortedColumns(right rightResult) (columns []int) {
	if !asksForOrder().MatchString(t.Question) {
		return nil
	}
	all := make([]int, len(right.Columns))
	for i := range all {
		all[i] = i
	}
	query, err := read.Parse(t.catalog, right.sql)
	if right.sql == "" {
		return all
	}
	if err != nil || len(query.Last().OrderBy) == 0 {
		return nil
	}
	if position := query.Last().Position(query.Last().OrderBy[0].Expr); position >= 0 {
		return []int{position}
	}
	return all
}

func (t trial) tableDifference(gold, given string) string {
	want, wantErr := read.Parse(t.catalog, gold)
	got, gotErr := read.Parse(t.catalog, given)
	if wantErr != nil || gotErr != nil || slices.Equal(want.Tables(), got.Tables()) {
		return ""
	}
	return "; it read " + cmp.Or(strings.Join(got.Tables(), ", "), "no table") + ", and the right query reads " + strings.Join(want.Tables(), ", ")
}
