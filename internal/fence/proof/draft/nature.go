package draft

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/sql/schema"
)

// This file guesses what kind of thing a table holds, which decides whether tenants may share it.

var (
	personTable = atTheEnd(`\w*user|person|people|profile|customer|client|contact|member|staff|employee|patient|` +
		`student|subscriber|author|admin`)
	personName   = words.Pattern(`^(?:(?:first|last|given|family|full|user|sur) ?name|(?:user )?login)$`)
	personDetail = atTheEnd(`e ?mail|(?:tele)?phone|phone number|mobile|street|address(?: ?(?:line ?)?\d)?|ip|` +
		`birth ?(?:date|day)|dob|user agent|(?:user|owner|author|customer|member|person) id`)
	emailAddress = words.Pattern(`[\w.+-]+@[\w-]+\.\w`)

	freeText = atTheEnd(`body|content|message|comment|note|text|subject|summary|payload|data|detail|change|` +
		`properties|meta ?data|argument|arg|param|exception|error|output|request|response|bio|html|feedback|repr|` +
		`object`)
	describes = atTheEnd(`description|desc|value`)

	listName = words.Pattern(`^(?:lookup|lu|ref) |(?:^| )(?:` +
		`country|countries|county|counties|city|cities|territory|territories|state|province|region|continent|nation|` +
		`nationality|nationalities|currency|currencies|language|locale|time ?zone|airport|carrier|holiday|weekday|` +
		`category|categories|industry|industries|sector|genre|skill|type|kind|status|stage|reason|method|format|` +
		`priority|priorities|severity|severities|frequency|frequencies|level|grade|tier|plan|feature|role|permission|` +
		`unit|colou?r|size|gender|salutation|lookup|enum|tax|calendar day|(?:exchange|fx|tax|vat|currency) rate|` +
		`(?:country|currency|postal|zip|status) code)(?:e?s)?$`)

	// bookkeeping matches the tables in which a framework notes how far it has migrated the schema.
	bookkeeping = words.Pattern(`^(?:(?:schema|data|django|prisma|drizzle|knex|doctrine|kysely|gorp|sqlx) )?` +
		`migrations?(?: lock| versions)?$|^(?:ar internal metadata|sequelize meta|flyway schema history|` +
		`alembic version|goose db version|databasechangelog(?:lock)?|ef migrations history)$`)

	anyRecord = words.Pattern(`^(?:object|record|entity|model|resource|row|target|subject) (?:id|pk)$`)
)

// isPerson reports whether each row of a table is a person.
func isPerson(table *schema.Table) bool {
	return personTable().MatchString(spaced(table.Name)) || hasColumn(table, personName)
}

// polymorphic returns the column by which a table's rows refer to rows of any table, or "".
func polymorphic(table *schema.Table) string {
	for _, name := range table.ColumnNames() {
		isKey := slices.Equal(table.PrimaryKey, []string{name}) || refers(table, name)
		if !isKey && (fence.TypeColumn(table, name) != "" || anyRecord().MatchString(spaced(name))) {
			return name
		}
	}
	return ""
}

func isBookkeeping(table *schema.Table) bool {
	return bookkeeping().MatchString(spaced(table.Name)) && !isPerson(table) && polymorphic(table) == ""
}

// private says what the table holds that tenants should not share, as a phrase that follows its name, or returns "".
func (p *Profile) private() string {
	if name := polymorphic(p.table); name != "" {
		return "is about rows of any table (" + name + ")"
	}
	for _, name := range p.table.ColumnNames() {
		named := personName().MatchString(spaced(name)) || personDetail().MatchString(spaced(name))
		if named || slices.ContainsFunc(p.column(name).values, emailAddress().MatchString) {
			return "holds people (" + name + ")"
		}
	}
	isList := listName().MatchString(spaced(p.table.Name))
	for _, column := range p.table.Columns {
		if p.holdsFreeText(column, isList) {
			return "holds free text (" + column.Name + ")"
		}
	}
	if personTable().MatchString(spaced(p.table.Name)) {
		return "holds people"
	}
	return ""
}

// nature says why tenants do not share a table that is no list.
func (p *Profile) nature() string { return cmp.Or(p.private(), "is not plainly a look-up list") }

var mayHoldText = words.Pattern(`(?i)^$|char|text|clob|json|xml|string|hstore`)

// holdsFreeText lets a look-up list describe its entries.
func (p *Profile) holdsFreeText(column schema.Column, isList bool) bool {
	name := spaced(column.Name)
	switch {
	case !mayHoldText().MatchString(column.Type):
		return false
	case describes().MatchString(name):
		return !isList
	case freeText().MatchString(name):
		return true
	default:
		return !isList &&
			(strings.Contains(strings.ToLower(column.Type), "json") || p.column(column.Name).mostly(isSentence))
	}
}

var innerNumber, namesRank = words.Pattern(`(?:^| )\d+ `), anywhere(`(?:level|tier|grade|class|stage|iso) \d+`)

// numberedCopies returns the tables whose names differ only by a number before the end, as wp_terms and wp_2_terms do.
// That is how an application gives each tenant tables of its own.
func numberedCopies(tables []*schema.Table) map[*schema.Table]bool {
	copies, first := map[*schema.Table]bool{}, map[string]*schema.Table{}
	for _, table := range tables {
		name := table.Schema + "." + innerNumber().ReplaceAllString(spaced(table.Name), " ")
		if first[name] == nil || namesRank().MatchString(spaced(table.Name)) {
			first[name] = table
		} else {
			copies[table], copies[first[name]] = true, true
		}
	}
	return copies
}

var (
	strayID, servicesID = words.Pattern(`\w id$`), anywhere(`parent|external|iso|numeric|stripe|paddle|geoname`)
	namesProvince       = atTheEnd(`(?:us|usa|country|address|geo) state`)
)

// isAboutSomething reports whether a table that nothing refers to records the state of things, as sync_state
// does, or download_statuses with a download_id that leads nowhere.
func (g *graph) isAboutSomething(table *schema.Table) bool {
	hasStrayID := slices.ContainsFunc(table.ColumnNames(), func(name string) bool {
		isOwn := name == table.Columns[0].Name
		isID := strayID().MatchString(spaced(name)) && !servicesID().MatchString(spaced(name))
		return isID && !isOwn && !g.joins(table, name)
	})
	isState := strings.HasSuffix(spaced(table.Name), " state") && !namesProvince().MatchString(spaced(table.Name))
	return len(g.to[table]) == 0 && (hasStrayID || isState)
}

// lists returns the tables that are plainly look-up lists: those named so that hold nothing private and refer only to
// other lists, and those that only pair lists.
func (g *graph) lists(fits func(*schema.Table) bool) map[*schema.Table]bool {
	lists := map[*schema.Table]bool{}
	for _, table := range g.tables {
		isNamedSo := g.onlyPairs(table) || listName().MatchString(spaced(table.Name))
		if isNamedSo && !hasCredential(table) && !g.numbered[table] && !g.isAboutSomething(table) && fits(table) {
			lists[table] = true
		}
	}
	for before := -1; before != len(lists); {
		before = len(lists)
		for table := range lists {
			if slices.ContainsFunc(g.from[table], func(k key) bool { return !lists[k.parent] }) {
				delete(lists, table)
			}
		}
	}
	return lists
}
