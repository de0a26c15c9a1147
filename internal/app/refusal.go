package app

import "github.com/paddock/paddock/internal/base/fault"

// Refusal is an error about the caller's own request. Unlike other errors, it names no path, host or SQL, so any viewer
// may read it.
type Refusal struct {
	Reason Reason
	cause  *fault.Error
}

// Reason classifies a Refusal.
type Reason int

// The reasons.
const (
	Malformed Reason = iota
	TooLarge
	Forbidden
	Missing
	Taken
)

// Kind returns the kind of error that the reason is.
func (r Reason) Kind() fault.Kind {
	return [...]fault.Kind{
		Malformed: fault.Config, TooLarge: fault.Limit, Forbidden: fault.Refused, Missing: fault.NotFound,
		Taken: fault.Refused,
	}[r]
}

func refuse(reason Reason, format string, args ...any) Refusal {
	return Refusal{reason, fault.New(reason.Kind(), format, args...)}
}

// unlessFound returns the error of some work, or the refusal if it found nothing to work on.
func unlessFound(found bool, err error, missing Refusal) error {
	if err == nil && !found {
		return missing
	}
	return err
}

func (r Refusal) Error() string { return r.cause.Message }

func (r Refusal) Unwrap() error { return r.cause }

var (
	errEmptyQuestion  = refuse(Malformed, "the question is empty")
	errNoQuery        = refuse(Malformed, "that answer has no query that can be run again")
	errNoConversation = refuse(Missing, "that conversation does not exist, or has expired; start a new one")
	errNoAnswer       = refuse(Missing, "that answer does not exist, or has expired")
)
