//! Keysets, certificates and generated secrets.
