# Attaches a binary, a wheel and a VS Code extension for each platform to a draft release.
# It publishes to no registry.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: cllint${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      # On Linux it builds in a manylinux container, so the binary also runs on an old glibc.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - name: Try the binary
        run: |
          "target/$TARGET/release/$BINARY" tests/kernels/good.cl
          status=0
          "target/$TARGET/release/$BINARY" tests/kernels/bad.cl || status=$?
          [ "$status" = 1 ]
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Package the extension
        working-directory: editors/vscode
        run: |
          npm ci --no-audit --no-fund
          npm run package -- "../../target/$TARGET/release/$BINARY"
      - name: Pack them
        run: |
          mkdir dist
          cp wheels/*.whl dist
          cp editors/vscode/cllint.vsix "dist/cllint-$TARGET.vsix"
          tar -czf "dist/cllint-$TARGET.tar.gz" LICENSE-APACHE LICENSE-MIT -C "target/$TARGET/release" "$BINARY"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
