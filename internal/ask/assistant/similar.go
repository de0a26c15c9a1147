package assistant

import (
	"cmp"
	"context"

	"github.com/paddock/paddock/internal/ask/vet"
	"github.com/paddock/paddock/internal/result/chart"
)

// settleSearch runs the good query if it is a search that has only been compiled. Its SQL is paddock's own, so only its
// result is vetted; and distances are charted only on request.
func (d *Draft) settleSearch(ctx context.Context, answer *Answer) (err error) {
	search := d.good.Search
	if search == nil {
		return nil
	}
	if answer.Result == nil {
		d.job.OnEvent(Event{Step, "Running the query"})
		if answer.Result, err = d.job.Tools.Database.Search(ctx, search); err != nil {
			return err
		}
	}
	d.reports[answer.Result] = vet.CheckExtent(answer.Result)
	d.final.chart, answer.Reading = cmp.Or(d.final.chart, chart.None), cmp.Or(answer.Reading, search.Reading)
	return nil
}
