package collective

import "github.com/mpigen/mpigen/libmpi"

// The short ways, and the general ones that they stand for.

var PlainReduce = plainReduce

func CheckedReduce(c *libmpi.Call, send, recv libmpi.Buffer, op libmpi.Handle) {
	checkedReduce(c, 0, send, recv, op, everyRank)
}

func PlainVarying(c *libmpi.Call, b libmpi.Buffer, v *Varying, n int) bool {
	return plainVarying(c, 0, b, v, n, layout{})
}

func CheckedVarying(c *libmpi.Call, b libmpi.Buffer, v *Varying, n int) {
	checkedVarying(c, 0, b, v, n, layout{})
}
