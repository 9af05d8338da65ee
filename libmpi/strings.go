package libmpi

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/mpigen/mpigen/libmpi/errs"
)

// stringRoom is the storage for a string that the library writes. The longest
// that the standard ABI allows is the library's version, at 8192 bytes.
const stringRoom = 1 << 14

// String passes a string.
func (c *Call) String(i int, s string) {
	if strings.IndexByte(s, 0) >= 0 {
		c.Fail(errs.ErrArg, "the string %.40q holds a NUL", s)
	}
	if len(s) >= stringRoom {
		c.Fail(errs.ErrArg, "the string %.40q... is longer than %d bytes", s, stringRoom-1)
		return
	}
	out := Array[byte](c, i, len(s)+1)
	out[copy(out, s)] = 0
}

// Name passes a string that is shorter than the library's value of limit, such
// as MPI_MAX_PORT_NAME. Libraries would cut it short, or overrun. Only an object's
// name is cut short, as the standard has it, and then between two characters.
func (c *Call) Name(i int, s, limit string, class errs.Code) {
	if c.Err != nil {
		return
	}
	switch most, ok := Library.Constant(limit); {
	case !ok || len(s) < most:
	case limit == "MPI_MAX_OBJECT_NAME":
		end := most - 1
		for end > most-utf8.UTFMax && !utf8.RuneStart(s[end]) {
			end--
		}
		s = s[:end]
	default:
		c.Fail(class, "the string %.40q... has %d bytes, and this library's %s allows %d", s, len(s), limit, most-1)
	}
	c.String(i, s)
}

// Strings passes an array of strings that ends with a null pointer.
func (c *Call) Strings(i int, values []string) {
	c.Pointers(i, len(values), func(k int) { c.String(i, values[k]) })
}

// Pointers passes an array, ended by null, of what pass leaves in argument i for each index.
func (c *Call) Pointers(i, n int, pass func(k int)) {
	out := Array[uintptr](c, i, n+1)
	start := c.Arg[i]
	for k := range n {
		pass(k)
		out[k] = c.Arg[i]
	}
	out[n], c.Arg[i] = 0, start
}

// OutString passes storage for a string.
func (c *Call) OutString(i int) { Array[byte](c, i, stringRoom)[0] = 0 }

// StringRoom passes, by reference, the size of the storage of OutString.
func (c *Call) StringRoom(i int) { c.Ref(i, stringRoom) }

// GotString reads the string of OutString.
func (c *Call) GotString(i int) string {
	text, _, _ := bytes.Cut(ArrayAt[byte](c, i, stringRoom), []byte{0})
	return string(text)
}
