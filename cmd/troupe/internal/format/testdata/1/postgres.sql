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


CREATE FUNCTION troupe.list_cells(store text, prefix text, after text, most bigint) RETURNS SETOF troupe.cells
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
	('subscription/bank/memos@000000002.000001/0000/', 5, -8662633017970146043, '\x7b22706f736974696f6e223a367d'),
	('row/bank/memos@000000002.000001/(0)/fails', 2, -8784792102221951391, '\x7b2270656e6365223a34307d'),
	('row/bank/memos@000000002.000001/(0)/salary', 1, -6937516226643839821, '\x7b2270656e6365223a313030307d'),
	('row/bank/memos@000000002.000001/acme/salary', 1, -8077246103511150927, '\x7b2270656e6365223a377d'),
	('row/bank/memos@000000002.000001/(0)/<"é\
😀>', 1, -2137024219063943885, '\x7b2270656e6365223a393030373139393235343734303939337d'),
	('subscription/bank/memos@000000002.000001/0001/', 3, 7251041780849917918, '\x7b22706f736974696f6e223a327d'),
	('subscription/bank/transfers/0001/', 2, -1408292467658996372, '\x7b22706f736974696f6e223a327d'),
	('subscription/bank/ledger@000000001.000000/0001/', 2, -5704446414958790616, '\x7b22706f736974696f6e223a327d'),
	('projection/bank/memos', 4, 4039769193249782536, '\x7b227265766973696f6e223a322c2272656275696c64223a312c2272656275696c64696e67223a747275657d'),
	('doorbell', 4, 1333064095172393418, '\x7b7d'),
	('row/bank/memos@000000002.000001/(0)/hangs', 1, 4139203484119459763, '\x7b2270656e6365223a34307d'),
	('subscription/bank/transfers/0003/bank.account/(0)/payer', 1, 110988141196886729, '\x7b22737562736372697074696f6e223a2262616e6b2f7472616e7366657273222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a227061796572227d2c2276657273696f6e223a322c22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30335a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30335a222c2266726f6d223a362c227468726f756768223a377d'),
	('subscription/bank/transfers/0002/', 4, 2504271252326750803, '\x7b22706f736974696f6e223a3332302c226265796f6e64223a5b3332325d7d'),
	('subscription/bank/ledger@000000001.000000/0002/', 7, 1591950859359025055, '\x7b22706f736974696f6e223a3332327d'),
	('subscription/bank/gifts/0002/', 4, -8684754689969846952, '\x7b22706f736974696f6e223a3332327d'),
	('subscription/bank/memos@000000002.000001/0003/', 10, 7203092005644112431, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/transfers/0000/', 2, 3677561081848654344, '\x7b22706f736974696f6e223a367d'),
	('subscription/bank/gifts/0000/', 2, 2043496685573110531, '\x7b22706f736974696f6e223a367d'),
	('subscription/bank/gifts/0001/', 2, 1982537956905588071, '\x7b22706f736974696f6e223a327d'),
	('subscription/bank/ledger@000000001.000000/0000/', 3, 2124015812229475304, '\x7b22706f736974696f6e223a367d'),
	('subscription/wow/timers/0001/', 2, 3552585502399992402, '\x7b22706f736974696f6e223a327d'),
	('subscription/wow/timers/0000/', 3, -8308156838239669359, '\x7b22706f736974696f6e223a367d'),
	('subscription/wow/timers/0002/', 4, 1212461921181533101, '\x7b22706f736974696f6e223a3332327d'),
	('subscription/bank/memos@000000002.000001/0002/', 8, 3004763573474166583, '\x7b22706f736974696f6e223a3332327d'),
	('subscription/wow/timers/0003/', 4, 2226581463430894967, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/gifts/0003/', 6, -3397630216523787815, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/ledger@000000001.000000/0003/', 6, -4945150102924697834, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/transfers/0003/', 5, -5183738595700780802, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/transfers/0000/bank.account/(0)/refunded', 1, 3405630555598998677, '\x7b22737562736372697074696f6e223a2262616e6b2f7472616e7366657273222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22726566756e646564227d2c2276657273696f6e223a322c22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30335a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30335a222c2266726f6d223a342c227468726f756768223a347d'),
	('subscription/bank/memos@000000002.000001/0002/bank.account/(0)/poisoner', 1, 1555068871159682067, '\x7b22737562736372697074696f6e223a2262616e6b2f6d656d6f7340322e31222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2276657273696f6e223a312c22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30335a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30335a222c2266726f6d223a3331382c227468726f756768223a3331387d'),
	('timer/0002/00000000946688403000/bank.account/(0)/ann@8/reminder/overdue', 1, 5789587073117017372, '\x7b22647565223a3934363638383430333030302c22706f736974696f6e223a3331342c226576656e74223a302c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22616e6e227d2c2276657273696f6e223a382c22636f6d6d616e644964223a22787869773476356434626361756467372d68222c226368616e6765223a7b22736c6f74223a2272656d696e6465722f6f766572647565222c227265706c61636573223a7b22647565223a3934363639323030333030302c2276657273696f6e223a377d2c2274696d6572223a2272656d696e646572222c22647565223a3934363638383430333030302c22626f6479223a7b226b6579223a226f766572647565222c227365636f6e6473223a333630307d7d7d'),
	('timer/0002/00000008830684803000/bank.account/(0)/ann@9/reminder/pending', 1, -4633512864035148292, '\x7b22647565223a383833303638343830333030302c22706f736974696f6e223a3331352c226576656e74223a302c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22616e6e227d2c2276657273696f6e223a392c22636f6d6d616e644964223a22787869773476356434626361756467372d69222c226368616e6765223a7b22736c6f74223a2272656d696e6465722f70656e64696e67222c2274696d6572223a2272656d696e646572222c22647565223a383833303638343830333030302c22626f6479223a7b226b6579223a2270656e64696e67222c227365636f6e6473223a373838343030303030307d7d7d'),
	('subscription/wow/timers/0000/bank.account/(0)/sleeper', 1, 7706052699298330143, '\x7b22737562736372697074696f6e223a22776f772f74696d657273222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22736c6565706572227d2c2276657273696f6e223a322c22636f6465223a22776f772e636f6d6d616e642e6661696c6564222c22726561736f6e223a22776f772e74696d65722e72656d696e6465722f6661696c7320666f72205c22736c65657065725c223a20776f772e636f6d6d616e642e6661696c65643a207468652068616e646c6572206f6620776f772e74696d65722e72656d696e646572206661696c6564222c2273696e6365223a22323030302d30312d30315430303a30303a30345a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30345a222c2266726f6d223a352c227468726f756768223a302c2274696d657273223a5b7b22647565223a3934363638343830343030302c22706f736974696f6e223a352c226576656e74223a307d5d7d'),
	('subscription/bank/memos@000000002.000002/0001/', 2, 2581155389912213155, '\x7b22706f736974696f6e223a327d'),
	('subscription/bank/gifts/0003/bank.account/(0)/giver', 3, 3047321905821031548, '\x7b22737562736372697074696f6e223a2262616e6b2f6769667473222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a226769766572227d2c2276657273696f6e223a312c22636f6465223a22776f772e6167677265676174652e6e6f742d666f756e64222c22726561736f6e223a2262616e6b2e6163636f756e742e63726564697420666f72205c226c617465636f6d65725c223a20776f772e6167677265676174652e6e6f742d666f756e643a207468657265206973206e6f206163636f756e74205c226c617465636f6d65725c22222c2273696e6365223a22323030302d30312d30315430303a30303a30335a222c2272657472696573223a302c2266726f6d223a392c227468726f756768223a392c2272656a656374656443616c6c223a22776f773a6439346235313164623938636337666334353533373739333063326461393661222c2267656e65726174696f6e73223a7b22776f773a6439346235313164623938636337666334353533373739333063326461393661223a317d7d'),
	('subscription/bank/memos@000000002.000002/0000/', 2, -5595875864962777580, '\x7b22706f736974696f6e223a367d'),
	('subscription/bank/transfers/0002/bank.account/(0)/poisoner', 1, 3635692687505874784, '\x7b22737562736372697074696f6e223a2262616e6b2f7472616e7366657273222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2276657273696f6e223a322c22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30365a222c2266726f6d223a3332322c227468726f756768223a3332327d'),
	('subscription/bank/memos@000000002.000002/0003/', 2, 1803293687365300135, '\x7b22706f736974696f6e223a31327d'),
	('subscription/bank/memos@000000002.000002/0002/', 2, -8368854378204175561, '\x7b22706f736974696f6e223a3332327d'),
	('subscription/bank/memos@000000002.000002/0002/bank.account/(0)/poisoner', 1, 2895128061186437843, '\x7b22737562736372697074696f6e223a2262616e6b2f6d656d6f7340322e32222c22726566223a7b2274797065223a7b22636f6e74657874223a2262616e6b222c226e616d65223a226163636f756e74227d2c2274656e616e744964223a22283029222c226964223a22706f69736f6e6572227d2c2276657273696f6e223a312c22636f6465223a22776f772e737562736372697074696f6e2e6661696c6564222c22726561736f6e223a227468652062616e6b206973206661756c7479222c2273696e6365223a22323030302d30312d30315430303a30303a30365a222c2272657472696573223a302c226e6578745265747279223a22323030302d30312d30315430313a30303a30365a222c2266726f6d223a3331382c227468726f756768223a3331387d'),
	('row/bank/memos@000000002.000002/(0)/hangs', 1, 7599109563423615540, '\x7b2270656e6365223a34307d'),
	('row/bank/memos@000000002.000002/(0)/<"é\
😀>', 1, -2598188990341587301, '\x7b2270656e6365223a393030373139393235343734303939337d'),
	('row/bank/memos@000000002.000002/acme/salary', 1, 6730113493881000263, '\x7b2270656e6365223a377d'),
	('row/bank/memos@000000002.000002/(0)/salary', 1, -5735914760893362235, '\x7b2270656e6365223a313030307d'),
	('row/bank/memos@000000002.000002/(0)/fails', 2, -9198708539665774983, '\x7b2270656e6365223a34307d');


INSERT INTO troupe.label VALUES
	(1, 'XIBC6THVHL6YQR7FR3OLSMZVH7', 4);


INSERT INTO troupe.records VALUES
	(1, -8994441070905736814, 6409802498737872, NULL, 1, 946684800000, 2605775377726194400, 5617507857241527105, 2, 'bank', 'account', '(0)', 'long', 'open', 'qfixj2cpp5ymkau3-1', '1', '', '', 'credited@2', '{"pence":1}'),
	(2, -1722016258482295117, 6409802498737872, NULL, 2, 946684800000, 2605775377726194400, -8845897269131029695, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2', '2', '', '', 'credited@2', '{"pence":1}'),
	(3, -497785607892813913, 6409802498737872, NULL, 3, 946684800000, 2605775377726194400, 2891022399666967361, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3', '3', '', '', 'credited@2', '{"pence":1}'),
	(4, 2214987440025802886, 6409802498737872, NULL, 4, 946684800000, 2605775377726194400, 4150200587723002689, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4', '4', '', '', 'credited@2', '{"pence":1}'),
	(5, -1285844995350218584, 6409802498737872, NULL, 5, 946684800000, 2605775377726194400, 3397930627672625985, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5', '5', '', '', 'credited@2', '{"pence":1}'),
	(6, -1888602485769246373, 6409802498737872, NULL, 6, 946684800000, 2605775377726194400, 8518074197658358593, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6', '6', '', '', 'credited@2', '{"pence":1}'),
	(7, -341860573280293085, 6409802498737872, NULL, 7, 946684800000, 2605775377726194400, -1765693653619518655, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7', '7', '', '', 'credited@2', '{"pence":1}'),
	(8, -3850463594898966112, 6409802498737872, NULL, 8, 946684800000, 2605775377726194400, 3092591090383508289, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-8', '8', '', '', 'credited@2', '{"pence":1}'),
	(9, -584910645296614277, 6409802498737872, NULL, 9, 946684800000, 2605775377726194400, 1622026101055869761, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-9', '9', '', '', 'credited@2', '{"pence":1}'),
	(10, 727790854677075207, 6409802498737872, NULL, 10, 946684800000, 2605775377726194400, 300205686138655553, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-a', '10', '', '', 'credited@2', '{"pence":1}'),
	(11, -1992527109754007943, 6409802498737872, NULL, 11, 946684800000, 2605775377726194400, -4874628034594286783, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-b', '11', '', '', 'credited@2', '{"pence":1}'),
	(12, -2159502848832726748, 6409802498737872, NULL, 12, 946684800000, 2605775377726194400, -8899646349594012863, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-c', '12', '', '', 'credited@2', '{"pence":1}'),
	(13, 377559483938692787, 6409802498737872, NULL, 13, 946684800000, 2605775377726194400, 7478558396809532225, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-d', '13', '', '', 'credited@2', '{"pence":1}'),
	(14, 9126301174720714195, 6409802498737872, NULL, 14, 946684800000, 2605775377726194400, 7913542080274158401, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-e', '14', '', '', 'credited@2', '{"pence":1}'),
	(15, -7784764652692326072, 6409802498737872, NULL, 15, 946684800000, 2605775377726194400, 7018186646262174529, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-f', '15', '', '', 'credited@2', '{"pence":1}'),
	(16, -6059161671600818952, 6409802498737872, NULL, 16, 946684800000, 2605775377726194400, 3020404844895195969, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-g', '16', '', '', 'credited@2', '{"pence":1}'),
	(17, 5051112132261992844, 6409802498737872, NULL, 17, 946684800000, 2605775377726194400, 8961378194848011073, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-h', '17', '', '', 'credited@2', '{"pence":1}'),
	(18, 2940126251189850272, 6409802498737872, NULL, 18, 946684800000, 2605775377726194400, -6955316711984147647, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-i', '18', '', '', 'credited@2', '{"pence":1}'),
	(19, 2520321873361535387, 6409802498737872, NULL, 19, 946684800000, 2605775377726194400, -6145313810130873535, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-j', '19', '', '', 'credited@2', '{"pence":1}'),
	(20, 3379015518609017223, 6409802498737872, NULL, 20, 946684800000, 2605775377726194400, -806895767324667071, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-k', '20', '', '', 'credited@2', '{"pence":1}'),
	(21, -1844440230027855313, 6409802498737872, NULL, 21, 946684800000, 2605775377726194400, 4950480705820349249, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-l', '21', '', '', 'credited@2', '{"pence":1}'),
	(22, 8162969854553443896, 6409802498737872, NULL, 22, 946684800000, 2605775377726194400, 621650792442024769, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-m', '22', '', '', 'credited@2', '{"pence":1}'),
	(23, -3619934276317905359, 6409802498737872, NULL, 23, 946684800000, 2605775377726194400, -4497491281364593855, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-n', '23', '', '', 'credited@2', '{"pence":1}'),
	(24, -8249231312118504466, 6409802498737872, NULL, 24, 946684800000, 2605775377726194400, 8024944323522515777, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-o', '24', '', '', 'credited@2', '{"pence":1}'),
	(25, -737037909837314783, 6409802498737872, NULL, 25, 946684800000, 2605775377726194400, 5983513756047037249, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-p', '25', '', '', 'credited@2', '{"pence":1}'),
	(26, 3062138576517480470, 6409802498737872, NULL, 26, 946684800000, 2605775377726194400, -3699024696028114111, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-q', '26', '', '', 'credited@2', '{"pence":1}'),
	(27, -3468761411351879272, 6409802498737872, NULL, 27, 946684800000, 2605775377726194400, 5340843364161475393, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-r', '27', '', '', 'credited@2', '{"pence":1}'),
	(28, 4118631261326484507, 6409802498737872, NULL, 28, 946684800000, 2605775377726194400, 3301268007809504065, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-s', '28', '', '', 'credited@2', '{"pence":1}'),
	(29, 7109487232305724105, 6409802498737872, NULL, 29, 946684800000, 2605775377726194400, -5789618774888361151, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-t', '29', '', '', 'credited@2', '{"pence":1}'),
	(30, 8017427313735582009, 6409802498737872, NULL, 30, 946684800000, 2605775377726194400, 2421541388557013825, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-u', '30', '', '', 'credited@2', '{"pence":1}'),
	(31, -2766849427156189841, 6409802498737872, NULL, 31, 946684800000, 2605775377726194400, 2341577580065903425, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-v', '31', '', '', 'credited@2', '{"pence":1}'),
	(32, -7002251848380439775, 6409802498737872, NULL, 32, 946684800000, 2605775377726194400, 8223933847723103041, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-w', '32', '', '', 'credited@2', '{"pence":1}'),
	(33, 4722044907681161220, 6409802498737872, NULL, 33, 946684800000, 2605775377726194400, 1043777547140649793, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-x', '33', '', '', 'credited@2', '{"pence":1}'),
	(34, -4809965081924316995, 6409802498737872, NULL, 34, 946684800000, 2605775377726194400, 71170177053020993, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-y', '34', '', '', 'credited@2', '{"pence":1}'),
	(35, -2497906714929752423, 6409802498737872, NULL, 35, 946684800000, 2605775377726194400, 7380050594571539265, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-z', '35', '', '', 'credited@2', '{"pence":1}'),
	(36, 7664593275906946558, 6409802498737872, NULL, 36, 946684800000, 2605775377726194400, -16991774818380991, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-10', '36', '', '', 'credited@2', '{"pence":1}'),
	(37, 6037591703546361180, 6409802498737872, NULL, 37, 946684800000, 2605775377726194400, 7429477116868612929, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-11', '37', '', '', 'credited@2', '{"pence":1}'),
	(38, 6264355763859682379, 6409802498737872, NULL, 38, 946684800000, 2605775377726194400, -5026960946806336703, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-12', '38', '', '', 'credited@2', '{"pence":1}'),
	(39, 3251348711431182432, 6409802498737872, NULL, 39, 946684800000, 2605775377726194400, 2812811972919743297, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-13', '39', '', '', 'credited@2', '{"pence":1}'),
	(40, 139253015389224851, 6409802498737872, NULL, 40, 946684800000, 2605775377726194400, -331783354009988287, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-14', '40', '', '', 'credited@2', '{"pence":1}'),
	(41, -9207783996617687693, 6409802498737872, NULL, 41, 946684800000, 2605775377726194400, -1527438945693412543, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-15', '41', '', '', 'credited@2', '{"pence":1}'),
	(42, -2291286837655591818, 6409802498737872, NULL, 42, 946684800000, 2605775377726194400, 8774168022183629633, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-16', '42', '', '', 'credited@2', '{"pence":1}'),
	(43, -82481345722743521, 6409802498737872, NULL, 43, 946684800000, 2605775377726194400, -4154860252441291967, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-17', '43', '', '', 'credited@2', '{"pence":1}'),
	(44, -2405666495964947227, 6409802498737872, NULL, 44, 946684800000, 2605775377726194400, 3726765697655165761, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-18', '44', '', '', 'credited@2', '{"pence":1}'),
	(45, -8396687122037692705, 6409802498737872, NULL, 45, 946684800000, 2605775377726194400, 1718519915819356993, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-19', '45', '', '', 'credited@2', '{"pence":1}'),
	(46, 5221888604779494150, 6409802498737872, NULL, 46, 946684800000, 2605775377726194400, -8989325421353315519, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1a', '46', '', '', 'credited@2', '{"pence":1}'),
	(47, 7187487838226595069, 6409802498737872, NULL, 47, 946684800000, 2605775377726194400, 2307423566336414529, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1b', '47', '', '', 'credited@2', '{"pence":1}'),
	(48, -642843619809526145, 6409802498737872, NULL, 48, 946684800000, 2605775377726194400, -4658731264258813119, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1c', '48', '', '', 'credited@2', '{"pence":1}'),
	(58, -1818794717479464089, 6409802498737872, NULL, 58, 946684800000, 2605775377726194400, -7494213843525512383, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1m', '58', '', '', 'credited@2', '{"pence":1}'),
	(63, 8272953413408635926, 6409802498737872, NULL, 63, 946684800000, 2605775377726194400, -8995670617057864895, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1r', '63', '', '', 'credited@2', '{"pence":1}'),
	(64, 5450948272736154537, 6409802498737872, NULL, 64, 946684800000, 2605775377726194400, -1060596912813976767, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1s', '64', '', '', 'credited@2', '{"pence":1}'),
	(65, -6101239487353630320, 6409802498737873, 5696546916297844, 65, 946684800000, 2605775377726194400, 5329637141651182401, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1t', '65', '', '', 'credited@2', '{"pence":1}'),
	(66, 2731388867348598222, 6409802498737873, 6392587809701494, 66, 946684800000, 2605775377726194400, 4144259574210810689, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1u', '66', '', '', 'credited@2', '{"pence":1}'),
	(67, 1356045570237472178, 6409802498737873, 6003032845084364, 67, 946684800000, 2605775377726194400, 2928041929677001537, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1v', '67', '', '', 'credited@2', '{"pence":1}'),
	(68, 6497755497308022493, 6409802498737873, 4905576754475682, 68, 946684800000, 2605775377726194400, 8642455673161438017, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1w', '68', '', '', 'credited@2', '{"pence":1}'),
	(69, -5725974170890675829, 6409802498737873, 6060621886576584, 69, 946684800000, 2605775377726194400, -8226019255073057983, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1x', '69', '', '', 'credited@2', '{"pence":1}'),
	(70, -3154078366701548294, 6409802498737873, 6397420446564896, 70, 946684800000, 2605775377726194400, -2429979189976706239, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1y', '70', '', '', 'credited@2', '{"pence":1}'),
	(71, 4887848343721535349, 6409802498737873, 5376549584761248, 71, 946684800000, 2605775377726194400, 8150460327521735489, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1z', '71', '', '', 'credited@2', '{"pence":1}'),
	(72, 2746045455214786765, 6409802498737873, 4593774296334302, 72, 946684800000, 2605775377726194400, 3176257826403701569, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-20', '72', '', '', 'credited@2', '{"pence":1}'),
	(73, 2159712227856184725, 6409802498737873, 6056540944517222, 73, 946684800000, 2605775377726194400, -5058452548963740863, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-21', '73', '', '', 'credited@2', '{"pence":1}'),
	(86, 674016072706854987, 6409802498737873, 6298384079923038, 86, 946684800000, 2605775377726194400, 124202006567506753, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2e', '86', '', '', 'credited@2', '{"pence":1}'),
	(87, -5362621777185593483, 6409802498737873, 6533645735635316, 87, 946684800000, 2605775377726194400, 7444340950708048705, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2f', '87', '', '', 'credited@2', '{"pence":1}'),
	(88, -4421351759875960632, 6409802498737873, 4624112263690882, 88, 946684800000, 2605775377726194400, 4832191168980243265, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2g', '88', '', '', 'credited@2', '{"pence":1}'),
	(89, -4945585995024615393, 6409802498737873, 6073772295642174, 89, 946684800000, 2605775377726194400, -8069212369918045375, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2h', '89', '', '', 'credited@2', '{"pence":1}'),
	(90, -672198586051021082, 6409802498737873, 5500396617379116, 90, 946684800000, 2605775377726194400, 9019210715467666241, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2i', '90', '', '', 'credited@2', '{"pence":1}'),
	(91, 3379585893776059050, 6409802498737873, 5910290356695138, 91, 946684800000, 2605775377726194400, -1370064502085070015, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2j', '91', '', '', 'credited@2', '{"pence":1}'),
	(92, 5229362123026128346, 6409802498737873, 5740910404746752, 92, 946684800000, 2605775377726194400, -8310324055729712319, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2k', '92', '', '', 'credited@2', '{"pence":1}'),
	(97, 399155783640907918, 6409802498737873, 5212541335516110, 97, 946684800000, 2605775377726194400, -206189198785850559, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2p', '97', '', '', 'credited@2', '{"pence":1}'),
	(98, -4488122042550587964, 6409802498737873, 6431182508461622, 98, 946684800000, 2605775377726194400, 9049218883165672257, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2q', '98', '', '', 'credited@2', '{"pence":1}'),
	(99, -1921828432222327902, 6409802498737873, 4786853392969756, 99, 946684800000, 2605775377726194400, 4388331115259679553, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2r', '99', '', '', 'credited@2', '{"pence":1}'),
	(100, 7500361344937130142, 6409802498737873, 6742136060446054, 100, 946684800000, 2605775377726194400, 2729973882119836481, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2s', '100', '', '', 'credited@2', '{"pence":1}'),
	(101, 4441758933697710320, 6409802498737873, 5513957396789330, 101, 946684800000, 2605775377726194400, -2938260918458854591, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2t', '101', '', '', 'credited@2', '{"pence":1}'),
	(102, 5838481147755775243, 6409802498737873, 4571170102927088, 102, 946684800000, 2605775377726194400, 4549199802526126913, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2u', '102', '', '', 'credited@2', '{"pence":1}'),
	(103, -7150391980361349211, 6409802498737873, 6658740372576878, 103, 946684800000, 2605775377726194400, -3219544292383468735, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2v', '103', '', '', 'credited@2', '{"pence":1}'),
	(104, 1164027344477934336, 6409802498737873, 5309221124252708, 104, 946684800000, 2605775377726194400, 2625145846527218497, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2w', '104', '', '', 'credited@2', '{"pence":1}'),
	(105, -2890773434710498181, 6409802498737873, 5148283985873046, 105, 946684800000, 2605775377726194400, 5341966437979837249, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2x', '105', '', '', 'credited@2', '{"pence":1}'),
	(106, -1357725532021365382, 6409802498737873, 5024516373677338, 106, 946684800000, 2605775377726194400, 8073548488431424321, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2y', '106', '', '', 'credited@2', '{"pence":1}'),
	(107, -1112669165101961413, 6409802498737873, 5907649873386780, 107, 946684800000, 2605775377726194400, -3226308702665911487, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2z', '107', '', '', 'credited@2', '{"pence":1}'),
	(108, 5560814554787319750, 6409802498737873, 5823294079072764, 108, 946684800000, 2605775377726194400, 5450936531442783041, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-30', '108', '', '', 'credited@2', '{"pence":1}'),
	(119, -6450494513684702216, 6409802498737873, 5447993309610392, 119, 946684800000, 2605775377726194400, 2090174263554790209, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3b', '119', '', '', 'credited@2', '{"pence":1}'),
	(120, -3227210006561560621, 6409802498737873, 6414586428366878, 120, 946684800000, 2605775377726194400, 6182082910323528513, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3c', '120', '', '', 'credited@2', '{"pence":1}'),
	(121, -110562823161910987, 6409802498737873, 5042037936229918, 121, 946684800000, 2605775377726194400, -920541860402244799, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3d', '121', '', '', 'credited@2', '{"pence":1}'),
	(122, 1654928930619663827, 6409802498737873, 5631145202649076, 122, 946684800000, 2605775377726194400, 7210011701156565825, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3e', '122', '', '', 'credited@2', '{"pence":1}'),
	(123, -7144286115023657813, 6409802498737873, 5710459381644276, 123, 946684800000, 2605775377726194400, 1868569782330643265, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3f', '123', '', '', 'credited@2', '{"pence":1}'),
	(124, 4986791128264489690, 6409802498737873, 5257589138238718, 124, 946684800000, 2605775377726194400, -6664777820975606975, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3g', '124', '', '', 'credited@2', '{"pence":1}'),
	(125, -3434257392152898928, 6409802498737873, 4553656990527738, 125, 946684800000, 2605775377726194400, 7172434083096089409, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3h', '125', '', '', 'credited@2', '{"pence":1}'),
	(126, 4150640096608327721, 6409802498737873, 6627935748362338, 126, 946684800000, 2605775377726194400, -2074167662336224447, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3i', '126', '', '', 'credited@2', '{"pence":1}'),
	(155, -19665080049936287, 6409802498737873, 6160173013905580, 155, 946684800000, 2605775377726194400, -2762804610994744511, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4b', '155', '', '', 'credited@2', '{"pence":1}'),
	(163, -342679024577446250, 6409802498737873, 5724012958608186, 163, 946684800000, 2605775377726194400, -4650149842291993791, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4j', '163', '', '', 'credited@2', '{"pence":1}'),
	(164, 5722905741611635176, 6409802498737873, 4574460876152978, 164, 946684800000, 2605775377726194400, -3110831424511880383, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4k', '164', '', '', 'credited@2', '{"pence":1}'),
	(165, 8983994457729325080, 6409802498737873, 6042790004599126, 165, 946684800000, 2605775377726194400, 1595568844814472001, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4l', '165', '', '', 'credited@2', '{"pence":1}'),
	(166, 8594240049304209580, 6409802498737873, 6224289780352606, 166, 946684800000, 2605775377726194400, 6197723012257076033, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4m', '166', '', '', 'credited@2', '{"pence":1}'),
	(167, -6515988181115431652, 6409802498737873, 6621295496410018, 167, 946684800000, 2605775377726194400, -1753119106068327615, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4n', '167', '', '', 'credited@2', '{"pence":1}'),
	(168, 3902024071113956075, 6409802498737873, 5813845839368980, 168, 946684800000, 2605775377726194400, -1717043639934725311, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4o', '168', '', '', 'credited@2', '{"pence":1}'),
	(49, -6393380084866575263, 6409802498737872, NULL, 49, 946684800000, 2605775377726194400, -4398257981840895167, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1d', '49', '', '', 'credited@2', '{"pence":1}'),
	(50, -8200401078863875269, 6409802498737872, NULL, 50, 946684800000, 2605775377726194400, 3446844373824230209, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1e', '50', '', '', 'credited@2', '{"pence":1}'),
	(51, 3947313253208548065, 6409802498737872, NULL, 51, 946684800000, 2605775377726194400, 8324625580701569857, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1f', '51', '', '', 'credited@2', '{"pence":1}'),
	(52, -6597974798175520785, 6409802498737872, NULL, 52, 946684800000, 2605775377726194400, -3274606279924329663, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1g', '52', '', '', 'credited@2', '{"pence":1}'),
	(53, -1010069922387106316, 6409802498737872, NULL, 53, 946684800000, 2605775377726194400, -2687974456653458623, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1h', '53', '', '', 'credited@2', '{"pence":1}'),
	(54, 3681740045603985088, 6409802498737872, NULL, 54, 946684800000, 2605775377726194400, 1643165698158547777, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1i', '54', '', '', 'credited@2', '{"pence":1}'),
	(55, -1363188652654963206, 6409802498737872, NULL, 55, 946684800000, 2605775377726194400, -7199167057922305215, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1j', '55', '', '', 'credited@2', '{"pence":1}'),
	(56, 335915969696776152, 6409802498737872, NULL, 56, 946684800000, 2605775377726194400, -2265065103078927551, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1k', '56', '', '', 'credited@2', '{"pence":1}'),
	(57, 6603004216801588569, 6409802498737872, NULL, 57, 946684800000, 2605775377726194400, 901216780743660353, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1l', '57', '', '', 'credited@2', '{"pence":1}'),
	(59, -1621841357191283565, 6409802498737872, NULL, 59, 946684800000, 2605775377726194400, 2777555484035044161, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1n', '59', '', '', 'credited@2', '{"pence":1}'),
	(60, -7288933990588403665, 6409802498737872, NULL, 60, 946684800000, 2605775377726194400, -4942161237068164287, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1o', '60', '', '', 'credited@2', '{"pence":1}'),
	(61, -1965412041298116534, 6409802498737872, NULL, 61, 946684800000, 2605775377726194400, 721985244271006529, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1p', '61', '', '', 'credited@2', '{"pence":1}'),
	(62, 5792454683992112811, 6409802498737872, NULL, 62, 946684800000, 2605775377726194400, 2698764321874826049, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-1q', '62', '', '', 'credited@2', '{"pence":1}'),
	(74, 1704561638381775539, 6409802498737873, 5387508040092460, 74, 946684800000, 2605775377726194400, -469360523824540863, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-22', '74', '', '', 'credited@2', '{"pence":1}'),
	(75, -7999182179450323461, 6409802498737873, 4613031108509924, 75, 946684800000, 2605775377726194400, 5271952544000168769, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-23', '75', '', '', 'credited@2', '{"pence":1}'),
	(76, 8707123269709091896, 6409802498737873, 6467526810713866, 76, 946684800000, 2605775377726194400, 483540097494995777, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-24', '76', '', '', 'credited@2', '{"pence":1}'),
	(77, -5174626031493626935, 6409802498737873, 5916351299148270, 77, 946684800000, 2605775377726194400, 5493111534036505409, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-25', '77', '', '', 'credited@2', '{"pence":1}'),
	(78, 807573792069371655, 6409802498737873, 5901790131827154, 78, 946684800000, 2605775377726194400, -8132056151004490943, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-26', '78', '', '', 'credited@2', '{"pence":1}'),
	(79, 2449409590987570619, 6409802498737873, 6339241292348866, 79, 946684800000, 2605775377726194400, -7212583066876193983, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-27', '79', '', '', 'credited@2', '{"pence":1}'),
	(80, -1992168504437548134, 6409802498737873, 6517820753457900, 80, 946684800000, 2605775377726194400, 5627038097613574977, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-28', '80', '', '', 'credited@2', '{"pence":1}'),
	(81, 7858889733854994620, 6409802498737873, 5735689177789758, 81, 946684800000, 2605775377726194400, 3663467865511088961, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-29', '81', '', '', 'credited@2', '{"pence":1}'),
	(82, 7677071811050063639, 6409802498737873, 5633312928344126, 82, 946684800000, 2605775377726194400, -523704100775734463, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2a', '82', '', '', 'credited@2', '{"pence":1}'),
	(83, 1982148567101454984, 6409802498737873, 5693472893624148, 83, 946684800000, 2605775377726194400, -5586357927186738367, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2b', '83', '', '', 'credited@2', '{"pence":1}'),
	(84, -4530579314622617811, 6409802498737873, 5005787305733498, 84, 946684800000, 2605775377726194400, -5401840282405121215, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2c', '84', '', '', 'credited@2', '{"pence":1}'),
	(85, 1896028043505839194, 6409802498737873, 4864221643016408, 85, 946684800000, 2605775377726194400, 4363672316443939649, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2d', '85', '', '', 'credited@2', '{"pence":1}'),
	(93, 5961339742234382746, 6409802498737873, 5442715938505366, 93, 946684800000, 2605775377726194400, 4222049558019494721, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2l', '93', '', '', 'credited@2', '{"pence":1}'),
	(94, 2701873434444467820, 6409802498737873, 6413587363189066, 94, 946684800000, 2605775377726194400, -5142113744476122303, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2m', '94', '', '', 'credited@2', '{"pence":1}'),
	(95, 5786681576794127736, 6409802498737873, 4776573272842596, 95, 946684800000, 2605775377726194400, -8370932576921529535, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2n', '95', '', '', 'credited@2', '{"pence":1}'),
	(96, 3882370028715989985, 6409802498737873, 6596400310061718, 96, 946684800000, 2605775377726194400, 7955409266856743745, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-2o', '96', '', '', 'credited@2', '{"pence":1}'),
	(109, 5265725729145808185, 6409802498737873, 6258685473581956, 109, 946684800000, 2605775377726194400, 9009895305064796993, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-31', '109', '', '', 'credited@2', '{"pence":1}'),
	(110, -13668279284463116, 6409802498737873, 5808628894187146, 110, 946684800000, 2605775377726194400, 5759892048943043393, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-32', '110', '', '', 'credited@2', '{"pence":1}'),
	(111, 8964356181970833314, 6409802498737873, 5733511889211338, 111, 946684800000, 2605775377726194400, 5021366435211432769, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-33', '111', '', '', 'credited@2', '{"pence":1}'),
	(112, 9095528871575301122, 6409802498737873, 4892911385434094, 112, 946684800000, 2605775377726194400, 703207131856819009, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-34', '112', '', '', 'credited@2', '{"pence":1}'),
	(113, -7644632627890280709, 6409802498737873, 4953616762517938, 113, 946684800000, 2605775377726194400, -8898339292261592255, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-35', '113', '', '', 'credited@2', '{"pence":1}'),
	(114, 6504007713036140022, 6409802498737873, 4666845592538140, 114, 946684800000, 2605775377726194400, -3892210473871289535, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-36', '114', '', '', 'credited@2', '{"pence":1}'),
	(115, -2017396122634669637, 6409802498737873, 6562879698940484, 115, 946684800000, 2605775377726194400, 150987338180776769, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-37', '115', '', '', 'credited@2', '{"pence":1}'),
	(116, -1631225818788880537, 6409802498737873, 4676470233780876, 116, 946684800000, 2605775377726194400, -7561032019843951807, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-38', '116', '', '', 'credited@2', '{"pence":1}'),
	(117, -4287696097532198882, 6409802498737873, 6690277665934786, 117, 946684800000, 2605775377726194400, 4223685858954892097, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-39', '117', '', '', 'credited@2', '{"pence":1}'),
	(118, -4188045810610986599, 6409802498737873, 4805545796113172, 118, 946684800000, 2605775377726194400, -5544152383080574143, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3a', '118', '', '', 'credited@2', '{"pence":1}'),
	(127, 5768531514097956747, 6409802498737873, 6705981167524552, 127, 946684800000, 2605775377726194400, -5887469623223725247, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3j', '127', '', '', 'credited@2', '{"pence":1}'),
	(128, -994737784475799873, 6409802498737873, 5492016460188842, 128, 946684800000, 2605775377726194400, 5860612485187949377, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3k', '128', '', '', 'credited@2', '{"pence":1}'),
	(129, 7584291048489344180, 6409802498737873, 6055137736974564, 129, 946684800000, 2605775377726194400, -2505987728725191871, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3l', '129', '', '', 'credited@2', '{"pence":1}'),
	(130, 4701944166232699169, 6409802498737873, 4527282850829408, 130, 946684800000, 2605775377726194400, 5762738061777097537, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3m', '130', '', '', 'credited@2', '{"pence":1}'),
	(131, -5313493761834946231, 6409802498737873, 5460127124327238, 131, 946684800000, 2605775377726194400, 8173438213576774465, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3n', '131', '', '', 'credited@2', '{"pence":1}'),
	(132, -8863154768192292547, 6409802498737873, 5397383852083624, 132, 946684800000, 2605775377726194400, -1690704697157430463, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3o', '132', '', '', 'credited@2', '{"pence":1}'),
	(133, -1886635235114538179, 6409802498737873, 5145993879673558, 133, 946684800000, 2605775377726194400, -5031401045342235839, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3p', '133', '', '', 'credited@2', '{"pence":1}'),
	(134, -4704073809760830903, 6409802498737873, 6564621567061994, 134, 946684800000, 2605775377726194400, 3638810475444622145, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3q', '134', '', '', 'credited@2', '{"pence":1}'),
	(135, 6482686001709566265, 6409802498737873, 5752911729931900, 135, 946684800000, 2605775377726194400, -1610587927701040319, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3r', '135', '', '', 'credited@2', '{"pence":1}'),
	(136, 1634254850802796623, 6409802498737873, 6296847148263862, 136, 946684800000, 2605775377726194400, 6798788786090726209, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3s', '136', '', '', 'credited@2', '{"pence":1}'),
	(137, -4910213873158027842, 6409802498737873, 6117013197542158, 137, 946684800000, 2605775377726194400, -1898508993192996031, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3t', '137', '', '', 'credited@2', '{"pence":1}'),
	(138, 5921336564884374527, 6409802498737873, 5491618920894892, 138, 946684800000, 2605775377726194400, -5405446156558216383, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3u', '138', '', '', 'credited@2', '{"pence":1}'),
	(139, -943758872903512320, 6409802498737873, 6682265187858186, 139, 946684800000, 2605775377726194400, -9046151257473363135, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3v', '139', '', '', 'credited@2', '{"pence":1}'),
	(140, 6247831692428524352, 6409802498737873, 5172379018885604, 140, 946684800000, 2605775377726194400, 1027373838676579137, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3w', '140', '', '', 'credited@2', '{"pence":1}'),
	(141, -2714180544044294043, 6409802498737873, 6462860415564376, 141, 946684800000, 2605775377726194400, -5075964788486909119, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3x', '141', '', '', 'credited@2', '{"pence":1}'),
	(142, -1801937887060211223, 6409802498737873, 4667348741603310, 142, 946684800000, 2605775377726194400, -4937883462526250175, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3y', '142', '', '', 'credited@2', '{"pence":1}'),
	(143, 7813878948970280792, 6409802498737873, 5113292109202626, 143, 946684800000, 2605775377726194400, 5460396686538494785, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-3z', '143', '', '', 'credited@2', '{"pence":1}'),
	(144, -2872475287333210364, 6409802498737873, 6376855402814722, 144, 946684800000, 2605775377726194400, -3386613911697960127, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-40', '144', '', '', 'credited@2', '{"pence":1}'),
	(145, 3033203629126286361, 6409802498737873, 5784631480078280, 145, 946684800000, 2605775377726194400, 6089650691513045825, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-41', '145', '', '', 'credited@2', '{"pence":1}'),
	(146, 5140486516468448232, 6409802498737873, 5442106940136806, 146, 946684800000, 2605775377726194400, -1747014428532354239, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-42', '146', '', '', 'credited@2', '{"pence":1}'),
	(147, -4460821423851702934, 6409802498737873, 5626444819663742, 147, 946684800000, 2605775377726194400, -941417553239420095, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-43', '147', '', '', 'credited@2', '{"pence":1}'),
	(148, -83706552253766685, 6409802498737873, 5873214297681704, 148, 946684800000, 2605775377726194400, -3515641128771071167, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-44', '148', '', '', 'credited@2', '{"pence":1}'),
	(149, 2388989116565217292, 6409802498737873, 6366852773575024, 149, 946684800000, 2605775377726194400, -1700052173786131647, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-45', '149', '', '', 'credited@2', '{"pence":1}'),
	(150, 6797393602422122111, 6409802498737873, 5544530874781662, 150, 946684800000, 2605775377726194400, 3346606700493329217, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-46', '150', '', '', 'credited@2', '{"pence":1}'),
	(151, 2629960714277304773, 6409802498737873, 6005968453865300, 151, 946684800000, 2605775377726194400, 8285231234424558401, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-47', '151', '', '', 'credited@2', '{"pence":1}'),
	(152, 51954585850369154, 6409802498737873, 5954361801381264, 152, 946684800000, 2605775377726194400, -4387251737302871231, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-48', '152', '', '', 'credited@2', '{"pence":1}'),
	(153, 8429067972501319813, 6409802498737873, 6452728371477238, 153, 946684800000, 2605775377726194400, 7820389320570229569, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-49', '153', '', '', 'credited@2', '{"pence":1}'),
	(154, -742305696108309917, 6409802498737873, 4614572892684968, 154, 946684800000, 2605775377726194400, 7343792429119099713, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4a', '154', '', '', 'credited@2', '{"pence":1}'),
	(156, -4671041676748661275, 6409802498737873, 4822131746242654, 156, 946684800000, 2605775377726194400, 204063534707430209, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4c', '156', '', '', 'credited@2', '{"pence":1}'),
	(157, 8512330251266333865, 6409802498737873, 5764410989600444, 157, 946684800000, 2605775377726194400, 1185183959472460609, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4d', '157', '', '', 'credited@2', '{"pence":1}'),
	(158, -4346947690753401356, 6409802498737873, 5100363751899498, 158, 946684800000, 2605775377726194400, -2220598868576775359, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4e', '158', '', '', 'credited@2', '{"pence":1}'),
	(159, 6355772912225762326, 6409802498737873, 5245039646128236, 159, 946684800000, 2605775377726194400, 3095131881366672193, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4f', '159', '', '', 'credited@2', '{"pence":1}'),
	(160, -8077637611019273723, 6409802498737873, 6222545819358800, 160, 946684800000, 2605775377726194400, 5535059307090465601, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4g', '160', '', '', 'credited@2', '{"pence":1}'),
	(161, -6756887772118248459, 6409802498737873, 4889173337701188, 161, 946684800000, 2605775377726194400, -2128875340844969151, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4h', '161', '', '', 'credited@2', '{"pence":1}'),
	(162, -4337940874382742138, 6409802498737873, 4818443974211356, 162, 946684800000, 2605775377726194400, 8801395168492704577, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4i', '162', '', '', 'credited@2', '{"pence":1}'),
	(178, -4031629549463727220, 6409802498737873, 5240929783613734, 178, 946684800000, 2605775377726194400, 7067537873487582017, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4y', '178', '', '', 'credited@2', '{"pence":1}'),
	(179, 6859948015224252627, 6409802498737873, 6631628110520642, 179, 946684800000, 2605775377726194400, -3335420074783091903, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4z', '179', '', '', 'credited@2', '{"pence":1}'),
	(180, 7030241312999863362, 6409802498737873, 5056855219124286, 180, 946684800000, 2605775377726194400, 6466295705347085121, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-50', '180', '', '', 'credited@2', '{"pence":1}'),
	(181, 6348041418604322002, 6409802498737873, 6173720754548174, 181, 946684800000, 2605775377726194400, 7710972670767584065, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-51', '181', '', '', 'credited@2', '{"pence":1}'),
	(182, -1824407994775494289, 6409802498737873, 5957596251289874, 182, 946684800000, 2605775377726194400, -3469763520770813119, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-52', '182', '', '', 'credited@2', '{"pence":1}'),
	(183, -4889264355752665630, 6409802498737873, 5750685800269542, 183, 946684800000, 2605775377726194400, -1374631439595154623, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-53', '183', '', '', 'credited@2', '{"pence":1}'),
	(184, -6744054170176835584, 6409802498737873, 6689616882302778, 184, 946684800000, 2605775377726194400, 3292077413451223873, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-54', '184', '', '', 'credited@2', '{"pence":1}'),
	(185, 5875024551384290740, 6409802498737873, 4995781689697994, 185, 946684800000, 2605775377726194400, -3123907418084814015, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-55', '185', '', '', 'credited@2', '{"pence":1}'),
	(186, 7317955390091194276, 6409802498737873, 4814007424415290, 186, 946684800000, 2605775377726194400, -6905099834100231359, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-56', '186', '', '', 'credited@2', '{"pence":1}'),
	(190, -4958574724687782258, 6409802498737873, 5242879501037246, 190, 946684800000, 2605775377726194400, -4603756404424518847, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5a', '190', '', '', 'credited@2', '{"pence":1}'),
	(191, 4679882848582026536, 6409802498737873, 6519634862239490, 191, 946684800000, 2605775377726194400, 5947216261579068225, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5b', '191', '', '', 'credited@2', '{"pence":1}'),
	(192, 4623059933109411734, 6409802498737873, 4604130870469208, 192, 946684800000, 2605775377726194400, -3336227301001473215, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5c', '192', '', '', 'credited@2', '{"pence":1}'),
	(193, 1007038815321529026, 6409802498737873, 6178647550433902, 193, 946684800000, 2605775377726194400, 4621767286491501377, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5d', '193', '', '', 'credited@2', '{"pence":1}'),
	(194, -159486712608708275, 6409802498737873, 5401469807478066, 194, 946684800000, 2605775377726194400, -7397722618627304639, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5e', '194', '', '', 'credited@2', '{"pence":1}'),
	(195, 5988038708325724254, 6409802498737873, 5218236775999866, 195, 946684800000, 2605775377726194400, -7335251086651370687, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5f', '195', '', '', 'credited@2', '{"pence":1}'),
	(196, -2300681485828912745, 6409802498737873, 4528624942301996, 196, 946684800000, 2605775377726194400, 8011253183258612545, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5g', '196', '', '', 'credited@2', '{"pence":1}'),
	(199, 6228216712857960086, 6409802498737873, 5447092675903198, 199, 946684800000, 2605775377726194400, 6583300578814251841, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5j', '199', '', '', 'credited@2', '{"pence":1}'),
	(200, -8715900216837251882, 6409802498737873, 5204125133356938, 200, 946684800000, 2605775377726194400, -3023467838341328063, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5k', '200', '', '', 'credited@2', '{"pence":1}'),
	(201, -5725084963515440921, 6409802498737873, 4602105110735324, 201, 946684800000, 2605775377726194400, -7731761638489402559, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5l', '201', '', '', 'credited@2', '{"pence":1}'),
	(202, 1098843684460162886, 6409802498737873, 5008615396862096, 202, 946684800000, 2605775377726194400, -8904221009455295679, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5m', '202', '', '', 'credited@2', '{"pence":1}'),
	(169, -5895723944415720216, 6409802498737873, 6682754261962682, 169, 946684800000, 2605775377726194400, -4769047271623306431, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4p', '169', '', '', 'credited@2', '{"pence":1}'),
	(170, -7682079946576298269, 6409802498737873, 5858134229095054, 170, 946684800000, 2605775377726194400, 6013423586173834049, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4q', '170', '', '', 'credited@2', '{"pence":1}'),
	(171, -8940195529878886106, 6409802498737873, 5926889584478410, 171, 946684800000, 2605775377726194400, -5288101405149047999, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4r', '171', '', '', 'credited@2', '{"pence":1}'),
	(172, 4567545741646595837, 6409802498737873, 4732514523480298, 172, 946684800000, 2605775377726194400, 9128512006743708481, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4s', '172', '', '', 'credited@2', '{"pence":1}'),
	(173, -5381269337642189978, 6409802498737873, 6140720818906936, 173, 946684800000, 2605775377726194400, 14373761458950977, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4t', '173', '', '', 'credited@2', '{"pence":1}'),
	(174, -3174817079959249652, 6409802498737873, 4608911913193596, 174, 946684800000, 2605775377726194400, -3140490372714015935, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4u', '174', '', '', 'credited@2', '{"pence":1}'),
	(175, 6083724644860866822, 6409802498737873, 6230341871800876, 175, 946684800000, 2605775377726194400, 2696926625627951937, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4v', '175', '', '', 'credited@2', '{"pence":1}'),
	(176, 7101403120722252321, 6409802498737873, 5614351376239698, 176, 946684800000, 2605775377726194400, 4939778313038648129, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4w', '176', '', '', 'credited@2', '{"pence":1}'),
	(177, -6150932487138865983, 6409802498737873, 5874321168568934, 177, 946684800000, 2605775377726194400, -1469950559328349375, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-4x', '177', '', '', 'credited@2', '{"pence":1}'),
	(187, 8118248914837895485, 6409802498737873, 6311111928344134, 187, 946684800000, 2605775377726194400, 7290406642759816001, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-57', '187', '', '', 'credited@2', '{"pence":1}'),
	(188, 8795259233850882309, 6409802498737873, 5223629233894602, 188, 946684800000, 2605775377726194400, 1214770872483107649, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-58', '188', '', '', 'credited@2', '{"pence":1}'),
	(189, 666251041347846622, 6409802498737873, 6532238780936178, 189, 946684800000, 2605775377726194400, 4433401093314630465, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-59', '189', '', '', 'credited@2', '{"pence":1}'),
	(197, 5506465532277282416, 6409802498737873, 6327522820766910, 197, 946684800000, 2605775377726194400, 1538947483497452353, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5h', '197', '', '', 'credited@2', '{"pence":1}'),
	(198, -2545700186878188435, 6409802498737873, 4695287579931002, 198, 946684800000, 2605775377726194400, 6221531897174479681, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5i', '198', '', '', 'credited@2', '{"pence":1}'),
	(207, -1200007081687198937, 6409802498737873, 5620086067072474, 207, 946684800000, 2605775377726194400, 2698308084678841153, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5r', '207', '', '', 'credited@2', '{"pence":1}'),
	(208, -4366528483693144873, 6409802498737873, 4756051591569998, 208, 946684800000, 2605775377726194400, -3849794420533046463, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5s', '208', '', '', 'credited@2', '{"pence":1}'),
	(209, -6928690440062155999, 6409802498737873, 5028058563101066, 209, 946684800000, 2605775377726194400, -6379377261336276159, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5t', '209', '', '', 'credited@2', '{"pence":1}'),
	(210, 5462960472435766226, 6409802498737873, 4931877467836566, 210, 946684800000, 2605775377726194400, -8185780917657611455, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5u', '210', '', '', 'credited@2', '{"pence":1}'),
	(211, 6368823383149874518, 6409802498737873, 6731841655527456, 211, 946684800000, 2605775377726194400, 5886838758088168257, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5v', '211', '', '', 'credited@2', '{"pence":1}'),
	(212, 1206412054191769002, 6409802498737873, 5693310851325012, 212, 946684800000, 2605775377726194400, -3882829045526113471, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5w', '212', '', '', 'credited@2', '{"pence":1}'),
	(213, 2151022570053607994, 6409802498737873, 5223869111152594, 213, 946684800000, 2605775377726194400, -5280501151281130687, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5x', '213', '', '', 'credited@2', '{"pence":1}'),
	(214, 2027721886589061587, 6409802498737873, 5907139366780584, 214, 946684800000, 2605775377726194400, -5749803040780004543, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5y', '214', '', '', 'credited@2', '{"pence":1}'),
	(215, 1558211348460037210, 6409802498737873, 5668022124994132, 215, 946684800000, 2605775377726194400, -8229158017172974783, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5z', '215', '', '', 'credited@2', '{"pence":1}'),
	(216, -3656898466028315251, 6409802498737873, 6527545613152510, 216, 946684800000, 2605775377726194400, 8976402905277453121, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-60', '216', '', '', 'credited@2', '{"pence":1}'),
	(217, 3278125178993737037, 6409802498737873, 6239279452397244, 217, 946684800000, 2605775377726194400, 813620725173244737, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-61', '217', '', '', 'credited@2', '{"pence":1}'),
	(218, -8677518117488886595, 6409802498737873, 5091383492838286, 218, 946684800000, 2605775377726194400, -8193621947392142527, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-62', '218', '', '', 'credited@2', '{"pence":1}'),
	(221, -4039542789064651891, 6409802498737873, 5740142452313690, 221, 946684800000, 2605775377726194400, -5870795808561376447, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-65', '221', '', '', 'credited@2', '{"pence":1}'),
	(222, 5692463454512651626, 6409802498737873, 5080733814111364, 222, 946684800000, 2605775377726194400, 5128520483357643585, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-66', '222', '', '', 'credited@2', '{"pence":1}'),
	(223, -7855909681591795179, 6409802498737873, 4954486977656518, 223, 946684800000, 2605775377726194400, -686770256519572671, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-67', '223', '', '', 'credited@2', '{"pence":1}'),
	(224, -1347540333390598568, 6409802498737873, 4797659755123296, 224, 946684800000, 2605775377726194400, -8311081086665305279, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-68', '224', '', '', 'credited@2', '{"pence":1}'),
	(225, -7744625484053435316, 6409802498737873, 6471763631964372, 225, 946684800000, 2605775377726194400, 4528859932628931393, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-69', '225', '', '', 'credited@2', '{"pence":1}'),
	(226, 436326983450547251, 6409802498737873, 5446990158998940, 226, 946684800000, 2605775377726194400, -7642338486651399359, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6a', '226', '', '', 'credited@2', '{"pence":1}'),
	(227, -1054913388290043805, 6409802498737873, 6054024018040212, 227, 946684800000, 2605775377726194400, -8195693994234555583, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6b', '227', '', '', 'credited@2', '{"pence":1}'),
	(228, 458411357697903608, 6409802498737873, 4750715563036052, 228, 946684800000, 2605775377726194400, -5633212352484027583, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6c', '228', '', '', 'credited@2', '{"pence":1}'),
	(229, -5250053667018293994, 6409802498737873, 6541831033954152, 229, 946684800000, 2605775377726194400, 508065447381881665, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6d', '229', '', '', 'credited@2', '{"pence":1}'),
	(230, -7674562678486441048, 6409802498737873, 6371997213438844, 230, 946684800000, 2605775377726194400, -5826851266556800191, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6e', '230', '', '', 'credited@2', '{"pence":1}'),
	(231, -1008259754617551187, 6409802498737873, 5667979314973504, 231, 946684800000, 2605775377726194400, 2295972423316067137, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6f', '231', '', '', 'credited@2', '{"pence":1}'),
	(232, 7478778353674236047, 6409802498737873, 4583786804667082, 232, 946684800000, 2605775377726194400, 5636212371096130369, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6g', '232', '', '', 'credited@2', '{"pence":1}'),
	(233, 5811236391056210713, 6409802498737873, 4825538289192046, 233, 946684800000, 2605775377726194400, -8498665574319467711, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6h', '233', '', '', 'credited@2', '{"pence":1}'),
	(234, -5842609908865437060, 6409802498737873, 5823783099541030, 234, 946684800000, 2605775377726194400, -8434364837247003839, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6i', '234', '', '', 'credited@2', '{"pence":1}'),
	(235, 4937361978885590723, 6409802498737873, 5157868375379530, 235, 946684800000, 2605775377726194400, -7204982306202135743, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6j', '235', '', '', 'credited@2', '{"pence":1}'),
	(236, 4741503413142368747, 6409802498737873, 6496006247541910, 236, 946684800000, 2605775377726194400, 3279472212718441281, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6k', '236', '', '', 'credited@2', '{"pence":1}'),
	(237, 5007483179231996600, 6409802498737873, 5917815966885326, 237, 946684800000, 2605775377726194400, -8819666877357173951, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6l', '237', '', '', 'credited@2', '{"pence":1}'),
	(238, -700614915093424486, 6409802498737873, 6093402346320572, 238, 946684800000, 2605775377726194400, -3160958266996370623, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6m', '238', '', '', 'credited@2', '{"pence":1}'),
	(239, -5081683573529561183, 6409802498737873, 4946037947201014, 239, 946684800000, 2605775377726194400, -5019666524674665663, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6n', '239', '', '', 'credited@2', '{"pence":1}'),
	(240, 5256425095342349003, 6409802498737873, 5655103478093814, 240, 946684800000, 2605775377726194400, 4548530311613961025, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6o', '240', '', '', 'credited@2', '{"pence":1}'),
	(241, -775946595176928562, 6409802498737873, 5586220658415272, 241, 946684800000, 2605775377726194400, -1216363290601925823, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6p', '241', '', '', 'credited@2', '{"pence":1}'),
	(203, -7046951788625279970, 6409802498737873, 5154428920038202, 203, 946684800000, 2605775377726194400, -7217032356642106559, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5n', '203', '', '', 'credited@2', '{"pence":1}'),
	(204, 172919352980016262, 6409802498737873, 5022173273436136, 204, 946684800000, 2605775377726194400, -4146031212724956351, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5o', '204', '', '', 'credited@2', '{"pence":1}'),
	(205, 5303237985649883004, 6409802498737873, 4898939122400392, 205, 946684800000, 2605775377726194400, 8270067835206161217, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5p', '205', '', '', 'credited@2', '{"pence":1}'),
	(206, 1967736509302769721, 6409802498737873, 6262366830239048, 206, 946684800000, 2605775377726194400, 1433069805142332225, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-5q', '206', '', '', 'credited@2', '{"pence":1}'),
	(219, -6522680999544087859, 6409802498737873, 5266608857690866, 219, 946684800000, 2605775377726194400, 586156766096053057, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-63', '219', '', '', 'credited@2', '{"pence":1}'),
	(220, -2288254101750899558, 6409802498737873, 4593822659727038, 220, 946684800000, 2605775377726194400, -6846668281506901183, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-64', '220', '', '', 'credited@2', '{"pence":1}'),
	(268, -5562622019146800236, 6409802498737873, 4510756411563484, 268, 946684800000, 2605775377726194400, 8443768209715811137, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7g', '268', '', '', 'credited@2', '{"pence":1}'),
	(269, 4043569261604916653, 6409802498737873, 4718388865932106, 269, 946684800000, 2605775377726194400, 5910623127332246337, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7h', '269', '', '', 'credited@2', '{"pence":1}'),
	(270, -3174303632909354591, 6409802498737873, 5920215931393458, 270, 946684800000, 2605775377726194400, -3108352227654708415, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7i', '270', '', '', 'credited@2', '{"pence":1}'),
	(271, 4756592357287045204, 6409802498737873, 5145454101166914, 271, 946684800000, 2605775377726194400, -3776247353311702207, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7j', '271', '', '', 'credited@2', '{"pence":1}'),
	(272, 3785960246039431133, 6409802498737873, 5916026646325608, 272, 946684800000, 2605775377726194400, -3082799813648395455, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7k', '272', '', '', 'credited@2', '{"pence":1}'),
	(273, -5649459138723601401, 6409802498737873, 6421046822546166, 273, 946684800000, 2605775377726194400, -6332646810269985983, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7l', '273', '', '', 'credited@2', '{"pence":1}'),
	(274, -3320964071239021810, 6409802498737873, 5286149715893696, 274, 946684800000, 2605775377726194400, -3273130254283517119, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7m', '274', '', '', 'credited@2', '{"pence":1}'),
	(275, -2131044757643865087, 6409802498737873, 5789462630066152, 275, 946684800000, 2605775377726194400, 2039422383069647681, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7n', '275', '', '', 'credited@2', '{"pence":1}'),
	(276, -1532761853871393956, 6409802498737873, 5228967441873874, 276, 946684800000, 2605775377726194400, 5484831210751972161, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7o', '276', '', '', 'credited@2', '{"pence":1}'),
	(277, -209163357924313725, 6409802498737873, 5081303772605082, 277, 946684800000, 2605775377726194400, -8482215231100497087, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7p', '277', '', '', 'credited@2', '{"pence":1}'),
	(278, 7293875306413977307, 6409802498737873, 4706457620490634, 278, 946684800000, 2605775377726194400, -6511494595709709503, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7q', '278', '', '', 'credited@2', '{"pence":1}'),
	(10, 5544747157846951363, 7185659850945154, NULL, 5, 946684804000, 8731989033667509784, 3810950856196159033, 3, 'bank', 'account', '(0)', 'bob', 'wow.timer.reminder', 'xxiw4v5d4bcaudg7-t', 'wow:timer/3/reminder/fired', '{"correlationId":"xxiw4v5d4bcaudg7-d","causationId":"bank.account/(0)/bob@3"}', '', 'remindedcredited@2', '{"key":"fired","seconds":1}{"pence":1}'),
	(320, 169106389546650884, 6595011152380317, 5737716736096950, 0, 946684806000, 2605775377726194400, -7581226063804491789, 2, 'bank', 'account', '(0)', 'latecomer', 'credit', 'wow:d94b511db98cc7fc455377930c2da96a.1', 'wow:d94b511db98cc7fc455377930c2da96a.1', '{"correlationId":"xxiw4v5d4bcaudg7-s","causationId":"bank.account/(0)/giver@1","depth":1}', '{"code":"wow.aggregate.not-found","message":"there is no account \"latecomer\"","status":404,"rejected":true,"retry":"none"}', '', ''),
	(242, -6522321768438982721, 6409802498737873, 4541478997214952, 242, 946684800000, 2605775377726194400, -390111191733054655, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6q', '242', '', '', 'credited@2', '{"pence":1}'),
	(243, -1370471268938815094, 6409802498737873, 5162779721355610, 243, 946684800000, 2605775377726194400, 3893028885320225601, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6r', '243', '', '', 'credited@2', '{"pence":1}'),
	(244, 8408439552584886883, 6409802498737873, 6564090381939570, 244, 946684800000, 2605775377726194400, -6023264819697102015, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6s', '244', '', '', 'credited@2', '{"pence":1}'),
	(245, -5601712073185048008, 6409802498737873, 6166251613176240, 245, 946684800000, 2605775377726194400, 9211940530992763713, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6t', '245', '', '', 'credited@2', '{"pence":1}'),
	(246, -4918423861829430550, 6409802498737873, 5650234266356586, 246, 946684800000, 2605775377726194400, 7296432713804337985, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6u', '246', '', '', 'credited@2', '{"pence":1}'),
	(247, -4705687172628563615, 6409802498737873, 5381817143760522, 247, 946684800000, 2605775377726194400, -118628946062814399, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6v', '247', '', '', 'credited@2', '{"pence":1}'),
	(248, 4811470056939833061, 6409802498737873, 5276949057764706, 248, 946684800000, 2605775377726194400, 824611374685016897, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6w', '248', '', '', 'credited@2', '{"pence":1}'),
	(249, -6875320111871175225, 6409802498737873, 6442366269629644, 249, 946684800000, 2605775377726194400, 4735790890014528321, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6x', '249', '', '', 'credited@2', '{"pence":1}'),
	(250, -8605093470769880943, 6409802498737873, 5972893917447656, 250, 946684800000, 2605775377726194400, 1503743689566507841, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6y', '250', '', '', 'credited@2', '{"pence":1}'),
	(251, -6104047237854783665, 6409802498737873, 5622316571986056, 251, 946684800000, 2605775377726194400, -2383629934437805247, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-6z', '251', '', '', 'credited@2', '{"pence":1}'),
	(252, 590021601964879640, 6409802498737873, 4648186942745262, 252, 946684800000, 2605775377726194400, -1851128799474166975, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-70', '252', '', '', 'credited@2', '{"pence":1}'),
	(253, -7218297729017111711, 6409802498737873, 4934299387685798, 253, 946684800000, 2605775377726194400, -8471785023281245375, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-71', '253', '', '', 'credited@2', '{"pence":1}'),
	(254, -9166534391768615528, 6409802498737873, 4605139356402626, 254, 946684800000, 2605775377726194400, -6091901326254877887, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-72', '254', '', '', 'credited@2', '{"pence":1}'),
	(255, -846107314350527227, 6409802498737873, 5968425327181714, 255, 946684800000, 2605775377726194400, 2615019834061673281, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-73', '255', '', '', 'credited@2', '{"pence":1}'),
	(256, -1382527465446037646, 6409802498737873, 4749619721404880, 256, 946684800000, 2605775377726194400, 6931392336531870529, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-74', '256', '', '', 'credited@2', '{"pence":1}'),
	(257, -4034312938835423528, 6409802498737873, 4869694331458502, 257, 946684800000, 2605775377726194400, -3214426340634078399, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-75', '257', '', '', 'credited@2', '{"pence":1}'),
	(258, 6262970328000373879, 6409802498737873, 4506776942250502, 258, 946684800000, 2605775377726194400, -2101173089548577983, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-76', '258', '', '', 'credited@2', '{"pence":1}'),
	(259, -8550228604226716320, 6409802498737873, 5717488199144130, 259, 946684800000, 2605775377726194400, 634730234873697089, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-77', '259', '', '', 'credited@2', '{"pence":1}'),
	(260, 7563045549974098139, 6409802498737873, 6680797202819992, 260, 946684800000, 2605775377726194400, -2785758243369462975, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-78', '260', '', '', 'credited@2', '{"pence":1}'),
	(261, 8182144508998137679, 6409802498737873, 5239014538478240, 261, 946684800000, 2605775377726194400, 6461411477128008513, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-79', '261', '', '', 'credited@2', '{"pence":1}'),
	(262, -5277065414774940083, 6409802498737873, 4746627315081634, 262, 946684800000, 2605775377726194400, -7966995227764796607, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7a', '262', '', '', 'credited@2', '{"pence":1}'),
	(263, -9082045197803724374, 6409802498737873, 5805616601223866, 263, 946684800000, 2605775377726194400, -9223306409186634943, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7b', '263', '', '', 'credited@2', '{"pence":1}'),
	(264, 1478212586247728576, 6409802498737873, 4671237962644904, 264, 946684800000, 2605775377726194400, 525721379330904897, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7c', '264', '', '', 'credited@2', '{"pence":1}'),
	(265, -3646879215194678729, 6409802498737873, 6702503689231144, 265, 946684800000, 2605775377726194400, -7469586561179790527, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7d', '265', '', '', 'credited@2', '{"pence":1}'),
	(266, -8687449186470940032, 6409802498737873, 5967598801967806, 266, 946684800000, 2605775377726194400, 283363345549546305, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7e', '266', '', '', 'credited@2', '{"pence":1}'),
	(267, 5447633445356156099, 6409802498737873, 6508463281349096, 267, 946684800000, 2605775377726194400, 4480072604544717633, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7f', '267', '', '', 'credited@2', '{"pence":1}'),
	(279, -5373282402888019107, 6409802498737873, 6297429492672192, 279, 946684800000, 2605775377726194400, 893427037213610817, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7r', '279', '', '', 'credited@2', '{"pence":1}'),
	(280, 2408938904524495265, 6409802498737873, 6413147789296596, 280, 946684800000, 2605775377726194400, 5552145481562903361, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7s', '280', '', '', 'credited@2', '{"pence":1}'),
	(281, 3667822855837128100, 6409802498737873, 4786596241421620, 281, 946684800000, 2605775377726194400, -7355743015570713791, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7t', '281', '', '', 'credited@2', '{"pence":1}'),
	(282, 4669324416275084740, 6409802498737873, 5138295212771600, 282, 946684800000, 2605775377726194400, 351001259326100289, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7u', '282', '', '', 'credited@2', '{"pence":1}'),
	(283, -1971465427195869896, 6409802498737873, 4765409256163214, 283, 946684800000, 2605775377726194400, -8345844788182330559, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7v', '283', '', '', 'credited@2', '{"pence":1}'),
	(284, 8192638111139445424, 6409802498737873, 5993280802451784, 284, 946684800000, 2605775377726194400, -1606718952441326783, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7w', '284', '', '', 'credited@2', '{"pence":1}'),
	(285, 5595876984613151660, 6409802498737873, 6704007562919944, 285, 946684800000, 2605775377726194400, -9043448378719415487, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7x', '285', '', '', 'credited@2', '{"pence":1}'),
	(286, 6476541740758788814, 6409802498737873, 6086270326802738, 286, 946684800000, 2605775377726194400, -3068292943130864831, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7y', '286', '', '', 'credited@2', '{"pence":1}'),
	(287, -27549086725367445, 6409802498737873, 5189409031971172, 287, 946684800000, 2605775377726194400, 7952041926597333825, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-7z', '287', '', '', 'credited@2', '{"pence":1}'),
	(288, -6688005975021858501, 6409802498737873, 4900704984077126, 288, 946684800000, 2605775377726194400, -408739332479200447, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-80', '288', '', '', 'credited@2', '{"pence":1}'),
	(289, 7936590234933458147, 6409802498737873, 6684349425450056, 289, 946684800000, 2605775377726194400, 6798391858098131777, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-81', '289', '', '', 'credited@2', '{"pence":1}'),
	(290, -3289192605155944853, 6409802498737873, 5775614107591872, 290, 946684800000, 2605775377726194400, 7917671425041290049, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-82', '290', '', '', 'credited@2', '{"pence":1}'),
	(291, -6056930429088677412, 6409802498737873, 5335249982604818, 291, 946684800000, 2605775377726194400, -853029587304000703, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-83', '291', '', '', 'credited@2', '{"pence":1}'),
	(292, 2834679277420832867, 6409802498737873, 5621720666608336, 292, 946684800000, 2605775377726194400, 1589040589013832513, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-84', '292', '', '', 'credited@2', '{"pence":1}'),
	(293, 5843839993579466977, 6409802498737873, 5655303756529374, 293, 946684800000, 2605775377726194400, 5602754734774080321, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-85', '293', '', '', 'credited@2', '{"pence":1}'),
	(294, 4780518571233293525, 6409802498737873, 5185986316776534, 294, 946684800000, 2605775377726194400, 1955496346988892993, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-86', '294', '', '', 'credited@2', '{"pence":1}'),
	(295, 8410946850988678866, 6409802498737873, 5174233480183916, 295, 946684800000, 2605775377726194400, 2466608587768124225, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-87', '295', '', '', 'credited@2', '{"pence":1}'),
	(296, 6981416101514072190, 6409802498737873, 4919187473588432, 296, 946684800000, 2605775377726194400, 9029720075239215937, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-88', '296', '', '', 'credited@2', '{"pence":1}'),
	(297, -9007438609798104183, 6409802498737873, 6281187866758700, 297, 946684800000, 2605775377726194400, -5112044699911662783, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-89', '297', '', '', 'credited@2', '{"pence":1}'),
	(298, -654913025220448455, 6409802498737873, 6532641963589872, 298, 946684800000, 2605775377726194400, -8099860702491520191, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-8a', '298', '', '', 'credited@2', '{"pence":1}'),
	(299, -8265007523987028517, 6409802498737873, 4533051193175164, 299, 946684800000, 2605775377726194400, -3301430687150058687, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-8b', '299', '', '', 'credited@2', '{"pence":1}'),
	(300, 6261254374970735660, 6409802498737873, 4699917821077632, 300, 946684800000, 2605775377726194400, -1977848712871226559, 2, 'bank', 'account', '(0)', 'long', 'credit', 'qfixj2cpp5ymkau3-8c', '300', '', '', 'credited@2', '{"pence":1}'),
	(301, 8134005326421324936, 4946677841354600, NULL, 1, 946684803000, 5967825144212669272, 643767792486859102, 2, 'bank', 'account', '(0)', 'ann', 'open', 'xxiw4v5d4bcaudg7-1', 'decision-0', '', '', 'credited@2', '{"pence":1000,"memo":"salary"}'),
	(1, -1304824388148528494, 7185659850945154, NULL, 1, 946684803000, 7537823728404279429, 3991360634616077263, 3, 'bank', 'account', '(0)', 'bob', 'open', 'xxiw4v5d4bcaudg7-2', 'decision-1', '', '', 'credited@2', '{"pence":5}'),
	(1, 1528249315123734573, 2743897410271216, NULL, 1, 946684803000, 2159390889933008784, -3279011423425798293, 1, 'bank', 'account', 'acme', 'ann', 'open', 'xxiw4v5d4bcaudg7-3', 'decision-2', '', '', 'credited@2', '{"pence":7,"memo":"salary"}'),
	(2, 4990008055055089492, 7861166004542918, NULL, 1, 946684803000, -5980476356621843896, -3222510985951608062, 3, 'bank', 'account', '(0)', 'Zoë 100% ''ü''', 'open', 'xxiw4v5d4bcaudg7-4', 'decision-3', '', '', 'credited@2', '{"pence":9007199254740993,"memo":"<\"é\\\n\u001e😀>"}'),
	(2, 5996641473809326422, 2744445399401880, NULL, 1, 946684803000, -746102997752254083, -405499559587329298, 1, 'bank', 'account', '(0)', '7bff22365084e06d117db4bbdea2aa6c', 'open', 'xxiw4v5d4bcaudg7-5', 'decision-4', '', '', 'credited@2', '{"pence":3}'),
	(302, 2542796992285936799, 4946677841354601, 4646952682149498, 1, 946684803000, 9050004885803363592, 9201299662529632243, 2, 'bank', 'account', '(0)', 'ann', 'credit', 'xxiw4v5d4bcaudg7-6', 'decision-5', '', '', '', ''),
	(303, 5780232987580287106, 4946677841354601, 5366711470486322, 1, 946684803000, 915746119250685582, 7625159678372091891, 2, 'bank', 'account', '(0)', 'ann', 'send', 'xxiw4v5d4bcaudg7-7', 'decision-6', '', '{"code":"bank.account.overdrawn","message":"you have 1000","status":422,"rejected":true,"retry":"none","details":{"pence":1000}}', '', ''),
	(304, 1204294152634947678, 4946677841354601, 4779658396138772, 1, 946684803000, 2605775377726194400, 6479129676424943603, 2, 'bank', 'account', '(0)', 'ann', 'credit', 'xxiw4v5d4bcaudg7-8', 'decision-7', '', '{"code":"wow.aggregate.version-mismatch","message":"expected version 9, but it is 1","status":409,"rejected":true,"retry":"none"}', '', ''),
	(305, -4608880009090923343, 4946677841354601, 6672504425854306, 1, 946684803000, 2605775377726194400, -8713866178788845581, 2, 'bank', 'account', '(0)', 'ann', 'open', 'xxiw4v5d4bcaudg7-9', 'decision-8', '', '{"code":"wow.aggregate.exists","message":"account \"ann\" exists already","status":409,"rejected":true,"retry":"none"}', '', ''),
	(306, 3501189784963277676, 6002988798210333, 6112769107194624, 0, 946684803000, 2605775377726194400, 8832672549478340595, 2, 'bank', 'account', '(0)', 'nobody', 'credit', 'xxiw4v5d4bcaudg7-a', 'decision-9', '', '{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', '', ''),
	(307, -3733992451517211662, 4946677841354600, NULL, 2, 946684803000, 838240633641063117, 5785380503026938887, 2, 'bank', 'account', '(0)', 'ann', 'send', 'xxiw4v5d4bcaudg7-b', 'decision-10', '{"wait":{"id":"HB3GLTXACJU3UXGQJIC5IJ3VOD","node":"DD2POLODFDIHLIQAFW6NIPNEQN","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"transfers"}],"deadline":946684813000}}', '', 'sent', '{"pence":100,"to":"bob"}'),
	(3, -1577003620932529751, 7185659850945154, NULL, 2, 946684803000, 7448452762432204850, 5235605827767314063, 3, 'bank', 'account', '(0)', 'bob', 'credit', 'wow:7992fdfcab62bb5318cd332dec6ac7b8', 'wow:7992fdfcab62bb5318cd332dec6ac7b8', '{"correlationId":"xxiw4v5d4bcaudg7-b","causationId":"bank.account/(0)/ann@2","depth":1}', '', 'credited@2', '{"pence":100}'),
	(308, -5560114544839149330, 4946677841354600, NULL, 3, 946684803000, 1123600856716963599, 7891954141785203538, 2, 'bank', 'account', '(0)', 'ann', 'send', 'xxiw4v5d4bcaudg7-c', 'decision-11', '{"wait":{"id":"AHRJBLZJERRSBI6PKAICCNNTLH","node":"DD2POLODFDIHLIQAFW6NIPNEQN","service":"bank","remaining":[{"stage":"handled","context":"bank","subscription":"transfers"}],"deadline":946684813000}}', '', 'sent', '{"pence":200,"to":"nobody"}'),
	(309, -6159955852083841134, 6002988798210333, 5437693109312820, 0, 946684803000, -3422183170990693172, 6562499063269300211, 2, 'bank', 'account', '(0)', 'nobody', 'credit', 'wow:34b55e91c7bd4783c24db0f5cb8f9876', 'wow:34b55e91c7bd4783c24db0f5cb8f9876', '{"correlationId":"xxiw4v5d4bcaudg7-c","causationId":"bank.account/(0)/ann@3","depth":1}', '{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', '', ''),
	(310, -6071399266102799110, 4946677841354600, NULL, 4, 946684803000, -3422183170990693172, -2469489743283775100, 2, 'bank', 'account', '(0)', 'ann', 'refund', 'wow:6fcc100cfe7e581ca7411555a5f85787', 'wow:6fcc100cfe7e581ca7411555a5f85787', '{"correlationId":"xxiw4v5d4bcaudg7-c","causationId":"bank.account/(0)/ann@3","depth":1}', '', 'credited@2', '{"pence":200}'),
	(4, 6452124124362787106, 7185659850945154, NULL, 3, 946684803000, 8731989033667509784, 2079909715600438602, 3, 'bank', 'account', '(0)', 'bob', 'remind', 'xxiw4v5d4bcaudg7-d', 'decision-12', '', '', 'wow.timer', '{"slot":"reminder/fired","timer":"reminder","due":946684804000,"body":{"key":"fired","seconds":1}}'),
	(311, 5224150689609439691, 4946677841354600, NULL, 5, 946684803000, -1110048856691477573, 5090241420759516456, 2, 'bank', 'account', '(0)', 'ann', 'remind', 'xxiw4v5d4bcaudg7-e', 'decision-13', '', '', 'wow.timer', '{"slot":"reminder/cancelled","timer":"reminder","due":946688403000,"body":{"key":"cancelled","seconds":3600}}'),
	(312, 5142622659594985343, 4946677841354600, NULL, 6, 946684803000, -3860906890698654403, 3351349805327595668, 2, 'bank', 'account', '(0)', 'ann', 'remind', 'xxiw4v5d4bcaudg7-f', 'decision-14', '', '', 'wow.timer', '{"slot":"reminder/cancelled","replaces":{"due":946688403000,"version":5}}'),
	(313, -138541766324908753, 4946677841354600, NULL, 7, 946684803000, 3270331123288268446, -1457151560466587648, 2, 'bank', 'account', '(0)', 'ann', 'remind', 'xxiw4v5d4bcaudg7-g', 'decision-15', '', '', 'wow.timer', '{"slot":"reminder/overdue","timer":"reminder","due":946692003000,"body":{"key":"overdue","seconds":7200}}'),
	(314, 1904513489714648495, 4946677841354600, NULL, 8, 946684803000, 4670972347788536323, 2665447118966046922, 2, 'bank', 'account', '(0)', 'ann', 'remind', 'xxiw4v5d4bcaudg7-h', 'decision-16', '', '', 'wow.timer', '{"slot":"reminder/overdue","replaces":{"due":946692003000,"version":7},"timer":"reminder","due":946688403000,"body":{"key":"overdue","seconds":3600}}'),
	(315, 4397210309368396385, 4946677841354600, NULL, 9, 946684803000, 8318788396589046798, 7208039718638176186, 2, 'bank', 'account', '(0)', 'ann', 'remind', 'xxiw4v5d4bcaudg7-i', 'decision-17', '', '', 'wow.timer', '{"slot":"reminder/pending","timer":"reminder","due":8830684803000,"body":{"key":"pending","seconds":7884000000}}'),
	(1, -8089087859847124495, 1435138969345284, NULL, 1, 946684803000, -3634354691621271965, 4185107324169474924, 0, 'bank', 'account', '(0)', 'owned', 'open', 'a3g3kqrpzce73x6jubi23aj67g', 'owned', '{"owner":"olive","space":"eu","operator":{"id":"clerk","tenantId":"(0)","actedElsewhere":false},"facts":{"app_id":"till"},"trace":{"traceparent":"00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"}}', '', 'credited@2', '{"pence":9}'),
	(5, 81717666998028629, 7152873881189414, NULL, 1, 946684803000, 7448452762432204850, -6115772382263564657, 3, 'bank', 'account', '(0)', 'payer', 'open', 'xxiw4v5d4bcaudg7-j', 'xxiw4v5d4bcaudg7-j', '', '', 'credited@2', '{"pence":100}'),
	(2, -5357429534031094462, 210417821502312, NULL, 1, 946684803000, 7448452762432204850, -6740589518517623153, 0, 'bank', 'account', '(0)', 'refunded', 'open', 'xxiw4v5d4bcaudg7-k', 'xxiw4v5d4bcaudg7-k', '', '', 'credited@2', '{"pence":100}'),
	(316, 3770545496449144652, 6259160808483400, NULL, 1, 946684803000, 7448452762432204850, 2570492510799996559, 2, 'bank', 'account', '(0)', 'hanging', 'open', 'xxiw4v5d4bcaudg7-l', 'xxiw4v5d4bcaudg7-l', '', '', 'credited@2', '{"pence":100}'),
	(3, 5819348351813180353, 39736563336076, NULL, 1, 946684803000, 7448452762432204850, -8228142387696163185, 0, 'bank', 'account', '(0)', 'sleeper', 'open', 'xxiw4v5d4bcaudg7-m', 'xxiw4v5d4bcaudg7-m', '', '', 'credited@2', '{"pence":100}'),
	(6, -4437456508457280527, 7152873881189414, NULL, 2, 946684803000, 3065790705006641722, 7002932983647003972, 3, 'bank', 'account', '(0)', 'payer', 'send', 'xxiw4v5d4bcaudg7-n', 'xxiw4v5d4bcaudg7-n', '', '', 'sent', '{"pence":10,"to":"bob","memo":"fails"}'),
	(7, -8580623266375118932, 7152873881189414, NULL, 3, 946684803000, -4516710713960574505, -3785598069548843603, 3, 'bank', 'account', '(0)', 'payer', 'send', 'xxiw4v5d4bcaudg7-o', 'xxiw4v5d4bcaudg7-o', '', '', 'sent', '{"pence":20,"to":"bob"}'),
	(8, -8580623266375118932, 7185659850945154, NULL, 4, 946684803000, -6354530822645147381, 604095613470568900, 3, 'bank', 'account', '(0)', 'bob', 'credit', 'wow:44dfdcc5cfb7e542d2315e7842f7582b', 'wow:44dfdcc5cfb7e542d2315e7842f7582b', '{"correlationId":"xxiw4v5d4bcaudg7-n","causationId":"bank.account/(0)/payer@2","depth":1}', '', 'credited@2', '{"pence":10,"memo":"fails"}'),
	(4, -7340806149566828264, 210417821502312, NULL, 2, 946684803000, -7625285008408655710, -8454968610649915821, 0, 'bank', 'account', '(0)', 'refunded', 'send', 'xxiw4v5d4bcaudg7-p', 'xxiw4v5d4bcaudg7-p', '', '', 'sent', '{"pence":30,"to":"nobody","memo":"fails"}'),
	(5, 6969911838387748582, 39736563336076, NULL, 2, 946684803000, -1499537917040071099, -599744569539588171, 0, 'bank', 'account', '(0)', 'sleeper', 'remind', 'xxiw4v5d4bcaudg7-q', 'xxiw4v5d4bcaudg7-q', '', '', 'wow.timer', '{"slot":"reminder/fails","timer":"reminder","due":946684804000,"body":{"key":"fails","seconds":1}}'),
	(317, 8712160297315860781, 6002988798210333, 6106690539967524, 0, 946684803000, -5319328084695633026, -7421082671960287245, 2, 'bank', 'account', '(0)', 'nobody', 'credit', 'wow:6cc5cf0fb13bb9a865a565d01680c5a4', 'wow:6cc5cf0fb13bb9a865a565d01680c5a4', '{"correlationId":"xxiw4v5d4bcaudg7-p","causationId":"bank.account/(0)/refunded@2","depth":1}', '{"code":"wow.aggregate.not-found","message":"there is no account \"nobody\"","status":404,"rejected":true,"retry":"none"}', '', ''),
	(319, -4660478729420483076, 6595011152380317, 5169540211054920, 0, 946684803000, 2605775377726194400, 500593624833071091, 2, 'bank', 'account', '(0)', 'latecomer', 'credit', 'wow:d94b511db98cc7fc455377930c2da96a', 'wow:d94b511db98cc7fc455377930c2da96a', '{"correlationId":"xxiw4v5d4bcaudg7-s","causationId":"bank.account/(0)/giver@1","depth":1}', '{"code":"wow.aggregate.not-found","message":"there is no account \"latecomer\"","status":404,"rejected":true,"retry":"none"}', '', ''),
	(321, 4458790984762408197, 6259160808483400, NULL, 2, 946684806000, -4427938979393032748, -9100728622154539699, 2, 'bank', 'account', '(0)', 'hanging', 'send', 'xxiw4v5d4bcaudg7-v', 'xxiw4v5d4bcaudg7-v', '', '', 'sent', '{"pence":40,"to":"bob","memo":"hangs"}'),
	(11, -7206099354505869765, 7185659850945154, NULL, 6, 946684806000, -6729208819119620802, -5289200117701267744, 3, 'bank', 'account', '(0)', 'bob', 'credit', 'wow:4e2336b5eb75a2292cf035ade04b159d', 'wow:4e2336b5eb75a2292cf035ade04b159d', '{"correlationId":"xxiw4v5d4bcaudg7-v","causationId":"bank.account/(0)/hanging@2","depth":1}', '', 'credited@2', '{"pence":40,"memo":"hangs"}'),
	(322, -515692198436573857, 5255002900203658, NULL, 2, 946684806000, 2162289057776473673, -1124217172517150360, 2, 'bank', 'account', '(0)', 'poisoner', 'send', 'xxiw4v5d4bcaudg7-w', 'xxiw4v5d4bcaudg7-w', '', '', 'sent', '{"to":"bob","memo":"fails"}'),
	(6, 7806543421503054211, 210417821502312, NULL, 3, 946684803000, -5319328084695633026, -5220078490044825607, 0, 'bank', 'account', '(0)', 'refunded', 'refund', 'wow:23b162238b332446a71a07b4f94c4a16', 'wow:23b162238b332446a71a07b4f94c4a16', '{"correlationId":"xxiw4v5d4bcaudg7-p","causationId":"bank.account/(0)/refunded@2","depth":1}', '', 'credited@2', '{"pence":30,"memo":"fails"}'),
	(318, -6075468564597883382, 5255002900203658, NULL, 1, 946684803000, -5457658681909389091, 1063620737280193831, 2, 'bank', 'account', '(0)', 'poisoner', 'open', 'xxiw4v5d4bcaudg7-r', 'xxiw4v5d4bcaudg7-r', '', '', 'credited@2', '{"pence":50,"memo":"poisons"}'),
	(9, -7683961694079587481, 7405962809703092, NULL, 1, 946684803000, 706193151392308156, -1233746241755815789, 3, 'bank', 'account', '(0)', 'giver', 'open', 'xxiw4v5d4bcaudg7-s', 'xxiw4v5d4bcaudg7-s', '', '', 'credited@2', '{"pence":1,"to":"latecomer"}'),
	(12, -3450486952234064201, 7185659850945155, 7737485425465460, 6, 946684806000, 6051332823798211006, 8915693356776953843, 3, 'bank', 'account', '(0)', 'bob', 'credit', 'wow:2719bf85e87ab2a25467bdf359d6211e', 'wow:2719bf85e87ab2a25467bdf359d6211e', '{"correlationId":"xxiw4v5d4bcaudg7-w","causationId":"bank.account/(0)/poisoner@2","depth":1}', '', '', '');


INSERT INTO troupe.snapshots VALUES
	(2, '\x62616e6b006163636f756e7400283029006c6f6e6700', 300, 6436783801704875571, '\xac0280d8bed6c61b00000000000f7b2262616c616e6365223a3330307d20a6143df1ea3f55001c6f9e0532012706c0722c07025129078e06e206c2f0970a7a30d80ea62ca41178399612da3f301302b30e12f6b1fa124c9d1c16ea14b716be67fb19469fe01c1271bc1fd8187d20d49fd51f96de0b22328da122f0821d2530904c261c6cb3271698bf2abc8d622b9847d42cbabb7232dcd63933e858b13264bcbb378a5d3938faecec39c8f1e73fd4cf4841ca0aa546a4fe4e48365787496e3d5348206a854de856c551cea8b853666c9555acbf8a55acb8fa57bc49dd59eca45e5abcd50b5bb2fb5361e22cbe617ac81e63e21a1a637edd91659a09de62f07eed6718b0b468c68fa26a2aa97c6e38998a6fa0242a70beb366716e03d7751600d47608f7ae7704bb9b7880fa197a4ec3577bf45c207bf82b1a7dc6ba957f90a68f8096d7228158207480ae6d9b85b4a0f0854a04e887a88dea88964cf789001a168a2229648a78a7428c3458ea86be2f578e9e63488802f07e92a460a89596184e9e108129a1c0885aa18cb72da12641e8a33a404ea454b00aa7b02de2aa7e7622ae1078bdae902375b0065a13af74b424b226532fb3feedf2b4be5a05b28e54a3b54c4e08b43a57cdb81eedc4b9925a7eb9a66312c23cbcebc3e4c2adc4ce1c9cc59efd2fc64a65c4c784ac40c9bcd9f3c9ba0ebfcb764738cce41cbdcf66c179d0062ad9d13a6564d520870ad6f6bf9bd75cc29fd85e58c6d9666475dd843165de209d05dfca9d90e0f06e7ddd7061cbdf6a10b8e3485adee4fe3352e4ca8f1ee8dcaffdebf43914ec78cd40f058cd05f1d4616bf0b65132f3a4cb43f4008081f2bc46acf51a99aef524e219f8f0dbbaf9ea684df97818f2fbbeab9ffc9c288af938c131ffc432a2027f472e0681db7f078972420ef3cde70f8baca20effc26f12b5466a1375252c16b1784f188be14d1ba9a1801f49a05122cb2d8c23b978c924bfa19a234fd737231bf98b23bfc3c825cd57cd260b7ed527438309283b25eb2c0b78702dfdd5a625efcd3728e9be5725d1571d317d73c431afb0dd2c690bbe2f3509f12ce71cf438ab5b9c3d61927d3efdc1263f45c3ff425b502e454117d445e9c2574641c28949859f924a55dfc64d17be414fa3a50a4fb9a0e151a120ae51537e834f073e175475f9e15401be1d56b9058757d3ee1451b7835e5ceb6fc15e175de062e5ac016289732564a36ad16491d57764fd60ce673d8bad6859fcb869bb52fb6a29b285710d6c57759fb9dd7cb76dc97f25dfd581ddd425866b6ef08739f45989f727888b1111068c03e62d8c1dc6718de7bba090ed918692a5d43e93fbe91294b5c88d9581d33e9487da8f99ed5dde9ad3ad8e9a55b91c9c91221f9dfbcd389ded56c49f053affa0ad56769c4b1b53a64170ada739dacfa8771d98aa1dff27ac99a597b079f056b12ba06ab2d10541b3c12ae0b8f79455bc17b777bd312398bf9f859fc0b791efc2f3473fc5d95615c8356386c9051bceca8bcb9acb71123bcddd0b79d311dbddd4536e14d5d9587fd687cc22d7f5d6cbd9ef04a5dafd5afad9491b45dcef9dc1da67bcefd90fcfb1df7d7943e02f172be01dbecee3691458e4131747e4bb00b5e6837f58e997de93e9e985d6ecef6e75ee5bd1e9f063b5b2f143e17df273d137f0b3b0e4f4e7e5d8f4ffb007f4ab154cf75f500af8811fc5f8d7c665fb3f4725fc5fe4b8feab485ad35c254c75d066bf');


ALTER TABLE ONLY troupe.cells
    ADD CONSTRAINT cells_pkey PRIMARY KEY (key);


ALTER TABLE ONLY troupe.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (partition, "position");


ALTER TABLE ONLY troupe.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (partition, aggregate);


CREATE INDEX by_aggregate ON troupe.records USING btree (aggregate_key, (("position" + 0)));


CREATE INDEX by_request ON troupe.records USING btree (request_key) WHERE (request_key IS NOT NULL);


