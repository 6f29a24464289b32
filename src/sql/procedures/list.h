/* Every procedure. The file that includes this one defines the macro. */
BERGY_PROCEDURE(add_files)
BERGY_PROCEDURE(cherrypick_snapshot)
BERGY_PROCEDURE(fast_forward)
BERGY_PROCEDURE(publish_changes)
BERGY_PROCEDURE(register_table)
BERGY_PROCEDURE(rollback_to_snapshot)
BERGY_PROCEDURE(rollback_to_timestamp)
BERGY_PROCEDURE(set_current_snapshot)
