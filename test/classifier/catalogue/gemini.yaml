# Gemini CLI's failures, under the classification that each must get.
# `api` is an API's message as the result wraps it, with the error's class in `type`. `event` is an error event,
# `stderr` is what is printed, and `said` is text that the model streamed first.

oauth-env:
  - api: Permission denied on resource project default.
  - stderr: "Error authenticating: IneligibleTierError: This client is no longer supported for Gemini Code Assist for individuals. To continue using Gemini, please migrate to the Antigravity suite of products: https://antigravity.google"
    reason: no longer serves
  - api: This client is no longer supported for Gemini Code Assist for individuals.
    reason: no longer serves
  - stderr: "Failed to sign in. Message: Your current account is not eligible for Gemini Code Assist for individuals because it is not currently available in your location."
    reason: region
  - stderr: When using Gemini API, you must specify the GEMINI_API_KEY environment variable.
  - stderr: "Please set an Auth method in your /home/user/.gemini/settings.json or specify one of the following environment variables before running: GEMINI_API_KEY, GOOGLE_GENAI_USE_VERTEXAI, GOOGLE_GENAI_USE_GCA"
  - stderr: Manual authorization is required but the current session is non-interactive.
  - stderr: Authentication consent could not be obtained.
  - stderr: Invalid auth method selected.
  - api: API key not valid. Please pass a valid API key.
  - api: API key expired. Please renew the API key.
  - api: Your API key was reported as leaked. Please use another API key.
  - api: API keys are not supported by this API. Expected OAuth2 access token or other authentication credentials that assert a principal.
  - api: Request had invalid authentication credentials.
  - api: Could not load the default credentials.
  - api: invalid_grant
  - api: The caller does not have permission
  - api: User location is not supported for the API use.
  - api: This service has been disabled in this account for violation of Terms of Service.
  - { type: ValidationRequiredError, api: One more step. }
  - { type: AccountSuspendedError, api: The service is unavailable. }
  - { type: FatalAuthenticationError, api: OAuth state mismatch. }
  - api: No.
    stderr: 'Error when talking to Gemini API Full report available at: /tmp/report.json _ApiError: {"error":{"code":401,"message":"No."}}'

cli-subscription-cap:
  - api: You have exhausted your daily quota on this model.
  - api: You have exhausted your capacity on this model. Your quota will reset after 8h44m7s.
  - api: You exceeded your current quota, please check your plan and billing details.
  - api: "You exceeded your current quota.\n* Quota exceeded for metric: generativelanguage.googleapis.com/generate_content_free_tier_requests, limit: 0, model: gemini-2.5-pro\nPlease retry in 20.04466179s."
  - api: '{"error":{"message":"{\n \"error\": {\n \"code\": 429,\n \"message\": \"You exceeded your current quota.\",\n \"quotaId\": \"GenerateRequestsPerDayPerProjectPerModel-FreeTier\",\n \"retryDelay\": \"31s\"}}","code":429}}'
  - api: Your prepayment credits are depleted.
  - api: Your project has exceeded its monthly spending cap.
  - api: No more.
    stderr: "Error when talking to Gemini API Full report available at: /tmp/report.json TerminalQuotaError: No more."

server-capacity:
  - event: Model stream ended without a finish reason.
  - event: The model returned an empty response with no text or thoughts. This may be a transient API issue; please try again.
  - api: "Resource has been exhausted (e.g. check quota).]\nPlease wait and try again later. To increase your limits, request a quota increase through AI Studio, or switch to another /auth method"
  - api: Resource exhausted. Please try again later.
  - api: You have exhausted your capacity on this model. Your quota will reset after 2s.
  - api: "You exceeded your current quota.\n* Quota exceeded for metric: generate_content_free_tier_requests, limit: 10\nPlease retry in 20.1s."
  - { type: TerminalQuotaError, api: No capacity available for model gemini-3-flash-preview on the server }
  - { type: RetryableQuotaError, api: Slow down. }
  - api: The model is overloaded. Please try again later.
  - api: This model is currently experiencing high demand.
  - api: Internal error encountered.
  - api: "exception TypeError: fetch failed sending request"
  - api: Incomplete JSON segment at the end
  - api: Premature close
  - api: terminated
  - api: "Please submit a new query to continue with the Flash model."

config-conflict:
  - api: models/gemini-9 is not found for API version v1beta.
  - api: Requested entity was not found.
  - api: "request to https://oauth2.googleapis.com/token failed, reason: unable to get local issuer certificate"
  - { type: FatalTurnLimitedError, api: Reached max session turns for this session. }
  - { event: Maximum session turns exceeded, status: success }
  - stderr: Gemini CLI is not running in a trusted directory. To proceed, either use `--skip-trust`, or trust this directory in interactive mode.
  - stderr: This account requires setting the GOOGLE_CLOUD_PROJECT or GOOGLE_CLOUD_PROJECT_ID env var.
  - stderr: "Error in /home/user/.gemini/settings.json: Unexpected token\nPlease fix the configuration file(s) and try again."
  - stderr: The enforced authentication type is 'vertex-ai', but the current type is 'gemini-api-key'.
  - stderr: "Unknown arguments: output-format, outputFormat"
  - stderr: "Error resuming session: No previous sessions found for this project."
  - stderr: GEMINI_SANDBOX is true but failed to determine command for sandbox; install docker or podman

token-limit:
  - api: The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).
  - api: "Request payload size exceeds the limit: 20971520 bytes."

truncated-answer:
  - event: Model response was truncated because it exceeded the token limit. Try using /compress to free up context space.

vendor-error:
  - event: The model returned reasoning thoughts but no final response text. If your context window is near capacity, try using /compress.
  - event: The model response was blocked due to safety settings.
  - event: The model response was blocked due to recitation/copyright filters.
  - event: The model response was blocked due to other policy settings.
  - event: Model stream ended with malformed function call.
  - { event: "Loop detected, stopping execution", status: success }
  - { event: "Loop detected, stopping execution", status: success, said: I will look again. }
  - { api: The model is overloaded., said: The first half }
  - api: Function call is missing a thought_signature in functionCall parts.
  - { type: FatalCancellationError, api: Operation cancelled. }

extraction-error:
  - status: success

ok:
  - { status: success, said: '"Loop detected" and "[API Error: fetch failed]" are two of its messages.' }
  - status: success
    said: Hello.
    stderr: "Attempt 1 failed with status 503. Retrying with backoff... The model is overloaded."
