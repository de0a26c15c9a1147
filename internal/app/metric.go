package app

import (
	"context"
	"encoding/json"

	"github.com/paddock/paddock/internal/ask/metric"
	"github.com/paddock/paddock/internal/ask/tools"
	"github.com/paddock/paddock/internal/ledger"
)

// Metrics lists the defined metrics.
func (s *Session) Metrics(ctx context.Context) ([]metric.Summary, error) {
	model, err := s.database(nil).Metrics(ctx)
	if err != nil {
		return nil, err
	}
	return model.List(), nil
}

// Metric computes defined metrics, with no model.
func (s *Session) Metric(ctx context.Context, request metric.Request) (*tools.Figures, error) {
	return s.figures(ctx, "metric", request)
}

// Why finds where a metric's change lies, with no model.
func (s *Session) Why(ctx context.Context, request metric.Request) (*tools.Figures, error) {
	return s.figures(ctx, "why", request)
}

func (s *Session) figures(
	ctx context.Context,
	action string,
	request metric.Request,
) (figures *tools.Figures, err error) {
	input, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	err = s.record(ctx, ledger.Heading{Action: action, Input: string(input)}, func(database *tools.Database) error {
		if figures, err = database.CompileFigures(ctx, request, action == "why"); err != nil {
			return err
		}
		return database.RunFigures(ctx, figures)
	})
	return figures, err
}
