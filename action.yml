name: callvet policy gate
description: Tests a repository's agent policies, and fails if a pull request loosens them or the hook's registration.

inputs:
  policies:
    description: The policy files, with spaces between them.
    default: .claude/callvet.toml
  hook-flags:
    description: The flags that the registration is meant to have, as given to `callvet install --project`.
    default: ""
  install:
    description: Build callvet from this action's own revision. With `false`, the one on the PATH is used.
    default: "true"

runs:
  using: composite
  steps:
    - name: Install callvet
      if: inputs.install == 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH"
    - name: Test the policies and the registration, and refuse a looser policy
      shell: bash
      env:
        POLICIES: ${{ inputs.policies }}
        HOOK_FLAGS: ${{ inputs.hook-flags }}
      run: |
          callvet check --strict --format github $POLICIES
          callvet doctor --project $HOOK_FLAGS
          base=$RUNNER_TEMP/base
          cp -RP . "$base"
          git -C "$base" checkout --quiet --force --detach HEAD^
          git -C "$base" submodule --quiet sync --recursive
          git -C "$base" submodule --quiet update --init --recursive --force --checkout
          git -C "$base" clean --quiet -ffdx
          for policy in $POLICIES; do
            old=$base/$policy
            [ -e "$old" ] || [ -L "$old" ] || old=/dev/null
            callvet diff "$old" "$policy" --fail-on-loosen --format markdown >> "$GITHUB_STEP_SUMMARY"
          done
