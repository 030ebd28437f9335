-- The indexes cost more than all else about a record, so most records get only two small entries.
--
-- An aggregate's commits up to version 128 are its early records. They have an even aggregate
-- key and no request key, and are few enough to be searched and sorted when they are read. Their
-- index holds nothing but the key, so the server stores that once for all of them.
-- Its other records have the next odd key, and are indexed in order and by request.
ALTER TABLE records ADD PRIMARY KEY (partition, position);
CREATE INDEX early_by_aggregate ON records (aggregate_key) WHERE aggregate_key & 1 = 0;
-- With a plain position, the planner could answer the same queries by the primary key, and would on a small table.
CREATE INDEX late_by_aggregate ON records (aggregate_key, (position + 0)) WHERE aggregate_key & 1 = 1;
CREATE INDEX late_by_request ON records (request_key) WHERE request_key IS NOT NULL;
