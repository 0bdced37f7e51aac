name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: macos-arm64, runner: macos-15 }
          - { platform: macos-x64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - uses: r-lib/actions/setup-r@v2
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      - run: npm run package
      - name: Install both packages, and run a study with each
        run: |
          R CMD INSTALL build/packages/plim_*.tar.gz
          python -m pip install build/packages/plim-*.whl
          cd "$RUNNER_TEMP"
          plim init r python
          Rscript -e 'stopifnot(plim::run_study("trial.yaml", format = c("png", "pdf"))$ok)'
          python -m pip install scipy
          python -c 'import plim; assert plim.run_study("welch.yaml", format=["png", "pdf"]).ok'
      # R's name for a package does not include the platform.
      - name: Add the platform to the name of the R package
        env:
          PLATFORM: ${{ matrix.platform }}
        run: for file in build/packages/plim_*.tar.gz; do mv "$file" "${file%.tar.gz}_$PLATFORM.tar.gz"; done
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.platform }}
          path: build/packages/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: packages
          merge-multiple: true
      - name: Attach the packages to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" packages/* --draft --verify-tag --title "plim $GITHUB_REF_NAME"
