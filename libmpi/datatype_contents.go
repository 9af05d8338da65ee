package libmpi

// The combiners whose integers hold enumerations, by the standard's values.
const (
	combinerNamed      = 101
	combinerSubarray   = 111
	combinerDarray     = 112
	combinerF90Real    = 113
	combinerF90Integer = 115
	distributeNone     = 16
	defaultDarg        = 19
)

// An Envelope says how a datatype was made, and how much Contents returns.
type Envelope struct{ Integers, Addresses, LargeCounts, Datatypes, Combiner int }

// InvokeEnvelope is Invoke for MPI_Type_get_envelope, whose large form has one more output.
func (c *Call) InvokeEnvelope() (e Envelope, ok bool) {
	c.PreferLarge()
	for i := range 5 {
		c.Out(1 + i)
	}
	switch {
	case !c.Invoke():
		return e, false
	case c.large:
		return Envelope{c.GotWord(1), c.GotWord(2), c.GotWord(3), c.GotWord(4), c.GotEnum(5, CombinerEnum)}, true
	}
	return Envelope{c.GotInt(1), c.GotInt(2), 0, c.GotInt(3), c.GotEnum(4, CombinerEnum)}, true
}

// Contents are the arguments that a datatype was made with.
type Contents struct {
	Integers, Addresses, LargeCounts []int
	Datatypes                        []Handle
}

var procTypeEnvelope = Proc{Name: "MPI_Type_get_envelope", Large: "MPI_Type_get_envelope_c"}

func (c *Call) envelope() Envelope {
	if c.err != nil {
		return Envelope{}
	}
	inner := open(&procTypeEnvelope)
	inner.arg[0] = c.on.raw
	e, _ := inner.InvokeEnvelope()
	c.failWith(inner.close())
	return e
}

// InvokeContents is Invoke for MPI_Type_get_contents, whose large form has one more array.
func (c *Call) InvokeContents() (got Contents, ok bool) {
	e := c.envelope()
	if e.Combiner == combinerNamed {
		c.Fail(ErrType, "a predefined datatype has no contents")
	}
	c.PreferLarge()
	sizes := []int{e.Integers, e.Addresses, e.Datatypes}
	if c.large {
		sizes = []int{e.Integers, e.Addresses, e.LargeCounts, e.Datatypes}
	}
	for k, n := range sizes {
		c.Word(1+k, n)
	}
	first := 1 + len(sizes)
	c.OutInts(first, e.Integers)
	addresses := array[int](c, first+1, e.Addresses)
	counts := array[int](c, first+2, e.LargeCounts)
	types := c.handleArray(2*len(sizes), KindDatatype, e.Datatypes)
	if !c.Invoke() {
		return got, false
	}
	got = Contents{Integers: c.GotInts(first), Addresses: append(got.Addresses, addresses...), LargeCounts: append(got.LargeCounts, counts...)}
	for k := range e.Datatypes {
		got.Datatypes = append(got.Datatypes, c.ownPart(types.get(k)))
	}
	standardize(e.Combiner, got.Integers)
	return got, true
}

// ownPart is own for a datatype that another was made from. That of a Go type gets
// a handle of its own, since the caller must free what is not predefined.
func (c *Call) ownPart(raw uintptr) Handle {
	known := as[datatype](lookup(KindDatatype, raw))
	if known == nil || known.goType == nil {
		return c.own(KindDatatype, raw)
	}
	t := as[datatype](newObject(KindDatatype, raw, owned))
	t.basic = known.basic
	c.failWith(t.describe())
	publish(&t.Object)
	return Handle{&t.Object}
}

// standardize translates the enumerations among a datatype's integers. Counted
// from the end, they stand in the same places with and without large counts.
func standardize(combiner int, integers []int) {
	if combiner >= combinerF90Real && combiner <= combinerF90Integer {
		for k, v := range integers {
			if v == native.undefined {
				integers[k] = Undefined
			}
		}
	}
	if combiner != combinerSubarray && combiner != combinerDarray {
		return
	}
	order := len(integers) - 1
	integers[order] = OrderEnum.toStandard(integers[order])
	if combiner == combinerDarray {
		ndims := integers[2]
		distributions, arguments := integers[order-3*ndims:], integers[order-2*ndims:]
		for k := range ndims {
			distributions[k] = DistributionEnum.toStandard(distributions[k])
			if arguments[k] == constant("MPI_DISTRIBUTE_DFLT_DARG") {
				arguments[k] = defaultDarg
			}
		}
	}
}
