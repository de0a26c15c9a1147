package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/schema"
)

// Mended returns a query that did not compile, with the slips put right that can mean only one thing. A small model
// mostly knows which columns it wants, and goes wrong in how to reach them, so this writes the joins.
func Mended(catalog *schema.Catalog, sql string) string {
	const mostRounds = 10
	for range mostRounds {
		query, err := read.Parse(catalog, sql)
		if err != nil {
			break
		}
		var edits []read.Edit
		for i := 0; i < len(query.Selects) && len(edits) == 0; i++ {
			edits = nextMend(query.Selects[i])
		}
		if len(edits) == 0 {
			break
		}
		sql = query.Rewritten(edits...)
	}
	return sql
}

// nextMend returns one step, after which the query is to be read again.
func nextMend(s *read.Select) (edits []read.Edit) {
	if unknown := unknownSource(s); unknown != nil {
		return renamed(unknown)
	}
	if rivals := addedTexts(s); len(rivals) > 0 {
		return rivals[0].Edits
	}
	unsound := slices.DeleteFunc(s.Mentions(), func(mention read.Mention) bool { return isSound(s, mention) })
	for _, mention := range unsound {
		if text := meant(s, mention); text != "" {
			edits = append(edits, read.Edit{Node: mention.Node, Text: text})
		}
	}
	if len(edits) > 0 {
		return edits
	}
	for _, mention := range unsound {
		if edit, ok := joinFor(s, mention); ok {
			return append(qualified(s), edit)
		}
	}
	return nil
}

// renamed mends a table's name that differs only in its number or its underscores.
func renamed(unknown *read.Source) []read.Edit {
	catalog := unknown.Select().Query.Catalog
	same := slices.DeleteFunc(slices.Clone(catalog.Tables),
		func(table *schema.Table) bool { return !sameWords(table.Name, unknown.Title()) })
	if len(same) != 1 || unknown.IsFunction() || unknown.Select().Dependent {
		return nil
	}
	return unknown.Replaced(catalog.Dialect.SpellTable(same[0]))
}

func sameWords(one, other string) bool {
	stems := strings.Join(words.Stems(one), "")
	return stems != "" && stems == strings.Join(words.Stems(other), "")
}

// meant returns what a wrong name stands for among the SELECT's own sources, or nothing.
func meant(s *read.Select, mention read.Mention) string {
	holders := holdersOf(s, mention.Name)
	if mention.InJoin {
		return "" // the keys know better what to join on
	}
	if own := mention.Source; own != nil && mention.Qualifier != "" {
		if text := columnFor(own, mention.Name); text != "" {
			return text
		}
	}
	if meansOnly(s, mention, holders) {
		return holders[0].Text()
	}
	var found []string
	for _, source := range s.Sources {
		isMeant := source.Table != nil && source.Table == tableFor(s.Query.Catalog, mention) ||
			len(s.Sources) == 1 && mention.Qualifier == ""
		if text := columnFor(source, mention.Name); text != "" && isMeant {
			found = append(found, text)
		}
	}
	if own := mention.Source; len(found)+len(holders) == 0 && own != nil && own.Table != nil &&
		strings.EqualFold(mention.Name, "name") && len(own.Table.PrimaryKey) == 1 &&
		len(alike(own.ColumnNames(), "name")) == 0 {
		return read.Column{Source: own, Name: own.Table.PrimaryKey[0]}.Text() // it is known only by its key
	}
	if len(found) != 1 || mention.Qualifier == "" && len(holders) > 1 {
		return ""
	}
	return found[0]
}

// isAbout reports whether a name starts with a table's, as artist_name does.
func isAbout(table, name string) bool {
	own, stems := words.Stems(table), words.Stems(name)
	return len(own) > 0 && len(stems) >= len(own) && slices.Equal(stems[:len(own)], own)
}

// columnFor returns the column of a source that a name stands for, with or without the source's own name in front.
func columnFor(source *read.Source, name string) string {
	var texts []string
	for _, column := range columnsFor(source.Title(), source.ColumnNames(), name) {
		texts = append(texts, read.Column{Source: source, Name: column}.Text())
	}
	if len(texts) == 2 {
		return "concat(" + texts[0] + ", ' ', " + texts[1] + ")"
	}
	return strings.Join(texts, "")
}

// columnsFor returns one column, or a first and a last name, or none. A name may be a title.
func columnsFor(table string, columns []string, name string) []string {
	short := func(name string) string {
		if isAbout(table, name) {
			return cmp.Or(strings.Join(words.Stems(name)[len(words.Stems(table)):], ""), "nam")
		}
		return strings.Join(words.Stems(name), "")
	}
	called := func(shorts string) []string {
		return slices.DeleteFunc(slices.Clone(columns),
			func(column string) bool { return !slices.Contains(strings.Fields(shorts), short(column)) })
	}
	if same := called(short(name)); len(same) == 1 {
		return same
	}
	if short(name) != "nam" && short(name) != "fulnam" {
		return nil
	}
	if first, last := called("firstnam fnam"), called("lastnam lnam surnam"); len(first) == 1 && len(last) == 1 {
		return append(first, last...)
	}
	if labels := called("nam fulnam titl"); len(labels) == 1 {
		return labels
	}
	return nil
}

// meansOnly reports whether a name stands for the first holder beyond doubt: it is the only one, or the joins make all
// equal. A wrong name in a join's condition may mean a missing table, and c.name may mean c.last_name.
func meansOnly(s *read.Select, mention read.Mention, holders []read.Column) bool {
	if len(holders) == 0 || mention.InJoin ||
		mention.Source != nil && mention.Qualifier != "" && len(alike(mention.Source.ColumnNames(), mention.Name)) > 0 {
		return false
	}
	if mention.Source == nil && !strings.EqualFold(mention.Qualifier, holders[0].Source.Title()) {
		return false // its table has not been joined
	}
	equal := holders[:1:1]
	for range holders {
		for _, link := range s.Links {
			if !link.Outer && slices.Contains(equal, link.Left) != slices.Contains(equal, link.Right) {
				equal = append(equal, link.Left, link.Right)
			}
		}
	}
	return !slices.ContainsFunc(holders, func(holder read.Column) bool { return !slices.Contains(equal, holder) })
}

// joinFor returns the edit of the joins after which a wrong name can be mended, or has gone.
func joinFor(s *read.Select, mention read.Mention) (_ read.Edit, ok bool) {
	if mention.InJoin {
		return Rejoined(s)
	}
	catalog := s.Query.Catalog
	table := tableFor(catalog, mention)
	way, ok := onlyRoute(catalog, routesOf(s), func(t *schema.Table) bool { return t == table })
	if !ok || slices.ContainsFunc(s.Sources, func(source *read.Source) bool { return source.Optional }) {
		return read.Edit{}, false
	}
	return read.Edit{Node: s.From[0], Through: s.From[len(s.From)-1], Text: s.FromText() + way.joins}, true
}

// tableFor returns the table that a name gives, as in genre.name and genre_name, or else the only one that has it.
func tableFor(catalog *schema.Catalog, mention read.Mention) *schema.Table {
	for _, fits := range []func(*schema.Table) bool{
		func(t *schema.Table) bool {
			isNamed := mention.Source == nil && sameWords(t.Name, mention.Qualifier) || isAbout(t.Name, mention.Name)
			return isNamed && len(columnsFor(t.Name, t.ColumnNames(), mention.Name)) > 0
		},
		func(t *schema.Table) bool { return t.Find(mention.Name) != nil },
	} {
		found := slices.DeleteFunc(slices.Clone(catalog.Tables), func(t *schema.Table) bool { return t.View || !fits(t) })
		if len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// qualified returns the edits that keep a SELECT's bare names from becoming ambiguous when a table is added.
func qualified(s *read.Select) (edits []read.Edit) {
	for _, mention := range s.Mentions() {
		if column, ok := s.Column(mention.Node); ok && mention.Qualifier == "" && !mention.InJoin && isSound(s, mention) {
			edits = append(edits, read.Edit{Node: mention.Node, Text: column.Text()})
		}
	}
	return edits
}

// ConditionsOnValues returns a query's conditions that set a column against a text, with the column as table.column.
func ConditionsOnValues(catalog *schema.Catalog, sql string) string {
	query, err := read.Parse(catalog, Mended(catalog, sql))
	if err != nil {
		return ""
	}
	var conditions []string
	for _, s := range query.Selects {
		for _, filter := range s.Filters {
			test, isTest := filter.(*ast.BinaryExpr)
			if !isTest || test.Op != ast.OpEq && test.Op != ast.OpNe {
				continue
			}
			column, isColumn := s.Column(test.X)
			text, isLiteral := test.Y.(*ast.Literal)
			if isLiteral && text.Kind == ast.LitString && isColumn && column.Declared() != nil {
				name := catalog.Dialect.SpellTable(column.Source.Table) + "." + catalog.Dialect.Spell(column.Name)
				conditions = append(conditions, query.Edited(test, read.Edit{Node: test.X, Text: name}))
			}
		}
	}
	return strings.Join(slices.Compact(conditions), " AND ")
}
