package main

import (
	"fmt"
	"slices"

	"github.com/mpigen/mpigen/bench/internal/protocol"
)

// A library holds all that was measured on one installation.
type library struct {
	name, version, mpi4py string
	// In the first two the sides take turns in one process, and in apart each has its own launch.
	multiple, serialized, apart table
}

// A table holds cases in the order in which they ran.
type table []*record

// A record holds a case's samples.
type record struct {
	protocol.Case
	sides map[string]series
}

// A series has one sample for each round.
type series []protocol.Sample

func (t table) find(label string) *record {
	if i := slices.IndexFunc(t, func(r *record) bool { return r.Label == label }); i >= 0 {
		return t[i]
	}
	return nil
}

// add records a launch, unless one of its results differs from an earlier one.
func (t *table) add(cases []protocol.Case) error {
	for _, c := range cases {
		r := t.find(c.Label)
		if r == nil {
			r = &record{c, map[string]series{}}
			*t = append(*t, r)
		}
		for side, sample := range c.Samples {
			for other, past := range r.sides {
				if !c.Agree(sample.Digest, past[0].Digest) {
					return fmt.Errorf("%s: the result of %s differs from that of %s (digests %v and %v)",
						c.Label, side, other, sample.Digest, past[0].Digest)
				}
			}
			r.sides[side] = append(r.sides[side], sample)
		}
	}
	return nil
}

// A row is one of our APIs in one case.
type row struct {
	*record
	side string
	series
}

func (t table) rows() (rows []row) {
	for _, r := range t {
		for _, side := range []string{protocol.Ours, protocol.Mpif, protocol.Mpif08, protocol.Cancellable} {
			if s := r.sides[side]; s != nil {
				rows = append(rows, row{r, side, s})
			}
		}
	}
	return rows
}

func (r row) String() string {
	if r.side == protocol.Ours {
		return r.Label
	}
	return r.Label + " (" + r.side + ")"
}

// A ratio has one value for each round, or none if a side is missing.
type ratio []float64

// over divides the times of s by those of base.
func (s series) over(base series) (r ratio) {
	for round := range min(len(s), len(base)) {
		a, b := s[round].Times, base[round].Times
		if makesGarbage(s[round]) || makesGarbage(base[round]) {
			r = append(r, mean(a)/mean(b))
			continue
		}
		var turns []float64
		for i := range min(len(a), len(b)) {
			turns = append(turns, a[i]/b[i])
		}
		r = append(r, median(turns))
	}
	return r
}

func (r ratio) String() string {
	if len(r) == 0 {
		return ""
	}
	return fmt.Sprintf("**%.2f** (%.2f–%.2f)", median(r), slices.Min(r), slices.Max(r))
}

func (s series) median(of func(protocol.Sample) float64) float64 {
	var values []float64
	for _, sample := range s {
		values = append(values, of(sample))
	}
	return median(values)
}

// makesGarbage tells when a median of turns would mislead, by leaving out those with a collection.
func makesGarbage(s protocol.Sample) bool { return s.Allocs >= 0.5 }

func nanoseconds(s protocol.Sample) float64 {
	if makesGarbage(s) {
		return mean(s.Times)
	}
	return median(s.Times)
}

func allocs(s protocol.Sample) float64     { return s.Allocs }
func allocBytes(s protocol.Sample) float64 { return s.AllocBytes }

func mean(values []float64) (m float64) {
	for _, value := range values {
		m += value / float64(len(values))
	}
	return m
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
