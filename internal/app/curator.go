package app

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/ask/glossary"
	"github.com/paddock/paddock/internal/base/attribute"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/ledger"
)

const (
	maxRemarkCharacters = 2000
	maxDisputes         = 100
)

// Dispute tells the curators that a turn's answer is wrong.
func (s *Session) Dispute(ctx context.Context, turn *Turn, remark string) error {
	if utf8.RuneCountInString(remark) > maxRemarkCharacters {
		return refuse(TooLarge, "the remark is longer than %d characters; shorten it", maxRemarkCharacters)
	}
	waiting, err := s.app.ledger.Disputes(ctx, s.caller, turn.Question)
	if err != nil {
		return err
	}
	if waiting >= maxDisputes {
		return refuse(TooLarge, "%d of your reports wait for a curator; ask one to go through them first", maxDisputes)
	}
	history, err := s.Verified().historyOf(ctx, turn)
	if err != nil {
		return err
	}
	review := ledger.Review{Question: turn.Question, SQL: turn.SQL, Remark: s.masker.MaskSecrets(tidy(remark))}
	review.Grounded, review.Written = groundingOf(turn, history)
	return s.app.ledger.AddReview(ctx, s.caller, review)
}

// Curator turns what viewers say of answers into verified questions for others. The operator does so for everyone, and
// anyone else for their own tenant. An interface decides who may.
type Curator struct {
	s *Session
	// audience owns what this curator publishes.
	audience Caller
}

// Curator returns the caller as one.
func (s *Session) Curator() Curator {
	if s.caller.IsOperator() {
		return Curator{s, s.caller.Everyone()}
	}
	return Curator{s, s.caller.Tenant()}
}

// Published is a verified question that holds for others. One of the config's has no ID, and is changed there.
type Published struct {
	glossary.Verified
	// Broken says why it no longer compiles, if it does not.
	Broken string `json:"broken,omitempty"`
}

// Queue is a curator's work.
type Queue struct {
	Reviews   []ledger.Review `json:"reviews"`
	Published []Published     `json:"published"`
}

// Queue returns the reviews that wait, and the published questions with the broken ones first.
func (c Curator) Queue(ctx context.Context) (Queue, error) {
	reviews, err := c.s.app.ledger.Reviews(ctx, c.s.caller)
	if err != nil {
		return Queue{}, err
	}
	verified, err := c.s.Verified().ownedBy(ctx, c.audience)
	if err != nil {
		return Queue{}, err
	}
	queue := Queue{Reviews: reviews, Published: []Published{}}
	for _, one := range slices.Concat(c.s.connection.Knowledge.Verified, verified) {
		published := Published{Verified: one}
		if _, err := c.s.fence.Compile(ctx, c.s.caller.Attributes, one.SQL); fault.IsAboutQuery(err) {
			published.Broken = err.Error()
		} else if err != nil {
			return Queue{}, err
		}
		queue.Published = append(queue.Published, published)
	}
	slices.SortStableFunc(queue.Published, func(a, b Published) int { return cmp.Compare(b.Broken, a.Broken) })
	return queue, nil
}

// Case is a question for `paddock eval`, as a line of its JSON.
type Case struct {
	Question   string        `json:"question"`
	SQL        string        `json:"sql"`
	Connection string        `json:"connection"`
	As         attribute.Set `json:"as,omitempty"`
}

// Cases returns each question that has a working query which somebody vouches for: a curator, or else a viewer.
func (c Curator) Cases(ctx context.Context) (cases []Case, err error) {
	queue, err := c.Queue(ctx)
	caller, taken := c.s.caller, map[string]bool{}
	add := func(question, sql string, as attribute.Set) {
		if !taken[glossary.Key(question)] && c.s.Compiles(ctx, sql) {
			taken[glossary.Key(question)] = true
			cases = append(cases, Case{Question: question, SQL: sql, Connection: caller.Connection, As: as})
		}
	}
	for _, published := range queue.Published {
		add(published.Question, published.SQL, caller.Attributes)
	}
	for _, review := range queue.Reviews {
		if review.Correct {
			add(review.Question, review.SQL, review.Attributes)
		}
	}
	return cases, err
}

// Publish verifies a question for the curator's audience, in place of any of the same wording. If its query was made
// from another, basedOn is that one. A query stays grounded however it is edited.
func (c Curator) Publish(ctx context.Context, question, sql, basedOn string) (glossary.Verified, error) {
	verified := glossary.Verified{Question: tidy(question), SQL: tidy(sql)}
	sources, err := c.sources(ctx)
	if err != nil {
		return verified, err
	}
	basedOn = tidy(basedOn)
	// A source that has gone meanwhile may have been grounded.
	verified.Grounded = basedOn != "" &&
		!slices.ContainsFunc(sources, func(source glossary.Verified) bool { return tidy(source.SQL) == basedOn })
	for _, source := range sources {
		isSame := tidy(source.SQL) == verified.SQL
		isEdited := tidy(source.SQL) == basedOn || glossary.Key(source.Question) == glossary.Key(verified.Question)
		verified.Grounded = verified.Grounded || source.Grounded && (isSame || isEdited)
		if isSame {
			verified.Written = cmp.Or(verified.Written, source.Written)
		}
	}
	return c.s.Verified().saveFor(ctx, c.audience, "publish", verified)
}

// sources returns all that the curator may make a question from: the verified ones, and those that wait for review.
func (c Curator) sources(ctx context.Context) ([]glossary.Verified, error) {
	sources, err := c.s.Verified().List(ctx)
	if err != nil {
		return nil, err
	}
	reviews, err := c.s.app.ledger.Reviews(ctx, c.s.caller)
	for _, review := range reviews {
		sources = append(sources, glossary.Verified{
			Question: review.Question, SQL: review.SQL, Grounded: review.Grounded, Written: review.Written,
		})
	}
	return sources, err
}

// Withdraw deletes a question that was published for the curator's audience.
func (c Curator) Withdraw(ctx context.Context, id int64) error {
	had, err := c.s.app.ledger.Unsave(ctx, c.audience, id)
	return unlessFound(had, err, refuse(Missing, "no published question has the number %d", id))
}

// Settle takes a review off the queue.
func (c Curator) Settle(ctx context.Context, id int64) error {
	had, err := c.s.app.ledger.DeleteReview(ctx, c.s.caller, id)
	return unlessFound(had, err, refuse(Missing, "that review does not exist, or has been dealt with"))
}
