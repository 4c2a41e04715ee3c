# What only agy says. The format is described in common.yaml.

denied:
  - match: 'auto-denied|headless mode cannot prompt|user denied permission|permission check failed|permission denied for \w+\(|deny rule|denied by (a )?pre-tool hook|requires? (user )?approval'
    source: agy 1.5.13
    sample: 'jetski: no output produced — a tool required the "command" permission that headless mode cannot prompt for, so it was auto-denied.'

tool-fault:
  - match: 'error executing cascade step|cortex tool \w+:|invalid tool call error|\(invalid_args\)|expected pending tool step|could not find doneCh'
    source: agy 1.1.17
    sample: 'error executing cascade step: CORTEX_STEP_TYPE_GENERIC: recipient "main" not found'

model:
  - match: 'neither PlanModel nor RequestedModel|must specify a valid model|--effort\b~(not supported|is refused|must be)'
    source: composed
    sample: --effort is not supported for this model
  - match: "requested entity was not found"
    source: agy, public report
    sample: "NOT_FOUND (code 404): Requested entity was not found."
    wrapper: true

agent:
  - match: 'unknown agent|\bagent "…" (was )?not found|MCP load failed|not found in registry|unknown component|tool name conflict'
    source: agy 1.2.11
    sample: 'failed to construct executor: failed to resolve components: unknown component: tool "glob" not found in registry'
  - match: "failed to construct executor"
    source: composed
    sample: "failed to construct executor: zork"
    wrapper: true

invocation:
  - match: 'took "…" as its prompt|empty prompt|stream input (message|content)|decode stream input|answered by the CLI itself|(unavailable|not (available|supported)) (with --|in (print|headless) mode)'
    source: agy 1.5.17
    sample: 'stream input content block type "image" is not supported (only "text")'

outdated:
  # The server sends the templates of the prompt, and they may name a field that an old build lacks.
  - match: "failed to (load|execute|render|parse) (prompt )?template|can.t evaluate field"
    source: Antigravity, public report
    sample: "failed to load template for section communication_style"

settings:
  - match: 'modelProvider is set to|\b(workspace|folder|directory) is not trusted|untrusted workspace|\bconversation "…" (was )?not found'
    source: composed
    sample: the workspace is not trusted

host-sandbox:
  - match: "failed to start (the )?language server|waiting for (the )?language server"
    source: Antigravity, public report
    sample: "Failed to start language server: Error: Timed out waiting for language server start"
    wrapper: true

overload:
  - match: "backend returned an empty|must be positive, got 0|database is locked"
    source: agy, public report
    sample: "failed to start conversation: backend returned an empty conversation id"
  - match: "retryable error from model provider|model unreachable"
    source: agy, public report
    sample: "Encountered retryable error from model provider: Agent execution terminated due to error"
    wrapper: true
  - match: '\bfailed to send\W+please try again'
    source: Antigravity, public report
    sample: "Failed to send, please try again later"
    wrapper: true

vendor-timeout:
  - match: "print[ _-]timeout (of [0-9a-z.]+ )?(after|expired|reached|exceeded|elapsed)|^(error: )?context deadline exceeded$|time(out|d out) waiting for (a |the )?response"
    source: agy 1.2.2
    sample: "[agy] print timeout after 12s with turn in progress; returning partial output"

eligibility:
  - match: "eligibility check failed"
    source: agy 1.0.1
    sample: "Eligibility check failed"
    wrapper: true
