export const EVENT_TABLES = ``;
