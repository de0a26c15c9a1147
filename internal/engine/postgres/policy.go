package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/paddock/paddock/internal/engine/postgres/rewrite"
	"github.com/paddock/paddock/internal/fence"
)

// policy is a fence's plan, made ready for this engine.
type policy struct {
	plan      *fence.Plan
	catalogue *catalogue
	// exposures is keyed by the tables' IDs.
	exposures      map[string]*exposure
	hidesSomething bool
	// searchPath is the statement that sets it.
	searchPath string
	hazards    []*symbol
	// rules waits for the first statement, as it needs the parser.
	rules func() *rewrite.Rules
	proof proof
}

// Accept implements fence.Driver.
func (d *driver) Accept(ctx context.Context, plan *fence.Plan) error {
	p := &policy{plan: plan, catalogue: d.inspected.Load(), exposures: map[string]*exposure{}}
	p.hidesSomething = len(plan.Tables) < len(plan.Source.Tables)
	for _, shown := range plan.Tables {
		r := shown.Source.Native.(*relation)
		p.catalogue, p.exposures[r.id] = r.catalogue, &exposure{Exposure: shown, relation: r, casts: map[int]string{}}
		p.hidesSomething = p.hidesSomething || !shown.Whole()
	}
	// With pg_catalog first nothing can shadow a built-in name, and with pg_temp last nothing is found there first.
	p.searchPath = "SET LOCAL search_path = pg_catalog, "
	for _, name := range p.catalogue.Path {
		p.searchPath += quote(name) + ", "
	}
	p.searchPath += "pg_temp;"

	tx, _, err := d.begin(ctx, steady, catalogueOnly)
	if err != nil {
		return ownError(err)
	}
	defer tx.end(ctx)
	words, err := readVocabulary(ctx, tx)
	if err == nil {
		err = p.checkFilters(ctx, tx)
	}
	if err != nil {
		return ownError(err)
	}
	if err := p.prepareRules(words); err != nil {
		return err
	}
	d.policy.Store(p)
	return nil
}

func (p *policy) prepareRules(words *vocabulary) error {
	c := p.catalogue
	rules := &rewrite.Rules{
		Major: c.Major, Database: c.Database, Encoding: c.Encoding, Path: c.Path,
		Tables: map[[2]string]*rewrite.Table{}, Callable: map[string]bool{},
	}
	a := audit{vocabulary: words, rules: rules, vouched: p.plan.Functions}
	p.hazards = a.allowOperators()
	p.rules = sync.OnceValue(func() *rewrite.Rules {
		visibleTypes := map[uint32]*dataType{}
		for _, e := range p.exposures {
			for _, t := range e.types() {
				visibleTypes[t.OID] = t
			}
			rules.Tables[[2]string{e.relation.Schema, e.relation.Name}] = e.settle()
		}
		a.allowFunctions()
		a.allowTypes(visibleTypes)
		return rules
	})
	return a.checkVouched()
}

// types returns all that the visible columns are made of.
func (e *exposure) types() []*dataType {
	var found []*dataType
	for _, column := range e.Visible.Columns {
		if e.Shows(column.Name) {
			found = append(found, e.relation.catalogue.types[e.attribute(column.Name).Type].within()...)
		}
	}
	return found
}

// checkFilters has the server check each row filter, and the login's right to what it reads.
func (p *policy) checkFilters(ctx context.Context, tx *transaction) error {
	if _, err := tx.value(ctx, p.searchPath+"SAVEPOINT filters"); err != nil {
		return err
	}
	for _, shown := range p.plan.Tables {
		if shown.Filter != nil {
			if err := p.exposures[shown.Source.ID()].checkFilter(ctx, tx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *exposure) checkFilter(ctx context.Context, tx *transaction) error {
	var nulls [][]byte
	sql := "SELECT FROM " + e.relation.qualified() + " WHERE " + e.condition(func(string) []string {
		nulls = append(nulls, nil)
		return []string{"$" + strconv.Itoa(len(nulls))}
	}) + " LIMIT 0"
	if err := tx.encode(&sql); err != nil {
		return err
	}
	described, err := tx.Prepare(ctx, "", sql, nil)
	if err == nil {
		e.compareExactly(described.ParamOIDs)
		_, err = tx.ExecParams(ctx, sql, nulls, nil, nil, nil).Close()
	}
	rejected, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || tx.IsClosed() || ctx.Err() != nil {
		return err
	}
	if position := parameterIn(rejected.Message); rejected.Code == "42P18" && position > 0 && e.casts[position] == "" {
		e.casts[position] = "::pg_catalog.text" // the server cannot infer its type
		if _, err := tx.value(ctx, "ROLLBACK TO filters"); err != nil {
			return err
		}
		return e.checkFilter(ctx, tx)
	}
	advice := "write one SQL condition, such as tenant_id = :tenant"
	if strings.HasPrefix(rejected.Message, "operator does not exist") && len(e.Filter.Uses) > 0 {
		advice = fmt.Sprintf("if the server has mistaken an attribute's type, say it, as in CAST(:%s AS integer)",
			e.Filter.Uses[0].Attribute)
	}
	return fence.RuleError(e.relation.id, "the row filter of table %q is not valid: %s; %s",
		e.relation.id, rejected.Message, advice)
}

// compareExactly keeps an attribute from equalling another tenant's name, as citext, a collation or a type that cuts it
// short can make it.
func (e *exposure) compareExactly(types []uint32) {
	c, filter := e.relation.catalogue, strings.ToLower(e.Filter.String())
	meetsLoose := slices.ContainsFunc(c.ordered, func(r *relation) bool {
		return slices.ContainsFunc(r.columns, func(a *attribute) bool {
			return a.Loose && strings.Contains(filter, strings.ToLower(a.Name))
		})
	})
	for i, oid := range types {
		isText := oid == pgtype.TextOID || oid == pgtype.VarcharOID || oid == pgtype.BPCharOID
		isLoose := oid == pgtype.NameOID || oid == pgtype.QCharOID || c.types[oid] != nil && c.types[oid].Name == "citext"
		if e.Filter.Uses[i].Exact && (isText && meetsLoose || isLoose) {
			e.casts[i+1] = `::pg_catalog.text COLLATE pg_catalog."C"`
		}
	}
}

// parameterIn returns the number of the first parameter, such as $2, that a message mentions, or 0.
func parameterIn(message string) int {
	_, rest, _ := strings.Cut(message, "$")
	number, _ := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))])
	return number
}

// confine rewrites a statement, and refuses it if it might run the application's code.
func (p *policy) confine(sql string, options rewrite.Options) (*rewrite.Statement, error) {
	statement, err := rewrite.Rewrite(p.rules(), sql, options)
	if err != nil {
		return nil, err
	}
	isCustom := func(name string) bool { return !slices.Contains(rewrite.BuiltinTypes(), name) }
	reachable := func(o operand) bool {
		hasType := func(e *exposure) bool {
			return slices.ContainsFunc(e.types(), func(t *dataType) bool { return t.OID == o.OID })
		}
		return p.anyTable(statement, hasType) || slices.ContainsFunc(statement.Types, isCustom)
	}
	for _, hazard := range p.hazards {
		if err := hazard.refuse(statement, reachable); err != nil {
			return nil, err
		}
	}
	return statement, nil
}

func (p *policy) anyTable(statement *rewrite.Statement, match func(*exposure) bool) bool {
	return slices.ContainsFunc(statement.Tables, func(table *rewrite.Table) bool { return match(p.exposures[table.ID]) })
}
