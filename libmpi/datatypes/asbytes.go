package datatypes

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// ReceiveAsBytes is for a buffer, whose datatype is argument typeAt, that the library fills from packed messages.
// Those come in fragments of some kilobytes, which can end within a number but not within a byte.
func ReceiveAsBytes(c *libmpi.Call, typeAt int, b libmpi.Buffer) {
	const oneFragment = 4 << 10
	t := libmpi.DatatypeOf(b)
	if !workaround.FragmentsSplitFields.On() || c.Err != nil || t == nil || c.Arg[typeAt] != t.Raw || libmpi.SizeOf(b) < oneFragment {
		return
	}
	if m := t.Map(); m != nil && m.Known() && !m.Gapless() && (t.Basic == nil || m.Paired) {
		var parts []libmpi.Part
		m.Block(0, 1).Runs(func(low, high int) bool {
			parts = append(parts, libmpi.Part{Offset: low, Count: high - low, Type: libmpi.ByteType})
			return true
		})
		c.Arg[typeAt] = c.ComposeForCall(parts, t.Extent).Raw
	}
}
