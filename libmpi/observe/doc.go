// Package observe says what each call does, for the tools that watch a program: packages check and trace.
//
// It is the core's one observer. From a procedure's descriptor it reads a call's messages and
// collectives as [Op] values, follows requests from their start to their end, and gives
// communicators, windows and files numbers that all their ranks agree on. It sends nothing.
//
// It also answers SIGQUIT with the calls in progress, which needs no tool.
package observe
