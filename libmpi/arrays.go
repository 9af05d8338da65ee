package libmpi

import "github.com/mpigen/mpigen/libmpi/errs"

// Length passes the common length of arrays that must be equally long.
func (c *Call) Length(i int, lengths ...int) {
	for _, n := range lengths[1:] {
		if n != lengths[0] {
			c.Fail(errs.ErrArg, "slices of %d and %d elements must be equally long", lengths[0], n)
		}
	}
	c.Int(i, lengths[0])
}

// Enough refuses a slice of fewer than need elements.
func (c *Call) Enough(what string, have, need int) bool {
	if have < need {
		c.Fail(errs.ErrArg, "%s has %d elements, and needs %d", what, have, need)
	}
	return c.Err == nil
}

// Ints passes an array of C ints.
func (c *Call) Ints(i int, values []int) {
	out := Array[int32](c, i, len(values))
	for k, v := range values {
		if !FitsInt32(v) {
			c.tooWide(v)
		}
		out[k] = int32(v)
	}
}

// Words passes an array of 64-bit integers.
func (c *Call) Words(i int, values []int) { copy(Array[int](c, i, len(values)), values) }

// Bools passes an array of logicals.
func (c *Call) Bools(i int, values []bool) {
	out := Array[int32](c, i, len(values))
	for k, v := range values {
		out[k] = BoolInt(v)
	}
}

// Members passes an array of ranks.
func (c *Call) Members(i int, ranks []int) {
	for _, rank := range ranks {
		c.Member(i, rank, errs.ErrRank)
	}
	c.Ints(i, ranks)
}

// OutInts passes storage for n C ints.
func (c *Call) OutInts(i, n int) {
	c.Cell[i] = Cell(n)
	clear(Array[int32](c, i, n))
}

// GotInts reads the array of OutInts.
func (c *Call) GotInts(i int) []int {
	return readInts(c, i, func(v int) int { return v })
}

// GotRanks reads the array of OutInts as ranks, which may be special.
func (c *Call) GotRanks(i int) []int { return readInts(c, i, StandardRank) }

// GotBools reads the array of OutInts as logicals.
func (c *Call) GotBools(i int) []bool {
	return readInts(c, i, func(v int) bool { return v != 0 })
}

func readInts[T any](c *Call, i int, convert func(int) T) []T {
	if c.Cell[i] == 0 {
		return nil
	}
	values := make([]T, c.Cell[i])
	for k, v := range ArrayAt[int32](c, i, len(values)) {
		values[k] = convert(int(v))
	}
	return values
}

// OutBytes passes storage for n bytes.
func (c *Call) OutBytes(i, n int) {
	c.Cell[i] = Cell(n)
	clear(Array[byte](c, i, n))
}

// GotBytes reads the array of OutBytes.
func (c *Call) GotBytes(i int) []byte {
	return append([]byte(nil), ArrayAt[byte](c, i, int(c.Cell[i]))...)
}
