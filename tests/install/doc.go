// Package install tests what a user does outside the checkout: fetch the module, generate
// bindings, and build and run a program.
package install
