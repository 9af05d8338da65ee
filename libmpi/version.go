package libmpi

// Generated code refers to this constant by name. The number changes with the
// contract between the two, so that a mismatch fails to compile with a message
// that says what to do.
const IfUndefinedRegenerateWithTheMpigenVersionInGoMod_1 = true //nolint:revive,staticcheck // The name is the message.
