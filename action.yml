name: cllint
description: Check OpenCL C kernels, and show the findings as annotations
inputs:
  args:
    description: Paths and options for `cllint check`, with quotes and wildcards as in a shell
    default: .
  fail-on:
    description: The lowest severity that fails the step (error, warning or info)
    default: error
runs:
  using: composite
  steps:
    - name: Name the build
      id: build
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        digest=$(find . -type f -not -path './.git/*' -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
        echo "key=cllint-$RUNNER_OS-$RUNNER_ARCH-$digest" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/cllint
        key: ${{ steps.build.outputs.key }}
    - name: Build cllint
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/build.sh"
    - name: Check
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/check.sh"
