package plain

import (
	"iter"
	"slices"
	"unsafe"
)

// Parts is what a rank has received from several.
type Parts[T any] struct {
	// Data is all the parts, one after another in rank order.
	Data []T
	// Counts[k] elements came from Ranks[k]. Only [Exchange] leaves ranks out.
	Ranks, Counts []int

	offsets []int
	// spare is where Exchange receives, before it puts the parts in order.
	spare []T
}

// Of returns the part from a rank, which is nil if the rank is not among Ranks.
func (p *Parts[T]) Of(rank int) []T {
	if k, found := slices.BinarySearch(p.Ranks, rank); found {
		return p.part(k)
	}
	return nil
}

// All yields each of Ranks with its part.
func (p *Parts[T]) All() iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		for k, rank := range p.Ranks {
			if !yield(rank, p.part(k)) {
				return
			}
		}
	}
}

// part is clipped, so that appending to it leaves the next alone.
func (p *Parts[T]) part(k int) []T { return slices.Clip(p.Data[p.offsets[k]:][:p.Counts[k]]) }

// emptied returns p without parts, or new Parts for nil.
func (p *Parts[T]) emptied() *Parts[T] {
	if p == nil {
		return new(Parts[T])
	}
	p.Data, p.Ranks, p.Counts, p.offsets = p.Data[:0], p.Ranks[:0], p.Counts[:0], p.offsets[:0]
	return p
}

// add notes a part that lies at offset, and returns where it ends.
func (p *Parts[T]) add(rank, count, offset int) (end int) {
	p.Ranks, p.Counts, p.offsets = append(p.Ranks, rank), append(p.Counts, count), append(p.offsets, offset)
	return offset + count
}

// expecting returns p with room for a part from each rank, apart from the memory of sent.
func (p *Parts[T]) expecting(counts []int, sent []T) *Parts[T] {
	p, total := p.emptied(), 0
	for rank, count := range counts {
		total = p.add(rank, count, total)
	}
	p.Data = room(p.Data, total, sent)
	return p
}

// room returns n elements apart from the memory of sent, in that of old if it will do.
func room[T any](old []T, n int, sent []T) []T {
	if n <= cap(old) && !overlap(old[:n], sent) {
		return old[:n]
	}
	if n > cap(old) && cap(old) > 0 { // so that lengths which creep up do not allocate each time
		return make([]T, n, max(n, cap(old)+cap(old)/4))
	}
	return make([]T, n)
}

func overlap[T any](a, b []T) bool {
	return len(a) > 0 && len(b) > 0 &&
		uintptr(unsafe.Pointer(&a[0])) <= uintptr(unsafe.Pointer(&b[len(b)-1])) &&
		uintptr(unsafe.Pointer(&b[0])) <= uintptr(unsafe.Pointer(&a[len(a)-1]))
}
