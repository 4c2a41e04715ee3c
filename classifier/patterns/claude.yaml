# Wordings of Claude Code's own. The format is that of common.yaml, which holds the rest.

filtered:
  - match: "^stop_reason refusal$"
    source: composed
    sample: stop_reason refusal

throttled:
  - match: 'would exceed~\brate limit'
    source: Claude Code 2.1.358
    sample: "API Error: Request rejected (429) · This request would exceed your rate limit. Please try again later."
