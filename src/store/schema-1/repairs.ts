export const REPAIR_TABLES = ``;
