interface:
  short_description: "Have a worker fix the blockers of the latest review: [FINDING...] [--verify COMMAND]"
policy:
  allow_implicit_invocation: false
