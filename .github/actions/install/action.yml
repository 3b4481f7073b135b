name: Install gkehook
description: Downloads a release of gkehook, verifies its checksum, and puts it on PATH.

inputs:
  version:
    description: A release's tag. The default is the one that this action is used at.
    default: ""

runs:
  using: composite
  steps:
    - if: runner.os != 'Windows'
      shell: sh
      env:
        GKEHOOK_DOWNLOAD_URL: ${{ github.server_url }}/${{ github.action_repository }}/releases/download/${{ inputs.version || github.action_ref }}
        GKEHOOK_INSTALL_DIR: ${{ runner.temp }}/gkehook
      run: |
        sh "$GITHUB_ACTION_PATH/../../../scripts/install.sh"
        echo "$GKEHOOK_INSTALL_DIR" >>"$GITHUB_PATH"
    - if: runner.os == 'Windows'
      shell: pwsh
      env:
        GKEHOOK_DOWNLOAD_URL: ${{ github.server_url }}/${{ github.action_repository }}/releases/download/${{ inputs.version || github.action_ref }}
        GKEHOOK_INSTALL_DIR: ${{ runner.temp }}/gkehook
      run: |
        & "$env:GITHUB_ACTION_PATH/../../../scripts/install.ps1"
        Add-Content -Path $env:GITHUB_PATH -Value $env:GKEHOOK_INSTALL_DIR
