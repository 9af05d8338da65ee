package hugepage

import (
	"bytes"
	"encoding/binary"
	"os"
	"sync"
	"syscall"
)

const (
	pageSize = 4 << 10
	hugeSize = 2 << 20
	// madviseCollapse is MADV_COLLAPSE, from Linux 6.1.
	madviseCollapse = 25
	// A buffer may gain one page in so many that it did not have.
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

// collapse makes huge pages of the memory around a buffer, wherever that takes next to no more of it.
// The kernel leaves pages alone that a device or another rank is using.
func collapse(from, to uintptr) {
	pagemap, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return
	}
	defer pagemap.Close()
	spare := int(to-from) / pageSize / growth
	// A huge page at either end counts if a quarter of it is the buffer's.
	for at := (from + hugeSize/4) &^ (hugeSize - 1); at+hugeSize/4 <= to; at += hugeSize {
		if missing := missingPages(pagemap, at); missing <= spare && missing < hugeSize/pageSize {
			if spare -= missing; advise(at, hugeSize) == syscall.ENOMEM {
				return
			}
		}
	}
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
