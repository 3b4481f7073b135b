//! The machine: environment, files, processes and HTTP. Every `cfg(windows)` lives here.

pub mod archive;
pub mod env;
pub mod files;
pub mod foreground;
pub mod http;
pub mod lock;
pub mod log;
pub mod own_program;
pub mod posix;
pub mod private_folder;
pub mod problem;
pub mod process;
pub mod runtime;
pub mod text;
pub mod tls;

/// musl's own allocator maps and unmaps pages so often that it doubles a short run's time.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
