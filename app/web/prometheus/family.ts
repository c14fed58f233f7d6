export interface Point {
  labels?: Record<string, string>;
  /** A point with no value is left out. */
  value: number | null | undefined;
}

/** A metric with all its series, as they stand at one scrape. */
export interface Family {
  /** Without `tailmend_`. One that ends in `_total` is a counter. */
  name: string;
  help: string;
  points: Point[];
}

export function family(name: string, help: string, points: Point[]): Family {
  return { name, help, points };
}
