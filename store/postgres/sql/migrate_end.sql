-- Moves the records of format 1 to the new table, and numbers them.
--
-- A transaction got its id after it had locked its partitions, so the ids give the exact order.
-- A restore or a copy gives the rows new ones, which then contradict the logs or the clocks.
-- In that case the clocks decide, and the ids only break ties.
SET LOCAL work_mem = '64MB';
WITH timed AS MATERIALIZED (
    SELECT ctid AS place, -age(xmin) AS own_xact, max(-age(xmin)) OVER log AS xact, max(unix_ms) OVER log AS time
    FROM old_records WINDOW log AS (PARTITION BY partition ORDER BY position ROWS UNBOUNDED PRECEDING)
), ids AS MATERIALIZED (
    SELECT bool_and(in_log_order AND earliest >= coalesce(latest_before, earliest) - 60000) AS are_exact
    FROM (SELECT bool_and(own_xact = xact) AS in_log_order, min(time) AS earliest,
                 max(max(time)) OVER (ORDER BY xact ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS latest_before
          FROM timed GROUP BY xact) xacts
), numbered AS (
    SELECT place, dense_rank() OVER (ORDER BY CASE WHEN (SELECT are_exact FROM ids) THEN xact END, time, xact) AS number FROM timed
)
INSERT INTO records
SELECT position, token, number, aggregate_key & ~1 | is_late::integer, CASE WHEN is_late THEN request_key END, version, unix_ms, digest,
       checksum # number # (1::bigint << 48), partition, 1,
       CASE WHEN strpos(concat(VARIADIC parts), chr(27)) + strpos(concat(VARIADIC parts), chr(31)) = 0 THEN array_to_string(parts, chr(31))
            ELSE (SELECT string_agg(replace(replace(part, chr(27), chr(27) || 'e'), chr(31), chr(27) || 's'), chr(31) ORDER BY n)
                  FROM unnest(parts) WITH ORDINALITY p (part, n)) END,
       event_data
FROM numbered, LATERAL (
    SELECT *, event_names = '' OR version > 128 AS is_late,
           ARRAY[context, aggregate, tenant, id, request_id, command, command_id, event_names, origin, rejection] AS parts
    FROM old_records WHERE ctid = place OFFSET 0
) old;

-- Whoever could use the old table can use the new one.
DO $$
DECLARE
    privilege text;
    role text;
BEGIN
    FOR privilege, role IN
        SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM pg_class, aclexplode(relacl) WHERE oid = 'old_records'::regclass
    LOOP
        EXECUTE format('GRANT %s ON records TO %s', privilege, role);
        IF privilege IN ('SELECT', 'INSERT') THEN
            EXECUTE format('GRANT %s ON order_numbers TO %s', CASE privilege WHEN 'SELECT' THEN 'SELECT' ELSE 'USAGE, UPDATE' END, role);
        END IF;
    END LOOP;
END $$;

DROP TABLE old_records;
