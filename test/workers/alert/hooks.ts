import { alertBench } from "../../support/alert-bench.ts";
import { receiver } from "../../support/receiver.ts";

/** A webhook sink whose `heard` lists its alerts, as in `opened backup`. */
export async function hook(keys = {}) {
  const target = await receiver();
  const heard = () => target.alerts.map(({ type, data }) => `${type.split(".")[1]} ${data.check}`);
  return Object.assign(target, { sink: { kind: "webhook", url: target.url, ...keys }, heard });
}

/** A bench whose only sink is one such webhook. */
export async function hooked(keys = {}, overrides = {}) {
  const target = await hook(keys);
  return { ...alertBench([target.sink], overrides), target, heard: target.heard };
}
