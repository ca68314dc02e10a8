# Copy to .github/workflows/, add the steps that your checks need, and make the job a required status check.
# A pull request can edit this file, so put .github/ and harness/ under CODEOWNERS.
name: Riegel gate
on:
  pull_request:
    # `edited` tells of a new base branch. Do not skip the job for other edits: GitHub counts a skipped job as passed.
    types: [opened, synchronize, reopened, edited, ready_for_review, converted_to_draft]
  merge_group:
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The branch's own last commit, or the merge queue's.
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # - run: npm ci
      - name: Judge it by the base branch's gate
        run: |
          base=${GITHUB_BASE_REF:-$(node -p 'JSON.parse(fs.readFileSync(process.env.GITHUB_EVENT_PATH)).merge_group.base_ref')}
          # A checkout, as git archive would leave out what is marked export-ignore.
          GIT_INDEX_FILE="$RUNNER_TEMP/riegel-index" git --work-tree="$RUNNER_TEMP" checkout -q "refs/remotes/origin/${base#refs/heads/}" -- harness
          if [ -f "$RUNNER_TEMP/harness/scripts/gate.ts" ]; then npm install --prefix "$RUNNER_TEMP/harness"; fi
          sh "$RUNNER_TEMP/harness/riegel" gate --ci --root .
