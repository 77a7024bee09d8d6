# A tag such as v0.1.0 makes a draft release with every package for each system. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        # One for each platform in xtask/src/package/product.rs.
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup default 1.95
      - run: pip install "maturin[zig]>=1.9,<2"
      - run: cargo test --workspace --locked
      # Without --zig, the Linux programs would need the runner's glibc or a newer one.
      - run: cargo xtask package --namespace "io.github.$GITHUB_REPOSITORY_OWNER" ${{ runner.os == 'Linux' && '--zig' || '' }}
      - run: .ci/clients/installs
        if: runner.os != 'Windows'
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.os }}
          path: dist/*

  release:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          path: built
      # Each system builds the npm launchers and server.json too. One copy of them is kept.
      - run: mkdir dist && for system in built/*/ built/ubuntu-24.04/; do cp "$system"* dist; done
      - run: cd dist && sha256sum -- * >../SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" dist/* SHA256SUMS --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
