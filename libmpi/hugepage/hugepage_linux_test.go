package hugepage

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"unsafe"
)

const size = 16 << 20

// fresh returns memory that has never been used, and its address.
func fresh(t testing.TB) ([]byte, uintptr) {
	memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	seen.buffers = nil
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

func TestOnlyReuseIsProof(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	seen.buffers = nil
	for range 3 * proof {
		if runtime.GC(); due(1 << 40) {
			t.Fatal("a buffer that may be new each time was due")
		}
	}
	var at []int
	for reuse := 1; reuse <= 5*proof; reuse++ {
		if due(1<<40 + 8*uintptr(reuse)) {
			at = append(at, reuse/proof)
		}
	}
	for k := range uintptr(3 * maxBuffers) {
		due(k * Least)
	}
	if fmt.Sprint(at) != "[1 2 4]" || len(seen.buffers) > maxBuffers {
		t.Errorf("it was due after %v times the proof, and %d buffers are known", at, len(seen.buffers))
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
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	memory, address := fresh(t)
	// Half is written, a quarter is only read, and a quarter is written here and there.
	want := bytes.Repeat([]byte{7}, size/2)
	copy(memory, want)
	zeros := bytes.Count(memory[size/2:][:size/4], []byte{0})
	for k := 3 * size / 4; k < size; k += 2 * pageSize {
		memory[k] = 1
	}
	resident, huge := Held(t, "Anonymous"), Held(t, "AnonHugePages")
	for range proof + 1 {
		Note(address, size)
	}
	grown, moved := Held(t, "Anonymous")-resident, Held(t, "AnonHugePages")-huge
	if grown > size/20 || moved < size/2-hugeSize || !bytes.Equal(memory[:size/2], want) || zeros != size/4 {
		t.Errorf("memory grew by %d, and %d bytes moved", grown, moved)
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
