# Wordings of Gemini CLI's own, and of the APIs behind it. The format is that of common.yaml, which holds the rest.

filtered:
  - match: "response was blocked due to|stream ended due to (safety|recitation|other) settings"
    source: Gemini CLI 0.72.0
    sample: The model response was blocked due to other policy settings.

plan-not-served:
  - match: 'no longer supported for Gemini Code Assist|migrate to the\s+Antigravity|\bUNSUPPORTED_CLIENT\b'
    source: Gemini CLI 0.58.0, public report
    sample: "IneligibleTierError: This client is no longer supported for Gemini Code Assist for individuals."

model:
  - match: 'Requested entity was not found|\bModelNotFoundError\b|publisher model\b.*\bnot (found|servable)|unexpected model name format|\b(thinking\w*|function calling|developer instruction)\b~\bnot (supported|enabled)\b~\bmodels?\b|model does not support(?! assistant)'
    source: Gemini CLI 0.17.0, public report
    sample: "[API Error: Requested entity was not found.]"

invocation:
  - match: '^Unknown arguments?:|^Invalid values:|^No input provided via stdin|^Cannot use both\b|flag cannot be used when|^Error (starting|resuming) session|error processing the @ command'
    source: Gemini CLI 0.72.0
    sample: "Unknown arguments: output-format, outputFormat"

certificate:
  - match: "unable to get (local )?issuer certificate|unable to verify the first certificate|UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF)|SELF_SIGNED_CERT"
    source: composed
    sample: "request to https://oauth2.googleapis.com/token failed, reason: unable to get local issuer certificate"

host-sandbox:
  - match: "Missing sandbox command|failed to determine command for sandbox|Sandbox image~(is missing|could not be pulled)|JavaScript heap out of memory|^SyntaxError: Invalid regular expression flags|^ReferenceError: File is not defined"
    source: Gemini CLI 0.72.0
    sample: GEMINI_SANDBOX is true but failed to determine command for sandbox; install docker or podman

throttled:
  - match: '\bResource exhausted\. Please try again later'
    source: composed
    sample: Resource exhausted. Please try again later.
  # Gemini CLI gave up on a model that kept answering with status 429.
  - match: "submit a new query to continue with"
    source: Gemini CLI, public report
    sample: "[API Error: Please submit a new query to continue with the Flash model.]"
    wrapper: true

context:
  - match: 'token count is \d+ but model only supports|exceed the (remaining )?context window'
    source: composed
    sample: Unable to submit request because the input token count is 1200000 but model only supports up to 1048576.

cut:
  - match: '^finishReason \w+$'
    source: composed
    sample: finishReason MAX_TOKENS

network:
  - match: '\bfetch failed\b|Incomplete JSON segment|Premature close|\bAPI Error: terminated\b|\bUND_ERR_\w+|\b(Headers|Body|Connect) Timeout Error|socket disconnected before'
    source: Gemini CLI, public report
    sample: "[API Error: exception TypeError: fetch failed sending request]"

damaged-reply:
  - match: "^Invalid stream|Model stream ended (with (an )?empty|without)|model returned an empty response"
    source: Gemini CLI, public report
    sample: "Invalid stream: The model returned an empty response or malformed tool call."

api-key:
  - match: 'must specify the GEMINI_API_KEY|GEMINI_API_KEY environment variable not found|\bAPI_KEY_(INVALID|\w+_BLOCKED)|API keys are not supported by this API|allow unregistered callers'
    source: Gemini CLI 0.72.0
    sample: When using Gemini API, you must specify the GEMINI_API_KEY environment variable.

sign-in:
  - match: 'Please set an Auth method|Invalid auth method selected|Authentication (consent could not|cancelled)|Opening authentication page|Could not authenticate using|Failed to (log|sign) ?in\b|default credentials\b~\b(not found|missing)'
    source: Gemini CLI 0.72.0
    sample: Invalid auth method selected.

settings:
  - match: 'not running in a trusted directory|Please fix the configuration file|\bauth(entication)? type\b~\benforced|enforced authentication type|When using Vertex AI, you must specify|Invalid custom base URL|YOLO mode is disabled|(max|Maximum) session turns'
    source: Gemini CLI 0.72.0
    sample: Gemini CLI is not running in a trusted directory.

model-slip:
  - match: "^Loop detected|Model stream ended|returned reasoning thoughts but no|thought[ _]signature|number of function response parts|function (call|response) turn comes immediately"
    source: Gemini CLI 0.72.0
    sample: Loop detected, stopping execution

interrupted:
  - match: '\bOperation cancelled\b'
    source: Gemini CLI 0.72.0
    sample: "[API Error: Operation cancelled.]"

denied:
  - match: "denied by policy|not in the allowed commands|not found in registry|requires user confirmation"
    source: Gemini CLI, public report
    sample: 'Tool execution for "notify_user" denied by policy.'
    wrapper: true
