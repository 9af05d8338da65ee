package hugepage

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"unsafe"
)

const (
	size = 16 << 20
	// Ample reuses ask the kernel four times, since a busy one may say to try again.
	Ample = proof*(1+4+16+64) + 10
)

// fresh returns memory that has never been used, and its address.
func fresh(t testing.TB) ([]byte, uintptr) {
	memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	clear(seen.pages[:])
	return memory, uintptr(unsafe.Pointer(&memory[0]))
}

// Held returns a figure of the process's memory, in bytes.
func Held(t *testing.T, name string) (size int) {
	text, err := os.ReadFile("/proc/self/smaps_rollup")
	if err == nil {
		_, rest, _ := strings.Cut(string(text), "\n"+name+":")
		_, err = fmt.Sscan(rest, &size)
	}
	if err != nil {
		t.Fatal(err)
	}
	return size << 10
}

// postponeCollections does not turn them off: Go would then ask for huge pages for its own tables.
func postponeCollections(t *testing.T) {
	before := debug.SetGCPercent(2000)
	t.Cleanup(func() { debug.SetGCPercent(before) })
}

func TestReuseIsProof(t *testing.T) {
	postponeCollections(t)
	runtime.GC()
	// dueAt returns the uses, among some, after which memory is moved.
	dueAt := func(size, uses int, between func()) (at []int) {
		for use := 1; use <= uses; use++ {
			between()
			if from, to := count(1<<40+8*uintptr(use), size); from < to {
				at = append(at, use)
			}
		}
		return at
	}
	for _, c := range []struct {
		name       string
		forget     bool
		size, uses int
		between    func()
		want       []int
	}{
		{"a large buffer", true, 4 << 20, 150, func() {}, []int{17}},
		{"its successor", false, 4 << 20, 150, sync.OnceFunc(runtime.GC), []int{17}},
		{"a larger one in its place", false, 12 << 20, 20, func() {}, []int{17}},
		{"one that the kernel refuses", false, 12 << 20, 300, sync.OnceFunc(func() { backOff(1 << 40) }), []int{64}},
		{"a small one", true, 64 << 10, 2000, func() {}, []int{17 * 64}},
		{"one that may be new each time", true, 4 << 20, 70, runtime.GC, nil},
	} {
		if c.forget {
			clear(seen.pages[:])
		}
		if got := dueAt(c.size, c.uses, c.between); !slices.Equal(got, c.want) {
			t.Errorf("%s was due at %v, want %v", c.name, got, c.want)
		}
	}
}

// NeedsAdvice skips a test unless huge pages come from asking, and only so.
func NeedsAdvice(t *testing.T) {
	mode, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	if !available() || !bytes.Contains(mode, []byte("[madvise]")) {
		t.Skip("this kernel gives huge pages always, or never")
	}
}

func TestMemoryMovesButDoesNotGrow(t *testing.T) {
	NeedsAdvice(t)
	postponeCollections(t)
	memory, address := fresh(t)
	// Half is written, a quarter is only read, and a quarter is written here and there.
	want := bytes.Repeat([]byte{7}, size/2)
	copy(memory, want)
	zeros := bytes.Count(memory[size/2:][:size/4], []byte{0})
	for k := 3 * size / 4; k < size; k += 2 * pageSize {
		memory[k] = 1
	}
	resident, huge := Held(t, "Anonymous"), Held(t, "AnonHugePages")
	for range Ample {
		Note(address, size)
	}
	grown, moved := Held(t, "Anonymous")-resident, Held(t, "AnonHugePages")-huge
	if grown > Held(t, "Rss")/20 || moved < size/2-hugeSize || !bytes.Equal(memory[:size/2], want) || zeros != size/4 {
		t.Errorf("memory grew by %d, and %d bytes moved", grown, moved)
	}
}

func TestSmallBuffersShareOneAllowance(t *testing.T) {
	NeedsAdvice(t)
	postponeCollections(t)
	memory, address := fresh(t)
	first := int(-address % hugeSize)
	// The first huge page is full, and each of the others lacks an eighth.
	for k := first; k+pageSize <= size; k += pageSize {
		if k < first+hugeSize || (k-first)%hugeSize < hugeSize/8*7 {
			memory[k] = 1
		}
	}
	resident, anonymous, huge := Held(t, "Rss"), Held(t, "Anonymous"), Held(t, "AnonHugePages")
	for k := first; k+hugeSize <= size; k += hugeSize {
		for range Ample * reuseBytes / Least {
			Note(address+uintptr(k), Least)
		}
	}
	if grown, moved := Held(t, "Anonymous")-anonymous, Held(t, "AnonHugePages")-huge; grown > resident/20 || moved < hugeSize {
		t.Errorf("memory grew by %d of %d, and %d bytes moved", grown, resident, moved)
	}
}

func BenchmarkCollapse(b *testing.B) {
	b.SetBytes(size)
	memory, address := fresh(b)
	for b.Loop() {
		b.StopTimer()
		_ = syscall.Madvise(memory, syscall.MADV_DONTNEED)
		for k := 0; k < size; k += pageSize {
			memory[k] = 1
		}
		b.StartTimer()
		collapse(address, address+size)
	}
}
