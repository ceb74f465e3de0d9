#!/usr/bin/env bash
# Builds the Python wheel, installs it in a fresh environment outside the checkout, and tests it there.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m venv "$scratch/venv"
# The libraries that the tests built are used again.
MATURIN_PEP517_ARGS="--profile dev" "$scratch/venv/bin/pip" wheel -q --no-deps --wheel-dir "$scratch" ./python
cd "$scratch"
venv/bin/pip install -q "$(echo portent-*.whl)[test]" mypy
PYTHONDONTWRITEBYTECODE=1 venv/bin/pytest -q -p no:cacheprovider "$checkout/python/tests"
venv/bin/python -m mypy.stubtest --ignore-missing-stub portent._native
