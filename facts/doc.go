// Package facts turns what pages say in their PROPERTIES, and what usual names and types
// imply, into the facts of the IR. It owns the vocabulary, which docs/facts.md lists, and
// imports only the IR. What a fact does to a binding is for package gen/rules to say.
package facts
