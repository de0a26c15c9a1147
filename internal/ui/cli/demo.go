package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/ledger"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/ui/demo"
)

func (p *program) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   `demo ["QUESTION"]`,
		Short: "Build a sample company, set up a model, and start answering",
		Long: "Build a sample company with a fence, find or set up a model, and open the web page. Given a question, or lines of\n" +
			"input that is not a terminal, it answers here instead. It needs no account. The data is made up.",
		Example: `  paddock demo` + "\n" + `  paddock demo --yes "How many people are in each team?"`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return oneArgument("the question")(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			file, err := p.demoConfig(ctx)
			if err != nil {
				return err
			}
			if len(args) == 0 && p.interactive {
				return p.demoPage(ctx, file)
			}
			started := false
			err = p.withConfig(ctx, file, withModel, func(opened *app.App, session *app.Session) error {
				if _, err := opened.StartModel(ctx); err != nil {
					return err
				}
				started = true
				if len(args) == 0 {
					return p.demoQuestions(ctx, session)
				}
				_, err := p.ask(ctx, session, app.Question{Text: args[0]})
				return err
			})
			if err == nil || started || ctx.Err() != nil {
				return err
			}
			return p.demoWithoutModel(ctx, file, err, len(args) > 0)
		},
	}
}

type demoBuilder func(ctx context.Context, dir string, today time.Time) (configPath string, err error)

// loadDemo builds a variant of the sample company in the state folder, and returns its config.
func loadDemo(ctx context.Context, build demoBuilder, variant string) (*config.File, error) {
	state, err := ledger.DefaultDir()
	if err != nil {
		return nil, err
	}
	path, err := build(ctx, filepath.Join(state, "demo", variant), time.Now())
	if err != nil {
		return nil, err
	}
	return config.Load(path)
}

// demoConfig builds the sample company, and returns its config with the person's own model settings.
func (p *program) demoConfig(ctx context.Context) (*config.File, error) {
	if p.flags.db != "" || p.flags.connection != "" {
		return nil, fault.New(fault.Config, "the demo uses its own database; for yours, use `paddock ask`")
	}
	own, err := p.loadConfig()
	if err != nil {
		return nil, err
	}
	file, err := loadDemo(ctx, demo.Build, "")
	if err != nil {
		return nil, err
	}
	file.AI, file.Limits, file.Ledger, file.Timezone = own.AI, own.Limits, own.Ledger, own.Timezone
	file.Ledger.DSN = "" // what is made up stays out of a company's records
	if keyFile, inFile := strings.CutPrefix(string(own.AI.APIKey), "file:"); inFile {
		located, _ := filepath.Abs(own.Locate(keyFile)) // a failure shows when the key is read
		file.AI.APIKey = config.Secret("file:" + located)
	}
	if p.flags.attributes["tenant"] == nil {
		p.flags.attributes["tenant"] = []string{"1"}
	}
	p.notice(fmt.Sprintf("The demo's database holds three made-up companies, and you are an admin of %s. Its fence is %s",
		demo.CompanyName(p.flags.attributes["tenant"].String()), file.Path))
	if file.AI.Provider == "" && file.AI.Model == "" {
		file.AI.Provider = p.offerKeyFor(ctx, "Your questions and the made-up data")
	}
	if file.AI.SendRows == "" {
		file.AI.SendRows = egress.Always // the rows are made up
	}
	return file, nil
}

// demoPage serves the page until interrupted. Much of it needs no model, so it waits for none.
func (p *program) demoPage(ctx context.Context, file *config.File) error {
	company := demo.CompanyName(p.flags.attributes["tenant"].String())
	file.Server = config.Server{Title: company, Starters: demo.Questions()}
	page := p.newHost(slog.New(slog.NewTextHandler(logWriter{p.console}, &slog.HandlerOptions{Level: slog.LevelWarn})))
	place, err := findDemoPlace(ctx)
	if err != nil {
		return err
	}
	file.Server.Listen, page.token = place.Address, cmp.Or(strings.TrimSpace(os.Getenv("PADDOCK_TOKEN")), place.Token)
	shown := false
	show := func(opened *app.App, session *app.Session) error {
		shown = true
		if err := p.showFence(ctx, session); err != nil {
			return err
		}
		board, err := demo.Board(ctx, session.Boards())
		if err != nil {
			return err
		}
		page.board = board
		site, err := page.site(ctx, file, opened)
		if err != nil {
			return err
		}
		page.server.Use(site)
		defer page.readyModel(ctx, opened)()
		if ctx.Err() != nil {
			return fault.From(ctx.Err())
		}
		return page.listen(ctx, file.Server, p.openBrowser)
	}
	page.notice = "To get a model, stop the demo and run `paddock demo --yes` for a small open one on this machine, " +
		"or `paddock demo --provider anthropic` (or openai, or gemini) to use a key from the environment."
	why := p.withConfig(ctx, file, withModel, show)
	if why == nil || shown || ctx.Err() != nil {
		return why
	}
	p.sayNoModel(why)
	return p.withConfig(ctx, file, withoutModel, show)
}

// openBrowser does not wait, as some browsers return only when they are closed. If none opens, the address has been printed.
func (p *program) openBrowser(address string) {
	p.notice("The page is at that address until you press Ctrl-C.")
	// With no display, a text browser would take over the terminal.
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" {
		browser.Stdout, browser.Stderr = nil, nil
		go func() { _ = browser.OpenURL(address) }()
	}
}

// demoQuestions answers each line of input, as one conversation.
func (p *program) demoQuestions(ctx context.Context, session *app.Session) error {
	if err := p.showFence(ctx, session); err != nil {
		return err
	}
	p.notice("Now ask in plain language, one question a line. Ctrl-D ends. For example:\n  " + strings.Join(demo.Questions(), "\n  "))
	for {
		p.say("\n" + p.err.Bold("? "))
		text, ok := p.readLine(ctx)
		if !ok {
			p.say("\n")
			return nil
		}
		if text == "" {
			continue
		}
		if _, err := p.ask(ctx, session, app.Question{Text: text, Conversation: p.conversation}); ctx.Err() != nil {
			return err
		} else if err != nil {
			p.clearStatus()
			p.report(err)
		}
	}
}

// demoWithoutModel says why there is no model and what to do, and shows the part that needs none.
func (p *program) demoWithoutModel(ctx context.Context, file *config.File, why error, hadQuestion bool) error {
	showFence := func(_ *app.App, session *app.Session) error { return p.showFence(ctx, session) }
	if err := p.withConfig(ctx, file, withoutModel, showFence); err != nil {
		return err
	}
	p.sayNoModel(why)
	p.notice("To get one, either:\n" +
		"  paddock demo --yes                  set up a small open model on this machine\n" +
		"  paddock demo --provider anthropic   use a key from the environment (or openai, or gemini)\n" +
		"Your own SQL needs none:\n" +
		"  paddock query --config " + shellQuote(file.Path) + " --as tenant=1 \"SELECT name, team FROM people\"")
	switch {
	case !hadQuestion:
		return nil
	case p.flags.format == formatJSON:
		return why
	default:
		return errors.Join(why, errReported)
	}
}

func (p *program) sayNoModel(why error) {
	p.say(p.err.Prose("There is no model to answer with: "+why.Error(), p.err.Caution) + "\n")
}

func shellQuote(path string) string {
	if strings.ContainsAny(path, " '\"$&()") {
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	return path
}

// showFence runs real statements against the demo's fence, and shows what becomes of each.
func (p *program) showFence(ctx context.Context, session *app.Session) error {
	var text strings.Builder
	text.WriteString("\n" + p.out.Bold("The fence at work") + "\n\n")
	for _, step := range demo.Tour() {
		outcome := ""
		if result, err := session.Query(ctx, step.SQL); err == nil {
			outcome = p.out.Table(result)
		} else if fault.Is(err, fault.Config) || ctx.Err() != nil {
			return err
		} else {
			outcome = p.out.Caution(table.OneLine(err.Error()))
		}
		fmt.Fprintf(&text, "%s\n  %s\n  %s\n\n", step.Point, p.out.Dim(step.SQL), strings.ReplaceAll(outcome, "\n", "\n  "))
	}
	if p.flags.format != formatTable {
		p.say(text.String())
		return nil
	}
	return p.print(text.String())
}
