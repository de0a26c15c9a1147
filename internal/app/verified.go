package app

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/paddock/paddock/internal/base/words"

	"github.com/paddock/paddock/internal/ask/glossary"
	"github.com/paddock/paddock/internal/ask/sentence"
	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/egress"
	"github.com/paddock/paddock/internal/ledger"
)

const (
	maxSaved      = 500
	maxSavedBytes = 16 << 10
)

// Verified is the questions that are answered for the caller with no model.
type Verified struct{ s *Session }

// Verified returns the caller's.
func (s *Session) Verified() Verified { return Verified{s} }

// List returns the config's questions and those that curators have published, which have no ID, and then the caller's
// own. Of two with one wording, the first holds.
func (v Verified) List(ctx context.Context) ([]glossary.Verified, error) {
	others, err := v.above(ctx, v.s.caller)
	if err != nil {
		return nil, err
	}
	own, err := v.ownedBy(ctx, v.s.caller)
	return append(others, own...), err
}

// above returns the questions that hold for more people than an owner's do.
func (v Verified) above(ctx context.Context, owner Caller) ([]glossary.Verified, error) {
	all := append([]glossary.Verified{}, v.s.connection.Knowledge.Verified...)
	for _, group := range []Caller{v.s.caller.Everyone(), v.s.caller.Tenant()} {
		if group.Key() == owner.Key() {
			break
		}
		published, err := v.ownedBy(ctx, group)
		if err != nil {
			return nil, err
		}
		for _, one := range published {
			one.ID = 0
			all = append(all, one)
		}
	}
	return all, nil
}

func (v Verified) ownedBy(ctx context.Context, owner Caller) (all []glossary.Verified, err error) {
	saved, err := v.s.app.ledger.SavedBy(ctx, owner)
	for _, one := range saved {
		all = append(all, glossary.Verified{
			ID: one.ID, Question: one.Question, SQL: one.SQL, Answer: one.Answer,
			Altered: one.Altered, Grounded: one.Grounded, Written: one.Written,
		})
	}
	return all, err
}

// Save records, for the caller alone, that sql answers the question. It replaces what they had saved for it. Their
// curators see it, and may publish it.
func (v Verified) Save(ctx context.Context, question, sql string) (glossary.Verified, error) {
	return v.save(ctx, glossary.Verified{Question: tidy(question), SQL: strings.TrimSpace(sql)})
}

func (v Verified) save(ctx context.Context, verified glossary.Verified) (glossary.Verified, error) {
	verified, err := v.saveFor(ctx, v.s.caller, "verify", verified)
	if err != nil {
		return verified, err
	}
	review := ledger.Review{
		Correct: true, Question: verified.Question, SQL: verified.SQL,
		Grounded: verified.Grounded, Written: verified.Written,
	}
	return verified, v.s.app.ledger.AddReview(ctx, v.s.caller, review)
}

func (v Verified) saveFor(
	ctx context.Context, owner Caller, action string, verified glossary.Verified,
) (glossary.Verified, error) {
	if err := v.mayKeep(ctx, owner, verified); err != nil {
		return verified, err
	}
	save := func(database *tools.Database) error {
		_, err := database.Compile(ctx, verified.SQL)
		if err != nil {
			return err
		}
		saved := ledger.Saved{
			Question: verified.Question, SQL: verified.SQL, Answer: verified.Answer,
			Grounded: verified.Grounded, Written: verified.Written,
		}
		verified.ID, err = v.s.app.ledger.Save(ctx, owner, glossary.Key(verified.Question), saved)
		return err
	}
	err := v.s.record(ctx, ledger.Heading{Action: action, Input: verified.Question}, save)
	return verified, err
}

func (v Verified) mayKeep(ctx context.Context, owner Caller, verified glossary.Verified) error {
	if err := v.s.mayStore(verified.Question, verified.SQL); err != nil {
		return err
	}
	others, err := v.above(ctx, owner)
	if err != nil {
		return err
	}
	if _, known := glossary.Find(others, verified.Question); known {
		return refuse(Forbidden, "the operator has already verified that question; word yours differently")
	}
	own, err := v.ownedBy(ctx, owner)
	if _, known := glossary.Find(own, verified.Question); !known && len(own) >= maxSaved {
		return refuse(TooLarge, "a viewer can keep %d verified questions; forget one first", maxSaved)
	}
	return err
}

// mayStore checks a question and a query that are to be run again, and so cannot be cut or masked.
func (s *Session) mayStore(question, sql string) error {
	text := question + "\n" + sql
	switch {
	case glossary.Key(question) == "":
		return errEmptyQuestion
	case len(text) > maxSavedBytes:
		return refuse(TooLarge, "the question and its SQL are longer than %d KiB; shorten them", maxSavedBytes>>10)
	case s.masker.MaskSecrets(text) != text:
		return refuse(Forbidden,
			"the question or its SQL holds one of paddock's own passwords or keys, which are never stored")
	}
	return nil
}

// SaveTurn is Save for the query that answered a turn. A wording replaces its question, as a follow-up needs.
func (v Verified) SaveTurn(ctx context.Context, turn *Turn, wording string) (glossary.Verified, error) {
	if turn.SQL == "" || !turn.answered {
		return glossary.Verified{}, errNoQuery
	}
	if turn.Metric != nil && (turn.Metric.Request.Period != "" || turn.Metric.Why != nil) {
		return glossary.Verified{}, refuse(Forbidden,
			"that answer is a defined metric's, and saving it would fix its period for good")
	}
	question := cmp.Or(tidy(wording), turn.Question)
	if err := v.checkStandsAlone(ctx, turn, question); err != nil {
		return glossary.Verified{}, err
	}
	history, err := v.historyOf(ctx, turn)
	if err != nil {
		return glossary.Verified{}, err
	}
	verified := glossary.Verified{Question: question, SQL: turn.SQL, Answer: sentenceOf(turn, history)}
	verified.Grounded, verified.Written = groundingOf(turn, history)
	return v.save(ctx, verified)
}

// groundingOf reports whether a turn's query may hold something of the data, and what a model may be sent instead.
// Under Sealed neither may depend on whether the data did change it.
func groundingOf(turn *Turn, history egress.Turn) (grounded bool, written string) {
	if history.Mode == egress.Sealed {
		return true, history.SQL
	}
	return history.SQL != turn.SQL || history.Exposure == egress.SawRows, ""
}

// sendable returns what a model may be sent of a verified query, which can be nothing, and whether it counts as rows.
func sendable(verified glossary.Verified, mode egress.Mode) (sql string, grounded bool) {
	switch {
	case !verified.Grounded || verified.Written == verified.SQL:
		return verified.SQL, false
	case mode == egress.Always:
		return verified.SQL, true
	default:
		return verified.Written, false
	}
}

var leansOnContext = words.Pattern(`(?i)^\W*(and|but|or|so|now|then|also|only|just|same|by|per|for|in|without|` +
	`(what|how) about)\b|\b(those|these|them|instead|the same)\b|\b(that|it|this)\W*($|(by|per|down|for)\b)`)

// checkStandsAlone refuses to save a follow-up in words that would mean something else in another conversation.
func (v Verified) checkStandsAlone(ctx context.Context, turn *Turn, question string) error {
	if glossary.Key(question) != glossary.Key(turn.Question) || !leansOnContext().MatchString(question) {
		return nil
	}
	filter := ledger.TurnFilter{Conversation: turn.Conversation, Before: turn.Entry, Newest: 1}
	earlier, err := v.s.app.ledger.Turns(ctx, v.s.caller, filter)
	if len(earlier) > 0 {
		return refuse(Malformed, "that question follows on from an earlier one; word it to make sense on its own")
	}
	return err
}

// CheckFree fails if SaveTurn would replace another query that the caller has saved.
func (v Verified) CheckFree(ctx context.Context, turn *Turn, wording string) error {
	own, err := v.ownedBy(ctx, v.s.caller)
	same, known := glossary.Find(own, cmp.Or(tidy(wording), turn.Question))
	if known && same.SQL != turn.SQL {
		return refuse(Taken, "you have already saved another query for that question")
	}
	return err
}

// historyOf returns what a model may be told of a turn, which can be nothing.
func (v Verified) historyOf(ctx context.Context, turn *Turn) (history egress.Turn, err error) {
	stored, err := v.s.app.ledger.Turns(ctx, v.s.caller, ledger.TurnFilter{Entry: turn.Entry})
	if err != nil || len(stored) == 0 || json.Unmarshal(stored[0].History, &history) != nil {
		return egress.Turn{}, err
	}
	return history, nil
}

// sentenceOf returns the model's sentence for a turn, if it is the one that was shown and will stay true when the
// data changes: that is, if it was written with placeholders and with no sight of rows.
func sentenceOf(turn *Turn, history egress.Turn) string {
	template := sentence.Template(history.Answer)
	filled, ok := template.Fill(turn.Result, false)
	if !ok || filled != turn.Text || !template.HasPlaceholders() || history.Exposure == egress.SawRows {
		return ""
	}
	return history.Answer
}

// Forget deletes one of the caller's own.
func (v Verified) Forget(ctx context.Context, id int64) error {
	had, err := v.s.app.ledger.Unsave(ctx, v.s.caller, id)
	return unlessFound(had, err, refuse(Missing, "this viewer has no verified question with the number %d", id))
}
