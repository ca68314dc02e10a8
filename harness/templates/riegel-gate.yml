# Copy to .github/workflows/, add the steps that your checks need, and make the job a required status check.
# A pull request can edit this file, so put .github/ and harness/ under CODEOWNERS.
name: Riegel gate
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The branch's own last commit, which is what was reviewed.
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # - run: npm ci
      - name: Judge it by the base branch's gate
        run: |
          git archive "refs/remotes/origin/$GITHUB_BASE_REF" harness | tar -x -C "$RUNNER_TEMP"
          if [ -f "$RUNNER_TEMP/harness/scripts/gate.ts" ]; then npm install --prefix "$RUNNER_TEMP/harness"; fi
          "$RUNNER_TEMP/harness/riegel" gate --ci --root .
