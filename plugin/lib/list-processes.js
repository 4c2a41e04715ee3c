// biome-ignore-all lint: Windows's cscript.exe runs this file, and knows only the JavaScript of 1999.
// @ts-nocheck
// Prints the process table in the form that `readTable` in kin.ts reads.
var wmi = new ActiveXObject('WbemScripting.SWbemLocator').ConnectServer('.', 'root\\cimv2');
var query = 'SELECT ProcessId,ParentProcessId,CreationDate,SessionId,CommandLine,Name FROM Win32_Process';
var text = '';
for (var all = new Enumerator(wmi.ExecQuery(query)); !all.atEnd(); all.moveNext()) {
  var one = all.item();
  var isSupervisor = /^"?agy-dispatch-supervisor\b/.test(one.CommandLine);
  text += [one.ProcessId, one.ParentProcessId, one.CreationDate, one.SessionId, isSupervisor].join('|');
  text += '|' + one.Name + '\n';
}
WScript.Echo(text + 'end');
