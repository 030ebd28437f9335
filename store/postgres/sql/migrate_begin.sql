-- Makes room in a store of format 1 for records.sql, which migrate_end.sql then fills.

-- What else is built on the old table would be lost with it, or keep it from being dropped.
DO $$
DECLARE
    dependents text := (
        SELECT string_agg(DISTINCT pg_describe_object(classid, objid, 0), ', ') FROM pg_depend
        WHERE refclassid = 'pg_class'::regclass AND refobjid = 'records'::regclass
          AND (classid = 'pg_publication_rel'::regclass OR classid = 'pg_constraint'::regclass AND deptype = 'n'
               OR classid = 'pg_rewrite'::regclass AND objid NOT IN (SELECT oid FROM pg_rewrite WHERE ev_class = to_regclass('events'))));
BEGIN
    IF dependents IS NOT NULL THEN
        RAISE 'the table records gets other columns, so first drop what depends on it, or base that on the view events: %', dependents;
    END IF;
END $$;

-- If this node dies, the server need not finish a long statement before it lets the others in.
DO $$
BEGIN
    SET LOCAL client_connection_check_interval = '1s';
EXCEPTION WHEN invalid_parameter_value THEN -- the server's system cannot tell
END $$;

-- Every call of an old node reads the label first. So once that is locked, none is under way,
-- and new ones wait there, holding nothing that is needed here. Others, such as SQL projections,
-- may take the tables in any order, so a try that does not get all its locks lets go of them.
DO $$
DECLARE
    -- The server cancels an automatic vacuum only for one who has waited this long.
    pause interval := current_setting('deadlock_timeout');
    acting text := current_setting('role');
    label_table oid := 'label'::regclass;
    suspects text[] := '{}'; -- the transactions that were silent at the last try
    ended bigint;
BEGIN
    PERFORM set_config('lock_timeout', ceil(extract(epoch FROM pause) * 1500)::text, true);
    FOR try IN 1 .. 20 LOOP
        BEGIN
            LOCK label;
            IF to_regclass('events') IS NOT NULL THEN
                LOCK events;
            END IF;
            LOCK records, snapshots, cells;
            SET LOCAL lock_timeout = 0;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            -- A node that went silent in the middle of a call is ended, as take_turn would end it.
            PERFORM pg_stat_clear_snapshot();
            PERFORM set_config('role', 'none', true);
            -- With track_activities off its query is unknown. Only a writer holds an advisory lock.
            SELECT coalesce(array_agg(l.virtualtransaction), '{}'), count(CASE WHEN CASE holder.state
                       WHEN 'disabled' THEN l.virtualtransaction = ANY (suspects)
                       ELSE holder.state_change < clock_timestamp() - pause END THEN pg_terminate_backend(pid) END)
            INTO suspects, ended
            FROM pg_locks l JOIN pg_stat_activity holder USING (pid)
            WHERE l.relation = label_table AND l.granted AND holder.datname = current_database() AND holder.usename = session_user
              AND holder.wait_event_type = 'Client'
              AND (holder.query ~ '^COMMIT$|\.(append|heads|tail|snapshots|histories|decided|get_cells|list_cells|swap)\(\$1'
                   OR holder.state = 'disabled' AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted));
            PERFORM set_config('role', acting, true);
            PERFORM pg_sleep_for(pause / 5);
        END;
    END LOOP;
    RAISE 'a long transaction, such as a dump, is using its tables; try again when that has ended. Processes that hold locks on them: %', (
        SELECT string_agg(DISTINCT pid::text, ', ') FROM pg_locks
        WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND granted AND pid <> pg_backend_pid()
          AND relation IN ('label'::regclass, 'records'::regclass, 'snapshots'::regclass, 'cells'::regclass));
END $$;

-- What is made must belong to the store's owner, also if an administrator is the first to open it.
SELECT set_config('role', pg_get_userbyid(relowner), true) FROM pg_class WHERE oid = 'records'::regclass AND pg_get_userbyid(relowner) <> current_user;

-- An old call that waits at the label may have its snapshot already. It would still see
-- a row that was updated or deleted, but sees none in a table that was truncated.
TRUNCATE label;

DROP FUNCTION admit, await_standbys, take_turn, take_locks, heads, is_unchanged, append, weight, tail, snapshots, histories, decided,
    get_cells, list_cells, swap, unless_conflict;
ALTER TABLE records RENAME TO old_records;
