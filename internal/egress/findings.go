package egress

import "strings"

const mendRule = "If that makes the answer wrong, write a better query. Otherwise answer as it is."

// SendsFindings reports whether what vetting learns from the data may be sent. It counts as rows, and as rows that
// nobody was shown: so under Ask, consent to one result does not cover it.
func (g *Gate) SendsFindings() bool { return g.rowsAllowed() }

// Findings reports what vetting learned from the data about a query, or nothing where that may not be sent.
func (g *Gate) Findings(messages []string) Text {
	if len(messages) == 0 || !g.SendsFindings() {
		return Text{}
	}
	g.exposure = SawRows
	return Text{text: "A check of this result found:\n" + g.data("findings", strings.Join(messages, "\n")) + "\n" + mendRule}
}

func (g *Gate) values(conditions []string) string {
	if len(conditions) == 0 || !g.SendsFindings() {
		return ""
	}
	g.exposure = SawRows
	return "Stored values that match words of the question:\n" + g.data("values", strings.Join(conditions, "\n")) + "\n"
}

// Doubts reports what the schema alone suggests is wrong with a query. It must not depend on any row.
func (g *Gate) Doubts(messages []string) Text {
	if len(messages) == 0 {
		return Text{}
	}
	return Text{text: "Going by the keys alone:\n" + g.data("doubts", strings.Join(messages, "\n")) + "\n" + mendRule}
}
