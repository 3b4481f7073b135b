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

# conda_environment NAME PACKAGE...
conda_environment() {
  local folder=$GKEHOOK_TOOLS/$1
  shift
  [[ $(cat "$folder/.packages" 2>/dev/null) == "$*" ]] && return
  command -v micromamba >/dev/null || { echo "error: micromamba is not on PATH" >&2; exit 127; }
  rm -rf "$folder"
  micromamba create -y -q -p "$folder" --override-channels -c conda-forge "$@"
  echo "$*" >"$folder/.packages"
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

# Builds the static executable as the release workflow does, and prints its path.
build_static_release() {
  local target=x86_64-unknown-linux-musl zig=$GKEHOOK_TOOLS/zigbuild
  [[ -d $zig ]] || "$GKEHOOK_TOOLS/env/bin/python" -m venv "$zig"
  "$zig/bin/pip" install --quiet --disable-pip-version-check -r scripts/zigbuild.txt >&2
  if ! has_target $target; then
    # rustc looks for rustup's start-up objects, though Zig then puts its own in their place.
    mkdir -p "$zig/self-contained"
    touch -a "$zig"/self-contained/{rcrt1,crti,crtn,crtbeginS,crtendS}.o
    local -x CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_RUSTFLAGS=-Lnative=$zig/self-contained
  fi
  PATH=$zig/bin:$PATH built cross_cargo $target zigbuild --release
}
