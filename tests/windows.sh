#!/usr/bin/env bash
# Builds portent for Windows, and runs the command line's tests and the golden logs under Wine. Wine is not Windows, but
# it has its paths, its locks and its C library. Then it compares results with those of a Linux build, byte for byte.
# Usage: tests/windows.sh LINUX_PROGRAM. It needs gcc-mingw-w64-x86-64, wine, wine64 and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
linux=$(realpath "$1") home=$PWD/target/windows triple=x86_64-pc-windows-gnu

# conda-forge has the standard library's source, from which it is built for Windows.
[ -x "$home/rust/bin/cargo" ] || micromamba create -q -y -p "$home/rust" -c conda-forge rust=1.96 rust-src=1.96
export PATH=$home/rust/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=$home/build
export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc WINEPREFIX=$home/wine WINEDEBUG=-all LC_ALL=C.UTF-8

# A server that stays up spares each of the tests' programs a start of Wine.
mkdir -p "$WINEPREFIX"
wineserver --persistent
trap 'wineserver --kill' EXIT
wineboot --init
# Wine 8 lacks the library from which Rust takes random bytes.
x86_64-w64-mingw32-gcc -shared -x c - -ladvapi32 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" <<'C'
unsigned char SystemFunction036(void *bytes, unsigned long count);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
C

cargo test --locked -Zbuild-std --target $triple --test cli --test engine --no-run
cargo test --locked -Zbuild-std --target $triple --test cli
cargo test --locked -Zbuild-std --target $triple --test engine golden

for scenario in scenarios/*.toml mods/crowns; do
  for study in "run --campaign 3" "odds -n 20"; do
    # shellcheck disable=SC2086
    cmp <("$linux" $study "$scenario" --format json) <(wine "$home/build/$triple/debug/portent.exe" $study "$scenario" --format json)
  done
done
