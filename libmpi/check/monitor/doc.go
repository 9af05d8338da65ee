// Package monitor finds the mistakes that no rank can see alone. It runs on one rank, reads
// the log of each in [Batch] values, and matches their messages and collectives as the
// library does. It never calls MPI.
//
// The logs arrive at their own pace. So a disagreement is reported only after its ranks have
// had their say, and a deadlock only among ranks that have declared themselves stuck.
package monitor
