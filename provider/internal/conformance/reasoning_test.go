package conformance

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/provider/internal/providertest"
)

func TestEffort(t *testing.T) {
	type sent struct{ path, value string }
	want := map[string]map[string]sent{
		"openai-compatible": {"": {"reasoning_effort", ""}, "none": {"reasoning_effort", "none"}, "low": {"reasoning_effort", "low"}},
		"openai":            {"": {"reasoning", ""}, "none": {"reasoning.effort", "none"}, "low": {"reasoning.effort", "low"}},
		"anthropic":         {"": {"[thinking,output_config]", "[]"}, "none": {"thinking.type", "disabled"}, "low": {"output_config.effort", "low"}},
		"ollama":            {"": {"think", "false"}, "none": {"think", "false"}, "low": {"think", "low"}},
		"gemini": {
			"":     {"generationConfig.thinkingConfig", ""},
			"none": {"generationConfig.thinkingConfig.thinkingBudget", "0"},
			"low":  {"generationConfig.thinkingConfig.thinkingLevel", "LOW"},
		},
	}
	eachFormat(t, func(t *testing.T, f format) {
		server := serve(t, f.hello())
		for effort, want := range want[f.name] {
			c := providertest.Open(f.build(server.URL, key, effort), "Hi")
			c.Reply(t)
			if got := gjson.Get(c.Recorded[0], want.path).String(); got != want.value {
				t.Errorf("with the effort %q, %s is %q, want %q", effort, want.path, got, want.value)
			}
		}
		_, err := egress.Start(t.Context(), f.build(server.URL, key, "utmost"))
		providertest.WantError(t, err, fault.Config, "none, low, medium or high")
	})
}

func TestReasoningIsReplayedWholeInTheFieldThatItCameIn(t *testing.T) {
	for name, test := range map[string]struct {
		field  string
		pieces []string
		want   string
	}{
		"vLLM": {"reasoning", []string{`"Count "`, `null`, `"them."`}, `"Count them."`},
		"OpenRouter": {"reasoning_details", []string{
			`[{"type":"reasoning.text","text":"a","signature":"","index":0}]`, `[{"type":"reasoning.text","text":"c","index":1}]`,
			`[{"type":"reasoning.text","text":"a","index":0}]`, `[{"type":"reasoning.text","text":null,"signature":"S","index":0}]`,
		}, `[{"index":0,"signature":"S","text":"aa","type":"reasoning.text"},{"index":1,"text":"c","type":"reasoning.text"}]`},
		"OpenRouter, encrypted": {"reasoning_details", []string{
			`[{"type":"s","summary":"a","index":0}]`, `[{"type":"s","summary":"b","index":0}]`,
			`[{"type":"e","data":"X","index":0}]`, `[{"type":"e","data":"Y","index":0}]`,
		}, `[{"index":0,"summary":"ab","type":"s"},{"data":"X","index":0,"type":"e"},{"data":"Y","index":0,"type":"e"}]`},
		"LiteLLM": {"thinking_blocks", []string{
			`[{"type":"thinking","thinking":"a","signature":""}]`, `[{"type":"thinking","thinking":"b","signature":""}]`,
			`[{"type":"thinking","thinking":"","signature":"S"}]`, `[{"type":"redacted_thinking","data":"X"}]`,
			`[{"type":"thinking","thinking":"c"}]`, `[{"type":"thinking","thinking":"c","signature":"T"}]`,
		}, `[{"signature":"S","thinking":"ab","type":"thinking"},{"data":"X","type":"redacted_thinking"},` +
			`{"signature":"T","thinking":"c","type":"thinking"}]`},
	} {
		f := formatNamed("openai-compatible")
		var frames []string
		for _, piece := range test.pieces {
			frames = append(frames, `data: {"choices":[{"delta":{"`+test.field+`":`+piece+"}}]}\n\n")
		}
		c, _ := f.ask(t, stream(append(frames, f.frames(turn{calls: twoCalls()})[1:]...)...))
		c.Reply(t)
		c.Respond(egress.Say("one"), egress.Say("two"))
		c.Reply(t)
		replayed := gjson.Get(c.Recorded[1], "messages.2")
		if replayed.Get(test.field).Raw != test.want || len(replayed.Map()) != 4 {
			t.Errorf("%s was sent %s, want %s", name, replayed, test.want)
		}
	}
}

func TestAnEmptyTurnIsNeverReplayed(t *testing.T) {
	texts := map[string]string{
		"openai-compatible": "messages.2.content", "ollama": "messages.2.content", "openai": "input.2.content",
		"anthropic": "messages.1.content.0.text", "gemini": "contents.1.parts.0.text",
	}
	eachFormat(t, func(t *testing.T, f format) {
		for _, empty := range []turn{{}, {text: []string{"\n"}}, {calls: twoCalls(), stop: egress.Truncated}} {
			c, _ := f.ask(t, f.says(empty))
			c.Reply(t)
			c.Respond(egress.Say("Again."))
			c.Reply(t)
			if sent := c.Recorded[1]; gjson.Get(sent, texts[f.name]).Str != "(no reply)" || strings.Contains(sent, signature) {
				t.Errorf("%+v was replayed as %s", empty, sent)
			}
		}
	})
}

func TestAFinishReasonThatIsAFailureIsNamed(t *testing.T) {
	chat := func(choice object) string { return data(object{"choices": []object{choice}}) }
	const done = "data: [DONE]\n\n"
	half := chat(object{"delta": object{"content": "SELECT sum(v) FROM o"}})
	for _, test := range []struct{ format, body, want string }{
		{"openai-compatible", half + `error: {"code":500,"message":"no slot"}` + "\n\n" + done, "no slot"},
		{"openai-compatible", half + "event: error\n" + data(object{"message": "upstream died"}) + done, "upstream died"},
		{"openai-compatible", half + chat(object{"finish_reason": "some_new_mishap"}) + done, "some_new_mishap"},
		{"openai-compatible", chat(object{"finish_reason": "insufficient_system_resource"}), "insufficient_system_resource"},
		{"openai-compatible", chat(object{"finish_reason": "abort", "delta": object{"content": "SELECT sum(v) FROM o"}}), "abort"},
		{"openai-compatible", chat(object{"finish_reason": "error", "error": object{"code": 402, "message": "no"}}), "out of credit"},
		{"gemini", data(object{"candidates": []object{{"finishReason": "MISSING_THOUGHT_SIGNATURE"}}}), "MISSING_THOUGHT_SIGNATURE"},
		{"anthropic", strings.Replace(strings.Join(messagesFrames(turn{}), ""), "end_turn", "model_context_window_exceeded", 1), "ai.context_tokens"},
	} {
		c, _ := formatNamed(test.format).ask(t, stream(test.body))
		_, err := c.Try(brisk(t))
		providertest.WantError(t, err, fault.Model, test.want)
	}
}

func TestAGatewayMayPassOnAnyProvidersReasonForEnding(t *testing.T) {
	for reason, want := range map[string]any{
		"eos_token": egress.Finished, "end_turn": egress.Finished, "STOP": egress.Finished,
		"FINISH_REASON_STOP": egress.Finished, "matched_stop": egress.Finished, "eot": egress.Finished,
		"MAX_TOKENS": egress.Truncated, "model_context_window_exceeded": egress.Truncated,
		"SAFETY": egress.Declined, "content_filter: PROHIBITED_CONTENT": egress.Declined,
	} {
		body := data(object{"message": "ping"}) + data(object{"message": "fine", "choices": []object{}}) +
			data(object{"choices": []object{{"finish_reason": reason, "delta": object{"content": "SELECT 1"}}}})
		c, _ := formatNamed("openai-compatible").ask(t, stream(body))
		if got := c.Reply(t).Stop; got != want {
			t.Errorf("%s: got %v, want %v", reason, got, want)
		}
	}
}
