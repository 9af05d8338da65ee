// Package parser reads MPI man pages into the IR.
//
// A page may be roff, reStructuredText, Markdown, HTML or plain text, gzipped or
// not. A reader for its format recovers headings, text and code; the headings
// divide that into sections; one parser for each syntax reads the sections; and
// the forms that they find are joined into procedures. Nothing is looked up: a
// vendor's procedure is read like a standard one.
package parser
