package rewrite

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/paddock/paddock/internal/base/fault"
)

// Options say what a statement is wanted for.
type Options struct {
	// RowLimit caps the rows, unless it is 0.
	RowLimit int
	// ForPlan puts each table that is not Bare behind a barrier, so that its part of a plan can be cut out whole.
	ForPlan bool
	// Bind makes the placeholders of the tables' queries.
	Bind Binder
	// AsStored leaves times in UTC as they are, in views too.
	AsStored bool

	// depth counts the views that it is within, and everyBarrier is set when a statement must not count as settled.
	depth        int
	everyBarrier bool
}

// Binder returns a placeholder for each value of a viewer's attribute.
type Binder func(attribute string) []string

// Statement is SQL that is safe to send.
type Statement struct {
	SQL string
	// Constants are expressions that must be evaluated without error, in the same transaction, before SQL is run.
	Constants []string
	// Tables lists what it reads, through views too.
	Tables []*Table
	// Operators and Types are the unqualified operators that it may use, and the types that it names.
	Operators, Types []string
	// Barriers has the table of each mention that is behind one. The rows of the i-th are called RowsQuery(i).
	Barriers []*Table
	// Searches counts the mentions that an index of vectors may serve.
	Searches int

	materialized []string
	renamed      []string
	fields       []string
}

// tableQuery returns the generated name of a statement's i-th table.
func tableQuery(i int) string { return generated + strconv.Itoa(i) }

// Rewrite checks sql, and returns it confined to the rules.
func Rewrite(rules *Rules, sql string, options Options) (*Statement, error) {
	b, body, err := confine(rules, sql, options)
	if errors.Is(err, errUnfaithful) {
		options.everyBarrier = true
		b, body, err = confine(rules, sql, options)
	}
	if err != nil {
		return nil, err
	}
	return b.result, b.assemble(body, options)
}

// confine returns the statement's text with each table replaced.
func confine(rules *Rules, sql string, options Options) (*binder, string, error) {
	text, tree, err := read(sql)
	if err != nil {
		return nil, "", err
	}
	result := &Statement{}
	s := &screen{rules: rules, text: text, result: result, bareUnnest: map[*pg.FuncCall]bool{}}
	s.visit(tree)
	if s.err != nil {
		return nil, "", s.err
	}
	b := &binder{
		rules: rules, text: text, result: result, intricate: options.ForPlan || options.everyBarrier,
		// In another encoding the server folds, cuts and equates such names by rules that are not known here.
		unsure:   rules.Encoding != "UTF8" && text.hasNonASCIIName(),
		bindings: map[*pg.ColumnRef]binding{}, stars: map[*pg.Node][]*column{}, quiet: map[*pg.SubLink]Class{}, named: map[string]bool{},
	}
	output, top := b.query(tree, nil)
	b.checkDottedNames()
	if b.err != nil {
		return nil, "", b.err
	}
	if b.tables != s.tables || len(b.dottedNames) != s.dottedNames {
		return nil, "", errUnfaithful
	}
	keys, settled := b.tieBreakers(tree, top, output)
	if settled && slices.ContainsFunc(result.Tables, func(t *Table) bool { return t.Guard != Open }) {
		err = b.appendOrder(tree, keys)
	}
	for _, mention := range b.references {
		err = cmp.Or(err, b.replace(mention, settled, options))
	}
	body := text.edited()
	return b, body, cmp.Or(err, verify(body, tree))
}

var errUnfaithful = fault.New(fault.Refused, "this SQL is refused, "+
	"because it could not be rewritten for the fence with its meaning intact; write it more plainly")

func (b *binder) queryOf(mention *reference) string {
	return tableQuery(slices.Index(b.result.Tables, mention.table))
}

// replace puts its query in place of a mention of a table, behind a barrier if it needs one.
func (b *binder) replace(mention *reference, settled bool, options Options) error {
	var sql string
	switch table := mention.table; {
	case table.Guard != Open && !settled, options.ForPlan && !table.Bare:
		sql = b.barrier(mention)
		if !options.everyBarrier {
			b.dropOrder(mention.sortedFor)
		}
	case mention.searched && !options.ForPlan:
		sql = b.search(mention)
	default:
		b.text.replaceTable(mention.node, mention.alias, b.queryOf(mention), nil)
		return nil
	}
	subquery, err := parse(sql)
	if err != nil {
		return errUnfaithful
	}
	b.text.replaceTable(mention.node, mention.alias, sql, subquery)
	return nil
}

// assemble puts the tables' queries before the statement. There, none of the statement's own names is in scope, so it
// cannot capture a name in a row filter.
func (b *binder) assemble(body string, options Options) error {
	s := b.result
	var queries []string
	for i, table := range slices.Clone(s.Tables) {
		rows, err := b.expand(table, options)
		if err != nil {
			return err
		}
		visible := table.Select(options.Bind, rows, options.AsStored)
		queries = append(queries, quote(tableQuery(i))+" AS NOT MATERIALIZED ("+visible+")")
	}
	with := enclose("WITH ", strings.Join(append(queries, s.materialized...), ",\n"), "\n")
	s.SQL = with + "SELECT * FROM (" + body + "\n) AS " + quote(generated+"result")
	if options.RowLimit > 0 {
		s.SQL += " LIMIT " + strconv.Itoa(options.RowLimit)
	}
	return nil
}

// maxViewDepth ends views that are defined by each other.
const maxViewDepth = 16

// expand returns a view's definition confined like any query, or nothing for a table that is read as it is.
func (b *binder) expand(view *Table, options Options) (string, error) {
	if view.Definition == "" {
		return "", nil
	}
	if options.depth == maxViewDepth {
		return "", fault.New(fault.Limit, "views are nested more than %d deep", maxViewDepth)
	}
	nested, err := Rewrite(b.rules, view.Definition,
		Options{Bind: options.Bind, AsStored: options.AsStored || view.ConvertsUTC, depth: options.depth + 1})
	if err != nil {
		return "", err
	}
	s := b.result
	for _, table := range nested.Tables {
		s.reads(table)
	}
	s.use(nested.Operators...)
	s.Types = append(s.Types, nested.Types...)
	s.Constants = append(s.Constants, nested.Constants...)
	s.Searches += nested.Searches
	return nested.SQL, nil
}

// verify makes sure that what will run is what was checked. This is a guarantee against a slip in editing the text.
// Text that is one whole SELECT cannot reach outside the parentheses that it is then put in.
func verify(body string, checked *pg.SelectStmt) error {
	again, err := parse(body)
	if err != nil || !sameTree(reflect.ValueOf(checked), reflect.ValueOf(again)) {
		return errUnfaithful
	}
	return nil
}

func (s *Statement) use(operators ...string) {
	for _, operator := range operators {
		if !slices.Contains(s.Operators, operator) {
			s.Operators = append(s.Operators, operator)
		}
	}
}

func (s *Statement) reads(table *Table) {
	if !slices.Contains(s.Tables, table) {
		s.Tables = append(s.Tables, table)
	}
}

// rename returns a generated name to stand for one that the statement chose.
func (s *Statement) rename(name string) string {
	s.renamed = append(s.renamed, name)
	return standIn(len(s.renamed) - 1)
}

func standIn(i int) string { return generated + "name" + strconv.Itoa(i) + "#" }

// Restore puts the statement's own names back into a message from the server.
func (s *Statement) Restore(message string) string {
	pairs := []string{"pg_catalog.", ""}
	for i, name := range s.renamed {
		pairs = append(pairs, standIn(i), name)
	}
	for i, table := range slices.Backward(s.Tables) {
		pairs = append(pairs, tableQuery(i), table.ID)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// Fields returns the names after a dot that were left for the server to find. If it does not, the error to give is
// NoColumn, so that a name which was turned down looks like one which does not exist.
func (s *Statement) Fields() []string { return s.fields }

// NoColumn returns the error for a name after a dot that is no column.
func (s *Statement) NoColumn(name string) error {
	var known []string
	for _, table := range s.Tables {
		for _, c := range table.Columns {
			known = append(known, c.Name)
		}
	}
	if slices.Contains(known, name) {
		return fault.New(fault.NotFound, "column %q does not exist in the table that is named before it; check the alias", name)
	}
	return fault.New(fault.NotFound, "column %q does not exist%s", name, suggestion(name, known))
}
