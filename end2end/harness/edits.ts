// Files that a scripted agent is to write.

/** A shell command that writes each text to its path. */
export function writing(edits: Record<string, string>): string {
  const commands = Object.entries(edits).map(([path, content]) => `echo ${btoa(content)} | base64 -d > ${path}`);
  return commands.join(' && ');
}
