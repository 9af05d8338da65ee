// Package topology checks the arguments of Cartesian and graph topologies, and finds the
// neighbours that collectives on them have.
package topology
