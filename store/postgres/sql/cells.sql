CREATE FUNCTION get_cells(store text, keys text[]) RETURNS SETOF cells LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM admit(store);
    RETURN QUERY
    SELECT k.key, coalesce(c.revision, 0), coalesce(c.checksum, 0), c.value
    FROM unnest(keys) WITH ORDINALITY k (key, n) LEFT JOIN LATERAL (SELECT * FROM cells WHERE key = k.key LIMIT 1) c ON true
    ORDER BY k.n;
END $$;

-- Lists the keys from a prefix on that are after one text and before another, which is empty
-- if there is no such bound. A direction of -1 lists them from the top down.
CREATE FUNCTION list_cells(store text, prefixes text[], afters text[], ends text[], directions smallint[], limits bigint[], page_bytes integer)
RETURNS TABLE (query integer, key text, revision bigint, checksum bigint, value bytea) LANGUAGE plpgsql STABLE AS $$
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
