# Wordings of Codex's own. The format is that of common.yaml, which holds the rest.

context:
  - match: '\bran out of room\b'
    source: Codex 0.177.3
    sample: Codex ran out of room in the model's context window. Start a new thread or clear earlier history before retrying.
