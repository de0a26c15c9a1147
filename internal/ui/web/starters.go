package web

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/sql/describe"
	"github.com/paddock/paddock/internal/sql/schema"
)

const maxStarters = 4

// starters returns the operator's questions to start with; or else verified ones, and then some made from the tables'
// names for a viewer who may see those.
func (s *server) starters(c *call, session *app.Session) ([]string, error) {
	if len(s.options.Starters) > 0 {
		return s.options.Starters, nil
	}
	verified, err := session.Verified().List(c.Context())
	if err != nil {
		return nil, err
	}
	questions := []string{}
	for _, one := range verified[:min(len(verified), maxStarters)] {
		questions = append(questions, one.Question)
	}
	if !c.viewer.SQL {
		return questions, nil
	}
	catalog, err := session.Schema(c.Context())
	if err != nil {
		return nil, err
	}
	central := describe.Likeliest(catalog, nil, "") // with no question, those with the most ties to others
	for _, visible := range central[:min(len(central), maxStarters-len(questions))] {
		if question := starterFor(visible); !slices.Contains(questions, question) {
			questions = append(questions, question)
		}
	}
	return questions, nil
}

func starterFor(visible *schema.Table) string {
	things := strings.Join(words.Split(visible.Name), " ")
	if !strings.HasSuffix(things, "s") && things != "people" {
		things += " records"
	}
	for _, column := range visible.Columns {
		name := strings.ToLower(column.Name)
		if slices.Contains([]string{"status", "category", "type", "kind", "country", "team", "role"}, name) {
			return "How many " + things + " are there for each " + name + "?"
		}
	}
	for _, column := range visible.Columns {
		if schema.IsTimeType(column.Type) {
			return "How many " + things + " are there for each month?"
		}
	}
	return "How many " + things + " are there?"
}
