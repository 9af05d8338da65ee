package caller

// Current returns a word that no other living goroutine has. It takes a nanosecond or two.
func Current() uintptr {
	_, record := registers()
	return uintptr(record)
}
