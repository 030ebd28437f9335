-- The store's calls are functions, because the server keeps their plans. A pooler
-- would not let a client keep prepared statements. The end of this file pins the plans.

-- Returns the heads of those of some logs that have a record. The caller knows that
-- the synchronous standbys have each log up to the position in confirmed.
CREATE FUNCTION heads(store text, partitions smallint[], confirmed bigint[])
RETURNS TABLE (partition smallint, "position" bigint, token bigint) LANGUAGE plpgsql STABLE AS $$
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

-- Reports whether a log holds a head, and no later record of some aggregates.
CREATE FUNCTION is_unchanged(log smallint, base bigint, base_token bigint, aggregates bigint[])
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((SELECT token FROM records WHERE partition = log AND position = base), CASE base WHEN 0 THEN 0 END)
               IS NOT DISTINCT FROM base_token
       AND NOT EXISTS (SELECT FROM records
                       WHERE aggregate_key = ANY (aggregates || ARRAY(SELECT unnest(aggregates) + 1)) AND position + 0 > base);
END $$;

-- Runs appends, which come in the order of their partitions. Append n touches the
-- aggregates after touched[touched_ends[n - 1]], up to touched[touched_ends[n]].
-- The result has the head that each went after, with position -1 for a conflict.
--
-- The locks make writers to a partition queue instead of failing on the primary key.
CREATE FUNCTION append(
    store text, written integer[],
    partitions smallint[], bases bigint[], base_tokens bigint[], touched_ends integer[], touched bigint[],
    appends smallint[], offsets integer[], aggregate_keys bigint[], request_keys bigint[], versions bigint[], times bigint[],
    digests bigint[], checksums bigint[], record_tokens bigint[], numbers bigint[], legacies smallint[],
    contexts text[], aggregates text[], tenants text[], ids text[], commands text[], command_ids text[],
    request_ids text[], origins text[], rejections text[], names text[], data text[],
    snapshot_appends smallint[], snapshot_offsets integer[], snapshot_aggregates bytea[], shapes bigint[], states bytea[],
    OUT starts bigint[], OUT start_tokens bigint[], OUT drawn bigint
) LANGUAGE plpgsql AS $$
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
        drawn := nextval('order_numbers');
        PERFORM setval('order_numbers', max(n)) FROM unnest(numbers) n HAVING max(n) > drawn;
        INSERT INTO records
        SELECT starts[n] + "offset", token, aggregate_key, request_key, version, unix_ms, digest, checksum, partitions[n],
               context, aggregate, tenant, id, command, command_id, request_id, origin, rejection, event_names, event_data,
               coalesce(number, drawn), legacy = 1
        FROM (SELECT unnest(appends) AS n, unnest(offsets) AS "offset", unnest(aggregate_keys) AS aggregate_key,
                     unnest(request_keys) AS request_key, unnest(versions) AS version, unnest(times) AS unix_ms,
                     unnest(digests) AS digest, unnest(checksums) AS checksum,
                     unnest(record_tokens) AS token, unnest(numbers) AS number, unnest(legacies) AS legacy,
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

-- No more than a record weighs on a page. It is known without fetching large values.
CREATE FUNCTION weight(r records) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN octet_length(r.event_data) + octet_length(r.origin) + octet_length(r.rejection);

-- This and histories end a page no sooner than one record after it is full.
CREATE FUNCTION tails(partitions smallint[], afters bigint[], limits bigint[], page_bytes bigint[])
RETURNS TABLE (query bigint, record records) LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT q.n, page.r
    FROM unnest(partitions, afters, limits, page_bytes) WITH ORDINALITY q (partition, after, most, room, n),
    LATERAL (SELECT r, sum(CASE WHEN r.position > q.after THEN weight(r) END) OVER (ORDER BY r.position ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS before
             FROM records r WHERE r.partition = q.partition AND r.position >= q.after ORDER BY r.position LIMIT q.most + 1) page
    WHERE coalesce(page.before, 0) <= q.room;
END $$;

CREATE FUNCTION snapshots(partitions smallint[], names bytea[], shapes bigint[], afters bigint[])
RETURNS TABLE (query bigint, "position" bigint, data bytea) LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT q.n, found.*
    FROM unnest(partitions, names, shapes, afters) WITH ORDINALITY q (partition, name, shape, after, n),
         LATERAL (SELECT s.position, s.data FROM snapshots s
                  WHERE s.partition = q.partition AND s.aggregate = q.name AND s.shape = q.shape AND s.position > q.after LIMIT 1) found;
END $$;

-- Returns each aggregate's records beyond a position, and beyond its snapshot.
CREATE FUNCTION histories(
    partitions smallint[], names bytea[], shapes bigint[], afters bigint[],
    keys bigint[], contexts text[], aggregates text[], tenants text[], ids text[], limits bigint[], page_bytes integer
) RETURNS TABLE (query bigint, record records) LANGUAGE plpgsql STABLE AS $$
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

-- Returns the records that may have decided some request ids. Query n asks for those
-- after request_ends[n - 1], up to request_ends[n]. The caller compares the names.
CREATE FUNCTION decided(keys bigint[], request_ends integer[], request_ids text[], request_keys bigint[])
RETURNS TABLE (query bigint, record records) LANGUAGE plpgsql STABLE AS $$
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

CREATE FUNCTION get_cells(store text, keys text[]) RETURNS SETOF cells LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM admit(store);
    RETURN QUERY
    SELECT k.key, coalesce(c.revision, 0), coalesce(c.checksum, 0), c.value
    FROM unnest(keys) WITH ORDINALITY k (key, n) LEFT JOIN LATERAL (SELECT * FROM cells WHERE key = k.key LIMIT 1) c ON true
    ORDER BY k.n;
END $$;

CREATE FUNCTION list_cells(store text, prefixes text[], afters text[], limits bigint[], page_bytes integer)
RETURNS TABLE (query integer, key text, revision bigint, checksum bigint, value bytea) LANGUAGE plpgsql STABLE AS $$
DECLARE
    room integer;
BEGIN
    PERFORM admit(store);
    FOR n IN 1 .. cardinality(prefixes) LOOP
        query := n;
        room := page_bytes;
        -- The keys with the prefix come first, if there are any, so the scan needs no upper bound.
        FOR key, revision, checksum, value IN
            SELECT * FROM cells c WHERE c.key >= prefixes[n] AND c.key > afters[n] ORDER BY c.key LIMIT limits[n]
        LOOP
            EXIT WHEN NOT starts_with(key, prefixes[n]);
            RETURN NEXT;
            room := room - octet_length(value);
            EXIT WHEN room < 0;
        END LOOP;
    END LOOP;
END $$;

-- Runs swaps one after another, and returns a row for each that is refused: with the
-- mark that is lost, or else the key of a cell that does not match. Swap n rests on the
-- marks that rests names after rest_ends[n - 1], up to rest_ends[n]. Its conditions and
-- its writes are found in the same way. A revision of -1 matches any.
--
-- The locks cover cells that do not exist too. A cell that is only checked needs a shared one.
CREATE FUNCTION swap(
    store text, locks integer[], shared integer[],
    partitions smallint[], positions bigint[], tokens bigint[], rest_ends integer[], rests integer[],
    condition_ends integer[], condition_keys text[], revisions bigint[], formers bytea[],
    write_ends integer[], keys text[], checksums bigint[], "values" bytea[], removal_ends integer[], removals text[]
) RETURNS TABLE (refused integer, lost integer, conflict text) LANGUAGE plpgsql AS $$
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

-- Turns a swap's refusal into an error, which undoes the rest of its transaction.
CREATE FUNCTION refuse(lost integer, conflict text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'the swap is refused' USING ERRCODE = 'TR001', HINT = coalesce(lost, 0), DETAIL = coalesce(conflict, '');
END $$;

-- A plan that was made while the tables were small must not scan them when they are large.
-- So each query above can use one index only, and its joins are lateral.
DO $$
DECLARE
    routine regproc;
BEGIN
    FOREACH routine IN ARRAY '{heads, append, tails, snapshots, histories, decided, get_cells, list_cells, swap}'::regproc[] LOOP
        EXECUTE format('ALTER FUNCTION %s SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
            SET enable_seqscan = off SET enable_bitmapscan = off SET enable_memoize = off', routine);
    END LOOP;
END $$;
