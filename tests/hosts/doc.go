// Package hosts runs a job across several hosts, which are network namespaces on this machine.
package hosts
