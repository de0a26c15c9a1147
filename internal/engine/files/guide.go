package files

import (
	"maps"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/paddock/paddock/internal/engine/files/tabular"
	"github.com/paddock/paddock/internal/engine/sqlite"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/lex"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/schema"
)

// guide is the policy, as the reader needs it so that nothing hidden has a say in how the rest is read.
type guide struct{ fence.Policy }

// entry returns what a map has under a name, in any case.
func entry[V any](entries map[string]V, name string) (found V, ok bool) {
	if found, ok = entries[name]; ok {
		return found, true
	}
	for key, value := range entries {
		if strings.EqualFold(key, name) {
			return value, true
		}
	}
	return found, false
}

func (g guide) rule(table string) tabular.Rule {
	own, listed := entry(g.Tables, table)
	_, hidden := entry(g.Hide, table)
	rule := tabular.Rule{
		Shown: own.Columns, Hidden: slices.Sorted(maps.Keys(own.Hide)), Filtered: own.Rows != "",
		HidesTable: hidden, Unruled: g.ShowUnlisted && !listed && !hidden,
		Pinned: pinnedBy(own.Rows), Masks: map[string]fence.Mask{},
	}
	for _, name := range slices.Sorted(maps.Keys(own.Mask)) { // what a mask covers is hidden too
		rule.Hidden, rule.Masks[strings.ToLower(name)] = append(rule.Hidden, name), own.Mask[name]
	}
	if own.Columns == nil && (listed || rule.Unruled) {
		rule.Sealed = g.HideFromData
		rule.HidesUnnamed = func(c tabular.Column) bool {
			column := schema.Column{Name: c.Name, Type: string(c.Type), TypeFromData: c.TypeFromData}
			return g.HideFromData && c.FromData || fence.NamedLikeCopy(own, c.Name) ||
				(listed || g.HideCredentials) && !slices.Contains(own.Harmless, c.Name) &&
					fence.HoldsCredential(&schema.Table{Name: table}, &column)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.Tables)) {
		names, keys := readFilter(g.Tables[name].Rows)
		isOwn := strings.EqualFold(name, table)
		if isOwn || tabular.Has(names, table) {
			rule.Mentioned, rule.Keys = append(rule.Mentioned, names...), append(rule.Keys, keys...)
		}
		rule.Consulted = rule.Consulted || tabular.Has(names, table) && (!isOwn || tabular.Has(names, "select"))
	}
	return rule
}

// needs reports whether a table is visible, or is read by a row filter.
func (g guide) needs(table string) bool { return g.shows(table) || g.rule(table).Mentioned != nil }

func (g guide) shows(table string) bool {
	_, listed := entry(g.Tables, table)
	_, hidden := entry(g.Hide, table)
	return listed || g.ShowUnlisted && !hidden
}

// pinnedBy returns the columns that a row filter requires to equal an attribute or a constant.
func pinnedBy(condition string) (names []string) {
	parsed, err := parser.ParseExpr(condition)
	if err != nil {
		return nil
	}
	pin := func(column, value ast.Expr) {
		switch read.Bare(value).(type) {
		case *ast.Literal, *ast.BindParam:
			names = append(names, nameOf(column))
		}
	}
	for _, term := range read.Conjuncts(parsed) {
		if equal, ok := read.Bare(term).(*ast.BinaryExpr); ok && equal.Op == ast.OpEq {
			pin(equal.X, equal.Y)
			pin(equal.Y, equal.X)
		} else if is, ok := read.Bare(term).(*ast.IsExpr); ok && !is.Not && !is.Distinct {
			pin(is.X, is.Y)
		}
	}
	return names
}

// readFilter returns the names in a row filter, and those of them that it equates with an attribute.
func readFilter(condition string) (names, keys []string) {
	var words []string
	for token := range lex.Tokens(sqlite.Dialect, condition) {
		if text := strings.Trim(token.Text, "\"`[]"); !token.IsBlank() && text != "(" && text != ")" {
			words = append(words, text)
		}
	}
	for i, word := range words {
		if !strings.HasPrefix(word, ":") {
			names = append(names, word)
			continue
		}
		for _, step := range []int{-1, 1} {
			at := i + step
			if at < 0 || at >= len(words) || !tabular.Has([]string{"=", "==", "in", "is"}, words[at]) {
				continue
			}
			if at += step; step > 0 && at+2 < len(words) && words[at+1] == "." {
				at += 2
			}
			if at >= 0 && at < len(words) {
				keys = append(keys, words[at])
			}
		}
	}
	return names, keys
}
