# Installs gkehook for this user, after verifying its checksum, and adds it to the user's PATH.
#   GKEHOOK_INSTALL_DIR   where it goes (default: %LOCALAPPDATA%\Programs\gkehook)
#   GKEHOOK_DOWNLOAD_URL  the folder of a release's archives, such as a mirror

# A block of its own, so that `irm | iex` leaves the user's session as it was.
& {
# The copy that comes with a release has its address here.
$release = ''

$ErrorActionPreference = 'Stop'
# The progress bar makes Windows PowerShell's downloads many times slower.
$ProgressPreference = 'SilentlyContinue'

function Add-ToUserPath([string] $Folder) {
    # Through the registry, since [Environment] would expand the %VARIABLES% in the user's PATH.
    $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
    $folders = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' -ne '')
    if ($folders -notcontains $Folder) {
        $key.SetValue('Path', (($folders + $Folder) -join ';'), 'ExpandString')
        # Setting any variable this way tells Explorer to read them all again.
        [Environment]::SetEnvironmentVariable('GKEHOOK_INSTALLING', [NullString]::Value, 'User')
    }
    if (($env:Path -split ';') -notcontains $Folder) { $env:Path += ";$Folder" }
}

$url = if ($env:GKEHOOK_DOWNLOAD_URL) { $env:GKEHOOK_DOWNLOAD_URL.TrimEnd('/') } else { $release }
if (-not $url) { throw 'This copy belongs to no release: set GKEHOOK_DOWNLOAD_URL.' }
$folder = $env:GKEHOOK_INSTALL_DIR
if (-not $folder) { $folder = Join-Path $env:LOCALAPPDATA 'Programs\gkehook' }
$folder = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($folder)
$processor = if ($env:PROCESSOR_ARCHITECTURE -eq 'ARM64') { 'aarch64' } else { 'x86_64' }
$name = "gkehook-$processor-pc-windows-msvc"

$work = [IO.Directory]::CreateDirectory((Join-Path $folder ".gkehook-$([guid]::NewGuid())")).FullName
try {
    [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
    foreach ($file in "$name.sha256", "$name.zip") {
        Invoke-WebRequest -UseBasicParsing -TimeoutSec 300 -Uri "$url/$file" -OutFile (Join-Path $work $file)
    }
    $archive = Join-Path $work "$name.zip"
    $actual = (Get-FileHash -Algorithm SHA256 -LiteralPath $archive).Hash
    if (-not (@(Get-Content -LiteralPath (Join-Path $work "$name.sha256")) -match "^$actual [ *]$name\.zip$")) {
        throw "$name.zip does not match its checksum; nothing was installed."
    }
    Expand-Archive -LiteralPath $archive -DestinationPath $work
    $program = Join-Path $folder 'gkehook.exe'
    $fresh = Get-Item -Force -LiteralPath (Join-Path $work 'gkehook.exe')
    # Windows lets a running program be moved, but not overwritten.
    if (Test-Path -LiteralPath $program) { [IO.File]::Move($program, (Join-Path $work 'replaced.exe')) }
    $fresh.MoveTo($program)
} finally {
    Remove-Item -Recurse -Force -LiteralPath $work -ErrorAction SilentlyContinue
}
if ([Environment]::OSVersion.Platform -eq 'Win32NT') { Add-ToUserPath $folder }
Write-Output "Installed gkehook in $folder. Other terminals find it once they are opened again."
}
