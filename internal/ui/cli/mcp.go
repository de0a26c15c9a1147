package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/ui/mcp"
)

type mcpFlags struct {
	connections, hosts []string
	listen             string
}

func (p *program) mcpCommand() *cobra.Command {
	var options mcpFlags
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the read-only tools to an MCP client",
		Long: "Serve the read-only tools to an MCP client, behind the same fence and sharing mode: on standard input and output,\n" +
			"or over HTTP with --listen, where PADDOCK_TOKEN sets the bearer token.",
		Example: "  paddock mcp --db shop.db --send-rows\n  paddock mcp -c app -c billing --listen 127.0.0.1:8765",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			p.flags.format = formatTable // standard output is the protocol's, so no error goes there as JSON
			return p.serveMCP(command.Context(), options)
		},
	}
	flags := command.Flags()
	flags.StringSliceVarP(&options.connections, "connection", "c", nil,
		"the `NAME` of a connection to serve (repeatable), needless with one")
	flags.StringVar(&options.listen, "listen", "", "serve over HTTP on this `[HOST:]PORT`; the host is 127.0.0.1 unless named")
	flags.StringArrayVar(&options.hosts, "allow-host", nil,
		"a host `NAME` that HTTP clients may use, besides localhost and IP addresses (repeatable)")
	flags.Var(&p.flags.timeout, "timeout", "stop a query after this `TIME`, such as 5s (default limits.timeout; 30s at most)")
	return command
}

func (p *program) serveMCP(ctx context.Context, options mcpFlags) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	file, err := p.loadConfig()
	if err != nil {
		return err
	}
	opened, err := p.openApp(ctx, file, forClientsModel)
	if err != nil {
		return err
	}
	defer opened.Close()
	toolbox, err := p.toolbox(opened, file, options.connections)
	if err != nil {
		return err
	}
	for _, name := range toolbox.Connections() {
		if options.listen != "" && file.Connections[name].Fence == nil {
			return fault.New(fault.Config, "listening on a port needs an explicit fence, and the connection %q has none; "+
				"`paddock init` proposes one, and `fence: {unlisted: show}` hides nothing", name)
		}
		if err := p.openEarly(ctx, toolbox, name); err != nil {
			return err
		}
	}
	server := mcp.New(ctx, toolbox, version())
	if options.listen != "" {
		return p.listenForMCP(ctx, server, options)
	}
	if p.interactive {
		p.notice("Waiting for an MCP client on standard input. This command is meant to be started by one; Ctrl-C stops it.")
	}
	return server.ServeStream(p.In, p.Out)
}

func (p *program) toolbox(opened *app.App, file *config.File, names []string) (*app.Toolbox, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	var caller app.Caller
	for _, p.flags.connection = range names {
		err := p.flags.check()
		if err == nil {
			caller, err = p.caller(file, "mcp")
		}
		if err != nil {
			return nil, err
		}
	}
	return opened.Toolbox(caller, names, p.flags.sendRows)
}

// openEarly stops the server for a mistake in the config. A database that is down is tried again at each call, since a
// client starts its servers once and keeps them.
func (p *program) openEarly(ctx context.Context, toolbox *app.Toolbox, name string) error {
	switch session, err := toolbox.Session(ctx, name); {
	case fault.Is(err, fault.Config) || ctx.Err() != nil:
		return err
	case err != nil:
		p.notice("The connection " + name + " cannot be opened yet: " + err.Error())
	default:
		p.noteHiddenCredentials(session)
	}
	return nil
}

func (p *program) noteHiddenCredentials(session *app.Session) {
	if hidden := session.Inspection().HiddenCredentials(); hidden != "" {
		p.notice(session.Connection() + ": " + hidden)
	}
}

func (p *program) listenForMCP(ctx context.Context, server *mcp.Server, options mcpFlags) error {
	host, port, err := net.SplitHostPort(options.listen)
	if err != nil {
		host, port = "", options.listen
	}
	host = cmp.Or(host, "127.0.0.1")
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return fault.New(fault.Config, "--listen failed (%w); give a free port, as in --listen 127.0.0.1:8765", err)
	}
	token := strings.TrimSpace(os.Getenv("PADDOCK_TOKEN"))
	if token == "" {
		token = rand.Text()
		p.say("PADDOCK_TOKEN is not set, so the bearer token for this run is " + token + "\n")
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		p.notice("Other machines can reach this address, and HTTP is not encrypted; put a proxy with TLS in front of it.")
	}
	p.say("Serving MCP at http://" + listener.Addr().String() + "/mcp\n")

	handler := server.Handler(token, append(options.hosts, host))
	web := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })() // clients hold streams open, so none is waited for
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
