# Kinds of cause as any vendor may word them, keyed by the causes in ../causes/stated.ts, which also ranks them.
# `match` is a regular expression without regard to case; `~` is a gap of up to 60 characters on one line.
# Quoted text, links and paths are blanked before matching. A test holds each pattern to its sample.
# "composed" marks a sample written here to show a rewording; the others are vendors' own strings.
# `wrapper: true` marks words that are very general, or often enclose another error. They count only when nothing else names a cause.
# Words that only restate status 429 or 500 do not belong here: a learned rule must be able to refine those.

prompt-blocked:
  - match: '\b(UserPromptSubmit|BeforeAgent|prompt|operation)\b~\b(blocked|stopped|denied|rejected) by (a |the )?(\S+ )?hook\b|\b(UserPromptSubmit|BeforeAgent) hook\b~\b(blocked|stopped|denied)|^agent execution (blocked|stopped)\b'
    source: Claude Code 2.1.358
    sample: "UserPromptSubmit operation blocked by hook: no secrets"

filtered:
  - match: '(blocked|flagged|filtered|rejected|stopped|refused)~\b(safety|content (filter|polic|moderation)|filters\b|usage polic|recitation)'
    source: agy, public report
    sample: Your previous response was blocked by content safety filters
  - match: 'prohibited[ _](use|content)|contains sensitive words|(finish|block)[ _]?reason\W{1,4}(safety|recitation|blocklist|spii)|\b(safety|content)[ _]filter'
    source: agy, public report
    sample: This output contains sensitive words that violate Google's Generative AI Prohibited Use policy
  - match: 'violat\w+~\b(usage|content) polic|content[ _]?(policy[ _]?violation|management policy)|\b(input|prompt|content) was flagged'
    source: Claude Code, public report
    sample: "Claude Code is unable to respond to this request, which appears to violate our Usage Policy."
  - match: '\b(suspicious|abusive|unusual) activity|safety mitigations|\bflagged (for|as) (possibl|potential)|\b(safeguards|safety measures)~flagged|responsible ?ai ?(polic|practice)|\bmodel armor\b'
    source: OpenAI, public report
    sample: "This user's access has been temporarily limited for potentially suspicious activity related to cybersecurity."

model:
  - match: '\b(invalid|unknown|unsupported|unrecognized|no such) (model|effort|reasoning effort)\b(?! (output|response))'
    source: agy 1.5.17
    sample: 'invalid model selection (--model "x" --effort ""): model x is not recognized as a known model'
  - match: '\bmodels?\b(?! (output|response|returned|produced|called))~\b(not (be )?found|does not exist|may not exist|is unsupported|not recognized|is not supported(?! in (your|this) (location|region|country))|no longer (available|supported)|(been|is) (retired|deprecated|discontinued)|(?<!temporarily )not (available|enabled) (for|on|to|with) (your|this)(?! (location|region|country))|not servable)|(no longer available|been (retired|discontinued))~\b(switch to|model)\b|model_not_found|access to (this |the )?model'
    source: agy changelog
    sample: The requested model was not found, or your project does not have access to it.
  - match: '\b(unknown|no) provider for model|no endpoints found|not a valid model|not allowed to access model|maximum allowed number of output tokens|\bnot (supported|enabled) (for|by|with) (this )?models?\b|\b404\b~\bmodel is unavailable'
    source: a gateway, public report
    sample: "unknown provider for model gemini-3.8-flash"
  - match: 'max_?(output_?)?tokens\b~\b(must be|is too large)|\b(thinking|token)[ ._]?budget\w*~\b(must be|out of range|is invalid|not supported)|\bbudget_tokens\b~\b(must|should) be|\bbudget \d+ is invalid|supported range is from|only works in thinking mode|\bmodel does not support(?! assistant)|\b(not supported|unsupported) (with|on) (the |this )?(\S+ )?model\b|\bnot_found_error\b~model: |unexpected model name'
    source: Claude on Vertex AI, public report
    sample: "max_tokens must be greater than thinking.budget_tokens."
  - match: '\b(invalid|unsupported|unknown) thinking\b|\bno available channels? for model|\bno models (are )?available|\bmodel\b~\b(is not (available|allowed|enabled|permitted)|is disabled)\b(?! (right now|at the moment|in (your|this)))'
    source: composed
    sample: "model x is not enabled"
    wrapper: true

schema-refused:
  - match: '\b(invalid|unsupported|malformed)\b~\bschema\b|\bschema\b~\b(is (invalid|not (a )?valid)|must (be|have))|function_?declarations?\b|response_schema\b|\.input_schema\b|\bschema\b~too (many states|complex|deep|large)|response mime type~unsupported'
    source: agy, public report
    sample: "INVALID_ARGUMENT (code 400): * GenerateContentRequest.tools[16].function_declarations[0].parameters.properties: only allowed for OBJECT type"

invocation:
  - match: 'flags? provided but not defined|flag needs an argument|invalid (boolean )?value~for (flag )?-|\b(unknown|unrecognized|unexpected) (positional )?(command "…" for\b|flag|option|argument|subcommand|feature flag)|positional arguments?\b|invalid (value for )?--\w|(?<![\w-])--\w[\w-]*~\b(requires|conflicts with|cannot be (used|combined))\b'
    source: agy, public report
    sample: "flags provided but not defined: -disable-slash-commands"

outdated:
  - match: '\b(version|client|build|cli)\b~\b(no longer supported(?! for gemini code assist)|too old|out of date|outdated|needs an update)|not available (on|in) this version|(update|upgrade) (is )?required|please (update|upgrade) to (the latest|a newer)|requires a newer version|update (antigravity|agy|the (cli|app)) to continue'
    source: composed
    sample: This version of the CLI is no longer supported. Please update to the latest release.
  # A good run may print this as a reminder.
  - match: '\b(antigravity|agy|claude code|codex|gemini cli)\b~\bis (out of date|outdated|too old)|\b(update|upgrade) to (version )?v?\d+\.\d\S* or (newer|later|higher)'
    source: Codex, public report
    sample: "Codex on this environment is out of date. Update to 0.119.0 or newer."
    wrapper: true

certificate:
  - match: '\bx509:|certificate~(unknown authority|verify failed|has expired|not trusted|verification failed|been revoked|mismatch)|UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF)|SELF_SIGNED_CERT|(verify( the first)?|self.signed|invalid peer|local issuer) certificate'
    source: agy, public report
    sample: "tls: failed to verify certificate: x509: certificate signed by unknown authority"

host-sandbox:
  - match: 'proxy authentication required|\b(post|get) "…": forbidden|blocked by~\b(allowlist|proxy|firewall)'
    source: composed
    sample: 'Post "https://api.example.invalid/v1": Proxy Authentication Required'
  - match: 'operation not permitted|read-only file system|\bE(ROFS|PERM|ACCES|NOSPC)\b|no space left on device|disk quota exceeded|too many open files|\b(bind|listen|connect|mkdir|open|socket|exec)\b~: (permission denied|access is denied)|forbidden by its access permissions|address already in use|\bbwrap: |failed to (start|create|initialize) (the )?sandbox|sandbox\w* is not (supported|available)'
    source: agy 1.3.6
    sample: "Failed to start: listen tcp 127.0.0.1:0: bind: operation not permitted"
  - match: 'GLIBC_[\d.]+|error while loading shared libraries|illegal instruction|exec format error|compiled with \w+ enabled|(could not|error) open(ing)? (a )?TTY|\$HOME is not defined|\bgetwd: '
    source: agy, public report
    sample: "bubbletea: error opening TTY: open /dev/tty: device not configured"
  - match: "out of memory|(cannot|unable to|failed to) allocate|unable to open database file|readonly database|disk image is malformed"
    source: agy, public report
    sample: "FATAL ERROR: Out of memory trying to allocate internal tcmalloc data"
  # The operating system refused a file or a program that the vendor itself needs.
  - match: '\bE(NOENT|NOTDIR|ISDIR|EXIST|MFILE|NOMEM|BUSY|LOOP|NAMETOOLONG|ADDRINUSE)\b|\(os error (2|3|5|12|13|17|2[0-4]|32|40)\)|\binotify\b~\blimit|file watchers reached'
    source: Gemini CLI, public report
    sample: "Error: ENOENT: no such file or directory, rename 'projects.json'"
    wrapper: true

lost-conversation:
  - match: '\b(trajectory|conversation|thread)( \S+)? (was )?not found|\bno (such )?(trajectory|conversation) (was )?found'
    source: agy, public report
    sample: "failed to send message: trajectory not found"
    wrapper: true

no-quota:
  - match: '\bquota\b.*\blimit: 0\b(?!\.\d)|quota_?(limit_)?value\W{1,6}0\b(?!\.\d)|(does not|doesn.t) have a free (quota )?tier'
    source: Gemini API, public report
    sample: "Quota exceeded for metric: generate_content_free_tier_requests, limit: 0"

throttled:
  # Waiting a minute does not help when the day's quota is spent too, or when one request alone is over the limit.
  - match: '((quota|limit|requests|tokens)~per[ _-]?(min(ute)?|second)|per[ _-](minute|second)~(quota|limit))(?![\s\S]*per[ _-]?day)(?<!(per[ _-]?day|request too large)[\s\S]*)'
    source: composed
    sample: Quota exceeded for requests per minute.
  - match: "concurrent[ _](requests|sessions|connections)|concurrency limit|not your usage limit|too many (tokens|connections), please wait"
    source: Amazon Bedrock, public report
    sample: "Too many tokens, please wait before trying again."
  - match: '\ball accounts\b~\blimited'
    source: a gateway, public report
    sample: "No available accounts: All accounts limited. Wait 475s."
    wrapper: true

credits:
  - match: '\b(credits?|balance|funds)\b~\b(too low|depleted|exhausted|used up|run out|insufficient)|\b(out of|insufficient|not enough|no( remaining| more)?) (ai |extra )?(credits?|balance|funds|usage)\b|\bout of (\w+ )?messages\b|\b(spend(ing)?|billing|budget) (hard )?(cap|limit)(?! unavailable)'
    source: agy 1.2.15
    sample: Your AI credits balance is too low to continue.
  - match: 'budget (has been )?exceeded(?<!(token|thinking|context|retry) budget.{0,20})|(exceeded|crossed) ?budget|budget_?exceeded|requires more credits|need at least~\bcredits|^(error: )?payment required\W*$|used (up )?all~\bcredits|(trial|subscription) (has )?(ended|expired)|extra usage is required|\bkey limit exceeded|insufficient_\w*(credits|balance|funds)'
    source: LiteLLM, public report
    sample: "Budget has been exceeded! Current cost: 26.075, Max budget: 0.25"

quota:
  - match: '\b(daily|weekly|monthly|\d+.(day|hour)) \w+ (limit|cap|allowance)|\b(limit|requests|tokens)\b~per[ _-]?(day|week|month)|(limit|exhausted|429)~(retry|try again) (in|after) \d+ ?(h|d|hours?|days?)(?![a-z])'
    source: composed
    sample: "Rate limit exceeded. Try again in 5 hours."
  - match: '(?<!(check|fetch|retrieve|load|get) )\bquota\b~(?<!deadline |timeout |timeout\.|retries )\b(reached|exceeded|exhausted|depleted|used up|spent)\b|(?<!deadline |timeout |retries )\b(reached|exceeded|exhausted(?! \(e\.g)|used up|used all|out of|hit|insufficient)\b~(?<!check )\bquota\b|quota_(exhausted|exceeded)|insufficient_quota'
    source: agy 1.2.7
    sample: Individual quota reached. Please upgrade your subscription to increase your limits. Resets in 34h23m28s.
  - match: '(?<!to (fetch|retrieve|check|load|get) )\b(usage|plan|subscription|daily|weekly|monthly|session|\d+.?(h|hour)) (limit|cap|allowance)s?\b|\b(hit|reached) your\b~\blimit|(?<!(wait|try again)~)upgrade your (plan|subscription)|usage_limit_(reached|exceeded)'
    source: Codex 0.177.3
    sample: You’ve hit your usage limit. Upgrade to Pro
  - match: 'exhausted your capacity|\b(quota|limits?) (will )?(reset|refresh|renew)|\bresets (in|after) \d|(?<!(rate|context) )limit reached\W{1,4}resets|\bno quota (remaining|left)|\bquota\b~\brefreshes in'
    source: agy, public report
    sample: You have exhausted your capacity on this model. Your quota will reset after 3h12m.

context:
  - match: 'message larger than max|before hitting truncation|converted to (zero|no) (chat )?messages|\b(input|prompt|conversation|trajectory)\b~\b(too (long|large)|exceed\w*~token limit)'
    source: composed
    sample: "grpc: received message larger than max (5000000 vs. 4194304)"
  - match: '\b(input|prompt|request|context|conversation|payload|message)( token count| tokens?| size| length| window| body| entity| history)? (is |was |has )?(too (long|large|big)|exceed(s|ed) (the )?(model.s )?(max|limit|context|allowed))|\bcontext (window|length|(size )?limit)|conversation\b~\bmaximum length|context_(window|length|limit)[ _]exceeded|too many (input )?tokens|token count~exceeds|argument list too long'
    source: agy, public report
    sample: "INVALID_ARGUMENT (code 400): The input token count exceeds the maximum number of tokens allowed 1048576."
  - match: '\b(message|request|payload|image|file|prompt|input)\b~\bexceeds [\d.]+ ?[kmg]i?b\b|request_too_large|image dimensions exceed|token count is \d+ but|contextwindowexceeded|fit within~\b(context|token)|scanner: token too long'
    source: agy, public report
    sample: "The message size (31402142 bytes) exceeds 30.000MB limit."

cut:
  - match: '\b(response|answer|output|reply) (was|has been|is) (cut (off|short)|truncated)|output token (limit|maximum)|\bmax(imum)? output tokens|(reason|reached|hit|exceeded|stopped (at|with)|due to)\W{1,4}(the )?max_(output_)?tokens\b|^max_(output_)?tokens$|\bmax_(output_)?tokens (limit )?(was )?(reached|exceeded)|exceeded (the )?max(imum)? tokens'
    source: agy, public report
    sample: Your previous response was cut off because it exceeded the output token limit

suspended:
  - match: '\b(account|service|organization|workspace|access|consumer|project)\b~\b(suspended|banned|deactivated|been disabled|been denied access|terminated for)|\baccount (is|was|has been) (restricted|deleted|disabled|locked|on hold)|deactivated_workspace|violat\w+~terms of service|tos_violation|submit an appeal'
    source: agy, public report
    sample: This service has been disabled in this account for violation of Terms of Service.

region:
  - match: '\b(location|region|country|territory)\b~\b(not (supported|available|eligible)|unsupported)|\b(not (\w+ )?(supported|available|offered)|(?<!temporarily )unavailable) (in|for|from) (\w+ ){0,2}(location|region|country)\b|unsupported[ _](location|region|country)'
    source: composed
    sample: "FAILED_PRECONDITION (code 400): User location is not supported for the API use."

overload:
  - match: '\b(token|auth\w*|sign.?in|log.?in)\b~(\b(code|status|error) 5\d\d\b|\b5\d\d internal)'
    source: composed
    sample: "oauth2: cannot fetch token: 500 Internal Server Error"
  - match: '\b(temporary|transient) (server |backend )?(error|failure|problem)'
    source: composed
    sample: "The server encountered a temporary error and could not complete your request."
  - match: 'overloaded(?!_error)|high (traffic|demand|load)|\b(no|at|over|out of|insufficient) capacity|capacity[ _](exhausted|exceeded|constraints)|\b(servers?|model|service) (is|are) (too )?busy'
    source: agy 1.5.13
    sample: "Error 503, Message: The model is overloaded. Please try again later., Status: UNAVAILABLE"
  - match: '\b(service|server|backend|model) (is )?(currently |temporarily )?(unavailable|unreachable)|temporarily unavailable'
    source: agy 1.2
    sample: "Eligibility check failed: The service is currently unavailable."
  - match: 'no deployments available|no healthy upstream|\bcooling down|\bauth_unavailable'
    source: composed
    sample: "No deployments available for selected model"
  - match: 'overloaded_error|\bno available accounts?\b|service agents are being provisioned|\b(under|down for) maintenance|experiencing (\w+ )?(issues|problems|difficulties)|empty response from|went wrong on our (end|side)|\b(backend|upstream) (error|failure)\W*$'
    source: composed
    sample: '{"type":"overloaded_error"}'
    wrapper: true

network:
  - match: '\b(eligibility|token|request failed|api error|rpc error)\b~deadline exceeded|deadline expired before|transport is closing|transport connection broken|\bwsa(recv|send)\b|\bconnectex\b|host is (down|unreachable)'
    source: composed
    sample: "token refresh failed: context deadline exceeded"
  - match: '\bnetwork (error|problem|failure|is (down|unreachable))|waiting for network|no such host|no route to host|server misbehaving|name resolution|\bdial (tcp|udp)|\b(read|write) tcp\b|proxyconnect|socks connect|\bE(CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)\b'
    source: agy, public report
    sample: "dial tcp: lookup daily-cloudcode-pa.googleapis.com: no such host"
  - match: '\bconnection\b~\b(reset|refused|closed|lost|loss|abort(ed)?|dropped|failed|interrupted|timed out|error)\b|(unable to|could not|cannot|failed to) (connect|reach)\b|error sending request|fetch failed|premature close|broken pipe|closed (network|idle) connection|socket hang up|upstream connect error|bad gateway|gateway time.?out'
    source: agy, public report
    sample: "the connection to the agent was interrupted before the response finished: subscriber fell behind updates"
  - match: 'i/o timeout|handshake (timeout|fail)|operation timed out|request timed out|client\.timeout|awaiting (response )?headers|(request failed|check failed|executing|attempt \d+\)|stream\w*|reading\b~|"…"):( unexpected)? EOF\b|\bhttp2:|\bGOAWAY\b|tls: (bad record|internal error)'
    source: agy 1.1.21
    sample: 'Eligibility check failed: Post "https://daily-cloudcode-pa.googleapis.com/v1internal:loadCodeAssist": EOF'
  - match: '\bstream (was |has been )?(interrupted|disconnected|stalled|closed|reset|error(?!.*(code|status|error) 4\d\d)|ended (unexpectedly|early|before|without))'
    source: agy, public report
    sample: The stream was interrupted. Please continue the task you were working on.
    wrapper: true
  - match: '\bnetwork issue|APIConnectionError|\b(post|get) "…":(?!.*(auth|token|credential))|^(error: )?(unexpected )?EOF$'
    source: agy, public report
    sample: "There was a network issue connecting to the server, please try again."
    wrapper: true
  - match: 'failed to lookup address|\bdns (error|lookup|resolution)|\bgetaddrinfo\b|could not resolve host|\bos error (104|110|111|1005[34]|1006[01])\b|\bUND_ERR_\w+|socket disconnected before|\bnet::ERR_(CONNECTION|NETWORK|NAME|INTERNET|TIMED)'
    source: a gateway, public report
    sample: "failed to lookup address information"
  - match: '\b(cannot|can.t|could ?n.t|could not) be reached|\bunreachable\b(?! code)|\b(no|check your) (internet|network)\b|you (are|appear to be) offline|aborted due to timeout|\bABORTED \(code 409\)|incomplete JSON segment|\b(upstream|request|read|connect|socket|stream|idle) time(d )?out'
    source: Antigravity, public report
    sample: "Model API cannot be reached"
    wrapper: true
  # A runtime's own words for a connection that failed, or for a reply that was damaged on the way.
  - match: 'typo in the url or port|\bFailedToOpenSocket\b|\bConnection(Refused|Closed)\b|\b(Zlib|BrotliDecompression|ZstdDecompression)Error\b|\bdecompression error'
    source: Claude Code, public report
    sample: "API Error: Was there a typo in the url or port?"
    wrapper: true

damaged-reply:
  - match: '^(api error: )?(failed to parse json|unexpected end of json input|json parse error: (unexpected eof|unterminated))|\bcontent block (not found|is not a)'
    source: Claude Code, public report
    sample: "API Error: Failed to parse JSON"
    wrapper: true
  - match: 'unexpected (token|non-whitespace)\b.{0,80}\b(is not valid json|after json)|\bjson parse error|unterminated string in json|unexpected end of json|(body|stream)[ _](was )?truncated|could not parse message into json|unexpected event order|without (producing|sending) (a message|any)|empty[ _](stream|completion)|received (an )?empty response'
    source: Gemini CLI, public report
    sample: 'Unexpected token ''D'', "[DONE]" is not valid JSON'
    wrapper: true

project:
  - match: 'permission denied on resource project|not have (required )?permission to use project|\bUSER_PROJECT_DENIED'
    source: Google Cloud, public report
    sample: "Permission denied on resource project bright-flow."

eligibility:
  - match: '\b(not |in)eligible|\b18 (years|or older)|\bage (verification|requirement)|verify your (account|age|identity)|(verification|validation|subscription|licen[cs]e)[ _](is )?(required|needed)|\b(no|not have a|lack a) (valid |active )?(\w+ ){0,3}(licen[cs]e|subscription)\b'
    source: agy 1.1.12
    sample: "Eligibility check failed: Your current account is not eligible for Antigravity. Verify your account to continue."
  - match: "no longer supported for gemini code assist|issue setting up your account|further action is required"
    source: Gemini Code Assist, public report
    sample: "This client is no longer supported for Gemini Code Assist for individuals."
  - match: '\bpermission "…" denied on resource|\bIAM_PERMISSION_DENIED|\b(account|organization|user)\b~\b(not have access|not (authorized|entitled)|must be verified)|accept~terms of service|^(error: )?(forbidden|access denied)\W*$|onboarding failed(?!.*authentication)'
    source: Gemini Code Assist, public report
    sample: "Permission 'cloudaicompanion.companions.generateChat' denied on resource 'x' (or it may not exist)."
    wrapper: true

api-key:
  - match: 'api[ _-]?keys?~(not valid|invalid|expired|missing|not set|not found|not supported|revoked|leaked|required|blocked)|unregistered callers|api key has an?~restriction|requests (to this api|from (this|referer)).{0,160}? are blocked|\b(invalid|incorrect|missing|no|expired)\b~api[ _-]?key'
    source: agy, public report
    sample: "Error 400, Message: API key not valid. Please pass a valid API key., Status: INVALID_ARGUMENT"

sign-in:
  - match: '\b(auth(entication|orization)?|log.?in|sign.?in|credentials?|oauth) (is |has |have |was |are )?(required|expired|timed out|revoked|invalid|missing|not found)|\b(invalid|expired|missing|no( valid| stored)?) (auth\w* |oauth2? )?(credentials|(access|refresh|auth\w*|oauth|bearer) token)|(not|unable to|failed to) (find|load|read)~\bcredentials|missing required authentication|authentication failed or timed out'
    source: agy 1.5.13
    sample: authentication failed or timed out
  - match: '\bnot (logged|signed) ?(in|into)\b|\b(logged|signed) out\b|not authenticated|\b(please|must|need to|to) (log|sign)( back)? ?in\b|(log|sign) in again|re-?authenticat|please authenticate'
    source: Claude Code 2.1.358
    sample: Not logged in · Please run /login
  - match: 'invalid_(grant|rapt|client)|\btoken\b~\b(expired|revoked|invalidated|refresh failed)|(refresh|fetch|get|getting|exchange) (the |an? )?(access |oauth2? |auth )?token\b|\bkey(ring|chain)\b|secret service|insufficient authentication scopes|TOKEN_SCOPE_INSUFFICIENT'
    source: composed
    sample: "oauth2: token has been expired or revoked"
  - match: '\b(auth(entication|orization)?|log.?in|sign.?in|credentials?|oauth)[ _](is |has |have |was |are )?(failed|error)|\b(authentication|log.?in|sign.?in) (did not|could not|was not) (be )?(complete|succe)|(error|failed) (authenticating|to authenticate)'
    source: composed
    sample: "authentication failed: zork"
    wrapper: true
  - match: '\bunauthenticated\b|\bunauthori[sz]ed\b|\b(invalid|expired|bad) (\w+ )?(token|credentials?)\b(?! (in json|at (position|line|offset)|count|limit))|\b(access|oauth2?|auth\w*|refresh|bearer|id) token\b~\b(invalid|not (be )?valid|missing|scope)|\bsession (has )?expired|(could not|unable to|cannot) authenticate|authorization code|authentication flow|\brun (/login|\w+ (auth )?login)|failed to (log|sign) ?in\b'
    source: agy, public report
    sample: "Unauthenticated. Please run 'antigravity login'."
    wrapper: true

settings:
  - match: '\b(invalid|malformed|unknown|corrupt\w*|failed to (parse|load|read)|error (parsing|loading))\b~\b(settings?|config(uration)?)\b(?!~\b(code|status) 5\d\d)|\b(settings|config)\.(json|toml)\b~\b(invalid|malformed|unexpected)'
    source: composed
    sample: "failed to parse settings.json: invalid character after object key"
  - match: '\b(invalid|unknown|missing|no) (cloud |gcp )?project\b|\bprojects?\b~\b(not (be )?found|(been|was|is) deleted|does not exist|is required|must be set)|\bapi\b~(has not been used|is not enabled)|SERVICE_DISABLED|requires a quota project|requires billing|billing~(not enabled|disabled)|GOOGLE_CLOUD_PROJECT|(disabled|blocked|not allowed) by (your )?(admin|organi[sz]ation|enterprise)'
    source: composed
    sample: The API has not been used in this project before or it is disabled.
  - match: "organi[sz]ation('s)? policy|unsupported protocol scheme|invalid (proxy|base) url|administrator has (disabled|blocked|restricted)|HTTP response to HTTPS client|does not look like a TLS handshake"
    source: Google Cloud, public report
    sample: "Request is prohibited by organization's policy."
  - match: 'extra inputs are not permitted|tool names must be unique|(duplicate|at most \d+) function declaration|unexpected value\(s\)~header|invalid beta flag|\bCONSUMER_INVALID\b|\bBILLING_DISABLED\b|\bdunning decision|\bVPC service controls'
    source: Claude on Vertex AI, public report
    sample: "Extra inputs are not permitted"
  - match: '\b(api|service|feature)\b~\b(not (been )?enabled|disabled)\b|\benvironment variable\b~\b(not set|required|missing)|\b404 page not found|requested URL~was not found|\bmethod not allowed'
    source: a gateway, public report
    sample: "Cloud Code Private API disabled"
    wrapper: true
  - match: '\b(invalid|unknown) (location|region)\b|\blocation \S+ is not found|\b(workspace|working) directory\b~\b(not exist|not found)|\bhook\b~\bfailed'
    source: Vertex AI, public report
    sample: "Location us-foo1 is not found or access is unauthorized."
  # The server names a field of the request that it does not take, so it speaks another form of the API.
  - match: '\bunknown name\b.{0,120}\bcannot find field|\binvalid (type|value) (for|at) ["\x27]|\bmissing required parameter|"loc": ?\[|\b422 unprocessable'
    source: Gemini API, public report
    sample: 'Invalid JSON payload received. Unknown name "strict" at ''request.tools[0]'': Cannot find field.'
    wrapper: true

model-slip:
  - match: '(malformed|improperly formatted|invalid|unexpected)[ _](function|tool)[ _]call|model output (error|must contain)|model (returned|produced) (an? )?(empty|invalid|no)\b'
    source: agy, public report
    sample: Your previous response contained an improperly formatted function call

interrupted:
  - match: '^(error: )?(interrupted|cancell?ed|aborted)\.?$|context cancell?ed|(operation|request|run) (was )?cancell?ed(?! while)|signal: (killed|terminated|interrupt)|(interrupted|cancell?ed|aborted) by (the )?(user|signal)'
    source: agy 1.5.10
    sample: interrupted

bad-history:
  - match: 'th(inking|ought)[ ._]?signature|signature.? in .?thinking|\bids were found without|function (call|response) turn comes immediately|unable to process input image'
    source: agy, public report
    sample: "messages.1.content.0.thinking.signature: Field required"
  - match: '\bmessages\.\d+[\w.]*: |text content blocks must|blocks\b~cannot be modified|must (include at least one parts|have a text parameter)|contents(\.parts)? (is not specified|must not be empty)|number of function response parts|\bno tool (output|call) found for|assistant message prefill|ending with a model turn|must end with a user|could not process image|provided image is not valid'
    source: Claude on Vertex AI, public report
    sample: "messages.33: The final block in an assistant message cannot be `thinking`."
    wrapper: true
  - match: '\bduplicate (item|message)s? (found )?with id|\bat least one message is required'
    source: composed
    sample: "Duplicate item found with id msg_1."
    wrapper: true

broken-install:
  - match: 'cannot find (module|package|native binding)|MODULE_NOT_FOUND|ERR_(REQUIRE_ESM|DLOPEN_FAILED|UNKNOWN_BUILTIN_MODULE)|does not provide an export named|\b(installation|binary|executable)\b~\b(corrupt|damaged|not found|missing)|please reinstall|syntax error near unexpected token|bad interpreter|cannot execute binary|\benv: \W?node\W?: no such file|library not loaded|symbol not found|unsupported (platform|architecture)|bad cpu type'
    source: Gemini CLI, public report
    sample: "Error: Cannot find module 'ink'"
    wrapper: true
