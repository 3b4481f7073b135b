fn main() {
    // Not `ExitCode`: a child's code can exceed 255 on Windows.
    std::process::exit(gkehook::cli::main());
}
