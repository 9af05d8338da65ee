package libmpi

import (
	"github.com/mpigen/mpigen/libmpi/hugepage"
	"github.com/mpigen/mpigen/libmpi/pin"
)

// noteLarge counts a use of a large buffer, which gets huge pages once it proves to be reused.
func (c *Call) noteLarge(b Buffer) {
	address, size := uintptr(b.ptr), min(SizeOf(b), b.room())
	if c.Proc.Persistent {
		c.restarted = append(c.restarted, pin.Span{Start: address, End: address + uintptr(size)})
	} else {
		hugepage.Note(address, size)
	}
}

// noteEachStart counts the starts of a persistent request as uses of its large buffers.
func (c *Call) noteEachStart(request Handle) Handle {
	for _, span := range c.restarted {
		OnStart(request, func() error {
			hugepage.Note(span.Start, int(span.End-span.Start))
			return nil
		})
	}
	return request
}
