-- A redelivered grant overwrites itself, and two grants in one millisecond both count.
CREATE TABLE ledger (
    player      text,
    occurred_at timestamp,
    event_id    uuid,
    mini        text,
    amount      bigint,
    PRIMARY KEY (player, occurred_at, event_id)
) WITH comment = 'Every grant of XP';

-- The map is frozen, so that replacing it writes one cell and no tombstone.
CREATE TABLE rollups (
    player text PRIMARY KEY,
    cut    timestamp,
    totals frozen<map<text, bigint>>
) WITH comment = 'The sum of the grants before the cut';

-- A rollup: at is its job's cut, event_id is all zeros, and totals is the sum of the grants before cut.
-- A marker: at is when it was written, event_id is the late grant's, and cut is that grant's time.
-- Rollups may expire. Markers never may.
CREATE TABLE checkpoints (
    player    text,
    at        timestamp,
    is_marker boolean,
    event_id  uuid,
    cut       timestamp,
    totals    frozen<map<text, bigint>>,
    PRIMARY KEY (player, at, is_marker, event_id, cut)
) WITH CLUSTERING ORDER BY (at DESC, is_marker DESC, event_id DESC, cut DESC)
  AND comment = 'Rollups, and the markers that announce late grants';

-- The in-place design uses xp, and the percent design percent.
CREATE TABLE levels (
    player  text,
    mini    text,
    level   bigint,
    xp      bigint,
    percent float,
    PRIMARY KEY (player, mini)
) WITH comment = 'Progress, changed by compare-and-set';

-- An increment that timed out may have been applied, so it is never safe to retry.
CREATE TABLE counters (
    player text,
    mini   text,
    xp     counter,
    PRIMARY KEY (player, mini)
) WITH comment = 'XP, added to without reading it';
