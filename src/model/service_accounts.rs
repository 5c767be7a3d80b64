//! Service accounts that get an IAM role of their own.
