-- Returns the heads of those of some logs that have a record, each with its place among them.
-- The caller knows that the synchronous standbys have each log up to the position in confirmed.
CREATE FUNCTION heads(store text, partitions smallint[], confirmed bigint[])
RETURNS TABLE (n integer, "position" bigint, token bigint) LANGUAGE plpgsql STABLE AS $$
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

-- A record that was found for the nth span or query. One without fields stands for something else.
CREATE TYPE found_record AS (
    n integer, position bigint, token bigint, order_number bigint, version bigint, unix_ms bigint, digest bigint,
    checksum bigint, flags smallint, fields text, event_data text, snapshot bytea
);

-- Returns for each span its log's head under -n. If that is beyond the span's start, the start
-- follows, without fields, and then the records. Their size is known without fetching large values.
CREATE FUNCTION tails(store text, partitions smallint[], confirmed bigint[], afters bigint[], limits bigint[], page_bytes bigint[])
RETURNS SETOF found_record LANGUAGE plpgsql STABLE AS $$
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

-- Returns for each aggregate its snapshot, without fields, if it has a fitting one beyond a
-- position, and then its records beyond both. A page ends one record after it is full.
-- A prefix is how an aggregate's fields start, which tells it from another with the same key.
CREATE FUNCTION histories(
    partitions smallint[], names bytea[], shapes bigint[], afters bigint[], keys bigint[], prefixes text[], limits bigint[], page_bytes integer
) RETURNS SETOF found_record LANGUAGE plpgsql STABLE AS $$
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

-- Returns the records that may have decided some request ids, without their events. Query n asks
-- for those after request_ends[n - 1], up to request_ends[n]. The caller compares the names.
CREATE FUNCTION decided(keys bigint[], request_ends integer[], request_ids text[], request_keys bigint[])
RETURNS SETOF found_record LANGUAGE plpgsql STABLE AS $$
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
