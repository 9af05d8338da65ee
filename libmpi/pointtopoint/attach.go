package pointtopoint

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// processBuffer is the buffer for buffered sends that have no other.
var processBuffer libmpi.KeptBuffer

// attachment is where the call's communicator or session, or else the process, keeps its buffer.
func attachment(c *libmpi.Call) *libmpi.KeptBuffer {
	if c.Subject != nil {
		return &libmpi.As[libmpi.Scope](c.Subject).Attached
	}
	return &processBuffer
}

// Attach passes the address and size of a buffer for buffered sends.
func Attach(c *libmpi.Call, i int, b libmpi.Buffer) {
	if _, inUse := attachment(c).Peek(); inUse {
		c.Fail(errs.ErrBuffer, "a buffer is attached already")
	}
	if c.Err != nil {
		return
	}
	if libmpi.IsAutomatic(b) {
		address, ok := libmpi.Library.Constant("MPI_BUFFER_AUTOMATIC")
		c.Arg[i], c.Arg[i+1] = uintptr(address), 0
		if !ok {
			c.Err = libmpi.Unsupported(c.Proc)
			c.Err.Text = libmpi.Library.Path + " does not have MPI_BUFFER_AUTOMATIC"
		}
		return
	}
	size := c.ExtentOf(b)
	if overhead := libmpi.Constant("MPI_BSEND_OVERHEAD"); size < overhead {
		c.Fail(errs.ErrBuffer, "a buffer of %d bytes cannot hold a message, which takes %d besides its data", size, overhead)
	}
	if c.Err == nil {
		c.WritesBytes(b, 0, size)
	}
	c.Lend(i, b)
	c.Count(i+1, size)
}

// Attached records the buffer of Attach.
func Attached(c *libmpi.Call, b libmpi.Buffer) { attachment(c).Keep(c, b) }

// Detach passes storage for the address and size of the attached buffer.
func Detach(c *libmpi.Call, i int) {
	if _, inUse := attachment(c).Peek(); !inUse {
		c.Fail(errs.ErrBuffer, "no buffer is attached")
	}
	c.PreferLarge()
	c.Out(i)
	c.Out(i + 1)
}

// GotDetached returns the buffer that was attached.
func GotDetached(c *libmpi.Call) libmpi.Buffer { return attachment(c).Take() }

func init() { libmpi.AtShutdown(func() { processBuffer.Take() }) }
