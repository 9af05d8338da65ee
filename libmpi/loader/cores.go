package loader

// #include <unistd.h>
import "C"

import (
	"os"
	"runtime"
)

// shareCores gives this rank its share of the host's cores, if nothing else has limited them. Ranks spin while
// they wait, so a collector that counts on all cores waits for its threads to be scheduled, and its rank with it.
func shareCores(ranks int) {
	cores := runtime.GOMAXPROCS(0)
	if ranks > 1 && os.Getenv("GOMAXPROCS") == "" && cores == int(C.sysconf(C._SC_NPROCESSORS_ONLN)) {
		runtime.GOMAXPROCS((cores + ranks - 1) / ranks)
	}
}
