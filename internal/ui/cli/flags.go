package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/fence"
)

// The values of --format.
const (
	formatTable    = "table"
	formatJSON     = "json"
	formatCSV      = "csv"
	formatMarkdown = "markdown"
)

// flags are those that several commands share.
type flags struct {
	config, connection, db   string
	as, fileSettings         []string
	readOnly, sendRows, yes  bool
	provider, model, baseURL string
	format, times            string
	maxRows                  int
	timeout                  durationFlag

	// parsed is set once the command line has been understood, and attributes and files are then made from as and fileSettings.
	parsed     bool
	attributes fence.Attributes
	files      config.Files
}

func (f *flags) addCommon(set *pflag.FlagSet) {
	set.StringVar(&f.config, "config", "", "the config `FILE` (default ./paddock.yaml, then the user's config folder)")
	set.StringVarP(&f.connection, "connection", "c", "", "the `NAME` of a connection in the config, needless with one")
	set.StringVar(&f.db, "db", "", "a database, a spreadsheet or a folder of them, as `DSN_OR_FILE`, in place of the config's connections")
	set.StringVar(&f.times, "times", "", "the `CLOCK` of times that are stored with no zone, under a timezone: utc or local")
	set.StringArrayVar(&f.fileSettings, "files", nil,
		"how CSV, XLSX and other files are read, as `SETTING=VALUE`, such as dates=day-first (repeatable)")
	set.StringArrayVar(&f.as, "as", nil, "a viewer attribute for the row filters, as `NAME=VALUE` (repeatable)")
	set.BoolVar(&f.readOnly, "read-only", false, "refuse writes even on a connection that allows them")
	set.StringVar(&f.provider, "provider", "", "the provider's `NAME`: anthropic, openai, openai-compatible, gemini, ollama or local")
	set.StringVar(&f.model, "model", "", "the model's `NAME`")
	set.StringVar(&f.baseURL, "base-url", "", "the provider's `URL`")
	set.BoolVar(&f.sendRows, "send-rows", false, "agree in advance to send rows to the model, under send_rows: ask")
	set.BoolVarP(&f.yes, "yes", "y", false, "agree to install and download what a local model needs")
	set.StringVar(&f.format, "format", formatTable, "the output's `FORMAT`: table, json, csv or markdown")
}

func (f *flags) addLimits(set *pflag.FlagSet) {
	set.Func("max-rows", "return at most `N` rows (default limits.max_rows, or 10000)", func(text string) (err error) {
		if f.maxRows, err = strconv.Atoi(text); err != nil || f.maxRows < 1 {
			return errors.New("must be a positive whole number")
		}
		return nil
	})
	set.Var(&f.timeout, "timeout", "stop a query after this `TIME`, such as 5s (default limits.timeout, or 30s)")
}

func (f *flags) check() error {
	if !slices.Contains([]string{formatTable, formatJSON, formatCSV, formatMarkdown}, f.format) {
		return fault.New(fault.Config, "--format must be table, json, csv or markdown")
	}
	if f.db != "" && f.connection != "" {
		return fault.New(fault.Config, "--db and -c both choose a database; use one")
	}
	if f.baseURL != "" {
		if err := config.CheckBaseURL(f.baseURL); err != nil {
			return fault.New(fault.Config, "the command %w", err)
		}
	}
	for _, setting := range f.fileSettings {
		if err := f.files.Set(setting); err != nil {
			return err
		}
	}
	f.attributes = fence.Attributes{}
	for _, pair := range f.as {
		name, value, _ := strings.Cut(pair, "=")
		name = strings.TrimPrefix(name, ":")
		if name == "" || value == "" {
			return fault.New(fault.Config, "--as takes NAME=VALUE, as in --as tenant=1")
		}
		f.attributes[name] = append(f.attributes[name], value)
	}
	return nil
}

// durationFlag is written as in the config, so it knows days.
type durationFlag time.Duration

func (d *durationFlag) Set(text string) error {
	length, err := config.ParseDuration(text)
	*d = durationFlag(length)
	return err
}

func (d *durationFlag) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (*durationFlag) Type() string { return "time" }
