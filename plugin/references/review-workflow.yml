# Reviews each pull request with Claude Code and Codex, and posts the result. Copy it to .github/workflows/.
# Store the two API keys as secrets, and set the variable AGY_DISPATCH_PACKAGE to git+URL#COMMIT of agy-dispatch.
# The job that runs the models cannot write to GitHub, and the job that writes has no model and no API key.
# Neither runs the pull request's code. A fork is skipped, because a stranger's text could steer a reviewer that
# holds your keys, so do not change the trigger to pull_request_target.
name: Review
on: pull_request
permissions: {}
concurrency:
  group: review-${{ github.event.number }}
  cancel-in-progress: true
env:
  PR: ${{ github.event.number }}
  PACKAGE: ${{ vars.AGY_DISPATCH_PACKAGE }}

jobs:
  review:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          fetch-depth: 0
          persist-credentials: false
      - run: >
          npm install --global --allow-git=all --allow-scripts=@anthropic-ai/claude-code
          "$PACKAGE" @anthropic-ai/claude-code @openai/codex
      - name: Let Codex's sandbox make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: agy-dispatch review --pr "$PR" --legs claude,codex
        env:
          GH_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: receipts
          path: .git/agy-dispatch/receipts.jsonl
          include-hidden-files: true
          retention-days: 1

  comment:
    needs: review
    if: ${{ !cancelled() && needs.review.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: receipts
          path: .git/agy-dispatch
      - run: npm install --global --allow-git=all "$PACKAGE"
      - run: agy-dispatch comment --pr "$PR"
        env:
          GH_TOKEN: ${{ github.token }}
