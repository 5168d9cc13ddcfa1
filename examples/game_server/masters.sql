-- All that the game adds to its database to connect to the Masters.

-- This view turns the game's rows into events. `source` and `row_no` say where a row came from, and `fields`
-- holds whatever its type of event has beside the four common fields. One id must always have one content.
CREATE VIEW masters_events (source, row_no, id, at, player_id, type, fields) AS
    SELECT 'wallet', entry_no, 'wallet-' || entry_no, booked_at, account_no::text,
           CASE cause WHEN 'table_win' THEN 'league_prize' ELSE 'league_entry' END,
           jsonb_build_object('coins', amount)
    FROM wallet WHERE cause IN ('table_win', 'table_fee')
UNION ALL
    SELECT 'wallet', entry_no, 'wallet-' || entry_no, booked_at, account_no::text,
           'void',
           jsonb_build_object('target_id', 'wallet-' || reverses)
    FROM wallet WHERE cause = 'reversal'
UNION ALL
    SELECT 'challenge_log', log_no, 'challenge-' || log_no, logged_at, account_no::text,
           CASE WHEN rank IS NULL THEN 'challenge_entry' ELSE 'challenge_game' END,
           jsonb_build_object('bars', bars_paid, 'place', rank)
    FROM challenge_log
UNION ALL
    -- An account's row changes, so the time of the change is part of the id.
    -- An empty text removes the address or the picture, while a null would leave the old one in place.
    SELECT 'accounts', account_no, 'account-' || account_no || '-' || extract(epoch FROM changed_at),
           changed_at, account_no::text,
           CASE WHEN closed THEN 'erase' ELSE 'player' END,
           CASE WHEN closed THEN '{}' ELSE jsonb_build_object(
               'name', nickname, 'email', coalesce(mail, ''), 'avatar_url', coalesce(picture, ''),
               'locale', lang, 'time_zone', tz
           ) END
    FROM accounts;

-- The same rows, each as the JSON object that the Masters takes.
CREATE VIEW masters_json AS
    SELECT source, row_no, at,
           jsonb_strip_nulls(jsonb_build_object('id', id, 'at', at, 'player_id', player_id, 'type', type) || fields) AS event
    FROM masters_events;

-- The rows that the feed has yet to send. A trigger notes each row in the transaction that writes it.
--
-- It would not be safe to remember only the highest number sent. Row 41 can commit after row 42, and a feed
-- that had already passed 42 would never send it.
CREATE TABLE masters_unsent (
    note_no  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source   text NOT NULL,
    row_no   bigint NOT NULL,
    refusal  text  -- Why the Masters rejected the event. Set it to null to send the event again.
);

CREATE FUNCTION note_for_masters() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO masters_unsent (source, row_no) VALUES (TG_TABLE_NAME, (to_jsonb(NEW) ->> TG_ARGV[0])::bigint);
    RETURN NULL;
END $$;

CREATE TRIGGER masters AFTER INSERT OR UPDATE ON accounts FOR EACH ROW EXECUTE FUNCTION note_for_masters('account_no');
CREATE TRIGGER masters AFTER INSERT ON wallet FOR EACH ROW EXECUTE FUNCTION note_for_masters('entry_no');
CREATE TRIGGER masters AFTER INSERT ON challenge_log FOR EACH ROW EXECUTE FUNCTION note_for_masters('log_no');

-- Send the rows that were there before the triggers too.
INSERT INTO masters_unsent (source, row_no) SELECT source, row_no FROM masters_events;

-- Each reward that the game has paid. The primary key is what prevents a second payment.
CREATE TABLE masters_payouts (
    reward_id   text PRIMARY KEY,
    entry_no    bigint REFERENCES wallet,
    taken_back  boolean NOT NULL DEFAULT false
);

-- The game's push service would send these rows to the players' phones.
-- A null account means everybody who reads that language.
CREATE TABLE pushes (
    notice_id   text PRIMARY KEY,
    account_no  bigint,
    language    text NOT NULL,
    title       text NOT NULL,
    body        text NOT NULL,
    link        text NOT NULL
);
