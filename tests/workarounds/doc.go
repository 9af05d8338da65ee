// Package workarounds shows that each workaround is still needed: with its row turned off, its test
// fails. That takes long, so it runs only if MPIGEN_TEST_WORKAROUNDS is set.
package workarounds
