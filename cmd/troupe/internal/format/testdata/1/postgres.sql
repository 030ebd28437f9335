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


CREATE FUNCTION troupe.admit(store text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        RAISE 'the server is a standby, whose data may be stale';
    ELSIF current_setting('fsync') = 'off' THEN
        RAISE 'the server runs with fsync off, so it could lose what it has acknowledged';
    ELSIF NOT EXISTS (SELECT FROM label WHERE id = store) THEN
        RAISE 'the schema holds another store than the one that was opened';
    END IF;
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    IF current_setting('synchronous_standby_names') <> '' THEN
        PERFORM set_config('client_min_messages', 'warning', true); -- a cancelled wait for the standby is only a warning
    END IF;
END $$;


CREATE FUNCTION troupe.append(store text, written integer[], partitions smallint[], bases bigint[], base_tokens bigint[], tokens bigint[], touched_ends integer[], touched bigint[], appends smallint[], offsets integer[], aggregate_keys bigint[], request_keys bigint[], versions bigint[], times bigint[], digests bigint[], checksums bigint[], contexts text[], aggregates text[], tenants text[], ids text[], commands text[], command_ids text[], request_ids text[], origins text[], rejections text[], names text[], data text[], snapshot_appends smallint[], snapshot_offsets integer[], snapshot_aggregates bytea[], shapes bigint[], states bytea[], OUT starts bigint[], OUT start_tokens bigint[]) RETURNS record
    LANGUAGE plpgsql
    SET search_path TO 'troupe', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    PERFORM admit(store);
    PERFORM take_locks(store, written);

    SELECT array_agg(CASE
               WHEN coalesce(head.position, 0) = bases[n] AND coalesce(head.token, 0) = base_tokens[n] THEN bases[n]
               WHEN is_unchanged(partitions[n], bases[n], base_tokens[n], touched[coalesce(touched_ends[n - 1], 0) + 1:touched_ends[n]]) THEN head.position
               ELSE -1 END ORDER BY n),
           array_agg(coalesce(head.token, 0) ORDER BY n)
    INTO starts, start_tokens
    FROM generate_series(1, cardinality(partitions)) n
    LEFT JOIN LATERAL (
        SELECT position, token FROM records WHERE partition = partitions[n] AND position >= bases[n] ORDER BY position DESC LIMIT 1
    ) head ON true;

    IF cardinality(appends) > 0 THEN
        INSERT INTO records
        SELECT starts[n] + "offset", tokens[n], aggregate_key, request_key, version, unix_ms, digest, checksum, partitions[n],
               context, aggregate, tenant, id, command, command_id, request_id, origin, rejection, event_names, event_data
        FROM (SELECT unnest(appends) AS n, unnest(offsets) AS "offset", unnest(aggregate_keys) AS aggregate_key,
                     unnest(request_keys) AS request_key, unnest(versions) AS version, unnest(times) AS unix_ms,
                     unnest(digests) AS digest, unnest(checksums) AS checksum,
                     unnest(contexts) AS context, unnest(aggregates) AS aggregate,
                     unnest(tenants) AS tenant, unnest(ids) AS id, unnest(commands) AS command, unnest(command_ids) AS command_id,
                     unnest(request_ids) AS request_id, unnest(origins) AS origin, unnest(rejections) AS rejection,
                     unnest(names) AS event_names, unnest(data) AS event_data) r
        WHERE starts[n] >= 0;
    END IF;

    IF cardinality(snapshot_appends) > 0 THEN
        INSERT INTO snapshots
        SELECT partitions[n], s.aggregate, starts[n] + "offset", s.shape, s.state
        FROM unnest(snapshot_appends, snapshot_offsets, snapshot_aggregates, shapes, states) s (n, "offset", aggregate, shape, state)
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


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE troupe.records (
    "position" bigint NOT NULL,
    token bigint NOT NULL,
    aggregate_key bigint NOT NULL,
    request_key bigint,
    version bigint NOT NULL,
    unix_ms bigint NOT NULL,
    digest bigint NOT NULL,
    checksum bigint NOT NULL,
    partition smallint NOT NULL,
    context text NOT NULL,
    aggregate text NOT NULL,
    tenant text NOT NULL,
    id text NOT NULL,
    command text NOT NULL,
    command_id text NOT NULL,
    request_id text NOT NULL,
    origin text NOT NULL,
    rejection text NOT NULL,
    event_names text NOT NULL,
    event_data text NOT NULL
);


CREATE FUNCTION troupe.decided(keys bigint[], request_ends integer[], request_ids text[], request_keys bigint[]) RETURNS TABLE(query bigint, record troupe.records)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'troupe', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT q.n, found.r
    FROM unnest(keys, 0 || request_ends, request_ends) WITH ORDINALITY q (key, after, last, n),
    LATERAL (
        (SELECT r FROM records r WHERE r.aggregate_key = q.key AND r.request_id = ANY (request_ids[q.after + 1:q.last]) OFFSET 0)
        UNION ALL
        (SELECT r FROM records r WHERE r.request_key = ANY (request_keys[q.after + 1:q.last]) OFFSET 0)
    ) found
    WHERE q.last > q.after;
END $$;


CREATE TABLE troupe.cells (
    key text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    checksum bigint NOT NULL,
    value bytea NOT NULL
)
WITH (fillfactor='70');


CREATE FUNCTION troupe.get_cells(store text, keys text[]) RETURNS SETOF troupe.cells
    LANGUAGE plpgsql STABLE
    SET search_path TO 'troupe', 'pg_temp'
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


CREATE FUNCTION troupe.heads(store text, partitions smallint[], confirmed bigint[]) RETURNS TABLE(partition smallint, "position" bigint, token bigint)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'troupe', 'pg_temp'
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
    SELECT p, head.position, head.token
    FROM unnest(partitions) p,
         LATERAL (SELECT r.position, r.token FROM records r WHERE r.partition = p ORDER BY r.position DESC LIMIT 1) head;
END $$;


CREATE FUNCTION troupe.histories(partitions smallint[], names bytea[], shapes bigint[], afters bigint[], keys bigint[], contexts text[], aggregates text[], tenants text[], ids text[], limits bigint[], page_bytes integer) RETURNS TABLE(query bigint, record troupe.records)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'troupe', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT q.n, page.r
    FROM unnest(partitions, names, shapes, afters, keys, contexts, aggregates, tenants, ids, limits)
         WITH ORDINALITY q (partition, name, shape, after, key, context, aggregate, tenant, id, most, n),
    LATERAL (SELECT greatest(q.after, (SELECT s.position FROM snapshots s
                                       WHERE s.partition = q.partition AND s.aggregate = q.name AND s.shape = q.shape)) AS after OFFSET 0) start,
    LATERAL (
        SELECT own.r, sum(own.weight) OVER (ORDER BY own.position ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS before
        FROM (VALUES (q.key), (q.key + 1)) half (key),
             LATERAL (SELECT r, r.position, weight(r) FROM records r
                      WHERE r.aggregate_key = half.key AND r.position + 0 > start.after
                        AND (r.context, r.aggregate, r.tenant, r.id) = (q.context, q.aggregate, q.tenant, q.id)
                      ORDER BY r.position + 0 LIMIT q.most) own
        ORDER BY own.position LIMIT q.most
    ) page
    WHERE coalesce(page.before, 0) <= page_bytes;
END $$;


CREATE FUNCTION troupe.is_unchanged(log smallint, base bigint, base_token bigint, aggregates bigint[]) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN coalesce((SELECT token FROM records WHERE partition = log AND position = base), CASE base WHEN 0 THEN 0 END)
               IS NOT DISTINCT FROM base_token
       AND NOT EXISTS (SELECT FROM records
                       WHERE aggregate_key = ANY (aggregates || ARRAY(SELECT unnest(aggregates) + 1)) AND position + 0 > base);
END $$;


CREATE FUNCTION troupe.list_cells(store text, prefix text, after text, most bigint, room integer) RETURNS SETOF troupe.cells
    LANGUAGE plpgsql STABLE
    SET search_path TO 'troupe', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
DECLARE
    cell cells;
BEGIN
    PERFORM admit(store);
    -- The keys with the prefix come first, if there are any, so the scan needs no upper bound.
    FOR cell IN SELECT * FROM cells WHERE key >= prefix AND key > after ORDER BY key LIMIT most LOOP
        EXIT WHEN NOT starts_with(cell.key, prefix);
        RETURN NEXT cell;
        room := room - octet_length(cell.value);
        EXIT WHEN room < 0;
    END LOOP;
END $$;


CREATE FUNCTION troupe.snapshots(partitions smallint[], names bytea[], shapes bigint[], afters bigint[]) RETURNS TABLE(query bigint, "position" bigint, data bytea)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'troupe', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT q.n, found.*
    FROM unnest(partitions, names, shapes, afters) WITH ORDINALITY q (partition, name, shape, after, n),
         LATERAL (SELECT s.position, s.data FROM snapshots s
                  WHERE s.partition = q.partition AND s.aggregate = q.name AND s.shape = q.shape AND s.position > q.after LIMIT 1) found;
END $$;


CREATE FUNCTION troupe.swap(store text, keys text[], revisions bigint[], checksums bigint[], "values" bytea[], formers bytea[], OUT conflict text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'troupe', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    PERFORM admit(store);
    PERFORM take_locks(store, ARRAY(SELECT DISTINCT -1 - (hashtext(key) & 255) FROM unnest(keys) key ORDER BY 1));

    SELECT new.key INTO conflict
    FROM unnest(keys, revisions, formers) new (key, revision, former)
    LEFT JOIN LATERAL (SELECT * FROM cells WHERE key = new.key LIMIT 1) c ON true
    WHERE (new.revision <> -1 OR new.former IS NOT NULL)
      AND (new.revision NOT IN (-1, coalesce(c.revision, 0)) OR new.former <> coalesce(c.value, ''))
    LIMIT 1;
    IF FOUND THEN
        RETURN;
    END IF;

    INSERT INTO cells
    SELECT key, 1, checksum, value FROM unnest(keys, checksums, "values") new (key, checksum, value) WHERE value IS NOT NULL
    ON CONFLICT (key) DO UPDATE SET revision = cells.revision + 1, checksum = excluded.checksum, value = excluded.value;
    DELETE FROM cells WHERE key = ANY (ARRAY(SELECT key FROM unnest(keys, "values") new (key, value) WHERE value IS NULL));
END $$;


CREATE FUNCTION troupe.tail(log smallint, first bigint, most bigint, page_bytes integer) RETURNS TABLE(query bigint, record troupe.records)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'troupe', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT 1::bigint, page.r
    FROM (SELECT r, sum(weight(r)) OVER (ORDER BY r.position ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS before
          FROM records r WHERE r.partition = log AND r.position >= first ORDER BY r.position LIMIT most) page
    WHERE coalesce(page.before, 0) <= page_bytes;
END $$;


CREATE FUNCTION troupe.take_locks(store text, numbers integer[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM take_turn(hashtextextended(store, 0) # n, '1 s') FROM unnest(numbers) n
    WHERE NOT pg_try_advisory_xact_lock(hashtextextended(store, 0) # n);
END $$;


CREATE FUNCTION troupe.take_turn(key bigint, patience interval) RETURNS void
    LANGUAGE plpgsql
    SET lock_timeout TO '400ms'
    AS $$
BEGIN
    LOOP
        BEGIN
            PERFORM pg_advisory_xact_lock(key);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_stat_clear_snapshot();
            PERFORM pg_terminate_backend(pid)
            FROM pg_locks l JOIN pg_stat_activity holder USING (pid)
            WHERE l.locktype = 'advisory' AND l.granted AND l.objsubid = 1 AND l.classid::bigint << 32 | l.objid::bigint = key
              AND holder.datname = current_database() AND holder.usename = current_user
              AND holder.wait_event_type = 'Client' AND holder.state_change < clock_timestamp() - patience;
        END;
    END LOOP;
END $$;


CREATE FUNCTION troupe.unless_conflict(conflict text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF conflict IS NOT NULL THEN
        RAISE serialization_failure USING MESSAGE = 'another node has changed the cell ' || conflict;
    END IF;
END $$;


CREATE FUNCTION troupe.weight(r troupe.records) RETURNS integer
    LANGUAGE sql IMMUTABLE
    RETURN ((octet_length((r).event_data) + octet_length((r).origin)) + octet_length((r).rejection));


CREATE TABLE public.ledger (
    pence bigint
);


CREATE VIEW troupe.events AS
 SELECT r.context,
    r.aggregate,
    r.tenant,
    r.id,
    r.version,
    e.number,
    e.name,
    (e.data)::json AS data,
    to_timestamp((((r.unix_ms)::numeric / 1000.0))::double precision) AS "time",
    r.command,
    r.command_id,
    r.request_id,
    (NULLIF(r.origin, ''::text))::json AS origin,
    r.partition,
    r."position"
   FROM troupe.records r,
    LATERAL UNNEST(string_to_array(r.event_names, chr(30)), string_to_array(r.event_data, chr(30))) WITH ORDINALITY e(name, data, number);


CREATE TABLE troupe.label (
    format integer NOT NULL,
    id text NOT NULL,
    partitions integer NOT NULL
);


CREATE TABLE troupe.snapshots (
    partition smallint NOT NULL,
    aggregate bytea NOT NULL,
    "position" bigint NOT NULL,
    shape bigint NOT NULL,
    data bytea NOT NULL
)
WITH (fillfactor='70');


INSERT INTO public.ledger VALUES
	(100),
	(200),
	(10),
	(20),
	(30),
	(40),
	(0);


INSERT INTO troupe.cells VALUES
	('projection/bank/ledger', 1, 4203375897682804819, '\x7b227265766973696f6e223a312c227461626c6573223a747275657d'),
	('subscription/bank/transfers/0001/', 2, -1408292467658996372, '\x7b22706f736974696f6e223a327d'),
	('subscription/bank/memos@000000002.000001/0002/', 8, 3004763573474166583, '\x7b22706f736974696f6e223a3332327d'),
	('subscription/wow/timers/0001/', 2, 3552585502399992402, '\x7b22706f736974696f6e223a327d'),
	('subscription/wow/timers/0003/', 4, 2226581463430894967, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/gifts/0003/', 6, -3397630216523787815, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/transfers/0003/', 5, -5183738595700780802, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/ledger@000000001.000000/0001/', 2, -5704446414958790616, '\x7b22706f736974696f6e223a327d'),
	('subscription/bank/ledger@000000001.000000/0000/', 3, 2124015812229475304, '\x7b22706f736974696f6e223a367d'),
	('subscription/wow/timers/0000/', 3, -8308156838239669359, '\x7b22706f736974696f6e223a367d'),
	('subscription/bank/transfers/0003/bank.account/(0)/payer', 1, 110988141196886729, '\x7b22737562736372697074696f6e223a2262616e6b2f7472616e7366657273222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a227061796572227d2c2276657273696f6e223a322c22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30335a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30335a222c2266726f6d223a362c227468726f756768223a377d'),
	('subscription/wow/timers/0000/bank.account/(0)/sleeper', 1, 7706052699298330143, '\x7b22737562736372697074696f6e223a22776f772f74696d657273222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22736c6565706572227d2c2276657273696f6e223a322c22636f6465223a22776f772e636f6d6d616e642e6661696c6564222c22726561736f6e223a22776f772e74696d65722e72656d696e6465722f6661696c7320666f72205c22736c65657065725c223a20776f772e636f6d6d616e642e6661696c65643a207468652068616e646c6572206f6620776f772e74696d65722e72656d696e646572206661696c6564222c2273696e6365223a22323030302d30312d30315430303a30303a30345a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30345a222c2266726f6d223a352c227468726f756768223a302c2274696d657273223a5b7b22647565223a3934363638343830343030302c22706f736974696f6e223a352c226576656e74223a307d5d7d'),
	('row/bank/memos@000000002.000001/(0)/salary', 1, -6937516226643839821, '\x7b2270656e6365223a313030307d'),
	('subscription/bank/gifts/0002/', 4, -8684754689969846952, '\x7b22706f736974696f6e223a3332327d'),
	('subscription/bank/transfers/0000/', 2, 3677561081848654344, '\x7b22706f736974696f6e223a367d'),
	('row/bank/memos@000000002.000001/acme/salary', 1, -8077246103511150927, '\x7b2270656e6365223a377d'),
	('subscription/bank/transfers/0000/bank.account/(0)/refunded', 1, 3405630555598998677, '\x7b22737562736372697074696f6e223a2262616e6b2f7472616e7366657273222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22726566756e646564227d2c2276657273696f6e223a322c22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30335a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30335a222c2266726f6d223a342c227468726f756768223a347d'),
	('row/bank/memos@000000002.000001/(0)/<"é\
😀>', 1, -2137024219063943885, '\x7b2270656e6365223a393030373139393235343734303939337d'),
	('subscription/bank/memos@000000002.000001/0001/', 3, 7251041780849917918, '\x7b22706f736974696f6e223a327d'),
	('subscription/bank/memos@000000002.000001/0000/', 5, -8662633017970146043, '\x7b22706f736974696f6e223a367d'),
	('row/bank/memos@000000002.000001/(0)/fails', 2, -8784792102221951391, '\x7b2270656e6365223a34307d'),
	('subscription/bank/ledger@000000001.000000/0003/', 6, -4945150102924697834, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/memos@000000002.000001/0002/bank.account/(0)/poisoner', 1, 1555068871159682067, '\x7b22737562736372697074696f6e223a2262616e6b2f6d656d6f7340322e31222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2276657273696f6e223a312c22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30335a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30335a222c2266726f6d223a3331382c227468726f756768223a3331387d'),
	('subscription/wow/timers/0002/', 4, 1212461921181533101, '\x7b22706f736974696f6e223a3332327d'),
	('subscription/bank/gifts/0001/', 2, 1982537956905588071, '\x7b22706f736974696f6e223a327d'),
	('subscription/bank/gifts/0000/', 2, 2043496685573110531, '\x7b22706f736974696f6e223a367d'),
	('projection/bank/memos', 5, 4039769193249782536, '\x7b227265766973696f6e223a322c2272656275696c64223a312c2272656275696c64696e67223a747275657d'),
	('doorbell', 4, 1333064095172393418, '\x7b7d'),
	('subscription/bank/transfers/0002/', 4, 2504271252326750803, '\x7b22706f736974696f6e223a3332302c226265796f6e64223a5b3332325d7d'),
	('subscription/bank/ledger@000000001.000000/0002/', 7, 1591950859359025055, '\x7b22706f736974696f6e223a3332327d'),
	('subscription/bank/memos@000000002.000001/0003/', 9, 7203092005644112431, '\x7b22706f736974696f6e223a31327d'),
	('timer/0002/00000000946688403000/bank.account/(0)/ann@8/reminder/overdue', 1, 1637925402940258318, '\x7b22647565223a3934363638383430333030302c22706f736974696f6e223a3331342c226576656e74223a302c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22616e6e227d2c2276657273696f6e223a382c22636f6d6d616e644964223a2236776472686a32786936787a6e6a76762d68222c226368616e6765223a7b22736c6f74223a2272656d696e6465722f6f766572647565222c227265706c61636573223a7b22647565223a3934363639323030333030302c2276657273696f6e223a377d2c2274696d6572223a2272656d696e646572222c22647565223a3934363638383430333030302c22626f6479223a7b226b6579223a226f766572647565222c227365636f6e6473223a333630307d7d7d'),
	('timer/0002/00000008830684803000/bank.account/(0)/ann@9/reminder/pending', 1, -1294508048175699608, '\x7b22647565223a383833303638343830333030302c22706f736974696f6e223a3331352c226576656e74223a302c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22616e6e227d2c2276657273696f6e223a392c22636f6d6d616e644964223a2236776472686a32786936787a6e6a76762d69222c226368616e6765223a7b22736c6f74223a2272656d696e6465722f70656e64696e67222c2274696d6572223a2272656d696e646572222c22647565223a383833303638343830333030302c22626f6479223a7b226b6579223a2270656e64696e67222c227365636f6e6473223a373838343030303030307d7d7d'),
	('subscription/bank/gifts/0003/bank.account/(0)/giver', 3, 6432858860856331563, '\x7b22737562736372697074696f6e223a2262616e6b2f6769667473222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a226769766572227d2c2276657273696f6e223a312c22636f6465223a22776f772e6167677265676174652e6e6f742d666f756e64222c22726561736f6e223a2262616e6b2e6163636f756e742e63726564697420666f72205c226c617465636f6d65725c223a20776f772e6167677265676174652e6e6f742d666f756e643a207468657265206973206e6f206163636f756e74205c226c617465636f6d65725c22222c2273696e6365223a22323030302d30312d30315430303a30303a30335a222c2272657472696573223a302c2266726f6d223a392c227468726f756768223a392c2272656a656374656443616c6c223a22776f773a3438393232626462653166656631633038643034383737393232306330613761222c2267656e65726174696f6e73223a7b22776f773a3438393232626462653166656631633038643034383737393232306330613761223a317d7d'),
	('subscription/bank/memos@000000002.000002/0002/', 2, -8368854378204175561, '\x7b22706f736974696f6e223a3332327d'),
	('subscription/bank/memos@000000002.000002/0000/', 2, -5595875864962777580, '\x7b22706f736974696f6e223a367d'),
	('subscription/bank/memos@000000002.000002/0001/', 2, 2581155389912213155, '\x7b22706f736974696f6e223a327d'),
	('subscription/bank/memos@000000002.000002/0003/', 2, 1803293687365300135, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/memos@000000002.000002/0002/bank.account/(0)/poisoner', 1, 2895128061186437843, '\x7b22737562736372697074696f6e223a2262616e6b2f6d656d6f7340322e32222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2276657273696f6e223a312c22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30365a222c2266726f6d223a3331382c227468726f756768223a3331387d'),
	('row/bank/memos@000000002.000002/(0)/salary', 1, -5735914760893362235, '\x7b2270656e6365223a313030307d'),
	('row/bank/memos@000000002.000002/acme/salary', 1, 6730113493881000263, '\x7b2270656e6365223a377d'),
	('row/bank/memos@000000002.000002/(0)/<"é\
😀>', 1, -2598188990341587301, '\x7b2270656e6365223a393030373139393235343734303939337d'),
	('row/bank/memos@000000002.000002/(0)/fails', 2, -9198708539665774983, '\x7b2270656e6365223a34307d'),
	('row/bank/memos@000000002.000002/(0)/hangs', 1, 7599109563423615540, '\x7b2270656e6365223a34307d'),
	('subscription/bank/transfers/0002/bank.account/(0)/poisoner', 1, 3635692687505874784, '\x7b22737562736372697074696f6e223a2262616e6b2f7472616e7366657273222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2276657273696f6e223a322c22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30365a222c2266726f6d223a3332322c227468726f756768223a3332327d'),
	('row/bank/memos@000000002.000001/(0)/hangs', 1, 4139203484119459763, '\x7b2270656e6365223a34307d');


INSERT INTO troupe.label VALUES
	(1, 'JBCBLBJVDANFXL7VIXQBSCJA3O', 4);


INSERT INTO troupe.records VALUES
	(1, -1022681826826732089, 5059512380569316, NULL, 1, 946684800000, 2605775377726194400, -1103554282355371199, 2, 'bank', 'account', '(0)', 'long', 'open', 'b6vokruqua3ud5io-1', '1', '', '', 'credited@2', '{"pence":1}'),
	(2, -4119261685928582745, 5059512380569316, NULL, 2, 946684800000, 2605775377726194400, 8055406224450573121, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2', '2', '', '', 'credited@2', '{"pence":1}'),
	(3, -2591905526844334413, 5059512380569316, NULL, 3, 946684800000, 2605775377726194400, 9081323231127327553, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3', '3', '', '', 'credited@2', '{"pence":1}'),
	(4, 1063321248910961778, 5059512380569316, NULL, 4, 946684800000, 2605775377726194400, -388770375957687487, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4', '4', '', '', 'credited@2', '{"pence":1}'),
	(5, 6261479993371508614, 5059512380569316, NULL, 5, 946684800000, 2605775377726194400, 6272707098226250561, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5', '5', '', '', 'credited@2', '{"pence":1}'),
	(6, 629528220461577197, 5059512380569316, NULL, 6, 946684800000, 2605775377726194400, 4084974560076157761, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6', '6', '', '', 'credited@2', '{"pence":1}'),
	(7, -1991117359909482483, 5059512380569316, NULL, 7, 946684800000, 2605775377726194400, 7587965808137524033, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7', '7', '', '', 'credited@2', '{"pence":1}'),
	(8, 8924619426395646230, 5059512380569316, NULL, 8, 946684800000, 2605775377726194400, -2403399643131489471, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-8', '8', '', '', 'credited@2', '{"pence":1}'),
	(9, 1887850751502121205, 5059512380569316, NULL, 9, 946684800000, 2605775377726194400, 7900642502482907969, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-9', '9', '', '', 'credited@2', '{"pence":1}'),
	(10, 7870746233293241961, 5059512380569316, NULL, 10, 946684800000, 2605775377726194400, -1642824951497436351, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-a', '10', '', '', 'credited@2', '{"pence":1}'),
	(11, -1833375362814183958, 5059512380569316, NULL, 11, 946684800000, 2605775377726194400, 7283667491180041025, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-b', '11', '', '', 'credited@2', '{"pence":1}'),
	(12, 17730224641067846, 5059512380569316, NULL, 12, 946684800000, 2605775377726194400, -4875346170306047167, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-c', '12', '', '', 'credited@2', '{"pence":1}'),
	(13, 8071036770481568852, 5059512380569316, NULL, 13, 946684800000, 2605775377726194400, 7658872170551497537, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-d', '13', '', '', 'credited@2', '{"pence":1}'),
	(14, 4560177939496146677, 5059512380569316, NULL, 14, 946684800000, 2605775377726194400, -431206422368693439, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-e', '14', '', '', 'credited@2', '{"pence":1}'),
	(15, 3488397053680850138, 5059512380569316, NULL, 15, 946684800000, 2605775377726194400, -4467757351623404735, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-f', '15', '', '', 'credited@2', '{"pence":1}'),
	(16, 8599610826531726906, 5059512380569316, NULL, 16, 946684800000, 2605775377726194400, -3139360487077522623, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-g', '16', '', '', 'credited@2', '{"pence":1}'),
	(17, -2236165900645001073, 5059512380569316, NULL, 17, 946684800000, 2605775377726194400, 703373407220716353, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-h', '17', '', '', 'credited@2', '{"pence":1}'),
	(18, -4586728307641102178, 5059512380569316, NULL, 18, 946684800000, 2605775377726194400, -8645588537135541439, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-i', '18', '', '', 'credited@2', '{"pence":1}'),
	(19, -6003959897121739211, 5059512380569316, NULL, 19, 946684800000, 2605775377726194400, 3283847225319936833, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-j', '19', '', '', 'credited@2', '{"pence":1}'),
	(20, -8389935900941489616, 5059512380569316, NULL, 20, 946684800000, 2605775377726194400, 2330902533340975937, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-k', '20', '', '', 'credited@2', '{"pence":1}'),
	(21, -6939670554143712429, 5059512380569316, NULL, 21, 946684800000, 2605775377726194400, -7744637924673006783, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-l', '21', '', '', 'credited@2', '{"pence":1}'),
	(22, 2207616295803387524, 5059512380569316, NULL, 22, 946684800000, 2605775377726194400, -3741960680927341759, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-m', '22', '', '', 'credited@2', '{"pence":1}'),
	(23, 4194650363116671017, 5059512380569316, NULL, 23, 946684800000, 2605775377726194400, -7401545337089240255, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-n', '23', '', '', 'credited@2', '{"pence":1}'),
	(24, 6523956999735070346, 5059512380569316, NULL, 24, 946684800000, 2605775377726194400, -7454466700044872895, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-o', '24', '', '', 'credited@2', '{"pence":1}'),
	(25, -3568138348029728973, 5059512380569316, NULL, 25, 946684800000, 2605775377726194400, -6324631087035657407, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-p', '25', '', '', 'credited@2', '{"pence":1}'),
	(26, 6273637276983557016, 5059512380569316, NULL, 26, 946684800000, 2605775377726194400, 39589054892266305, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-q', '26', '', '', 'credited@2', '{"pence":1}'),
	(27, -6831249756157244762, 5059512380569316, NULL, 27, 946684800000, 2605775377726194400, 1814345206038319937, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-r', '27', '', '', 'credited@2', '{"pence":1}'),
	(28, 8285456375704029224, 5059512380569316, NULL, 28, 946684800000, 2605775377726194400, 2833813302140261185, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-s', '28', '', '', 'credited@2', '{"pence":1}'),
	(29, -8628097157813649893, 5059512380569316, NULL, 29, 946684800000, 2605775377726194400, 5721071561836385089, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-t', '29', '', '', 'credited@2', '{"pence":1}'),
	(30, 7946910797023689268, 5059512380569316, NULL, 30, 946684800000, 2605775377726194400, -4920823770822159551, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-u', '30', '', '', 'credited@2', '{"pence":1}'),
	(31, -4124434445699311003, 5059512380569316, NULL, 31, 946684800000, 2605775377726194400, -6876602837760421055, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-v', '31', '', '', 'credited@2', '{"pence":1}'),
	(32, -8217881942368507482, 5059512380569316, NULL, 32, 946684800000, 2605775377726194400, 4316871943310070593, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-w', '32', '', '', 'credited@2', '{"pence":1}'),
	(33, -8413563375243957812, 5059512380569316, NULL, 33, 946684800000, 2605775377726194400, -3373420300445625535, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-x', '33', '', '', 'credited@2', '{"pence":1}'),
	(34, -3986273095278093674, 5059512380569316, NULL, 34, 946684800000, 2605775377726194400, -2233880908910767295, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-y', '34', '', '', 'credited@2', '{"pence":1}'),
	(35, -4086348284667505754, 5059512380569316, NULL, 35, 946684800000, 2605775377726194400, 1021772393868743489, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-z', '35', '', '', 'credited@2', '{"pence":1}'),
	(36, 639815442561407570, 5059512380569316, NULL, 36, 946684800000, 2605775377726194400, -2509261533186829503, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-10', '36', '', '', 'credited@2', '{"pence":1}'),
	(37, 2325675934706012756, 5059512380569316, NULL, 37, 946684800000, 2605775377726194400, 415083897959273281, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-11', '37', '', '', 'credited@2', '{"pence":1}'),
	(38, 3115397248543354820, 5059512380569316, NULL, 38, 946684800000, 2605775377726194400, 5236879695032144705, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-12', '38', '', '', 'credited@2', '{"pence":1}'),
	(39, 7826384213854950887, 5059512380569316, NULL, 39, 946684800000, 2605775377726194400, -2786744389335461055, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-13', '39', '', '', 'credited@2', '{"pence":1}'),
	(40, -44752764362938135, 5059512380569316, NULL, 40, 946684800000, 2605775377726194400, -8567647658240847039, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-14', '40', '', '', 'credited@2', '{"pence":1}'),
	(41, -5284921522107852338, 5059512380569316, NULL, 41, 946684800000, 2605775377726194400, 40006714691998529, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-15', '41', '', '', 'credited@2', '{"pence":1}'),
	(42, -7879704857901569083, 5059512380569316, NULL, 42, 946684800000, 2605775377726194400, -8788313719175589055, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-16', '42', '', '', 'credited@2', '{"pence":1}'),
	(43, -2642160333815995873, 5059512380569316, NULL, 43, 946684800000, 2605775377726194400, -6130775663661493439, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-17', '43', '', '', 'credited@2', '{"pence":1}'),
	(44, -681022008055949087, 5059512380569316, NULL, 44, 946684800000, 2605775377726194400, -5191966361888697535, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-18', '44', '', '', 'credited@2', '{"pence":1}'),
	(45, 3973207543378730660, 5059512380569316, NULL, 45, 946684800000, 2605775377726194400, 1838231993072538433, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-19', '45', '', '', 'credited@2', '{"pence":1}'),
	(46, 7757872982202545983, 5059512380569316, NULL, 46, 946684800000, 2605775377726194400, -8370506803928575167, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1a', '46', '', '', 'credited@2', '{"pence":1}'),
	(47, -369217834503232093, 5059512380569316, NULL, 47, 946684800000, 2605775377726194400, -7384104922304163007, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1b', '47', '', '', 'credited@2', '{"pence":1}'),
	(48, 2372027614597853681, 5059512380569316, NULL, 48, 946684800000, 2605775377726194400, -5199439609278704831, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1c', '48', '', '', 'credited@2', '{"pence":1}'),
	(49, -2827370341812102186, 5059512380569316, NULL, 49, 946684800000, 2605775377726194400, 4781437037932237633, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1d', '49', '', '', 'credited@2', '{"pence":1}'),
	(50, 9119793933788797798, 5059512380569316, NULL, 50, 946684800000, 2605775377726194400, -3075237342607781055, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1e', '50', '', '', 'credited@2', '{"pence":1}'),
	(51, 3226437662195492163, 5059512380569316, NULL, 51, 946684800000, 2605775377726194400, 5322102128336491329, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1f', '51', '', '', 'credited@2', '{"pence":1}'),
	(52, 8408992754045713443, 5059512380569316, NULL, 52, 946684800000, 2605775377726194400, 3911036210018571073, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1g', '52', '', '', 'credited@2', '{"pence":1}'),
	(53, -8473127941281660876, 5059512380569316, NULL, 53, 946684800000, 2605775377726194400, 8474571955680891713, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1h', '53', '', '', 'credited@2', '{"pence":1}'),
	(54, -757274598427660958, 5059512380569316, NULL, 54, 946684800000, 2605775377726194400, -1055311530354486463, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1i', '54', '', '', 'credited@2', '{"pence":1}'),
	(55, -417970131514443370, 5059512380569316, NULL, 55, 946684800000, 2605775377726194400, -2766372139679820991, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1j', '55', '', '', 'credited@2', '{"pence":1}'),
	(56, 676916181245676265, 5059512380569316, NULL, 56, 946684800000, 2605775377726194400, 6453064376046401, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1k', '56', '', '', 'credited@2', '{"pence":1}'),
	(57, 214820522631279705, 5059512380569316, NULL, 57, 946684800000, 2605775377726194400, 4167400458569700161, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1l', '57', '', '', 'credited@2', '{"pence":1}'),
	(58, -277108176590452038, 5059512380569316, NULL, 58, 946684800000, 2605775377726194400, 713244058110710593, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1m', '58', '', '', 'credited@2', '{"pence":1}'),
	(59, 4454953820959313490, 5059512380569316, NULL, 59, 946684800000, 2605775377726194400, 4567115296528716609, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1n', '59', '', '', 'credited@2', '{"pence":1}'),
	(60, -492624360688371063, 5059512380569316, NULL, 60, 946684800000, 2605775377726194400, -8402073267365948607, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1o', '60', '', '', 'credited@2', '{"pence":1}'),
	(61, 5304918243501528906, 5059512380569316, NULL, 61, 946684800000, 2605775377726194400, -3315332585754143935, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1p', '61', '', '', 'credited@2', '{"pence":1}'),
	(62, -4973011024014828772, 5059512380569316, NULL, 62, 946684800000, 2605775377726194400, 2149035437431771969, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1q', '62', '', '', 'credited@2', '{"pence":1}'),
	(63, -1679485766053601408, 5059512380569316, NULL, 63, 946684800000, 2605775377726194400, -1639990895852334271, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1r', '63', '', '', 'credited@2', '{"pence":1}'),
	(64, 2659943151677555339, 5059512380569316, NULL, 64, 946684800000, 2605775377726194400, -382714094113205439, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1s', '64', '', '', 'credited@2', '{"pence":1}'),
	(65, -7561986797647179050, 5059512380569317, 4757684025248908, 65, 946684800000, 2605775377726194400, -6479771194167340223, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1t', '65', '', '', 'credited@2', '{"pence":1}'),
	(66, -865592597499814948, 5059512380569317, 6566999640739342, 66, 946684800000, 2605775377726194400, 1241288400000570177, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1u', '66', '', '', 'credited@2', '{"pence":1}'),
	(67, 2438563632796530387, 5059512380569317, 5393504019040038, 67, 946684800000, 2605775377726194400, 3062447738589860673, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1v', '67', '', '', 'credited@2', '{"pence":1}'),
	(68, -3166298272550030633, 5059512380569317, 6068355258593968, 68, 946684800000, 2605775377726194400, -2609347233394928831, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1w', '68', '', '', 'credited@2', '{"pence":1}'),
	(69, 2809006616399101178, 5059512380569317, 5560664070878092, 69, 946684800000, 2605775377726194400, 2737088581345006401, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1x', '69', '', '', 'credited@2', '{"pence":1}'),
	(70, 705437018239330970, 5059512380569317, 5357398373076250, 70, 946684800000, 2605775377726194400, -5603746153824201919, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1y', '70', '', '', 'credited@2', '{"pence":1}'),
	(71, 3344725466612386573, 5059512380569317, 4611387001633378, 71, 946684800000, 2605775377726194400, 1031710918126916417, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-1z', '71', '', '', 'credited@2', '{"pence":1}'),
	(72, -3199000528036017804, 5059512380569317, 5088037384481476, 72, 946684800000, 2605775377726194400, -4609189752802323647, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-20', '72', '', '', 'credited@2', '{"pence":1}'),
	(73, 3065635261040766566, 5059512380569317, 5011481892050290, 73, 946684800000, 2605775377726194400, -7628118378215320767, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-21', '73', '', '', 'credited@2', '{"pence":1}'),
	(74, -4331013475718365798, 5059512380569317, 5733130562757110, 74, 946684800000, 2605775377726194400, -2644455125001120959, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-22', '74', '', '', 'credited@2', '{"pence":1}'),
	(75, -1221992407331861627, 5059512380569317, 5786713425901112, 75, 946684800000, 2605775377726194400, -6567813634278763711, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-23', '75', '', '', 'credited@2', '{"pence":1}'),
	(76, -4343491324274352302, 5059512380569317, 5870149314051542, 76, 946684800000, 2605775377726194400, 7111432301813748545, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-24', '76', '', '', 'credited@2', '{"pence":1}'),
	(84, 1314951906384878424, 5059512380569317, 6525339719301200, 84, 946684800000, 2605775377726194400, -1572580954644884671, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2c', '84', '', '', 'credited@2', '{"pence":1}'),
	(85, -326012658136036190, 5059512380569317, 6694224792273588, 85, 946684800000, 2605775377726194400, 3603901157356393281, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2d', '85', '', '', 'credited@2', '{"pence":1}'),
	(86, -4385420655002001368, 5059512380569317, 5032681463857684, 86, 946684800000, 2605775377726194400, 9201301772446520129, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2e', '86', '', '', 'credited@2', '{"pence":1}'),
	(87, -8851706824131849122, 5059512380569317, 6483342622089838, 87, 946684800000, 2605775377726194400, -458929968112938175, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2f', '87', '', '', 'credited@2', '{"pence":1}'),
	(88, -3865284300683801484, 5059512380569317, 6364454484861402, 88, 946684800000, 2605775377726194400, -5825090428749687999, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2g', '88', '', '', 'credited@2', '{"pence":1}'),
	(89, -3387769311915343071, 5059512380569317, 5973958725458492, 89, 946684800000, 2605775377726194400, 9027303335796462401, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2h', '89', '', '', 'credited@2', '{"pence":1}'),
	(90, -4386200531163581123, 5059512380569317, 5629630492734674, 90, 946684800000, 2605775377726194400, 1080010518314931009, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2i', '90', '', '', 'credited@2', '{"pence":1}'),
	(91, -6875488080492385652, 5059512380569317, 6320341820321998, 91, 946684800000, 2605775377726194400, 5007292325598647105, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2j', '91', '', '', 'credited@2', '{"pence":1}'),
	(92, -7139136055838167007, 5059512380569317, 4862342018555382, 92, 946684800000, 2605775377726194400, -8651705249169878207, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2k', '92', '', '', 'credited@2', '{"pence":1}'),
	(93, -6043956923015093977, 5059512380569317, 4571915568029362, 93, 946684800000, 2605775377726194400, -5704567607699909823, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2l', '93', '', '', 'credited@2', '{"pence":1}'),
	(94, 2366394275847303633, 5059512380569317, 5619960955834390, 94, 946684800000, 2605775377726194400, 2716276479793615681, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2m', '94', '', '', 'credited@2', '{"pence":1}'),
	(95, 2715909424515600328, 5059512380569317, 4858335141183190, 95, 946684800000, 2605775377726194400, 8746348436675679041, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2n', '95', '', '', 'credited@2', '{"pence":1}'),
	(132, 3547589553845530351, 5059512380569317, 4600237061139138, 132, 946684800000, 2605775377726194400, -4954321212901108927, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3o', '132', '', '', 'credited@2', '{"pence":1}'),
	(171, 7804738159258829191, 5059512380569317, 5035677841018172, 171, 946684800000, 2605775377726194400, -4922993644134673599, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4r', '171', '', '', 'credited@2', '{"pence":1}'),
	(172, 807597145425270711, 5059512380569317, 4818831535971822, 172, 946684800000, 2605775377726194400, -1999327582325517503, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4s', '172', '', '', 'credited@2', '{"pence":1}'),
	(173, -3641781833284298307, 5059512380569317, 5481768454093842, 173, 946684800000, 2605775377726194400, -479113660114349247, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4t', '173', '', '', 'credited@2', '{"pence":1}'),
	(174, 109506973204468502, 5059512380569317, 6304172369910462, 174, 946684800000, 2605775377726194400, -2195956081044671, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4u', '174', '', '', 'credited@2', '{"pence":1}'),
	(175, 6863682593583473287, 5059512380569317, 6085115851324680, 175, 946684800000, 2605775377726194400, 4073688313735205697, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4v', '175', '', '', 'credited@2', '{"pence":1}'),
	(77, 8224625966420663651, 5059512380569317, 5991690017219796, 77, 946684800000, 2605775377726194400, -5286403097770798271, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-25', '77', '', '', 'credited@2', '{"pence":1}'),
	(78, 7425100680617170959, 5059512380569317, 6311567597767990, 78, 946684800000, 2605775377726194400, -1736611236057394367, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-26', '78', '', '', 'credited@2', '{"pence":1}'),
	(79, 1291277266091721122, 5059512380569317, 5207036136668858, 79, 946684800000, 2605775377726194400, 7027061208336880449, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-27', '79', '', '', 'credited@2', '{"pence":1}'),
	(80, 7706272678164887294, 5059512380569317, 5889328180473650, 80, 946684800000, 2605775377726194400, 2948344983114535745, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-28', '80', '', '', 'credited@2', '{"pence":1}'),
	(81, -2541746794046652846, 5059512380569317, 4963959353912668, 81, 946684800000, 2605775377726194400, 6883151693359928129, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-29', '81', '', '', 'credited@2', '{"pence":1}'),
	(82, 4874572820977146284, 5059512380569317, 5350754315181716, 82, 946684800000, 2605775377726194400, 3752656494954861377, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2a', '82', '', '', 'credited@2', '{"pence":1}'),
	(83, -8498952848282246307, 5059512380569317, 5255436535019594, 83, 946684800000, 2605775377726194400, 2142181232268071745, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2b', '83', '', '', 'credited@2', '{"pence":1}'),
	(96, -2469468363051369074, 5059512380569317, 6631235700004484, 96, 946684800000, 2605775377726194400, -2535065739650870463, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2o', '96', '', '', 'credited@2', '{"pence":1}'),
	(97, -8343990537389634748, 5059512380569317, 6208982107233020, 97, 946684800000, 2605775377726194400, 2585842652341130049, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2p', '97', '', '', 'credited@2', '{"pence":1}'),
	(98, 1433274592088264092, 5059512380569317, 5981094515695716, 98, 946684800000, 2605775377726194400, -6068220362643418303, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2q', '98', '', '', 'credited@2', '{"pence":1}'),
	(99, -4391955311999709376, 5059512380569317, 5493610512368790, 99, 946684800000, 2605775377726194400, 2813326402627621697, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2r', '99', '', '', 'credited@2', '{"pence":1}'),
	(100, 2683260691509718482, 5059512380569317, 6036097768283926, 100, 946684800000, 2605775377726194400, -6697779061187882175, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2s', '100', '', '', 'credited@2', '{"pence":1}'),
	(101, 4380114543170350013, 5059512380569317, 5339945576738050, 101, 946684800000, 2605775377726194400, 7107217620341412673, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2t', '101', '', '', 'credited@2', '{"pence":1}'),
	(102, 2693165340210163700, 5059512380569317, 4673210738927390, 102, 946684800000, 2605775377726194400, 4455070049431507777, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2u', '102', '', '', 'credited@2', '{"pence":1}'),
	(103, -6600085286251878915, 5059512380569317, 6695341338057638, 103, 946684800000, 2605775377726194400, 8627702615118500673, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2v', '103', '', '', 'credited@2', '{"pence":1}'),
	(104, 5154804376465533191, 5059512380569317, 6083131224744168, 104, 946684800000, 2605775377726194400, 6836013671372084033, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2w', '104', '', '', 'credited@2', '{"pence":1}'),
	(105, 1796792586516933068, 5059512380569317, 5349013422661744, 105, 946684800000, 2605775377726194400, 6537789975769436993, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2x', '105', '', '', 'credited@2', '{"pence":1}'),
	(106, -2125358934608256181, 5059512380569317, 5825892576423386, 106, 946684800000, 2605775377726194400, 1245903883526001473, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2y', '106', '', '', 'credited@2', '{"pence":1}'),
	(107, 3379567371142549247, 5059512380569317, 5031612682557778, 107, 946684800000, 2605775377726194400, -1199231379022752959, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-2z', '107', '', '', 'credited@2', '{"pence":1}'),
	(108, 4231867175492505959, 5059512380569317, 5473729312180896, 108, 946684800000, 2605775377726194400, -5720790502335786175, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-30', '108', '', '', 'credited@2', '{"pence":1}'),
	(109, 7502456192610072859, 5059512380569317, 4851072402554540, 109, 946684800000, 2605775377726194400, -3840856825518304447, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-31', '109', '', '', 'credited@2', '{"pence":1}'),
	(110, 6375766464135554002, 5059512380569317, 5519195047386672, 110, 946684800000, 2605775377726194400, -8237804271671127231, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-32', '110', '', '', 'credited@2', '{"pence":1}'),
	(111, -5902290666990793473, 5059512380569317, 5692606393627376, 111, 946684800000, 2605775377726194400, -828525433080720575, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-33', '111', '', '', 'credited@2', '{"pence":1}'),
	(112, -2367975655930027311, 5059512380569317, 4647128454943420, 112, 946684800000, 2605775377726194400, -3068041915177315519, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-34', '112', '', '', 'credited@2', '{"pence":1}'),
	(113, -8277864956528724757, 5059512380569317, 5303431587340428, 113, 946684800000, 2605775377726194400, 4565105337733534529, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-35', '113', '', '', 'credited@2', '{"pence":1}'),
	(114, 308311427707646566, 5059512380569317, 5436808279238504, 114, 946684800000, 2605775377726194400, 8908381644194894657, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-36', '114', '', '', 'credited@2', '{"pence":1}'),
	(115, -4877696859225972316, 5059512380569317, 6302787306158154, 115, 946684800000, 2605775377726194400, -3731773997753773247, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-37', '115', '', '', 'credited@2', '{"pence":1}'),
	(116, -8223963494441050132, 5059512380569317, 4773018829123238, 116, 946684800000, 2605775377726194400, -2208180451676728511, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-38', '116', '', '', 'credited@2', '{"pence":1}'),
	(117, -7390980212629296119, 5059512380569317, 4668086728801210, 117, 946684800000, 2605775377726194400, 3963596134296376129, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-39', '117', '', '', 'credited@2', '{"pence":1}'),
	(118, 8623822342883656655, 5059512380569317, 5558319948839364, 118, 946684800000, 2605775377726194400, 2500710980285682497, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3a', '118', '', '', 'credited@2', '{"pence":1}'),
	(119, -7225195684837771478, 5059512380569317, 6173102642344666, 119, 946684800000, 2605775377726194400, -2585116127422524607, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3b', '119', '', '', 'credited@2', '{"pence":1}'),
	(120, -1390235056571503850, 5059512380569317, 6140595533247964, 120, 946684800000, 2605775377726194400, 2622918656876139329, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3c', '120', '', '', 'credited@2', '{"pence":1}'),
	(121, 3982003186328406203, 5059512380569317, 6165353414854416, 121, 946684800000, 2605775377726194400, -4551426351091363007, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3d', '121', '', '', 'credited@2', '{"pence":1}'),
	(122, 4833882522072034701, 5059512380569317, 5071063334668458, 122, 946684800000, 2605775377726194400, 2757429859991475009, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3e', '122', '', '', 'credited@2', '{"pence":1}'),
	(123, -1515505043313254601, 5059512380569317, 6502953525180788, 123, 946684800000, 2605775377726194400, -9016855341381921983, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3f', '123', '', '', 'credited@2', '{"pence":1}'),
	(124, 4145753189395868347, 5059512380569317, 5308546758009980, 124, 946684800000, 2605775377726194400, 2754077685261587265, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3g', '124', '', '', 'credited@2', '{"pence":1}'),
	(125, 6203574845790849833, 5059512380569317, 6340327872795806, 125, 946684800000, 2605775377726194400, -8248349266786331839, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3h', '125', '', '', 'credited@2', '{"pence":1}'),
	(126, 3115783608563081893, 5059512380569317, 4930261044421012, 126, 946684800000, 2605775377726194400, 6086210212255552321, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3i', '126', '', '', 'credited@2', '{"pence":1}'),
	(127, -1390456525545910269, 5059512380569317, 5349831991227324, 127, 946684800000, 2605775377726194400, -7252632541694733503, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3j', '127', '', '', 'credited@2', '{"pence":1}'),
	(128, -7607879672283499255, 5059512380569317, 5119415593372444, 128, 946684800000, 2605775377726194400, -2085675937011543231, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3k', '128', '', '', 'credited@2', '{"pence":1}'),
	(129, -1988724075925988720, 5059512380569317, 6588009561546036, 129, 946684800000, 2605775377726194400, -6446636569450720447, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3l', '129', '', '', 'credited@2', '{"pence":1}'),
	(130, 3458470030055588148, 5059512380569317, 5743150708165908, 130, 946684800000, 2605775377726194400, -1865097553539181759, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3m', '130', '', '', 'credited@2', '{"pence":1}'),
	(131, 2007655901060166937, 5059512380569317, 4836397337914312, 131, 946684800000, 2605775377726194400, -280548616121560255, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3n', '131', '', '', 'credited@2', '{"pence":1}'),
	(133, 6590945341039144218, 5059512380569317, 5863929875014864, 133, 946684800000, 2605775377726194400, 5331071098087330625, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3p', '133', '', '', 'credited@2', '{"pence":1}'),
	(134, 7210176841481461721, 5059512380569317, 4504969345381420, 134, 946684800000, 2605775377726194400, -2768118151259827391, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3q', '134', '', '', 'credited@2', '{"pence":1}'),
	(135, -552336347146508766, 5059512380569317, 4633264061064736, 135, 946684800000, 2605775377726194400, 2602312477531755329, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3r', '135', '', '', 'credited@2', '{"pence":1}'),
	(136, 433418317205998906, 5059512380569317, 4550714538745146, 136, 946684800000, 2605775377726194400, -7510600646998305983, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3s', '136', '', '', 'credited@2', '{"pence":1}'),
	(137, -6200825919347430147, 5059512380569317, 6692030107358858, 137, 946684800000, 2605775377726194400, -8761717675360988351, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3t', '137', '', '', 'credited@2', '{"pence":1}'),
	(138, -4209180739431258120, 5059512380569317, 5495455448830526, 138, 946684800000, 2605775377726194400, 4862037820138115905, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3u', '138', '', '', 'credited@2', '{"pence":1}'),
	(139, 3344847079777181442, 5059512380569317, 5350133786387142, 139, 946684800000, 2605775377726194400, -7685448525100297407, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3v', '139', '', '', 'credited@2', '{"pence":1}'),
	(140, -8291373485715684718, 5059512380569317, 5869084331731128, 140, 946684800000, 2605775377726194400, 2802608801366725441, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3w', '140', '', '', 'credited@2', '{"pence":1}'),
	(141, 2201449350235991529, 5059512380569317, 4561089077176774, 141, 946684800000, 2605775377726194400, 4863744386738475841, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3x', '141', '', '', 'credited@2', '{"pence":1}'),
	(142, -628907745264402698, 5059512380569317, 5995500753579886, 142, 946684800000, 2605775377726194400, 9140506600565953345, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3y', '142', '', '', 'credited@2', '{"pence":1}'),
	(143, 3410530694842288272, 5059512380569317, 4608730229697758, 143, 946684800000, 2605775377726194400, 6318434313651671873, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-3z', '143', '', '', 'credited@2', '{"pence":1}'),
	(144, -2503446703468481046, 5059512380569317, 6453548536767266, 144, 946684800000, 2605775377726194400, 9090203870580757313, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-40', '144', '', '', 'credited@2', '{"pence":1}'),
	(145, 5447403324143253597, 5059512380569317, 6243130588534940, 145, 946684800000, 2605775377726194400, 5566871696060240705, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-41', '145', '', '', 'credited@2', '{"pence":1}'),
	(146, -461897885894140497, 5059512380569317, 6215722226519052, 146, 946684800000, 2605775377726194400, -2732719443123055807, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-42', '146', '', '', 'credited@2', '{"pence":1}'),
	(147, 2672574221164856271, 5059512380569317, 6397844053051078, 147, 946684800000, 2605775377726194400, -8566968726990564543, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-43', '147', '', '', 'credited@2', '{"pence":1}'),
	(148, 7898902404530436612, 5059512380569317, 4702076492535892, 148, 946684800000, 2605775377726194400, -7783546845156289727, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-44', '148', '', '', 'credited@2', '{"pence":1}'),
	(149, -6731160764217580449, 5059512380569317, 5091024653129332, 149, 946684800000, 2605775377726194400, -5568358608307432639, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-45', '149', '', '', 'credited@2', '{"pence":1}'),
	(150, -642063693509882684, 5059512380569317, 6400976654276092, 150, 946684800000, 2605775377726194400, -230406337524608191, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-46', '150', '', '', 'credited@2', '{"pence":1}'),
	(151, 3522040795716245821, 5059512380569317, 6345677212446150, 151, 946684800000, 2605775377726194400, 2834156543041655617, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-47', '151', '', '', 'credited@2', '{"pence":1}'),
	(152, -1607808571199897748, 5059512380569317, 5916779072153260, 152, 946684800000, 2605775377726194400, 3164344596441912129, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-48', '152', '', '', 'credited@2', '{"pence":1}'),
	(153, 7434352379219495938, 5059512380569317, 4627822014059732, 153, 946684800000, 2605775377726194400, 7063930637829854017, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-49', '153', '', '', 'credited@2', '{"pence":1}'),
	(154, 1221573073058449721, 5059512380569317, 4766241906434648, 154, 946684800000, 2605775377726194400, 1146536177295741761, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4a', '154', '', '', 'credited@2', '{"pence":1}'),
	(155, -2585171181387040786, 5059512380569317, 5674410603143834, 155, 946684800000, 2605775377726194400, -3780582104889765055, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4b', '155', '', '', 'credited@2', '{"pence":1}'),
	(156, -3957489809545635896, 5059512380569317, 6649307190651952, 156, 946684800000, 2605775377726194400, -6217942072178453695, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4c', '156', '', '', 'credited@2', '{"pence":1}'),
	(157, -7487029703867051394, 5059512380569317, 6122968558602346, 157, 946684800000, 2605775377726194400, 8528500982388675393, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4d', '157', '', '', 'credited@2', '{"pence":1}'),
	(158, -5627982002388706623, 5059512380569317, 6372824338348994, 158, 946684800000, 2605775377726194400, 4331217881403020097, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4e', '158', '', '', 'credited@2', '{"pence":1}'),
	(159, -1307728843828474053, 5059512380569317, 6352339654797116, 159, 946684800000, 2605775377726194400, 1224612201631372097, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4f', '159', '', '', 'credited@2', '{"pence":1}'),
	(160, 284068001609823588, 5059512380569317, 6631188380424384, 160, 946684800000, 2605775377726194400, 4599971560119915329, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4g', '160', '', '', 'credited@2', '{"pence":1}'),
	(161, -2043576202550967703, 5059512380569317, 5198868884776460, 161, 946684800000, 2605775377726194400, 3661208261741826881, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4h', '161', '', '', 'credited@2', '{"pence":1}'),
	(162, 4715472327052794971, 5059512380569317, 5365648897917728, 162, 946684800000, 2605775377726194400, -2724002257240009919, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4i', '162', '', '', 'credited@2', '{"pence":1}'),
	(163, -4456651135019657697, 5059512380569317, 5364337809297018, 163, 946684800000, 2605775377726194400, 3675103820974183233, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4j', '163', '', '', 'credited@2', '{"pence":1}'),
	(164, -5813715566438100289, 5059512380569317, 4727071325433952, 164, 946684800000, 2605775377726194400, -4661835550656244927, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4k', '164', '', '', 'credited@2', '{"pence":1}'),
	(165, 4040530020541436750, 5059512380569317, 5157799667844910, 165, 946684800000, 2605775377726194400, 6797822238060499777, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4l', '165', '', '', 'credited@2', '{"pence":1}'),
	(166, 4235071723707984997, 5059512380569317, 6706031860425966, 166, 946684800000, 2605775377726194400, -6314824645906738367, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4m', '166', '', '', 'credited@2', '{"pence":1}'),
	(167, -2005269947956685430, 5059512380569317, 4734149201006514, 167, 946684800000, 2605775377726194400, -2479764908978678975, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4n', '167', '', '', 'credited@2', '{"pence":1}'),
	(168, -8499617098208651060, 5059512380569317, 6489579818659146, 168, 946684800000, 2605775377726194400, -8408560278595644607, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4o', '168', '', '', 'credited@2', '{"pence":1}'),
	(169, 1940890898588814247, 5059512380569317, 5208056382634138, 169, 946684800000, 2605775377726194400, -4925478553298349247, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4p', '169', '', '', 'credited@2', '{"pence":1}'),
	(170, -6860880784371773015, 5059512380569317, 4545453513037888, 170, 946684800000, 2605775377726194400, 1030393110491353921, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4q', '170', '', '', 'credited@2', '{"pence":1}'),
	(214, 4331946919439256398, 5059512380569317, 5409279150190676, 214, 946684800000, 2605775377726194400, -5724043716724206783, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5y', '214', '', '', 'credited@2', '{"pence":1}'),
	(215, 4784931596911161712, 5059512380569317, 4935406529770822, 215, 946684800000, 2605775377726194400, -3703752754941340863, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5z', '215', '', '', 'credited@2', '{"pence":1}'),
	(216, -2581195233238775409, 5059512380569317, 6413500425434932, 216, 946684800000, 2605775377726194400, 4532220276386616129, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-60', '216', '', '', 'credited@2', '{"pence":1}'),
	(217, 2298215108774250167, 5059512380569317, 6496669461722272, 217, 946684800000, 2605775377726194400, -821551415509331135, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-61', '217', '', '', 'credited@2', '{"pence":1}'),
	(218, 1262519292343958076, 5059512380569317, 5638218322028482, 218, 946684800000, 2605775377726194400, 1900155805049082689, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-62', '218', '', '', 'credited@2', '{"pence":1}'),
	(219, 4151305999435740814, 5059512380569317, 5291635614907612, 219, 946684800000, 2605775377726194400, -1874289432092683455, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-63', '219', '', '', 'credited@2', '{"pence":1}'),
	(220, 4066076407408824565, 5059512380569317, 4622566397974854, 220, 946684800000, 2605775377726194400, -2968294151586000063, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-64', '220', '', '', 'credited@2', '{"pence":1}'),
	(221, 2032103033006336618, 5059512380569317, 5574719573019644, 221, 946684800000, 2605775377726194400, 1577386891040838465, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-65', '221', '', '', 'credited@2', '{"pence":1}'),
	(224, 7697119432911137212, 5059512380569317, 6334127423115828, 224, 946684800000, 2605775377726194400, 611699271612814145, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-68', '224', '', '', 'credited@2', '{"pence":1}'),
	(235, 3757184636988855535, 5059512380569317, 6747261742534626, 235, 946684800000, 2605775377726194400, 7886896214838924097, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6j', '235', '', '', 'credited@2', '{"pence":1}'),
	(236, -4453737326144489900, 5059512380569317, 5558327733439854, 236, 946684800000, 2605775377726194400, -5307442695149923519, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6k', '236', '', '', 'credited@2', '{"pence":1}'),
	(237, -3591715575919802058, 5059512380569317, 5297315245297050, 237, 946684800000, 2605775377726194400, -1924433742209166527, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6l', '237', '', '', 'credited@2', '{"pence":1}'),
	(283, 3831746657530578277, 5059512380569317, 5765070843310304, 283, 946684800000, 2605775377726194400, 1453991810611860289, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7v', '283', '', '', 'credited@2', '{"pence":1}'),
	(176, -570318593657618558, 5059512380569317, 5230863020171218, 176, 946684800000, 2605775377726194400, 6311358690038960961, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4w', '176', '', '', 'credited@2', '{"pence":1}'),
	(177, 5842750041923656822, 5059512380569317, 4967941907069600, 177, 946684800000, 2605775377726194400, 6252062088082543425, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4x', '177', '', '', 'credited@2', '{"pence":1}'),
	(178, 429379407952422421, 5059512380569317, 5208668688355048, 178, 946684800000, 2605775377726194400, 2190734128152367937, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4y', '178', '', '', 'credited@2', '{"pence":1}'),
	(179, 5966288676392655605, 5059512380569317, 4914107330626440, 179, 946684800000, 2605775377726194400, -8924801006679043263, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-4z', '179', '', '', 'credited@2', '{"pence":1}'),
	(180, 3505876825593799173, 5059512380569317, 5584687015967778, 180, 946684800000, 2605775377726194400, -480526953462836415, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-50', '180', '', '', 'credited@2', '{"pence":1}'),
	(181, -110242750645155830, 5059512380569317, 4557475855714974, 181, 946684800000, 2605775377726194400, -4384678557971328191, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-51', '181', '', '', 'credited@2', '{"pence":1}'),
	(182, 401455117654004413, 5059512380569317, 6353522804690850, 182, 946684800000, 2605775377726194400, -761322719750335679, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-52', '182', '', '', 'credited@2', '{"pence":1}'),
	(183, 690193653126710468, 5059512380569317, 5534917242090048, 183, 946684800000, 2605775377726194400, -3004492204676164799, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-53', '183', '', '', 'credited@2', '{"pence":1}'),
	(184, 1576567306605908565, 5059512380569317, 5590925012165868, 184, 946684800000, 2605775377726194400, -7595858556732517567, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-54', '184', '', '', 'credited@2', '{"pence":1}'),
	(185, -1397411757117438043, 5059512380569317, 6746049758273634, 185, 946684800000, 2605775377726194400, 5036022504302891841, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-55', '185', '', '', 'credited@2', '{"pence":1}'),
	(186, 7526964917566489918, 5059512380569317, 6637313227206234, 186, 946684800000, 2605775377726194400, 4574669723095585601, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-56', '186', '', '', 'credited@2', '{"pence":1}'),
	(187, -8117900643691973094, 5059512380569317, 5719807591157448, 187, 946684800000, 2605775377726194400, 7165189366620934977, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-57', '187', '', '', 'credited@2', '{"pence":1}'),
	(188, -8017996667349693708, 5059512380569317, 5897332510544094, 188, 946684800000, 2605775377726194400, 8907671986748576577, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-58', '188', '', '', 'credited@2', '{"pence":1}'),
	(189, 7866479101071623169, 5059512380569317, 5772426017721782, 189, 946684800000, 2605775377726194400, 6902933505271452481, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-59', '189', '', '', 'credited@2', '{"pence":1}'),
	(190, -8720065553277431555, 5059512380569317, 4606900996368990, 190, 946684800000, 2605775377726194400, -8549724278678301887, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5a', '190', '', '', 'credited@2', '{"pence":1}'),
	(191, -5909624710249564900, 5059512380569317, 6622249748847526, 191, 946684800000, 2605775377726194400, -6435444799505378495, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5b', '191', '', '', 'credited@2', '{"pence":1}'),
	(192, 7898052802678835491, 5059512380569317, 5628292017321158, 192, 946684800000, 2605775377726194400, -1279247594704809151, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5c', '192', '', '', 'credited@2', '{"pence":1}'),
	(193, -6654156154654783721, 5059512380569317, 6447589606565684, 193, 946684800000, 2605775377726194400, 2650984447089365825, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5d', '193', '', '', 'credited@2', '{"pence":1}'),
	(194, -511698695517031303, 5059512380569317, 5943160588915718, 194, 946684800000, 2605775377726194400, 7197335732247647041, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5e', '194', '', '', 'credited@2', '{"pence":1}'),
	(195, 8616968067141831638, 5059512380569317, 4520165873780992, 195, 946684800000, 2605775377726194400, -4969762651122379967, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5f', '195', '', '', 'credited@2', '{"pence":1}'),
	(196, -7748377257892138578, 5059512380569317, 6466422887406102, 196, 946684800000, 2605775377726194400, -6740715707512073407, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5g', '196', '', '', 'credited@2', '{"pence":1}'),
	(197, -5236682867662385108, 5059512380569317, 6317116569937538, 197, 946684800000, 2605775377726194400, -3476696650253544639, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5h', '197', '', '', 'credited@2', '{"pence":1}'),
	(198, 6779729887558253232, 5059512380569317, 6736629771499416, 198, 946684800000, 2605775377726194400, -4658938509315747007, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5i', '198', '', '', 'credited@2', '{"pence":1}'),
	(199, -1851531301466144470, 5059512380569317, 5799366634754918, 199, 946684800000, 2605775377726194400, -1628510078902938815, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5j', '199', '', '', 'credited@2', '{"pence":1}'),
	(200, 5989844628599839844, 5059512380569317, 4678540866700008, 200, 946684800000, 2605775377726194400, -5483354896212634815, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5k', '200', '', '', 'credited@2', '{"pence":1}'),
	(201, 7505621625811814844, 5059512380569317, 6555681732636316, 201, 946684800000, 2605775377726194400, -5782981491342912703, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5l', '201', '', '', 'credited@2', '{"pence":1}'),
	(202, -11069469262231391, 5059512380569317, 5900504198136368, 202, 946684800000, 2605775377726194400, 4153480413728789313, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5m', '202', '', '', 'credited@2', '{"pence":1}'),
	(203, -6972799592310713683, 5059512380569317, 5445532854111442, 203, 946684800000, 2605775377726194400, 5372313865144554305, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5n', '203', '', '', 'credited@2', '{"pence":1}'),
	(204, 8482337353294732467, 5059512380569317, 6391904548135602, 204, 946684800000, 2605775377726194400, -8670474432347057343, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5o', '204', '', '', 'credited@2', '{"pence":1}'),
	(205, -2235417378759482414, 5059512380569317, 6468926587918546, 205, 946684800000, 2605775377726194400, 4605507227503612737, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5p', '205', '', '', 'credited@2', '{"pence":1}'),
	(206, 6942155645365063969, 5059512380569317, 5765119816350960, 206, 946684800000, 2605775377726194400, 8542634877946221377, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5q', '206', '', '', 'credited@2', '{"pence":1}'),
	(207, 3645429911089709063, 5059512380569317, 5867111296656854, 207, 946684800000, 2605775377726194400, 7036428609318867777, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5r', '207', '', '', 'credited@2', '{"pence":1}'),
	(208, -6947242772534175174, 5059512380569317, 5492853901006796, 208, 946684800000, 2605775377726194400, 1399804725089063745, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5s', '208', '', '', 'credited@2', '{"pence":1}'),
	(209, 9085841503886931688, 5059512380569317, 4726992857176202, 209, 946684800000, 2605775377726194400, 5490673830858380097, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5t', '209', '', '', 'credited@2', '{"pence":1}'),
	(210, -5780423038648458496, 5059512380569317, 4788529897571114, 210, 946684800000, 2605775377726194400, -1619210993670761663, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5u', '210', '', '', 'credited@2', '{"pence":1}'),
	(211, 7153997705731357389, 5059512380569317, 6270621929293910, 211, 946684800000, 2605775377726194400, 7192961183502619457, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5v', '211', '', '', 'credited@2', '{"pence":1}'),
	(212, -1358137449859525134, 5059512380569317, 6425573073805556, 212, 946684800000, 2605775377726194400, -5621683839922810047, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5w', '212', '', '', 'credited@2', '{"pence":1}'),
	(213, 6517639619080037867, 5059512380569317, 6421718112737892, 213, 946684800000, 2605775377726194400, 3521065347184120641, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-5x', '213', '', '', 'credited@2', '{"pence":1}'),
	(222, 5881730591864489546, 5059512380569317, 5979020995967232, 222, 946684800000, 2605775377726194400, -3673031755816185023, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-66', '222', '', '', 'credited@2', '{"pence":1}'),
	(223, 4862930906044754677, 5059512380569317, 5580688838774330, 223, 946684800000, 2605775377726194400, 6850896712305267521, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-67', '223', '', '', 'credited@2', '{"pence":1}'),
	(225, -8525718573853965067, 5059512380569317, 5468299451080626, 225, 946684800000, 2605775377726194400, -6787084079950408895, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-69', '225', '', '', 'credited@2', '{"pence":1}'),
	(226, -3101349467265051259, 5059512380569317, 5111628396676122, 226, 946684800000, 2605775377726194400, -3342957793927179455, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6a', '226', '', '', 'credited@2', '{"pence":1}'),
	(227, -4680434673991834212, 5059512380569317, 4850562103101378, 227, 946684800000, 2605775377726194400, -3274844461630696639, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6b', '227', '', '', 'credited@2', '{"pence":1}'),
	(228, -5967298003044400430, 5059512380569317, 4936738051269620, 228, 946684800000, 2605775377726194400, -892269739960118463, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6c', '228', '', '', 'credited@2', '{"pence":1}'),
	(229, 5699945734297197402, 5059512380569317, 6368659004206948, 229, 946684800000, 2605775377726194400, -3248380599729597631, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6d', '229', '', '', 'credited@2', '{"pence":1}'),
	(230, 1976286048697567063, 5059512380569317, 6660873887872968, 230, 946684800000, 2605775377726194400, 6571403253116359489, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6e', '230', '', '', 'credited@2', '{"pence":1}'),
	(231, -1597509941920808243, 5059512380569317, 6080130065450228, 231, 946684800000, 2605775377726194400, 941230323865801537, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6f', '231', '', '', 'credited@2', '{"pence":1}'),
	(232, 4395780742253499204, 5059512380569317, 4967209342009492, 232, 946684800000, 2605775377726194400, 1104777846659273537, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6g', '232', '', '', 'credited@2', '{"pence":1}'),
	(233, 6044218621494766915, 5059512380569317, 5381871643298602, 233, 946684800000, 2605775377726194400, -8657304348925570239, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6h', '233', '', '', 'credited@2', '{"pence":1}'),
	(234, -3039617360999472689, 5059512380569317, 4944232508277678, 234, 946684800000, 2605775377726194400, 3024039516804010817, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6i', '234', '', '', 'credited@2', '{"pence":1}'),
	(238, 1776346777565654400, 5059512380569317, 5050143819945788, 238, 946684800000, 2605775377726194400, -4235957713255214271, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6m', '238', '', '', 'credited@2', '{"pence":1}'),
	(239, 2633010527614488206, 5059512380569317, 4926601339845746, 239, 946684800000, 2605775377726194400, 77548263617123137, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6n', '239', '', '', 'credited@2', '{"pence":1}'),
	(240, -4061997121191048315, 5059512380569317, 5740161340346996, 240, 946684800000, 2605775377726194400, -2111038917190298815, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6o', '240', '', '', 'credited@2', '{"pence":1}'),
	(241, -5495623332533450084, 5059512380569317, 4862023221845226, 241, 946684800000, 2605775377726194400, 1512805439200875329, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6p', '241', '', '', 'credited@2', '{"pence":1}'),
	(242, 7046839124822389506, 5059512380569317, 5596745134841862, 242, 946684800000, 2605775377726194400, -3607572511445167295, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6q', '242', '', '', 'credited@2', '{"pence":1}'),
	(243, 8452678162411513150, 5059512380569317, 4988070354555386, 243, 946684800000, 2605775377726194400, -2191331286384585919, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6r', '243', '', '', 'credited@2', '{"pence":1}'),
	(244, -7773416684558010633, 5059512380569317, 6139702274933208, 244, 946684800000, 2605775377726194400, -3972366825746279615, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6s', '244', '', '', 'credited@2', '{"pence":1}'),
	(245, -1679910018269905972, 5059512380569317, 4964504532697734, 245, 946684800000, 2605775377726194400, 5262746681033151297, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6t', '245', '', '', 'credited@2', '{"pence":1}'),
	(246, -6826017010964614122, 5059512380569317, 6095484597937686, 246, 946684800000, 2605775377726194400, 6402903736109814593, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6u', '246', '', '', 'credited@2', '{"pence":1}'),
	(247, 8364942797841283997, 5059512380569317, 6005992149546354, 247, 946684800000, 2605775377726194400, -5600453923952864447, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6v', '247', '', '', 'credited@2', '{"pence":1}'),
	(248, 8495296239488529233, 5059512380569317, 5091236009528982, 248, 946684800000, 2605775377726194400, -910979996185996479, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6w', '248', '', '', 'credited@2', '{"pence":1}'),
	(249, -2455186200022916914, 5059512380569317, 5074766592282896, 249, 946684800000, 2605775377726194400, 4831367819454632769, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6x', '249', '', '', 'credited@2', '{"pence":1}'),
	(250, 7383685955859537883, 5059512380569317, 5709417151107468, 250, 946684800000, 2605775377726194400, 1067234764430824257, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6y', '250', '', '', 'credited@2', '{"pence":1}'),
	(251, -7670948141373977203, 5059512380569317, 4684851941372088, 251, 946684800000, 2605775377726194400, -6522740924624612543, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-6z', '251', '', '', 'credited@2', '{"pence":1}'),
	(252, -3751350250369414618, 5059512380569317, 6358763504480440, 252, 946684800000, 2605775377726194400, 2422289533205271361, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-70', '252', '', '', 'credited@2', '{"pence":1}'),
	(253, -2438306246573481316, 5059512380569317, 4507034370145080, 253, 946684800000, 2605775377726194400, -3389716664792067263, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-71', '253', '', '', 'credited@2', '{"pence":1}'),
	(254, 217682055244001879, 5059512380569317, 5075120388388504, 254, 946684800000, 2605775377726194400, 5588226359355298625, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-72', '254', '', '', 'credited@2', '{"pence":1}'),
	(255, 4238561266943091312, 5059512380569317, 5414915080774746, 255, 946684800000, 2605775377726194400, 610447572113871681, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-73', '255', '', '', 'credited@2', '{"pence":1}'),
	(256, -2513211480104620619, 5059512380569317, 4879577709340806, 256, 946684800000, 2605775377726194400, -1547513914892692671, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-74', '256', '', '', 'credited@2', '{"pence":1}'),
	(257, 5921662386679662848, 5059512380569317, 4611630312194930, 257, 946684800000, 2605775377726194400, 6276896220348207937, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-75', '257', '', '', 'credited@2', '{"pence":1}'),
	(258, -716910177991713871, 5059512380569317, 4887107145119774, 258, 946684800000, 2605775377726194400, 2036492150221886273, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-76', '258', '', '', 'credited@2', '{"pence":1}'),
	(259, 591132248739012379, 5059512380569317, 5025458868346536, 259, 946684800000, 2605775377726194400, 4375263857650225985, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-77', '259', '', '', 'credited@2', '{"pence":1}'),
	(260, -3770809637011221038, 5059512380569317, 6687256916572060, 260, 946684800000, 2605775377726194400, -2000372126961839295, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-78', '260', '', '', 'credited@2', '{"pence":1}'),
	(261, 6832190515884104543, 5059512380569317, 6360122225904922, 261, 946684800000, 2605775377726194400, 7778161571483145025, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-79', '261', '', '', 'credited@2', '{"pence":1}'),
	(262, -2614886284483125847, 5059512380569317, 5428724690066198, 262, 946684800000, 2605775377726194400, 8527410077875360577, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7a', '262', '', '', 'credited@2', '{"pence":1}'),
	(263, 6193234476858579726, 5059512380569317, 5229226463652842, 263, 946684800000, 2605775377726194400, -2569655426272931007, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7b', '263', '', '', 'credited@2', '{"pence":1}'),
	(264, 9198113624128622636, 5059512380569317, 6702771133522308, 264, 946684800000, 2605775377726194400, -2914664063191952575, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7c', '264', '', '', 'credited@2', '{"pence":1}'),
	(265, 8439309508409777393, 5059512380569317, 6428167611431330, 265, 946684800000, 2605775377726194400, -2288741934931848383, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7d', '265', '', '', 'credited@2', '{"pence":1}'),
	(266, -1269547418490908185, 5059512380569317, 5889889424838066, 266, 946684800000, 2605775377726194400, -8678801398976425151, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7e', '266', '', '', 'credited@2', '{"pence":1}'),
	(267, -2800392877599401589, 5059512380569317, 6721841629235600, 267, 946684800000, 2605775377726194400, -7949788515035196607, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7f', '267', '', '', 'credited@2', '{"pence":1}'),
	(268, -5956173571413783890, 5059512380569317, 4879911744810106, 268, 946684800000, 2605775377726194400, 4199627277523800897, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7g', '268', '', '', 'credited@2', '{"pence":1}'),
	(269, -6777130272902338332, 5059512380569317, 5059715431537540, 269, 946684800000, 2605775377726194400, -142720143475551423, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7h', '269', '', '', 'credited@2', '{"pence":1}'),
	(270, 1707316407009546805, 5059512380569317, 5194100458253686, 270, 946684800000, 2605775377726194400, 6841558285172659009, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7i', '270', '', '', 'credited@2', '{"pence":1}'),
	(271, -6921951971901811426, 5059512380569317, 4858841824503722, 271, 946684800000, 2605775377726194400, -7283884347238067391, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7j', '271', '', '', 'credited@2', '{"pence":1}'),
	(272, 6594719978168007405, 5059512380569317, 4799270203965226, 272, 946684800000, 2605775377726194400, 281347914966029121, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7k', '272', '', '', 'credited@2', '{"pence":1}'),
	(273, 4136543763610358360, 5059512380569317, 4927174397869848, 273, 946684800000, 2605775377726194400, -4650452156450024639, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7l', '273', '', '', 'credited@2', '{"pence":1}'),
	(274, 7874289492680155142, 5059512380569317, 5372531047343080, 274, 946684800000, 2605775377726194400, 985133668544074561, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7m', '274', '', '', 'credited@2', '{"pence":1}'),
	(275, 5729062415787140972, 5059512380569317, 6529097897138822, 275, 946684800000, 2605775377726194400, 4244687441578480449, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7n', '275', '', '', 'credited@2', '{"pence":1}'),
	(276, -2874259252243726337, 5059512380569317, 5491211084022686, 276, 946684800000, 2605775377726194400, -2291113255095446719, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7o', '276', '', '', 'credited@2', '{"pence":1}'),
	(277, -6053513546752590028, 5059512380569317, 6092953989195542, 277, 946684800000, 2605775377726194400, 6644169452333617985, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7p', '277', '', '', 'credited@2', '{"pence":1}'),
	(278, 4783149731108195190, 5059512380569317, 6576127336627352, 278, 946684800000, 2605775377726194400, 1183782082147046209, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7q', '278', '', '', 'credited@2', '{"pence":1}'),
	(279, -4915773725192649883, 5059512380569317, 5649537972425730, 279, 946684800000, 2605775377726194400, -1691371035563601087, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7r', '279', '', '', 'credited@2', '{"pence":1}'),
	(280, -7053084916373262288, 5059512380569317, 6158672177439550, 280, 946684800000, 2605775377726194400, -8074662421423664319, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7s', '280', '', '', 'credited@2', '{"pence":1}'),
	(281, 4127875742898033975, 5059512380569317, 6323763853652918, 281, 946684800000, 2605775377726194400, -5540967733550066879, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7t', '281', '', '', 'credited@2', '{"pence":1}'),
	(282, -2301886255069370813, 5059512380569317, 5919311719794616, 282, 946684800000, 2605775377726194400, 7060801251643544385, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7u', '282', '', '', 'credited@2', '{"pence":1}'),
	(294, -138404756482884798, 5059512380569317, 6174959535222742, 294, 946684800000, 2605775377726194400, -958455636963044543, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-86', '294', '', '', 'credited@2', '{"pence":1}'),
	(295, -8333321590929277018, 5059512380569317, 6501116765018222, 295, 946684800000, 2605775377726194400, 5136700901407904577, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-87', '295', '', '', 'credited@2', '{"pence":1}'),
	(296, -2327679216087039857, 5059512380569317, 5361812853549208, 296, 946684800000, 2605775377726194400, 7424020369508979521, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-88', '296', '', '', 'credited@2', '{"pence":1}'),
	(297, -6594690521751651663, 5059512380569317, 5875505292458008, 297, 946684800000, 2605775377726194400, 4956326847799939905, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-89', '297', '', '', 'credited@2', '{"pence":1}'),
	(298, -6265881759866003670, 5059512380569317, 6460190087511158, 298, 946684800000, 2605775377726194400, 5997952186260706113, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-8a', '298', '', '', 'credited@2', '{"pence":1}'),
	(299, 2486970982126930340, 5059512380569317, 5469032013267826, 299, 946684800000, 2605775377726194400, -3863772314288467135, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-8b', '299', '', '', 'credited@2', '{"pence":1}'),
	(300, -9119163534327891178, 5059512380569317, 4692970987507270, 300, 946684800000, 2605775377726194400, 46307019398370113, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-8c', '300', '', '', 'credited@2', '{"pence":1}'),
	(308, -5984848055697768736, 6689298737655218, NULL, 3, 946684803000, 1123600856716963599, 8375658735959778130, 2, 'bank', 'account', '(0)', 'ann', 'send', '6wdrhj2xi6xznjvv-c', 'decision-11', '{"wait":{"id":"IHHV53VZRBRCUWZPKAVK5JZ327","node":"CON73HP6U2XAFPPCQ3UBNWZUA5","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"transfers"}],"deadline":946684813000}}', '', 'sent', '{"pence":200,"to":"nobody"}'),
	(309, -1263375081518057556, 5341165035766489, 6071865543093396, 0, 946684803000, -3422183170990693172, 3209105623526414323, 2, 'bank', 'account', '(0)', 'nobody', 'credit', 'wow:a129a9601d7bcfc24cb313eb41d6e917', 'wow:a129a9601d7bcfc24cb313eb41d6e917', '{"correlationId":"6wdrhj2xi6xznjvv-c","causationId":"bank.account/(0)/ann@3","depth":1}', '{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', '', ''),
	(310, 4170856179212502715, 6689298737655218, NULL, 4, 946684803000, -3422183170990693172, -7002915728091670140, 2, 'bank', 'account', '(0)', 'ann', 'refund', 'wow:f8b29969ad5c158ce8da70bf7cb35eed', 'wow:f8b29969ad5c158ce8da70bf7cb35eed', '{"correlationId":"6wdrhj2xi6xznjvv-c","causationId":"bank.account/(0)/ann@3","depth":1}', '', 'credited@2', '{"pence":200}'),
	(284, -1914885197638997783, 5059512380569317, 5530617557359078, 284, 946684800000, 2605775377726194400, -2476927851151436991, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7w', '284', '', '', 'credited@2', '{"pence":1}'),
	(285, 1888091456685870917, 5059512380569317, 6606427547678614, 285, 946684800000, 2605775377726194400, 237805283116110657, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7x', '285', '', '', 'credited@2', '{"pence":1}'),
	(286, 558551273126230755, 5059512380569317, 6366022951580788, 286, 946684800000, 2605775377726194400, -2797691363324800191, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7y', '286', '', '', 'credited@2', '{"pence":1}'),
	(287, -2157261778183537986, 5059512380569317, 6160974671773384, 287, 946684800000, 2605775377726194400, 4764797668907602753, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-7z', '287', '', '', 'credited@2', '{"pence":1}'),
	(288, -8371079748971183998, 5059512380569317, 4536945977717340, 288, 946684800000, 2605775377726194400, 4951648331334472513, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-80', '288', '', '', 'credited@2', '{"pence":1}'),
	(289, 512918858175232802, 5059512380569317, 5539709718253418, 289, 946684800000, 2605775377726194400, -4515361691095477439, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-81', '289', '', '', 'credited@2', '{"pence":1}'),
	(290, -199186458576481889, 5059512380569317, 5330295875279658, 290, 946684800000, 2605775377726194400, 2522857468046398273, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-82', '290', '', '', 'credited@2', '{"pence":1}'),
	(291, 8376322260652230842, 5059512380569317, 6593256689053366, 291, 946684800000, 2605775377726194400, -6900675751497379007, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-83', '291', '', '', 'credited@2', '{"pence":1}'),
	(292, -1386817276729996557, 5059512380569317, 5390807295171426, 292, 946684800000, 2605775377726194400, -7416476773713915071, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-84', '292', '', '', 'credited@2', '{"pence":1}'),
	(293, -3977730326186555162, 5059512380569317, 6754111689147876, 293, 946684800000, 2605775377726194400, 7015255180758799169, 2, 'bank', 'account', '(0)', 'long', 'credit', 'b6vokruqua3ud5io-85', '293', '', '', 'credited@2', '{"pence":1}'),
	(301, -1039914930429245385, 6689298737655218, NULL, 1, 946684803000, 5967825144212669272, 1779870024773943646, 2, 'bank', 'account', '(0)', 'ann', 'open', '6wdrhj2xi6xznjvv-1', 'decision-0', '', '', 'credited@2', '{"pence":1000,"memo":"salary"}'),
	(1, 2524128168064901154, 7986552043520416, NULL, 1, 946684803000, 7537823728404279429, -1718088362897384497, 3, 'bank', 'account', '(0)', 'bob', 'open', '6wdrhj2xi6xznjvv-2', 'decision-1', '', '', 'credited@2', '{"pence":5}'),
	(1, -1795060417241771719, 3891758541721820, NULL, 1, 946684803000, 2159390889933008784, -441701451538768021, 1, 'bank', 'account', 'acme', 'ann', 'open', '6wdrhj2xi6xznjvv-3', 'decision-2', '', '', 'credited@2', '{"pence":7,"memo":"salary"}'),
	(2, 7767568554980360800, 8091257683657852, NULL, 1, 946684803000, -5980476356621843896, 8798413691647132418, 3, 'bank', 'account', '(0)', 'Zoë 100% ''ü''', 'open', '6wdrhj2xi6xznjvv-4', 'decision-3', '', '', 'credited@2', '{"pence":9007199254740993,"memo":"<\"é\\\n\u001e😀>"}'),
	(2, -1061082020408946638, 3173889384036338, NULL, 1, 946684803000, -746102997752254083, -4506216733308597522, 1, 'bank', 'account', '(0)', '7bff22365084e06d117db4bbdea2aa6c', 'open', '6wdrhj2xi6xznjvv-5', 'decision-4', '', '', 'credited@2', '{"pence":3}'),
	(302, 5939797094284661224, 6689298737655219, 5993765970569306, 1, 946684803000, 9050004885803363592, 9218961508648622067, 2, 'bank', 'account', '(0)', 'ann', 'credit', '6wdrhj2xi6xznjvv-6', 'decision-5', '', '', '', ''),
	(303, -5875784094082017278, 6689298737655219, 5963253648677040, 1, 946684803000, 915746119250685582, 6202275466049492979, 2, 'bank', 'account', '(0)', 'ann', 'send', '6wdrhj2xi6xznjvv-7', 'decision-6', '', '{"code":"bank.account.overdrawn","message":"you have 1000","status":422,"rejected":true,"retry":"none","details":{"pence":1000}}', '', ''),
	(304, -4724180691541300217, 6689298737655219, 6580622383221826, 1, 946684803000, 2605775377726194400, -3550810259108915213, 2, 'bank', 'account', '(0)', 'ann', 'credit', '6wdrhj2xi6xznjvv-8', 'decision-7', '', '{"code":"wow.aggregate.version-mismatch","message":"expected version 9, but it is 1","status":409,"rejected":true,"retry":"none"}', '', ''),
	(305, 2066084160825913316, 6689298737655219, 4722177947721858, 1, 946684803000, 2605775377726194400, 3668735250969663475, 2, 'bank', 'account', '(0)', 'ann', 'open', '6wdrhj2xi6xznjvv-9', 'decision-8', '', '{"code":"wow.aggregate.exists","message":"account \"ann\" exists already","status":409,"rejected":true,"retry":"none"}', '', ''),
	(306, 8336268685445963110, 5341165035766489, 5416343297976136, 0, 946684803000, 2605775377726194400, -7531685475765970957, 2, 'bank', 'account', '(0)', 'nobody', 'credit', '6wdrhj2xi6xznjvv-a', 'decision-9', '', '{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', '', ''),
	(307, 7377656254492269410, 6689298737655218, NULL, 2, 946684803000, 838240633641063117, -8946598106709609465, 2, 'bank', 'account', '(0)', 'ann', 'send', '6wdrhj2xi6xznjvv-b', 'decision-10', '{"wait":{"id":"QIF3RAO72MCXN66GHYUEHGYOYU","node":"CON73HP6U2XAFPPCQ3UBNWZUA5","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"transfers"}],"deadline":946684813000}}', '', 'sent', '{"pence":100,"to":"bob"}'),
	(3, -1302481780769154355, 7986552043520416, NULL, 2, 946684803000, 7448452762432204850, -6105647568093895025, 3, 'bank', 'account', '(0)', 'bob', 'credit', 'wow:02468243e8ed216f3cb1023f801ff10d', 'wow:02468243e8ed216f3cb1023f801ff10d', '{"correlationId":"6wdrhj2xi6xznjvv-b","causationId":"bank.account/(0)/ann@2","depth":1}', '', 'credited@2', '{"pence":100}'),
	(4, -770328149967922245, 7986552043520416, NULL, 3, 946684803000, 8731989033667509784, 2888240316102440266, 3, 'bank', 'account', '(0)', 'bob', 'remind', '6wdrhj2xi6xznjvv-d', 'decision-12', '', '', 'wow.timer', '{"slot":"reminder/fired","timer":"reminder","due":946684804000,"body":{"key":"fired","seconds":1}}'),
	(311, 7032697666484854033, 6689298737655218, NULL, 5, 946684803000, -1110048856691477573, 862215235926869288, 2, 'bank', 'account', '(0)', 'ann', 'remind', '6wdrhj2xi6xznjvv-e', 'decision-13', '', '', 'wow.timer', '{"slot":"reminder/cancelled","timer":"reminder","due":946688403000,"body":{"key":"cancelled","seconds":3600}}'),
	(312, -6475909091259350858, 6689298737655218, NULL, 6, 946684803000, -3860906890698654403, 1713800859808184468, 2, 'bank', 'account', '(0)', 'ann', 'remind', '6wdrhj2xi6xznjvv-f', 'decision-14', '', '', 'wow.timer', '{"slot":"reminder/cancelled","replaces":{"due":946688403000,"version":5}}'),
	(313, -1938430455248855564, 6689298737655218, NULL, 7, 946684803000, 3270331123288268446, -5543717014516031488, 2, 'bank', 'account', '(0)', 'ann', 'remind', '6wdrhj2xi6xznjvv-g', 'decision-15', '', '', 'wow.timer', '{"slot":"reminder/overdue","timer":"reminder","due":946692003000,"body":{"key":"overdue","seconds":7200}}'),
	(314, 179177751037297003, 6689298737655218, NULL, 8, 946684803000, 4670972347788536323, 2801281064634368202, 2, 'bank', 'account', '(0)', 'ann', 'remind', '6wdrhj2xi6xznjvv-h', 'decision-16', '', '', 'wow.timer', '{"slot":"reminder/overdue","replaces":{"due":946692003000,"version":7},"timer":"reminder","due":946688403000,"body":{"key":"overdue","seconds":3600}}'),
	(315, -2669253227874533561, 6689298737655218, NULL, 9, 946684803000, 8318788396589046798, 3263384910376060858, 2, 'bank', 'account', '(0)', 'ann', 'remind', '6wdrhj2xi6xznjvv-i', 'decision-17', '', '', 'wow.timer', '{"slot":"reminder/pending","timer":"reminder","due":8830684803000,"body":{"key":"pending","seconds":7884000000}}'),
	(1, -2046470067785941369, 812330563643882, NULL, 1, 946684803000, -3634354691621271965, -6892657567613201556, 0, 'bank', 'account', '(0)', 'owned', 'open', 'ets2zo4v7rohua7fwiao6n3q2t', 'owned', '{"owner":"olive","space":"eu","operator":{"id":"clerk","tenantId":"(0)","actedElsewhere":false},"facts":{"app_id":"till"},"trace":{"traceparent":"00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"}}', '', 'credited@2', '{"pence":9}'),
	(5, -2750533674807451577, 8439468243743654, NULL, 1, 946684803000, 7448452762432204850, -7190693625757882737, 3, 'bank', 'account', '(0)', 'payer', 'open', '6wdrhj2xi6xznjvv-j', '6wdrhj2xi6xznjvv-j', '', '', 'credited@2', '{"pence":100}'),
	(2, 1457616600211229867, 22180517658058, NULL, 1, 946684803000, 7448452762432204850, 8448272675486901903, 0, 'bank', 'account', '(0)', 'refunded', 'open', '6wdrhj2xi6xznjvv-k', '6wdrhj2xi6xznjvv-k', '', '', 'credited@2', '{"pence":100}'),
	(316, 7660758921856779496, 5613419039402238, NULL, 1, 946684803000, 7448452762432204850, 4627948881157105295, 2, 'bank', 'account', '(0)', 'hanging', 'open', '6wdrhj2xi6xznjvv-l', '6wdrhj2xi6xznjvv-l', '', '', 'credited@2', '{"pence":100}'),
	(3, -5031863308585197066, 2039321768136884, NULL, 1, 946684803000, 7448452762432204850, 2328975504629638799, 0, 'bank', 'account', '(0)', 'sleeper', 'open', '6wdrhj2xi6xznjvv-m', '6wdrhj2xi6xznjvv-m', '', '', 'credited@2', '{"pence":100}'),
	(6, 704462009116964231, 8439468243743654, NULL, 2, 946684803000, 3065790705006641722, 4949032481138763076, 3, 'bank', 'account', '(0)', 'payer', 'send', '6wdrhj2xi6xznjvv-n', '6wdrhj2xi6xznjvv-n', '', '', 'sent', '{"pence":10,"to":"bob","memo":"fails"}'),
	(7, -3144151538392379376, 8439468243743654, NULL, 3, 946684803000, -4516710713960574505, 873777921408564653, 3, 'bank', 'account', '(0)', 'payer', 'send', '6wdrhj2xi6xznjvv-o', '6wdrhj2xi6xznjvv-o', '', '', 'sent', '{"pence":20,"to":"bob"}'),
	(8, -3144151538392379376, 7986552043520416, NULL, 4, 946684803000, -6354530822645147381, -666194810326421052, 3, 'bank', 'account', '(0)', 'bob', 'credit', 'wow:4aa06ced4a7f2ae8ddca51ed93e83d7b', 'wow:4aa06ced4a7f2ae8ddca51ed93e83d7b', '{"correlationId":"6wdrhj2xi6xznjvv-n","causationId":"bank.account/(0)/payer@2","depth":1}', '', 'credited@2', '{"pence":10,"memo":"fails"}'),
	(4, 6081683803667397681, 22180517658058, NULL, 2, 946684803000, -7625285008408655710, -3593065137656676781, 0, 'bank', 'account', '(0)', 'refunded', 'send', '6wdrhj2xi6xznjvv-p', '6wdrhj2xi6xznjvv-p', '', '', 'sent', '{"pence":30,"to":"nobody","memo":"fails"}'),
	(5, 4524311938750468835, 2039321768136884, NULL, 2, 946684803000, -1499537917040071099, 5648886139753303989, 0, 'bank', 'account', '(0)', 'sleeper', 'remind', '6wdrhj2xi6xznjvv-q', '6wdrhj2xi6xznjvv-q', '', '', 'wow.timer', '{"slot":"reminder/fails","timer":"reminder","due":946684804000,"body":{"key":"fails","seconds":1}}'),
	(317, 1569682313829251831, 5341165035766489, 5802317460082038, 0, 946684803000, -5319328084695633026, -1412799702646122509, 2, 'bank', 'account', '(0)', 'nobody', 'credit', 'wow:dc8421f2951119f35de510419dd673cb', 'wow:dc8421f2951119f35de510419dd673cb', '{"correlationId":"6wdrhj2xi6xznjvv-p","causationId":"bank.account/(0)/refunded@2","depth":1}', '{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', '', ''),
	(6, -7601733605987517249, 22180517658058, NULL, 3, 946684803000, -5319328084695633026, 1844083740443705337, 0, 'bank', 'account', '(0)', 'refunded', 'refund', 'wow:e5b0323a3b657c39b24d2f6005b4ea1c', 'wow:e5b0323a3b657c39b24d2f6005b4ea1c', '{"correlationId":"6wdrhj2xi6xznjvv-p","causationId":"bank.account/(0)/refunded@2","depth":1}', '', 'credited@2', '{"pence":30,"memo":"fails"}'),
	(318, 1021178835172857456, 6540612514259506, NULL, 1, 946684803000, -5457658681909389091, 4027925912788088103, 2, 'bank', 'account', '(0)', 'poisoner', 'open', '6wdrhj2xi6xznjvv-r', '6wdrhj2xi6xznjvv-r', '', '', 'credited@2', '{"pence":50,"memo":"poisons"}'),
	(9, -1611812181962539569, 7881699869041856, NULL, 1, 946684803000, 706193151392308156, -3883490022549364589, 3, 'bank', 'account', '(0)', 'giver', 'open', '6wdrhj2xi6xznjvv-s', '6wdrhj2xi6xznjvv-s', '', '', 'credited@2', '{"pence":1,"to":"latecomer"}'),
	(319, -8530227316521313182, 5183622751898283, 5198022166234998, 0, 946684803000, 2605775377726194400, 370803750417209331, 2, 'bank', 'account', '(0)', 'latecomer', 'credit', 'wow:48922bdbe1fef1c08d048779220c0a7a', 'wow:48922bdbe1fef1c08d048779220c0a7a', '{"correlationId":"6wdrhj2xi6xznjvv-s","causationId":"bank.account/(0)/giver@1","depth":1}', '{"code":"wow.aggregate.not-found","message":"there is no account \"latecomer\"","status":404,"rejected":true,"retry":"none"}', '', ''),
	(10, 8030207112600960412, 7986552043520416, NULL, 5, 946684804000, 8731989033667509784, 3756980894155077177, 3, 'bank', 'account', '(0)', 'bob', 'wow.timer.reminder', '6wdrhj2xi6xznjvv-u', 'wow:timer/3/reminder/fired', '{"correlationId":"6wdrhj2xi6xznjvv-d","causationId":"bank.account/(0)/bob@3"}', '', 'remindedcredited@2', '{"key":"fired","seconds":1}{"pence":1}'),
	(321, -8517794683854755564, 5613419039402238, NULL, 2, 946684806000, -4427938979393032748, 4616379675445271885, 2, 'bank', 'account', '(0)', 'hanging', 'send', '6wdrhj2xi6xznjvv-v', '6wdrhj2xi6xznjvv-v', '', '', 'sent', '{"pence":40,"to":"bob","memo":"hangs"}'),
	(322, 6273678522427415204, 6540612514259506, NULL, 2, 946684806000, 2162289057776473673, -6718183299829161624, 2, 'bank', 'account', '(0)', 'poisoner', 'send', '6wdrhj2xi6xznjvv-w', '6wdrhj2xi6xznjvv-w', '', '', 'sent', '{"to":"bob","memo":"fails"}'),
	(11, 3472219324023440892, 7986552043520416, NULL, 6, 946684806000, -6729208819119620802, 3192042303874543328, 3, 'bank', 'account', '(0)', 'bob', 'credit', 'wow:cf415c0416de5c95fcb380f691fea8a9', 'wow:cf415c0416de5c95fcb380f691fea8a9', '{"correlationId":"6wdrhj2xi6xznjvv-v","causationId":"bank.account/(0)/hanging@2","depth":1}', '', 'credited@2', '{"pence":40,"memo":"hangs"}'),
	(12, -8736365102193228555, 7986552043520417, 7850000133882698, 6, 946684806000, 6051332823798211006, 8095501456762738675, 3, 'bank', 'account', '(0)', 'bob', 'credit', 'wow:381a9311d23befb847c5a6b59b294245', 'wow:381a9311d23befb847c5a6b59b294245', '{"correlationId":"6wdrhj2xi6xznjvv-w","causationId":"bank.account/(0)/poisoner@2","depth":1}', '', '', ''),
	(320, -8171112525067308334, 5183622751898283, 5503135830512416, 0, 946684806000, 2605775377726194400, -2484720963023792141, 2, 'bank', 'account', '(0)', 'latecomer', 'credit', 'wow:48922bdbe1fef1c08d048779220c0a7a.1', 'wow:48922bdbe1fef1c08d048779220c0a7a.1', '{"correlationId":"6wdrhj2xi6xznjvv-s","causationId":"bank.account/(0)/giver@1","depth":1}', '{"code":"wow.aggregate.not-found","message":"there is no account \"latecomer\"","status":404,"rejected":true,"retry":"none"}', '', '');


INSERT INTO troupe.snapshots VALUES
	(2, '\x62616e6b006163636f756e7400283029006c6f6e6700', 300, 6436783801704875571, '\xac0280d8bed6c61b00000000000f7b2262616c616e6365223a3330307d1086561134ed5561013c632a033661d404ccde90049a784c03606dc507baea410896eff608f8048f0a2aeda50bea6f2c074ae81609f2c8790cd6535204ba5aee10ea7f2e12f648081dcaf1441f12e11b20765f9c2122551c20b851242304185025e09ab02c3ccfd72c0ed6752ffe9d7830b02d5c331686053410cd01349a71ab37824c4039e2ffbc3c10e3aa3c8604074080f4a7430448854410519846e0761d47d0162c48e8f79e49eaafdf4bbaca1f4f6a6ba75140d7145376110154e86aca536ee92b569239ff58b220385864826b5a9c8aa85c6223705d149a345e7a5ac46008061a6280b09064bac0c565eeeb496904293c6aec331a6bda195c6974f9a56cbce8aa6956e9256e0eb7ca71d6698b72fea13d72e28fe674e68d447544ce7b772edb0b78f60f2e782c3cd37a9eefde7bf2e0b97d60e0e97d8a6e477dcec0387f46fb347f56c14b83867e4184cacea586566da5869aa31888ac2afb88bab3c0891c21b08cda778c8dc084a591ea204393480c7b942a594e95bee5da94b24d8f9710bf1b96042dc19b46db819d58394b9e12894ba038c3c1a2a01460a3f082ffa4d0d415a4bab49ea5ec3b59a6f4dfa9a84cf296a95cd673a8f47aaaaa5671d3ada08391ad443d9cad42c9d6af8a40b8ad880554add0e0d1b3c06e56b44ce707b4de17aeb63a8021b79c5b1eb672a2cab8f282a8ba3a1fe7bcf28da8bd667058be069af2cd0e7f5ace94eaa1d1b6967dd6087c2cd7468550dad0a944deb6dce0e0b0dcdee2a4142fe2660a3ee46671eee53cd878e2e055afe77ef04aeb746402ec16b566ebd44de2eb6a9980efe423eaf06eaae2f29edc44f42e309ef53e73a4f50c3c99f8301a70f8c45858fa008bbafae2733afce89ab9fd1ef8ecfe9cc748fdb86a07007bd2110173344803d70e090499925f05a1a6c80589501e0ad334020a69d5390a7585550b63c46e0f53b5531361cffe1487126a171d7be0186935f3183fe4361b47384f1fa3f90f225fcb0f23d319152a1d33682d2fe7bd2ef77c633129e661341f42d237ef3080397f75af3acb7abc39f35dc43ba174cf3a41d1f439bf8fdf4021c6bb427b230947eba4394b973f674f817ed352df5f975733a7bf5ccd75bd5e4f81a15f5b590a60a724e160014b81622589dc647dd73364dbe25766ef92386639d7ee65156e2e68af51466afb69a86acd5aca701d3659712970b971c3f439782f9499795f2f4b7acba1577d0150537e33ffee7fdb3bd57e2501d583a172258429daa4874db84688d34e4989b5f3a089371c94907dc1a2929d227d932f420692e1b9e5955b874996fdb8fd951da43a9995e7779a8f574e9ee9f7fc9fa592029f0d3bb7a28bd1e7a28180d0a3c50eb1a5499655a6eb3e10a24f17d0a9a3d800aa8d3250aba95185ac99a59bb1ffd264b41397e5bcab7635bee9ca72bf8f3036be372f88c1136132c5adee13c6a34f4fc8a1b021c9772686cac5556ec87daf91ccc1bee5cd6db5add119feb3d2cf9ad3d2e533e7d289c489d78dcddfd997796fd95dd8d7dba3a97bda1b8abcdded681bdf5dc7a1e05d58eee2d7940be3c77962e64b1e38e77b7dbee6950a3aeb7fdfedec755713ed25a2eaef41079eef51af00f1256680f279156df275344ef1695c99f535c989f6752dbff5f57fe4f7530919f9791c13fa17ca41fa79d1c1fc89125cf4056b2dc71b7c57a5e97788');


ALTER TABLE ONLY troupe.cells
    ADD CONSTRAINT cells_pkey PRIMARY KEY (key);


ALTER TABLE ONLY troupe.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (partition, "position");


ALTER TABLE ONLY troupe.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (partition, aggregate);


CREATE INDEX by_aggregate ON troupe.records USING btree (aggregate_key, (("position" + 0)));


CREATE INDEX by_request ON troupe.records USING btree (request_key) WHERE (request_key IS NOT NULL);


