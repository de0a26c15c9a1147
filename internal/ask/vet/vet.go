// Package vet says when an answer that ran is probably not the answer to the question. It reads the query and asks the
// database about it, with no model. All of it is a courtesy: the lack of a warning does not prove an answer right.
package vet

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Warning is one plain sentence about an answer. It may quote data.
type Warning = table.Warning

// The kinds of warning, besides those of review.Rival.
const (
	JoinFanOut        = "join_fan_out"
	MismatchedJoin    = "mismatched_join"
	RepeatedEntities  = "repeated_entities"
	NullsDropped      = "nulls_dropped"
	UnmatchedValue    = "unmatched_value"
	UnsupportedFigure = "unsupported_figure"
	SplitGroups       = "split_groups"
	MergedGroups      = "merged_groups"
	PartialPeriod     = "partial_period"
	EqualAmounts      = "equal_amounts"
	AveragedAverages  = "averaged_averages"
	ArbitraryRow      = "arbitrary_row"
	NullsFirst        = "nulls_first"
	Units             = "units"
	Omitted           = "omitted"
	DeletedRows       = "deleted_rows"
	Truncated         = "truncated"
	Empty             = "empty"
	Tie               = "tie"
	Disagreement      = "disagreement"
	Unchecked         = "unchecked"
	QueryFailed       = "query_failed"
	PromptCut         = "prompt_cut"
)

// DefaultBudget is the time that all the probes of one query may take together.
const DefaultBudget = 5 * time.Second

// Subject is a query and what it is meant to answer.
type Subject struct {
	Question, SQL string
	Catalog       *schema.Catalog
	// Synonyms are other words for a table, by its ID.
	Synonyms map[string][]string
	Now      time.Time
}

// Probe runs a query through the fence, as the viewer.
type Probe func(ctx context.Context, sql string, limits fence.Limits) (*table.Result, error)

// Report is what vetting found. It was learned from the data, so it counts as rows.
type Report struct {
	Warnings []Warning
	// Advice is what a model is told of the faults that a better query would avoid.
	Advice []string
	// Mends are the faults that can be put right in only one way. They are not among the warnings.
	Mends []Mend
	// Choices are queries in which a stored value stands for a text that matches no row.
	Choices []Choice
	// TiedForFirst means that the first row of a ranking shares its rank with the next, shown or not.
	TiedForFirst bool
}

// Mend is a fault with its repair, each a clause. One that only makes the result clearer has no kind.
type Mend struct {
	Kind, Fault, Repair string
	// SQL is the query with this one repair.
	SQL string
}

func (m Mend) String() string { return m.Fault + ", so " + m.Repair + "." }

// Choice is the query with one text replaced.
type Choice struct {
	Written string `json:"written"`
	Stored  string `json:"stored"`
	SQL     string `json:"-"`
}

// checker vets one query. It lives for one call, which is why it may hold a context.
type checker struct {
	prober
	query    *read.Query
	question question
	result   *table.Result
	now      time.Time
	report   Report
	// said has a key for each thing that has been warned of, since several SELECTs may share a fault.
	said    map[string]bool
	lookups int
	// misspelled means that a text in the query is a slip, which explains missing rows better than a NULL does.
	misspelled bool
	// later are the mildest checks, which wait for the others.
	later []func()
}

// Check vets a query that gave result. A zero budget stands for the default.
func Check(ctx context.Context, subject Subject, result *table.Result, probe Probe, budget time.Duration) Report {
	budget = cmp.Or(budget, DefaultBudget)
	ctx, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	c := &checker{
		prober:   prober{ctx: ctx, probe: probe},
		question: readQuestion(subject),
		result:   result,
		now:      subject.Now,
		said:     map[string]bool{},
	}
	if result.Truncated {
		c.report = CheckExtent(result)
	}
	var unreadable error
	c.query, unreadable = read.Parse(subject.Catalog, subject.SQL)
	if unreadable == nil {
		c.checkAll()
	}
	isExplained := slices.ContainsFunc(c.report.Warnings, func(w Warning) bool { return w.Kind == Empty })
	if len(result.Rows) == 0 && !result.Truncated && !isExplained {
		c.note(Empty, "No rows meet the query's conditions.")
	}
	switch {
	case unreadable != nil:
		c.note(Unchecked,
			"This query uses SQL that the checks cannot read, so its joins and missing values were not checked.")
	case c.outOfTime:
		c.note(Unchecked,
			"The checks on this answer ran out of their "+budget.String()+", so a fault may have gone unnoticed.")
	case c.failed:
		c.note(Unchecked,
			"Some checks on this answer could not be run, so a fault may have gone unnoticed.")
	}
	return c.report
}

// CheckExtent vets a result without its query: it says only whether it was cut, or is empty.
func CheckExtent(result *table.Result) (report Report) {
	if result.Truncated {
		message := "Only the first " + words.Count(len(result.Rows), "row") + " came back; the query has more."
		report.Warnings = []Warning{{Kind: Truncated, Level: table.Note, Message: message}}
	} else if len(result.Rows) == 0 {
		message := "No visible row has a vector and meets the search's conditions."
		report.Warnings = []Warning{{Kind: Empty, Level: table.Note, Message: message}}
	}
	return report
}

// checkAll goes from the worst fault to the mildest, since time may run out.
func (c *checker) checkAll() {
	c.checkClocks()
	for _, s := range c.query.Selects {
		c.checkRivals(s)
		if len(s.Sources) > 0 {
			c.checkStrayJoins(s)
			c.checkEmptyJoin(s)
			c.checkAggregates(s)
		}
	}
	c.checkValues()
	c.checkOmissions()
	c.checkGroups()
	c.checkRanking()
	c.checkListing()
	for _, s := range c.query.Selects {
		if len(s.Sources) > 0 && !s.Dependent {
			c.checkPeriods(s)
			c.checkNulls(s)
			c.checkDeleted(s)
		}
	}
	c.checkLastPeriod()
	for _, check := range c.later {
		check()
	}
}

// say gives the person a warning, and a model advice if there is any. It says nothing twice.
func (c *checker) say(level, kind, message, advice string) {
	warning := Warning{Kind: kind, Level: level, Message: message}
	if !slices.Contains(c.report.Warnings, warning) {
		c.report.Warnings = append(c.report.Warnings, warning)
	}
	if advice != "" && !slices.Contains(c.report.Advice, advice) {
		c.report.Advice = append(c.report.Advice, advice)
	}
}

// note is for what no better query would avoid.
func (c *checker) note(kind, message string) { c.say(table.Note, kind, message, "") }

// fault is for what the query could have avoided. It speaks once of each subject.
func (c *checker) fault(level, kind, subject, message string) {
	if !c.said[kind+subject] {
		c.said[kind+subject] = true
		c.say(level, kind, message, message)
	}
}

func (c *checker) mend(kind, fault, repair, advice string, edits ...read.Edit) {
	c.report.Mends = append(c.report.Mends,
		Mend{Kind: kind, Fault: fault, Repair: repair, SQL: c.query.Rewritten(edits...)})
	c.report.Advice = append(c.report.Advice, advice)
}
