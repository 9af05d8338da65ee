// Package rules says how facts become code. A [Rule] takes a run of C parameters by their types,
// directions and facts, and says what they are in the typed API, in the call and in Fortran's
// style. No rule names a procedure, so each serves a vendor's too. The few procedures that need
// more than their pages can say are the rows of [Exceptions].
//
// Where several rules fit, the one that takes more parameters wins, and then the one that asks for
// more. If neither does, that is an error: the order of the tables means nothing.
package rules
