#!/bin/sh
# Installs gkehook for this user, after verifying its checksum.
#   GKEHOOK_INSTALL_DIR   where it goes (default: ~/.local/bin)
#   GKEHOOK_DOWNLOAD_URL  the folder of a release's archives, such as a mirror

# The copy that comes with a release has its address here.
release=''

fail() {
  echo "error: $1" >&2
  exit 1
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --connect-timeout 20 --speed-time 60 \
      --retry 2 --output "$work/$1" "$url/$1"
  else
    wget -q -T 60 -O "$work/$1" "$url/$1"
  fi || fail "cannot download $1 with curl or wget"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# A function, so that a download of this script that is cut short runs none of it.
main() {
  set -eu
  url=${GKEHOOK_DOWNLOAD_URL:-$release}
  folder=${GKEHOOK_INSTALL_DIR:-$HOME/.local/bin}
  [ -n "$url" ] || fail "this copy belongs to no release: set GKEHOOK_DOWNLOAD_URL"
  url=${url%/}
  case $(uname -s) in
    Linux) system=unknown-linux-musl ;;
    Darwin) system=apple-darwin ;;
    *) fail "there is no build for $(uname -s); on Windows, run install.ps1" ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) name=gkehook-x86_64-$system ;;
    aarch64 | arm64) name=gkehook-aarch64-$system ;;
    *) fail "there is no build for $(uname -m)" ;;
  esac

  mkdir -p "$folder"
  # Beside its place, so that one rename replaces a gkehook that is running.
  work=$(mktemp -d "$folder/.gkehook.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' INT TERM
  download "$name.sha256"
  download "$name.tar.gz"
  expected=$(awk -v file="$name.tar.gz" '$2 == file || $2 == "*" file { print $1 }' "$work/$name.sha256")
  if [ -z "$expected" ] || [ "$(sha256 <"$work/$name.tar.gz")" != "$expected" ]; then
    fail "$name.tar.gz does not match its checksum; nothing was installed"
  fi
  tar -xzof "$work/$name.tar.gz" -C "$work" gkehook
  version=$("$work/gkehook" --version)
  mv -f "$work/gkehook" "$folder/gkehook"
  echo "Installed $version in $folder"
  case :$PATH: in
    *:"$folder":*) ;;
    *) echo "hint: Terraform finds it on PATH, so add that folder: export PATH=\"$folder:\$PATH\"" >&2 ;;
  esac
}

main
