// Package hugepage moves buffers that prove to be reused onto huge pages. Where ranks
// copy from each other through the kernel, that halves the time: the kernel looks up and
// holds each page on the way.
//
// It changes how memory is mapped and never what it holds, so it needs to know nothing of
// who owns it. It calls no library.
package hugepage
