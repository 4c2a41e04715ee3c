// On Windows a program of ours is three files, as npm's are: a script that both Git's sh and Node can run, and beside it
// a .cmd for cmd.exe and a .ps1 for PowerShell. Those two shells read files in a legacy code page, so their texts are
// ASCII and hold no path. This file is JavaScript because scripts/plugin.js loads it too.

const NO_NODE =
  'agy-dispatch needs Node.js, and there is no node.exe on PATH. Install it with: winget install OpenJS.NodeJS.LTS';

/**
 * cmd.exe would look for a bare `node` in the current folder first, so the script searches PATH itself. As in npm's
 * shims, a failed `goto` ends the batch file before Node starts. So Ctrl-C asks nothing, and the file may be removed.
 * If the script's name was typed in quotes, cmd.exe gives the current folder as the script's, except in a subroutine.
 */
const cmdScript = (/** @type {string} */ mark) => `@echo off
rem ${mark}
setlocal DisableDelayedExpansion
for %%n in (node.exe) do set "AGY_DISPATCH_NODE=%%~$PATH:n"
call :locate
if defined AGY_DISPATCH_NODE goto run
echo ${NO_NODE} 1>&2
exit /b 127
:locate
set "AGY_DISPATCH_SCRIPT=%~dpn0"
exit /b
:run
endlocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%AGY_DISPATCH_NODE%" "%AGY_DISPATCH_SCRIPT%" %*
`;

const DECODE_AND_RUN =
  'process.argv=process.argv.map((word,at)=>at?decodeURIComponent(word.slice(1)):word);require(process.argv[1])';

/**
 * PowerShell prefers this file to the .cmd, through which an `&` in an argument would start a command.
 * Windows PowerShell drops a program's empty arguments and breaks those with quotes, so the words travel encoded.
 */
const powerShellScript = (/** @type {string} */ mark) => String.raw`${mark}
$node = Get-Command node.exe -CommandType Application -ErrorAction Ignore | Select-Object -First 1
if (-not $node) { Write-Error '${NO_NODE}' -ErrorAction Continue; exit 127 }
$words = foreach ($word in @($PSCommandPath -replace '\.ps1$') + $args) {
  ':' + ($word -join ',' -replace '%', '%25' -replace '"', '%22' -replace '\\', '%5C')
}
$start = '${DECODE_AND_RUN}'
$saved = $global:OutputEncoding, [Console]::OutputEncoding
try {
  try { $global:OutputEncoding = [Text.UTF8Encoding]::new($false); [Console]::OutputEncoding = $OutputEncoding } catch {}
  if ($MyInvocation.ExpectingInput) { $input | & $node.Path -e $start $words } else { & $node.Path -e $start $words }
} finally {
  try { $global:OutputEncoding = $saved[0]; [Console]::OutputEncoding = $saved[1] } catch {}
}
exit $LASTEXITCODE
`;

/**
 * The two files that start their namesake.
 * @param {string} mark a comment that begins with `#`
 * @returns {[extension: string, text: string][]}
 */
export const companions = (mark) => [
  ['.cmd', cmdScript(mark).replaceAll('\n', '\r\n')],
  ['.ps1', powerShellScript(mark).replaceAll('\n', '\r\n')],
];

/** Git Bash takes an argument that begins with `/` for a path, and rewrites it. These flags hold the user's own words. */
export const KEEP_TEXT = `[ -z "$MSYSTEM" ] || export MSYS2_ARG_CONV_EXCL="--prompt=;--focus=;--reason=;--message=\${MSYS2_ARG_CONV_EXCL:+;$MSYS2_ARG_CONV_EXCL}"`;
