package conformance

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/provider/internal/providertest"
	"github.com/paddock/paddock/provider/internal/wire"
)

func TestPassingFailuresAreRetriedAndEachTryIsRecorded(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for name, failure := range map[string]http.HandlerFunc{
			"429": refuse(429, "slow down"), "529": refuse(529, "busy"), "dropped": drop, "in the stream": stream(f.failure("overloaded")),
		} {
			c, server := f.ask(t, failure, failure, f.hello())
			reply, err := c.Try(brisk(t))
			if err != nil || reply.Text != "Hello" || len(c.Recorded) != 3 || !slices.Equal(c.Recorded, server.received()) {
				t.Errorf("%s: %v; recorded %d, received %d", name, err, len(c.Recorded), len(server.received()))
			}
		}
	})
}

func TestTheWaitIsTheServersAndIsShown(t *testing.T) {
	const retryInfo = `{"error":{"message":"quota","details":[{"@type":"Help"},{"@type":"RetryInfo","retryDelay":"36.2s"}]}}`
	eachFormat(t, func(t *testing.T, f format) {
		for want, failure := range map[string]http.HandlerFunc{
			`waiting 37 s`:              answer(429, retryInfo),
			`waiting 3 s`:               answer(429, "", "Retry-After-Ms", "2500", "Retry-After", "30"),
			`waiting 45 s`:              answer(503, "", "Retry-After", "45"),
			`limiting .*waiting [56] s`: answer(429, "", "Retry-After", "soon"),
			`busy .*waiting [56] s`:     refuse(529, "Overloaded"),
			`failed; waiting 1 s`:       refuse(500, "broken"),
		} {
			c, server := f.ask(t, failure, f.hello())
			_, err := c.Try(brisk(t))
			if shown := strings.Join(c.Waits, "\n"); err != nil || !regexp.MustCompile(want).MatchString(shown) || strings.Contains(shown, "127.0.0.1") {
				t.Errorf("want %q, got %q and %v from %s", want, shown, err, server.URL)
			}
		}
		c, _ := f.ask(t, answer(429, "", "Retry-After", "86400"))
		_, err := c.Try(t.Context())
		if providertest.WantError(t, err, fault.Model, "a wait of 24h"); len(c.Recorded) != 1 {
			t.Errorf("tried %d times", len(c.Recorded))
		}
	})
}

func TestTextThatWasShownIsNotRepeated(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		frames := f.frames(turn{text: []string{"Hello"}})
		frames[len(frames)-1] = f.failure("overloaded")
		c, _ := f.ask(t, stream(frames...), f.hello())
		_, err := c.Try(brisk(t))
		if providertest.WantError(t, err, fault.Model, "overloaded"); len(c.Recorded) != 1 {
			t.Errorf("tried %d times", len(c.Recorded))
		}
	})
}

func TestErrorsNameTheCauseAndTheNextStep(t *testing.T) {
	cases := []struct {
		status      int
		message     string
		tries       int
		cause, next string
	}{
		{401, "Incorrect API key provided: sk-CANARY***", 1, "rejected the API key", "ai.api_key"},
		{400, "API key not valid. Please pass a valid API key.", 1, "rejected the API key", "ai.api_key"},
		{400, "Incorrect API key provided: xa***CANARY", 1, "rejected the API key", "ai.api_key"},
		{403, "Your team doesn't have any credits yet.", 1, "out of credit", "billing"},
		{403, "Key limit exceeded (total limit).", 1, "out of credit", "spending"},
		{429, "Request too large for tiny on tokens per min (TPM): Limit 3, Requested 4.", 1, "in a minute", "ai.context_tokens"},
		{400, "input length and `max_tokens` exceed context limit", 1, "context window", "ai.context_tokens"},
		{400, "Input data may contain inappropriate content.", 1, "content filter", "reword"},
		{404, "No endpoints found matching your data policy (Free model publication).", 1, "account's settings", "change them"},
		{403, key + " may not", 1, "denied access", "ai.api_key"},
		{404, "model 'tiny' not found", 1, `does not know the model "tiny"`, "ai.model"},
		{404, "no route", 1, "nothing at that path", "ai.base_url"},
		{400, "prompt is too long: 300000 tokens", 1, "context window", "ai.context_tokens"},
		{500, "the input length exceeds the context length", 1, "context window", "ai.context_tokens"},
		{429, "too many requests", wire.Attempts, "limiting the rate", "wait"},
		{429, "insufficient_quota", 1, "out of credit", "billing"},
		{529, "Overloaded", wire.Attempts, "overloaded", "try again"},
		{500, "\x1b[2Jbroken " + strings.Repeat("x", 9000), wire.Attempts, "broken", "try again"},
		{400, "tool_result: unsupported value", 1, "rejected the request", "ai.provider"},
		{402, "This request needs more credits", 1, "out of credit", "billing"},
		{429, "Your prepayment credits are depleted.", 1, "out of credit", "billing"},
		{400, "You have reached your specified API usage limits.", 1, "out of credit", "spending"},
		{429, "You exceeded your current quota, please check your plan and billing details.", wire.Attempts, "limiting the rate", "wait"},
		{429, "Quota exceeded for Requests per day", 1, "per day", "raise the account's limit"},
		{400, "The response was filtered due to the prompt triggering the content management policy.", 1, "content filter", "reword"},
		{400, "Output blocked by content filtering policy", 1, "content filter", "reword"},
		{403, "This model requires moderation. Your input was flagged", 1, "content filter", "reword"},
		{404, "The API deployment for this resource does not exist.", 1, "does not know the model", "ai.model"},
		{400, "Function tools with reasoning_effort are not supported for tiny in /v1/chat/completions. Please use /v1/responses instead.",
			1, "ai.provider to openai", "ai.effort"},
		{400, "Function tools with reasoning_effort are not supported", 1, "reasoning effort", "ai.effort"},
		{400, "Function calling is not supported with thinking enabled", 1, "reasoning effort", "ai.effort"},
		{400, "Thinking level is not supported for this model.", 1, "reasoning effort", "ai.effort"},
		{400, "Unsupported parameter: 'parallel_tool_calls'", 1, "rejected the request", "parallel"},
		{400, "tools.0.strict is not supported", 1, "rejected the request", "strict"},
	}
	eachFormat(t, func(t *testing.T, f format) {
		t.Parallel()
		for _, test := range cases {
			c, server := f.ask(t, refuse(test.status, test.message))
			_, err := c.Try(brisk(t))
			providertest.WantError(t, err, fault.Model, f.name, test.cause, test.next)
			if strings.Contains(err.Error(), "ai.model") && test.status != http.StatusNotFound {
				t.Errorf("the model's name is blamed: %v", err)
			}
			if text := err.Error(); len(server.received()) != test.tries || strings.Contains(text, "CANARY") || strings.Contains(text, "\x1b") || len(text) > 600 {
				t.Errorf("after %d tries: %q", len(server.received()), text)
			}
		}
	})
}

func TestModelsThatCannotCallTools(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for message, status := range map[string]int{
			"tiny does not support tools":                           400,
			"library/phi4-reasoning:latest does not support tools":  400,
			"Unsupported parameter: 'tools'":                        400,
			"`tool calling` is not supported with this model":       400,
			"This model doesn't support tool use.":                  400,
			"tools param requires --jinja flag":                     500,
			`"auto" tool choice requires --enable-auto-tool-choice`: 400,
			"No endpoints found that support tool use":              404,
			"Function calling is not enabled for this model":        400,
		} {
			c, _ := f.ask(t, refuse(status, message))
			if _, err := c.Try(brisk(t)); !errors.Is(err, egress.ErrNoTools) || len(c.Recorded) != 1 {
				t.Errorf("%s: %v after %d tries", message, err, len(c.Recorded))
			}
		}
	})
}

func TestAServerThatIsDown(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		c, server := f.ask(t, f.hello())
		server.Close()
		_, err := c.Try(brisk(t))
		providertest.WantError(t, err, fault.Model, "cannot reach", server.Listener.Addr().String(), "ai.base_url")
	})
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		elsewhere := serve(t, f.hello())
		c, _ := f.ask(t, http.RedirectHandler(elsewhere.URL+f.path, http.StatusTemporaryRedirect).ServeHTTP)
		_, err := c.Try(brisk(t))
		if providertest.WantError(t, err, fault.Model, "redirects"); len(elsewhere.received()) > 0 {
			t.Error("the redirect was followed")
		}
	})
}

func TestAWebPageIsNotAReply(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		c, _ := f.ask(t, stream("<html>Sign in</html>"))
		_, err := c.Try(brisk(t))
		providertest.WantError(t, err, fault.Model, "ai.base_url")
	})
}

func TestAStalledServerTimesOut(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for _, handler := range []http.HandlerFunc{hang, then(stream(f.frames(turn{text: []string{"Hel"}})[0]), hang)} {
			c, _ := f.ask(t, handler)
			_, err := c.Try(wire.Hasten(t.Context(), 10_000))
			providertest.WantError(t, err, fault.Model, "stopped answering")
		}
	})
}

func TestCancellingEndsAStreamOrAWait(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for _, handler := range []http.HandlerFunc{then(stream(""), hang), refuse(429, "wait")} {
			ctx, cancel := context.WithCancel(t.Context())
			c, _ := f.ask(t, then(func(http.ResponseWriter, *http.Request) { time.AfterFunc(20*time.Millisecond, cancel) }, handler))
			if _, err := c.Try(ctx); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestStartReportsBadOptions(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		server := serve(t, drop)
		for _, test := range [][3]string{{"ftp://ann:CANARY@example.invalid", key, "ai.base_url"}, {"::", key, "ai.base_url"}, {server.URL, "CANARY\nmore", "line break"}} {
			_, err := egress.Start(t.Context(), f.connect(test[0], test[1]))
			if providertest.WantError(t, err, fault.Config, test[2]); strings.Contains(err.Error(), "CANARY") {
				t.Error(err)
			}
		}
	})
}

func TestASpentDailyQuotaIsNotWaitedFor(t *testing.T) {
	c, server := formatNamed("gemini").ask(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"code":429,"message":"You exceeded your current quota","details":[{"violations":`+
			`[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]},{"retryDelay":"40s"}]}}`, http.StatusTooManyRequests)
	})
	_, err := c.Try(brisk(t))
	providertest.WantError(t, err, fault.Model, "quota for the day")
	if tries := len(server.received()); tries != 1 {
		t.Errorf("%d tries", tries)
	}
}
