// Package journal keeps the results of a sweep in a file, so that it can start again.
//
// The file is text, and is only ever added to. Its first line is
//
//	mpigen journal VERSION INPUT RESULT "SWEEP"
//
// where INPUT and RESULT are the fingerprints of the two types. Each other line is
//
//	SUM KEY RESULT
//
// KEY is the first half of the SHA-256 of an input's stored form, RESULT is the result's stored
// form in base 64, and SUM is the CRC-32C of the rest of the line. Numbers are hexadecimal. A line
// whose sum is wrong, because it was torn or damaged, is skipped, and so its task runs again.
package journal
