package libmpi

import (
	"sync"

	"github.com/mpigen/mpigen/libmpi/proc"
)

// narrowParams holds, where the stack is packed, a bit for each parameter that takes four bytes.
// It goes by the procedure's address, since a call may put one procedure in another's place.
var narrowParams sync.Map

func noteWidths(p *proc.Proc, address uintptr, large bool) {
	var narrow uintptr
	for i, param := range p.Params {
		if param.Width.Bytes(large, Library.HandleSize) == 4 {
			narrow |= 1 << i
		}
	}
	if narrow != 0 {
		narrowParams.Store(address, narrow)
	}
}

func narrowParamsOf(address uintptr) uintptr {
	value, _ := narrowParams.Load(address)
	narrow, _ := value.(uintptr)
	return narrow
}
