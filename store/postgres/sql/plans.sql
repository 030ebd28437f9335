-- The store's calls are functions, because the server keeps their plans. A pooler would
-- not let a client keep prepared statements. Their caller sets the search path, since one
-- that was stored with them would lead to another store once the schema is renamed.
--
-- A plan that was made while the tables were small must not scan them when they are large.
-- So each of their queries can use one index only, and its joins are lateral.
DO $$
DECLARE
    routine regproc;
BEGIN
    FOREACH routine IN ARRAY '{append, advance, heads, tails, histories, decided, get_cells, list_cells, swap, erase}'::regproc[] LOOP
        EXECUTE format('ALTER FUNCTION %s SET plan_cache_mode = force_generic_plan SET jit = off
            SET enable_seqscan = off SET enable_bitmapscan = off SET enable_memoize = off', routine);
    END LOOP;
END $$;
