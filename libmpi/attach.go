package libmpi

// processBuffer is the buffer for buffered sends that have no other.
var processBuffer keptBuffer

// attachment is where the call's communicator or session, or else the process, keeps its buffer.
func (c *Call) attachment() *keptBuffer {
	if c.on != nil {
		return &as[scope](c.on).attached
	}
	return &processBuffer
}

// Attach passes the address and size of a buffer for buffered sends.
func (c *Call) Attach(i int, b Buffer) {
	if _, inUse := c.attachment().peek(); inUse {
		c.Fail(ErrBuffer, "a buffer is attached already")
	}
	if c.err != nil {
		return
	}
	if b.typ == automatic {
		address, ok := lib.Constant("MPI_BUFFER_AUTOMATIC")
		if c.arg[i], c.arg[i+1] = uintptr(address), 0; !ok {
			c.err = c.proc.unsupported()
			c.err.Text = lib.Path + " does not have MPI_BUFFER_AUTOMATIC"
		}
		return
	}
	size := c.bytes(b)
	if overhead := constant("MPI_BSEND_OVERHEAD"); size < overhead {
		c.Fail(ErrBuffer, "a buffer of %d bytes cannot hold a message, which takes %d besides its data", size, overhead)
	}
	c.address(i, b)
	c.Count(i+1, size)
}

// Attached records the buffer of Attach.
func (c *Call) Attached(b Buffer) { c.attachment().keep(c, b) }

// Detach passes storage for the address and size of the attached buffer.
func (c *Call) Detach(i int) {
	if _, inUse := c.attachment().peek(); !inUse {
		c.Fail(ErrBuffer, "no buffer is attached")
	}
	c.PreferLarge()
	c.Out(i)
	c.Out(i + 1)
}

// GotDetached returns the buffer that was attached.
func (c *Call) GotDetached() Buffer { return c.attachment().take() }
