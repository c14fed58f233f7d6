#!/usr/bin/env node
import { runProgram } from "./cli/program.ts";

// A reader such as `head` may close the pipe early.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

process.exitCode = await runProgram(process.argv);
