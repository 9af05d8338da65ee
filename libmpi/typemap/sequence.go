package typemap

// A Run is some bytes of one basic type, whose values each have Size.
type Run struct {
	Class       Class
	Size, Bytes int
}

// Sequence returns the shortest run of basic types that it finds the data to repeat: for a
// column and a row of one type, a single value. It is nil if they are unknown, or more than limit.
// As in a [Signature], a complex number is two reals, and a logical of Fortran's an integer.
func (m *Map) Sequence(limit int) (runs []Run) {
	switch {
	case m.Kinds&unknown != 0 || m.Size == 0:
		return nil
	case m.element != nil:
		return []Run{m.element.run()}
	case len(m.parts) == 1:
		return m.parts[0].Of.Sequence(limit)
	}
	for _, p := range m.parts {
		unit := p.Of.Sequence(limit)
		for i, left := 0, p.Count*p.Of.Size; left > 0; i++ {
			if unit == nil || len(runs) > limit {
				return nil
			}
			run := unit[i%len(unit)]
			if len(unit) == 1 {
				run.Bytes = left
			}
			if last := len(runs) - 1; last >= 0 && runs[last].Class == run.Class && runs[last].Size == run.Size {
				runs[last].Bytes += run.Bytes
			} else {
				runs = append(runs, run)
			}
			left -= run.Bytes
		}
	}
	return runs
}

// run describes a leaf.
func (m *Map) run() Run {
	switch {
	case m.class == Complex:
		return Run{Float, m.Size / 2, m.Size}
	case m.class == Bytes, m.Size == 1:
		return Run{Bytes, 1, m.Size}
	case m.class == Logical:
		return Run{Signed, m.Size, m.Size}
	}
	return Run{m.class, m.Size, m.Size}
}

// Known reports whether the map says where each byte of the data lies.
func (m *Map) Known() bool { return m.Kinds&unknown == 0 }
