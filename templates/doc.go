// Package templates holds the text that jennifer does not write: the fixed part of each
// generated package, the C prototypes, the table of names and the layout of a page.
package templates
