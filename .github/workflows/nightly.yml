# Each lane of ci/nightly gets a machine, and their folders are then merged into one report.
name: Nightly

on:
  schedule:
    - cron: '17 1 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      lanes: ${{ steps.budgets.outputs.lanes }}
    steps:
      - uses: actions/checkout@v4
      - id: budgets
        run: echo "lanes=$(ci/nightly --list | jq -Rcn '[inputs | split(" ")[0]]')" >> "$GITHUB_OUTPUT"

  lane:
    needs: plan
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        lane: ${{ fromJSON(needs.plan.outputs.lanes) }}
    steps:
      # Without git, the checkout is an archive, and a campaign cannot name its commit.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # A cache cannot be changed, so each night saves a new one and restores the latest.
      - id: corpus
        uses: actions/cache/restore@v4
        with:
          path: campaigns/corpus
          key: corpus-${{ matrix.lane }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-${{ matrix.lane }}-
      - run: ci/summarize "$GITHUB_STEP_SUMMARY" "$LANE" ci/nightly --out campaigns/nightly "$LANE"
        # Short of the job's limit, which leaves time for the upload.
        timeout-minutes: 315
        env:
          LANE: ${{ matrix.lane }}
      # Also after a finding. Some lanes have no corpus.
      - if: ${{ !cancelled() && hashFiles('campaigns/corpus/*/campaign.json') != '' }}
        uses: actions/cache/save@v4
        with:
          path: campaigns/corpus
          key: ${{ steps.corpus.outputs.cache-primary-key }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: lane-${{ matrix.lane }}
          # The lane's own folder, which holds its findings even if it did not finish.
          path: |
            campaigns/nightly
            !campaigns/nightly/all
            !campaigns/nightly/*/build
            !campaigns/nightly/*/work
          retention-days: 3

  planted:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 330
    steps:
      - uses: actions/checkout@v4
      - run: ci/summarize "$GITHUB_STEP_SUMMARY" 'Planted bugs' ci/planted --unguided

  report:
    needs: lane
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: lane-*
          path: campaigns/nightly
          merge-multiple: true
      # Fails if a lane is absent or unfinished.
      - run: ci/summarize "$GITHUB_STEP_SUMMARY" 'All lanes' ci/nightly --merge --out campaigns/nightly
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: nightly
          path: campaigns/nightly/all
