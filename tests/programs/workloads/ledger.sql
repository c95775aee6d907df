-- Indexes, triggers, window functions, JSON, full-text search, a rollback and a vacuum.
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
PRAGMA cache_size = 100;
PRAGMA threads = 2;

CREATE TABLE entries (id INTEGER PRIMARY KEY, account TEXT, cents INTEGER, memo TEXT);
CREATE TABLE balances (account TEXT PRIMARY KEY, cents INTEGER);
CREATE TRIGGER post AFTER INSERT ON entries BEGIN
  INSERT INTO balances VALUES (new.account, new.cents)
    ON CONFLICT (account) DO UPDATE SET cents = cents + new.cents;
END;
INSERT INTO entries
  SELECT value, 'account' || (value * 7919 % 101), value * 104729 % 2001 - 1000,
         printf('invoice n%x for part p%d %.*c', value, value % 313, value % 200, 'x')
  FROM generate_series(1, 20000);
CREATE INDEX by_account ON entries (account, memo);

BEGIN;
DELETE FROM entries WHERE id % 3 = 0;
UPDATE entries SET memo = upper(memo) || memo;
ROLLBACK;

CREATE VIRTUAL TABLE memos USING fts5 (memo);
INSERT INTO memos SELECT memo FROM entries WHERE id % 2 = 0;
SELECT count(*) FROM memos WHERE memos MATCH 'p1* NOT p12';

SELECT account, max(running), min(running)
  FROM (SELECT account, sum(cents) OVER (PARTITION BY account ORDER BY id) AS running FROM entries)
  GROUP BY account;
SELECT sum(value ->> 'cents'), (SELECT sum(cents) FROM balances)
  FROM json_each((SELECT json_group_array(json_object('cents', cents)) FROM entries));

VACUUM;
PRAGMA integrity_check;
.sha3sum
