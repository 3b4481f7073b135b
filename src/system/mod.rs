//! The machine: environment, files, processes and HTTP. Every `cfg(windows)` lives here.

pub mod env;
pub mod files;
pub mod http;
pub mod log;
pub mod problem;
pub mod process;
pub mod runtime;
pub mod text;
pub mod tls;
