package cli

import (
	"cmp"
	"context"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/attribute"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/ledger"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/ui/oidc"
	"github.com/paddock/paddock/internal/ui/web"
)

func (p *program) peopleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "people",
		Short: "List, invite and sign out the people who use the page",
		Args:  cobra.NoArgs,
		RunE:  p.withPeople(p.listPeople),
	}
	command.AddCommand(&cobra.Command{
		Use:     "invite ADDRESS",
		Short:   "Print a link that signs one person in, once",
		Example: "  paddock people invite ana@example.com",
		Args:    cobra.ExactArgs(1),
		RunE:    p.withPeople(p.invite),
	})
	command.AddCommand(
		p.forWhom("revoke", "End a person's sessions, tokens and invitations", p.revoke),
		p.forWhom("relink", "Let a person's new account at the identity provider have what they kept", p.relink),
	)
	return command
}

// forWhom makes a command that acts on one person, or on all.
func (p *program) forWhom(verb, short string, act func(context.Context, *app.People, app.Whom) error) *cobra.Command {
	var whom app.Whom
	command := &cobra.Command{
		Use:   verb + " NAME|--all",
		Short: short,
		Args:  cobra.MaximumNArgs(1),
		RunE: p.withPeople(func(ctx context.Context, _ *config.File, people *app.People, args []string) error {
			if len(args) == 1 {
				whom.Name = args[0]
			}
			return act(ctx, people, whom)
		}),
	}
	command.Flags().BoolVar(&whom.All, "all", false, "do so for everyone")
	return command
}

type peopleWork func(ctx context.Context, file *config.File, people *app.People, args []string) error

func (p *program) withPeople(work peopleWork) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		return p.withLedger(command.Context(), func(file *config.File, records *ledger.Ledger) error {
			return work(command.Context(), file, app.NewPeople(records, directory(file.Server)), args)
		})
	}
}

func (p *program) listPeople(ctx context.Context, _ *config.File, people *app.People, _ []string) error {
	members, err := people.Members(ctx)
	if err != nil {
		return err
	}
	if p.flags.format == formatJSON {
		return p.printJSON(map[string]any{"people": members})
	}
	result := table.OfText("name", "role")
	for _, name := range []string{"sessions", "tokens", "invitations"} {
		result.Columns = append(result.Columns, table.Column{Name: name, Type: table.Integer})
	}
	for _, m := range members {
		row := []any{m.Name, m.Role, int64(m.Sessions), int64(m.Tokens), int64(m.Invitations)}
		result.Rows = append(result.Rows, row)
	}
	return p.printResult(result)
}

func (p *program) invite(ctx context.Context, file *config.File, people *app.People, args []string) error {
	secret, err := people.Invite(ctx, p.operator("cli"), args[0])
	if err != nil {
		return err
	}
	page := file.Server.PageURL()
	if page == "" {
		host, port, _ := net.SplitHostPort(cmp.Or(file.Server.Listen, defaultListen)) // serve says if it is wrong
		page = browserAddress(file.Server, host, port).String()
		p.notice("If people reach the page at another address than this, set server.url.")
	}
	link := page + "#invitation=" + secret.Text
	if p.flags.format == formatJSON {
		return p.printJSON(map[string]any{"link": link, "expires": secret.Expires})
	}
	until := secret.Expires.Local().Format("2 January 15:04 MST")
	p.notice("Send this to that person alone. It works once, until " + until + ".")
	return p.print(link + "\n")
}

func (p *program) revoke(ctx context.Context, people *app.People, whom app.Whom) error {
	ended, err := people.Revoke(ctx, p.operator("cli"), whom)
	if err != nil {
		return err
	}
	const done = "Their sessions, tokens and invitations have ended. To keep them out, also take their role away."
	return p.printOutcome(done, map[string]int{"revoked": ended})
}

func (p *program) relink(ctx context.Context, people *app.People, whom app.Whom) error {
	freed, err := people.Relink(ctx, p.operator("cli"), whom)
	if err != nil {
		return err
	}
	const done = "They are signed out. The next account that signs in with their address has what they kept."
	return p.printOutcome(done, map[string]int{"relinked": freed})
}

func directory(server config.Server) app.Directory {
	settings := cmp.Or(server.SignIn, &config.SignIn{})
	provider := cmp.Or(settings.OIDC, &config.OIDC{})
	d := app.Directory{
		Issuer: provider.Issuer, GroupsClaim: provider.GroupsClaim,
		SessionLength: time.Duration(settings.SessionLength), TokenLength: time.Duration(settings.TokenLength),
	}
	for _, role := range server.Roles {
		d.Roles = append(d.Roles, app.Role{
			Name: role.Name, Groups: role.Groups, Addresses: role.Addresses,
			Connections: role.Connections, Permissions: role.Permissions,
			Attributes: attribute.New(nil, role.Attributes), Claims: role.Claims, DailyTokens: role.DailyTokens,
		})
	}
	return d
}

// signIn returns nil if the config lets nobody sign in.
func signIn(file *config.File, opened *app.App) (*web.SignIn, error) {
	if file.Server.SignIn == nil && len(file.Server.Roles) == 0 {
		return nil, nil
	}
	settings := cmp.Or(file.Server.SignIn, &config.SignIn{})
	in := &web.SignIn{
		People:  app.NewPeople(opened.Ledger(), directory(file.Server)),
		URL:     file.Server.PageURL(),
		Contact: settings.Contact,
	}
	if settings.OIDC == nil {
		return in, nil
	}
	secret, err := file.Resolve("server.sign_in.oidc.client_secret", settings.OIDC.ClientSecret)
	in.Provider = oidc.Provider{
		Issuer:       settings.OIDC.Issuer,
		ClientID:     settings.OIDC.ClientID,
		ClientSecret: secret,
		Scopes:       settings.OIDC.Scopes,
	}
	return in, err
}
