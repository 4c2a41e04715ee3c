# Errors of Codex and of the services behind it, model-labelled by cause. Most come from Codex's source, its pinned
# binary and public reports. The rest are written after the wording that OpenAI and Azure are known to use.

# The message of a `turn.failed` event.
turns:
  quota:
    - You’ve hit your usage limit. Upgrade to Pro (https://chatgpt.com/explore/pro), visit https://chatgpt.com/settings/usage to purchase more credits or try again later.
    - You've hit your usage limit. To get more access now, send a request to your admin or try again later.
    - You've hit your usage limit for GPT-5.3-Codex-Spark. Switch to another model now, or try again later.
    - You've hit your usage limit. Upgrade to Plus to continue using Codex, or try again in 2 days 3 hours 4 minutes.
    - Quota exceeded. Check your plan and billing details.
    - "To use Codex with your ChatGPT plan, upgrade to Plus: https://openai.com/chatgpt/pricing."
    - "stream disconnected before completion: You exceeded your current quota, please check your plan and billing details."
    - "stream disconnected before completion: The usage limit has been reached"
    - "rate limit exceeded: Rate limit reached for gpt-5 in organization org-1 on tokens per day (TPD): Limit 900000, Used 899000, Requested 9000."
    - 'unexpected status 429 Too Many Requests: {"error":{"type":"usage_limit_reached","plan_type":"plus"}}'
  credits:
    - "unexpected status 403 Forbidden: your subscription payment is past due. update your payment method: https://ollama.com/settings/billing"
    - 'unexpected status 403 Forbidden: {"code":"INSUFFICIENT_BALANCE","message":"Insufficient account balance"}, url: https://sub2api.demo.com/responses'
    - Your workspace is out of credits. Ask your workspace owner to refill in order to continue.
    - You hit your spend cap set in your workspace. Increase your spend cap to continue.
    - "unexpected status 402 Payment Required: Unknown error"
    - "stream disconnected before completion: Your account is not active, please check your billing details on our website."
    - '{"error":{"message":"Billing hard limit has been reached","code":"billing_hard_limit_reached"}}'
  throttled:
    - "exceeded retry limit, last status: 429 Too Many Requests, request id: 9d36"
    - "stream disconnected before completion: Rate limit reached for organization org-1 on tokens per min (TPM): Limit 250000, Used 250000, Requested 143071. Please try again in 34.337s."
    - "stream disconnected before completion: Your requests to gpt-5 for gpt-5 in East US 2 have exceeded the token rate limit for your current OpenAI S0 pricing tier. To increase your default rate limit, visit: https://aka.ms/oai/quotaincrease."
    - "rate limit exceeded: Please slow down."
  overload:
    - "stream disconnected before completion: Upstream request failed"
    - Selected model is at capacity. Please try a different model.
    - We're currently experiencing high demand, which may cause temporary errors.
    - Flex capacity unavailable.
    - "exceeded retry limit, last status: 500 Internal Server Error"
    - "stream disconnected before completion: Our servers are currently overloaded. Please try again later."
    - "stream disconnected before completion: The server had an error while processing your request. Sorry about that!"
    - "unexpected status 503 Service Unavailable: no healthy upstream"
    - "stream disconnected before completion: The system is currently experiencing high demand and cannot process your request. Your request exceeds the maximum usage size allowed during peak load."
    - "unexpected status 529 <unknown status code>: Unknown error"
  network:
    - "stream disconnected before completion"
    - "stream disconnected before completion: Upstream HTTP/2 stream failed"
    - "stream disconnected before completion: upstream stream closed before a terminal event (last event: response.in_progress)"
    - "Error running remote compact task: timeout waiting for child process to exit"
    - "stream disconnected before completion: IO error: Software caused connection abort (os error 53)"
    - "Connection failed: error sending request"
    - request timed out
    - "stream disconnected before completion: stream closed before response.completed"
    - "stream disconnected before completion: error sending request for url (https://chatgpt.com/backend-api/codex/responses)"
    - "stream disconnected before completion: Transport error: network error: error decoding response body"
    - "stream disconnected before completion: idle timeout waiting for SSE"
    - "stream disconnected before completion: response.failed event received"
    - "stream disconnected before completion: tls handshake eof"
    - "Error while reading the server response: error decoding response body, request id: 1"
    - Responses websocket connection limit reached (60 minutes). Create a new websocket connection to continue.
    - "Failed to refresh token: error sending request for url (https://auth.openai.com/oauth/token)"
    - "unexpected status 408 Request Timeout: Unknown error"
  context:
    - "stream disconnected before completion: request (24071 tokens) exceeds the available context size (8192 tokens), try increasing it"
    - Codex ran out of room in the model's context window. Start a new thread or clear earlier history before retrying.
    - "stream disconnected before completion: Your input exceeds the context window of this model. Please adjust your input and try again."
    - "stream disconnected before completion: Request too large for gpt-5 in organization org-1 on tokens per min (TPM): Limit 30000, Requested 30601. The input or output tokens must be reduced in order to run successfully."
    - 'Error running remote compact task: {"error": {"message": "Too much.", "param": "input", "code": "context_length_exceeded"}}'
    - "unexpected status 413 Payload Too Large: Unknown error"
    - "[StringParam] [input[308].arguments] [string_above_max_length] Invalid 'input[308].arguments': string too long. Expected a string with maximum length 1048576, but got a string with length 1686845 instead."
  cut:
    - "Incomplete response returned, reason: max_output_tokens"
    - "stream disconnected before completion: Incomplete response returned, reason: max_output_tokens"
  filtered:
    - "stream disconnected before completion: This user's access to gpt-5.3-codex-premium-1p-codexswic-ev3 has been temporarily limited for potentially suspicious activity related to cybersecurity. Learn more about our safety mitigations: https://platform.openai.com/docs/guides/safety-checks/cybersecurity"
    - "stream disconnected before completion: Incomplete response returned, reason: content_filter"
    - "This content was flagged for possible cybersecurity risk. If this seems wrong, try rephrasing your request. To get authorized for security work, join the Trusted Access for Cyber program: https://chatgpt.com/cyber"
    - This content was flagged for possible biological risk.
    - This request was blocked due to a misalignment policy violation.
    - "Invalid prompt: your prompt was flagged as potentially violating our usage policy. Please try again with a different prompt."
    - "stream disconnected before completion: Invalid prompt: we've limited access to this content for safety reasons."
    - "stream disconnected before completion: The response was filtered due to the prompt triggering Azure OpenAI's content management policy."
  model:
    - '{"error":{"message":"registry.ollama.ai/library/qwen3-coder:30b does not support tools","type":"api_error","param":null,"code":null}}'
    - '{"error":{"message":"{\"error\":{\"message\":\"The requested tool image_generation is not supported.\",\"code\":\"unsupported_value\",\"param\":\"tools\",\"type\":\"invalid_request_error\"}}\n","type":"error"}}'
    - '{"type":"error","status":400,"error":{ "message": "Tool ''image_generation'' is not supported with gpt-5.3-codex-spark.", "type": "invalid_request_error", "param": "tools", "code": null }}'
    - '{"type":"error","status":400,"error":{"type":"invalid_request_error","message":"The ''gpt-5.6'' model is not supported when using Codex with a ChatGPT account."}}'
    - 'unexpected status 400 Bad Request: {"detail":"Unsupported model"}'
    - "unexpected status 404 Not Found: The model `gpt-5.1-codex` does not exist or you do not have access to it., url: https://api.openai.com/v1/responses"
    - "unexpected status 404 Not Found: Model not found gpt-5.5"
    - "unexpected status 403 Forbidden: Project `proj_1` does not have access to model `gpt-5`"
    - "unexpected status 404 Not Found: The API deployment for this resource does not exist. If you created the deployment within the last 5 minutes, please wait a moment and try again."
    - '{"error":{"message":"Unsupported value: ''xhigh'' is not supported with the ''gpt-5.1'' model.","param":"reasoning.effort","code":"unsupported_value"}}'
    - '{"error":{"message":"Invalid value: ''max''. Supported values are: ''low'' and ''high''.","param":"reasoning.effort","code":"invalid_value"}}'
    - '{"error":{"message":"The following tools cannot be used with reasoning.effort ''minimal'': web_search.","param":"tools"}}'
  outdated:
    - '{"detail":"The ''gpt-5.5'' model requires a newer version of Codex. Please upgrade to the latest app or CLI and try again."}'
    - "Codex on this environment is out of date. Update to 0.119.0-alpha.22 or newer. Current version: 0.116.0"
  schema-refused:
    - '{"error":{"message":"Invalid schema for response_format ''codex_output_schema'': Missing ''model''.","code":"invalid_json_schema"}}'
  invocation:
    - Invalid image in your last message. Please remove it and try again.
  certificate:
    - "stream disconnected before completion: invalid peer certificate: UnknownIssuer"
  suspended:
    - 'unexpected status 402 Payment Required: {"detail":{"code":"deactivated_workspace"}}'
    - "unexpected status 401 Unauthorized: Your OpenAI account has been deactivated, please check your email for more information."
  region:
    - Access blocked by Cloudflare. This usually happens when connecting from a restricted region (status 403 Forbidden)
    - "unexpected status 403 Forbidden: Country, region, or territory not supported"
  eligibility:
    - '{"error":{"message":"Your organization must be verified to stream this model.","param":"stream","code":"unsupported_value"}}'
    - "stream disconnected before completion: Your organization must be verified to generate reasoning summaries."
    - 'unexpected status 403 Forbidden: {"detail":{"code":"invalid_workspace_selected"}}, auth error: 403, auth error code: invalid_workspace_selected'
    - "unexpected status 401 Unauthorized: IP not authorized"
  api-key:
    - "unexpected status 404 Not Found: No active credentials for provider: openai, url: http://127.0.0.1:20128/v1/responses"
    - "unexpected status 401 Unauthorized: Incorrect API key provided: dummy."
    - "unexpected status 401 Unauthorized: You have insufficient permissions for this operation. Missing scopes: api.responses.write."
    - "unexpected status 401 Unauthorized: Access denied due to invalid subscription key or wrong API endpoint."
    - "Missing environment variable: `AZURE_OPENAI_API_KEY`."
  sign-in:
    - '{"error":{"message":"Please sign in again.","type":"server_error"}}'
    - "unexpected status 401 Unauthorized: Missing bearer or basic authentication in header, url: https://api.openai.com/v1/responses"
    - "exceeded retry limit, last status: 401 Unauthorized"
    - Your access token could not be refreshed because your refresh token was already used. Please log out and sign in again.
    - Your access token could not be refreshed because you have since logged out or signed in to another account. Please sign in again.
    - "Failed to refresh token: 401 Unauthorized: Your refresh token has already been used to generate a new access token. Please try signing in again."
    - "stream disconnected before completion: Your authentication token has been invalidated. Please try signing in again."
    - Token data is not available.
  settings:
    - "unexpected status 404 Not Found: Unknown error, url: https://gateway.example.invalid/responses"
    - '{"error":{"code":400,"message":"''type'' of tool must be ''function''","type":"invalid_request_error"}}'
    - '{"error":{"message":"Invalid Value: ''tools''. Function ''image_gen.imagegen'' conflicts with a hosted tool in the same request.","type":"invalid_request_error","param":"tools","code":null}}'
    - '{"error":{"message":"Invalid service_tier argument: The requested service tier is not allowed for this project.","param":"service_tier"}}'
    - "unexpected status 404 Not Found: Resource not found, url: https://example.openai.azure.com/openai/responses"
    - '{"detail":"Instructions are required"}'
    - '{"error":{"type":"invalid_request_error","message":"Invalid type for ''input''"}}'
    - '{"error":{"message":"Missing required parameter: ''tools[0].name''.","param":"tools[0].name"}}'
  bad-request:
    - "unexpected status 404 Not Found: Unknown error, url: https://chatgpt.com/backend-api/codex/responses"
  bad-history:
    - 'Error running remote compact task: {"type": "error","error": {"type": "invalid_request_error","code": "invalid_value","message": "Invalid ''input[284].output[1].image_url''. Expected a valid URL, but got a value with an invalid format.","param": "input[284].output[1].image_url"},"status": 400}'
    - '{"error": {"message": "Invalid type for ''input[61].arguments'': expected an object, but got a string instead.","type": "invalid_request_error","param": "input[61].arguments","code": "invalid_type"}}'
    - 'unexpected status 400 Bad Request: {"error": {"message": "Invalid value: ''other''. Supported values are: ''search'', ''open_page'', and ''find_in_page''.","type": "invalid_request_error","param": "input[522].action.type","code": "invalid_value"}}'
    - 'unexpected status 400 Bad Request: {"error": {"message": "Missing required parameter: ''input[18].id''.","type": "invalid_request_error","param": "input[18].id","code": "missing_required_parameter"}}'
    - '{"error":{"message":"The encrypted content gAAA...GDc= could not be verified.","code":"invalid_encrypted_content"}}'
    - '{"error":{"message":"No tool output found for function call call_1.","param":"input"}}'
    - '{"error":{"message":"Invalid ''input[1943].id'': string too long. Expected a string with maximum length 64, but got a string with length 74 instead.","code":"string_above_max_length"}}'
    - '{"error":{"type":"invalid_request_error","message":"Duplicate item found with id msg_1. Remove duplicate items from your input and try again.","param":"input"},"status":400}'
  host-sandbox:
    - "sandbox error: Landlock was not able to fully enforce all sandbox rules"
  interrupted:
    - interrupted (Ctrl-C). Something went wrong? Hit `/feedback` to report the issue.
  unrecognised:
    - "stream disconnected before completion: This request needs a review by our team."
    - "stream disconnected before completion: Your connection to this workspace is under review."
    - '{"detail":"Bad Request"}'
    - internal error; agent loop died unexpectedly

# All that is printed, on stderr, when Codex fails before a turn.
starts:
  context:
    - 'Error: turn/start: turn/start failed: Input exceeds the maximum length of 1048576 characters. (code -32602), data: {"input_error_code":"input_too_large"}'
  invocation:
    - Not inside a trusted directory and --skip-git-repo-check was not specified.
    - No prompt provided via stdin.
    - "Error: thread/resume: thread/resume failed: thread t-1 already has an active writer (code -32600)"
    - "error: unexpected argument '--ignore-rules' found"
    - "Error: Unknown feature flag: plugins"
  settings:
    - "Error: invalid type: unit variant, expected string only in 'web_search"
    - "Error loading config.toml:\n/home/user/.codex/config.toml:1:5: extra `=`, expected nothing"
    - 'Error loading config.toml: `wire_api = "chat"` is no longer supported.'
    - "Error: Model provider `azure` not found"
    - 'Error finding codex home: CODEX_HOME points to "/none", but that path does not exist'
    - "Error: thread/start: thread/start failed: error creating thread: Fatal error: Failed to initialize session: required MCP servers failed to initialize: x: No such file or directory (os error 2) (code -32603)"
  sign-in:
    - Not logged in. Run `codex login` or set CODEX_API_KEY.
    - ChatGPT login is required, but an API key is currently being used. Logging out.
  host-sandbox:
    - "Error: failed to initialize in-process app-server client: Read-only file system (os error 30)"
    - "Error: failed to initialize sqlite state runtime under /home/user/.codex"
    - "Error: Permission denied (os error 13)"
    - "Error: Missing optional dependency @openai/codex-linux-x64. Reinstall Codex: npm install -g @openai/codex@latest"

# All that a command prints when its sandbox cannot start.
launchers:
  - "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted"
  - "bwrap: No permissions to create a new namespace"
  - "bwrap: Failed to make / slave: Permission denied"
  - "sandbox-exec: sandbox_apply: Operation not permitted"
  - "\nthread 'main' panicked at linux-sandbox/src/linux_run_main.rs:30:9:\nerror running landlock: Sandbox(LandlockRestrict)"
  - "\nthread 'main' (2) panicked at linux-sandbox/src/launcher.rs:43:13:\nbubblewrap is unavailable: no system bwrap was found on PATH"
  - "error applying legacy Linux sandbox restrictions: Sandbox(LandlockRestrict)"
  - "sandbox error: seccomp setup error"

# Lines of Codex's log, on stderr, about a command that never reaches the stream.
spawns:
  - "error=apply_patch verification failed: Failed to read file to update /work/a.ts: fs sandbox helper failed with status exit status: 71"
  - "error=failed to spawn code-mode host /usr/bin/codex-code-mode-host: host executable was not found"
  - 'error=exec_command failed: CreateProcess { message: "Rejected(\"Failed to create unified exec process: No such file or directory (os error 2)\")" }'
  - 'error=exec_command failed for `/bin/zsh -lc pwd`: CreateProcess { message: "Rejected(\"Failed to create unified exec process: No such file or directory (os error 2)\")" }'
  - 'error=exec_command failed for `/bin/bash -lc pwd`: SandboxDenied { message: "bwrap: setting up uid map: Permission denied\n" }'
