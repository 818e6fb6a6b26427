name: Pull request

on:
  pull_request:

permissions:
  actions: read
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      # Without git, the checkout is an archive, and a campaign cannot name its commit.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ci/summarize "$GITHUB_STEP_SUMMARY" 'Tests and lint' .ci/run
      - run: >-
          ci/summarize "$GITHUB_STEP_SUMMARY" Fuzzing
          ci/fuzz --all-lanes --time 3m --out campaigns/pull-request
          --junit campaigns/pull-request/junit.xml
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: campaign
          path: |
            campaigns/pull-request
            !campaigns/pull-request/build
          if-no-files-found: ignore

  clusterfuzzlite:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        sanitizer: [address, undefined]
    steps:
      # Without the checkout, the actions cannot read base_os_version in project.yaml.
      - uses: actions/checkout@v4
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ matrix.sanitizer }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          github-token: ${{ secrets.GITHUB_TOKEN }}
          mode: code-change
          fuzz-seconds: 600
          sanitizer: ${{ matrix.sanitizer }}
      - if: always()
        run: echo "### ClusterFuzzLite, $RESULT" >> "$GITHUB_STEP_SUMMARY"
        env:
          RESULT: '${{ matrix.sanitizer }}: ${{ job.status }}'
