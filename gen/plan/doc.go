// Package plan decides how each procedure is bound: its package, name, receiver,
// Go signature, marshalling and documentation. Emitters only lay a plan out.
//
// What pages leave unsaid comes from rules, which match runs of C parameters by
// type and name. The general ones are in rules_general.go. The rest name the
// procedures that they are for, and together are the table of exceptions.
package plan
