package web

import (
	"slices"

	"github.com/paddock/paddock/internal/app"
)

type boardView struct {
	ID     string      `json:"id"`
	Name   string      `json:"name"`
	Period string      `json:"period"`
	Author string      `json:"author"`
	Own    bool        `json:"own"`
	Shares []app.Share `json:"shares"`
	Tiles  []tileView  `json:"tiles,omitzero"`
}

func summaryOf(board app.Board) boardView {
	return boardView{
		ID: board.ID, Name: board.Name, Period: board.Period, Author: board.Author, Own: board.Own,
		Shares: append([]app.Share{}, board.Shares...),
	}
}

func (c *call) replyBoard(session *app.Session, board app.Board, err error) error {
	if err != nil {
		return err
	}
	view := summaryOf(board)
	view.Tiles = []tileView{}
	for _, tile := range board.Tiles {
		view.Tiles = append(view.Tiles, c.tileView(session, tile, board.Own))
	}
	return c.reply(view)
}

// editBoard changes the board that the address names, and replies with it.
func (c *call) editBoard(session *app.Session, edit func(*app.Board) error) error {
	board, err := session.Boards().Change(c.Context(), c.PathValue("id"), edit)
	return c.replyBoard(session, board, err)
}

func (s *server) listBoards(c *call, session *app.Session) error {
	boards, err := session.Boards().List(c.Context())
	if err != nil {
		return err
	}
	views := []boardView{}
	for _, board := range boards {
		views = append(views, summaryOf(board))
	}
	return c.reply(map[string]any{"boards": views, "roles": s.rolesToShareWith(c, session)})
}

func (s *server) rolesToShareWith(c *call, session *app.Session) []string {
	if !c.viewer.Share {
		return []string{}
	}
	return session.Boards().Roles(s.roles())
}

func getBoard(c *call, session *app.Session) error {
	board, err := session.Boards().Get(c.Context(), c.PathValue("id"))
	return c.replyBoard(session, board, err)
}

func createBoard(c *call, session *app.Session) error {
	var body struct {
		Name string `json:"name"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	board, err := session.Boards().Create(c.Context(), body.Name)
	return c.replyBoard(session, board, err)
}

func changeBoard(c *call, session *app.Session) error {
	var body struct {
		Name   *string `json:"name"`
		Period *string `json:"period"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	return c.editBoard(session, func(board *app.Board) error {
		setIfGiven(&board.Name, body.Name)
		setIfGiven(&board.Period, body.Period)
		return nil
	})
}

func setIfGiven[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

func deleteBoard(c *call, session *app.Session) error {
	return c.doneUnless(session.Boards().Delete(c.Context(), c.PathValue("id")))
}

// shareBoard lets anyone take their sharing back, even after they have lost the permission.
func (s *server) shareBoard(c *call, session *app.Session) error {
	var body struct {
		Shares []app.Share `json:"shares"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	if len(body.Shares) > 0 && !c.viewer.Share {
		return notPermitted("share")
	}
	roles := s.rolesToShareWith(c, session)
	for _, share := range body.Shares {
		if share.Role != "" && !slices.Contains(roles, share.Role) {
			return badRequest("There is no role %q that you can share with.", share.Role)
		}
	}
	board, err := session.Boards().Share(c.Context(), c.PathValue("id"), body.Shares)
	return c.replyBoard(session, board, err)
}
