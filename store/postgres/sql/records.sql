-- The logs. A partition's head is its last row, so an append only inserts.
CREATE TABLE records (
    position      bigint   NOT NULL,
    token         bigint   NOT NULL,
    order_number  bigint   NOT NULL,
    -- Both keys are the partition followed by a hash: see indexes.sql.
    aggregate_key bigint   NOT NULL,
    request_key   bigint,
    version       bigint   NOT NULL,
    unix_ms       bigint   NOT NULL,
    digest        bigint   NOT NULL,
    checksum      bigint   NOT NULL,
    partition     smallint NOT NULL,
    flags         smallint NOT NULL,
    -- The server pays for each column of each row, so all other fields share this one.
    fields        text     NOT NULL,
    -- Several events of one commit are joined by the character 30, which JSON cannot hold.
    event_data    text     NOT NULL
);

DO $$
BEGIN
    ALTER TABLE records ALTER fields SET COMPRESSION lz4, ALTER event_data SET COMPRESSION lz4; -- as in tables.sql
EXCEPTION WHEN feature_not_supported THEN
END $$;

CREATE SEQUENCE order_numbers;

-- Returns one of a record's fields. They are joined by the character 31, and the character 27 escapes.
CREATE FUNCTION field(fields text, n integer) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN replace(replace(split_part(fields, chr(31), n), chr(27) || 's', chr(31)), chr(27) || 'e', chr(27));
GRANT EXECUTE ON FUNCTION field TO PUBLIC; -- or a grant on the view might not be enough to read it

-- For people and their tools: a row for each event.
CREATE OR REPLACE VIEW events AS
SELECT field(r.fields, 1) AS context, field(r.fields, 2) AS aggregate, field(r.fields, 3) AS tenant, field(r.fields, 4) AS id,
       r.version, e.number, e.name, e.data::json AS data, to_timestamp(r.unix_ms / 1000.0) AS time,
       field(r.fields, 6) AS command, field(r.fields, 7) AS command_id, field(r.fields, 5) AS request_id,
       nullif(field(r.fields, 9), '')::json AS origin, r.partition, r.position, r.order_number
FROM records r,
     unnest(string_to_array(field(r.fields, 8), chr(30)), string_to_array(r.event_data, chr(30))) WITH ORDINALITY AS e (name, data, number);
