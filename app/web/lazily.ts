import type { Handler, Hono } from "hono";

/** Hands requests to routes whose code is loaded at the first of them, so that an idle service stays small. */
export function lazily(load: () => Promise<Pick<Hono, "fetch">>): Handler {
  let routes: ReturnType<typeof load> | undefined;
  return async (context) => {
    routes ??= load();
    return (await routes).fetch(context.req.raw, context.env);
  };
}
