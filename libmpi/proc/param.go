package proc

// A Param describes a C parameter.
type Param struct {
	Name  string
	Kind  Kind
	Width Width
	Flags Flags
}

// A Kind says what a parameter, or each element of an array, is.
type Kind uint8

// The kinds. Other is any that has none of its own here.
const (
	Other Kind = iota
	Integer
	Logical
	Text
	Buffer
	Count
	Displacement
	Rank
	Destination
	Source
	Root
	Tag
	Status
	Callback
	Comm
	Win
	File
	Group
	Datatype
	Op
	Request
	Message
	// Handle is a handle of any other type.
	Handle
)

// A Width says how many bytes C passes for a parameter.
type Width uint8

// The widths.
const (
	// Word is 8 bytes: an address, an array, or a 64-bit integer.
	Word Width = iota
	// Int is 4 bytes.
	Int
	// Widening is 4 bytes, and 8 in the large-count form.
	Widening
	// OfHandle is 4 or 8 bytes, as the library's handles are.
	OfHandle
)

// Bytes returns the width on a library with handles of the given size.
func (w Width) Bytes(large bool, handleSize int) int {
	switch {
	case w == OfHandle:
		return handleSize
	case w == Int, w == Widening && !large:
		return 4
	}
	return 8
}

// Flags are the other facts about a parameter.
type Flags uint8

// The flags.
const (
	// In and Out say that the library reads and writes it.
	In Flags = 1 << iota
	Out
	// Array says that it is an array of its kind.
	Array
	// RootOnly says that it is significant only at the root.
	RootOnly
	// Kept says that the library uses its memory after the call has returned.
	Kept
)
