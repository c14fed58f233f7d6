// The files and lines that a stated cause points at.
interface Citation {
  file: string;
  line?: number;
}

const SOURCE = "(?:ba|z)?sh|[cm]?[jt]sx?|py|rb|pl|php|ps1|bat|go|rs|java|swift|md";
/** A cause may rightly speak of a data file that is missing, so one of these is cited only with a line. */
const DATA = "json|ya?ml|toml|ini|conf|cfg|txt|log|csv|xml|plist";
const FILE = String.raw`(?<![\w./~-])(?<file>[\w./~-]{0,300}\w\.(?:(?<source>${SOURCE})|${DATA}))(?![\w(]|\.\w)`;
const CITATION = new RegExp(
  String.raw`(?:\bline (?<lead>\d+) (?:of|in) ["'\x60]?)?${FILE}["'\x60]?(?:(?::|#L|,? \(?(?:at |on )?lines? )(?<line>\d+))?`,
  "gi",
);
const PRODUCT_NAME = /^(?:node|next|nuxt|vue|react|express|chart|three|d3)\.js$/i;

/** Each is looked up on disk, and a cause that is kept has no room for more. */
const LOOKED_UP = 50;

function citationsIn(cause: string): Citation[] {
  return [...cause.replace(/\b[a-z]{2,10}:\/\/\S+/gi, " ").matchAll(CITATION)].flatMap(({ groups = {} }) => {
    const { file = "", source, lead, line = lead } = groups;
    if (line !== undefined) return [{ file, line: Number(line) }];
    return source && !PRODUCT_NAME.test(file) ? [{ file }] : [];
  });
}

/** `lineCounts` gives the length of every file that a name could mean. */
export function falseCitations(cause: string, lineCounts: (file: string) => number[]): string[] {
  return citationsIn(cause)
    .slice(0, LOOKED_UP)
    .flatMap(({ file, line }) => {
      const counts = lineCounts(file);
      if (counts.length === 0) return [`${file}, which does not exist`];
      const lines = Math.max(...counts);
      return line !== undefined && (line < 1 || line > lines)
        ? [`${file}:${line}, but its last line is ${lines}`]
        : [];
    });
}
