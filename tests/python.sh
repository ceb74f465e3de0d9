#!/usr/bin/env bash
# Builds the Python wheel, installs it in a fresh environment outside the checkout, and tests it there.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m venv "$scratch/venv"
# portent itself is not optimised, to keep this quick.
quick="--config profile.dev.package.portent.opt-level=0 --config profile.dev.package.portent.debug=false"
MATURIN_PEP517_ARGS="--profile dev $quick" "$scratch/venv/bin/pip" wheel -q --no-deps --wheel-dir "$scratch" ./python
cd "$scratch"
venv/bin/pip install -q "$(echo portent-*.whl)[test]" mypy
PYTHONDONTWRITEBYTECODE=1 venv/bin/pytest -q -p no:cacheprovider "$checkout/python/tests"
venv/bin/python -m mypy.stubtest --ignore-missing-stub portent._native
