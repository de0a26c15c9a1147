package app

import (
	"cmp"
	"context"
	"encoding/json"
	"time"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/ledger"
)

// Token is a personal token, with which a person's own program acts as them.
type Token struct {
	ID string `json:"id"`
	TokenTerms
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
}

// TokenTerms are what a person chooses for a token.
type TokenTerms struct {
	Label string `json:"label"`
	// SendRows is consent in advance for an MCP client's model to be sent rows, under the mode Ask.
	SendRows bool `json:"send_rows"`
}

func tokenOf(pass ledger.Pass) Token {
	token := Token{ID: pass.ID, Created: pass.Created, Expires: pass.Expires}
	_ = json.Unmarshal([]byte(pass.Detail), &token.TokenTerms) // terms that cannot be read grant nothing
	return token
}

// Tokens returns a person's tokens, oldest first.
func (p *People) Tokens(ctx context.Context, person Claims) ([]Token, error) {
	passes, err := p.ledger.Passes(ctx, ledger.PassFilter{Holder: person.Name(), Purpose: ledger.PersonalToken})
	tokens := make([]Token, len(passes))
	for i, pass := range passes {
		tokens[i] = tokenOf(pass)
	}
	return tokens, err
}

// NewToken returns the only copy of a new token.
func (p *People) NewToken(ctx context.Context, person Claims, terms TokenTerms) (Secret, error) {
	terms.Label = tidy(terms.Label)
	if terms.Label == "" || utf8.RuneCountInString(terms.Label) > maxLabelLength {
		return Secret{}, refuse(Malformed, "give the token a label of at most %d characters", maxLabelLength)
	}
	held, err := p.Tokens(ctx, person)
	if err != nil {
		return Secret{}, err
	}
	if len(held) >= maxTokens {
		return Secret{}, refuse(TooLarge, "a person can have %d tokens; revoke one first", maxTokens)
	}
	detail, _ := json.Marshal(terms) // a string and a truth always encode
	caller := Caller{Kind: Person, User: person.Name(), Door: "web"}
	if err := p.Record(ctx, caller, "new_token", string(detail)); err != nil {
		return Secret{}, err
	}
	pass := ledger.Pass{Purpose: ledger.PersonalToken, Detail: string(detail)}
	return p.issue(ctx, pass, person, cmp.Or(p.TokenLength, 30*day))
}

// RevokeToken ends one of a person's own tokens.
func (p *People) RevokeToken(ctx context.Context, person Claims, id string) error {
	ended, err := p.ledger.Revoke(ctx, ledger.PassFilter{ID: id, Holder: person.Name(), Purpose: ledger.PersonalToken})
	return unlessFound(ended > 0, err, refuse(Missing, "you have no such token"))
}
