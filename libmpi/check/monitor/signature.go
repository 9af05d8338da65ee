package monitor

import (
	"fmt"
	"strings"
)

// A Signature is the basic types of one element. Data repeats it for as many bytes as it has, so
// a column and a row of one type have the same. Nil matches anything.
type Signature []Run

// A Run is some values of a basic type.
type Run struct {
	Type  string
	Bytes int64
	Size  int64
}

func (s Signature) bytes() (total int64) {
	for _, run := range s {
		total += run.Bytes
	}
	return total
}

// agree reports whether the first bytes of two repeated signatures have the same types.
func agree(a, b Signature, bytes int64) bool {
	if a == nil || b == nil || len(a) == 1 && len(b) == 1 && a[0].Type == b[0].Type {
		return true
	}
	// Two periodic sequences that agree for the sum of their periods agree for ever.
	bytes = min(bytes, a.bytes()+b.bytes())
	i, j, leftA, leftB := 0, 0, a[0].Bytes, b[0].Bytes
	for bytes > 0 {
		if a[i].Type != b[j].Type {
			return false
		}
		step := min(leftA, leftB)
		bytes, leftA, leftB = bytes-step, leftA-step, leftB-step
		if leftA == 0 {
			i = (i + 1) % len(a)
			leftA = a[i].Bytes
		}
		if leftB == 0 {
			j = (j + 1) % len(b)
			leftB = b[j].Bytes
		}
	}
	return true
}

// describe returns "4 float64", or "2 × {1 int32, 3 float64}".
func (s Signature) describe(bytes int64) string {
	const shown = 8
	switch len(s) {
	case 0:
		return fmt.Sprint(bytes, " bytes")
	case 1:
		return fmt.Sprint(bytes/s[0].Size, " ", s[0].Type)
	}
	var runs []string
	for _, run := range s[:min(len(s), shown)] {
		runs = append(runs, Signature{run}.describe(run.Bytes))
	}
	if len(s) > shown {
		runs = append(runs, "...")
	}
	return fmt.Sprintf("%d × {%s}", bytes/s.bytes(), strings.Join(runs, ", "))
}
