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
	('declarations/ledger', 4, -5463628746635985684, '\x7b226275696c6473223a5b7b226964223a2237623566346537653264366530353561222c226163636570746564223a22323030302d30312d30315430303a30303a30305a227d5d2c227468696e6773223a5b7b22736f7274223a2273657276696365222c226e616d65223a2262616e6b222c2273696e6365223a317d2c7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74222c2273696e6365223a317d2c7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6d656d626572222c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6163636f756e742e637265646974222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6163636f756e742e6f70656e222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6163636f756e742e726566756e64222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6163636f756e742e72656d696e64222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6163636f756e742e73656e64222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a317d2c7b22736f7274223a22636f6d6d616e64222c226e616d65223a2262616e6b2e6d656d6265722e6a6f696e222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6d656d626572227d5d2c2273696e6365223a312c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b22656d61696c223a7b2274797065223a22737472696e67222c227a65726f223a225c225c22222c22706572736f6e616c223a747275657d2c226e756d626572223a7b2274797065223a22696e743634222c227a65726f223a2230227d2c2272656e65776564223a7b2274797065223a22626f6f6c222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e6372656469746564222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a312c226669727374223a226372656469746564222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b226d656d6f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d2c2270656e6365223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d2c22746f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e72656d696e646564222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a312c226669727374223a2272656d696e646564222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b226b6579223a7b2274797065223a22737472696e67222c227a65726f223a225c225c22227d2c227365636f6e6473223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e73656e74222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a312c226669727374223a2273656e74222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b226d656d6f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d2c2270656e6365223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d2c22746f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6d656d6265722e6a6f696e6564222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6d656d626572227d5d2c2273696e6365223a312c226669727374223a226a6f696e6564222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b22656d61696c223a7b2274797065223a22737472696e67222c227a65726f223a225c225c22222c22706572736f6e616c223a747275657d2c226e756d626572223a7b2274797065223a22696e743634222c227a65726f223a2230227d2c2272656e65776564223a7b2274797065223a22626f6f6c222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6d656d6265722e72656e65776564222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6d656d626572227d5d2c2273696e6365223a312c226669727374223a2272656e65776564222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b7d7d7d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e63726564697465644032222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e6372656469746564227d5d2c2273696e6365223a312c226669727374223a226372656469746564222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b226d656d6f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d2c2270656e6365223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d2c22746f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a2274696d6572222c226e616d65223a2262616e6b2e6163636f756e742e72656d696e646572222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6163636f756e74227d5d2c2273696e6365223a312c226669727374223a2272656d696e646572222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b226b6579223a7b2274797065223a22737472696e67222c227a65726f223a225c225c22227d2c227365636f6e6473223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d7d7d7d2c7b22736f7274223a2274696d6572222c226e616d65223a2262616e6b2e6d656d6265722e72656e6577616c222c226f66223a5b7b22736f7274223a22616767726567617465222c226e616d65223a2262616e6b2e6d656d626572227d5d2c2273696e6365223a312c226669727374223a2272656e6577616c222c227368617065223a7b2274797065223a226f626a656374222c226669656c6473223a7b7d7d7d2c7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f6769667473222c2273696e6365223a317d2c7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f7472616e7366657273222c2273696e6365223a317d2c7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f77656c636f6d6573222c2273696e6365223a317d2c7b22736f7274223a2268616e646c6572222c226e616d65223a2262616e6b2f67696674733a62616e6b2e6163636f756e742e6372656469746564222c226f66223a5b7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f6769667473227d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e6372656469746564227d5d2c2273696e6365223a317d2c7b22736f7274223a2268616e646c6572222c226e616d65223a2262616e6b2f7472616e73666572733a62616e6b2e6163636f756e742e73656e74222c226f66223a5b7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f7472616e7366657273227d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6163636f756e742e73656e74227d5d2c2273696e6365223a317d2c7b22736f7274223a2268616e646c6572222c226e616d65223a2262616e6b2f77656c636f6d65733a62616e6b2e6d656d6265722e6a6f696e6564222c226f66223a5b7b22736f7274223a2273616761222c226e616d65223a2262616e6b2f77656c636f6d6573227d2c7b22736f7274223a226576656e74222c226e616d65223a2262616e6b2e6d656d6265722e6a6f696e6564227d5d2c2273696e6365223a317d2c7b22736f7274223a2270726f6a656374696f6e222c226e616d65223a2262616e6b2f6c6564676572222c2273696e6365223a312c2276617269616e7473223a5b7b227265766973696f6e223a312c226576656e7473223a5b2262616e6b2e6163636f756e742e73656e74225d7d5d7d2c7b22736f7274223a2270726f6a656374696f6e222c226e616d65223a2262616e6b2f6d656d6f73222c2273696e6365223a312c2276617269616e7473223a5b7b227265766973696f6e223a322c226576656e7473223a5b2262616e6b2e6163636f756e742e6372656469746564225d2c22726f77223a7b2274797065223a226f626a656374222c226669656c6473223a7b226d656d6f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d2c2270656e6365223a7b2274797065223a22696e743634222c227a65726f223a226e756c6c227d2c22746f223a7b2274797065223a22737472696e67222c227a65726f223a226e756c6c227d7d7d7d5d7d2c7b22736f7274223a2270726f6a656374696f6e222c226e616d65223a2262616e6b2f726f73746572222c2273696e6365223a312c2276617269616e7473223a5b7b227265766973696f6e223a312c226576656e7473223a5b2262616e6b2e6d656d6265722e6a6f696e6564222c2262616e6b2e6d656d6265722e776f772e64656c65746564222c2262616e6b2e6d656d6265722e776f772e666f72676f7474656e225d2c22726f77223a7b2274797065223a226f626a656374222c226669656c6473223a7b22656d61696c223a7b2274797065223a22737472696e67222c227a65726f223a225c225c22222c22706572736f6e616c223a747275657d2c226e756d626572223a7b2274797065223a22696e743634222c227a65726f223a2230227d2c2272656e65776564223a7b2274797065223a22626f6f6c222c227a65726f223a226e756c6c227d7d7d2c226d61726b73223a2232323939393832393865386665653964222c22696e6465786573223a5b2262792d6e756d626572286e756d6265723a6e756d62657229225d7d5d7d5d2c2265726173696e67223a747275652c2274656e616e7473223a7b22676f6e65223a327d7d'),
	('journal/(0)/bank.member/first/6af255ff4a09c0247799645b323fd5fa', 1, -9145127034664139752, '\x7b2273616761223a2262616e6b2f77656c636f6d6573222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a226669727374227d2c22706f736974696f6e223a312c2273746570223a22706f7374222c22726573756c74223a226669727374406578616d706c652e636f6d227d'),
	('row/bank/roster@000000001.000000/(0)/first', 1, -6039644251143115929, '\x7b22656d61696c223a226669727374406578616d706c652e636f6d222c226e756d626572223a3130307d0062792d6e756d6265722f70383030303030303331016669727374'),
	('row-index/bank/roster@000000001.000000/(0)/by-number/p800000031first', 1, 4836483659356643149, '\x7b22656d61696c223a226669727374406578616d706c652e636f6d222c226e756d626572223a3130307d'),
	('erasure/(0)/bank.member/unlucky', 1, 3992459880049066572, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22756e6c75636b79227d2c22706f736974696f6e223a3330322c22746f6b656e223a333632373339313637303732343636383834322c2276657273696f6e223a322c22726571756573744964223a22617866683337796a6e73696d6d7a7a7a2d39222c2274696d65223a3934363638343830333030302c227374616d70223a323833383335393838363539373135303330322c226d61726b73223a333834323639343035333532323935383236322c227374616765223a227361676173222c227761697473466f72223a5b7b226b696e64223a2273616761222c226e616d65223a2262616e6b2f77656c636f6d6573222c22776879223a22686173207061726b65642076657273696f6e2031206f662062616e6b2e6d656d6265722f2830292f756e6c75636b79227d5d7d'),
	('row/bank/roster@000000001.000000/(0)/second', 1, -8831018908934655626, '\x7b22656d61696c223a227365636f6e64406578616d706c652e636f6d222c226e756d626572223a2d357d0062792d6e756d6265722f6e3766666666666665347e017365636f6e64'),
	('row-index/bank/roster@000000001.000000/(0)/by-number/n7ffffffe4~second', 1, -2473688020669963747, '\x7b22656d61696c223a227365636f6e64406578616d706c652e636f6d222c226e756d626572223a2d357d'),
	('journal/(0)/bank.member/second/ada570629093fcce2c64d463bafbce8b', 1, 6078141014005691546, '\x7b2273616761223a2262616e6b2f77656c636f6d6573222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a227365636f6e64227d2c22706f736974696f6e223a312c2273746570223a22706f7374222c22726573756c74223a227365636f6e64406578616d706c652e636f6d227d'),
	('declarations/revision', 4, -2893143830660766635, '\x31616337323232633864333530663363'),
	('erasure/(0)/bank.member/deleted', 8, 8147571627825383141, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a2264656c65746564227d2c22706f736974696f6e223a332c22746f6b656e223a373932363437383030313933343039383732342c2276657273696f6e223a322c2264656c65746564223a747275652c22726571756573744964223a22617866683337796a6e73696d6d7a7a7a2d38222c2274696d65223a3934363638343830333030302c227374616d70223a363930333039383633383433353339373237302c22636f6d706c65746564223a3934363638343830343030302c227374616765223a22636f6d706c657465227d'),
	('progress/bank/memos@000000002.000001', 25, 7488816344398866482, '\x7b227374616d70223a31333030383139323339373437373738383237342c226865616473223a5b5b372c333636363433383039323039383935343336335d2c5b352c313032333536363237313139323633333034365d2c5b3332342c31313832373731353032353136393131393132385d2c5b31362c31363231303738353232393539383138353736345d5d2c227061726b6564223a747275657d'),
	('checkpoint/0002', 5, -1411931394484620668, '\x7b227374616d70223a353136333937303331383531363832373531332c2268656164223a5b3332342c31313832373731353032353136393131393132385d2c226c616e6573223a7b2262616e6b2f6769667473223a7b7d2c2262616e6b2f7472616e7366657273223a7b226261636b6c6f67223a312c226f6c64657374223a3934363638343830393030302c227061726b6564223a747275657d2c2262616e6b2f77656c636f6d6573223a7b227061726b6564223a747275657d2c22776f772f6572617375726573223a7b7d2c22776f772f74696d657273223a7b7d7d7d'),
	('progress/bank/ledger@000000001.000000', 14, -296397425146382595, '\x7b227374616d70223a313138323136383432343733373434313838352c226865616473223a5b5b372c333636363433383039323039383935343336335d2c5b352c313032333536363237313139323633333034365d2c5b3332342c31313832373731353032353136393131393132385d2c5b31362c31363231303738353232393539383138353736345d5d7d'),
	('progress/bank/roster@000000001.000000', 16, -8584029958026644393, '\x7b227374616d70223a31323536393735313337343536313838303932362c226865616473223a5b5b372c333636363433383039323039383935343336335d2c5b352c313032333536363237313139323633333034365d2c5b3332342c31313832373731353032353136393131393132385d2c5b31362c31363231303738353232393539383138353736345d5d7d'),
	('doorbell', 3, 6931880282290595696, '\x3136303533373930393035303334373738353032'),
	('projection/bank/memos', 6, 9022759693597860224, '\x7b227265766973696f6e223a322c2272656275696c64223a312c2276617269616e74223a2261396530613566613332646663313732222c226e657874223a7b227265766973696f6e223a322c2272656275696c64223a322c2276617269616e74223a2261396530613566613332646663313732227d2c2272656275696c64696e67223a747275652c22626567756e223a322c227265706c61636564223a322c2272656275696c6473223a327d'),
	('journal/(0)/bank.member/unlucky/5bd61428d38dcbe0ebc21cee1e07cef2', 1, -989154969912004118, '\x7b2273616761223a2262616e6b2f77656c636f6d6573222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22756e6c75636b79227d2c22706f736974696f6e223a3330312c2273746570223a22706f7374222c22726573756c74223a22756e6c75636b79406578616d706c652e636f6d227d'),
	('progress/wow/erasures', 1, 6816384709848845166, '\x7b227374616d70223a302c226865616473223a5b5b302c305d2c5b302c305d2c5b302c305d2c5b302c305d5d7d'),
	('row/bank/memos@000000002.000001/(0)/fails', 2, -8784792102221951391, '\x7b2270656e6365223a34307d'),
	('backlog/bank/transfers/0002/(0)/bank.account/hanging', 1, -4034492403715974845, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a2268616e67696e67227d2c2266726f6d223a3332322c227468726f756768223a3332322c2268656c64223a312c2276657273696f6e223a322c2274696d65223a3934363638343830393030302c2273697a65223a3139367d'),
	('parked/bank/transfers/0002/(0)/bank.account/poisoner', 1, -8910290402349458202, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2266726f6d223a3332342c227468726f756768223a3332342c2268656c64223a312c2276657273696f6e223a322c2274696d65223a3934363638343830393030302c2273697a65223a3138362c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30395a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30395a227d7d'),
	('parked/bank/memos@000000002.000002/0002/(0)/bank.account/poisoner', 1, -8315135119846973526, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2266726f6d223a3332302c227468726f756768223a3332302c2268656c64223a312c2276657273696f6e223a312c2274696d65223a3934363638343830363030302c2273697a65223a3139342c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30395a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30395a227d7d'),
	('row/bank/memos@000000002.000002/(0)/salary', 1, -5735914760893362235, '\x7b2270656e6365223a313030307d'),
	('row/bank/memos@000000002.000002/acme/salary', 1, 6730113493881000263, '\x7b2270656e6365223a377d'),
	('row/bank/memos@000000002.000002/(0)/<"é\
😀>', 1, -2598188990341587301, '\x7b2270656e6365223a393030373139393235343734303939337d'),
	('row/bank/memos@000000002.000002/(0)/fails', 1, -9198708539665774983, '\x7b2270656e6365223a34307d'),
	('progress/bank/memos@000000002.000002', 4, 3582142055398444972, '\x7b227374616d70223a31353334333032383732343436393338333030312c226865616473223a5b5b372c333636363433383039323039383935343336335d2c5b352c313032333536363237313139323633333034365d2c5b3332342c31313832373731353032353136393131393132385d2c5b31362c31363231303738353232393539383138353736345d5d2c227061726b6564223a747275657d'),
	('row/bank/memos@000000002.000002/(0)/hangs', 1, 7599109563423615540, '\x7b2270656e6365223a34307d'),
	('parked/bank/welcomes/0002/(0)/bank.member/unlucky', 1, -4049256747053754333, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22756e6c75636b79227d2c2266726f6d223a3330312c227468726f756768223a3330312c2268656c64223a312c2276657273696f6e223a312c2274696d65223a3934363638343830333030302c2273697a65223a3535332c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30335a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30335a227d7d'),
	('timer/0002/00000000962406000000/bank.member/(0)/unlucky@1/renewal', 1, 513427593826973871, '\x7b22647565223a3936323430363030303030302c22706f736974696f6e223a3330312c226576656e74223a312c2276657273696f6e223a312c22726563757273223a747275652c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22756e6c75636b79227d2c22636f6d6d616e644964223a22617866683337796a6e73696d6d7a7a7a2d35222c226f726967696e223a7b2277616974223a7b226964223a22364c45514756445050574c564c515736454f35525534445a4c54222c226e6f6465223a2243323432424b43435a5150455a445a4e53354e46585a324b4934222c2273657276696365223a2262616e6b222c2272656d61696e696e67223a5b7b227374616765223a2268616e646c6564222c22636f6e74657874223a2262616e6b222c22737562736372697074696f6e223a22726f73746572227d5d2c22646561646c696e65223a3934363638343831333030307d7d2c226368616e6765223a7b22736c6f74223a2272656e6577616c222c2274696d6572223a2272656e6577616c222c22647565223a3936323430363030303030302c22626f6479223a7b7d2c226576657279223a7b2272756c65223a2230203020312037202a222c227a6f6e65223a224575726f70652f4c6f6e646f6e227d7d2c22636f6d6d697453697a65223a3535337d'),
	('timer/0000/00000000962406000000/bank.member/(0)/first@1/renewal', 1, 8691703258980662439, '\x7b22647565223a3936323430363030303030302c22706f736974696f6e223a312c226576656e74223a312c2276657273696f6e223a312c22726563757273223a747275652c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a226669727374227d2c22636f6d6d616e644964223a22617866683337796a6e73696d6d7a7a7a2d31222c226f726967696e223a7b2277616974223a7b226964223a22494b414459575a4d37484a4a5035555153554a5149524d4b4d56222c226e6f6465223a2243323432424b43435a5150455a445a4e53354e46585a324b4934222c2273657276696365223a2262616e6b222c2272656d61696e696e67223a5b7b227374616765223a2268616e646c6564222c22636f6e74657874223a2262616e6b222c22737562736372697074696f6e223a22726f73746572227d5d2c22646561646c696e65223a3934363638343831333030307d7d2c226368616e6765223a7b22736c6f74223a2272656e6577616c222c2274696d6572223a2272656e6577616c222c22647565223a3936323430363030303030302c22626f6479223a7b7d2c226576657279223a7b2272756c65223a2230203020312037202a222c227a6f6e65223a224575726f70652f4c6f6e646f6e227d7d2c22636f6d6d697453697a65223a3534397d'),
	('timer/0001/00000000962406000000/bank.member/(0)/second@1/renewal', 1, -5800948003591401003, '\x7b22647565223a3936323430363030303030302c22706f736974696f6e223a312c226576656e74223a312c2276657273696f6e223a312c22726563757273223a747275652c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a227365636f6e64227d2c22636f6d6d616e644964223a22617866683337796a6e73696d6d7a7a7a2d32222c226f726967696e223a7b2277616974223a7b226964223a224737584c33564d3735573259534f55545359534f424a4b4d4146222c226e6f6465223a2243323432424b43435a5150455a445a4e53354e46585a324b4934222c2273657276696365223a2262616e6b222c2272656d61696e696e67223a5b7b227374616765223a2268616e646c6564222c22636f6e74657874223a2262616e6b222c22737562736372697074696f6e223a22726f73746572227d5d2c22646561646c696e65223a3934363638343831333030307d7d2c226368616e6765223a7b22736c6f74223a2272656e6577616c222c2274696d6572223a2272656e6577616c222c22647565223a3936323430363030303030302c22626f6479223a7b7d2c226576657279223a7b2272756c65223a2230203020312037202a222c227a6f6e65223a224575726f70652f4c6f6e646f6e227d7d2c22636f6d6d697453697a65223a3535307d'),
	('erasing/(0)/bank.member/unlucky', 1, -2081921705120610587, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22756e6c75636b79227d2c22706f736974696f6e223a3330322c22746f6b656e223a333632373339313637303732343636383834322c2276657273696f6e223a322c22726571756573744964223a22617866683337796a6e73696d6d7a7a7a2d39222c2274696d65223a3934363638343830333030307d'),
	('timer/0003/00000000962406000000/bank.member/(0)/forgotten@1/renewal', 1, 4329530516097993091, '\x7b22647565223a3936323430363030303030302c22706f736974696f6e223a312c226576656e74223a312c2276657273696f6e223a312c22726563757273223a747275652c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22666f72676f7474656e227d2c22636f6d6d616e644964223a22617866683337796a6e73696d6d7a7a7a2d33222c226f726967696e223a7b2277616974223a7b226964223a22355346554b3757335449454c4254474c584e3652334837324958222c226e6f6465223a2243323432424b43435a5150455a445a4e53354e46585a324b4934222c2273657276696365223a2262616e6b222c2272656d61696e696e67223a5b7b227374616765223a2268616e646c6564222c22636f6e74657874223a2262616e6b222c22737562736372697074696f6e223a22726f73746572227d5d2c22646561646c696e65223a3934363638343831333030307d7d2c226368616e6765223a7b22736c6f74223a2272656e6577616c222c2274696d6572223a2272656e6577616c222c22647565223a3936323430363030303030302c22626f6479223a7b7d2c226576657279223a7b2272756c65223a2230203020312037202a222c227a6f6e65223a224575726f70652f4c6f6e646f6e227d7d2c22636f6d6d697453697a65223a3535377d'),
	('checkpoint/0001', 2, -3427222147377877339, '\x7b227374616d70223a31343032333536373837303037363037373231302c2268656164223a5b352c313032333536363237313139323633333034365d2c226c616e6573223a7b2262616e6b2f6769667473223a7b7d2c2262616e6b2f7472616e7366657273223a7b7d2c2262616e6b2f77656c636f6d6573223a7b7d2c22776f772f6572617375726573223a7b7d2c22776f772f74696d657273223a7b7d7d7d'),
	('erasure/(0)/bank.member/forgotten', 9, -2758336402830263403, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226d656d626572227d2c2274656e616e744964223a22283029222c226964223a22666f72676f7474656e227d2c22706f736974696f6e223a332c22746f6b656e223a343332353938383635323239363637353430372c2276657273696f6e223a322c22726571756573744964223a22617866683337796a6e73696d6d7a7a7a2d37222c2274696d65223a3934363638343830333030302c227374616d70223a31343534323431393536353433313935343937392c226d61726b73223a333834323639343035333532323935383236322c22636f6d706c65746564223a3934363638343830343030302c227374616765223a22636f6d706c657465227d'),
	('erasure/gone', 18, 6039092845936162786, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a22222c226e616d65223a22227d2c2274656e616e744964223a22676f6e65222c226964223a22227d2c2264656c65746564223a747275652c2274696d65223a3934363638343830333030302c227374616d70223a31343031333835313436333932343834343531312c22636f6d706c65746564223a3934363638343830353735302c227374616765223a22636f6d706c657465227d'),
	('checkpoint/0000', 4, -5268667154949623978, '\x7b227374616d70223a353231393336303532373538373731313739382c2268656164223a5b372c333636363433383039323039383935343336335d2c226c616e6573223a7b2262616e6b2f6769667473223a7b7d2c2262616e6b2f7472616e7366657273223a7b227061726b6564223a747275657d2c2262616e6b2f77656c636f6d6573223a7b7d2c22776f772f6572617375726573223a7b7d2c22776f772f74696d657273223a7b227061726b6564223a747275657d7d7d'),
	('row/bank/memos@000000002.000001/(0)/salary', 1, -6937516226643839821, '\x7b2270656e6365223a313030307d'),
	('checkpoint/0003', 7, 7480913672214289412, '\x7b227374616d70223a323035363039373234373333353332303239322c2268656164223a5b31362c31363231303738353232393539383138353736345d2c226c616e6573223a7b2262616e6b2f6769667473223a7b227061726b6564223a747275657d2c2262616e6b2f7472616e7366657273223a7b227061726b6564223a747275657d2c2262616e6b2f77656c636f6d6573223a7b7d2c22776f772f6572617375726573223a7b7d2c22776f772f74696d657273223a7b7d7d7d'),
	('scrubber/marks', 1, 7275308613667258568, '\x7b226d61726b73223a333834323639343035333532323935383236327d'),
	('scrubber/barrier', 3, -3883936376306014060, '\x7b226e756d626572223a332c227374616d70223a363131363131313039393535333637363331307d'),
	('row/bank/memos@000000002.000001/acme/salary', 1, -8077246103511150927, '\x7b2270656e6365223a377d'),
	('row/bank/memos@000000002.000001/(0)/<"é\
😀>', 1, -2137024219063943885, '\x7b2270656e6365223a393030373139393235343734303939337d'),
	('scrubber/node/local', 3, -7413472742910334406, '\x33'),
	('parked/bank/transfers/0003/(0)/bank.account/payer', 1, 7686968216126665466, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a227061796572227d2c2266726f6d223a31302c227468726f756768223a31322c2268656c64223a322c2276657273696f6e223a322c2274696d65223a3934363638343830363030302c2273697a65223a3137392c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30365a227d7d'),
	('timer/0002/00000000946688406000/bank.account/(0)/ann@8/reminder/overdue', 1, 8441773524992604044, '\x7b22647565223a3934363638383430363030302c22706f736974696f6e223a3331362c226576656e74223a302c2276657273696f6e223a382c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22616e6e227d2c22636f6d6d616e644964223a22617866683337796a6e73696d6d7a7a7a2d3166222c226368616e6765223a7b22736c6f74223a2272656d696e6465722f6f766572647565222c227265706c61636573223a7b22647565223a3934363639323030363030302c2276657273696f6e223a377d2c2274696d6572223a2272656d696e646572222c22647565223a3934363638383430363030302c22626f6479223a7b226b6579223a226f766572647565222c227365636f6e6473223a333630307d7d2c22636f6d6d697453697a65223a3330307d'),
	('timer/0002/00000008830684806000/bank.account/(0)/ann@9/reminder/pending', 1, 8783356900023426787, '\x7b22647565223a383833303638343830363030302c22706f736974696f6e223a3331372c226576656e74223a302c2276657273696f6e223a392c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22616e6e227d2c22636f6d6d616e644964223a22617866683337796a6e73696d6d7a7a7a2d3167222c226368616e6765223a7b22736c6f74223a2272656d696e6465722f70656e64696e67222c2274696d6572223a2272656d696e646572222c22647565223a383833303638343830363030302c22626f6479223a7b226b6579223a2270656e64696e67222c227365636f6e6473223a373838343030303030307d7d2c22636f6d6d697453697a65223a3236337d'),
	('row/bank/memos@000000002.000001/(0)/hangs', 1, 4139203484119459763, '\x7b2270656e6365223a34307d'),
	('parked/bank/transfers/0000/(0)/bank.account/refunded', 1, 4668418063411111300, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22726566756e646564227d2c2266726f6d223a352c227468726f756768223a352c2268656c64223a312c2276657273696f6e223a322c2274696d65223a3934363638343830363030302c2273697a65223a3230302c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30365a227d7d'),
	('parked/bank/memos@000000002.000001/0002/(0)/bank.account/poisoner', 1, 4574371223590317549, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2266726f6d223a3332302c227468726f756768223a3332302c2268656c64223a312c2276657273696f6e223a312c2274696d65223a3934363638343830363030302c2273697a65223a3139342c227061726b696e67223a7b22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30365a227d7d'),
	('parked/wow/timers/0000/(0)/bank.account/sleeper', 1, 4151381699424144899, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22736c6565706572227d2c2274696d657273223a5b7b22647565223a3934363638343830373030302c22706f736974696f6e223a362c226576656e74223a302c2276657273696f6e223a327d5d2c2268656c64223a312c2276657273696f6e223a322c2274696d65223a3934363638343830373030302c2273697a65223a3236312c227061726b696e67223a7b22636f6465223a22776f772e636f6d6d616e642e6661696c6564222c22726561736f6e223a22776f772e74696d65722e72656d696e6465722f6661696c7320666f72205c22736c65657065725c223a20776f772e636f6d6d616e642e6661696c65643a207468652068616e646c6572206f6620776f772e74696d65722e72656d696e646572206661696c6564222c2273696e6365223a22323030302d30312d30315430303a30303a30375a222c226e6578745265747279223a22323030302d30312d30315430313a30303a30375a227d7d'),
	('parked/bank/gifts/0003/(0)/bank.account/giver', 3, -8447715020342150815, '\x7b22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a226769766572227d2c2266726f6d223a31332c227468726f756768223a31332c2268656c64223a312c2276657273696f6e223a312c2274696d65223a3934363638343830363030302c2273697a65223a3139302c2267656e65726174696f6e73223a7b22776f773a6235623834336366366531393365666166656666336266336435326234356162223a317d2c227061726b696e67223a7b22636f6465223a22776f772e6167677265676174652e6e6f742d666f756e64222c22726561736f6e223a2262616e6b2e6163636f756e742e63726564697420666f72205c226c617465636f6d65725c223a20776f772e6167677265676174652e6e6f742d666f756e643a207468657265206973206e6f206163636f756e74205c226c617465636f6d65725c22222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c2272656a656374656443616c6c223a22776f773a6235623834336366366531393365666166656666336266336435326234356162227d7d');


INSERT INTO troupe.label VALUES
	(2, '2/PUO2UEONIT2DWKLE5PH6SNAHFT', 4);


INSERT INTO troupe.records VALUES
	(1, -4424284813844188048, 1, 4816627107856256, NULL, 1, 946684800000, 2605775377726194400, -1273487248991923392, 2, 0, 'bankaccount(0)long1openxyqs6ilz6gsn3red-1credited@2', '{"pence":1}'),
	(2, 9221451096219931321, 2, 4816627107856256, NULL, 2, 946684800000, 2605775377726194400, 7450741177828561731, 2, 0, 'bankaccount(0)long2creditxyqs6ilz6gsn3red-2credited@2', '{"pence":1}'),
	(3, 3800465104108573615, 3, 4816627107856256, NULL, 3, 946684800000, 2605775377726194400, -4466233325428092094, 2, 0, 'bankaccount(0)long3creditxyqs6ilz6gsn3red-3credited@2', '{"pence":1}'),
	(4, -2630588611460684310, 4, 4816627107856256, NULL, 4, 946684800000, 2605775377726194400, 1650115393330139973, 2, 0, 'bankaccount(0)long4creditxyqs6ilz6gsn3red-4credited@2', '{"pence":1}'),
	(5, -3786141807555379705, 5, 4816627107856256, NULL, 5, 946684800000, 2605775377726194400, 8871385998497993540, 2, 0, 'bankaccount(0)long5creditxyqs6ilz6gsn3red-5credited@2', '{"pence":1}'),
	(6, 2547101648659392560, 6, 4816627107856256, NULL, 6, 946684800000, 2605775377726194400, 2859269831001690951, 2, 0, 'bankaccount(0)long6creditxyqs6ilz6gsn3red-6credited@2', '{"pence":1}'),
	(7, -7787532037598443174, 7, 4816627107856256, NULL, 7, 946684800000, 2605775377726194400, 6332518198610023238, 2, 0, 'bankaccount(0)long7creditxyqs6ilz6gsn3red-7credited@2', '{"pence":1}'),
	(8, -6230379423915477761, 8, 4816627107856256, NULL, 8, 946684800000, 2605775377726194400, 6377830520194650953, 2, 0, 'bankaccount(0)long8creditxyqs6ilz6gsn3red-8credited@2', '{"pence":1}'),
	(9, -7599247200359792937, 9, 4816627107856256, NULL, 9, 946684800000, 2605775377726194400, 5368011149727552328, 2, 0, 'bankaccount(0)long9creditxyqs6ilz6gsn3red-9credited@2', '{"pence":1}'),
	(10, -3715797107882261996, 10, 4816627107856256, NULL, 10, 946684800000, 2605775377726194400, -5774194765644377269, 2, 0, 'bankaccount(0)long10creditxyqs6ilz6gsn3red-acredited@2', '{"pence":1}'),
	(11, -8191559978912317377, 11, 4816627107856256, NULL, 11, 946684800000, 2605775377726194400, -1018585325135932598, 2, 0, 'bankaccount(0)long11creditxyqs6ilz6gsn3red-bcredited@2', '{"pence":1}'),
	(12, 7488745342159378771, 12, 4816627107856256, NULL, 12, 946684800000, 2605775377726194400, 8823523385462543181, 2, 0, 'bankaccount(0)long12creditxyqs6ilz6gsn3red-ccredited@2', '{"pence":1}'),
	(13, -6035780338592007444, 13, 4816627107856256, NULL, 13, 946684800000, 2605775377726194400, 5705246754834273100, 2, 0, 'bankaccount(0)long13creditxyqs6ilz6gsn3red-dcredited@2', '{"pence":1}'),
	(14, 3718839999455486240, 14, 4816627107856256, NULL, 14, 946684800000, 2605775377726194400, -8184622156955987121, 2, 0, 'bankaccount(0)long14creditxyqs6ilz6gsn3red-ecredited@2', '{"pence":1}'),
	(15, 8450603490511020600, 15, 4816627107856256, NULL, 15, 946684800000, 2605775377726194400, -3365394591412333746, 2, 0, 'bankaccount(0)long15creditxyqs6ilz6gsn3red-fcredited@2', '{"pence":1}'),
	(16, 6432409977501644057, 16, 4816627107856256, NULL, 16, 946684800000, 2605775377726194400, -7994940771778636975, 2, 0, 'bankaccount(0)long16creditxyqs6ilz6gsn3red-gcredited@2', '{"pence":1}'),
	(17, 8858084445608761681, 17, 4816627107856256, NULL, 17, 946684800000, 2605775377726194400, -4900387423074593968, 2, 0, 'bankaccount(0)long17creditxyqs6ilz6gsn3red-hcredited@2', '{"pence":1}'),
	(18, 760730231060473048, 18, 4816627107856256, NULL, 18, 946684800000, 2605775377726194400, 6692333194116125523, 2, 0, 'bankaccount(0)long18creditxyqs6ilz6gsn3red-icredited@2', '{"pence":1}'),
	(19, 6377877743569947871, 19, 4816627107856256, NULL, 19, 946684800000, 2605775377726194400, 8985318909491598162, 2, 0, 'bankaccount(0)long19creditxyqs6ilz6gsn3red-jcredited@2', '{"pence":1}'),
	(20, 8722834922497709234, 20, 4816627107856256, NULL, 20, 946684800000, 2605775377726194400, 5539989272416277333, 2, 0, 'bankaccount(0)long20creditxyqs6ilz6gsn3red-kcredited@2', '{"pence":1}'),
	(21, -5382775229221512854, 21, 4816627107856256, NULL, 21, 946684800000, 2605775377726194400, 3313269731277460308, 2, 0, 'bankaccount(0)long21creditxyqs6ilz6gsn3red-lcredited@2', '{"pence":1}'),
	(22, -894983624101293561, 22, 4816627107856256, NULL, 22, 946684800000, 2605775377726194400, 7355648639095067479, 2, 0, 'bankaccount(0)long22creditxyqs6ilz6gsn3red-mcredited@2', '{"pence":1}'),
	(23, -3611602611974314000, 23, 4816627107856256, NULL, 23, 946684800000, 2605775377726194400, -3168433120704146602, 2, 0, 'bankaccount(0)long23creditxyqs6ilz6gsn3red-ncredited@2', '{"pence":1}'),
	(24, 879816546735771659, 24, 4816627107856256, NULL, 24, 946684800000, 2605775377726194400, -1799107751858089127, 2, 0, 'bankaccount(0)long24creditxyqs6ilz6gsn3red-ocredited@2', '{"pence":1}'),
	(25, 6738680300795835087, 25, 4816627107856256, NULL, 25, 946684800000, 2605775377726194400, -4022759977677958312, 2, 0, 'bankaccount(0)long25creditxyqs6ilz6gsn3red-pcredited@2', '{"pence":1}'),
	(26, 7740971114210128962, 26, 4816627107856256, NULL, 26, 946684800000, 2605775377726194400, -5704209377362652325, 2, 0, 'bankaccount(0)long26creditxyqs6ilz6gsn3red-qcredited@2', '{"pence":1}'),
	(27, -8203788552725665237, 27, 4816627107856256, NULL, 27, 946684800000, 2605775377726194400, -1356367082578980006, 2, 0, 'bankaccount(0)long27creditxyqs6ilz6gsn3red-rcredited@2', '{"pence":1}'),
	(28, -6719158893095487933, 28, 4816627107856256, NULL, 28, 946684800000, 2605775377726194400, 1096824628084003677, 2, 0, 'bankaccount(0)long28creditxyqs6ilz6gsn3red-scredited@2', '{"pence":1}'),
	(29, 4439254768855187426, 29, 4816627107856256, NULL, 29, 946684800000, 2605775377726194400, 1539400164460516188, 2, 0, 'bankaccount(0)long29creditxyqs6ilz6gsn3red-tcredited@2', '{"pence":1}'),
	(30, -1327129113317754351, 30, 4816627107856256, NULL, 30, 946684800000, 2605775377726194400, 7122029390587286367, 2, 0, 'bankaccount(0)long30creditxyqs6ilz6gsn3red-ucredited@2', '{"pence":1}'),
	(31, 529134429440895973, 31, 4816627107856256, NULL, 31, 946684800000, 2605775377726194400, 4410114996111463262, 2, 0, 'bankaccount(0)long31creditxyqs6ilz6gsn3red-vcredited@2', '{"pence":1}'),
	(32, 8787980165174793347, 32, 4816627107856256, NULL, 32, 946684800000, 2605775377726194400, -708278396175985823, 2, 0, 'bankaccount(0)long32creditxyqs6ilz6gsn3red-wcredited@2', '{"pence":1}'),
	(33, 3623257290077951513, 33, 4816627107856256, NULL, 33, 946684800000, 2605775377726194400, -479456231000845472, 2, 0, 'bankaccount(0)long33creditxyqs6ilz6gsn3red-xcredited@2', '{"pence":1}'),
	(34, -5727717459988480096, 34, 4816627107856256, NULL, 34, 946684800000, 2605775377726194400, 7038424493506220899, 2, 0, 'bankaccount(0)long34creditxyqs6ilz6gsn3red-ycredited@2', '{"pence":1}'),
	(35, 6675292150215957361, 35, 4816627107856256, NULL, 35, 946684800000, 2605775377726194400, -6702945563247586462, 2, 0, 'bankaccount(0)long35creditxyqs6ilz6gsn3red-zcredited@2', '{"pence":1}'),
	(36, -2606586181641048186, 36, 4816627107856256, NULL, 36, 946684800000, 2605775377726194400, 2760737714953835365, 2, 0, 'bankaccount(0)long36creditxyqs6ilz6gsn3red-10credited@2', '{"pence":1}'),
	(37, 7281554490527711308, 37, 4816627107856256, NULL, 37, 946684800000, 2605775377726194400, 6472666756754756452, 2, 0, 'bankaccount(0)long37creditxyqs6ilz6gsn3red-11credited@2', '{"pence":1}'),
	(38, 9028559837208706331, 38, 4816627107856256, NULL, 38, 946684800000, 2605775377726194400, -2219554620293196953, 2, 0, 'bankaccount(0)long38creditxyqs6ilz6gsn3red-12credited@2', '{"pence":1}'),
	(39, -53710815376162970, 39, 4816627107856256, NULL, 39, 946684800000, 2605775377726194400, 3973576594615227238, 2, 0, 'bankaccount(0)long39creditxyqs6ilz6gsn3red-13credited@2', '{"pence":1}'),
	(40, 3521389289129598683, 40, 4816627107856256, NULL, 40, 946684800000, 2605775377726194400, -9104513682568064151, 2, 0, 'bankaccount(0)long40creditxyqs6ilz6gsn3red-14credited@2', '{"pence":1}'),
	(41, -1449685990126238610, 41, 4816627107856256, NULL, 41, 946684800000, 2605775377726194400, -4241855601000787096, 2, 0, 'bankaccount(0)long41creditxyqs6ilz6gsn3red-15credited@2', '{"pence":1}'),
	(42, -4739832560691259669, 42, 4816627107856256, NULL, 42, 946684800000, 2605775377726194400, 2096337026228474731, 2, 0, 'bankaccount(0)long42creditxyqs6ilz6gsn3red-16credited@2', '{"pence":1}'),
	(43, 3191700484156504103, 43, 4816627107856256, NULL, 43, 946684800000, 2605775377726194400, -326925952156642454, 2, 0, 'bankaccount(0)long43creditxyqs6ilz6gsn3red-17credited@2', '{"pence":1}'),
	(44, -7192787674652960181, 44, 4816627107856256, NULL, 44, 946684800000, 2605775377726194400, 4916595385244898157, 2, 0, 'bankaccount(0)long44creditxyqs6ilz6gsn3red-18credited@2', '{"pence":1}'),
	(45, -955531642506042854, 45, 4816627107856256, NULL, 45, 946684800000, 2605775377726194400, -4117991209495374996, 2, 0, 'bankaccount(0)long45creditxyqs6ilz6gsn3red-19credited@2', '{"pence":1}'),
	(46, -6758690416506472097, 46, 4816627107856256, NULL, 46, 946684800000, 2605775377726194400, -8187867803612032145, 2, 0, 'bankaccount(0)long46creditxyqs6ilz6gsn3red-1acredited@2', '{"pence":1}'),
	(47, -317060773086284666, 47, 4816627107856256, NULL, 47, 946684800000, 2605775377726194400, 5823117369154261870, 2, 0, 'bankaccount(0)long47creditxyqs6ilz6gsn3red-1bcredited@2', '{"pence":1}'),
	(49, 1890981595514764648, 49, 4816627107856256, NULL, 49, 946684800000, 2605775377726194400, -7667947551276346512, 2, 0, 'bankaccount(0)long49creditxyqs6ilz6gsn3red-1dcredited@2', '{"pence":1}'),
	(50, 8219140332684925765, 50, 4816627107856256, NULL, 50, 946684800000, 2605775377726194400, 8551908154719916915, 2, 0, 'bankaccount(0)long50creditxyqs6ilz6gsn3red-1ecredited@2', '{"pence":1}'),
	(52, 3624567509185078689, 52, 4816627107856256, NULL, 52, 946684800000, 2605775377726194400, 332532882773431157, 2, 0, 'bankaccount(0)long52creditxyqs6ilz6gsn3red-1gcredited@2', '{"pence":1}'),
	(53, 2387314112479244177, 53, 4816627107856256, NULL, 53, 946684800000, 2605775377726194400, 7298718143211950964, 2, 0, 'bankaccount(0)long53creditxyqs6ilz6gsn3red-1hcredited@2', '{"pence":1}'),
	(60, 1905006183316428249, 60, 4816627107856256, NULL, 60, 946684800000, 2605775377726194400, 3825699766807352189, 2, 0, 'bankaccount(0)long60creditxyqs6ilz6gsn3red-1ocredited@2', '{"pence":1}'),
	(63, 5850984944203522028, 63, 4816627107856256, NULL, 63, 946684800000, 2605775377726194400, -271106164881042562, 2, 0, 'bankaccount(0)long63creditxyqs6ilz6gsn3red-1rcredited@2', '{"pence":1}'),
	(80, -4296043006127767539, 80, 4816627107856256, NULL, 80, 946684800000, 2605775377726194400, 1241501275759629073, 2, 0, 'bankaccount(0)long80creditxyqs6ilz6gsn3red-28credited@2', '{"pence":1}'),
	(82, 8847198420494001501, 82, 4816627107856256, NULL, 82, 946684800000, 2605775377726194400, -8794085493796449517, 2, 0, 'bankaccount(0)long82creditxyqs6ilz6gsn3red-2acredited@2', '{"pence":1}'),
	(84, -2951487655578395042, 84, 4816627107856256, NULL, 84, 946684800000, 2605775377726194400, -9022336896472657131, 2, 0, 'bankaccount(0)long84creditxyqs6ilz6gsn3red-2ccredited@2', '{"pence":1}'),
	(85, -1228516002455184160, 85, 4816627107856256, NULL, 85, 946684800000, 2605775377726194400, -4061613488788155628, 2, 0, 'bankaccount(0)long85creditxyqs6ilz6gsn3red-2dcredited@2', '{"pence":1}'),
	(88, -6511918451413028740, 88, 4816627107856256, NULL, 88, 946684800000, 2605775377726194400, -741539808327183591, 2, 0, 'bankaccount(0)long88creditxyqs6ilz6gsn3red-2gcredited@2', '{"pence":1}'),
	(90, 1171617307495213613, 90, 4816627107856256, NULL, 90, 946684800000, 2605775377726194400, -2774212482219584741, 2, 0, 'bankaccount(0)long90creditxyqs6ilz6gsn3red-2icredited@2', '{"pence":1}'),
	(91, 4691141438480071652, 91, 4816627107856256, NULL, 91, 946684800000, 2605775377726194400, 9080539193437377306, 2, 0, 'bankaccount(0)long91creditxyqs6ilz6gsn3red-2jcredited@2', '{"pence":1}'),
	(96, 4475277158907054065, 96, 4816627107856256, NULL, 96, 946684800000, 2605775377726194400, -6470569256800431327, 2, 0, 'bankaccount(0)long96creditxyqs6ilz6gsn3red-2ocredited@2', '{"pence":1}'),
	(98, 5594345804235411321, 98, 4816627107856256, NULL, 98, 946684800000, 2605775377726194400, -943432949463198941, 2, 0, 'bankaccount(0)long98creditxyqs6ilz6gsn3red-2qcredited@2', '{"pence":1}'),
	(100, -702225959847873021, 100, 4816627107856256, NULL, 100, 946684800000, 2605775377726194400, 1773473811918279461, 2, 0, 'bankaccount(0)long100creditxyqs6ilz6gsn3red-2scredited@2', '{"pence":1}'),
	(104, 2881978213166241004, 104, 4816627107856256, NULL, 104, 946684800000, 2605775377726194400, 5599622432304976681, 2, 0, 'bankaccount(0)long104creditxyqs6ilz6gsn3red-2wcredited@2', '{"pence":1}'),
	(106, -2951625305500880407, 106, 4816627107856256, NULL, 106, 946684800000, 2605775377726194400, 5192766193309111083, 2, 0, 'bankaccount(0)long106creditxyqs6ilz6gsn3red-2ycredited@2', '{"pence":1}'),
	(109, 661524289196384634, 109, 4816627107856256, NULL, 109, 946684800000, 2605775377726194400, 5550008262886740780, 2, 0, 'bankaccount(0)long109creditxyqs6ilz6gsn3red-31credited@2', '{"pence":1}'),
	(112, 8819620993469545200, 112, 4816627107856256, NULL, 112, 946684800000, 2605775377726194400, 5834114851959001905, 2, 0, 'bankaccount(0)long112creditxyqs6ilz6gsn3red-34credited@2', '{"pence":1}'),
	(121, 4914828948958642229, 121, 4816627107856256, NULL, 121, 946684800000, 2605775377726194400, -4510635564917533896, 2, 0, 'bankaccount(0)long121creditxyqs6ilz6gsn3red-3dcredited@2', '{"pence":1}'),
	(122, -7582646644634726844, 122, 4816627107856256, NULL, 122, 946684800000, 2605775377726194400, 4754464939666101051, 2, 0, 'bankaccount(0)long122creditxyqs6ilz6gsn3red-3ecredited@2', '{"pence":1}'),
	(127, -4967107955275450680, 127, 4816627107856256, NULL, 127, 946684800000, 2605775377726194400, -5555416806692695234, 2, 0, 'bankaccount(0)long127creditxyqs6ilz6gsn3red-3jcredited@2', '{"pence":1}'),
	(128, 5999904242379197699, 128, 4816627107856256, NULL, 128, 946684800000, 2605775377726194400, 8715234130215359425, 2, 0, 'bankaccount(0)long128creditxyqs6ilz6gsn3red-3kcredited@2', '{"pence":1}'),
	(130, -4944482983403963496, 130, 4816627107856257, 5134234619665570, 130, 946684800000, 2605775377726194400, -8852442726275689533, 2, 0, 'bankaccount(0)long130creditxyqs6ilz6gsn3red-3mcredited@2', '{"pence":1}'),
	(132, -5967973868259529280, 132, 4816627107856257, 6745385099728524, 132, 946684800000, 2605775377726194400, 6282794082323977157, 2, 0, 'bankaccount(0)long132creditxyqs6ilz6gsn3red-3ocredited@2', '{"pence":1}'),
	(134, -251264745358117332, 134, 4816627107856257, 5690469549763264, 134, 946684800000, 2605775377726194400, -7211423133648497721, 2, 0, 'bankaccount(0)long134creditxyqs6ilz6gsn3red-3qcredited@2', '{"pence":1}'),
	(140, 6542853424830592822, 140, 4816627107856257, 5734475150796498, 140, 946684800000, 2605775377726194400, -6617444833242328115, 2, 0, 'bankaccount(0)long140creditxyqs6ilz6gsn3red-3wcredited@2', '{"pence":1}'),
	(144, -8043634884924209464, 144, 4816627107856257, 5851237151655166, 144, 946684800000, 2605775377726194400, -6620578325417372719, 2, 0, 'bankaccount(0)long144creditxyqs6ilz6gsn3red-40credited@2', '{"pence":1}'),
	(147, -3570565893619370895, 147, 4816627107856257, 5763423730940256, 147, 946684800000, 2605775377726194400, -7900361138039630894, 2, 0, 'bankaccount(0)long147creditxyqs6ilz6gsn3red-43credited@2', '{"pence":1}'),
	(148, 2253644338182892482, 148, 4816627107856257, 6307332957498828, 148, 946684800000, 2605775377726194400, 5868269110501626837, 2, 0, 'bankaccount(0)long148creditxyqs6ilz6gsn3red-44credited@2', '{"pence":1}'),
	(150, 5680658510649731755, 150, 4816627107856257, 6296829972674452, 150, 946684800000, 2605775377726194400, 2538256089738695639, 2, 0, 'bankaccount(0)long150creditxyqs6ilz6gsn3red-46credited@2', '{"pence":1}'),
	(155, -5669823605093015987, 155, 4816627107856257, 4934476177480798, 155, 946684800000, 2605775377726194400, 9166659566964364250, 2, 0, 'bankaccount(0)long155creditxyqs6ilz6gsn3red-4bcredited@2', '{"pence":1}'),
	(158, -6087627808029666990, 158, 4816627107856257, 6196899567280932, 158, 946684800000, 2605775377726194400, 4978210762735014879, 2, 0, 'bankaccount(0)long158creditxyqs6ilz6gsn3red-4ecredited@2', '{"pence":1}'),
	(160, -1401453473530124414, 160, 4816627107856257, 5564299089098888, 160, 946684800000, 2605775377726194400, -8640486974981352479, 2, 0, 'bankaccount(0)long160creditxyqs6ilz6gsn3red-4gcredited@2', '{"pence":1}'),
	(164, 1314507738069518684, 164, 4816627107856257, 5288225366772916, 164, 946684800000, 2605775377726194400, 273843941379986405, 2, 0, 'bankaccount(0)long164creditxyqs6ilz6gsn3red-4kcredited@2', '{"pence":1}'),
	(166, 5991268814556562956, 166, 4816627107856257, 4606979867918402, 166, 946684800000, 2605775377726194400, 6933377547725493223, 2, 0, 'bankaccount(0)long166creditxyqs6ilz6gsn3red-4mcredited@2', '{"pence":1}'),
	(167, 392500015963321586, 167, 4816627107856257, 6655335377094404, 167, 946684800000, 2605775377726194400, -8234327345321159706, 2, 0, 'bankaccount(0)long167creditxyqs6ilz6gsn3red-4ncredited@2', '{"pence":1}'),
	(173, 4747508334597131573, 173, 4816627107856257, 4982340885202266, 173, 946684800000, 2605775377726194400, 6052628885170344940, 2, 0, 'bankaccount(0)long173creditxyqs6ilz6gsn3red-4tcredited@2', '{"pence":1}'),
	(174, 6943842630901406326, 174, 4816627107856257, 5886225306753026, 174, 946684800000, 2605775377726194400, 8221426415750927343, 2, 0, 'bankaccount(0)long174creditxyqs6ilz6gsn3red-4ucredited@2', '{"pence":1}'),
	(48, 3062839002183600542, 48, 4816627107856256, NULL, 48, 946684800000, 2605775377726194400, 4599673184446894961, 2, 0, 'bankaccount(0)long48creditxyqs6ilz6gsn3red-1ccredited@2', '{"pence":1}'),
	(54, 7444572043071782376, 54, 4816627107856256, NULL, 54, 946684800000, 2605775377726194400, -4528686887260859529, 2, 0, 'bankaccount(0)long54creditxyqs6ilz6gsn3red-1icredited@2', '{"pence":1}'),
	(58, -1672331789177044884, 58, 4816627107856256, NULL, 58, 946684800000, 2605775377726194400, -5413697914015263877, 2, 0, 'bankaccount(0)long58creditxyqs6ilz6gsn3red-1mcredited@2', '{"pence":1}'),
	(61, 4856648848431225015, 61, 4816627107856256, NULL, 61, 946684800000, 2605775377726194400, 7977821089107071868, 2, 0, 'bankaccount(0)long61creditxyqs6ilz6gsn3red-1pcredited@2', '{"pence":1}'),
	(62, 4456227320863469267, 62, 4816627107856256, NULL, 62, 946684800000, 2605775377726194400, 8000395411445044095, 2, 0, 'bankaccount(0)long62creditxyqs6ilz6gsn3red-1qcredited@2', '{"pence":1}'),
	(64, -1510911758995413653, 64, 4816627107856256, NULL, 64, 946684800000, 2605775377726194400, -1713885752345439487, 2, 0, 'bankaccount(0)long64creditxyqs6ilz6gsn3red-1scredited@2', '{"pence":1}'),
	(65, 7517315473976529336, 65, 4816627107856256, NULL, 65, 946684800000, 2605775377726194400, -3453606553882930432, 2, 0, 'bankaccount(0)long65creditxyqs6ilz6gsn3red-1tcredited@2', '{"pence":1}'),
	(67, 9076936473089083858, 67, 4816627107856256, NULL, 67, 946684800000, 2605775377726194400, -6465830129756482814, 2, 0, 'bankaccount(0)long67creditxyqs6ilz6gsn3red-1vcredited@2', '{"pence":1}'),
	(72, 334454171333035192, 72, 4816627107856256, NULL, 72, 946684800000, 2605775377726194400, 5846351458598441737, 2, 0, 'bankaccount(0)long72creditxyqs6ilz6gsn3red-20credited@2', '{"pence":1}'),
	(92, -6115338301497295883, 92, 4816627107856256, NULL, 92, 946684800000, 2605775377726194400, -6218436912540495075, 2, 0, 'bankaccount(0)long92creditxyqs6ilz6gsn3red-2kcredited@2', '{"pence":1}'),
	(97, -4074231330614902623, 97, 4816627107856256, NULL, 97, 946684800000, 2605775377726194400, -3786101468577606880, 2, 0, 'bankaccount(0)long97creditxyqs6ilz6gsn3red-2pcredited@2', '{"pence":1}'),
	(99, -8068784641698898019, 99, 4816627107856256, NULL, 99, 946684800000, 2605775377726194400, 991610389032129314, 2, 0, 'bankaccount(0)long99creditxyqs6ilz6gsn3red-2rcredited@2', '{"pence":1}'),
	(101, 3521972413066358280, 101, 4816627107856256, NULL, 101, 946684800000, 2605775377726194400, -6780275079317499100, 2, 0, 'bankaccount(0)long101creditxyqs6ilz6gsn3red-2tcredited@2', '{"pence":1}'),
	(103, -6997952015264635245, 103, 4816627107856256, NULL, 103, 946684800000, 2605775377726194400, -1892700664105479386, 2, 0, 'bankaccount(0)long103creditxyqs6ilz6gsn3red-2vcredited@2', '{"pence":1}'),
	(105, -4662311583270151558, 105, 4816627107856256, NULL, 105, 946684800000, 2605775377726194400, 5007329103403602728, 2, 0, 'bankaccount(0)long105creditxyqs6ilz6gsn3red-2xcredited@2', '{"pence":1}'),
	(108, 325616232615329389, 108, 4816627107856256, NULL, 108, 946684800000, 2605775377726194400, 7956952538800509741, 2, 0, 'bankaccount(0)long108creditxyqs6ilz6gsn3red-30credited@2', '{"pence":1}'),
	(114, 1449188601078735156, 114, 4816627107856256, NULL, 114, 946684800000, 2605775377726194400, 1553837572471968563, 2, 0, 'bankaccount(0)long114creditxyqs6ilz6gsn3red-36credited@2', '{"pence":1}'),
	(115, -7029236167514985354, 115, 4816627107856256, NULL, 115, 946684800000, 2605775377726194400, 2575733227039281970, 2, 0, 'bankaccount(0)long115creditxyqs6ilz6gsn3red-37credited@2', '{"pence":1}'),
	(117, 4517748173930662300, 117, 4816627107856256, NULL, 117, 946684800000, 2605775377726194400, 8780166837365691188, 2, 0, 'bankaccount(0)long117creditxyqs6ilz6gsn3red-39credited@2', '{"pence":1}'),
	(118, -5851224094967292343, 118, 4816627107856256, NULL, 118, 946684800000, 2605775377726194400, 97477951252648759, 2, 0, 'bankaccount(0)long118creditxyqs6ilz6gsn3red-3acredited@2', '{"pence":1}'),
	(120, 7286404256233716678, 120, 4816627107856256, NULL, 120, 946684800000, 2605775377726194400, -3852021575824387271, 2, 0, 'bankaccount(0)long120creditxyqs6ilz6gsn3red-3ccredited@2', '{"pence":1}'),
	(124, -4492683579968757399, 124, 4816627107856256, NULL, 124, 946684800000, 2605775377726194400, 6423576053655589693, 2, 0, 'bankaccount(0)long124creditxyqs6ilz6gsn3red-3gcredited@2', '{"pence":1}'),
	(126, -1188483322291231440, 126, 4816627107856256, NULL, 126, 946684800000, 2605775377726194400, 358566642354541375, 2, 0, 'bankaccount(0)long126creditxyqs6ilz6gsn3red-3icredited@2', '{"pence":1}'),
	(129, -6115529043609850781, 129, 4816627107856257, 6347021951816952, 129, 946684800000, 2605775377726194400, 4384143389002093504, 2, 0, 'bankaccount(0)long129creditxyqs6ilz6gsn3red-3lcredited@2', '{"pence":1}'),
	(135, -1291447298973820892, 135, 4816627107856257, 5994987545374466, 135, 946684800000, 2605775377726194400, 895790995803263942, 2, 0, 'bankaccount(0)long135creditxyqs6ilz6gsn3red-3rcredited@2', '{"pence":1}'),
	(136, -2651120857113608500, 136, 4816627107856257, 5944500784791220, 136, 946684800000, 2605775377726194400, -3671869451766541367, 2, 0, 'bankaccount(0)long136creditxyqs6ilz6gsn3red-3scredited@2', '{"pence":1}'),
	(137, 834733382647259131, 137, 4816627107856257, 5808612724053280, 137, 946684800000, 2605775377726194400, -5786550291338308664, 2, 0, 'bankaccount(0)long137creditxyqs6ilz6gsn3red-3tcredited@2', '{"pence":1}'),
	(138, -8230670508563885429, 138, 4816627107856257, 6458264620612658, 138, 946684800000, 2605775377726194400, -211044015068884021, 2, 0, 'bankaccount(0)long138creditxyqs6ilz6gsn3red-3ucredited@2', '{"pence":1}'),
	(139, -117909989372273534, 139, 4816627107856257, 6491956708738048, 139, 946684800000, 2605775377726194400, 6350968274307044298, 2, 0, 'bankaccount(0)long139creditxyqs6ilz6gsn3red-3vcredited@2', '{"pence":1}'),
	(141, 2505232860476898417, 141, 4816627107856257, 4851778138014572, 141, 946684800000, 2605775377726194400, -7756193482643287092, 2, 0, 'bankaccount(0)long141creditxyqs6ilz6gsn3red-3xcredited@2', '{"pence":1}'),
	(142, -6334897903633764400, 142, 4816627107856257, 5709497009980322, 142, 946684800000, 2605775377726194400, -8483006260997205041, 2, 0, 'bankaccount(0)long142creditxyqs6ilz6gsn3red-3ycredited@2', '{"pence":1}'),
	(145, 9109097994965276420, 145, 4816627107856257, 6319049731985504, 145, 946684800000, 2605775377726194400, 6687147777020449744, 2, 0, 'bankaccount(0)long145creditxyqs6ilz6gsn3red-41credited@2', '{"pence":1}'),
	(146, -2784721678784551500, 146, 4816627107856257, 6443116881936182, 146, 946684800000, 2605775377726194400, -4528151725745843245, 2, 0, 'bankaccount(0)long146creditxyqs6ilz6gsn3red-42credited@2', '{"pence":1}'),
	(149, -6739434378420085859, 149, 4816627107856257, 6566490200078198, 149, 946684800000, 2605775377726194400, 8478858899977982932, 2, 0, 'bankaccount(0)long149creditxyqs6ilz6gsn3red-45credited@2', '{"pence":1}'),
	(151, -3165903942590732554, 151, 4816627107856257, 6281491520072306, 151, 946684800000, 2605775377726194400, -3304472962809670698, 2, 0, 'bankaccount(0)long151creditxyqs6ilz6gsn3red-47credited@2', '{"pence":1}'),
	(152, -3546360862291058134, 152, 4816627107856257, 4709893687733042, 152, 946684800000, 2605775377726194400, 6607403638926660569, 2, 0, 'bankaccount(0)long152creditxyqs6ilz6gsn3red-48credited@2', '{"pence":1}'),
	(153, -4679062252863288272, 153, 4816627107856257, 5676521453643650, 153, 946684800000, 2605775377726194400, -8411659415327288360, 2, 0, 'bankaccount(0)long153creditxyqs6ilz6gsn3red-49credited@2', '{"pence":1}'),
	(154, -2264238605595296065, 154, 4816627107856257, 6665097212827132, 154, 946684800000, 2605775377726194400, 7579266480728495067, 2, 0, 'bankaccount(0)long154creditxyqs6ilz6gsn3red-4acredited@2', '{"pence":1}'),
	(159, 6667097994942987997, 159, 4816627107856257, 4684521165451742, 159, 946684800000, 2605775377726194400, -6617957686697208866, 2, 0, 'bankaccount(0)long159creditxyqs6ilz6gsn3red-4fcredited@2', '{"pence":1}'),
	(162, 6663508165044298432, 162, 4816627107856257, 6052881858375932, 162, 946684800000, 2605775377726194400, 8836247045688316899, 2, 0, 'bankaccount(0)long162creditxyqs6ilz6gsn3red-4icredited@2', '{"pence":1}'),
	(165, -5903188374216242271, 165, 4816627107856257, 6642120016543696, 165, 946684800000, 2605775377726194400, 4286448585418527716, 2, 0, 'bankaccount(0)long165creditxyqs6ilz6gsn3red-4lcredited@2', '{"pence":1}'),
	(169, 6098625072710781079, 169, 4816627107856257, 4981857007978278, 169, 946684800000, 2605775377726194400, 7712772618546893800, 2, 0, 'bankaccount(0)long169creditxyqs6ilz6gsn3red-4pcredited@2', '{"pence":1}'),
	(170, -5188191236139269247, 170, 4816627107856257, 6695841331788666, 170, 946684800000, 2605775377726194400, -2260430622913145877, 2, 0, 'bankaccount(0)long170creditxyqs6ilz6gsn3red-4qcredited@2', '{"pence":1}'),
	(51, -3194906992924759610, 51, 4816627107856256, NULL, 51, 946684800000, 2605775377726194400, 7409877682153378674, 2, 0, 'bankaccount(0)long51creditxyqs6ilz6gsn3red-1fcredited@2', '{"pence":1}'),
	(55, -8285500500123603048, 55, 4816627107856256, NULL, 55, 946684800000, 2605775377726194400, -3033862501011238026, 2, 0, 'bankaccount(0)long55creditxyqs6ilz6gsn3red-1jcredited@2', '{"pence":1}'),
	(56, -8400234381769225962, 56, 4816627107856256, NULL, 56, 946684800000, 2605775377726194400, 3553453802937439097, 2, 0, 'bankaccount(0)long56creditxyqs6ilz6gsn3red-1kcredited@2', '{"pence":1}'),
	(57, 2311688002538591230, 57, 4816627107856256, NULL, 57, 946684800000, 2605775377726194400, 5518065783652537208, 2, 0, 'bankaccount(0)long57creditxyqs6ilz6gsn3red-1lcredited@2', '{"pence":1}'),
	(59, -2171445693864374320, 59, 4816627107856256, NULL, 59, 946684800000, 2605775377726194400, -821510231067929734, 2, 0, 'bankaccount(0)long59creditxyqs6ilz6gsn3red-1ncredited@2', '{"pence":1}'),
	(66, 3731901582417654189, 66, 4816627107856256, NULL, 66, 946684800000, 2605775377726194400, 5370174232696771331, 2, 0, 'bankaccount(0)long66creditxyqs6ilz6gsn3red-1ucredited@2', '{"pence":1}'),
	(68, -3742822566471422374, 68, 4816627107856256, NULL, 68, 946684800000, 2605775377726194400, 2487859952804745989, 2, 0, 'bankaccount(0)long68creditxyqs6ilz6gsn3red-1wcredited@2', '{"pence":1}'),
	(69, -729124085082985367, 69, 4816627107856256, NULL, 69, 946684800000, 2605775377726194400, 3258062908849443588, 2, 0, 'bankaccount(0)long69creditxyqs6ilz6gsn3red-1xcredited@2', '{"pence":1}'),
	(70, -2461458395844738024, 70, 4816627107856256, NULL, 70, 946684800000, 2605775377726194400, -5287084288173878521, 2, 0, 'bankaccount(0)long70creditxyqs6ilz6gsn3red-1ycredited@2', '{"pence":1}'),
	(71, -8417059500751158159, 71, 4816627107856256, NULL, 71, 946684800000, 2605775377726194400, -769855033061092602, 2, 0, 'bankaccount(0)long71creditxyqs6ilz6gsn3red-1zcredited@2', '{"pence":1}'),
	(73, -890124142310219250, 73, 4816627107856256, NULL, 73, 946684800000, 2605775377726194400, 4962597396972884744, 2, 0, 'bankaccount(0)long73creditxyqs6ilz6gsn3red-21credited@2', '{"pence":1}'),
	(74, 7851026110993475076, 74, 4816627107856256, NULL, 74, 946684800000, 2605775377726194400, -4126241390699425013, 2, 0, 'bankaccount(0)long74creditxyqs6ilz6gsn3red-22credited@2', '{"pence":1}'),
	(75, -6355547351788445000, 75, 4816627107856256, NULL, 75, 946684800000, 2605775377726194400, -3793548027040836854, 2, 0, 'bankaccount(0)long75creditxyqs6ilz6gsn3red-23credited@2', '{"pence":1}'),
	(76, -1503322086126618751, 76, 4816627107856256, NULL, 76, 946684800000, 2605775377726194400, -7755008475396517107, 2, 0, 'bankaccount(0)long76creditxyqs6ilz6gsn3red-24credited@2', '{"pence":1}'),
	(77, -9064065307254854341, 77, 4816627107856256, NULL, 77, 946684800000, 2605775377726194400, 4476723904443372300, 2, 0, 'bankaccount(0)long77creditxyqs6ilz6gsn3red-25credited@2', '{"pence":1}'),
	(78, 3578845983495710984, 78, 4816627107856256, NULL, 78, 946684800000, 2605775377726194400, 4217996826878989071, 2, 0, 'bankaccount(0)long78creditxyqs6ilz6gsn3red-26credited@2', '{"pence":1}'),
	(79, 6192328459410366899, 79, 4816627107856256, NULL, 79, 946684800000, 2605775377726194400, 1839234262345765646, 2, 0, 'bankaccount(0)long79creditxyqs6ilz6gsn3red-27credited@2', '{"pence":1}'),
	(81, -7445152384626363026, 81, 4816627107856256, NULL, 81, 946684800000, 2605775377726194400, 1135678628820472592, 2, 0, 'bankaccount(0)long81creditxyqs6ilz6gsn3red-29credited@2', '{"pence":1}'),
	(83, 3943885421522613604, 83, 4816627107856256, NULL, 83, 946684800000, 2605775377726194400, -1244049903922392302, 2, 0, 'bankaccount(0)long83creditxyqs6ilz6gsn3red-2bcredited@2', '{"pence":1}'),
	(86, -2501262851770433927, 86, 4816627107856256, NULL, 86, 946684800000, 2605775377726194400, -7506952132409896169, 2, 0, 'bankaccount(0)long86creditxyqs6ilz6gsn3red-2ecredited@2', '{"pence":1}'),
	(87, -9196427405598954960, 87, 4816627107856256, NULL, 87, 946684800000, 2605775377726194400, -5363553951791131882, 2, 0, 'bankaccount(0)long87creditxyqs6ilz6gsn3red-2fcredited@2', '{"pence":1}'),
	(89, -2622111483845198843, 89, 4816627107856256, NULL, 89, 946684800000, 2605775377726194400, -3168476194931158248, 2, 0, 'bankaccount(0)long89creditxyqs6ilz6gsn3red-2hcredited@2', '{"pence":1}'),
	(93, -4941193300987752277, 93, 4816627107856256, NULL, 93, 946684800000, 2605775377726194400, 4092283147009970972, 2, 0, 'bankaccount(0)long93creditxyqs6ilz6gsn3red-2lcredited@2', '{"pence":1}'),
	(94, -7734385302989582981, 94, 4816627107856256, NULL, 94, 946684800000, 2605775377726194400, -4524658886542044385, 2, 0, 'bankaccount(0)long94creditxyqs6ilz6gsn3red-2mcredited@2', '{"pence":1}'),
	(95, -2412647923661221951, 95, 4816627107856256, NULL, 95, 946684800000, 2605775377726194400, 8846914911227925278, 2, 0, 'bankaccount(0)long95creditxyqs6ilz6gsn3red-2ncredited@2', '{"pence":1}'),
	(102, -1537349172892970231, 102, 4816627107856256, NULL, 102, 946684800000, 2605775377726194400, -4774122780505877721, 2, 0, 'bankaccount(0)long102creditxyqs6ilz6gsn3red-2ucredited@2', '{"pence":1}'),
	(107, 4038919450742031651, 107, 4816627107856256, NULL, 107, 946684800000, 2605775377726194400, -5183359363391630550, 2, 0, 'bankaccount(0)long107creditxyqs6ilz6gsn3red-2zcredited@2', '{"pence":1}'),
	(110, 5215389112987030459, 110, 4816627107856256, NULL, 110, 946684800000, 2605775377726194400, 5203585830108058415, 2, 0, 'bankaccount(0)long110creditxyqs6ilz6gsn3red-32credited@2', '{"pence":1}'),
	(111, 1508193932184693890, 111, 4816627107856256, NULL, 111, 946684800000, 2605775377726194400, 5074689051191726894, 2, 0, 'bankaccount(0)long111creditxyqs6ilz6gsn3red-33credited@2', '{"pence":1}'),
	(113, 360822581238500569, 113, 4816627107856256, NULL, 113, 946684800000, 2605775377726194400, -8365236144616975568, 2, 0, 'bankaccount(0)long113creditxyqs6ilz6gsn3red-35credited@2', '{"pence":1}'),
	(116, -5828450187250691457, 116, 4816627107856256, NULL, 116, 946684800000, 2605775377726194400, 8163222732647486261, 2, 0, 'bankaccount(0)long116creditxyqs6ilz6gsn3red-38credited@2', '{"pence":1}'),
	(119, -645419587254856631, 119, 4816627107856256, NULL, 119, 946684800000, 2605775377726194400, -4157573546490932426, 2, 0, 'bankaccount(0)long119creditxyqs6ilz6gsn3red-3bcredited@2', '{"pence":1}'),
	(123, 6583556855172469568, 123, 4816627107856256, NULL, 123, 946684800000, 2605775377726194400, -3221525861444824262, 2, 0, 'bankaccount(0)long123creditxyqs6ilz6gsn3red-3fcredited@2', '{"pence":1}'),
	(125, -4258715008887343671, 125, 4816627107856256, NULL, 125, 946684800000, 2605775377726194400, -8472023707498785988, 2, 0, 'bankaccount(0)long125creditxyqs6ilz6gsn3red-3hcredited@2', '{"pence":1}'),
	(131, -5450255906603394420, 131, 4816627107856257, 4969419654928260, 131, 946684800000, 2605775377726194400, 3698048270708822978, 2, 0, 'bankaccount(0)long131creditxyqs6ilz6gsn3red-3ncredited@2', '{"pence":1}'),
	(133, 4373478375361897678, 133, 4816627107856257, 6191873196731568, 133, 946684800000, 2605775377726194400, 8710370930156164036, 2, 0, 'bankaccount(0)long133creditxyqs6ilz6gsn3red-3pcredited@2', '{"pence":1}'),
	(143, -7610869066533577623, 143, 4816627107856257, 6670015744409476, 143, 946684800000, 2605775377726194400, -8493338036755967026, 2, 0, 'bankaccount(0)long143creditxyqs6ilz6gsn3red-3zcredited@2', '{"pence":1}'),
	(156, 8279674240329543142, 156, 4816627107856257, 6281445991955562, 156, 946684800000, 2605775377726194400, 3426472240132707293, 2, 0, 'bankaccount(0)long156creditxyqs6ilz6gsn3red-4ccredited@2', '{"pence":1}'),
	(157, 3139752682929800576, 157, 4816627107856257, 5923752290808672, 157, 946684800000, 2605775377726194400, 170002811962577884, 2, 0, 'bankaccount(0)long157creditxyqs6ilz6gsn3red-4dcredited@2', '{"pence":1}'),
	(161, -8509138680912314577, 161, 4816627107856257, 5966910916261804, 161, 946684800000, 2605775377726194400, -2712463621440875552, 2, 0, 'bankaccount(0)long161creditxyqs6ilz6gsn3red-4hcredited@2', '{"pence":1}'),
	(163, 6260853929338982039, 163, 4816627107856257, 6541119542358292, 163, 946684800000, 2605775377726194400, 5970692582883775458, 2, 0, 'bankaccount(0)long163creditxyqs6ilz6gsn3red-4jcredited@2', '{"pence":1}'),
	(168, -1752565144378038237, 168, 4816627107856257, 5108616739885436, 168, 946684800000, 2605775377726194400, 3671154929257993193, 2, 0, 'bankaccount(0)long168creditxyqs6ilz6gsn3red-4ocredited@2', '{"pence":1}'),
	(179, 5085858613034484154, 179, 4816627107856257, 4723500772466930, 179, 946684800000, 2605775377726194400, 4202820108967007218, 2, 0, 'bankaccount(0)long179creditxyqs6ilz6gsn3red-4zcredited@2', '{"pence":1}'),
	(171, 5632242564181831088, 171, 4816627107856257, 6029354489696224, 171, 946684800000, 2605775377726194400, 5155828151713584106, 2, 0, 'bankaccount(0)long171creditxyqs6ilz6gsn3red-4rcredited@2', '{"pence":1}'),
	(172, -4532068542712857003, 172, 4816627107856257, 5953515856106706, 172, 946684800000, 2605775377726194400, -6602881136012504083, 2, 0, 'bankaccount(0)long172creditxyqs6ilz6gsn3red-4scredited@2', '{"pence":1}'),
	(175, 8141614430965428557, 175, 4816627107856257, 6569532394593014, 175, 946684800000, 2605775377726194400, 3352105057496126446, 2, 0, 'bankaccount(0)long175creditxyqs6ilz6gsn3red-4vcredited@2', '{"pence":1}'),
	(176, 421190985501296280, 176, 4816627107856257, 5737831694186456, 176, 946684800000, 2605775377726194400, -9049854283786693647, 2, 0, 'bankaccount(0)long176creditxyqs6ilz6gsn3red-4wcredited@2', '{"pence":1}'),
	(181, 4911872434918271627, 181, 4816627107856257, 5843235770309914, 181, 946684800000, 2605775377726194400, -3910159232395586572, 2, 0, 'bankaccount(0)long181creditxyqs6ilz6gsn3red-51credited@2', '{"pence":1}'),
	(183, 1847951153697356615, 183, 4816627107856257, 5923007251114158, 183, 946684800000, 2605775377726194400, 753771841962169334, 2, 0, 'bankaccount(0)long183creditxyqs6ilz6gsn3red-53credited@2', '{"pence":1}'),
	(185, 4019980578188611191, 185, 4816627107856257, 6232118934580016, 185, 946684800000, 2605775377726194400, -297115696551635976, 2, 0, 'bankaccount(0)long185creditxyqs6ilz6gsn3red-55credited@2', '{"pence":1}'),
	(188, -2028522826078808301, 188, 4816627107856257, 4852694524499812, 188, 946684800000, 2605775377726194400, -1954156127078263811, 2, 0, 'bankaccount(0)long188creditxyqs6ilz6gsn3red-58credited@2', '{"pence":1}'),
	(193, 7259943982059731182, 193, 4816627107856257, 6583884892029720, 193, 946684800000, 2605775377726194400, 2389069524538807168, 2, 0, 'bankaccount(0)long193creditxyqs6ilz6gsn3red-5dcredited@2', '{"pence":1}'),
	(204, -8971124491166774980, 204, 4816627107856257, 4525302887010198, 204, 946684800000, 2605775377726194400, 4139902772270650253, 2, 0, 'bankaccount(0)long204creditxyqs6ilz6gsn3red-5ocredited@2', '{"pence":1}'),
	(205, -6548895763269368143, 205, 4816627107856257, 6333199882948126, 205, 946684800000, 2605775377726194400, -2050159392152038516, 2, 0, 'bankaccount(0)long205creditxyqs6ilz6gsn3red-5pcredited@2', '{"pence":1}'),
	(206, 4298975113296002268, 206, 4816627107856257, 6668183380781490, 206, 946684800000, 2605775377726194400, 1604737143997518735, 2, 0, 'bankaccount(0)long206creditxyqs6ilz6gsn3red-5qcredited@2', '{"pence":1}'),
	(207, -3240098459886148170, 207, 4816627107856257, 4701066069260430, 207, 946684800000, 2605775377726194400, 7158114855404753806, 2, 0, 'bankaccount(0)long207creditxyqs6ilz6gsn3red-5rcredited@2', '{"pence":1}'),
	(210, -4209851903219671341, 210, 4816627107856257, 6190308982614290, 210, 946684800000, 2605775377726194400, -7083183235620351085, 2, 0, 'bankaccount(0)long210creditxyqs6ilz6gsn3red-5ucredited@2', '{"pence":1}'),
	(212, 7843219477864347117, 212, 4816627107856257, 6009052560581344, 212, 946684800000, 2605775377726194400, 5538890095795950485, 2, 0, 'bankaccount(0)long212creditxyqs6ilz6gsn3red-5wcredited@2', '{"pence":1}'),
	(214, 8128311509733207802, 214, 4816627107856257, 6088721039865922, 214, 946684800000, 2605775377726194400, 8348933536523801495, 2, 0, 'bankaccount(0)long214creditxyqs6ilz6gsn3red-5ycredited@2', '{"pence":1}'),
	(218, 8240085153118588432, 218, 4816627107856257, 6251670884160072, 218, 946684800000, 2605775377726194400, -6062171098775497829, 2, 0, 'bankaccount(0)long218creditxyqs6ilz6gsn3red-62credited@2', '{"pence":1}'),
	(220, -4942604984952826440, 220, 4816627107856257, 5285200848950722, 220, 946684800000, 2605775377726194400, -1215724092094098531, 2, 0, 'bankaccount(0)long220creditxyqs6ilz6gsn3red-64credited@2', '{"pence":1}'),
	(221, -2848064805120907518, 221, 4816627107856257, 6676437102921184, 221, 946684800000, 2605775377726194400, 7147547457740133276, 2, 0, 'bankaccount(0)long221creditxyqs6ilz6gsn3red-65credited@2', '{"pence":1}'),
	(222, -4837301905681181342, 222, 4816627107856257, 5649516347427552, 222, 946684800000, 2605775377726194400, 5173360654892454815, 2, 0, 'bankaccount(0)long222creditxyqs6ilz6gsn3red-66credited@2', '{"pence":1}'),
	(224, -630909492836130444, 224, 4816627107856257, 4503872172272406, 224, 946684800000, 2605775377726194400, 5006300226807976865, 2, 0, 'bankaccount(0)long224creditxyqs6ilz6gsn3red-68credited@2', '{"pence":1}'),
	(225, 954091892000914183, 225, 4816627107856257, 5533497752573774, 225, 946684800000, 2605775377726194400, -2115556234943212640, 2, 0, 'bankaccount(0)long225creditxyqs6ilz6gsn3red-69credited@2', '{"pence":1}'),
	(226, -1578916329929152187, 226, 4816627107856257, 6514102462974078, 226, 946684800000, 2605775377726194400, -6147914734951148637, 2, 0, 'bankaccount(0)long226creditxyqs6ilz6gsn3red-6acredited@2', '{"pence":1}'),
	(227, 130710410458286052, 227, 4816627107856257, 4617208698104756, 227, 946684800000, 2605775377726194400, 1582148094216688546, 2, 0, 'bankaccount(0)long227creditxyqs6ilz6gsn3red-6bcredited@2', '{"pence":1}'),
	(229, -681607497815917315, 229, 4816627107856257, 6716618024794500, 229, 946684800000, 2605775377726194400, -1147364082645937244, 2, 0, 'bankaccount(0)long229creditxyqs6ilz6gsn3red-6dcredited@2', '{"pence":1}'),
	(231, 1727681380223853150, 231, 4816627107856257, 6404466522313356, 231, 946684800000, 2605775377726194400, -4766035911138290778, 2, 0, 'bankaccount(0)long231creditxyqs6ilz6gsn3red-6fcredited@2', '{"pence":1}'),
	(234, -5174028474060665568, 234, 4816627107856257, 5696396812540406, 234, 946684800000, 2605775377726194400, -4879776527856118869, 2, 0, 'bankaccount(0)long234creditxyqs6ilz6gsn3red-6icredited@2', '{"pence":1}'),
	(235, -8194492368216401173, 235, 4816627107856257, 5909237737463382, 235, 946684800000, 2605775377726194400, -5321929589774560342, 2, 0, 'bankaccount(0)long235creditxyqs6ilz6gsn3red-6jcredited@2', '{"pence":1}'),
	(236, 2509468837102692910, 236, 4816627107856257, 5369828748801230, 236, 946684800000, 2605775377726194400, -286942344956554323, 2, 0, 'bankaccount(0)long236creditxyqs6ilz6gsn3red-6kcredited@2', '{"pence":1}'),
	(241, -868775972203459163, 241, 4816627107856257, 6589540889553178, 241, 946684800000, 2605775377726194400, 330416082371793840, 2, 0, 'bankaccount(0)long241creditxyqs6ilz6gsn3red-6pcredited@2', '{"pence":1}'),
	(242, -894517912703624434, 242, 4816627107856257, 5385741057637086, 242, 946684800000, 2605775377726194400, -4904933332424797261, 2, 0, 'bankaccount(0)long242creditxyqs6ilz6gsn3red-6qcredited@2', '{"pence":1}'),
	(244, -8615306672381994933, 244, 4816627107856257, 5560270087834750, 244, 946684800000, 2605775377726194400, -7990919578582985803, 2, 0, 'bankaccount(0)long244creditxyqs6ilz6gsn3red-6scredited@2', '{"pence":1}'),
	(249, 1760202878148818213, 249, 4816627107856257, 5878901167143844, 249, 946684800000, 2605775377726194400, 2911733732695659448, 2, 0, 'bankaccount(0)long249creditxyqs6ilz6gsn3red-6xcredited@2', '{"pence":1}'),
	(251, 7961799965506163377, 251, 4816627107856257, 6279431289120784, 251, 946684800000, 2605775377726194400, -9057886108853414982, 2, 0, 'bankaccount(0)long251creditxyqs6ilz6gsn3red-6zcredited@2', '{"pence":1}'),
	(252, 8309390408593040491, 252, 4816627107856257, 6186362271542048, 252, 946684800000, 2605775377726194400, -1374974882360011843, 2, 0, 'bankaccount(0)long252creditxyqs6ilz6gsn3red-70credited@2', '{"pence":1}'),
	(259, -7080782868374845359, 259, 4816627107856257, 4694928713535906, 259, 946684800000, 2605775377726194400, -642109983984922046, 2, 0, 'bankaccount(0)long259creditxyqs6ilz6gsn3red-77credited@2', '{"pence":1}'),
	(262, 8477296281783148971, 262, 4816627107856257, 5538517871612950, 262, 946684800000, 2605775377726194400, 776277509247914567, 2, 0, 'bankaccount(0)long262creditxyqs6ilz6gsn3red-7acredited@2', '{"pence":1}'),
	(263, -1261310713764193687, 263, 4816627107856257, 6516971442755312, 263, 946684800000, 2605775377726194400, -7492663721108909498, 2, 0, 'bankaccount(0)long263creditxyqs6ilz6gsn3red-7bcredited@2', '{"pence":1}'),
	(265, -6639892203582013190, 265, 4816627107856257, 4583591218714110, 265, 946684800000, 2605775377726194400, -8831773969257803192, 2, 0, 'bankaccount(0)long265creditxyqs6ilz6gsn3red-7dcredited@2', '{"pence":1}'),
	(267, -6275641048431182465, 267, 4816627107856257, 6684215164052704, 267, 946684800000, 2605775377726194400, 2767600067670495818, 2, 0, 'bankaccount(0)long267creditxyqs6ilz6gsn3red-7fcredited@2', '{"pence":1}'),
	(270, -1001890360432347520, 270, 4816627107856257, 6326600253694094, 270, 946684800000, 2605775377726194400, 7239632226581271119, 2, 0, 'bankaccount(0)long270creditxyqs6ilz6gsn3red-7icredited@2', '{"pence":1}'),
	(275, -2160901867240847342, 275, 4816627107856257, 5266278393625614, 275, 946684800000, 2605775377726194400, -1713616934637350318, 2, 0, 'bankaccount(0)long275creditxyqs6ilz6gsn3red-7ncredited@2', '{"pence":1}'),
	(276, 241612865891634573, 276, 4816627107856257, 6348646425317104, 276, 946684800000, 2605775377726194400, -3581222410342837675, 2, 0, 'bankaccount(0)long276creditxyqs6ilz6gsn3red-7ocredited@2', '{"pence":1}'),
	(177, -4086953457901930280, 177, 4816627107856257, 5390130281957730, 177, 946684800000, 2605775377726194400, -7521584716620180496, 2, 0, 'bankaccount(0)long177creditxyqs6ilz6gsn3red-4xcredited@2', '{"pence":1}'),
	(178, -5453492060633523532, 178, 4816627107856257, 4608208646250524, 178, 946684800000, 2605775377726194400, 7275634162874766323, 2, 0, 'bankaccount(0)long178creditxyqs6ilz6gsn3red-4ycredited@2', '{"pence":1}'),
	(180, 2728679228513789233, 180, 4816627107856257, 5339736247833958, 180, 946684800000, 2605775377726194400, 893589228063609845, 2, 0, 'bankaccount(0)long180creditxyqs6ilz6gsn3red-50credited@2', '{"pence":1}'),
	(182, -4838561419187292426, 182, 4816627107856257, 4615594386602790, 182, 946684800000, 2605775377726194400, 1300949524421334007, 2, 0, 'bankaccount(0)long182creditxyqs6ilz6gsn3red-52credited@2', '{"pence":1}'),
	(184, -5002084885266173518, 184, 4816627107856257, 4654817273692064, 184, 946684800000, 2605775377726194400, 4004977882200331257, 2, 0, 'bankaccount(0)long184creditxyqs6ilz6gsn3red-54credited@2', '{"pence":1}'),
	(186, -2327610699063799845, 186, 4816627107856257, 6732508261138542, 186, 946684800000, 2605775377726194400, -103139056315476997, 2, 0, 'bankaccount(0)long186creditxyqs6ilz6gsn3red-56credited@2', '{"pence":1}'),
	(187, 6224518953579396829, 187, 4816627107856257, 6620574554314804, 187, 946684800000, 2605775377726194400, 4388985539426571258, 2, 0, 'bankaccount(0)long187creditxyqs6ilz6gsn3red-57credited@2', '{"pence":1}'),
	(189, 8827122920913034695, 189, 4816627107856257, 4919611589936618, 189, 946684800000, 2605775377726194400, -8066128570514615300, 2, 0, 'bankaccount(0)long189creditxyqs6ilz6gsn3red-59credited@2', '{"pence":1}'),
	(191, 8036320745074766034, 191, 4816627107856257, 5091982015089070, 191, 946684800000, 2605775377726194400, 6538708102338368510, 2, 0, 'bankaccount(0)long191creditxyqs6ilz6gsn3red-5bcredited@2', '{"pence":1}'),
	(195, 2775921619194619114, 195, 4816627107856257, 6603580478130708, 195, 946684800000, 2605775377726194400, -6167961494805228670, 2, 0, 'bankaccount(0)long195creditxyqs6ilz6gsn3red-5fcredited@2', '{"pence":1}'),
	(196, -3688038811080944425, 196, 4816627107856257, 5359812017349714, 196, 946684800000, 2605775377726194400, -2528520806492220539, 2, 0, 'bankaccount(0)long196creditxyqs6ilz6gsn3red-5gcredited@2', '{"pence":1}'),
	(197, -8925470197232146521, 197, 4816627107856257, 5384369911922838, 197, 946684800000, 2605775377726194400, -5173098617802009724, 2, 0, 'bankaccount(0)long197creditxyqs6ilz6gsn3red-5hcredited@2', '{"pence":1}'),
	(198, 3100405301903625712, 198, 4816627107856257, 5325638226517028, 198, 946684800000, 2605775377726194400, -2339725249729735801, 2, 0, 'bankaccount(0)long198creditxyqs6ilz6gsn3red-5icredited@2', '{"pence":1}'),
	(199, -6982862115002474281, 199, 4816627107856257, 5234713508167504, 199, 946684800000, 2605775377726194400, 554962646258471814, 2, 0, 'bankaccount(0)long199creditxyqs6ilz6gsn3red-5jcredited@2', '{"pence":1}'),
	(200, 9129027319317594160, 200, 4816627107856257, 6409936336872534, 200, 946684800000, 2605775377726194400, 6939984989838168969, 2, 0, 'bankaccount(0)long200creditxyqs6ilz6gsn3red-5kcredited@2', '{"pence":1}'),
	(201, -7717407427748048469, 201, 4816627107856257, 6459089908429582, 201, 946684800000, 2605775377726194400, -6041253018906078328, 2, 0, 'bankaccount(0)long201creditxyqs6ilz6gsn3red-5lcredited@2', '{"pence":1}'),
	(202, 396239150576991739, 202, 4816627107856257, 4911418642846652, 202, 946684800000, 2605775377726194400, 1551558813148566411, 2, 0, 'bankaccount(0)long202creditxyqs6ilz6gsn3red-5mcredited@2', '{"pence":1}'),
	(203, -8318802924546319559, 203, 4816627107856257, 5976821433246420, 203, 946684800000, 2605775377726194400, 1830564681880228746, 2, 0, 'bankaccount(0)long203creditxyqs6ilz6gsn3red-5ncredited@2', '{"pence":1}'),
	(208, -3969790543769343635, 208, 4816627107856257, 4907359490333052, 208, 946684800000, 2605775377726194400, 5168813268073501585, 2, 0, 'bankaccount(0)long208creditxyqs6ilz6gsn3red-5scredited@2', '{"pence":1}'),
	(213, -4967410480020428372, 213, 4816627107856257, 4533580384523688, 213, 946684800000, 2605775377726194400, -7325001873048939628, 2, 0, 'bankaccount(0)long213creditxyqs6ilz6gsn3red-5xcredited@2', '{"pence":1}'),
	(216, 1661107581974406253, 216, 4816627107856257, 6434307892383696, 216, 946684800000, 2605775377726194400, -2671134894908189799, 2, 0, 'bankaccount(0)long216creditxyqs6ilz6gsn3red-60credited@2', '{"pence":1}'),
	(217, -8415142108892104940, 217, 4816627107856257, 5214158531086548, 217, 946684800000, 2605775377726194400, 589126078851240856, 2, 0, 'bankaccount(0)long217creditxyqs6ilz6gsn3red-61credited@2', '{"pence":1}'),
	(219, -2144698481533215496, 219, 4816627107856257, 6194369732817614, 219, 946684800000, 2605775377726194400, 6160933344601756570, 2, 0, 'bankaccount(0)long219creditxyqs6ilz6gsn3red-63credited@2', '{"pence":1}'),
	(228, -4039491973840477454, 228, 4816627107856257, 4742804702913430, 228, 946684800000, 2605775377726194400, 6470323555742045093, 2, 0, 'bankaccount(0)long228creditxyqs6ilz6gsn3red-6ccredited@2', '{"pence":1}'),
	(233, 8736302987453619344, 233, 4816627107856257, 5663505248862428, 233, 946684800000, 2605775377726194400, -6561514665307221080, 2, 0, 'bankaccount(0)long233creditxyqs6ilz6gsn3red-6hcredited@2', '{"pence":1}'),
	(254, 1513335969761546096, 254, 4816627107856257, 6256269000798866, 254, 946684800000, 2605775377726194400, -5352724977733282881, 2, 0, 'bankaccount(0)long254creditxyqs6ilz6gsn3red-72credited@2', '{"pence":1}'),
	(257, -4167732013182295649, 257, 4816627107856257, 5813927278775768, 257, 946684800000, 2605775377726194400, -643818113953377728, 2, 0, 'bankaccount(0)long257creditxyqs6ilz6gsn3red-75credited@2', '{"pence":1}'),
	(258, 8603520201851584284, 258, 4816627107856257, 6162269854468756, 258, 946684800000, 2605775377726194400, 4640241757602763331, 2, 0, 'bankaccount(0)long258creditxyqs6ilz6gsn3red-76credited@2', '{"pence":1}'),
	(266, -1451278395782562569, 266, 4816627107856257, 4902587292691982, 266, 946684800000, 2605775377726194400, 3453982510685934155, 2, 0, 'bankaccount(0)long266creditxyqs6ilz6gsn3red-7ecredited@2', '{"pence":1}'),
	(268, -230945827442476224, 268, 4816627107856257, 5749994634980156, 268, 946684800000, 2605775377726194400, -332238208226504115, 2, 0, 'bankaccount(0)long268creditxyqs6ilz6gsn3red-7gcredited@2', '{"pence":1}'),
	(272, 488145375077214019, 272, 4816627107856257, 6679601673430474, 272, 946684800000, 2605775377726194400, 2454089131762438737, 2, 0, 'bankaccount(0)long272creditxyqs6ilz6gsn3red-7kcredited@2', '{"pence":1}'),
	(274, -4602858383119475086, 274, 4816627107856257, 6578537520043228, 274, 946684800000, 2605775377726194400, 1290508098147504723, 2, 0, 'bankaccount(0)long274creditxyqs6ilz6gsn3red-7mcredited@2', '{"pence":1}'),
	(277, 3563368048407333303, 277, 4816627107856257, 5766347701555442, 277, 946684800000, 2605775377726194400, -4675828000055831980, 2, 0, 'bankaccount(0)long277creditxyqs6ilz6gsn3red-7pcredited@2', '{"pence":1}'),
	(279, -8262425219022357495, 279, 4816627107856257, 5948740555552140, 279, 946684800000, 2605775377726194400, -4377472028050402730, 2, 0, 'bankaccount(0)long279creditxyqs6ilz6gsn3red-7rcredited@2', '{"pence":1}'),
	(282, -6769068334926493555, 282, 4816627107856257, 6660854888632110, 282, 946684800000, 2605775377726194400, 5700730098506322523, 2, 0, 'bankaccount(0)long282creditxyqs6ilz6gsn3red-7ucredited@2', '{"pence":1}'),
	(287, 6688454853887113535, 287, 4816627107856257, 5109206873780552, 287, 946684800000, 2605775377726194400, 2131565610710651486, 2, 0, 'bankaccount(0)long287creditxyqs6ilz6gsn3red-7zcredited@2', '{"pence":1}'),
	(293, 1824198383645261093, 293, 4816627107856257, 4541147080211622, 293, 946684800000, 2605775377726194400, -2648157562903932316, 2, 0, 'bankaccount(0)long293creditxyqs6ilz6gsn3red-85credited@2', '{"pence":1}'),
	(298, 4305281945284792064, 298, 4816627107856257, 6131017153181332, 298, 946684800000, 2605775377726194400, 5020628688678998635, 2, 0, 'bankaccount(0)long298creditxyqs6ilz6gsn3red-8acredited@2', '{"pence":1}'),
	(13, 454156908611495500, 343, 7031695546508316, NULL, 1, 946684806000, 706193151392308156, 2377551424242049476, 3, 0, 'bankaccount(0)giveraxfh37yjnsimmzzz-1qopenaxfh37yjnsimmzzz-1qcredited@2', '{"pence":1,"to":"latecomer"}'),
	(324, -6619029048540432488, 348, 4520107980442006, NULL, 2, 946684809000, 2162289057776473673, 7882161902384095284, 2, 0, 'bankaccount(0)poisoneraxfh37yjnsimmzzz-1usendaxfh37yjnsimmzzz-1usent', '{"to":"bob","memo":"fails"}'),
	(15, -7660046155902733931, 348, 8025307758212502, NULL, 6, 946684809000, 0, 5315134119635988412, 3, 0, 'bankaccount(0)bobwow:0ed40c7cb5de162fcc84c08c1a373100creditwow:0ed40c7cb5de162fcc84c08c1a373100credited@2{"correlationId":"axfh37yjnsimmzzz-1t","causationId":"bank.account/(0)/hanging@2","depth":1}', '{"pence":40,"memo":"hangs"}'),
	(190, -2979705688760917088, 190, 4816627107856257, 4769112063974218, 190, 946684800000, 2605775377726194400, 1702055115740468223, 2, 0, 'bankaccount(0)long190creditxyqs6ilz6gsn3red-5acredited@2', '{"pence":1}'),
	(192, 4924311231618686552, 192, 4816627107856257, 5455035615316326, 192, 946684800000, 2605775377726194400, 4490224223605281665, 2, 0, 'bankaccount(0)long192creditxyqs6ilz6gsn3red-5ccredited@2', '{"pence":1}'),
	(194, 6420249367437940751, 194, 4816627107856257, 5898814501147158, 194, 946684800000, 2605775377726194400, -9139308569842625661, 2, 0, 'bankaccount(0)long194creditxyqs6ilz6gsn3red-5ecredited@2', '{"pence":1}'),
	(209, 3652570321842382370, 209, 4816627107856257, 6683047201684198, 209, 946684800000, 2605775377726194400, 8317311706663015312, 2, 0, 'bankaccount(0)long209creditxyqs6ilz6gsn3red-5tcredited@2', '{"pence":1}'),
	(211, -6257557181851527440, 211, 4816627107856257, 6080763927052530, 211, 946684800000, 2605775377726194400, 8019456248671425426, 2, 0, 'bankaccount(0)long211creditxyqs6ilz6gsn3red-5vcredited@2', '{"pence":1}'),
	(215, 508580998763800239, 215, 4816627107856257, 5683567582417968, 215, 946684800000, 2605775377726194400, -7928030640210390122, 2, 0, 'bankaccount(0)long215creditxyqs6ilz6gsn3red-5zcredited@2', '{"pence":1}'),
	(223, 3870388311786518531, 223, 4816627107856257, 6746204612124374, 223, 946684800000, 2605775377726194400, -6565288425436949602, 2, 0, 'bankaccount(0)long223creditxyqs6ilz6gsn3red-67credited@2', '{"pence":1}'),
	(230, -6120535127853562278, 230, 4816627107856257, 4894645430633870, 230, 946684800000, 2605775377726194400, -6148071956523986009, 2, 0, 'bankaccount(0)long230creditxyqs6ilz6gsn3red-6ecredited@2', '{"pence":1}'),
	(232, 9108401028957513782, 232, 4816627107856257, 4977264796284250, 232, 946684800000, 2605775377726194400, 3578499178874590121, 2, 0, 'bankaccount(0)long232creditxyqs6ilz6gsn3red-6gcredited@2', '{"pence":1}'),
	(237, 8942291525320347039, 237, 4816627107856257, 5721435831928048, 237, 946684800000, 2605775377726194400, -2539608346171223124, 2, 0, 'bankaccount(0)long237creditxyqs6ilz6gsn3red-6lcredited@2', '{"pence":1}'),
	(238, -5913593086257806995, 238, 4816627107856257, 4754957324369520, 238, 946684800000, 2605775377726194400, -3220811161706900561, 2, 0, 'bankaccount(0)long238creditxyqs6ilz6gsn3red-6mcredited@2', '{"pence":1}'),
	(239, 7687213290265680847, 239, 4816627107856257, 6251499790403308, 239, 946684800000, 2605775377726194400, -6552539141436288082, 2, 0, 'bankaccount(0)long239creditxyqs6ilz6gsn3red-6ncredited@2', '{"pence":1}'),
	(240, 4425339633552090966, 240, 4816627107856257, 6037221517948302, 240, 946684800000, 2605775377726194400, -3063258360991657039, 2, 0, 'bankaccount(0)long240creditxyqs6ilz6gsn3red-6ocredited@2', '{"pence":1}'),
	(243, -1100252841851579732, 243, 4816627107856257, 5474450844778194, 243, 946684800000, 2605775377726194400, -2213477220094520398, 2, 0, 'bankaccount(0)long243creditxyqs6ilz6gsn3red-6rcredited@2', '{"pence":1}'),
	(245, 5666637950606072770, 245, 4816627107856257, 5918926605741014, 245, 946684800000, 2605775377726194400, 742850161035236276, 2, 0, 'bankaccount(0)long245creditxyqs6ilz6gsn3red-6tcredited@2', '{"pence":1}'),
	(246, 6566468259973310712, 246, 4816627107856257, 4890790009315264, 246, 946684800000, 2605775377726194400, 8071570106235802551, 2, 0, 'bankaccount(0)long246creditxyqs6ilz6gsn3red-6ucredited@2', '{"pence":1}'),
	(247, 8372172654774589396, 247, 4816627107856257, 6345223349682700, 247, 946684800000, 2605775377726194400, 683157180842038198, 2, 0, 'bankaccount(0)long247creditxyqs6ilz6gsn3red-6vcredited@2', '{"pence":1}'),
	(248, -6084712992321192627, 248, 4816627107856257, 6568283574678430, 248, 946684800000, 2605775377726194400, -84597321721392199, 2, 0, 'bankaccount(0)long248creditxyqs6ilz6gsn3red-6wcredited@2', '{"pence":1}'),
	(250, -8657044214988742614, 250, 4816627107856257, 4923878921789880, 250, 946684800000, 2605775377726194400, -2744443926452055109, 2, 0, 'bankaccount(0)long250creditxyqs6ilz6gsn3red-6ycredited@2', '{"pence":1}'),
	(253, -387597394504847103, 253, 4816627107856257, 4706062119134994, 253, 946684800000, 2605775377726194400, -7936737200344345668, 2, 0, 'bankaccount(0)long253creditxyqs6ilz6gsn3red-71credited@2', '{"pence":1}'),
	(255, 7522810727389038091, 255, 4816627107856257, 6669694739449502, 255, 946684800000, 2605775377726194400, -4328842814892223554, 2, 0, 'bankaccount(0)long255creditxyqs6ilz6gsn3red-73credited@2', '{"pence":1}'),
	(256, -3455548330644783561, 256, 4816627107856257, 4744364617634838, 256, 946684800000, 2605775377726194400, 6268562467670512193, 2, 0, 'bankaccount(0)long256creditxyqs6ilz6gsn3red-74credited@2', '{"pence":1}'),
	(260, 6080468566643671794, 260, 4816627107856257, 6749252450549356, 260, 946684800000, 2605775377726194400, 3926007452400144965, 2, 0, 'bankaccount(0)long260creditxyqs6ilz6gsn3red-78credited@2', '{"pence":1}'),
	(261, -8036304190488970064, 261, 4816627107856257, 5159423712238742, 261, 946684800000, 2605775377726194400, 5648317740714873412, 2, 0, 'bankaccount(0)long261creditxyqs6ilz6gsn3red-79credited@2', '{"pence":1}'),
	(264, 8037958288300307779, 264, 4816627107856257, 5666989701971752, 264, 946684800000, 2605775377726194400, 7708937612183523913, 2, 0, 'bankaccount(0)long264creditxyqs6ilz6gsn3red-7ccredited@2', '{"pence":1}'),
	(269, 7158632136191415196, 269, 4816627107856257, 5688328685157646, 269, 946684800000, 2605775377726194400, 6163964431871562316, 2, 0, 'bankaccount(0)long269creditxyqs6ilz6gsn3red-7hcredited@2', '{"pence":1}'),
	(271, -468282010072374189, 271, 4816627107856257, 5353311910983430, 271, 946684800000, 2605775377726194400, 2770737116078461518, 2, 0, 'bankaccount(0)long271creditxyqs6ilz6gsn3red-7jcredited@2', '{"pence":1}'),
	(273, -346431497111917846, 273, 4816627107856257, 5007117055648350, 273, 946684800000, 2605775377726194400, -3371484760548781488, 2, 0, 'bankaccount(0)long273creditxyqs6ilz6gsn3red-7lcredited@2', '{"pence":1}'),
	(278, -3345579893982213169, 278, 4816627107856257, 4740683836995558, 278, 946684800000, 2605775377726194400, -4559951277058370985, 2, 0, 'bankaccount(0)long278creditxyqs6ilz6gsn3red-7qcredited@2', '{"pence":1}'),
	(280, 2018870531173676825, 280, 4816627107856257, 4872262368402568, 280, 946684800000, 2605775377726194400, 3234100998542250585, 2, 0, 'bankaccount(0)long280creditxyqs6ilz6gsn3red-7scredited@2', '{"pence":1}'),
	(285, -8183181132901900154, 285, 4816627107856257, 6202621839008858, 285, 946684800000, 2605775377726194400, -6997160594074185124, 2, 0, 'bankaccount(0)long285creditxyqs6ilz6gsn3red-7xcredited@2', '{"pence":1}'),
	(290, -4474586046662211387, 290, 4816627107856257, 5868732858296036, 290, 946684800000, 2605775377726194400, -172419399945760157, 2, 0, 'bankaccount(0)long290creditxyqs6ilz6gsn3red-82credited@2', '{"pence":1}'),
	(291, 285156231927602535, 291, 4816627107856257, 6603629436759650, 291, 946684800000, 2605775377726194400, 469637455861568098, 2, 0, 'bankaccount(0)long291creditxyqs6ilz6gsn3red-83credited@2', '{"pence":1}'),
	(295, 7927952355072396168, 295, 4816627107856257, 5482833890417598, 295, 946684800000, 2605775377726194400, -6664407143823125914, 2, 0, 'bankaccount(0)long295creditxyqs6ilz6gsn3red-87credited@2', '{"pence":1}'),
	(299, 4090742698228017440, 299, 4816627107856257, 6037650927484198, 299, 946684800000, 2605775377726194400, -8456239058440891798, 2, 0, 'bankaccount(0)long299creditxyqs6ilz6gsn3red-8bcredited@2', '{"pence":1}'),
	(303, -4994641389938065255, 311, 6510939395607508, NULL, 1, 946684806000, 5967825144212669272, -1930863074793471895, 2, 0, 'bankaccount(0)anndecision-0openaxfh37yjnsimmzzz-zcredited@2', '{"pence":1000,"memo":"salary"}'),
	(4, 5125642441148057216, 313, 2747792446664718, NULL, 1, 946684806000, 2159390889933008784, -8444799204298989998, 1, 0, 'bankaccountacmeanndecision-2openaxfh37yjnsimmzzz-11credited@2', '{"pence":7,"memo":"salary"}'),
	(6, -1881414463561032705, 314, 6917100709928346, NULL, 1, 946684806000, -5980476356621843896, 6888978623207801400, 3, 0, 'bankaccount(0)Zoë 100% ''ü''decision-3openaxfh37yjnsimmzzz-12credited@2', '{"pence":9007199254740993,"memo":"<\"é\\\n\u001e😀>"}'),
	(304, -1150709873961510969, 316, 6510939395607509, 6075520303137680, 1, 946684806000, 9050004885803363592, -5026082197585520945, 2, 0, 'bankaccount(0)anndecision-5creditaxfh37yjnsimmzzz-14', ''),
	(305, -6309531107728148104, 317, 6510939395607509, 4696126601175324, 1, 946684806000, 915746119250685582, 1676713544885737166, 2, 0, 'bankaccount(0)anndecision-6sendaxfh37yjnsimmzzz-15{"code":"bank.account.overdrawn","message":"you have 1000","status":422,"rejected":true,"retry":"none","details":{"pence":1000}}', ''),
	(306, -4463748230662493114, 318, 6510939395607509, 6449338062489566, 1, 946684806000, 2605775377726194400, -8603754749306595635, 2, 0, 'bankaccount(0)anndecision-7creditaxfh37yjnsimmzzz-16{"code":"wow.aggregate.version-mismatch","message":"expected version 9, but it is 1","status":409,"rejected":true,"retry":"none"}', ''),
	(281, 2093047965387976074, 281, 4816627107856257, 5289487198030790, 281, 946684800000, 2605775377726194400, -1564810156215578024, 2, 0, 'bankaccount(0)long281creditxyqs6ilz6gsn3red-7tcredited@2', '{"pence":1}'),
	(283, 8418215270888170115, 283, 4816627107856257, 5547539567448798, 283, 946684800000, 2605775377726194400, 3520632942761661018, 2, 0, 'bankaccount(0)long283creditxyqs6ilz6gsn3red-7vcredited@2', '{"pence":1}'),
	(284, -2326526539964963228, 284, 4816627107856257, 6512969074039082, 284, 946684800000, 2605775377726194400, -1048651788425047459, 2, 0, 'bankaccount(0)long284creditxyqs6ilz6gsn3red-7wcredited@2', '{"pence":1}'),
	(286, 5598933211700011043, 286, 4816627107856257, 5947881892296402, 286, 946684800000, 2605775377726194400, 1880688934499439199, 2, 0, 'bankaccount(0)long286creditxyqs6ilz6gsn3red-7ycredited@2', '{"pence":1}'),
	(288, -8881759984306973490, 288, 4816627107856257, 5231996371729164, 288, 946684800000, 2605775377726194400, 4597919656674120289, 2, 0, 'bankaccount(0)long288creditxyqs6ilz6gsn3red-80credited@2', '{"pence":1}'),
	(289, 9114774872238007221, 289, 4816627107856257, 5719111898262916, 289, 946684800000, 2605775377726194400, -2802110717168659872, 2, 0, 'bankaccount(0)long289creditxyqs6ilz6gsn3red-81credited@2', '{"pence":1}'),
	(292, 5010406035726723532, 292, 4816627107856257, 5646353095717256, 292, 946684800000, 2605775377726194400, 7175594182593532517, 2, 0, 'bankaccount(0)long292creditxyqs6ilz6gsn3red-84credited@2', '{"pence":1}'),
	(294, -5755775118544590954, 294, 4816627107856257, 5863863184980772, 294, 946684800000, 2605775377726194400, -6568927942068874649, 2, 0, 'bankaccount(0)long294creditxyqs6ilz6gsn3red-86credited@2', '{"pence":1}'),
	(296, -1924424089658623122, 296, 4816627107856257, 6315152399059334, 296, 946684800000, 2605775377726194400, -6163734396582440343, 2, 0, 'bankaccount(0)long296creditxyqs6ilz6gsn3red-88credited@2', '{"pence":1}'),
	(297, -6613846614710362433, 297, 4816627107856257, 6481831122048784, 297, 946684800000, 2605775377726194400, 6541810181122609768, 2, 0, 'bankaccount(0)long297creditxyqs6ilz6gsn3red-89credited@2', '{"pence":1}'),
	(300, -7392758726049931350, 300, 4816627107856257, 5446387655811094, 300, 946684800000, 2605775377726194400, 5059423646500049517, 2, 0, 'bankaccount(0)long300creditxyqs6ilz6gsn3red-8ccredited@2', '{"pence":1}'),
	(1, 332848840168436129, 301, 178278184146774, NULL, 1, 946684803000, 7626721271223993815, -4269710220216865887, 0, 0, 'bankmember(0)firstjoinjoinaxfh37yjnsimmzzz-1joinedwow.timer{"wait":{"id":"IKADYWZM7HJJP5UQSUJQIRMKMV","node":"C242BKCCZQPEZDZNS5NFXZ2KI4","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"roster"}],"deadline":946684813000}}{"email":"first@example.com","number":100}', '{"email":"first@example.com","number":100}{"slot":"renewal","timer":"renewal","due":962406000000,"body":{},"every":{"rule":"0 0 1 7 *","zone":"Europe/London"}}'),
	(1, 7202745363568052021, 302, 3760325481932396, NULL, 1, 946684803000, -323391105058286447, 3036857090470238922, 1, 0, 'bankmember(0)secondjoinjoinaxfh37yjnsimmzzz-2joinedwow.timer{"wait":{"id":"G7XL3VM75W2YSOUTSYSOBJKMAF","node":"C242BKCCZQPEZDZNS5NFXZ2KI4","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"roster"}],"deadline":946684813000}}{"email":"second@example.com","number":-5}', '{"email":"second@example.com","number":-5}{"slot":"renewal","timer":"renewal","due":962406000000,"body":{},"every":{"rule":"0 0 1 7 *","zone":"Europe/London"}}'),
	(301, 1436396121099765551, 305, 6043447565808068, NULL, 1, 946684803000, 7738514405819068774, 7171265029258518464, 2, 0, 'bankmember(0)unluckyjoinjoinaxfh37yjnsimmzzz-5joinedwow.timer{"wait":{"id":"6LEQGVDPPWLVLQW6EO5RU4DZLT","node":"C242BKCCZQPEZDZNS5NFXZ2KI4","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"roster"}],"deadline":946684813000}}{"email":"unlucky@example.com","number":13}', '{"email":"unlucky@example.com","number":13}{"slot":"renewal","timer":"renewal","due":962406000000,"body":{},"every":{"rule":"0 0 1 7 *","zone":"Europe/London"}}'),
	(302, 3627391670724668842, 309, 6043447565808068, NULL, 2, 946684803000, 0, -6350772092422015900, 2, 0, 'bankmember(0)unluckyaxfh37yjnsimmzzz-9wow.forgetaxfh37yjnsimmzzz-9wow.forgotten', '{}'),
	(2, 8262510484883041101, 304, 3502466705743270, NULL, 1, 946684803000, 0, 6121667542189354382, 1, 2, 'bankmember(0)deletedjoinjoinaxfh37yjnsimmzzz-4wow.erased', '{}'),
	(310, -890755745595607528, 323, 6510939395607508, NULL, 3, 946684806000, 1123600856716963599, 7085274891784004113, 2, 0, 'bankaccount(0)anndecision-11sendaxfh37yjnsimmzzz-1asent{"wait":{"id":"XAVAYBOXQ5SCDKN3JXLM5SWCTT","node":"C242BKCCZQPEZDZNS5NFXZ2KI4","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"transfers"}],"deadline":946684816000}}', '{"pence":200,"to":"nobody"}'),
	(1, -6542027396565349229, 303, 8272350766118214, NULL, 1, 946684803000, 0, -7815704860293118831, 3, 2, 'bankmember(0)forgottenjoinjoinaxfh37yjnsimmzzz-3joinedwow.timer{"wait":{"id":"5SFUK7W3TIELBTGLXN6R3H72IX","node":"C242BKCCZQPEZDZNS5NFXZ2KI4","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"roster"}],"deadline":946684813000}}{"number":1}', '{"number":1}{"slot":"renewal","timer":"renewal","due":962406000000,"body":{},"every":{"rule":"0 0 1 7 *","zone":"Europe/London"}}'),
	(311, -4804580111885743192, 324, 6266687094453565, 6717799987699510, 0, 946684806000, 0, 7436157061236266679, 2, 0, 'bankaccount(0)nobodywow:95931584a72c7682f9f96cc5de3aa31bcreditwow:95931584a72c7682f9f96cc5de3aa31b{"correlationId":"axfh37yjnsimmzzz-1a","causationId":"bank.account/(0)/ann@3","depth":1}{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', ''),
	(3, 7926478001934098724, 308, 3502466705743270, NULL, 2, 946684803000, 0, 853720173528607899, 1, 0, 'bankmember(0)deletedaxfh37yjnsimmzzz-8wow.deleteaxfh37yjnsimmzzz-8wow.deletedwow.timer', '{}{"slot":"renewal","replaces":{"due":962406000000,"version":1}}'),
	(3, 4325988652296675407, 307, 8272350766118214, NULL, 2, 946684803000, 0, -3401045251392490398, 3, 0, 'bankmember(0)forgottenaxfh37yjnsimmzzz-7wow.forgetaxfh37yjnsimmzzz-7wow.forgotten', '{}'),
	(4, 6223818781383585035, 310, 6991316760176874, NULL, 2, 946684804750, 0, 4573471488941878425, 3, 0, 'bankmembergonestrangeraxfh37yjnsimmzzz-qwow.deleteaxfh37yjnsimmzzz-qwow.deletedwow.timer', '{}{"slot":"renewal","replaces":{"due":962406000000,"version":1}}'),
	(2, 5257940497636082490, 306, 6991316760176874, NULL, 1, 946684803000, 0, -5820647852229251700, 3, 2, 'bankmembergonestrangerjoinjoinaxfh37yjnsimmzzz-6wow.erased', '{}'),
	(5, -4308917488714724340, 312, 8025307758212502, NULL, 1, 946684806000, 7537823728404279429, -1203534573413803273, 3, 0, 'bankaccount(0)bobdecision-1openaxfh37yjnsimmzzz-10credited@2', '{"pence":5}'),
	(5, 1023566271192633046, 315, 2988861842409746, NULL, 1, 946684806000, -746102997752254083, -8787817524147762219, 1, 0, 'bankaccount(0)7bff22365084e06d117db4bbdea2aa6cdecision-4openaxfh37yjnsimmzzz-13credited@2', '{"pence":3}'),
	(7, -7015420841150724359, 322, 8025307758212502, NULL, 2, 946684806000, 0, -4899301313184454707, 3, 0, 'bankaccount(0)bobwow:4d900da00269a5952c3793f55c4410f9creditwow:4d900da00269a5952c3793f55c4410f9credited@2{"correlationId":"axfh37yjnsimmzzz-19","causationId":"bank.account/(0)/ann@2","depth":1}', '{"pence":100}'),
	(312, 3239653870906378767, 325, 6510939395607508, NULL, 4, 946684806000, 0, -2271539253276469055, 2, 0, 'bankaccount(0)annwow:bb3d259cddf2ed07d57f4414c29a3ac9refundwow:bb3d259cddf2ed07d57f4414c29a3ac9credited@2{"correlationId":"axfh37yjnsimmzzz-1a","causationId":"bank.account/(0)/ann@3","depth":1}', '{"pence":200}'),
	(9, 1726011645099207525, 333, 7081346718995436, NULL, 1, 946684806000, 7448452762432204850, 9033699919345035202, 3, 0, 'bankaccount(0)payeraxfh37yjnsimmzzz-1hopenaxfh37yjnsimmzzz-1hcredited@2', '{"pence":100}'),
	(3, -3752474586307291919, 334, 1435933946020842, NULL, 1, 946684806000, 7448452762432204850, -3275963911936333887, 0, 0, 'bankaccount(0)refundedaxfh37yjnsimmzzz-1iopenaxfh37yjnsimmzzz-1icredited@2', '{"pence":100}'),
	(307, 6555209219696143884, 319, 6510939395607509, 5105557462183012, 1, 946684806000, 2605775377726194400, -6413556002280433972, 2, 0, 'bankaccount(0)anndecision-8openaxfh37yjnsimmzzz-17{"code":"wow.aggregate.exists","message":"account \"ann\" exists already","status":409,"rejected":true,"retry":"none"}', ''),
	(308, 5772304064189015565, 320, 6266687094453565, 6371072352748122, 0, 946684806000, 2605775377726194400, 7852341419443230387, 2, 0, 'bankaccount(0)nobodydecision-9creditaxfh37yjnsimmzzz-18{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', ''),
	(309, -5262326049975387047, 321, 6510939395607508, NULL, 2, 946684806000, 838240633641063117, 8552478424028165446, 2, 0, 'bankaccount(0)anndecision-10sendaxfh37yjnsimmzzz-19sent{"wait":{"id":"FZQA3VGMV36G2ETAMDITEEG6QE","node":"C242BKCCZQPEZDZNS5NFXZ2KI4","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"transfers"}],"deadline":946684816000}}', '{"pence":100,"to":"bob"}'),
	(8, 4675327535274077506, 326, 8025307758212502, NULL, 3, 946684806000, 8731989033667509784, 4002719366908614359, 3, 0, 'bankaccount(0)bobdecision-12remindaxfh37yjnsimmzzz-1bwow.timer', '{"slot":"reminder/fired","timer":"reminder","due":946684807000,"body":{"key":"fired","seconds":1}}'),
	(313, 2496986562829207841, 327, 6510939395607508, NULL, 5, 946684806000, -1110048856691477573, 5094306633687678429, 2, 0, 'bankaccount(0)anndecision-13remindaxfh37yjnsimmzzz-1cwow.timer', '{"slot":"reminder/cancelled","timer":"reminder","due":946688406000,"body":{"key":"cancelled","seconds":3600}}'),
	(314, 6181856100116140044, 328, 6510939395607508, NULL, 6, 946684806000, -3860906890698654403, 4323661642607138502, 2, 0, 'bankaccount(0)anndecision-14remindaxfh37yjnsimmzzz-1dwow.timer', '{"slot":"reminder/cancelled","replaces":{"due":946688406000,"version":5}}'),
	(315, -6478004888305111011, 329, 6510939395607508, NULL, 7, 946684806000, 3270331123288268446, -6644031181504405160, 2, 0, 'bankaccount(0)anndecision-15remindaxfh37yjnsimmzzz-1ewow.timer', '{"slot":"reminder/overdue","timer":"reminder","due":946692006000,"body":{"key":"overdue","seconds":7200}}'),
	(316, -2310946481129123864, 330, 6510939395607508, NULL, 8, 946684806000, 4670972347788536323, 700315269396339544, 2, 0, 'bankaccount(0)anndecision-16remindaxfh37yjnsimmzzz-1fwow.timer', '{"slot":"reminder/overdue","replaces":{"due":946692006000,"version":7},"timer":"reminder","due":946688406000,"body":{"key":"overdue","seconds":3600}}'),
	(317, -2758919670537332647, 331, 6510939395607508, NULL, 9, 946684806000, 8318788396589046798, 6132963683466902592, 2, 0, 'bankaccount(0)anndecision-17remindaxfh37yjnsimmzzz-1gwow.timer', '{"slot":"reminder/pending","timer":"reminder","due":8830684806000,"body":{"key":"pending","seconds":7884000000}}'),
	(2, 8073724439402793162, 332, 1663251369032028, NULL, 1, 946684806000, -3634354691621271965, -3211773953882074592, 0, 0, 'bankaccount(0)ownedownedopenopjx7v7vflg5jn4zwmvxiayvgccredited@2{"owner":"olive","space":"eu","operator":{"id":"clerk","tenantId":"(0)","actedElsewhere":false},"facts":{"app_id":"till"},"trace":{"traceparent":"00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"}}', '{"pence":9}'),
	(4, 6904310887805946360, 336, 1724727756070190, NULL, 1, 946684806000, 7448452762432204850, 3933106675418474463, 0, 0, 'bankaccount(0)sleeperaxfh37yjnsimmzzz-1kopenaxfh37yjnsimmzzz-1kcredited@2', '{"pence":100}'),
	(10, -4210458886841745416, 337, 7081346718995436, NULL, 2, 946684806000, 3065790705006641722, 2745486732398257173, 3, 0, 'bankaccount(0)payeraxfh37yjnsimmzzz-1lsendaxfh37yjnsimmzzz-1lsent', '{"pence":10,"to":"bob","memo":"fails"}'),
	(11, 8365886235005339256, 338, 8025307758212502, NULL, 4, 946684806000, 0, 3461504305726025878, 3, 0, 'bankaccount(0)bobwow:e239e1f1823be10a41a64fa87f20e41ccreditwow:e239e1f1823be10a41a64fa87f20e41ccredited@2{"correlationId":"axfh37yjnsimmzzz-1l","causationId":"bank.account/(0)/payer@2","depth":1}', '{"pence":10,"memo":"fails"}'),
	(12, 8365886235005339256, 338, 7081346718995436, NULL, 3, 946684806000, -4516710713960574505, 4759449518592949503, 3, 0, 'bankaccount(0)payeraxfh37yjnsimmzzz-1msendaxfh37yjnsimmzzz-1msent', '{"pence":20,"to":"bob"}'),
	(6, -7289271620881277010, 340, 1724727756070190, NULL, 2, 946684806000, -1499537917040071099, 5388420215827774664, 0, 0, 'bankaccount(0)sleeperaxfh37yjnsimmzzz-1oremindaxfh37yjnsimmzzz-1owow.timer', '{"slot":"reminder/fails","timer":"reminder","due":946684807000,"body":{"key":"fails","seconds":1}}'),
	(319, 65542246220948394, 340, 6266687094453565, 4624107323066826, 0, 946684806000, 0, -1314239579116530009, 2, 0, 'bankaccount(0)nobodywow:af3b74a43df47cc020cf2935e89728a1creditwow:af3b74a43df47cc020cf2935e89728a1{"correlationId":"axfh37yjnsimmzzz-1n","causationId":"bank.account/(0)/refunded@2","depth":1}{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', ''),
	(320, -4677731099287760557, 342, 4520107980442006, NULL, 1, 946684806000, -5457658681909389091, 2719867651124049009, 2, 0, 'bankaccount(0)poisoneraxfh37yjnsimmzzz-1popenaxfh37yjnsimmzzz-1pcredited@2', '{"pence":50,"memo":"poisons"}'),
	(318, -1090080631168514325, 335, 5746259597434258, NULL, 1, 946684806000, 7448452762432204850, -4089349950938732608, 2, 0, 'bankaccount(0)hangingaxfh37yjnsimmzzz-1jopenaxfh37yjnsimmzzz-1jcredited@2', '{"pence":100}'),
	(7, 3666438092098954363, 341, 1435933946020842, NULL, 3, 946684806000, 0, -3250892210245697876, 0, 0, 'bankaccount(0)refundedwow:42e3f5e7b1fee5d9c31a38e3333ea8f1refundwow:42e3f5e7b1fee5d9c31a38e3333ea8f1credited@2{"correlationId":"axfh37yjnsimmzzz-1n","causationId":"bank.account/(0)/refunded@2","depth":1}', '{"pence":30,"memo":"fails"}'),
	(16, -2235958844111365852, 349, 8025307758212503, 8550870187330230, 6, 946684809000, 0, 5263023357443446446, 3, 0, 'bankaccount(0)bobwow:e5fc2220f8db50b03f1a3f170519cf20creditwow:e5fc2220f8db50b03f1a3f170519cf20{"correlationId":"axfh37yjnsimmzzz-1u","causationId":"bank.account/(0)/poisoner@2","depth":1}', ''),
	(5, -5996175370427047230, 339, 1435933946020842, NULL, 2, 946684806000, -7625285008408655710, -8639772802764620032, 0, 0, 'bankaccount(0)refundedaxfh37yjnsimmzzz-1nsendaxfh37yjnsimmzzz-1nsent', '{"pence":30,"to":"nobody","memo":"fails"}'),
	(321, 4254669018613844357, 344, 4670154050682105, 6414540644497790, 0, 946684806000, 0, -9185844082021230933, 2, 0, 'bankaccount(0)latecomerwow:b5b843cf6e193efafeff3bf3d52b45abcreditwow:b5b843cf6e193efafeff3bf3d52b45ab{"correlationId":"axfh37yjnsimmzzz-1q","causationId":"bank.account/(0)/giver@1","depth":1}{"code":"wow.aggregate.not-found","message":"there is no account \"latecomer\"","status":404,"rejected":true,"retry":"none"}', ''),
	(323, 7515753481342551849, 347, 4670154050682105, 5321977453809678, 0, 946684809000, 0, 3331987476838356648, 2, 0, 'bankaccount(0)latecomerwow:b5b843cf6e193efafeff3bf3d52b45ab.1creditwow:b5b843cf6e193efafeff3bf3d52b45ab.1{"correlationId":"axfh37yjnsimmzzz-1q","causationId":"bank.account/(0)/giver@1","depth":1}{"code":"wow.aggregate.not-found","message":"there is no account \"latecomer\"","status":404,"rejected":true,"retry":"none"}', ''),
	(14, -2001081510786834781, 345, 8025307758212502, NULL, 5, 946684807000, 0, 656534489543669600, 3, 0, 'bankaccount(0)bobwow:timer/3/reminder/firedwow.timer.reminderaxfh37yjnsimmzzz-1sremindedcredited@2{"correlationId":"axfh37yjnsimmzzz-1b","causationId":"bank.account/(0)/bob@3"}', '{"key":"fired","seconds":1}{"pence":1}'),
	(322, 521642416497511663, 346, 5746259597434258, NULL, 2, 946684809000, -4427938979393032748, -846729716164486121, 2, 0, 'bankaccount(0)hangingaxfh37yjnsimmzzz-1tsendaxfh37yjnsimmzzz-1tsent', '{"pence":40,"to":"bob","memo":"hangs"}');


INSERT INTO troupe.snapshots VALUES
	(2, '\x62616e6b006163636f756e7400283029006c6f6e6700', 300, -286450350080944619, '\x00ac0280d8bed6c61b00000000000f7b2262616c616e6365223a3330307d40725d72c6ce591f00c6e34c003062c304288ac7053cd062051805ef0966788a0a3a028d0aa645f90aaae34d0d1494360d96f020132cceb613064b7715dae6a01a0285f71c1cde1a1fb8e2942004fe8e2258a19326608eb426f22f912bc23ccc30c8aace3098d72132ec331d36e086503b904c8d3caa02343dc096c83e36f3f53d6c19ce3cfa2770417e1e703cf6327143424fed423af58a45ba8dca46f68dd4464c68f3475690994294b6c84b4078314e1e2bd75354013556f8f8995760910b58985b5959b05c545b72f5805d88e20a5f4c6108644eda2b647e20f168b00a13693cdf67688c2bae6be89e366f12a6ec71c8e591721443f975f616bc76f4d76a78ea41fd7bcc2b837ccafe277dd4bfb97b5a1ba38096254f81ee425b821e8af182b6cb1683744b798292b9998602b2df8a2496569286d00d92fc8f5a9460273f943268ab93766a0895c87be698aea9af97f4b2d79ada8f069bfe32c2a2ba9891a39c045ba30a7df3a6e0a5a0a840b713a9a2e8e9aa08dfc0af3e2171b06a3932b2cedbd7b328d72ab392475db5423dceb50e9ebbb538c56fbba628f6bbea118bbdcabccdc15ca724c514f4d7c7844c88c8bc18ffc9266d46ca26ef19cde2c753ce380d01d0c2389ed1c26e6dd1744698d106d88dd1708062d5e84ca7d606f543d91a3064d93e71bfdb0ca3f0e002b5d7e2fe463fe3d853d1e4b06ba9e75a6c6fe89e6df3e90c2416eaa621c0eaf6d710eafa70e3ee166a93ef300ac4f0d62ca9ee4a95eef2feef41f44e7bcef4b0b010f6da7f69f8962e88f914c0e4f9dc812bfb5a0fbffca689d0fdec02f1ffde975400fb8ee5022fe19a0391fe8e04ad2971062d14670a49efb00c1fee180d8ba6b30f7750cc10f7431111d54cb4133545d014751786158fae00176ba6331757fa971af33ea31c7be4e51ebf01f31f397b3622a1687b2633e7a6295d63d22aaf73962b3db3832cf95b8b2ddb220b2bf74e812fdf03e22915ca5733990743331f64cf35f9087a36bfe0003775e5583a6fe9373ac531663cfd72063d31ce4b3d5383754135dffe42c9823443ff93eb44b5f9c1455143ed43d9f9fe470fe013443d222e496145804ad92ff54ad514014c37a83e4dd1399d4e8de2974f9b44a350695f5551e747694b51446e5387814f549f011a57c7c40858c395225a77b1925a335cd25c974ca85cddeb705c7db9165f4d35ec5f0b300b5fdf23615aef8e0363ef332b6457b54e654119aa601d8ec6677b7dc2691542516d0beed86ed79c28702dfa177133122572f79ed3780fb4ea7971a6157ae7eb047d455cf8801306f0820be9df847f8d448bc91d458cfbd2868dc591838e3589a88f3de9c28e812e2c8cff57c193755c3b953568c696cd0e1e99434acc9a6131bd9b130cc999cb648d9e69e4b3a0032c3ea1bb0fa7a463ea41a67bc92ca74150eea99dbbbbad51890eaec739c1ae830d13b27f6c7ab6e31fd0b7bb8d61b665041dbbe384ebbcfd7128bd27a268bef3214dbeefa015c2f518fac277b67ac487d915c5513d4bc63153c9c6d334b1c6fb5004c8275980cd2d333ece31c847d5e3284fd665fc54d86170cbd9e51772e3277c19e7cf5703e7296789e95df563ee17e8a3f1f59a88f13ff366f301c4abf49bfaabf6675b12f7a117bff6976d8af9b3248df9470dbbf9418cc0fc8774adf9a765fdf8cfb820920e9a075d8c88c8');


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


