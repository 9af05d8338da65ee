package typemap

import "cmp"

// A Class is what the bytes of a predefined datatype mean.
type Class uint8

// The classes. Bytes covers characters and packed data.
const (
	Bytes Class = iota
	Signed
	Unsigned
	Float
	Complex
	Logical
)

// Kinds is a set of the kinds of number that Go has, without regard to their signs.
type Kinds uint16

const (
	bytes Kinds = 1 << iota
	int16s
	int32s
	int64s
	float32s
	float64s
	bools
	// others are numbers that Go has no type for, and unknown is data of which nothing is known.
	others
	unknown
)

// describe takes a complex number for two reals, and a logical of Fortran's for an integer, as C programs do.
func describe(class Class, size int) (Kinds, Signature) {
	var kind Kinds
	switch {
	case class == Complex:
		kind, half := describe(Float, size/2)
		return kind, half.times(2)
	case class == Logical && size == 1:
		kind = bools
	case class == Logical:
		return describe(Signed, size)
	case class == Bytes, size == 1:
		kind, class = bytes, Bytes
	case class == Float:
		kind = cmp.Or(map[int]Kinds{4: float32s, 8: float64s}[size], others)
	default:
		kind = cmp.Or(map[int]Kinds{2: int16s, 4: int32s, 8: int64s}[size], others)
	}
	return kind, Signature{uint64(class+1)<<8 | uint64(size), hashBase}
}

func (k Kinds) several() bool { return k&(k-1) != 0 }

// Hold reports whether memory of these kinds is fit for data of others. Bytes hold anything,
// and so does an array of numbers that is only the storage for a struct.
func (k Kinds) Hold(data Kinds) bool {
	return data&^(k|bytes|bools|others|unknown) == 0 || k&(bytes|unknown) != 0 || !k.several() && data.several()
}

// A Signature is a hash of a sequence of basic types. Equal sequences have equal signatures.
type Signature struct{ hash, power uint64 }

const hashBase = 0x9e3779b97f4a7c15

var noData = Signature{0, 1}

func (s Signature) then(next Signature) Signature {
	return Signature{s.hash*next.power + next.hash, s.power * next.power}
}

func (s Signature) times(n int) Signature {
	all := noData
	for ; n > 0; n, s = n/2, s.then(s) {
		if n%2 == 1 {
			all = all.then(s)
		}
	}
	return all
}

// Signature returns that of the first bytes of elements of m, unless they end within a basic type.
func (m *Map) Signature(bytes int) (s Signature, ok bool) {
	if m.Size == 0 {
		return noData, bytes == 0
	}
	s, bytes = m.signature.times(bytes/m.Size), bytes%m.Size
	for _, p := range m.parts {
		if bytes == 0 {
			break
		}
		taken := min(bytes, p.Count*p.Of.Size)
		head, ok := p.Of.Signature(taken)
		if !ok {
			return s, false
		}
		s, bytes = s.then(head), bytes-taken
	}
	return s, bytes == 0
}

// Untyped reports whether m may stand for data of any type: it is bytes, packed data, or unknown.
func (m *Map) Untyped() bool { return m.Kinds == bytes || m.Kinds&unknown != 0 }

// Match reports whether elements of a and of b have the same types in their first bytes.
func Match(a, b *Map, bytes int) bool {
	if a == b || a.Untyped() || b.Untyped() || alike(a.element, b.element) {
		return true
	}
	first, whole := a.Signature(bytes)
	second, also := b.Signature(bytes)
	return whole && also && first == second
}
