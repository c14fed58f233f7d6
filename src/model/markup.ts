/** Makes text safe between tags, in XML and in markup that borrows its entities. Not for attributes. */
export function escapeEntities(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
