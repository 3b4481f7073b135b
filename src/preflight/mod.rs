//! Rules that turn a plan into findings.
