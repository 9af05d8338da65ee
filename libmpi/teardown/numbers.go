package teardown

import (
	"maps"
	"sync"

	"github.com/mpigen/mpigen/libmpi"
)

// Windows and files get numbers on which their ranks agree without a message: the size of the
// group, and a count of those of that size. Ranks that disagree only miss a deadlock.
var numbers = struct {
	sync.Mutex
	of     map[*libmpi.Object]int64
	latest map[int]int64
}{of: map[*libmpi.Object]int64{}, latest: map[int]int64{}}

// worldNumber stands for what Finalize closes.
const worldNumber = 1

func init() {
	for _, k := range []libmpi.Kind{libmpi.KindWin, libmpi.KindFile} {
		k.Implement(libmpi.Hooks{Made: number})
	}
}

func number(c *libmpi.Call, o *libmpi.Object) {
	numbers.Lock()
	defer numbers.Unlock()
	numbers.latest[c.NumPeers]++
	latest := numbers.latest[c.NumPeers]
	if latest%64 == 0 {
		maps.DeleteFunc(numbers.of, func(o *libmpi.Object, _ int64) bool { return o.State() == libmpi.Freed })
	}
	numbers.of[o] = int64(c.NumPeers)<<32 | latest
}

func isOpen(number int64) bool {
	numbers.Lock()
	defer numbers.Unlock()
	for o, n := range numbers.of {
		if n == number {
			return o.Is(o.Kind)
		}
	}
	return number == worldNumber
}

// numberBeingClosed returns zero if none of the calls closes anything.
func numberBeingClosed(calls []libmpi.InFlight) (number int64) {
	numbers.Lock()
	defer numbers.Unlock()
	for _, call := range calls {
		if call.Subject != nil && call.Subject.State() == libmpi.Freeing {
			number = max(number, numbers.of[call.Subject])
		}
	}
	return number
}
