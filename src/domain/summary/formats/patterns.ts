/** The habits that tools share in what they print, as patterns. They are matched against one trimmed line. */

/** Patterns too long for one line, joined on first use, since most results never need them. */
function anyOf(...patterns: RegExp[]): { test: (text: string) => boolean } {
  let joined: RegExp | undefined;
  return {
    test: (text) => (joined ??= new RegExp(patterns.map(({ source }) => source).join("|"))).test(text),
  };
}

export const PATTERNS = {
  prefix:
    /^(?:\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[\d.,:+Z-]*\]? +|[\w.-]+-\d+ +\| |@[\w/-]+:[a-z][\w:-]*: |│ (?= *[A-Za-z/])|#\d+ \d+\.\d+ |==\d+==)/,
  ruler: /^[\s\-=_~^*#.+|:│─━═―✀⎯╭╰┌└·`]*$|^⎯+\[\d+\/\d+\]⎯$/,
  passed: anyOf(
    /^(?:[✓✔√↓○﹣▶]|ok \d|\(pass\)|\(skip\)|(?:--- )?(?:PASS|SKIP)(?:ED)?\b|Passed [^!]|Skipped [^!]|ok$)/,
    /^(?:=== (?:RUN|PAUSE|CONT|NAME)|\[ *(?:RUN|OK|SKIPPED|-+) *\]|Start +\d+: |# Subtest: |\? .*no test files)/,
    /\.\.\. ?(?:ok|ignored|skipped)\b|\.\.\. +Passed | (?:PASSED|SKIPPED|XFAIL)(?: +\[ *\d+%\]| *$| \()|\[(?:OK|PASS)\]$/,
    /: (?:SUCCESS|PASSED):|: Passed$|^\[(?:OK|PASS)\] | (?:OK|PASS) +[\d.]+m?s$/,
    /^(?:\S+ )?[.sSxFE]+ +(?:\[ *\d+%\]|\d+ \/ \d+ \( *\d+%\))$|^[.FES*]{20,}$/,
  ),
  progress: anyOf(
    /^(?:\[INFO\] )?(?:Compiling|Checking|Download(?:ing|ed)|Fresh|Building|Collecting|Installing|Resolving|Unpacking|Fetching|Auto-merging|Blocking|Locking|Adding|Doc-tests|Using cached|Requirement already) /,
    /^(?:\[ *\d+(?:%|\/\d+)\] |(?:remote: )?(?:Enumerating|Counting|Compressing|Writing|Receiving) objects|Progress: |> Task \S+(?: [A-EG-Z][A-Z-]+)?$)/,
    /^(?:(?:\/\S+\/)?(?:g?cc|[gc]\+\+|clang\S*) +-|g?make(?:\[\d+\])?: (?:Entering|Leaving)|-- (?:Detecting|Check|Looking|Performing) )/,
    /^(?:(?:platform \w+ --|cachedir:|rootdir:|configfile:|plugins:|testpaths:|asyncio:|duration_ms:|type: ') ?|running \d+ tests?$|Running (?:unittests|tests\/)|std(?:out|err) \| |##\[(?:end)?group\]|1\.\.\d+$)/,
    /^[-=]{5,} \w.* [-=]{5,}$|^(?:[Ff]ailures:|Failed examples:|✖ failing tests:)$/,
  ),
  totals: anyOf(
    /(?<![\w/])\d+ (?:tests? |examples?, \d+ |specs?, \d+ |checks? |previous )?(?:passed|failed|passing|failing|failures?|errors?|problems?|warnings? (?:gen|emit)|issues?|offenses?|vulnerabilit|files? changed|assertions)\b(?!=)/,
    /^(?:[#ℹ] (?:tests|pass|fail|cancelled) \d|\d+ (?:pass|fail)$|Ran \d+ |Tests?(?: run)?: +\d|OK(?: \(|$)|FAILED \(|ok {1,6}\t|FAIL(?:$|\t)|Result: |Files=\d)/,
    /\bTests run: \d|\bBUILD (?:SUCCESS|FAIL)|^Build (?:succeeded|FAILED)|^(?:Passed|Failed)! |^\[ +(?:PASSED|FAILED) +\] \d+ test|generated \d+ warning/,
  ),
  quietLevel:
    /^(?:\S+ +){0,4}?[[<]?(?:INFO|DEBUG|TRACE|NOTICE|INF|DBG)\b|^\[?(?:info|debug|trace)[\]:]|level"?[=:] ?"?(?:info|debug|trace|[123]0)\b/,
  failed: anyOf(
    /^(?:[✗✘✖✕×●❌⨯] ?|not ok\b|\(fail\)|--- FAIL|\[ *FAIL(?:ED)? *\]|FAIL(?:ED|URE)?\b|\d+\) +\S|(?:Failure|Error):$|ERROR:? \S+(?: \(\S+\)$|::|$))/,
    /^(?:_{2,} \S.* _{2,}$|---- \S.* ----$|Failed \S+ \[|#? *Failed test\b|\d+ - \S+ \([A-Z][\w ]+\)$|rspec \S+:\d)/,
    / FAIL(?:ED)?(?: +\[ *\d+%\])?$|\.\.\. ?ERROR$| ERROR +\[ *\d+%\]$|\*\*\*(?:Failed|Exception|Timeout|Not Run)|<<< (?:FAILURE|ERROR)!|\[FAIL\]$|\(FAILED - \d+\)$/,
    / (?:FAIL|TIMEOUT) +[\d.]+m?s\b|^(?:Error|Failure): \w+\([\w:]+\)/,
  ),
  error: anyOf(
    /(?:^|[:)\]] |\d +| - )(?:fatal )?(?:error|Fehler|erreur|errore|erro|ошибка|错误|エラー|오류)(?: ?[:：[]| [A-Z]+\d+|  )/,
    /^(?:\S+ +){0,3}?[[<]?(?:ERROR|FATAL|CRITICAL|SEVERE|CONFLICT|KONFLIKT|ERR!?)\b|level"?[=:] ?"?(?:error|fatal|[56]0)\b| HTTP\/[\d.]+" 5\d\d /,
    /^(?:##\[error\]|fatal:|panic:|npm error |e: |CMake Error|! \[(?:remote )?rejected)|: \*\*\* |undefined (?:reference|symbol)| \(error\): |^\d+:\d+ +[✖✗×] /,
  ),
  warning: anyOf(
    /(?:^|[:)\]] |\d +| - )(?:warning|Warnung|avertissement|attention|aviso|предупреждение|警告|경고)(?: ?[:：[]| [A-Z]+\d+|  )/,
    /^(?:\S+ +){0,4}?[[<]?WARN(?:ING)?\b|\wWarning: | \((?:warning|info|style)\): |^(?:npm warn |w: |(?:\d+:\d+ +)?⚠|! [a-z]+\(|##\[warning\]|Warning: |CMake Warning)|level"?[=:] ?"?warn/,
  ),
  aside: /(?:^|: |= )(?:note|help|hint|Anmerkung|remarque):|^(?:In file included )?from \S+:\d+[,:]$/,
  message: anyOf(
    /(?:Error|Exception|Failure|Fault)\b(?::| \[|$)|^E {2,}\S|\bpanicked at\b|^Traceback|^Caused by|\bSIG[A-Z]{3,4}\b|Sanitizer/,
    /^[-+#] *(?:[Ee]xpected|Received|[Aa]ctual|got)|^(?:[Ee]xpected|Received|[Aa]ctual|left|right|[Gg]ot|want|but was|Which is|Value of)\b/,
    /\b[Aa]ssert(?:ion|ing)\b|\b(?:[Ff]ailed|[Ff]ailure|FAIL\w*|[Ee]rror|[Ff]atal)[:!]|, (?:want|got|expected) |\b[Ee]xpected\b.* (?:but|to|got) /,
    /Segmentation fault|stack overflow|overflowed its|core dumped|[Tt]imed out|[Oo]ut of memory|^Killed|\b[Uu]n(?:handled|caught) |^"errors?": (?!null|false|\[\]|"")|command not found|Permission denied|No such file|^Failed /,
  ),
  location:
    /[\w@+\-/\\.]{0,200}\w\.[A-Za-z]\w{0,6}(?::\d+|\(\d+[,)]|", line \d+| line \d+|:line \d+|:\[\d+| on line \d+)/y,
  locationEnd: /\w\.[A-Za-z]\w{0,6}(?::\d|\(\d+[,)]|", line \d| line \d|:line \d|:\[\d| on line \d)/,
  frame: /^(?:at |by 0x|› |File "|from |❯ |--> |# |#\d+ |\d+: |[╭┌]|,-\[|location: |test at )/,
  bareFrame: /^at \S+.*\)$|^\d+: +(?:0x\w+ - )?[\w<]\S*::|^\.\.\. \d+ more$|\(node:\S+\)$/,
  library:
    /node_modules|[ (]node:|(?:site|dist)-packages|\/rustc\/|\.cargo\/registry|\/usr\/(?:local\/)?(?:lib|include|share|go)|\/go\/(?:src|pkg)\/|\/src\/(?:runtime|testing)\/|\/lib\/(?:python|ruby)|\/gems\/|\/vendor\/|<frozen|\.\.\/(?:sysdeps|csu)\/|\/libsanitizer\/|^at (?:java|jdk|sun|kotlin|org\.(?:junit|apache|gradle)|junit|System|Microsoft)\./,
  snippet: /^(?:> *)?(?:\d+ *)?[|│]|^\d+ [-+~] /,
  pointer: /^\s*(?:-->|[╭┌]─|,-\[)/,
  diagnostic: /^\S+(?::\d+:\d+|\(\d+,\d+\)):? +\S|^\S+:\d+: +\S.* /,
};
