# Verifies the app, explores it and mutates the changed lines on several machines, then merges the results.
# Copy it to .github/workflows/. It expects tracepin among the devDependencies, and the runner's Chrome.
name: tracepin

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      # The merge needs every shard's result, a red one too.
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v5
        with:
          # The first parent of a pull request's merge commit is its base.
          fetch-depth: 2
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npx --no-install tracepin replay --shard="$SHARD"
      # It tells a bug from tests that only need renewing, and sees markup and styles too.
      - if: ${{ !cancelled() }}
        env:
          EXPLORE: ${{ github.event_name == 'pull_request' && '60' || '' }}
        run: npx --no-install tracepin verify --shard="$SHARD" ${EXPLORE:+"--explore=$EXPLORE"}
      # The score is judged at the merge, where it is that of all the mutants.
      - if: github.event_name == 'pull_request'
        run: npx --no-install tracepin mutate --shard="$SHARD" --in-diff=HEAD^ --min-score=0
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with:
          name: tracepin-shard-${{ matrix.shard }}
          path: .lab/characterize/reports/shards
          include-hidden-files: true
          if-no-files-found: error
          overwrite: true
          retention-days: 1

  # Make this job the required check.
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v5
        with:
          pattern: tracepin-shard-*
          path: .lab/characterize/reports/shards
      # A shard that was red has not mutated. The drift is then the news, and not the missing mutants.
      - if: needs.shard.result != 'success'
        run: rm -f .lab/characterize/reports/shards/*/mutate-*.json
      - name: Merge the shards
        env:
          MIN_SCORE: ${{ github.event_name == 'pull_request' && needs.shard.result == 'success' && '80' || '' }}
        run: npx --no-install tracepin report --merge ${MIN_SCORE:+"--min-score=$MIN_SCORE"}
      - name: Annotate and summarise
        if: ${{ !cancelled() && hashFiles('.lab/characterize/reports/report.html') != '' }}
        # What the shards found by exploring is only in their results. Exit code 1 repeats the merge's finding.
        run: |
          npx --no-install tracepin report --merge --format=github || [ $? = 1 ]
          npx --no-install tracepin report --merge --format=markdown >> "$GITHUB_STEP_SUMMARY" || [ $? = 1 ]
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with:
          name: tracepin-report
          path: .lab/characterize/reports/report.html
          include-hidden-files: true
          overwrite: true
      - name: Fail if a shard did
        if: needs.shard.result != 'success'
        run: exit 1
