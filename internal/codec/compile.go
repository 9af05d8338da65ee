package codec

import (
	"reflect"
	"sync"
	"unsafe"
)

// A coder writes and reads the values of one type, given their address.
// Memory that it decodes into is zero.
type coder struct {
	encode func(*encoder, unsafe.Pointer)
	decode func(*decoder, unsafe.Pointer)
	plain  bool
	// least is the fewest bytes that a value takes, not counting what it refers to.
	least int
}

// A compiler holds the one coder of each type. In a type that contains itself, a coder
// is in use before it is complete, so others read its functions only when they run.
type compiler map[reflect.Type]*coder

var (
	coders    = compiler{}
	compiling sync.Mutex
)

func coderOf(t reflect.Type) *coder {
	compiling.Lock()
	defer compiling.Unlock()
	return coders.compile(t)
}

// compile makes the coder of a type that describe has accepted.
func (known compiler) compile(t reflect.Type) *coder {
	if c := known[t]; c != nil {
		return c
	}
	c := &coder{plain: plain(t), least: leastSize(t)}
	known[t] = c
	switch m := marshalerOf(t); {
	case c.plain:
		c.forMemory(t)
	case standard[t].encode != nil:
		c.encode, c.decode = standard[t].encode, standard[t].decode
	case m != nil:
		c.forMarshaler(t, m)
	case t.Kind() == reflect.String:
		c.encode = func(e *encoder, p unsafe.Pointer) { e.string(*(*string)(p)) }
		c.decode = func(d *decoder, p unsafe.Pointer) { *(*string)(p) = d.string() }
	case t.Kind() == reflect.Struct:
		c.forStruct(t, known)
	case t.Kind() == reflect.Array:
		items, n := run{known.compile(t.Elem()), int(t.Elem().Size())}, t.Len()
		c.encode = func(e *encoder, p unsafe.Pointer) { items.encode(e, p, n) }
		c.decode = func(d *decoder, p unsafe.Pointer) { items.decode(d, p, n) }
	case t.Kind() == reflect.Slice && plain(t.Elem()):
		c.forPlainSlice(t.Elem())
	case t.Kind() == reflect.Slice:
		c.forSlice(t, run{known.compile(t.Elem()), int(t.Elem().Size())})
	case t.Kind() == reflect.Pointer:
		c.forPointer(t.Elem(), known.compile(t.Elem()))
	case t.Kind() == reflect.Map:
		key, item := known.compile(t.Key()), known.compile(t.Elem())
		c.forMap(t, key, item)
		c.sortWhenCanonical(t, key, item)
	case t == reflect.TypeFor[error]():
		c.forError()
	default:
		c.forInterface(t)
	}
	return c
}

func leastSize(t reflect.Type) (least int) {
	switch {
	case plain(t):
		return int(t.Size())
	case t.Kind() == reflect.Array:
		return t.Len() * leastSize(t.Elem())
	case t.Kind() == reflect.Struct && marshalerOf(t) == nil && standard[t].encode == nil:
		for field := range t.Fields() {
			least += leastSize(field.Type)
		}
		return least
	}
	return 1
}

func (c *coder) forStruct(t reflect.Type, known compiler) {
	type field struct {
		*coder
		offset uintptr
	}
	var fields []field
	for f := range t.Fields() {
		if f.Type.Size() > 0 {
			fields = append(fields, field{known.compile(f.Type), f.Offset})
		}
	}
	c.encode = func(e *encoder, p unsafe.Pointer) {
		for _, f := range fields {
			f.encode(e, unsafe.Add(p, f.offset))
		}
	}
	c.decode = func(d *decoder, p unsafe.Pointer) {
		for _, f := range fields {
			f.decode(d, unsafe.Add(p, f.offset))
		}
	}
}

// A run codes the elements of an array or slice.
type run struct {
	item   *coder
	stride int
}

func (r run) encode(e *encoder, p unsafe.Pointer, n int) {
	for k := range n {
		r.item.encode(e, unsafe.Add(p, k*r.stride))
	}
}

func (r run) decode(d *decoder, p unsafe.Pointer, n int) {
	for k := range n {
		r.item.decode(d, unsafe.Add(p, k*r.stride))
	}
}

func (c *coder) forSlice(t reflect.Type, items run) {
	c.encode = func(e *encoder, p unsafe.Pointer) {
		s := (*sliceHeader)(p)
		if e.length(s.len, s.data == nil); s.len > 0 {
			at := place{s.data, s.len, c}
			e.enter(at)
			items.encode(e, s.data, s.len)
			e.leave(at)
		}
	}
	empty := reflect.MakeSlice(t, 0, 0).UnsafePointer()
	c.decode = func(d *decoder, p unsafe.Pointer) {
		n, isNil := d.length(items.item.least)
		if isNil {
			return
		}
		s := (*sliceHeader)(p)
		if s.data = empty; n > 0 {
			// Unlike MakeSlice, Grow allocates only the elements.
			reflect.NewAt(t, p).Elem().Grow(n)
			s.len = n
			d.descend()
			items.decode(d, s.data, n)
			d.depth--
		}
	}
}

// A pointer is written as one of these, or as firstTarget plus the number of a
// target that was written before. So pointers that were equal arrive equal.
const (
	nilPointer = iota
	newTarget
	firstTarget
)

func (c *coder) forPointer(targetType reflect.Type, target *coder) {
	c.encode = func(e *encoder, p unsafe.Pointer) {
		at := place{address: *(*unsafe.Pointer)(p), coder: target}
		if at.address == nil {
			e.number(nilPointer)
			return
		}
		if number, seen := e.pointers[at]; seen {
			if number == 0 {
				panic(errCycle)
			}
			e.number(firstTarget + number - 1)
			return
		}
		if e.pointers == nil {
			e.pointers = map[place]int{}
		}
		e.pointers[at] = 0
		e.number(newTarget)
		e.descend()
		target.encode(e, at.address)
		e.depth--
		e.written++
		e.pointers[at] = e.written
	}
	c.decode = func(d *decoder, p unsafe.Pointer) {
		switch number := d.number(); number {
		case nilPointer:
		case newTarget:
			d.claim(1, target.least)
			address := reflect.New(targetType).UnsafePointer()
			d.descend()
			target.decode(d, address)
			d.depth--
			d.pointers = append(d.pointers, place{address: address, coder: target})
			*(*unsafe.Pointer)(p) = address
		default:
			if number -= firstTarget; number >= len(d.pointers) || d.pointers[number].coder != target {
				panic(errDamaged)
			}
			*(*unsafe.Pointer)(p) = d.pointers[number].address
		}
	}
}
