package tracefile

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// Version changes with any change to the format that an older reader would misread.
const Version = 1

const (
	magic    = "mpigen trace %d\n"
	slotSize = 48
	// textAt is where the text begins in a slot of that kind.
	textAt = 8
)

// Name returns the name of a rank's file.
func Name(rank int) string { return fmt.Sprintf("rank-%d.trace", rank) }

// A Kind says what a record is.
type Kind uint8

// The kinds.
const (
	rank Kind = iota + 1
	text
	// Call is a call of a procedure.
	Call
	// Polls is a run of calls from one site that moved nothing. Its duration is their sum.
	Polls
	// Part is a further message of the goroutine's latest call: one that it started, or a receive
	// that it completed. Its site is where the message was posted, and its duration is its
	// share of the time for which that call waited.
	Part
)

// A Flow says which way a record's bytes go.
type Flow uint8

// The flows.
const (
	None Flow = iota
	Send
	Receive
	Collective
	Put
	Get
)

// Unfinished is the duration of a call that has not returned.
const Unfinished = -1

// A Record is a call, or a part of one. The package comment gives the meaning of the fields.
type Record struct {
	Kind            Kind
	Flow            Flow
	Site            uint32
	Start, Duration int64
	Bytes           int64
	Goroutine       uint32
	Peer, Tag       int32
	Comm            uint32
}

// A Site is a line of a program, and what it calls.
type Site struct {
	Name, File string
	Line       int
}

type slot [slotSize]byte

var order = binary.LittleEndian

func (s *slot) checksum() uint16 {
	sum := order.Uint64(s[:]) &^ 0xffff0000
	for i := 8; i < slotSize; i += 8 {
		sum = bits.RotateLeft64(sum*0x9e3779b97f4a7c15, 29) + order.Uint64(s[i:])
	}
	return uint16(sum * 0x9e3779b97f4a7c15 >> 48)
}

func (s *slot) seal()        { order.PutUint16(s[2:], s.checksum()) }
func (s *slot) intact() bool { return order.Uint16(s[2:]) == s.checksum() }

func (s *slot) encode(r *Record) {
	order.PutUint64(s[:], uint64(r.Kind)|uint64(r.Flow)<<8|uint64(r.Site)<<32)
	order.PutUint64(s[8:], uint64(r.Start))
	order.PutUint64(s[16:], uint64(r.Duration))
	order.PutUint64(s[24:], uint64(r.Bytes))
	order.PutUint64(s[32:], uint64(r.Goroutine)|uint64(uint32(r.Peer))<<32)
	order.PutUint64(s[40:], uint64(uint32(r.Tag))|uint64(r.Comm)<<32)
	s.seal()
}

func (s *slot) decode(r *Record) {
	*r = Record{
		Kind: Kind(s[0]), Flow: Flow(s[1]), Site: order.Uint32(s[4:]),
		Start: int64(order.Uint64(s[8:])), Duration: int64(order.Uint64(s[16:])), Bytes: int64(order.Uint64(s[24:])),
		Goroutine: order.Uint32(s[32:]), Peer: int32(order.Uint32(s[36:])), Tag: int32(order.Uint32(s[40:])), Comm: order.Uint32(s[44:]),
	}
}
