name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: envs/requirements.txt
      - name: Test, lint, and regenerate every figure from nothing
        run: .ci/run
        env:
          TMPDIR: ${{ runner.temp }} # where it makes the default job's folder
      - name: Upload the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: |
            ${{ runner.temp }}/tmp.*/results/*.html
            ${{ runner.temp }}/tmp.*/results/*.parquet
            ${{ runner.temp }}/tmp.*/results/*/*.html
            ${{ runner.temp }}/tmp.*/results/*/*.parquet
            ${{ runner.temp }}/tmp.*/results/*/*.xlsx
            ${{ runner.temp }}/tmp.*/results/*/figures
            ${{ runner.temp }}/tmp.*/results/*/statistics

  install:
    name: The README's test command on ${{ matrix.os }}, from Python ${{ matrix.python }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04-arm, python: "3.12" }
          - { os: macos-15-intel, python: "3.13" }
          - { os: macos-latest, python: "3.14" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python run.py test

  versions:
    name: Wheels for every system, and the lowest versions
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/wheels
      - run: .ci/lowest --numprocesses=auto
