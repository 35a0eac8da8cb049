name: Newest Strands

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  stale-lessons:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: bash .ci/newest-strands | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash # Naming the shell turns on pipefail.
