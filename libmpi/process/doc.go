// Package process checks the arguments that name sets of processes: groups, new
// communicators, process sets, spawned jobs and ports.
package process
