# Copy to .github/workflows/, and add the step that installs your packages and the mutation tool.
# To use more machines, lengthen `part`: nothing else holds their number.
name: Mutation score
on:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * 1"
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    # Longer than the time box, so that a shard that is cut off still hands in what it has.
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        part: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # - run: npm ci
      # - run: python -m pip install -e . 'mutmut>=3.6,<4'
      - name: Measure this part
        env:
          PART: ${{ matrix.part }}/${{ strategy.job-total }}
        # Paths, --test and --exclude go at the end of this line.
        run: harness/riegel mutation_harden run --run-id "ci-$GITHUB_RUN_ID" --part "$PART" --time-box 60m
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: mutation-part-${{ matrix.part }}
          path: analysis/zeugnis/mutation
          # Each copy's marker is a hidden file.
          include-hidden-files: true
          overwrite: true
          retention-days: 7
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          pattern: mutation-part-*
          path: ${{ runner.temp }}/parts
      - name: Merge the parts, and fail if one is missing or was cut off
        run: |
          status=0
          harness/riegel mutation_harden merge "$RUNNER_TEMP"/parts/* || status=$?
          harness/riegel mutation_harden report --run-id "ci-$GITHUB_RUN_ID" || status=$?
          harness/riegel build_burndown_html .
          head -c 1000000 analysis/zeugnis/reports/MUTATION_HARDEN.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: mutation-report
          path: |
            analysis/zeugnis/mutation_harden_summary.json
            analysis/zeugnis/reports
          overwrite: true
