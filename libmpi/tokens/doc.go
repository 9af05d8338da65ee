// Package tokens lends Go values to the library, as words that its callbacks hand back.
package tokens
