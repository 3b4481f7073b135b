//! The embedded POSIX shell.
