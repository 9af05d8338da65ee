package plain

// IntLimit lets tests take the way of large counts with small ones.
var IntLimit = &intLimit
