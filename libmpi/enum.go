package libmpi

import "github.com/mpigen/mpigen/libmpi/enums"

// Enum passes a member of e.
func (c *Call) Enum(i int, e *enums.Enum, value int) { c.Arg[i] = uintptr(c.translate(e, value)) }

// Enums passes an array of members of e.
func Enums[E ~int](c *Call, i int, e *enums.Enum, values []E) {
	out := Array[int32](c, i, len(values))
	for k, value := range values {
		out[k] = int32(c.translate(e, int(value)))
	}
}

func (c *Call) translate(e *enums.Enum, value int) int {
	if c.Err != nil {
		return 0
	}
	result, ok := e.ToNative(value)
	if !ok {
		c.Fail(e.Class, "%s is not a %s that this library knows", e.Format(value), e.Name)
	}
	return result
}

// GotEnum reads an output that is a member of e.
func (c *Call) GotEnum(i int, e *enums.Enum) int { return e.ToStandard(c.GotInt(i)) }
