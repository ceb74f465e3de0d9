# A tag such as v0.2.0 builds portent for each platform, and drafts a release with the archives, the wheels and the extension.
# Started by hand, it builds them and drafts nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  program:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The C runtime is linked in, so that a bare Windows can run it.
          - { name: windows-x64, runner: windows-latest, flags: -C target-feature=+crt-static }
          - { name: macos-arm64, runner: macos-latest }
          - { name: macos-x64, runner: macos-15-intel }
          # A program runs on no older a C library than it was built with, and this image has glibc 2.28.
          - { name: linux-x64, runner: ubuntu-latest, image: quay.io/pypa/manylinux_2_28_x86_64 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    env:
      NAME: portent-${{ matrix.name }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v5
      - if: matrix.image
        name: Install rustup, which the image lacks
        run: |
          curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 build --release --locked
      - name: Gather the files
        run: |
          mkdir "$NAME"
          cp -R README.md LICENSE docs mods scenarios schemas recipes "$NAME"
          cp "target/release/portent${{ runner.os == 'Windows' && '.exe' || '' }}" "$NAME"
      - name: Try the program
        run: |
          "$NAME/portent" init trial
          "$NAME/portent" odds trial
          "$NAME/portent" test "$NAME/scenarios/1848.toml" "$NAME/scenarios/polar.toml"
      - if: github.ref_type == 'tag'
        name: Check that the tag is the version
        run: test "$("$NAME/portent" --version)" = "portent ${GITHUB_REF_NAME#v}"
      - if: runner.os == 'Windows'
        run: 7z a "$NAME.zip" "$NAME"
      - if: runner.os != 'Windows'
        run: tar -czf "$NAME.tar.gz" "$NAME"
      - if: ${{ !matrix.image }}
        uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      - name: Build the wheel, and try it
        env:
          RUSTUP_TOOLCHAIN: "1.95"
        run: |
          export PATH="/opt/python/cp312-cp312/bin:$PATH"
          python -m pip install maturin
          python -m maturin build --release --manifest-path python/Cargo.toml --out .
          python -m pip install portent-*.whl
          python -c "import portent; print(portent.Scenario('trial').odds())"
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.name }}
          path: |
            ${{ env.NAME }}.*
            portent-*.whl
          if-no-files-found: error

  extension:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: npm install && npm test && npm run package
        working-directory: editors/vscode
      - uses: actions/upload-artifact@v5
        with: { name: extension, path: editors/vscode/portent.vsix, if-no-files-found: error }

  draft:
    if: github.ref_type == 'tag'
    needs: [program, extension]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with: { merge-multiple: true }
      - run: sha256sum portent* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --title "portent ${GITHUB_REF_NAME#v}" portent* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
