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

# cross_cargo TARGET SUBCOMMAND ARGS...: without rustup's target, builds the standard library too.
cross_cargo() {
  local target=$1 subcommand=$2
  shift 2
  if has_target "$target"; then
    cargo "$subcommand" --locked --target "$target" "$@"
  else
    __CARGO_TESTS_ONLY_SRC_ROOT=$GKEHOOK_TOOLS/rust-src/lib/rustlib/src/rust/library \
      RUSTC_BOOTSTRAP=1 cargo "$subcommand" --locked --target "$target" \
      -Zbuild-std=std,panic_abort,panic_unwind "$@"
  fi
}

has_target() {
  [[ -d $(rustc --print sysroot)/lib/rustlib/$1 ]]
}

windows_cargo() {
  CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$repository/scripts/wine \
    cross_cargo x86_64-pc-windows-gnu "$@"
}

# Runs a cargo command, and prints the path of the gkehook that it built.
built() {
  "$@" --message-format json-render-diagnostics | jq -r 'select(.target.kind == ["bin"]).executable'
}

# Builds the static executable that Linux users get, and prints its path.
build_static_release() {
  local target=x86_64-unknown-linux-musl parts=$GKEHOOK_TOOLS/musl
  if ! has_target $target; then
    # What rustup's target would bring: musl, the start-up objects and an unwinder.
    mkdir -p "$parts"
    cp -u /usr/lib/x86_64-linux-musl/{libc.a,*.o} /usr/lib/llvm-*/lib/libunwind.a \
      "$(gcc -print-file-name=crtbeginS.o)" "$(gcc -print-file-name=crtendS.o)" "$parts"
    # Debian's unwinder calls this glibc function, and only to print before it gives up.
    local flags="-Clink-self-contained=yes -Lnative=$parts -Clink-arg=-Wl,--defsym=__fprintf_chk=abort"
    local -x CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_RUSTFLAGS=$flags
  fi
  built cross_cargo $target build --release
}
