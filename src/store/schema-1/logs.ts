export const LOG_TABLES = ``;
