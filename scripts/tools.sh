# shellcheck shell=bash
# Sourced by the other scripts: where the repository and the pinned tools are.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export GKEHOOK_TOOLS=${GKEHOOK_TOOLS:-$HOME/.cache/gkehook-tools}
cd "$repository" || exit

# Runs a command in a network namespace that has only loopback, so that no default can reach out.
offline() {
  local as_root=()
  [[ $EUID == 0 ]] || as_root=(--map-root-user)
  unshare --net "${as_root[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

# Runs a cargo subcommand for Windows. Without rustup's target, builds the standard library too.
windows_cargo() {
  local target=x86_64-pc-windows-gnu subcommand=$1
  shift
  export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$repository/scripts/wine
  if [[ -d $(rustc --print sysroot)/lib/rustlib/$target ]]; then
    cargo "$subcommand" --locked --target $target "$@"
  else
    __CARGO_TESTS_ONLY_SRC_ROOT=$GKEHOOK_TOOLS/rust-src/lib/rustlib/src/rust/library \
      RUSTC_BOOTSTRAP=1 cargo "$subcommand" --locked --target $target \
      -Zbuild-std=std,panic_abort,panic_unwind "$@"
  fi
}
