package ollamaapi

import (
	"context"
	"io"
	"net/http"

	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/provider/internal/wire"
)

type embedRequest struct {
	Model      string `json:"model"`
	Input      string `json:"input"`
	Dimensions int    `json:"dimensions,omitempty"`
	// Truncate is sent as false, so that Ollama refuses a text that does not fit.
	Truncate bool `json:"truncate"`
}

// Embed implements egress.EmbeddingAdapter.
func (a *Adapter) Embed(ctx context.Context, request *egress.EmbedRequest) ([]float32, error) {
	body := embedRequest{Model: a.facts().model, Input: request.Text(), Dimensions: request.Dimensions()}
	return a.endpoint(body.Model).CallEmbedder(ctx, request, func(ctx context.Context, client *http.Client) ([]float32, error) {
		response, err := a.send(ctx, client, http.MethodPost, "api/embed", body)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		if err != nil {
			return nil, err
		}
		return wire.VectorAt(reply, "embeddings.0")
	})
}
