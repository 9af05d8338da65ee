// Package launcher knows the programs that start MPI jobs: which are installed
// ([Find]), how to run a job under one ([Installation.Run]), and which one
// started this process ([Started]).
package launcher

import _ "github.com/mpigen/mpigen/internal/platform" // refuses other platforms
