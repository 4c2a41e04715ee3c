name: Rehearsal

# Our tests have only a stand-in for agy. This tries our flags on the newest real one, with no account or secret.
on:
  schedule:
    - cron: "41 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  agy:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        # Naming the shell turns on pipefail, so that a failed download fails its step.
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Install the newest agy with Google's installer
        run: |
          curl --fail --silent --show-error --location https://antigravity.google/cli/install.sh | bash
          echo "$HOME/.local/bin" >> "$GITHUB_PATH"
      # This exits 1 if agy is not confined, and also if it is missing or nothing was proved.
      - name: Rehearse the plugin that users install
        run: plugin/bin/agy-dispatch doctor --rehearse --vendor agy
