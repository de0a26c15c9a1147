package draft

import (
	"slices"

	"github.com/paddock/paddock/internal/fence"
)

// pinTimes writes the clock of a framework's times, where a fence is first drawn. Later it would change answers unasked.
func (e *edit) pinTimes() error {
	connection := lookUp(lookUp(e.document.root.Content[0], "connections"), e.Connection)
	if e.policy.Tables != nil || lookUp(connection, "times") != nil {
		return nil
	}
	plan, err := e.survey.Preview(fence.Policy{ShowUnlisted: true})
	if err != nil || plan.LikelyUTC() == "" {
		return err
	}
	key := scalar("times")
	key.HeadComment = comment("The framework that has the table "+plan.LikelyUTC()+" stores UTC unless it is told otherwise. "+
		"If yours stores the times of your `timezone`, write local.", "")
	beforeFence := slices.Index(connection.Content, e.node) - 1
	connection.Content = slices.Insert(connection.Content, beforeFence, key, scalar(string(fence.TimesUTC)))
	return nil
}
