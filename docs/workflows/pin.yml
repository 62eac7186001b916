# Records the app and generates its tests on several machines. The result is an artifact to unpack and commit.
# Copy it to .github/workflows/. It expects tracepin among the devDependencies, and the bundles in tracepin.toml.
name: tracepin pin

on: workflow_dispatch

permissions:
  contents: read

jobs:
  capture:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22, cache: npm }
      - run: npm ci
      - run: npx --no-install tracepin capture --shard=${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v5
        with:
          name: traces-${{ matrix.shard }}
          path: .lab/characterize/traces
          include-hidden-files: true
          retention-days: 1

  generate:
    needs: capture
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22, cache: npm }
      - run: npm ci
      - uses: actions/download-artifact@v5
        with: { pattern: traces-*, path: .lab/characterize/traces, merge-multiple: true }
      - run: npx --no-install tracepin generate-replay --shard=${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v5
        with:
          name: carved-${{ matrix.shard }}
          path: .lab/characterize/reports/shards
          include-hidden-files: true
          retention-days: 1

  merge:
    needs: generate
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22, cache: npm }
      - run: npm ci
      - uses: actions/download-artifact@v5
        with: { pattern: traces-*, path: .lab/characterize/traces, merge-multiple: true }
      - uses: actions/download-artifact@v5
        with: { pattern: carved-*, path: .lab/characterize/reports/shards }
      - run: npx --no-install tracepin generate-replay --merge
      - run: npx --no-install tracepin verify --browser
      - uses: actions/upload-artifact@v5
        with:
          name: tests
          path: |
            tests/replay
            .lab/characterize
            !.lab/characterize/traces
            !.lab/characterize/reports
            !.lab/characterize/cache
          include-hidden-files: true
