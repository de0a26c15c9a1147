package ollamaapi

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/paddock/paddock/provider/internal/wire"
)

// Import copies a GGUF file into the server's store, under a name. A large one takes minutes, in silence.
// With no template, the server guesses one.
func (a *Adapter) Import(ctx context.Context, name, path, template string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	size, err := io.Copy(sum, file)
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("sha256:%x", sum.Sum(nil))
	// Sending a file that the server has would be cut off part-way, which looks like a failure.
	if a.do(ctx, http.MethodHead, "api/blobs/"+digest, nil) != nil {
		if err := a.do(ctx, http.MethodPost, "api/blobs/"+digest, io.NewSectionReader(file, 0, size)); err != nil {
			return err
		}
	}
	return a.do(ctx, http.MethodPost, "api/create", map[string]any{"model": name, "files": map[string]string{"model.gguf": digest}, "template": template, "stream": false})
}

func (a *Adapter) do(ctx context.Context, method, path string, body any) error {
	response, err := a.send(ctx, http.DefaultClient, method, path, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if response.StatusCode/100 != 2 {
		return errors.New(wire.OneLine(response.Status + " " + wire.ParseError(answer).Message))
	}
	return err
}
