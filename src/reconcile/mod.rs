//! Compares what should exist with what does, and carries out the difference.
