// Package tracefile owns the format of a trace, and reads and writes it. It needs no cgo.
//
// A trace is a folder with a file "rank-N.trace" for each rank. A file is a row of 48-byte
// slots, so a reader can go on after one that is damaged, and a writer can complete the
// record of a call that has returned. The first slot is the text "mpigen trace 1\n", with
// the version of the format, and zeros. Each other slot is all zeros and unused, or holds,
// in little-endian order:
//
//	byte  0  kind: 1 rank, 2 text, 3 call, 4 polls, 5 part
//	      1  flow: 0 none, 1 send, 2 receive, 3 collective, 4 put, 5 get
//	      2  checksum of the other 46 bytes
//	      4  site
//	      8  start, in nanoseconds since 1970
//	     16  duration in nanoseconds, or -1 for a call that has not returned
//	     24  bytes; for polls, their number
//	     32  goroutine
//	     36  peer, as a rank of the world, or -1
//	     40  tag
//	     44  communicator, by a number that all its ranks agree on
//
// The second slot is of the kind rank. It has the rank as its peer, the world's size as its
// tag, and a duration of -1 until MPI has ended; its bytes are then the file's length.
// Slots of the kind text each add their last
// 40 bytes, less zeros, to the text of a site: "name\nline\nfile". That comes before its first use.
package tracefile
