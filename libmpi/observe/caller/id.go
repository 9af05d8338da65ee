package caller

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"
)

// An ID is a goroutine's number, as in a dump of the stacks.
type ID uint64

// idWords is how far into the runtime's record of a goroutine its number is looked for.
const idWords = 32

// idWord is where that record has the number, or -1. It is found by trial, so no layout is assumed.
var idWord = sync.OnceValue(func() int {
	const trials = 3
	var hits [idWords]int
	for range trials {
		var trial sync.WaitGroup
		trial.Go(func() {
			_, g := registers()
			for i := range hits {
				if wordOf(g, i) == slowID() {
					hits[i]++
				}
			}
		})
		trial.Wait()
	}
	for i, n := range hits {
		if n == trials {
			return i
		}
	}
	return -1
})

//go:nocheckptr
//go:norace
func wordOf(g unsafe.Pointer, i int) ID { return (*[idWords]ID)(g)[i] }

func slowID() (id ID) {
	var head [32]byte
	_, _ = fmt.Sscanf(string(head[:runtime.Stack(head[:], false)]), "goroutine %d", &id)
	return id
}

func idOf(g unsafe.Pointer) ID {
	if i := idWord(); i >= 0 {
		return wordOf(g, i)
	}
	return slowID()
}
