// Package datatypes checks the constructors of derived datatypes, decodes them, and packs
// data. What a datatype covers in a buffer is the core's.
package datatypes
