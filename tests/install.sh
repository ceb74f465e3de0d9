#!/usr/bin/env bash
# Installs portent from its packaged crate and from a git URL, and uses each as a newcomer would, outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."

target=$PWD/target
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The libraries that the tests built are used again, and portent itself is not optimised, to keep this quick.
install_and_use() {
  local root=$scratch/$1
  shift
  cargo install "$@" --locked --debug --root "$root" --target-dir "$target" \
    --config profile.dev.package.portent.opt-level=0 --config profile.dev.package.portent.debug=false \
    --config profile.dev.package.portent.incremental=false
  # The program must need nothing of what it was built from.
  rm -rf "$scratch/source"
  (cd "$root" && bin/portent init x && bin/portent odds x | tee odds.txt && grep -q breadRiots odds.txt)
}

cargo package --locked --no-verify --allow-dirty
mkdir "$scratch/source"
tar -xzf "$target/package/portent-$(cargo pkgid | sed 's/.*[#@]//').crate" -C "$scratch/source" --strip-components=1
install_and_use from-crate --path "$scratch/source"

# A repository of its own holds the tracked files as they are now, even if the checkout is shallow or has changes.
git init --quiet "$scratch/source"
git ls-files -z | tar -c --null -T - | tar -x -C "$scratch/source"
git -C "$scratch/source" add --all
git -C "$scratch/source" -c user.name=test -c user.email=test@example.invalid commit --quiet --message test
install_and_use from-git --git "file://$scratch/source" portent
