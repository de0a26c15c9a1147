package vet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/format"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

var operatorWords = map[ast.Operator]string{
	ast.OpAnd: "and", ast.OpOr: "or", ast.OpEq: "is", ast.OpNe: "is not", ast.OpLt: "is below", ast.OpLe: "is at most",
	ast.OpGt: "is above", ast.OpGe: "is at least", ast.OpAdd: "+", ast.OpSub: "-", ast.OpMul: "×", ast.OpDiv: "/",
}

func (s speaker) say(expr ast.Expr) string {
	if column, ok := s.Column(expr); ok {
		return s.sayColumn(column)
	}
	if said := cmp.Or(s.sayTime(expr), s.sayContainment(expr)); said != "" {
		return said
	}
	not := func(negated bool) string { return map[bool]string{true: " not"}[negated] }
	switch e := expr.(type) {
	case *ast.Star:
		return "every column"
	case *ast.ParenExpr:
		if inner, ok := e.X.(*ast.BinaryExpr); !ok || inner.Op == ast.OpPtr2 {
			return s.say(e.X)
		}
		return "(" + s.say(e.X) + ")"
	case *ast.Literal:
		if literal, day := review.DayIn(e); literal != nil {
			return format.Day.Format(day)
		}
		return e.Raw
	case *ast.Ident:
		if aliased := s.Unaliased(e); aliased != expr {
			return s.say(aliased)
		}
		return roughly
	case *ast.QualifiedRef:
		return roughly // a column of an outer query
	case *ast.CastExpr:
		return s.say(e.X)
	case *ast.CollateExpr:
		_, isColumn := s.Column(e.X)
		if isColumn && strings.EqualFold(s.Query.Text(e.Name), "::date") && s.isTime(e.X) {
			return "the day of " + s.say(e.X)
		}
		return s.say(e.X) + clause(" ", s.unitOf(e))
	case *ast.FuncCall:
		return s.sayCall(e)
	case *ast.BinaryExpr:
		if said := s.sayScaled(e); said != "" {
			return said
		}
		if word := timeComparisons[e.Op]; word != "" && (s.isTime(e.X) || s.isTime(e.Y)) {
			return s.say(e.X) + " " + word + " " + s.say(e.Y)
		}
		// The reader knows PostgreSQL's ^ only as a product, and its <-> as a difference.
		text := s.Query.Text(e)
		if word := operatorWords[e.Op]; word != "" && !strings.Contains(text, "^") && !strings.Contains(text, "<->") {
			return s.say(e.X) + " " + word + " " + s.say(e.Y)
		}
	case *ast.IsExpr:
		if review.IsNull(e.Y) && !e.Distinct {
			return s.say(e.X) + " is" + not(e.Not) + " missing"
		}
	case *ast.LikeExpr:
		if part := strings.Trim(s.written(e.Y), "%"); strings.EqualFold(e.Op.Name, "like") &&
			!strings.ContainsAny(part, "%_") {
			how := map[string]string{"%" + part + "%": " containing", part + "%": " starting with",
				"%" + part: " ending with"}[s.written(e.Y)]
			return s.say(e.X) + not(e.Not) + cmp.Or(how, " matching") + " '" + part + "'"
		}
	case *ast.BetweenExpr:
		return s.say(e.X) + " is" + not(e.Not) + " from " + s.say(e.Lo) + " to " + s.say(e.Hi)
	case *ast.InExpr:
		return s.say(e.X) + " is" + not(e.Not) + " " + s.sayMembers(e)
	case *ast.SubqueryExpr:
		if arms := s.Query.ArmsOf(e.Select); len(arms) == 1 && arms[0].Where == nil && arms[0].Summarises() &&
			len(arms[0].GroupBy) == 0 {
			return speaker{arms[0]}.say(arms[0].Columns[0].Expr)
		}
	case *ast.ExistsExpr:
		return "there are matching " + s.tablesOf(e.Select)
	case *ast.UnaryExpr:
		if exists, ok := e.X.(*ast.ExistsExpr); ok && e.Op == ast.OpNot {
			return "there are no matching " + s.tablesOf(exists.Select)
		}
		if text := strings.ToUpper(s.Query.Text(e)); !strings.HasPrefix(text, "ANY") &&
			!strings.HasPrefix(text, "ALL") {
			return map[ast.Operator]string{ast.OpNot: "not ", ast.OpMinus: "-"}[e.Op] + s.say(e.X)
		}
	}
	return s.sayRoughly(expr)
}

// sayScaled is for a JSON key, and for arithmetic that only changes a unit or a type.
func (s speaker) sayScaled(e *ast.BinaryExpr) string {
	switch by := s.written(e.Y); {
	case e.Op == ast.OpPtr2:
		return spaced(by)
	case e.Op == ast.OpMul && by == "1.0":
		return s.say(e.X)
	case e.Op == ast.OpDiv && words.Among(by, "100 100.0") &&
		strings.Contains(strings.ToLower(s.Query.Text(e.X)), "cents"):
		return strings.Replace(s.say(e.X), " cents", "", 1)
	}
	return ""
}

// roughly starts the words for what has none of its own.
const roughly = "a value"

// sayRoughly is for what has no words of its own: it names what goes into it.
func (s speaker) sayRoughly(expr ast.Expr) string {
	var parts []string
	read.Walk(expr, func(node ast.Node) bool {
		part, isExpr := node.(ast.Expr)
		_, isColumn := s.Column(part)
		literal, isLiteral := node.(*ast.Literal)
		call, isCall := node.(*ast.FuncCall)
		isPart := isColumn || isLiteral && literal.Kind >= ast.LitString || isCall && read.IsAggregate(call)
		if !isExpr || !isPart || part == expr {
			return true
		}
		if said := s.say(part); !slices.Contains(parts, said) {
			parts = append(parts, said)
		}
		return false
	})
	return roughly + clause(" from ", words.List(parts))
}

func (s speaker) sayMembers(in *ast.InExpr) string {
	if in.Select != nil {
		return "among those of matching " + s.tablesOf(in.Select)
	}
	var members []string
	for _, member := range in.List {
		members = append(members, s.say(member))
	}
	return strings.Join(members, " or ")
}

func (s speaker) tablesOf(subquery *ast.SelectStmt) string {
	var names []string
	for _, arm := range s.Query.ArmsOf(subquery) {
		for _, source := range arm.Sources {
			names = append(names, cmp.Or(spaced(source.Title()), roughly))
		}
	}
	return words.List(names)
}

// mostSelects bounds the subqueries that are looked through, since each can double the words.
const mostSelects = 6

// sayColumn adds the table where another has a column of the same name.
func (s speaker) sayColumn(column read.Column) string {
	origin := column.Origin()
	if behind, _, _ := origin.Behind(); behind != nil && len(s.Query.Selects) <= mostSelects {
		if said := (speaker{origin.Source.Inner}).clearly(behind); said != "" {
			return said
		}
		return cmp.Or(format.Name(column.Name), roughly)
	}
	shared := slices.ContainsFunc(s.Sources, func(other *read.Source) bool {
		return other != column.Source && slices.Contains(other.ColumnNames(), column.Name)
	})
	if owner := strings.TrimPrefix(nounOf(column.Source), "row of "); (shared || column.Name == "id") &&
		column.Source.Table != nil &&
		!strings.HasPrefix(spaced(column.Name), spaced(owner)) {
		return spaced(owner) + " " + spaced(column.Name)
	}
	return cmp.Or(format.Name(column.Name), column.Name)
}

func (s speaker) sayCall(call *ast.FuncCall) string {
	name := read.Function(call)
	readsAnyDate := name == "date" && len(call.Args) == 2 && s.Query.Text(call.Args[1]) == "'auto'"
	if words.Among(name, "round coalesce ifnull nullif lower upper trim") && len(call.Args) > 0 || readsAnyDate {
		return s.say(call.Args[0])
	}
	if name == "percentile_cont" && len(call.OrderBy) == 1 && len(call.Args) == 1 && s.written(call.Args[0]) == "0.5" {
		return "the median " + s.say(call.OrderBy[0].Expr)
	}
	head := map[string]string{
		"count": "the number of", "sum": "the total", "total": "the total", "avg": "the average",
		"min": "the lowest", "max": "the highest",
	}[name]
	switch {
	case head == "" || !read.IsAggregate(call):
		return s.sayRoughly(call)
	case name == "count" || len(call.Args) == 0:
		head += " " + s.sayCounted(call)
	case call.Distinct:
		head += " of different " + s.say(call.Args[0]) + " values"
	case head == "the total" && strings.Contains(strings.ToLower(s.Query.Text(call.Args[0])), "total"):
		head = "the sum of " + s.say(call.Args[0])
	default:
		head += " " + strings.TrimPrefix(s.say(call.Args[0]), "the ")
	}
	if call.Filter != nil {
		head += " where " + s.say(call.Filter)
	}
	return head
}

// sayCounted names the things that are counted, where the keys say which those are.
func (s speaker) sayCounted(call *ast.FuncCall) string {
	if len(call.Args) == 0 {
		for _, source := range s.Sources {
			if source.Table != nil && review.CannotRepeat(s.Select, []thing{{Source: source}}, nil) {
				return spaced(source.Title())
			}
		}
		return "rows"
	}
	column, isColumn := s.Column(call.Args[0])
	switch {
	case isColumn && column.Origin().Source.Table != nil && review.IsUnique(column.Origin()):
		return spaced(column.Origin().Source.Title())
	case isColumn && call.Distinct && review.ReferredTable(column.Origin()) != "":
		return "different " + spaced(review.ReferredTable(column.Origin()))
	case call.Distinct:
		return "different " + s.say(call.Args[0]) + " values"
	}
	return "rows with " + s.say(call.Args[0])
}

var dateParts = map[string]string{
	"%Y": "year", "YYYY": "year", "%m": "month", "MM": "month", "%Y-%m": "month", "YYYY-MM": "month",
	"%Y-%m-01": "month",
	"%Y-%m-%d": "day", "YYYY-MM-DD": "day", "%w": "weekday", "%H": "hour", "Dy": "weekday", "Day": "weekday",
}

// datePart recognises a call that takes the year, the month or the like of a date.
func (s speaker) datePart(call *ast.FuncCall) (part, date string) {
	switch name, count := read.Function(call), len(call.Args); {
	case count == 1 && words.Among(name, "year quarter month week day date hour"):
		return name, s.say(call.Args[0])
	case count >= 2 && words.Among(name, "extract date_trunc date_part"):
		part = strings.ToLower(s.written(call.Args[0]))
		if words.Among(part, "dow isodow") {
			part = "weekday"
		} else if !words.Among(part, timeUnits) {
			part = ""
		}
		return part, s.say(call.Args[1])
	case count >= 2 && name == "strftime":
		return dateParts[s.written(call.Args[0])], s.modified(call.Args[1:])
	case count == 2 && words.Among(name, "to_char date_format"):
		return dateParts[s.written(call.Args[1])], s.say(call.Args[0])
	default:
		return "", ""
	}
}

// unitOf returns the DAY of INTERVAL 30 DAY, which the reader takes for a suffix of the number.
func (s speaker) unitOf(suffixed *ast.CollateExpr) string {
	if unit := strings.ToLower(s.Query.Text(suffixed.Name)); words.Among(unit, timeUnits) {
		return unit + "s"
	}
	return ""
}
