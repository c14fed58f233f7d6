// Matches what a user wrote against the names of tools, hooks and hosts.

/** The whole command, one of its words, or the name of a script in it. */
export function namesHook(command: string, wanted: string): boolean {
  const words = command.split(/[\s"']+/);
  const scripts = words.map((word) => word.replace(/^.*[/\\]/, ""));
  const bare = scripts.map((script) => script.replace(/\.\w+$/, ""));
  return [command, ...words, ...scripts, ...bare].some((name) => fits(name, wanted));
}

/** In any letter case, with `*` for any text. */
export function fits(name: string, wanted: string): boolean {
  const text = name.toLowerCase();
  const [first = "", ...rest] = wanted.toLowerCase().split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  let from = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, from);
    if (found < 0) return false;
    from = found + piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length >= from;
}
