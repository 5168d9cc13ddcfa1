-- Twenty players, and their games on Friday 27 March 2026, in the last week of season 3. Ana wins the most.

INSERT INTO accounts (account_no, nickname, mail, lang, tz, changed_at) VALUES
    (1, 'Ana', 'ana@example.com', 'en', 'Europe/London', '2026-03-01 12:00Z'),
    (2, 'Ștefan', 'stefan@example.com', 'ro', 'Europe/Bucharest', '2026-03-01 12:00Z');

INSERT INTO accounts (account_no, nickname, mail, changed_at)
SELECT n, 'Player ' || n, 'player' || n || '@example.com', '2026-03-01 12:00Z' FROM generate_series(3, 20) AS n;

INSERT INTO wallet (account_no, cause, amount, booked_at)
SELECT account_no, 'table_fee', -1000, '2026-03-27 18:00Z' FROM accounts;

INSERT INTO wallet (account_no, cause, amount, booked_at)
SELECT account_no, 'table_win', 100000 - 1000 * account_no, '2026-03-27 19:00Z' FROM accounts;

-- On Sunday, Ana also wins the day's Challenge.
INSERT INTO challenge_log (account_no, bars_paid, rank, logged_at) VALUES
    (1, 5, NULL, '2026-03-29 09:00Z'),
    (1, NULL, 1, '2026-03-29 10:00Z'),
    (1, NULL, 2, '2026-03-29 11:00Z'),
    (1, NULL, 1, '2026-03-29 12:00Z');
