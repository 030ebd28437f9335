-- What keeps the calls safe and live, whatever happens to the server or to a node.

-- Raises unless the schema holds the caller's store, and a commit will be on disk before anyone sees it.
CREATE FUNCTION admit(store text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        RAISE 'the server is a standby, whose data may be stale';
    ELSIF current_setting('fsync') = 'off' AND current_setting('troupe.assume_durable', true) IS DISTINCT FROM 'on' THEN
        RAISE 'the server runs with fsync off, so it could lose what it has acknowledged; if it is durable by other means, set assume_durable=true';
    ELSIF NOT EXISTS (SELECT FROM label WHERE id = store) THEN
        RAISE 'the schema holds another store than the one that was opened, or a newer build has migrated it';
    END IF;
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    IF current_setting('synchronous_standby_names') <> '' THEN
        PERFORM set_config('client_min_messages', 'warning', true); -- a cancelled wait for the standby is only a warning
    END IF;
END $$;

-- Makes the transaction's COMMIT wait until the synchronous standbys have all that it has read.
-- It needs something in the write-ahead log for that, and this changes no table.
CREATE FUNCTION await_standbys() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_logical_emit_message(true, 'troupe', ''::text);
END $$;

-- Takes an advisory lock, and ends the session of a holder whose node has been silent for longer
-- than patience. No timeout of the server's covers a client that stops in the middle of its messages.
--
-- The right to see and end a session comes with the role that logged in, so this leaves any other.
-- With track_activities off, the server does not say since when a holder has been silent. Then the
-- time counts from when it was first seen so, if it has been at every look since.
CREATE FUNCTION take_turn(key bigint, patience interval, shared boolean) RETURNS void LANGUAGE plpgsql
SET lock_timeout = '400ms' SET role = none AS $$
DECLARE
    holder record;
    seen jsonb := '{}'; -- by transaction, since when it has been silent
    earlier jsonb;
BEGIN
    LOOP
        BEGIN
            PERFORM CASE WHEN shared THEN pg_advisory_xact_lock_shared(key) ELSE pg_advisory_xact_lock(key) END;
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_stat_clear_snapshot();
            earlier := seen;
            seen := '{}';
        END;
        FOR holder IN
            SELECT pid, l.virtualtransaction, coalesce(CASE WHEN a.state <> 'disabled' THEN a.state_change END,
                                                       (earlier ->> l.virtualtransaction)::timestamptz, clock_timestamp()) AS since
            FROM pg_locks l JOIN pg_stat_activity a USING (pid)
            WHERE l.locktype = 'advisory' AND l.granted AND l.objsubid = 1 AND l.classid::bigint << 32 | l.objid::bigint = key
              AND a.datname = current_database() AND a.wait_event_type = 'Client'
        LOOP
            seen := seen || jsonb_build_object(holder.virtualtransaction, holder.since);
            BEGIN
                PERFORM pg_terminate_backend(holder.pid) WHERE holder.since < clock_timestamp() - patience;
            EXCEPTION WHEN insufficient_privilege THEN -- it logged in as another role, and we lack pg_signal_backend
            END;
        END LOOP;
    END LOOP;
END $$;

-- Takes some of a store's locks, in the order given, and those in shared as shared ones. Their holders have sent their whole call.
CREATE FUNCTION take_locks(store text, numbers integer[], shared integer[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    base bigint := hashtextextended(store, 0);
BEGIN
    PERFORM take_turn(base # n, '1 s', n = ANY (shared)) FROM unnest(numbers) n
    WHERE NOT CASE WHEN n = ANY (shared) THEN pg_try_advisory_xact_lock_shared(base # n) ELSE pg_try_advisory_xact_lock(base # n) END;
END $$;
