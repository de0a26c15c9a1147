package chat

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/provider/internal/wire"
)

const longestLine = 32 << 20

// Gateways pass on each provider's own reason for ending. One that is not known is a failure, since the start of a
// query may well run.
var (
	declined  = words.Pattern(`(?i)refusal|filter|sensitive|guardrail|safety|recitation|prohibited|blocklist`)
	truncated = words.Pattern(`(?i)length|max_?tokens|context_window|repetition`)
	finished  = words.Pattern(`(?i)^(finish_reason_|matched_)?($|stop|eo[st]|end|tool|function_call|complete|finish(ed)?$|done|normal|null|none)`)
)

var signOfLife = words.Pattern(`(?i)^(|ok|success|ping|heartbeat|keep.?alive|processing)$`)

// turn gathers a reply from its chunks.
type turn struct {
	format    Format
	onText    func(string)
	text      strings.Builder
	reasoning reasoning
	calls     []*partialCall
	usage     egress.Usage
	// reason is why the model stopped, once the server has said that it has.
	reason    string
	refused   bool
	hasChoice bool
}

type partialCall struct {
	egress.ToolCall
	index int64
	// extra is where Gemini signs a call.
	extra json.RawMessage
}

// read requires the server to say that it has finished: by a reason, by [DONE], or by a whole reply in one object.
func (t *turn) read(body io.Reader) error {
	// The blank line delivers a last event that the server did not end with one.
	buffered := bufio.NewReader(io.MultiReader(body, strings.NewReader("\n\n")))
	if startsWithObject(buffered) {
		return t.readObjects(json.NewDecoder(buffered))
	}
	// A decoder that keeps to the standard would drop the field error, in which older llama-servers report a failure.
	lines := bufio.NewScanner(buffered)
	lines.Buffer(nil, longestLine)
	var data string
	for lines.Scan() {
		switch field, value, _ := strings.Cut(lines.Text(), ":"); {
		case field == "error":
			return wire.ParseError(value)
		case field == "data":
			data += strings.TrimSpace(value)
		case lines.Text() != "" || data == "":
		case data == "[DONE]" && t.hasChoice:
			return nil
		default:
			if err := t.add([]byte(data)); err != nil {
				return err
			}
			data = ""
		}
	}
	if t.reason != "" {
		return nil
	}
	return cmp.Or(lines.Err(), wire.ErrCut)
}

func startsWithObject(body *bufio.Reader) bool {
	for {
		next, err := body.Peek(1)
		if err != nil || len(bytes.TrimSpace(next)) > 0 {
			return err == nil && next[0] == '{'
		}
		_, _ = body.Discard(1) // it was just seen
	}
}

// readObjects takes Ollama's lines, or the one object of a server that does not stream.
func (t *turn) readObjects(objects *json.Decoder) error {
	for t.reason == "" && !t.hasChoice {
		var object json.RawMessage
		if objects.Decode(&object) != nil {
			return wire.ErrCut
		}
		if err := t.add(object); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) add(data []byte) error {
	if !gjson.ValidBytes(data) {
		return wire.ErrCut
	}
	chunk := gjson.ParseBytes(data)
	choice := chunk.Get("choices.0")
	for _, failure := range []gjson.Result{chunk.Get("error"), choice.Get("error")} {
		if failure.Type != gjson.Null {
			return wire.ParseError(failure.Raw)
		}
	}
	isBare := chunk.Get("message").Type == gjson.String && !chunk.Get("choices").Exists() && !chunk.Get("usage").Exists()
	if isBare && !signOfLife().MatchString(chunk.Get("message").Str) { // an error with no wrapper
		return wire.ParseError(chunk.Raw)
	}
	count := func(path string) int { return int(chunk.Get(path).Int()) }
	if t.format == Ollama {
		t.addMessage(chunk.Get("message"))
		if chunk.Get("done").Bool() {
			t.reason = cmp.Or(chunk.Get("done_reason").Str, "stop")
			t.usage = egress.Usage{InputTokens: count("prompt_eval_count"), OutputTokens: count("eval_count")}
		}
		return nil
	}
	if chunk.Get("usage").IsObject() {
		t.usage = egress.Usage{
			InputTokens:  count("usage.prompt_tokens"),
			OutputTokens: count("usage.completion_tokens"),
			CachedTokens: count("usage.prompt_tokens_details.cached_tokens"),
		}
	}
	t.hasChoice = t.hasChoice || choice.Exists()
	t.reason = cmp.Or(choice.Get("finish_reason").Str, t.reason)
	if delta := choice.Get("delta"); delta.IsObject() {
		t.addMessage(delta)
	} else {
		t.addMessage(choice.Get("message"))
	}
	return nil
}

func (t *turn) addMessage(message gjson.Result) {
	text := message.Get("content").Str
	for _, part := range message.Get(`content.#(type=="text")#.text`).Array() {
		text += part.Str
	}
	if refusal := message.Get("refusal").Str; refusal != "" {
		text, t.refused = text+refusal, true
	}
	t.text.WriteString(text)
	t.onText(text)
	t.reasoning.add(message)
	for _, piece := range message.Get("tool_calls").Array() {
		call := t.callFor(piece)
		call.ID = cmp.Or(call.ID, piece.Get("id").String())
		call.Name = cmp.Or(call.Name, piece.Get("function.name").Str)
		// Some servers send an object where OpenAI sends its text.
		call.Arguments += piece.Get("function.arguments").String()
		if extra := piece.Get("extra_content"); extra.IsObject() {
			call.extra = json.RawMessage(extra.Raw)
		}
	}
}

// callFor finds the call that a piece continues, or starts one. Some servers give every call the same index, or none,
// so a named piece also starts a call if it has another ID or the last one is complete.
func (t *turn) callFor(piece gjson.Result) *partialCall {
	index, id, named := piece.Get("index").Int(), piece.Get("id").String(), piece.Get("function.name").Str != ""
	for _, call := range slices.Backward(t.calls) {
		if call.index != index {
			continue
		}
		otherID := id != "" && call.ID != "" && id != call.ID
		if named && (otherID || (piece.Get("function.arguments").String() != "" && gjson.Valid(call.Arguments))) {
			break
		}
		return call
	}
	t.calls = append(t.calls, &partialCall{index: index})
	return t.calls[len(t.calls)-1]
}

func (t *turn) reply(request *egress.Request) (*egress.Reply, error) {
	reply := &egress.Reply{Text: t.text.String(), Usage: t.usage, Reason: t.reason}
	if t.refused {
		reply.Reason = "refusal"
	}
	switch {
	case declined().MatchString(reply.Reason):
		reply.Stop = egress.Declined
	case truncated().MatchString(reply.Reason):
		reply.Stop = egress.Truncated
	case !finished().MatchString(reply.Reason):
		return nil, wire.BrokeOff(t.reason)
	}
	var calls []wire.Object
	for _, written := range t.calls {
		call := wire.AddCall(request, reply, written.ToolCall)
		function := wire.Object{"name": call.Name, "arguments": call.Arguments}
		if t.format == Ollama {
			function["arguments"] = json.RawMessage(call.Arguments)
		}
		replayed := wire.Object{"id": call.ID, "type": "function", "function": function}
		if written.extra != nil {
			replayed["extra_content"] = written.extra
		}
		calls = append(calls, replayed)
	}
	if len(calls) > 0 { // servers want the reasoning back only while the model is using tools
		native := wire.Object{"role": "assistant", "content": reply.Text, "tool_calls": calls}
		maps.Copy(native, t.reasoning)
		reply.Native = native
	}
	return reply, nil
}
