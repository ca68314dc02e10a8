# Copy this job into .gitlab-ci.yml, add what your checks need, and turn on "Pipelines must succeed".
# A merge request can edit that file, so put it and harness/ under CODEOWNERS.
riegel-gate:
  image: node:22
  timeout: 60 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    # - npm ci
    - |
        base=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
        gate=$(mktemp -d)
        git fetch -q origin "+refs/heads/$base:refs/remotes/origin/$base"
        # The target branch's gate judges, and not the merge request's own.
        GIT_INDEX_FILE="$gate/index" git --work-tree="$gate" checkout -q "refs/remotes/origin/$base" -- harness
        if [ -f "$gate/harness/scripts/gate.ts" ]; then npm install --prefix "$gate/harness"; fi
        sh "$gate/harness/riegel" gate --ci --root .
