package hugepage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"sync"
	"syscall"
)

const (
	pageSize = 4 << 10
	// madviseCollapse is MADV_COLLAPSE, from Linux 6.1.
	madviseCollapse = 25
	// The process may gain one page for so many that it has.
	growth = 25
)

// available respects a host on which huge pages are off, although this request would override that.
var available = sync.OnceValue(func() bool {
	mode, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return err == nil && !bytes.Contains(mode, []byte("[never]")) && os.Getpagesize() == pageSize && advise(0, 0) == 0
})

func advise(address, size uintptr) syscall.Errno {
	_, _, errno := syscall.Syscall(syscall.SYS_MADVISE, address, size, madviseCollapse)
	return errno
}

// gained counts the pages that moving has added to the process.
var gained struct {
	sync.Mutex
	pages int
}

// collapse makes huge pages of the memory around a buffer, wherever that takes next to no more of it.
// It reports whether the kernel agreed, which leaves pages alone that a device or another rank is using.
func collapse(from, to uintptr) (agreed bool) {
	pagemap, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return false
	}
	defer pagemap.Close()
	gained.Lock()
	defer gained.Unlock()
	// A huge page at either end counts if it holds a fair part of the buffer.
	allowed, part := residentPages()/growth, min(to-from, hugeSize)/4
	start, agreed := (from+part)&^(hugeSize-1), true
	// Each request waits some milliseconds for the other cores, so pages that adjoin go in one.
	for at := start; start+part <= to; at += hugeSize {
		if at+part <= to {
			if missing := missingPages(pagemap, at); missing <= max(allowed-gained.pages, 0) && missing < hugeSize/pageSize {
				gained.pages += missing
				continue
			}
		}
		agreed = agreed && (at == start || advise(start, at-start) == 0)
		start = at + hugeSize
	}
	return agreed
}

func residentPages() (resident int) {
	sizes, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(sizes), new(int), &resident)
	return resident
}

// missingPages counts the pages within a huge one that are not this process's own already.
// Memory that has only been read is one shared page of zeros.
func missingPages(pagemap *os.File, at uintptr) (missing int) {
	const present, fileOrShared, exclusive = 1 << 63, 1 << 61, 1 << 56
	var entries [hugeSize / pageSize * 8]byte
	_, _ = pagemap.ReadAt(entries[:], int64(at/pageSize*8)) // what cannot be read is missing
	for k := 0; k < len(entries); k += 8 {
		if binary.NativeEndian.Uint64(entries[k:])&(present|fileOrShared|exclusive) != present|exclusive {
			missing++
		}
	}
	return missing
}
