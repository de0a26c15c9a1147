package dsn

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
)

// Setter takes an option's value. If it cannot use it, it says what was wanted.
type Setter func(value string) (wanted string)

// Setters holds an engine's options. A key is the documented name, and then, after spaces, what other programs call it.
type Setters map[string]Setter

// tuning lists options that applications set for their own drivers and pools. None decides what is reached or who is
// trusted, so they are passed over.
var tuning = strings.Fields(`
	keepalives keepalivesidle keepalivesinterval keepalivescount tcpkeepalive tcpusertimeout socketkeepalive
	sslcompression fallbackapplicationname loadbalancehosts gsslib gssdelegation uselibpqcompat supa pgbouncer
	pool poolsize pooltimeout connectionlimit maxidleconnectionlifetime maxconnectionlifetime reconnect autoreconnect
	timeout sockettimeout readtimeout writetimeout logintimeout healthcheckinterval retryontimeout family
	statementcachesize preparedstatementcachesize preparedstatements preparethreshold binaryparameters stringtype
	rewritebatchedinserts rewritebatchedstatements cacheprepstmts useserverprepstmts interpolateparams
	multistatements multiplestatements allowmultiqueries createdatabaseifnotexist allowpublickeyretrieval
	allownativepasswords charset encoding characterencoding useunicode collation serverversion parsetime loc
	servertimezone uselegacydatetimecode zerodatetimebehavior decoderesponses protocol clientname
	workaround prepare defaultqueryexecmode xmigrationstable connmaxage connhealthchecks idletimeout maxlifetime
	waitforconnections queuelimit datestrings supportbignumbers bignumberstrings decimalnumbers usepure authplugin
	binaryprefix autocommit localinfile maxallowedpacket sqlmode connectiontimezone tinyint1isbit usecursorfetch
	prepstmtcachesize prepstmtcachesqllimit nullcatalogmeanscurrent charactersetresults usejdbccomplianttimezoneshift
	readonly defaultrowfetchsize assumeminserverversion failoverreadonly maxreconnects enabledtlsprotocols
	useaffectedrows clientfoundrows rejectreadonly advisorylocks reapingfrequency checkouttimeout`)

// plain returns an option's name as it is compared, so that ssl-mode, ssl_mode and sslMode are one.
func plain(name string) string {
	return strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(name))
}

// Take gives each option to its setter, and returns those that have none.
func (d *DSN) Take(setters Setters) (others []Option, err error) {
	byName := map[string]Setter{}
	for _, name := range tuning {
		byName[name] = func(string) string { return "" }
	}
	for names, set := range setters {
		for name := range strings.FieldsSeq(names) {
			byName[plain(name)] = set
		}
	}
	for _, option := range d.Options {
		set := byName[plain(option.Name)]
		if set == nil {
			others = append(others, option)
		} else if wanted := set(option.Value); wanted != "" {
			return nil, fault.New(fault.Config, "the DSN's option %s is not valid; give %s", option.Name, wanted)
		}
	}
	return others, nil
}

// Apply is Take for an engine that has a setter for every option that it knows.
func (d *DSN) Apply(setters Setters) error {
	unknown, err := d.Take(setters)
	if len(unknown) == 0 {
		return err
	}
	var known []string
	for _, names := range slices.Sorted(maps.Keys(setters)) {
		known = append(known, strings.Fields(names)[0])
	}
	advice := words.Suggest(unknown[0].Name, known, "the options are "+strings.Join(known, ", "))
	// Its name could be part of a password, so it is told by the known one before it.
	place := ""
	if i := slices.Index(d.Options, unknown[0]); i > 0 {
		place = ", after " + d.Options[i-1].Name
	}
	return fault.New(fault.Config, "the DSN has an unknown option%s; %s", place, advice)
}

// Text takes any value.
func Text(into *string) Setter {
	return func(value string) string {
		*into = value
		return ""
	}
}

// List takes names with commas between them.
func List(into *[]string) Setter {
	return func(value string) string {
		*into = append(*into, strings.Split(value, ",")...)
		return ""
	}
}

// Bool takes true or false.
func Bool(into *bool) Setter {
	meanings := map[string]bool{"true 1 yes on": true, "false 0 no off": false}
	return OneOf("true or false", meanings, func(on bool) { *into = on })
}

// OneOf takes a word, and passes on its meaning. A key of meanings lists synonyms between spaces.
func OneOf[T any](wanted string, meanings map[string]T, set func(T)) Setter {
	return func(value string) string {
		for synonyms, meaning := range meanings {
			if slices.Contains(strings.Fields(plain(synonyms)), plain(strings.ReplaceAll(value, " ", ""))) {
				set(meaning)
				return ""
			}
		}
		return wanted
	}
}

// Count takes a whole number above 0.
func Count(into *int) Setter {
	return func(value string) string {
		number, err := strconv.Atoi(value)
		if err != nil || number < 1 {
			return "a whole number above 0"
		}
		*into = number
		return ""
	}
}

// Duration takes a length of time, in seconds unless it has a unit.
func Duration(into *time.Duration) Setter {
	return func(value string) string {
		if strings.Trim(value, "0123456789.") == "" {
			value += "s"
		}
		length, err := time.ParseDuration(value)
		if err != nil || length < 0 {
			return "a length of time, such as 5s"
		}
		*into = length
		return ""
	}
}
