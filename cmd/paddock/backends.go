package main

import (
	"context"
	"slices"

	"github.com/paddock/paddock"
	"github.com/paddock/paddock/engine/files"
	"github.com/paddock/paddock/engine/sqlite"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/engine/dsn"
	filedriver "github.com/paddock/paddock/internal/engine/files"
	"github.com/paddock/paddock/internal/engine/mysql"
	"github.com/paddock/paddock/internal/engine/postgres"
	"github.com/paddock/paddock/internal/engine/redis"
	"github.com/paddock/paddock/internal/engine/trino"
	"github.com/paddock/paddock/internal/ui/cli"
	"github.com/paddock/paddock/provider/anthropic"
	"github.com/paddock/paddock/provider/gemini"
	"github.com/paddock/paddock/provider/local"
	"github.com/paddock/paddock/provider/ollama"
	"github.com/paddock/paddock/provider/openai"
)

var backends = cli.Backends{Engine: engine, Provider: provider, StopModel: stopModel, Ledger: postgres.ConnectLedger}

// servers are the engines that a URL can name.
var servers = []struct {
	dsn.Form
	source func(dsn, password string) paddock.Engine
}{
	{postgres.Form, postgres.Source},
	{mysql.Form, mysql.Source},
	{redis.Form, redis.Source},
	{trino.Form, trino.Source},
}

func engine(target config.Target) (paddock.Engine, error) {
	if target.Scheme == "" && (filedriver.Takes(target.Address) || !target.Files.IsZero()) {
		return filesEngine(target), nil
	}
	if target.Scheme == "" || target.Scheme == "sqlite" {
		return sqlite.New(target.Address), nil
	}
	known := ""
	for _, server := range servers {
		if slices.Contains(server.Schemes, target.Scheme) {
			return server.source(target.Address, target.Password), nil
		}
		known += server.Schemes[0] + "://, "
	}
	return paddock.Engine{}, fault.New(fault.Config,
		"paddock has no engine for that DSN; it takes %ssqlite:PATH or a file's path", known)
}

func filesEngine(target config.Target) paddock.Engine {
	options := files.Options{
		Settings: files.Settings(target.Files.Settings),
		Tables:   map[string]files.Settings{},
		Progress: target.Progress,
		Notice:   target.Notice,
	}
	for name, own := range target.Files.Tables {
		options.Tables[name] = files.Settings(own)
	}
	return files.New(target.Address, options)
}

func provider(s cli.ProviderSettings) (paddock.Provider, error) {
	switch s.Provider {
	case "anthropic":
		return anthropic.New(anthropic.Options{Model: s.Model, APIKey: s.Key, BaseURL: s.BaseURL, Effort: s.Effort}), nil
	case "openai":
		return openai.New(openai.Options{Model: s.Model, APIKey: s.Key, BaseURL: s.BaseURL, Effort: s.Effort}), nil
	case "openai-compatible":
		return openai.NewCompatible(openai.Options{Model: s.Model, APIKey: s.Key, BaseURL: s.BaseURL, Effort: s.Effort}), nil
	case "gemini":
		return gemini.New(gemini.Options{
			Model: s.Model, APIKey: s.Key, BaseURL: s.BaseURL, Effort: s.Effort,
			VertexProject: s.VertexProject, VertexLocation: s.VertexLocation,
		}), nil
	case "ollama":
		return ollama.New(ollama.Options{
			Model: s.Model, APIKey: s.Key, BaseURL: s.BaseURL, Effort: s.Effort, ContextTokens: s.ContextTokens,
		}), nil
	case "local":
		return local.New(local.Options{
			Model: s.Model, Effort: s.Effort, ContextTokens: s.ContextTokens, KeepWarm: s.KeepWarm.Length(),
			Confirm: s.Confirm, Progress: s.Progress,
		}), nil
	default:
		return paddock.Provider{}, fault.New(fault.Config, "unknown provider; "+
			"choose anthropic, openai, openai-compatible, gemini, ollama or local")
	}
}

func stopModel(ctx context.Context) (bool, error) { return local.Stop(ctx, "") }
