package proof

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/schema"
)

// filters tries each row filter.
func (c *checker) filters(ctx context.Context) {
	exposures, fails := c.exposures(), map[string]bool{}
	for _, exposure := range c.plan.Tables {
		if exposure.Filter != nil {
			c.Progress("Counting the rows of " + exposure.Source.ID())
			if c.neverFails(ctx, exposure.Source, c.condition(exposure, c.tenant), fails) {
				c.showsNoMore(ctx, c.stranger, exposure.Source, c.widestCondition(exposure, c.stranger))
			}
		}
	}
	for _, exposure := range c.plan.Tables {
		for _, key := range exposure.Visible.ForeignKeys {
			if exposure.Filter != nil && exposures[key.RefTable].Filter != nil {
				c.keepsParents(ctx, c.tenant, exposure.Source, key, exposures[key.RefTable].Source)
			}
		}
	}
}

// condition returns a row filter with the viewer's attributes written in.
func (c *checker) condition(exposure *fence.Exposure, viewer fence.Attributes) string {
	return c.conditionWith(exposure, viewer, c.dialect.QuoteText)
}

// widestCondition allows for an engine with loose types, where an attribute is a number beside a number.
func (c *checker) widestCondition(exposure *fence.Exposure, viewer fence.Attributes) string {
	asText := c.condition(exposure, viewer)
	if !c.dialect.LooseTypes {
		return asText
	}
	return "(" + asText + ") OR (" + c.conditionWith(exposure, viewer, func(value string) string {
		if plainNumber().MatchString(value) {
			return "(" + value + ")"
		}
		return c.dialect.QuoteText(value)
	}) + ")"
}

var plainNumber = words.Pattern(`^-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?$`)

func (c *checker) conditionWith(exposure *fence.Exposure, viewer fence.Attributes, literal func(string) string) string {
	return exposure.Condition(c.dialect, func(name string) string {
		var literals []string
		for _, value := range viewer[name] {
			literals = append(literals, literal(value))
		}
		return cmp.Or(strings.Join(literals, ", "), "NULL")
	})
}

func (c *checker) count(ctx context.Context, through *fence.Fence, viewer fence.Attributes, from string) (int, error) {
	result, err := through.Query(ctx, viewer, "SELECT count(*) FROM "+from, fence.Limits{Timeout: c.Timeout})
	if err != nil {
		return 0, err
	}
	number, _ := table.Float(result.Rows[0][0])
	return int(number), nil
}

// showsNoMore shows that the viewer gets no more rows of a table than its filter, run by itself, selects.
func (c *checker) showsNoMore(ctx context.Context, viewer fence.Attributes, t *schema.Table, condition string) {
	id, all := t.ID(), c.dialect.QuoteTable(t)
	// The application may be writing, so the filter is counted on both sides of the fence's count.
	before, err1 := c.count(ctx, c.survey.Fence, viewer, all+" WHERE ("+condition+")")
	shown, err2 := c.count(ctx, c.Fence, viewer, all)
	after, err3 := c.count(ctx, c.survey.Fence, viewer, all+" WHERE ("+condition+")")
	switch allowed, err := max(before, after), cmp.Or(err1, err2, err3); {
	case fault.Is(err, fault.Refused):
		c.add(Finding{Check: Structure, Location: id,
			Message: "The row filter of " + id + " could not be counted by itself: " + err.Error() + "."})
	case err != nil:
		c.unchecked(Structure, id, err)
	case shown > allowed:
		c.add(Finding{
			Check:    Structure,
			Fault:    true,
			Location: id,
			Message: fmt.Sprintf("%s shows %s, but its filter selects %s.", id,
				words.Count(shown, "row"), words.Count(allowed, "row")),
		})
	default:
		c.report.Coverage.FiltersChecked++
	}
}

// neverFails runs each part of a filter on every row, since an engine may test the parts in any order. It remembers
// in fails what it has tried.
func (c *checker) neverFails(ctx context.Context, t *schema.Table, condition string, fails map[string]bool) bool {
	for _, part := range parts(c.dialect.QuoteTable(t), slices.Collect(lex.Tokens(c.dialect, condition))) {
		if _, tried := fails[part]; !tried {
			// A part that needs the rest of the filter to make sense does not compile, and is tried with the whole.
			_, err := c.survey.Compile(ctx, nil, "SELECT count(*) FROM "+part)
			if err == nil {
				_, err = c.count(ctx, c.survey.Fence, nil, part)
				fails[part] = err != nil && !fault.Is(err, fault.Limit) && !fault.Is(err, fault.Refused)
			}
		}
		if fails[part] {
			c.add(Finding{Check: Filters, Fault: true, Location: t.ID(), Message: "The row filter of " + t.ID() +
				" fails on some row, and the error tells a viewer of that row even if it is hidden. " +
				"Put the cast, division or function that fails inside a CASE that tests for it."})
			return false
		}
	}
	return true
}

// parts returns "FROM-clause WHERE condition" for each side of every AND and OR, in subqueries too.
func parts(from string, condition []lex.Token) (found []string) {
	for _, side := range splitAt(condition, "and", "or") {
		found = append(found, from+" WHERE ("+joined(side)+")")
		for _, inner := range groups(side) {
			aroundFrom := splitAt(inner, "from")
			aroundWhere := splitAt(aroundFrom[len(aroundFrom)-1], "where")
			if len(aroundFrom) == 2 && len(aroundWhere) == 2 {
				found = append(found, parts(joined(aroundWhere[0]), aroundWhere[1])...)
			} else if len(splitAt(inner, "and", "or")) > 1 {
				found = append(found, parts(from, inner)...)
			}
		}
	}
	return found
}

func joined(tokens []lex.Token) string {
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(token.Text)
	}
	return strings.TrimSpace(text.String())
}

// splitAt cuts tokens at these words, where they stand outside parentheses, CASE and BETWEEN.
func splitAt(tokens []lex.Token, keywords ...string) (pieces [][]lex.Token) {
	depth, start, between := 0, 0, false
	for i, token := range tokens {
		switch word := strings.ToLower(token.Text); {
		case word == "(" || word == "case":
			depth++
		case word == ")" || word == "end":
			depth--
		case depth > 0:
		case word == "between" || word == "and" && between:
			between = word == "between"
		case slices.Contains(keywords, word):
			pieces, start = append(pieces, tokens[start:i]), i+1
		}
	}
	return append(pieces, tokens[start:])
}

// groups returns what stands in each outermost pair of parentheses that no CASE guards.
func groups(tokens []lex.Token) (inner [][]lex.Token) {
	depth, start := 0, 0
	for i, token := range tokens {
		switch word := strings.ToLower(token.Text); word {
		case "(", "case":
			if depth == 0 {
				start = i + 1
			}
			depth++
		case ")", "end":
			depth--
			if depth == 0 && word == ")" {
				inner = append(inner, tokens[start:i])
			}
		}
	}
	return inner
}

// keepsParents notes visible rows that refer to a row which the viewer cannot see, since a join drops them.
func (c *checker) keepsParents(
	ctx context.Context,
	viewer fence.Attributes,
	t *schema.Table,
	key schema.ForeignKey,
	parent *schema.Table,
) {
	var matches, present []string
	for i, column := range key.Columns {
		matches = append(matches, "c."+c.dialect.Quote(column)+" = p."+c.dialect.Quote(key.RefColumns[i]))
		present = append(present, "c."+c.dialect.Quote(column)+" IS NOT NULL")
	}
	from := fmt.Sprintf("%s c LEFT JOIN %s p ON %s WHERE %s AND p.%s IS NULL",
		c.dialect.QuoteTable(t), c.dialect.QuoteTable(parent),
		strings.Join(matches, " AND "), strings.Join(present, " AND "), c.dialect.Quote(key.RefColumns[0]))
	// A filter that cannot be run has been reported already.
	if rows, _ := c.count(ctx, c.Fence, viewer, from); rows > 0 {
		location := t.ID() + "." + key.Columns[0]
		c.add(Finding{
			Check:    Filters,
			Location: location,
			Message: location + " refers, in " + words.Count(rows, "visible row") +
				", to a row of " + parent.ID() + " that the viewer cannot see. " +
				"A join of the two leaves those out of its totals.",
		})
	}
}
