package wire

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// ServerError is a failure in a server's own words, from a status or from an event in a stream.
type ServerError struct {
	Status     int
	Code       string
	Message    string
	RetryAfter time.Duration
	// explanation, unlike Message, is safe to show.
	explanation string
}

func (e *ServerError) Error() string { return e.explanation }

// ParseError reads an error in any provider's shape. An event in a stream has no status, so its code stands for one.
func ParseError(body string) *ServerError {
	if !gjson.Valid(body) {
		return &ServerError{Message: body}
	}
	found := gjson.Parse(body)
	for _, wrapper := range []string{"0", "error"} {
		if inner := found.Get(wrapper); inner.Exists() {
			found = inner
		}
	}
	parsed := &ServerError{
		Status: int(found.Get("code").Int()),
		Code:   found.Get("[code,type,status,param,details.#.violations.#.quotaId]").Raw,
		// A router has only a heading of its own for what the provider behind it said.
		Message: cmp.Or(found.Get("[metadata.raw,message,detail].0").String(), found.String()),
	}
	parsed.RetryAfter, _ = time.ParseDuration(found.Get("details.#.retryDelay|0").Str) // only Gemini has one
	switch {
	case parsed.says("overloaded"):
		parsed.Status = http.StatusServiceUnavailable
	case parsed.says("rate_limit"):
		parsed.Status = http.StatusTooManyRequests
	case parsed.says("server_error", "api_error"):
		parsed.Status = http.StatusInternalServerError
	}
	return parsed
}

// BrokeOff is the error for a reply whose reason for ending is a failure.
func BrokeOff(reason string) error {
	return &ServerError{Status: http.StatusInternalServerError, Message: "it broke off with the reason " + reason}
}

// retryAfter returns the wait that a response's headers ask for, or 0.
func retryAfter(header http.Header) time.Duration {
	for _, text := range []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"} {
		if wait, err := time.ParseDuration(text); err == nil {
			return wait
		}
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	return 0
}

// Servers have no common code for the failures below, so they are known by their wording.

func (e *ServerError) says(phrases ...string) bool {
	text := strings.ToLower(e.Code + " " + e.Message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// refusesTools needs tools themselves to be what is unsupported, and not some way of using them. A false match would
// cost the model its tools, where a miss gives an error that quotes the server.
func refusesTools(err error) bool {
	const tools = `(tools|functions|(tool|function)[ _-](use|calls?|calling))\b['"\x60]?`
	const before = `((not|n't|no endpoints found that) support|(unsupported|unrecognized)[a-z ]*:) ['"\x60]?`
	const after = `( param\w*)?( is| are)?( currently)? (not (\w+ )?(supported|enabled|available)|unsupported)`
	lacking := regexp.MustCompile(`(?i)` + before + tools + `|\b` + tools + after + `|tool.* requires --`)
	refusal, answered := errors.AsType[*ServerError](err)
	return answered && lacking.MatchString(refusal.Message) && !refusal.aboutEffort()
}

// aboutEffort is not misled by a model that has "thinking" or "reasoning" in its name.
func (e *ServerError) aboutEffort() bool {
	const effort = `(?i)effort|thinking[ _]?(level|budget|config)|(^|[ '"])(think|thinking|reasoning)($|[ '",.])`
	return regexp.MustCompile(effort).MatchString(e.Message)
}

func (e *ServerError) busy() bool {
	const overloaded = 529
	return e.Status == http.StatusTooManyRequests || e.Status == http.StatusServiceUnavailable || e.Status == overloaded
}

func (e *ServerError) overflow() bool {
	return e.Status == http.StatusRequestEntityTooLarge || e.says("context length", "context_length", "context size",
		"context window", "prompt is too long", "prompt too long", "input is too long",
		"exceeds the maximum number of tokens", "context limit", "maximum prompt length", "request too large")
}

func (e *ServerError) badKey() bool {
	return e.Status == http.StatusUnauthorized || e.says(
		"api key not valid", "api key expired", "incorrect api key", "invalid api key")
}

// noCredit does not go by the word "billing", which Gemini also says of a limit by the minute.
func (e *ServerError) noCredit() bool {
	return e.Status == http.StatusPaymentRequired || e.says("insufficient_quota", "credit balance",
		"insufficient credit", "insufficient balance", "credits are depleted", "billing_",
		"budget_exceeded", "spending cap", "spending limit", "api usage limits", "any credits",
		"available credits", "key limit exceeded")
}

// forLong reports whether the server will refuse for longer than anyone would wait.
func (e *ServerError) forLong() bool {
	return e.RetryAfter > longestWait || e.spentForToday()
}

// spentForToday goes by Gemini's name for the quota, since its retryDelay is under a minute even then.
func (e *ServerError) spentForToday() bool {
	return e.says("perday") || e.RetryAfter == 0 && e.says("per day", "per-day")
}

func (e *ServerError) filtered() bool {
	return e.says("content_filter", "content_policy", "content management policy", "content filtering", "was flagged",
		"inappropriate content", "content exists risk")
}

// describe says what a server did, and what to do about it.
func (e Endpoint) describe(refusal *ServerError) string {
	status, said := refusal.Status, e.quote(refusal.Message)
	if status != 0 {
		said = strings.TrimSuffix(fmt.Sprintf("%d: %s", status, said), ": ")
	}
	because := func(cause, next string) string { return cause + " (" + said + "): " + next }
	switch {
	case refusal.badKey() && e.APIKey == "":
		return fmt.Sprintf("wants an API key (%d): set ai.api_key", status)
	case refusal.badKey():
		// Servers quote part of a rejected key, which no mask would find.
		return fmt.Sprintf("rejected the API key (%d): check ai.api_key", status)
	case refusal.noCredit():
		return because("says that the account is out of credit", "check its billing and spending limits")
	case refusal.filtered():
		return because("stopped the request with its content filter", "reword the question, or check its settings")
	case refusal.RetryAfter > longestWait:
		return because("asks for a wait of "+refusal.RetryAfter.Round(time.Second).String(), "try again then")
	case refusal.spentForToday():
		return because("says that the quota for the day is spent", "try again tomorrow, or raise the account's limit")
	case refusal.says("request too large") && refusal.says("per min"):
		return because("takes fewer tokens in a minute than this one request has",
			"lower ai.context_tokens, or raise the account's limit")
	case status == http.StatusTooManyRequests:
		return because("is limiting the rate of requests", "wait and try again, or raise the account's limit")
	case refusal.overflow():
		return because("says that the prompt does not fit the model's context window", cmp.Or(e.Advice.Overflow,
			"lower ai.context_tokens or ai.max_rows, start a new conversation, or choose a model with a larger window"))
	case refusal.says("data policy"):
		return because("has no provider that the account's settings allow", "change them, or choose another model")
	case status == http.StatusForbidden:
		return because("denied access", fmt.Sprintf("check that ai.api_key may use the model %q", e.Model))
	case status == http.StatusNotFound && refusal.says("model", "deployment"),
		refusal.says("model_not_found", "invalid model"):
		next := cmp.Or(e.Advice.UnknownModel, "check ai.model")
		return because(fmt.Sprintf("does not know the model %q", e.Model), next)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return because("has nothing at that path",
			"check ai.base_url, which ends in /v1 only for OpenAI's formats, and ai.model")
	case status/100 == 3:
		return fmt.Sprintf("redirects elsewhere (%d), and data is sent only where you chose: "+
			"set ai.base_url to the final address", status)
	case refusal.busy():
		return because("is overloaded", "try again in a minute")
	case status >= 500 || status == 0:
		return because("failed", "try again, and if the server is yours read its log")
	case refusal.says("/v1/responses"):
		return because("does not take this as Chat Completions", "set ai.provider to openai, or ai.effort to none")
	case refusal.aboutEffort():
		return because("rejected the model's reasoning effort", "change ai.effort")
	}
	return because("rejected the request", "if that does not say why, check that ai.provider matches the server")
}
