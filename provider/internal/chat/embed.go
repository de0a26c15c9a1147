package chat

import (
	"context"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/provider/internal/wire"
)

// Embed implements egress.EmbeddingAdapter.
func (a *Adapter) Embed(ctx context.Context, request *egress.EmbedRequest) ([]float32, error) {
	return Embed(ctx, a.resolved(), request)
}

// Embed uses OpenAI's Embeddings API, which compatible servers have too.
func Embed(ctx context.Context, endpoint wire.Endpoint, request *egress.EmbedRequest) ([]float32, error) {
	params := openai.EmbeddingNewParams{
		Model: endpoint.Model, Input: openai.EmbeddingNewParamsInputUnion{OfString: openai.String(request.Text())},
		EncodingFormat: openai.EmbeddingNewParamsEncodingFormatFloat,
	}
	if request.Dimensions() > 0 {
		params.Dimensions = openai.Int(int64(request.Dimensions()))
	}
	return endpoint.CallEmbedder(ctx, request, func(ctx context.Context, client *http.Client) ([]float32, error) {
		// The SDK's own decoding would take a number that it cannot read for zero.
		var body []byte
		service := openai.NewEmbeddingService(Options(endpoint, client)...)
		if _, err := service.New(ctx, params, option.WithResponseBodyInto(&body)); err != nil {
			return nil, err
		}
		return wire.VectorAt(body, "data.0.embedding")
	})
}
