package app

import (
	"context"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/base/attribute"
	"github.com/paddock/paddock/internal/ledger"
	"github.com/paddock/paddock/internal/result/chart"
)

const (
	maxBoards         = 200
	maxTiles          = 24
	maxShares         = 100
	maxNameCharacters = 200
)

// Board is an ordered set of tiles. Its JSON is the stored form.
type Board struct {
	ID   string `json:"-"`
	Name string `json:"name"`
	// Period applies to the tiles that are defined metrics. Empty leaves each its own.
	Period string  `json:"period,omitempty"`
	Tiles  []Tile  `json:"tiles"`
	Shares []Share `json:"shares,omitempty"`

	// Own means that the caller is the Author, and so may change it.
	Author string `json:"-"`
	Own    bool   `json:"-"`
}

// Share names readers of a board: those who have the role and the attributes. Its zero value is all whom the author can
// reach, which is their own tenant, or for the operator everyone.
type Share struct {
	Role       string        `json:"role,omitempty"`
	Attributes attribute.Set `json:"attributes,omitempty"`
}

func (s Share) reaches(reader Caller) bool {
	for name, values := range s.Attributes {
		for _, value := range values {
			if !slices.Contains(reader.Attributes[name], value) {
				return false
			}
		}
	}
	return s.Role == "" || s.Role == reader.Role
}

// Boards is the caller's own boards, and those that are shared with them. No other exists for it.
type Boards struct{ s *Session }

// Boards returns the caller's.
func (s *Session) Boards() Boards { return Boards{s} }

var errNoBoard = refuse(Missing, "that board does not exist, or is not shared with you")

// List returns them, oldest first.
func (b Boards) List(ctx context.Context) ([]Board, error) { return b.read(ctx, "") }

// Get returns one.
func (b Boards) Get(ctx context.Context, id string) (Board, error) {
	boards, err := b.read(ctx, id)
	if err != nil {
		return Board{}, err
	}
	if id == "" || len(boards) == 0 {
		return Board{}, errNoBoard
	}
	return boards[0], nil
}

func (b Boards) read(ctx context.Context, id string) (boards []Board, err error) {
	stored, err := b.s.app.ledger.Boards(ctx, b.s.caller, id)
	if err != nil {
		return nil, err
	}
	for _, one := range stored {
		board, err := decodeBoard(one)
		if err != nil {
			return nil, err
		}
		if board.Own {
			boards = append(boards, board)
		} else if slices.ContainsFunc(board.Shares, func(share Share) bool { return share.reaches(b.s.caller) }) {
			board.Shares = nil // they name other tenants
			boards = append(boards, board)
		}
	}
	return boards, nil
}

func decodeBoard(stored ledger.Board) (Board, error) {
	board := Board{ID: stored.ID, Author: stored.Author, Own: stored.Own}
	if stored.ByOperator {
		board.Author = "" // the name of an account on the server
	}
	return board, json.Unmarshal([]byte(stored.Content), &board)
}

// Create makes an empty board.
func (b Boards) Create(ctx context.Context, name string) (Board, error) {
	all, err := b.List(ctx)
	if err != nil {
		return Board{}, err
	}
	if own := slices.DeleteFunc(all, func(board Board) bool { return !board.Own }); len(own) >= maxBoards {
		return Board{}, refuse(TooLarge, "a viewer can keep %d boards; delete one first", maxBoards)
	}
	board := Board{ID: ledger.NewConversationID(), Name: name, Author: b.s.caller.User, Own: true}
	stored, err := b.encode(&board)
	if err != nil {
		return board, err
	}
	return board, b.s.app.ledger.AddBoard(ctx, b.s.caller, stored)
}

// Change edits one of the caller's own. If another request changes it meanwhile, edit is called again.
func (b Boards) Change(ctx context.Context, id string, edit func(*Board) error) (Board, error) {
	for {
		stored, err := b.s.app.ledger.Boards(ctx, b.s.caller, id)
		if err != nil {
			return Board{}, err
		}
		if id == "" || len(stored) == 0 || !stored[0].Own {
			return Board{}, refuse(Missing, "you have no such board")
		}
		board, err := decodeBoard(stored[0])
		if err != nil {
			return board, err
		}
		if err := edit(&board); err != nil {
			return board, err
		}
		edited, err := b.encode(&board)
		if err != nil {
			return board, err
		}
		replaced, err := b.s.app.ledger.ReplaceBoard(ctx, b.s.caller, edited, stored[0].Content)
		if replaced || err != nil {
			return board, err
		}
	}
}

// encode tidies a board, and checks that it can be kept.
func (b Boards) encode(board *Board) (ledger.Board, error) {
	board.Name = tidy(board.Name)
	for i := range board.Tiles {
		tile := &board.Tiles[i]
		tile.Question = tidy(tile.Question)
		if tile.Chart != "" && !slices.Contains(chart.Kinds, tile.Chart) {
			return ledger.Board{}, refuse(Malformed, "a tile's chart is one of %q", chart.Kinds)
		}
		if err := b.s.mayStore(tile.Question, tile.Query()); err != nil {
			return ledger.Board{}, err
		}
	}
	content, err := json.Marshal(board)
	switch {
	case err != nil:
	case board.Name == "" || utf8.RuneCountInString(board.Name) > maxNameCharacters:
		err = refuse(Malformed, "a board needs a name, of at most %d characters", maxNameCharacters)
	case len(board.Tiles) > maxTiles:
		err = refuse(TooLarge, "a board holds %d tiles; remove one, or start another board", maxTiles)
	default:
		err = checkPeriod(board.Period)
	}
	return ledger.Board{ID: board.ID, Content: string(content), Shared: len(board.Shares) > 0}, err
}

// Pin adds a tile at the end of one of the caller's own, if its query compiles.
func (b Boards) Pin(ctx context.Context, id string, tile Tile) (board Board, err error) {
	tile.ID = ledger.NewConversationID()
	err = b.s.record(ctx, ledger.Heading{Action: "pin", Input: tile.Question}, func(database *tools.Database) error {
		if tile.Metric == nil {
			_, err = database.Compile(ctx, tile.SQL)
		} else {
			_, err = database.CompileFigures(ctx, *tile.Metric, tile.Why)
		}
		if err != nil {
			return err
		}
		board, err = b.Change(ctx, id, func(board *Board) error {
			board.Tiles = append(board.Tiles, tile)
			return nil
		})
		return err
	})
	return board, err
}

// Share replaces the readers of one of the caller's own, and records that. With none, it is theirs alone again.
func (b Boards) Share(ctx context.Context, id string, shares []Share) (board Board, err error) {
	if err := b.mayShare(shares); err != nil {
		return board, err
	}
	input, err := json.Marshal(map[string]any{"board": id, "shares": shares})
	if err != nil {
		return board, err
	}
	err = b.s.record(ctx, ledger.Heading{Action: "share", Input: string(input)}, func(*tools.Database) error {
		board, err = b.Change(ctx, id, func(board *Board) error {
			board.Shares = shares
			return nil
		})
		return err
	})
	return board, err
}

func (b Boards) mayShare(shares []Share) error {
	caller := b.s.caller
	if len(shares) > maxShares {
		return refuse(TooLarge, "a board can be shared in %d ways", maxShares)
	}
	for _, share := range shares {
		if caller.Kind == Operator && !caller.IsOperator() {
			return refuse(Forbidden, "stop viewing the page as a role before you share")
		}
		if len(share.Attributes) > 0 && !caller.IsOperator() {
			return refuse(Forbidden, "only the operator can name a tenant to share with")
		}
		for name, values := range share.Attributes {
			if len(values) == 0 {
				return refuse(Malformed, "the attribute %q has no value, so it names no tenant", name)
			}
		}
	}
	return nil
}

// Delete removes one of the caller's own.
func (b Boards) Delete(ctx context.Context, id string) error {
	had, err := b.s.app.ledger.DeleteBoard(ctx, b.s.caller, id)
	return unlessFound(had, err, errNoBoard)
}

// Roles returns the names of the roles that the caller can share with: those that people of their tenant can have.
func (b Boards) Roles(roles []Role) []string {
	caller, names := b.s.caller, []string{}
	for _, role := range roles {
		reaches := len(role.Connections) == 0 || slices.Contains(role.Connections, caller.Connection)
		if !caller.IsOperator() {
			reaches = reaches && caller.Kind == Person && role.mayGive(caller.Tenant().Attributes)
		}
		if reaches {
			names = append(names, role.Name)
		}
	}
	return names
}
