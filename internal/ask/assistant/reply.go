package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/result/chart"
)

// prose is a model's text, taken apart. Small models think aloud, write tool calls as text, and wrap SQL in fences or
// sentences. Reading these is a courtesy: whatever is found goes through the fence like any other call.
type prose struct {
	// text is what is left for the person.
	text    string
	status  Status
	reading string
	chart   chart.Kind
	// call is a tool call that was written as text, and sql a statement that was.
	call *egress.ToolCall
	sql  string
	// closed means that sql came in a block that was ended, so it is whole even if the reply is not.
	closed bool
	// tagged means that the block named its language as SQL.
	tagged bool
	// unclear means that the text has more SQL than sql holds, so which query was meant would be a guess.
	unclear bool
}

// statement returns the query, in whichever way it was written.
func (p *prose) statement() string {
	if p.call == nil || p.call.Name != tools.Query {
		return p.sql
	}
	arguments, _ := tools.ParseArguments(p.call.Arguments) // a malformed call has no query
	return arguments.SQL
}

const (
	thoughtStart = `(?:<(?:think(?:ing)?|thought|reasoning)>|(?-i:\[THINK\]))`
	thoughtEnd   = `(?:</(?:think(?:ing)?|thought|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>)`
)

var (
	// thinking also matches a chat template's last token, if the server has left it in.
	thinking = words.Pattern(`(?is)` + thoughtStart + `.*?(?:` + thoughtEnd + `|$)|^.*?` + thoughtEnd +
		`|(?:<\|\w+\|>|</s>|<end_of_turn>)\s*$`)
	// A block's parts are a language that is SQL, any other language, and the code.
	codeBlock = words.Pattern("(?is)(?:```+|~~~+)" + `(?:[\s{]*([a-z]*-?sql(?:ite3?)?|postgres|mariadb|trino)\b` +
		`(?:\}|[ \t]+\w+="[^\n]*)?|([a-z_]*)[ \t]*\r?\n)?` + "(.*?)(?:```+|~~~+(?:\\s|$)|$)")
	inlineCode  = words.Pattern("(\\pL[ ,(]+)`[^`\n]+`")
	xmlCall     = words.Pattern(`(?s)<function=(\w+)>(.*?)(?:</function>|$)`)
	xmlArgument = words.Pattern(`(?s)<parameter=(\w+)>\s*(.*?)\s*</parameter>`)
	label       = words.Pattern(`(?im)(?:^[ \t*#]*(cannot[_ ]answer|clarify|reading|chart)` +
		`|\b(?-i:(CANNOT_ANSWER|CLARIFY|READING|CHART)))\**:\**[ \t]*(.*)$`)
)

func (d *Draft) readProse(ctx context.Context, text string) prose {
	text = strings.TrimSpace(thinking().ReplaceAllString(text, ""))
	p := prose{status: Answered, call: callIn(text)}
	text = label().ReplaceAllStringFunc(text, p.takeLabel)
	bare := codeBlock().ReplaceAllString(text, "\n$3\n;\n")
	text = strings.TrimSpace(codeBlock().ReplaceAllStringFunc(text, p.takeCode))
	if p.closed { // code in a sentence then only explains the block
		bare = inlineCode().ReplaceAllString(bare, "$1")
	}
	alone := false
	if p.sql == "" && p.call == nil {
		p.sql, alone = d.unfencedSQL(ctx, text)
	}
	p.unclear = p.call == nil && p.status == Answered && d.hasMoreSQL(ctx, bare, p.sql)
	if !alone {
		p.text = withoutMarkdown(text)
	}
	return p
}

func (p *prose) takeLabel(line string) string {
	parts := label().FindStringSubmatch(line)
	rest := strings.TrimSpace(parts[3])
	switch strings.ReplaceAll(strings.ToUpper(parts[1]+parts[2]), " ", "_") + ":" {
	case labelCannotAnswer:
		p.status = CannotAnswer
	case labelClarify:
		p.status = NeedsClarification
	case labelReading:
		p.reading, rest = withoutMarkdown(rest), ""
	case labelChart:
		p.chart, rest = chart.Kind(strings.ToLower(strings.Trim(rest, " .\"`"))), ""
	}
	return rest
}

// takeCode keeps the first block that says it is SQL, or else the first that looks so. No code is part of an answer.
func (p *prose) takeCode(block string) string {
	parts := codeBlock().FindStringSubmatch(block)
	code := strings.TrimSpace(parts[3])
	if strings.HasPrefix(code, ">") {
		code = strings.TrimSpace(quotedLine().ReplaceAllString("\n"+code, "\n"))
	}
	mayBeSQL := startsAsQuery().MatchString(code) || parts[2] == "" && statementStart().MatchString(code)
	if !p.tagged && (parts[1] != "" || p.sql == "" && mayBeSQL) {
		p.sql, p.closed, p.tagged = tools.PlainSQL(code), !strings.HasSuffix(block, parts[3]), parts[1] != ""
	}
	return ""
}

// callIn finds a tool call written as JSON, or as the XML of some chat templates.
func callIn(text string) *egress.ToolCall {
	if parts := xmlCall().FindStringSubmatch(text); parts != nil {
		arguments := map[string]string{}
		for _, argument := range xmlArgument().FindAllStringSubmatch(parts[2], -1) {
			arguments[argument[1]] = argument[2]
		}
		if len(arguments) == 0 {
			return &egress.ToolCall{Name: parts[1], Arguments: parts[2]}
		}
		encoded, _ := json.Marshal(arguments) // strings always encode
		return &egress.ToolCall{Name: parts[1], Arguments: string(encoded)}
	}
	const mostTries = 8
	for range mostTries {
		start := strings.Index(text, "{")
		if start < 0 {
			break
		}
		var written struct {
			Name, Tool, SQL       string
			Arguments, Parameters json.RawMessage
		}
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		if decoder.Decode(&written) == nil {
			whole := text[start : start+int(decoder.InputOffset())]
			if name := cmp.Or(written.Name, written.Tool); tools.Exists(name) {
				return &egress.ToolCall{Name: name, Arguments: cmp.Or(string(written.Arguments), string(written.Parameters), whole)}
			}
			if written.SQL != "" {
				return &egress.ToolCall{Name: tools.Query, Arguments: whole}
			}
		}
		text = text[start+1:]
	}
	return nil
}

// settled returns the start of an unfinished reply that is sure to be part of the answer's text.
func settled(text string) string {
	text = strings.TrimLeft(thinking().ReplaceAllString(text, ""), " \n")
	if i := strings.IndexAny(text, "`{<!\n"); i >= 0 {
		text = text[:i]
	}
	for _, mark := range []string{labelCannotAnswer, labelClarify, labelReading, labelChart, "SELECT "} {
		text, _, _ = strings.Cut(text, mark)
	}
	// The last word may yet become a label.
	return text[:strings.LastIndex(text, " ")+1]
}
