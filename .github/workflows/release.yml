# Builds the package and tries it on every platform. For a version's tag, it then publishes what it tried.
name: Release

on:
  push:
    tags: ['v*']
  pull_request:
    paths:
      - .cargo/**
      - .github/workflows/release.yml
      - Cargo.*
      - __test__/platform/**
      - npm/native/load.js
      - scripts/release*
      - scripts/release/**
  workflow_dispatch:

permissions:
  contents: read

# Each release's commit follows the one before.
concurrency: ${{ github.ref_type == 'tag' && 'release' || github.ref }}

jobs:
  check:
    if: github.ref_type == 'tag'
    uses: ./.github/workflows/ci.yml

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v5
        with:
          # With every branch, so with `prebuilt`.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        with:
          python-version: '3.11'
      - name: Check that the tag names the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(jq --raw-output .version package.json)"
      - name: Install the tools
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rust-src
          pip install --requirement scripts/release/requirements.txt
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends llvm
      - name: Build
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          npm run release
          git bundle create dist/prebuilt.bundle prebuilt --not --remotes
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: |
            dist/*.tgz
            dist/prebuilt.bundle
          if-no-files-found: error

  try:
    name: try ${{ matrix.platform }}
    needs: build
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, image: 'node:24-alpine' }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm, image: 'node:24-alpine' }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: win32-x64, runner: windows-2025 }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist
      - name: Install the tarball
        working-directory: dist
        run: |
          npm init --yes
          npm install ./*.tgz
      - name: Try it
        env:
          IMAGE: ${{ matrix.image }}
          PLATFORM: ${{ matrix.platform }}
        run: |
          ${IMAGE:+docker run --rm --volume "$PWD:/repository" --workdir /repository "$IMAGE"} \
            node __test__/platform/smoke.js dist/node_modules/dsh-warrant | grep -F "warrant.$PLATFORM.node works"

  publish:
    if: github.ref_type == 'tag'
    needs: [check, try]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist
      - name: Push the branch
        run: |
          git fetch dist/prebuilt.bundle prebuilt:prebuilt
          git push origin prebuilt
      - name: Publish the tarball
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git#$(git rev-parse prebuilt)"
          gh release create "$GITHUB_REF_NAME" dist/*.tgz --verify-tag --generate-notes \
            --notes "Install it with \`dsh plugin --profile web add '$url'\`, or add the tarball."
