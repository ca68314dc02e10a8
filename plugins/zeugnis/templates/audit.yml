# Copy to .github/workflows/, and make the job a required status check. It fails on new findings alone.
# A pull request can edit this file, so put .github/, harness/ and .claude/zeugnis.jsonc under CODEOWNERS.
name: zeugnis audit
on: pull_request
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      # For the last step alone.
      security-events: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # With its packages installed, the audit also checks what the code takes from them.
      # - run: npm ci --ignore-scripts
      # Add --fail-on-unchecked to fail also when a registry is down or a file cannot be read.
      - name: Audit what is new
        run: harness/riegel audit --base "origin/$GITHUB_BASE_REF" --fail-on Medium --annotations --sarif "$RUNNER_TEMP/zeugnis.sarif"
      # Where code scanning is switched on, set the repository variable ZEUGNIS_SARIF to true.
      - if: ${{ !cancelled() && vars.ZEUGNIS_SARIF == 'true' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/zeugnis.sarif
          category: zeugnis
