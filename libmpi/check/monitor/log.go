package monitor

import (
	"encoding/binary"
	"encoding/json"
	"slices"
	"unsafe"
)

// A Kind says what an event is.
type Kind uint8

// The kinds.
const (
	// Send and Receive post one. Received ends a receive, and stands for its posting too.
	Send Kind = iota + 1
	Receive
	Received
	// WithdrawnSend and WithdrawnReceive end a send or a receive that was cancelled.
	WithdrawnSend
	WithdrawnReceive
	// Probe occurs only in waits.
	Probe
	// Collective has its number on the group as its Serial, its root as its Peer, and its operation's text as its Tag.
	Collective
	// Gives and Takes come before a collective, with its block for or from the rank Peer of the group, or [Any].
	Gives
	Takes
	// Unordered says that goroutines have raced on a group, so a message cannot be told from the next.
	Unordered
	// Unknown says that the log of a group is no longer complete.
	Unknown
	// Lock occurs only in waits and among the locks that are held. Its Tag is 1 if it is exclusive.
	Lock
)

// Any is the wildcard for a rank or a tag. None is the root of a collective without one.
const (
	Any  = -1
	None = -2
)

// Shared is the From of a collective whose Data is what the rank both gives and takes.
const Shared = 1

// An Event is an entry in a rank's log. Ranks are those of the world, but for a collective's.
type Event struct {
	Kind Kind
	// Call is the index of the call's text.
	Call  int32
	Group uint64
	// Serial numbers a rank's sends and receives in the order of their posting.
	Serial    uint64
	Peer, Tag int32
	// From and Under are the source and the tag that a receive got.
	From, Under int32
	Data        Block
}

// A Block is some data. Its signature is an index, and 0 for what matches anything.
type Block struct {
	Signature int32
	Bytes     int64
}

// A Batch is the next stretch of a rank's log.
type Batch struct {
	Events []Event `json:"-"`
	// Texts and Signatures continue the rank's lists, which each begin with an empty one.
	Texts      []Text
	Signatures []Signature
	Groups     []Group
	// Freed are the groups that the rank is done with.
	Freed []uint64
	// Stuck is set as long as the rank can do nothing but wait.
	Stuck *Stuck
	// Last says that the rank is in Finalize.
	Last bool
	// Aborting says that it is about to end the job.
	Aborting bool
	// GiveUp is why the logs can no longer be trusted, if so.
	GiveUp string
}

// A Text is a call, or the name of a reduction's operation.
type Text struct {
	// Procedure is what ranks must agree on. Words are for the report.
	Procedure, Words string
	// Direct says that the user's own code made the call.
	Direct bool
	// Varies says that it is a collective with a count for each rank.
	Varies bool
}

// A Group is a communicator, a window or a file. Each of its ranks defines it.
type Group struct {
	ID uint64
	// Peers are the ranks that its calls name, and Others the rest: in an intercommunicator, the rank's own side.
	Peers, Others []int32
	// Rank is the rank's own number in it.
	Rank int32
	// Where is for the report. Public says that its messages are the user's own.
	Where  string
	Public bool
}

// Stuck describes a rank that waits.
type Stuck struct {
	// Lines say in what, as in "is in Barrier at solver.go:41".
	Lines []string
	// Waits has a list for each thing that would let it go on, all of which must complete for that.
	Waits [][]Event
	Locks []Event
	// Unbuffered says that one of them is a send that might have been buffered without checking.
	Unbuffered bool
}

const eventSize = int(unsafe.Sizeof(Event{}))

func bytesOf(events []Event) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(events))), len(events)*eventSize)
}

// Append encodes a batch for a rank that runs the same mpigen. The events go as they lie in memory.
func (b *Batch) Append(message []byte) []byte {
	message = append(binary.LittleEndian.AppendUint64(message, uint64(len(b.Events))), bytesOf(b.Events)...)
	if len(b.Texts)+len(b.Signatures)+len(b.Groups)+len(b.Freed)+len(b.GiveUp) == 0 && b.Stuck == nil && !b.Last && !b.Aborting {
		return message
	}
	rest, _ := json.Marshal(b) // it has only plain data
	return append(message, rest...)
}

// Decode undoes Append, and reuses the memory of the events.
func (b *Batch) Decode(message []byte) error {
	n := int(min(binary.LittleEndian.Uint64(message), uint64((len(message)-8)/eventSize)))
	*b = Batch{Events: slices.Grow(b.Events[:0], n)[:n]}
	if rest := message[8+copy(bytesOf(b.Events), message[8:]):]; len(rest) > 0 {
		return json.Unmarshal(rest, b)
	}
	return nil
}
