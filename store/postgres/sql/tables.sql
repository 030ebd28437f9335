-- The tables beside the logs. All files here run in the store's schema.

-- The id is the format, "/" and the store's id. Every call names it, so a node
-- can use neither another store nor one that has been migrated since it started.
CREATE TABLE label (
    format     integer NOT NULL,
    id         text    NOT NULL,
    partitions integer NOT NULL
);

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

-- The default compression takes ten times as long as all else about a large value.
DO $$
BEGIN
    ALTER TABLE snapshots ALTER data SET COMPRESSION lz4;
    ALTER TABLE cells ALTER value SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN -- the server was built without it
END $$;
