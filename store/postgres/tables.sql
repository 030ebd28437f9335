-- Format 2. This file, guards.sql and functions.sql run once, in the store's schema.

CREATE TABLE label (
    format     integer NOT NULL,
    id         text    NOT NULL,
    partitions integer NOT NULL
);

-- The logs. A partition's head is its last row, so an append only inserts.
-- Several events of one commit are joined by the character 30, which JSON cannot hold.
CREATE TABLE records (
    position       bigint   NOT NULL,
    token          bigint   NOT NULL,
    -- Both keys are the partition followed by a hash. An aggregate's first few commits
    -- have an even aggregate key and no request key, and its other records the next
    -- odd one. Searching those few spares most records the dearest index.
    aggregate_key  bigint   NOT NULL,
    request_key    bigint,
    version        bigint   NOT NULL,
    unix_ms        bigint   NOT NULL,
    digest         bigint   NOT NULL,
    checksum       bigint   NOT NULL,
    partition      smallint NOT NULL,
    context        text     NOT NULL,
    aggregate      text     NOT NULL,
    tenant         text     NOT NULL,
    id             text     NOT NULL,
    command        text     NOT NULL,
    command_id     text     NOT NULL,
    request_id     text     NOT NULL,
    origin         text     NOT NULL,
    rejection      text     NOT NULL,
    event_names    text     NOT NULL,
    event_data     text     NOT NULL,
    order_number   bigint   NOT NULL,
    legacy         boolean  NOT NULL,
    PRIMARY KEY (partition, position)
);
-- With a plain position, the planner could answer the same queries by the primary key, and would on a small table.
CREATE INDEX by_aggregate ON records (aggregate_key, (position + 0));
CREATE INDEX by_request ON records (request_key) WHERE request_key IS NOT NULL;

CREATE SEQUENCE order_numbers;

CREATE TABLE snapshots (
    partition smallint NOT NULL,
    aggregate bytea    NOT NULL,
    position  bigint   NOT NULL,
    shape     bigint   NOT NULL,
    data      bytea    NOT NULL,
    PRIMARY KEY (partition, aggregate)
) WITH (fillfactor = 70);

CREATE TABLE cells (
    key      text COLLATE "C" PRIMARY KEY,
    revision bigint NOT NULL,
    checksum bigint NOT NULL,
    value    bytea  NOT NULL
) WITH (fillfactor = 70);

-- The default compression takes ten times as long as all else about a large event.
DO $$
BEGIN
    ALTER TABLE records ALTER event_data SET COMPRESSION lz4;
    ALTER TABLE snapshots ALTER data SET COMPRESSION lz4;
    ALTER TABLE cells ALTER value SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN -- the server was built without it
END $$;

-- For people and their tools: a row for each event.
CREATE VIEW events AS
SELECT r.context, r.aggregate, r.tenant, r.id, r.version, e.number, e.name, e.data::json AS data,
       to_timestamp(r.unix_ms / 1000.0) AS time, r.command, r.command_id, r.request_id,
       nullif(r.origin, '')::json AS origin, r.partition, r.position
FROM records r,
     unnest(string_to_array(r.event_names, chr(30)), string_to_array(r.event_data, chr(30))) WITH ORDINALITY AS e (name, data, number);
