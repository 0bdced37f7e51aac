name: Nightly check

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - name: Compare the studies with their baselines
        run: |
          set -o pipefail
          npm run check -- --junit check.xml --summary "$GITHUB_STEP_SUMMARY" 2>&1 | tee check.log
      - name: Summarise an unfinished check
        if: failure()
        run: |
          [ -f check.xml ] && exit 0
          {
            printf '## plim check did not finish\n\n'
            if [ -f check.log ]; then
              tail -n 40 check.log | sed 's/^/    /'
            else
              echo "The installation failed. See the log of the failed step."
            fi
          } >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: check
          path: |
            check.xml
            check.log
