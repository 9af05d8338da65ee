package libmpi

// IfUndefinedRegenerateWithTheMpigenVersionInGoMod_2 is referred to by generated code. The
// number changes with the contract between the two, so that a mismatch fails to compile
// with a message that says what to do.
const IfUndefinedRegenerateWithTheMpigenVersionInGoMod_2 = true
