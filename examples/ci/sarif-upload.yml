# Sends the findings to code scanning, also when they fail the job.
name: fargatelint
on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read # in a private repository, the upload needs it to read the workflow run
  contents: read
  security-events: write

jobs:
  fargate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/fargatelint@main
        with:
          sarif-file: fargatelint.sarif
          # Code scanning would take a finding that is left out for one that was fixed.
          args: --show-existing
      - if: ${{ !cancelled() && hashFiles('fargatelint.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: fargatelint.sarif
