//go:build unix

package tracefile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// windowSize is how much of the file is mapped at a time. It is a whole number of slots and of pages.
const windowSize = 12 * 65536

// A Writer writes one rank's file through a mapped window, so its memory is bounded and what it has
// written outlives a process that is killed. It is not safe for concurrent use. After
// an error it writes nothing more.
type Writer struct {
	file   *os.File
	window []byte
	// base is the window's place in the file, and next that of the next slot.
	base, next Place
	head       Record
	sites      uint32
	err        error
}

// A Place is where a record is.
type Place int64

// Create starts the file of a rank, in the place of any older one.
func Create(dir string, ownRank, size int, start int64) (*Writer, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	// Another job may still have the older one mapped, and would crash if it shrank.
	name := filepath.Join(dir, Name(ownRank))
	_ = os.Remove(name)
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, head: Record{Kind: rank, Start: start, Duration: Unfinished, Peer: int32(ownRank), Tag: int32(size)}}
	copy(w.take()[:], fmt.Sprintf(magic, Version))
	if w.Append(&w.head); w.err != nil {
		return nil, errors.Join(w.err, file.Close())
	}
	return w, nil
}

var zeros [windowSize]byte

// take returns the next slot.
func (w *Writer) take() *slot {
	if w.err == nil && w.next == w.base+Place(len(w.window)) {
		w.err = w.advance()
	}
	if w.err != nil {
		return new(slot)
	}
	w.next += slotSize
	return (*slot)(w.window[w.next-slotSize-w.base:])
}

func (w *Writer) advance() (err error) {
	if err := w.unmap(); err != nil {
		return err
	}
	// Writing first makes an error of a full disk, which the mapping would answer with a signal.
	if _, err := w.file.WriteAt(zeros[:], int64(w.next)); err != nil {
		return err
	}
	w.base = w.next
	w.window, err = syscall.Mmap(int(w.file.Fd()), int64(w.base), windowSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	return err
}

func (w *Writer) unmap() error {
	window := w.window
	if w.window = nil; window == nil {
		return nil
	}
	return syscall.Munmap(window)
}

// Define writes a site, and returns its number.
func (w *Writer) Define(site Site) uint32 {
	w.sites++
	for piece := range slices.Chunk(fmt.Appendf(nil, "%s\n%d\n%s", site.Name, site.Line, site.File), slotSize-textAt) {
		s := w.take()
		s.encode(&Record{Kind: text, Site: w.sites})
		copy(s[textAt:], piece)
		s.seal()
	}
	return w.sites
}

// Append writes a record.
func (w *Writer) Append(r *Record) Place {
	w.take().encode(r)
	return w.next - slotSize
}

// Replace writes a record over an earlier one.
func (w *Writer) Replace(at Place, r *Record) {
	switch {
	case w.err != nil:
	case at >= w.base:
		(*slot)(w.window[at-w.base:]).encode(r)
	default:
		var s slot
		s.encode(r)
		_, w.err = w.file.WriteAt(s[:], int64(at))
	}
}

// Err returns the error that has stopped the writing, if any.
func (w *Writer) Err() error { return w.err }

// Close marks the file as complete at the given time.
func (w *Writer) Close(end int64) error {
	w.head.Duration, w.head.Bytes = end-w.head.Start, int64(w.next)
	w.Replace(slotSize, &w.head)
	err := cmp.Or(w.err, w.unmap(), w.file.Truncate(int64(w.next)), w.file.Close())
	w.err = os.ErrClosed
	return err
}
