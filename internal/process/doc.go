// Package process tells of the other processes of this host. It is all that the launcher's code
// needs of /proc, and has a plain form, on ps, for systems that lack it.
package process
