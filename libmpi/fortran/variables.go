package fortran

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// wholeVariable stands for the count of a buffer whose blocks have displacements.
const wholeVariable = math.MinInt

// stage copies as much of a variable as count elements of t cover. It reports false for one that a copy would not help.
func (s *Staging) stage(intent Intent, variable any, count int, t *libmpi.Datatype) (b libmpi.Buffer, ok bool) {
	if s.inPlace {
		intent |= In
	}
	needed := math.MaxInt
	if count != wholeVariable {
		_, needed, _ = t.Span(0, max(count, 0))
	}
	var copied stage
	if text, isText := textOf(variable, intent, needed); isText {
		copied, b = text, libmpi.Slice(text.memory)
	} else if n, isNumbers := numbersOf(reflect.ValueOf(variable), intent, needed, isDefaultKind(t)); isNumbers {
		copied, b = n, n.buffer
	} else {
		return b, false
	}
	if failure, failed := errs.From(copied.load()); failed {
		return libmpi.Faulty(failure.Class, "%s", failure.Text), true
	}
	s.copies = append(s.copies, copied)
	return b, true
}

// isDefaultKind reports whether all that t holds is as wide as Fortran's default INTEGER and LOGICAL.
func isDefaultKind(t *libmpi.Datatype) bool {
	if t.Basic == nil {
		return false
	}
	name := libmpi.PredefinedName(&t.Basic.Object)
	return t.Basic.Size == 4 && t.Basic.Family&(libmpi.Integers|libmpi.Logicals) != 0 || name == "MPI_2INTEGER" || name == "MPI_2INT"
}

// A text is a string as a CHARACTER variable, which is padded with blanks.
type text struct {
	variable *string
	memory   []byte
	// before is what memory was loaded with, and nil for an input.
	before []byte
}

// maxPadding keeps an absurd count from costing memory. It is then refused as too large for the buffer.
const maxPadding = 1 << 24

func textOf(variable any, intent Intent, needed int) (*text, bool) {
	pointer, _ := variable.(*string)
	if value, ok := variable.(string); ok && intent == In {
		pointer = &value
	}
	if pointer == nil {
		return nil, false
	}
	if needed > len(*pointer)+maxPadding {
		needed = len(*pointer)
	}
	t := &text{variable: pointer, memory: make([]byte, max(needed, 0))}
	if intent&Out != 0 {
		t.before = make([]byte, len(t.memory))
	}
	return t, true
}

func (t *text) load() error {
	for i := copy(t.memory, *t.variable); i < len(t.memory); i++ {
		t.memory[i] = ' '
	}
	copy(t.before, t.memory)
	return nil
}

func (t *text) store() {
	if t.before != nil && !bytes.Equal(t.memory, t.before) {
		*t.variable = strings.TrimRight(string(t.memory)+(*t.variable)[min(len(t.memory), len(*t.variable)):], " ")
	}
}

// numbers are the elements of a variable, row after row, in the width that the datatype gives them.
type numbers struct {
	rows   []row
	intent Intent
	// narrowed is Int or Bool if the elements are those, and four bytes wide in the copy.
	narrowed reflect.Kind
	// size is that of an element in the variable, and width in the copy.
	size, width    int
	buffer         libmpi.Buffer
	memory, before []byte
}

// A row is a run of elements in a variable.
type row struct {
	start unsafe.Pointer
	n     int
}

func numbersOf(v reflect.Value, intent Intent, needed int, defaultKind bool) (*numbers, bool) {
	if v.Kind() == reflect.Array && intent == In {
		copied := reflect.New(v.Type())
		copied.Elem().Set(v)
		v = copied
	}
	if v.Kind() != reflect.Pointer && v.Kind() != reflect.Slice {
		return nil, false
	}
	element := elementOf(v.Type())
	if libmpi.TypeOfGo(element).Fault != nil || element.Size() == 0 {
		return nil, false
	}
	n := &numbers{intent: intent, size: int(element.Size())}
	if defaultKind && (element.Kind() == reflect.Int || element.Kind() == reflect.Bool) {
		n.narrowed, element = element.Kind(), reflect.TypeFor[int32]()
	}
	n.width = int(element.Size())
	wanted := needed/n.width + min(needed%n.width, 1)
	length := wanted - n.collect(v, wanted)
	memory := reflect.MakeSlice(reflect.SliceOf(element), length, length).UnsafePointer()
	n.buffer, n.memory = libmpi.Elements(memory, length, element), unsafe.Slice((*byte)(memory), length*n.width)
	if intent&Out != 0 {
		n.before = make([]byte, len(n.memory))
	}
	return n, true
}

// collect adds the rows of a pointer, a slice or an array, until it has the wanted elements. It returns how many are missing.
func (n *numbers) collect(v reflect.Value, wanted int) (missing int) {
	length := 1
	if v.Kind() != reflect.Pointer {
		length = v.Len()
	} else if v.IsNil() {
		return wanted
	}
	switch inner := v.Type().Elem(); {
	case libmpi.TypeOfGo(inner).Fault == nil:
		taken := min(wanted, length*int(inner.Size())/n.size)
		n.rows = append(n.rows, row{v.UnsafePointer(), taken})
		return wanted - taken
	case v.Kind() == reflect.Pointer:
		return n.collect(v.Elem(), wanted)
	}
	for i := 0; i < length && wanted > 0; i++ {
		wanted = n.collect(v.Index(i), wanted)
	}
	return wanted
}

// each visits the elements: where each is in the variable, and its bytes in the copy.
func (n *numbers) each(visit func(element unsafe.Pointer, from, to int)) {
	at := 0
	for _, r := range n.rows {
		for i := range r.n {
			visit(unsafe.Add(r.start, i*n.size), at, at+n.width)
			at += n.width
		}
	}
}

// tooWide stands in the copy for an old value of an output that does not fit, so that any new one is seen as a change.
const tooWide = math.MinInt32 + 0x5a3c96

func (n *numbers) load() (err error) {
	n.each(func(element unsafe.Pointer, from, to int) {
		switch narrow := (*int32)(unsafe.Pointer(&n.memory[from])); {
		case n.narrowed == reflect.Bool:
			*narrow = libmpi.BoolInt(*(*bool)(element))
		case n.narrowed != reflect.Int:
			copy(n.memory[from:to], unsafe.Slice((*byte)(element), n.size))
		case libmpi.FitsInt32(*(*int)(element)):
			*narrow = int32(*(*int)(element))
		case n.intent == Out:
			*narrow = tooWide
		case err == nil:
			err = errs.New("MPI_Start", errs.ErrArg, "%d does not fit an INTEGER; use MPI_INTEGER8", *(*int)(element)).Err()
		}
	})
	copy(n.before, n.memory)
	return err
}

func (n *numbers) store() {
	if n.intent == In {
		return
	}
	n.each(func(element unsafe.Pointer, from, to int) {
		switch {
		case bytes.Equal(n.memory[from:to], n.before[from:to]):
		case n.narrowed == reflect.Bool:
			*(*bool)(element) = *(*int32)(unsafe.Pointer(&n.memory[from])) != 0
		case n.narrowed == reflect.Int:
			*(*int)(element) = int(*(*int32)(unsafe.Pointer(&n.memory[from])))
		default:
			copy(unsafe.Slice((*byte)(element), n.size), n.memory[from:to])
		}
	})
}
