package cli

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/ledger"
)

// loadConfig finds the config and lays the flags over it.
func (p *program) loadConfig() (*config.File, error) {
	file, err := config.Find(p.flags.config)
	if err != nil {
		return nil, err
	}
	if p.flags.provider != "" && p.flags.provider != cmp.Or(file.AI.Provider, "local") {
		// One provider's key and address must not go to another. What may be sent stays as the operator set it.
		ai := &file.AI
		ai.Model, ai.BaseURL, ai.APIKey, ai.VertexProject, ai.VertexLocation = "", "", "", "", ""
		ai.Effort, ai.Tools = "", nil
	}
	file.AI.Provider = cmp.Or(p.flags.provider, file.AI.Provider)
	file.AI.Model = cmp.Or(p.flags.model, file.AI.Model)
	file.AI.BaseURL = cmp.Or(p.flags.baseURL, file.AI.BaseURL)
	file.Limits.MaxRows = cmp.Or(p.flags.maxRows, file.Limits.MaxRows)
	file.Limits.Timeout = cmp.Or(config.Duration(p.flags.timeout), file.Limits.Timeout)
	if p.flags.db != "" {
		name, dsn := adHocConnection(p.flags.db)
		file.Connections = map[string]config.Connection{name: {DSN: dsn}}
	}
	for name, connection := range file.Connections {
		if name == p.flags.connection || len(file.Connections) == 1 {
			connection.Times = cmp.Or(fence.Times(p.flags.times), connection.Times)
			connection.Files = p.flags.files.Over(connection.Files)
			file.Connections[name] = connection
		}
	}
	return file, nil
}

// modelUse says whether a command calls a model, or serves one that another program runs.
type modelUse int

const (
	withModel modelUse = iota
	withoutModel
	forClientsModel
)

// appOptions turns a config into the app's options. A connection that cannot be resolved fails only when it is used.
func (p *program) appOptions(file *config.File, use modelUse) (app.Options, error) {
	options := app.Options{
		Connections:   map[string]app.Connection{},
		TextOnly:      file.AI.Tools != nil && !*file.AI.Tools,
		SendRows:      file.AI.SendRows,
		ContextTokens: file.AI.ContextTokens,
		MaxToolRows:   file.AI.MaxRows,
		MaxToolCalls:  file.AI.MaxToolCalls,
		Candidates:    file.AI.Candidates,
		Embedder:      p.embedder(file),
		Limits:        fence.Limits{MaxRows: file.Limits.MaxRows, Timeout: time.Duration(file.Limits.Timeout)},
		Location:      file.Timezone.Location,
		Ledger:        p.ledgerOptions(file),
	}
	options.NeedsNoConsent = use == withoutModel || p.flags.sendRows
	for name, connection := range file.Connections {
		source, password := p.source(file, name)
		options.Connections[name] = app.Connection{
			Source: source, Policy: connection.Policy(), SendRows: connection.SendRows, Knowledge: connection.Knowledge(),
			Writable: connection.Writable() && !p.flags.readOnly,
		}
		options.Secrets = append(options.Secrets, password)
	}
	ledgerDSN, _ := file.LedgerDSN() // opening the ledger says if it is missing
	_, _, passwords := config.SplitDSN(ledgerDSN)
	options.Secrets = append(options.Secrets, passwords...)
	key, err := providerKey(file)
	options.Secrets = append(options.Secrets, key)
	if use != withModel {
		return options, nil
	}
	if err == nil {
		options.Model, err = p.model(file, key)
	}
	return options, err
}

func (p *program) source(file *config.File, name string) (source fence.Source, password string) {
	target, err := file.Target(name)
	if err == nil {
		source, err = p.engine(target)
	}
	if err != nil {
		source = fence.NewSource(func(context.Context) (fence.Driver, error) { return nil, err })
	}
	return source, target.Password
}

func (p *program) engine(target config.Target) (fence.Source, error) {
	target.Progress, target.Notice = p.readingProgress, p.readingNotice
	return p.backends.Engine(target)
}

// keyVariables are where each hosted provider's key usually is.
var keyVariables = map[string]string{"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY", "gemini": "GEMINI_API_KEY"}

// providerKey uses the provider's usual variable only for the provider's own service, never for a custom address.
func providerKey(file *config.File) (string, error) {
	ai := file.AI
	if variable, hosted := keyVariables[ai.Provider]; hosted && ai.APIKey == "" && ai.BaseURL == "" && ai.VertexProject == "" {
		if key := os.Getenv(variable); key != "" {
			return key, nil
		}
		return "", fault.New(fault.Config, "the provider %s needs a key; export %s, or set ai.api_key in the config", ai.Provider, variable)
	}
	key, err := file.Resolve("ai.api_key", ai.APIKey)
	return strings.TrimSpace(key), err
}

func (p *program) model(file *config.File, key string) (egress.Model, error) {
	settings := ProviderSettings{AI: file.AI, Key: key, Confirm: p.confirmSetUp, Progress: p.progress}
	settings.Provider = cmp.Or(settings.Provider, "local")
	if settings.Provider == "local" && settings.BaseURL != "" {
		return egress.Model{}, fault.New(fault.Config, "a base URL needs a provider that takes one, such as --provider openai-compatible")
	}
	settings.ContextTokens = cmp.Or(settings.ContextTokens, egress.DefaultContextTokens)
	return p.backends.Provider(settings)
}

func (p *program) confirmSetUp(ctx context.Context, question string) bool {
	if p.flags.yes {
		p.notice(question + " Yes, by --yes.")
		return true
	}
	return p.confirm(ctx, question)
}

// openApp opens the app that a config describes.
func (p *program) openApp(ctx context.Context, file *config.File, use modelUse) (*app.App, error) {
	if len(file.Connections) == 0 && file.Path == "" {
		return nil, fault.New(fault.Config, "there is no database to use; "+
			"pass --db FILE_OR_DSN, write a %s, or try `paddock demo`", config.FileName)
	}
	options, err := p.appOptions(file, use)
	if err != nil {
		return nil, err
	}
	return app.Open(ctx, options)
}

// operator is the person at this terminal.
func (p *program) operator(door string) app.Caller {
	return app.Caller{
		Kind:       app.Operator,
		User:       ledger.AccountName(),
		Attributes: p.flags.attributes,
		Door:       door,
		Connection: p.flags.connection,
	}
}

// caller is the operator, once it is clear which connection they chose.
func (p *program) caller(file *config.File, door string) (app.Caller, error) {
	caller := p.operator(door)
	names := strings.Join(slices.Sorted(maps.Keys(file.Connections)), ", ")
	if _, known := file.Connections[caller.Connection]; caller.Connection != "" && !known {
		return caller, fault.New(fault.Config, "unknown connection %q; the config has: %s", caller.Connection, names)
	}
	if caller.Connection == "" && len(file.Connections) > 1 {
		return caller, fault.New(fault.Config, "the config has several connections, so choose one with -c: %s", names)
	}
	return caller, nil
}

// withSession runs a command on the chosen connection of the usual config.
func (p *program) withSession(ctx context.Context, use modelUse, run func(*app.Session) error) error {
	file, err := p.loadConfig()
	if err != nil {
		return err
	}
	return p.withConfig(ctx, file, use, func(_ *app.App, session *app.Session) error { return run(session) })
}

func (p *program) withConfig(ctx context.Context, file *config.File, use modelUse, run func(*app.App, *app.Session) error) error {
	opened, err := p.openApp(ctx, file, use)
	if err != nil {
		return err
	}
	defer opened.Close()
	caller, err := p.caller(file, "cli")
	if err != nil {
		return err
	}
	session, err := opened.Session(ctx, caller)
	if err != nil {
		return err
	}
	if hidden := session.Inspection().HiddenCredentials(); hidden != "" {
		p.notice(hidden)
	}
	return run(opened, session)
}

// offerKeyFor returns the provider whose key in the environment a person agrees to use. --yes is not that person.
func (p *program) offerKeyFor(ctx context.Context, whatIsSent string) string {
	for _, provider := range slices.Sorted(maps.Keys(keyVariables)) {
		question := keyVariables[provider] + " is set. Use it? " + whatIsSent + " would go to " + provider + ", at your cost."
		if os.Getenv(keyVariables[provider]) != "" && p.confirm(ctx, question) {
			return provider
		}
	}
	return ""
}
