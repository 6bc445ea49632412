# A job for .gitlab-ci.yml. Set FARGATELINT_REPOSITORY to the git URL of your copy of fargatelint.
fargatelint:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # The merge request widget compares with this branch's report. Here everything
    # is checked, so old faults are shown but do not stop the pipeline.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      allow_failure: true
  variables:
    GIT_DEPTH: "0"
  script:
    - git clone --depth 1 "$FARGATELINT_REPOSITORY" /tmp/fargatelint
    - go -C /tmp/fargatelint install ./cmd/fargatelint
    # A merged results pipeline runs on a merge into the newest commit of the target, so that is its base.
    # Code Quality would take a finding that is left out for one that was fixed.
    - >-
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA};
      fargatelint check ${base:+--base=$base}
      --show-existing --output gitlab=code-quality.json --output junit=fargatelint.xml
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
      junit: fargatelint.xml
