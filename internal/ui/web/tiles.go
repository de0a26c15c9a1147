package web

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/result/chart"
)

type tileView struct {
	ID       string     `json:"id"`
	Question string     `json:"question"`
	Chart    chart.Kind `json:"chart"`
	Wide     bool       `json:"wide"`
	Dated    bool       `json:"dated"`
	SQL      string     `json:"sql"`
	// Values tell an author what would travel, even if they may not see SQL.
	Values []string `json:"values,omitzero"`
}

func (c *call) tileView(session *app.Session, tile app.Tile, own bool) tileView {
	view := tileView{ID: tile.ID, Question: tile.Question, Chart: tile.Chart, Wide: tile.Wide, Dated: tile.Dated}
	if c.viewer.SQL {
		view.SQL = tile.Query()
	}
	if own {
		view.Values = session.Boards().Values(tile)
	}
	return view
}

func (c *call) tileOf(session *app.Session, entry int64) (app.Tile, error) {
	turn, err := session.History().Turn(c.Context(), entry)
	if err != nil {
		return app.Tile{}, err
	}
	return turn.Tile()
}

func previewTile(c *call, session *app.Session, turn *app.Turn) error {
	tile, err := turn.Tile()
	return c.replyUnless(err, c.tileView(session, tile, true))
}

func pin(c *call, session *app.Session) error {
	var body struct {
		Entry    int64      `json:"entry"`
		SQL      string     `json:"sql"`
		Question string     `json:"question"`
		Chart    chart.Kind `json:"chart"`
	}
	err := c.read(&body)
	tile := app.Tile{SQL: body.SQL}
	switch {
	case err != nil:
	case body.SQL != "" && !c.viewer.SQL:
		err = notPermitted("run SQL")
	case (body.SQL == "") == (body.Entry == 0):
		err = badRequest("Give either an answer's entry, or sql.")
	case body.Entry != 0:
		tile, err = c.tileOf(session, body.Entry)
	}
	if err != nil {
		return err
	}
	tile.Question, tile.Chart = cmp.Or(body.Question, tile.Question), body.Chart
	board, err := session.Boards().Pin(c.Context(), c.PathValue("id"), tile)
	return c.replyBoard(session, board, err)
}

// takeTile removes from a board the tile that the address names, and returns it with the position that it had.
func (c *call) takeTile(board *app.Board) (app.Tile, int, error) {
	position := slices.IndexFunc(board.Tiles, func(tile app.Tile) bool { return tile.ID == c.PathValue("tile") })
	if position < 0 {
		return app.Tile{}, 0, refusal(http.StatusNotFound, fault.NotFound, "That tile is no longer on the board.")
	}
	tile := board.Tiles[position]
	board.Tiles = slices.Delete(board.Tiles, position, position+1)
	return tile, position, nil
}

func changeTile(c *call, session *app.Session) error {
	var body struct {
		Position *int        `json:"position"`
		Question *string     `json:"question"`
		Chart    *chart.Kind `json:"chart"`
		Wide     *bool       `json:"wide"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	return c.editBoard(session, func(board *app.Board) error {
		tile, position, err := c.takeTile(board)
		if err != nil {
			return err
		}
		setIfGiven(&position, body.Position)
		setIfGiven(&tile.Question, body.Question)
		setIfGiven(&tile.Chart, body.Chart)
		setIfGiven(&tile.Wide, body.Wide)
		board.Tiles = slices.Insert(board.Tiles, max(0, min(position, len(board.Tiles))), tile)
		return nil
	})
}

func unpin(c *call, session *app.Session) error {
	return c.editBoard(session, func(board *app.Board) error {
		_, _, err := c.takeTile(board)
		return err
	})
}

// tileOutcome has either an answer or an error.
type tileOutcome struct {
	Answer *answerView `json:"answer,omitempty"`
	Error  *problem    `json:"error,omitempty"`
	Tile   string      `json:"tile"`
}

// runBoard is one request however many tiles there are. A stream gets each as it ends, so a slow one holds up no other.
func runBoard(c *call, session *app.Session) error {
	var body struct {
		Period string `json:"period"`
		Charts bool   `json:"charts"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	board, err := session.Boards().Get(c.Context(), c.PathValue("id"))
	if err != nil {
		return err
	}
	run, err := session.Boards().Prepare(c.Context(), board, body.Period)
	if err != nil {
		return err
	}
	events, streams := &stream{}, strings.Contains(c.Header.Get("Accept"), "text/event-stream")
	if streams {
		events.start(c.response)
		defer events.close()
	}
	outcomes, failures := make([]tileOutcome, len(board.Tiles)), make([]error, len(board.Tiles))
	run(func(position int, turn *app.Turn, err error) {
		outcome := c.tileOutcome(board.Tiles[position], turn, err, body.Charts)
		if streams {
			events.send("tile", outcome)
		} else {
			outcomes[position] = outcome
		}
		if !fault.IsAboutQuery(err) {
			failures[position] = err
		}
	})
	if !streams {
		err = c.reply(map[string]any{"tiles": outcomes})
	}
	return errors.Join(append(failures, err)...) // for the log, where a tile's reference leads
}

func (c *call) tileOutcome(tile app.Tile, turn *app.Turn, err error, withCharts bool) tileOutcome {
	if err == nil {
		return tileOutcome{Tile: tile.ID, Answer: c.viewer.answerView(turn, withCharts)}
	}
	shown := *c.explain(err)
	if !c.viewer.SQL && fault.IsAboutQuery(err) && !fault.Is(err, fault.Limit) {
		shown.Message = "This tile does not work on the data that you can see now."
	}
	return tileOutcome{Tile: tile.ID, Error: &shown}
}
