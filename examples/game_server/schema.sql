-- The game's own tables. They stand for what your game has today, and they know nothing of the Masters.

CREATE TABLE accounts (
    account_no  bigint PRIMARY KEY,
    nickname    text NOT NULL,
    mail        text,
    lang        text,
    tz          text,
    picture     text,
    closed      boolean NOT NULL DEFAULT false,
    changed_at  timestamptz NOT NULL DEFAULT now()  -- The game sets this in every update.
);

-- Every movement of coins. A row is never changed: a mistake is undone by a `reversal` row.
CREATE TABLE wallet (
    entry_no    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_no  bigint NOT NULL REFERENCES accounts,
    cause       text NOT NULL,  -- table_fee, table_win, reversal, shop, tournament or clawback
    amount      bigint NOT NULL,
    reverses    bigint REFERENCES wallet,
    booked_at   timestamptz NOT NULL DEFAULT now()
);

-- A row has either the gold bars paid to enter the day's Challenge, or the rank in one of its games.
CREATE TABLE challenge_log (
    log_no      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_no  bigint NOT NULL REFERENCES accounts,
    bars_paid   integer,
    rank        integer,
    logged_at   timestamptz NOT NULL DEFAULT now()
);

-- Everything that a player owns apart from coins.
CREATE TABLE inventory (
    account_no  bigint NOT NULL REFERENCES accounts,
    item        text NOT NULL,
    quantity    integer NOT NULL,
    source      text NOT NULL
);
