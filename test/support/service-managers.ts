// Stand-ins for the programs that register a service. Each notes its call, and keeps its state in a file.
const PROGRAMS = {
  systemctl: `
[ -e "$HOME/no-bus" ] && { echo "Failed to connect to bus: No medium found" >&2; exit 1; }
case $2 in
  restart) printf 'MainPID=4242\\nActiveState=active\\n' > "$HOME/state" ;;
  disable) : > "$HOME/state" ;;
  show) show ;;
esac`,
  loginctl: `if [ -e "$HOME/lingers" ]; then echo Linger=yes; else echo Linger=no; fi`,
  launchctl: `
case $1 in
  bootstrap)
    [ -s "$HOME/state" ] && { echo "Bootstrap failed: 5: Input/output error" >&2; exit 5; }
    printf '4242\\t0\\tlocal.tailmend\\n' > "$HOME/state" ;;
  bootout) : > "$HOME/state" ;;
  list) printf 'PID\\tStatus\\tLabel\\n77\\t0\\tlocal.tailmend.other\\n'; show ;;
esac`,
  powershell: `
case $4 in
  *Unregister-ScheduledTask*) : > "$HOME/state" ;;
  *Register-ScheduledTask*) [ -s "$TAILMEND_TASK_FILE" ] && printf 'Running\\r\\n' > "$HOME/state" ;;
  *) show ;;
esac`,
};

const PREAMBLE = `#!/bin/sh
echo "\${0##*/} $*" >> "$HOME/calls"
show() { while IFS= read -r line; do printf '%s\\n' "$line"; done < "$HOME/state"; }`;

/** Returns a PATH with nothing else on it, so that the machine's own programs cannot be reached. */
export function standInManagers(files) {
  for (const [name, script] of Object.entries(PROGRAMS))
    files.write(`bin/${name}`, `${PREAMBLE}\n${script}\n`, 0o755);
  files.write("home/state", "");
  files.write("home/calls", "");
  return files.path("bin");
}
