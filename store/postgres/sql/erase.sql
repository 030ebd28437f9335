-- Runs erasures one after another, and returns a row for each that is refused, with the position
-- that is at fault. Erasure n has the records after record_ends[n - 1], up to record_ends[n].
--
-- It takes the locks of its partitions, or it could deadlock with an append over their snapshots.
CREATE FUNCTION erase(
    store text, locks integer[], partitions smallint[], aggregates bytea[], prefixes text[], record_ends integer[],
    positions bigint[], tokens bigint[],
    former_digests bigint[], former_checksums bigint[], former_flags smallint[], former_texts text[], former_data text[],
    digests bigint[], checksums bigint[], record_flags smallint[], texts text[], data text[]
) RETURNS TABLE (refused integer, fault bigint, lost boolean) LANGUAGE plpgsql AS $$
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

-- The planner's statistics would keep samples of these columns after they are erased. No plan needs them.
ALTER TABLE records ALTER fields SET STATISTICS 0, ALTER event_data SET STATISTICS 0, ALTER digest SET STATISTICS 0, ALTER checksum SET STATISTICS 0;
ALTER TABLE snapshots ALTER data SET STATISTICS 0;
ALTER TABLE cells ALTER key SET STATISTICS 0, ALTER value SET STATISTICS 0, ALTER checksum SET STATISTICS 0;
