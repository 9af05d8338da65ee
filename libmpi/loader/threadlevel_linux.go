package loader

// #include <pthread.h>
import "C"

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mpigen/mpigen/internal/launcher"
)

// threadInfo is MPICH's record of its thread level.
type threadInfo struct {
	level      int32
	mainThread uintptr
	threaded   int32
}

// matchThreadLevel lowers MPICH's thread level to THREAD_SERIALIZED if a rank on this host that is not ours
// runs below THREAD_MULTIPLE. MPI cannot tell of another rank's level, so this reads it from that rank's
// memory. It must run on the thread that has just started MPI.
func (l *Library) matchThreadLevel(ours func(rank int) bool) {
	multiple := int32(l.constants["MPI_THREAD_MULTIPLE"])
	own := threadInfo{multiple, uintptr(C.pthread_self()), 1}
	for address, info := range variables[threadInfo]() {
		if *info != own {
			continue
		}
		library, _ := filepath.EvalSymlinks(l.Path)
		offset := address - mappedAt(mappings(os.Getpid()), library)
		for _, pid := range launcher.Siblings() {
			if rank, ok := rankOf(pid); ok && !ours(rank) && belowMultiple(pid, library, offset, multiple) {
				info.level, info.threaded = int32(l.constants["MPI_THREAD_SERIALIZED"]), 0
			}
		}
		return
	}
}

func belowMultiple(pid int, library string, offset uintptr, multiple int32) bool {
	maps := mappings(pid)
	if memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid)); err == nil {
		defer memory.Close()
		var level [4]byte
		start := mappedAt(maps, library)
		if _, err := memory.ReadAt(level[:], int64(start+offset)); start != 0 && err == nil {
			return int32(binary.NativeEndian.Uint32(level[:])) < multiple
		}
	}
	// The system forbids that, or it is another file: mpi4py asks for the highest level, and few others do.
	return strings.Contains(maps, "/libmpi") && !strings.Contains(maps, "/mpi4py/")
}

func mappings(pid int) string {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	return string(maps)
}

// mappedAt returns the address of a file's first mapping, or 0.
func mappedAt(maps, file string) (start uintptr) {
	for line := range strings.Lines(maps) {
		if strings.HasSuffix(line, " "+file+"\n") {
			_, _ = fmt.Sscanf(line, "%x-", &start)
			break
		}
	}
	return start
}

func rankOf(pid int) (rank int, ok bool) {
	environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	_, value, _ := strings.Cut("\x00"+string(environ), "\x00PMI_RANK=")
	value, _, _ = strings.Cut(value, "\x00")
	rank, err := strconv.Atoi(value)
	return rank, err == nil
}
