// Package reduction owns reduction operations: the datatypes that each predefined one
// applies to, and the closures of those that a program makes.
package reduction
