-- Turns format 1 into format 2. Then guards.sql and functions.sql run again.

LOCK label, records, snapshots, cells;
DROP FUNCTION heads, is_unchanged, append, weight, tail, snapshots, histories, decided, get_cells, list_cells, swap,
    unless_conflict, admit, await_standbys, take_turn, take_locks;

ALTER TABLE records ADD order_number bigint NOT NULL DEFAULT 0, ADD legacy boolean NOT NULL DEFAULT true;
UPDATE records r SET order_number = ranked.n
FROM (SELECT partition, position, row_number() OVER (ORDER BY latest, partition, position) AS n
      FROM (SELECT partition, position, max(unix_ms) OVER (PARTITION BY partition ORDER BY position) AS latest FROM records) timed) ranked
WHERE (r.partition, r.position) = (ranked.partition, ranked.position);
CREATE SEQUENCE order_numbers;
SELECT setval('order_numbers', max(order_number)) FROM records;
UPDATE label SET format = 2;
