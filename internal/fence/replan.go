package fence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/schema"
)

// RuleError is what Driver.Accept returns for a problem with the rule of the table with this ID, and no other.
func RuleError(table, format string, args ...any) error {
	return fault.New(fault.Config, "%w", ruleError{fmt.Errorf(format, args...), table})
}

type ruleError struct {
	error
	table string
}

// RejectedTable returns the ID of the table whose rule an error of Open is about, or "".
func RejectedTable(err error) string {
	rejected, _ := errors.AsType[ruleError](err)
	return rejected.table
}

// circumstances are what a plan is made under, besides the policy and the catalogue.
type circumstances struct {
	// opened is the catalogue as it was when the fence opened, and nil until then. From then on, a rule that no longer
	// fits costs only its own table.
	opened *schema.Catalog
	// failed holds, by ID, why the engine cannot serve a table.
	failed map[string]error
	// asComputed holds the views with nothing hidden that cannot be expanded, and so are read as the database computes them.
	asComputed map[string]bool
	// preview is set for a plan that no query runs behind. It holds no table back, so that init and check can judge it.
	preview bool
	// dataless is set for a plan that must not follow from any data. No query runs behind it either.
	dataless bool
}

// errOutgrown reaches viewers and models, so it has no detail, which could name something hidden.
var errOutgrown = fault.New(fault.Config, "the database's schema has changed and the fence no longer fits it; "+
	"the operator can run `paddock check` to see why, and then restart paddock")

// replan replaces the stale plan, unless another query already has. If no plan fits the new schema the stale one
// stays, and every statement fails on it: the fence fails closed.
func (f *Fence) replan(ctx context.Context, stale *Plan) (*Plan, error) {
	select {
	case f.replanning <- struct{}{}:
		defer func() { <-f.replanning }()
	case <-ctx.Done():
		return nil, fault.From(ctx.Err())
	}
	if current := f.plan.Load(); current != stale {
		return current, nil
	}
	source, err := f.driver.Inspect(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := f.acceptedPlan(ctx, source)
	if stale != nil && fault.Is(err, fault.Config) {
		return nil, errOutgrown
	}
	if err != nil {
		return nil, err
	}
	if stale == nil {
		f.opened = source
	}
	f.plan.Store(plan)
	return plan, nil
}

// acceptedPlan plans again without each table that the engine cannot serve, until it can serve all.
func (f *Fence) acceptedPlan(ctx context.Context, source *schema.Catalog) (*Plan, error) {
	under := circumstances{opened: f.opened, failed: map[string]error{}, asComputed: map[string]bool{}}
	for {
		plan, err := newPlan(f.policy, source, under)
		if err != nil {
			return nil, err
		}
		before := len(under.failed) + len(under.asComputed)
		err = f.driver.Accept(ctx, plan)
		if rejected, ok := errors.AsType[ruleError](err); ok {
			under.failed[rejected.table] = err
		} else if err == nil {
			err = f.tryViews(ctx, plan, under)
		}
		if len(under.failed)+len(under.asComputed) == before {
			return plan, err
		}
	}
}

// tryViews notes each expanded view whose definition does not compile behind the fence.
func (f *Fence) tryViews(ctx context.Context, plan *Plan, under circumstances) error {
	for _, view := range plan.Tables {
		if view.Definition == "" {
			continue
		}
		sql := "SELECT * FROM " + plan.Source.Dialect.QuoteTable(view.Source)
		_, err := f.driver.Compile(ctx, Statement{sql: sql, plan: plan, viewer: plan.anybody(), replanned: true})
		switch {
		case err == nil, errors.Is(err, ErrStale): // the next statement makes another plan
		case ctx.Err() != nil, fault.Is(err, fault.Failed) && fault.Code(err) == "":
			return err
		case !view.Fenced:
			under.asComputed[view.Source.ID()] = true
		default:
			under.failed[view.Source.ID()] = RuleError(view.Source.ID(),
				"the fence lists the view %s, whose definition does not run behind the fence (%v); remove it", view.Source.ID(), err)
		}
	}
	return nil
}

// displaced reports whether a column that the rule hides by name may have been renamed since the fence opened, and
// another given its name. It would then stand later than it did, or ahead of one that it followed, or beside
// a new column that is named after it.
func (c circumstances) displaced(table *schema.Table, rule TableRule) bool {
	if c.opened == nil || rule.Columns != nil || len(rule.Hide)+len(rule.Mask) == 0 {
		return false
	}
	old := c.opened.Find(table.ID())
	if old == nil || slices.ContainsFunc(old.Columns, func(column schema.Column) bool { return column.FromData }) {
		return false // columns that are found in the data come in any order
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(rule.Hide)), maps.Keys(rule.Mask)) {
		isIt := func(column schema.Column) bool { return strings.EqualFold(column.Name, name) }
		isNamesake := func(column schema.Column) bool {
			return old.Column(column.Name) == nil && strings.Contains(spaced(column.Name), spaced(name))
		}
		was, is := slices.IndexFunc(old.Columns, isIt), slices.IndexFunc(table.Columns, isIt)
		wasAhead := func(column schema.Column) bool { return slices.Contains(old.ColumnNames()[:max(was, 0)], column.Name) }
		isFile := table.Found != nil // whose columns move with their names when it is saved again
		isSwapped := !isFile && is >= 0 && slices.ContainsFunc(table.Columns[is:], wasAhead)
		if is > was || isSwapped || slices.ContainsFunc(table.Columns, isNamesake) {
			return true
		}
	}
	return false
}

// unviewed reports whether what was a view when the fence opened is now a table. Its rule may have counted on the rules
// of the tables that it read.
func (c circumstances) unviewed(table *schema.Table) bool {
	if c.opened == nil || table.View {
		return false
	}
	old := c.opened.Find(table.ID())
	return old != nil && old.View
}

var marksCopy = words.Pattern(`^(?: *(?:old|older|former|previous|prev|orig|original|legacy|deprecated|obsolete|unused|` +
	`bak|bkp|backup|copy|archived?|tmp|temp|new|v?\d+))+ *$`)

// NamedLikeCopy reports whether a rule would show a column unasked whose name, like pay_old or pay2, is what a
// migration makes of one that it hides or masks. Such a column is hidden too.
func NamedLikeCopy(rule TableRule, column string) bool {
	if rule.Columns != nil {
		return false
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(rule.Hide)), maps.Keys(rule.Mask)) {
		before, after, found := strings.Cut(numbersApart(column), numbersApart(name))
		if found && marksCopy().MatchString(before+" "+after) {
			return true
		}
	}
	return false
}

var lastNumber = words.Pattern(`(\pL{2})(\d+)$`)

func numbersApart(name string) string { return spaced(lastNumber().ReplaceAllString(name, "$1 $2")) }

func spaced(name string) string { return " " + strings.Join(words.Split(name), " ") + " " }

// explainAbsence tells a table that the plan has had to do without from one that does not exist.
func (p *Plan) explainAbsence(sql string, err error) error {
	isNamed := func(table string) bool { return strings.Contains(strings.ToLower(sql), strings.ToLower(table)) }
	switch {
	case !fault.Is(err, fault.NotFound):
		return err
	case slices.ContainsFunc(p.withheld, isNamed):
		return errOutgrown
	default:
		return cmp.Or(p.explainHeldBack(sql), err)
	}
}
