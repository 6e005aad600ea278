name: sandline
description: Check what Claude Code's settings let through, and show how a pull request changes that.
inputs:
  directory:
    description: The folder whose projects are checked.
    default: .
  base:
    description: The commit to compare with. Without one, nothing is compared.
    default: ${{ github.event.pull_request.base.sha }}
  strict:
    description: With "true", also fail on anything that sandline could not read.
    default: "false"
  fail-on-widening:
    description: With "true", fail if the change lets more through.
    default: "false"
runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        DIRECTORY: ${{ inputs.directory }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        FAIL_ON_WIDENING: ${{ inputs.fail-on-widening }}
