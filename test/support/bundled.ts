import { join } from "node:path";
import { build } from "rolldown";
import { PROJECT } from "./programs.ts";

let made = 0;

/** One source module as a file that another process can import. It lies where it finds node_modules. */
export async function bundled(module: string) {
  const file = join(PROJECT, "dist/test", `${process.pid}-${made++}.js`);
  const external = (name: string) => /^[@\w]/.test(name);
  await build({
    input: join(PROJECT, module),
    external,
    platform: "node",
    output: { file, codeSplitting: false },
  });
  return JSON.stringify(file);
}
