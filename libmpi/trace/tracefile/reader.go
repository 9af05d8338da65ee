package tracefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// The limits on a file, which keep a damaged one from asking for memory.
const (
	MaxRanks = 1 << 22
	maxText  = 8 << 10
)

// A Reader reads one rank's file.
type Reader struct {
	// Rank and Size are those in the world.
	Rank, Size int
	// Start is when MPI began. Duration is how long it ran, or [Unfinished].
	Start, Duration int64
	// Damaged counts the slots that were passed over.
	Damaged int
	// Cut says that the file ends within a slot, or is shorter than it was written.
	Cut bool

	input *bufio.Reader
	texts map[uint32][]byte
	err   error
	// length is what the file should have, if that is known.
	length, read int64
}

// NewReader reads the head of a file.
func NewReader(file io.Reader) (*Reader, error) {
	r := &Reader{input: bufio.NewReaderSize(file, 1024*slotSize), texts: map[uint32][]byte{}}
	first, version := r.slot(), 0
	if first == nil {
		return nil, errors.Join(r.err, errors.New("it is cut off before its first record"))
	}
	if _, err := fmt.Sscanf(string(first[:]), magic, &version); err != nil {
		return nil, errors.New("it is not a trace of mpigen's")
	}
	if version != Version {
		return nil, fmt.Errorf("it has version %d of the format, and this mpigen reads version %d; use the one that the program was built with", version, Version)
	}
	var head Record
	if s := r.slot(); s != nil && s.intact() {
		s.decode(&head)
	}
	if head.Kind != rank || head.Peer < 0 || head.Peer >= head.Tag || head.Tag > MaxRanks {
		return nil, errors.New("its first record is damaged or cut off")
	}
	r.Rank, r.Size, r.Start, r.Duration = int(head.Peer), int(head.Tag), head.Start, head.Duration
	r.length = head.Bytes
	return r, nil
}

// slot returns the next slot, which is valid until the one after, or nil.
func (r *Reader) slot() *slot {
	data, err := r.input.Peek(slotSize)
	if err != nil {
		if r.Cut = len(data) > 0 || r.read < r.length; !errors.Is(err, io.EOF) {
			r.err = err
		}
		return nil
	}
	_, _ = r.input.Discard(slotSize)
	r.read += slotSize
	return (*slot)(data)
}

// Next reads a call or a part of one, and reports whether there was one.
func (r *Reader) Next(record *Record) bool {
	unused := 0
	for s := r.slot(); s != nil; s = r.slot() {
		if s[0] == 0 && *s == (slot{}) {
			unused++
			continue
		}
		// Only the end of a file is unused.
		r.Damaged, unused = r.Damaged+unused, 0
		switch s.decode(record); {
		case !s.intact():
		case record.Kind == text && len(r.texts[record.Site]) < maxText:
			r.texts[record.Site] = append(r.texts[record.Site], bytes.TrimRight(s[textAt:], "\x00")...)
			continue
		case r.plausible(record):
			return true
		}
		r.Damaged++
	}
	return false
}

// longest bounds the times of a plausible record: about two years.
const longest = 1 << 56

func (r *Reader) plausible(record *Record) bool {
	return record.Kind >= Call && record.Kind <= Part && record.Flow <= Get && record.Bytes >= 0 &&
		record.Peer >= -1 && int(record.Peer) < r.Size && uint64(record.Start-r.Start) < longest && uint64(record.Duration+1) < longest
}

// Err returns the error that ended the reading early, if any.
func (r *Reader) Err() error { return r.err }

// Site returns the site with a number that a record has named.
func (r *Reader) Site(number uint32) Site {
	fields := strings.SplitN(string(r.texts[number]), "\n", 3)
	if len(fields) < 3 {
		return Site{Name: "(damaged)"}
	}
	line, _ := strconv.Atoi(fields[1])
	return Site{Name: fields[0], File: fields[2], Line: line}
}
