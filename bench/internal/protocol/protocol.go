// Package protocol is what the benchmark command and its ranks tell each other,
// in JSON files: a Plan, which the ranks' argument names, and a Round.
package protocol

import (
	"fmt"
	"math"
	"time"
)

// A Plan asks the ranks for one round.
type Plan struct {
	Run, Side  string        // regular expressions that choose cases and sides
	Only       string        // another that cases must match
	Time       time.Duration // for each side of each case
	Serialized bool
	Dir        string // for the files of the I/O cases
	Output     string // where rank 0 writes the Round
	Profile    string // where rank 0 writes a CPU profile, if anywhere
	Cases      []Case // for mpi4py, which times those that the Go ranks did
}

// A Round is the result of one launch.
type Round struct {
	Library string // the first line of its version
	Cases   []Case
}

// A Case is one operation at one size.
type Case struct {
	Name     string
	Label    string // the name and the size
	Group    Group
	Bytes    int  // of one message, or 0
	Blocks   int  // how many messages a buffer holds
	Blocking bool // it is made of blocking calls alone
	Turns    int
	TurnTime time.Duration
	Samples  map[string]Sample // by side
}

// A Sample is one side's part in one round of a case.
type Sample struct {
	Times      []float64 // nanoseconds an operation, for each turn
	Digest     float64   // of what the operation left in memory
	Allocs     float64   // an operation, on the rank that makes more
	AllocBytes float64
}

// The sides.
const (
	Ours   = "ours" // mpi, value or pool
	Mpif   = "mpif"
	Mpif08 = "mpif08"
	Cgo    = "cgo"
	C      = "C"
	Python = "mpi4py"
	// Cancellable is value with a context that can end, and Ideal a pool's tasks with no pool.
	Cancellable = "cancellable"
	Ideal       = "ideal"
)

// A Group is a family of cases. It decides which goals they count towards.
type Group string

// The groups.
const (
	PointToPoint Group = "p2p"
	Collective   Group = "coll"
	OneSided     Group = "rma"
	File         Group = "file"
	Local        Group = "local"
	Callback     Group = "callback"
	Value        Group = "value"
	Pool         Group = "pool"

	// These have launches of their own, as do some cases of Value and Pool.
	Buffer  Group = "mpi"
	Plain   Group = "plain"
	Program Group = "program"
)

// Agree reports whether two digests are of the same result.
func Agree(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(a) }

// Agree is the function of that name, but the sides of a program may add in different orders.
func (c Case) Agree(a, b float64) bool {
	return Agree(a, b) || c.Group == Program && math.Abs(a-b) <= 1e-9*math.Abs(a)
}

// FormatSize is the size in a label.
func FormatSize(bytes int) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprint(bytes>>20, "MiB")
	case bytes >= 1<<10:
		return fmt.Sprint(bytes>>10, "KiB")
	}
	return fmt.Sprint(bytes, "B")
}
