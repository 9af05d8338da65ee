package subject

// Role is covered in full only by two ranks together.
func Role(rank int) string {
	if rank == 0 {
		return "leader"
	}
	return "follower"
}
