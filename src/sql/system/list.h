/* Every table of the schema `system`, in alphabetical order. It is included more than once. */
BERGY_SYSTEM_TABLE(audit_log)
BERGY_SYSTEM_TABLE(maintenance_runs)
BERGY_SYSTEM_TABLE(maintenance_schedules)
BERGY_SYSTEM_TABLE(policies)
BERGY_SYSTEM_TABLE(queries)
BERGY_SYSTEM_TABLE(retained_files)
BERGY_SYSTEM_TABLE(table_health)
