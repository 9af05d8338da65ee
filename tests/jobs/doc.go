// Package jobs tests whole jobs under real launchers: that a failure ends the job,
// that a wrong set-up is reported, and that Go works as usual beside the library.
package jobs
