package tabular

// rowBatch is rows, whose cells lie one after another.
type rowBatch struct {
	rows  []row
	cells []cell
	typed []any
	bytes int
}

func (b *rowBatch) add(r row) (isFull bool) {
	const mostCells, mostBytes = 8192, 1 << 20
	start := len(b.cells)
	b.cells = append(b.cells, r.Cells...)
	r.Cells = b.cells[start:len(b.cells):len(b.cells)]
	start = len(b.typed)
	b.typed = append(b.typed, r.Typed...)
	r.Typed = b.typed[start:]
	b.rows = append(b.rows, r)
	b.bytes += r.size()
	return len(b.cells)+len(b.rows) >= mostCells || b.bytes >= mostBytes
}

// readAhead visits the rows of a source, which meanwhile reads on, on another core. It has stopped on return.
func readAhead(source rows, visit func(row) error) error {
	const batches = 4
	empty, full := make(chan *rowBatch, batches), make(chan *rowBatch, batches)
	for range batches {
		empty <- &rowBatch{}
	}
	var failure error
	go func() {
		defer close(full)
		batch := <-empty
		failure = source(func(r row) error {
			if batch.add(r) {
				full <- batch
				batch = <-empty
			}
			if batch == nil {
				return errEnough
			}
			return nil
		})
		if batch != nil {
			full <- batch
		}
	}()
	defer func() {
		close(empty)
		for range full {
		}
	}()
	for batch := range full {
		for _, r := range batch.rows {
			if err := visit(r); err != nil {
				return err
			}
		}
		*batch = rowBatch{rows: batch.rows[:0], cells: batch.cells[:0], typed: batch.typed[:0]}
		empty <- batch
	}
	return failure
}
