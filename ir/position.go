package ir

import (
	"cmp"
	"fmt"
	"slices"
)

// A Pos is a line of a file. Lines count from 1.
type Pos struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// A Diagnostic is something wrong with a page.
type Diagnostic struct {
	Pos
	Message string `json:"message"`
}

func (d Diagnostic) String() string { return fmt.Sprintf("%s: %s", d.Pos, d.Message) }

// Sorted orders diagnostics by place and drops repeats, in place.
func Sorted(diagnostics []Diagnostic) []Diagnostic {
	slices.SortFunc(diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(diagnostics)
}
