// Package messaging tests point-to-point communication, requests, collectives,
// datatypes, groups, communicators and topologies on real MPI libraries.
//
// Each chapter is one job a library, and each check a subtest that all its ranks
// run. After every check, nothing may be left pinned or allocated.
package messaging
