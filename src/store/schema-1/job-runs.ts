export const JOB_RUN_TABLES = ``;
