# This workflow has not yet run on GitHub. `./dev verify workflows` checks it with actionlint.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: x86-64
            runner: ubuntu-24.04
            checks: .ci/run
          # The emulators of .ci/run need an x86-64 host, and its linters need only one host.
          - name: arm64
            runner: ubuntu-24.04-arm
            checks: ./dev test && ./dev verify sanitizers threads
    runs-on: ${{ matrix.runner }}
    # The system that the project is developed on. ./dev installs the packages that it needs there.
    container: debian:12
    timeout-minutes: 150
    steps:
      - name: Install what the checkout and the builds share
        run: apt-get update -qq && apt-get install -qq -y --no-install-recommends ca-certificates ccache git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Test
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          ${{ matrix.checks }}
      - name: Check and time each target of the runner's CPU
        if: ${{ !cancelled() }}
        run: ./dev machine --quick
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: machine-${{ matrix.name }}
          path: build-dev/machine.md
