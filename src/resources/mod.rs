//! AWS resources as plain data, the same for what is wanted and what is found.
