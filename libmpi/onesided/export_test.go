package onesided

// The short way, and the general one that it stands for.
var PlainTarget, Transfer = plainTarget, transfer
