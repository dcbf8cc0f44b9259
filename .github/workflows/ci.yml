name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the namespaces in which the real agent CLIs are tested
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Use the runner's Chrome as the browser
        run: sudo ln -sf "$(command -v google-chrome)" /usr/local/bin/chromium
      - run: .ci/run
