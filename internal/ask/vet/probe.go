package vet

import (
	"context"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
)

// maxProbes bounds what one query can cause on a server that answers fast.
const maxProbes = 40

// prober runs probes until its context ends, and remembers whether any gave no answer.
type prober struct {
	ctx     context.Context
	probe   Probe
	answers map[string]*table.Result

	outOfTime, failed bool
}

// ask returns nil if the probe gives no answer.
func (p *prober) ask(sql string, maxRows int) *table.Result {
	result, known := p.answers[sql]
	if known {
		return result
	}
	if len(p.answers) >= maxProbes {
		p.failed = true
		return nil
	}
	err := p.ctx.Err()
	if deadline, _ := p.ctx.Deadline(); err == nil {
		// The context's deadline comes first, so that it is the one that tells of a timeout.
		result, err = p.probe(p.ctx, sql, fence.Limits{MaxRows: maxRows, Timeout: time.Until(deadline) + time.Second})
	}
	if err != nil {
		result, p.outOfTime, p.failed = nil, p.ctx.Err() != nil, true
	}
	if p.answers == nil {
		p.answers = map[string]*table.Result{}
	}
	p.answers[sql] = result
	return result
}

// count fills in the numbers of a probe's one row. They stay zero if it gives no answer.
func (p *prober) count(sql string, into ...*int) {
	if result := p.ask(sql, 1); result != nil && len(result.Rows) == 1 {
		for i, value := range result.Rows[0][:min(len(into), len(result.Rows[0]))] {
			number, _ := table.Float(value)
			*into[i] = int(number)
		}
	}
}

// where returns a WHERE clause of the conditions that are not empty, or nothing.
func where(conditions ...string) string {
	clause, joiner := "", " WHERE ("
	for _, condition := range conditions {
		if condition != "" {
			clause, joiner = clause+joiner+condition+")", " AND ("
		}
	}
	return clause
}

// fromWhere returns a SELECT's FROM and WHERE.
func fromWhere(s *read.Select) string {
	return " FROM " + s.FromText() + where(spellAll(s, s.Where)...)
}

func spellAll(s *read.Select, exprs ...ast.Expr) []string {
	var texts []string
	for _, expr := range exprs {
		if expr != nil {
			texts = append(texts, s.Spell(expr))
		}
	}
	return texts
}

const maxQuoted = 80

// inWords returns a piece of the query in plain words, short and on one line. Not every reader may see SQL.
func inWords(s *read.Select, expr ast.Expr) string {
	return table.Fit(table.OneLine(speaker{Select: s}.say(expr)), maxQuoted)
}
