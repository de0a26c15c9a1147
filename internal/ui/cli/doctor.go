package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/secret"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/schema"
)

// The statuses of a diagnosis. Only a fault fails the command.
const (
	statusOK    = "ok"
	statusWarn  = "warn"
	statusFault = "fault"
)

type diagnosis struct {
	Subject string `json:"subject"`
	Status  string `json:"status"`
	Message string `json:"message"`
}

// doctor goes on after a fault, so that one run shows all that is wrong.
type doctor struct {
	*program
	file  *config.File
	found []diagnosis
}

func (p *program) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the config, the connections, the logins and the model",
		Long: "Check the config, its secrets and file modes, each connection and its login, and the model, which is sent one request\n" +
			"that holds nothing of your databases. It exits with 1 if it finds a fault.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			p.interactive = false // it installs nothing, unless --yes says so
			d := &doctor{program: p}
			d.examine(command.Context())
			if command.Context().Err() != nil {
				return command.Context().Err()
			}
			return d.printDiagnoses()
		},
	}
}

func (d *doctor) add(subject, status, format string, args ...any) {
	d.found = append(d.found, diagnosis{subject, status, fmt.Sprintf(format, args...)})
}

// fails records err as a fault, if it is one.
func (d *doctor) fails(subject string, err error) bool {
	if err != nil {
		d.add(subject, statusFault, "%v", err)
	}
	return err != nil
}

func (d *doctor) examine(ctx context.Context) {
	var err error
	if d.file, err = d.loadConfig(); d.fails("config", err) {
		return
	}
	if d.file.Path != "" {
		d.add("config", statusOK, "%s is valid", d.file.Path)
		d.examineMode("config", d.file.Path, 0o022, "others can change the fence")
	}
	d.examineSecret("model", d.file.AI.APIKey)
	d.examineSecret("ledger", config.Secret(d.file.Ledger.DSN))
	opened, modelErr := d.openApp(ctx, d.file, withModel)
	if modelErr != nil {
		if opened, err = d.openApp(ctx, d.file, withoutModel); d.fails("set-up", err) {
			return
		}
	}
	defer opened.Close()
	d.add("ledger", statusOK, "%s can be written", opened.Ledger().Path())

	for _, name := range slices.Sorted(maps.Keys(d.file.Connections)) {
		if d.flags.connection == "" || d.flags.connection == name {
			d.examineConnection(ctx, opened, name)
		}
	}
	if d.flags.connection != "" {
		_, err := d.caller(d.file, "cli")
		d.fails("config", err)
	}
	if !d.fails("model", modelErr) {
		d.examineModel(ctx, opened)
	}
	d.examineEmbedder(ctx, opened)
}

func (d *doctor) examineMode(subject, path string, forbidden os.FileMode, danger string) {
	if info, err := os.Stat(path); err == nil && runtime.GOOS != "windows" && info.Mode()&forbidden != 0 {
		d.add(subject, statusWarn, "%s has mode %04o, so %s; run: chmod %o %[1]s",
			path, info.Mode().Perm(), danger, info.Mode().Perm()&^forbidden)
	}
}

func (d *doctor) examineSecret(subject string, secret config.Secret) {
	if path, inFile := strings.CutPrefix(string(secret), "file:"); inFile {
		d.examineMode(subject, d.file.Locate(path), 0o077, "others can read the secret")
	}
}

func (d *doctor) examineConnection(ctx context.Context, opened *app.App, name string) {
	subject, settings := "connection "+name, d.file.Connections[name]
	d.setStatus("Connecting to " + name)
	d.examineSecret(subject, settings.Password)
	if _, passwords := splitPassword(settings.DSN); len(passwords) > 0 && d.flags.db == "" {
		d.add(subject, statusWarn, "the DSN holds its password; move that to `password: env:NAME` or `file:PATH`")
		d.examineMode(subject, d.file.Path, 0o077, "others can read the password")
	}
	if target, _ := d.file.Target(name); target.Scheme != "" { // reading files may rightly take longer
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Minute)
		defer cancel()
	}
	session, err := opened.Session(ctx, app.Caller{Connection: name})
	if d.fails(subject, err) {
		return
	}
	examination, err := session.Inspection().Examine(ctx)
	if d.fails(subject, err) {
		return
	}
	catalog, err := session.Schema(ctx)
	if d.fails(subject, err) {
		return
	}
	d.add(subject, statusOK, "%s answers; the fence loads and shows %s; send_rows is %s",
		examination.Server, words.Count(len(catalog.Tables), "table"), session.SendRows())
	if session.Inspection().HasWeakPassword() {
		d.add(subject, statusWarn, "the password is weak: it could be an ordinary word or number, so it is easy to guess, "+
			"and is not masked where it turns up in a row or a question; make one with `openssl rand -hex 16`")
	}
	if settings.Fence == nil {
		d.add(subject, statusWarn, "there is no fence, so only columns named like credentials are hidden; `paddock init` draws one")
	}
	if session.SendRows() == egress.Sealed && (len(catalog.Tables) == 0 || slices.ContainsFunc(catalog.Tables, hasInferredType)) {
		d.add(subject, statusWarn, "under sealed, a model is not told a type that was found in the data, and such a name does not exist; "+
			"list the names in the fence, and give files' types under `files`")
	}
	if len(examination.Powers) > 0 && !settings.Writable() {
		d.add(subject, statusWarn, "the login can do more than read: it can %s. "+
			"The fence holds regardless, but a login that can only read is a second wall",
			strings.Join(examination.Powers, "; "))
	}
}

func hasInferredType(t *schema.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c schema.Column) bool { return c.TypeFromData })
}

func (d *doctor) examineModel(ctx context.Context, opened *app.App) {
	ai := d.file.AI
	d.examineBaseURL("model", ai.BaseURL)
	d.setStatus("Greeting the model")
	model, err := opened.Greet(ctx, d.operator("cli"))
	if slices.ContainsFunc(model.Secrets, secret.IsWeak) {
		d.add("model", statusWarn, "the API key is weak: it could be an ordinary word or number, "+
			"so it is not masked where it turns up in a row or a question")
	}
	switch {
	case err == nil:
		d.add("model", statusOK, "%s (%s, at %s) answers", model.Model, model.Provider, model.Destination)
	case cmp.Or(ai.Provider, "local") == "local" && ai.Model == "":
		d.add("model", statusWarn, "no local model is ready yet: %v", err)
	default:
		d.fails("model", err)
	}
}

func (d *doctor) printDiagnoses() (err error) {
	healthy := !slices.ContainsFunc(d.found, func(found diagnosis) bool { return found.Status == statusFault })
	rows, text := table.OfText("status", "subject", "message"), ""
	for _, found := range d.found {
		rows.Rows = append(rows.Rows, []any{found.Status, found.Subject, found.Message})
		mark := d.out.Caution
		if found.Status == statusOK {
			mark = d.out.Dim
		}
		text += d.labelled(found.Status, found.Subject+": "+found.Message, mark)
	}
	switch d.flags.format {
	case formatJSON:
		err = d.printJSON(map[string]any{"ok": healthy, "checks": d.found})
	case formatTable:
		err = d.print(text)
	default:
		err = d.printResult(rows)
	}
	if err == nil && !healthy {
		return errReported
	}
	return err
}
