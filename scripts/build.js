// Compiles the source into dist/, and puts the dashboard's assets beside it.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, rmSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
cpSync("app/web/assets", "dist/app/web/assets", { recursive: true });
chmodSync("dist/app/main.js", 0o755);
