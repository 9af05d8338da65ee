// Package workaround is the table of what MPI libraries get wrong. Each fault is a [Row], which says
// which releases have it, what mpigen does about it, and which test shows it. The loader resolves the
// rows once, and from then on code asks a row and never the library's name:
//
//	if workaround.NoRestart.On() {
//
// To add a row, declare it with add in the file of its subject, and run
//
//	go test ./libmpi/workaround -update
//	MPIGEN_TEST_WORKAROUNDS=1 go test ./tests/workarounds -run 'TestEachRowIsNeeded/^its-name$'
//
// The first rewrites the tables in the manual. The second turns the row off, and requires its test to fail.
//
// The package holds only data, and calls no library.
package workaround
