SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA troupe;


CREATE TYPE troupe.found_record AS (
	n integer,
	"position" bigint,
	token bigint,
	order_number bigint,
	version bigint,
	unix_ms bigint,
	digest bigint,
	checksum bigint,
	flags smallint,
	fields text,
	event_data text,
	snapshot bytea
);


CREATE FUNCTION troupe.admit(store text) RETURNS void
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION troupe.advance(store text, counter_lock integer, taken bigint) RETURNS bigint
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    PERFORM admit(store);
    SELECT greatest(taken, max(head.order_number)) INTO taken
    FROM generate_series(0, (SELECT partitions FROM label) - 1) p,
         LATERAL (SELECT order_number FROM records WHERE partition = p ORDER BY position DESC LIMIT 1) head;
    IF EXISTS (SELECT FROM order_numbers WHERE last_value + is_called::integer <= taken) THEN
        PERFORM take_locks(store, ARRAY[counter_lock], '{}');
        PERFORM setval('order_numbers', taken) FROM order_numbers WHERE last_value + is_called::integer <= taken;
    END IF;
    RETURN taken;
END $$;


CREATE FUNCTION troupe.append(store text, locks integer[], taken bigint, partitions smallint[], bases bigint[], base_tokens bigint[], tokens bigint[], record_ends integer[], read_ends integer[], reads bigint[], appends smallint[], aggregate_keys bigint[], request_keys bigint[], versions bigint[], times bigint[], digests bigint[], checksums bigint[], texts text[], data text[], copied_tokens bigint[], copied_numbers bigint[], record_flags smallint[], snapshot_records integer[], snapshot_aggregates bytea[], shapes bigint[], states bytea[], absent_keys bigint[], absent_in smallint[], at_end smallint[], all_or_none boolean, OUT starts bigint[], OUT start_tokens bigint[], OUT drawn bigint) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
DECLARE
    writes boolean;
    not_absent smallint[] := '{}';
BEGIN
    PERFORM admit(store);
    PERFORM take_locks(store, locks, locks[:1]);

    IF cardinality(absent_keys) > 0 THEN
        not_absent := ARRAY(
            SELECT n FROM unnest(absent_keys, absent_in) a (key, n), LATERAL (
                SELECT FROM records WHERE aggregate_key & 1 = 0 AND aggregate_key = key
                UNION ALL SELECT FROM records WHERE aggregate_key & 1 = 1 AND aggregate_key = key + 1 LIMIT 1) found);
    END IF;

    SELECT array_agg(start), array_agg(token), greatest(taken, max(order_number)), bool_or(start >= 0 AND has_records)
    INTO starts, start_tokens, taken, writes
    FROM (
        SELECT CASE WHEN n = ANY (not_absent) THEN -1
                    WHEN coalesce(head.position, 0) = bases[n] AND coalesce(head.token, 0) = base_tokens[n] THEN bases[n]
                    WHEN n = ANY (at_end) THEN -1
                    WHEN is_unchanged(partitions[n], head.position, bases[n], base_tokens[n],
                                      aggregate_keys[coalesce(record_ends[n - 1], 0) + 1:record_ends[n]]
                                      || reads[coalesce(read_ends[n - 1], 0) + 1:read_ends[n]]) THEN head.position
                    ELSE -1 END AS start,
               coalesce(head.token, 0) AS token, head.order_number, record_ends[n] > coalesce(record_ends[n - 1], 0) AS has_records
        FROM generate_series(1, cardinality(partitions)) n
        LEFT JOIN LATERAL (SELECT position, token, order_number FROM records
                           WHERE partition = partitions[n] AND position >= bases[n] ORDER BY position DESC LIMIT 1) head ON true
        OFFSET 0
    ) checked;
    IF all_or_none AND -1 = ANY (starts) THEN
        starts := array_fill(-1::bigint, ARRAY[cardinality(starts)]);
        RETURN;
    ELSIF writes IS NOT TRUE THEN
        RETURN;
    END IF;

    drawn := nextval('order_numbers');
    IF drawn <= taken THEN
        RAISE 'the sequence order_numbers has been set back' USING ERRCODE = 'TR002';
    END IF;

    INSERT INTO records
    SELECT starts[n] + i - coalesce(record_ends[n - 1], 0), coalesce(token, tokens[n]), coalesce(number, drawn),
           aggregate_keys[i] + (request_key IS NOT NULL)::integer, request_key, versions[i], times[i], digests[i],
           checksums[i] # coalesce(number, drawn), partitions[n], coalesce(flags, 0), fields, event_data
    FROM (SELECT generate_series(1, cardinality(appends)) AS i, unnest(appends) AS n, unnest(request_keys) AS request_key,
                 unnest(texts) AS fields, unnest(data) AS event_data,
                 unnest(copied_tokens) AS token, unnest(copied_numbers) AS number, unnest(record_flags) AS flags) r
    WHERE starts[n] >= 0;

    IF cardinality(snapshot_records) > 0 THEN
        INSERT INTO snapshots
        SELECT partitions[n], s.aggregate, starts[n] + i - coalesce(record_ends[n - 1], 0), s.shape, s.state
        FROM unnest(snapshot_records, snapshot_aggregates, shapes, states) s (i, aggregate, shape, state), LATERAL (SELECT appends[i] AS n) a
        WHERE starts[n] >= 0
        ON CONFLICT (partition, aggregate) DO UPDATE SET position = excluded.position, shape = excluded.shape, data = excluded.data;
    END IF;
END $$;


CREATE FUNCTION troupe.await_standbys() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_logical_emit_message(true, 'troupe', ''::text);
END $$;


CREATE FUNCTION troupe.decided(keys bigint[], request_ends integer[], request_ids text[], request_keys bigint[]) RETURNS SETOF troupe.found_record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT q.n::integer, position, token, order_number, version, unix_ms, digest, checksum, flags, fields, NULL::text, NULL::bytea
    FROM (SELECT n, key, request_ids[after + 1:last] AS ids, request_keys[after + 1:last] AS id_keys
          FROM unnest(keys, 0 || request_ends, request_ends) WITH ORDINALITY asked (key, after, last, n) WHERE last > after OFFSET 0) q,
    LATERAL (
        (SELECT * FROM records r WHERE r.aggregate_key & 1 = 0 AND r.aggregate_key = q.key AND split_part(r.fields, chr(31), 5) = ANY (q.ids) OFFSET 0)
        UNION ALL
        (SELECT * FROM records r WHERE r.request_key = ANY (q.id_keys) OFFSET 0)
    ) candidate;
END $$;


CREATE FUNCTION troupe.erase(store text, locks integer[], partitions smallint[], aggregates bytea[], prefixes text[], record_ends integer[], positions bigint[], tokens bigint[], former_digests bigint[], former_checksums bigint[], former_flags smallint[], former_texts text[], former_data text[], digests bigint[], checksums bigint[], record_flags smallint[], texts text[], data text[]) RETURNS TABLE(refused integer, fault bigint, lost boolean)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
DECLARE
    first integer;
    last integer := 0;
BEGIN
    PERFORM admit(store);
    PERFORM take_locks(store, locks, '{}');
    FOR n IN 1 .. cardinality(partitions) LOOP
        first := last + 1;
        last := record_ends[n];
        SELECT was.position, r.token IS DISTINCT FROM was.token INTO fault, lost
        FROM unnest(positions[first:last], tokens[first:last], former_digests[first:last], former_checksums[first:last], former_flags[first:last],
                    former_texts[first:last], former_data[first:last]) was (position, token, digest, checksum, flags, fields, event_data)
        LEFT JOIN LATERAL (SELECT * FROM records WHERE partition = partitions[n] AND position = was.position LIMIT 1) r ON true
        WHERE (r.token, r.digest, r.checksum # r.order_number, r.flags, r.fields, r.event_data, starts_with(r.fields, prefixes[n]))
              IS DISTINCT FROM (was.token, was.digest, was.checksum, was.flags, was.fields, was.event_data, true)
        ORDER BY 2 DESC LIMIT 1;
        IF FOUND THEN
            refused := n;
            RETURN NEXT;
            CONTINUE;
        END IF;

        FOR i IN first .. last LOOP
            UPDATE records SET digest = digests[i], checksum = checksums[i] # order_number, flags = record_flags[i], fields = texts[i], event_data = data[i]
            WHERE partition = partitions[n] AND position = positions[i];
        END LOOP;
        DELETE FROM snapshots WHERE partition = partitions[n] AND aggregate = aggregates[n];
    END LOOP;
END $$;


CREATE FUNCTION troupe.field(fields text, n integer) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN replace(replace(split_part(fields, chr(31), n), (chr(27) || 's'::text), chr(31)), (chr(27) || 'e'::text), chr(27));


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE troupe.cells (
    key text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    checksum bigint NOT NULL,
    value bytea NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE ONLY troupe.cells ALTER COLUMN key SET STATISTICS 0;
ALTER TABLE ONLY troupe.cells ALTER COLUMN checksum SET STATISTICS 0;
ALTER TABLE ONLY troupe.cells ALTER COLUMN value SET STATISTICS 0;


CREATE FUNCTION troupe.get_cells(store text, keys text[]) RETURNS SETOF troupe.cells
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    PERFORM admit(store);
    RETURN QUERY
    SELECT k.key, coalesce(c.revision, 0), coalesce(c.checksum, 0), c.value
    FROM unnest(keys) WITH ORDINALITY k (key, n) LEFT JOIN LATERAL (SELECT * FROM cells WHERE key = k.key LIMIT 1) c ON true
    ORDER BY k.n;
END $$;


CREATE FUNCTION troupe.heads(store text, partitions smallint[], confirmed bigint[]) RETURNS TABLE(n integer, "position" bigint, token bigint)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    PERFORM admit(store);
    IF current_setting('synchronous_standby_names') <> '' THEN
        PERFORM await_standbys()
        FROM unnest(partitions, confirmed) q (partition, confirmed),
             LATERAL (SELECT FROM records r WHERE r.partition = q.partition AND r.position > q.confirmed LIMIT 1) news
        LIMIT 1;
    END IF;
    RETURN QUERY
    SELECT i, head.position, head.token
    FROM generate_series(1, cardinality(partitions)) i,
         LATERAL (SELECT r.position, r.token FROM records r WHERE r.partition = partitions[i] ORDER BY r.position DESC LIMIT 1) head;
END $$;


CREATE FUNCTION troupe.histories(partitions smallint[], names bytea[], shapes bigint[], afters bigint[], keys bigint[], prefixes text[], limits bigint[], page_bytes integer) RETURNS SETOF troupe.found_record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT q.n::integer, part.*
    FROM unnest(partitions, names, shapes, afters, keys, prefixes, limits) WITH ORDINALITY q (partition, name, shape, after, key, prefix, most, n)
    LEFT JOIN LATERAL (SELECT s.position, s.data FROM snapshots s
                       WHERE s.partition = q.partition AND s.aggregate = q.name AND s.shape = q.shape AND s.position > q.after LIMIT 1) saved ON true,
    LATERAL (SELECT coalesce(saved.position, q.after) AS after) start,
    LATERAL (
        SELECT saved.position, NULL::bigint, NULL::bigint, NULL::bigint, NULL::bigint, NULL::bigint, NULL::bigint, NULL::smallint,
               NULL::text, NULL::text, saved.data
        WHERE saved.position IS NOT NULL
        UNION ALL
        SELECT position, token, order_number, version, unix_ms, digest, checksum, flags, fields, event_data, NULL
        FROM (
            SELECT *, sum(octet_length(fields) + octet_length(event_data))
                      OVER (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS before
            FROM (
                (SELECT * FROM records r
                 WHERE r.aggregate_key & 1 = 0 AND r.aggregate_key = q.key AND r.position + 0 > start.after AND starts_with(r.fields, q.prefix)
                   -- No early record follows one that has their last version, or a later one.
                   AND (start.after = 0 OR NOT EXISTS (
                       SELECT FROM records last WHERE last.partition = q.partition AND last.position = start.after
                                                  AND last.version >= 128 AND starts_with(last.fields, q.prefix) OFFSET 0))
                 OFFSET 0)
                UNION ALL
                (SELECT * FROM records r
                 WHERE r.aggregate_key & 1 = 1 AND r.aggregate_key = q.key + 1 AND r.position + 0 > start.after AND starts_with(r.fields, q.prefix)
                 ORDER BY r.position + 0 LIMIT q.most)
            ) own
            ORDER BY position LIMIT q.most
        ) page
        WHERE coalesce(before, 0) <= page_bytes
    ) part;
END $$;


CREATE FUNCTION troupe.is_unchanged(log smallint, head bigint, base bigint, base_token bigint, keys bigint[]) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF coalesce((SELECT token FROM records WHERE partition = log AND position = base), CASE base WHEN 0 THEN 0 END)
       IS DISTINCT FROM base_token THEN
        RETURN false;
    ELSIF head - base <= least(16 * cardinality(keys), 1024) THEN -- likely less work than reading the aggregates
        RETURN NOT EXISTS (SELECT FROM records WHERE partition = log AND position > base AND aggregate_key & ~1 = ANY (keys));
    END IF;
    RETURN NOT EXISTS (SELECT FROM records WHERE aggregate_key & 1 = 0 AND aggregate_key = ANY (keys) AND position + 0 > base)
       AND NOT EXISTS (SELECT FROM records
                       WHERE aggregate_key & 1 = 1 AND aggregate_key = ANY (ARRAY(SELECT unnest(keys) + 1)) AND position + 0 > base);
END $$;


CREATE FUNCTION troupe.list_cells(store text, prefixes text[], afters text[], ends text[], directions smallint[], limits bigint[], page_bytes integer) RETURNS TABLE(query integer, key text, revision bigint, checksum bigint, value bytea)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
DECLARE
    room integer;
    top text;
BEGIN
    PERFORM admit(store);
    FOR n IN 1 .. cardinality(prefixes) LOOP
        query := n;
        room := page_bytes;
        top := ends[n];
        IF top = '' THEN
            SELECT c.key || '.' INTO top FROM cells c ORDER BY c.key DESC LIMIT 1;
        END IF;
        FOR key, revision, checksum, value IN
            (SELECT * FROM cells c WHERE directions[n] > 0 AND c.key >= prefixes[n] AND c.key > afters[n] AND c.key < top ORDER BY c.key LIMIT limits[n])
            UNION ALL
            (SELECT * FROM cells c WHERE directions[n] < 0 AND c.key >= prefixes[n] AND c.key > afters[n] AND c.key < top ORDER BY c.key DESC LIMIT limits[n])
        LOOP
            RETURN NEXT;
            room := room - octet_length(value);
            EXIT WHEN room < 0;
        END LOOP;
    END LOOP;
END $$;


CREATE FUNCTION troupe.refuse(lost integer, conflict text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE 'the swap is refused' USING ERRCODE = 'TR001', HINT = coalesce(lost, 0), DETAIL = coalesce(conflict, '');
END $$;


CREATE FUNCTION troupe.swap(store text, locks integer[], shared integer[], partitions smallint[], positions bigint[], tokens bigint[], rest_ends integer[], rests integer[], condition_ends integer[], condition_keys text[], revisions bigint[], formers bytea[], write_ends integer[], keys text[], checksums bigint[], "values" bytea[], removal_ends integer[], removals text[]) RETURNS TABLE(refused integer, lost integer, conflict text)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
DECLARE
    missing integer[];
BEGIN
    PERFORM admit(store);
    PERFORM take_locks(store, locks, shared);
    missing := ARRAY(
        SELECT n FROM unnest(partitions, positions, tokens) WITH ORDINALITY m (partition, position, token, n)
        WHERE m.token IS DISTINCT FROM (SELECT r.token FROM records r WHERE r.partition = m.partition AND r.position = m.position));

    FOR n IN 1 .. cardinality(write_ends) LOOP
        lost := NULL;
        conflict := NULL;
        IF cardinality(missing) > 0 THEN
            SELECT mark INTO lost FROM unnest(rests[coalesce(rest_ends[n - 1], 0) + 1:rest_ends[n]]) mark WHERE mark = ANY (missing) LIMIT 1;
        END IF;
        SELECT wanted.key INTO conflict
        FROM unnest(condition_keys[coalesce(condition_ends[n - 1], 0) + 1:condition_ends[n]],
                    revisions[coalesce(condition_ends[n - 1], 0) + 1:condition_ends[n]],
                    formers[coalesce(condition_ends[n - 1], 0) + 1:condition_ends[n]]) wanted (key, revision, former)
        LEFT JOIN LATERAL (SELECT * FROM cells WHERE key = wanted.key LIMIT 1) c ON true
        WHERE wanted.revision NOT IN (-1, coalesce(c.revision, 0)) OR wanted.former <> coalesce(c.value, '')
        LIMIT 1;
        IF lost IS NOT NULL OR conflict IS NOT NULL THEN
            refused := n;
            RETURN NEXT;
            CONTINUE;
        END IF;

        IF write_ends[n] > coalesce(write_ends[n - 1], 0) THEN
            INSERT INTO cells
            SELECT unnest(keys[coalesce(write_ends[n - 1], 0) + 1:write_ends[n]]), 1,
                   unnest(checksums[coalesce(write_ends[n - 1], 0) + 1:write_ends[n]]),
                   unnest("values"[coalesce(write_ends[n - 1], 0) + 1:write_ends[n]])
            ON CONFLICT (key) DO UPDATE SET revision = cells.revision + 1, checksum = excluded.checksum, value = excluded.value;
        END IF;
        IF removal_ends[n] > coalesce(removal_ends[n - 1], 0) THEN
            DELETE FROM cells WHERE key = ANY (removals[coalesce(removal_ends[n - 1], 0) + 1:removal_ends[n]]);
        END IF;
    END LOOP;
END $$;


CREATE FUNCTION troupe.tails(store text, partitions smallint[], confirmed bigint[], afters bigint[], limits bigint[], page_bytes bigint[]) RETURNS SETOF troupe.found_record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT part.*, NULL::bytea
    FROM heads(store, partitions, confirmed) head,
    LATERAL (
        SELECT -head.n, head.position, head.token, NULL::bigint, NULL::bigint, NULL::bigint, NULL::bigint, NULL::bigint, NULL::smallint,
               NULL::text, NULL::text
        UNION ALL
        SELECT head.n, position, token, order_number, version, unix_ms, digest, checksum, flags,
               CASE WHEN position > afters[head.n] THEN fields END, CASE WHEN position > afters[head.n] THEN event_data END
        FROM (SELECT r.*, sum(CASE WHEN r.position > afters[head.n] THEN octet_length(r.fields) + octet_length(r.event_data) END)
                          OVER (ORDER BY r.position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
              FROM records r
              WHERE r.partition = partitions[head.n] AND r.position BETWEEN afters[head.n] AND afters[head.n] + limits[head.n]
              OFFSET 0) page
        WHERE head.position > afters[head.n] AND coalesce(before, 0) <= page_bytes[head.n]
    ) part;
END $$;


CREATE FUNCTION troupe.take_locks(store text, numbers integer[], shared integer[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    base bigint := hashtextextended(store, 0);
BEGIN
    PERFORM take_turn(base # n, '1 s', n = ANY (shared)) FROM unnest(numbers) n
    WHERE NOT CASE WHEN n = ANY (shared) THEN pg_try_advisory_xact_lock_shared(base # n) ELSE pg_try_advisory_xact_lock(base # n) END;
END $$;


CREATE FUNCTION troupe.take_turn(key bigint, patience interval, shared boolean) RETURNS void
    LANGUAGE plpgsql
    SET lock_timeout TO '400ms'
    SET role TO 'none'
    AS $$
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


CREATE TABLE public.ledger (
    pence bigint
);


CREATE TABLE troupe.records (
    "position" bigint NOT NULL,
    token bigint NOT NULL,
    order_number bigint NOT NULL,
    aggregate_key bigint NOT NULL,
    request_key bigint,
    version bigint NOT NULL,
    unix_ms bigint NOT NULL,
    digest bigint NOT NULL,
    checksum bigint NOT NULL,
    partition smallint NOT NULL,
    flags smallint NOT NULL,
    fields text NOT NULL,
    event_data text NOT NULL
);
ALTER TABLE ONLY troupe.records ALTER COLUMN digest SET STATISTICS 0;
ALTER TABLE ONLY troupe.records ALTER COLUMN checksum SET STATISTICS 0;
ALTER TABLE ONLY troupe.records ALTER COLUMN fields SET STATISTICS 0;
ALTER TABLE ONLY troupe.records ALTER COLUMN event_data SET STATISTICS 0;


CREATE VIEW troupe.events AS
 SELECT troupe.field(r.fields, 1) AS context,
    troupe.field(r.fields, 2) AS aggregate,
    troupe.field(r.fields, 3) AS tenant,
    troupe.field(r.fields, 4) AS id,
    r.version,
    e.number,
    e.name,
    (e.data)::json AS data,
    to_timestamp((((r.unix_ms)::numeric / 1000.0))::double precision) AS "time",
    troupe.field(r.fields, 6) AS command,
    troupe.field(r.fields, 7) AS command_id,
    troupe.field(r.fields, 5) AS request_id,
    (NULLIF(troupe.field(r.fields, 9), ''::text))::json AS origin,
    r.partition,
    r."position",
    r.order_number
   FROM troupe.records r,
    LATERAL UNNEST(string_to_array(troupe.field(r.fields, 8), chr(30)), string_to_array(r.event_data, chr(30))) WITH ORDINALITY e(name, data, number);


CREATE TABLE troupe.label (
    format integer NOT NULL,
    id text NOT NULL,
    partitions integer NOT NULL
);


CREATE SEQUENCE troupe.order_numbers
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


CREATE TABLE troupe.snapshots (
    partition smallint NOT NULL,
    aggregate bytea NOT NULL,
    "position" bigint NOT NULL,
    shape bigint NOT NULL,
    data bytea NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE ONLY troupe.snapshots ALTER COLUMN data SET STATISTICS 0;


INSERT INTO public.ledger VALUES
	(100),
	(200),
	(10),
	(20),
	(30),
	(40),
	(0);


INSERT INTO troupe.cells VALUES
	('progress/bank/transfers', 1, -5804251922240631289, '\x7b227374616d70223a302c226865616473223a5b5b302c305d2c5b302c305d2c5b302c305d2c5b302c305d5d7d'),
	('progress/bank/gifts', 1, 5940606581187331857, '\x7b227374616d70223a302c226865616473223a5b5b302c305d2c5b302c305d2c5b302c305d2c5b302c305d5d7d'),
	('progress/bank/welcomes', 1, -4904726544846897200, '\x7b227374616d70223a302c226865616473223a5b5b302c305d2c5b302c305d2c5b302c305d2c5b302c305d5d7d'),
	('progress/wow/timers', 1, -6055685635570101846, '\x7b227374616d70223a302c226865616473223a5b5b302c305d2c5b302c305d2c5b302c305d2c5b302c305d5d7d'),
	('projection/bank/roster', 1, -7269811791675559927, '\x7b227265766973696f6e223a312c2276617269616e74223a2264366638373431373534366339643136222c22696e6465786573223a2262792d6e756d626572286e756d6265723a6e756d62657229227d'),
	('projection/bank/ledger', 1, -1633827861073062651, '\x7b227265766973696f6e223a312c2276617269616e74223a2235313032326663383961323736636135222c227461626c6573223a747275657d'),
	('parked/bank/transfers/0000/(0)/bank.account/refunded', 1, 4668418063411111300, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22726566756e646564227d2c2266726f6d223a352c227468726f756768223a352c2268656c64223a312c2276657273696f6e223a322c2274696d65223a3934363638343830363030302c2273697a65223a3230302c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30365a227d7d'),
	('declarations/ledger', 4, 5580797208076607572, '\x7b226275696c6473223a5b7b226964223a2231663135383434336166326533313138222c226163636570746564223a22323030302d30312d30315430303a30303a30305a227d5d2c227468696e6773223a5b7b22736f7274223a2273657276696365222c226e616d65223a2262616e6b222c2273696e6365223a317d2c7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74222c2273696e6365223a317d2c7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6d656d626572222c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6163636f756e742e637265646974222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6163636f756e742e6f70656e222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6163636f756e742e726566756e64222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6163636f756e742e72656d696e64222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6163636f756e742e73656e64222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6d656d6265722e6a6f696e222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6d656d626572227d5d2c2273696e6365223a312c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b22656d61696c223a7b2274797065223a22737472696e67222c227a65726f223a225c225c22222c22706572736f6e616c223a747275657d2c226e756d626572223a7b2274797065223a22696e743634222c227a65726f223a2230227d2c2272656e65776564223a7b2274797065223a22626f6f6c222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e6372656469746564222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a312c226669727374223a226372656469746564222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b226d656d6f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d2c2270656e6365223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d2c22746f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e72656d696e646564222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a312c226669727374223a2272656d696e646564222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b226b6579223a7b2274797065223a22737472696e67222c227a65726f223a225c225c22227d2c227365636f6e6473223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e73656e74222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a312c226669727374223a2273656e74222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b226d656d6f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d2c2270656e6365223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d2c22746f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6d656d6265722e6a6f696e6564222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6d656d626572227d5d2c2273696e6365223a312c226669727374223a226a6f696e6564222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b22656d61696c223a7b2274797065223a22737472696e67222c227a65726f223a225c225c22222c22706572736f6e616c223a747275657d2c226e756d626572223a7b2274797065223a22696e743634222c227a65726f223a2230227d2c2272656e65776564223a7b2274797065223a22626f6f6c222c227a65726f223a226e756c6c227d7d7d2c227075626c6973686564223a747275657d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6d656d6265722e72656e65776564222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6d656d626572227d5d2c2273696e6365223a312c226669727374223a2272656e65776564222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e63726564697465644032222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e6372656469746564227d5d2c2273696e6365223a312c226669727374223a226372656469746564222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b226d656d6f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d2c2270656e6365223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d2c22746f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a2274696d6572222c226e616d65223a2262616e6b2e6163636f756e742e72656d696e646572222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a312c226669727374223a2272656d696e646572222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b226b6579223a7b2274797065223a22737472696e67222c227a65726f223a225c225c22227d2c227365636f6e6473223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a2274696d6572222c226e616d65223a2262616e6b2e6d656d6265722e72656e6577616c222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6d656d626572227d5d2c2273696e6365223a312c226669727374223a2272656e6577616c222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b7d7d7d2c7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f6769667473222c2273696e6365223a317d2c7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f7472616e7366657273222c2273696e6365223a317d2c7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f77656c636f6d6573222c2273696e6365223a317d2c7b22736f7274223a2268616e646c6572222c226e616d65223a2262616e6b2f67696674733a62616e6b2e6163636f756e742e6372656469746564222c226f66223a5b7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f6769667473227d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e6372656469746564227d5d2c2273696e6365223a317d2c7b22736f7274223a2268616e646c6572222c226e616d65223a2262616e6b2f7472616e73666572733a62616e6b2e6163636f756e742e73656e74222c226f66223a5b7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f7472616e7366657273227d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e73656e74227d5d2c2273696e6365223a317d2c7b22736f7274223a2268616e646c6572222c226e616d65223a2262616e6b2f77656c636f6d65733a62616e6b2e6d656d6265722e6a6f696e6564222c226f66223a5b7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f77656c636f6d6573227d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6d656d6265722e6a6f696e6564227d5d2c2273696e6365223a317d2c7b22736f7274223a2270726f6a656374696f6e222c226e616d65223a2262616e6b2f6c6564676572222c2273696e6365223a312c2276617269616e7473223a5b7b227265766973696f6e223a312c226576656e7473223a5b2262616e6b2e6163636f756e742e73656e74225d7d5d7d2c7b22736f7274223a2270726f6a656374696f6e222c226e616d65223a2262616e6b2f6d656d6f73222c2273696e6365223a312c2276617269616e7473223a5b7b227265766973696f6e223a322c226576656e7473223a5b2262616e6b2e6163636f756e742e6372656469746564225d2c22726f77223a7b2274797065223a226f626a656374222c226669656c6473223a7b226d656d6f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d2c2270656e6365223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d2c22746f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d7d7d7d5d7d2c7b22736f7274223a2270726f6a656374696f6e222c226e616d65223a2262616e6b2f726f73746572222c2273696e6365223a312c2276617269616e7473223a5b7b227265766973696f6e223a312c226576656e7473223a5b2262616e6b2e6d656d6265722e6a6f696e6564222c2262616e6b2e6d656d6265722e776f772e64656c65746564222c2262616e6b2e6d656d6265722e776f772e666f72676f7474656e225d2c22726f77223a7b2274797065223a226f626a656374222c226669656c6473223a7b22656d61696c223a7b2274797065223a22737472696e67222c227a65726f223a225c225c22222c22706572736f6e616c223a747275657d2c226e756d626572223a7b2274797065223a22696e743634222c227a65726f223a2230227d2c2272656e65776564223a7b2274797065223a22626f6f6c222c227a65726f223a226e756c6c227d7d7d2c226d61726b73223a2232323939393832393865386665653964222c22696e6465786573223a5b2262792d6e756d626572286e756d6265723a6e756d62657229225d7d5d7d5d2c2265726173696e67223a747275652c2274656e616e7473223a7b22676f6e65223a327d7d'),
	('journal/(0)/bank.member/first/7a7d89bfc753a1e50a97396c0b0a7f6e', 1, 4036541968265323052, '\x7b2273616761223a2262616e6b2f77656c636f6d6573222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a226669727374227d2c22706f736974696f6e223a312c2273746570223a22706f7374222c22726573756c74223a226669727374406578616d706c652e636f6d227d'),
	('row/bank/roster@000000001.000000/(0)/first', 1, -6039644251143115929, '\x7b22656d61696c223a226669727374406578616d706c652e636f6d222c226e756d626572223a3130307d0062792d6e756d6265722f70383030303030303331016669727374'),
	('row-index/bank/roster@000000001.000000/(0)/by-number/p800000031first', 1, 4836483659356643149, '\x7b22656d61696c223a226669727374406578616d706c652e636f6d222c226e756d626572223a3130307d'),
	('journal/(0)/bank.member/second/68e2f5d53ad8ea58f0096bf7257aa3f1', 1, -3289233040105035614, '\x7b2273616761223a2262616e6b2f77656c636f6d6573222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a227365636f6e64227d2c22706f736974696f6e223a312c2273746570223a22706f7374222c22726573756c74223a227365636f6e64406578616d706c652e636f6d227d'),
	('row/bank/roster@000000001.000000/(0)/second', 1, -8831018908934655626, '\x7b22656d61696c223a227365636f6e64406578616d706c652e636f6d222c226e756d626572223a2d357d0062792d6e756d6265722f6e3766666666666665347e017365636f6e64'),
	('row-index/bank/roster@000000001.000000/(0)/by-number/n7ffffffe4~second', 1, -2473688020669963747, '\x7b22656d61696c223a227365636f6e64406578616d706c652e636f6d222c226e756d626572223a2d357d'),
	('declarations/revision', 4, 8136327930766931379, '\x31383262356436336463383361653835'),
	('progress/bank/memos@000000002.000001', 25, 2526722658778315693, '\x7b227374616d70223a363938383839393938393034363238323035312c226865616473223a5b5b372c343532393934373738353435363431383034355d2c5b352c383138333338383034313236333434383639395d2c5b3332342c333237383830363536353936313137333437355d2c5b31362c323639353536303530323937353631333037365d5d2c227061726b6564223a747275657d'),
	('progress/bank/roster@000000001.000000', 15, 1388959411648963095, '\x7b227374616d70223a323332383530363938303638323539313533362c226865616473223a5b5b372c343532393934373738353435363431383034355d2c5b352c383138333338383034313236333434383639395d2c5b3332342c333237383830363536353936313137333437355d2c5b31362c323639353536303530323937353631333037365d5d7d'),
	('doorbell', 3, -7193211011615869236, '\x3136353833373331393538373332383338373932'),
	('scrubber/node/local', 3, -7413472742910334406, '\x33'),
	('progress/bank/memos@000000002.000002', 4, 2822697755479339520, '\x7b227374616d70223a3536373236303935363335303037383032332c226865616473223a5b5b372c343532393934373738353435363431383034355d2c5b352c383138333338383034313236333434383639395d2c5b3332342c333237383830363536353936313137333437355d2c5b31362c323639353536303530323937353631333037365d5d2c227061726b6564223a747275657d'),
	('checkpoint/0002', 5, -5616941188207616714, '\x7b227374616d70223a31363939323932323830313139303134343633362c2268656164223a5b3332342c333237383830363536353936313137333437355d2c226c616e6573223a7b2262616e6b2f6769667473223a7b7d2c2262616e6b2f7472616e7366657273223a7b226261636b6c6f67223a312c226f6c64657374223a3934363638343830393030302c227061726b6564223a747275657d2c2262616e6b2f77656c636f6d6573223a7b227061726b6564223a747275657d2c22776f772f6572617375726573223a7b7d2c22776f772f74696d657273223a7b7d7d7d'),
	('projection/bank/memos', 6, 9022759693597860224, '\x7b227265766973696f6e223a322c2272656275696c64223a312c2276617269616e74223a2261396530613566613332646663313732222c226e657874223a7b227265766973696f6e223a322c2272656275696c64223a322c2276617269616e74223a2261396530613566613332646663313732227d2c2272656275696c64696e67223a747275652c22626567756e223a322c227265706c61636564223a322c2272656275696c6473223a327d'),
	('progress/bank/ledger@000000001.000000', 14, -1594147370416232894, '\x7b227374616d70223a31333533363738333634353532363135353930372c226865616473223a5b5b372c343532393934373738353435363431383034355d2c5b352c383138333338383034313236333434383639395d2c5b3332342c333237383830363536353936313137333437355d2c5b31362c323639353536303530323937353631333037365d5d7d'),
	('journal/(0)/bank.member/unlucky/c89db684437204e62282bf862a90e501', 1, 3413330118586140723, '\x7b2273616761223a2262616e6b2f77656c636f6d6573222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22756e6c75636b79227d2c22706f736974696f6e223a3330312c2273746570223a22706f7374222c22726573756c74223a22756e6c75636b79406578616d706c652e636f6d227d'),
	('parked/bank/welcomes/0002/(0)/bank.member/unlucky', 1, -4049256747053754333, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22756e6c75636b79227d2c2266726f6d223a3330312c227468726f756768223a3330312c2268656c64223a312c2276657273696f6e223a312c2274696d65223a3934363638343830333030302c2273697a65223a3535332c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30335a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30335a227d7d'),
	('timer/0002/00000000962406000000/bank.member/(0)/unlucky@1/renewal', 1, -2943936716938323948, '\x7b22647565223a3936323430363030303030302c22706f736974696f6e223a3330312c226576656e74223a312c2276657273696f6e223a312c22726563757273223a747275652c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22756e6c75636b79227d2c22636f6d6d616e644964223a22726b666c7634326c6d347870376d78712d35222c226f726967696e223a7b2277616974223a7b226964223a22514434364d474648355a454b525a5a495a484c494543474b5a55222c226e6f6465223a224150435235594d4b474856534534324a475a464953474e504342222c2273657276696365223a2262616e6b222c2272656d61696e696e67223a5b7b227374616765223a2268616e646c6564222c22636f6e74657874223a2262616e6b222c22737562736372697074696f6e223a22726f73746572227d5d2c22646561646c696e65223a3934363638343831333030307d7d2c226368616e6765223a7b22736c6f74223a2272656e6577616c222c2274696d6572223a2272656e6577616c222c22647565223a3936323430363030303030302c22626f6479223a7b7d2c226576657279223a7b2272756c65223a2230203020312037202a222c227a6f6e65223a224575726f70652f4c6f6e646f6e227d7d2c22636f6d6d697453697a65223a3535337d'),
	('progress/wow/erasures', 1, 6816384709848845166, '\x7b227374616d70223a302c226865616473223a5b5b302c305d2c5b302c305d2c5b302c305d2c5b302c305d5d7d'),
	('timer/0000/00000000962406000000/bank.member/(0)/first@1/renewal', 1, -1794256093392151271, '\x7b22647565223a3936323430363030303030302c22706f736974696f6e223a312c226576656e74223a312c2276657273696f6e223a312c22726563757273223a747275652c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a226669727374227d2c22636f6d6d616e644964223a22726b666c7634326c6d347870376d78712d31222c226f726967696e223a7b2277616974223a7b226964223a22333748474a364d544d354654474b4654485a4f57484b47495737222c226e6f6465223a224150435235594d4b474856534534324a475a464953474e504342222c2273657276696365223a2262616e6b222c2272656d61696e696e67223a5b7b227374616765223a2268616e646c6564222c22636f6e74657874223a2262616e6b222c22737562736372697074696f6e223a22726f73746572227d5d2c22646561646c696e65223a3934363638343831333030307d7d2c226368616e6765223a7b22736c6f74223a2272656e6577616c222c2274696d6572223a2272656e6577616c222c22647565223a3936323430363030303030302c22626f6479223a7b7d2c226576657279223a7b2272756c65223a2230203020312037202a222c227a6f6e65223a224575726f70652f4c6f6e646f6e227d7d2c22636f6d6d697453697a65223a3534397d'),
	('timer/0001/00000000962406000000/bank.member/(0)/second@1/renewal', 1, -5597203111856091317, '\x7b22647565223a3936323430363030303030302c22706f736974696f6e223a312c226576656e74223a312c2276657273696f6e223a312c22726563757273223a747275652c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a227365636f6e64227d2c22636f6d6d616e644964223a22726b666c7634326c6d347870376d78712d32222c226f726967696e223a7b2277616974223a7b226964223a225658445541333732485549374d484448454b4b4958514d4a4132222c226e6f6465223a224150435235594d4b474856534534324a475a464953474e504342222c2273657276696365223a2262616e6b222c2272656d61696e696e67223a5b7b227374616765223a2268616e646c6564222c22636f6e74657874223a2262616e6b222c22737562736372697074696f6e223a22726f73746572227d5d2c22646561646c696e65223a3934363638343831333030307d7d2c226368616e6765223a7b22736c6f74223a2272656e6577616c222c2274696d6572223a2272656e6577616c222c22647565223a3936323430363030303030302c22626f6479223a7b7d2c226576657279223a7b2272756c65223a2230203020312037202a222c227a6f6e65223a224575726f70652f4c6f6e646f6e227d7d2c22636f6d6d697453697a65223a3535307d'),
	('erasing/(0)/bank.member/unlucky', 1, 2368907370864172937, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22756e6c75636b79227d2c22706f736974696f6e223a3330322c22746f6b656e223a393733363137393731323038373835343236362c2276657273696f6e223a322c22726571756573744964223a22726b666c7634326c6d347870376d78712d39222c2274696d65223a3934363638343830333030307d'),
	('timer/0003/00000000962406000000/bank.member/(0)/forgotten@1/renewal', 1, 6649551260621733450, '\x7b22647565223a3936323430363030303030302c22706f736974696f6e223a312c226576656e74223a312c2276657273696f6e223a312c22726563757273223a747275652c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22666f72676f7474656e227d2c22636f6d6d616e644964223a22726b666c7634326c6d347870376d78712d33222c226f726967696e223a7b2277616974223a7b226964223a22434442444953544f5036535141495148445242444b5654414137222c226e6f6465223a224150435235594d4b474856534534324a475a464953474e504342222c2273657276696365223a2262616e6b222c2272656d61696e696e67223a5b7b227374616765223a2268616e646c6564222c22636f6e74657874223a2262616e6b222c22737562736372697074696f6e223a22726f73746572227d5d2c22646561646c696e65223a3934363638343831333030307d7d2c226368616e6765223a7b22736c6f74223a2272656e6577616c222c2274696d6572223a2272656e6577616c222c22647565223a3936323430363030303030302c22626f6479223a7b7d2c226576657279223a7b2272756c65223a2230203020312037202a222c227a6f6e65223a224575726f70652f4c6f6e646f6e227d7d2c22636f6d6d697453697a65223a3535377d'),
	('checkpoint/0000', 4, 961388358487210011, '\x7b227374616d70223a31353135333735363334373938393432333834342c2268656164223a5b372c343532393934373738353435363431383034355d2c226c616e6573223a7b2262616e6b2f6769667473223a7b7d2c2262616e6b2f7472616e7366657273223a7b227061726b6564223a747275657d2c2262616e6b2f77656c636f6d6573223a7b7d2c22776f772f6572617375726573223a7b7d2c22776f772f74696d657273223a7b227061726b6564223a747275657d7d7d'),
	('row/bank/memos@000000002.000001/acme/salary', 1, -8077246103511150927, '\x7b2270656e6365223a377d'),
	('erasure/(0)/bank.member/forgotten', 9, 7959562872466966310, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22666f72676f7474656e227d2c22706f736974696f6e223a332c22746f6b656e223a31343935323638353236363037393530383637362c2276657273696f6e223a322c22726571756573744964223a22726b666c7634326c6d347870376d78712d37222c2274696d65223a3934363638343830333030302c227374616d70223a363537303138333432353031323533353431312c226d61726b73223a333834323639343035333532323935383236322c22636f6d706c65746564223a3934363638343830343030302c227374616765223a22636f6d706c657465227d'),
	('row/bank/memos@000000002.000001/(0)/fails', 2, -8784792102221951391, '\x7b2270656e6365223a34307d'),
	('checkpoint/0003', 7, 4577967946395460667, '\x7b227374616d70223a31303632343139393938393739363737393436332c2268656164223a5b31362c323639353536303530323937353631333037365d2c226c616e6573223a7b2262616e6b2f6769667473223a7b227061726b6564223a747275657d2c2262616e6b2f7472616e7366657273223a7b227061726b6564223a747275657d2c2262616e6b2f77656c636f6d6573223a7b7d2c22776f772f6572617375726573223a7b7d2c22776f772f74696d657273223a7b7d7d7d'),
	('erasure/gone', 18, 4718721991965176002, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a22222c226e616d65223a22227d2c2274656e616e744964223a22676f6e65222c226964223a22227d2c2264656c65746564223a747275652c2274696d65223a3934363638343830333030302c227374616d70223a31343938333330393332333430313134333339352c22636f6d706c65746564223a3934363638343830353735302c227374616765223a22636f6d706c657465227d'),
	('checkpoint/0001', 2, -6994475209359539529, '\x7b227374616d70223a31383237363437393831333538383339353933352c2268656164223a5b352c383138333338383034313236333434383639395d2c226c616e6573223a7b2262616e6b2f6769667473223a7b7d2c2262616e6b2f7472616e7366657273223a7b7d2c2262616e6b2f77656c636f6d6573223a7b7d2c22776f772f6572617375726573223a7b7d2c22776f772f74696d657273223a7b7d7d7d'),
	('erasure/(0)/bank.member/unlucky', 1, 8755308147886769697, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22756e6c75636b79227d2c22706f736974696f6e223a3330322c22746f6b656e223a393733363137393731323038373835343236362c2276657273696f6e223a322c22726571756573744964223a22726b666c7634326c6d347870376d78712d39222c2274696d65223a3934363638343830333030302c227374616d70223a31333036323835383133313339303334323530342c226d61726b73223a333834323639343035333532323935383236322c227374616765223a227361676173222c227761697473466f72223a5b7b226b696e64223a2273616761222c226e616d65223a2262616e6b2f77656c636f6d6573222c22776879223a22686173207061726b65642076657273696f6e2031206f662062616e6b2e6d656d6265722f2830292f756e6c75636b79227d5d7d'),
	('scrubber/marks', 1, 7275308613667258568, '\x7b226d61726b73223a333834323639343035333532323935383236327d'),
	('erasure/(0)/bank.member/deleted', 8, -821846030611501769, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a2264656c65746564227d2c22706f736974696f6e223a332c22746f6b656e223a31323534353237353434393735363837303437342c2276657273696f6e223a322c2264656c65746564223a747275652c22726571756573744964223a22726b666c7634326c6d347870376d78712d38222c2274696d65223a3934363638343830333030302c227374616d70223a393136333833333433303437303334313238322c22636f6d706c65746564223a3934363638343830343030302c227374616765223a22636f6d706c657465227d'),
	('scrubber/barrier', 3, 5133626586970118240, '\x7b226e756d626572223a332c227374616d70223a353132373237323031353130323637313834367d'),
	('row/bank/memos@000000002.000001/(0)/salary', 1, -6937516226643839821, '\x7b2270656e6365223a313030307d'),
	('row/bank/memos@000000002.000001/(0)/<"é\
😀>', 1, -2137024219063943885, '\x7b2270656e6365223a393030373139393235343734303939337d'),
	('parked/bank/transfers/0003/(0)/bank.account/payer', 1, -1464534066738163143, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a227061796572227d2c2266726f6d223a31302c227468726f756768223a31312c2268656c64223a322c2276657273696f6e223a322c2274696d65223a3934363638343830363030302c2273697a65223a3137392c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30365a227d7d'),
	('parked/bank/memos@000000002.000001/0002/(0)/bank.account/poisoner', 1, 4574371223590317549, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2266726f6d223a3332302c227468726f756768223a3332302c2268656c64223a312c2276657273696f6e223a312c2274696d65223a3934363638343830363030302c2273697a65223a3139342c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30365a227d7d'),
	('parked/wow/timers/0000/(0)/bank.account/sleeper', 1, 4151381699424144899, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22736c6565706572227d2c2274696d657273223a5b7b22647565223a3934363638343830373030302c22706f736974696f6e223a362c226576656e74223a302c2276657273696f6e223a327d5d2c2268656c64223a312c2276657273696f6e223a322c2274696d65223a3934363638343830373030302c2273697a65223a3236312c227061726b696e67223a7b22636f6465223a22776f772e636f6d6d616e642e6661696c6564222c22726561736f6e223a22776f772e74696d65722e72656d696e6465722f6661696c7320666f72205c22736c65657065725c223a20776f772e636f6d6d616e642e6661696c65643a207468652068616e646c6572206f6620776f772e74696d65722e72656d696e646572206661696c6564222c2273696e6365223a22323030302d30312d30315430303a30303a30375a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30375a227d7d'),
	('parked/bank/memos@000000002.000002/0002/(0)/bank.account/poisoner', 1, -8315135119846973526, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2266726f6d223a3332302c227468726f756768223a3332302c2268656c64223a312c2276657273696f6e223a312c2274696d65223a3934363638343830363030302c2273697a65223a3139342c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30395a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30395a227d7d'),
	('row/bank/memos@000000002.000002/(0)/salary', 1, -5735914760893362235, '\x7b2270656e6365223a313030307d'),
	('row/bank/memos@000000002.000002/acme/salary', 1, 6730113493881000263, '\x7b2270656e6365223a377d'),
	('row/bank/memos@000000002.000002/(0)/<"é\
😀>', 1, -2598188990341587301, '\x7b2270656e6365223a393030373139393235343734303939337d'),
	('row/bank/memos@000000002.000002/(0)/fails', 1, -9198708539665774983, '\x7b2270656e6365223a34307d'),
	('row/bank/memos@000000002.000002/(0)/hangs', 1, 7599109563423615540, '\x7b2270656e6365223a34307d'),
	('timer/0002/00000000946688406000/bank.account/(0)/ann@8/reminder/overdue', 1, -8481893950828915317, '\x7b22647565223a3934363638383430363030302c22706f736974696f6e223a3331362c226576656e74223a302c2276657273696f6e223a382c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22616e6e227d2c22636f6d6d616e644964223a22726b666c7634326c6d347870376d78712d3166222c226368616e6765223a7b22736c6f74223a2272656d696e6465722f6f766572647565222c227265706c61636573223a7b22647565223a3934363639323030363030302c2276657273696f6e223a377d2c2274696d6572223a2272656d696e646572222c22647565223a3934363638383430363030302c22626f6479223a7b226b6579223a226f766572647565222c227365636f6e6473223a333630307d7d2c22636f6d6d697453697a65223a3330307d'),
	('timer/0002/00000008830684806000/bank.account/(0)/ann@9/reminder/pending', 1, -489149622201803797, '\x7b22647565223a383833303638343830363030302c22706f736974696f6e223a3331372c226576656e74223a302c2276657273696f6e223a392c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22616e6e227d2c22636f6d6d616e644964223a22726b666c7634326c6d347870376d78712d3167222c226368616e6765223a7b22736c6f74223a2272656d696e6465722f70656e64696e67222c2274696d6572223a2272656d696e646572222c22647565223a383833303638343830363030302c22626f6479223a7b226b6579223a2270656e64696e67222c227365636f6e6473223a373838343030303030307d7d2c22636f6d6d697453697a65223a3236337d'),
	('parked/bank/gifts/0003/(0)/bank.account/giver', 3, -1493084311109918970, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a226769766572227d2c2266726f6d223a31332c227468726f756768223a31332c2268656c64223a312c2276657273696f6e223a312c2274696d65223a3934363638343830363030302c2273697a65223a3139302c2267656e65726174696f6e73223a7b22776f773a3066306165393665303331376531633337363661336461323236396130363038223a317d2c227061726b696e67223a7b22636f6465223a22776f772e6167677265676174652e6e6f742d666f756e64222c22726561736f6e223a2262616e6b2e6163636f756e742e63726564697420666f72205c226c617465636f6d65725c223a20776f772e6167677265676174652e6e6f742d666f756e643a207468657265206973206e6f206163636f756e74205c226c617465636f6d65725c22222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c2272656a656374656443616c6c223a22776f773a3066306165393665303331376531633337363661336461323236396130363038227d7d'),
	('row/bank/memos@000000002.000001/(0)/hangs', 1, 4139203484119459763, '\x7b2270656e6365223a34307d'),
	('backlog/bank/transfers/0002/(0)/bank.account/hanging', 1, -4034492403715974845, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a2268616e67696e67227d2c2266726f6d223a3332322c227468726f756768223a3332322c2268656c64223a312c2276657273696f6e223a322c2274696d65223a3934363638343830393030302c2273697a65223a3139367d'),
	('parked/bank/transfers/0002/(0)/bank.account/poisoner', 1, -7705533949432370216, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2266726f6d223a3332332c227468726f756768223a3332332c2268656c64223a312c2276657273696f6e223a322c2274696d65223a3934363638343830393030302c2273697a65223a3138362c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30395a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30395a227d7d');


INSERT INTO troupe.label VALUES
	(2, '2/FOBPUM7VZS3UKASNKHU7OPIMUC', 4);


INSERT INTO troupe.records VALUES
	(1, 3253399194826528471, 1, 4965468958562158, NULL, 1, 946684800000, 2605775377726194400, -1792635068639292608, 2, 0, 'bankaccount(0)long1openxhx77jnirhupwvgr-1credited@2', '{"pence":1}'),
	(2, -4400119695009455382, 2, 4965468958562158, NULL, 2, 946684800000, 2605775377726194400, -1329685783663553725, 2, 0, 'bankaccount(0)long2creditxhx77jnirhupwvgr-2credited@2', '{"pence":1}'),
	(3, -7072364721221295030, 3, 4965468958562158, NULL, 3, 946684800000, 2605775377726194400, -3812536369514228926, 2, 0, 'bankaccount(0)long3creditxhx77jnirhupwvgr-3credited@2', '{"pence":1}'),
	(4, -922739765349712630, 4, 4965468958562158, NULL, 4, 946684800000, 2605775377726194400, -6060583635913223355, 2, 0, 'bankaccount(0)long4creditxhx77jnirhupwvgr-4credited@2', '{"pence":1}'),
	(5, 2657933329188203200, 5, 4965468958562158, NULL, 5, 946684800000, 2605775377726194400, 5223751118174606148, 2, 0, 'bankaccount(0)long5creditxhx77jnirhupwvgr-5credited@2', '{"pence":1}'),
	(6, -2252391817758800301, 6, 4965468958562158, NULL, 6, 946684800000, 2605775377726194400, -5087322228205759673, 2, 0, 'bankaccount(0)long6creditxhx77jnirhupwvgr-6credited@2', '{"pence":1}'),
	(7, -5193349049560450640, 7, 4965468958562158, NULL, 7, 946684800000, 2605775377726194400, 8401923880949175110, 2, 0, 'bankaccount(0)long7creditxhx77jnirhupwvgr-7credited@2', '{"pence":1}'),
	(8, 3286287637225239235, 8, 4965468958562158, NULL, 8, 946684800000, 2605775377726194400, -1154925552959171767, 2, 0, 'bankaccount(0)long8creditxhx77jnirhupwvgr-8credited@2', '{"pence":1}'),
	(9, -540393199940745696, 9, 4965468958562158, NULL, 9, 946684800000, 2605775377726194400, 78391537496019784, 2, 0, 'bankaccount(0)long9creditxhx77jnirhupwvgr-9credited@2', '{"pence":1}'),
	(10, -7562396110061835241, 10, 4965468958562158, NULL, 10, 946684800000, 2605775377726194400, 9182362757672522571, 2, 0, 'bankaccount(0)long10creditxhx77jnirhupwvgr-acredited@2', '{"pence":1}'),
	(11, 6296744303452610872, 11, 4965468958562158, NULL, 11, 946684800000, 2605775377726194400, 297562163832738634, 2, 0, 'bankaccount(0)long11creditxhx77jnirhupwvgr-bcredited@2', '{"pence":1}'),
	(12, 2017563184494886538, 12, 4965468958562158, NULL, 12, 946684800000, 2605775377726194400, 293530374952768333, 2, 0, 'bankaccount(0)long12creditxhx77jnirhupwvgr-ccredited@2', '{"pence":1}'),
	(13, 5445038594980014123, 13, 4965468958562158, NULL, 13, 946684800000, 2605775377726194400, -7649288366506585268, 2, 0, 'bankaccount(0)long13creditxhx77jnirhupwvgr-dcredited@2', '{"pence":1}'),
	(14, 7698800203018252861, 14, 4965468958562158, NULL, 14, 946684800000, 2605775377726194400, 7917739259754763087, 2, 0, 'bankaccount(0)long14creditxhx77jnirhupwvgr-ecredited@2', '{"pence":1}'),
	(15, -1793683331265757542, 15, 4965468958562158, NULL, 15, 946684800000, 2605775377726194400, 7964591224035791694, 2, 0, 'bankaccount(0)long15creditxhx77jnirhupwvgr-fcredited@2', '{"pence":1}'),
	(16, 7580064547743797494, 16, 4965468958562158, NULL, 16, 946684800000, 2605775377726194400, 4991550089342800721, 2, 0, 'bankaccount(0)long16creditxhx77jnirhupwvgr-gcredited@2', '{"pence":1}'),
	(17, -3652282162576332190, 17, 4965468958562158, NULL, 17, 946684800000, 2605775377726194400, 2017385339665568592, 2, 0, 'bankaccount(0)long17creditxhx77jnirhupwvgr-hcredited@2', '{"pence":1}'),
	(18, -2663219317162592846, 18, 4965468958562158, NULL, 18, 946684800000, 2605775377726194400, -4081935014880029869, 2, 0, 'bankaccount(0)long18creditxhx77jnirhupwvgr-icredited@2', '{"pence":1}'),
	(19, -6622880286312470664, 19, 4965468958562158, NULL, 19, 946684800000, 2605775377726194400, -4489778873015676078, 2, 0, 'bankaccount(0)long19creditxhx77jnirhupwvgr-jcredited@2', '{"pence":1}'),
	(20, 6170348074336823268, 20, 4965468958562158, NULL, 20, 946684800000, 2605775377726194400, 7656634844777599829, 2, 0, 'bankaccount(0)long20creditxhx77jnirhupwvgr-kcredited@2', '{"pence":1}'),
	(21, -2343897259342492293, 21, 4965468958562158, NULL, 21, 946684800000, 2605775377726194400, 5413964851663393620, 2, 0, 'bankaccount(0)long21creditxhx77jnirhupwvgr-lcredited@2', '{"pence":1}'),
	(22, 3382922297162117063, 22, 4965468958562158, NULL, 22, 946684800000, 2605775377726194400, -5694754457832074409, 2, 0, 'bankaccount(0)long22creditxhx77jnirhupwvgr-mcredited@2', '{"pence":1}'),
	(23, -968416218101573467, 23, 4965468958562158, NULL, 23, 946684800000, 2605775377726194400, 9114399422813885270, 2, 0, 'bankaccount(0)long23creditxhx77jnirhupwvgr-ncredited@2', '{"pence":1}'),
	(24, -3330193181548941566, 24, 4965468958562158, NULL, 24, 946684800000, 2605775377726194400, 6669681364798329689, 2, 0, 'bankaccount(0)long24creditxhx77jnirhupwvgr-ocredited@2', '{"pence":1}'),
	(25, 6170043143145275877, 25, 4965468958562158, NULL, 25, 946684800000, 2605775377726194400, 1100105433342333784, 2, 0, 'bankaccount(0)long25creditxhx77jnirhupwvgr-pcredited@2', '{"pence":1}'),
	(26, 3332003189546876801, 26, 4965468958562158, NULL, 26, 946684800000, 2605775377726194400, -5872122966340742309, 2, 0, 'bankaccount(0)long26creditxhx77jnirhupwvgr-qcredited@2', '{"pence":1}'),
	(27, 461863254506145522, 27, 4965468958562158, NULL, 27, 946684800000, 2605775377726194400, -9048004527271652518, 2, 0, 'bankaccount(0)long27creditxhx77jnirhupwvgr-rcredited@2', '{"pence":1}'),
	(28, 7680070302771615140, 28, 4965468958562158, NULL, 28, 946684800000, 2605775377726194400, 5463213390515721053, 2, 0, 'bankaccount(0)long28creditxhx77jnirhupwvgr-scredited@2', '{"pence":1}'),
	(29, -5521506179604130019, 29, 4965468958562158, NULL, 29, 946684800000, 2605775377726194400, -4344543570353925284, 2, 0, 'bankaccount(0)long29creditxhx77jnirhupwvgr-tcredited@2', '{"pence":1}'),
	(30, -1217319698649972248, 30, 4965468958562158, NULL, 30, 946684800000, 2605775377726194400, 1452293344319820639, 2, 0, 'bankaccount(0)long30creditxhx77jnirhupwvgr-ucredited@2', '{"pence":1}'),
	(31, -4853295376197510006, 31, 4965468958562158, NULL, 31, 946684800000, 2605775377726194400, -5484817246677576866, 2, 0, 'bankaccount(0)long31creditxhx77jnirhupwvgr-vcredited@2', '{"pence":1}'),
	(32, 8673408871364627131, 32, 4965468958562158, NULL, 32, 946684800000, 2605775377726194400, -726465894752398495, 2, 0, 'bankaccount(0)long32creditxhx77jnirhupwvgr-wcredited@2', '{"pence":1}'),
	(33, -315104765673812085, 33, 4965468958562158, NULL, 33, 946684800000, 2605775377726194400, 8603631694246368096, 2, 0, 'bankaccount(0)long33creditxhx77jnirhupwvgr-xcredited@2', '{"pence":1}'),
	(34, -603512566612364533, 34, 4965468958562158, NULL, 34, 946684800000, 2605775377726194400, 398839906444039011, 2, 0, 'bankaccount(0)long34creditxhx77jnirhupwvgr-ycredited@2', '{"pence":1}'),
	(35, -7047116675121133514, 35, 4965468958562158, NULL, 35, 946684800000, 2605775377726194400, -8618008258615389342, 2, 0, 'bankaccount(0)long35creditxhx77jnirhupwvgr-zcredited@2', '{"pence":1}'),
	(36, 2358910895720779240, 36, 4965468958562158, NULL, 36, 946684800000, 2605775377726194400, 7212805010446930789, 2, 0, 'bankaccount(0)long36creditxhx77jnirhupwvgr-10credited@2', '{"pence":1}'),
	(37, 1647553976481983975, 37, 4965468958562158, NULL, 37, 946684800000, 2605775377726194400, 9176595187824644964, 2, 0, 'bankaccount(0)long37creditxhx77jnirhupwvgr-11credited@2', '{"pence":1}'),
	(38, -2287384364561379820, 38, 4965468958562158, NULL, 38, 946684800000, 2605775377726194400, 8597641473293865831, 2, 0, 'bankaccount(0)long38creditxhx77jnirhupwvgr-12credited@2', '{"pence":1}'),
	(39, 6562653859081884529, 39, 4965468958562158, NULL, 39, 946684800000, 2605775377726194400, -4800887341657304218, 2, 0, 'bankaccount(0)long39creditxhx77jnirhupwvgr-13credited@2', '{"pence":1}'),
	(40, -5594421568540443589, 40, 4965468958562158, NULL, 40, 946684800000, 2605775377726194400, -2122620129000238231, 2, 0, 'bankaccount(0)long40creditxhx77jnirhupwvgr-14credited@2', '{"pence":1}'),
	(41, -4525775602786917250, 41, 4965468958562158, NULL, 41, 946684800000, 2605775377726194400, -1121331594375146648, 2, 0, 'bankaccount(0)long41creditxhx77jnirhupwvgr-15credited@2', '{"pence":1}'),
	(42, 2753982455571332342, 42, 4965468958562158, NULL, 42, 946684800000, 2605775377726194400, 7565462546033464171, 2, 0, 'bankaccount(0)long42creditxhx77jnirhupwvgr-16credited@2', '{"pence":1}'),
	(43, -6976943597967298232, 43, 4965468958562158, NULL, 43, 946684800000, 2605775377726194400, -8884378999282150550, 2, 0, 'bankaccount(0)long43creditxhx77jnirhupwvgr-17credited@2', '{"pence":1}'),
	(44, -5527534579810621866, 44, 4965468958562158, NULL, 44, 946684800000, 2605775377726194400, 3110835471506789229, 2, 0, 'bankaccount(0)long44creditxhx77jnirhupwvgr-18credited@2', '{"pence":1}'),
	(45, -846119805235372698, 45, 4965468958562158, NULL, 45, 946684800000, 2605775377726194400, -7885111573187341460, 2, 0, 'bankaccount(0)long45creditxhx77jnirhupwvgr-19credited@2', '{"pence":1}'),
	(46, -4840988501528071009, 46, 4965468958562158, NULL, 46, 946684800000, 2605775377726194400, 2791959296812307311, 2, 0, 'bankaccount(0)long46creditxhx77jnirhupwvgr-1acredited@2', '{"pence":1}'),
	(48, 6825402700355544467, 48, 4965468958562158, NULL, 48, 946684800000, 2605775377726194400, -4830018081896475791, 2, 0, 'bankaccount(0)long48creditxhx77jnirhupwvgr-1ccredited@2', '{"pence":1}'),
	(49, -1528900038076236834, 49, 4965468958562158, NULL, 49, 946684800000, 2605775377726194400, -3293756989341379728, 2, 0, 'bankaccount(0)long49creditxhx77jnirhupwvgr-1dcredited@2', '{"pence":1}'),
	(50, 7031624488505956919, 50, 4965468958562158, NULL, 50, 946684800000, 2605775377726194400, 1294399278388138867, 2, 0, 'bankaccount(0)long50creditxhx77jnirhupwvgr-1ecredited@2', '{"pence":1}'),
	(55, -3378079989946760392, 55, 4965468958562158, NULL, 55, 946684800000, 2605775377726194400, 508298264674095990, 2, 0, 'bankaccount(0)long55creditxhx77jnirhupwvgr-1jcredited@2', '{"pence":1}'),
	(58, 6896188404272084898, 58, 4965468958562158, NULL, 58, 946684800000, 2605775377726194400, 9099506095434027899, 2, 0, 'bankaccount(0)long58creditxhx77jnirhupwvgr-1mcredited@2', '{"pence":1}'),
	(60, -4798817195123870450, 60, 4965468958562158, NULL, 60, 946684800000, 2605775377726194400, -4000564681908890755, 2, 0, 'bankaccount(0)long60creditxhx77jnirhupwvgr-1ocredited@2', '{"pence":1}'),
	(62, -1499317802818489146, 62, 4965468958562158, NULL, 62, 946684800000, 2605775377726194400, 1900076176355414911, 2, 0, 'bankaccount(0)long62creditxhx77jnirhupwvgr-1qcredited@2', '{"pence":1}'),
	(63, -8832168518785334308, 63, 4965468958562158, NULL, 63, 946684800000, 2605775377726194400, 4402368812139729790, 2, 0, 'bankaccount(0)long63creditxhx77jnirhupwvgr-1rcredited@2', '{"pence":1}'),
	(64, -5978173503141689732, 64, 4965468958562158, NULL, 64, 946684800000, 2605775377726194400, 5596974353038758657, 2, 0, 'bankaccount(0)long64creditxhx77jnirhupwvgr-1scredited@2', '{"pence":1}'),
	(69, -7652527075321636714, 69, 4965468958562158, NULL, 69, 946684800000, 2605775377726194400, -3533941396008807676, 2, 0, 'bankaccount(0)long69creditxhx77jnirhupwvgr-1xcredited@2', '{"pence":1}'),
	(70, 6991758662559304213, 70, 4965468958562158, NULL, 70, 946684800000, 2605775377726194400, -200745679925488889, 2, 0, 'bankaccount(0)long70creditxhx77jnirhupwvgr-1ycredited@2', '{"pence":1}'),
	(73, -430855013831132564, 73, 4965468958562158, NULL, 73, 946684800000, 2605775377726194400, 312043277431395080, 2, 0, 'bankaccount(0)long73creditxhx77jnirhupwvgr-21credited@2', '{"pence":1}'),
	(74, -8559451289511664339, 74, 4965468958562158, NULL, 74, 946684800000, 2605775377726194400, -1175690598848867573, 2, 0, 'bankaccount(0)long74creditxhx77jnirhupwvgr-22credited@2', '{"pence":1}'),
	(82, -6465310972385364525, 82, 4965468958562158, NULL, 82, 946684800000, 2605775377726194400, 7521767893816103699, 2, 0, 'bankaccount(0)long82creditxhx77jnirhupwvgr-2acredited@2', '{"pence":1}'),
	(83, 5140228355679835554, 83, 4965468958562158, NULL, 83, 946684800000, 2605775377726194400, -2685022267932880110, 2, 0, 'bankaccount(0)long83creditxhx77jnirhupwvgr-2bcredited@2', '{"pence":1}'),
	(85, -5912602085846846133, 85, 4965468958562158, NULL, 85, 946684800000, 2605775377726194400, -8675267633029262572, 2, 0, 'bankaccount(0)long85creditxhx77jnirhupwvgr-2dcredited@2', '{"pence":1}'),
	(86, 1690224422526147565, 86, 4965468958562158, NULL, 86, 946684800000, 2605775377726194400, -662044761156693225, 2, 0, 'bankaccount(0)long86creditxhx77jnirhupwvgr-2ecredited@2', '{"pence":1}'),
	(88, -921911414400205985, 88, 4965468958562158, NULL, 88, 946684800000, 2605775377726194400, 2729149785269916441, 2, 0, 'bankaccount(0)long88creditxhx77jnirhupwvgr-2gcredited@2', '{"pence":1}'),
	(91, -2703255178049957676, 91, 4965468958562158, NULL, 91, 946684800000, 2605775377726194400, -984671481682668774, 2, 0, 'bankaccount(0)long91creditxhx77jnirhupwvgr-2jcredited@2', '{"pence":1}'),
	(93, -6538358821479795533, 93, 4965468958562158, NULL, 93, 946684800000, 2605775377726194400, -2966599469160148196, 2, 0, 'bankaccount(0)long93creditxhx77jnirhupwvgr-2lcredited@2', '{"pence":1}'),
	(95, -90896865580544624, 95, 4965468958562158, NULL, 95, 946684800000, 2605775377726194400, -2763796168619535586, 2, 0, 'bankaccount(0)long95creditxhx77jnirhupwvgr-2ncredited@2', '{"pence":1}'),
	(96, 554756694992289345, 96, 4965468958562158, NULL, 96, 946684800000, 2605775377726194400, -6326945614846700767, 2, 0, 'bankaccount(0)long96creditxhx77jnirhupwvgr-2ocredited@2', '{"pence":1}'),
	(98, -6002756138619836620, 98, 4965468958562158, NULL, 98, 946684800000, 2605775377726194400, 4022496628598952739, 2, 0, 'bankaccount(0)long98creditxhx77jnirhupwvgr-2qcredited@2', '{"pence":1}'),
	(100, -4873207487643305887, 100, 4965468958562158, NULL, 100, 946684800000, 2605775377726194400, 7700704619438592805, 2, 0, 'bankaccount(0)long100creditxhx77jnirhupwvgr-2scredited@2', '{"pence":1}'),
	(102, 7961023105355112438, 102, 4965468958562158, NULL, 102, 946684800000, 2605775377726194400, 3653054356524684071, 2, 0, 'bankaccount(0)long102creditxhx77jnirhupwvgr-2ucredited@2', '{"pence":1}'),
	(103, 122826453363441095, 103, 4965468958562158, NULL, 103, 946684800000, 2605775377726194400, 6332361750131299110, 2, 0, 'bankaccount(0)long103creditxhx77jnirhupwvgr-2vcredited@2', '{"pence":1}'),
	(106, 45183420240106634, 106, 4965468958562158, NULL, 106, 946684800000, 2605775377726194400, 700983786201469739, 2, 0, 'bankaccount(0)long106creditxhx77jnirhupwvgr-2ycredited@2', '{"pence":1}'),
	(107, 2645861287110027503, 107, 4965468958562158, NULL, 107, 946684800000, 2605775377726194400, 6898467843090207530, 2, 0, 'bankaccount(0)long107creditxhx77jnirhupwvgr-2zcredited@2', '{"pence":1}'),
	(109, -778194306181944716, 109, 4965468958562158, NULL, 109, 946684800000, 2605775377726194400, -2314662835657321684, 2, 0, 'bankaccount(0)long109creditxhx77jnirhupwvgr-31credited@2', '{"pence":1}'),
	(113, -4999128551318359020, 113, 4965468958562158, NULL, 113, 946684800000, 2605775377726194400, 4092160285175501616, 2, 0, 'bankaccount(0)long113creditxhx77jnirhupwvgr-35credited@2', '{"pence":1}'),
	(116, 3003080934404418865, 116, 4965468958562158, NULL, 116, 946684800000, 2605775377726194400, 1793778553277961013, 2, 0, 'bankaccount(0)long116creditxhx77jnirhupwvgr-38credited@2', '{"pence":1}'),
	(117, 6212004692072106450, 117, 4965468958562158, NULL, 117, 946684800000, 2605775377726194400, 588486940472955700, 2, 0, 'bankaccount(0)long117creditxhx77jnirhupwvgr-39credited@2', '{"pence":1}'),
	(120, -782374473604585070, 120, 4965468958562158, NULL, 120, 946684800000, 2605775377726194400, -3038448787348991175, 2, 0, 'bankaccount(0)long120creditxhx77jnirhupwvgr-3ccredited@2', '{"pence":1}'),
	(122, -5903150959918574009, 122, 4965468958562158, NULL, 122, 946684800000, 2605775377726194400, 9209054643682333499, 2, 0, 'bankaccount(0)long122creditxhx77jnirhupwvgr-3ecredited@2', '{"pence":1}'),
	(127, -1546503656229676619, 127, 4965468958562158, NULL, 127, 946684800000, 2605775377726194400, -7755863294147505346, 2, 0, 'bankaccount(0)long127creditxhx77jnirhupwvgr-3jcredited@2', '{"pence":1}'),
	(130, -1485725596236583491, 130, 4965468958562159, 4726596364747766, 130, 946684800000, 2605775377726194400, -4961738307888688189, 2, 0, 'bankaccount(0)long130creditxhx77jnirhupwvgr-3mcredited@2', '{"pence":1}'),
	(140, -6644484157709721716, 140, 4965468958562159, 6732628686169084, 140, 946684800000, 2605775377726194400, -742265687864978483, 2, 0, 'bankaccount(0)long140creditxhx77jnirhupwvgr-3wcredited@2', '{"pence":1}'),
	(142, -8326840979094463924, 142, 4965468958562159, 6370781986454140, 142, 946684800000, 2605775377726194400, 7643706357561480143, 2, 0, 'bankaccount(0)long142creditxhx77jnirhupwvgr-3ycredited@2', '{"pence":1}'),
	(143, 9194314837113529768, 143, 4965468958562159, 4679279987766136, 143, 946684800000, 2605775377726194400, -4652374841509751858, 2, 0, 'bankaccount(0)long143creditxhx77jnirhupwvgr-3zcredited@2', '{"pence":1}'),
	(145, -1131668168667840570, 145, 4965468958562159, 5130843325273324, 145, 946684800000, 2605775377726194400, -4205563844609125424, 2, 0, 'bankaccount(0)long145creditxhx77jnirhupwvgr-41credited@2', '{"pence":1}'),
	(156, 1453506097660575767, 156, 4965468958562159, 6320651636243806, 156, 946684800000, 2605775377726194400, -5488909263883938851, 2, 0, 'bankaccount(0)long156creditxhx77jnirhupwvgr-4ccredited@2', '{"pence":1}'),
	(47, 6719579146417833820, 47, 4965468958562158, NULL, 47, 946684800000, 2605775377726194400, -8013048590121774226, 2, 0, 'bankaccount(0)long47creditxhx77jnirhupwvgr-1bcredited@2', '{"pence":1}'),
	(52, -2549700805561863194, 52, 4965468958562158, NULL, 52, 946684800000, 2605775377726194400, 5015131671705998197, 2, 0, 'bankaccount(0)long52creditxhx77jnirhupwvgr-1gcredited@2', '{"pence":1}'),
	(54, 8088760898645367543, 54, 4965468958562158, NULL, 54, 946684800000, 2605775377726194400, -3539842934476582025, 2, 0, 'bankaccount(0)long54creditxhx77jnirhupwvgr-1icredited@2', '{"pence":1}'),
	(61, 3767646224950844288, 61, 4965468958562158, NULL, 61, 946684800000, 2605775377726194400, -5236456253070716036, 2, 0, 'bankaccount(0)long61creditxhx77jnirhupwvgr-1pcredited@2', '{"pence":1}'),
	(65, -5368013482716394168, 65, 4965468958562158, NULL, 65, 946684800000, 2605775377726194400, 2292787949879218944, 2, 0, 'bankaccount(0)long65creditxhx77jnirhupwvgr-1tcredited@2', '{"pence":1}'),
	(66, 6679220228306625566, 66, 4965468958562158, NULL, 66, 946684800000, 2605775377726194400, 1850304871263687427, 2, 0, 'bankaccount(0)long66creditxhx77jnirhupwvgr-1ucredited@2', '{"pence":1}'),
	(68, 2545459453057479892, 68, 4965468958562158, NULL, 68, 946684800000, 2605775377726194400, -5480643144056253691, 2, 0, 'bankaccount(0)long68creditxhx77jnirhupwvgr-1wcredited@2', '{"pence":1}'),
	(75, 7824276435769885866, 75, 4965468958562158, NULL, 75, 946684800000, 2605775377726194400, 5906394865173320458, 2, 0, 'bankaccount(0)long75creditxhx77jnirhupwvgr-23credited@2', '{"pence":1}'),
	(77, -8299225261504929276, 77, 4965468958562158, NULL, 77, 946684800000, 2605775377726194400, 5835545007349093132, 2, 0, 'bankaccount(0)long77creditxhx77jnirhupwvgr-25credited@2', '{"pence":1}'),
	(79, 5406576111746191175, 79, 4965468958562158, NULL, 79, 946684800000, 2605775377726194400, -1585167420730322162, 2, 0, 'bankaccount(0)long79creditxhx77jnirhupwvgr-27credited@2', '{"pence":1}'),
	(81, 5537362913102430600, 81, 4965468958562158, NULL, 81, 946684800000, 2605775377726194400, 9184854843726549776, 2, 0, 'bankaccount(0)long81creditxhx77jnirhupwvgr-29credited@2', '{"pence":1}'),
	(84, -3162810646170459043, 84, 4965468958562158, NULL, 84, 946684800000, 2605775377726194400, 4671289075458167573, 2, 0, 'bankaccount(0)long84creditxhx77jnirhupwvgr-2ccredited@2', '{"pence":1}'),
	(87, 1256530263455732969, 87, 4965468958562158, NULL, 87, 946684800000, 2605775377726194400, 1983684698388878102, 2, 0, 'bankaccount(0)long87creditxhx77jnirhupwvgr-2fcredited@2', '{"pence":1}'),
	(89, 3901560290883518264, 89, 4965468958562158, NULL, 89, 946684800000, 2605775377726194400, -1147349999448173800, 2, 0, 'bankaccount(0)long89creditxhx77jnirhupwvgr-2hcredited@2', '{"pence":1}'),
	(90, -2728894337275353448, 90, 4965468958562158, NULL, 90, 946684800000, 2605775377726194400, -9070126078452247781, 2, 0, 'bankaccount(0)long90creditxhx77jnirhupwvgr-2icredited@2', '{"pence":1}'),
	(97, -9061794665673778074, 97, 4965468958562158, NULL, 97, 946684800000, 2605775377726194400, 5161212584708854560, 2, 0, 'bankaccount(0)long97creditxhx77jnirhupwvgr-2pcredited@2', '{"pence":1}'),
	(99, 7400164047547526456, 99, 4965468958562158, NULL, 99, 946684800000, 2605775377726194400, -3709089457965051102, 2, 0, 'bankaccount(0)long99creditxhx77jnirhupwvgr-2rcredited@2', '{"pence":1}'),
	(101, -9068232704352329519, 101, 4965468958562158, NULL, 101, 946684800000, 2605775377726194400, -239415847471754460, 2, 0, 'bankaccount(0)long101creditxhx77jnirhupwvgr-2tcredited@2', '{"pence":1}'),
	(105, 3447324319191508392, 105, 4965468958562158, NULL, 105, 946684800000, 2605775377726194400, -2594489150516702424, 2, 0, 'bankaccount(0)long105creditxhx77jnirhupwvgr-2xcredited@2', '{"pence":1}'),
	(110, 890787779140757468, 110, 4965468958562158, NULL, 110, 946684800000, 2605775377726194400, 6152550053771268911, 2, 0, 'bankaccount(0)long110creditxhx77jnirhupwvgr-32credited@2', '{"pence":1}'),
	(112, 1674256277938365897, 112, 4965468958562158, NULL, 112, 946684800000, 2605775377726194400, -3837909636139658447, 2, 0, 'bankaccount(0)long112creditxhx77jnirhupwvgr-34credited@2', '{"pence":1}'),
	(115, -3782812865665474068, 115, 4965468958562158, NULL, 115, 946684800000, 2605775377726194400, 3906998648702554930, 2, 0, 'bankaccount(0)long115creditxhx77jnirhupwvgr-37credited@2', '{"pence":1}'),
	(119, -2558912095276730061, 119, 4965468958562158, NULL, 119, 946684800000, 2605775377726194400, 8407353161992950582, 2, 0, 'bankaccount(0)long119creditxhx77jnirhupwvgr-3bcredited@2', '{"pence":1}'),
	(123, 9033272054065879194, 123, 4965468958562158, NULL, 123, 946684800000, 2605775377726194400, -3110968073191369926, 2, 0, 'bankaccount(0)long123creditxhx77jnirhupwvgr-3fcredited@2', '{"pence":1}'),
	(125, -2327921871116066520, 125, 4965468958562158, NULL, 125, 946684800000, 2605775377726194400, -7337793200484461764, 2, 0, 'bankaccount(0)long125creditxhx77jnirhupwvgr-3hcredited@2', '{"pence":1}'),
	(129, -6672040421628928738, 129, 4965468958562159, 5780934573035196, 129, 946684800000, 2605775377726194400, -6429809600549563456, 2, 0, 'bankaccount(0)long129creditxhx77jnirhupwvgr-3lcredited@2', '{"pence":1}'),
	(131, -7710990260838901555, 131, 4965468958562159, 5553730089032118, 131, 946684800000, 2605775377726194400, -673658399969717310, 2, 0, 'bankaccount(0)long131creditxhx77jnirhupwvgr-3ncredited@2', '{"pence":1}'),
	(132, -318629127166432511, 132, 4965468958562159, 5466130400129004, 132, 946684800000, 2605775377726194400, 8396502893487248325, 2, 0, 'bankaccount(0)long132creditxhx77jnirhupwvgr-3ocredited@2', '{"pence":1}'),
	(138, 7193416346399012697, 138, 4965468958562159, 5353598482817078, 138, 946684800000, 2605775377726194400, -6823646445051522101, 2, 0, 'bankaccount(0)long138creditxhx77jnirhupwvgr-3ucredited@2', '{"pence":1}'),
	(144, -3055897630841112233, 144, 4965468958562159, 6573111044477882, 144, 946684800000, 2605775377726194400, 1104850405836772305, 2, 0, 'bankaccount(0)long144creditxhx77jnirhupwvgr-40credited@2', '{"pence":1}'),
	(146, 7311450983692781437, 146, 4965468958562159, 6632366410910978, 146, 946684800000, 2605775377726194400, 150130646824047571, 2, 0, 'bankaccount(0)long146creditxhx77jnirhupwvgr-42credited@2', '{"pence":1}'),
	(148, 5496707660872942284, 148, 4965468958562159, 4808790011216192, 148, 946684800000, 2605775377726194400, 4411654003152704469, 2, 0, 'bankaccount(0)long148creditxhx77jnirhupwvgr-44credited@2', '{"pence":1}'),
	(150, -1843321465347527120, 150, 4965468958562159, 6209421134915096, 150, 946684800000, 2605775377726194400, -3566896160379972649, 2, 0, 'bankaccount(0)long150creditxhx77jnirhupwvgr-46credited@2', '{"pence":1}'),
	(152, 7211227883028803272, 152, 4965468958562159, 5298524404358620, 152, 946684800000, 2605775377726194400, 8991642016179344345, 2, 0, 'bankaccount(0)long152creditxhx77jnirhupwvgr-48credited@2', '{"pence":1}'),
	(153, -8317554453637740022, 153, 4965468958562159, 5789237662188676, 153, 946684800000, 2605775377726194400, 7517773625770431448, 2, 0, 'bankaccount(0)long153creditxhx77jnirhupwvgr-49credited@2', '{"pence":1}'),
	(154, -601767238950137080, 154, 4965468958562159, 4795297793907038, 154, 946684800000, 2605775377726194400, 216953362922918875, 2, 0, 'bankaccount(0)long154creditxhx77jnirhupwvgr-4acredited@2', '{"pence":1}'),
	(157, 2641787180383761461, 157, 4965468958562159, 5584139797246534, 157, 946684800000, 2605775377726194400, 5505623130252039132, 2, 0, 'bankaccount(0)long157creditxhx77jnirhupwvgr-4dcredited@2', '{"pence":1}'),
	(160, -3860484291083709947, 160, 4965468958562159, 6230945571257436, 160, 946684800000, 2605775377726194400, -149525089659333663, 2, 0, 'bankaccount(0)long160creditxhx77jnirhupwvgr-4gcredited@2', '{"pence":1}'),
	(163, -3538701574234411534, 163, 4965468958562159, 6692301567007050, 163, 946684800000, 2605775377726194400, 8663253386572387298, 2, 0, 'bankaccount(0)long163creditxhx77jnirhupwvgr-4jcredited@2', '{"pence":1}'),
	(171, 4763880532238984114, 171, 4965468958562159, 5228227332392372, 171, 946684800000, 2605775377726194400, -2049792593355025430, 2, 0, 'bankaccount(0)long171creditxhx77jnirhupwvgr-4rcredited@2', '{"pence":1}'),
	(173, 5618451056071759356, 173, 4965468958562159, 5612958757693886, 173, 946684800000, 2605775377726194400, -4493802527227587604, 2, 0, 'bankaccount(0)long173creditxhx77jnirhupwvgr-4tcredited@2', '{"pence":1}'),
	(174, 8872664824526262510, 174, 4965468958562159, 5993412565719464, 174, 946684800000, 2605775377726194400, 3801504102905074671, 2, 0, 'bankaccount(0)long174creditxhx77jnirhupwvgr-4ucredited@2', '{"pence":1}'),
	(175, -2736922727122075170, 175, 4965468958562159, 5695928731227326, 175, 946684800000, 2605775377726194400, -867132065175776274, 2, 0, 'bankaccount(0)long175creditxhx77jnirhupwvgr-4vcredited@2', '{"pence":1}'),
	(51, -1123645414237254471, 51, 4965468958562158, NULL, 51, 946684800000, 2605775377726194400, 1337140413506048882, 2, 0, 'bankaccount(0)long51creditxhx77jnirhupwvgr-1fcredited@2', '{"pence":1}'),
	(53, -8770199617428931720, 53, 4965468958562158, NULL, 53, 946684800000, 2605775377726194400, 8188841070106825588, 2, 0, 'bankaccount(0)long53creditxhx77jnirhupwvgr-1hcredited@2', '{"pence":1}'),
	(56, 2228177120690064656, 56, 4965468958562158, NULL, 56, 946684800000, 2605775377726194400, 3783884334580683641, 2, 0, 'bankaccount(0)long56creditxhx77jnirhupwvgr-1kcredited@2', '{"pence":1}'),
	(57, -1680942697622658732, 57, 4965468958562158, NULL, 57, 946684800000, 2605775377726194400, -8822673307219733640, 2, 0, 'bankaccount(0)long57creditxhx77jnirhupwvgr-1lcredited@2', '{"pence":1}'),
	(59, -4123189342492270307, 59, 4965468958562158, NULL, 59, 946684800000, 2605775377726194400, -3053654814117801094, 2, 0, 'bankaccount(0)long59creditxhx77jnirhupwvgr-1ncredited@2', '{"pence":1}'),
	(67, 3737322950620942060, 67, 4965468958562158, NULL, 67, 946684800000, 2605775377726194400, 476013261798036226, 2, 0, 'bankaccount(0)long67creditxhx77jnirhupwvgr-1vcredited@2', '{"pence":1}'),
	(71, -6324946016724716692, 71, 4965468958562158, NULL, 71, 946684800000, 2605775377726194400, -7487638334494682362, 2, 0, 'bankaccount(0)long71creditxhx77jnirhupwvgr-1zcredited@2', '{"pence":1}'),
	(72, 3417571857810301032, 72, 4965468958562158, NULL, 72, 946684800000, 2605775377726194400, 5830712902853120777, 2, 0, 'bankaccount(0)long72creditxhx77jnirhupwvgr-20credited@2', '{"pence":1}'),
	(76, -7287823721370045369, 76, 4965468958562158, NULL, 76, 946684800000, 2605775377726194400, 5122134163341234957, 2, 0, 'bankaccount(0)long76creditxhx77jnirhupwvgr-24credited@2', '{"pence":1}'),
	(78, -4463456788572434221, 78, 4965468958562158, NULL, 78, 946684800000, 2605775377726194400, -7595732954708913393, 2, 0, 'bankaccount(0)long78creditxhx77jnirhupwvgr-26credited@2', '{"pence":1}'),
	(80, -5098576557579326918, 80, 4965468958562158, NULL, 80, 946684800000, 2605775377726194400, -4489214716176444655, 2, 0, 'bankaccount(0)long80creditxhx77jnirhupwvgr-28credited@2', '{"pence":1}'),
	(92, 1453820680908426934, 92, 4965468958562158, NULL, 92, 946684800000, 2605775377726194400, -6560500889816607971, 2, 0, 'bankaccount(0)long92creditxhx77jnirhupwvgr-2kcredited@2', '{"pence":1}'),
	(94, -524314019080749843, 94, 4965468958562158, NULL, 94, 946684800000, 2605775377726194400, -1655279729590611169, 2, 0, 'bankaccount(0)long94creditxhx77jnirhupwvgr-2mcredited@2', '{"pence":1}'),
	(104, 2983291115050863992, 104, 4965468958562158, NULL, 104, 946684800000, 2605775377726194400, 7433982541857084201, 2, 0, 'bankaccount(0)long104creditxhx77jnirhupwvgr-2wcredited@2', '{"pence":1}'),
	(108, 6952490539515757377, 108, 4965468958562158, NULL, 108, 946684800000, 2605775377726194400, -6425011052633074899, 2, 0, 'bankaccount(0)long108creditxhx77jnirhupwvgr-30credited@2', '{"pence":1}'),
	(111, -1752262034334282565, 111, 4965468958562158, NULL, 111, 946684800000, 2605775377726194400, 5892722395132252974, 2, 0, 'bankaccount(0)long111creditxhx77jnirhupwvgr-33credited@2', '{"pence":1}'),
	(114, 2891055954312297264, 114, 4965468958562158, NULL, 114, 946684800000, 2605775377726194400, -8504308465561709773, 2, 0, 'bankaccount(0)long114creditxhx77jnirhupwvgr-36credited@2', '{"pence":1}'),
	(118, 2547906608051557870, 118, 4965468958562158, NULL, 118, 946684800000, 2605775377726194400, 6920445869348672311, 2, 0, 'bankaccount(0)long118creditxhx77jnirhupwvgr-3acredited@2', '{"pence":1}'),
	(121, 3795740184707582489, 121, 4965468958562158, NULL, 121, 946684800000, 2605775377726194400, 5434506645153043256, 2, 0, 'bankaccount(0)long121creditxhx77jnirhupwvgr-3dcredited@2', '{"pence":1}'),
	(124, 8476129817886890481, 124, 4965468958562158, NULL, 124, 946684800000, 2605775377726194400, 7212483862857306941, 2, 0, 'bankaccount(0)long124creditxhx77jnirhupwvgr-3gcredited@2', '{"pence":1}'),
	(126, 3025023774932347965, 126, 4965468958562158, NULL, 126, 946684800000, 2605775377726194400, 4156296387561575231, 2, 0, 'bankaccount(0)long126creditxhx77jnirhupwvgr-3icredited@2', '{"pence":1}'),
	(128, 246790652496161066, 128, 4965468958562158, NULL, 128, 946684800000, 2605775377726194400, -9072351030425365567, 2, 0, 'bankaccount(0)long128creditxhx77jnirhupwvgr-3kcredited@2', '{"pence":1}'),
	(133, -7456947931020149788, 133, 4965468958562159, 5046979190929222, 133, 946684800000, 2605775377726194400, 6150419857366635460, 2, 0, 'bankaccount(0)long133creditxhx77jnirhupwvgr-3pcredited@2', '{"pence":1}'),
	(134, 7314382257285638130, 134, 4965468958562159, 4643902336674076, 134, 946684800000, 2605775377726194400, -589249497895742521, 2, 0, 'bankaccount(0)long134creditxhx77jnirhupwvgr-3qcredited@2', '{"pence":1}'),
	(135, -680152294314003621, 135, 4965468958562159, 6579032633242428, 135, 946684800000, 2605775377726194400, -4654069193223121978, 2, 0, 'bankaccount(0)long135creditxhx77jnirhupwvgr-3rcredited@2', '{"pence":1}'),
	(136, 8613472353931887861, 136, 4965468958562159, 5794551793078424, 136, 946684800000, 2605775377726194400, 5598391756670948297, 2, 0, 'bankaccount(0)long136creditxhx77jnirhupwvgr-3scredited@2', '{"pence":1}'),
	(137, -1776653055584646760, 137, 4965468958562159, 5009139840808136, 137, 946684800000, 2605775377726194400, -7791393015966673976, 2, 0, 'bankaccount(0)long137creditxhx77jnirhupwvgr-3tcredited@2', '{"pence":1}'),
	(139, 547500701437258068, 139, 4965468958562159, 4806268404759586, 139, 946684800000, 2605775377726194400, -2134315097313979446, 2, 0, 'bankaccount(0)long139creditxhx77jnirhupwvgr-3vcredited@2', '{"pence":1}'),
	(141, -1469921513663434903, 141, 4965468958562159, 4964256417993212, 141, 946684800000, 2605775377726194400, 8019431226191958988, 2, 0, 'bankaccount(0)long141creditxhx77jnirhupwvgr-3xcredited@2', '{"pence":1}'),
	(147, -1228125862871545203, 147, 4965468958562159, 6446443349294588, 147, 946684800000, 2605775377726194400, 3841972349919876050, 2, 0, 'bankaccount(0)long147creditxhx77jnirhupwvgr-43credited@2', '{"pence":1}'),
	(149, 7311938371924369565, 149, 4965468958562159, 4980407541286062, 149, 946684800000, 2605775377726194400, -7721897936856493100, 2, 0, 'bankaccount(0)long149creditxhx77jnirhupwvgr-45credited@2', '{"pence":1}'),
	(151, -8657405874195594360, 151, 4965468958562159, 5050951270261128, 151, 946684800000, 2605775377726194400, -6891573195378732074, 2, 0, 'bankaccount(0)long151creditxhx77jnirhupwvgr-47credited@2', '{"pence":1}'),
	(155, 8933296236930289241, 155, 4965468958562159, 6164651770649448, 155, 946684800000, 2605775377726194400, 2276022734017844186, 2, 0, 'bankaccount(0)long155creditxhx77jnirhupwvgr-4bcredited@2', '{"pence":1}'),
	(159, -9036668270215603680, 159, 4965468958562159, 5493388189734676, 159, 946684800000, 2605775377726194400, 2176196806316708830, 2, 0, 'bankaccount(0)long159creditxhx77jnirhupwvgr-4fcredited@2', '{"pence":1}'),
	(164, 961076706551866285, 164, 4965468958562159, 5328331526201402, 164, 946684800000, 2605775377726194400, 5808181963979805669, 2, 0, 'bankaccount(0)long164creditxhx77jnirhupwvgr-4kcredited@2', '{"pence":1}'),
	(165, 6676494433338189752, 165, 4965468958562159, 6602875339653720, 165, 946684800000, 2605775377726194400, -5625400687440899100, 2, 0, 'bankaccount(0)long165creditxhx77jnirhupwvgr-4lcredited@2', '{"pence":1}'),
	(167, 5122931016571538656, 167, 4965468958562159, 4830263630818884, 167, 946684800000, 2605775377726194400, 6188720176689107942, 2, 0, 'bankaccount(0)long167creditxhx77jnirhupwvgr-4ncredited@2', '{"pence":1}'),
	(170, 3388434072569328023, 170, 4965468958562159, 5622444977309926, 170, 946684800000, 2605775377726194400, -3945552576118205461, 2, 0, 'bankaccount(0)long170creditxhx77jnirhupwvgr-4qcredited@2', '{"pence":1}'),
	(172, 4941010924983431730, 172, 4965468958562159, 5205371585895256, 172, 946684800000, 2605775377726194400, -242194489448803347, 2, 0, 'bankaccount(0)long172creditxhx77jnirhupwvgr-4scredited@2', '{"pence":1}'),
	(176, 8353437055796991384, 176, 4965468958562159, 5898852176340890, 176, 946684800000, 2605775377726194400, 1221018692689122289, 2, 0, 'bankaccount(0)long176creditxhx77jnirhupwvgr-4wcredited@2', '{"pence":1}'),
	(178, 7027479972727653188, 178, 4965468958562159, 6424171390920800, 178, 946684800000, 2605775377726194400, 1562309708995941363, 2, 0, 'bankaccount(0)long178creditxhx77jnirhupwvgr-4ycredited@2', '{"pence":1}'),
	(179, -4943053284215513020, 179, 4965468958562159, 5252381145695178, 179, 946684800000, 2605775377726194400, 2818623098030969842, 2, 0, 'bankaccount(0)long179creditxhx77jnirhupwvgr-4zcredited@2', '{"pence":1}'),
	(180, -4169773964131301581, 180, 4965468958562159, 6740048268318882, 180, 946684800000, 2605775377726194400, 601667464959939573, 2, 0, 'bankaccount(0)long180creditxhx77jnirhupwvgr-50credited@2', '{"pence":1}'),
	(158, 1100830919695322081, 158, 4965468958562159, 5631580209572716, 158, 946684800000, 2605775377726194400, -3536222075182591009, 2, 0, 'bankaccount(0)long158creditxhx77jnirhupwvgr-4ecredited@2', '{"pence":1}'),
	(161, 3752224302437747272, 161, 4965468958562159, 6066064529501364, 161, 946684800000, 2605775377726194400, 1753097975964947424, 2, 0, 'bankaccount(0)long161creditxhx77jnirhupwvgr-4hcredited@2', '{"pence":1}'),
	(162, -9117839835325878502, 162, 4965468958562159, 6259663626332222, 162, 946684800000, 2605775377726194400, 252257332671075299, 2, 0, 'bankaccount(0)long162creditxhx77jnirhupwvgr-4icredited@2', '{"pence":1}'),
	(166, -8358230681784615537, 166, 4965468958562159, 4790028603062586, 166, 946684800000, 2605775377726194400, 1986824766158853095, 2, 0, 'bankaccount(0)long166creditxhx77jnirhupwvgr-4mcredited@2', '{"pence":1}'),
	(168, 1003423767208719447, 168, 4965468958562159, 6178221055659882, 168, 946684800000, 2605775377726194400, 5970900669754299369, 2, 0, 'bankaccount(0)long168creditxhx77jnirhupwvgr-4ocredited@2', '{"pence":1}'),
	(169, -5687070650561814440, 169, 4965468958562159, 5176253727688296, 169, 946684800000, 2605775377726194400, -6873888474263923736, 2, 0, 'bankaccount(0)long169creditxhx77jnirhupwvgr-4pcredited@2', '{"pence":1}'),
	(177, -4016667895137527185, 177, 4965468958562159, 6197491560949846, 177, 946684800000, 2605775377726194400, 1160931984253965296, 2, 0, 'bankaccount(0)long177creditxhx77jnirhupwvgr-4xcredited@2', '{"pence":1}'),
	(181, -6647840504217268985, 181, 4965468958562159, 5338551742688014, 181, 946684800000, 2605775377726194400, 4113049425555280884, 2, 0, 'bankaccount(0)long181creditxhx77jnirhupwvgr-51credited@2', '{"pence":1}'),
	(186, 6381561499252618000, 186, 4965468958562159, 5484996915787162, 186, 946684800000, 2605775377726194400, -2867150429134203909, 2, 0, 'bankaccount(0)long186creditxhx77jnirhupwvgr-56credited@2', '{"pence":1}'),
	(187, -4258476992477445231, 187, 4965468958562159, 6577088227522810, 187, 946684800000, 2605775377726194400, -6606110762440535046, 2, 0, 'bankaccount(0)long187creditxhx77jnirhupwvgr-57credited@2', '{"pence":1}'),
	(189, -4250508584099697, 189, 4965468958562159, 5363713459736336, 189, 946684800000, 2605775377726194400, -4843721750579981316, 2, 0, 'bankaccount(0)long189creditxhx77jnirhupwvgr-59credited@2', '{"pence":1}'),
	(191, -7065321574246289661, 191, 4965468958562159, 6051068884970030, 191, 946684800000, 2605775377726194400, -8845540838385069058, 2, 0, 'bankaccount(0)long191creditxhx77jnirhupwvgr-5bcredited@2', '{"pence":1}'),
	(194, 6030779120924707986, 194, 4965468958562159, 5794726194582494, 194, 946684800000, 2605775377726194400, 8251508946512696195, 2, 0, 'bankaccount(0)long194creditxhx77jnirhupwvgr-5ecredited@2', '{"pence":1}'),
	(198, -3160350724394545565, 198, 4965468958562159, 5381342134534236, 198, 946684800000, 2605775377726194400, -251311657046191225, 2, 0, 'bankaccount(0)long198creditxhx77jnirhupwvgr-5icredited@2', '{"pence":1}'),
	(200, 5629067800492009060, 200, 4965468958562159, 5304605808072572, 200, 946684800000, 2605775377726194400, -7519510539473988727, 2, 0, 'bankaccount(0)long200creditxhx77jnirhupwvgr-5kcredited@2', '{"pence":1}'),
	(202, -9083640192079370058, 202, 4965468958562159, 4677137730176706, 202, 946684800000, 2605775377726194400, -6795144930406116469, 2, 0, 'bankaccount(0)long202creditxhx77jnirhupwvgr-5mcredited@2', '{"pence":1}'),
	(203, -9133997517494202868, 203, 4965468958562159, 6097975611205538, 203, 946684800000, 2605775377726194400, -5484513918907264118, 2, 0, 'bankaccount(0)long203creditxhx77jnirhupwvgr-5ncredited@2', '{"pence":1}'),
	(205, -2187117974701052408, 205, 4965468958562159, 5855822711558448, 205, 946684800000, 2605775377726194400, -5289252353305160820, 2, 0, 'bankaccount(0)long205creditxhx77jnirhupwvgr-5pcredited@2', '{"pence":1}'),
	(207, 422630966282668949, 207, 4965468958562159, 5350836641675460, 207, 946684800000, 2605775377726194400, -4361371269399522418, 2, 0, 'bankaccount(0)long207creditxhx77jnirhupwvgr-5rcredited@2', '{"pence":1}'),
	(209, -673020172873518859, 209, 4965468958562159, 5544107551040728, 209, 946684800000, 2605775377726194400, -642606580988587120, 2, 0, 'bankaccount(0)long209creditxhx77jnirhupwvgr-5tcredited@2', '{"pence":1}'),
	(210, 2101129329242875163, 210, 4965468958562159, 6739266650528576, 210, 946684800000, 2605775377726194400, -4071309197070249069, 2, 0, 'bankaccount(0)long210creditxhx77jnirhupwvgr-5ucredited@2', '{"pence":1}'),
	(211, 5604981792088762263, 211, 4965468958562159, 5320892776667270, 211, 946684800000, 2605775377726194400, -7628669688807369838, 2, 0, 'bankaccount(0)long211creditxhx77jnirhupwvgr-5vcredited@2', '{"pence":1}'),
	(214, -5289000720091932881, 214, 4965468958562159, 5134677651091110, 214, 946684800000, 2605775377726194400, 8734919206578475927, 2, 0, 'bankaccount(0)long214creditxhx77jnirhupwvgr-5ycredited@2', '{"pence":1}'),
	(215, -5810962234831271710, 215, 4965468958562159, 5784973077372572, 215, 946684800000, 2605775377726194400, -1926373512648797290, 2, 0, 'bankaccount(0)long215creditxhx77jnirhupwvgr-5zcredited@2', '{"pence":1}'),
	(220, 8283770283137766218, 220, 4965468958562159, 4979297399191356, 220, 946684800000, 2605775377726194400, -8865910365031443555, 2, 0, 'bankaccount(0)long220creditxhx77jnirhupwvgr-64credited@2', '{"pence":1}'),
	(224, 5829288149730106584, 224, 4965468958562159, 6300377708138860, 224, 946684800000, 2605775377726194400, 4738714779195593633, 2, 0, 'bankaccount(0)long224creditxhx77jnirhupwvgr-68credited@2', '{"pence":1}'),
	(230, -1188418709487501383, 230, 4965468958562159, 5597877890073104, 230, 946684800000, 2605775377726194400, -1685804805192625241, 2, 0, 'bankaccount(0)long230creditxhx77jnirhupwvgr-6ecredited@2', '{"pence":1}'),
	(232, -357566451696717321, 232, 4965468958562159, 5070369582484188, 232, 946684800000, 2605775377726194400, 4893755758482084777, 2, 0, 'bankaccount(0)long232creditxhx77jnirhupwvgr-6gcredited@2', '{"pence":1}'),
	(235, 6738413992878530607, 235, 4965468958562159, 6207280008025562, 235, 946684800000, 2605775377726194400, -7555265308989533270, 2, 0, 'bankaccount(0)long235creditxhx77jnirhupwvgr-6jcredited@2', '{"pence":1}'),
	(238, -5955857867938144748, 238, 4965468958562159, 6602954981923854, 238, 946684800000, 2605775377726194400, 2029599238812914607, 2, 0, 'bankaccount(0)long238creditxhx77jnirhupwvgr-6mcredited@2', '{"pence":1}'),
	(239, -2142260661525471563, 239, 4965468958562159, 6490555486474736, 239, 946684800000, 2605775377726194400, 1435368420099543982, 2, 0, 'bankaccount(0)long239creditxhx77jnirhupwvgr-6ncredited@2', '{"pence":1}'),
	(241, -3918517631925163102, 241, 4965468958562159, 6162936025992402, 241, 946684800000, 2605775377726194400, 8924041537337742256, 2, 0, 'bankaccount(0)long241creditxhx77jnirhupwvgr-6pcredited@2', '{"pence":1}'),
	(242, 5516379380787049004, 242, 4965468958562159, 5907969735061062, 242, 946684800000, 2605775377726194400, 5209497328604992435, 2, 0, 'bankaccount(0)long242creditxhx77jnirhupwvgr-6qcredited@2', '{"pence":1}'),
	(244, -3948780990719751083, 244, 4965468958562159, 6047467602668802, 244, 946684800000, 2605775377726194400, -407032606965050443, 2, 0, 'bankaccount(0)long244creditxhx77jnirhupwvgr-6scredited@2', '{"pence":1}'),
	(250, 1573938586813612370, 250, 4965468958562159, 5752904205180296, 250, 946684800000, 2605775377726194400, -3971449296177802309, 2, 0, 'bankaccount(0)long250creditxhx77jnirhupwvgr-6ycredited@2', '{"pence":1}'),
	(252, 1240738628836740429, 252, 4965468958562159, 5785327678121362, 252, 946684800000, 2605775377726194400, 2476579444540101565, 2, 0, 'bankaccount(0)long252creditxhx77jnirhupwvgr-70credited@2', '{"pence":1}'),
	(255, 8603418553049645084, 255, 4965468958562159, 6159264607041594, 255, 946684800000, 2605775377726194400, -3481930660609207362, 2, 0, 'bankaccount(0)long255creditxhx77jnirhupwvgr-73credited@2', '{"pence":1}'),
	(257, 7234961359114837436, 257, 4965468958562159, 5999056122984244, 257, 946684800000, 2605775377726194400, 775398741759283776, 2, 0, 'bankaccount(0)long257creditxhx77jnirhupwvgr-75credited@2', '{"pence":1}'),
	(263, 114288260235235514, 263, 4965468958562159, 5591558282386274, 263, 946684800000, 2605775377726194400, -2026133933508734394, 2, 0, 'bankaccount(0)long263creditxhx77jnirhupwvgr-7bcredited@2', '{"pence":1}'),
	(264, -2688919702032725666, 264, 4965468958562159, 6414017647459980, 264, 946684800000, 2605775377726194400, 4448462276606349897, 2, 0, 'bankaccount(0)long264creditxhx77jnirhupwvgr-7ccredited@2', '{"pence":1}'),
	(265, 2169097284994122603, 265, 4965468958562159, 5398875768294532, 265, 946684800000, 2605775377726194400, 2247803226925093448, 2, 0, 'bankaccount(0)long265creditxhx77jnirhupwvgr-7dcredited@2', '{"pence":1}'),
	(268, 22848908966940568, 268, 4965468958562159, 5059702131995234, 268, 946684800000, 2605775377726194400, -3929754183164964275, 2, 0, 'bankaccount(0)long268creditxhx77jnirhupwvgr-7gcredited@2', '{"pence":1}'),
	(270, -3666100558260022356, 270, 4965468958562159, 6516267226965976, 270, 946684800000, 2605775377726194400, -3584238752989916593, 2, 0, 'bankaccount(0)long270creditxhx77jnirhupwvgr-7icredited@2', '{"pence":1}'),
	(182, -544667426591130454, 182, 4965468958562159, 5262480847766576, 182, 946684800000, 2605775377726194400, 4220260961838748663, 2, 0, 'bankaccount(0)long182creditxhx77jnirhupwvgr-52credited@2', '{"pence":1}'),
	(183, -3949836493023395135, 183, 4965468958562159, 5958109441206118, 183, 946684800000, 2605775377726194400, -5549305145539898378, 2, 0, 'bankaccount(0)long183creditxhx77jnirhupwvgr-53credited@2', '{"pence":1}'),
	(185, -1482201198745637506, 185, 4965468958562159, 5630457527010186, 185, 946684800000, 2605775377726194400, -6374271026257669128, 2, 0, 'bankaccount(0)long185creditxhx77jnirhupwvgr-55credited@2', '{"pence":1}'),
	(188, -1323836652566282259, 188, 4965468958562159, 5563948878386128, 188, 946684800000, 2605775377726194400, -1609448348323359747, 2, 0, 'bankaccount(0)long188creditxhx77jnirhupwvgr-58credited@2', '{"pence":1}'),
	(196, 6489373960926832540, 196, 4965468958562159, 5394737135283172, 196, 946684800000, 2605775377726194400, 8138504860851557253, 2, 0, 'bankaccount(0)long196creditxhx77jnirhupwvgr-5gcredited@2', '{"pence":1}'),
	(197, -4167288736957745798, 197, 4965468958562159, 5853923886476058, 197, 946684800000, 2605775377726194400, -9101719806342016124, 2, 0, 'bankaccount(0)long197creditxhx77jnirhupwvgr-5hcredited@2', '{"pence":1}'),
	(199, 2404039400503985387, 199, 4965468958562159, 4504772856696726, 199, 946684800000, 2605775377726194400, -5443788201487969402, 2, 0, 'bankaccount(0)long199creditxhx77jnirhupwvgr-5jcredited@2', '{"pence":1}'),
	(201, -7622918193845332341, 201, 4965468958562159, 5644801130465412, 201, 946684800000, 2605775377726194400, 5434697285866410888, 2, 0, 'bankaccount(0)long201creditxhx77jnirhupwvgr-5lcredited@2', '{"pence":1}'),
	(212, 8902821909941251471, 212, 4965468958562159, 4673593257581146, 212, 946684800000, 2605775377726194400, 5716297160226034581, 2, 0, 'bankaccount(0)long212creditxhx77jnirhupwvgr-5wcredited@2', '{"pence":1}'),
	(213, -4239549460509146683, 213, 4965468958562159, 4830368975176938, 213, 946684800000, 2605775377726194400, 5828246462048818068, 2, 0, 'bankaccount(0)long213creditxhx77jnirhupwvgr-5xcredited@2', '{"pence":1}'),
	(216, 8630017309965035443, 216, 4965468958562159, 5205856955178932, 216, 946684800000, 2605775377726194400, 8417595121395618713, 2, 0, 'bankaccount(0)long216creditxhx77jnirhupwvgr-60credited@2', '{"pence":1}'),
	(217, -6616518562965994997, 217, 4965468958562159, 6352394248765188, 217, 946684800000, 2605775377726194400, -5880808524084620392, 2, 0, 'bankaccount(0)long217creditxhx77jnirhupwvgr-61credited@2', '{"pence":1}'),
	(219, 4445542290809104191, 219, 4965468958562159, 5735952248299418, 219, 946684800000, 2605775377726194400, 7986678071880635290, 2, 0, 'bankaccount(0)long219creditxhx77jnirhupwvgr-63credited@2', '{"pence":1}'),
	(222, -2850397259667589369, 222, 4965468958562159, 5064951764667730, 222, 946684800000, 2605775377726194400, 4680891179223012255, 2, 0, 'bankaccount(0)long222creditxhx77jnirhupwvgr-66credited@2', '{"pence":1}'),
	(225, 3678319988262289707, 225, 4965468958562159, 4793721284237932, 225, 946684800000, 2605775377726194400, 6544878394089722784, 2, 0, 'bankaccount(0)long225creditxhx77jnirhupwvgr-69credited@2', '{"pence":1}'),
	(226, 5234050722673173584, 226, 4965468958562159, 4742412714184882, 226, 946684800000, 2605775377726194400, -2505218349758622813, 2, 0, 'bankaccount(0)long226creditxhx77jnirhupwvgr-6acredited@2', '{"pence":1}'),
	(229, 5458058890786053074, 229, 4965468958562159, 4585965570883748, 229, 946684800000, 2605775377726194400, -9125377151928314972, 2, 0, 'bankaccount(0)long229creditxhx77jnirhupwvgr-6dcredited@2', '{"pence":1}'),
	(231, 5595547580596245453, 231, 4965468958562159, 5333087576986440, 231, 946684800000, 2605775377726194400, 1028484452794815398, 2, 0, 'bankaccount(0)long231creditxhx77jnirhupwvgr-6fcredited@2', '{"pence":1}'),
	(233, 6788887494765128011, 233, 4965468958562159, 5102056684736214, 233, 946684800000, 2605775377726194400, -62527477652073560, 2, 0, 'bankaccount(0)long233creditxhx77jnirhupwvgr-6hcredited@2', '{"pence":1}'),
	(234, 4738449153592387959, 234, 4965468958562159, 6164705308803048, 234, 946684800000, 2605775377726194400, -6317068512915827797, 2, 0, 'bankaccount(0)long234creditxhx77jnirhupwvgr-6icredited@2', '{"pence":1}'),
	(236, -6298544960942009411, 236, 4965468958562159, 6288887527122274, 236, 946684800000, 2605775377726194400, 4796356225310184365, 2, 0, 'bankaccount(0)long236creditxhx77jnirhupwvgr-6kcredited@2', '{"pence":1}'),
	(237, 2334700321113051808, 237, 4965468958562159, 5939375485555480, 237, 946684800000, 2605775377726194400, 2359441079194407852, 2, 0, 'bankaccount(0)long237creditxhx77jnirhupwvgr-6lcredited@2', '{"pence":1}'),
	(243, 6342754020253906555, 243, 4965468958562159, 4868217262701200, 243, 946684800000, 2605775377726194400, 4007462701169693618, 2, 0, 'bankaccount(0)long243creditxhx77jnirhupwvgr-6rcredited@2', '{"pence":1}'),
	(245, 964634686418148402, 245, 4965468958562159, 6034698535609708, 245, 946684800000, 2605775377726194400, -2380099445550689356, 2, 0, 'bankaccount(0)long245creditxhx77jnirhupwvgr-6tcredited@2', '{"pence":1}'),
	(246, 7987929474019020977, 246, 4965468958562159, 5517946872760608, 246, 946684800000, 2605775377726194400, -6648513033228725321, 2, 0, 'bankaccount(0)long246creditxhx77jnirhupwvgr-6ucredited@2', '{"pence":1}'),
	(248, 8157800309209359226, 248, 4965468958562159, 5732056302832606, 248, 946684800000, 2605775377726194400, 6910277572930098105, 2, 0, 'bankaccount(0)long248creditxhx77jnirhupwvgr-6wcredited@2', '{"pence":1}'),
	(249, 1573665105035276174, 249, 4965468958562159, 4747691003869196, 249, 946684800000, 2605775377726194400, -8072336327265692744, 2, 0, 'bankaccount(0)long249creditxhx77jnirhupwvgr-6xcredited@2', '{"pence":1}'),
	(251, 3291972139689958280, 251, 4965468958562159, 5137848293342516, 251, 946684800000, 2605775377726194400, 7664619949190075322, 2, 0, 'bankaccount(0)long251creditxhx77jnirhupwvgr-6zcredited@2', '{"pence":1}'),
	(253, 1176346652664252451, 253, 4965468958562159, 6379154220308332, 253, 946684800000, 2605775377726194400, 8285574767383729084, 2, 0, 'bankaccount(0)long253creditxhx77jnirhupwvgr-71credited@2', '{"pence":1}'),
	(262, 1441812520800397094, 262, 4965468958562159, 6312309657677126, 262, 946684800000, 2605775377726194400, -8423294361473068473, 2, 0, 'bankaccount(0)long262creditxhx77jnirhupwvgr-7acredited@2', '{"pence":1}'),
	(267, 2296998683600207773, 267, 4965468958562159, 5478112091335212, 267, 946684800000, 2605775377726194400, 8340238697355596362, 2, 0, 'bankaccount(0)long267creditxhx77jnirhupwvgr-7fcredited@2', '{"pence":1}'),
	(269, 1536323857773071934, 269, 4965468958562159, 5296408994211334, 269, 946684800000, 2605775377726194400, 6869299247009288780, 2, 0, 'bankaccount(0)long269creditxhx77jnirhupwvgr-7hcredited@2', '{"pence":1}'),
	(271, -6325524699146491726, 271, 4965468958562159, 6278538319281698, 271, 946684800000, 2605775377726194400, 6045265288295404110, 2, 0, 'bankaccount(0)long271creditxhx77jnirhupwvgr-7jcredited@2', '{"pence":1}'),
	(279, -3331171624835945526, 279, 4965468958562159, 4822121709945340, 279, 946684800000, 2605775377726194400, -8165723665198427562, 2, 0, 'bankaccount(0)long279creditxhx77jnirhupwvgr-7rcredited@2', '{"pence":1}'),
	(284, 4933954751165979688, 284, 4965468958562159, 5062690372304840, 284, 946684800000, 2605775377726194400, -8671002502871068067, 2, 0, 'bankaccount(0)long284creditxhx77jnirhupwvgr-7wcredited@2', '{"pence":1}'),
	(286, 3362472891199221147, 286, 4965468958562159, 5977669330862690, 286, 946684800000, 2605775377726194400, -6525305054460063137, 2, 0, 'bankaccount(0)long286creditxhx77jnirhupwvgr-7ycredited@2', '{"pence":1}'),
	(288, 5907319608873919347, 288, 4965468958562159, 5568856479794476, 288, 946684800000, 2605775377726194400, -2709323978872663455, 2, 0, 'bankaccount(0)long288creditxhx77jnirhupwvgr-80credited@2', '{"pence":1}'),
	(294, 1808297281507508167, 294, 4965468958562159, 5016453601535022, 294, 946684800000, 2605775377726194400, 5018224043864150631, 2, 0, 'bankaccount(0)long294creditxhx77jnirhupwvgr-86credited@2', '{"pence":1}'),
	(299, 5947255346003713103, 299, 4965468958562159, 6100925060826162, 299, 946684800000, 2605775377726194400, 8269074787227718250, 2, 0, 'bankaccount(0)long299creditxhx77jnirhupwvgr-8bcredited@2', '{"pence":1}'),
	(1, 7452759250565580166, 301, 2114349071471232, NULL, 1, 946684803000, 7626721271223993815, 6719922947674237857, 0, 0, 'bankmember(0)firstjoinjoinrkflv42lm4xp7mxq-1joinedwow.timer{"wait":{"id":"37HGJ6MTM5FTGKFTHZOWHKGIW7","node":"APCR5YMKGHVSE42JGZFISGNPCB","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"roster"}],"deadline":946684813000}}{"email":"first@example.com","number":100}', '{"email":"first@example.com","number":100}{"slot":"renewal","timer":"renewal","due":962406000000,"body":{},"every":{"rule":"0 0 1 7 *","zone":"Europe/London"}}'),
	(9, -3679951469610153552, 333, 7254052534510388, NULL, 1, 946684806000, 7448452762432204850, -4122367426127386686, 3, 0, 'bankaccount(0)payerrkflv42lm4xp7mxq-1hopenrkflv42lm4xp7mxq-1hcredited@2', '{"pence":100}'),
	(184, 4347053780750116855, 184, 4965468958562159, 6423326211521674, 184, 946684800000, 2605775377726194400, 1565154940145947641, 2, 0, 'bankaccount(0)long184creditxhx77jnirhupwvgr-54credited@2', '{"pence":1}'),
	(190, 4195077376148439072, 190, 4965468958562159, 5471058722953524, 190, 946684800000, 2605775377726194400, 3348161521604154367, 2, 0, 'bankaccount(0)long190creditxhx77jnirhupwvgr-5acredited@2', '{"pence":1}'),
	(192, 4096919228367933983, 192, 4965468958562159, 4731236559966938, 192, 946684800000, 2605775377726194400, -4778489701388987519, 2, 0, 'bankaccount(0)long192creditxhx77jnirhupwvgr-5ccredited@2', '{"pence":1}'),
	(193, -2140712141944423742, 193, 4965468958562159, 6439714253440158, 193, 946684800000, 2605775377726194400, 4235043504832172928, 2, 0, 'bankaccount(0)long193creditxhx77jnirhupwvgr-5dcredited@2', '{"pence":1}'),
	(195, 8498132984553862929, 195, 4965468958562159, 5394143937287332, 195, 946684800000, 2605775377726194400, 677492535590441858, 2, 0, 'bankaccount(0)long195creditxhx77jnirhupwvgr-5fcredited@2', '{"pence":1}'),
	(204, 6878002872262927859, 204, 4965468958562159, 5320739887548322, 204, 946684800000, 2605775377726194400, -4559541021782256755, 2, 0, 'bankaccount(0)long204creditxhx77jnirhupwvgr-5ocredited@2', '{"pence":1}'),
	(206, -2197176589619074182, 206, 4965468958562159, 6295274912643052, 206, 946684800000, 2605775377726194400, 8465982016793924495, 2, 0, 'bankaccount(0)long206creditxhx77jnirhupwvgr-5qcredited@2', '{"pence":1}'),
	(208, 4469289540383266279, 208, 4965468958562159, 4879402966728016, 208, 946684800000, 2605775377726194400, 2365293500416185233, 2, 0, 'bankaccount(0)long208creditxhx77jnirhupwvgr-5scredited@2', '{"pence":1}'),
	(218, 1718313804138717971, 218, 4965468958562159, 5487274572646074, 218, 946684800000, 2605775377726194400, -6505188973833825381, 2, 0, 'bankaccount(0)long218creditxhx77jnirhupwvgr-62credited@2', '{"pence":1}'),
	(221, 1326457748498077989, 221, 4965468958562159, 5234992033563982, 221, 946684800000, 2605775377726194400, -2263207478183799908, 2, 0, 'bankaccount(0)long221creditxhx77jnirhupwvgr-65credited@2', '{"pence":1}'),
	(223, -7470290713788493932, 223, 4965468958562159, 6627892900846658, 223, 946684800000, 2605775377726194400, 389696848783791006, 2, 0, 'bankaccount(0)long223creditxhx77jnirhupwvgr-67credited@2', '{"pence":1}'),
	(227, -6084272776157014371, 227, 4965468958562159, 5605878560890830, 227, 946684800000, 2605775377726194400, -1983044180190375006, 2, 0, 'bankaccount(0)long227creditxhx77jnirhupwvgr-6bcredited@2', '{"pence":1}'),
	(228, 4690829293380653224, 228, 4965468958562159, 4614558477580506, 228, 946684800000, 2605775377726194400, 7364985249456509861, 2, 0, 'bankaccount(0)long228creditxhx77jnirhupwvgr-6ccredited@2', '{"pence":1}'),
	(240, 1310803170647518517, 240, 4965468958562159, 5255881834442704, 240, 946684800000, 2605775377726194400, 8194899512319857585, 2, 0, 'bankaccount(0)long240creditxhx77jnirhupwvgr-6ocredited@2', '{"pence":1}'),
	(247, 1705393404410984148, 247, 4965468958562159, 4508695636518694, 247, 946684800000, 2605775377726194400, 128995194364810166, 2, 0, 'bankaccount(0)long247creditxhx77jnirhupwvgr-6vcredited@2', '{"pence":1}'),
	(254, -8412468189586257454, 254, 4965468958562159, 6586764723979254, 254, 946684800000, 2605775377726194400, 1818731978260272063, 2, 0, 'bankaccount(0)long254creditxhx77jnirhupwvgr-72credited@2', '{"pence":1}'),
	(256, -5840006398874768056, 256, 4965468958562159, 4994060384619958, 256, 946684800000, 2605775377726194400, 6485682423217050177, 2, 0, 'bankaccount(0)long256creditxhx77jnirhupwvgr-74credited@2', '{"pence":1}'),
	(258, -4609960952649469951, 258, 4965468958562159, 5938008399367210, 258, 946684800000, 2605775377726194400, -560692707021237693, 2, 0, 'bankaccount(0)long258creditxhx77jnirhupwvgr-76credited@2', '{"pence":1}'),
	(259, -6854072688017664252, 259, 4965468958562159, 5906282469881642, 259, 946684800000, 2605775377726194400, 4410539364650111554, 2, 0, 'bankaccount(0)long259creditxhx77jnirhupwvgr-77credited@2', '{"pence":1}'),
	(260, -6265247358763525603, 260, 4965468958562159, 5663388716625778, 260, 946684800000, 2605775377726194400, -5996407156539600315, 2, 0, 'bankaccount(0)long260creditxhx77jnirhupwvgr-78credited@2', '{"pence":1}'),
	(261, 3915893887713536708, 261, 4965468958562159, 6692677292616672, 261, 946684800000, 2605775377726194400, -5060223664627592636, 2, 0, 'bankaccount(0)long261creditxhx77jnirhupwvgr-79credited@2', '{"pence":1}'),
	(266, 1392971468792115180, 266, 4965468958562159, 4767666586341842, 266, 946684800000, 2605775377726194400, 5871619708978516555, 2, 0, 'bankaccount(0)long266creditxhx77jnirhupwvgr-7ecredited@2', '{"pence":1}'),
	(272, -1906581679016333521, 272, 4965468958562159, 6438373428216900, 272, 946684800000, 2605775377726194400, -2306238386155236783, 2, 0, 'bankaccount(0)long272creditxhx77jnirhupwvgr-7kcredited@2', '{"pence":1}'),
	(274, 8520429259124313105, 274, 4965468958562159, 6276241995655988, 274, 946684800000, 2605775377726194400, 1806062292888506963, 2, 0, 'bankaccount(0)long274creditxhx77jnirhupwvgr-7mcredited@2', '{"pence":1}'),
	(277, -4463589787294007802, 277, 4965468958562159, 4592885713633062, 277, 946684800000, 2605775377726194400, 539466129376596564, 2, 0, 'bankaccount(0)long277creditxhx77jnirhupwvgr-7pcredited@2', '{"pence":1}'),
	(278, -2778249944301376510, 278, 4965468958562159, 4707178152721480, 278, 946684800000, 2605775377726194400, -1311252990914932137, 2, 0, 'bankaccount(0)long278creditxhx77jnirhupwvgr-7qcredited@2', '{"pence":1}'),
	(280, 4067872619009460341, 280, 4965468958562159, 5591277893756082, 280, 946684800000, 2605775377726194400, 2590821103552746073, 2, 0, 'bankaccount(0)long280creditxhx77jnirhupwvgr-7scredited@2', '{"pence":1}'),
	(289, 4580326481518676260, 289, 4965468958562159, 6556694179839296, 289, 946684800000, 2605775377726194400, 7173475402211971680, 2, 0, 'bankaccount(0)long289creditxhx77jnirhupwvgr-81credited@2', '{"pence":1}'),
	(291, -6574338643626663280, 291, 4965468958562159, 5649216458359636, 291, 946684800000, 2605775377726194400, 8137282959835714146, 2, 0, 'bankaccount(0)long291creditxhx77jnirhupwvgr-83credited@2', '{"pence":1}'),
	(295, -2319152447614110280, 295, 4965468958562159, 4515904361590624, 295, 946684800000, 2605775377726194400, -3466685463738658202, 2, 0, 'bankaccount(0)long295creditxhx77jnirhupwvgr-87credited@2', '{"pence":1}'),
	(297, 1281293331884961205, 297, 4965468958562159, 6167427370586572, 297, 946684800000, 2605775377726194400, -2273118162463960472, 2, 0, 'bankaccount(0)long297creditxhx77jnirhupwvgr-89credited@2', '{"pence":1}'),
	(298, 6876518597346955476, 298, 4965468958562159, 6576412136528104, 298, 946684800000, 2605775377726194400, 4582872032594154091, 2, 0, 'bankaccount(0)long298creditxhx77jnirhupwvgr-8acredited@2', '{"pence":1}'),
	(300, 5704914737796153916, 300, 4965468958562159, 4842321067462224, 300, 946684800000, 2605775377726194400, -4270006100853992851, 2, 0, 'bankaccount(0)long300creditxhx77jnirhupwvgr-8ccredited@2', '{"pence":1}'),
	(5, -5792676463940436432, 339, 2140046645633562, NULL, 2, 946684806000, -7625285008408655710, -6696807787933843712, 0, 0, 'bankaccount(0)refundedrkflv42lm4xp7mxq-1nsendrkflv42lm4xp7mxq-1nsent', '{"pence":30,"to":"nobody","memo":"fails"}'),
	(13, -4666338709465576993, 343, 6990303820889228, NULL, 1, 946684806000, 706193151392308156, 4782350956696953284, 3, 0, 'bankaccount(0)giverrkflv42lm4xp7mxq-1qopenrkflv42lm4xp7mxq-1qcredited@2', '{"pence":1,"to":"latecomer"}'),
	(14, -3823090646863934426, 345, 7855766264383416, NULL, 5, 946684807000, 0, -8639574527865850016, 3, 0, 'bankaccount(0)bobwow:timer/3/reminder/firedwow.timer.reminderrkflv42lm4xp7mxq-1sremindedcredited@2{"correlationId":"rkflv42lm4xp7mxq-1b","causationId":"bank.account/(0)/bob@3"}', '{"key":"fired","seconds":1}{"pence":1}'),
	(322, -5340618689909230642, 346, 6356531989603930, NULL, 2, 946684809000, -4427938979393032748, -2691809462791988201, 2, 0, 'bankaccount(0)hangingrkflv42lm4xp7mxq-1tsendrkflv42lm4xp7mxq-1tsent', '{"pence":40,"to":"bob","memo":"hangs"}'),
	(16, 2695560502975613076, 349, 7855766264383417, 6903887520728646, 6, 946684809000, 0, 6836443416121841326, 3, 0, 'bankaccount(0)bobwow:ba1b276e3413f9ce720fbce7a734ad13creditwow:ba1b276e3413f9ce720fbce7a734ad13{"correlationId":"rkflv42lm4xp7mxq-1u","causationId":"bank.account/(0)/poisoner@2","depth":1}', ''),
	(273, 3585061170930245886, 273, 4965468958562159, 4946915017590890, 273, 946684800000, 2605775377726194400, 6949757006804210256, 2, 0, 'bankaccount(0)long273creditxhx77jnirhupwvgr-7lcredited@2', '{"pence":1}'),
	(275, -5621446693930124136, 275, 4965468958562159, 5046443782435614, 275, 946684800000, 2605775377726194400, -8077623818554125742, 2, 0, 'bankaccount(0)long275creditxhx77jnirhupwvgr-7ncredited@2', '{"pence":1}'),
	(276, 3265593314424738221, 276, 4965468958562159, 6213084221866738, 276, 946684800000, 2605775377726194400, 1084486063215923797, 2, 0, 'bankaccount(0)long276creditxhx77jnirhupwvgr-7ocredited@2', '{"pence":1}'),
	(281, -5192750195907088697, 281, 4965468958562159, 5302021951883234, 281, 946684800000, 2605775377726194400, 6107860416545215064, 2, 0, 'bankaccount(0)long281creditxhx77jnirhupwvgr-7tcredited@2', '{"pence":1}'),
	(282, 3073392915469805276, 282, 4965468958562159, 4526459462289208, 282, 946684800000, 2605775377726194400, -2452286562917363109, 2, 0, 'bankaccount(0)long282creditxhx77jnirhupwvgr-7ucredited@2', '{"pence":1}'),
	(283, -7546623222189381806, 283, 4965468958562159, 5660735766459480, 283, 946684800000, 2605775377726194400, 578659634392912474, 2, 0, 'bankaccount(0)long283creditxhx77jnirhupwvgr-7vcredited@2', '{"pence":1}'),
	(285, -4389658438777670262, 285, 4965468958562159, 6046235912243440, 285, 946684800000, 2605775377726194400, -3004897086948191652, 2, 0, 'bankaccount(0)long285creditxhx77jnirhupwvgr-7xcredited@2', '{"pence":1}'),
	(287, 7299185297793246996, 287, 4965468958562159, 5442071044954348, 287, 946684800000, 2605775377726194400, -7623678863794974114, 2, 0, 'bankaccount(0)long287creditxhx77jnirhupwvgr-7zcredited@2', '{"pence":1}'),
	(290, 8715535129885204347, 290, 4965468958562159, 6419738336146230, 290, 946684800000, 2605775377726194400, 747767975898567267, 2, 0, 'bankaccount(0)long290creditxhx77jnirhupwvgr-82credited@2', '{"pence":1}'),
	(292, -8538122126699222276, 292, 4965468958562159, 6299770862701650, 292, 946684800000, 2605775377726194400, -7287589289106812315, 2, 0, 'bankaccount(0)long292creditxhx77jnirhupwvgr-84credited@2', '{"pence":1}'),
	(293, -7377510283123430144, 293, 4965468958562159, 5313391241470858, 293, 946684800000, 2605775377726194400, -2881410970392407452, 2, 0, 'bankaccount(0)long293creditxhx77jnirhupwvgr-85credited@2', '{"pence":1}'),
	(296, -9097280655058968557, 296, 4965468958562159, 6477300010570490, 296, 946684800000, 2605775377726194400, -98907581521014167, 2, 0, 'bankaccount(0)long296creditxhx77jnirhupwvgr-88credited@2', '{"pence":1}'),
	(323, -2513255193626710244, 347, 6273108729396994, NULL, 2, 946684809000, 2162289057776473673, 1956006116588036147, 2, 0, 'bankaccount(0)poisonerrkflv42lm4xp7mxq-1usendrkflv42lm4xp7mxq-1usent', '{"to":"bob","memo":"fails"}'),
	(1, 7593615041101319434, 302, 2521556632375332, NULL, 1, 946684803000, -323391105058286447, -4500052963383125302, 1, 0, 'bankmember(0)secondjoinjoinrkflv42lm4xp7mxq-2joinedwow.timer{"wait":{"id":"VXDUA372HUI7MHDHEKKIXQMJA2","node":"APCR5YMKGHVSE42JGZFISGNPCB","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"roster"}],"deadline":946684813000}}{"email":"second@example.com","number":-5}', '{"email":"second@example.com","number":-5}{"slot":"renewal","timer":"renewal","due":962406000000,"body":{},"every":{"rule":"0 0 1 7 *","zone":"Europe/London"}}'),
	(301, 7461646762600370155, 305, 5731743339194440, NULL, 1, 946684803000, 7738514405819068774, 476704770613223360, 2, 0, 'bankmember(0)unluckyjoinjoinrkflv42lm4xp7mxq-5joinedwow.timer{"wait":{"id":"QD46MGFH5ZEKRZZIZHLIECGKZU","node":"APCR5YMKGHVSE42JGZFISGNPCB","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"roster"}],"deadline":946684813000}}{"email":"unlucky@example.com","number":13}', '{"email":"unlucky@example.com","number":13}{"slot":"renewal","timer":"renewal","due":962406000000,"body":{},"every":{"rule":"0 0 1 7 *","zone":"Europe/London"}}'),
	(302, -8710564361621697350, 309, 5731743339194440, NULL, 2, 946684803000, 0, 8418207767943754852, 2, 0, 'bankmember(0)unluckyrkflv42lm4xp7mxq-9wow.forgetrkflv42lm4xp7mxq-9wow.forgotten', '{}'),
	(2, -591623164335241659, 304, 3079323110512096, NULL, 1, 946684803000, 0, -307693410939294322, 1, 2, 'bankmember(0)deletedjoinjoinrkflv42lm4xp7mxq-4wow.erased', '{}'),
	(307, -2582182855180455808, 319, 5808232329704529, 5936134124944104, 1, 946684806000, 2605775377726194400, 3371452153204840140, 2, 0, 'bankaccount(0)anndecision-8openrkflv42lm4xp7mxq-17{"code":"wow.aggregate.exists","message":"account \"ann\" exists already","status":409,"rejected":true,"retry":"none"}', ''),
	(1, 7189421459427283932, 303, 7236212192677274, NULL, 1, 946684803000, 0, 4440423728357000337, 3, 2, 'bankmember(0)forgottenjoinjoinrkflv42lm4xp7mxq-3joinedwow.timer{"wait":{"id":"CDBDISTOP6SQAIQHDRBDKVTAA7","node":"APCR5YMKGHVSE42JGZFISGNPCB","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"roster"}],"deadline":946684813000}}{"number":1}', '{"number":1}{"slot":"renewal","timer":"renewal","due":962406000000,"body":{},"every":{"rule":"0 0 1 7 *","zone":"Europe/London"}}'),
	(308, -8591326370280424436, 320, 5442867720902401, 6044598188581626, 0, 946684806000, 2605775377726194400, -7480356892842125645, 2, 0, 'bankaccount(0)nobodydecision-9creditrkflv42lm4xp7mxq-18{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', ''),
	(3, -5901468623952681142, 308, 3079323110512096, NULL, 2, 946684803000, 0, 1849196663919471771, 1, 0, 'bankmember(0)deletedrkflv42lm4xp7mxq-8wow.deleterkflv42lm4xp7mxq-8wow.deletedwow.timer', '{}{"slot":"renewal","replaces":{"due":962406000000,"version":1}}'),
	(3, -3494058807630042940, 307, 7236212192677274, NULL, 2, 946684803000, 0, 4562240241887917154, 3, 0, 'bankmember(0)forgottenrkflv42lm4xp7mxq-7wow.forgetrkflv42lm4xp7mxq-7wow.forgotten', '{}'),
	(4, 6390811741033038376, 310, 6900439277063234, NULL, 2, 946684804750, 0, 5657028167911730329, 3, 0, 'bankmembergonestrangerrkflv42lm4xp7mxq-qwow.deleterkflv42lm4xp7mxq-qwow.deletedwow.timer', '{}{"slot":"renewal","replaces":{"due":962406000000,"version":1}}'),
	(2, -3879315152857773005, 306, 6900439277063234, NULL, 1, 946684803000, 0, -6834587573801964148, 3, 2, 'bankmembergonestrangerjoinjoinrkflv42lm4xp7mxq-6wow.erased', '{}'),
	(303, -2185926318199824412, 311, 5808232329704528, NULL, 1, 946684806000, 5967825144212669272, -7440517469371613079, 2, 0, 'bankaccount(0)anndecision-0openrkflv42lm4xp7mxq-zcredited@2', '{"pence":1000,"memo":"salary"}'),
	(5, 3465477687203633106, 312, 7855766264383416, NULL, 1, 946684806000, 7537823728404279429, 1761311694958942967, 3, 0, 'bankaccount(0)bobdecision-1openrkflv42lm4xp7mxq-10credited@2', '{"pence":5}'),
	(4, -5336078204509227246, 313, 3294587271270458, NULL, 1, 946684806000, 2159390889933008784, 3919468405937266258, 1, 0, 'bankaccountacmeanndecision-2openrkflv42lm4xp7mxq-11credited@2', '{"pence":7,"memo":"salary"}'),
	(6, -5170035313064042033, 314, 8368842697985438, NULL, 1, 946684806000, -5980476356621843896, -1143066590652169672, 3, 0, 'bankaccount(0)Zoë 100% ''ü''decision-3openrkflv42lm4xp7mxq-12credited@2', '{"pence":9007199254740993,"memo":"<\"é\\\n\u001e😀>"}'),
	(5, 8183388041263448699, 315, 4135750101729192, NULL, 1, 946684806000, -746102997752254083, 3441209266813815765, 1, 0, 'bankaccount(0)7bff22365084e06d117db4bbdea2aa6cdecision-4openrkflv42lm4xp7mxq-13credited@2', '{"pence":3}'),
	(304, -8160223933589868097, 316, 5808232329704529, 6665317765835344, 1, 946684806000, 9050004885803363592, 7736973955013023439, 2, 0, 'bankaccount(0)anndecision-5creditrkflv42lm4xp7mxq-14', ''),
	(305, 1893487327223299039, 317, 5808232329704529, 5973604134900216, 1, 946684806000, 915746119250685582, 8225812336481408718, 2, 0, 'bankaccount(0)anndecision-6sendrkflv42lm4xp7mxq-15{"code":"bank.account.overdrawn","message":"you have 1000","status":422,"rejected":true,"retry":"none","details":{"pence":1000}}', ''),
	(306, -5087135448733483756, 318, 5808232329704529, 6562254184921046, 1, 946684806000, 2605775377726194400, -2611616884180642099, 2, 0, 'bankaccount(0)anndecision-7creditrkflv42lm4xp7mxq-16{"code":"wow.aggregate.version-mismatch","message":"expected version 9, but it is 1","status":409,"rejected":true,"retry":"none"}', ''),
	(309, 992040941172450988, 321, 5808232329704528, NULL, 2, 946684806000, 838240633641063117, 5053389660561356102, 2, 0, 'bankaccount(0)anndecision-10sendrkflv42lm4xp7mxq-19sent{"wait":{"id":"5RODFG3HBMYVIU65O74ERCNFU5","node":"APCR5YMKGHVSE42JGZFISGNPCB","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"transfers"}],"deadline":946684816000}}', '{"pence":100,"to":"bob"}'),
	(7, -4467537876042231673, 322, 7855766264383416, NULL, 2, 946684806000, 0, 5418195504679430093, 3, 0, 'bankaccount(0)bobwow:411e640c2487c849b23a551bdcdcffcccreditwow:411e640c2487c849b23a551bdcdcffcccredited@2{"correlationId":"rkflv42lm4xp7mxq-19","causationId":"bank.account/(0)/ann@2","depth":1}', '{"pence":100}'),
	(310, 2171063330506303982, 323, 5808232329704528, NULL, 3, 946684806000, 1123600856716963599, 8377064397151379985, 2, 0, 'bankaccount(0)anndecision-11sendrkflv42lm4xp7mxq-1asent{"wait":{"id":"DKVVDQP6P2ARDGAJ7MRMWIJZJR","node":"APCR5YMKGHVSE42JGZFISGNPCB","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"transfers"}],"deadline":946684816000}}', '{"pence":200,"to":"nobody"}'),
	(311, -8457773870811105777, 324, 5442867720902401, 5800120592457682, 0, 946684806000, 0, 5251443447008597687, 2, 0, 'bankaccount(0)nobodywow:4f0b23c05213bdb1064d62dd90aa2ddfcreditwow:4f0b23c05213bdb1064d62dd90aa2ddf{"correlationId":"rkflv42lm4xp7mxq-1a","causationId":"bank.account/(0)/ann@3","depth":1}{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', ''),
	(312, -284973308657554126, 325, 5808232329704528, NULL, 4, 946684806000, 0, -8319866710952142655, 2, 0, 'bankaccount(0)annwow:e6358e71c63af4e83c0265ee78eda16erefundwow:e6358e71c63af4e83c0265ee78eda16ecredited@2{"correlationId":"rkflv42lm4xp7mxq-1a","causationId":"bank.account/(0)/ann@3","depth":1}', '{"pence":200}'),
	(8, 6461125937837017283, 326, 7855766264383416, NULL, 3, 946684806000, 8731989033667509784, 1029922602969863895, 3, 0, 'bankaccount(0)bobdecision-12remindrkflv42lm4xp7mxq-1bwow.timer', '{"slot":"reminder/fired","timer":"reminder","due":946684807000,"body":{"key":"fired","seconds":1}}'),
	(313, -1739170854291968265, 327, 5808232329704528, NULL, 5, 946684806000, -1110048856691477573, 5770553048373837277, 2, 0, 'bankaccount(0)anndecision-13remindrkflv42lm4xp7mxq-1cwow.timer', '{"slot":"reminder/cancelled","timer":"reminder","due":946688406000,"body":{"key":"cancelled","seconds":3600}}'),
	(314, -650968156542641257, 328, 5808232329704528, NULL, 6, 946684806000, -3860906890698654403, -2525365036074625338, 2, 0, 'bankaccount(0)anndecision-14remindrkflv42lm4xp7mxq-1dwow.timer', '{"slot":"reminder/cancelled","replaces":{"due":946688406000,"version":5}}'),
	(315, -4133167065980808622, 329, 5808232329704528, NULL, 7, 946684806000, 3270331123288268446, 8739920178114961752, 2, 0, 'bankaccount(0)anndecision-15remindrkflv42lm4xp7mxq-1ewow.timer', '{"slot":"reminder/overdue","timer":"reminder","due":946692006000,"body":{"key":"overdue","seconds":7200}}'),
	(316, 2029225843864733, 330, 5808232329704528, NULL, 8, 946684806000, 4670972347788536323, 8757457888427285336, 2, 0, 'bankaccount(0)anndecision-16remindrkflv42lm4xp7mxq-1fwow.timer', '{"slot":"reminder/overdue","replaces":{"due":946692006000,"version":7},"timer":"reminder","due":946688406000,"body":{"key":"overdue","seconds":3600}}'),
	(317, 8667029321462660287, 331, 5808232329704528, NULL, 9, 946684806000, 8318788396589046798, 7066683131166358592, 2, 0, 'bankaccount(0)anndecision-17remindrkflv42lm4xp7mxq-1gwow.timer', '{"slot":"reminder/pending","timer":"reminder","due":8830684806000,"body":{"key":"pending","seconds":7884000000}}'),
	(2, -7444600570457592750, 332, 1807662924521666, NULL, 1, 946684806000, -3634354691621271965, -6173002880539045344, 0, 0, 'bankaccount(0)ownedownedopennjgdap5t7qxlvrf6w46p7rnxcvcredited@2{"owner":"olive","space":"eu","operator":{"id":"clerk","tenantId":"(0)","actedElsewhere":false},"facts":{"app_id":"till"},"trace":{"traceparent":"00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"}}', '{"pence":9}'),
	(3, -4625413484058008681, 334, 2140046645633562, NULL, 1, 946684806000, 7448452762432204850, -4039400756891539519, 0, 0, 'bankaccount(0)refundedrkflv42lm4xp7mxq-1iopenrkflv42lm4xp7mxq-1icredited@2', '{"pence":100}'),
	(4, -8763858492573547524, 336, 1076609347501014, NULL, 1, 946684806000, 7448452762432204850, -2505146603769616417, 0, 0, 'bankaccount(0)sleeperrkflv42lm4xp7mxq-1kopenrkflv42lm4xp7mxq-1kcredited@2', '{"pence":100}'),
	(6, 7339597650567196915, 340, 1076609347501014, NULL, 2, 946684806000, -1499537917040071099, -6241221928809218872, 0, 0, 'bankaccount(0)sleeperrkflv42lm4xp7mxq-1oremindrkflv42lm4xp7mxq-1owow.timer', '{"slot":"reminder/fails","timer":"reminder","due":946684807000,"body":{"key":"fails","seconds":1}}'),
	(319, 7265322134639541598, 340, 5442867720902401, 5092314367428526, 0, 946684806000, 0, 752359939095140007, 2, 0, 'bankaccount(0)nobodywow:724840b3998e3807948284a047a038f9creditwow:724840b3998e3807948284a047a038f9{"correlationId":"rkflv42lm4xp7mxq-1n","causationId":"bank.account/(0)/refunded@2","depth":1}{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', ''),
	(320, -7272324772134530211, 342, 6273108729396994, NULL, 1, 946684806000, -5457658681909389091, 4354759291787490417, 2, 0, 'bankaccount(0)poisonerrkflv42lm4xp7mxq-1popenrkflv42lm4xp7mxq-1pcredited@2', '{"pence":50,"memo":"poisons"}'),
	(321, 6919635399543732802, 344, 4998165897549809, 4666293005833018, 0, 946684806000, 0, 4303554850660030123, 2, 0, 'bankaccount(0)latecomerwow:0f0ae96e0317e1c3766a3da2269a0608creditwow:0f0ae96e0317e1c3766a3da2269a0608{"correlationId":"rkflv42lm4xp7mxq-1q","causationId":"bank.account/(0)/giver@1","depth":1}{"code":"wow.aggregate.not-found","message":"there is no account \"latecomer\"","status":404,"rejected":true,"retry":"none"}', ''),
	(318, 433833801459569624, 335, 6356531989603930, NULL, 1, 946684806000, 7448452762432204850, 598911125308385216, 2, 0, 'bankaccount(0)hangingrkflv42lm4xp7mxq-1jopenrkflv42lm4xp7mxq-1jcredited@2', '{"pence":100}'),
	(10, -4542529156552803420, 337, 7254052534510388, NULL, 2, 946684806000, 3065790705006641722, -2518791632189037547, 3, 0, 'bankaccount(0)payerrkflv42lm4xp7mxq-1lsendrkflv42lm4xp7mxq-1lsent', '{"pence":10,"to":"bob","memo":"fails"}'),
	(324, 3278806565961173475, 348, 4998165897549809, 5262702267476620, 0, 946684809000, 0, -4233780329132845393, 2, 0, 'bankaccount(0)latecomerwow:0f0ae96e0317e1c3766a3da2269a0608.1creditwow:0f0ae96e0317e1c3766a3da2269a0608.1{"correlationId":"rkflv42lm4xp7mxq-1q","causationId":"bank.account/(0)/giver@1","depth":1}{"code":"wow.aggregate.not-found","message":"there is no account \"latecomer\"","status":404,"rejected":true,"retry":"none"}', ''),
	(15, 394270110511457617, 348, 7855766264383416, NULL, 6, 946684809000, 0, -7073747583101423684, 3, 0, 'bankaccount(0)bobwow:bf310b329508f84b7d19d2b95334d6bdcreditwow:bf310b329508f84b7d19d2b95334d6bdcredited@2{"correlationId":"rkflv42lm4xp7mxq-1t","causationId":"bank.account/(0)/hanging@2","depth":1}', '{"pence":40,"memo":"hangs"}'),
	(11, -7434811843189699080, 338, 7254052534510388, NULL, 3, 946684806000, -4516710713960574505, -3931110401896153857, 3, 0, 'bankaccount(0)payerrkflv42lm4xp7mxq-1msendrkflv42lm4xp7mxq-1msent', '{"pence":20,"to":"bob"}'),
	(12, -7434811843189699080, 338, 7855766264383416, NULL, 4, 946684806000, 0, -7499649853148303210, 3, 0, 'bankaccount(0)bobwow:5e8b1e41100bee6e0768672512263effcreditwow:5e8b1e41100bee6e0768672512263effcredited@2{"correlationId":"rkflv42lm4xp7mxq-1l","causationId":"bank.account/(0)/payer@2","depth":1}', '{"pence":10,"memo":"fails"}'),
	(7, 4529947785456418045, 341, 2140046645633562, NULL, 3, 946684806000, 0, 5438054829764673196, 0, 0, 'bankaccount(0)refundedwow:a1c2fb9e59d62b549428ffb0edefc653refundwow:a1c2fb9e59d62b549428ffb0edefc653credited@2{"correlationId":"rkflv42lm4xp7mxq-1n","causationId":"bank.account/(0)/refunded@2","depth":1}', '{"pence":30,"memo":"fails"}');


INSERT INTO troupe.snapshots VALUES
	(2, '\x62616e6b006163636f756e7400283029006c6f6e6700', 300, -6472766817943679357, '\x00ac0280d8bed6c61b00000000000f7b2262616c616e6365223a3330307d86f5f678aeb310cd00a4ec0b01d8044fff7bf0a106e405580868aefa0cd0b71910be9d05114ccedf128e07dc1420289e19c6251a20ee629821ba731521e4b4662476c7b825f63ef426a420e8276a74662efe775d2fee223230f6878132440c7e32a6f15b34109dd9349829073912821e39d6c61c3bbe2a533b6241343c1041953ec0101b3f0209003f92698c45b600c84554a75d471484c145287d1f49eaa6154ae254d04ddea38c515210ef52d6797c53eed7f5564c9d8a56a6498f58f2eb1d58aa1f5e5c46fb4e652c3776684077f868cc08ab6816ed23693816a16c8438fc6de86dbb706e3e88712e08ed74a06448773e32b17800b32179bafd397822e82f778436557c6031887d52e27a7ce8ecb980d806c381a861ca828cd8748068fa12824627c385fe2d42858c067085a4896a85d239a18026afc380e2a0cb8bdc03648be010968cce25638fd495f893882ca4947ca16293e2eedd96f6b847936ed59097a816b699c606b29332b78ea348240ca40a033da5e44183a61cec69a85a04fca8e0d5d7a91a02dcad4a404cafb0dd89b0b6a7c6b18ce5d1b2bed07fb0ea1235b05673d6b1222d48b27200a6b5f6672ab8807c81ba422cedbc5e45cdbc8056c2bf88a7f7c0203d4ec1a8bcaec0beb4c3c34696f9c266d682c6d8a1c7c65242b9c9983de7c934ad6dcb9c6519c920e91ad06a7d9ed1241c1ed0b63644d060703ad4ae7ce5d6886d7cd75c99bed72af927d87ab884d6bcd792dc7c8591dd1abd07df00b68ee1464956e6dcc5d4e708ca9fe788d960e9b0b92aeae62a9eeb8e463eeec64893f6bc8e21f704e9c6f8185ae7fcfe59d6fd7619adfe9cf790fe425153006fc8de028b4c5702cb7b640493918d0a1d0d400c3bf6450f992e0111e7c7c1110f8992110905f71489773b16615f95178b252d186f57cd199fec3c1a3fa8111915ba561c2db6181d33e5601e6f556b1fb3ac691fe9277920953cdc22d3c63d1be3817025e7e21c2afdb03e2b334db62cc7dbe92e4b40ea3407e8e035b3272936199689370f8a0c367de33d3af79d1a3c373fb73d9d6daf3f69edb740e31de5426306004429114644d57fba46b3178d47eb74054695a4e74999853549e191ec4963e211484349444ff7eeeb5081d9b74fcb9cda50b5aeb8534b60b04fb9005f57934a005a21ae045ad1c1155df53de75da5191c608761566159bd97662d440067ad500a69e352e86bc3755a6ff7cbd36fc544df751f8426778742ac774777897813d839771b353f7987b4187cb91f917eff436e7e256086859ffc4788cdf2238c6d07968e6fc56d8f035dac8f17e4ff91d77ee092c5258e938ff1f3970bca8e99edd98699fb90f39ce799209de1f7ea9e592270a0d357bea145ecdba45fe628a4e59be1a8a3a290a9a10481a8656b48ab493738adc9cb0ab09f7a9fb03d2013b5dbc548b8bd851cb8f74953bb397501bca9f30fbd45fda4be77f4f1bcbd911ac0bd7910c1c77324c30f7a73c4e12adbc5df44d0c64bcb65c7b71df0c829ba28cbf391c9cd4d6470d18366ffd165ea54d37f713fd22710f7d677bab6d7ebdfa9d8d70427d6bf377bd9bd5f75dee71aafe059e02de1a5b638e32702fce32f1209e5e573b1e3773f56e7638674e70148b6e903f6afea6518e6ec87dd73f6253805f8f5d3e7f9a30086f93356b6f95b7abdfc75800bff35b9bbd8727735807a4f8d');


SELECT pg_catalog.setval('troupe.order_numbers', 349, true);


ALTER TABLE ONLY troupe.cells
    ADD CONSTRAINT cells_pkey PRIMARY KEY (key);


ALTER TABLE ONLY troupe.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (partition, "position");


ALTER TABLE ONLY troupe.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (partition, aggregate);


CREATE INDEX early_by_aggregate ON troupe.records USING btree (aggregate_key) WHERE ((aggregate_key & (1)::bigint) = 0);


CREATE INDEX late_by_aggregate ON troupe.records USING btree (aggregate_key, (("position" + 0))) WHERE ((aggregate_key & (1)::bigint) = 1);


CREATE INDEX late_by_request ON troupe.records USING btree (request_key) WHERE (request_key IS NOT NULL);


