// Package identity tells which MPI library a description belongs to: who made it, and from which
// release of Open MPI or MPICH. A library's faults and extensions follow from that, and not from its
// binary interface, which is the business of package abi. It imports nothing of ours.
package identity
