name: fargatelint
description: Find out before the merge where each pod will run on EKS Fargate, and whether it will start there.
branding:
  icon: check-circle
  color: orange

inputs:
  paths:
    description: Files and directories to read, separated by spaces, or one on each line.
    default: .
  working-directory:
    description: The directory to run in. Annotations are relative to the repository root all the same.
    default: .
  base:
    description: >-
      What to compare with. "auto" is the base of the pull request or merge group, and nothing on
      other events; "none" checks everything; anything else is a git ref.
    default: auto
  allow-moves:
    description: Accept the workloads that the change moves, and the pods that it deletes with a profile.
    default: "false"
  strict:
    description: Fail for each workload that is bound for Fargate and does not name its profile.
    default: "false"
  fargate-only:
    description: The cluster has no nodes but Fargate's.
    default: "false"
  fail-on:
    description: The least severity that fails the job, one of error, warning, notice and never.
    default: error
  namespace:
    description: The namespace of workloads that have none.
  cluster:
    description: Check only the cluster with this name.
  var-files:
    description: Terraform var files, written like paths.
  exclude:
    description: Globs for the paths to skip, written like paths.
  fargate-profiles:
    description: Profiles as NAME:NAMESPACE[:k=v,k=v], written like paths.
  eks-cluster:
    description: Read the profiles of this cluster from the EKS API. The job needs AWS credentials.
  region:
    description: The AWS region for eks-cluster.
  fetch:
    description: Download remote charts, Terraform modules and Kustomize bases, and check them. Those that need no credentials are cached between runs.
    default: "false"
  fetch-hosts:
    description: Private hosts that fetch may reach, as HOST or HOST:PORT, written like paths.
  config:
    description: The configuration file, if it is not the nearest .fargatelint.yaml.
  sarif-file:
    description: Also write the findings to this file as SARIF.
  args:
    description: Any other flags of "fargatelint check". Quotes group words; nothing is expanded.
  binary:
    description: A fargatelint binary to use, in place of downloading or building one.

outputs:
  errors:
    description: The number of errors, less those that the base had.
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings, less those that the base had.
    value: ${{ steps.check.outputs.warnings }}
  notices:
    description: The number of notices, less those that the base had and those that only say where a workload will run.
    value: ${{ steps.check.outputs.notices }}
  existing:
    description: The number of findings that the base had too.
    value: ${{ steps.check.outputs.existing }}
  moves:
    description: The number of workloads that the change moves.
    value: ${{ steps.check.outputs.moves }}
  checked:
    description: The number of workloads that were checked.
    value: ${{ steps.check.outputs.checked }}
  unchecked:
    description: The number of things that could put a pod on Fargate or make a profile, and were not checked.
    value: ${{ steps.check.outputs.unchecked }}
  exit-code:
    description: The exit status of fargatelint.
    value: ${{ steps.check.outputs.exit-code }}
  binary:
    description: The path of the binary, for later steps.
    value: ${{ inputs.binary || steps.plan.outputs.binary }}
  markdown-file:
    description: The path of the report as Markdown, for a comment.
    value: ${{ steps.check.outputs.markdown-file }}

runs:
  using: composite
  steps:
    - id: plan
      if: inputs.binary == ''
      shell: bash
      # In a composite action, these contexts are set in env but empty in run.
      env:
        FL_ACTION_REPOSITORY: ${{ github.action_repository }}
        FL_ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/find-binary.sh"

    - id: cache
      if: steps.plan.outputs.missing == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.plan.outputs.binary }}
        key: ${{ steps.plan.outputs.key }}

    # setup-go changes PATH for the caller's later steps too, so it runs only if it has to.
    - if: steps.plan.outputs.missing == 'true' && steps.cache.outputs.cache-hit != 'true' && steps.plan.outputs.has-go != 'true'
      uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
      with:
        go-version: ${{ steps.plan.outputs.go-version }}
        cache: false

    - if: steps.plan.outputs.missing == 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        BINARY: ${{ steps.plan.outputs.binary }}
        CGO_ENABLED: "0"
        GOOS: ""
        GOARCH: ""
        GOFLAGS: -buildvcs=false
        GOWORK: "off"
      run: go -C "$GITHUB_ACTION_PATH" build -ldflags '-s -w' -o "$BINARY" ./cmd/fargatelint

    # Saved before the check, since a post step is skipped when the job fails.
    - if: steps.plan.outputs.missing == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.plan.outputs.binary }}
        key: ${{ steps.plan.outputs.key }}

    # No entry has this key, so the newest one with the prefix is restored.
    - id: sources
      if: inputs.fetch == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/fargatelint-cache/public
        key: fargatelint-public-sources-${{ github.job }}-newest
        restore-keys: fargatelint-public-sources-${{ github.job }}-

    - id: check
      shell: bash
      env:
        FL_BINARY: ${{ inputs.binary || steps.plan.outputs.binary }}
        FL_PATHS: ${{ inputs.paths }}
        FL_DIRECTORY: ${{ inputs.working-directory }}
        FL_BASE: ${{ inputs.base }}
        FL_EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        FL_EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
        FL_ALLOW_MOVES: ${{ inputs.allow-moves }}
        FL_STRICT: ${{ inputs.strict }}
        FL_FARGATE_ONLY: ${{ inputs.fargate-only }}
        FL_FAIL_ON: ${{ inputs.fail-on }}
        FL_NAMESPACE: ${{ inputs.namespace }}
        FL_CLUSTER: ${{ inputs.cluster }}
        FL_VAR_FILES: ${{ inputs.var-files }}
        FL_EXCLUDE: ${{ inputs.exclude }}
        FL_PROFILES: ${{ inputs.fargate-profiles }}
        FL_EKS_CLUSTER: ${{ inputs.eks-cluster }}
        FL_REGION: ${{ inputs.region }}
        FL_FETCH: ${{ inputs.fetch }}
        FL_FETCH_HOSTS: ${{ inputs.fetch-hosts }}
        FL_CONFIG: ${{ inputs.config }}
        FL_SARIF_FILE: ${{ inputs.sarif-file }}
        FL_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/check.sh"

    # A fork's pull request can restore this, so it leaves out private/, which holds what was fetched with credentials.
    - if: >-
        !cancelled() && steps.check.outputs.sources-digest != '' &&
        !endsWith(steps.sources.outputs.cache-matched-key, steps.check.outputs.sources-digest)
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/fargatelint-cache/public
        key: fargatelint-public-sources-${{ github.job }}-${{ steps.check.outputs.sources-digest }}
