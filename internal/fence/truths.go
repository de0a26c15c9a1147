package fence

import "strings"

// Most engines take the text `true` for the number 0, so that `NOT :restricted` would show every row. Where a filter wants a
// truth, it looks the attribute up among these spellings instead, and a viewer with any other is turned away.
var (
	trueTexts  = strings.Fields("1 true True TRUE t T yes Yes YES y Y on On ON")
	falseTexts = strings.Fields("0 false False FALSE f F no No NO n N off Off OFF")
	isTrueText = " IN ('" + strings.Join(trueTexts, "', '") + "')"
)

// WantsTruth reports whether a row filter takes an attribute for true or false.
func (p *Plan) WantsTruth(attribute string) bool {
	for use := range p.uses {
		if use.Truth && use.Attribute == attribute {
			return true
		}
	}
	return false
}

// wantsTruth reports whether an attribute stands where a condition does, or is compared with TRUE or FALSE.
func (t tokens) wantsTruth(at int) bool {
	if operand := t.operandOf(at); t.is(operand, "TRUE", "FALSE") {
		return true
	}
	switch opening := t.enclosing(at, -1); {
	case t.is(at-1, "WHEN") && !t.is(opening+1, "WHEN"), t.is(at-2, "IS") && t.is(at-1, "NOT"), t.opensRange(at) >= 0:
		return false
	case opening == at-1 && t.is(at+1, ",", ")"):
		return t.is(opening-1, "IF", "IIF")
	}
	isTested := t.is(at+1, "IS") && (t.is(at+2, "TRUE", "FALSE") || t.is(at+2, "NOT") && t.is(at+3, "TRUE", "FALSE"))
	return (at == 0 || t.is(at-1, "(", "NOT", "AND", "OR", "XOR", "WHEN", "WHERE", "HAVING", "ON")) &&
		(at == len(t)-1 || t.is(at+1, ")", "AND", "OR", "XOR", "THEN") || isTested)
}
