package typemap

// A Dimension says which indices along one dimension of an array are taken: Length of them
// from Start, and then again every Period, or only once if that is zero.
type Dimension struct{ Size, Start, Length, Period int }

// Array returns the map of a part of an array of elements. The first dimension varies fastest.
func Array(element *Map, dimensions []Dimension) *Map {
	m := element
	for _, d := range dimensions {
		whole, rest := 0, d.Start
		if d.Period > 0 && d.Start+d.Length <= d.Size {
			whole = (d.Size-d.Start-d.Length)/d.Period + 1
			rest += whole * d.Period
		}
		repeated := Part{d.Start * m.Extent, whole, d.Period * m.Extent, New(0, m.Block(0, d.Length))}
		m = New(d.Size*m.Extent, repeated, m.Block(rest*m.Extent, min(d.Length, d.Size-rest)))
	}
	return m
}
