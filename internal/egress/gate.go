package egress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/paddock/paddock/internal/base/dataless"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/result/vector"
)

// Limits on what is sent. No tool argument raises them.
const (
	DefaultContextTokens = 8000
	DefaultMaxRows       = 50
	// MostRows bounds the rows of one tool result, whatever the config says.
	MostRows = 200

	maxValueCharacters = 256
	maxErrorCharacters = 1000
	maxResultBytes     = 64 << 10
	// maxScannedBytes bounds the work of masking one value, of which only the start is sent.
	maxScannedBytes = 16 << 10
)

// Rules say what may go to one recipient.
type Rules struct {
	// Mode is the mode in effect: see Mode.Effective.
	Mode Mode
	// Consent asks a person, under Ask. With none, rows are withheld.
	Consent Consent
	// Granted means that a person has already agreed for this conversation.
	Granted bool
	// Recipient is the model, or the MCP client.
	Recipient ModelInfo
	// Connections are those that the recipient may use.
	Connections []Connection
	// Masker knows the secrets, besides the recipient's own.
	Masker        secret.Masker
	MaxRows       int
	ContextTokens int
}

// Gate turns results, errors and schema into Text that its rules allow. It serves one question, or one MCP call.
type Gate struct {
	rules     Rules
	masker    secret.Masker
	blockName string
	exposure  Exposure
	// sentRows and sentDetails are of this question alone.
	sentRows, sentDetails bool
}

// NewGate returns a gate with a fresh name for its data blocks.
func NewGate(rules Rules) *Gate {
	rules.Mode = rules.Mode.OrDefault()
	if !rules.Mode.Valid() {
		rules.Mode = Sealed
	}
	rules.MaxRows = min(cmp.Or(max(rules.MaxRows, 0), DefaultMaxRows), MostRows)
	rules.ContextTokens = cmp.Or(max(rules.ContextTokens, 0), DefaultContextTokens)
	if window := rules.Recipient.ContextWindow; window > 0 {
		rules.ContextTokens = min(rules.ContextTokens, window/2)
	}
	return &Gate{rules: rules, masker: rules.Masker.With(rules.Recipient.Secrets...), blockName: randomBlockName()}
}

// Mode returns the mode in effect.
func (g *Gate) Mode() Mode { return g.rules.Mode }

// MaxRows returns the most rows that one result sends.
func (g *Gate) MaxRows() int { return g.rules.MaxRows }

// Granted reports whether a person has agreed to send rows for the whole conversation.
func (g *Gate) Granted() bool { return g.rules.Granted }

// Sent says in which form values from the data have passed the gate.
type Sent string

// The forms, of which the first that applies is reported.
const (
	SentRows Sent = "rows"
	// SentDetails are an error, or what a check found. Either can quote a value.
	SentDetails Sent = "details"
	// SentEarlier are the words or queries of earlier answers, which may quote rows.
	SentEarlier Sent = "earlier_answers"
)

// Sent returns "" if no value can have passed.
func (g *Gate) Sent() Sent {
	switch {
	case g.sentRows:
		return SentRows
	case g.sentDetails:
		return SentDetails
	case g.exposure == SawRows:
		return SentEarlier
	}
	return ""
}

// Text is cleared for a model. Only a Gate, or a constant in the source, can make one.
type Text struct {
	text     string
	isError  bool
	hasRows  bool
	withheld bool
}

func (t Text) String() string { return t.text }

// IsError reports whether the text says that a call failed.
func (t Text) IsError() bool { return t.isError }

// HasRows reports whether the text shows all or the first of a result's rows.
func (t Text) HasRows() bool { return t.hasRows }

// Withheld reports whether the text is of an error whose reason was left out.
func (t Text) Withheld() bool { return t.withheld }

// IsEmpty reports whether there is nothing to say.
func (t Text) IsEmpty() bool { return t.text == "" }

// Then returns t followed by more.
func (t Text) Then(more Text) Text {
	t.text = strings.TrimSpace(t.text + "\n" + more.text)
	t.isError, t.hasRows = t.isError || more.isError, t.hasRows || more.hasRows
	return t
}

// constant has no name outside this package, so only a constant expression can be passed as one.
type constant string

// Say returns fixed words as Text.
func Say(fixed constant) Text { return Text{text: string(fixed)} }

// Complain returns fixed words as the Text of a failed call.
func Complain(fixed constant) Text { return Text{text: string(fixed), isError: true} }

// clean is the last step for every string that paddock did not write itself.
func (g *Gate) clean(text string) string { return breakMarkers(g.masker.Mask(text)) }

func (g *Gate) data(kind, text string) string { return block(g.blockName, kind, g.clean(text)) }

func (g *Gate) rowsAllowed() bool {
	return g.rules.Mode == Always || g.rules.Mode == Ask && g.rules.Granted
}

// Compiled says that a statement compiles, and names its columns.
func (g *Gate) Compiled(columns []table.Column) Text {
	return Text{text: "The query compiles. You will not see its rows. Its columns:\n" + block(g.blockName, "columns", g.header(columns))}
}

// Result reports the result of sql, with as much of it as the mode, and under Ask a person, allows.
func (g *Gate) Result(ctx context.Context, sql string, result *table.Result) Text {
	if g.rules.Mode == Sealed {
		return g.Compiled(result.Columns)
	}
	g.exposure = max(g.exposure, SawOutcomes)
	summary := words.Count(len(result.Rows), "row")
	if result.Truncated {
		summary += ", truncated: the query has more"
	}
	header := g.header(result.Columns)
	if len(result.Rows) == 0 {
		return Text{text: summary + ". The columns:\n" + block(g.blockName, "columns", header), hasRows: g.rowsAllowed()}
	}
	if g.rules.Mode != Never {
		if lines := g.lines(result); g.mayShow(ctx, sql, len(lines)) {
			g.exposure, g.sentRows = SawRows, true
			if len(lines) < len(result.Rows) {
				summary += fmt.Sprintf("; only the first %d are shown to you", len(lines))
			}
			return Text{text: summary + ".\n" + block(g.blockName, "rows", header+"\n"+strings.Join(lines, "\n")), hasRows: true}
		}
	}
	return Text{text: summary + ". The rows are withheld from you. The columns:\n" + block(g.blockName, "columns", header)}
}

func (g *Gate) mayShow(ctx context.Context, sql string, rows int) bool {
	if g.rowsAllowed() {
		return true
	}
	if g.rules.Mode != Ask || g.rules.Consent == nil {
		return false
	}
	recipient := g.rules.Recipient
	decision := g.rules.Consent(ctx, ConsentRequest{
		Rows: rows, SQL: vector.Abridge(sql), Model: recipient.Model, Destination: recipient.Destination,
	})
	if ctx.Err() != nil {
		return false
	}
	g.rules.Granted = decision == SendForConversation
	return decision == SendOnce || decision == SendForConversation
}

func (g *Gate) header(columns []table.Column) string {
	names := make([]any, len(columns))
	for i, column := range columns {
		names[i] = g.clean(column.Name)
	}
	return string(table.AppendRow(nil, names))
}

// lines returns the first rows as JSON arrays, as many as the caps on rows and bytes allow.
func (g *Gate) lines(result *table.Result) []string {
	budget := maxResultBytes
	if window := g.rules.Recipient.ContextWindow; window > 0 {
		budget = min(budget, window*bytesPerToken/8)
	}
	isPassword := make([]bool, len(result.Columns))
	for i, column := range result.Columns {
		isPassword[i] = secret.NamedLikePassword(column.Name)
	}
	var lines []string
	var line []byte
	values := make([]any, len(result.Columns))
	for _, row := range result.Rows[:min(len(result.Rows), g.rules.MaxRows)] {
		for i, value := range row {
			values[i] = g.value(value)
			if isPassword[i] && value != nil {
				values[i] = secret.Masked
			}
		}
		line = table.AppendRow(line[:0], values)
		budget -= len(line)
		if budget < 0 && len(lines) > 0 {
			break
		}
		lines = append(lines, string(line))
	}
	return lines
}

// value masks first and cuts second, so that a cut cannot leave half of a secret unrecognised.
func (g *Gate) value(value any) any {
	switch v := value.(type) {
	case string:
		if clean := words.Cut(g.clean(v[:min(len(v), maxScannedBytes)]), maxValueCharacters); clean != v {
			return clean
		}
	case []byte:
		clean := g.masker.Mask(string(v[:min(len(v), maxScannedBytes)]))
		return words.Cut(table.String([]byte(clean[:min(len(clean), maxValueCharacters)])), maxValueCharacters)
	case table.Number:
		return words.Cut(g.masker.MaskSecrets(string(v)), maxValueCharacters)
	}
	return value
}

// Plan reports the shape of a query's plan. A planner chooses by the data's statistics, so Sealed sends none.
func (g *Gate) Plan(shape string) Text {
	if g.rules.Mode == Sealed {
		return Complain("Plans are not available in this sharing mode.")
	}
	g.exposure = max(g.exposure, SawOutcomes)
	return Text{text: g.data("plan", words.Cut(shape, maxResultBytes))}
}

// Error reports why a call failed. Under Sealed it describes only an error that no row had a part in.
func (g *Gate) Error(err error) Text {
	if marked, ok := errors.AsType[dataless.Error](err); ok {
		return g.errorText(marked)
	}
	if g.rules.Mode == Sealed {
		return Complain("The call failed.")
	}
	g.exposure = max(g.exposure, SawOutcomes)
	if g.rowsAllowed() && fault.MayQuoteData(err) {
		g.exposure, g.sentDetails = SawRows, true
	}
	return g.errorText(err)
}

// Mistake returns fixed words as an error that a model may hear in every mode.
func Mistake(kind fault.Kind, fixed constant) error {
	return dataless.Mark(fault.New(kind, "%s", fixed))
}

// errorText passes an engine's words on only where rows may be sent, because they can quote a value.
func (g *Gate) errorText(err error) Text {
	failure := fault.From(err)
	heading := "Error (" + string(failure.Kind)
	if code := fault.Code(err); code != "" {
		heading += ", code " + g.clean(code)
	}
	heading += "):"

	message := failure.Message
	switch {
	case g.rowsAllowed() || !fault.MayQuoteData(err):
	case failure.Kind == fault.Syntax:
		if quote := strings.IndexAny(message, "\"'`«»“”„‘’"); quote >= 0 {
			message = message[:quote]
		}
	default:
		return Text{text: heading + " the reason is withheld.", isError: true, withheld: true}
	}
	message = words.Cut(g.clean(message), maxErrorCharacters)
	return Text{text: heading + "\n" + block(g.blockName, "error", message), isError: true}
}

// Written reports a committed statement. A negative count is left out, and the result may be nil.
func (g *Gate) Written(ctx context.Context, sql string, changed int64, result *table.Result) Text {
	if g.rules.Mode == Sealed {
		return Complain("Writes are not available in this sharing mode.")
	}
	g.exposure = max(g.exposure, SawOutcomes)
	text := Say("The statement was committed. Do not run it again.")
	if changed >= 0 {
		text.text += " It changed " + words.Count(int(changed), "row") + "."
	}
	if result == nil {
		return text
	}
	return text.Then(Say("It returned:")).Then(g.Result(ctx, sql, result))
}
