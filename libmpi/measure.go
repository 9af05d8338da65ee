package libmpi

/*
#include "boundary.h"

typedef int (*procedure)(word, ...);

static int measure_type(word type, word size, word lb, word extent, word true_lb, word true_extent,
                        procedure get_size, procedure get_extent, procedure get_true_extent) {
	int code = get_size(type, size);
	if (!code) code = get_extent(type, lb, extent);
	return code ? code : get_true_extent(type, true_lb, true_extent);
}

static word measure_type_address(void) { return (word)measure_type; }
*/
import "C"

import "github.com/mpigen/mpigen/libmpi/std"

// measureType calls three procedures in one crossing into C, where a crossing for each would be most of the time.
var measureType = uintptr(C.measure_type_address())

// measure asks for a datatype's size, extent and true bounds.
func measure(raw uintptr) (size, extent, trueLB, trueExtent int, err error) {
	c := BeginInternal(&std.TypeSize)
	c.Arg[0] = raw
	for i := 1; i <= 5; i++ {
		c.Out(i)
	}
	c.Fn, c.Arg[6], c.Arg[7], c.Arg[8] = measureType, std.TypeSize.LargeAddress.Load(), Resolve(&std.TypeGetExtent), Resolve(&std.TypeGetTrueExtent)
	c.Invoke()
	size, extent, trueLB, trueExtent = int(c.Cell[1]), int(c.Cell[3]), int(c.Cell[4]), int(c.Cell[5])
	return size, extent, trueLB, trueExtent, c.EndInternal()
}
