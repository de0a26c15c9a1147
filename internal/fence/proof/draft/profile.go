package draft

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// valuesKept are enough to say what most values of a column are like.
const valuesKept, longestKept = 200, 4096

// Profile is the sink that learns what a table's columns hold. It looks for credentials in every row that it is given.
type Profile struct {
	table *schema.Table
	rows  int
	// unread means that its rows could not be read.
	unread bool
	// failsClosed means that a column with no values goes by its name, as it does when a fence is drawn.
	failsClosed bool
	columns     []columnProfile
	// setting and values are the positions of the name and the values, in a table of settings.
	setting int
	values  []int
	// names remembers which keys and settings are named like credentials.
	names map[string]bool
}

type columnProfile struct {
	name   string
	values []string
	nulls  int
	// distinct has its different values, until they are too many to be the names of tables.
	distinct   []string
	credential string
}

// NewProfile returns an empty profile of a table.
func NewProfile(t *schema.Table) *Profile { return &Profile{table: t, names: map[string]bool{}} }

var (
	settingName = words.Pattern(`^(?:(?:meta|option|setting|config|property|param|parameter|attribute) )?(?:key|` +
		`name)$|^(?:setting|option|var|path)$`)
	settingValue = atTheEnd(`value|val`)
)

// Begin implements table.Sink.
func (p *Profile) Begin(columns []table.Column) error {
	namesSetting := func(c table.Column) bool { return settingName().MatchString(spaced(c.Name)) }
	p.setting = slices.IndexFunc(columns, namesSetting)
	for i, column := range columns {
		p.columns = append(p.columns, columnProfile{name: column.Name})
		if p.setting >= 0 && settingValue().MatchString(spaced(column.Name)) {
			p.values = append(p.values, i)
		}
	}
	return nil
}

// Row implements table.Sink.
func (p *Profile) Row(values []any) error {
	p.rows++
	for i, value := range values {
		column := &p.columns[i]
		if value == nil {
			column.nulls++
		}
		text, _ := value.(string)
		if content, isBytes := value.([]byte); isBytes {
			text = string(content[:min(len(content), longestKept)])
		}
		if text == "" {
			continue
		}
		if len(column.values) < valuesKept {
			column.values = append(column.values, strings.Clone(text[:min(len(text), longestKept)]))
		}
		if len(column.distinct) < mostTypes && len(text) < 100 && !slices.Contains(column.distinct, text) {
			column.distinct = append(column.distinct, strings.Clone(text))
		}
		if column.credential == "" {
			column.credential = p.credentialIn(text)
		}
		if !slices.Contains(p.values, i) {
			continue
		}
		if name := table.String(values[p.setting]); p.isNamed(name) && mayBeCredential(name, text) {
			column.credential = "some of the settings that it holds are credentials"
		}
	}
	return nil
}

func (p *Profile) column(name string) columnProfile {
	if i := slices.IndexFunc(p.columns, func(c columnProfile) bool { return c.name == name }); i >= 0 {
		return p.columns[i]
	}
	return columnProfile{}
}

func (c columnProfile) mostly(match func(string) bool) bool {
	return len(slices.DeleteFunc(slices.Clone(c.values), match))*2 < len(c.values)
}

var (
	// commonShapes are those that a few values could have by chance, so most must.
	commonShapes = []rule{
		{words.Pattern(`^\d{3}-\d\d-\d{4}$`), "its values look like social security numbers"},
		{
			words.Pattern(`^[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?$`),
			"its values look like bank account numbers",
		},
	}
	noteName = atTheEnd(`note|remark|memo`)
)

// reason returns why the column's values suggest hiding it, other than as credentials, or "".
func (p *Profile) reason(name string) string {
	column := p.column(name)
	for _, shape := range commonShapes {
		if column.mostly(shape.pattern().MatchString) {
			return shape.reason
		}
	}
	switch {
	case column.mostly(isCardNumber):
		return "its values look like card numbers"
	case noteName().MatchString(spaced(name)) && column.mostly(isSentence):
		return "free-text notes can say anything about a person"
	default:
		return ""
	}
}

func isSentence(text string) bool { return len(strings.Fields(text)) >= 5 }

// isCardNumber applies the Luhn check to what has a card's length and first digit.
func isCardNumber(value string) bool {
	digits := strings.NewReplacer(" ", "", "-", "").Replace(value)
	if len(digits) < 15 || len(digits) > 16 || digits[0] < '2' || digits[0] > '6' ||
		strings.Trim(digits, "0123456789") != "" {
		return false
	}
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}
