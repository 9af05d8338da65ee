package pin

import (
	"runtime"
	"testing"
	"time"
	"unsafe"
	"weak"
)

// use holds and releases new memory some times, and returns its pins and a way to see whether it lives.
func use(s *Set, size, times int) (generations map[recentPin]bool, memory weak.Pointer[byte]) {
	buffer := make([]byte, size)
	generations = map[recentPin]bool{}
	for range times {
		s.Hold(unsafe.Pointer(&buffer[0]), size)
		generations[recentPin{Pin: s.Held[0], generation: uint32(s.Held[0].state.Load() / oneGeneration)}] = true
		s.ReleaseHeld()
	}
	return generations, weak.Make(&buffer[0])
}

func TestMemoryThatIsLargeOrUsedOnceIsFreeAtOnce(t *testing.T) {
	for size, times := range map[int]int{64: 1, maxLingering + 1: 5} {
		var s Set
		_, memory := use(&s, size, times)
		runtime.GC()
		if memory.Value() != nil {
			t.Errorf("%d bytes that were used %d times outlived a collection", size, times)
		}
	}
}

func TestReusedMemoryKeepsItsPinUntilACollection(t *testing.T) {
	var s Set
	pins, memory := use(&s, 64, 1000)
	if len(pins) > 10 {
		t.Errorf("it was pinned %d times", len(pins))
	}
	for range 1000 {
		runtime.GC()
		if memory.Value() == nil {
			return
		}
		time.Sleep(time.Millisecond)
	}
	t.Error("it was never freed")
}

func TestACollectionLeavesAPinThatIsInUse(t *testing.T) {
	var s Set
	buffer := make([]byte, 64)
	memory := weak.Make(&buffer[0])
	for range 3 {
		s.ReleaseHeld()
		s.Hold(unsafe.Pointer(&buffer[0]), len(buffer))
	}
	releaseLingering()
	runtime.GC()
	if memory.Value() == nil {
		t.Error("the memory was freed under its holder")
	}
	s.ReleaseHeld()
}
