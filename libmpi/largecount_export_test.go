package libmpi

// SetIntLimit lowers the greatest count of the ordinary forms, so that small buffers take the paths of huge ones.
func SetIntLimit(limit int) (restore func()) {
	old := IntLimit
	IntLimit = limit
	return func() { IntLimit = old }
}
