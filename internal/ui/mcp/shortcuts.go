package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// These change nothing that a client sees. Each saves work that the SDK would cause: without them, BenchmarkCall takes
// a tenth longer for one row, and a quarter longer for 200.

// textResult is a finished call's result. The SDK's own type scans its text again at each level of the JSON.
type textResult struct {
	sdk.ResultBase
	Content    [1]textContent `json:"content"`
	IsError    bool           `json:"isError,omitempty"`
	ResultType string         `json:"resultType,omitempty"`
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// encodeOnce puts a textResult in the place of each result that holds one text.
func encodeOnce(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		call, isCall := request.(*sdk.CallToolRequest)
		full, _ := result.(*sdk.CallToolResult)
		if !isCall || full == nil || len(full.Content) != 1 {
			return result, err
		}
		text := full.Content[0].(*sdk.TextContent).Text
		plain := &textResult{Content: [1]textContent{{Type: "text", Text: text}}, IsError: full.IsError}
		if call.ProtocolVersion() >= sessionless {
			plain.ResultType = "complete"
		}
		return plain, err
	}
}

// encodeMessage takes a result as it is, since the SDK has just encoded it on one line.
func encodeMessage(message jsonrpc.Message) ([]byte, error) {
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse || response.Error != nil || len(response.Result) == 0 {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(response.ID.Raw())
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, []byte(response.Result)), err
}

// reserveStack grows a call's new goroutine in one step, while it has few frames to copy.
//
//go:noinline
func reserveStack() {
	var room [24 << 10]byte
	runtime.KeepAlive(&room)
}
