# Runs each program that comes on standard input as a JSON string, and answers with the markers that it ran.
# aa and bb are functions, which cost no process. mm is a program.
[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
$null = New-Item /tmp/bin/mm -Force -Value "#!/bin/sh`n{ printf '%s\037' `"`$PWD`" mm `"`$@`"; printf '\036'; } >> /tmp/log`n"
chmod +x /tmp/bin/mm
$env:PATH = "/tmp/bin:$env:PATH"
$project = $PWD.Path
$shell = [powershell]::Create()
$null = $shell.AddScript({
    # Searching the modules for each misspelt command would take most of the time.
    Import-Module Microsoft.PowerShell.Management, Microsoft.PowerShell.Utility
    $global:PSModuleAutoLoadingPreference = 'None'
    function global:Write-Marker($name, $words) {
        $fields = @($PWD.Path; $name; $words | ForEach-Object { $_ } | Where-Object { $null -ne $_ })
        [IO.File]::AppendAllText('/tmp/log', ($fields -join "`u{1f}").Replace(":`u{1f}", ':') + "`u{1f}`u{1e}")
    }
    function global:aa { Write-Marker aa $args }
    function global:bb { Write-Marker bb $args }
}).Invoke()
while ($null -ne ($line = [Console]::In.ReadLine())) {
    [IO.File]::WriteAllText('/tmp/log', '')
    [IO.File]::Delete("$project/made.ps1")
    [IO.File]::Delete("$project/sub/made.ps1")
    $env:E = 'e'
    $paths = $shell.Runspace.SessionStateProxy.Path
    while ($paths.LocationStack('default').Count) { $null = $paths.PopLocation('default') }
    $null = $paths.SetLocation($project)
    $shell.Commands.Clear()
    $shell.Streams.ClearStreams()
    $program = [Text.Json.JsonDocument]::Parse($line).RootElement.GetString()
    try { $null = $shell.AddScript($program, $true).Invoke() } catch { }
    [Console]::Out.WriteLine('ran ' + (ConvertTo-Json ([IO.File]::ReadAllText('/tmp/log'))))
}
