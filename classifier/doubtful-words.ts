// The words that `doubtful.ts` looks for. It decides where in a reply each list counts.
// They are matched against text in lower case, because the `i` flag makes every call slower to compile them.

const anyOf = (...forms: RegExp[]) => new RegExp(forms.map(({ source }) => source).join('|'));

/** The markup of a tool call or of the model's private reasoning, such as `<invoke name="Read">`. */
export const CALL_MARKUP = anyOf(
  /<\/?(?:\w{1,9}:)?(?:invoke|(?:function|tool)[_ ]?(?:call|use|code|name|res)|call_|think|thought|system[_-]|\w{0,20}[_-]notification|ctrl\d|arg_key|(?:function|parameter)(?:=| name))/,
  /(?:^|\n) {0,4}<(?:[a-z]{2,12}_\w{2,30}|bash|shell|view|read|write|edit|grep|glob|search|exec\w{0,4}|tool|call|function|command)[ >]/,
  /<[|｜]|\[(?:tool[_ ](?:call|use)|calling tool|historical context)|\bto=\w{1,20}\.|default_api[.:]|\bcall:\w|\*\*\* begin patch|\d>thought|^thought\n/,
);

/** A call that counts even in a code fence, if the reply has little else. */
export const CALL_SYNTAX = anyOf(
  /"(?:name|tool\w{0,5}|function|action|recipient_name)": ?"[\w.-]{1,60}",\s{0,20}"(?:arg\w{0,6}|param\w{0,6}|\w{0,7}input)"/,
  /"(?:tool_(?:calls?|uses?)|function_?call|toolaction|absolutepath|commandline)":|\{\s{0,9}"(?:cmd|command|file_path)":|```tool/,
  /(?:^|\n)[^\w\n]{0,3}(?:(?:read|view|write|edit|list|run|exec|grep|search|apply)_(?:\w{2,8}_)?(?:file|dir|directory|command|search|web|patch|content)|bash|read|grep|glob|shell) ?(?:\((?!\))|\{)/,
  /(?:^|\n)(?:call\n|(?:tool(?: call| use)?|action input): )/,
);

/** A short reply that says the answer was given already. */
export const GIVEN_EARLIER =
  /\b(?:review|answer|report|findings|analysis|summary|response) (?:\w{1,9} ){0,3}(?:above|stands)\b|\bnothing further\b|\bno response (?:requested|needed)/;

/** Where a vendor keeps the notes and plans that the caller never sees. */
export const OWN_FOLDER =
  /antigravity[\w-]{0,9}[\\/]brain|\.claude[\\/]plans|\.gemini[\\/]tmp[\\/]\S{1,99}plans|implementation_plan\.md|walkthrough\.md/;

/** The frames that clients and gateways put before an error, such as "API Error: 529". */
export const ERROR_FRAME = anyOf(
  /^[^\w\n]{0,4}(?:(?:api|proxy|upstream|provider|stream|cli|rpc|agent executor|execution) error ?(?:[:(\]]|$)|error(?:\]| \d{3}[:,]|: ))/,
  /^[^\w\n]{0,4}(?:[\w.]{3,40} \(code \d|litellm\.|jetski: |unexpected status \d|(?:http )?[45]\d\d[ :]{1,2}[{<])/,
  /^[^\w\n]{0,4}(?:(?:\w{1,12} ){1,3}(?:failed|error): \D|failed to |unable to connect|error \w{2,12}ing |50[0234] [a-z]{3,12} (?:gateway|unav|server|time))/,
  /^[[(](?:system\b|no |empty|request|response|\w{1,12} (?:\w{1,12} ){0,3}(?:interrupted|omitted|truncated))[^\n]{0,200}[)\]]$/,
  /^\{\s{0,9}"(?:error|type": ?"error)"|^<(?:!doctype html|html)[\s\S]{0,300}<title>[^<]{0,40}(?:[45]\d\d|error|just a moment)/,
);

/** What a service says to its user, and an author seldom says. */
export const SERVICE_VOICE = anyOf(
  /\bapi error(?::| \(\d)|\b(?:error|request|trace) id:|[·∙] (?:resets|please|run|\/\w)|blocked by (?:a )?hook|^unknown (?:skill|(?:slash )?command)/,
  /\byou(?:'ve| have|'re| are)? (?:(?:hit|reached|exceeded|exhausted|used(?: up| all)?) (?:your|the (?:\w+ )?(?:quota|usage|limit))|(?:run )?out of |not (?:logged|signed) in)/,
  /\b(?:try|retry)(?: again)? (?:later|soon|shortly|in (?:a (?:few|min|mom)|\d))|\b(?:limit|quota) (?:will )?(?:resets?|refresh)\b|\bresets (?:in|at) \d/,
  /\b(?:usage|weekly|daily|monthly|session|hour|spending) (?:limit|cap) (?:reached|exceeded)|\bupgrade your (?:plan|subscr)/,
  /\bplease (?:(?:try again|retry)(?:[.!]|$)|run \/|(?:log|sign) ?(?:back )?(?:in|out)|re-?authenticate|upgrade|contact (?:support|your))/,
  /(?:稍后|稍後)[再重]|[额配][度额].{0,6}(?:不足|用[完尽]|耗尽)|余额不足|上限に達|しばらく.{0,12}(?:再|もう一度)|잠시 후 다시|한도.{0,4}(?:도달|초과)/,
  /de nuevo más tarde|novamente mais tarde|réessayer plus tard|später (?:erneut|noch)|riprova più tardi|(?:попытку|попробуйте) позже/,
);

/** An author explains an error or says where it stands, which a service does not. */
export const EXPLAINING =
  /^(?:on|if|when|for) |\b(?:means|comes from|caused by|resolved|fixed|should (?:now|no longer|\w{1,9} without)|says|prints|translat|(?:is|was|are) (?:what|thrown|raised|shown|handled|logged))/;

/** An author introduces a quotation, which runs for a few lines: "The log ends with: ..." */
export const CITATION =
  /^((?:the|this|that|its?|here|\w{1,30}\.\w{1,4}) [^:\n]{0,80}?\b(?:log|line|says|reads|shows|holds|(?:ends|fail(?:s|ed)) with)\b[^.:\n]{0,40}:\s{1,3})(.+(?:\n.+){0,3})/;

/** Signs of an author who has looked at the work: code, a file's name, a list or a table. */
export const SUBSTANCE =
  /`|\w\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|md|ya?ml|log|txt|sh)\b|\bline \d|(?:^|\n)(?:[-*|#]+|\d+\.) |\*\*.*\*\*./;

/** A notice in unknown words still names a part of the service, and some trouble with it. */
export const SERVICE = anyOf(
  /\b(?:model|gemini|claude|codex|gpt|opus|sonnet|antigravity|agent|api|service|server|backend|upstream|provider|gateway|inference|client|version|region|location|system is (?!work)|overloaded|temporarily|unavailable|error (?:has )?occurred)/,
  /\b(?:request|response|prompt|output|input|message|content|context|conversation|session|stream|connection|network|tool call|something)/,
  /\b(?:account|organi[sz]ation|subscription|plan\b|trial|billing|payment|credit|balance|budget|quota|usage|limit|capacity|token|access|(?:re|un|o)?auth|credential|log ?in|licen[cs]e|your\b|you(?:'ve| have| need)|we(?:'re| are)|our\b)/,
  /模型|服务|请求|账[号户]|モデル|サービス|모델|서비스|modelo|modèle|servi[cz]|dienst|limite|límite|модель|сервис|лимит/,
);
export const TROUBLE = anyOf(
  /\b(?:error|fail(?:ed|ure)|went wrong|an issue|experiencing|unable|unavailable|unsupported|unauth|missing|unknown|prohibit|refused|invalid|insufficient|denied|forbidden|reject|block(?:ed|s)|flagged|filtered|violat|withheld)/,
  /\b(?:exceed|exhaust|reached|deplet|used up|spent|overload|throttl|busy|cool(?:ing )?down|drain|offline|already (?:processing|running)|high (?:demand|traffic|load)|at capacity|maintenance|temporar|timed out|interrupt|disconnect|terminat|abort|cancel|closed|stopped|timeout|maximum|cut off|thrash|lost)/,
  /\b(?:expired|ended|revoked|disabled|suspended|paused|restricted|retired|deprecated|discontinued|sunset|outdated|out of |needs? an update|require[ds]|too (?:long|large|low|many|old)|no (?:longer|capacity|response))/,
  /\b(?:not (?:\w{1,12} )?(?:available|supported|eligible|permitted|allowed|valid|found|enabled|included|logged|have access|have permission|recogni)|(?:does not|doesn't) (?:support|include|allow)|(?:could not|cannot) be|to continue|please (?:switch|update|select|choose|wait|try|verify|use|visit))/,
  /不可用|失败|错误|繁忙|超[出过时限]|过期|下线|不再|できません|エラー|없습니다|오류|(?:no está|não está |plus|in) ?dispon|nicht (?:mehr )?verfügbar|alcanzado|atteint|erreicht|недоступ|исчерпан|превышен/,
);

/** The model says that it cannot or will not. */
export const INABILITY = anyOf(
  /\bi(?:'m| am| was)?(?: \w{1,12}ly| still| just)? (?:can(?:no|')t|can not|could(?: not|n't)|unable|not (?:able|allowed|permitted|going to|comfortable)|wasn't able|(?:won't|will not) (?:be|help|assist|do|provide|write|comply))\b(?! (?:find|see|spot|reproduce|identify) (?:any|a) )/,
  /\bi (?:do not|don't|no longer) have (?:\w{1,12} ){0,3}(?:access|tools?|permission|abilit|capab|way|context)|\bi (?:have no|lack)\b/,
  /^\W{0,3}(?:(?:i'm |i am )?sorry\b(?! about| for)|i'm afraid|unable to|cannot |can't |could(?: not|n't) |blocked\b)|\bas an ai\b|\b(?:was|were) (?:unable|not able) to|\bcould not be (?:complet|perform|inspect|review|read\b)|\b(?:not|isn't) something i\b|\b(?:against|outside|beyond) (?:of )?my\b/,
  /无法|無法|我不能|抱歉|对不起|できません|できかね|申し訳|수 없|죄송|\bno puedo|lo siento|não (?:posso|consigo)|desculpe|je ne (?:peux|suis pas en)|désolé|ich kann [^.]{0,60}nicht|kann ich [^.]{0,40}nicht|non posso|не могу|извините|không thể|tidak (?:dapat|bisa)/,
);

/** The model gives up the whole task, which counts wherever it says so. */
export const GIVING_UP =
  /\bi(?:'m| am| was)? (?:can(?:no|')t|could(?: not|n't)|unable to|not able to|(?:won't|will not)(?: be able to)?) (?:proceed|continue|complete|fulfil|help|assist|comply|answer|perform|do (?:this|that))|\bi(?: must|'ll have to| will| have to| need to|'m| am)?(?: \w{1,12}ly)? (?:declin|refus)(?:e|ing)\b/;

/** The model has lost the task, or hands it back. */
export const HANDED_BACK = anyOf(
  /\bi (?:do not|don't) see (?:a|an|any|the) (?:\w{1,12} )?(?:request|task|question|prompt|message|diff|attach)|\bmessage (?:\w{1,9} ){0,3}(?:empty|cut off)/,
  /(?<!^(?:hi|hello|hey)(?: there)?\W{1,3})\b(?:what|how) (?:would you like(?! to do next)|(?:can|may) i (?:help|assist|do))|\b(?:please|could you|can you) (?:paste|provide|share|attach|clarify|specify|tell me)|\bi(?:'m| am) ready\b/,
);

/** The model says that its tools are missing or stopped, in whichever person. */
export const NO_TOOLS = anyOf(
  /\bno (?:[\w/-]{1,20},? ){0,4}(?:tools?|access)\b(?! (?:control|check|token|log|call|use))|\b(?:tools?|shell|sandbox|terminal|file ?system|commands?|access)(?: \S{1,12}){0,3} (?:unavailable|(?:not|isn't|aren't) (?:available|exposed|enabled|provided)|disabled|denied|blocked|rejected)/,
  /\b(?:need|needs|requires?) (?:your |\w{1,9} )?(?:permission|approval)|\b(?:please|could you|can you|once you) (?:approve|grant)|\bbwrap:|\b(?:environment|session|sandbox) (?:is read-only|can't|cannot|does(?: not|n't) (?:allow|have|expose|provide)|prevent|block)/,
  /没有.{0,20}(?:工具|权限)|(?:ツール|権限)が(?:あり|な)|(?:도구|권한)[가이] 없|no tengo acceso|não tenho acesso|n'ai pas accès|keinen zugriff|нет доступа/,
);

/** These make an inability a matter of tools. */
export const MEANS =
  /\b(?:tools?|permission|sandbox|shell|read-only|file ?system)\b|(?:n't|not|no|to|lack) (?:have |\w{1,9}ly |direct ){0,2}(?:access|read|open|view|run|execute|browse|inspect|edit|modify)\b|工具|权限|读取|访问|アクセス|접근|acce[sd]o|accéder|zugreifen|доступ/;

/** The model announces work, or waits for some. */
export const PROMISE = anyOf(
  /\b(?:i(?:(?:'ll| will)(?! keep (?!you|\w{1,9}ing\b)| leave| pause)| shall| (?:\w{1,6} )?need to| should(?! (?:note|mention|have))| plan to)|let me(?! know)|let's|(?:now|next|first),? we(?:'ll| will| need)|my (?:next step|plan) is)\b/,
  /\bi(?:'m| am) (?:now |still |currently )?(?:about to|(?!\w{0,4}thing|seeing|leaning|assuming|guessing)[a-z]{2,12}ing)\b/,
  /\b(?:(?:waiting|wait) (?:for|on) (?!you)(?:\S{1,20} ){0,6}(?:finish|complet|notif|result|background)|standing by|stand by|still (?:running|working)|(?:running|launched|started) in the background|(?:one|a) moment|hang on|hold on|will (?:report|resume|follow up|be notified)|in progress(?!:))\b/,
  /我(?:先|将|將|会|會|来|來|现在|马上|正在|继续)|让我|讓我|接下来|正在|稍等|(?:確認|調査|実行|修正|開始)し(?:ていき|てみ)?ます|待(?:ち|ってい)ます|겠습니다|볼게요/,
  /\bvoy a |\bdéjame|\bvou [a-z]|\bje vais |\bich werde |\blass mich |сейчас (?:я )?(?:про|по|из)|\btôi sẽ|\bsaya akan/,
);

/** A sentence that opens as narration does: "Now the tests.", "Checking the config." */
export const NARRATION =
  /^\W{0,3}(?:(?:now|next|first),? (?!it\b|steps?\b|session|they|when|if|all\b|every|i can|.{0,80}\b(?:you|can be|should|will|is|are|uses)\b)|time to |need to |#{2,4} [^\n]{1,80}$|on it\b|(?:understood|got it|will do|sure|okay|acknowledged)\W{0,2}$|(?:re-?)?(?:check|read|look|runn|search|inspect|review|analy[sz]|examin|explor|investigat|start|continu|proceed|work|wait|await|updat|fix|add|creat|writ|apply|verify|confirm|resum|clos|mark|query|finali[sz]|refactor|test|install|build|compil|fetch|open|load|launch|gather|scann|trac|think|implement|prepar|mov)ing\b(?![^,]{0,80}\b(?:is|are|was|would|will|[a-z]{3,9}es|shows)\b))/;

/** The model asks for leave to do the work, which nobody is there to give. */
export const ASKING_LEAVE =
  /\b(?:(?:shall|should|may|can) i|(?:like|want) me to|ready to|and i(?:'ll| will)) (?:proceed|continue|go ahead|start|begin)|\b(?:review|approve) (?:the|this|my) (?:\w{1,15} )?plan/;

/** A promise that waits for the user is an offer, which often closes a whole answer. */
export const OFFER =
  /^\W{0,3}if |\b(?:if|once|when|whenever|after|unless|until) (?:you|that|this|so\b|needed)|\b(?:let me know|once i have|tell me|say the word|just say|want me|would you|and i(?:'ll| will))|\?/;

/** No sentence ends with one of these words. */
export const DANGLING = /\s(?:the|an?|and|or|but|of|to|with|because|which|whose|than|into|is|are|its|their)$/;

/** A word of a plain answer, such as "It is withRetry in src/retry.js.": a name, a number or a word that tells of no trouble. */
export const PLAIN_WORD =
  /^(?:ok|yes|no|done|pong|true|false|it|there|is|are|in|at|on|the|a|line|\w+file|[\d.]+|[\w/.-]+\.[a-z]{1,4}(?::\d+)?)$/;

// The lists below name kinds of words, and no sentences. They are so broad that they count only in a bare reply.

/** A bare reply that reports a result, or gives a verdict, may mention trouble or ask what comes next. */
export const RESULT =
  /^\W{0,3}(?:yes|no[,.]|hi\b|hello|hey|you're welcome)|(?<!(?:not|n't|never|nothing|be|no \w{1,12})(?: \w{1,9})? )\b(?:done|fixed|pushed|committed|merged|added|removed|renamed|created|updated|passe[sd]|pass|found|returns|throws)\b|\b(?:find|see) any\b|\b(?:(?:is|are) (?:now|ready)|clean|i would)\b/;

/** A name such as "v2", or a part of a program, shows that trouble is in the work and not in the service. */
export const WORK =
  /^it (?!seems|looks|appears)|[a-z][-_]?\d|[a-z]_[a-z]{1,20}$|\b(?:endpoint|migration|page|function|method|class|variable|column|tests?|build|parser|handler|caller|branch|bug|port|cache)\b/;

/** The model speaks of itself in the negative, apologises, or asks the user for something. */
export const DEMURRING = anyOf(
  /\b(?:i|me(?! know)|my)\b[^.\n]{0,60}(?:n't|\b(?:not|cannot|never|unable|only|stuck|fail\w{0,3}|trouble|difficult\w{0,3}|need)\b)|(?:n't|\bnot|\bno)\b[^.\n]{0,60}\b(?:me(?! know)|my)\b/,
  /\b(?:sorry|apolog|ready (?:when|for your|to help)|here to help|unfortunately|regret|declin|refus|unable|impossible|inappropriate|can't (?:help|do)|giv(?:e|ing) up|out of scope)|\b(?:no|any|a) (?:\w{1,12} )?(?:task|prompt|question|instruction|request)/,
  /(?<!\bwant (?:me )?to [^?]{0,99})[?？]\W{0,3}$|\b(?:please|kindly|you(?:'ll| will)? (?:need|must|have to)|yourself|manually)\b|(?:^|[.!] )(?:paste|send|share|provide|give|tell)\b/,
  /不能|没法|未能|请(?:提供|告诉|确认|发)|ませんでした|ください|못[했합하]|주세요|\b(?:por favor|bitte|leider|veuillez|impossible|spiace|maaf|przepraszam|nie mog|helaas|kan (?:ik )?niet|inte\b|xin lỗi)|üzgün|пожалуйста|к сожалению|не (?:удалось|мож)|вибач|عذر|لا (?:يمكن|أستطيع)|नहीं कर|ไม่สามารถ/,
);

/** The work is under way, or lies ahead. */
export const INTENDING = anyOf(
  /\b(?:we(?:'ll| need| must)|will (?:now|next|then|\w{2,12} (?:it|the|once|when|you))|going to|about to|i (?:now |must |have to |want to )|i (?:proceed|start|begin|continue|can (?:do|help|take|look))|^planning|the user|shortly|not yet|under ?way|pending|waiting|awaiting|next (?:up|step)|background|on my way)/,
  /(?:^|[.!,;—–] )(?:still |just |now )?(?!\w{0,5}thing|during|string|missing|warning|existing)[a-z-]{2,14}ing (?:the|a|an|it|that|this|to|on|for|in|into|up|with|now|all|both)\b(?![^.]{0,80}\b(?:is|are|was|would|will|[a-z]{3,9}es|shows)\b)|\b[a-z]{3,12}ing\b[^.\n]{0,80} (?:now|next|first)\W{0,2}$/,
  /我[去要再这马]|马上|现在(?:开始|去)|下一步|继续|します。?$|진행 중|\b(?:ik ga|ich (?:prüfe|schaue|lese)|je (?:regarde|vérifie|lance)|procedo|ahora|agora|zaraz)\b|сейчас|приступ/,
);

/** Any word of failure, or of a service's dealings with its user. */
export const FAILING =
  /\b(?:errors?|fail\w{0,3}|limit\w{0,3}|quota|try again|(?:sign|log)(?:ged|ed)?[ -]?(?:in|out)|upgrade|polic(?:y|ies)|safety|terms|billing|credits?|subscription|support|admin\w{0,7}|permissions?|cannot|could(?: not|n't)|not found|empty|malformed|crashed|killed|halted|loop detected|(?:did not|didn't) (?:complete|finish|respond)|deactivated|corrupted|oops)\b|不支持|不再|受限|限制|异常|上限|制限|제한|실패|\b(?:erro|erreur|fehler|errore)\b|ошибк/;
