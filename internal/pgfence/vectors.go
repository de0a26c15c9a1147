package pgfence

import (
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/pgfence/rewrite"
	"github.com/paddock/paddock/internal/vector"
)

// iterativeScans make pgvector's indexes go on until enough rows have passed the row filter. The statement sorts what
// they offer, so their own order may be loose. This is a matter of speed alone: too few rows lead to an exact search.
const iterativeScans = "SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL ivfflat.iterative_scan = relaxed_order;"

func (i *index) approximate() bool {
	return slices.Contains([]string{"hnsw", "ivfflat", "diskann", "scann", "vchordrq", "vchordg"}, i.Method)
}

// metric names the distance that an index of vectors is built for.
func (i *index) metric() string {
	for _, metric := range vector.Metrics() {
		if i.approximate() && strings.HasSuffix(i.Class, metric.Class) {
			return metric.Name
		}
	}
	return ""
}

// hasApproximateIndex reports whether the relation, or one of its children, has an index of vectors.
func (r *relation) hasApproximateIndex() bool {
	return slices.ContainsFunc(append(r.descendants(), r), func(member *relation) bool {
		return slices.ContainsFunc(member.indexes, (*index).approximate)
	})
}

// vector describes a column of a fixed number of dimensions, and is nil for any other.
func (a *attribute) vector(t *dataType) *rewrite.Vector {
	if !slices.Contains([]string{"vector", "halfvec", "sparsevec"}, t.Name) || t.Kind != "b" {
		return nil
	}
	dimensions, err := strconv.Atoi(strings.TrimSuffix(a.Spelling[strings.LastIndex(a.Spelling, "(")+1:], ")"))
	if err != nil {
		return nil
	}
	return &rewrite.Vector{Schema: t.Schema, Type: t.Name, Dimensions: dimensions}
}

// scansIteratively reports whether pgvector is 0.8 or newer. An older one takes the settings for an error.
func (c *catalogue) scansIteratively() bool {
	parts := strings.Split(c.Pgvector+".", ".")
	major, _ := strconv.Atoi(parts[0])
	minor, _ := strconv.Atoi(parts[1])
	return major > 0 || minor >= 8
}
