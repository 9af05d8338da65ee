// Package waiting tests waits with contexts and channels, and measures them and the
// packages that are built on them:
//
//	go test -run '^$' -bench . ./tests/waiting
package waiting
