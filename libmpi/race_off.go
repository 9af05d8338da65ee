//go:build !race

package libmpi

const raceDetector = false
