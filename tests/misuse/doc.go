// Package misuse calls every generated procedure with one bad argument after
// another. Each call must give an error or a result; none may crash, hang or write
// outside its buffers. The libraries' own argument checks are turned off.
package misuse
