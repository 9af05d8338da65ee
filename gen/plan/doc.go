// Package plan decides how each procedure is bound: its package, name, receiver, Go signature,
// marshalling, descriptor and documentation. It takes the marshalling from package rules.
// Emitters only lay a plan out.
package plan
