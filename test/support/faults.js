// Preloaded into the service by the chaos test: runs every job twice, and shifts the clock by a file's content.
import { appendFileSync, readFileSync } from "node:fs";
import { Worker } from "bullmq";

const { FAULT_CLOCK_FILE, FAULT_REPEATS_FILE } = process.env;

const runJob = Worker.prototype.callProcessJob;
Worker.prototype.callProcessJob = async function (...job) {
  await runJob.apply(this, job);
  appendFileSync(FAULT_REPEATS_FILE, `${this.name}\n`);
  return runJob.apply(this, job);
};

const realNow = Date.now;
let shift = 0;
const readShift = () => {
  shift = Number(readFileSync(FAULT_CLOCK_FILE, "utf8"));
};
readShift();
setInterval(readShift, 50).unref();
Date.now = () => realNow() + shift;
