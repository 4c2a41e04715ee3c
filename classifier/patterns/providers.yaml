# Wordings of the clouds, gateways and local model servers that any vendor's CLI can be pointed at.
# The format is that of common.yaml. Many of these arrive with a status that says nothing of the cause.

filtered:
  - match: '\b(limited|blocked|restricted|flagged)\b~\b(suspicious|unusual) activity|(blocked|rejected|intervened)~\bguardrail|guardrail[ _]intervened|violated guardrail|data_inspection_failed|(unsafe or sensitive|inappropriate) content|content exists risk'
    source: OpenAI, public report
    sample: This user's access to gpt-5.3-codex has been temporarily limited for potentially suspicious activity related to cybersecurity.
  - match: "敏感(内容|词|信息)|内容(违规|审核)"
    source: composed
    sample: "系统检测到输入或生成内容可能包含不安全或敏感内容"

model:
  - match: "model identifier is invalid|on-demand throughput|model use case details|enable this model|model access is denied|not allowed to use publisher model|deployment ?not ?found|deployment for this resource does not exist|marked by provider as legacy|reached the end of its life"
    source: Bedrock, Vertex AI and Foundry, public reports
    sample: The provided model identifier is invalid.
  - match: '(does not|doesn.t) support (tools|tool (use|call)|function call|thinking|reasoning|chat|streaming)|\b(not|isn.t) (supported|available) (for|on|by|with) (the |this )(selected |requested )?model\b|\bmodel not exist|supported (api )?model names'
    source: Ollama, public report
    sample: registry.ollama.ai/library/qwen3-coder:30b does not support tools
  # A refused limit on the answer's length is no cut answer.
  - match: '(invalid|range of) max_?(completion_|output_)?tokens|\bmax_(completion_|output_)?tokens\W{1,3}(is too large|must be|should be)'
    source: DeepSeek, public report
    sample: Invalid max_tokens value, the valid range of max_tokens is [1, 8192]
  - match: '\btool \S+ is not supported'
    source: OpenAI, public report
    sample: Tool 'image_generation' is not supported with gpt-5.3-codex-spark.
  # A local server cannot load the model, or cannot put the request into the model's own format.
  - match: "no models? (is |are )?loaded|(failed|unable) to load (the )?model(?!s|[ _](catalog|config|list))|model requires more system memory|jinja (exception|template)|generate parser for this template|failed to parse grammar|requires --(jinja|enable-auto-tool-choice)"
    source: llama.cpp, public report
    sample: "Unable to generate parser for this template. Automatic parser generation failed"
  - match: "模型(不存在|未找到)|无可用渠道|无权(访问|使用)模型"
    source: composed
    sample: "模型不存在，请检查模型代码。"

throttled:
  # Bedrock's "too many tokens" is a rate, not a size.
  - match: 'too many (tokens|requests|connections), please wait|throttlingexception(?!.*per day)|rate limit of \d+ per \d\d?s\b|\b(high|too much) concurrency|concurrency limit'
    source: Bedrock, public report
    sample: Too many requests, please wait before trying again.
  # Many gateways answer in Chinese.
  - match: "(请求|访问|调用)(过于|太)频繁|并发(数)?(过高|超)|速率限制|请求数限制|限流"
    source: composed
    sample: "您的请求过于频繁"

credits:
  - match: '\b(payment|subscription|invoice|account)\b~\b(past due|overdue|in arrears)|\b(plan|package|subscription|trial) (has )?expired|insufficient (account|user)[ _](balance|quota)|credit_balance|\barrearage\b|余额不足|额度(不足|已用尽)'
    source: Ollama, public report
    sample: your subscription payment is past due. update your payment method

context:
  - match: "exceeds? (the )?(available )?context size|exceed_context_size|context size has been exceeded|exceeded model token limit|longer than the maximum model length|range of input length should be|model_max_prompt_tokens_exceeded"
    source: llama.cpp, public report
    sample: request (24071 tokens) exceeds the available context size (8192 tokens), try increasing it
  - match: "(上下文|输入|prompt) ?(长度)?(过长|超长|超过|超出)"
    source: composed
    sample: "Prompt 超长"

suspended:
  - match: 'not comply with~\bfair us(e|age) policy'
    source: Z.ai, public report
    sample: Your account's current usage pattern does not comply with the Fair Usage Policy, and your request frequency has been limited.

overload:
  - match: "bedrock is unable to process|unexpected error during processing|all upstreams failed|web server is (down|returning)"
    source: Bedrock, public report
    sample: Bedrock is unable to process your request.
  - match: "no available (accounts|channel)|upstream (request failed|error)"
    source: a gateway, public report
    sample: Upstream request failed
    wrapper: true
  - match: "负载已饱和|访问量过大|(服务|系统|服务器)繁忙|无可用(账号|账户)"
    source: composed
    sample: "当前分组上游负载已饱和，请稍后再试"
    wrapper: true
  - match: '\b(catalog|route|deployment|config\w*) (has )?changed\W+(please )?(try again|retry)|\bmodel is (still )?(loading|warming)|\bloading model\b|\bqueue is full'
    source: Ollama, public report
    sample: "Claude model catalog changed; try again"
    wrapper: true

eligibility:
  - match: 'not authorized to perform|accessdeniedexception|\bpermission "…" denied on resource|not have permission to use'
    source: Bedrock, composed
    sample: "User: dev is not authorized to perform: bedrock:InvokeModel"

api-key:
  - match: "(invalid|missing) subscription key|key based authentication is disabled|lacks the required data action|no active credentials"
    source: Azure, public report
    sample: Access denied due to missing subscription key.
  - match: "无效的?令牌|令牌(已过期|无效|验证失败)|密钥(无效|错误)"
    source: composed
    sample: "无效的令牌"

sign-in:
  - match: 'security token~invalid|\bsso session\b|signature expired|credential resolve timed out|failed to (acquire|resolve)~credentials|request signature we calculated'
    source: Bedrock, public report
    sample: The security token included in the request is invalid.

settings:
  # The base URL names a server, or a path on it, that does not serve this API.
  - match: '\b404\b~\b(page not found|invalid url)|404 (not found: )?resource not found|\bmethod not allowed|\bcannot POST\b|unexpected endpoint or method|api_not_supported|requested api is~not supported'
    source: Ollama, public report
    sample: "API Error: 404 404 page not found"
  - match: '\bprovider (\S+ )?not (found|configured)|\bregion (setting )?(is )?(missing|not set)'
    source: a gateway, public report
    sample: "provider not found: provider '' not found in registry"
  # A gateway, or a model of another maker, may lack a part of the API that the CLI uses.
  - match: '\b(unknown|unsupported|unrecognized) (request )?(parameter|tool type)\b|only supports function tools|of tool must be|UnsupportedParamsError|does not support parameters|failed to deserialize the JSON body|(unexpected|unsupported|unknown|invalid) (message )?role\b(?! arn)|\brole (must|should) be (either|one of|user|assistant|"…")'
    source: llama.cpp, public report
    sample: "'type' of tool must be 'function'"
  # With no other words, these statuses mean that the address does not serve this API or this model.
  - match: '\b(api error:|unexpected status|upstream_status: http) (404|405|410|415|501)\b'
    source: Codex, public report
    sample: "unexpected status 404 Not Found: Unknown error"
    wrapper: true
  - match: '\btools(\.\w+|\[\d+\])|\bmax(imum)?( of)? \d+ tools|too many tools|\btool_choice\b|\$(ref|defs)\b|\b(parameter|role|option)s?\b~\b(is|are)(n.t| not) (enabled|supported|allowed|permitted)|\bmust be one of|\b(unsupported|unknown)_(parameter|value)|unrecognized request argument|unexpected keyword argument|不支持'
    source: a gateway, public report
    sample: "tools.function.parameters.type is required"
    wrapper: true
  # A gateway serves only certain clients.
  - match: 'unapproved channel|invalid (claude code|codex) request|only (accepts|allows|available)~\b(clients?|cli|coding agents)\b|third-party clients|client (is )?not allowed'
    source: a gateway, public report
    sample: "Illegal API invocation from an unapproved channel"
    wrapper: true

bad-history:
  - match: 'assistant message prefill|must end with a user message|reasoning_content\b~\b(missing|passed back)|missing\b~reasoning_content|must be followed by tool messages|must be a response to a prece+ding message|roles must alternate'
    source: Anthropic, public report
    sample: This model does not support assistant message prefill. The conversation must end with a user message.
  - match: '\btool_(call|use)_ids?\b|\b(messages|input|contents)(\.|\[)\d+|invalid input type|previous[ _]response\b.{0,90}not[ _]found|\bcompaction\b~\b(expected|failed)|\btool (call|result)s?\b~\b(not (found|match|follow)|missing)'
    source: a gateway, public report
    sample: "The request failed because it is missing messages.tool_call_id"
    wrapper: true

bad-request:
  - match: 'improperly formed request|malformed (input )?request|unable to submit request|cannot unmarshal|\bsupported (values|types) are|unsupported (mime|media|content|file)[ _]type|\bmime[ _]?type\b~\bnot supported|\bconvert_request_failed|\bValidationException\b|\bvalidation errors? (for|detected)|should (match pattern|have at (least|most))|must match (the )?(pattern|regex)|required (key|oneof|property)|document has no pages|\binput should be|\bfield required|failed to (parse|read) (the )?request body|参数(有误|错误|非法)|请求格式'
    source: a gateway, public report
    sample: "Improperly formed request."
    wrapper: true

quota:
  - match: "使用上限|(配额|额度|限额)(已)?(用完|耗尽|超限)|套餐已(到期|过期)"
    source: composed
    sample: "已达到 5 小时的使用上限"
