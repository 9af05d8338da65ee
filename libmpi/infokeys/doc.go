// Package infokeys checks the keys and values of info objects. Before Init the library's
// errors are fatal, so all that an info procedure can object to is checked here.
package infokeys
