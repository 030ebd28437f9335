-- Reports whether a log, which ends at head, holds a base, and no later record of some aggregates.
CREATE FUNCTION is_unchanged(log smallint, head bigint, base bigint, base_token bigint, keys bigint[])
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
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

-- Runs appends, which come in the order of their partitions. Append n has the records
-- after record_ends[n - 1], up to record_ends[n], and its reads are found in the same way.
-- The result has the head that each went after, with position -1 for a conflict.
--
-- The locks make writers to a partition queue instead of failing on the primary key. The first
-- is that of the counter, which is shared. The number that is drawn must be above taken.
CREATE FUNCTION append(
    store text, locks integer[], taken bigint,
    partitions smallint[], bases bigint[], base_tokens bigint[], tokens bigint[], record_ends integer[], read_ends integer[], reads bigint[],
    appends smallint[], aggregate_keys bigint[], request_keys bigint[], versions bigint[], times bigint[], digests bigint[],
    checksums bigint[], texts text[], data text[],
    -- These may end early, and have NULL for a record that has none.
    copied_tokens bigint[], copied_numbers bigint[], record_flags smallint[],
    snapshot_records integer[], snapshot_aggregates bytea[], shapes bigint[], states bytea[],
    -- The aggregates that must have no record, each with its append, and the appends that must go right after their bases.
    absent_keys bigint[], absent_in smallint[], at_end smallint[],
    all_or_none boolean,
    OUT starts bigint[], OUT start_tokens bigint[], OUT drawn bigint
) LANGUAGE plpgsql AS $$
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

-- Moves the counter past taken and past all records, and returns the highest of those numbers.
-- Logical replication, for one, leaves a sequence behind. It keeps appends out while it sets
-- the counter, or it could set it back below a number that one of them has just drawn.
CREATE FUNCTION advance(store text, counter_lock integer, taken bigint) RETURNS bigint LANGUAGE plpgsql AS $$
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
