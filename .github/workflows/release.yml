# Builds tracepin on each platform, pins the demo with the installed packages, and publishes them for a version tag.
name: Release

on:
  push:
    tags: ['v*']
  # A run that is started by hand builds and checks, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu, since a binary needs the glibc that it was built with.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          # Google has no Chrome for this one.
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu, without_chrome: true }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - run: cargo xtask package --target=${{ matrix.target }}
      - name: Install the packages outside the checkout
        run: |
          cp -R fixtures/demo "$RUNNER_TEMP/demo"
          cp target/npm/*.tgz "$RUNNER_TEMP/demo"
          cd "$RUNNER_TEMP/demo"
          echo '{}' > package.json
          npm install ./*.tgz
          npx --no tracepin completions bash > /dev/null
      - name: Pin the demo, and run its tests
        if: ${{ !matrix.without_chrome }}
        working-directory: ${{ runner.temp }}/demo
        run: |
          npx --no tracepin pin --bundle=public/bundle.js
          node --test
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/npm/*.tgz
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
      - name: Collect the packages of the tag's version
        # Every job makes the main package. Linux's has the line ends that `cli.js` needs.
        run: |
          mkdir release
          cp ./*/tracepin-[a-z]*.tgz "x86_64-unknown-linux-gnu/tracepin-${GITHUB_REF_NAME#v}.tgz" release
      - name: Publish to npm, the platforms first
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken=$NPM_TOKEN"
          for package in ./release/tracepin-[a-z]*.tgz ./release/tracepin-[0-9]*.tgz; do
            npm publish "$package"
          done
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes release/*.tgz
